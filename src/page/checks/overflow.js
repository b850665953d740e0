// A page that is wider than its window.

registry.set('overflow', {
  settled() {
    const page = extentOf(surfaceAt(0));
    if (framePath || page.width <= innerWidth + 1) return;
    const message = `makes the page ${page.width} px wide in a window of ${innerWidth} px`;
    const culprits = overflowCulprits(page.x < 0);
    for (const { element, rect } of culprits) {
      // The words of one long line are one defect.
      const isWords = element.firstChild !== null && element instanceof HTMLElement;
      hit(isWords ? blockOf(traitsOf(element)).element : element, rect, message);
    }
    if (!culprits.length) hit(document.documentElement, viewportRect(), message);
  },
});

/** The outermost boxes and texts that stick out of the window. @param {boolean} leftwards */
function overflowCulprits(leftwards) {
  /** @type {{element: Element, rect: Rect}[]} */
  const culprits = [];
  const sticksOut = (/** @type {Rect} */ rect) =>
    rect.width > 0 && (leftwards ? rect.x < -1 : rightOf(rect) > innerWidth + 1);
  walk(document.documentElement, element => {
    if (survey.fixed.has(element) && isFixed(element)) return false;
    const rect = element.getBoundingClientRect();
    if (sticksOut(rect)) {
      culprits.push({ element, rect });
      return false;
    }
    const isPage = element === document.documentElement || element === overflowSource();
    if (!isPage && survey.ports.has(element) && getComputedStyle(element).overflowX !== 'visible') return false;
    if (!isPage && element.clientWidth && element.scrollWidth <= element.clientWidth) return true;
    for (const node of element.childNodes) {
      if (!(node instanceof Text)) continue;
      textRange.selectNodeContents(node);
      const text = textRange.getBoundingClientRect();
      if (sticksOut(text)) culprits.push({ element, rect: text });
    }
    return true;
  });
  return culprits;
}
