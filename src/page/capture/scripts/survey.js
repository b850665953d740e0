// Keeps lists of the elements that capture must treat specially, and waits for the page to come to rest.

const survey = {
  /** @type {Set<Element>} */ fixed: new Set(),
  /** @type {Set<Element>} */ sticky: new Set(),
  /** Absolutely positioned elements. @type {Set<Element>} */ floating: new Set(),
  /** Elements that clip their content, and frames. @type {Set<Element>} */ ports: new Set(),
  /**
   * Elements that scrolling may reveal, with the best look that each has had.
   * @type {Map<Element, {opacity: number, look: string}>}
   */
  veiled: new Map(),
  /** Sticky elements whose content changes. @type {WeakSet<Element>} */ stages: new WeakSet(),
  /** Counts the batches of changes, so that a script can tell when to rebuild what it keeps. */ version: 0,
  /** Counts the elements that the page has added. */ added: 0,
};

/** Subtrees that have changed since they were surveyed. @type {Set<Element>} */
const changed = new Set();
/** Elements that never stop changing. Nothing waits for them. @type {Set<Element>} */
const restless = new Set();
/** When each element last changed during the present wait. @type {Map<Element, number>} */
const stirred = new Map();
/** Elements that have changed since the last stop of a pass. @type {Set<Element>} */
const touched = new Set();
const begunAt = performance.now();
let lastStir = -Infinity;
let lastGrowth = -Infinity;
/** The version at which the document last came to rest. */
let restedAt = -1;
const observer = new MutationObserver(noteChanges);

/** @param {MutationRecord[]} records */
function noteChanges(records) {
  for (const record of records) {
    const target =
      record.target instanceof Element
        ? record.target
        : (parentOf(record.target) ?? /** @type {ShadowRoot} */ (record.target).host);
    if (!target || record.attributeName === MARK) continue;
    if (record.type === 'attributes') changed.add(target);
    for (const node of record.addedNodes) {
      if (!(node instanceof Element)) continue;
      changed.add(node);
      survey.added += 1;
    }
    if (target.closest('head') && record.type === 'childList') changed.add(document.documentElement);
    survey.version += 1;
    if (restless.has(target) || (masks && target.closest(masks))) continue;
    lastStir = performance.now();
    stirred.set(target, lastStir);
    touched.add(target);
    if ([...record.addedNodes].some(node => node instanceof Element)) lastGrowth = lastStir;
  }
}

/** @param {Document | ShadowRoot} root */
function watchRoot(root) {
  if (roots.has(root)) return;
  roots.add(root);
  adopt(root);
  observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** @param {Element} element */
function surveyElement(element) {
  const style = getComputedStyle(element);
  if (style.display === 'none') return false;
  if (element.shadowRoot) watchRoot(element.shadowRoot);
  const { position } = style;
  if (position === 'fixed') survey.fixed.add(element);
  if (position === 'sticky') survey.sticky.add(element);
  if (position === 'absolute') survey.floating.add(element);
  if (style.overflow !== 'visible' || isFrame(element)) survey.ports.add(element);
  // The containment stays, so that the layout is the one that a visitor gets.
  if (style.contentVisibility === 'auto') impose(element, 'content-visibility: visible; contain: layout style paint');
  if (!survey.veiled.has(element) && position !== 'fixed') {
    const opacity = opacityOf(element, style);
    if (opacity < 1) survey.veiled.set(element, { opacity, look: '' });
  }
  if (element.hasAttribute('onscroll') || element.hasAttribute('onscrollend')) ask({ reactive: true });
  if (element instanceof HTMLImageElement || element instanceof HTMLIFrameElement) {
    if (element.loading === 'lazy') element.loading = 'eager';
  } else if (element instanceof HTMLVideoElement) {
    element.autoplay = false;
    element.pause();
    if (element.currentTime > 0) element.currentTime = 0;
  } else if (
    element instanceof SVGSVGElement &&
    !element.animationsPaused() &&
    element.querySelector('animate, animateMotion, animateTransform, set')
  ) {
    element.pauseAnimations();
    element.setCurrentTime(60);
  } else if (element.localName === 'marquee') {
    impose(element, 'overflow: auto');
    /** @type {HTMLMarqueeElement} */ (element).stop();
  }
  return true;
}

/** @param {Element} element */
function isFrame(element) {
  return ['iframe', 'frame', 'object', 'embed'].includes(element.localName);
}

/** Surveys what has changed. */
function resurvey() {
  noteChanges(observer.takeRecords());
  const tops = [...changed].filter(element => {
    for (let at = parentOf(element); at; at = parentOf(at)) if (changed.has(at)) return false;
    return element.isConnected;
  });
  changed.clear();
  for (const top of tops) walk(top, surveyElement);
  for (const list of [survey.fixed, survey.sticky, survey.floating, survey.ports, survey.veiled]) {
    if (tops.length) for (const element of list.keys()) if (!element.isConnected) list.delete(element);
  }
}

/** Resolves once the next frame's scroll events, animation callbacks and layout are done. A hidden frame gets none. */
function nextFrame() {
  if (IS_SCRIPTLESS) {
    const pause = new Animation(new KeyframeEffect(null, null, 16));
    pause.play();
    return pause.finished;
  }
  return new Promise(resolve => {
    const late = setTimeout(resolve, 2000);
    requestAnimationFrame(() => {
      clearTimeout(late);
      setTimeout(resolve);
    });
  });
}

/**
 * Waits until no timer within the horizon is due and nothing has changed for a while.
 * What is still changing when patience runs out is never waited for again.
 * @param {Wait} wait
 * @returns {Promise<string[]>} the selectors of some of those elements
 */
async function comeToRest({ horizon, quiet, grace, patience }) {
  const start = performance.now();
  const longest = Math.max(horizon, 0.9 * patience);
  stirred.clear();
  // An observer of intersections hears of a scroll one frame after a listener does.
  let needed = ask({}).reactive ? 2 : 1;
  for (let calm = 0; ;) {
    const before = performance.now();
    await nextFrame();
    resurvey();
    const { waiting, period } = ask({ horizon: grace && isAwaitingContent() ? longest : horizon, since: start });
    const now = performance.now();
    // A loop may be polling for something to draw, or drawing the page piece by piece.
    const looping = period > 0 && (now - begunAt < grace || now - lastGrowth < 1.5 * period + quiet);
    const busy = [endAnimations(), lastStir >= before, waiting, looping].includes(true);
    calm = busy ? 0 : calm + 1;
    if (busy) needed = 2;
    if (calm >= needed && now - lastStir >= quiet) {
      restedAt = survey.version;
      return [];
    }
    if (now - start > patience && (busy || now - start > 2 * patience)) break;
  }
  ask({ giveUp: true });
  const late = [...stirred].filter(([, at]) => at - start > patience / 2).map(([element]) => element);
  for (const element of late) restless.add(element);
  return late
    .filter(element => element.isConnected)
    .slice(0, 3)
    .map(selectorOf);
}

/** Whether the page says that it is loading, or has next to nothing to say yet. */
function isAwaitingContent() {
  const isBare = !document.getElementsByTagName('*').item(200) && (document.body?.innerText.length ?? 0) < 100;
  return isBare || findAll('[aria-busy=true]').some(it => it.checkVisibility());
}

/**
 * Whether scrolling can change nothing but the scroll position, so that there is nothing to wait for after it.
 * A frame's content is drawn only some time after it comes on screen.
 * @param {number} horizon
 */
function isStill(horizon) {
  noteChanges(observer.takeRecords());
  if (survey.version !== restedAt || changed.size || [...survey.ports].some(isFrame)) return false;
  const { reactive, waiting, idle } = ask({ horizon });
  const isMoving = () => [...roots].some(root => root.getAnimations().some(it => it.playState === 'running'));
  return idle && !reactive && !waiting && !isMoving();
}

/** What a development server lays over a page. No visitor sees it, and it comes and goes from run to run. */
const DEV_TOOLBARS = 'astro-dev-toolbar, #nuxt-devtools-container, #__vue-devtools-container__';

/** Starts work on this document. @param {string} path @param {string[]} hide @param {string[]} mask */
function begin(path, hide, mask) {
  framePath = path;
  watchRoot(document);
  conceal([DEV_TOOLBARS, ...hide], mask);
  addRule(':focus', 'caret-color: transparent');
  changed.add(document.documentElement);
}

/** Has everything surveyed again: a late style sheet, a sibling's state or a new shadow root changes no element. */
function surveyLater() {
  adopt(document);
  changed.add(document.documentElement);
}

/** Stops clocks and carousels, or lets them run. @param {boolean} hold */
function holdLoops(hold) {
  ask({ hold });
}

/** Waits for a frame's content, since its requests may be out of the tab's sight. @param {number} patience */
async function hasLoaded(patience) {
  const deadline = performance.now() + patience;
  while (document.readyState !== 'complete' && performance.now() < deadline) await nextFrame();
  const isStillBlank =
    location.href === 'about:blank' &&
    /^(https?|file):/.test(/** @type {HTMLIFrameElement | null} */ (frameElement)?.src ?? '');
  return document.readyState !== 'loading' && !isStillBlank;
}
