// Finds the surfaces that a document has besides itself.

/** @type {WeakSet<Element>} */
const listedPorts = new WeakSet();
/** The scrollers and frames that were there at some look. @type {Map<Element, {key: string, selector: string}>} */
const sightedPorts = new Map();
/** The content of those listed, by which a row that was drawn anew is known again. @type {Set<string>} */
const capturedPorts = new Set();
let portsNotedAt = -1;

/** The scroller, frame or element that `selectorOf` once named. @param {string} selector @param {boolean} isPort */
function surfaceNamed(selector, isPort) {
  const within = framePath ? selector.slice(framePath.length + INSIDE.length) : selector;
  /** @type {Document | ShadowRoot | null} */
  let root = document;
  const parts = within.split(INSIDE);
  for (const [i, part] of parts.entries()) {
    /** @type {Element | null | undefined} */
    const element = root?.querySelector(part);
    if (!element) break;
    const isLast = i === parts.length - 1;
    if (isLast && !isPort) return describe(addSurface(element, 'element'));
    if (isLast || isFrame(element)) return describe(portId(element));
    root = element.shadowRoot;
  }
  throw new Error(`${selector} is no longer in the page`);
}

/** @param {number} id */
function describe(id) {
  const { element } = surfaceAt(id);
  return {
    id,
    selector: selectorOf(element),
    frame: isFrame(element),
    place: placeOf(element, clippedBox(surfaceAt(id))),
  };
}

/** The scrollers and frames in sight that have not been listed before. */
function newPorts() {
  putAside([]);
  const ports = [...survey.ports].filter(it => !listedPorts.has(it) && (isFrame(it) || isScroller(it)) && isShown(it));
  for (const port of ports) {
    listedPorts.add(port);
    capturedPorts.add(contentKey(port));
  }
  const reachable = ports.map(portId).filter(id => {
    const { width, height } = clippedBox(surfaceAt(id));
    return width > 4 && height > 4;
  });
  const described = reachable.map(describe);
  putAside(badgesOn(ports.filter(it => !isFrame(it))));
  return described;
}

/**
 * Small things that float on scrollers, such as a code block's copy button. Hiding all at once takes one repaint.
 * @param {Element[]} scrollers
 */
function badgesOn(scrollers) {
  const ports = scrollers.map(element => ({ element, box: clientBox(element) }));
  return [...(ports.length ? survey.floating : [])].filter(badge => {
    const rect = snapped(badge.getBoundingClientRect());
    return ports.some(
      ({ element, box }) =>
        areaOf(intersection(rect, box)) > 0 && areaOf(rect) < areaOf(box) / 4 && !holds(element, badge),
    );
  });
}

/** A surface for each element in sight that matches. @param {string} selector */
function scopeSurfaces(selector) {
  putAside([]);
  const ids = findAll(selector)
    .filter(it => it.checkVisibility({ visibilityProperty: true }))
    .map(it => addSurface(it, 'element'));
  return ids.filter(id => areaOf(clippedBox(surfaceAt(id))) > 0).map(describe);
}

/** The frames in sight, whether or not they have been listed. */
function framesInSight() {
  const ids = [...survey.ports].filter(it => isFrame(it) && isShown(it)).map(portId);
  return ids.filter(id => areaOf(clippedBox(surfaceAt(id))) > 16).map(describe);
}

/** @param {Element} port */
function contentKey(port) {
  return port.getAttribute('src') ?? (port.textContent?.trim() || port.innerHTML).slice(0, 200);
}

/** Remembers the scrollers and frames that exist now, since a virtual list removes them with their rows. */
function notePorts() {
  if (portsNotedAt === survey.added || !ask({}).reactive) return;
  portsNotedAt = survey.added;
  for (const port of survey.ports) {
    if (sightedPorts.has(port) || !(isFrame(port) || isScroller(port)) || !isShown(port)) continue;
    if (port.clientWidth > 4 && port.clientHeight > 4)
      sightedPorts.set(port, { key: contentKey(port), selector: selectorOf(port) });
  }
}

/** The selectors of those that were gone before their turn came. */
function lostPorts() {
  const present = new Set([...survey.ports].filter(it => it.isConnected).map(contentKey));
  const lost = [...sightedPorts].filter(
    ([port, { key }]) => !port.isConnected && !listedPorts.has(port) && !capturedPorts.has(key) && !present.has(key),
  );
  return lost.map(([, { selector }]) => selector);
}
