// What the wheel does to a page. A listener proves nothing, so the wheel is turned to see what happens.

/** @typedef {'x' | 'y'} Axis */
/** @typedef {ReturnType<typeof trialOf>} Trial */

/** How far one notch of a mouse's wheel scrolls. */
const NOTCH = 100;
/** Anything smaller is a control, on which the wheel changes a value. */
const LEAST_WIDGET = 48;
/** What a listener further out may be redrawing, besides the boxes that clip their content. */
const WIDGET_LIKE = 'canvas, ul, ol, table, [role=list], [role=listbox], [role=grid], [role=log]';
/**
 * Along which axes the wheel moves the content of each box that was tried.
 * @type {Map<Element, {x: boolean, y: boolean}>}
 */
const wheelAxes = new Map();
/** Boxes whose content the wheel changes in a way that no scroll position can stand for. @type {Map<Element, Axis>} */
const redrawn = new Map();
/** For how long after a turn a deck of slides may ignore the wheel. */
const DEAF_MS = 1200;
let wheelPatience = 0;
/** The widget and the way in which a turn did nothing, even after such a pause. */
let deadEnd = '';

/** @param {number} time in milliseconds */
function pause(time) {
  return new Promise(resolve => setTimeout(resolve, time));
}

/**
 * The element and what is at its middle, outermost first, short of anything that has its own use for the wheel.
 * @param {Element} element
 * @param {Element[]} others
 */
function pathToMiddle(element, others) {
  const { x, y, width, height } = element.getBoundingClientRect();
  const middle = { x: x + width / 2, y: y + height / 2, width: 1, height: 1 };
  const path = [element];
  for (let at = element; ;) {
    const children = [...(at.shadowRoot?.children ?? []), ...at.children];
    const meets = (/** @type {Rect} */ rect) =>
      children.findLast(it => areaOf(intersection(it.getBoundingClientRect(), rect)) > 0);
    const next = meets(middle) ?? meets({ ...middle, x, width: width / 2 });
    if (!next || others.includes(next) || isScroller(next)) return path;
    path.push((at = next));
  }
}

/**
 * The browser scrolls nothing for these events, so only scripts act on them.
 * @param {Element} element
 * @param {Axis} axis
 * @param {number} notches negative for up or left
 * @param {Element[]} others
 */
function turnWheel(element, axis, notches, others = []) {
  const { x, y, width, height } = element === pageScroller() ? viewportRect() : element.getBoundingClientRect();
  const delta = Math.sign(notches) * Math.min(NOTCH, axis === 'y' && height < 160 ? Math.ceil(height / 2) : NOTCH);
  const legacy = Math.round(-1.2 * delta);
  const init = {
    ...(axis === 'x' ? { deltaX: delta, wheelDeltaX: legacy } : { deltaY: delta, wheelDeltaY: legacy }),
    ...{ clientX: x + width / 2, clientY: y + height / 2, view: window },
    ...{ bubbles: true, cancelable: true, composed: true },
  };
  for (let turned = 0; turned < Math.abs(notches); turned += 1) {
    const target = pathToMiddle(element, others).at(-1) ?? element;
    // The browser passes only its own events on to the listeners of the old name.
    target.dispatchEvent(new WheelEvent(ask({}, target).heard || 'wheel', init));
  }
}

/** Waits for the page to rest, and for scripts that glide to a scroll position. @param {Element[]} boxes */
async function restFromWheel(boxes) {
  const offsets = () => [pageScroller(), ...boxes].map(it => [it.scrollLeft, it.scrollTop]).join();
  const deadline = performance.now() + wheelPatience;
  let [before, calmAt] = [offsets(), 0];
  do {
    await comeToRest({ horizon: 1000, quiet: 30, grace: 0, patience: wheelPatience });
    // The last pixel of a glide takes many frames.
    if (before !== offsets()) [before, calmAt] = [offsets(), performance.now() + 400];
  } while (performance.now() < Math.min(calmAt, deadline));
}

/** The texts and pictures that an element holds. @param {Element} element */
function contentOf(element) {
  /** @type {string[]} */
  const content = [];
  walk(element, it => {
    if (it instanceof HTMLImageElement) content.push(it.src);
    for (const node of it.childNodes) if (node instanceof Text && node.data.trim()) content.push(node.data);
  });
  return content;
}

/** Watches where a box's content is. @param {Element} box @param {Axis} axis @param {Element[]} others */
function trialOf(box, axis, others) {
  const near = new Set([...pathToMiddle(box, others).slice(1), ...[...box.children].slice(0, 3)]);
  const parts = [...near].filter(it => it.checkVisibility());
  const read = () => {
    const own = box.getBoundingClientRect()[axis];
    const places = parts.map(it => it.getBoundingClientRect()[axis] - own);
    return { own, places, offset: offsetOf(box)[axis], content: contentOf(box).join() };
  };
  return { box, axis, others, read, readings: [read()], left: box.scrollLeft, top: box.scrollTop };
}

/**
 * What a turn did to a box: -1 if its content went up or left, 1 if it went back, and otherwise 0.
 * @param {Trial} trial
 * @param {number} turn counted from 0
 */
function moveIn({ readings }, turn) {
  const [before, after] = readings.slice(turn);
  if (!before || !after) return 0;
  if (after.offset !== before.offset) return Math.sign(before.offset - after.offset);
  // Where the page itself moved, so may a backdrop within the box.
  if (Math.abs(after.own - before.own) >= 1) return 0;
  const moves = after.places.map((place, i) => place - (before.places[i] ?? place));
  return Math.sign(moves.find(it => Math.abs(it) >= 1) ?? 0);
}

/** Whether a turn changed the texts or pictures in a box. @param {Trial} trial @param {number} turn */
function isRewrittenIn({ readings }, turn) {
  const [before, after] = readings.slice(turn);
  return after !== undefined && before?.content !== after.content;
}

/** Turns the wheel over each box, and reads what came of it. @param {Trial[]} trials @param {number} notches */
async function turnOver(trials, notches) {
  if (!trials.length) return;
  for (const { box, axis, others } of trials) turnWheel(box, axis, notches, others);
  await restFromWheel(trials.map(it => it.box));
  for (const trial of trials) trial.readings.push(trial.read());
}

/** @param {Trial} trial @param {number} turn */
function isStirredIn(trial, turn) {
  return moveIn(trial, turn) !== 0 || isRewrittenIn(trial, turn);
}

/** The same, and again after a pause for those that took the turn before and not this one. */
async function turnBackOver(/** @type {Trial[]} */ trials, /** @type {number} */ notches) {
  await turnOver(trials, notches);
  const deaf = trials.filter(it => isStirredIn(it, it.readings.length - 3) && !isStirredIn(it, it.readings.length - 2));
  if (deaf.length) await pause(DEAF_MS);
  for (const trial of deaf) trial.readings.pop();
  await turnOver(deaf, notches);
}

/**
 * Those whose content a script shifts, and can be scrolled instead: it starts at its top and is all there.
 * @param {Trial[]} trials
 */
async function wholeAmong(trials) {
  const isAtTop = (/** @type {Trial} */ it) => it.read().places.every(place => place > -2);
  const tried = trials.filter(it => isAtTop(it) && !isZoomable(it.box));
  await turnOver(tried, 30);
  await turnBackOver(tried, -30);
  const whole = tried.filter(it => isAtTop(it) && it.readings.every((_, turn) => !isRewrittenIn(it, turn)));
  for (const { box } of whole) {
    if (getComputedStyle(box).overflow.includes('clip')) impose(box, 'overflow: hidden');
    box.scrollTo({ left: 9, top: 9, behavior: 'instant' });
  }
  // Some scripts undo any scrolling but their own.
  if (whole.length) await restFromWheel(whole.map(it => it.box));
  return whole.filter(({ box, axis }) => offsetOf(box)[axis] > 0);
}

/** Turns the wheel over the boxes and back, and notes what it did. @param {Element[]} boxes @param {Axis} axis */
async function tryAxis(boxes, axis) {
  const trials = boxes.map(box => trialOf(box, axis, boxes));
  await turnOver(trials, 1);
  await turnBackOver(trials, -1);
  // One that starts at its end moves only on the way back.
  const late = trials.filter(it => !isStirredIn(it, 0) && isStirredIn(it, 1));
  await turnBackOver(late, 1);

  const moved = trials.filter(it => [0, 1].some(turn => moveIn(it, turn) * moveIn(it, turn + 1) < 0));
  const rewritten = trials.filter(it => isRewrittenIn(it, 1) && (isRewrittenIn(it, 0) || isRewrittenIn(it, 2)));
  const scrolled = moved.filter(({ readings }) => readings.some(it => it.offset !== readings[0]?.offset));
  const scrollers = [...scrolled, ...(await wholeAmong(moved.filter(it => !scrolled.includes(it))))];
  for (const { box, left, top } of scrollers) {
    wheelAxes.set(box, { x: false, y: false, ...wheelAxes.get(box), [axis]: true });
    box.scrollTo({ left, top, behavior: 'instant' });
  }
  const innermost = rewritten.filter(
    it => ![...moved, ...rewritten].some(inner => inner !== it && holds(it.box, inner.box)),
  );
  for (const trial of [...moved, ...innermost]) if (!scrollers.includes(trial)) redrawn.set(trial.box, axis);

  // A page of slides ignores the wheel for a while after each turn, and may have missed the turn back.
  const strayed = () => trials.filter(it => it.read().own < (it.readings[0]?.own ?? 0) - innerHeight / 2);
  const deadline = performance.now() + 3000;
  while (pageScroller().scrollTop === 0 && strayed().length && performance.now() < deadline)
    await turnOver(strayed().slice(0, 1), -1);
}

/**
 * Whether the box has content that is out of sight and that no visitor is known to reach.
 * @param {Element} box
 * @param {Axis} axis
 */
function hidesAlong(box, axis) {
  return (
    (overflowOf(box)[axis] > 1 || (axis === 'y' && startsAbove(box))) &&
    /hidden|clip/.test(getComputedStyle(box).getPropertyValue(`overflow-${axis}`)) &&
    !scrollAxes(box)[axis]
  );
}

/** @param {Element} box */
function endsInEllipsis(box) {
  const { textOverflow, webkitLineClamp } = getComputedStyle(box);
  return webkitLineClamp !== 'none' || (textOverflow !== 'clip' && overflowOf(box).y <= 1);
}

/** Whether the content follows a drag, as it does in scrollers that have no use for the wheel. @param {Element} box */
async function followsDrag(box) {
  const content = box.firstElementChild;
  const start = ask({}, box).dragged;
  if (!start || !content || startsAbove(box) || overflowOf(box).y < LEAST_WIDGET) return false;
  const { x, y, width, height } = box.getBoundingClientRect();
  const send = (/** @type {string} */ type, /** @type {number} */ rise) => {
    const [clientX, clientY] = [x + width / 2, y + height / 2 - rise];
    const init = { clientX, clientY, buttons: 1, pointerId: 1, isPrimary: true, view: window };
    const reach = { bubbles: true, cancelable: true, composed: true };
    const touches = [new Touch({ ...init, identifier: 1, target: content, pageX: clientX, pageY: clientY })];
    const fingers = { touches: type === 'touchend' ? [] : touches, changedTouches: touches };
    content.dispatchEvent(
      start === 'touchstart'
        ? new TouchEvent(type, { ...reach, ...fingers })
        : new PointerEvent(type, { ...reach, ...init, pointerType: 'mouse' }),
    );
    return nextFrame();
  };
  const move = start.replace(/start|down/, 'move');
  const before = content.getBoundingClientRect().y;
  await send(start, 0);
  for (const rise of [20, 40]) await send(move, rise);
  const hasRisen = content.getBoundingClientRect().y < before - 1;
  // A hand that rests before it lets go gives no momentum.
  await send(move, 1);
  if (hasRisen) await pause(400);
  await send(move, 0);
  await send(start.replace('start', 'end').replace('down', 'up'), 0);
  await restFromWheel([box]);
  const lost = before - content.getBoundingClientRect().y;
  if (hasRisen && lost >= 1) impose(content, `translate: 0 ${lost}px`);
  return hasRisen;
}

/**
 * Tries each box that hides some of its content and has not been tried.
 * @param {number} patience
 * @returns {Promise<boolean>} whether there was any that a script may scroll
 */
async function tryWheel(patience) {
  wheelPatience = patience;
  const boxes = [...survey.ports].filter(
    it =>
      !wheelAxes.has(it) &&
      it instanceof HTMLElement &&
      ![document.documentElement, overflowSource()].includes(it) &&
      Math.min(it.clientWidth, it.clientHeight) >= 16 &&
      (hidesAlong(it, 'x') || hidesAlong(it, 'y')) &&
      !endsInEllipsis(it) &&
      isShown(it),
  );
  const heard = boxes.filter(it => ask({}, pathToMiddle(it, []).at(-1)).heard);
  const tried = boxes.filter(it => heard.includes(it) || ask({}, it).dragged);
  const [left, top] = [scrollX, scrollY];
  for (const box of tried) wheelAxes.set(box, { x: false, y: false });
  for (const axis of /** @type {const} */ (['y', 'x'])) {
    const hiding = heard.filter(it => hidesAlong(it, axis) && !redrawn.has(it));
    await tryAxis(hiding, axis);
  }
  for (const box of tried.filter(it => !redrawn.has(it) && hidesAlong(it, 'y')))
    if (await followsDrag(box)) wheelAxes.set(box, { x: false, ...wheelAxes.get(box), y: true });
  if (tried.length) scrollTo({ left, top, behavior: 'instant' });
  return tried.length > 0;
}

/** Whether the content is shifted out at the top, which adds nothing to the scroll size. @param {Element} box */
function startsAbove(box) {
  return (box.firstElementChild?.getBoundingClientRect().y ?? Infinity) < box.getBoundingClientRect().y - LEAST_WIDGET;
}

/** Whether the element offers to be dragged about, as a map does. @param {Element} element */
function isZoomable(element) {
  const isDragged = (/** @type {Element} */ it) =>
    /grab|move|all-scroll|crosshair|zoom/.test(getComputedStyle(it).cursor);
  return pathToMiddle(element, []).some(isDragged);
}

/** All that the DOM and its canvases tell of what an element draws. @param {Element} element */
function drawingOf(element) {
  const parts = [element.getAttribute('style'), element.getAttribute('class'), element.innerHTML];
  walk(element, it => {
    if (it.shadowRoot) parts.push(it.shadowRoot.innerHTML);
    if (it instanceof HTMLCanvasElement) parts.push(pictureOf(it));
  });
  return parts.join();
}

/**
 * The elements that may redraw themselves when the wheel turns, and that no scroll position shows the rest of.
 * @param {number} patience
 * @returns {Promise<ReturnType<typeof describe>[]>}
 */
async function wheelWidgets(patience) {
  wheelPatience = patience;
  /** @type {Element[]} */
  const listening = [];
  const note = (/** @type {Event} */ event) => listening.push(/** @type {Element} */ (event.composedPath()[0]));
  addEventListener('assize:wheeled', note, true);
  ask({ wheeled: true });
  removeEventListener('assize:wheeled', note, true);
  const isHeardEverywhere = ask({}, document).heard;
  if (!listening.length && !isHeardEverywhere) return [];

  putAside([]);
  const isPage = (/** @type {Element} */ it) => it === document.documentElement || it === document.body;
  const scrollers = [...survey.ports].filter(it => isScroller(it) && (scrollAxes(it).y || wheelAxes.get(it)?.x));
  const fills = (/** @type {Element} */ inner, /** @type {Element} */ outer) =>
    inner !== outer && holds(outer, inner) && areaOf(clientBox(inner)) > areaOf(clientBox(outer)) / 2;
  const known = [...redrawn.keys()].filter((it, _, all) => isShown(it) && !all.some(outer => fills(it, outer)));
  const mayBeWidget = (/** @type {Element} */ it) => {
    const { width, height } = it.getBoundingClientRect();
    if (Math.min(width, height) < LEAST_WIDGET || !isShown(it) || isPage(it) || isFrame(it)) return false;
    const isContent = height > (scrollerOf(it)?.clientHeight ?? 1.5 * innerHeight);
    return (
      !isContent && ![...scrollers, ...known].some(other => holds(it, other)) && !known.some(other => holds(other, it))
    );
  };
  const own = listening.filter(mayBeWidget);
  const heard = [...new Set([...survey.ports, ...findAll(WIDGET_LIKE)])].filter(
    it => mayBeWidget(it) && !own.includes(it) && ask({}, it).heard,
  );
  // The screen alone tells what some canvases draw.
  const drawn = own.filter(it => it.matches('canvas, :has(canvas)'));
  const stirred = await stirredBy([...own, ...heard].filter(it => !drawn.some(other => holds(other, it))));
  const found = [...drawn, ...stirred];
  // Of two within each other, the one that listens shows all that changes.
  const standsFor = (/** @type {Element} */ outer, /** @type {Element} */ inner) =>
    own.includes(outer) && !own.includes(inner);
  const widgets = found.filter(
    it =>
      !found.some(
        other => other !== it && (holds(it, other) ? !standsFor(it, other) : holds(other, it) && standsFor(other, it)),
      ),
  );
  const ids = [...known, ...widgets].map(it => addSurface(it, 'element'));
  const mayBeOne = !ids.length && fitsWindow() && !scrollers.length && (isHeardEverywhere || listening.some(isPage));
  if (mayBeOne && (await stirredBy([document.body ?? document.documentElement])).size) ids.push(0);
  return ids.filter(id => areaOf(clippedBox(surfaceAt(id))) > 0).map(describe);
}

/** Those that change when the wheel turns over them and back. @param {Element[]} elements */
async function stirredBy(elements) {
  /** @type {Set<Element>} */
  const stirred = new Set();
  const read = () => elements.map(it => ({ drawing: drawingOf(it), y: it.getBoundingClientRect().y }));
  for (const notches of elements.length ? [1, -1] : []) {
    if (stirred.size) await pause(DEAF_MS);
    const before = read();
    for (const element of elements) turnWheel(element, 'y', notches, elements);
    await restFromWheel([]);
    read().forEach(({ drawing, y }, i) => {
      // What a script does as it scrolls the page is in the page's tiles.
      if (drawing !== before[i]?.drawing && y === before[i]?.y) stirred.add(/** @type {Element} */ (elements[i]));
    });
  }
  return stirred;
}

/**
 * Turns the wheel over a widget.
 * @param {number} id
 * @param {number} notches
 * @param {boolean} isAcross whether at right angles to the way that the widget is known to go
 * @returns {Promise<boolean>} whether it now has other text to read, which the labels of a map or a chart are not
 */
async function turnWidget(id, notches, isAcross) {
  const { element } = surfaceAt(id);
  const box = visiblePart(surfaceAt(id));
  const texts = () => {
    /** @type {string[]} */
    const found = [];
    walk(element, it => {
      if (it instanceof SVGElement || !it.checkVisibility({ opacityProperty: true, visibilityProperty: true }))
        return false;
      if (!areaOf(intersection(it.getBoundingClientRect(), box))) return true;
      for (const node of it.childNodes) if (node instanceof Text && node.data.trim()) found.push(node.data);
      return true;
    });
    return found;
  };
  const before = new Set(texts());
  const drawing = drawingOf(element);
  const turn = async () => {
    turnWheel(element, (redrawn.get(element) === 'x') === isAcross ? 'y' : 'x', notches);
    await restFromWheel([]);
    return drawingOf(element) !== drawing;
  };
  const way = [id, Math.sign(notches), isAcross].join();
  const hasChanged = (await turn()) || (deadEnd !== way && (await pause(DEAF_MS).then(turn)));
  deadEnd = hasChanged ? '' : way;
  const shapes = new Set([...before].map(withoutNumbers));
  const fresh = texts().filter(it => !before.has(it));
  return !isZoomable(element) && (fresh.length >= 3 || fresh.some(it => !shapes.has(withoutNumbers(it))));
}
