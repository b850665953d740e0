// Fixed and sticky elements would cover a strip of every view. Each is shown once instead.

/** Unlike visibility and opacity, this leaves the page's own intent readable and no descendant can undo it. */
const OUT_OF_SIGHT = 'clip-path: inset(100%)';
/** What is hidden for the present view. @type {Set<Element>} */
const setAside = new Set();
/**
 * How each fixed element is treated: in every view, in the views of the page's top, or in a tile of its own.
 * @type {Map<Element, 'always' | 'top' | 'apart'>}
 */
const overlayRoles = new Map();
/** The selectors of the overlays that are in some tile. @type {Set<string>} */
const overlaysSeen = new Set();

/** @param {Element} element */
function isFullScreen(element) {
  return areaOf(intersection(element.getBoundingClientRect(), viewportRect())) >= 0.9 * innerWidth * innerHeight;
}

/** Whether a fixed descendant moves with this element. @param {CSSStyleDeclaration} style */
function containsFixed(style) {
  const effects = [
    style.transform,
    style.translate,
    style.scale,
    style.rotate,
    style.perspective,
    style.filter,
    style.backdropFilter,
  ];
  return (
    effects.some(it => it !== 'none') ||
    /layout|paint|strict|content/.test(style.contain) ||
    /transform|filter/.test(style.willChange)
  );
}

/** The element that this one scrolls and is clipped with, or null if that is the window. @param {Element} element */
function containerOf(element) {
  const { position } = getComputedStyle(element);
  if (position !== 'fixed' && position !== 'absolute') return parentOf(element);
  if (!element.matches(':modal, :popover-open')) {
    for (let at = parentOf(element); at && at !== document.documentElement; at = parentOf(at)) {
      const style = getComputedStyle(at);
      if (containsFixed(style) || (position === 'absolute' && style.position !== 'static')) return at;
    }
  }
  return position === 'fixed' || element === document.documentElement ? null : document.documentElement;
}

/** @param {Element} element */
function isFixed(element) {
  return getComputedStyle(element).position === 'fixed' && containerOf(element) === null;
}

/**
 * What `root` and its descendants paint inside the window.
 * @param {Element} root
 * @param {boolean} contentOnly leaves out fixed elements, and the backgrounds of containers
 * @returns {{element: Element, rect: Rect}[]}
 */
function inkOf(root, contentOnly) {
  /** @type {{element: Element, rect: Rect}[]} */
  const ink = [];
  const range = document.createRange();
  const screen = viewportRect();
  walk(root, element => {
    if (contentOnly && survey.fixed.has(element) && isFixed(element)) return false;
    const box = intersection(element.getBoundingClientRect(), screen);
    if (areaOf(box) <= 1 || !element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
    const style = getComputedStyle(element);
    const filled =
      style.backgroundImage !== 'none' || style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderWidth !== '0px';
    const drawn = element.matches('img, svg, canvas, video, iframe, object, embed, input, select, textarea');
    const generated = () => ['::before', '::after'].some(it => getComputedStyle(element, it).content !== 'none');
    if (drawn || (!contentOnly && generated()) || (filled && !(contentOnly && element.firstElementChild)))
      ink.push({ element, rect: box });
    for (const node of element.childNodes) {
      if (!(node instanceof Text) || !node.data.trim()) continue;
      range.selectNodeContents(node);
      ink.push({ element, rect: intersection(range.getBoundingClientRect(), screen) });
    }
    return !drawn;
  });
  return ink.filter(it => areaOf(it.rect) > 0);
}

/**
 * @param {Element} overlay
 * @param {{rect: Rect}[]} ink
 * @param {boolean} atTop
 * @param {() => {element: Element, rect: Rect}[]} content
 */
function roleOf(overlay, ink, atTop, content) {
  if (Number(getComputedStyle(overlay).zIndex) < 0) return 'always';
  // What a bar covers at the very top, no visitor can scroll into sight either.
  const isTopBar =
    Math.min(...ink.map(it => it.rect.y)) <= 0 && ink.every(it => it.rect.y + it.rect.height <= innerHeight / 3);
  if (isTopBar) return atTop ? 'top' : 'apart';
  // Its backdrop dims the whole window.
  if (overlay.matches(':modal')) return 'apart';
  const full = isFullScreen(overlay);
  // With nothing else on the screen it is the page itself, moved by a script.
  if (full && !content().length && overlay.scrollHeight > 1.5 * innerHeight) return 'always';
  const shared = content().flatMap(({ element, rect }) => {
    const overlap = ink.map(it => intersection(it.rect, rect)).find(it => areaOf(it) > 0);
    return overlap ? [{ element, overlap }] : [];
  });
  // Whether it is a backdrop shows only once some content reaches it.
  if (!shared.length && full) return undefined;
  if (!shared.length) return atTop ? 'top' : 'apart';
  if (ink.every(it => areaOf(it.rect) < 0.4 * innerWidth * innerHeight)) return 'apart';
  impose(overlay, 'pointer-events: auto');
  const isBehind = shared.slice(0, 20).every(({ element, overlap }) => {
    const top = document.elementFromPoint(overlap.x + overlap.width / 2, overlap.y + overlap.height / 2);
    return top !== null && !holds(overlay, top) && (holds(top, element) || holds(element, top)) && !holds(top, overlay);
  });
  impose(overlay, 'pointer-events: auto', false);
  return isBehind ? 'always' : 'apart';
}

/** Hides exactly these elements. @param {Element[]} elements */
function putAside(elements) {
  const wanted = new Set(elements);
  for (const element of new Set([...setAside, ...wanted])) {
    impose(element, OUT_OF_SIGHT, wanted.has(element));
    impose(element, 'display: none', wanted.has(element), '::backdrop');
  }
  setAside.clear();
  for (const element of wanted) setAside.add(element);
}

/**
 * Clears the view of a surface.
 * @param {Surface} surface
 * @returns {boolean} whether this hid something that is in no tile yet
 */
function clearOverlays(surface) {
  loosenSticky(false);
  const fixed = [...survey.fixed].filter(isFixed);
  if (surface.kind !== 'document') {
    const others = fixed.filter(it => surface.kind === 'scroller' || !holds(surface.element, it));
    putAside(
      [...others.filter(it => overlayRoles.get(it) !== 'always'), ...setAside].filter(
        it => !holds(it, surface.element),
      ),
    );
    if (surface.kind !== 'element') putAside([...setAside, ...coversOf(surface)]);
    return false;
  }
  const atTop = scrollY === 0 && scrollX === 0;
  /** @type {{element: Element, rect: Rect}[] | undefined} */
  let content;
  let unseen = false;
  for (const overlay of fixed.filter(it => !overlayRoles.has(it))) {
    const ink = inkOf(overlay, false);
    if (!ink.length) continue;
    putAside([]);
    const role = roleOf(overlay, ink, atTop, () => (content ??= inkOf(document.documentElement, true)));
    if (!role) continue;
    overlayRoles.set(overlay, role);
    // The first column of a wide page may end before the window does.
    const isWhole = role === 'always' || (role === 'top' && extentOf(surface).width <= innerWidth);
    unseen ||= !isWhole && !overlaysSeen.has(selectorOf(overlay));
    overlaysSeen.add(selectorOf(overlay));
  }
  // One that is blank so far stays, since hiding it would hide the fixed elements within it.
  putAside(fixed.filter(it => overlayRoles.get(it) === 'apart' || (overlayRoles.get(it) === 'top' && !atTop)));
  return unseen;
}

/**
 * Positioned elements that lie over a scroller without being part of it, such as an app's floating toolbar.
 * @param {Surface} surface
 */
function coversOf(surface) {
  const port = visiblePart(surface);
  const covers = new Set();
  const root = /** @type {Document | ShadowRoot} */ (surface.element.getRootNode());
  // Hit tests are slow on a large page, and only a neighbour that is out of the flow can be in the way.
  const suspects = [...survey.floating].filter(
    it => !setAside.has(it) && !holds(it, surface.element) && !holds(surface.element, it),
  );
  for (const suspect of suspects) {
    const overlap = intersection(suspect.getBoundingClientRect(), port);
    if (!areaOf(overlap)) continue;
    impose(suspect, 'pointer-events: auto');
    const stack = root.elementsFromPoint(overlap.x + overlap.width / 2, overlap.y + overlap.height / 2);
    impose(suspect, 'pointer-events: auto', false);
    const depth = stack.indexOf(suspect);
    if (depth >= 0 && depth < stack.indexOf(surface.element)) covers.add(suspect);
  }
  return [...covers];
}

/**
 * Puts sticky elements back in the flow, all but the stages on which scrolling plays a scene.
 * @param {boolean} asSeen keeps each as far down as it is now
 */
function loosenSticky(asSeen) {
  const stuck = [...survey.sticky].filter(it => getComputedStyle(it).position === 'sticky' && !isStage(it));
  const before = stuck.map(it => it.getBoundingClientRect().y);
  for (const element of stuck) impose(element, 'position: relative; inset: auto');
  if (!asSeen) return;
  const drops = stuck.map((it, i) => (before[i] ?? 0) - it.getBoundingClientRect().y);
  stuck.forEach((element, i) => {
    const drop = drops[i] ?? 0;
    if (drop > 0 && scrollerOf(element) === null) impose(element, `top: ${drop}px`);
  });
}

/** @param {Element} element */
function isStage(element) {
  const port = scrollerOf(element);
  const { width, height } = element.getBoundingClientRect();
  return (
    survey.stages.has(element) &&
    width >= 0.8 * (port?.clientWidth ?? innerWidth) &&
    height >= 0.8 * (port?.clientHeight ?? innerHeight)
  );
}

/** Undoes the scroll lock that dialogs put on a page by fixing its body. */
function unlockBody() {
  const { body } = document;
  if (body && isFixed(body) && body.getBoundingClientRect().height > innerHeight)
    impose(body, 'position: absolute; top: 0');
}
