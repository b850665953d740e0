// The quick way through a page that scrolling does not change: no waiting, and several windows in one view.

/** Larger views are no faster for each pixel, and take more memory. */
const LONG_VIEW = { height: 3400, pixels: 3_000_000 };
/** Whether the present view reaches beyond the window. */
let isViewLong = false;
/** As of one version of the document. */
let windowPaint = { version: -1, found: true };

/**
 * `aim` and `look` with no wait between them, or null if the page may need one.
 * @param {number} id
 * @param {Rect} want
 * @param {number} horizon
 * @param {boolean} seesBeyond whether the browser paints what is outside its window
 */
function glance(id, want, horizon, seesBeyond) {
  if (!isStill(horizon)) return null;
  aim(id, want);
  const seen = look(id, true);
  const { extent } = seen;
  const width = Math.max(innerWidth, extent.x + Math.min(extent.width, want.x + want.width));
  const height = Math.min(extent.y + extent.height, LONG_VIEW.height, Math.floor(LONG_VIEW.pixels / width));
  const isWorthIt = id === 0 && seesBeyond && height >= 1.5 * innerHeight && !seen.unseenOverlay;
  if (!isWorthIt || extent.x !== -scrollX || extent.y !== -scrollY || dependsOnWindow()) return seen;
  // What waits just outside the window would show.
  putAside([...setAside, ...blankOverlays]);
  isViewLong = true;
  return { ...seen, visible: { x: 0, y: 0, width, height }, beyond: true };
}

/** Whether anything in sight is drawn where the window is, and so would be in only a part of a long view. */
function dependsOnWindow() {
  if ([...survey.fixed].some(it => isFixed(it) && !setAside.has(it) && !blankOverlays.has(it))) return true;
  if ([...survey.sticky].some(it => getComputedStyle(it).position === 'sticky')) return true;
  if (windowPaint.version !== survey.version) {
    windowPaint = { version: survey.version, found: false };
    walk(document.documentElement, element => {
      const own = getComputedStyle(element);
      if (windowPaint.found || own.display === 'none') return false;
      const pseudos = PSEUDOS.map(it => getComputedStyle(element, it)).filter(it => it.content !== 'none');
      windowPaint.found =
        pseudos.some(it => it.position === 'fixed' || it.position === 'sticky') ||
        [own, ...pseudos].some(it => it.backgroundAttachment.includes('fixed'));
      return true;
    });
  }
  return windowPaint.found;
}
