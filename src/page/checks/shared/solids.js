// Pictures, controls and panels, and how far their author has moved them on purpose.

const MEDIA = 'img, video, canvas, iframe, object, embed, svg';
const FORM_FIELDS = 'input, select, textarea';
const SIDES = /** @type {const} */ (['left', 'right', 'top', 'bottom']);

/** What kind of thing with an outline a box is, if any. @param {Box} box @returns {Solid['kind'] | null} */
function solidKind({ element, traits, rect }) {
  const size = Math.min(rect.width, rect.height);
  if (size < 12 || (element instanceof SVGElement && element.ownerSVGElement) || traits.turned) return null;
  if (element.matches(MEDIA)) return size >= 20 ? 'picture' : null;
  if (element.matches(FORM_FIELDS)) return traits.alpha > 0.1 ? 'control' : null;
  const { style } = traits;
  const isPainted = style.backgroundColor !== 'rgba(0, 0, 0, 0)' || style.borderStyle !== 'none';
  if (!isPainted || SIDES.filter(side => hasVisibleEdge(traits, side)).length < 3) return null;
  if (element.matches(CONTROLS)) return 'control';
  return size >= 24 && !/^(inline$|table-)/.test(style.display) ? 'panel' : null;
}

/** Whether the element is where its author put it, and not where the flow did. @param {Traits} traits */
function isOutOfTheFlow({ style }) {
  const isMoved = !/^(none|matrix\(1, 0, 0, 1, 0, 0\))$/.test(style.transform);
  return /absolute|fixed/.test(style.position) || isMoved || style.translate !== 'none' || style.scale !== 'none';
}

/**
 * How far a negative margin or a relative offset takes the element beyond its place, on one side.
 * @param {Traits} traits
 * @param {Side} side
 */
function nudgeOf({ element, style }, side) {
  const margin = parseFloat(style.getPropertyValue(`margin-${side}`));
  // An automatic margin is negative where the element is too wide.
  const isPulled = margin < 0 && String(element.computedStyleMap().get(`margin-${side}`)) !== 'auto';
  const offset = style.position === 'relative' ? -parseFloat(style.getPropertyValue(side)) : 0;
  return (isPulled ? -margin : 0) + (offset > 0 ? offset : 0);
}

/** How far `rect` reaches beyond `box` on one side. @param {Rect} rect @param {Rect} box @param {Side} side */
function excessOf(rect, box, side) {
  if (side === 'left') return box.x - rect.x;
  if (side === 'top') return box.y - rect.y;
  return side === 'right' ? rightOf(rect) - rightOf(box) : bottomOf(rect) - bottomOf(box);
}
