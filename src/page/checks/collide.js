// Pictures, controls and panels that run into each other or into text.
//
// - **Reports** pictures, controls and panels that run into each other by 10 px or more, text that a picture or a panel
//   in the flow partly hides, and text that runs onto a picture or a control. From 4 px, a collision of boxes is minor.
// - **Asks** when a positioned picture hides a part of a text, when a box hangs over a section as wide as the window,
//   and when the picture's pixels cannot be read to tell whether it is transparent there.
// - **Leaves** boxes that positioning, a transform, a negative margin or a shared grid area lays over each other,
//   floats over a block's background, and the transparent parts of pictures.

/** Boxes that share less than this, in pixels both ways, only touch. From `plain` on nobody can miss it. */
const COLLISION = { least: 4, plain: 10 };

registry.set('collide', {
  view(scene) {
    /** @type {Solid[]} */
    const solids = scene.boxes.flatMap(box => {
      const kind = solidKind(box);
      return kind ? [{ ...box, kind, rect: unclipped(tapArea(box), box.traits.outer) }] : [];
    });
    /** @type {(rect: Rect, traits: Traits, solid: Solid) => Rect | null} */
    const sharedWith = (rect, { element, layer }, solid) => {
      if (rect.y >= bottomOf(solid.rect) || bottomOf(rect) <= solid.rect.y || layer !== solid.traits.layer) return null;
      const shared = intersection(rect, solid.rect);
      const depth = Math.min(shared.width, shared.height);
      const isHere = depth >= COLLISION.least && hasPoint(scene.client, centreOf(shared));
      return isHere && !holds(solid.element, element) && !holds(element, solid.element) ? shared : null;
    };
    solids.forEach((one, index) => {
      for (const other of solids.slice(index + 1)) {
        const shared = sharedWith(one.rect, one.traits, other);
        if (shared) judgeSolids(one, other, shared, scene);
      }
    });
    for (const run of scene.runs) {
      if (run.traits.turned) continue;
      for (const line of run.lines) {
        const rect = unclipped(line, run.traits.inner);
        for (const solid of solids) {
          const shared = sharedWith(rect, run.traits, solid);
          if (shared) judgeTextAndSolid(run, solid, shared, scene);
        }
      }
    }
  },
});

/**
 * How two elements came to share a rectangle: one is `laid` over the other, they are `nudged` that far, or they
 * have `run` into each other. What is `floated` lies over the backgrounds of blocks by design.
 * @param {Traits} a
 * @param {Traits} b
 * @param {Rect} shared
 */
function meetingOf(a, b, shared) {
  const [pathA = [], pathB = []] = [
    { from: a, other: b },
    { from: b, other: a },
  ].map(({ from, other }) => {
    const path = [from];
    for (let at = from.parent; at && !holds(at.element, other.element); at = at.parent) path.push(at);
    return path;
  });
  const both = [...pathA, ...pathB];
  const tops = [pathA, pathB].flatMap(path => path.at(-1) ?? []);
  const isStacked =
    tops[0]?.parent?.style.display.includes('grid') && tops.some(({ style }) => style.gridArea !== 'auto');
  const isLaid = (/** @type {Traits} */ it) => {
    const { width, height } = it.element.getBoundingClientRect();
    const takesNoRoom = it.style.display !== 'contents' && Math.min(width, height) < 1;
    return takesNoRoom || isOutOfTheFlow(it) || it.style.position === 'sticky' || it.style.shapeOutside !== 'none';
  };
  const nudges = (/** @type {Side[]} */ ...sides) =>
    both.reduce((sum, it) => sides.reduce((more, side) => more + nudgeOf(it, side), sum), COLLISION.least);
  const isNudged = shared.width < nudges('left', 'right') || shared.height < nudges('top', 'bottom');
  return {
    way: isStacked || both.some(isLaid) ? 'laid' : isNudged ? 'nudged' : 'run',
    floated: [pathA, pathB].map(path => path.some(it => it.style.float !== 'none')),
  };
}

/**
 * Whether a solid paints anything at a point of its box, or null if that cannot be told.
 * @param {Solid} solid
 * @param {{x: number, y: number}} point
 */
function paintsAt({ kind, element, traits }, point) {
  if (traits.alpha < 0.7 || traits.style.mixBlendMode !== 'normal') return false;
  if (kind !== 'picture' || element.matches('video') || fillOf(traits.style) > 0.7) return true;
  if (element instanceof SVGElement) return stackAt(point, [element]).some(it => it !== element && holds(element, it));
  if (!(element instanceof HTMLImageElement)) return null;
  if (!element.naturalWidth) return false;
  const box = element.getBoundingClientRect();
  const [across, down] = [box.width / element.naturalWidth, box.height / element.naturalHeight];
  const { objectFit } = traits.style;
  const scale = objectFit === 'cover' ? Math.max(across, down) : Math.min(across, down);
  const [width, height] =
    objectFit === 'fill' ? [box.width, box.height] : [scale * element.naturalWidth, scale * element.naturalHeight];
  // A picture from another origin spoils a canvas for good.
  const dot = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const centre = centreOf(box);
  try {
    dot?.drawImage(element, centre.x - width / 2 - point.x, centre.y - height / 2 - point.y, width, height);
    return (dot?.getImageData(0, 0, 1, 1).data[3] ?? 0) > 180;
  } catch {
    return /\.jpe?g($|\?)/i.test(element.currentSrc) || null;
  }
}

/** Five points along the longer middle line of a rectangle. @param {Rect} rect */
function pointsAlong(rect) {
  return [0.1, 0.3, 0.5, 0.7, 0.9].map(share =>
    rect.width >= rect.height
      ? { ...centreOf(rect), x: rect.x + share * rect.width }
      : { ...centreOf(rect), y: rect.y + share * rect.height },
  );
}

/** @param {Solid} a @param {Solid} b @param {Rect} shared @param {Scene} scene */
function judgeSolids(a, b, shared, scene) {
  const pair = [a, b];
  const { way, floated } = meetingOf(a.traits, b.traits, shared);
  if (way !== 'run' || pair.some(it => isIgnored(it.element))) return;
  const isBlock = (/** @type {Solid} */ it) => it.kind !== 'picture' && !it.traits.style.display.startsWith('inline');
  if (pair.some((it, i) => isBlock(it) && floated[1 - i] && !floated[i])) return;
  // The box of one that is split over columns takes in what lies between its parts.
  if (pair.some(it => isBlock(it) && it.element.getClientRects().length > 1)) return;
  const painted = pointsAlong(shared).filter(point => pair.every(it => paintsAt(it, point) !== false));
  const [point] = painted;
  if (!point) return;
  const stack = stackAt(point, [a.element, b.element]);
  const [depthA, depthB] = [stack.indexOf(a.element), stack.indexOf(b.element)];
  if (depthA < 0 || depthB < 0) return;
  const [upper, lower] = depthA < depthB ? [a, b] : [b, a];
  // That is for `cover`.
  if (lower.kind === 'control' && areaOf(shared) >= COVERED.shared * areaOf(lower.rect)) return;
  if (exposureAt(upper.element, point, scene) <= 0.5) return;
  const what = `${wordsAndNameOf(upper.element)} runs into ${wordsAndNameOf(lower.element)}`;
  // A picture or a card may hang over the next section on purpose.
  const isSection = (/** @type {Solid} */ it) => it.kind === 'panel' && it.rect.width >= innerWidth - 1;
  const isUnsure = pair.some(it => paintsAt(it, point) === null) || pair.filter(isSection).length === 1;
  if (Math.min(shared.width, shared.height) < COLLISION.plain) minorHit(upper.element, shared, what);
  else if (isUnsure) question(upper.element, shared, `Is it meant that ${what}?`);
  else hit(upper.element, shared, what);
}

/** @param {Run} run @param {Solid} solid @param {Rect} shared @param {Scene} scene */
function judgeTextAndSolid(run, solid, shared, scene) {
  const { element } = run;
  if (shared.width < 0.8 * run.em || shared.height < 0.3 * run.em || !hasWords(run)) return;
  if (inkAlpha(run) < LEGIBLE_ALPHA || isIgnored(solid.element) || within(element, 'svg, [aria-hidden=true]')) return;
  const { way } = meetingOf(run.traits, solid.traits, shared);
  // Text that a label or a popup lies over is for `overlap`, and a covered control is for `cover`.
  if (way === 'laid' && (solid.kind !== 'picture' || within(solid.element, POPUPS))) return;
  const lines = inkedLines(run);
  const isOver = (/** @type {{x: number, y: number}} */ point) =>
    elementsOver(element, point, scene)?.some(it => holds(solid.element, it));
  const inked = pointsAlong(shared).filter(point => lines.some(line => hasPoint(line, point)));
  const hidden = solid.kind === 'picture' || fillOf(solid.traits.style) > 0.7 ? inked.filter(isOver) : [];
  const isHidden = hidden.length > 0;
  const control = within(element, CONTROLS)?.getBoundingClientRect();
  if (isHidden && control && areaOf(intersection(control, solid.rect)) >= COVERED.plain * areaOf(control)) return;
  if (!isHidden && (way !== 'run' || solid.kind === 'panel')) return;
  const met = (isHidden ? hidden : inked).filter(point => paintsAt(solid, point) !== false);
  const [point] = met;
  if (!point || (shared.width * met.length) / 5 < 0.8 * run.em) return;
  const isInSight = isHidden
    ? exposureAt(solid.element, point, scene) > 0.5 && (way !== 'laid' || showsAnEnd(run, scene))
    : exposureAt(element, point, scene) > 0.5;
  if (!isInSight) return;
  const text = wordsAndNameOf(element, run.node.data);
  const what = `${text} ${isHidden ? 'is partly hidden by' : 'runs into'} ${wordsAndNameOf(solid.element)}`;
  if (way === 'laid' || paintsAt(solid, point) === null) question(element, shared, `Is it meant that ${what}?`);
  else hit(element, shared, what);
}
