// Helpers for every other script. All of them share one global scope, in a world that the page cannot see.

/** The selector of the frame that shows this document, or "" in the page itself. */
let framePath = '';
/** Stands between a selector and one inside its shadow root or frame. */
const INSIDE = ' >>> ';
/** In a sandboxed frame no callback runs, not even one of ours. Promises still settle. */
const IS_SCRIPTLESS = matchMedia('(scripting: none)').matches;

/**
 * Questions watch.js. With no answer, the page is taken to react to scrolling.
 * @param {Ask} question
 * @param {EventTarget} about
 * @returns {Told}
 */
function ask(question, about = window) {
  /** @type {Told} */
  let told = { waiting: false, period: 0, reactive: !IS_SCRIPTLESS, idle: false, heard: '', dragged: '', slow: 0 };
  const listen = (/** @type {Event} */ event) => {
    told = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
  };
  addEventListener('assize:tell', listen);
  about.dispatchEvent(new CustomEvent('assize:ask', { detail: JSON.stringify(question), composed: true }));
  removeEventListener('assize:tell', listen);
  return told;
}

/** The parent as rendered, through slots and shadow roots. @param {Node} node @returns {Element | null} */
function parentOf(node) {
  const parent = /** @type {Element} */ (node).assignedSlot ?? node.parentNode;
  return parent instanceof ShadowRoot ? parent.host : parent instanceof Element ? parent : null;
}

/** Whether `inner` is `outer` or is rendered within it. @param {Element} outer @param {Element | null} inner */
function holds(outer, inner) {
  while (inner && inner !== outer) inner = parentOf(inner);
  return inner !== null;
}

/**
 * Visits `root` and all below it in document order, shadow roots included.
 * @param {Element} root
 * @param {(element: Element) => boolean | void} visit returns false to skip what is below the element
 */
function walk(root, visit) {
  const stack = [root];
  for (let element = stack.pop(); element; element = stack.pop()) {
    if (visit(element) === false) continue;
    for (let child = element.lastElementChild; child; child = child.previousElementSibling) stack.push(child);
    for (let child = element.shadowRoot?.lastElementChild; child; child = child.previousElementSibling)
      stack.push(child);
  }
}

/** Every match in the document and its shadow roots. @param {string} selector @returns {Element[]} */
function findAll(selector) {
  return [...roots].flatMap(root => [...root.querySelectorAll(selector)]);
}

/**
 * A selector that names only this element, through any frames and shadow roots.
 * @param {Element} element
 * @returns {string}
 */
function selectorOf(element) {
  const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
  const steps = [];
  for (let at = /** @type {Element | null} */ (element); at; at = at.parentElement) {
    const id = at.getAttribute('id');
    if (id && root.querySelectorAll(`#${CSS.escape(id)}`).length === 1) {
      steps.push(`#${CSS.escape(id)}`);
      break;
    }
    let before = 0;
    for (let it = at.previousElementSibling; it; it = it.previousElementSibling)
      before += Number(it.localName === at.localName);
    let after = at.nextElementSibling;
    while (after && after.localName !== at.localName) after = after.nextElementSibling;
    steps.push(CSS.escape(at.localName) + (before || after ? `:nth-of-type(${before + 1})` : ''));
    if (at === document.body) break;
  }
  const outer = root instanceof ShadowRoot ? selectorOf(root.host) : framePath;
  return (outer && outer + INSIDE) + steps.reverse().join(' > ');
}

/**
 * Whether the element is rendered, not transparent, and neither masked nor set aside for this view.
 * @param {Element} element
 */
function isShown(element) {
  if (!element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return false;
  for (let at = /** @type {Element | null} */ (element); at; at = parentOf(at)) {
    if (setAside.has(at) || (masks && at.matches(masks))) return false;
  }
  return true;
}

/** @param {Rect} a @param {Rect} b @returns {Rect} */
function intersection(a, b) {
  const x = Math.max(a.x, b.x);
  const y = Math.max(a.y, b.y);
  const width = Math.max(0, Math.min(a.x + a.width, b.x + b.width) - x);
  return { x, y, width, height: Math.max(0, Math.min(a.y + a.height, b.y + b.height) - y) };
}

/** @param {Rect} rect */
function areaOf(rect) {
  return rect.width * rect.height;
}

/** The whole pixels on which the browser paints a rectangle. @param {Rect} rect @returns {Rect} */
function snapped(rect) {
  const x = Math.round(rect.x);
  const y = Math.round(rect.y);
  return { x, y, width: Math.round(rect.x + rect.width) - x, height: Math.round(rect.y + rect.height) - y };
}

/** @returns {Rect} */
function viewportRect() {
  return { x: 0, y: 0, width: innerWidth, height: innerHeight };
}
