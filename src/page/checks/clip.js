// Text that a box cuts off, with no way to scroll to the rest.

registry.set('clip', {
  view({ runs }) {
    const page = { element: document.documentElement, rect: extentOf(surfaceAt(0)), left: EVERYWHERE, next: null };
    for (const run of runs) if (run.isNew && !run.traits.turned) judgeClipping(run, page);
  },
});

/** @param {Run} run @param {Clip} page */
function judgeClipping(run, page) {
  // An axis is free from the first box that scrolls along it.
  const free = { x: false, y: run.traits.layer !== null };
  for (let clip = run.traits.inner ?? page; ; clip = clip.next ?? page) {
    if (clip !== page && run.lines.some(line => lossOf(line, clip.rect, free))) {
      const axes = scrollAxes(clip.element);
      free.x ||= axes.x;
      free.y ||= axes.y;
    }
    if (run.lines.some(line => lossOf(line, clip.rect, free))) return judgeCut(run, clip, free);
    if (clip === page || isScroller(clip.element)) return;
  }
}

/** Along which axis a line loses more than a letter's edge. @param {Rect} line @param {Rect} box @param {{x: boolean, y: boolean}} free */
function lossOf(line, box, free) {
  if (!free.y && Math.max(box.y - line.y, bottomOf(line) - bottomOf(box)) > Math.max(1.5, 0.2 * line.height)) return 'y';
  return !free.x && Math.max(box.x - line.x, rightOf(line) - rightOf(box)) > Math.max(3, 0.45 * line.height) ? 'x' : null;
}

/** @param {Run} run @param {Clip} clip @param {{x: boolean, y: boolean}} free */
function judgeCut(run, clip, free) {
  const lines = inkedLines(run);
  const lost = lines.find(line => lossOf(line, clip.rect, free));
  if (!lost || !hasWords(run) || inkAlpha(run) < LEGIBLE_ALPHA || !isReachable(clip.rect, clip.next)) return;
  const sideways = lossOf(lost, clip.rect, free) === 'x';
  /** From the text's element out to the box that cuts it. */
  const path = [run.traits];
  for (let at = run.traits; at.parent && at.element !== clip.element; at = at.parent) path.push(at.parent);
  const shown = lines.map(line => intersection(line, clip.rect)).filter(it => it.width >= 2 && it.height >= 2).at(-1);
  const text = quoted(run.node.data);
  const isMoving = path.some(({ style }) => style.animationIterationCount.includes('infinite'));
  if (isMoving || within(run.element, '[aria-hidden=true], marquee')) return;

  if (path.some(({ style }) => sideways ? style.textOverflow !== 'clip' && isBlockOfLines(style) : style.webkitLineClamp !== 'none')) {
    const isTitled = within(run.element, '[title], [aria-label]:not(nav, main, section, aside, [role=region])');
    if (shown && !isTitled && !hasExpander(clip.element)) question(run.element, shown, `Does the ellipsis in ${text} hide something that a visitor needs?`);
    return;
  }
  if (hasExpander(clip.element)) return;
  const isSliding = isSlideshow(path, sideways);
  if (!shown) {
    const isPushedOut = !sideways && !isSliding && clip.rect.height >= run.em && path.slice(0, -1).every(it => it.style.position !== 'absolute');
    if (isPushedOut) question(clip.element, intersection(clip.rect, clip.element.getBoundingClientRect()), `Does this box end too soon? It hides ${text}.`);
  } else if (isSliding || isFaded(clip.element) || run.em >= 96) {
    question(run.element, shown, `Is ${text} meant to be cut off here?`);
  } else {
    const edge = clip.element === document.documentElement ? 'the page' : 'its box';
    hit(run.element, shown, `${text} is cut off at the ${sideways ? 'side' : lost.y < clip.rect.y ? 'top' : 'bottom'} of ${edge}`);
  }
}

/** A flex or grid box draws no ellipsis, whatever it asks for. @param {CSSStyleDeclaration} style */
function isBlockOfLines(style) {
  return !/flex|grid|^inline$/.test(style.display) && style.overflowX !== 'visible';
}

/** Whether a control in or beside the box offers the rest. @param {Element} box */
function hasExpander(box) {
  if (box === document.documentElement || box.clientHeight > 2 * innerHeight) return false;
  const near = [box, box.nextElementSibling, box.previousElementSibling].flatMap(it => it ? [it, ...it.querySelectorAll(`${CONTROLS}, label`)] : []);
  const offers = (/** @type {Element} */ it) => it.matches('[aria-expanded=false]:not([aria-haspopup])')
    || (it.matches(`${CONTROLS}, label`) && /\b((read|show|see|view) (more|all|full)|expand|continue reading)\b|^more\b/i.test(excerptOf(it)));
  return near.some(offers) || (box.id !== '' && findAll(`[aria-controls~="${CSS.escape(box.id)}"]`).length > 0);
}

/** Whether the box fades out at its edge, as a teaser does. @param {Element} box */
function isFaded(box) {
  const layers = [...overlaidPseudos(box), ...[...box.children].filter(it => survey.floating.has(it)).map(it => getComputedStyle(it))];
  return getComputedStyle(box).maskImage !== 'none' || layers.some(it => it.backgroundImage.includes('gradient'));
}

/** Whether the text is on one of several slides that take turns in the box. @param {Traits[]} path @param {boolean} sideways */
function isSlideshow(path, sideways) {
  const box = path.at(-1)?.element.getBoundingClientRect() ?? EVERYWHERE;
  return path.some(({ element, style }, index) => {
    if (element.matches('[aria-roledescription]')) return true;
    if (index === path.length - 1) return false;
    const own = element.getBoundingClientRect();
    const isOut = sideways ? own.x < box.x - 1 || own.right > rightOf(box) + 1 : own.y < box.y - 1 || own.bottom > bottomOf(box) + 1;
    if (!isOut) return false;
    if (style.transform !== 'none' || style.translate !== 'none') return true;
    const next = (element.nextElementSibling ?? element.previousElementSibling)?.getBoundingClientRect();
    const isInRow = next !== undefined && Math.abs(next.width - own.width) < 1 && Math.abs(next.y - own.y) < 1;
    return sideways && isInRow && own.width >= 120 && !/^(inline$|table)/.test(style.display);
  });
}
