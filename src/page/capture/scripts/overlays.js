// Fixed and sticky elements would cover a strip of every view. Each is shown once instead.

/** Unlike visibility and opacity, this leaves the page's own intent readable and no descendant can undo it. */
const OUT_OF_SIGHT = 'clip-path: inset(100%)';
const IN_THE_FLOW = 'position: relative; inset: auto';
const PSEUDOS = ['::before', '::after'];
/** What is hidden for the present view. @type {Set<Element>} */
const setAside = new Set();
/**
 * How each fixed element is treated: in every view, in the views of the page's top, or in a tile of its own.
 * @type {Map<Element, 'always' | 'top' | 'apart'>}
 */
const overlayRoles = new Map();
/** The selectors of the overlays that are in some tile. @type {Set<string>} */
const overlaysSeen = new Set();
/** The fixed elements that drew nothing at the last look. @type {Set<Element>} */
const blankOverlays = new Set();
/** @type {{element: Element, pseudo: string}[] | undefined} */
let drawnBars;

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
    const generated = () => PSEUDOS.some(it => getComputedStyle(element, it).content !== 'none');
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
  // An error or loading screen is what a visitor gets, so the page's first tile shows it.
  if (atTop && standsIn(overlay)) return 'top';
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

/** Leaves the window as a visitor has it. */
function showOverlays() {
  putAside([]);
  if (drawnBars) hideDrawnBars(false);
}

/**
 * Clears the view of a surface.
 * @param {Surface} surface
 * @param {boolean} isUnchanged whether nothing but scroll positions can have changed since the last look
 * @returns {boolean} whether this hid something that is in no tile yet
 */
function clearOverlays(surface, isUnchanged) {
  loosenSticky(false);
  const isFirstLook = !drawnBars;
  hideDrawnBars(true);
  const fixed = [...survey.fixed].filter(isFixed);
  if (surface.kind !== 'document') {
    const others = fixed.filter(it => surface.kind === 'scroller' || !holds(surface.element, it));
    const covers = [...others.filter(it => overlayRoles.get(it) !== 'always'), ...followersOver(surfaceAt(0))];
    putAside([...covers, ...setAside].filter(it => !holds(it, surface.element)));
    if (surface.kind !== 'element') putAside([...setAside, ...followersOver(surface), ...coversOf(surface)]);
    return hasUnseenFollower(surface);
  }
  const atTop = scrollY === 0 && scrollX === 0;
  /** @type {{element: Element, rect: Rect}[] | undefined} */
  let content;
  let unseen = hasUnseenFollower(surface) || (isFirstLook && Boolean(drawnBars?.length));
  if (!isUnchanged) blankOverlays.clear();
  for (const overlay of fixed.filter(it => !overlayRoles.has(it) && !blankOverlays.has(it))) {
    const ink = inkOf(overlay, false);
    // A bar that waits beyond the window's edge would cast its shadow on every seam.
    const isAway = !ink.length && areaOf(intersection(overlay.getBoundingClientRect(), viewportRect())) < 1;
    impose(overlay, 'box-shadow: none', isAway);
    if (!ink.length) {
      blankOverlays.add(overlay);
      continue;
    }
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
  const hidden = fixed.filter(it => overlayRoles.get(it) === 'apart' || (overlayRoles.get(it) === 'top' && !atTop));
  putAside([...hidden, ...followersOver(surface)]);
  return unseen;
}

/**
 * Elements that lie over a scroller without being part of it, such as an app's floating toolbar.
 * @param {Surface} surface
 */
function coversOf(surface) {
  const port = visiblePart(surface);
  const covers = new Set();
  const root = /** @type {Document | ShadowRoot} */ (surface.element.getRootNode());
  // Hit tests are slow on a large page, so only neighbours and what is out of the flow are tried.
  const suspects = new Set([...survey.floating, ...survey.fixed]);
  for (let at = surface.element, depth = 0; at.parentElement && depth < 3; at = at.parentElement, depth += 1)
    for (const neighbour of [...at.parentElement.children].slice(0, 20)) suspects.add(neighbour);
  for (const suspect of suspects) {
    const overlap = intersection(suspect.getBoundingClientRect(), port);
    if (Math.min(overlap.width, overlap.height) < 1) continue;
    if (setAside.has(suspect) || holds(suspect, surface.element)) continue;
    let mover = containerOf(suspect);
    while (mover && mover !== surface.element) mover = containerOf(mover);
    // One that is inside the scroller and does not move with it is shown in the first view.
    if (mover || (holds(surface.element, suspect) && !surface.element.scrollTop)) continue;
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
  for (const element of stuck) impose(element, IN_THE_FLOW);
  if (!asSeen) return;
  const drops = stuck.map((it, i) => (before[i] ?? 0) - it.getBoundingClientRect().y);
  stuck.forEach((element, i) => {
    const drop = drops[i] ?? 0;
    if (drop > 0 && scrollerOf(element) === null) impose(element, `top: ${drop}px`);
  });
}

/** Undoes the scroll lock of a page that a dialog has fixed, or that a script moves when the wheel turns. */
function unlockPage() {
  const { body } = document;
  if (body && isFixed(body) && body.getBoundingClientRect().height > innerHeight)
    impose(body, 'position: absolute; top: 0');
  if (pageScroller().scrollHeight > innerHeight) return;
  for (const element of new Set([...survey.fixed, ...survey.ports])) {
    if (element.scrollHeight < 1.5 * innerHeight || !isFullScreen(element) || !isShown(element)) continue;
    const { overflowY, zIndex } = getComputedStyle(element);
    if (overflowY === 'clip') impose(element, 'overflow: hidden');
    const isLong = overflowY === 'visible' || element.clientHeight >= 1.5 * innerHeight;
    if (isLong && isFixed(element) && !(Number(zIndex) < 0)) impose(element, 'position: absolute; top: 0');
  }
}

/** Hides the bars that the outermost elements draw as fixed pseudo-elements, or shows them. @param {boolean} hide */
function hideDrawnBars(hide) {
  drawnBars ??= [document.documentElement, document.body, ...(document.body?.children ?? [])]
    .slice(0, 50)
    .flatMap(element => (element ? PSEUDOS.map(pseudo => ({ element, pseudo })) : []))
    .filter(({ element, pseudo }) => {
      const { content, position, zIndex, height } = getComputedStyle(element, pseudo);
      const isBar = !(Number(zIndex) < 0) && parseFloat(height) < innerHeight / 2;
      return content !== 'none' && position === 'fixed' && isBar;
    });
  for (const { element, pseudo } of drawnBars) impose(element, OUT_OF_SIGHT, hide, pseudo);
}

/**
 * Takes from a scroller what would hide a strip of each view: rounded corners and fading edges. The tiles around it
 * show them. Its sticky elements stick again, until scrolling has shown which are stages.
 * @param {Element} scroller
 */
function bareScroller(scroller) {
  const box = scroller.getBoundingClientRect();
  const reach = scrollAxes(scroller).y ? 3 : 0;
  let at = /** @type {Element | null} */ (scroller);
  for (let depth = 0; at && depth <= reach; depth += 1, at = parentOf(at)) {
    const style = getComputedStyle(at);
    if (style.maskImage !== 'none') impose(at, 'mask-image: none');
    if (reach && survey.ports.has(at) && style.borderRadius !== '0px') impose(at, 'border-radius: 0');
    for (const pseudo of PSEUDOS) {
      const { content, position, height } = getComputedStyle(at, pseudo);
      const staysPut = position === 'sticky' || (position === 'absolute' && at !== scroller);
      if (content !== 'none' && staysPut && parseFloat(height) < box.height / 2) impose(at, OUT_OF_SIGHT, true, pseudo);
    }
  }
  for (const sticky of survey.sticky) if (scrollerOf(sticky) === scroller) impose(sticky, IN_THE_FLOW, false);
}
