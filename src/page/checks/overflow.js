// A page that scrolls along its lines: sideways, or in vertical writing up and down.
//
// - **Reports** the outermost boxes and texts that make the page scroll sideways. On a page in vertical writing, it
//   reports those that make it scroll up and down as well.
// - **Minor** is up to 4 px, or 16 px with no text, picture or control out there, as with a grid's gutter.
// - **Leaves** what is inside a scroller, fixed elements, a long vertical text, and a page that hides its sideways
//   overflow. Text that such a page cuts off is a hit of `clip`.

/** A grid's gutter sticks out by up to this much. With nothing in it, the page only wobbles. */
const GUTTER = 16;
/** This little hides nothing, whatever sticks out. */
const WOBBLE = 4;

registry.set('overflow', {
  settled() {
    const isVertical = getComputedStyle(document.body ?? document.documentElement).writingMode !== 'horizontal-tb';
    const page = extentOf(surfaceAt(0));
    const excess = isVertical ? page.height - innerHeight : page.width - innerWidth;
    if (framePath || excess <= 1) return;
    /** @type {(rect: Rect) => boolean} */
    const sticksOut = isVertical
      ? rect => rect.height > 0 && bottomOf(rect) > innerHeight + 1
      : rect => rect.width > 0 && (page.x < 0 ? rect.x < -1 : rightOf(rect) > innerWidth + 1);
    const what = `makes the page scroll ${isVertical ? 'up and down as well as sideways' : 'sideways'}`;
    if (isVertical && page.width <= innerWidth + 1) return;
    const culprits = overflowCulprits(sticksOut, isVertical);
    for (const { element, rect } of culprits) {
      if (!isVertical && isVerticalText(element)) continue;
      // The words of one long line are one defect.
      const isWords = element.firstChild !== null && element instanceof HTMLElement;
      const culprit = isWords ? blockOf(traitsOf(element)).element : element;
      const isHarmless = excess <= WOBBLE || (excess <= GUTTER && !hasContentOut(element, sticksOut));
      const isSeen = element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
      (isHarmless ? minorHit : hit)(culprit, rect, `${wordsAndNameOf(culprit)}${isSeen ? '' : ', though hidden,'} ${what}`);
    }
    if (!culprits.length)
      (excess <= GUTTER ? minorHit : hit)(document.documentElement, viewportRect(), `something ${what}`);
  },
});

/** Whether the element is part or all of a vertical text that is longer than the window is wide. @param {Element} element */
function isVerticalText(element) {
  const isLong = (/** @type {Element} */ it) =>
    getComputedStyle(it).writingMode !== 'horizontal-tb' && it.scrollWidth > innerWidth;
  let found = false;
  for (let at = parentOf(element); at; at = parentOf(at)) found ||= isLong(at);
  walk(element, it => !(found ||= isLong(it)) && it.scrollWidth > innerWidth);
  return found;
}

/** Whether a text, a picture or a control in the element is out of the window. @param {Element} root @param {(rect: Rect) => boolean} sticksOut */
function hasContentOut(root, sticksOut) {
  let found = false;
  walk(root, element => {
    found ||=
      (element.matches(`${PICTURES}, ${CONTROLS}`) && sticksOut(element.getBoundingClientRect())) ||
      textRectsOf(element).some(sticksOut);
    return !found && (element === root || !survey.ports.has(element));
  });
  return found;
}

/** @param {Element} element */
function textRectsOf(element) {
  return [...element.childNodes].flatMap(node => {
    if (!(node instanceof Text)) return [];
    textRange.selectNodeContents(node);
    return [textRange.getBoundingClientRect()];
  });
}

/** The outermost boxes and texts that stick out of the window. @param {(rect: Rect) => boolean} sticksOut @param {boolean} isVertical */
function overflowCulprits(sticksOut, isVertical) {
  /** @type {{element: Element, rect: Rect}[]} */
  const culprits = [];
  walk(document.documentElement, element => {
    if (survey.fixed.has(element) && isFixed(element)) return false;
    const rect = element.getBoundingClientRect();
    if (sticksOut(rect)) {
      culprits.push({ element, rect });
      return false;
    }
    const isPage = element === document.documentElement || element === overflowSource();
    if (
      !isPage &&
      survey.ports.has(element) &&
      getComputedStyle(element)[isVertical ? 'overflowY' : 'overflowX'] !== 'visible'
    )
      return false;
    if (!isPage && !isVertical && element.clientWidth && element.scrollWidth <= element.clientWidth) return true;
    for (const text of textRectsOf(element).filter(sticksOut)) culprits.push({ element, rect: text });
    return true;
  });
  return culprits;
}
