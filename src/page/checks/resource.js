// Scripts and style sheets that did not load.
//
// - **Reports** a script or style sheet that did not load, also through `import()` or `@import`: an HTTP error, no
//   connection, no answer within `page.patience_ms`, the wrong MIME type, or a refusal by CORS, `integrity` or the
//   content security policy. Another site's script counts if it is imported, if its address is that of a library or a
//   bundle, or if the page then misses a name that it needs.
// - **Asks** about any other script from another site, a sheet of icons from another site, a file that is only
//   preloaded, and a script on the page's own site that is named like analytics.
// - **Leaves** other sites' analytics and advertisements, icons, source maps, sheets of web fonts, sheets for print,
//   and the requests that scripts make. A font that was declared and did not load is a hit of `font`.

/** Style sheets that only bring in fonts. */
const FONT_SHEETS = /^https?:\/\/(fonts?\.|use\.typekit\.|api\.fontshare\.)|fontsource|\/fonts?\.css$/i;

registry.set('resource', {
  watched() {
    for (const fault of isOwnDocument() ? faults : []) {
      if (fault.kind !== 'script' && fault.kind !== 'stylesheet') continue;
      const element = elementLoading(fault.url);
      const need = fault.kind === 'script' ? needOfScript(fault, element) : needOfSheet(fault, element);
      const what = describeFault(fault);
      if (need === 'certain') raiseAboutDocument(false, element, what);
      if (need === 'possible') raiseAboutDocument(true, element, `Is something missing or unstyled here? ${what}.`);
    }
  },
});

/** The element that names the file. An import has none. @param {string} url */
function elementLoading(url) {
  const names = (/** @type {Element} */ element) => {
    const named = URL.parse(element.getAttribute('src') ?? element.getAttribute('href') ?? '', document.baseURI);
    return named !== null && `${named.protocol}//${named.host}${named.pathname}` === url;
  };
  return findAll('script[src], link[rel~=stylesheet i]').find(names) ?? findAll('link[href]').find(names);
}

/** @param {Element | undefined} element */
function isOnlyHint(element) {
  return Boolean(element?.matches('link[rel~=preload i]:not([onload])'));
}

/** @param {Fault} fault @param {Element | undefined} element @returns {Need} */
function needOfScript(fault, element) {
  const thrown = faults.filter(it => it.kind === 'exception' || it.kind === 'logged');
  if (isTracker(fault)) {
    // An app's own page about analytics has such a name too.
    if (!isOwn(fault.url)) return 'none';
    return thrown.some(it => it.reason.includes(fault.url)) ? 'certain' : 'possible';
  }
  if (isOnlyHint(element)) return 'possible';
  if (isOwn(fault.url) || !element || fault.url.includes('/_next/')) return 'certain';
  // The page does not wait for it, as with a chat or a video player.
  if (element instanceof HTMLScriptElement && element.async) return 'possible';
  if (thrown.some(it => /^ReferenceError|dynamically imported/.test(it.reason) && isOwn(it.url))) return 'certain';
  return CODE_ADDRESSES.test(fault.url) && !hasLocalCopy(fault.url) ? 'certain' : 'possible';
}

/** Whether the page fell back on a copy of its own. @param {string} url */
function hasLocalCopy(url) {
  const library = (/** @type {string} */ it) => it.split(/[?#]/)[0]?.replace(/^.*\/|[-.\d]*(\.min)?\.js$/g, '');
  return [...document.scripts].some(it => it.src && isOwn(it.src) && library(it.src) === library(url));
}

/** @param {Fault} fault @param {Element | undefined} element @returns {Need} */
function needOfSheet(fault, element) {
  if (FONT_SHEETS.test(fault.url) || (isTracker(fault) && !isOwn(fault.url))) return 'none';
  if (!(element instanceof HTMLLinkElement)) return 'certain';
  // In quirks mode, and when no type is stated, the browser uses the sheet all the same.
  if (fault.reason.startsWith('it is served as') && rulesIn(element.sheet).length) return 'none';
  const isForNow = matchMedia(element.media || 'all').matches || element.hasAttribute('onload');
  if (!isForNow || element.relList.contains('alternate')) return 'none';
  const isForIcons = !isOwn(fault.url) && /icons?\b|awesome/i.test(fault.url);
  return isOnlyHint(element) || isForIcons ? 'possible' : 'certain';
}
