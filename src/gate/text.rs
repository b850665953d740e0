//! An ADR's text on one side of a change.

use std::collections::HashSet;
use std::rc::Rc;

use crate::adr::{Document, Source, Unreadable, content_digest, conversion};
use crate::evidence::Digest;

#[derive(Debug, Clone)]
pub struct Adr {
    pub doc: Document,
    pub digest: Digest,
    /// The file, if it is not UTF-8. The text is then only one of those that it could stand for.
    pub(super) undecoded: Option<Rc<[u8]>>,
}

impl Adr {
    pub fn new(path: &str, text: &str) -> Self {
        Self { doc: Document::parse(path, text), digest: content_digest(text), undecoded: None }
    }

    /// Also takes a file that is not UTF-8, so that changing or deleting one is seen.
    pub fn decode(path: &str, bytes: Vec<u8>) -> Result<Self, Unreadable> {
        match Source::decode(bytes.clone()) {
            Err(Unreadable::NotUtf8) => {
                let source = conversion::committed(&bytes).ok_or(Unreadable::NotUtf8)?;
                Ok(Self { undecoded: Some(bytes.into()), ..Self::new(path, source.text()) })
            }
            source => Ok(Self::new(path, source?.text())),
        }
    }

    pub fn is_utf8(&self) -> bool {
        self.undecoded.is_none()
    }

    /// If it is not UTF-8, the conversion of it that keeps the most lines of `later`.
    pub fn converted_like(&self, later: &Self) -> Option<Self> {
        let bytes = self.undecoded.as_ref()?;
        let kept: HashSet<_> = later.doc.text.lines().map(str::trim_end).collect();
        let lost = |it: &Source| it.text().lines().filter(|line| !kept.contains(line.trim_end())).count();
        Some(Self::new(&self.doc.path, conversion::conversions(bytes).min_by_key(lost)?.text()))
    }

    pub fn has_words_of(&self, later: &Self) -> bool {
        self.converted_like(later).as_ref().unwrap_or(self).digest == later.digest
    }
}
