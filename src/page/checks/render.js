// A page that is not there: an error screen, a loading screen that stays, or nothing at all.
//
// - **Reports** what a visitor gets in place of the page, with the likeliest cause and its file:
//   - a blank page, and an app's empty `#root`, `#app` or `<main>` after one of the page's scripts has failed;
//   - the error screen of Vite, webpack, Next.js and their kin, and "Something went wrong" after a script's error;
//   - a loading screen or an empty layer that is still there after `page.patience_ms`. It stays in the first tile.
// - **Asks** about a loading screen in a frame or after a state's steps, a layer that shows only a picture, and an
//   empty `#root` where no script has failed.
// - **Leaves** a spinner beside other content, dialogs, backgrounds, and empty frames in which nothing has failed.

/** What an app says when it has caught its own crash. */
const APOLOGIES = /something went wrong|an? (unexpected )?error (has )?occurred|internal (server )?error/i;
/** One finding says it all. */
let isRenderJudged = false;

registry.set('render', {
  watched() {
    if (isRenderJudged || !isOwnDocument()) return;
    const cause = likeliestCause();
    const found = findStandIn() ?? apology(cause) ?? emptyCanvas(cause);
    const finding = found && judgeStandIn(found, cause);
    if (!finding) return;
    isRenderJudged = true;
    const because = cause && !found.maker ? `: ${describeFault(cause)}` : '';
    if (finding.isCertain) raiseAboutDocument(false, found.element, finding.what + because);
    else raiseAboutDocument(true, found.element, `Is it meant that ${finding.what}${because}?`);
  },
});

/** A lost script comes first, since the errors follow from it. */
function likeliestCause() {
  const suspects = faults.filter(it => it.kind === 'data' || !isTracker(it) || (isOwn(it.url) && it.kind !== 'script'));
  const of = (/** @type {string} */ kind, /** @type {boolean} */ own) =>
    suspects.find(it => it.kind === kind && (!own || isOwn(it.url)));
  const thrown = of('exception', true) ?? of('logged', true) ?? of('exception', false);
  const isUndefined = thrown?.reason.startsWith('ReferenceError');
  return of('script', !isUndefined) ?? thrown ?? of('script', false) ?? of('data', false);
}

/** @param {Fault | undefined} cause @returns {StandIn | undefined} */
function apology(cause) {
  if (!cause || cause.kind === 'data' || !document.body) return undefined;
  const element = [document.body, ...findAll(MOUNTS)].find(it => {
    const words = wordsOf(piecesOf(it, 30));
    return words.length < 300 && APOLOGIES.test(words);
  });
  return element && { kind: 'error', element };
}

/** @param {Fault | undefined} cause */
function isCrash(cause) {
  return cause !== undefined && cause.kind !== 'data' && (isOwn(cause.url) || CODE_ADDRESSES.test(cause.url));
}

/**
 * An app that is one canvas, and crashed before it drew.
 * @param {Fault | undefined} cause
 * @returns {StandIn | undefined}
 */
function emptyCanvas(cause) {
  const [only, ...others] = isCrash(cause) ? piecesOf(document.documentElement, 2) : [];
  if (!(only?.element instanceof HTMLCanvasElement) || others.length) return undefined;
  const { element } = only;
  try {
    // WebGL's pixels cannot be read back, and it gives no such context.
    const pixels = element.getContext('2d')?.getImageData(0, 0, element.width, element.height).data;
    return pixels?.every(it => it === 0) ? { kind: 'blank', element } : undefined;
  } catch {
    // A worker draws on it, or it holds another site's picture.
    return undefined;
  }
}

/** @param {StandIn} found @param {Fault | undefined} cause */
function judgeStandIn({ kind, element, maker }, cause) {
  const whole = framePath ? 'the frame' : 'the page';
  const hasCrashed = isCrash(cause);
  const stays = hasOutlastedPatience ? ' after page.patience_ms' : '';
  switch (kind) {
    case 'error': {
      // The frame may itself be the page's error screen, or an example of one.
      if (framePath && !maker && !cause) return undefined;
      const screen = maker ? `${maker}'s error screen` : 'an error screen';
      const message = withoutOrigin(messageOf(element)).replace(/^(.{240}\S*) .*/, '$1…');
      return { isCertain: true, what: `${whole} shows ${screen}, which says "${message}"` };
    }
    case 'loader':
      return { isCertain: hasOutlastedPatience, what: `a loading screen shows in place of the content${stays}` };
    case 'cover':
      return { isCertain: hasOutlastedPatience, what: `an empty layer hides ${whole}${stays}` };
    case 'splash':
      return { isCertain: hasOutlastedPatience && hasCrashed, what: `a picture hides ${whole}${stays}` };
    case 'blank':
      // Frames are often empty by design.
      return framePath && !hasCrashed ? undefined : { isCertain: true, what: `${whole} is blank` };
    default:
      if (!hasCrashed && (framePath || element === document.documentElement)) return undefined;
      return { isCertain: hasCrashed, what: 'the app drew no text, picture or control' };
  }
}
