// Controls too small for a finger, after WCAG 2.2's success criterion 2.5.8.
//
// Runs in windows up to 820 px wide, and follows WCAG 2.2's criterion 2.5.8 where that is beyond dispute.
//
// - **Reports** controls under 20 px both ways that are less than 20 px apart, middle to middle, and thin ones less
//   than 12 px apart.
// - **Minor** is any other control under 24 px (15 px for the height of a link's words) whose 24 px circle meets a
//   neighbour, a slideshow's dots, a line number's link to itself, and a drawn checkbox that is no smaller than the
//   browser's own.
// - **Asks** about an icon of 12 px or less that has room around it.
// - **Leaves** links in a sentence or in a list of lines, the browser's own checkboxes and those with a label, and
//   controls that a pseudo-element enlarges.

const LEAST_TARGET = 24;
/** Links in a list are as far apart as their lines, which ordinary type sets at least this far. */
const LEAST_LINE = 15;
/** A control that is this small both ways is hard to hit however much room it has, though WCAG allows it. */
const SPECK = 12;
/** A finger cannot choose between small controls that are closer than this, middle to middle, or between thin ones. */
const LEAST_PITCH = { small: 20, thin: 12 };
const TICKED = 'input[type=checkbox], input[type=radio]';
/** The size of the browser's own checkbox. */
const NATIVE_BOX = 13;
/** A swipe does what their dots do. */
const SLIDESHOWS = '[class*=carousel i], [class*=swiper i], [class*=slick i], [class*=slider i], [class*=dots i]';

registry.set('target', {
  view(scene) {
    const targets = scene.boxes
      .filter(it => it.element.matches(CONTROLS) && it.traits.style.pointerEvents !== 'none')
      .map(it => ({ ...it, rect: tapArea(it) }))
      .filter(it => Math.min(it.rect.width, it.rect.height) > 2 && areaOf(unclipped(it.rect, it.traits.outer)) > 0);
    for (const target of targets) {
      const { element, rect, traits } = target;
      if (
        !isUndersized(target) ||
        !hasPoint(scene.client, centreOf(rect)) ||
        isSizedByOthers(target) ||
        isDisabled(element)
      )
        continue;
      const isSpeck = Math.max(rect.width, rect.height) <= SPECK && !excerptOf(element);
      const [neighbour] = targets
        .filter(it => it.traits.layer === traits.layer && crowds(it, target))
        .sort((a, b) => reachTo(a.rect, rect) - reachTo(b.rect, rect));
      if ((!isSpeck && !neighbour) || exposureAt(element, centreOf(rect), scene) < 0.5 || reachesFurther(target))
        continue;
      const what = `${wordsAndNameOf(element)} is ${Math.round(rect.width)}x${Math.round(rect.height)} px`;
      if (!neighbour) {
        question(element, rect, `${what}. Can a finger hit it?`);
        continue;
      }
      const pitch = reachTo(neighbour.rect, rect) + Math.min(rect.width, rect.height) / 2;
      const least = Math.max(rect.width, rect.height) < LEAST_PITCH.small ? LEAST_PITCH.small : LEAST_PITCH.thin;
      const crowded = `${what} and close to ${wordsAndNameOf(neighbour.element)}`;
      const isUsual = within(element, SLIDESHOWS) || isLineNumber(element) || (element.matches(TICKED) && rect.width >= NATIVE_BOX);
      if (pitch < least - 0.5 && !isUsual) hit(element, rect, `${crowded}, too small for a finger`);
      else minorHit(element, rect, `${crowded}, under WCAG's ${LEAST_TARGET} px`);
    }
  },
});

/** @param {Box} target */
function isUndersized({ rect, element }) {
  const [short, long] = [Math.min(rect.width, rect.height), Math.max(rect.width, rect.height)];
  if (long < LEAST_TARGET - 0.5) return true;
  return short < (isWorded(element) ? LEAST_LINE : LEAST_TARGET) - 0.5;
}

/** A link to the line that it numbers, as in a listing of code. @param {Element} control */
function isLineNumber(control) {
  const number = control.textContent?.trim() ?? '';
  const isOwnLine = /^\d+$/.test(number) && new RegExp(`^#(.*\\D)?${number}$`).test(control.getAttribute('href') ?? '');
  return isOwnLine && /mono/i.test(traitsOf(control).style.fontFamily);
}

/** @param {Element} control */
function isWorded(control) {
  return control.matches('a, summary') && /\p{L}/u.test(excerptOf(control));
}

/** Whether the browser, a label or a sentence decides the size. @param {Box} target */
function isSizedByOthers({ element, traits, rect }) {
  if (element instanceof HTMLInputElement && /checkbox|radio|range/.test(element.type)) {
    const isNative = traits.style.appearance !== 'none' && Math.min(rect.width, rect.height) >= NATIVE_BOX;
    if (isNative || element.labels?.length) return true;
  }
  const isText = element.matches('a') || /\p{L}{2}/u.test(excerptOf(element));
  if (!isText || !traits.style.display.startsWith('inline') || !traits.parent) return false;
  const block = blockOf(traits.parent).element;
  if (within(block, 'pre, code')) return true;
  const texts = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  for (let looked = 0; looked < 200 && texts.nextNode(); looked += 1) {
    const parent = texts.currentNode.parentElement;
    const isProse =
      parent && /\p{L}{2}/u.test(texts.currentNode.nodeValue ?? '') && !holds(block, parent.closest(CONTROLS));
    if (isProse && blockOf(traitsOf(parent)).element === block) return true;
  }
  return false;
}

/**
 * Whether a circle of the least size on the target meets another target, or that one's circle.
 * @param {Box} other
 * @param {Box} target
 */
function crowds(other, target) {
  const { x, y } = centreOf(target.rect);
  const toEdge = reachTo(other.rect, target.rect);
  if (toEdge >= LEAST_TARGET || holds(other.element, target.element) || holds(target.element, other.element))
    return false;
  const address = target.element.getAttribute('href');
  if (address && !address.startsWith('#') && address === other.element.getAttribute('href')) return false;
  if (isWorded(target.element) && Math.abs(centreOf(other.rect).y - y) >= LEAST_LINE - 0.5) return false;
  const centre = centreOf(other.rect);
  const isSmall = Math.max(other.rect.width, other.rect.height) < LEAST_TARGET;
  return toEdge < LEAST_TARGET / 2 - 0.5 || (isSmall && Math.hypot(centre.x - x, centre.y - y) < LEAST_TARGET - 0.5);
}

/** How far a rectangle is from the middle of a target. @param {Rect} other @param {Rect} target */
function reachTo(other, target) {
  const { x, y } = centreOf(target);
  return Math.hypot(Math.max(other.x - x, 0, x - rightOf(other)), Math.max(other.y - y, 0, y - bottomOf(other)));
}

/** Whether a pseudo-element makes the control larger than its box. @param {Box} target */
function reachesFurther({ element }) {
  return overlaidPseudos(element).some(
    it => Math.min(parseFloat(it.width), parseFloat(it.height)) >= LEAST_TARGET - 0.5,
  );
}
