// Text too faint for its background. This names the lines and their colours; contrast.rs reads the pixels behind them.

/** Those of the present view. @type {{sample: Sample, run: Run, scene: Scene}[]} */
let contrastSamples = [];

registry.set('contrast', {
  view(scene) {
    contrastSamples = [];
    /** @type {Map<Traits, boolean>} */
    const filtered = new Map();
    /** @type {(traits: Traits | null) => boolean} */
    const isFiltered = traits => {
      if (!traits) return false;
      const result = filtered.get(traits) ?? (isFiltered(traits.parent) || changesColours(traits));
      filtered.set(traits, result);
      return result;
    };
    for (const run of [...scene.runs, ...scene.boxes.flatMap(fieldRun)]) {
      if (!(run.element instanceof HTMLElement) || !hasWords(run)) continue;
      const lines = run.lines.map(line => partInView(line, run, scene.client)).filter(it => it !== null);
      const alpha = lines.length ? inkAlpha(run) : 0;
      if (alpha <= 0.02) continue;
      const { style } = run.traits;
      const [red = 0, green = 0, blue = 0, fill = 1] = rgbaOf(style.webkitTextFillColor);
      const isLarge = run.em >= 24 || (run.em >= 18.6 && Number(style.fontWeight) >= 700);
      const sample = {
        colour: [red, green, blue, alpha],
        needed: isLarge ? 3 : 4.5,
        em: run.em,
        trusted:
          fill > 0 && !run.traits.turned && !isFiltered(run.traits) && !(parseFloat(style.webkitTextStrokeWidth) > 0),
        shadowed: style.textShadow !== 'none',
        lines,
      };
      contrastSamples.push({ sample, run, scene });
    }
  },
});

/** The value of a text field, which is in no text node. @param {Box} box @returns {Run[]} */
function fieldRun({ element, traits, rect }) {
  if (!(element instanceof HTMLInputElement) || !element.value || !fieldText(element)) return [];
  const { style } = traits;
  const em = parseFloat(style.fontSize);
  const left = rect.x + element.clientLeft + parseFloat(style.paddingLeft);
  const room = element.clientWidth - parseFloat(style.paddingLeft) - parseFloat(style.paddingRight);
  const width = Math.min(room, typedWidth(element.value, style));
  const isAtRight = style.textAlign === 'right' || (style.textAlign === 'start' && style.direction === 'rtl');
  const x = left + (room - width) * (style.textAlign === 'center' ? 0.5 : Number(isAtRight));
  const lines = [{ x, y: centreOf(rect).y - 0.4 * em, width, height: 0.8 * em }];
  return [{ node: new Text(element.value), element, traits, em, lines, isNew: false }];
}

/** Whether text in the element is drawn in another colour than its styles state. @param {Traits} traits */
function changesColours({ style, alpha }) {
  // Its own background fades with it, so the text is not blended with the pixels beside it.
  const fadesAsGroup = alpha < 1 && fillOf(style) > 0;
  const { filter } = style;
  return fadesAsGroup || (filter !== 'none' && !filter.startsWith('drop-shadow')) || style.mixBlendMode !== 'normal';
}

/**
 * A line that two views share belongs to the one with its middle.
 * @param {Rect} line
 * @param {Run} run
 * @param {Rect} client
 */
function partInView(line, run, client) {
  const part = intersection(unclipped(line, run.traits.inner), client);
  return part.height >= line.height / 2 && part.width >= Math.min(line.width - 1, run.em) ? snapped(part) : null;
}

/** @param {Shortfall} shortfall */
function raiseShortfall({ sample: index, rect, ratio, certain }) {
  const found = contrastSamples[index];
  if (!found) return;
  const { sample, run, scene } = found;
  const { element, node, traits } = run;
  const isIcon = node.data.trim().length === 1 && within(element, '[aria-label]')?.matches(CONTROLS);
  const isDecoration = within(element, '[aria-hidden=true], [role=img]') !== null;
  if (isIcon || isDisabled(element) || isIgnored(element) || (isDecoration && ratio < 1.05)) return;
  const cause = `${traits.style.webkitTextFillColor} ${ratio.toFixed(1)}`;
  // Text behind a dialog's backdrop or under another box is not there to be read.
  if (isUnderSomething(run, centreOf(rect), scene)) return;
  const figure = `${(Math.floor(ratio * 100) / 100).toFixed(2)}:1`;
  if (certain && !isDecoration)
    hit(element, rect, `${quoted(node.data)} has a contrast of ${figure}, and needs ${sample.needed}:1`, cause);
  else question(element, rect, `Can ${quoted(node.data)} be read? In places its contrast is about ${figure}.`, cause);
}

/** @param {Run} run @param {{x: number, y: number}} point @param {Scene} scene */
function isUnderSomething({ element, traits }, point, scene) {
  const isCrowded = scene.boxes.some(it => hasPoint(it.rect, point) && !holds(it.element, element));
  let mayBeCut = false;
  for (let at = /** @type {Traits | null} */ (traits); at; at = at.parent)
    mayBeCut ||= at.turned || at.style.clipPath !== 'none';
  return (
    (isCrowded || mayBeCut || [...survey.fixed].some(it => it.matches(':modal'))) &&
    exposureAt(element, point, scene) < 0.9
  );
}
