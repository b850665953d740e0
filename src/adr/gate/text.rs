//! An ADR's text on one side of a change.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::Result;

use crate::adr::include::{Files, regular_file};
use crate::adr::{Document, conversion};
use crate::base::{Digest, Source, Tree, Unreadable, appendix, content_digest};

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

    /// With what it includes from `files`. Also takes a file that is not UTF-8, so that a change to one is seen.
    pub fn decode(path: &str, bytes: Vec<u8>, files: &dyn Files) -> Result<Self, Unreadable> {
        let (source, undecoded) = match Source::decode(bytes.clone()) {
            Err(Unreadable::NotUtf8) => {
                (conversion::committed(&bytes).ok_or(Unreadable::NotUtf8)?, Some(bytes.into()))
            }
            source => (source?, None),
        };
        let source = source.with_includes(path, files);
        Ok(Self { doc: source.document(path), digest: content_digest(source.text()), undecoded })
    }

    /// `None` if it includes nothing.
    pub fn without_includes(&self) -> Option<Self> {
        let (own, included) = appendix::split(&self.doc.text);
        (!included.is_empty()).then(|| Self::new(&self.doc.path, own))
    }

    /// Whether the two differ in what they include alone, where that decides nothing any more.
    pub fn is_retired_as(&self, later: &Self) -> bool {
        let own = |adr: &Self| content_digest(appendix::split(&adr.doc.text).0);
        self.doc.is_retired() && own(self) == own(later)
    }

    pub fn is_utf8(&self) -> bool {
        self.undecoded.is_none()
    }

    /// If it is not UTF-8, the conversion of it that keeps the most lines of `later`.
    pub fn converted_like(&self, later: &Self) -> Option<Self> {
        let bytes = self.undecoded.as_ref()?;
        let kept: HashSet<_> = later.doc.text.lines().map(str::trim_end).collect();
        let lost = |it: &Source| it.text().lines().filter(|line| !kept.contains(line.trim_end())).count();
        let closest = conversion::conversions(bytes).min_by_key(lost)?;
        let included = appendix::split(&self.doc.text).1;
        Some(Self::new(&self.doc.path, &[closest.text().trim_end(), "\n", included].concat()))
    }

    pub fn has_words_of(&self, later: &Self) -> bool {
        self.converted_like(later).as_ref().unwrap_or(self).digest == later.digest
    }
}

impl Files for Tree<'_> {
    fn paths(&self) -> Box<dyn Iterator<Item = &str> + '_> {
        Box::new(self.files.keys().map(AsRef::as_ref))
    }

    fn content(&self, path: &str) -> Option<Vec<u8>> {
        match self.files.get(path).filter(|file| !file.is_link)?.blob {
            Some(_) => self.read(path).ok()?,
            None => regular_file(self.repo(), path),
        }
    }
}
