//! An ADR as read: its text, and where each thing in it stands.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// One ADR. Every span is a byte range of `text`.
#[derive(Debug, Clone, Default)]
pub struct Document {
    /// Relative to the repository's root, with `/`.
    pub path: String,
    /// Decoded, without a byte-order mark, every line ending in `\n` alone.
    pub text: String,
    /// The files that its includes lead to, or would if they were there. Their text ends `text`, as its appendix.
    pub included: Vec<String>,
    pub format: Format,
    /// The number in the file's name, or else the one that the title or front matter gives.
    pub number: Option<u64>,
    /// The number in the file's name alone.
    pub file_number: Option<u64>,
    /// The number that the title begins with.
    pub title_number: Option<Field<u64>>,
    /// Without its number prefix.
    pub title: Option<Field<String>>,
    /// The front matter's if it has one. The span is the status word.
    pub status: Option<Field<Status>>,
    /// Every place that states the ADR's present status, in the order of the text.
    pub status_statements: Vec<Field<Status>>,
    /// The span is empty if only the file's name gives it.
    pub date: Option<Field<jiff::civil::Date>>,
    /// Who decided, as written. `None` if no such field has a value.
    pub deciders: Option<Field<String>>,
    /// In the order of the text; a subsection follows its parent and lies inside its body.
    /// The title's heading is one of them, with no meaning.
    pub sections: Vec<Section>,
    /// Links outside code, in the order of the text.
    pub links: Vec<Link>,
    /// Code blocks and comments, whose content is not the ADR speaking.
    pub verbatim: Vec<Range<usize>>,
    /// Inline code: the value is its content, and the span includes its delimiters.
    pub code_spans: Vec<Field<String>>,
    /// Names that a `#fragment` can point at, other than those made from headings.
    pub anchors: Vec<String>,
    /// The front matter with its fences.
    pub front_matter: Option<Range<usize>>,
    /// The ADRs that this one says it replaces as a whole.
    pub supersedes: Vec<Field<Reference>>,
    /// The ADRs that this one says have replaced it as a whole.
    pub superseded_by: Vec<Field<Reference>>,
    /// Numbers cited like `ADR-12`, outside code, link destinations and the title's own prefix.
    pub mentions: Vec<Field<u64>>,
    /// What the reader could not make sense of.
    pub notes: Vec<Note>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Markdown,
    AsciiDoc,
    Rst,
    Plain,
}

/// Another ADR. At least one of the two is known.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reference {
    pub number: Option<u64>,
    /// A link's destination or a file's name, as written.
    pub target: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    pub kind: NoteKind,
    pub span: Range<usize>,
    /// The cause and the next step.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NoteKind {
    /// Day and month could be either way round.
    AmbiguousDate,
    /// A date field whose value is no day of the calendar.
    InvalidDate,
    BrokenFrontMatter,
    /// The front matter and the body disagree.
    StatusConflict,
    DateConflict,
    NumberConflict,
    TitleConflict,
    /// The text nests too deeply, and was read only up to there.
    TooDeep,
}

/// A value and the text that it was read from.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Field<T> {
    pub value: T,
    pub span: Range<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Status {
    Proposed,
    Accepted,
    Rejected,
    Deprecated,
    Superseded,
    Other,
}

impl Status {
    pub const ALL: [Self; 6] =
        [Self::Proposed, Self::Accepted, Self::Rejected, Self::Deprecated, Self::Superseded, Self::Other];

    pub fn name(self) -> &'static str {
        match self {
            Self::Proposed => "proposed",
            Self::Accepted => "accepted",
            Self::Rejected => "rejected",
            Self::Deprecated => "deprecated",
            Self::Superseded => "superseded",
            Self::Other => "other",
        }
    }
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

    /// Whether a change to `before` is judged on what it changes. A draft, or an ADR brought back, is judged whole.
    pub fn is_amendment_of(&self, before: &Self) -> bool {
        before.status() != Some(Status::Proposed) && (self.is_retired() || !before.is_retired())
    }

    pub fn is_retired(&self) -> bool {
        matches!(self.status(), Some(Status::Superseded | Status::Deprecated | Status::Rejected))
    }
}
