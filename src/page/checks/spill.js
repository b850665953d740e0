// Text that runs out of a box whose edge can be seen.
//
// - **Reports** text that crosses an edge drawn by its box's border, shadow or background.
// - **Minor** is a crossing of up to half the letters' height, and a line of code that outruns its own highlight.
// - **Leaves** boxes with no visible edge, and text put there by positioning, a transform or a negative margin, such as
//   a ribbon.

registry.set('spill', {
  view({ runs }) {
    /** @type {Map<Element, Rect>} */
    const boxes = new Map();
    const rectOf = (/** @type {Element} */ element) => {
      const rect = boxes.get(element) ?? plainRect(element.getBoundingClientRect());
      boxes.set(element, rect);
      return rect;
    };
    for (const run of runs) if (run.isNew && !run.traits.turned) judgeSpill(run, rectOf);
  },
});

/** @param {Run} run @param {(element: Element) => Rect} rectOf */
function judgeSpill(run, rectOf) {
  for (let at = blockOf(run.traits); at.parent && at.element !== document.body; at = blockOf(at.parent)) {
    if (at.inner !== at.outer || !(at.element instanceof HTMLElement)) return;
    const box = rectOf(at.element);
    if (run.lines.some(line => sideLeft(line, box, run)) && raiseSpill(run, at, box)) return;
    if (survey.floating.has(at.element) || survey.fixed.has(at.element) || survey.sticky.has(at.element)) return;
  }
}

/**
 * The side by which a line leaves a box.
 * @param {Rect} line
 * @param {Rect} box
 * @param {Run} run
 * @param {number} share of the letters' height, by which it may do so
 */
function sideLeft(line, box, run, share = 0.25) {
  const slack = Math.max(2, share * levelled(line, run).height);
  if (bottomOf(line) - bottomOf(box) > slack) return 'bottom';
  if (rightOf(line) - rightOf(box) > slack) return 'right';
  if (box.x - line.x > slack) return 'left';
  return box.y - line.y > slack ? 'top' : null;
}

/** @param {Run} run @param {Traits} around @param {Rect} box @returns {boolean} whether the run is dealt with */
function raiseSpill(run, around, box) {
  // A separator or an arrow may hang over an edge without loss.
  if (Math.min(box.width, box.height) < 6 || !hasWords(run)) return false;
  const lines = inkedLines(run)
    .map(it => unclipped(it, run.traits.inner))
    .filter(areaOf);
  for (const line of lines) {
    const side = sideLeft(line, box, run);
    if (!side || !hasVisibleEdge(around, side)) continue;
    // Past the window's edge, it is the page that overflows.
    if (
      (side === 'right' && rightOf(box) + scrollX >= innerWidth - 1 && box.x + scrollX <= 1) ||
      !isReachable(line, run.traits.inner)
    )
      return true;
    for (let at = /** @type {Traits | null} */ (run.traits); at && at !== around; at = at.parent)
      if (isPlacedByHand(at.style)) return true;
    if (inkAlpha(run) < LEGIBLE_ALPHA || parseFloat(around.style.textIndent) < 0) return true;
    const cause = styleNameOf(around.element);
    const what = `${runName(run)} runs out of the ${side} of ${around.element === run.element ? 'its box' : cause}`;
    // Half a letter over the edge is untidy, and no more.
    const isPlain = lines.some(it => sideLeft(it, box, run, 0.5)) && !isHighlight(around.style, box, line);
    (isPlain ? hit : minorHit)(run.element, line, what, cause);
    return true;
  }
  return false;
}

/** Whether a box only tints one line of code. @param {CSSStyleDeclaration} style @param {Rect} box @param {Rect} line */
function isHighlight(style, box, line) {
  return style.whiteSpace === 'pre' && /mono/i.test(style.fontFamily) && box.height < 2 * line.height;
}

/** @param {CSSStyleDeclaration} style */
function isPlacedByHand(style) {
  const isShifted = style.position === 'relative' && [style.top, style.left].some(it => Math.abs(parseFloat(it)) > 0);
  return isShifted || style.transform !== 'none' || style.translate !== 'none' || style.margin.includes('-');
}

/** @param {Traits} traits @param {string} side */
function hasVisibleEdge({ style, parent }, side) {
  const hasBorder =
    parseFloat(style.getPropertyValue(`border-${side}-width`)) > 0 &&
    alphaOf(style.getPropertyValue(`border-${side}-color`)) > 0.05;
  if (hasBorder || style.boxShadow !== 'none' || style.outlineStyle === 'solid') return true;
  if (style.backgroundImage.includes('gradient') && !style.backgroundClip.includes('text')) return true;
  if (alphaOf(style.backgroundColor) < 0.03) return false;
  let behind = parent;
  while (behind && !fillOf(behind.style)) behind = behind.parent;
  return style.backgroundColor !== (behind?.style.backgroundColor ?? 'rgb(255, 255, 255)');
}
