// Runs in the page's own world before its scripts do, and answers `ask` in dom.js.
// It knows what the DOM cannot tell: which timers are due, and whether anything listens to scrolling.
(() => {
  /** A chain of timers this long is a loop. */
  const LOOP_DEPTH = 6;
  /** Loops at least this slow are clocks and carousels; faster ones may be drawing the page. */
  const SLOW_LOOP_MS = 500;

  /** @type {Map<number, {delay: number, depth: number, key: string}>} */
  const due = new Map();
  /** Timers that were still coming back when a wait ran out. @type {Set<string>} */
  const background = new Set();
  const now = performance.now.bind(performance);
  const { stringify, parse } = JSON;
  let last = { depth: 0, at: -Infinity };
  let reactive = false;
  let held = false;

  /** @param {'setTimeout' | 'setInterval'} name */
  function watchTimers(name) {
    window[name] = new Proxy(window[name], {
      apply(start, _, [callback, wait, ...rest]) {
        if (typeof callback !== 'function') return Reflect.apply(start, window, [callback, wait, ...rest]);
        const delay = Number(wait) || 0;
        // Promise callbacks run just after the timer that resolved them, and continue its chain.
        const depth = now() - last.at < 4 ? last.depth + 1 : 0;
        const timer = { delay, depth, key: `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}` };
        const startedHeld = held;
        /** @type {number} */
        const id = Reflect.apply(start, window, [() => {
          due.delete(id);
          const loops = name === 'setInterval' ? !startedHeld : depth >= LOOP_DEPTH || background.has(timer.key);
          if (held && loops && delay >= SLOW_LOOP_MS) return;
          last = { depth, at: Infinity };
          try {
            callback.apply(window, rest);
          } finally {
            last = { depth, at: now() };
          }
        }, wait]);
        due.set(id, timer);
        return id;
      },
    });
  }

  /** Calls `before` with the arguments of each call of a method. @param {any} owner @param {string} name @param {(args: any[]) => void} before */
  function spy(owner, name, before) {
    owner[name] = new Proxy(owner[name], {
      apply(method, self, args) {
        before(args);
        return Reflect.apply(method, self, args);
      },
    });
  }

  addEventListener('assize:ask', event => {
    /** @type {Ask} */
    const ask = parse(/** @type {CustomEvent<string>} */ (event).detail);
    held = ask.hold ?? held;
    if (ask.giveUp) due.forEach(timer => background.add(timer.key));
    let waiting = false;
    due.forEach(timer => {
      waiting ||= timer.delay <= (ask.horizon ?? 0) && timer.depth < LOOP_DEPTH && !background.has(timer.key);
    });
    /** @type {Told} */
    const told = { waiting, reactive: reactive || Boolean(window.onscroll ?? document.onscroll) };
    dispatchEvent(new CustomEvent('assize:tell', { detail: stringify(told) }));
  });

  watchTimers('setTimeout');
  watchTimers('setInterval');
  spy(window, 'clearTimeout', ([id]) => due.delete(id));
  spy(window, 'clearInterval', ([id]) => due.delete(id));
  spy(IntersectionObserver.prototype, 'observe', () => { reactive = true; });
  spy(EventTarget.prototype, 'addEventListener', ([type]) => { reactive ||= type === 'scroll' || type === 'scrollend'; });
  // What is inside a closed shadow root could be neither scrolled nor checked.
  spy(Element.prototype, 'attachShadow', args => { args[0] = { ...args[0], mode: 'open' }; });

  // The same page gives the same pixels only if it draws the same numbers (Park and Miller's generator).
  let seed = 20260902;
  Math.random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
})();
