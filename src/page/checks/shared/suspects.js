// Fills the atlas for a probe. Most of a long page is lines of text in boxes that touch nothing, which cannot fail.

/** The document down to its plain boxes, until a query or a script changes it. @type {{key: string, parts: Part[]}} */
let outline = { key: '', parts: [] };

/** Whether an element's lines are far enough apart, and start in its box. @param {CSSStyleDeclaration} style */
function hasRoomyLines({ lineHeight, fontSize, textIndent }) {
  return !(parseFloat(lineHeight) < parseFloat(fontSize)) && !textIndent.startsWith('-');
}

/** Whether all in an element is words that stay in their lines. @param {Element} element @returns {boolean} */
function holdsOnlyWords(element) {
  if (element.shadowRoot || element.matches(`${MEDIA}, ${FORM_FIELDS}, slot, details`)) return false;
  for (let child = element.firstElementChild; child; child = child.nextElementSibling) {
    const style = getComputedStyle(child);
    if (style.display === 'none') continue;
    const isWords =
      style.display === 'inline' &&
      style.position === 'static' &&
      !style.margin.includes('-') &&
      parseFloat(style.paddingTop) < 4 &&
      hasRoomyLines(style);
    if (!isWords || !holdsOnlyWords(child)) return false;
  }
  return true;
}

/** In document order. @returns {Part[]} */
function outlineParts() {
  /** @type {Part[]} */
  const parts = [];
  /** @type {{node: Node, parent: Part | null}[]} */
  const stack = [{ node: document.documentElement, parent: null }];
  for (let item = stack.pop(); item; item = stack.pop()) {
    const { node, parent } = item;
    const index = parts.length;
    const place = { parent, index, last: index, rect: EVERYWHERE, room: EVERYWHERE, port: null };
    if (node instanceof Text && /\S/.test(node.data))
      parts.push({ ...place, node, isLeaf: true, isAlways: true, confines: false });
    if (!(node instanceof Element)) continue;
    const style = getComputedStyle(node);
    if (style.display === 'none' || (style.display !== 'inline' && style.contentVisibility === 'hidden')) continue;
    const isPlain = holdsOnlyWords(node) && hasRoomyLines(style);
    const isPainted = fillOf(style) > 0 || style.borderStyle !== 'none' || style.boxShadow !== 'none';
    const part = {
      ...place,
      node,
      isLeaf: isPlain || node instanceof SVGElement,
      isAlways: /^(inline|contents)$/.test(style.display) || node.matches(`${MEDIA}, ${CONTROLS}`),
      confines: survey.ports.has(node) || (isPainted && parent !== null && node !== document.body),
    };
    parts.push(part);
    if (!part.isLeaf) for (const child of [...renderedIn(node)].reverse()) stack.push({ node: child, parent: part });
  }
  for (const { parent, last } of parts.toReversed()) if (parent) parent.last = Math.max(parent.last, last);
  return parts;
}

/** Whether a probe scrolls through the element. @param {Element} element */
function isProbedPort(element) {
  return survey.ports.has(element) && element.clientHeight >= 100 && scrollAxes(element).y;
}

/** By how much a plain box's words overflow it, where it does not scroll to them. @param {Element} element */
function overrunOf(element) {
  const [x, y] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  return { x: x && isScroller(element) && scrollAxes(element).x ? 0 : x, y };
}

/**
 * Those that overflow, leave a box with an edge, meet another, or are where a bar may cover them.
 * @param {Part[]} parts
 * @returns {Map<Part, number>} how far down each may fail
 */
function suspectParts(parts) {
  const page = extentOf(surfaceAt(0));
  const middle = { x: 0, y: page.y + innerHeight, width: innerWidth, height: page.height - 2 * innerHeight };
  /** @type {Map<Part, number>} */
  const suspects = new Map();
  const shown = parts.filter(part => {
    const { node, parent } = part;
    if (node instanceof Text) textRange.selectNodeContents(node);
    const box = plainRect((node instanceof Text ? textRange : node).getBoundingClientRect());
    const { x, y } = part.isLeaf && !part.isAlways && node instanceof Element ? overrunOf(node) : { x: 0, y: 0 };
    part.rect = x || y ? { x: box.x - x, y: box.y - y, width: box.width + 2 * x, height: box.height + 2 * y } : box;
    const [room, port] = [parent?.room ?? middle, parent?.port ?? null];
    part.room = part.confines ? intersection(room, box) : room;
    const isFreed = node instanceof Element && (survey.fixed.has(node) || survey.floating.has(node));
    part.port = part.confines && node instanceof Element && isProbedPort(node) ? box : isFreed ? null : port;
    // It is for the views of its scroller.
    if (port && !isFreed && (box.y >= bottomOf(port) || bottomOf(box) <= port.y)) return false;
    if (part.isAlways || x > 1 || y > 1 || SIDES.some(side => excessOf(box, room, side) > 1))
      suspects.set(part, Infinity);
    return areaOf(part.rect) > 0;
  });
  /** @type {Part[]} */
  let open = [];
  for (const part of shown.sort((a, b) => a.rect.y - b.rect.y)) {
    open = open.filter(it => bottomOf(it.rect) > part.rect.y + 1);
    for (const other of open) {
      if (part.index < other.index ? other.index <= part.last : part.index <= other.last) continue;
      const shared = intersection(part.rect, other.rect);
      if (shared.width <= 1) continue;
      for (const it of [part, other]) suspects.set(it, Math.max(suspects.get(it) ?? -Infinity, bottomOf(shared)));
    }
    open.push(part);
  }
  return suspects;
}

/** @param {(rect: Rect) => boolean} isWanted */
function fileSuspects(isWanted) {
  const key = `${survey.version} ${surveyedQueries}`;
  if (outline.key !== key) outline = { key, parts: outlineParts() };
  changes.takeRecords();
  unfiled.clear();
  atlas.clear();
  const page = openSheet(document.documentElement);
  /** @type {Map<Element, typeof page>} */
  const sheets = new Map();
  /** The sheet of an element's content. @type {(element: Element | null) => typeof page} */
  const sheetIn = element => {
    if (!element) return page;
    const on = sheets.get(element) ?? (isAnchor(element) ? openSheet(element) : sheetIn(parentOf(element)));
    sheets.set(element, on);
    return on;
  };
  const suspects = [...suspectParts(outline.parts)].sort(([a], [b]) => a.index - b.index);
  for (const [{ node, isLeaf, rect }, bottom] of suspects) {
    if (!isWanted(rect)) continue;
    if (node instanceof Text) fileNode(node, rect, sheetIn(parentOf(node)));
    else if (isLeaf && bottom >= bottomOf(rect)) fileTree(node);
    else {
      fileNode(node, rect, sheetIn(isScroller(node) && !survey.fixed.has(node) ? parentOf(node) : node));
      if (isLeaf) fileWordsAbove(node, bottom, sheetIn(node));
    }
  }
}

/** @param {Element} plain @param {number} bottom @param {{sheet: Sheet, origin: number}} on */
function fileWordsAbove(plain, bottom, on) {
  const walker = document.createTreeWalker(plain, NodeFilter.SHOW_TEXT | NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (node instanceof Element && node.matches(CONTROLS)) fileNode(node, node.getBoundingClientRect(), on);
    if (!(node instanceof Text) || !/\S/.test(node.data)) continue;
    textRange.selectNodeContents(node);
    const rect = textRange.getBoundingClientRect();
    if (rect.height && rect.y > bottom) return;
    fileNode(node, rect, on);
  }
}
