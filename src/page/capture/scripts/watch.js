// Runs in the page's own world before its scripts do, and answers `ask` in dom.js.
// It knows what the DOM cannot tell: which timers are due, and whether anything listens to scrolling.
(() => {
  /** A timer that has led to itself this often is a loop. */
  const LOOP_TURNS = 3;
  /** Loops at least this slow are clocks and carousels; faster ones may be drawing the page. */
  const SLOW_LOOP_MS = 500;

  /** Timers that have yet to fire, and intervals. @type {Map<number, {delay: number, key: string, loops: boolean}>} */
  const due = new Map();
  /** Timers that were still coming back when a wait ran out. @type {Set<string>} */
  const background = new Set();
  const now = performance.now.bind(performance);
  const { stringify, parse } = JSON;
  /** The timer that fired last, with those that led to it. */
  let last = { chain: /** @type {string[]} */ ([]), at: -Infinity };
  /** Whether a socket or a worker may still send something to draw. */
  let listening = false;
  /** Elements that a script scrolls when the wheel turns. @type {WeakSet<object>} */
  const wheeled = new WeakSet();
  let reactive = false;
  let held = false;

  /** @param {'setTimeout' | 'setInterval'} name */
  function watchTimers(name) {
    window[name] = new Proxy(window[name], {
      apply(start, _, [callback, wait, ...rest]) {
        if (typeof callback !== 'function') return Reflect.apply(start, window, [callback, wait, ...rest]);
        const delay = Number(wait) || 0;
        // Promise callbacks run just after the timer that resolved them, and continue its chain.
        const before = now() - last.at < 4 ? last.chain : [];
        const key = `${delay} ${Function.prototype.toString.call(callback).slice(0, 200)}`;
        const timer = { delay, key, loops: before.filter(it => it === key).length >= LOOP_TURNS };
        const chain = [...before.slice(-4 * LOOP_TURNS), key];
        /** @type {number} */
        const id = Reflect.apply(start, window, [
          () => {
            const isHeld = held && delay >= SLOW_LOOP_MS && (timer.loops || background.has(key));
            if (name === 'setInterval') timer.loops = true;
            else due.delete(id);
            if (isHeld) return;
            last = { chain, at: Infinity };
            try {
              callback.apply(window, rest);
            } finally {
              last = { chain, at: now() };
            }
          },
          wait,
        ]);
        due.set(id, timer);
        return id;
      },
    });
  }

  /**
   * Calls `before` with the arguments of each call of a method.
   * @param {any} owner
   * @param {string} name
   * @param {(args: any[], self: any) => void} before
   */
  function spy(owner, name, before) {
    owner[name] = new Proxy(owner[name], {
      apply(method, self, args) {
        before(args, self);
        return Reflect.apply(method, self, args);
      },
    });
  }

  addEventListener(
    'assize:ask',
    event => {
      /** @type {Ask} */
      const ask = parse(/** @type {CustomEvent<string>} */ (event).detail);
      held = ask.hold ?? held;
      if (ask.giveUp) due.forEach(timer => background.add(timer.key));
      /** @type {Told} */
      const told = {
        waiting: false,
        period: listening && !held ? SLOW_LOOP_MS : 0,
        reactive: reactive || Boolean(window.onscroll ?? document.onscroll),
        wheeled: wheeled.has(event.composedPath()[0] ?? window),
      };
      due.forEach(({ delay, key, loops }) => {
        if (delay > (ask.horizon ?? 0) || background.has(key)) return;
        if (!loops) told.waiting = true;
        else if (!held) told.period = Math.max(told.period, delay, 1);
      });
      dispatchEvent(new CustomEvent('assize:tell', { detail: stringify(told) }));
    },
    true,
  );

  watchTimers('setTimeout');
  watchTimers('setInterval');
  spy(window, 'clearTimeout', ([id]) => due.delete(id));
  spy(window, 'clearInterval', ([id]) => due.delete(id));
  spy(IntersectionObserver.prototype, 'observe', () => {
    reactive = true;
  });
  spy(EventTarget.prototype, 'addEventListener', ([type], self) => {
    reactive ||= type === 'scroll' || type === 'scrollend';
    if (type === 'wheel' && self instanceof Element) wheeled.add(self);
  });
  for (const name of /** @type {const} */ (['WebSocket', 'EventSource', 'Worker'])) {
    Reflect.set(
      window,
      name,
      new Proxy(window[name], {
        construct(type, args, subtype) {
          listening = true;
          return Reflect.construct(type, args, subtype);
        },
      }),
    );
  }
  // What is inside a closed shadow root could be neither scrolled nor checked.
  spy(Element.prototype, 'attachShadow', args => {
    args[0] = { ...args[0], mode: 'open' };
  });

  // The same page gives the same pixels only if it draws the same numbers (Park and Miller's generator).
  let seed = 20260902;
  Math.random = () => {
    seed = (seed * 48271) % 2147483647;
    return seed / 2147483647;
  };
})();
