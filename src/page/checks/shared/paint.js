// Colours, and what is painted over what. Hit tests are slow on a large page, so they only confirm a suspicion.

/** @type {Map<string, number[]>} */
const colourCache = new Map();
const palette = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
const PICTURES = 'img, video, canvas, iframe, object, embed, svg, svg *';
/** What is opened over the page on purpose. */
const POPUPS =
  'dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip]';

/** Red, green and blue up to 255 and opacity up to 1, from a computed colour in any space. @param {string} css */
function rgbaOf(css) {
  let colour = colourCache.get(css);
  if (colour) return colour;
  if (css.startsWith('rgb') || !palette) {
    colour = [...(css.match(/[\d.]+/g) ?? []).map(Number), 1].slice(0, 4);
  } else {
    palette.clearRect(0, 0, 1, 1);
    palette.fillStyle = css;
    palette.fillRect(0, 0, 1, 1);
    colour = [...palette.getImageData(0, 0, 1, 1).data].map((it, i) => (i === 3 ? it / 255 : it));
  }
  colourCache.set(css, colour);
  return colour;
}

/** @param {string} css */
function alphaOf(css) {
  return rgbaOf(css)[3] ?? 1;
}

/** How wide a field draws its value. @param {string} value @param {CSSStyleDeclaration} style */
function typedWidth(value, style) {
  if (!palette) return 0;
  palette.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
  return palette.measureText(value).width;
}

/** Whether a background shows through the letters, as in gradient text. @param {Traits} traits */
function isStencil(traits) {
  for (let at = /** @type {Traits | null} */ (traits); at; at = at.parent)
    if (at.style.backgroundClip.includes('text')) return true;
  return false;
}

/** How opaque a run's letters are. @param {Run} run */
function inkAlpha({ traits, colour }) {
  const fill = alphaOf(colour ?? traits.style.webkitTextFillColor);
  return traits.alpha * (fill === 0 && isStencil(traits) ? 1 : fill);
}

/** How much of what is behind it a box hides. @param {CSSStyleDeclaration} style */
function fillOf(style) {
  if (style.backgroundClip.includes('text')) return 0;
  return style.backgroundImage !== 'none' || style.backdropFilter !== 'none' ? 1 : alphaOf(style.backgroundColor);
}

/** The styles of an element's `::before` and `::after`, where they are laid over it. @param {Element} element */
function overlaidPseudos(element) {
  return ['::before', '::after']
    .map(it => getComputedStyle(element, it))
    .filter(it => it.content !== 'none' && it.position === 'absolute');
}

/**
 * The elements at a point, from the top down.
 * @param {{x: number, y: number}} point
 * @param {Element[]} wanted are found even if they let the pointer through
 */
function stackAt(point, wanted) {
  const shy = wanted.filter(it => getComputedStyle(it).pointerEvents === 'none');
  for (const element of shy) impose(element, 'pointer-events: auto');
  const inShadow = wanted.map(it => it.getRootNode()).find(it => it instanceof ShadowRoot);
  // A view may reach beyond the window, and a hit test does not.
  const [left, top] = [scrollX, scrollY];
  const isBeyond = !hasPoint({ x: 0, y: 0, width: innerWidth - 1, height: innerHeight - 1 }, point) && isViewLong;
  if (isBeyond) scrollBy({ left: point.x - innerWidth / 2, top: point.y - innerHeight / 2, behavior: 'instant' });
  const stack = (inShadow ?? document).elementsFromPoint(point.x + left - scrollX, point.y + top - scrollY);
  if (isBeyond) scrollTo({ left, top, behavior: 'instant' });
  for (const element of shy) impose(element, 'pointer-events: auto', false);
  return stack;
}

/**
 * What lies over an element at a point, from the top down, or null if the element is not there.
 * @param {Element} element
 * @param {{x: number, y: number}} point
 * @param {Scene} scene
 */
function elementsOver(element, point, scene) {
  const floats = scene.boxes.filter(
    it => hasPoint(it.rect, point) && (survey.floating.has(it.element) || survey.fixed.has(it.element)),
  );
  let own = traitsOf(element);
  while (own.parent && own.style.display === 'contents') own = own.parent;
  const stack = stackAt(point, [own.element, ...floats.map(it => it.element)]);
  // Text that has left its box is found only while it is on top, so the nearest box around the point stands for it.
  while (own.parent && !stack.includes(own.element) && !hasPoint(own.element.getBoundingClientRect(), point))
    own = own.parent;
  const depth = stack.indexOf(own.element);
  return depth < 0 ? null : stack.slice(0, depth).filter(it => !holds(element, it));
}

/** How much of `below` an element that lies over it hides. @param {Element} cover @param {Element} below */
function opacityOver(cover, below) {
  const { style, alpha } = traitsOf(cover);
  // An ancestor is on top only by its pseudo-elements.
  const own = holds(cover, below) ? 0 : cover.matches(PICTURES) ? 1 : fillOf(style);
  return alpha * Math.max(own, ...overlaidPseudos(cover).map(it => fillOf(it) * Number(it.opacity)));
}

/**
 * How much of an element gets through what lies over it at a point.
 * @param {Element} element
 * @param {{x: number, y: number}} point
 * @param {Scene} scene
 */
function exposureAt(element, point, scene) {
  return elementsOver(element, point, scene)?.reduce((left, cover) => left * (1 - opacityOver(cover, element)), 1) ?? 0;
}
