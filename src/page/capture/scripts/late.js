// What slow timers draw. Once all else is captured, they are run ahead of their time.

/** A slower timer ends a session or asks for an update, which may do harm and is no part of a visit. */
const SLOWEST_TIMER_MS = 60_000;
/** What the page has shown before some timer ran. @type {{elements: WeakSet<Element>, traces: Set<string>}} */
const beforeTimers = { elements: new WeakSet(), traces: new Set() };
/** The version of the document at which that was last noted. */
let drawnNotedAt = -1;

/** Notes what the page shows. @returns {Element[]} those that show what it has not shown before */
function noteDrawn() {
  resurvey();
  if (drawnNotedAt === survey.version) return [];
  drawnNotedAt = survey.version;
  /** @type {[Element[], Element[]]} */
  const [drawn, fresh] = [[], []];
  /** @type {string[]} */
  const traces = [];
  walk(document.body ?? document.documentElement, element => {
    if ((masks && element.matches(masks)) || getComputedStyle(element).display === 'none') return false;
    if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
    const { content, shades } = ownTraces(element);
    // A clock tells another time, and is nothing new.
    const own = beforeTimers.elements.has(element)
      ? [...content, ...shades.map(it => (/^rgb/.test(it) ? it : withoutNumbers(it)))]
      : [...content, ...shades];
    if (own.some(it => !beforeTimers.traces.has(it))) fresh.push(element);
    drawn.push(element);
    traces.push(...content, ...shades);
    return true;
  });
  const tops = new Set(
    fresh.map(element => {
      for (
        let at = parentOf(element);
        at && at !== document.documentElement && !beforeTimers.elements.has(at);
        at = parentOf(at)
      )
        if (areaOf(at.getBoundingClientRect())) element = at;
      return element;
    }),
  );
  for (const element of drawn) beforeTimers.elements.add(element);
  for (const trace of traces) beforeTimers.traces.add(trace);
  return [...tops].filter(element => {
    for (let at = parentOf(element); at; at = parentOf(at)) if (tops.has(at)) return false;
    return true;
  });
}

/** Runs the timers that are next, and says whether there was any. */
function hastenTimers() {
  const { slow } = ask({});
  if (!slow || slow > SLOWEST_TIMER_MS) return false;
  noteDrawn();
  // The page under review stays, whatever a timer asks for.
  Reflect.get(window, 'navigation')?.addEventListener('navigate', stayHere);
  ask({ hasten: slow });
  return true;
}

/** @param {Event} event */
function stayHere(event) {
  event.preventDefault();
}

/** A surface for each piece of the page that those timers have drawn. */
function latePieces() {
  putAside([]);
  const ids = noteDrawn().map(it => addSurface(it, 'element'));
  return ids.filter(id => areaOf(clippedBox(surfaceAt(id))) > 16).map(describe);
}
