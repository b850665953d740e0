// Runs the checks in one document, and collects what they raise.

/** How many findings of one kind are listed. The rest are counted. */
let listedOfAKind = 5;
/** Each check's file adds itself under its id. @type {Map<string, Check>} */
const registry = new Map();
/** The checks that run here, each with the selectors that it ignores. @type {Record<string, string[]>} */
let enabled = {};
let running = '';
/** @type {Raised[]} */
let raised = [];
/** @type {Map<string, number>} */
const kindCounts = new Map();
/** @type {WeakMap<Element, Set<string>>} */
let raisedAbout = new WeakMap();
/** What has been said about the document as a whole. @type {Set<string>} */
const raisedAboutDocument = new Set();

/**
 * Reports a defect in the element, once.
 * @param {Element} element
 * @param {Rect} rect in the window's coordinates
 * @param {string} message
 * @param {string} cause is shared by findings that one change would mend; without it, those in elements of one class are
 */
function hit(element, rect, message, cause = '') {
  raise(false, element, rect, message, cause);
}

/**
 * Reports what falls short, though no visitor would call it broken.
 * @param {Element} element
 * @param {Rect} rect
 * @param {string} message
 */
function minorHit(element, rect, message, cause = '') {
  raise(false, element, rect, message, cause, true);
}

/** Asks the tile's reviewer. @param {Element} element @param {Rect} rect @param {string} message */
function question(element, rect, message, cause = '') {
  raise(true, element, rect, message, cause);
}

/**
 * @param {boolean} isQuestion
 * @param {Element} element
 * @param {Rect} rect
 * @param {string} message
 * @param {string} cause
 */
function raise(isQuestion, element, rect, message, cause, minor = false) {
  // A virtual list shows other rows in the same elements.
  const key = `${running} ${isQuestion} ${minor} ${excerptOf(element)}`;
  const before = raisedAbout.get(element) ?? new Set();
  if (before.has(key) || isIgnored(element)) return;
  raisedAbout.set(element, before.add(key));
  listOrCount(isQuestion, `${minor} ${cause || styleNameOf(element)}`, () => ({
    selector: selectorOf(element),
    place: placeOf(element, rect, true),
    message,
    minor,
  }));
}

/**
 * Raises something that has no place of its own, once, on the document's first window.
 * @param {boolean} isQuestion
 * @param {Element | undefined} element
 * @param {string} message
 */
function raiseAboutDocument(isQuestion, element, message) {
  const about = element ?? document.documentElement;
  if (raisedAboutDocument.has(message) || isIgnored(about)) return;
  raisedAboutDocument.add(message);
  const place = { surface: framePath, rect: viewportRect() };
  listOrCount(isQuestion, message, () => ({ selector: selectorOf(about), place, message }));
}

/** @param {boolean} isQuestion @param {string} cause @param {() => Raised['finding']} describe */
function listOrCount(isQuestion, cause, describe) {
  const kind = [running, isQuestion, cause].join(' ');
  const count = (kindCounts.get(kind) ?? 0) + 1;
  kindCounts.set(kind, count);
  raised.push({ check: running, isQuestion, kind, finding: count > listedOfAKind ? null : describe() });
}

/** @param {Element} element */
function isIgnored(element) {
  return (enabled[running] ?? []).some(selector => within(element, selector));
}

/**
 * The element or its nearest rendered ancestor that matches.
 * @param {Element | null} element
 * @param {string} selector
 */
function within(element, selector) {
  while (element && !element.matches(selector)) element = parentOf(element);
  return element;
}

/** One check that throws does not stop the others. @param {(check: Check) => void | Promise<void>} step */
async function runEach(step) {
  /** @type {Record<string, string>} */
  const errors = {};
  raised = [];
  for (const [id, check] of registry) {
    if (!(id in enabled)) continue;
    running = id;
    try {
      await step(check);
    } catch (error) {
      errors[id] = String(error);
    }
  }
  return { raised, errors };
}

/** What mod.rs calls. */
const entryPoints = {
  /** @param {Record<string, string[]>} checks */
  settled(checks) {
    enabled = checks;
    return runEach(check => check.settled?.());
  },
  /** @param {Fault[]} all */
  watched(all) {
    faults = all;
    return runEach(check => check.watched?.());
  },
  /** @param {Rect} client */
  async view(client) {
    const scene = sceneIn(client);
    return { ...(await runEach(check => check.view?.(scene))), samples: contrastSamples.map(it => it.sample) };
  },
  /** @param {Shortfall[]} shortfalls */
  shortfalls(shortfalls) {
    return runEach(() => {
      if (running === 'contrast') shortfalls.forEach(raiseShortfall);
    });
  },
};
