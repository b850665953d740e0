//! What each format's reader finds, before anything is given a meaning.

use std::ops::Range;

use super::text::{Piece, single_spaced};
use crate::adr::document::{Field, Link};

/// Limit: Levels of nested quotes, lists and markup. The rest of the file is not read, with a finding.
pub const MAX_DEPTH: usize = 100;

#[derive(Debug, Default)]
pub struct Outline {
    pub headings: Vec<Heading>,
    pub links: Vec<Link>,
    pub verbatim: Vec<Range<usize>>,
    pub code_spans: Vec<Field<String>>,
    pub anchors: Vec<String>,
    /// Where reading stopped, if the text nests too deeply.
    pub too_deep: Option<usize>,
}

#[derive(Debug, Clone)]
pub struct Heading {
    /// Without markup, but for the backticks around code.
    pub words: Field<String>,
    pub level: usize,
    /// With its markers, underline and line end.
    pub span: Range<usize>,
}

impl Heading {
    pub fn new(words: Piece, level: usize, span: Range<usize>) -> Self {
        let words = words.trim();
        let plain = words.text.replace("**", "").replace("``", "`");
        Self { words: words.field(single_spaced(plain.trim_matches('*'))), level, span }
    }
}

impl Outline {
    pub fn link(&mut self, target: &str, label: &str, span: Range<usize>) {
        self.links.push(Link { target: target.to_owned(), label: single_spaced(label), span });
    }

    /// Notes each stretch of the line that lies between a pair of `delimiter`s as code.
    pub fn code_between(&mut self, line: Piece, delimiter: &str) {
        let mut rest = line;
        while let Some((code, after)) =
            rest.split_once(delimiter).and_then(|(_, from)| from.split_once(delimiter))
        {
            if !code.is_blank() {
                let value = code.text.trim_matches('+').to_owned();
                self.code_spans.push(Field { value, span: code.start - delimiter.len()..after.start });
            }
            rest = after;
        }
    }

    /// Whether `offset` lies in inline code that has been noted.
    pub fn is_code(&self, offset: usize) -> bool {
        let next = self.code_spans.partition_point(|code| code.span.end <= offset);
        self.code_spans.get(next).is_some_and(|code| code.span.start <= offset)
    }
}

/// The character that a line repeats, if it is one that underlines a heading.
pub fn underline(line: &str) -> Option<u8> {
    let line = line.trim_end().as_bytes();
    let first = *line.first()?;
    (line.len() >= 2 && first.is_ascii_punctuation() && line.iter().all(|byte| *byte == first))
        .then_some(first)
}
