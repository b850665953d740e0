// Text that is drawn over other text.
//
// - **Reports** letters drawn over other letters, and lines so tight that they run into each other.
// - **Minor** are lines that share less than a quarter of the font size.
// - **Asks** when one text is three times the size of the other, in an SVG or `aria-hidden`, and when an opaque label
//   hides a part of a text.
// - **Leaves** text wholly behind a panel, a copy that makes a shadow, watermarks under 25% opacity, drop caps, ruby,
//   mathematics, rotated text, and fixed text that the page scrolls past.

/** Notation stacks its symbols on purpose. */
const STACKED_NOTATION = 'math, mjx-container, .katex, .MathJax, ruby';
/** Fainter text is a watermark. */
const LEGIBLE_ALPHA = 0.25;

registry.set('overlap', {
  view(scene) {
    const lines = scene.runs
      .flatMap(run =>
        run.traits.turned ? [] : run.lines.map(line => ({ run, rect: unclipped(line, run.traits.inner) })),
      )
      .filter(it => areaOf(intersection(it.rect, scene.client)) > 0)
      .sort((a, b) => a.rect.y - b.rect.y);
    /** A pile of texts is judged once for each, not for each pair. @type {Map<Run, number>} */
    const tries = new Map();
    lines.forEach((upper, index) => {
      for (
        let next = index + 1, lower = lines[next];
        lower && lower.rect.y < bottomOf(upper.rect);
        lower = lines[++next]
      ) {
        const shared = collision(upper.rect, lower.rect, upper.run, lower.run);
        const tried = tries.get(lower.run) ?? 0;
        if (!shared || tried >= 8 || !hasPoint(scene.client, centreOf(shared))) continue;
        // A drop cap is a taller line of the same text.
        const [a, b] = [levelled(upper.rect, upper.run), levelled(lower.rect, lower.run)];
        if (upper.run === lower.run && (Math.abs(b.y - a.y) < 1 || Math.abs(a.height - b.height) > 1)) continue;
        tries.set(lower.run, judgeOverlap(upper.run, lower.run, shared, scene) ? Infinity : tried + 1);
      }
    });
  },
});

/**
 * Where two lines share more than kerning or tight leading would.
 * @param {Rect} a
 * @param {Rect} b
 * @param {Run} first
 * @param {Run} second
 */
function collision(a, b, first, second) {
  if (a.x >= rightOf(b) || b.x >= rightOf(a)) return null;
  const shared = intersection(a, b);
  const { width, height } = levelled(shared, first);
  const size = Math.min(levelled(a, first).height, levelled(b, second).height);
  return width >= Math.max(3, 0.45 * size) && height >= Math.max(2, 0.22 * size) ? shared : null;
}

/**
 * @param {Run} a
 * @param {Run} b
 * @param {Rect} shared
 * @param {Scene} scene
 * @returns {boolean} whether the pair is dealt with
 */
function judgeOverlap(a, b, shared, scene) {
  const pair = [a, b];
  if (pair.some(it => inkAlpha(it) < LEGIBLE_ALPHA || within(it.element, STACKED_NOTATION) || isIgnored(it.element)))
    return false;
  if (!pair.every(hasWords)) return false;
  const [first, other] = [a.lines[0], b.lines[0]];
  // A copy of the text makes its shadow, outline or fill.
  const isCopy =
    a !== b &&
    a.node.data.trim() === b.node.data.trim() &&
    first &&
    other &&
    Math.hypot(first.x - other.x, first.y - other.y) < 0.3 * a.em;
  // Scrolling parts fixed text from the rest, except from what is under a bar at the page's top.
  const isPassing =
    a.traits.layer !== b.traits.layer &&
    (scrollY > 0 || shared.y > innerHeight / 3) &&
    pageScroller().scrollHeight > innerHeight;
  if (isCopy || isPassing) return false;
  if (!pair.every(run => inkedLines(run).some(line => areaOf(intersection(line, shared)) > 0))) return false;
  const [hidden, alsoHidden] = pair.filter(run => exposureAt(run.element, centreOf(shared), scene) <= 0.5);
  if (hidden) {
    const label = hidden === a ? b : a;
    const isPartly =
      !alsoHidden && a.traits.layer === b.traits.layer && !within(label.element, POPUPS) && showsAnEnd(hidden, scene);
    if (isPartly)
      question(hidden.element, shared, `Does ${runName(label)} hide a part of ${runName(hidden)} that is needed?`);
    return isPartly;
  }

  const isLifted = (/** @type {Run} */ run) => blockOf(run.traits).style.position !== 'static';
  const [moved, still] = isLifted(a) && !isLifted(b) ? [a, b] : [b, a];
  const what =
    a === b ? `the lines of ${runName(a)} run into each other` : `${runName(moved)} is drawn over ${runName(still)}`;
  // A drawing's labels and display type may be layered on purpose.
  const mayBeArt =
    Math.max(a.em, b.em) >= 3 * Math.min(a.em, b.em) || pair.some(it => within(it.element, 'svg, [aria-hidden=true]'));
  const isGrazing = levelled(shared, a).height < 0.25 * Math.min(a.em, b.em);
  if (mayBeArt) question(moved.element, shared, `Can both be read where ${what}?`);
  else (isGrazing ? minorHit : hit)(moved.element, shared, what);
  // Their other lines may do more than touch.
  return !isGrazing;
}

/**
 * Whether the start or the end of a text is in sight, as that of a slide behind another is not.
 * @param {Run} run
 * @param {Scene} scene
 */
function showsAnEnd({ element, lines }, scene) {
  const ends = [
    ...lines.slice(0, 1).map(it => ({ ...centreOf(it), x: it.x + 2 })),
    ...lines.slice(-1).map(it => ({ ...centreOf(it), x: rightOf(it) - 2 })),
  ];
  return ends.some(point => exposureAt(element, point, scene) > 0.5);
}
