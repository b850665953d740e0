// What scrolling does to a page: it reveals elements, plays scenes on sticky stages, and drags some elements along.

const REVEALING = ['opacity', 'visibility', 'transform', 'translate', 'scale', 'rotate', 'filter', 'clip-path'];
/** Elements that a script keeps in one place on the screen, with the surface that scrolls under each. */
const followers = /** @type {Map<Element, Surface>} */ (new Map());
/** What they held at each look. @type {Set<string>} */
const followersSeen = new Set();
/** Where each element that a scroll changed was after it. @type {WeakMap<Element, {place: string, offset: number}>} */
const lastPlaces = new WeakMap();
/** Between which offsets each fixed element filled the window. @type {Map<Element, {from: number, to: number}>} */
const pins = new Map();
/** Those that were in the flow at some offset, and so are stages that a script pins. @type {WeakSet<Element>} */
const released = new WeakSet();

/**
 * How much of an element shows. One that is ready to be wiped, grown or slid in does not.
 * @param {Element} element
 * @param {CSSStyleDeclaration} style
 */
function opacityOf(element, style) {
  if (style.visibility !== 'visible') return 0;
  if (style.transitionDuration !== '0s') {
    if (/^(inset\(.*(100|50)%|circle\(0(px|%))/.test(style.clipPath)) return 0;
    if ([style.transform, style.scale, style.translate].some(it => it !== 'none')) {
      const { left, right, width, height } = element.getBoundingClientRect();
      if (!width || !height || (!survey.floating.has(element) && (right <= 0 || left >= innerWidth))) return 0;
    }
  }
  return Number(style.opacity);
}

/** The sticky elements that are or hold this one. @param {Element} element */
function stickyAround(element) {
  const found = [];
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at))
    if (survey.sticky.has(at)) found.push(at);
  return found;
}

/** Remembers what the last scroll of a surface did. @param {number} id */
function noteReveals(id) {
  for (const [element, best] of survey.veiled) {
    if (best.opacity === 1) continue;
    const style = getComputedStyle(element);
    const opacity = opacityOf(element, style);
    if (opacity <= best.opacity) continue;
    best.opacity = opacity;
    best.look = REVEALING.map(name => `${name}: ${style.getPropertyValue(name)}`).join(';');
  }
  for (const element of touched) {
    const above = parentOf(element);
    for (const sticky of above ? stickyAround(above) : []) survey.stages.add(sticky);
    noteFollower(element, surfaceAt(id));
  }
  touched.clear();
  noteStates(id);
  for (const element of id === 0 ? survey.fixed : []) {
    if (!isFixed(element)) released.add(element);
    else if (fillsPort(element) && isShown(element)) {
      const { from, to } = pins.get(element) ?? { from: scrollY, to: scrollY };
      pins.set(element, { from: Math.min(from, scrollY), to: Math.max(to, scrollY) });
    }
  }
}

/**
 * A virtual list's rows may also stay where they are, but their content changes.
 * @param {Element} element
 * @param {Surface} surface
 */
function noteFollower(element, surface) {
  const port = visiblePart(surface);
  const rect = snapped(element.getBoundingClientRect());
  const isInside = surface.kind === 'document' || (element !== surface.element && holds(surface.element, element));
  if (!isInside || !areaOf(intersection(rect, port)) || areaOf(rect) > 0.4 * areaOf(port)) return;
  const now = { place: `${rect.x} ${rect.y} ${element.innerHTML}`, offset: surface.element.scrollTop };
  const before = lastPlaces.get(element);
  lastPlaces.set(element, now);
  if (before?.place !== now.place || Math.abs(before.offset - now.offset) < 20) return;
  const movesWithContent = moversOf({ ...surface, element, kind: 'element' })[0] === surface;
  if (movesWithContent && !stickyAround(element).length) followers.set(element, surface);
}

/** Whether one of those now holds what is in no tile. @param {Surface} surface */
function hasUnseenFollower(surface) {
  const before = followersSeen.size;
  for (const [element, under] of followers) if (under === surface) followersSeen.add(element.innerHTML);
  return followersSeen.size > before && followersOver(surface).length > 0;
}

/** Those that would cover a strip of this view. Each is shown in the first. @param {Surface} surface */
function followersOver(surface) {
  return [...followers].filter(([, under]) => under === surface && surface.element.scrollTop > 0).map(([it]) => it);
}

/**
 * Where to scroll to for the elements that wait for a narrower part of the window than any step has put them in.
 * @param {number} id
 * @returns {number[]}
 */
function unmetStops(id) {
  const surface = surfaceAt(id);
  const [extent, { height }] = [extentOf(surface), visiblePart(surface)];
  /** @type {Set<number>} */
  const stops = new Set();
  const note = (/** @type {Event} */ event) => {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    const rect = target.getBoundingClientRect();
    if (!rect.height || moversOf({ ...surface, element: target, kind: 'element' })[0] !== surface) return;
    const [top = 0, , bottom = 0] = /** @type {CustomEvent<string>} */ (event).detail
      .split(' ')
      .map(it => parseFloat(it) * (it.endsWith('%') ? height / 100 : 1));
    stops.add(Math.max(0, Math.round(rect.y - extent.y + (rect.height - height + top - bottom) / 2)));
  };
  addEventListener('assize:unmet', note, true);
  ask({ unmet: true });
  removeEventListener('assize:unmet', note, true);
  return [...stops].sort((a, b) => a - b);
}

/** Keeps in sight what scrolling revealed, since some pages hide it again near the window's edge. */
function keepRevealed() {
  const isRevealed = (/** @type {Element} */ it) => Boolean(survey.veiled.get(it)?.look);
  const kept = [...survey.veiled].filter(
    ([it, best]) => best.look && !isPinnedWithin(it) && !(survey.floating.has(it) && takesTurns(it, isRevealed)),
  );
  for (const [element, best] of kept) impose(element, best.look);
}

/**
 * Whether such a sibling has the element's place, as the slides of one show have.
 * @param {Element} element
 * @param {(sibling: Element) => boolean} isRival
 */
function takesTurns(element, isRival) {
  const own = element.getBoundingClientRect();
  return [...(element.parentElement?.children ?? [])].some(
    it => it !== element && isRival(it) && areaOf(intersection(it.getBoundingClientRect(), own)) > 0.5 * areaOf(own),
  );
}

/**
 * Whether the element belongs to something that stays on the screen, where panels take turns.
 * @param {Element} element
 */
function isPinnedWithin(element) {
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    if (survey.stages.has(at) || (pins.has(at) && released.has(at))) return true;
    if (survey.fixed.has(at) && !isFullScreen(at)) return true;
  }
  return false;
}

/** @param {Element} element */
function fillsPort(element) {
  const port = scrollerOf(element);
  const { width, height } = element.getBoundingClientRect();
  return width >= 0.45 * (port?.clientWidth ?? innerWidth) && height >= 0.8 * (port?.clientHeight ?? innerHeight);
}

/**
 * Whether scrolling plays a scene on this sticky element. What it does to a canvas cannot be seen.
 * @param {Element} element
 */
function isStage(element) {
  if (survey.stages.has(element) && fillsPort(element)) return true;
  const least = 0.8 * (scrollerOf(element)?.clientHeight ?? innerHeight);
  const canvases = [element, ...element.querySelectorAll('canvas')].filter(it => it.matches('canvas'));
  return canvases.some(it => it.clientHeight >= least) && ask({}).reactive;
}

/**
 * Where to scroll the document to for its stages' scenes, which may pass faster than its views do.
 * @returns {number[]}
 */
function sceneStops() {
  const step = Math.min(innerWidth, innerHeight) / 2;
  const stages = [...survey.sticky].filter(it => survey.stages.has(it) && fillsPort(it) && !scrollerOf(it));
  const spans = stages.map(stage => {
    const { top, bottom } = (parentOf(stage) ?? stage).getBoundingClientRect();
    return { from: scrollY + top, to: scrollY + bottom - stage.getBoundingClientRect().height };
  });
  for (const [element, { from, to }] of pins)
    if (released.has(element)) spans.push({ from: Math.max(0, from - innerHeight / 2), to: to + innerHeight / 2 });
  const stops = spans.flatMap(({ from, to }) => {
    const count = Math.max(0, Math.ceil((to - from) / step));
    return Array.from({ length: count && count + 1 }, (_, i) => Math.round(from + ((to - from) * i) / count));
  });
  return [...new Set(stops)].sort((a, b) => a - b);
}
