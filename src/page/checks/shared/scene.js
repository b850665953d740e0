// What one view shows: its texts and boxes, and how each is clipped, faded and layered.

const EVERYWHERE = { x: -1e9, y: -1e9, width: 2e9, height: 2e9 };
const CONTROLS = `a[href], button, input:not([type=hidden]), select, textarea, summary, [onclick], ${[
  'button',
  'link',
  'checkbox',
  'radio',
  'switch',
  'tab',
  'menuitem',
  'option',
  'slider',
]
  .map(role => `[role=${role}]`)
  .join(', ')}`;
/** For the present view. @type {Map<Element, Traits>} */
const traitsCache = new Map();
/**
 * The ids of what names a disabled control, as of one version of the document.
 * @type {{version: number, ids: Set<string>}}
 */
let disabledLabels = { version: -1, ids: new Set() };

/** @param {Rect} rect */
function rightOf(rect) {
  return rect.x + rect.width;
}

/** @param {Rect} rect */
function bottomOf(rect) {
  return rect.y + rect.height;
}

/** @param {Rect} rect */
function centreOf(rect) {
  return { x: rect.x + rect.width / 2, y: rect.y + rect.height / 2 };
}

/** @param {Rect} rect @param {{x: number, y: number}} point */
function hasPoint(rect, { x, y }) {
  return x >= rect.x && x < rightOf(rect) && y >= rect.y && y < bottomOf(rect);
}

/** A DOMRect's fields are slow to read and do not spread. @param {Rect} rect @returns {Rect} */
function plainRect({ x, y, width, height }) {
  return { x, y, width, height };
}

/** @param {Element} element @returns {Traits} */
function traitsOf(element) {
  const known = traitsCache.get(element);
  if (known) return known;
  const above = parentOf(element);
  const parent = above && traitsOf(above);
  const style = getComputedStyle(element);
  const isOutOfFlow = survey.floating.has(element) || survey.fixed.has(element);
  const container = isOutOfFlow ? containerOf(element) : above;
  const outer = container && traitsOf(container).inner;
  const inner = survey.ports.has(element) ? clipOf(element, style, outer) : outer;
  const isPinhole = inner !== outer && inner !== null && Math.min(inner.rect.width, inner.rect.height) <= 2;
  const traits = {
    element,
    style,
    parent,
    outer,
    inner,
    alpha: (parent?.alpha ?? 1) * Number(style.opacity),
    unseen:
      parent?.unseen ||
      isPinhole ||
      setAside.has(element) ||
      (masks !== '' && element.matches(masks)) ||
      isCutAway(style, isOutOfFlow),
    turned: parent?.turned || (style.display !== 'inline' && isTurned(style)),
    vertical: style.writingMode !== 'horizontal-tb',
    layer: isOutOfFlow && !container ? element : (parent?.layer ?? null),
  };
  traitsCache.set(element, traits);
  return traits;
}

/** @param {CSSStyleDeclaration} style @param {boolean} isOutOfFlow */
function isCutAway(style, isOutOfFlow) {
  if (/^(inset\((50|100)%|circle\(0(px|%))/.test(style.clipPath)) return true;
  const [top = 0, right = 9, bottom = 9, left = 0] = isOutOfFlow
    ? (style
        .getPropertyValue('clip')
        .match(/[\d.]+|auto/g)
        ?.map(Number) ?? [])
    : [];
  return right - left <= 2 || bottom - top <= 2;
}

/** @param {CSSStyleDeclaration} style */
function isTurned({ transform, rotate }) {
  if (rotate !== 'none' && parseFloat(rotate) !== 0) return true;
  const matrix = transform === 'none' ? null : new DOMMatrix(transform);
  return matrix !== null && (Math.abs(matrix.b) + Math.abs(matrix.c) > 0.02 || matrix.a < 0);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Clip | null} next @returns {Clip | null} */
function clipOf(element, style, next) {
  if (element === document.documentElement || element === overflowSource() || !(element instanceof HTMLElement))
    return next;
  if (/^(inline|contents|table-row.*)$/.test(style.display)) return next;
  const box = clientBox(element);
  const [across, down] = [style.overflowX, style.overflowY].map(it => (it === 'visible' ? EVERYWHERE : box));
  const rect = { x: across?.x ?? 0, width: across?.width ?? 0, y: down?.y ?? 0, height: down?.height ?? 0 };
  return { element, rect, left: intersection(rect, next?.left ?? EVERYWHERE), next };
}

/** What clipping leaves of a rectangle. @param {Rect} rect @param {Clip | null} clip */
function unclipped(rect, clip) {
  return clip ? intersection(rect, clip.left) : rect;
}

/**
 * The bands that the letters of a stretch of text fill, from the capitals' tops to just under the baseline.
 * @param {Text} node
 * @param {number} size
 */
function letterBands(node, size, start = node.data.search(/\S/), end = node.data.trimEnd().length, vertical = false) {
  textRange.setStart(node, Math.max(0, start));
  textRange.setEnd(node, end);
  const bands = [];
  for (const { x, y, width, height } of textRange.getClientRects()) {
    const em = Math.min(size, vertical ? width : height);
    if (em <= 0 || (vertical ? height : width) < 1) continue;
    if (vertical) bands.push({ x: x + width / 2 - 0.4 * em, width: 0.8 * em, y, height });
    else bands.push({ x, width, y: y + height / 2 - 0.38 * em, height: 0.8 * em });
  }
  return bands;
}

/** A run's lines without the spaces that `white-space` keeps, which take room and show nothing. @param {Run} run */
function inkedLines({ node, em, lines, traits }) {
  if (traits.style.getPropertyValue('white-space-collapse') === 'collapse' || node.length > 20_000) return lines;
  return [...node.data.matchAll(/\S+/g)].flatMap(word =>
    letterBands(node, em, word.index, word.index + word[0].length, traits.vertical),
  );
}

/** A rectangle as it would be if the run's lines went across. @param {Rect} rect @param {Run} run @returns {Rect} */
function levelled(rect, { traits }) {
  return traits.vertical ? { x: rect.y, y: rect.x, width: rect.height, height: rect.width } : rect;
}

/** Whether there is more to a run than punctuation and symbols. @param {Run} run */
function hasWords({ node }) {
  return /[\p{L}\p{N}]/u.test(node.data);
}

/** @param {Traits} traits */
function isDrawn({ element, style, alpha, unseen }) {
  return (
    !unseen &&
    alpha > 0.02 &&
    style.visibility === 'visible' &&
    (element.checkVisibility() || style.display === 'contents')
  );
}

/** @param {Rect} client @returns {Scene} */
function sceneIn(client) {
  traitsCache.clear();
  /** @type {Scene} */
  const scene = { client, runs: [], boxes: [], ghosts: [] };
  for (const entry of entriesNear(client)) {
    const { node } = entry;
    const element = node instanceof Text ? parentOf(node) : node;
    const traits = element && traitsOf(element);
    if (!traits || (montage && !mounted.some(it => holds(it, element)))) continue;
    if (!isDrawn(traits)) {
      const isGhost =
        node === element && traits.alpha <= 0.02 && (survey.floating.has(element) || survey.fixed.has(element));
      if (isGhost)
        scene.ghosts.push({ element, traits, rect: plainRect(element.getBoundingClientRect()), isNew: false });
      continue;
    }
    const content = node instanceof Text ? node.data : (node.getAttribute('src') ?? '');
    const isNew = entry.seen !== content;
    entry.seen = content;
    if (node instanceof Text) {
      const em = parseFloat(traits.style.fontSize) * zoomOf(element);
      const lines = em >= 4 ? letterBands(node, em, undefined, undefined, traits.vertical) : [];
      if (lines.length) scene.runs.push({ node, element, traits, em, lines, isNew });
    } else {
      scene.boxes.push({ element, traits, rect: plainRect(element.getBoundingClientRect()), isNew });
    }
  }
  return scene;
}

/** Whether some of the rectangle is where a visitor can scroll to. @param {Rect} rect @param {Clip | null} clip */
function isReachable(rect, clip) {
  let rest = rect;
  for (let at = clip; at && areaOf(rest); at = at.next) {
    if (isScroller(at.element)) return areaOf(intersection(rest, extentOf(surfaceAt(portId(at.element))))) > 0;
    rest = intersection(rest, at.rect);
  }
  return areaOf(intersection(rest, extentOf(surfaceAt(0)))) > 0;
}

/** @param {Element} element */
function isDisabled(element) {
  if (within(element, ':disabled, [aria-disabled=true], [inert], .disabled')) return true;
  if (
    /** @type {HTMLLabelElement | null} */ (within(element, 'label'))?.control?.matches(
      ':disabled, [aria-disabled=true]',
    )
  )
    return true;
  if (disabledLabels.version !== survey.version) {
    const ids = findAll('[aria-labelledby]:is(:disabled, [aria-disabled=true])').flatMap(
      it => it.getAttribute('aria-labelledby')?.split(/\s+/) ?? [],
    );
    disabledLabels = { version: survey.version, ids: new Set(ids) };
  }
  return disabledLabels.ids.has(within(element, '[id]')?.id ?? ' ');
}

/** The nearest element that lays out the text in lines. @param {Traits} traits */
function blockOf(traits) {
  let at = traits;
  while (at.parent && /^(inline|contents)$/.test(at.style.display)) at = at.parent;
  return at;
}

/** Where a control is aimed at: for an inline one, its longest line or the picture in it. @param {Box} box */
function tapArea({ element, rect, traits }) {
  if (traits.style.display !== 'inline') return rect;
  const pictures = [...element.children].filter(
    it => it.matches(PICTURES) || getComputedStyle(it).display !== 'inline',
  );
  const parts = [...element.getClientRects(), ...pictures.map(it => it.getBoundingClientRect())];
  return plainRect(parts.reduce((largest, it) => (areaOf(it) > areaOf(largest) ? it : largest), parts[0] ?? rect));
}
