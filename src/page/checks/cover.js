// Links, buttons and fields that something else lies over.

/**
 * The share of a control that must be lost. More may go to a field's icon, a stack of controls or the empty edge of a
 * box.
 */
const COVERED = { plain: 0.3, shared: 0.6 };

registry.set('cover', {
  view(scene) {
    const controls = scene.boxes.filter(it => it.element.matches(CONTROLS) && !it.traits.turned);
    if (!controls.length) return;
    const bars = fixedBars();
    /** @type {Map<Traits, boolean>} */
    const veils = new Map();
    /** @type {(traits: Traits | null) => boolean} */
    const isVeiled = traits => {
      if (!traits) return false;
      const result =
        veils.get(traits) ??
        (isVeiled(traits.parent) || (traits.style.position !== 'static' && hasBroadPseudo(traits.element)));
      veils.set(traits, result);
      return result;
    };
    for (const control of controls) {
      const { element, traits } = control;
      const rect = unclipped(tapArea(control), traits.outer);
      if (Math.min(rect.width, rect.height) < 6 || !hasPoint(scene.client, centreOf(rect))) continue;
      if (!traits.layer && !traits.outer) judgeUnderBars(traits, rect, bars);
      const isNeighbour = (/** @type {Box} */ it) =>
        it.rect.y < bottomOf(rect) &&
        bottomOf(it.rect) > rect.y &&
        areaOf(intersection(unclipped(it.rect, it.traits.outer), rect)) > 0.15 * areaOf(rect) &&
        !holds(it.element, element) &&
        !holds(element, it.element);
      // An overlay that is wholly transparent is in no scene, and still takes the clicks.
      const isSuspect = scene.boxes.some(isNeighbour) || isVeiled(traits.parent) || scene.ghosts.some(isNeighbour);
      if (isSuspect && !isDisabled(element)) judgeCover(traits, intersection(rect, scene.client), scene);
    }
  },
});

/** @param {Element} element */
function hasBroadPseudo(element) {
  return overlaidPseudos(element).some(it => Math.min(parseFloat(it.width), parseFloat(it.height)) >= 12);
}

/** @param {Traits} traits @param {Rect} rect @param {Scene} scene */
function judgeCover(traits, rect, scene) {
  const { element } = traits;
  const at = (/** @type {number} */ across, /** @type {number} */ down) =>
    coverAt(traits, { x: rect.x + across * rect.width, y: rect.y + down * rect.height }, scene);
  if (
    ![
      [0.5, 0.5],
      [0.1, 0.5],
      [0.9, 0.5],
      [0.5, 0.17],
      [0.5, 0.83],
    ].some(([x = 0, y = 0]) => at(x, y))
  )
    return;
  const covers = [0.17, 0.5, 0.83]
    .flatMap(down => [0.1, 0.3, 0.5, 0.7, 0.9].map(across => at(across, down)))
    .filter(it => it !== null);
  const cover = covers[Math.floor(covers.length / 2)];
  if (!cover) return;
  const share = covers.length / 15;
  const isShared = element.matches('input, select, textarea') || within(cover, CONTROLS) !== null || rect.height > 100;
  if (share < (isShared || opacityOver(cover, element) < 0.1 ? COVERED.shared : COVERED.plain)) return;
  const name = controlName(element);
  const isOpaque = opacityOver(cover, element) > 0.9;
  if (isOpenedOver(cover, element) || (isOpaque && share === 1 && isNextSlide(cover, traits))) {
    question(element, rect, `Is ${name} meant to be covered here?`);
  } else {
    hit(
      element,
      rect,
      `${name} is ${share === 1 ? 'wholly' : `about ${Math.round(share * 10) * 10}%`} covered by ${selectorOf(cover)}`,
    );
  }
}

/**
 * What hides a control at a point, or takes its clicks.
 * @param {Traits} traits
 * @param {{x: number, y: number}} point
 * @param {Scene} scene
 */
function coverAt({ element, layer }, point, scene) {
  const field = /** @type {HTMLInputElement} */ (element);
  const labels = [...(field.labels ?? [])];
  return (
    elementsOver(element, point, scene)?.find(cover => {
      const { style, layer: coverLayer } = traitsOf(cover);
      // A fixed layer that draws nothing is what a closed dialog left behind.
      const isLeftOver = !layer && coverLayer !== null && isFullScreen(coverLayer) && !inkOf(coverLayer, false).length;
      if ((coverLayer !== layer && !isLeftOver) || labels.some(it => holds(it, cover)) || isSkinOf(element, cover))
        return false;
      const popup = within(cover, POPUPS);
      if (popup && !holds(popup, element)) return false;
      const link = within(cover, 'a[href]');
      if (link && link.getAttribute('href') === element.getAttribute('href')) return false;
      // The empty part of a neighbour's line is not over anything that a visitor aims at.
      if (
        style.display === 'inline' &&
        !cover.matches(PICTURES) &&
        !opacityOver(cover, element) &&
        !hasBroadPseudo(cover)
      )
        return false;
      return style.pointerEvents !== 'none' || opacityOver(cover, element) > 0.9;
    }) ?? null
  );
}

/**
 * Whether the two are one widget: a native field under its drawing, or a drawing under a transparent field.
 * @param {Element} control
 * @param {Element} cover
 */
function isSkinOf(control, cover) {
  const NATIVE = 'input:is([type=checkbox], [type=radio], [type=file], [type=range], [type=color]), select';
  const parent = parentOf(control);
  if (!parent || !holds(parent, cover)) return false;
  return cover.matches(NATIVE)
    ? traitsOf(cover).alpha < 0.1
    : control.matches(NATIVE) && areaOf(parent.getBoundingClientRect()) < 4 * areaOf(cover.getBoundingClientRect());
}

/**
 * Whether the cover looks like a menu or a busy sign, though it has no such role.
 * @param {Element} cover
 * @param {Element} control
 */
function isOpenedOver(cover, control) {
  if (within(control, '[aria-busy=true], [aria-hidden=true]')) return true;
  for (let at = /** @type {Element | null} */ (cover); at && !holds(at, control); at = parentOf(at)) {
    if (!survey.floating.has(at)) continue;
    const opener = at.previousElementSibling;
    if (opener?.matches('summary, [aria-expanded=true], :hover, :focus') || at.querySelectorAll(CONTROLS).length > 1)
      return true;
  }
  return false;
}

/**
 * Whether the cover is one of a pile of like panels, of which the control is on another.
 * @param {Element} cover
 * @param {Traits} traits
 */
function isNextSlide(cover, traits) {
  let own = traits;
  while (own.parent && !holds(own.parent.element, cover)) own = own.parent;
  const panel = [...(own.parent?.element.children ?? [])].find(it => holds(it, cover));
  if (!panel || own === traits) return false;
  const [a, b] = [panel.getBoundingClientRect(), own.element.getBoundingClientRect()];
  return areaOf(intersection(a, b)) > 0.8 * Math.max(areaOf(a), areaOf(b));
}

/** The opaque parts of fixed elements that are neither dialogs nor backdrops. */
function fixedBars() {
  return [...survey.fixed]
    .filter(
      it =>
        overlayRoles.has(it) && overlayRoles.get(it) !== 'always' && !it.matches(POPUPS) && !it.querySelector(POPUPS),
    )
    .filter(isFixed)
    .flatMap(it => (isDrawnSolid(it) ? [it] : [...it.children].filter(isDrawnSolid)))
    .map(element => ({ element, rect: intersection(element.getBoundingClientRect(), viewportRect()) }))
    .filter(it => areaOf(it.rect) > 0 && areaOf(it.rect) < 0.4 * innerWidth * innerHeight);
}

/** @param {Element} element */
function isDrawnSolid(element) {
  return (
    element.checkVisibility({ opacityProperty: true, visibilityProperty: true }) &&
    fillOf(getComputedStyle(element)) > 0.5
  );
}

/**
 * A fixed bar covers a control only if no scrolling brings the control out.
 * @param {Traits} traits
 * @param {Rect} rect
 * @param {{element: Element, rect: Rect}[]} bars
 */
function judgeUnderBars(traits, rect, bars) {
  const range = Math.max(0, pageScroller().scrollHeight - innerHeight);
  if (scrollX !== 0 || rect.height > innerHeight / 2) return;
  for (const bar of bars) {
    const clearAt = (/** @type {number} */ wanted) => {
      const top = rect.y + scrollY;
      const moved = intersection(
        { ...rect, y: top - Math.min(range, Math.max(0, top - wanted)) },
        { ...EVERYWHERE, y: 0, height: innerHeight },
      );
      return (areaOf(moved) - areaOf(intersection(moved, bar.rect))) / areaOf(rect);
    };
    if (Math.max(clearAt(bar.rect.y - rect.height), clearAt(bottomOf(bar.rect)), clearAt(innerHeight / 2)) > 0.5)
      continue;
    if (isDisabled(traits.element) || isRaisedOver(traits, traitsOf(bar.element).layer ?? bar.element)) continue;
    const what = `${controlName(traits.element)} stays under ${selectorOf(bar.element)} however the page is scrolled`;
    if (bar.rect.height > innerHeight / 2) question(traits.element, rect, `Is it meant that ${what}?`);
    else hit(traits.element, rect, what);
  }
}

/**
 * Whether the control's outermost positioned ancestor is painted after the bar.
 * @param {Traits} traits
 * @param {Element} bar
 */
function isRaisedOver(traits, bar) {
  const level = (/** @type {Element} */ element) => Number(getComputedStyle(element).zIndex) || 0;
  for (let at = /** @type {Traits | null} */ (traits); at && !holds(at.element, bar); at = at.parent) {
    if (at.style.position === 'static') continue;
    const isLater = (bar.compareDocumentPosition(at.element) & Node.DOCUMENT_POSITION_FOLLOWING) !== 0;
    if (level(at.element) > level(bar) || (level(at.element) === level(bar) && isLater)) return true;
  }
  return false;
}
