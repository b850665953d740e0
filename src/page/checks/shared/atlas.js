// Where each text and box is, so that a view costs what it shows and not what the document holds.

const BAND = 512;
/** How far something may move unnoticed, and how far beyond a view its neighbours are looked for. */
const MARGIN = 64;
/** An element with more descendants is not filed again for each change to its attributes. */
const LARGE = 2000;

/** @typedef {{node: Text | Element, top: number, bottom: number, seen?: string}} Entry */
/**
 * What moves as one: the page, or the content of a scroller or a pinned element.
 * @typedef {{anchor: Element, height: number, top: number, bottom: number, bands: Map<number, Entry[]>}} Sheet
 */

/** @type {Map<Element, Sheet>} */
const atlas = new Map();
/** An entry that is in a band and not here is out of date. @type {WeakMap<Node, Entry>} */
const entries = new WeakMap();
/** Large elements whose attributes change, as those of a page that a script moves do. @type {WeakSet<Element>} */
const restyled = new WeakSet();
/** @type {Set<Element>} */
const unfiled = new Set();
const changes = new MutationObserver(noteUnfiled);
const textRange = document.createRange();

/** @param {MutationRecord[]} records */
function noteUnfiled(records) {
  for (const { target, type, attributeName } of records) {
    const element = target instanceof Element ? target : target instanceof ShadowRoot ? target.host : parentOf(target);
    if (!element || attributeName === MARK) continue;
    if (type === 'attributes') {
      if (restyled.has(element)) continue;
      if (element.getElementsByTagName('*').item(LARGE)) restyled.add(element);
    }
    unfiled.add(element);
  }
}

/** @param {Element} anchor */
function originOf(anchor) {
  return anchor === document.documentElement ? -scrollY : anchor.getBoundingClientRect().y - anchor.scrollTop * zoomOf(anchor);
}

/** @param {Element} element */
function isAnchor(element) {
  return (
    element === document.documentElement ||
    restyled.has(element) ||
    survey.fixed.has(element) ||
    survey.sticky.has(element) ||
    isScroller(element)
  );
}

/** The nodes that are rendered directly in an element. @param {Element} element @returns {Iterable<Node>} */
function renderedIn(element) {
  if (element instanceof HTMLSlotElement && element.assignedNodes().length) return element.assignedNodes();
  if (element instanceof HTMLDetailsElement && !element.open) return element.querySelectorAll(':scope > summary');
  return element.matches('textarea, select, canvas, video, audio, iframe, object, noscript')
    ? []
    : (element.shadowRoot ?? element).childNodes;
}

/** @param {Element} anchor */
function openSheet(anchor) {
  const sheet = atlas.get(anchor) ?? {
    anchor,
    height: anchor.scrollHeight,
    top: Infinity,
    bottom: -Infinity,
    bands: new Map(),
  };
  atlas.set(anchor, sheet);
  return { sheet, origin: originOf(anchor) };
}

/** @param {Text | Element} node @param {Rect} rect @param {{sheet: Sheet, origin: number}} on */
function fileNode(node, rect, { sheet, origin }) {
  if (!rect.width && !rect.height) return;
  const old = entries.get(node);
  const entry = { ...old, node, top: rect.y - origin, bottom: rect.y + rect.height - origin };
  entries.set(node, entry);
  sheet.top = Math.min(sheet.top, entry.top);
  sheet.bottom = Math.max(sheet.bottom, entry.bottom);
  const first = Math.floor(entry.top / BAND);
  // No capture reaches further, and a virtual list's spacer may be millions of pixels tall.
  const last = Math.min(Math.floor(entry.bottom / BAND), first + 4096);
  for (let band = first; band <= last; band += 1) {
    if (!sheet.bands.get(band)?.push(entry)) sheet.bands.set(band, [entry]);
  }
}

/** @param {Element} root */
function fileTree(root) {
  let anchor = parentOf(root) ?? root;
  while (!isAnchor(anchor)) anchor = parentOf(anchor) ?? document.documentElement;
  const stack = [{ element: root, on: openSheet(anchor) }];
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { element } = item;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none') continue;
    const on = isAnchor(element) ? openSheet(element) : item.on;
    const isMarkup =
      display === 'inline' && element.firstChild && !element.matches(CONTROLS) && !(element instanceof SVGSVGElement);
    if (!isMarkup)
      fileNode(
        element,
        element.getBoundingClientRect(),
        isScroller(element) && !survey.fixed.has(element) ? item.on : on,
      );
    if (display !== 'inline' && style.contentVisibility === 'hidden') continue;
    const children = [];
    for (const node of renderedIn(element)) {
      if (node instanceof Element) children.push({ element: node, on });
      if (!(node instanceof Text) || !/\S/.test(node.data)) continue;
      textRange.selectNodeContents(node);
      fileNode(node, textRange.getBoundingClientRect(), on);
    }
    for (const child of children.reverse()) stack.push(child);
  }
}

/** Files what has changed since the last view. */
function updateAtlas() {
  noteUnfiled(changes.takeRecords());
  for (const root of roots)
    changes.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
  if (!atlas.size) unfiled.add(document.documentElement);
  for (const { anchor, height } of [...atlas.values()]) {
    if (anchor.isConnected && anchor.scrollHeight === height) continue;
    atlas.delete(anchor);
    unfiled.add(anchor);
  }
  for (const element of unfiled) {
    let around = parentOf(element);
    while (around && !unfiled.has(around)) around = parentOf(around);
    if (!around && element.isConnected) fileTree(element);
  }
  unfiled.clear();
}

/** The entries at the height of a view, from the top down. @param {Rect} client */
function entriesNear(client) {
  updateAtlas();
  /** @type {Set<Entry>} */
  const near = new Set();
  for (const sheet of atlas.values()) {
    const top = client.y - MARGIN - originOf(sheet.anchor);
    const bottom = top + client.height + 2 * MARGIN;
    if (sheet.top > bottom || sheet.bottom < top) continue;
    for (let band = Math.floor(top / BAND); band * BAND <= bottom; band += 1) {
      const current = (sheet.bands.get(band) ?? []).filter(it => entries.get(it.node) === it && it.node.isConnected);
      sheet.bands.set(band, current);
      for (const entry of current) if (entry.bottom >= top && entry.top <= bottom) near.add(entry);
    }
  }
  return near;
}
