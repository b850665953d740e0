//! Reads an ADR's text. Reading never fails: what makes no sense becomes a note.
//!
//! A format's reader makes an outline. Everything after that works on the prose, which is the text with its front
//! matter, code blocks and comments blanked out, and is the same for all formats.

mod asciidoc;
mod badge;
mod date;
mod fields;
mod front_matter;
mod labels;
mod markdown;
mod outline;
mod references;
mod rst;
mod sections;
mod status;
#[cfg(test)]
mod tests;
mod text;
mod title;
mod words;
mod written;

use self::outline::{Heading, MAX_DEPTH, Outline};
use self::sections::Mark;
use self::text::Piece;
use self::words::Key;
use super::document::{Document, Format, NoteKind};
use super::name;
use crate::base::appendix;

pub(super) use self::words::status_word;

const LONGEST_TITLE_LINE: usize = 200;

impl Document {
    /// The path gives the format and the number. `text` is as [`super::Source::text`] gives it.
    pub fn parse(path: &str, text: &str) -> Self {
        let (own, included) = appendix::split(text);
        let mut doc = Self::parse_own(path, own);
        if !included.is_empty() {
            doc.text.push_str(included);
            doc.verbatim.push(own.len()..text.len());
        }
        doc
    }

    /// Reads a text that has no appendix.
    pub fn parse_own(path: &str, text: &str) -> Self {
        let front = front_matter::read(text);
        let body = Piece::whole(text).skip(front.span.as_ref().map_or(0, |span| span.end));
        let format = name::format(path).unwrap_or_default();
        let outline = outline(path, format, body);
        let mut doc = Self {
            path: path.to_owned(),
            text: text.to_owned(),
            format,
            file_number: name::number(path),
            links: outline.links,
            verbatim: outline.verbatim,
            code_spans: outline.code_spans,
            anchors: outline.anchors,
            front_matter: front.span,
            ..Self::default()
        };
        if let Some((span, message)) = front.fault {
            fields::note(&mut doc, NoteKind::BrokenFrontMatter, span, message);
        }
        if let Some(at) = outline.too_deep {
            let message = format!(
                "the text nests more than {MAX_DEPTH} levels deep and is not read past here; flatten it"
            );
            fields::note(&mut doc, NoteKind::TooDeep, at..text.ceil_char_boundary(at + 1), message);
        }

        let blanked = text::blanked(text, doc.verbatim.iter().chain([&(0..body.start)]));
        let prose = Piece::of(&blanked, body.start..outline.too_deep.unwrap_or(text.len()));
        let has_front_title = front.labels.iter().any(|label| label.key == Key::Title);
        let (marks, title) = marks(outline.headings, prose, &doc, has_front_title);
        doc.sections = sections::build(&marks, text.len());
        fields::settle(&mut doc, &written::gather(&marks, title, prose, front.labels));

        doc.mentions = references::mentions(&blanked, &doc.code_spans, &doc.links);
        let own_prefix = doc.title_number.as_ref().map(|number| number.span.end);
        doc.mentions.retain(|mention| Some(mention.span.end) != own_prefix);
        doc.shrink();
        doc
    }

    /// Ten thousand ADRs are held at once, so spare capacity adds up.
    fn shrink(&mut self) {
        self.links.shrink_to_fit();
        self.verbatim.shrink_to_fit();
        self.code_spans.shrink_to_fit();
        self.mentions.shrink_to_fit();
        self.status_statements.shrink_to_fit();
    }
}

fn outline(path: &str, format: Format, body: Piece) -> Outline {
    match format {
        Format::Markdown => markdown::outline(body, path.to_ascii_lowercase().ends_with(".mdx")),
        Format::AsciiDoc => asciidoc::outline(body),
        Format::Rst => rst::outline(body),
        Format::Plain if body.text.trim_start().starts_with("# ") => markdown::outline(body, false),
        Format::Plain => {
            let mut outline = Outline { headings: rst::headings(body), ..Outline::default() };
            body.lines().for_each(|line| outline.code_between(line, "`"));
            outline
        }
    }
}

/// The headings with their meanings, and the index of the one that is the title.
fn marks(
    headings: Vec<Heading>,
    prose: Piece,
    doc: &Document,
    has_front_title: bool,
) -> (Vec<Mark>, Option<usize>) {
    let mut marks: Vec<_> = headings
        .into_iter()
        .map(|heading| Mark { meaning: words::meaning(&heading.words.value), heading })
        .collect();
    let mut title = title_among(&marks, doc, has_front_title);
    if title.is_none() && !has_front_title {
        let end = marks.first().map_or(prose.end(), |mark| mark.heading.span.start);
        if let Some(heading) = first_line_title(prose.take(end.saturating_sub(prose.start)), prose.end()) {
            marks.insert(0, Mark { heading, meaning: None });
            title = Some(0);
        }
    }
    let title_start = title.map(|index| {
        marks[index].meaning = None;
        marks[index].heading.span.start
    });
    let marks = sections::with_informal(marks, prose, doc.format);
    let title = marks.iter().position(|mark| Some(mark.heading.span.start) == title_start);
    (marks, title)
}

fn title_among(marks: &[Mark], doc: &Document, has_front_title: bool) -> Option<usize> {
    let top = marks.iter().map(|mark| mark.heading.level).min()?;
    let index = marks.iter().position(|mark| mark.heading.level == top || mark.meaning.is_some())?;
    let Mark { heading, meaning } = &marks[index];
    let is_alone = marks.iter().filter(|mark| mark.heading.level <= heading.level).count() == 1;
    let is_numbered = || {
        let number = title::split(&heading.words, &doc.text, &doc.path).number;
        number.is_some_and(|number| Some(number.value) == doc.file_number)
    };
    let is_title = match meaning {
        // "Caching options" can be a title, and "1. Context" among its like is not.
        Some(_) if words::exact_meaning(&heading.words.value).is_some() => {
            is_alone && heading.level == 1 && !has_front_title
        }
        Some(_) => heading.level == 1 && is_alone || is_numbered(),
        None if words::key(&heading.words.value).is_some() => false,
        None => !has_front_title || heading.level == 1 && is_alone || is_numbered(),
    };
    is_title.then_some(index)
}

/// Without a heading, a short first line is the title.
fn first_line_title(opening: Piece, text_end: usize) -> Option<Heading> {
    let is_machinery = |line: &Piece| {
        ["![", "[![", "<", "import ", "export ", ".. "].iter().any(|start| line.text.starts_with(start))
    };
    let line = opening.lines().find(|line| line.has_words() && !is_machinery(line))?;
    let mut labels = Vec::new();
    labels::on_line(line, &mut labels);
    let is_field = labels.iter().any(|label| !matches!(label.key, Key::Number | Key::Title));
    let words = line.uncoloured().trim_by(|c| c.is_whitespace() || matches!(c, '#' | '=' | '*' | '_'));
    let is_title = !is_field
        && words.text.len() <= LONGEST_TITLE_LINE
        && !words.text.ends_with(['.', ';', ':', '|', '>', '。'])
        && words::exact_meaning(words.text).is_none();
    is_title.then(|| Heading::new(words, 1, line.start..text_end.min(line.end() + 1)))
}
