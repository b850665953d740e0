// The page while its window changes width.

/** How the queries stood at the last survey. */
let surveyedQueries = '';
/** The version of the document at its first width. @type {number | undefined} */
let firstVersion;
let classDigest = { version: -1, digest: '' };

/** How each media query stands, and each container against each length that a container query names. */
function queryStates() {
  const media = widthQueries.media.map(it => Number(matchMedia(it).matches));
  const rem = parseFloat(getComputedStyle(document.documentElement).fontSize);
  const containers = queryContainers.map(element => {
    const style = getComputedStyle(element);
    const { paddingLeft, paddingRight, borderLeftWidth, borderRightWidth, fontSize } = style;
    const rims = style.boxSizing === 'border-box' ? [paddingLeft, paddingRight, borderLeftWidth, borderRightWidth] : [];
    const width = rims.reduce((left, it) => left - parseFloat(it), parseFloat(style.width));
    const sizeOf = (/** @type {string} */ unit) => ({ em: parseFloat(fontSize), rem })[unit] ?? 1;
    return thresholdsOf(widthQueries.container.join(), sizeOf).filter(it => width >= it).length;
  });
  return `${media.join('')} ${containers}`;
}

/**
 * Takes in a new width. The result differs between two widths if a query or a script has changed the layout.
 * @param {number} width
 */
function layoutState(width) {
  if (innerWidth !== width) throw new Error(`the window is ${innerWidth} px wide, and not ${width} px`);
  firstVersion ??= survey.version;
  if (queryStates() !== surveyedQueries) {
    for (const list of [survey.fixed, survey.sticky, survey.floating, survey.ports]) list.clear();
    surveyLater();
    resurvey();
    if (widthQueries.container.length)
      queryContainers = findAll('*').filter(it => getComputedStyle(it).containerType.includes('size'));
    surveyedQueries = queryStates();
  }
  if (classDigest.version !== survey.version) {
    // A chart draws other ticks at every width.
    const names = new Set(findAll('[class]:not(svg *)').map(it => it.getAttribute('class')));
    classDigest = { version: survey.version, digest: shortDigest([...names].sort().join()) };
  }
  return `${surveyedQueries} ${classDigest.digest}`;
}

/** Whether the page's scripts have asked how wide the window is. */
function readsWidth() {
  const { queries = [], measures } = ask({ queries: true });
  return measures === true || queries.some(it => it.includes('width'));
}

/** The document as text, if no script has heeded the window's width, and the text shows all of it. */
function steadyHtml() {
  return survey.version === firstVersion && roots.size === 1 && !readsWidth() ? documentHtml() : null;
}

/** @param {Place} place @returns {Surface} */
function surfaceOfPlace({ surface }) {
  return surfaceAt(surface ? surfaceNamed(surface, true).id : 0);
}

/** Where a place is in the window now, and whether it is in sight. @param {Place} place */
function placeInWindow(place) {
  const surface = surfaceOfPlace(place);
  const extent = extentOf(surface);
  const rect = { ...place.rect, x: extent.x + place.rect.x, y: extent.y + place.rect.y };
  const shown = intersection(rect, visiblePart(surface));
  return { rect, isInSight: shown.width > 0 && shown.height >= Math.min(rect.height, innerHeight / 4) };
}

/** Scrolls a place to the middle of the window, unless it is in sight from the start. @param {Place} place */
function bringIntoSight(place) {
  const movers = moversOf(surfaceOfPlace(place));
  for (const { element } of [...movers, surfaceAt(0)]) element.scrollTo({ left: 0, top: 0, behavior: 'instant' });
  for (const mover of movers) {
    const { rect } = placeInWindow(place);
    const box = clippedBox(mover);
    const height = Math.min(rect.height, box.height / 2);
    const isBeside = rect.x >= box.x + box.width - 8 || rect.x + rect.width <= box.x;
    const isBelow = rect.y < box.y || rect.y + height > box.y + 0.85 * box.height;
    mover.element.scrollBy({
      left: isBeside ? rect.x - box.x - box.width / 2 : 0,
      top: isBelow ? rect.y + height / 2 - box.y - box.height / 2 : 0,
      behavior: 'instant',
    });
  }
}
