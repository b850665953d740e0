// Finds what a visitor gets in place of the page: an error screen, a loading screen, or nothing.

/** The error screens of development servers and frameworks, each with its maker. */
const ERROR_SCREENS = {
  'vite-error-overlay': 'Vite',
  '#webpack-dev-server-client-overlay, #webpack-hot-middleware-clientOverlay, #react-refresh-overlay': 'webpack',
  '#rspack-dev-server-client-overlay, rsbuild-error-overlay': 'Rspack',
  '[data-nextjs-dialog], html#__next_error__ > body': 'Next.js',
  'nuxt-error-overlay': 'Nuxt',
  '[data-gatsby-overlay=root]': 'Gatsby',
  'parcel-error-overlay, #__parcel__error__overlay__': 'Parcel',
  '.sb-show-errordisplay .sb-errordisplay': 'Storybook',
  '#blazor-error-ui': 'Blazor',
};
/** How any other begins. */
const ERROR_WORDS =
  /^\W*(failed to compile|compiled with problems|(build|compile|compilation) (error|failed)|(unhandled|uncaught) (runtime )?(error|rejection)|unexpected application error|application error: a)/i;
const LOADING_WORDS =
  /^\W*(loading|please wait|one moment|just a moment|initiali[sz]ing|connecting|wird geladen|lädt|laden|chargement|cargando|carregando|caricamento|ładowanie|загрузка|加载中|正在加载|読み込み中|로딩)(?!\p{L})/iu;
const LOADER_NAMES = /(?<!up|down)load(er|ing)|spinner|skeleton/i;
/** Where apps draw themselves. */
const MOUNTS = '#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, app-root, main, [role=main]';
const INTERACTIVE = 'a[href], button, input, select, textarea, canvas, video, audio, iframe, frame, object, embed';
/** No error or loading screen has more pieces of content. */
const MOST_PIECES = 200;
/** What the last look found. @type {StandIn | null} */
let standIn = null;
/** Whether the document was still not ready when patience ran out. */
let hasOutlastedPatience = false;

/** @param {Element} element @returns {boolean} */
function isVisible(element) {
  if (element.checkVisibility({ opacityProperty: true, visibilityProperty: true })) return true;
  const parent = parentOf(element);
  return parent !== null && getComputedStyle(element).display === 'contents' && isVisible(parent);
}

/**
 * Visits what a visitor can see of `root`, until `visit` returns true. Says whether it did.
 * @param {Element} root
 * @param {(element: Element, style: CSSStyleDeclaration, box: Rect) => boolean} visit
 */
function someVisible(root, visit) {
  let isDone = false;
  walk(root, element => {
    if (isDone) return false;
    const style = getComputedStyle(element);
    const box = element.getBoundingClientRect();
    const isPinhole = Math.min(box.width, box.height) <= 2 && style.overflow === 'hidden';
    const isRoot = element === document.body || element === document.documentElement;
    if (style.display === 'none' || (isPinhole && !isRoot && element.children.length === 0)) return false;
    const isOnPage = box.right + scrollX >= 0 && box.bottom + scrollY >= 0;
    if (isOnPage && isVisible(element)) isDone = visit(element, style, box);
    return !(element instanceof SVGElement) || element === root;
  });
  return isDone;
}

/** The first texts, pictures and controls in `root`. @param {Element} root @returns {Piece[]} */
function piecesOf(root, most = MOST_PIECES) {
  /** @type {Piece[]} */
  const pieces = [];
  someVisible(root, (element, style, box) => {
    const isControl = element.matches(INTERACTIVE);
    const nodes = isFrame(element) ? [] : [...element.childNodes, ...(element.shadowRoot?.childNodes ?? [])];
    const text = nodes.flatMap(it => (it instanceof Text ? it.data.trim() || [] : [])).join(' ');
    const isPicture = () =>
      element.matches('img, svg') ||
      style.backgroundImage.includes('url(') ||
      PSEUDOS.some(it => /^(url|"[^"\s])/.test(getComputedStyle(element, it).content));
    if (text || (areaOf(box) > 4 && (isControl || isPicture()))) pieces.push({ element, text, isControl });
    return pieces.length >= most;
  });
  return pieces;
}

/** @param {Piece[]} pieces */
function wordsOf(pieces) {
  return pieces.flatMap(it => it.text || []).join(' ');
}

/** @param {Element} element */
function isNamedLoader(element) {
  const names = `${element.localName} ${element.getAttribute('id')} ${element.getAttribute('class')}`;
  return !element.matches('html, body') && (LOADER_NAMES.test(names) || element.matches('[aria-busy=true]'));
}

/** Whether `root` shows a sign of loading and next to nothing else. @param {Element} root */
function isLoader(root, isCover = false) {
  const pieces = piecesOf(root, 30);
  const words = wordsOf(pieces);
  if (words.length > 120 || pieces.length === 30) return false;
  const controls = pieces.filter(it => it.isControl).length;
  // Some have a button that skips them.
  if (isCover && isNamedLoader(root) && controls <= 1) return true;
  if (controls) return false;
  const saysSo = (/** @type {string} */ text) =>
    (LOADING_WORDS.test(text) && /^\P{L}*$|(\.\.|…)$/u.test(text.replace(LOADING_WORDS, ''))) ||
    (text === words && /^(loading|please wait)\b/i.test(text));
  if (pieces.some(it => it.text.length <= 50 && saysSo(it.text))) return true;
  const hasWords = /\p{L}/u.test(words);
  if (isCover && /\p{L} ?(\.\.\.|…)$/u.test(words)) return true;
  if (!isCover && (words.length > 30 || pieces.length > 3)) return false;
  return someVisible(root, (element, style, box) => {
    const styles = [style, ...PSEUDOS.map(it => getComputedStyle(element, it))];
    const spins = areaOf(box) <= 200 * 200 && styles.some(it => it.animationIterationCount.includes('infinite'));
    const shows = spins || element.matches('progress, [role=progressbar], svg:has([repeatCount=indefinite])');
    return areaOf(box) > 4 && (isNamedLoader(element) || (shows && !hasWords));
  });
}

/** How much the layer hides of what is behind it, from 0 to 1. @param {Element} layer */
function densityOf(layer) {
  let density = 0;
  someVisible(layer, (element, style, box) => {
    const alpha = Number(/(?:^rgba\(.*,|\/) ([\d.]+)\)$/.exec(style.backgroundColor)?.[1] ?? 1);
    const fill = style.backgroundImage !== 'none' || style.backdropFilter !== 'none' ? Math.max(alpha, 0.5) : alpha;
    const share = areaOf(intersection(box, viewportRect())) / areaOf(viewportRect());
    const opacity = Number(style.opacity) * (element === layer ? 1 : Number(getComputedStyle(layer).opacity));
    if (style.mixBlendMode === 'normal') density += fill * share * opacity;
    return density >= 1;
  });
  return Math.min(density, 1);
}

/**
 * How many pieces of the window's other content are behind the layer, and how many in front of it.
 * @param {Element} layer
 */
function stackingOf(layer) {
  const count = { behind: 0, inFront: 0 };
  impose(layer, 'pointer-events: auto');
  // A layer that has been wiped or clipped away keeps its box.
  const own = /** @type {Document | ShadowRoot} */ (layer.getRootNode());
  const isOnScreen = own.elementsFromPoint(innerWidth / 2, innerHeight / 2).includes(layer);
  for (const { element, text } of isOnScreen ? piecesOf(document.documentElement) : []) {
    const { x, y, width, height } = intersection(element.getBoundingClientRect(), viewportRect());
    if (!width || !height || holds(layer, element) || LOADING_WORDS.test(text)) continue;
    impose(element, 'pointer-events: auto');
    const root = /** @type {Document | ShadowRoot} */ (element.getRootNode());
    const stack = root.elementsFromPoint(x + width / 2, y + height / 2);
    impose(element, 'pointer-events: auto', false);
    const [cover, other] = [stack.findIndex(it => holds(layer, it)), stack.indexOf(element)];
    if (other >= 0) count[cover >= 0 && cover < other ? 'behind' : 'inFront'] += 1;
  }
  impose(layer, 'pointer-events: auto', false);
  return isOnScreen ? count : { behind: 0, inFront: 1 };
}

/** The start of what a screen says, also in a frame of its own. @param {Element} screen */
function messageOf(screen) {
  const framed = screen instanceof HTMLIFrameElement ? screen.contentDocument?.body?.innerText : undefined;
  return (framed ?? wordsOf(piecesOf(screen, 30))).slice(0, 2000).replace(/\s+/g, ' ').trim();
}

/** @param {Element[]} layers those that fill the window @returns {StandIn | undefined} */
function errorScreen(layers) {
  for (const [selector, maker] of Object.entries(ERROR_SCREENS)) {
    const element = findAll(selector).find(it => piecesOf(it, 1).length > 0);
    // Next.js also marks a sound page so, if its server left the drawing to the browser.
    if (element && (element !== document.body || /application error|couldn.t load/i.test(messageOf(element))))
      return { kind: 'error', element, maker };
  }
  const isShort = piecesOf(document.documentElement, 12).length < 12;
  const screens = [...layers, ...(isShort && document.body ? [document.body] : [])];
  const element = screens.find(it => !it.querySelector('nav, article') && ERROR_WORDS.test(messageOf(it)));
  return element && { kind: 'error', element };
}

/** A layer that hides the page and offers nothing itself. @param {Element} layer @returns {StandIn | undefined} */
function coverScreen(layer) {
  const pieces = piecesOf(layer, 30);
  const isLoading = isLoader(layer, true);
  if (!isLoading && pieces.some(it => it.text || it.isControl)) return undefined;
  if (densityOf(layer) < (isLoading ? 0.25 : 0.95)) return undefined;
  const { behind, inFront } = stackingOf(layer);
  if (isLoading) return inFront <= behind / 4 ? { kind: 'loader', element: layer } : undefined;
  return behind && !inFront ? { kind: pieces.length ? 'splash' : 'cover', element: layer } : undefined;
}

/** The same, where the body draws the layer as a pseudo-element. @returns {StandIn | undefined} */
function drawnCover() {
  const { body } = document;
  const isCover = (/** @type {CSSStyleDeclaration} */ style) =>
    style.content !== 'none' &&
    style.position === 'fixed' &&
    style.opacity === '1' &&
    style.backgroundColor.startsWith('rgb(') &&
    parseFloat(style.width) * parseFloat(style.height) >= 0.9 * areaOf(viewportRect());
  if (!body || !PSEUDOS.some(it => isCover(getComputedStyle(body, it)))) return undefined;
  const hidden = piecesOf(body).flatMap(({ element }) => {
    const { x, y, width, height } = intersection(element.getBoundingClientRect(), viewportRect());
    const stack = width && height && element !== body ? document.elementsFromPoint(x + width / 2, y + height / 2) : [];
    return stack.includes(element) ? [stack[0] === body] : [];
  });
  return hidden.length && hidden.every(Boolean) ? { kind: 'cover', element: body } : undefined;
}

/** @returns {StandIn | undefined} */
function bareScreen() {
  const page = document.documentElement;
  const mounts = findAll(MOUNTS).filter(isVisible);
  const loader = [document.body, ...mounts].find(it => it && isLoader(it));
  if (loader) return { kind: 'loader', element: loader };
  if (!piecesOf(page, 1).length) {
    const hasShapes = inkOf(page, false).some(it => !it.element.matches('html, body') && !isFullScreen(it.element));
    return { kind: hasShapes || pageScroller().scrollHeight > 2 * innerHeight ? 'hollow' : 'blank', element: page };
  }
  const [mount] = mounts;
  const isHollow = mount && mounts.every(it => !piecesOf(it, 1).length) && wordsOf(piecesOf(page)).length < 1000;
  return isHollow ? { kind: 'hollow', element: mount } : undefined;
}

function findStandIn() {
  resurvey();
  const layers = [...survey.fixed, ...survey.floating].filter(it => isFullScreen(it) && isShown(it));
  const isPage = document.documentElement instanceof HTMLElement;
  const find = () => errorScreen(layers) ?? layers.map(coverScreen).find(Boolean) ?? drawnCover() ?? bareScreen();
  standIn = (isPage && find()) || null;
  return standIn;
}

/** Whether the page may yet take the place of what is shown. @param {boolean} isLastLook */
function isUnready(isLastLook) {
  const isWaiting = ['loader', 'cover', 'splash', 'blank'].includes(findStandIn()?.kind ?? '');
  hasOutlastedPatience = isWaiting && isLastLook;
  return isWaiting;
}

/** Whether this fixed element shows in place of the page. @param {Element} overlay */
function standsIn(overlay) {
  if (!standIn || standIn.element.matches('html, body') || standIn.kind === 'splash') return false;
  return holds(standIn.element, overlay) || holds(overlay, standIn.element);
}
