// Controls and pictures that leave their container or the window.
//
// - **Reports** a control that sticks out of a drawn box by 12 px or more, a picture that does so at the side, a
//   control of which a box or the window cuts off 30%, and a player or frame of which the window cuts off 15%. It is
//   minor from 4 px, across a single rule, for the undrawn end of a file field, and where a control is only wider than
//   its unmarked container.
// - **Asks** about a picture that hangs out above or below its box or bleeds off the window, and a control that lies
//   wholly beyond the window's edge.
// - **Leaves** what positioning or a negative margin puts there, cropped pictures, scrollers, slides and closed
//   drawers. A control's own words are for `spill` and `clip`.

/** Pixels by which something must cross an edge to count, and from which nobody can miss it. */
const PROTRUSION = { least: 4, plain: 12 };
/** The share of a control that must be cut off for a visitor to miss it. */
const LOST_SHARE = 0.3;

registry.set('protrude', {
  view({ boxes }) {
    for (const box of boxes) {
      if (!box.isNew || !box.element.matches(`${MEDIA}, ${CONTROLS}`)) continue;
      const kind = solidKind(box);
      if (kind) judgeProtrusion({ ...box, kind, rect: tapArea(box) });
    }
  },
});

/** Goes out through the boxes around a solid, to the first that it leaves or that clips it. @param {Solid} solid */
function judgeProtrusion(solid) {
  const { element, rect } = solid;
  const path = [solid.traits];
  /** How far it is beyond a box, less what its author asked for. @param {Rect} box @param {Side} side */
  const strayed = (box, side) => {
    const excess = excessOf(rect, box, side);
    return excess > 0 ? path.reduce((left, it) => left - nudgeOf(it, side), excess) : excess;
  };
  /** @type {Element | undefined} */
  let outgrown;
  let at = solid.traits;
  for (; at.parent && at.element !== document.body && !isOutOfTheFlow(at); at = at.parent, path.push(at)) {
    const around = at.parent;
    const box = plainRect(around.element.getBoundingClientRect());
    if (around.inner && around.inner !== around.outer) {
      if (judgeCutSolid(solid, [...path, around], around.inner.rect) || isScroller(around.element)) return;
      break;
    }
    if (Math.min(box.width, box.height) < 6 || /^(inline|contents|table-row.*)$/.test(around.style.display)) continue;
    const side = SIDES.find(it => strayed(box, it) >= PROTRUSION.least && isOwnEdge(around, box, it));
    if (side) return raiseProtrusion(solid, around, box, side);
    if (solid.kind !== 'control') continue;
    const isOut = (/** @type {Side} */ it) =>
      strayed(box, it) + parseFloat(around.style.getPropertyValue(`padding-${it}`)) >= PROTRUSION.least;
    if (!outgrown && path.length <= 2 && (isOut('left') || isOut('right'))) outgrown = around.element;
  }
  const { layer, outer } = solid.traits;
  const edges = layer ? viewportRect() : extentOf(surfaceAt(0));
  if (!outer && judgeCutSolid(solid, pathTo(solid.traits, layer), { ...EVERYWHERE, x: edges.x, width: edges.width }))
    return;
  const around = outgrown && styleNameOf(outgrown);
  if (around) minorHit(element, rect, `${wordsAndNameOf(element)} sticks out at the side of ${around}`, around);
}

/** From an element out to `end`, or to the root. @param {Traits} traits @param {Element | null} end */
function pathTo(traits, end) {
  const path = [traits];
  for (let at = traits; at.parent && at.element !== end; at = at.parent) path.push(at.parent);
  return path;
}

/**
 * Whether a box draws an edge there that is not the window's.
 * @param {Traits} traits
 * @param {Rect} box
 * @param {Side} side
 */
function isOwnEdge(traits, box, side) {
  return traits.element !== document.body && !isWindowEdge(box, side) && hasVisibleEdge(traits, side);
}

/** @param {Rect} box @param {Side} side */
function isWindowEdge(box, side) {
  const first = { ...viewportRect(), x: -scrollX };
  return (side === 'left' || side === 'right') && excessOf(box, first, side) >= -1;
}

/** The box of a control's own words, which `spill` and `clip` judge. @param {Element} element */
function wordsBox(element) {
  if (element.matches(`${MEDIA}, ${FORM_FIELDS}`) || !/[\p{L}\p{N}]/u.test(excerptOf(element))) return null;
  textRange.selectNodeContents(element);
  return plainRect(textRange.getBoundingClientRect());
}

/** @param {Solid} solid @param {Traits} container @param {Rect} box @param {Side} side */
function raiseProtrusion({ kind, element, rect, traits }, container, box, side) {
  const words = wordsBox(element);
  if ((words && excessOf(words, box, side) > PROTRUSION.plain / 2) || !isReachable(rect, traits.outer)) return;
  const around = styleNameOf(container.element);
  const what = `${wordsAndNameOf(element)} sticks out of the ${side} of ${around}`;
  // One line is a rule between two parts of the page, and no box to fall out of.
  const isRule = SIDES.filter(it => hasVisibleEdge(container, it)).length < 3;
  // A file field draws its button and a name at its start, and may draw nothing at its end.
  const isBare = element.matches('input[type=file]') && !hasVisibleEdge(traits, side);
  if (isRule || isBare || excessOf(rect, box, side) < PROTRUSION.plain) minorHit(element, rect, what, around);
  // A logo or a product may hang out of its band on purpose.
  else if (kind === 'picture' && (side === 'top' || side === 'bottom' || !element.matches('img, video, iframe')))
    question(element, rect, `Is it meant that ${what}?`, around);
  else hit(element, rect, what, around);
}

/**
 * @param {Solid} solid
 * @param {Traits[]} path from the solid out to what cuts it
 * @param {Rect} frame what is left to see
 * @returns {boolean} whether it is cut
 */
function judgeCutSolid({ kind, element, rect, traits }, path, frame) {
  const cutter = path.at(-1) ?? traits;
  const sides = SIDES.filter(it => excessOf(rect, frame, it) >= 2 * PROTRUSION.least);
  const [side] = sides;
  if (!side) return false;
  const sideways = side === 'left' || side === 'right';
  const scrolls = scrollAxes(cutter.element)[sideways ? 'x' : 'y'] || redrawn.has(cutter.element);
  const isMoving = path.some(({ style }) => style.animationIterationCount.includes('infinite'));
  if (scrolls || isMoving || within(element, '[aria-hidden=true], [inert], marquee')) return true;
  const box = cutter.element.getBoundingClientRect();
  // A drawer waits outside the window, and a folded panel has next to no size.
  const isAway = cutter.element === traits.layer && areaOf(intersection(box, viewportRect())) < 0.6 * areaOf(box);
  if (isAway || !isReachable(box, cutter.outer) || isSlideshow(path, sideways)) return true;
  const shown = intersection(rect, frame);
  const lost = 1 - areaOf(shown) / areaOf(rect);
  const inner = path.slice(0, -1);
  const isLaid = inner.some(isOutOfTheFlow);
  const nudge = inner.reduce((sum, it) => sum + nudgeOf(it, side), 0);
  const isMeant = isLaid || excessOf(rect, frame, side) - nudge < PROTRUSION.least;
  const atWindow = isWindowEdge(frame, side);
  const by = atWindow ? 'the window' : styleNameOf(cutter.element);
  const what = `${wordsAndNameOf(element)} is cut off at the ${side} of ${by}`;
  const doubt = () => question(element, shown, `Is it meant that ${what}?`, by);

  if (kind === 'picture') {
    // Boxes crop their pictures, and a picture may bleed off the page.
    if (!atWindow || isLaid || sides.length > 1 || lost < 0.05 || lost === 1) return true;
    if (!isMeant && lost >= 0.15 && element.matches('video[controls], iframe')) hit(element, shown, what, by);
    else doubt();
  } else if (lost === 1) {
    if (!atWindow || isMeant) return true;
    const edge = { ...rect, x: side === 'left' ? frame.x : rightOf(frame) - PROTRUSION.plain, width: PROTRUSION.plain };
    question(element, edge, `Is it meant that ${wordsAndNameOf(element)} lies beyond the ${side} of ${by}?`, by);
  } else {
    const words = wordsBox(element);
    if ((words && excessOf(words, frame, side) > 3) || hasExpander(cutter.element) || isFaded(cutter.element))
      return true;
    if (lost < LOST_SHARE) {
      if (!isMeant) minorHit(element, shown, what, by);
    } else if (!isMeant) hit(element, shown, what, by);
    else if (atWindow) doubt();
  }
  return true;
}
