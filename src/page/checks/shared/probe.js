// Runs checks over the whole page as it is laid out now, with no screenshot and no memory of an earlier run.

/** Some checks compare each box of a view with each other one. */
const PROBE_BAND = 1600;
/** How far from an element its failure may lie, as where its text has run out of it. */
const PROBE_REACH = 400;
/** A virtual list may be millions of pixels tall. */
const PROBE_STOPS = 200;
/** What the last whole probe found in scrollers. @type {Map<string, Awaited<ReturnType<typeof runEach>>>} */
let knownViews = new Map();

/**
 * @param {Record<string, string[]>} checks each with the selectors that it ignores
 * @param {string[] | null} selectors leave out the views that show none of these
 */
async function probeLayout(checks, selectors) {
  listedOfAKind = Infinity;
  raisedAbout = new WeakMap();
  traitsCache.clear();
  const answers = [await entryPoints.settled(checks)];
  const wanted = selectors?.flatMap(it => elementNamed(it) ?? []);
  /** @type {typeof knownViews} */
  const seen = new Map();
  const hasViews = Object.keys(checks).some(id => registry.get(id)?.view);
  for (const { client, key, prepare } of hasViews ? layoutViews(wanted) : []) {
    const known = knownViews.get(key);
    if (!known) prepare?.();
    const answer = known ?? (await judgeView(client));
    if (key) seen.set(key, answer);
    answers.push(answer);
  }
  if (!selectors) knownViews = seen;
  const raised = answers.flatMap(it => it.raised).filter(it => !asksAboutEllipsis(it));
  return { raised, errors: Object.assign({}, ...answers.map(it => it.errors)) };
}

/** @param {Rect} client */
function judgeView(client) {
  const scene = sceneIn(client);
  for (const item of [...scene.runs, ...scene.boxes]) item.isNew = true;
  return runEach(check => check.view?.(scene));
}

/** An ellipsis is its author's answer to a lack of room, and comes and goes at some width. @param {Raised} it */
function asksAboutEllipsis({ check, isQuestion, finding }) {
  let at = check === 'clip' && isQuestion && finding ? elementNamed(finding.selector) : null;
  for (; at; at = parentOf(at)) {
    const { textOverflow, webkitLineClamp } = getComputedStyle(at);
    if (textOverflow !== 'clip' || webkitLineClamp !== 'none') return true;
  }
  return false;
}

/**
 * Arranges the page for each view in turn, as capture would, and then puts it back. A view with a key shows the same
 * wherever it has that key, as a side bar does at most widths.
 * @param {Element[] | undefined} wanted leave out all that is not at the height of one of these
 * @returns {Generator<{client: Rect, key: string, prepare?: () => void}>}
 */
function* layoutViews(wanted) {
  const fixed = [...survey.fixed].filter(it => isFixed(it) && it.checkVisibility());
  const sticky = [...survey.sticky].filter(it => getComputedStyle(it).position === 'sticky');
  isViewLong = true;
  for (const element of sticky) impose(element, IN_THE_FLOW);
  try {
    const boxes = wanted?.map(it => it.getBoundingClientRect());
    const isWanted = (/** @type {Rect} */ rect) =>
      boxes?.some(it => it.top <= bottomOf(rect) + PROBE_REACH && it.bottom >= rect.y - PROBE_REACH) ?? true;
    fileSuspects(isWanted);
    if (fixed.length && isWanted(viewportRect())) yield { client: viewportRect(), key: '' };
    putAside(fixed);
    const page = extentOf(surfaceAt(0));
    for (let y = page.y; y < bottomOf(page); y += PROBE_BAND) {
      const client = { ...page, y, height: Math.min(PROBE_BAND, bottomOf(page) - y) };
      if (isWanted(client)) yield { client, key: '' };
    }
    for (const port of [...survey.ports].filter(isProbedPort)) {
      if (wanted?.every(it => !holds(port, it))) continue;
      putAside(fixed.filter(it => !holds(it, port)));
      const { scrollTop, clientWidth, clientHeight, scrollWidth, scrollHeight } = port;
      const layout = [outline.key, selectorOf(port), clientWidth, clientHeight, scrollWidth, scrollHeight].join();
      let isFiled = false;
      for (let top = 0; top < Math.min(scrollHeight, PROBE_STOPS * clientHeight); top += clientHeight) {
        const prepare = () => {
          if (!isFiled) fileTree(port);
          isFiled = true;
          port.scrollTo({ top, behavior: 'instant' });
        };
        yield { client: clientBox(port), key: `${layout} ${top}`, prepare };
      }
      port.scrollTo({ top: scrollTop, behavior: 'instant' });
    }
  } finally {
    putAside([]);
    for (const element of sticky) impose(element, IN_THE_FLOW, false);
    isViewLong = false;
  }
}

/** The element that `selectorOf` gave this name. @param {string} selector */
function elementNamed(selector) {
  /** @type {Element | null | undefined} */
  let element;
  for (const part of selector.split(INSIDE))
    element = (element === undefined ? document : element?.shadowRoot)?.querySelector(part) ?? null;
  return element;
}
