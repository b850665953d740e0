//! The repository's files before and after a change, wherever each side is kept.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::io::{BufRead as _, BufReader, Read, Write as _};
use std::ops::Bound;
use std::process::{Child, ChildStdout, Stdio};
use std::rc::Rc;

use anyhow::{Context as _, Result, anyhow, bail};

use super::repo::Repo;

/// Far above any ADR or record. A longer file is cut here, and then fails to read as either.
const MAX_FILE_BYTES: u64 = 64 * 1024 * 1024;
const LINK: &str = "120000";
const SUBMODULE: &str = "160000";
const BLOB_COLUMN: usize = "100644 blob ".len();

/// Which change the gate looks at.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    WorkingTree,
    /// The working tree against this earlier commit, or tree.
    Since(String),
    Staged,
    /// `HEAD` since its merge base with this revision.
    Branch(String),
    /// Every ADR in the working tree, changed or not.
    All,
}

impl Scope {
    pub fn of(staged: bool, base: Option<String>, all: bool) -> Result<Self> {
        Ok(match (staged, base, all) {
            (false, None, false) => Self::WorkingTree,
            (true, None, false) => Self::Staged,
            (false, Some(base), false) => Self::Branch(base),
            (false, None, true) => Self::All,
            _ => anyhow::bail!("give at most one of `staged`, `base` and `all`"),
        })
    }

    /// What the change is held to. That never comes from the change itself, which could otherwise loosen its own gate.
    pub fn revision(&self) -> &str {
        if let Self::Branch(base) = self { base } else { "HEAD" }
    }

    /// The revision that the change starts from.
    pub fn start(&self, repo: &Repo) -> Result<String> {
        match self {
            Self::Branch(base) => merge_base(repo, base),
            Self::Since(start) => Ok(start.clone()),
            _ => Ok("HEAD".into()),
        }
    }

    /// Whether it is work that is not yet committed.
    pub fn is_local(&self) -> bool {
        !matches!(self, Self::Branch(_) | Self::All)
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct File {
    /// Git's id for the content. `None` if only the disk has it.
    pub blob: Option<Rc<str>>,
    pub is_link: bool,
    pub is_unmerged: bool,
}

pub struct Tree<'a> {
    repo: &'a Repo,
    objects: Option<Rc<Objects>>,
    pub files: BTreeMap<Rc<str>, File>,
    /// The paths that may differ from the other side of the change. Only the later side has any.
    pub changed: BTreeSet<Rc<str>>,
    /// Those of them that are submodules.
    pub submodules: BTreeSet<Rc<str>>,
    is_on_disk: bool,
}

impl<'a> Tree<'a> {
    fn new(
        repo: &'a Repo,
        objects: Option<Rc<Objects>>,
        files: BTreeMap<Rc<str>, File>,
        is_on_disk: bool,
    ) -> Self {
        Self { repo, objects, files, changed: BTreeSet::new(), submodules: BTreeSet::new(), is_on_disk }
    }

    /// The two sides of `scope`.
    pub fn around(repo: &'a Repo, scope: &Scope) -> Result<(Self, Self)> {
        if *scope == Scope::All {
            let objects = repo.is_git().then(|| Objects::open(repo)).transpose()?;
            let empty = Self::new(repo, objects.clone(), BTreeMap::new(), false);
            let mut all = Self::new(repo, objects, BTreeMap::new(), true);
            repo.files().iter().for_each(|path| all.add_from_disk(path));
            return Ok((empty, all));
        }
        if !repo.is_git() {
            bail!(
                "this folder is not a git repository, so nothing has changed in it; `assize gate --all` needs none"
            );
        }
        Self::since(repo, scope, &scope.start(repo)?)
    }

    /// The files of `start`, and the later side of `scope`.
    pub fn since(repo: &'a Repo, scope: &Scope, start: &str) -> Result<(Self, Self)> {
        let objects = Objects::open(repo)?;
        let [listing, diff, untracked] = match survey(repo, scope, start) {
            Err(_) if is_unborn(repo) => {
                survey(repo, scope, &repo.git(["hash-object", "-t", "tree", "--stdin"])?)?
            }
            surveyed => surveyed?,
        };
        let before = Self::new(repo, Some(objects), parse_listing(&listing), false);
        let is_on_disk = matches!(scope, Scope::WorkingTree | Scope::Since(_));
        let mut after = Self::new(repo, before.objects.clone(), before.files.clone(), is_on_disk);
        after.apply(&diff);
        untracked.split_terminator('\0').for_each(|path| after.add_from_disk(path));
        Ok((before, after))
    }

    /// The files of another revision.
    pub fn at(&self, revision: &str) -> Result<Self> {
        let listing = self.repo.git(["ls-tree", "-r", "-z", "--end-of-options", revision])?;
        Ok(Self::new(self.repo, self.objects.clone(), parse_listing(&listing), false))
    }

    pub fn repo(&self) -> &'a Repo {
        self.repo
    }

    pub fn objects(&self) -> Option<Rc<Objects>> {
        self.objects.clone()
    }

    /// The same files, read from the working tree.
    pub fn on_disk(&self) -> Self {
        Self::new(self.repo, self.objects.clone(), self.files.clone(), true)
    }

    /// The files at any depth in `folder`, in order.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = &Rc<str>> + use<'_, 'a> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let rest = self.files.range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded));
        rest.map(|(path, _)| path).take_while(move |path| path.starts_with(&prefix))
    }

    /// Takes git's raw diff: `:MODE MODE BLOB BLOB STATUS`, then the path.
    fn apply(&mut self, diff: &str) {
        let mut fields = diff.split_terminator('\0');
        while let (Some(change), Some(path)) = (fields.next(), fields.next()) {
            let [_, mode, _, blob, status] = change.split(' ').collect::<Vec<_>>()[..] else { continue };
            self.changed.insert(path.into());
            self.submodules.extend((mode == SUBMODULE).then(|| path.into()));
            if status == "D" || mode == SUBMODULE {
                self.files.remove(path);
            } else {
                let blob = blob.contains(|c| c != '0').then(|| blob.into());
                self.files
                    .insert(path.into(), File { blob, is_link: mode == LINK, is_unmerged: status == "U" });
            }
        }
    }

    pub fn add_from_disk(&mut self, path: &str) {
        if let Some(found) = fs::symlink_metadata(self.repo.root().join(path)).ok().filter(|it| !it.is_dir())
        {
            self.changed.insert(path.into());
            self.files
                .insert(path.into(), File { blob: None, is_link: found.is_symlink(), is_unmerged: false });
        }
    }

    /// A file's content, or a link's target. `None` if there is no such file.
    pub fn read(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let file = self.repo.root().join(path);
        match fs::symlink_metadata(&file).ok().filter(|_| self.is_on_disk) {
            Some(found) if found.is_symlink() => {
                Ok(Some(fs::read_link(file)?.into_os_string().into_encoded_bytes()))
            }
            Some(found) if found.is_file() => fs::File::open(file)
                .and_then(read_capped)
                .map(Some)
                .with_context(|| format!("cannot read {path}")),
            // A sparse checkout leaves files out of the working tree without deleting them.
            _ => match self.files.get(path).and_then(|file| file.blob.as_ref()) {
                Some(blob) => {
                    self.object(blob)?.with_context(|| format!("git lacks {path}; run `git fetch`")).map(Some)
                }
                None => Ok(None),
            },
        }
    }

    /// The same as git stores it, where it has it. A filter may have given the working tree other bytes.
    pub fn read_stored(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let blob = self.files.get(path).and_then(|file| file.blob.as_ref());
        blob.map(|blob| self.object(blob))
            .transpose()?
            .flatten()
            .map_or_else(|| self.read(path), |it| Ok(Some(it)))
    }

    /// Anything that git can name, such as `HEAD:assize.toml`.
    pub fn object(&self, name: &str) -> Result<Option<Vec<u8>>> {
        self.objects.as_ref().map_or(Ok(None), |objects| objects.read(name))
    }
}

/// The files at `start`, the changes since, and the untracked files. Asked all at once, for speed.
fn survey(repo: &Repo, scope: &Scope, start: &str) -> Result<[String; 3]> {
    let (diff, untracked): (&[&str], &[&str]) = match scope {
        Scope::Staged => (&["diff-index", "--cached", "--ita-invisible-in-index", "-z", start, "--"], &[]),
        Scope::Branch(_) => (&["diff-tree", "-r", "-z", start, "HEAD", "--"], &[]),
        _ => (&["diff-index", "-z", start, "--"], &["ls-files", "--others", "--exclude-standard", "-z"]),
    };
    let [listing, diff, untracked] = std::thread::scope(|threads| {
        let ask = |args: &'_ [&str]| if args.is_empty() { Ok(String::new()) } else { repo.git(args) };
        let asked = [&["ls-tree", "-r", "-z", start][..], diff, untracked].map(|args| {
            let args = args.to_vec();
            threads.spawn(move || ask(&args))
        });
        asked.map(|thread| thread.join().unwrap_or_else(|_| Err(anyhow!("git could not be asked"))))
    });
    Ok([listing?, diff?, untracked?])
}

/// Takes `MODE TYPE BLOB`, a tab and the path.
fn parse_listing(listing: &str) -> BTreeMap<Rc<str>, File> {
    let file = |line: &str| {
        let (about, path) = line.split_once('\t')?;
        let blob = Some(about.get(BLOB_COLUMN..)?.into());
        (!about.starts_with(SUBMODULE))
            .then(|| (path.into(), File { blob, is_link: about.starts_with(LINK), is_unmerged: false }))
    };
    listing.split_terminator('\0').filter_map(file).collect()
}

fn is_unborn(repo: &Repo) -> bool {
    repo.git(["symbolic-ref", "-q", "HEAD"]).is_ok()
        && repo.git(["rev-parse", "-q", "--verify", "HEAD"]).is_err()
}

/// Where `HEAD` parted from `base`.
pub fn merge_base(repo: &Repo, base: &str) -> Result<String> {
    repo.git(["merge-base", "--end-of-options", base, "HEAD"]).map_err(|_| {
        if repo.is_shallow() {
            anyhow!(
                "this clone is shallow and lacks the history that HEAD shares with {base}; fetch that branch and run \
                 `git fetch --unshallow`, or check out with `fetch-depth: 0`"
            )
        } else {
            anyhow!("{base} is not a revision that shares history with HEAD; check its name, or fetch it")
        }
    })
}

pub fn read_capped(source: impl Read) -> std::io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    source.take(MAX_FILE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// One `git cat-file` that answers every request.
pub struct Objects(RefCell<(Child, BufReader<ChildStdout>)>);

impl Objects {
    pub fn open(repo: &Repo) -> Result<Rc<Self>> {
        let mut command = repo.git_command();
        command
            .args(["cat-file", "--batch"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut git = command.spawn().context("cannot run git; install it and put it on PATH")?;
        let answers = BufReader::new(git.stdout.take().context("cannot read from git")?);
        Ok(Rc::new(Self(RefCell::new((git, answers)))))
    }

    pub fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        if name.contains('\n') {
            return Ok(None);
        }
        let (git, answers) = &mut *self.0.borrow_mut();
        let stopped = || format!("git stopped while reading {name}; run `git status` to see why");
        git.stdin
            .as_mut()
            .with_context(stopped)?
            .write_all(format!("{name}\n").as_bytes())
            .with_context(stopped)?;
        let mut header = String::new();
        answers.read_line(&mut header)?;
        let last = header.split_whitespace().next_back().with_context(stopped)?;
        let Ok(size) = last.parse::<u64>() else { return Ok(None) };
        let mut content = answers.take(size);
        let bytes = read_capped(&mut content)?;
        let rest = content.limit() + 1;
        if std::io::copy(&mut answers.take(rest), &mut std::io::sink())? != rest {
            bail!(stopped());
        }
        Ok(Some(bytes))
    }
}

impl Drop for Objects {
    fn drop(&mut self) {
        // Waiting closes its input first, which ends it.
        let _ = self.0.get_mut().0.wait();
    }
}
