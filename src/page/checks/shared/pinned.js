// What no scrolling brings out from under a fixed or sticky element.
//
// Along each axis, scrolling by some distance puts a bar at `rest`, unless that is beyond the stretch of content from
// `from` to `to` that it can be over. So a few distances tell all, and one hit test tells which of the two is on top.

const AXES = /** @type {const} */ ([
  { at: 'x', size: 'width', sides: ['left', 'right'] },
  { at: 'y', size: 'height', sides: ['top', 'bottom'] },
]);
/** A fainter background lets through what is under it. */
const HIDING_FILL = 0.7;
/** What is measured of each scroller's sticky elements, and at what size. @type {WeakMap<Element, {key: string, bars: Bar[]}>} */
const stickyBars = new WeakMap();

/** Runs `look` with fixed and sticky elements as a visitor has them. @template T @param {() => T} look */
function asPinned(look) {
  const marked = [...survey.fixed, ...survey.sticky].map(element => ({ element, mark: element.getAttribute(MARK) }));
  for (const { element, mark } of marked) if (mark) element.removeAttribute(MARK);
  try {
    return look();
  } finally {
    for (const { element, mark } of marked) if (mark) element.setAttribute(MARK, mark);
  }
}

/** Runs `look`, and scrolls back. @template T @param {Element[]} scrollers @param {() => T} look */
function scrollingBack(scrollers, look) {
  const offsets = scrollers.map(it => ({ left: it.scrollLeft, top: it.scrollTop }));
  try {
    return look();
  } finally {
    scrollers.forEach((it, i) => it.scrollTo({ ...offsets[i], behavior: 'instant' }));
  }
}

/** @param {Element} scroller */
function surfaceOf(scroller) {
  return surfaceAt(scroller === pageScroller() ? 0 : portId(scroller));
}

/** The outermost boxes of an element that hide what is under them. @param {Element} element @returns {Element[]} */
function solidParts(element, depth = 0) {
  const style = getComputedStyle(element);
  if (style.display === 'none' || Number(style.opacity) < HIDING_FILL) return [];
  const isFilled = (/** @type {CSSStyleDeclaration} */ it) =>
    alphaOf(it.backgroundColor) >= HIDING_FILL || (fillOf(it) === 1 && !/rgba\(|\/ 0/.test(it.backgroundImage));
  const isBacked = () =>
    overlaidPseudos(element).some(
      it => isFilled(it) && Number(it.opacity) >= HIDING_FILL && parseFloat(it.height) >= element.clientHeight - 2,
    );
  const isSolid = style.visibility === 'visible' && (isFilled(style) || isBacked());
  if (isSolid && areaOf(element.getBoundingClientRect())) return [element];
  return depth < 5 ? [...element.children].slice(0, 30).flatMap(it => solidParts(it, depth + 1)) : [];
}

/** @returns {Bar[]} */
function fixedBars() {
  return [...survey.fixed]
    .filter(it => isFixed(it) && overlayRoles.get(it) !== 'always' && it.checkVisibility({ opacityProperty: true }))
    .flatMap(owner =>
      solidParts(owner).map(element => ({ owner, element, rest: plainRect(element.getBoundingClientRect()) })),
    )
    .filter(it => areaOf(intersection(it.rest, viewportRect())) > 0 && !isFullScreen(it.element));
}

/** `rest` counts from the scroller's box, and `from` and `to` from its content. @param {Element} scroller @param {Element[]} owners */
function measureSticky(scroller, owners) {
  const surface = surfaceOf(scroller);
  const parts = owners.flatMap(owner => solidParts(owner).map(element => ({ owner, element })));
  if (!parts.length) return [];
  const placesAt = (/** @type {number} */ offset) => {
    scroller.scrollTo({ left: offset, top: offset, behavior: 'instant' });
    const extent = extentOf(surface);
    return parts.map(it => movedBy(it.element.getBoundingClientRect(), -extent.x, -extent.y));
  };
  return asPinned(() => {
    const [first, last] = scrollingBack([scroller], () => [placesAt(-1e8), placesAt(1e8)]);
    const zoom = zoomOf(scroller);
    const whole = { ...boxOf(surface), x: 0, y: 0 };
    const padding = (/** @type {string} */ side) =>
      surface.kind === 'document' ? 0 : zoom * pixelsOf(getComputedStyle(scroller), `padding-${side}`);
    return parts.map(({ owner, element }, i) => {
      const [outer, rest] = [owner.getBoundingClientRect(), plainRect(element.getBoundingClientRect())];
      const style = getComputedStyle(owner);
      for (const { at, size, sides } of AXES) {
        const [start = NaN, end = 0] = sides.map(
          it => zoomOf(owner) * parseFloat(style.getPropertyValue(it)) + padding(it),
        );
        rest[at] += (Number.isNaN(start) ? whole[size] - (end || 0) - outer[size] : start) - outer[at];
      }
      return { owner, element, rest, from: first?.[i], to: last?.[i] };
    });
  });
}

/** @param {Rect} rect @param {number} x @param {number} y @returns {Rect} */
function movedBy(rect, x, y) {
  return { x: rect.x + x, y: rect.y + y, width: rect.width, height: rect.height };
}

/** A scroller's bars, in the window's coordinates as it is scrolled now. @param {Element} scroller @returns {Bar[]} */
function barsOf(scroller) {
  const surface = surfaceOf(scroller);
  const owners = [...survey.sticky].filter(it => (scrollerOf(it) ?? pageScroller()) === scroller && !isStage(it));
  const key = [innerWidth, innerHeight, scroller.scrollWidth, scroller.scrollHeight, owners.length].join();
  const known = stickyBars.get(scroller);
  const measured = known?.key === key ? known.bars : measureSticky(scroller, owners);
  stickyBars.set(scroller, { key, bars: measured });
  const [box, { x, y }] = [boxOf(surface), extentOf(surface)];
  const sticky = measured.map(({ rest, from, to, ...bar }) => ({
    ...bar,
    rest: movedBy(rest, box.x, box.y),
    from: from && movedBy(from, x, y),
    to: to && movedBy(to, x, y),
  }));
  return surface.kind === 'document' ? [...sticky, ...fixedBars()] : sticky;
}

/**
 * For each scroller in a chain, innermost first: its bars, and how far it and those inside it can move the content.
 * @param {Element[]} chain
 * @returns {Travel[]}
 */
function travelsOf(chain) {
  const [least, most] = [
    { x: 0, y: 0 },
    { x: 0, y: 0 },
  ];
  /** @type {Rect | undefined} */
  let port;
  return chain.map(scroller => {
    const surface = surfaceOf(scroller);
    const [box, extent] = [clippedBox(surface), extentOf(surface)];
    const inner = port && intersection(port, box);
    const bars = barsOf(scroller);
    port = { ...box };
    for (const { at, size } of AXES) {
      least[at] += extent[at] - box[at];
      most[at] += extent[at] + extent[size] - box[at] - box[size];
      if (!inner || extent[size] > box[size]) continue;
      // Only a scroller further in moves the content this way, and it moves none of these bars.
      Object.assign(port, { [at]: inner[at], [size]: inner[size] });
      for (const bar of bars) if (bar.from) bar.still = { ...bar.still, [at]: bar.from[at] };
    }
    return { scroller, port, least: { ...least }, most: { ...most }, bars };
  });
}

/** Where a bar starts along an axis, after scrolling on by a distance. @param {Bar} bar @param {'x' | 'y'} at @param {number} distance */
function barStart({ rest, from, to, still }, at, distance) {
  return (
    still?.[at] ?? Math.min((to?.[at] ?? Infinity) - distance, Math.max((from?.[at] ?? -Infinity) - distance, rest[at]))
  );
}

/** The bar that is over some of a patch of content however it is scrolled. @param {Rect} patch @param {Travel} travel */
function barOver(patch, { port, least, most, bars }) {
  const [across = [], down = []] = AXES.map(({ at, size }) => {
    const starts = [port[at], ...bars.map(it => it.rest[at] + it.rest[size])];
    const ends = [port[at] + port[size], ...bars.map(it => it.rest[at])];
    const places = [centreOf(port)[at], ...starts, ...ends.map(it => it - patch[size])];
    const distances = [...places.map(it => patch[at] - it), -Infinity, Infinity];
    return [...new Set(distances.map(it => Math.min(most[at], Math.max(least[at], it))))].filter(
      it => patch[at] - it >= port[at] - 0.5 && patch[at] - it + patch[size] <= port[at] + port[size] + 0.5,
    );
  });
  let found;
  for (const x of across) {
    for (const y of down) {
      const over = bars.find(bar => {
        const rect = { ...bar.rest, x: barStart(bar, 'x', x), y: barStart(bar, 'y', y) };
        return areaOf(intersection(rect, movedBy(patch, -x, -y))) > 0.05 * areaOf(patch);
      });
      if (!over) return undefined;
      found ??= over;
    }
  }
  return found;
}

/**
 * The patches of some content that stay under a bar, and the share that they are of it.
 * @param {Rect} rect
 * @param {number} step the size of a patch
 * @param {Travel} travel
 */
function patchesUnder(rect, step, travel) {
  const bars = travel.bars.filter(({ rest, from, to, still }) =>
    AXES.every(({ at, size }) => {
      if (!from || !to || still?.[at] !== undefined) return true;
      return from[at] < rect[at] + rect[size] && to[at] + rest[size] > rect[at];
    }),
  );
  const near = { ...travel, bars };
  const [columns = 1, rows = 1] = [rect.width, rect.height].map(it => Math.min(40, Math.max(1, Math.round(it / step))));
  const [width, height] = [rect.width / columns, rect.height / rows];
  const hidden = Array.from({ length: columns * rows }, (_, i) => {
    // A patch's rim may be lost without harm.
    const x = rect.x + ((i % columns) + 0.25) * width;
    const patch = { x, y: rect.y + (Math.floor(i / columns) + 0.35) * height, width: width / 2, height: 0.3 * height };
    const bar = barOver(patch, near);
    return bar ? [{ patch, bar }] : [];
  }).flat();
  const middle = hidden[Math.floor(hidden.length / 2)];
  return middle && { ...middle, rect, share: hidden.length / (columns * rows) };
}

/** Nearly all content is clear once it is scrolled to the middle, and that is quick to see. @param {Rect} rect @param {Travel} travel */
function isClearInTheMiddle(rect, { port, least, most, bars }) {
  const x = Math.min(most.x, Math.max(least.x, rect.x - port.x + (rect.width - port.width) / 2));
  const y = Math.min(most.y, Math.max(least.y, rect.y - port.y + (rect.height - port.height) / 2));
  return !bars.some(bar => {
    const [left, top] = [barStart(bar, 'x', x) + x, barStart(bar, 'y', y) + y];
    return (
      top < bottomOf(rect) && top + bar.rest.height > rect.y && left < rightOf(rect) && left + bar.rest.width > rect.x
    );
  });
}

/**
 * Whether a bar is what is painted over a patch of an element, and no dialog's backdrop is.
 * @param {Element} element
 * @param {Rect} patch
 * @param {Element[]} chain
 * @param {Bar[]} bars
 */
function isPaintedUnder(element, patch, chain, bars) {
  let own = traitsOf(element);
  while (own.parent && own.style.display === 'contents') own = own.parent;
  const look = () => {
    const point = centreOf(patch);
    for (const scroller of chain) {
      const [centre, before] = [centreOf(boxOf(surfaceOf(scroller))), offsetOf(scroller)];
      const zoom = zoomOf(scroller);
      scroller.scrollBy({ left: (point.x - centre.x) / zoom, top: (point.y - centre.y) / zoom, behavior: 'instant' });
      const after = offsetOf(scroller);
      point.x -= after.x - before.x;
      point.y -= after.y - before.y;
    }
    const here = bars.map(it => it.element).filter(it => hasPoint(it.getBoundingClientRect(), point));
    const stack = stackAt(point, [own.element, ...here]);
    const above = stack.slice(0, Math.max(0, stack.indexOf(own.element)));
    const isBackdrop = (/** @type {Element} */ it) =>
      isFixed(it) && isFullScreen(it) && fillOf(getComputedStyle(it)) > 0;
    return above.some(it => here.includes(it)) && !above.some(isBackdrop);
  };
  return asPinned(() => scrollingBack(chain, look));
}

/** The scrollers that move an element, innermost first, as far out as it is not itself pinned. @param {Element} element */
function scrollersOf(element) {
  const chain = [];
  for (let at = /** @type {Element | null} */ (element); at; at = containerOf(at)) {
    if (at === document.documentElement) return [...chain, pageScroller()];
    if (isScroller(at)) chain.push(at);
    if (survey.sticky.has(at)) return chain;
  }
  // A fixed shell's scroller may end under a bar outside it, but only if the page stays still.
  const page = extentOf(surfaceAt(0));
  return chain.length && page.height <= innerHeight ? [...chain, pageScroller()] : chain;
}
