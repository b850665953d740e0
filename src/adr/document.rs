//! An ADR as read: its text, and where each thing in it stands.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One record. Every span is a byte range of `text`.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Relative to the repository's root, with `/`.
    pub path: String,
    /// Decoded, without a byte-order mark, every line ending in `\n` alone.
    pub text: String,
    pub number: Option<u64>,
    /// Without its number prefix.
    pub title: Option<Field<String>>,
    pub status: Option<Field<Status>>,
    pub date: Option<Field<jiff::civil::Date>>,
    /// Who decided, as written. `None` if no such field has a value.
    pub deciders: Option<Field<String>>,
    /// In the order of the text; a subsection follows its parent and lies inside its body.
    pub sections: Vec<Section>,
    /// Links outside code, in the order of the text.
    pub links: Vec<Link>,
    /// Code blocks and comments, whose content is not the record speaking.
    pub verbatim: Vec<Range<usize>>,
}

/// A value and the text that it was read from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field<T> {
    pub value: T,
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
    Other,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Section {
    /// The heading's words, without markup.
    pub heading: Field<String>,
    pub level: usize,
    pub meaning: Option<Meaning>,
    /// From below the heading to the next heading of the same or a higher level.
    pub body: Range<usize>,
}

/// What a section is for, whatever its heading is called.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Meaning {
    Status,
    Date,
    Deciders,
    Context,
    Drivers,
    Options,
    Decision,
    Rationale,
    Consequences,
    Upsides,
    Downsides,
    Confirmation,
    ProsAndCons,
    Reversibility,
    Implementation,
    References,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Link {
    /// The destination as written.
    pub target: String,
    pub label: String,
    pub span: Range<usize>,
}

impl Document {
    /// The first section with this meaning.
    pub fn section(&self, meaning: Meaning) -> Option<&Section> {
        self.sections.iter().find(|section| section.meaning == Some(meaning))
    }

    pub fn status(&self) -> Option<Status> {
        self.status.as_ref().map(|status| status.value)
    }
}
