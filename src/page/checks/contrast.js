// Text too faint for its background.
//
// It reads text, the values of fields, and the words of `::before`, `::after` and `::marker`, in the colours that
// `::first-line`, `::first-letter`, `::highlight` and `::selection` give them. The background is read from the
// screenshot letter by letter, so gradients, pictures and layers count as they are drawn. Under a filter, a blend or a
// gradient fill the letters' colour is read from the pixels too, and a finding needs less than 70% of WCAG's ratio.
//
// - **Reports** text that is too faint to read. On an uneven background, that must hold for half a line or four
//   letters.
//
//   | Text | Fails under | Such as |
//   |---|---|---|
//   | Dark on dark | 2.5:1 | `#0000ee` on `#121212` |
//   | Ordinary | 2:1 | `#bbbbbb` on white |
//   | Large or bold, or light on a middle tone | 1.7:1 | A `#cccccc` heading on white |
//   | Set apart by its hue, or one translucent word | 1.5:1 | White on `#ffff00` |
//
// - **Minor** is other text under WCAG 2's 4.5:1, or 3:1 from 24 px (18.66 px in bold), and a faint line number in
//   code.
// - **Asks** when only part of a busy background is too close, and about `aria-hidden` text.
// - **Leaves** disabled controls and their labels, a one-letter icon in a labelled control, logos and icon fonts that
//   can be made out, a field's placeholder whichever element draws it, SVG text, and text behind a backdrop.

// This names the lines and their colours; contrast.rs reads the pixels behind them.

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
    for (const run of [...recolouredRuns(scene), ...drawnRuns(scene)]) {
      if (!(run.element instanceof HTMLElement) || !hasWords(run)) continue;
      const lines = run.lines.map(line => partInView(line, run, scene.client)).filter(it => it !== null);
      const alpha = lines.length ? inkAlpha(run) : 0;
      if (alpha <= 0.02) continue;
      const { style } = run.traits;
      const [red = 0, green = 0, blue = 0, fill = 1] = rgbaOf(run.colour ?? style.webkitTextFillColor);
      const isBold = Number(style.fontWeight) >= 700;
      const isLarge = run.em >= 24 || (run.em >= 18.6 && isBold);
      const sample = {
        colour: [red, green, blue, alpha],
        needed: isLarge ? 3 : 4.5,
        em: run.em,
        heavy: isLarge || isBold,
        muted: alpha < 1 && !isFiltered(run.traits) && /^\s*\S{1,12}\s*$/.test(run.node.data),
        trusted:
          fill > 0 && !run.traits.turned && !isFiltered(run.traits) && !(parseFloat(style.webkitTextStrokeWidth) > 0),
        shadowed: style.textShadow !== 'none',
        estimated: run.pseudo !== undefined && run.colour === undefined,
        vertical: run.traits.vertical,
        lines,
      };
      contrastSamples.push({ sample, run, scene });
    }
  },
});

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
  const [seen, whole] = [levelled(part, run), levelled(line, run)];
  return seen.height >= whole.height / 2 && seen.width >= Math.min(whole.width - 1, run.em) ? snapped(part) : null;
}

/** @param {Shortfall} shortfall */
function raiseShortfall(shortfall) {
  const { rect, ratio, level } = shortfall;
  const found = contrastSamples[shortfall.sample];
  if (!found) return;
  const { sample, run, scene } = found;
  const { element, node, traits } = run;
  const isIcon = node.data.trim().length === 1 && within(element, '[aria-label]')?.matches(CONTROLS);
  const isDecoration = within(element, '[aria-hidden=true], [role=img]') !== null;
  if (isIcon || isDisabled(element) || isIgnored(element) || (isDecoration && ratio < 1.05)) return;
  // WCAG's ratio is not for logos and icons.
  if (level !== 'illegible' && (isLogo(element) || isIconFont(traits.style))) return;
  // Text behind a dialog's backdrop or under another box is not there to be read.
  if (isFieldHint(element, centreOf(rect), scene) || isUnderSomething(run, centreOf(rect), scene)) return;
  const { colours, cause } = describeColours(shortfall, sample, run);
  const what = `${runName(run)} is ${colours}`;
  const isLineNumber = sample.estimated && within(element, 'pre, code') !== null;
  if (level === 'doubtful' || isDecoration) question(element, rect, `${what}. Can it be read?`, cause);
  else if (level === 'illegible' && !isLineNumber) hit(element, rect, `${what}, too faint to read`, cause);
  else minorHit(element, rect, `${what}, under WCAG's ${sample.needed}:1`, cause);
}

/** @param {number[]} colour */
function hexOf(colour) {
  return `#${colour
    .slice(0, 3)
    .map(it => Math.round(it).toString(16).padStart(2, '0'))
    .join('')}`;
}

/**
 * What is measured on a picture changes as the text moves over it, so only a flat background has figures.
 * @param {Shortfall} shortfall
 * @param {Sample} sample
 * @param {Run} run
 */
function describeColours({ ratio, ink, behind, flat }, { colour, trusted }, { element, traits }) {
  const stated = hexOf(colour) + ((colour[3] ?? 1) < 1 ? ` at ${Math.round(100 * (colour[3] ?? 1))}%` : '');
  if (!trusted) return { colours: 'faded, filtered or drawn with an effect', cause: styleNameOf(element) };
  let filled = /** @type {Traits | null} */ (traits);
  while (filled && !fillOf(filled.style)) filled = filled.parent;
  if (!flat || (filled && filled.style.backgroundImage !== 'none'))
    return {
      colours: `${stated} on an uneven background`,
      cause: `${stated} ${styleNameOf(filled?.element ?? element)}`,
    };
  // Where the text is plain white or black, it is the background that is to be changed.
  const isPlain = ink.every(it => it >= 240) || ink.every(it => it <= 52);
  const figure = (Math.floor(ratio * 10) / 10).toFixed(1);
  return { colours: `${hexOf(ink)} on ${hexOf(behind)}, ${figure}:1`, cause: isPlain ? hexOf(behind) : stated };
}

/** @param {Element} element */
function isLogo(element) {
  const logo = within(element, '[class*=logo i], [id*=logo i], [class*=brand i]');
  const names = logo && excerptOf(logo).length <= 40 ? [...logo.classList, logo.id] : [];
  return names.some(it =>
    /(^|[-_])logo(type)?($|[-_])|^(nav|side|site|head)\w*[-_]+brand|^brand-(link|text|name)$/i.test(it),
  );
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
