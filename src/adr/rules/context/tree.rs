//! The repository's files. They are listed or read only when a rule asks, and once for all ADRs.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use aho_corasick::{AhoCorasick, MatchKind};
use ignore::gitignore::Gitignore;
use rayon::prelude::*;

use super::join;
use super::past::{Commit, Deletion, Past};
use crate::adr::Document;
use crate::base::patterns::Patterns;
use crate::base::{Repo, Source, file_name, folder_of};

/// Limit: A source file that the rules read, in bytes. A larger one is taken for data.
const LARGEST_FILE: u64 = 4 << 20;

const CODE_ENDINGS: &str =
    ".c .cc .cpp .cs .dart .ex .go .hs .java .js .kt .php .ps1 .py .rb .rs .scala .swift .ts .tsx";

pub struct Tree<'a> {
    repo: &'a Repo,
    /// Each file and folder, sorted by its last bytes first.
    endings: OnceLock<Vec<&'a str>>,
    ignored: OnceLock<Gitignore>,
    is_sparse: OnceLock<bool>,
    past: OnceLock<Past>,
    commits: Memo<Commit>,
    on_disk: Memo<()>,
    matched: Memo<()>,
    contents: Memo<Contents>,
    documents: Memo<Document>,
}

/// What the rules ask of a cited file.
pub struct Contents {
    pub lines: usize,
    /// Each identifier once, sorted.
    identifiers: Vec<Box<str>>,
}

impl Contents {
    pub fn names(&self, symbol: &str) -> bool {
        self.identifiers.binary_search_by(|known| (**known).cmp(symbol)).is_ok()
    }
}

struct Memo<T>(Mutex<HashMap<String, Option<Arc<T>>>>);

impl<T> Memo<T> {
    fn get(&self, path: &str, make: impl FnOnce() -> Option<T>) -> Option<Arc<T>> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = lock().get(path) {
            return known.clone();
        }
        let made = make().map(Arc::new);
        lock().insert(path.to_owned(), made.clone());
        made
    }
}

impl<'a> Tree<'a> {
    pub fn new(repo: &'a Repo) -> Self {
        Self {
            repo,
            endings: OnceLock::new(),
            ignored: OnceLock::new(),
            is_sparse: OnceLock::new(),
            past: OnceLock::new(),
            commits: Memo(Mutex::default()),
            on_disk: Memo(Mutex::default()),
            matched: Memo(Mutex::default()),
            contents: Memo(Mutex::default()),
            documents: Memo(Mutex::default()),
        }
    }

    /// Whether there is a file or folder at this path from the root.
    pub fn has(&self, path: &str) -> bool {
        let is_on_disk = |path| self.repo.root().join(path).symlink_metadata().is_ok();
        // A sparse checkout tracks files that are not on disk.
        let is_sparse = || *self.is_sparse.get_or_init(|| is_on_disk(".git/info/sparse-checkout"));
        self.on_disk.get(path, || is_on_disk(path).then_some(())).is_some()
            || (is_sparse() && self.ending_in(path).any(|found| found == path))
    }

    pub fn files(&self) -> &'a [String] {
        self.repo.files()
    }

    pub fn past(&self) -> &Past {
        self.past.get_or_init(|| Past::of(self.repo))
    }

    fn commit_of(&self, deletion: &Deletion) -> Option<Arc<Commit>> {
        let hash = deletion.commit.as_ref()?;
        self.commits.get(hash, || Commit::read(self.repo, hash))
    }

    /// Whether the commit that deleted a file gave it another name, under which it is still there.
    pub fn is_renamed(&self, deletion: &Deletion) -> bool {
        self.commit_of(deletion)
            .is_some_and(|it| it.renamed.get(&deletion.path).is_some_and(|new| self.has(new)))
    }

    /// Whether that commit put a file of its kind beside it. Git sees no rename where much has changed too.
    pub fn may_be_rewritten(&self, deletion: &Deletion) -> bool {
        let (old, kind) = (&deletion.path, |path: &str| path.rsplit_once('.').map(|it| it.1.to_owned()));
        let is_heir =
            |new: &String| folder_of(new) == folder_of(old) && kind(new) == kind(old) && self.has(new);
        self.commit_of(deletion).is_some_and(|it| it.added.iter().any(is_heir))
    }

    /// Whether a file fits a pattern as in `.gitignore`.
    pub fn has_match(&self, pattern: &str) -> bool {
        let search = || {
            let compiled = Patterns::new(&[pattern.to_owned()]);
            self.files().iter().any(|path| compiled.matches(path) && self.has(path)).then_some(())
        };
        self.matched.get(pattern, search).is_some()
    }

    /// Where a path cited by the ADR at `from` leads: from the root, from the ADR, or as the ending of
    /// longer paths. At most two, which is enough to tell whether it is ambiguous.
    pub fn locate(&self, cited: &str, from: &str) -> Vec<String> {
        let direct = ["", folder_of(from)]
            .into_iter()
            .filter_map(|folder| join(folder, cited))
            .find(|path| self.has(path));
        match direct {
            Some(path) => vec![path],
            None => self.ending_in(cited).filter(|path| self.has(path)).take(2).map(str::to_owned).collect(),
        }
    }

    /// The files and folders whose path is `ending`, or ends in `/` and it.
    pub fn ending_in(&self, ending: &str) -> impl Iterator<Item = &'a str> {
        let ends_so = move |path: &&str| {
            path.strip_suffix(ending).is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
        };
        self.sorted_from(ending).iter().copied().take_while(ends_so)
    }

    /// Whether any file has the same extension, without which the path belongs to some other project.
    pub fn has_kind_of(&self, path: &str) -> bool {
        let extension = file_name(path).rfind('.').and_then(|at| file_name(path).get(at..));
        extension.is_some_and(|ending| self.has_name_ending(ending))
    }

    pub fn has_name_ending(&self, ending: &str) -> bool {
        self.sorted_from(ending).first().is_some_and(|path| path.ends_with(ending))
    }

    /// ADRs that have a repository to themselves speak of code that is kept elsewhere.
    pub fn holds_code(&self) -> bool {
        CODE_ENDINGS.split(' ').any(|ending| self.has_kind_of(ending))
    }

    /// The paths from the first that could have this ending.
    fn sorted_from(&self, ending: &str) -> &[&'a str] {
        let paths = self.endings.get_or_init(|| {
            let files = self.repo.files().iter().map(String::as_str);
            let mut folders = HashSet::new();
            for file in files.clone() {
                let mut folder = folder_of(file);
                while !folder.is_empty() && folders.insert(folder) {
                    folder = folder_of(folder);
                }
            }
            let mut paths: Vec<_> = files.chain(folders).collect();
            paths.sort_unstable_by(|a, b| backwards(a).cmp(backwards(b)));
            paths
        });
        let first = paths.partition_point(|path| backwards(path).lt(backwards(ending)));
        paths.get(first..).unwrap_or_default()
    }

    /// The one file with the same name, as a hint for a path that leads nowhere.
    pub fn namesake(&self, path: &str) -> Option<&'a str> {
        let mut found = self.ending_in(file_name(path));
        found.next().filter(|_| found.next().is_none())
    }

    /// Whether `cited` is short for a path, as `signal/field.rs` is for `crates/acme-signal/src/field.rs`.
    pub fn has_longer(&self, cited: &str) -> bool {
        let is_short_for = |short: &str, long: &str| {
            long.strip_suffix(short).is_some_and(|rest| rest.is_empty() || rest.ends_with(['-', '_', '.']))
        };
        self.ending_in(file_name(cited)).any(|path| {
            let mut parts = path.split('/');
            cited.split('/').all(|short| parts.any(|long| is_short_for(short, long))) && self.has(path)
        })
    }

    /// Whether a checkout may well lack the path: it or all in it is ignored, or it is inside a submodule.
    pub fn may_lack(&self, path: &str) -> bool {
        let ignored = self.ignored.get_or_init(|| Gitignore::new(self.repo.root().join(".gitignore")).0);
        let Some(path) = join("", path) else { return true };
        let is_submodule = |folder: &str| {
            self.repo.files().binary_search_by(|file| file.as_str().cmp(folder)).is_ok()
                && self.repo.root().join(folder).read_dir().is_ok_and(|mut entries| entries.next().is_none())
        };
        ignored.matched_path_or_any_parents(&path, true).is_ignore()
            || (!path.is_empty() && ignored.matched(format!("{path}/any"), false).is_ignore())
            || path.match_indices('/').any(|(at, _)| is_submodule(path.get(..at).unwrap_or_default()))
    }

    pub fn contents(&self, path: &str) -> Option<Arc<Contents>> {
        self.contents.get(path, || {
            let text = self.read(path)?;
            let mut identifiers: Vec<_> = identifiers(&text).collect();
            identifiers.sort_unstable();
            identifiers.dedup();
            Some(Contents {
                lines: text.lines().count(),
                identifiers: identifiers.into_iter().map(Box::from).collect(),
            })
        })
    }

    pub fn document(&self, path: &str) -> Option<Arc<Document>> {
        self.documents.get(path, || {
            Some(Document::parse(path, Source::decode(self.read(path)?.into_bytes()).ok()?.text()))
        })
    }

    /// Those of `symbols` that one of the wanted files names.
    pub fn search(
        &self,
        symbols: &HashSet<&str>,
        is_wanted: impl Fn(&str) -> bool + Sync,
    ) -> HashSet<String> {
        let symbols: Vec<_> = symbols.iter().collect();
        // A whole identifier is the longest match at its start. Unlike overlapping search, this one can use vectors.
        let searcher = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(&symbols);
        let Some(searcher) = searcher.ok().filter(|_| !symbols.is_empty()) else {
            return HashSet::new();
        };
        let found = Mutex::new(HashSet::new());
        // `any` ends the search as soon as every symbol has been seen.
        self.repo.files().par_iter().filter(|path| is_wanted(path)).any(|path| {
            let bytes = self.bytes(path);
            let is_in_name = |at: usize| bytes.get(at).is_some_and(|&byte| is_in_identifier(byte.into()));
            let matches = searcher.find_iter(&bytes);
            let whole = matches.filter(|at| !is_in_name(at.start().wrapping_sub(1)) && !is_in_name(at.end()));
            let here: HashSet<_> = whole.filter_map(|at| symbols.get(at.pattern().as_usize())).collect();
            let mut found = found.lock().unwrap_or_else(PoisonError::into_inner);
            found.extend(here.into_iter().map(ToString::to_string));
            found.len() == symbols.len()
        });
        found.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// The bytes of one of [`Self::files`]. None for a link, or a file that is too large.
    pub fn bytes(&self, listed: &str) -> Vec<u8> {
        read_regular(&self.repo.root().join(listed)).unwrap_or_default()
    }

    /// A text file of the repository. A link out of it is not followed.
    fn read(&self, path: &str) -> Option<String> {
        let real = dunce::canonicalize(self.repo.root().join(path)).ok();
        let bytes = read_regular(&real.filter(|real| real.starts_with(self.repo.root()))?)?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        (!text.contains('\0')).then(|| text.into_owned())
    }
}

/// `None` for a link, a device or a file that is too large.
fn read_regular(path: &Path) -> Option<Vec<u8>> {
    path.symlink_metadata().ok().filter(|file| file.is_file() && file.len() <= LARGEST_FILE)?;
    fs::read(path).ok()
}

/// The bytes of a path from its end, with `/` before all others so that paths with one ending sort together.
fn backwards(path: &str) -> impl Iterator<Item = u8> {
    path.bytes().rev().map(|byte| if byte == b'/' { 0 } else { byte })
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_in_identifier(c)).filter(|name| name.len() > 2)
}

fn is_in_identifier(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
