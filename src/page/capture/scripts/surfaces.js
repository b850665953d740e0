// Surfaces: the document, and each scroller, frame or chosen element. Any part of one can be brought on screen.

/** Surface 0 is the document. @type {Surface[]} */
const surfaces = [];
/** @type {Map<Element, number>} */
const portIds = new Map();
/** Where the page itself had scrolled each surface to. @type {Map<Element, {left: number, top: number}>} */
const firstOffsets = new Map();
/**
 * While a view goes into a montage: which one, and by how much the view moves on its way there.
 * @type {Place | null}
 */
let montage = null;
/** The elements that such a view is of. The checks leave alone what lies under or around them. @type {Element[]} */
let mounted = [];
/** The zoom that has been moved from each frame to its document. @type {WeakMap<Element, number>} */
const frameZooms = new WeakMap();
const STEADY = 'scroll-snap-type: none; overflow-anchor: none';

function pageScroller() {
  return document.scrollingElement ?? document.documentElement;
}

/** The element whose `overflow` applies to the window. */
function overflowSource() {
  const root = document.documentElement;
  return getComputedStyle(root).overflow === 'visible' ? (document.body ?? root) : root;
}

/** An element counts its own sizes and offsets in pixels that CSS `zoom` makes this large. @param {Element} element */
function zoomOf(element) {
  return element === pageScroller() ? 1 : (element.currentCSSZoom ?? 1);
}

/**
 * A zoomed frame's pixels are not the window's. It keeps its size and loses its zoom, which its document then takes on.
 * @param {number} id
 */
function unzoomFrame(id) {
  const { element } = surfaceAt(id);
  const zoom = zoomOf(element);
  if (Math.abs(zoom - 1) > 0.001 && !frameZooms.has(element)) {
    const style = getComputedStyle(element);
    const edges = ['top', 'right', 'bottom', 'left'].flatMap(it => [
      `margin-${it}`,
      `padding-${it}`,
      `border-${it}-width`,
    ]);
    const sizes = ['width', 'height', ...edges].map(it => `${it}: ${zoom * parseFloat(style.getPropertyValue(it))}px`);
    impose(element, [`zoom: ${Number(style.zoom) / zoom}`, 'max-width: none', 'max-height: none', ...sizes].join(';'));
    frameZooms.set(element, zoom);
  }
  return frameZooms.get(element) ?? 1;
}

/** @param {number} zoom */
function zoomDocument(zoom) {
  const style = getComputedStyle(document.documentElement);
  // A frame is visited twice.
  if (zoom !== 1 && !style.getPropertyValue('--assize-zoomed'))
    addRule(':root', `zoom: ${Number(style.zoom) * zoom}; --assize-zoomed: 1`);
}

/** Along which axes a visitor can scroll the element to more content. @param {Element} element */
function scrollAxes(element) {
  if (element === document.documentElement || element === overflowSource()) return { x: false, y: false };
  const style = getComputedStyle(element);
  const scrolls = (/** @type {string} */ overflow) => overflow === 'auto' || overflow === 'scroll';
  const moreX = element.scrollWidth - element.clientWidth;
  const moreY = element.scrollHeight - element.clientHeight;
  // A page that scrolls by script, or is locked behind a dialog, clips its content in a box the size of the window.
  const isPage = () =>
    style.overflowY === 'hidden' &&
    moreY > innerHeight / 2 &&
    isFullScreen(element) &&
    pageScroller().scrollHeight <= innerHeight;
  // A custom scroll bar hides the overflow, and a script turns the wheel into scrolling.
  const byWheel = wheelAxes.get(element);
  return {
    x: moreX > 1 && (scrolls(style.overflowX) || byWheel?.x === true),
    y: moreY > 1 && (scrolls(style.overflowY) || isPage() || byWheel?.y === true),
  };
}

/** @param {Element} element */
function isScroller(element) {
  if (!survey.ports.has(element)) return false;
  const { x, y } = scrollAxes(element);
  return x || y;
}

/** The nearest scroller that moves the element, or null if only the window does. @param {Element} element */
function scrollerOf(element) {
  let at = containerOf(element);
  while (at && !isScroller(at)) at = containerOf(at);
  return at;
}

/** How far the element is scrolled, in the window's pixels. @param {Element} element */
function offsetOf(element) {
  const zoom = zoomOf(element);
  return { x: Math.round(element.scrollLeft * zoom), y: Math.round(element.scrollTop * zoom) };
}

/** By how much its content is larger than its box, in the same. @param {Element} element */
function overflowOf(element) {
  const zoom = zoomOf(element);
  return {
    x: Math.round((element.scrollWidth - element.clientWidth) * zoom),
    y: Math.round((element.scrollHeight - element.clientHeight) * zoom),
  };
}

/** @param {Element} element @param {Surface['kind']} kind @returns {number} */
function addSurface(element, kind) {
  if (kind !== 'document') surfaceAt(0);
  /** @type {Surface['end']} */
  const end = {};
  const slack = { x: 0, y: 0 };
  if (kind === 'document' || kind === 'scroller') {
    impose(kind === 'document' ? document.documentElement : element, STEADY);
    const { scrollLeft, scrollTop } = element;
    firstOffsets.set(element, { left: scrollLeft, top: scrollTop });
    const reach = (/** @type {number} */ left, top = left) => {
      element.scrollTo({ left, top, behavior: 'instant' });
      return offsetOf(element);
    };
    const [least, most] = [reach(-1e8), reach(1e8)];
    reach(scrollLeft, scrollTop);
    if (least.x < 0) end.x = most.x;
    if (least.y < 0) end.y = most.y;
    if (kind === 'scroller') {
      // More than a pixel is not rounding, and must show up as content that cannot be reached.
      const pixel = (/** @type {number} */ excess) => (Math.abs(excess) <= Math.ceil(zoomOf(element)) ? excess : 0);
      const more = overflowOf(element);
      slack.x = pixel(more.x - (most.x - least.x));
      slack.y = pixel(more.y - (most.y - least.y));
    }
  }
  return surfaces.push({ element, kind, end, slack }) - 1;
}

/** @param {number} id @returns {Surface} */
function surfaceAt(id) {
  if (!surfaces.length) addSurface(pageScroller(), 'document');
  const surface = surfaces[id];
  if (!surface) throw new Error(`there is no surface ${id}`);
  return surface;
}

/** The surface of a scroller or frame. @param {Element} element */
function portId(element) {
  const id = portIds.get(element) ?? addSurface(element, isFrame(element) ? 'frame' : 'scroller');
  portIds.set(element, id);
  return id;
}

/**
 * The box in which an element shows its content, in the window's coordinates.
 * @param {Element} element
 * @returns {Rect}
 */
function clientBox(element) {
  const { x, y, width, height } = element.getBoundingClientRect();
  // The client size is rounded, and may be a pixel more than is painted.
  const outer = element instanceof HTMLElement ? element : { offsetWidth: width, offsetHeight: height };
  const zoom = element instanceof HTMLElement ? zoomOf(element) : 1;
  const box = {
    x: x + element.clientLeft * zoom,
    y: y + element.clientTop * zoom,
    width: width - (outer.offsetWidth - element.clientWidth) * zoom,
    height: height - (outer.offsetHeight - element.clientHeight) * zoom,
  };
  if (isFrame(element)) {
    const style = getComputedStyle(element);
    const [left = 0, top = 0, right = 0, bottom = 0] = [
      style.paddingLeft,
      style.paddingTop,
      style.paddingRight,
      style.paddingBottom,
    ].map(parseFloat);
    return snapped({
      x: box.x + left,
      y: box.y + top,
      width: box.width - left - right,
      height: box.height - top - bottom,
    });
  }
  return snapped(box);
}

/** @param {Surface} surface */
function boxOf({ element, kind }) {
  return kind === 'document'
    ? viewportRect()
    : kind === 'element'
      ? snapped(element.getBoundingClientRect())
      : clientBox(element);
}

/**
 * The part of a surface's box that no scrolling elsewhere is needed for, or with `now` the part on screen.
 * @param {Surface} surface
 */
function clippedBox(surface, now = false) {
  let box = boxOf(surface);
  if (surface.kind === 'document') return box;
  // An axis is free from the first ancestor that scrolls along it.
  const free = { x: false, y: false };
  const clip = (/** @type {Rect} */ to, /** @type {boolean} */ x, /** @type {boolean} */ y) => {
    const across = x && !free.x ? to : box;
    const down = y && !free.y ? to : box;
    box = intersection(box, { x: across.x, width: across.width, y: down.y, height: down.height });
  };
  let last = surface.element;
  for (let at = containerOf(last); at; last = at, at = containerOf(at)) {
    if (!survey.ports.has(at) || at === document.documentElement || at === overflowSource()) continue;
    const style = getComputedStyle(at);
    if (style.display === 'inline' || style.display === 'contents') continue;
    const axes = now ? free : scrollAxes(at);
    Object.assign(free, { x: free.x || axes.x, y: free.y || axes.y });
    clip(clientBox(at), style.overflowX !== 'visible', style.overflowY !== 'visible');
  }
  clip(now || last !== document.documentElement ? viewportRect() : extentOf(surfaceAt(0)), true, true);
  return box;
}

/** @param {Surface} surface */
function visiblePart(surface) {
  return clippedBox(surface, true);
}

/** All the content that can be reached, in the window's coordinates. @param {Surface} surface @returns {Rect} */
function extentOf(surface) {
  const { element, kind, end, slack } = surface;
  if (kind === 'frame') return boxOf(surface);
  const box = clippedBox(surface);
  if (kind === 'element') return box;
  const isPage = kind === 'document';
  // A page that hides its sideways overflow means it; one that hides the vertical is mostly locked by a dialog.
  const axes = isPage
    ? { x: !/hidden|clip/.test(getComputedStyle(overflowSource()).overflowX), y: true }
    : scrollAxes(element);
  const more = isPage
    ? { x: element.scrollWidth - innerWidth, y: element.scrollHeight - innerHeight }
    : overflowOf(element);
  const moreX = axes.x ? Math.max(0, more.x - slack.x) : 0;
  const moreY = axes.y ? Math.max(0, more.y - slack.y) : 0;
  const offset = offsetOf(element);
  const left = axes.x ? offset.x + (end.x === undefined ? 0 : moreX - end.x) : 0;
  const top = axes.y ? offset.y + (end.y === undefined ? 0 : moreY - end.y) : 0;
  return { x: box.x - left, y: box.y - top, width: box.width + moreX, height: box.height + moreY };
}

/**
 * Scrolls the surface and all around it to show as much of `want` as fits, from its top left corner.
 * @param {number} id
 * @param {Rect} want in the surface's content
 * @returns {Rect} what may now be on screen of it, in the window's coordinates
 */
function aim(id, want) {
  const surface = surfaceAt(id);
  const target = () => {
    const extent = extentOf(surface);
    return { ...want, x: extent.x + want.x, y: extent.y + want.y };
  };
  let { width, height } = want;
  for (const mover of moversOf(surface)) {
    const box = clippedBox(mover);
    const extent = extentOf(mover);
    const { x, y } = target();
    const left = extent.width > box.width && (x < box.x || x + width > box.x + box.width) ? x - box.x : 0;
    const top = extent.height > box.height && (y < box.y || y + height > box.y + box.height) ? y - box.y : 0;
    const zoom = zoomOf(mover.element);
    if (left || top) mover.element.scrollBy({ left: left / zoom, top: top / zoom, behavior: 'instant' });
    ({ width, height } = intersection({ ...target(), width, height }, clippedBox(mover)));
  }
  return { ...target(), width, height };
}

/** The surfaces whose scrolling moves this one's content, innermost first. @param {Surface} surface */
function moversOf(surface) {
  if (surface.kind === 'document') return [surface];
  const movers = surface.kind === 'scroller' ? [surface] : [];
  let last = surface.element;
  for (let at = containerOf(last); at; last = at, at = containerOf(at)) {
    if (isScroller(at)) movers.push(surfaceAt(portId(at)));
  }
  return last === document.documentElement ? [...movers, surfaceAt(0)] : movers;
}

/**
 * How far the content at the foot of the last view has moved since.
 * @param {Surface} surface
 * @param {Rect} extent
 * @param {Rect} visible
 */
function driftOf(surface, extent, visible) {
  const before = surface.anchor;
  let drift = 0;
  if (before && before.height !== extent.height) {
    const rect = before.element?.isConnected ? before.element.getBoundingClientRect() : null;
    drift = rect?.height
      ? Math.round(rect.y - extent.y - before.y)
      : Math.max(-visible.height, Math.min(0, extent.height - before.height));
  }
  // A page that nothing scripts does not shift, and a hit test is slow.
  const element = ask({}).reactive ? anchorIn(visible) : null;
  surface.anchor = { element, y: (element?.getBoundingClientRect().y ?? 0) - extent.y, height: extent.height };
  return drift;
}

/** The element that starts lowest among a few near the foot of a view. @param {Rect} view */
function anchorIn(view) {
  const found = [
    [0.5, 2],
    [0.25, 24],
    [0.5, 64],
  ].map(([across = 0, up = 0]) => document.elementFromPoint(view.x + view.width * across, view.y + view.height - up));
  return (
    found.filter(it => it !== null).sort((a, b) => b.getBoundingClientRect().y - a.getBoundingClientRect().y)[0] ?? null
  );
}

/** Where a surface stands. @param {number} id */
function measure(id) {
  const surface = surfaceAt(id);
  const { element, kind } = surface;
  if (!element.isConnected) throw new Error('the page removed it');
  const drawn = element.getBoundingClientRect();
  // A frame's document counts in its own pixels, so a frame must have lost its zoom by now.
  const zoom = kind === 'scroller' ? zoomOf(element) : 1;
  const scaled =
    (kind === 'scroller' || kind === 'frame') &&
    element instanceof HTMLElement &&
    Math.abs(drawn.width / zoom - element.offsetWidth) + Math.abs(drawn.height / zoom - element.offsetHeight) > 2;
  const elements = survey.added;
  return { extent: extentOf(surface), visible: visiblePart(surface), scaled, elements, drift: 0, unseenOverlay: false };
}

/** The same, once the view is clear for a screenshot. @param {number} id */
function look(id, isUnchanged = false) {
  isViewLong = false;
  const surface = surfaceAt(id);
  const unseenOverlay = clearOverlays(surface, isUnchanged);
  const measured = measure(id);
  notePorts();
  noteStatesShown();
  return { ...measured, drift: driftOf(surface, measured.extent, measured.visible), unseenOverlay };
}

/** Readies a surface for a pass from its top. @param {number} id @returns {boolean} whether scrolling may change it */
function startPass(id) {
  const surface = surfaceAt(id);
  const { reactive } = ask({});
  // Each change repaints a long page, so what is hidden stays so from one still scroller to the next.
  putAside(surface.kind === 'scroller' && !reactive ? [...setAside].filter(it => !holds(surface.element, it)) : []);
  delete surface.anchor;
  touched.clear();
  mounted = [surface.element];
  if (surface.kind === 'scroller') bareScroller(surface.element);
  return reactive;
}

/**
 * Where a rectangle that moves with `element` is, whatever is scrolled where.
 * @param {Element} element
 * @param {Rect} rect in the window's coordinates, as from `getBoundingClientRect`
 * @param {boolean} isContent whether it is text directly in the element, and so moves if the element scrolls
 * @returns {Place}
 */
function placeOf(element, rect = element.getBoundingClientRect(), isContent = false) {
  if (montage) {
    const { surface, rect: by } = montage;
    return { surface, rect: snapped({ x: rect.x + by.x, y: rect.y + by.y, width: rect.width, height: rect.height }) };
  }
  const scroller = isContent && isScroller(element) ? element : scrollerOf(element);
  const extent = extentOf(surfaceAt(scroller ? portId(scroller) : 0));
  const { width, height } = rect;
  return {
    surface: scroller ? selectorOf(scroller) : framePath,
    rect: snapped({ x: rect.x - extent.x, y: rect.y - extent.y, width, height }),
  };
}

/** @param {Place | null} place */
function placeInMontage(place) {
  montage = place;
}

/** Whether this frame shows all that its visitor can get to without scrolling. */
function fitsWindow() {
  const { width, height } = extentOf(surfaceAt(0));
  return width <= innerWidth + 1 && height <= innerHeight + 1;
}

/** Scrolls every surface back to where it was found. */
function scrollBack() {
  for (const [element, offset] of firstOffsets) element.scrollTo({ ...offset, behavior: 'instant' });
}
