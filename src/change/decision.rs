//! An ADR that is in force.

use crate::adr::{self, Document, Meaning, Status};
use crate::base::text::summary;
use crate::base::{Digest, Masker, content_digest, file_name};

const TITLE_BYTES: usize = 160;

pub struct Decision {
    pub doc: Document,
    pub digest: Digest,
}

impl Decision {
    pub fn new(doc: Document) -> Self {
        Self { digest: content_digest(&doc.text), doc }
    }

    pub fn masked_text(&self) -> String {
        Masker::default().mask(&self.doc.text)
    }
}

/// One with no status, or one that cannot be read, binds too: a misread status must not let a change through.
pub fn binds(doc: &Document) -> bool {
    !doc.is_retired() && doc.status() != Some(Status::Proposed)
}

/// Such as `ADR-7` or `ARCH-001`.
pub fn name(doc: &Document) -> String {
    let numbered = || doc.number.map(|number| format!("ADR-{number}"));
    adr::label(&doc.path).map(str::to_owned).or_else(numbered).unwrap_or_else(|| file_name(&doc.path).into())
}

/// Its title, and the first `limit` bytes of what it decides.
pub fn gist(doc: &Document, limit: usize) -> (String, String) {
    let masker = Masker::for_text(&doc.text);
    let title = doc.title.as_ref().map_or(file_name(&doc.path), |title| &title.value);
    let opening = doc.front_matter.as_ref().map_or(0, |matter| matter.end)..doc.text.len();
    let decided = doc.section(Meaning::Decision).map_or(opening, |section| section.body.clone());
    let decided = masker.mask(doc.text.get(decided).unwrap_or_default());
    (summary(&masker.mask(title), TITLE_BYTES), summary(&decided, limit))
}
