// The states that scrolling gives sticky and fixed elements. One is captured if it shows something that no tile does.

/** So many states of an element may differ in numbers, colours or size alone. A counter has no end of them. */
const MAX_SHADES = 12;
/** @typedef {{content: string[], shades: string[]}} Traces */
/** @typedef {{element: Element, id: number, y: number, traces: Traces}} State */
/** Each state that a stop of a pass brought. @type {State[]} */
let statesMet = [];
/** What the tiles show of each element. @type {Map<Element, {traces: Set<string>, shades: number}>} */
const statesShown = new Map();

/** @param {string} text */
function withoutNumbers(text) {
  return text.replace(/\d+/g, '0');
}

/** @param {HTMLCanvasElement} canvas */
function pictureOf(canvas) {
  try {
    return shortDigest(canvas.toDataURL());
  } catch {
    // A canvas that holds an image from another origin cannot be read.
    return '';
  }
}

/**
 * What one element draws itself. Colours are listed apart from words, so a highlight that moves on is nothing new.
 * @param {Element} element
 * @returns {Traces}
 */
function ownTraces(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return { content: [], shades: [] };
  const { color, backgroundColor, backgroundImage, fill } = getComputedStyle(element);
  const texts = [...element.childNodes].flatMap(it => (it instanceof Text && it.data.trim() ? [it.data.trim()] : []));
  const generated = PSEUDOS.map(it => getComputedStyle(element, it).content).filter(it => /^"[^"]/.test(it));
  const content = [...texts, ...generated].map(withoutNumbers);
  if (element instanceof HTMLImageElement) content.push(element.src);
  if (backgroundImage.startsWith('url')) content.push(backgroundImage);
  const shades = [...texts, `${backgroundColor} ${backgroundImage} ${texts.length ? color : ''}`];
  if (element instanceof SVGElement)
    shades.push(`${fill} ${element.getAttribute('d') ?? element.getAttribute('href')}`);
  return { content, shades };
}

/** @param {Element} root @returns {Traces} */
function tracesOf(root) {
  /** @type {Traces} */
  const traces = { content: [], shades: [`${Math.round(root.getBoundingClientRect().height / 8)} high`] };
  const box = root.getBoundingClientRect();
  walk(root, element => {
    if (masks && element.matches(masks)) return false;
    const rect = element.getBoundingClientRect();
    if (survey.ports.has(element) && !areaOf(rect)) return false;
    // What waits outside a box that clips it is not shown yet.
    if (survey.ports.has(root) && !isScroller(root) && areaOf(rect) && !areaOf(intersection(rect, box))) return false;
    const { content, shades } = ownTraces(element);
    traces.content.push(...content);
    traces.shades.push(...shades, ...(element instanceof HTMLCanvasElement ? [pictureOf(element)] : []));
    return getComputedStyle(element).display !== 'none';
  });
  return traces;
}

/** @param {Element} element */
function isOnScreen(element) {
  const rect = element.getBoundingClientRect();
  const shown = intersection(rect, viewportRect());
  return (
    shown.width > 1 && shown.height > 1 && shown.height >= Math.min(rect.height, innerHeight) / 2 && isShown(element)
  );
}

/** Remembers the states at this stop of a surface. @param {number} id */
function noteStates(id) {
  const surface = surfaceAt(id);
  const sticky = [...survey.sticky].filter(it => (scrollerOf(it) ?? pageScroller()) === surface.element);
  const fixed = id === 0 ? [...survey.fixed].filter(it => isFixed(it) && !isFullScreen(it)) : [];
  for (const element of new Set([...sticky, ...fixed].filter(isOnScreen))) {
    const traces = tracesOf(element);
    const last = statesMet.findLast(it => it.element === element);
    if (JSON.stringify(last?.traces) === JSON.stringify(traces)) continue;
    statesMet.push({ element, id, y: visiblePart(surface).y - extentOf(surface).y, traces });
  }
}

/** The elements that have had more than one state. */
function changingElements() {
  const groups = Map.groupBy(statesMet, it => it.element);
  return [...groups].filter(([, states]) => states.length > 1).map(([element]) => element);
}

/** @param {Element} element */
function shownOf(element) {
  const shown = statesShown.get(element) ?? { traces: new Set(), shades: 0 };
  statesShown.set(element, shown);
  return shown;
}

/** @param {Element} element @param {Traces} traces */
function noteShown(element, { content, shades }) {
  for (const trace of [...content, ...shades]) shownOf(element).traces.add(trace);
}

/** Remembers what the view that is about to be taken shows. */
function noteStatesShown() {
  if (!montage) for (const element of changingElements().filter(isOnScreen)) noteShown(element, tracesOf(element));
}

/** @param {Element} element @param {Traces} traces */
function isNewState(element, { content, shades }) {
  const shown = shownOf(element);
  const isNew = (/** @type {string} */ trace) => !shown.traces.has(trace);
  return content.some(isNew) || (shown.shades < MAX_SHADES && shades.some(isNew));
}

/** The elements of a surface whose states are not captured in another way. @param {number} id */
function statefulIn(id) {
  const isScene = (/** @type {Element} */ it) => isStage(it) || (pins.has(it) && released.has(it));
  return changingElements().filter(
    it =>
      it.isConnected &&
      statesMet.some(state => state.element === it && state.id === id) &&
      !isScene(it) &&
      overlayRoles.get(it) !== 'always',
  );
}

/**
 * The next offset of a surface at which an element had a state that is in no tile, or null after the last.
 * @param {number} id
 * @param {number} after
 */
function nextStateStop(id, after) {
  const stateful = statefulIn(id);
  const stops = statesMet
    .filter(it => it.id === id && it.y > after && stateful.includes(it.element) && isNewState(it.element, it.traces))
    .map(it => it.y);
  for (const element of stateful)
    impose(element, IN_THE_FLOW, stops.length === 0 && survey.sticky.has(element) && !isFixed(element));
  if (!stops.length) statesMet = statesMet.filter(it => it.id !== id);
  else putAside([]);
  return stops.length ? Math.min(...stops) : null;
}

/** Where in the window the elements are that now have such a state. @param {number} id @returns {Rect[]} */
function newStates(id) {
  const rects = [];
  mounted = [];
  for (const element of statefulIn(id).filter(isOnScreen)) {
    const traces = tracesOf(element);
    if (!isNewState(element, traces)) continue;
    shownOf(element).shades += 1;
    noteShown(element, traces);
    mounted.push(element);
    rects.push(boundsOf([element.getBoundingClientRect(), ...inkOf(element, false).map(it => it.rect)]));
  }
  const isWithin = (/** @type {Rect} */ inner, /** @type {Rect} */ outer) =>
    areaOf(intersection(inner, outer)) === areaOf(inner);
  return rects.filter(
    (rect, i, all) => !all.some((other, j) => j !== i && isWithin(rect, other) && (j < i || !isWithin(other, rect))),
  );
}

/** @param {Rect[]} rects @returns {Rect} */
function boundsOf(rects) {
  const [x, y] = [Math.min(...rects.map(it => it.x)), Math.min(...rects.map(it => it.y))];
  const width = Math.max(...rects.map(it => it.x + it.width)) - x;
  return snapped({ x, y, width, height: Math.max(...rects.map(it => it.y + it.height)) - y });
}
