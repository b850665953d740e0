// The page's side of a named state's steps.

/** The first match that a visitor can see. @param {string} selector */
function shownMatch(selector) {
  return findAll(selector).find(
    it => it.checkVisibility({ visibilityProperty: true }) && areaOf(it.getBoundingClientRect()) > 0,
  );
}

/** @param {string} selector */
function isPresent(selector) {
  resurvey();
  return shownMatch(selector) !== undefined;
}

/**
 * Scrolls to a match and finds a point where the pointer would reach it.
 * @param {string} selector
 * @returns {{point: number[]} | {obstacle: string}}
 */
function pointAt(selector) {
  resurvey();
  const element = shownMatch(selector);
  if (!element) return { obstacle: 'nothing visible matches it' };
  let obstacle = 'it cannot be scrolled into view';
  for (const block of /** @type {const} */ (['nearest', 'center'])) {
    element.scrollIntoView({ block, inline: 'nearest', behavior: 'instant' });
    for (const rect of element.getClientRects()) {
      const { x, y, width, height } = intersection(rect, viewportRect());
      const point = /** @type {[number, number]} */ ([x + width / 2, y + height / 2]);
      const top = /** @type {Document | ShadowRoot} */ (element.getRootNode()).elementFromPoint(...point);
      if (holds(element, top) || top?.closest('label')?.control === element) return { point };
      if (top) obstacle = `${selectorOf(top)} covers it`;
    }
  }
  return { obstacle };
}

/** Selects what a field holds, so that typing replaces it. @returns {boolean} whether the focus is in a field */
function selectField() {
  let field = document.activeElement;
  while (field?.shadowRoot?.activeElement) field = field.shadowRoot.activeElement;
  if (!field?.matches(':read-write')) return false;
  document.execCommand('selectAll');
  return true;
}

/** Keeps the page from hearing that the pointer has moved on. @returns {Element[]} what is hovered */
function holdPointer() {
  for (const device of ['mouse', 'pointer']) {
    for (const move of ['out', 'leave', 'over', 'enter', 'move'])
      addEventListener(device + move, event => event.stopImmediatePropagation(), true);
  }
  return findAll(':hover');
}
