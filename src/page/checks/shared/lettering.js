// Letters that are in no text node, and text that a pseudo-element gives another colour.

/** What a rule must say for its pseudo-element to draw words, or to change their colour. */
const LETTERING = [
  { pseudo: /::?(before|after)\b/g, says: /content: (?:[^;]*(?:attr|counters?|var)\(|[^;]*"[^";]*[\p{L}\p{N}])/u },
  { pseudo: /::?(first-line|first-letter|marker)\b/g, says: /color|font/ },
];
/** The selectors of the elements that each sheet letters. @type {WeakMap<CSSStyleSheet, {size: number, hosts: string[]}>} */
const letteredHosts = new WeakMap();
/** @type {WeakMap<Scene, Traits[]>} */
const letteredCache = new WeakMap();
/** @type {WeakMap<Scene, Run[]>} */
const drawnRunsCache = new WeakMap();

/** What a form field shows. @param {Element} element */
function fieldText(element) {
  if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? '';
  if (element instanceof HTMLTextAreaElement) return element.value || element.placeholder;
  const showsValue =
    element instanceof HTMLInputElement &&
    /^(text|search|email|tel|url|number|button|submit|reset)$/.test(element.type);
  return showsValue ? element.value || element.placeholder : '';
}

/** Whether the letters are drawn as pictures. @param {CSSStyleDeclaration} style */
function isIconFont({ fontFamily }) {
  return /icon|awesome|symbols|glyph|icomoon|fontello|feather/i.test(fontFamily.split(',')[0] ?? '');
}

/** @param {CSSStyleSheet | null} sheet @returns {string[]} */
function hostsIn(sheet) {
  if (!sheet) return [];
  /** @type {(rule: CSSRule) => string[]} */
  const ofRule = rule => {
    if (rule instanceof CSSImportRule) return hostsIn(rule.styleSheet);
    const inner =
      rule instanceof CSSGroupingRule || rule instanceof CSSStyleRule ? [...rule.cssRules].flatMap(ofRule) : [];
    if (!(rule instanceof CSSStyleRule)) return inner;
    const { selectorText } = rule;
    if (!LETTERING.some(({ pseudo, says }) => selectorText.search(pseudo) >= 0 && says.test(rule.style.cssText)))
      return inner;
    const host = LETTERING.reduce((rest, it) => rest.replace(it.pseudo, ':is(*)'), selectorText);
    // These mean something else outside their own sheet.
    return [...inner, /&|::|:host|:scope/.test(host) ? '*' : host];
  };
  try {
    const size = sheet.cssRules.length;
    const known = letteredHosts.get(sheet);
    const hosts = known?.size === size ? known.hosts : [...sheet.cssRules].flatMap(ofRule);
    letteredHosts.set(sheet, { size, hosts });
    return hosts;
  } catch {
    // A sheet from a file or another origin cannot be read.
    return ['*'];
  }
}

/**
 * The elements in and around a scene that may have such a pseudo-element. To ask each for its styles is slow.
 * @param {Scene} scene
 */
function letteredIn(scene) {
  const known = letteredCache.get(scene);
  if (known) return known;
  const sheets = [...roots].flatMap(root => [...root.styleSheets, ...root.adoptedStyleSheets]);
  const selector = [...new Set(sheets.flatMap(hostsIn))].join(', ');
  /** @type {Set<Traits>} */
  const near = new Set();
  for (const { traits } of selector ? [...scene.boxes, ...scene.runs] : [])
    for (let at = /** @type {Traits | null} */ (traits); at && !near.has(at); at = at.parent) near.add(at);
  const lettered = [...near].filter(it => it.element.matches(selector));
  letteredCache.set(scene, lettered);
  return lettered;
}

/** The values of fields, and the words of `::before`, `::after` and `::marker`. Their places are estimates. @param {Scene} scene */
function drawnRuns(scene) {
  const runs = drawnRunsCache.get(scene) ?? [
    ...scene.boxes.flatMap(fieldRun),
    ...letteredIn(scene).flatMap(host => [...PSEUDOS, '::marker'].flatMap(it => generatedRun(host, it))),
  ];
  drawnRunsCache.set(scene, runs);
  return runs;
}

/** @param {Element} element @param {CSSStyleDeclaration} style @returns {Rect} */
function contentBoxOf(element, style) {
  return withoutEdges(element.getBoundingClientRect(), style, zoomOf(element));
}

/** What borders and padding leave of a box. @param {Rect} box @param {CSSStyleDeclaration} style @param {number} zoom */
function withoutEdges(box, style, zoom) {
  const [left = 0, top = 0, right = 0, bottom = 0] = ['left', 'top', 'right', 'bottom'].map(
    it => zoom * (pixelsOf(style, `padding-${it}`) + pixelsOf(style, `border-${it}-width`)),
  );
  return { x: box.x + left, y: box.y + top, width: box.width - left - right, height: box.height - top - bottom };
}

/** @param {CSSStyleDeclaration} style @param {string} property */
function pixelsOf(style, property) {
  return parseFloat(style.getPropertyValue(property)) || 0;
}

/**
 * The band of one line of text in a box.
 * @param {string} text
 * @param {Rect} box
 * @param {CSSStyleDeclaration} style
 * @param {number} zoom
 */
function bandIn(text, box, style, zoom) {
  const em = zoom * parseFloat(style.fontSize);
  const width = Math.min(box.width, zoom * typedWidth(text, style));
  const isAtRight = style.textAlign === 'right' || style.textAlign === (style.direction === 'rtl' ? 'start' : 'end');
  const x = box.x + (box.width - width) * (style.textAlign === 'center' ? 0.5 : Number(isAtRight));
  return { x, y: centreOf(box).y - 0.4 * em, width, height: 0.8 * em };
}

/** @param {CSSStyleDeclaration} style */
function lineHeightOf(style) {
  return parseFloat(style.lineHeight) || 1.2 * parseFloat(style.fontSize);
}

/** @param {Box} box @returns {Run[]} */
function fieldRun({ element, traits }) {
  const text = 'value' in element && element.value ? fieldText(element).trim().split('\n')[0] : '';
  if (!text || (element instanceof HTMLSelectElement && (element.multiple || element.size > 1))) return [];
  const { style } = traits;
  const zoom = zoomOf(element);
  const box = contentBoxOf(element, style);
  if (element instanceof HTMLTextAreaElement) box.height = Math.min(box.height, zoom * lineHeightOf(style));
  const lines = [bandIn(text, box, style, zoom)];
  return [{ node: new Text(text), element, traits, em: zoom * parseFloat(style.fontSize), lines, isNew: false }];
}

/** The words of a computed `content`, with N for a counter. @param {string} content */
function generatedText(content) {
  const parts = content.matchAll(/\/.*|(counters?|url|[\w-]*gradient)\((?:"[^"]*"|[^)])*\)|"((?:\\.|[^"\\])*)"/g);
  const pieces = [...parts].map(([, call, text = '']) => (call?.startsWith('counter') ? 'N' : text));
  return pieces.join('').replace(/\\([\da-f]{1,6} ?|.)/g, (_, it) => (/^[\da-f]/.test(it) ? ' ' : it));
}

/** @param {Traits} host @param {string} pseudo @returns {Run[]} */
function generatedRun(host, pseudo) {
  const { element } = host;
  const isMarker = pseudo === '::marker';
  if (isMarker && !host.style.display.includes('list-item')) return [];
  const style = getComputedStyle(element, pseudo);
  const isNumbered = isMarker && /decimal|roman|alpha|latin/.test(host.style.listStyleType);
  const text = style.content === 'normal' && isNumbered ? 'N.' : generatedText(style.content).trim();
  // A single letter is mostly an icon.
  if (!/\p{L}{2}|\p{N}|^N/u.test(text) || isIconFont(style) || host.turned || host.vertical) return [];
  const alpha = host.alpha * Number(style.opacity);
  const traits = { ...host, style, alpha, parent: host, turned: isTurned(style) };
  const zoom = zoomOf(element);
  const em = zoom * parseFloat(style.fontSize);
  if (style.display === 'none' || em < 4 || !isDrawn(traits) || isCutAway(style, style.position === 'absolute'))
    return [];
  const width = zoom * typedWidth(text, style);
  const box = /absolute|fixed/.test(style.position) ? placedBox(host, style) : flowBox(host, style, pseudo, width);
  if (!(box.width > 2 && box.height > 2) || pixelsOf(style, 'text-indent') < -99) return [];
  return [{ node: new Text(text), element, traits, em, lines: [bandIn(text, box, style, zoom)], isNew: false, pseudo }];
}

/** The first line of a positioned pseudo-element. @param {Traits} host @param {CSSStyleDeclaration} style */
function placedBox(host, style) {
  let around = host;
  while (around.parent && around.style.position === 'static' && !containsFixed(around.style)) around = around.parent;
  const origin = style.position === 'fixed' ? viewportRect() : around.element.getBoundingClientRect();
  const zoom = zoomOf(host.element);
  const px = (/** @type {string} */ property) => zoom * pixelsOf(style, property);
  const { e, f } = new DOMMatrix(style.transform);
  const size = { width: px('width'), height: px('height') };
  const x = origin.x + around.element.clientLeft + px('left') + px('margin-left') + e * zoom;
  const y = origin.y + around.element.clientTop + px('top') + px('margin-top') + f * zoom;
  const box = { ...withoutEdges({ x, y, ...size }, style, zoom), ...(style.boxSizing === 'border-box' ? {} : size) };
  return /flex|grid/.test(style.display) ? box : { ...box, height: Math.min(box.height, zoom * lineHeightOf(style)) };
}

/**
 * The line of a pseudo-element that is in the flow: beside the element's own content, or else at its edge.
 * @param {Traits} host
 * @param {CSSStyleDeclaration} style
 * @param {string} pseudo
 * @param {number} width
 */
function flowBox({ element, style: around }, style, pseudo, width) {
  const zoom = zoomOf(element);
  const isAfter = pseudo === '::after';
  const isLeft = isAfter === (around.direction === 'rtl');
  const box = contentBoxOf(element, around);
  const gap = (/** @type {string} */ side) =>
    zoom * (pixelsOf(style, `padding-${side}`) + pixelsOf(style, `margin-${side}`));
  const height = zoom * lineHeightOf(style);
  const y = isAfter ? bottomOf(box) - gap('bottom') - height : box.y + gap('top');
  if (pseudo === '::marker' && around.listStylePosition === 'outside')
    return { x: isLeft ? box.x - width - 0.2 * height : rightOf(box), y, width, height };
  textRange.selectNodeContents(element);
  const content = [...textRange.getClientRects()].filter(areaOf).at(isAfter ? -1 : 0);
  const isUnbroken = style.getPropertyValue('text-wrap-mode') === 'nowrap';
  if (content && /^inline/.test(style.display)) {
    const x = isLeft ? content.x - gap('right') - width : content.right + gap('left');
    if (isUnbroken || (x >= box.x - 2 && x + width <= rightOf(box) + 2))
      return { x, y: content.y, width, height: content.height };
  }
  const room = box.width - gap('left') - gap('right');
  return { x: box.x + gap('left'), y, width: isUnbroken ? Math.max(room, width) : room, height };
}

/**
 * A scene's runs, split where `::first-line`, `::first-letter` or a highlight sets the colour.
 * @param {Scene} scene
 * @returns {Run[]}
 */
function recolouredRuns(scene) {
  const blocks = letteredIn(scene).filter(it => !/^(inline|contents)$|flex|grid/.test(it.style.display));
  const runOf = (/** @type {Node | null} */ node) => scene.runs.find(it => it.node === node);
  const starts = blocks.flatMap(host =>
    ['::first-line', '::first-letter'].flatMap(pseudo => {
      const colour = getComputedStyle(host.element, pseudo).webkitTextFillColor;
      const first = colour !== host.style.webkitTextFillColor && runOf(firstTextOf(host.element));
      return first ? [{ host, pseudo, colour, first }] : [];
    }),
  );
  const highlighted = highlightsIn(scene);
  if (!starts.length && !highlighted.size) return scene.runs;
  return scene.runs.flatMap(run => {
    // An element inside the block may set a colour of its own.
    const own = starts.filter(
      ({ host }) => holds(host.element, run.element) && host.style.color === run.traits.style.color,
    );
    const letter = own.find(it => it.pseudo === '::first-letter' && it.first === run);
    const end = /^\P{L}{0,9}?[\p{L}\p{N}]|$/u.exec(run.node.data.trimStart())?.[0].length ?? 0;
    const start = run.node.data.search(/\S/);
    const spans = [...(letter ? [{ ...letter, start, end: start + end }] : []), ...(highlighted.get(run) ?? [])];
    const line = own.find(it => it.pseudo === '::first-line');
    const top = line?.first.lines.reduce((least, it, i) => (i < 2 && it.height < least.height ? it : least));
    return splitAt(run, spans).flatMap(part => {
      if (!line || !top || part.pseudo) return [part];
      const [across, thickness] = /** @type {['x', 'width'] | ['y', 'height']} */ (
        run.traits.vertical ? ['x', 'width'] : ['y', 'height']
      );
      const isFirst = (/** @type {Rect} */ it) =>
        Math.abs(centreOf(it)[across] - centreOf(top)[across]) < top[thickness] / 2;
      return [
        { ...part, lines: part.lines.filter(isFirst), pseudo: line.pseudo, colour: line.colour },
        { ...part, lines: part.lines.filter(it => !isFirst(it)) },
      ];
    });
  });
}

/** @param {Element} element */
function firstTextOf(element) {
  const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  while (texts.nextNode())
    if (/\S/.test(texts.currentNode.nodeValue ?? '') && entries.has(texts.currentNode)) return texts.currentNode;
  return null;
}

/** The stretches of each run that a custom highlight or the selection colours, the topmost last. @param {Scene} scene */
function highlightsIn({ runs }) {
  /** @type {Map<Run, Span[]>} */
  const found = new Map();
  const layers = [...CSS.highlights]
    .sort((a, b) => a[1].priority - b[1].priority)
    .map(([name, ranges]) => ({ pseudo: `::highlight(${CSS.escape(name)})`, ranges: [...ranges] }));
  const selection = getSelection();
  if (selection?.type === 'Range') layers.push({ pseudo: '::selection', ranges: [selection.getRangeAt(0)] });
  const byNode = new Map(layers.length ? runs.map(it => [/** @type {Node} */ (it.node), it]) : []);
  for (const { pseudo, ranges } of layers) {
    for (const { startContainer, startOffset, endContainer, endOffset } of ranges) {
      const isInOne = startContainer === endContainer && startContainer instanceof Text;
      try {
        if (!isInOne) textRange.setStart(startContainer, startOffset);
        if (!isInOne) textRange.setEnd(endContainer, endOffset);
      } catch {
        // A static range does not follow changes to its text.
        continue;
      }
      for (const run of isInOne ? [byNode.get(startContainer)] : runs.filter(it => textRange.intersectsNode(it.node))) {
        if (!run) continue;
        const start = run.node === startContainer ? startOffset : 0;
        const end = Math.min(run.node.length, run.node === endContainer ? endOffset : Infinity);
        const span = { start, end, pseudo, colour: getComputedStyle(run.element, pseudo).color };
        if (start < end && span.colour !== run.traits.style.color) found.set(run, [...(found.get(run) ?? []), span]);
      }
    }
  }
  return found;
}

/** @param {Run} run @param {Span[]} spans @returns {Run[]} */
function splitAt(run, spans) {
  if (!spans.length) return [run];
  const cuts = [...new Set([0, run.node.length, ...spans.flatMap(it => [it.start, it.end])])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index] ?? 0;
    const { pseudo, colour } = spans.findLast(it => it.start <= start && it.end >= end) ?? {};
    const lines = letterBands(run.node, run.em, start, end, run.traits.vertical);
    return { ...run, node: new Text(run.node.data.slice(start, end)), lines, pseudo, colour };
  });
}

/**
 * Whether an element draws the placeholder of an empty field: it says so, or its text at the point lies on one.
 * @param {Element} element
 * @param {{x: number, y: number}} point
 * @param {Scene} scene
 */
function isFieldHint(element, point, { boxes }) {
  const FIELDS = 'input, textarea, select, [contenteditable], [role=combobox], [role=textbox], [aria-haspopup=listbox]';
  let around = element;
  let isNamed = false;
  for (let depth = 0; depth < 3 && around !== document.body; depth += 1) {
    const stated = around.getAttribute('data-placeholder') ?? around.getAttribute('aria-placeholder');
    // An editor keeps the attribute when it has content of its own.
    if (stated !== null && ['', stated.trim()].includes(excerptOf(around))) return true;
    isNamed ||= stated === '' || (depth < 2 && /placeholder/i.test(around.className) && !around.querySelector(FIELDS));
    if (isNamed && (around.matches(FIELDS) || around.querySelector(FIELDS))) return true;
    around = parentOf(around) ?? around;
  }
  const isEmpty = (/** @type {Element} */ it) =>
    it.matches('textarea, select, input:not([type=checkbox], [type=radio], [type=file])')
      ? !(/** @type {HTMLInputElement} */ (it).value)
      : it.matches('[contenteditable]') && !excerptOf(it);
  return (
    (isNamed && within(element, FIELDS) !== null) ||
    boxes.some(it => hasPoint(it.rect, point) && holds(around, it.element) && isEmpty(it.element))
  );
}
