/** The outermost elements that make the page scroll sideways. */
function findOverflow() {
  const page = extentOf(surfaceAt(0));
  if (framePath || page.width <= innerWidth + 1) return [];
  /** @type {{selector: string, place: Place, message: string}[]} */
  const hits = [];
  const message = `makes the page ${page.width} px wide in a window of ${innerWidth} px`;
  walk(document.documentElement, element => {
    const rect = element.getBoundingClientRect();
    const sticksOut = page.x < 0 ? rect.left < -1 : rect.right > innerWidth + 1;
    if (sticksOut && !isFixed(element)) hits.push({ selector: selectorOf(element), place: placeOf(element), message });
    return !sticksOut && !(survey.ports.has(element) && element !== document.documentElement && element !== overflowSource());
  });
  return hits.length ? hits : [{ selector: 'html', place: placeOf(document.documentElement, viewportRect()), message }];
}
