//! The repository that a command works in.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use anyhow::{Context as _, Result, bail};

pub const CONFIG_FILE: &str = "assize.toml";

/// A git working tree, or a plain folder where there is none.
#[derive(Debug)]
pub struct Repo {
    root: PathBuf,
    is_git: bool,
    files: OnceLock<Vec<String>>,
}

impl Repo {
    /// The nearest folder at or above `start` that holds `.git`, else `assize.toml`, else `start`.
    pub fn around(start: &Path) -> Result<Self> {
        let start = dunce::canonicalize(start)
            .with_context(|| format!("cannot open the folder {}", start.display()))?;
        let holding = |name| start.ancestors().find(|folder| folder.join(name).exists());
        let git_root = holding(".git");
        Ok(Self {
            root: git_root.or_else(|| holding(CONFIG_FILE)).unwrap_or(&start).to_owned(),
            is_git: git_root.is_some(),
            files: OnceLock::new(),
        })
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_git(&self) -> bool {
        self.is_git
    }

    /// An existing path, with links resolved, relative to the root and with `/`.
    pub fn relative(&self, path: &Path) -> Result<String> {
        let real = dunce::canonicalize(path)
            .with_context(|| format!("cannot open {}; check the path", path.display()))?;
        let Ok(inside) = real.strip_prefix(&self.root) else {
            bail!(
                "{} is outside the repository; run assize from the repository that holds it",
                path.display()
            );
        };
        Ok(with_slashes(inside))
    }

    /// The sorted paths of the files that git tracks or would track. Listed once, on first use.
    pub fn files(&self) -> &[String] {
        self.files.get_or_init(|| {
            let listing = self.git(["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
            let mut files: Vec<_> = listing
                .map_or_else(|_| self.walk(), |it| it.split_terminator('\0').map(str::to_owned).collect());
            files.sort_unstable();
            files.dedup();
            files
        })
    }

    fn walk(&self) -> Vec<String> {
        ignore::WalkBuilder::new(&self.root)
            .hidden(false)
            .require_git(false)
            .filter_entry(|entry| entry.file_name() != ".git")
            .build()
            .flatten()
            .filter(|entry| entry.file_type().is_some_and(|kind| !kind.is_dir()))
            .filter_map(|entry| entry.path().strip_prefix(&self.root).ok().map(with_slashes))
            .collect()
    }

    /// A file's content at a revision, if it has one there.
    pub fn file_at(&self, revision: &str, path: &str) -> Option<Vec<u8>> {
        self.git_bytes(["cat-file", "blob", "--end-of-options", &format!("{revision}:{path}")]).ok()
    }

    /// A file's committed contents, newest first, from its last 50 commits. Those that a merge set aside count too.
    pub fn versions(&self, path: &str) -> impl Iterator<Item = Vec<u8>> {
        let commits = self
            .git(["rev-list", "--max-count=50", "--full-history", "HEAD", "--", path])
            .unwrap_or_default();
        let commits: Vec<_> = commits.lines().map(str::to_owned).collect();
        commits.into_iter().filter_map(move |commit| self.file_at(&commit, path))
    }

    pub fn git_command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("--literal-pathspecs").current_dir(&self.root);
        git
    }

    pub fn is_shallow(&self) -> bool {
        self.git(["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer == "true")
    }

    /// Runs git at the root and returns what it printed, without the last line end.
    pub fn git(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.git_bytes(args)?).trim_end_matches(['\r', '\n']).to_owned())
    }

    fn git_bytes(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<Vec<u8>> {
        if !self.is_git {
            bail!("this folder is not a git repository");
        }
        let output = self
            .git_command()
            .args(args)
            .stdin(Stdio::null())
            .output()
            .context("cannot run git; install it and put it on PATH")?;
        if !output.status.success() {
            bail!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim());
        }
        Ok(output.stdout)
    }
}

pub fn with_slashes(path: &Path) -> String {
    let parts: Vec<_> = path.iter().map(OsStr::to_string_lossy).collect();
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_version_that_a_merge_set_aside_is_still_found() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join(".git")).unwrap();
        let repo = Repo::around(folder.path()).unwrap();
        let git = |command: &str| {
            let settings = "-c user.name=Test -c user.email=test@example.org -c commit.gpgsign=false";
            repo.git(settings.split(' ').chain(command.split(' '))).unwrap()
        };
        git("init -b main");
        for (text, then) in [("start", "switch -c work"), ("ours", "switch main"), ("theirs", "switch work")]
        {
            std::fs::write(folder.path().join("record"), text).unwrap();
            for command in ["add record", "commit -m Step", then] {
                git(command);
            }
        }
        git("merge -X theirs -m Merge main");
        assert!(repo.versions("record").any(|it| it == b"ours"));
    }
}
