//! A document with the views of it that several rules need.

use std::ops::Range;
use std::sync::OnceLock;

use super::citations::{self, Citation};
use super::passages::{self, Passage};
use super::words::total_words;
use super::{Choice, Cue};
use crate::adr::{Document, Link, Meaning, Section};
use crate::base::secrets::{self, Secret};
use crate::base::{Masker, escape};

/// How far a sentence, line or paragraph is followed each way, which keeps the work per finding bounded.
const REACH: usize = 2_000;

/// The most characters of an ADR that a message repeats.
const SHOWN: usize = 160;

static SENTENCE_END: Cue = Cue::new(r#"[.!?][*"')]*\s|[。！？]|\n[ \t>]*(\n|[-*+][ \t]|\d+[.)][ \t]|[|#=])"#);
static ABBREVIATION: Cue = Cue::new(r"\b(e\.g|i\.e|vs|cf|etc|incl|approx|no|\d+)$");
static ENGLISH: Cue = Cue::new(r"\b(the|and|we|is|of|that|with|because|are|this|it)\b");

pub struct Prose<'a> {
    pub doc: &'a Document,
    /// What the ADR itself says, at the offsets of `doc.text`: in lower case, with code blocks, comments and
    /// link destinations blanked, and inline code as `` `___` ``.
    pub prose: String,
    pub secrets: Vec<Secret>,
    passages: OnceLock<Vec<Passage>>,
    citations: OnceLock<Vec<Citation>>,
    choice: OnceLock<Choice>,
    about_the_decision: OnceLock<Vec<Range<usize>>>,
    is_english: OnceLock<bool>,
    masker: OnceLock<Masker>,
}

impl<'a> Prose<'a> {
    pub fn new(doc: &'a Document) -> Self {
        let prose = prose_of(doc);
        Self {
            passages: OnceLock::new(),
            secrets: secrets::find(&doc.text),
            citations: OnceLock::new(),
            choice: OnceLock::new(),
            about_the_decision: OnceLock::new(),
            is_english: OnceLock::new(),
            masker: OnceLock::new(),
            prose,
            doc,
        }
    }

    pub fn text(&self, span: &Range<usize>) -> &'a str {
        self.doc.text.get(span.clone()).unwrap_or_default()
    }

    pub fn said(&self, span: &Range<usize>) -> &str {
        self.prose.get(span.clone()).unwrap_or_default()
    }

    pub fn passages(&self) -> &[Passage] {
        self.passages.get_or_init(|| passages::of(self.doc, &self.prose))
    }

    pub fn citations(&self) -> &[Citation] {
        self.citations.get_or_init(|| citations::of(self))
    }

    pub fn choice(&self) -> &Choice {
        self.choice.get_or_init(|| Choice::of(self))
    }

    /// Most cues are English, so their absence from another language proves nothing.
    pub fn is_english(&self) -> bool {
        *self.is_english.get_or_init(|| {
            let sample = self.said(&(0..self.prose.floor_char_boundary(3 * REACH)));
            let needed = total_words(sample).div_ceil(30).saturating_sub(usize::from(sample.is_ascii()));
            ENGLISH.find_all(sample).take(needed).count() == needed
        })
    }

    pub fn is_code(&self, offset: usize) -> bool {
        let spans = &self.doc.code_spans;
        let next = spans.partition_point(|code| code.span.end <= offset);
        spans.get(next).is_some_and(|code| code.span.contains(&offset))
    }

    /// The link that overlaps a span.
    pub fn link_at(&self, span: &Range<usize>) -> Option<&'a Link> {
        let links = &self.doc.links;
        links
            .get(links.partition_point(|link| link.span.end <= span.start))
            .filter(|link| link.span.start < span.end)
    }

    /// What a message calls another ADR.
    pub fn name_for(&self, other: &Document) -> String {
        if let Some(label) = crate::adr::label(&other.path) {
            return self.show(label);
        }
        other.number.map_or_else(|| format!("`{}`", self.show(&other.path)), |number| format!("ADR {number}"))
    }

    /// Sections with one of the meanings, and sections or labelled passages whose name has the cue.
    pub fn passages_on<'b>(
        &'b self,
        meanings: &'b [Meaning],
        name: &'b Cue,
    ) -> impl Iterator<Item = &'b Passage> {
        self.passages().iter().filter(move |passage| {
            passage.meaning.is_some_and(|meaning| meanings.contains(&meaning))
                || name.is_in(self.said(&passage.name))
        })
    }

    /// Whether there is anything to read: a word, a picture or code. A comment is nothing.
    pub fn has_content(&self, span: &Range<usize>) -> bool {
        static COMMENT: Cue = Cue::new(r"(?sm)<!--.*?-->|\{/\*.*?\*/\}|^//[^\n]*");
        self.said(span).chars().any(char::is_alphanumeric)
            || COMMENT.regex().split(self.text(span)).any(|part| part.chars().any(char::is_alphanumeric))
    }

    /// The sections that hold an offset, innermost first.
    pub fn sections_around(&self, offset: usize) -> impl Iterator<Item = &'a Section> {
        let sections = &self.doc.sections;
        let begun = sections.partition_point(|section| section.body.start <= offset);
        sections.iter().take(begun).rev().take(REACH).filter(move |section| offset < section.body.end)
    }

    pub fn meaning_at(&self, offset: usize) -> Option<Meaning> {
        self.sections_around(offset).find_map(|section| section.meaning)
    }

    /// The matches that lie in what the ADR says of its decision.
    pub fn find_about_the_decision<'b>(&'b self, cue: &'b Cue) -> impl Iterator<Item = Range<usize>> {
        let stretches = self.about_the_decision.get_or_init(|| {
            let bodies = self.doc.sections.iter().flat_map(|section| [section.body.start, section.body.end]);
            let mut bounds: Vec<_> = bodies.chain([0, self.prose.len()]).collect();
            bounds.sort_unstable();
            bounds.dedup();
            let parts = bounds.iter().zip(bounds.iter().skip(1)).map(|(&start, &end)| start..end);
            let mut stretches: Vec<_> = parts.filter(|part| self.is_about_the_decision(part.start)).collect();
            stretches.dedup_by(|next, kept| {
                let adjoins = kept.end == next.start;
                if adjoins {
                    kept.end = next.end;
                }
                adjoins
            });
            stretches
        });
        stretches.iter().flat_map(|stretch| cue.find_within(&self.prose, stretch.clone()))
    }

    /// The context, the options and the references speak of other things.
    pub fn is_about_the_decision(&self, offset: usize) -> bool {
        use Meaning::{Context, Drivers, Options, ProsAndCons, References};
        !matches!(self.meaning_at(offset), Some(Context | Drivers | Options | ProsAndCons | References))
    }

    /// Whether what is named at `span` is to go or has gone, by its sentence, its list's lead or its heading.
    pub fn does_away_with(&self, span: &Range<usize>) -> bool {
        static ENDS: Cue = Cue::new(
            r"\b(remov|delet|drop|retir|replac|supersed|deprecat|eliminat|renam|mov(e|ing)|migrat|merg|fold|split|\
            consolidat|extract|absorb|abandon|decommission|rewrit|convert|sunset|temporar|disappear)\w*|\
            \b(legacy|old|obsolete|gone|goes away|no longer|instead of|former\w*|previous\w*|before|until|\
            becomes?)\b|→|->|~~",
        );
        let lead = self.line_around(self.paragraph_around(span.start).start);
        let above = self.line_around(lead.start.saturating_sub(2));
        let is_lead = |line: &Range<usize>| self.said(line).trim_end_matches([' ', '*']).ends_with(':');
        let heading = self.sections_around(span.start).next().map(|it| it.heading.span.clone());
        let around = [lead, above].into_iter().filter(is_lead).chain(heading);
        around.chain([self.sentence_around(span)]).any(|it| ENDS.is_in(self.said(&it)))
    }

    /// Whether what is named at `span` is only something to keep away from, by its sentence, its list's lead or its
    /// heading.
    pub fn rules_out(&self, span: &Range<usize>) -> bool {
        static FORBIDS: Cue =
            Cue::new(r"^\W*(no|nothing|none|never|do not)\b|\b(must|shall|may) (not|never)\b");
        static APART: Cue = Cue::new(r"^\W*(banned|forbidden|prohibited|non-goals?)\b|\bout of scope\W*$");
        let lead = self.line_around(self.paragraph_around(span.start).start);
        let heading = self.sections_around(span.start).next().map(|it| it.heading.span.clone());
        FORBIDS.is_in(self.said(&(self.sentence_around(span).start..span.start)))
            || heading.into_iter().chain([lead]).any(|it| APART.is_in(self.said(&it)))
    }

    /// The context tells how things were, and the decision may be what removed the code at `span`.
    pub fn is_dated(&self, span: &Range<usize>) -> bool {
        !self.is_about_the_decision(span.start) || self.does_away_with(span)
    }

    /// Whether the supersession at `span` is said to be of a part only.
    pub fn is_limited(&self, span: &Range<usize>) -> bool {
        static IN_PART: Cue =
            Cue::new(r"\b(only|partial\w*|partly|in part|unchanged|remains?|still|except)\b");
        IN_PART.is_in(self.said(&(span.start..self.line_around(span.end).end)))
    }

    /// Whether this retired ADR says, where it states its status, that some of it still holds.
    pub fn holds_in_part(&self) -> bool {
        static HOLDS: Cue = Cue::new(
            r"\b((remains?|stays?|still) (\w+ )?(valid|in force|in effect|binding)|still (appl(y|ies)|holds?|stands?)|\
            survives)\b",
        );
        let Some(status) = &self.doc.status else { return false };
        let at = status.span.start;
        let next = self.doc.sections.iter().map(|it| it.heading.span.start).find(|&start| start > at);
        self.is_limited(&self.paragraph_around(at))
            || HOLDS.is_in(self.said(&(at..next.unwrap_or(self.prose.len()))))
    }

    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.between(offset, b"\n")
    }

    pub fn paragraph_around(&self, offset: usize) -> Range<usize> {
        self.between(offset, b"\n\n")
    }

    fn between(&self, offset: usize, separator: &[u8]) -> Range<usize> {
        let text = &self.doc.text;
        let offset = text.floor_char_boundary(offset);
        let from = text.floor_char_boundary(offset.saturating_sub(REACH));
        let to = text.floor_char_boundary(offset + REACH);
        let (before, after) = (self.text(&(from..offset)).as_bytes(), self.text(&(offset..to)).as_bytes());
        // Both separators are line ends, which are quicker to find one by one.
        let last = memchr::memrchr_iter(b'\n', before).find(|&at| before[at..].starts_with(separator));
        let next = memchr::memchr_iter(b'\n', after).find(|&at| after[at..].starts_with(separator));
        last.map_or(from, |at| from + at + separator.len())..next.map_or(to, |at| offset + at)
    }

    /// The sentence, list item or table row that holds a span.
    pub fn sentence_around(&self, span: &Range<usize>) -> Range<usize> {
        let paragraph = self.paragraph_around(span.start);
        let from = self.prose.floor_char_boundary(paragraph.start);
        let text = self.said(&(from..self.prose.floor_char_boundary(paragraph.end.max(span.end))));
        let mut sentence = from..from + text.len();
        for end in SENTENCE_END.find_all(text) {
            let before = text.get(text.floor_char_boundary(end.start.saturating_sub(8))..end.start);
            let is_stop = text.as_bytes().get(end.start) == Some(&b'.');
            if is_stop
                && before.is_some_and(|before| ABBREVIATION.is_in(before) && !self.ends_at_number(from, &end))
            {
                continue;
            }
            if from + end.end <= span.start {
                sentence.start = from + end.end;
            } else if from + end.start >= span.end {
                sentence.end = from + end.start;
                break;
            }
        }
        sentence
    }

    /// A number before a full stop ends a sentence, unless it opens a link's label, as in `[7. Title]`.
    fn ends_at_number(&self, from: usize, end: &Range<usize>) -> bool {
        let before = self.said(&(from..from + end.start));
        let rest = before.trim_end_matches(|c: char| c.is_ascii_digit());
        rest.len() < before.len() && !rest.ends_with('[')
    }

    /// A piece of the ADR, fit for a message: masked first, then put on one line and shortened.
    pub fn show(&self, text: &str) -> String {
        // A fragment may have lost the words that mark a credential as one, so the masker knows the ADR's.
        let masker = self.masker.get_or_init(|| {
            if self.secrets.is_empty() { Masker::default() } else { Masker::for_text(&self.doc.text) }
        });
        let line = escape::one_line(&masker.mask(text));
        match line.char_indices().nth(SHOWN) {
            Some((end, _)) => format!("{}…", line.get(..end).unwrap_or_default()),
            None => line,
        }
    }
}

fn prose_of(doc: &Document) -> String {
    let mut bytes = lower_case(&doc.text).into_bytes();
    let mut fill = |span: Range<usize>, filler: u8| {
        if doc.text.get(span.clone()).is_some() {
            let bytes = bytes.get_mut(span).unwrap_or_default();
            bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = filler);
        }
    };
    for code in &doc.code_spans {
        fill(code.span.clone(), b'`');
        fill(code.span.start + 1..code.span.end.saturating_sub(1), b'_');
    }
    for link in &doc.links {
        let written = doc.text.get(link.span.clone()).unwrap_or_default();
        if let Some(at) = written.rfind("](") {
            fill(link.span.start + at + 1..link.span.end, b' ');
        }
    }
    doc.verbatim.iter().for_each(|span| fill(span.clone(), b' '));
    String::from_utf8(bytes).unwrap_or_default()
}

/// Lower case wherever that keeps the offsets.
fn lower_case(text: &str) -> String {
    let mut lowered = text.to_ascii_lowercase();
    if !text.is_ascii() {
        let leading_bytes = text.bytes().enumerate().filter(|(_, byte)| *byte >= 0xc0);
        for (at, c) in leading_bytes.filter_map(|(at, _)| Some((at, text.get(at..)?.chars().next()?))) {
            if let Some(lower) =
                c.to_lowercase().next().filter(|&it| it != c && it.len_utf8() == c.len_utf8())
            {
                lowered.replace_range(at..at + c.len_utf8(), lower.encode_utf8(&mut [0; 4]));
            }
        }
    }
    lowered
}
