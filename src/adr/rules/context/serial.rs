//! An ADR's number, with the series in which it counts.

use crate::adr::rules::prose::Cue;
use crate::adr::{Document, name};
use crate::base::{file_name, folder_of};

static FILE_NAME: Cue = Cue::new(r"^(?<prefix>[^0-9]*)\d+(?<part>[a-zA-Z]\b|-[A-Z]\b|\.\d+)?");
/// A file that goes with an ADR and shares its number on purpose.
static COMPANION: Cue = Cue::new(
    r"(?i)[-_.](amendment|addendum|appendix|annex|supplement|errata)\b|\.[a-z]{2}([-_][a-z]{2,4})?\.[a-z]+$|\
    \d[-_]implementation[-_](status|summary|plan|notes|report)\.[a-z]+$",
);
static COMPANION_TITLE: Cue =
    Cue::new(r"(?i)^(addendum|appendix|annex|supplement|errata)( \w{1,2})?\s*[:—–-]");

/// ADRs are numbered together if they share a folder and their names have the same prefix.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub struct Serial<'a> {
    pub folder: &'a str,
    pub prefix: String,
    /// The `A` of `ADR-012-A`, one part of a split ADR.
    part: &'a str,
    pub number: u64,
}

impl<'a> Serial<'a> {
    /// `None` for an ADR that has no number of its own.
    pub fn of(doc: &'a Document) -> Option<Self> {
        let path = numbered_path(doc);
        let found = FILE_NAME.regex().captures(file_name(path)).filter(|_| doc.file_number.is_some());
        let group = |name| found.as_ref().and_then(|found| found.name(name)).map_or("", |text| text.as_str());
        let prefix = Self::prefix_in(group("prefix"));
        Some(Self { folder: folder_of(path), prefix, part: group("part"), number: doc.number? })
            .filter(|_| !COMPANION.is_in(file_name(&doc.path)))
            .filter(|_| !doc.title.as_ref().is_some_and(|title| COMPANION_TITLE.is_in(&title.value)))
    }

    /// The series that a name such as `ARCH-001` is in. Empty for `ADR-1` and `0001`.
    pub fn prefix_in(name: &str) -> String {
        name::around_digits(name)
            .0
            .to_lowercase()
            .replace("adr", "")
            .replace(|c: char| !c.is_alphabetic(), "")
    }

    pub fn counts_with(&self, other: &Serial) -> bool {
        self.folder == other.folder && self.prefix == other.prefix
    }

    /// The file or folder to rename, and its new path, for the ADR to have another number.
    pub fn renumbering(doc: &Document, number: u64) -> (&str, String) {
        let path = numbered_path(doc);
        let (folder, name) = path.split_at(path.len() - file_name(path).len());
        let renamed = match name::around_digits(name) {
            (prefix, digits, rest) if doc.file_number.is_some() => {
                format!("{folder}{prefix}{number:0width$}{rest}", width = digits.len())
            }
            _ => format!("{folder}{number:04}-{name}"),
        };
        (path, renamed)
    }
}

/// The ADR's file, or its folder if that bears the number, as in `0007-queues/README.md`.
fn numbered_path(doc: &Document) -> &str {
    let is_in_own_folder = doc.file_number.is_some() && name::number(file_name(&doc.path)).is_none();
    if is_in_own_folder { folder_of(&doc.path) } else { &doc.path }
}
