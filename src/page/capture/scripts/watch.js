// Runs in the page's own world before its scripts do, and answers `ask` in dom.js.
// It knows what the DOM cannot tell: which timers are due, and whether anything listens to scrolling.
(() => {
  /** A timer that has led to itself this often is a loop. */
  const LOOP_TURNS = 3;
  /** Loops at least this slow are clocks and carousels; faster ones may be drawing the page. */
  const SLOW_LOOP_MS = 500;
  /** A slower loop that measures the page is a carousel, and does not poll for scrolling. */
  const SLOWEST_POLL_MS = 1000;
  /** Loading does not wait for a slower timer. */
  const SLOW_TIMER_MS = 5000;

  /**
   * Timers that have yet to fire, and intervals.
   * @type {Map<number, {delay: number, key: string, loops: boolean, isOverdue: boolean, run: () => void}>}
   */
  const due = new Map();
  /** Timers that were still coming back when a wait ran out. @type {Set<string>} */
  const background = new Set();
  const now = performance.now.bind(performance);
  const { stringify, parse } = JSON;
  /** The timer that fired last, with those that led to it. */
  let last = { chain: /** @type {string[]} */ ([]), at: -Infinity };
  /** Whether a socket or a worker may still send something to draw. */
  let listening = false;
  /** The slow timers that were run ahead of their time. @type {Set<string>} */
  const hastened = new Set();
  /** By which event each thing listens to the wheel. @type {WeakMap<object, string>} */
  const wheeled = new WeakMap();
  /** The same for the start of a drag. @type {WeakMap<object, string>} */
  const dragged = new WeakMap();
  /** When each loop that reads the scroll position last ran. @type {Map<string, number>} */
  const pollers = new Map();
  /** The loop that is running, if it is fast enough to be one of those. */
  let mayPoll = '';
  /** Animation frames that were asked for and have not come. @type {Set<number>} */
  const frames = new Set();
  /** Elements watched for coming well inside the window, with the observer's margin. @type {Map<Element, string>} */
  const unmet = new Map();
  /** For each observer of those, one of ours that hears the same. @type {WeakMap<object, IntersectionObserver>} */
  const twins = new WeakMap();
  const { observe } = IntersectionObserver.prototype;
  /** The media queries that scripts have asked. @type {Set<string>} */
  const queries = new Set();
  /** Whether they have read the window's width. */
  let measures = false;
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
        const chain = [...before.slice(-4 * LOOP_TURNS), key];
        const run = () => {
          if (name === 'setInterval') timer.loops = true;
          else clearTimeout(id);
          last = { chain, at: Infinity };
          mayPoll = timer.loops && delay <= SLOWEST_POLL_MS ? key : '';
          if (pollers.has(key)) pollers.set(key, now());
          try {
            callback.apply(window, rest);
          } finally {
            last = { chain, at: now() };
            mayPoll = '';
          }
        };
        const timer = {
          delay,
          key,
          loops: before.filter(it => it === key).length >= LOOP_TURNS,
          isOverdue: false,
          run,
        };
        /** @type {number} */
        const id = Reflect.apply(start, window, [
          () => {
            const isHeld = held && delay >= SLOW_LOOP_MS && (timer.loops || background.has(key)) && !pollers.has(key);
            // It would draw on a part of the page that may be in its tiles already.
            if (held && delay > SLOW_TIMER_MS) timer.isOverdue = !timer.loops;
            else if (!isHeld) run();
            else if (name === 'setInterval') timer.loops = true;
            else due.delete(id);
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

  /**
   * The same for reading or writing a property.
   * @param {object} owner
   * @param {string} name
   * @param {'get' | 'set'} access
   * @param {(args: any[], self: any) => void} before
   */
  function spyProperty(owner, name, access, before) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (!property?.[access]) return;
    spy(property, access, before);
    Object.defineProperty(owner, name, property);
  }

  /** @param {IntersectionObserver} observer @param {unknown} target */
  function watchTarget(observer, target) {
    const { root, rootMargin, thresholds } = observer;
    const share = thresholds[0] ?? 0;
    if (!(target instanceof Element) || (!rootMargin.includes('-') && share <= 0.5)) return;
    /** @type {IntersectionObserverCallback} */
    const hear = entries => entries.forEach(it => it.isIntersecting && unmet.delete(it.target));
    const twin = twins.get(observer) ?? new IntersectionObserver(hear, { root, rootMargin, threshold: share });
    twins.set(observer, twin);
    unmet.set(target, rootMargin);
    twin.unobserve(target);
    observe.call(twin, target);
  }

  /** @param {any} target @returns {string} the event by which it listens to the wheel, or "" */
  function wheelEventOf(target) {
    if (target.onwheel ?? target.onmousewheel) return target.onwheel ? 'wheel' : 'mousewheel';
    // React listens to everything at its root, and keeps each element's handlers on the element.
    const keys = target instanceof Node ? Object.keys(target) : [];
    if (keys.some(key => key.startsWith('_reactListening'))) return '';
    const props = target[keys.find(key => /^__react(Props|EventHandlers)/.test(key)) ?? ''];
    return (props?.onWheel ?? props?.onWheelCapture) ? 'wheel' : (wheeled.get(target) ?? '');
  }

  /** @param {Document | ShadowRoot} root */
  function announceWheeled(root) {
    for (const element of root.querySelectorAll('*')) {
      if (wheelEventOf(element)) element.dispatchEvent(new CustomEvent('assize:wheeled', { composed: true }));
      if (element.shadowRoot) announceWheeled(element.shadowRoot);
    }
  }

  /** Runs the slow timers that a wait now reaches, or that are to be hastened. @param {Ask} ask */
  function runSlowTimers({ horizon = 0, hasten = 0 }) {
    for (const [id, timer] of [...due].sort(([, a], [, b]) => a.delay - b.delay)) {
      const isEarly = timer.delay > SLOW_TIMER_MS && timer.delay <= hasten && !hastened.has(timer.key);
      if (!due.has(id) || !(isEarly || (timer.isOverdue && timer.delay <= horizon))) continue;
      timer.isOverdue = false;
      if (isEarly) queueMicrotask(() => hastened.add(timer.key));
      queueMicrotask(timer.run);
    }
  }

  addEventListener(
    'assize:ask',
    event => {
      /** @type {Ask} */
      const ask = parse(/** @type {CustomEvent<string>} */ (event).detail);
      held = ask.hold ?? held;
      reactive ||= ask.reactive ?? false;
      if (ask.unmet)
        unmet.forEach((detail, it) => it.dispatchEvent(new CustomEvent('assize:unmet', { detail, composed: true })));
      if (ask.giveUp) due.forEach(timer => background.add(timer.key));
      if (ask.wheeled) announceWheeled(document);
      if (ask.hasten || (ask.horizon ?? 0) > SLOW_TIMER_MS) runSlowTimers(ask);
      /** @type {Told} */
      const told = {
        waiting: false,
        period: listening && !held ? SLOW_LOOP_MS : 0,
        reactive: reactive || Boolean(window.onscroll ?? document.onscroll) || frames.size + pollers.size > 0,
        idle: !listening,
        heard: event.composedPath().map(wheelEventOf).find(Boolean) ?? '',
        dragged: dragged.get(event.composedPath()[0] ?? window) ?? '',
        slow: 0,
      };
      if (ask.queries) Object.assign(told, { queries: [...queries], measures });
      due.forEach(({ delay, key, loops }) => {
        if (delay < SLOW_LOOP_MS) told.idle = false;
        if (delay > SLOW_TIMER_MS && !hastened.has(key)) told.slow = Math.min(told.slow || delay, delay);
        if (delay > (ask.horizon ?? 0) || background.has(key)) return;
        if (!loops || (pollers.get(key) ?? Infinity) < (ask.since ?? 0)) told.waiting = true;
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
  window.requestAnimationFrame = new Proxy(requestAnimationFrame, {
    apply(request, _, [callback]) {
      if (typeof callback !== 'function') return Reflect.apply(request, window, [callback]);
      /** @type {number} */
      const id = Reflect.apply(request, window, [
        (/** @type {number} */ time) => {
          frames.delete(id);
          callback(time);
        },
      ]);
      frames.add(id);
      return id;
    },
  });
  spy(window, 'cancelAnimationFrame', ([id]) => frames.delete(id));
  spy(window, 'matchMedia', ([query]) => queries.add(String(query)));
  for (const name of ['innerWidth', 'outerWidth']) spyProperty(window, name, 'get', () => (measures = true));
  spyProperty(Screen.prototype, 'width', 'get', () => (measures = true));
  spyProperty(Element.prototype, 'clientWidth', 'get', (_, self) => {
    measures ||= self === document.documentElement || self === document.body;
  });
  const notePoll = () => {
    if (mayPoll) pollers.set(mayPoll, now());
  };
  spy(Element.prototype, 'getBoundingClientRect', notePoll);
  spyProperty(Element.prototype, 'scrollTop', 'get', notePoll);
  for (const name of ['scrollY', 'pageYOffset']) spyProperty(window, name, 'get', notePoll);
  for (const name of ['onscroll', 'onscrollend']) {
    for (const owner of [window, Document.prototype, HTMLElement.prototype])
      spyProperty(owner, name, 'set', () => (reactive = true));
  }
  spy(IntersectionObserver.prototype, 'observe', ([target], self) => {
    reactive = true;
    watchTarget(self, target);
  });
  spy(EventTarget.prototype, 'addEventListener', ([type], self) => {
    reactive ||= String(type).startsWith('scroll');
    if (['touchstart', 'mousedown', 'pointerdown'].includes(type) && self instanceof Element) dragged.set(self, type);
    if (type === 'wheel' || (type === 'mousewheel' && !wheeled.has(self ?? window))) wheeled.set(self ?? window, type);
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
