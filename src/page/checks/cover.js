// Controls that something else lies over, and content that stays under a fixed or sticky element.

/**
 * The share of a control that must be lost. More may go to a field's icon, a stack of controls or the empty edge of a
 * box.
 */
const COVERED = { plain: 0.3, shared: 0.6 };
/** What a notice's button says. */
const DISMISSALS = /\b(accept|agree|allow|got it|ok(ay)?|close|dismiss|reject|decline|no thanks|understand)\b|^[×✕✖x]$/i;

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
  if (isOpenedOver(cover, element) || (isOpaque && share === 1 && isNextSlide(cover, traits))) {
    question(element, rect, `Is ${name} meant to be covered here?`);
  } else {
    const by = styleNameOf(cover);
    hit(element, rect, `${name} is ${share === 1 ? 'wholly' : 'partly'} covered by ${by}`, by);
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
      if (element.matches('input, textarea') && excerptOf(cover) && isFieldHint(cover, point, scene) && !opacityOver(cover, element))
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
  const texts = runs
    .filter(it => it.isNew && hasWords(it) && inkAlpha(it) >= LEGIBLE_ALPHA)
    .map(run => ({ ...run, kind: 'text', rects: inkedLines(run), step: 1.5 * run.em, name: () => runName(run) }));
  const things = boxes
    .filter(it => it.isNew && it.element.matches(`${CONTROLS}, img:not([alt=""]), video, canvas, iframe`))
    .map(box => ({ ...box, rects: [tapArea(box)], name: () => wordsAndNameOf(box.element) }))
    .map(it => ({ ...it, kind: it.element.matches(CONTROLS) ? 'control' : 'picture', step: Math.max(8, Math.sqrt(areaOf(it.rect)) / 4) }));
  /** By the innermost scroller, and how many there are. @type {Map<Element | undefined, Travel[][]>} */
  const travels = new Map();
  /** @type {Map<Element, Element[]>} */
  const chains = new Map();
  for (const { element, traits, kind, rects, step, name } of [...things, ...texts]) {
    const mover = nearestMover(traits);
    const chain = chains.get(mover) ?? scrollersOf(mover);
    chains.set(mover, chain);
    const known = travels.get(chain[0]) ?? [];
    travels.set(chain[0], known);
    for (const travel of traits.turned ? [] : (known[chain.length] ??= travelsOf(chain))) {
      if (!travel.bars.length) continue;
      const [worst] = rects
        .flatMap(rect => [patchesUnder(rect, step, travel) ?? []].flat().map(it => ({ ...it, rect })))
        .sort((a, b) => b.share - a.share);
      if (!worst || (kind !== 'text' && worst.share < 0.5) || holds(worst.bar.owner, element)) continue;
      if (!isReachable(worst.patch, traits.outer) || isMeantToHide(element, worst.bar)) continue;
      if (!isPaintedUnder(element, worst.patch, chain, travel.bars)) continue;
      // A control's words are one finding with it.
      const control = within(element, CONTROLS);
      const bar = styleNameOf(worst.bar.owner);
      const pinned = survey.sticky.has(worst.bar.owner) ? 'sticky' : 'fixed';
      const what = `${control ? wordsAndNameOf(control) : name()} stays under the ${pinned} ${bar} however it is scrolled`;
      const isSure = !mayBeDesign(worst.bar, travel.port, kind) && (kind !== 'picture' || worst.share === 1);
      // Capture takes bars out of the way, and a reviewer must not take that for proof.
      if (isSure) hit(control ?? element, worst.rect, `${what}, though a tile may show it clear`, bar);
      else question(control ?? element, worst.rect, `Is it meant that ${what}?`, bar);
    }
  }
}

/** The nearest element, going outwards, that may move otherwise than its parent. @param {Traits} traits */
function nearestMover(traits) {
  let at = traits;
  const lists = [survey.ports, survey.floating, survey.fixed, survey.sticky];
  while (at.parent && !lists.some(it => it.has(at.element))) at = at.parent;
  return at.element;
}

/** Whether the bar is a dialog, or the content waits for the keyboard or has a copy in the bar. @param {Element} element @param {Bar} bar */
function isMeantToHide(element, { owner, element: part }) {
  const words = excerptOf(element);
  return (
    within(part, POPUPS) !== null ||
    within(element, '[aria-hidden=true], [inert]') !== null ||
    (within(element, 'a[href^="#"]') !== null && /^(skip|jump) /i.test(words)) ||
    (words !== '' && [...owner.querySelectorAll('*')].some(it => it.localName === element.localName && excerptOf(it) === words))
  );
}

/**
 * Whether a bar looks like a notice or a drawer that a visitor closes, or like a button that floats.
 * @param {Bar} bar
 * @param {Rect} port
 * @param {string} kind
 */
function mayBeDesign({ owner, rest, from }, port, kind) {
  const closes = (/** @type {Element} */ it) =>
    it.checkVisibility() &&
    [excerptOf(it) || fieldText(it), it.getAttribute('aria-label') ?? ''].some(words => words.length < 30 && DISMISSALS.test(words));
  const isOpened = owner.id !== '' && findAll(`[aria-expanded=true][aria-controls~="${CSS.escape(owner.id)}"]`).length > 0;
  const isNotice = /cookie|consent|toast|snackbar/i.test(`${owner.id} ${owner.getAttribute('class')}`);
  if (isOpened || isNotice || [...owner.querySelectorAll(CONTROLS)].some(closes)) return true;
  const gaps = [rest.x - port.x, rest.y - port.y, rightOf(port) - rightOf(rest), bottomOf(port) - bottomOf(rest)];
  const isLong = rest.width >= port.width / 2 || rest.height >= port.height / 2;
  const isAtEdge = Math.min(...gaps) <= 24;
  return !from && !(isLong ? isAtEdge || rest.width >= 0.9 * port.width : kind === 'control' && isAtEdge);
}
