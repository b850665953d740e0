// Controls that something else lies over, and content that stays under a fixed or sticky element.
//
// - **Reports** a link or button of which 30% is hidden. The share is 60% for a field, for a control over 100 px tall,
//   under another control, and under something invisible that takes the clicks.
// - **Reports** what no scrolling brings out from under an opaque fixed or sticky element: any letters of a text, half
//   of a control, or all of a picture. That covers headers, footers, sidebars and a table's pinned columns, in the page
//   and in each scroller. Capture moves such elements out of the way, so a tile may show the content clear.
// - **Asks** when the cover looks like an open menu, a busy sign, a fading edge or the next slide; when the fixed
//   element can be closed, as a cookie notice can, or is small and floats over text; and about a picture that stays
//   half hidden.
// - **Leaves** dialogs, menus and tooltips with their roles, what is behind a backdrop, floating labels, drawn
//   checkboxes, a card's stretched link to the same address, skip links, and disabled controls.

/**
 * The share of a control that must be lost. More may go to a field's icon, a stack of controls or the empty edge of a
 * box.
 */
const COVERED = { plain: 0.3, shared: 0.6 };
const CONTENT_PICTURES = 'img:not([alt=""]), video, canvas, iframe';
/** What a notice's button says. */
const DISMISSALS =
  /\b(accept|agree|allow|got it|ok(ay)?|close|dismiss|reject|decline|no thanks|understand)\b|^[×✕✖x]$/i;

registry.set('cover', {
  view(scene) {
    if (!montage && (survey.fixed.size || survey.sticky.size)) judgeUnderBars(scene);
    const controls = scene.boxes.filter(it => it.element.matches(CONTROLS) && !it.traits.turned);
    if (!controls.length) return;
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
  const name = wordsAndNameOf(element);
  const isOpaque = opacityOver(cover, element) > 0.9;
  if (isOpenedOver(cover, element) || isFade(cover) || (isOpaque && share === 1 && isNextSlide(cover, traits))) {
    question(element, rect, `Is ${name} meant to be covered here?`);
  } else {
    const by = styleNameOf(cover);
    hit(element, rect, `${name} is ${share === 1 ? 'wholly' : 'partly'} covered by ${by}`, by);
  }
}

/** The gradient at a scroller's edge, which lets clicks through and which scrolling moves things out of. @param {Element} cover */
function isFade(cover) {
  const { style } = traitsOf(cover);
  return style.pointerEvents === 'none' && /gradient\(.*rgba\(/.test(style.backgroundImage) && cover.clientHeight <= 80;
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
      if (
        element.matches('input, textarea') &&
        excerptOf(cover) &&
        isFieldHint(cover, point, scene) &&
        !opacityOver(cover, element)
      )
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

/** @param {Scene} scene */
function judgeUnderBars({ runs, boxes }) {
  /** Elements that move together have one entry. @type {Map<Traits | Element | undefined, Travel[]>} */
  const known = new Map();
  const movers = [survey.ports, survey.floating, survey.fixed, survey.sticky];
  /** @type {(traits: Traits) => Travel[]} */
  const travelsFor = traits => {
    let travels = known.get(traits);
    if (travels) return travels;
    if (traits.parent && !movers.some(it => it.has(traits.element))) {
      travels = travelsFor(traits.parent);
    } else {
      const chain = scrollersOf(traits.element);
      const same = known.get(chain[0]);
      travels = same?.length === chain.length ? same : travelsOf(chain);
      if (chain.length) known.set(chain[0], travels);
    }
    known.set(traits, travels);
    return travels;
  };
  for (const item of [...boxes, ...runs]) {
    const travels = item.isNew && !item.traits.turned ? travelsFor(item.traits) : [];
    const rects = 'lines' in item ? item.lines : [item.rect];
    for (const travel of travels)
      if (!rects.every(it => isClearInTheMiddle(it, travel))) judgeUnderBar(item, travel, travels);
  }
}

/** @param {Run | Box} item @param {Travel} travel @param {Travel[]} travels all that move it */
function judgeUnderBar(item, travel, travels) {
  const { element, traits } = item;
  const isText = 'lines' in item;
  if (isText ? !hasWords(item) || inkAlpha(item) < LEGIBLE_ALPHA : !element.matches(`${CONTROLS}, ${CONTENT_PICTURES}`))
    return;
  const step = isText ? 1.5 * item.em : Math.max(8, Math.sqrt(areaOf(item.rect)) / 4);
  const [worst] = (isText ? inkedLines(item) : [tapArea(item)])
    .flatMap(rect => patchesUnder(rect, step, travel) ?? [])
    .sort((a, b) => b.share - a.share);
  if (!worst || (!isText && worst.share < 0.5) || holds(worst.bar.owner, element)) return;
  if (!isReachable(worst.patch, traits.outer) || isMeantToHide(element, worst.bar)) return;
  if (
    !isPaintedUnder(
      element,
      worst.patch,
      travels.map(it => it.scroller),
      travel.bars,
    )
  )
    return;
  // A control's words are one finding with it.
  const control = within(element, CONTROLS);
  const name = isText && !control ? runName(item) : wordsAndNameOf(control ?? element);
  const bar = styleNameOf(worst.bar.owner);
  const what = `${name} stays under the ${worst.bar.from ? 'sticky' : 'fixed'} ${bar} however it is scrolled`;
  const isPicture = !isText && !control;
  if (mayBeDesign(worst.bar, travel.port, !isText && !isPicture) || (isPicture && worst.share < 1))
    question(control ?? element, worst.rect, `Is it meant that ${what}?`, bar);
  // Capture takes bars out of the way, and a reviewer must not take that for proof.
  else hit(control ?? element, worst.rect, `${what}, though a tile may show it clear`, bar);
}

/** Whether the bar is a dialog, or the content waits for the keyboard or has a copy in the bar. @param {Element} element @param {Bar} bar */
function isMeantToHide(element, { owner, element: part }) {
  const words = excerptOf(element);
  return (
    within(part, POPUPS) !== null ||
    within(element, '[aria-hidden=true], [inert]') !== null ||
    (within(element, 'a[href^="#"]') !== null && /^(skip|jump) /i.test(words)) ||
    (words !== '' &&
      [...owner.querySelectorAll('*')].some(it => it.localName === element.localName && excerptOf(it) === words))
  );
}

/**
 * Whether a bar looks like a notice or a drawer that a visitor closes, or like a button that floats.
 * @param {Bar} bar
 * @param {Rect} port
 * @param {boolean} isOverControl
 */
function mayBeDesign({ owner, rest, from }, port, isOverControl) {
  const closes = (/** @type {Element} */ it) =>
    it.checkVisibility() &&
    (/(^|[\s_-])(close|dismiss)($|[\s_-])/i.test(it.getAttribute('class') ?? '') ||
      [excerptOf(it) || fieldText(it), it.getAttribute('aria-label') ?? ''].some(
        words => words.length < 30 && DISMISSALS.test(words),
      ));
  const isOpened =
    owner.id !== '' && findAll(`[aria-expanded=true][aria-controls~="${CSS.escape(owner.id)}"]`).length > 0;
  const isNotice = /cookie|consent|toast|snackbar/i.test(`${owner.id} ${owner.getAttribute('class')}`);
  if (isOpened || isNotice || [...owner.querySelectorAll(CONTROLS)].some(closes)) return true;
  const gaps = [rest.x - port.x, rest.y - port.y, rightOf(port) - rightOf(rest), bottomOf(port) - bottomOf(rest)];
  const isLong = rest.width >= port.width / 2 || rest.height >= port.height / 2;
  const isAtEdge = Math.min(...gaps) <= 24;
  return !from && !(isLong ? isAtEdge || rest.width >= 0.9 * port.width : isOverControl && isAtEdge);
}
