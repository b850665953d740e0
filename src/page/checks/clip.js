// Text that a box cuts off, with no way to scroll to the rest.
//
// - **Reports** text of which a box or the page's edge cuts off a part, with no way to scroll to the rest; prose below
//   the end of its box; and a button's label that is shortened and has no `title`.
// - **Minor** are letters that lose no more than a third of their height.
// - **Asks** about any other ellipsis or line clamp with no `title`, a few words hidden whole below a box's end, a
//   slide that peeks in, a teaser that fades out, an entry in a calendar, and type of 96 px or more.
// - **Leaves** boxes that scroll, a titled ellipsis, a box with a "Read more" or `aria-expanded` control, folded
//   panels, tickers, and text that an image replaces.

/** Whether each box of the present view has a control that opens it. @type {Map<Element, boolean>} */
const expanders = new Map();

registry.set('clip', {
  view({ runs, boxes }) {
    expanders.clear();
    const page = { element: document.documentElement, rect: extentOf(surfaceAt(0)), left: EVERYWHERE, next: null };
    for (const run of runs) if (run.isNew && !run.traits.turned) judgeClipping(run, page);
    for (const { element, rect, traits, isNew } of boxes) {
      if (isNew && traits.inner !== traits.outer && element.scrollWidth > element.clientWidth + 2)
        for (const run of PSEUDOS.flatMap(it => generatedRun(traits, it)))
          if (run.traits.style.position === 'static') judgeClipping(run, page);
      const isButton = isNew && element instanceof HTMLInputElement && /^(button|submit|reset)$/.test(element.type);
      if (!isButton || parseFloat(traits.style.textIndent) !== 0 || alphaOf(traits.style.color) === 0 || element.title)
        continue;
      const isCut = typedWidth(element.value, traits.style) > element.clientWidth + 4;
      if (isCut && isReachable(rect, traits.outer))
        hit(element, rect, `${wordsAndNameOf(element)} is cut off at the side of its button`);
    }
  },
});

/** @param {Run} run @param {Clip} page */
function judgeClipping(run, page) {
  // An axis is free from the first box that scrolls along it.
  const free = { x: false, y: run.traits.layer !== null };
  for (let clip = run.traits.inner ?? page; ; clip = clip.next ?? page) {
    if (clip !== page && run.lines.some(line => lossOf(line, clip.rect, free, run))) {
      if (redrawn.has(clip.element)) return;
      const axes = scrollAxes(clip.element);
      free.x ||= axes.x;
      free.y ||= axes.y;
    }
    if (run.lines.some(line => lossOf(line, clip.rect, free, run))) return judgeCut(run, clip, free);
    if (clip === page || isScroller(clip.element)) return;
  }
}

/**
 * Along which axis a line loses more than a letter's edge.
 * @param {Rect} line
 * @param {Rect} box
 * @param {{x: boolean, y: boolean}} free
 * @param {Run} run
 * @param {number} edge the share of the letters' height that may go
 */
function lossOf(line, box, free, run, edge = 0.2) {
  const [own, around] = [levelled(line, run), levelled(box, run)];
  const [along, across] = /** @type {('x' | 'y')[]} */ (run.traits.vertical ? ['y', 'x'] : ['x', 'y']);
  const shaved = Math.max(around.y - own.y, bottomOf(own) - bottomOf(around));
  if (across && !free[across] && shaved > Math.max(1.5, edge * own.height)) return across;
  const shortened = Math.max(around.x - own.x, rightOf(own) - rightOf(around));
  return along && !free[along] && shortened > Math.max(3, 0.45 * own.height) ? along : null;
}

/** @param {Run} run @param {Clip} clip @param {{x: boolean, y: boolean}} free */
function judgeCut(run, clip, free) {
  const lines = inkedLines(run);
  const lost = lines.find(line => lossOf(line, clip.rect, free, run));
  if (!lost || !hasWords(run) || inkAlpha(run) < LEGIBLE_ALPHA || !isReachable(clip.rect, clip.next)) return;
  const sideways = lossOf(lost, clip.rect, free, run) === 'x';
  const isAlong = sideways !== run.traits.vertical;
  /** From the text's element out to the box that cuts it. */
  const path = [run.traits];
  for (let at = run.traits; at.parent && at.element !== clip.element; at = at.parent) path.push(at.parent);
  const shown = lines
    .map(line => intersection(line, clip.rect))
    .filter(it => it.width >= 2 && it.height >= 2)
    .at(-1);
  const text = runName(run);
  const cause = styleNameOf(clip.element === document.documentElement ? run.element : clip.element);
  const isMoving = path.some(({ style }) => style.animationIterationCount.includes('infinite'));
  if (isMoving || within(run.element, '[aria-hidden=true], marquee')) return;

  if (
    path.some(({ style }) =>
      isAlong ? style.textOverflow !== 'clip' && isBlockOfLines(style) : style.webkitLineClamp !== 'none',
    )
  ) {
    const isTitled = within(run.element, '[title], [aria-label]:not(nav, main, section, aside, [role=region])');
    if (!shown || isTitled || hasExpander(clip.element)) return;
    // A button that opens a list shows a value, which may be of any length.
    const isAction =
      isAlong && within(run.element, 'button:not([aria-haspopup], [aria-expanded], [role])')?.childElementCount === 0;
    if (isAction) hit(run.element, shown, `${text} is shortened, and has no title`, cause);
    else question(run.element, shown, `Does the ellipsis in ${text} hide something that a visitor needs?`, cause);
    return;
  }
  if (hasExpander(clip.element)) return;
  const isSliding = isSlideshow(path, sideways);
  if (!shown) {
    const isPushedOut =
      !isAlong &&
      !isSliding &&
      levelled(clip.rect, run).height >= run.em &&
      path.slice(0, -1).every(it => it.style.position !== 'absolute');
    if (!isPushedOut || clip.element === document.documentElement) return;
    const box = intersection(clip.rect, clip.element.getBoundingClientRect());
    // A row of tags may drop those that do not fit, and a ticker shows one line at a time. Prose does neither.
    const isProse =
      levelled(box, run).height >= 2.5 * run.em &&
      run.node.data.trim().split(/\s+/, 4).length === 4 &&
      !isFaded(clip.element) &&
      path.every(
        it =>
          !/flex|grid/.test(it.style.display) &&
          (it.element === clip.element || Math.abs(it.element.clientHeight - box.height) > 2),
      );
    if (isProse) hit(clip.element, box, `${text} is beyond the end of ${cause}, which does not scroll`, cause);
    else question(clip.element, box, `Does ${cause} end too soon? It hides ${text}.`, cause);
  } else if (isSliding || isFaded(clip.element) || run.em >= 96 || isCalendarEntry(clip.element)) {
    question(run.element, shown, `Is ${text} meant to be cut off here?`, cause);
  } else {
    const edge =
      clip.element === document.documentElement ? 'the page' : clip.element === run.element ? 'its box' : cause;
    const side = sideways ? 'side' : lost.y < clip.rect.y ? 'top' : 'bottom';
    // Letters that lose only their tops or tails can be read.
    const isShaved = !lines.some(line => lossOf(line, clip.rect, free, run, 0.33));
    (isShaved ? minorHit : hit)(run.element, shown, `${text} is cut off at the ${side} of ${edge}`, cause);
  }
}

/** A day has room only for the start of each entry. @param {Element} box */
function isCalendarEntry(box) {
  const calendar = '.fc, [class*=calendar i], [id*=calendar i], [aria-label*=calendar i], [data-date]';
  return Boolean(within(box, 'td, [role=gridcell]') && within(box, calendar)) && box.clientHeight < 60;
}

/** A flex or grid box draws no ellipsis, whatever it asks for. @param {CSSStyleDeclaration} style */
function isBlockOfLines(style) {
  return !/flex|grid|^inline$/.test(style.display) && style.overflowX !== 'visible';
}

/** Whether a control in or beside the box offers the rest. @param {Element} box */
function hasExpander(box) {
  if (box === document.documentElement || box.clientHeight > 2 * innerHeight) return false;
  const known = expanders.get(box);
  if (known !== undefined) return known;
  const beside = [box.nextElementSibling, box.previousElementSibling].filter(it => it && it.clientHeight < 100);
  const near = [box, ...beside].flatMap(it => (it ? [it, ...it.querySelectorAll(`${CONTROLS}, label`)] : []));
  const offers = (/** @type {Element} */ it) =>
    it.matches('[aria-expanded=false]:not([aria-haspopup])') ||
    (it.matches(`${CONTROLS}, label`) &&
      /\b((read|show|see|view) (more|all|full)|expand|continue reading)\b|^more\b/i.test(excerptOf(it)));
  const found =
    near.some(offers) ||
    (box.id !== '' && findAll(`[aria-expanded=false][aria-controls~="${CSS.escape(box.id)}"]`).length > 0);
  expanders.set(box, found);
  return found;
}

/** Whether the box fades out at its edge, as a teaser does. @param {Element} box */
function isFaded(box) {
  const layers = [
    ...overlaidPseudos(box),
    ...[...box.children].filter(it => survey.floating.has(it)).map(it => getComputedStyle(it)),
  ];
  return getComputedStyle(box).maskImage !== 'none' || layers.some(it => it.backgroundImage.includes('gradient'));
}

/**
 * Whether the text is on one of several slides that take turns in the box.
 * @param {Traits[]} path
 * @param {boolean} sideways
 */
function isSlideshow(path, sideways) {
  const box = path.at(-1)?.element.getBoundingClientRect() ?? EVERYWHERE;
  return path.some(({ element, style }, index) => {
    if (element.matches('[aria-roledescription]')) return true;
    if (index === path.length - 1) return false;
    const own = element.getBoundingClientRect();
    const isOut = sideways
      ? own.x < box.x - 1 || own.right > rightOf(box) + 1
      : own.y < box.y - 1 || own.bottom > bottomOf(box) + 1;
    if (!isOut) return false;
    if (style.transform !== 'none' || style.translate !== 'none') return true;
    const next = (element.nextElementSibling ?? element.previousElementSibling)?.getBoundingClientRect();
    const isInRow = next !== undefined && Math.abs(next.width - own.width) < 1 && Math.abs(next.y - own.y) < 1;
    return sideways && isInRow && own.width >= 120 && !/^(inline$|table)/.test(style.display);
  });
}
