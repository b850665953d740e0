// Brings CSS and script animations to one lasting state.

/** Takes each animation to its end, and stops those that have none. Says whether there was any. */
function endAnimations() {
  let found = false;
  for (const root of roots) {
    for (const animation of root.getAnimations()) {
      if (animation.playState !== 'running' || animation.playbackRate === 0) continue;
      const target = /** @type {KeyframeEffect | null} */ (animation.effect)?.target;
      // One that follows the scroll position would differ from view to view.
      if (!(animation.timeline instanceof DocumentTimeline)) {
        const stage = target && stickyAround(target).find(fillsPort);
        if (stage) {
          survey.stages.add(stage);
          continue;
        }
        if (!fadesIn(animation)) {
          animation.cancel();
          continue;
        }
        animation.timeline = document.timeline;
        animation.effect?.updateTiming({ fill: 'both' });
      }
      if (animation.effect?.getComputedTiming().endTime === Infinity) stopEndless(animation);
      else animation.finish();
      if (target && !restless.has(target)) {
        stirred.set(target, performance.now());
        touched.add(target);
        found = true;
      }
    }
  }
  return found;
}

/** @param {Animation} animation */
function fadesIn(animation) {
  const frames = /** @type {KeyframeEffect} */ (animation.effect).getKeyframes();
  return Number(frames.at(-1)?.opacity ?? 1) >= Number(frames[0]?.opacity ?? 1);
}

/** Removes it, unless it is all that shows its element: that stays at its most opaque. @param {Animation} animation */
function stopEndless(animation) {
  const effect = /** @type {KeyframeEffect} */ (animation.effect);
  const { target, pseudoElement } = effect;
  const [peak] = effect
    .getKeyframes()
    .filter(it => Number(it.opacity) > 0)
    .sort((a, b) => Number(b.opacity) - Number(a.opacity));
  animation.cancel();
  if (!target || pseudoElement || !peak || getComputedStyle(target).opacity !== '0') return;
  if (!takesTurns(target, it => it.checkVisibility({ opacityProperty: true }) && survey.floating.has(it)))
    impose(target, `opacity: ${peak.opacity}`);
}
