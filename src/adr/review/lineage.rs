//! Which earlier debates were about an ADR, whatever it was called then.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;

use crate::adr::debate::{Debate, Event};
use crate::adr::{Boilerplate, Document, Wording};
use crate::base::{Source, content_digest, folder_of};
use crate::engine::{Entry, PublicKey, Record, Replay as _};

/// How much of its words a record with the same title must have kept, if it is in another folder now.
const LEAST_LIKENESS_WITH_TITLE: f32 = 0.25;

/// A journal from a record, present or past, or from this machine.
#[derive(Debug, Clone)]
pub struct Earlier {
    pub file: String,
    pub journal: Vec<Entry<Event>>,
    pub debate: Debate,
}

impl Earlier {
    pub fn new(file: &str, journal: Vec<Entry<Event>>) -> Option<Self> {
        let debate = Debate::replay(&journal).ok()?;
        (debate.number > 0).then(|| Self { file: file.to_owned(), journal, debate })
    }

    pub fn from_record(file: &str, bytes: &[u8], trusts: impl Fn(&PublicKey) -> bool) -> Option<Self> {
        let Record { journal, state: debate, .. } =
            Record::<Debate>::open(bytes).ok().filter(|it| trusts(&it.key))?;
        (debate.number > 0).then(|| Self { file: file.to_owned(), journal, debate })
    }

    pub fn document(&self) -> Document {
        Document::parse(&self.debate.path, &self.debate.text)
    }

    fn has_text_of(&self, doc: &Document) -> bool {
        let digest = content_digest(&doc.text);
        self.debate.covers(&digest) || self.debate.written == digest
    }
}

/// An ADR among the others, as the possible heir to a debate whose own ADR is gone.
pub struct Heir<'a> {
    root: &'a Path,
    doc: &'a Document,
    others: Vec<&'a Document>,
    wording: OnceCell<(Boilerplate, Wording)>,
}

impl<'a> Heir<'a> {
    pub fn new(root: &'a Path, doc: &'a Document, all: impl IntoIterator<Item = &'a Document>) -> Self {
        let others = all.into_iter().filter(|other| other.path != doc.path).collect();
        Self { root, doc, others, wording: OnceCell::new() }
    }

    /// How well the debate fits, in thousandths. `None` if it was about another ADR.
    pub fn claim_to(&self, earlier: &Earlier) -> Option<u32> {
        let is_anothers = |other: &&Document| other.path == earlier.debate.path || earlier.has_text_of(other);
        if earlier.debate.path != self.doc.path && self.others.iter().any(is_anothers) {
            return None;
        }
        if earlier.has_text_of(self.doc) {
            return Some(u32::MAX);
        }
        let (boilerplate, now) = self.wording.get_or_init(|| {
            let boilerplate = Boilerplate::of(self.others.iter().copied().chain(&self.templates()));
            let wording = Wording::of(self.doc, &boilerplate);
            (boilerplate, wording)
        });
        let then = Wording::of(&earlier.document(), boilerplate);
        let has_title = self.doc.title.as_ref().is_some_and(|title| title.value == earlier.debate.title)
            && (folder_of(&self.doc.path) == folder_of(&earlier.debate.path)
                || then.kept_in(now) >= LEAST_LIKENESS_WITH_TITLE);
        (earlier.debate.path == self.doc.path || has_title || then.lives_on_in(now))
            .then(|| (then.kept_in(now) * 1000.0) as u32)
    }

    /// The debate to go on from: the one that fits best, as far as any of `known` takes it.
    pub fn choose<'b>(&self, known: impl IntoIterator<Item = &'b Earlier>) -> Option<&'b Earlier> {
        let claims: Vec<_> = known.into_iter().filter_map(|it| Some((self.claim_to(it)?, it))).collect();
        let best = claims.iter().max_by_key(|(claim, it)| (*claim, it.journal.len(), &it.file))?.1;
        let further = claims.iter().map(|(_, it)| *it).filter(|it| it.journal.starts_with(&best.journal));
        further.max_by_key(|it| it.journal.len())
    }

    fn templates(&self) -> Vec<Document> {
        let folder = self.root.join(folder_of(&self.doc.path));
        let files = [folder.join("templates"), folder].into_iter().flat_map(fs::read_dir).flatten().flatten();
        let template = |file: fs::DirEntry| {
            let path = file.path().strip_prefix(self.root).map(crate::base::repo::with_slashes).ok()?;
            let is_template = path != self.doc.path && path.to_lowercase().contains("template");
            Some(Document::parse(&path, is_template.then(|| Source::read(&file.path()))?.ok()?.text()))
        };
        files.filter_map(template).collect()
    }
}
