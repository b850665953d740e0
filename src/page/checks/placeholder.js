// Template syntax and failed values where a visitor should see words.
//
// - **Reports** `{{ name }}`, `{% if %}`, `${name}`, `<%= name %>` and their kin, `[object Object]`, `Invalid Date`,
//   and `undefined` or `NaN` as a whole value, a price, a quantity or the name in a greeting. Fields and generated text
//   count.
// - **Asks** about those in quotation marks, a lone `null`, `{user_name}` and "Lorem ipsum".
// - **Leaves** code, monospaced text, editors, and prose that uses these words.

/** Where such text is the subject. */
const QUOTATIONS =
  'code, pre, kbd, samp, var, tt, textarea, math, [contenteditable]:not([contenteditable=false]), [role=code], [role=textbox]';
const GREETING = /\b(?:Hello|Hi|Dear|Welcome(?: back)?|Thanks|Thank you|(?:[Ss]igned|[Ll]ogged) in as),? /;
const NO_NAME = /(?:undefined|null|None|\{[\w.]+\}|%s|%\w+%|\[\[ ?[\w.]+ ?\]\]|__\w+__)(?!\w)/;
const UNRENDERED = anyOf(
  /\{\{[-{#/>]?\s*[\w$@.][^{}]{0,80}\}\}/,
  /\{%-?\s*\w[^{}]{0,80}%\}/,
  /<%[=-]?\s*[\w@][^<>]{0,80}%>|<\?(?:php\s|=)/,
  /[$#%]\{\s*[a-z_@][\w.[\]'"() ]{0,60}\}/,
  /\[object [A-Z]\w+\]|\bInvalid Date\b/,
  /\[missing ".{1,80}" translation\]|\b[Tt]ranslation missing: \w/,
  /[$£€¥]\s?(?:NaN|undefined|null)\b|\b(?:NaN|undefined)\s?[%€£°]/,
  /\bNaN[/:.-]NaN\b|\b(?:undefined undefined|null null)\b/,
  /\bNaN (?:[kcm]?m|kg|[KMG]B|(?:second|minute|hour|day|week|month|year|item|result|point)s?)\b/,
  new RegExp(`${GREETING.source}${NO_NAME.source}`),
);
/** A failed value that is all of a block, or all that follows its label. */
const LONE_VALUE = /^(?:[^:.]{1,30}: )?(?:undefined|NaN)$/;
/** A failed value in a sentence. In a short one that is not about programming, it is a defect. */
const IN_SENTENCE = anyOf(
  /\b(?:have|has|of|by|for|on|to|in|at|from|until) (?:undefined|NaN)(?:[.!,]|$)/,
  /(?:^|\b(?:have|has|of|Only) )(?:undefined|NaN) (?:[a-z]+s|left|of)\b/,
  /#(?:undefined|NaN)\b/,
);
const PROGRAMMING = anyOf(
  /\b(?:set|equal|default|return|value|type|instead|result|propert|variable|reference|symbol|behaviou?r)/,
  /\b(?:function|convert|check|test|compar|propagat|nan is|undefined is)/,
);
const DOUBTFUL = anyOf(
  /^(?:[^:.]{1,30}: )?null$/,
  /\b[Ll]orem ipsum\b/,
  /(?:^|\s)\{[a-z]+[_.A-Z][\w.]+\}|%\(\w+\)s|%[A-Z]+_[A-Z_]+%|\[\[ ?[a-z_.]+ ?\]\]/,
);

/** @param {RegExp[]} patterns */
function anyOf(...patterns) {
  return new RegExp(patterns.map(it => it.source).join('|'));
}

registry.set('placeholder', {
  view(scene) {
    const { runs, boxes } = scene;
    /** @type {Set<Element>} */
    const read = new Set();
    for (const { element, node, traits, lines, isNew } of runs) {
      if (!isNew || read.has(element)) continue;
      // Frameworks split a sentence into one node for each value.
      const isSplit = !element.firstElementChild && node.parentNode === element;
      if (isSplit) read.add(element);
      judgeWords(isSplit ? (element.textContent ?? '') : node.data, traits, lines[0] ?? EVERYWHERE, () =>
        excerptOf(blockOf(traits).element),
      );
    }
    for (const { element, traits, rect, isNew } of boxes) {
      const text = isNew ? fieldText(element) : '';
      if (text) judgeWords(text, traits, rect, () => text);
    }
    for (const { node, traits, lines, pseudo } of drawnRuns(scene))
      if (pseudo) judgeWords(node.data, traits, lines[0] ?? EVERYWHERE, () => node.data);
  },
});

/** @param {string} raw @param {Traits} traits @param {Rect} rect @param {() => string} blockText */
function judgeWords(raw, traits, rect, blockText) {
  const { element, style } = traits;
  const text = raw.replace(/\s+/g, ' ').trim();
  const isLone =
    (LONE_VALUE.test(text) && LONE_VALUE.test(blockText().replace(/\s+/g, ' '))) ||
    (text.length <= 60 &&
      IN_SENTENCE.test(text) &&
      !PROGRAMMING.test(text.toLowerCase()) &&
      (blockOf(traits).element.textContent ?? '').trim().length <= 80);
  const match = UNRENDERED.exec(text);
  const found = match?.[0] ?? (isLone ? text : DOUBTFUL.exec(text)?.[0]);
  if (!found || within(element, QUOTATIONS) || !isReachable(rect, traits.inner)) return;
  const isCode =
    /mono/i.test(style.fontFamily) && style.fontFamily !== getComputedStyle(document.body ?? element).fontFamily;
  if (isCode) return;
  const isInQuotes =
    match !== null &&
    /["'“‘`]$/.test(text.slice(0, match.index)) &&
    /^["'”’`]/.test(text.slice(match.index + found.length));
  // A manual's index and headings name these values.
  const isTerm = !match && within(element, 'a[href], th, dt') !== null;
  const isHint = element instanceof HTMLInputElement && !element.value && !match;
  if ((match || isLone) && !isInQuotes && !isTerm && !isHint)
    hit(element, rect, `${wordsAndNameOf(element, found)} is shown in place of a value`, found);
  else question(element, rect, `Is ${wordsAndNameOf(element, found)} meant to be shown?`, found);
}
