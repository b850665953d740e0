// How a message names an element: by its words and a class, so that a shift of the page changes no message.

/** Classes that come and go, and those that are no name to search for. */
const PASSING_CLASS =
  /^(active|current|selected|show|open|collapsed|focus(ed)?|hover|visible|loaded|animated|(is|has|aos|ng)-.*)$|[^\p{L}\p{N}_-]/u;

/** @param {string} text */
function quoted(text) {
  const plain = [...withoutOrigin(text.trim().slice(0, 400)).replace(/\s+/g, ' ')];
  return `"${plain.length > 40 ? `${plain.slice(0, 39).join('')}…` : plain.join('')}"`.toWellFormed();
}

/** The start of an element's text, without reading all of it. @param {Element} element */
function excerptOf(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  let text = '';
  while (text.trim().length <= 40 && texts.nextNode())
    if (!texts.currentNode.parentElement?.matches('script, style')) text += texts.currentNode.nodeValue;
  return text.trim().slice(0, 100);
}

/** Up to two classes, or else an id that no script has numbered. @param {Element} element */
function marksOf(element) {
  const classes = [...element.classList].filter(it => !PASSING_CLASS.test(it));
  // `btn-link` says all that `btn` does.
  const telling = classes.filter(it => !classes.some(other => other.startsWith(`${it}-`))).slice(0, 2);
  const id = element.getAttribute('id') ?? '';
  if (telling.length) return telling.map(it => `.${it.slice(0, 40)}`).join('');
  return /^[\p{L}_-]{1,40}$/u.test(id) ? `#${id}` : '';
}

/** Such as `a.btn-link`, or `.card p` for an element with no class of its own. @param {Element} element */
function styleNameOf(element) {
  const own = marksOf(element);
  for (let at = parentOf(element); at && at !== document.body && !own; at = parentOf(at)) {
    const around = marksOf(at);
    if (around) return `${around} ${element.localName}`;
  }
  return element.localName + own;
}

/** Such as `"Read more" in a.btn-link`. @param {Element} element */
function wordsAndNameOf(element, words = excerptOf(element) || fieldText(element)) {
  const stated = ['aria-label', 'alt', 'title', 'name'].map(it => element.getAttribute(it)?.trim());
  const text = words || stated.find(Boolean);
  if (text) return `${quoted(text)} in ${styleNameOf(element)}`;
  const icon = element.firstElementChild;
  return styleNameOf(element) + (icon && marksOf(icon) ? ` with ${styleNameOf(icon)}` : '');
}

/** @param {Run} run */
function runName({ element, node, pseudo = '' }) {
  return wordsAndNameOf(element, node.data) + pseudo;
}
