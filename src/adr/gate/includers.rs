//! Which documents a change may alter through a file that they include.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;

use crate::adr::conversion;
use crate::adr::include::{ANY_NAME, name_of, names_in, syntax_version};
use crate::base::{Repo, Source, Tree, write_atomically};

/// Up to this many documents, reading them all costs no more than asking git where the cache is.
const FEW: usize = 50;

/// Those of `documents` that may include, at any depth, a file that differs between the trees. It goes by the
/// files' names alone, so the caller compares the texts.
pub fn reached<'a>(
    documents: impl Iterator<Item = &'a Rc<str>>,
    before: &Tree,
    after: &'a Tree,
) -> HashSet<Rc<str>> {
    if before.files.is_empty() || after.changed.is_empty() {
        return HashSet::new();
    }
    let mut unread: Vec<_> = documents.collect();
    let mut index = Index::open(after.repo(), unread.len());
    let (mut includes, mut wanted) = (BTreeMap::new(), HashSet::<String>::new());
    while !unread.is_empty() {
        let known = wanted.len();
        for path in unread.drain(..) {
            let names = index.names(after, path);
            wanted.extend(names.iter().cloned());
            includes.insert(path, names);
        }
        if wanted.len() > known {
            let is_wanted = |path: &&Rc<str>| wanted.contains(name_of(path)) && !includes.contains_key(path);
            unread.extend(after.files.keys().filter(is_wanted));
        }
    }
    index.save();
    includes.retain(|_, names| !names.is_empty());
    if includes.is_empty() {
        return HashSet::new();
    }

    let mut changed: HashSet<_> = after.changed.iter().map(|path| name_of(path)).chain([ANY_NAME]).collect();
    let mut reached = HashSet::new();
    loop {
        let is_reached =
            |_: &_, names: &mut BTreeSet<String>| names.iter().any(|name| changed.contains(name.as_str()));
        let next: Vec<_> = includes.extract_if(.., is_reached).map(|(path, _)| path).collect();
        if next.is_empty() {
            return reached;
        }
        changed.extend(next.iter().map(|path| name_of(path)));
        reached.extend(next.into_iter().cloned());
    }
}

/// The names that each of git's blobs includes. It is kept in git's own folder, where no commit can put one.
#[derive(Default)]
struct Index {
    file: Option<PathBuf>,
    stored: HashMap<Rc<str>, BTreeSet<String>>,
    used: HashMap<Rc<str>, BTreeSet<String>>,
    has_grown: bool,
}

impl Index {
    fn open(repo: &Repo, documents: usize) -> Self {
        let usual = Some(repo.root().join(".git")).filter(|folder| folder.is_dir());
        let asked = || repo.git(["rev-parse", "--absolute-git-dir"]).ok().map(PathBuf::from);
        let folder = (documents > FEW).then(|| usual.or_else(asked)).flatten();
        let file = folder.map(|folder| folder.join(format!("assize-includes-{}", syntax_version().short())));
        let text = file.as_ref().and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        let entry = |line: &str| {
            let mut fields = line.split('/');
            Some((fields.next()?.into(), fields.map(str::to_owned).collect()))
        };
        Self { file, stored: text.lines().filter_map(entry).collect(), ..Self::default() }
    }

    fn names(&mut self, tree: &Tree, path: &str) -> BTreeSet<String> {
        let names_of =
            |bytes: Vec<u8>| names_in(conversion::committed(&bytes).as_ref().map_or("", Source::text));
        let Some(blob) = tree.files.get(path).and_then(|file| file.blob.as_ref()) else {
            return tree.read(path).ok().flatten().map(names_of).unwrap_or_default();
        };
        let known = self.stored.remove(blob).or_else(|| self.used.get(blob).cloned());
        self.has_grown |= known.is_none();
        let names = known.or_else(|| tree.object(blob).ok().flatten().map(names_of));
        self.used.extend(names.clone().map(|names| (blob.clone(), names)));
        names.unwrap_or_default()
    }

    /// A cache that cannot be written costs only time.
    fn save(self) {
        let Some(file) = self.file.filter(|_| self.has_grown) else { return };
        let line = |(blob, names): (&Rc<str>, &BTreeSet<String>)| {
            names.iter().fold(blob.to_string(), |line, name| line + "/" + name) + "\n"
        };
        let _ = write_atomically(&file, String::from_iter(self.used.iter().map(line)).as_bytes());
    }
}
