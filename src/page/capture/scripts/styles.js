// Styles laid over the page's own. They live in one adopted sheet, which no content security policy blocks,
// and in a layer, where `!important` outranks the page's.

const MARK = 'data-assize';
/** A frame is visited twice, and the second visit's marks must not be taken for the first's. */
const MARK_PREFIX = `m${Math.floor(Math.random() * 1e9)}-`;
const sheet = new CSSStyleSheet();
/** The document and each shadow root seen so far. @type {Set<Document | ShadowRoot>} */
const roots = new Set();
/** The mark that stands for each block of declarations. @type {Map<string, string>} */
const marks = new Map();
/** What is painted over in grey, as one selector. */
let masks = '';

/** @param {string} selector @param {string} declarations separated by semicolons */
function addRule(selector, declarations) {
  const important = declarations
    .split(';')
    .map(it => `${it} !important`)
    .join(';');
  sheet.insertRule(`@layer assize { ${selector} { ${important} } }`, sheet.cssRules.length);
}

/** @param {Document | ShadowRoot} root */
function adopt(root) {
  if (!root.adoptedStyleSheets.includes(sheet)) root.adoptedStyleSheets = [...root.adoptedStyleSheets, sheet];
}

/**
 * Gives the element these declarations, or with `on` false takes them back.
 * @param {Element} element
 * @param {string} declarations
 */
function impose(element, declarations, on = true, pseudo = '') {
  let mark = marks.get(pseudo + declarations);
  if (!mark) {
    mark = MARK_PREFIX + marks.size;
    marks.set(pseudo + declarations, mark);
    addRule(`[${MARK}~="${mark}"]${pseudo}`, declarations);
  }
  const present = element.getAttribute(MARK)?.split(' ') ?? [];
  if (present.includes(mark) === on) return;
  const wanted = on ? [...present, mark] : present.filter(it => it !== mark);
  if (wanted.length) element.setAttribute(MARK, wanted.join(' '));
  else element.removeAttribute(MARK);
}

/** Removes what matches `hide` and paints over what matches `mask`. @param {string[]} hide @param {string[]} mask */
function conceal(hide, mask) {
  for (const selector of hide) addRule(selector, 'display: none');
  for (const selector of mask) {
    addRule(
      selector,
      'background: gray; color: transparent; filter: contrast(0); clip-path: inset(0); transition: none',
    );
  }
  masks = mask.join(', ');
}

/** Those of the selectors that are not valid CSS. @param {string[]} selectors */
function invalidSelectors(selectors) {
  return selectors.filter(selector => {
    try {
      document.createDocumentFragment().querySelector(selector);
      return false;
    } catch {
      return true;
    }
  });
}

/** Those of the selectors that match something. @param {string[]} selectors */
function matchedSelectors(selectors) {
  return selectors.filter(selector => findAll(selector).length > 0);
}
