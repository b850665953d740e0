// What the page's styles and scripts ask about the window: its width, and its colour scheme.

const LENGTH = String.raw`([\d.]+)(px|r?em)`;
const WIDTH = '(?:width|inline-size)';
/** The texts of the sheets that only the browser can read. @type {string[]} */
let foreignSheets = [];
/** @type {{media: string[], container: string[]}} */
let widthQueries = { media: [], container: [] };
/** @type {Element[]} */
let queryContainers = [];

/** All style rules, with the media queries of attributes and scripts as rules. Says whether a sheet is missing. */
function styleTexts() {
  const texts = [...foreignSheets];
  let isPartial = false;
  const read = (/** @type {CSSStyleSheet} */ styles) => {
    try {
      for (const rule of styles.cssRules) {
        texts.push(rule.cssText);
        if (rule instanceof CSSImportRule && rule.styleSheet) read(rule.styleSheet);
      }
    } catch {
      isPartial = true;
    }
    texts.push(`@media ${styles.media.mediaText} {}`);
  };
  new Set([...roots].flatMap(root => [...root.styleSheets, ...root.adoptedStyleSheets])).forEach(read);
  const asked = findAll('source, img, link').flatMap(it =>
    ['media', 'sizes'].flatMap(name => it.getAttribute(name) ?? []),
  );
  for (const query of [...asked, ...(ask({ queries: true }).queries ?? [])]) texts.push(`@media ${query} {}`);
  return { texts, isPartial };
}

function hasForeignSheets() {
  return styleTexts().isPartial;
}

/** @param {string[]} texts */
function addForeignSheets(texts) {
  foreignSheets = texts;
}

/** Whether the page may look different in the other colour scheme, its pictures aside. */
function mayFollowScheme() {
  // With no answer, nothing is known of the page's scripts.
  if (!ask({ queries: true }).queries || findAll('iframe, frame, object, embed').length) return true;
  if (findAll('meta[http-equiv$="-ch" i]').length) return true;
  const declared = [
    ...findAll('meta[name="color-scheme" i]').map(it => `color-scheme: ${it.getAttribute('content')}`),
    ...findAll('[style*="color-scheme" i]').map(it => it.getAttribute('style') ?? ''),
  ];
  // A scheme that is named alone holds whatever the visitor prefers.
  const follows = /prefers-color-scheme|color-scheme\s*:[^;}]*(light[^;}]*dark|dark[^;}]*light|\()/i;
  return [...styleTexts().texts, ...declared].some(it => follows.test(it));
}

/**
 * For each length that a query compares the width with, the least width on its far side.
 * @param {string} query
 * @param {(unit: string) => number} sizeOf
 */
function thresholdsOf(query, sizeOf) {
  const forms = [
    { isOwn: true, pattern: String.raw`(?:min-(?:device-)?${WIDTH}\s*:|${WIDTH}\s*(?:>=|<))\s*${LENGTH}` },
    { isOwn: false, pattern: String.raw`(?:max-(?:device-)?${WIDTH}\s*:|${WIDTH}\s*(?:<=|>))\s*${LENGTH}` },
    { isOwn: true, pattern: String.raw`${LENGTH}\s*(?:<=|>)\s*${WIDTH}` },
    { isOwn: false, pattern: String.raw`${LENGTH}\s*(?:>=|<)\s*${WIDTH}` },
  ];
  return forms.flatMap(({ isOwn, pattern }) =>
    [...query.matchAll(new RegExp(pattern, 'g'))].map(
      ([, amount, unit = '']) => Number(amount) * sizeOf(unit) + (isOwn ? 0 : 0.001),
    ),
  );
}

/** The widths at which a media query has just changed. */
function breakpoints() {
  const text = styleTexts().texts.join('\n').toLowerCase();
  const preludes = (/** @type {RegExp} */ rule) => [...new Set([...text.matchAll(rule)].map(it => it[1] ?? ''))];
  widthQueries = {
    media: preludes(/@media([^{};]*)\{/g).filter(it => /width|orientation|aspect-ratio|pointer|hover/.test(it)),
    container: preludes(/@container([^{};]*)\{/g),
  };
  const widths = widthQueries.media.flatMap(query => thresholdsOf(query, unit => (unit === 'px' ? 1 : 16)));
  return [...new Set(widths.filter(it => it < 1e5).map(Math.ceil))];
}
