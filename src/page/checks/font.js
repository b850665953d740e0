// Text whose web font did not load.
//
// - **Reports** an icon font that did not load, once for each family.
// - **Minor** is a lost web font that text names first, since the words fall back on another.
// - **Asks** when another style of the family did load.
// - **Leaves** fonts that nothing uses, fallbacks, and faces with only `local()` sources.

/** The families that are reported. @type {Set<string>} */
const failedFamilies = new Set();

registry.set('font', {
  view({ runs, boxes }) {
    const faces = [...document.fonts];
    const failed = new Set(
      faces
        .filter(it => it.status === 'error')
        .map(it => familyName(it.family))
        .filter(it => !failedFamilies.has(it)),
    );
    if (!failed.size) return;
    const uses = runs.map(({ element, node, traits, lines }) => ({
      element,
      style: traits.style,
      rect: lines[0] ?? EVERYWHERE,
      clip: traits.inner,
      isIcon: isIconFont(traits.style) || /\p{Co}/u.test(node.data),
    }));
    for (const { element, rect, traits } of boxes) {
      // Icon fonts draw in pseudo-elements.
      const styles = ['::before', '::after']
        .map(it => getComputedStyle(element, it))
        .filter(it => /^"./.test(it.content) && it.content !== '""');
      if (element.matches('input, select, textarea')) styles.push(traits.style);
      const isIcon = (/** @type {CSSStyleDeclaration} */ it) => isIconFont(it) || /^"[\p{L}\p{Co}]"/u.test(it.content);
      uses.push(...styles.map(style => ({ element, style, rect, clip: traits.outer, isIcon: isIcon(style) })));
    }
    for (const { element, style, rect, clip } of uses) {
      const family = familyName(style.fontFamily.split(',')[0] ?? '');
      if (!failed.has(family) || !isReachable(rect, clip) || isIgnored(element)) continue;
      failed.delete(family);
      failedFamilies.add(family);
      if (isOnlyLocal(family)) continue;
      const isPartial = faces.some(it => it.status === 'loaded' && familyName(it.family) === family);
      const what = `the font ${quoted(family)} of ${styleNameOf(element)} did not load`;
      // Words fall back on another typeface, and icons on nothing.
      const isForIcons = uses.some(it => it.isIcon && familyName(it.style.fontFamily.split(',')[0] ?? '') === family);
      if (isPartial)
        question(
          element,
          rect,
          `Is some text in the wrong typeface? One style of the font ${quoted(family)} did not load.`,
          family,
        );
      else (isForIcons ? hit : minorHit)(element, rect, what, family);
    }
  },
});

/** @param {string} css */
function familyName(css) {
  return css
    .trim()
    .replace(/^["']|["']$/g, '')
    .toLowerCase();
}

/** Whether the family only names fonts that a visitor may have installed. @param {string} family */
function isOnlyLocal(family) {
  const sources = [...document.styleSheets]
    .flatMap(rulesIn)
    .filter(it => it instanceof CSSFontFaceRule)
    .filter(it => familyName(it.style.getPropertyValue('font-family')) === family)
    .map(it => it.style.getPropertyValue('src'));
  return sources.length > 0 && !sources.some(it => it.includes('url('));
}

/** @param {CSSStyleSheet | CSSGroupingRule | null} holder @returns {CSSRule[]} */
function rulesIn(holder) {
  try {
    return [...(holder?.cssRules ?? [])].flatMap(it =>
      it instanceof CSSImportRule ? rulesIn(it.styleSheet) : it instanceof CSSGroupingRule ? rulesIn(it) : [it],
    );
  } catch {
    // A sheet from another origin cannot be read.
    return [];
  }
}
