// What the browser saw go wrong in this document, and whose fault each is.

/** Hosts and files that count visitors, show advertisements or report errors. No page needs them. */
const TRACKERS =
  /analytics|googletagmanager|\b(gtag|gtm|ga|fbevents|matomo|piwik|plausible|umami|hotjar|clarity|segment|mixpanel|amplitude|posthog|sentry|newrelic|datadog|doubleclick|adsbygoogle|ads|pixel|beacon|track(er|ing)?|telemetry|stats|goatcounter|usefathom|livereload)\b|insights/i;
/** What a hosting service adds to a site, and a local server lacks. */
const HOSTING_FOLDERS = /\/(_vercel|cdn-cgi|\.netlify)\//;
/** Hosts that serve libraries, and the names that bundlers give to an app's own code. */
const CODE_ADDRESSES =
  /jsdelivr|unpkg|cdnjs|code\.jquery|ajax\.googleapis|bootstrapcdn|tailwindcss|esm\.(sh|run)|skypack|jspm|\/(_next|_nuxt|assets|static|dist|build)\/|\b(app|main|bundle|vendors?|chunk|runtime|remoteEntry)\b[^/]*$/i;
/** @type {Fault[]} */
let faults = [];

/** Whether the address is on the page's own site. @param {string} address */
function isOwn(address) {
  const url = URL.parse(address);
  // Bundlers give their modules addresses such as webpack://app/main.js.
  if (!url?.protocol.startsWith('http')) return true;
  const { host } = new URL(document.baseURI.startsWith('http') ? document.baseURI : location.href);
  return `.${url.host}`.endsWith(`.${host.replace(/^www\./, '')}`);
}

/** A port differs from run to run, and with it a finding's words would. @param {string} text */
function withoutOrigin(text) {
  return location.protocol === 'file:'
    ? text
    : text.replaceAll(`${window.origin}/`, '/').replaceAll(location.host, location.hostname);
}

/** The page's own host and folders may have any name. @param {Fault} fault */
function isTracker({ url }) {
  return HOSTING_FOLDERS.test(url) || TRACKERS.test(isOwn(url) ? url.slice(url.lastIndexOf('/')) : url);
}

/** @param {Fault} fault */
function describeFault({ kind, url, line, reason }) {
  if (kind === 'data') return withoutOrigin(`the request for ${url} failed (${reason})`);
  if (kind === 'script' || kind === 'stylesheet') return withoutOrigin(`the ${kind} ${url} did not load (${reason})`);
  return withoutOrigin(`${url ? `${url}:${line}` : 'a script'} ${kind === 'logged' ? 'logged' : 'threw'} "${reason}"`);
}

/** What goes wrong in another site's frame is not this page's to mend. */
function isOwnDocument() {
  return !framePath || frameElement !== null || location.protocol === 'file:';
}
