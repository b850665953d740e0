//! Copies of the base and of the change that can be started, each with its own packages and none of the other's code.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as link;
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use tempfile::TempDir;

use super::{Launch, Settings, Sources};
use crate::base::{Repo, file_name, inside_root};

const PACKAGES: &str = "node_modules";
/// They decide what is in that folder.
const MANIFESTS: &str =
    "package.json package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb";
const PACKAGE_RUNNERS: &str = "npm npx pnpm yarn bun bunx node";
/// Their packages are the machine's, so two copies cannot have different ones.
const OTHER_MANIFESTS: &str =
    "pyproject.toml poetry.lock uv.lock Pipfile.lock Gemfile.lock go.mod composer.lock";
/// What tools keep among the packages about the code that they last built.
const CACHES: [&str; 4] = [".vite", ".vite-temp", ".cache", ".tmp"];

/// What git ignores, by file or folder.
pub fn ignored(repo: &Repo) -> Result<Vec<String>> {
    let listed =
        repo.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    Ok(listed.split_terminator('\0').map(|it| it.trim_end_matches('/').to_owned()).collect())
}

pub fn is_packages(path: &str) -> bool {
    file_name(path) == PACKAGES
}

fn is_among(names: &str, path: &str) -> bool {
    names.split(' ').any(|name| name == file_name(path))
}

pub struct Checkouts<'a> {
    repo: &'a Repo,
    commit: &'a str,
    site: &'a Settings,
    launch: Launch<'a>,
    changed: Vec<String>,
    /// The folders of packages that the site can use, and its `.env` files.
    packages: Vec<String>,
    variables: Vec<String>,
}

impl<'a> Checkouts<'a> {
    pub fn new(repo: &'a Repo, commit: &'a str, site: &'a Settings, launch: Launch<'a>) -> Result<Self> {
        let changed = repo.git(["diff", "--name-only", "--no-renames", "-z", commit, "--"])?;
        let changed = changed.split_terminator('\0').map(str::to_owned).collect();
        let served = site.folder.as_deref().filter(|_| site.command.is_empty()).and_then(inside_root);
        let mut packages = ignored(repo)?;
        packages.retain(|it| served.as_ref().is_none_or(|folder| Path::new(it).starts_with(folder)));
        let variables = packages.extract_if(.., |it| file_name(it).starts_with(".env")).collect();
        packages.retain(|it| is_packages(it));
        Ok(Self { repo, commit, site, launch, changed, packages, variables })
    }

    fn changed_manifest(&self) -> Option<&String> {
        let uses_packages = !self.site.command.is_empty() || !self.packages.is_empty();
        self.changed.iter().find(|it| uses_packages && (is_among(MANIFESTS, it) || it.ends_with(".patch")))
    }

    /// Only if it changes the packages, since those in the working tree may still be the base's.
    pub fn change(&self) -> Result<Option<TempDir>> {
        if self.changed_manifest().is_none() || self.site.install.is_empty() {
            return Ok(None);
        }
        let copy = tempfile::Builder::new().prefix("assize-change-").tempdir()?;
        let files =
            self.repo.files().iter().filter(|it| self.repo.root().join(it).symlink_metadata().is_ok());
        self.furnish(copy.path(), files.map(String::as_str).collect(), true)?;
        Ok(Some(copy))
    }

    /// The commit's files, with the packages, submodules and `.env` files that git does not hold.
    pub fn base(&self, sources: &Sources) -> Result<TempDir> {
        let Self { repo, commit, site, changed, .. } = self;
        // With the change's packages, an upgrade would look like no change.
        let is_other = |path: &&String| {
            let is_list = file_name(path).starts_with("requirements") && path.ends_with(".txt");
            (is_list || is_among(OTHER_MANIFESTS, path)) && sources.has(path)
        };
        if site.command.first().is_some_and(|program| !is_among(PACKAGE_RUNNERS, program))
            && let Some(manifest) = changed.iter().find(is_other)
        {
            bail!("its {manifest} differs, and this machine has only one set of those packages");
        }
        let manifest = self.changed_manifest();
        if let Some(manifest) = manifest.filter(|_| site.install.is_empty() && !self.packages.is_empty()) {
            bail!("its {manifest} differs, and there is no site.install to get its packages");
        }
        let tree = repo.git(["ls-tree", "-r", "-z", commit])?;
        let submodules =
            tree.split('\0').filter_map(|it| Some(it.strip_prefix("160000")?.split_once('\t')?.1));
        let submodules: Vec<_> = submodules.collect();
        if let Some(submodule) = changed.iter().find(|it| submodules.contains(&it.as_str())) {
            bail!("its submodule {submodule} differs from the one that is checked out");
        }

        let (copy, index) =
            (tempfile::Builder::new().prefix("assize-base-").tempdir()?, tempfile::tempdir()?);
        let prefix = format!("--prefix={}/", copy.path().display());
        for args in [&["read-tree", commit][..], &["checkout-index", "--all", &prefix]] {
            let git =
                repo.git_command().env("GIT_INDEX_FILE", index.path().join("index")).args(args).output()?;
            ensure!(git.status.success(), "git failed: {}", String::from_utf8_lossy(&git.stderr).trim());
        }
        self.furnish(copy.path(), submodules, manifest.is_some() || self.packages.is_empty())?;
        Ok(copy)
    }

    fn furnish(&self, copy: &Path, wanted: Vec<&str>, must_install: bool) -> Result<()> {
        let root = self.repo.root();
        let unversioned = self.variables.iter().chain(self.packages.iter().filter(|_| !must_install));
        for path in wanted.into_iter().chain(unversioned.map(String::as_str)) {
            mirror(&root.join(path), &copy.join(path), (root, copy))
                .with_context(|| format!("cannot copy {path}; check the free space"))?;
        }
        if must_install && !self.site.install.is_empty() {
            Launch { root: copy, ..self.launch }.run("site.install", &self.site.install)?;
        }
        Ok(())
    }
}

/// A link into the repository, as a workspace's packages have, leads into the copy.
fn mirror(from: &Path, to: &Path, roots: (&Path, &Path)) -> std::io::Result<()> {
    let kind = fs::symlink_metadata(from)?.file_type();
    to.parent().map_or(Ok(()), fs::create_dir_all)?;
    if kind.is_symlink() {
        let target = fs::read_link(from)?;
        link(target.strip_prefix(roots.0).map_or(target.clone(), |inside| roots.1.join(inside)), to)
    } else if kind.is_dir() {
        let is_wanted =
            |it: &fs::DirEntry| it.file_name() != ".git" && CACHES.iter().all(|name| it.file_name() != *name);
        let mut entries = fs::read_dir(from)?.flatten().filter(is_wanted);
        entries.try_for_each(|entry| mirror(&entry.path(), &to.join(entry.file_name()), roots))
    } else {
        // Not a hard link: through one, the copy's tools could write to the user's files.
        fs::copy(from, to).map(drop)
    }
}
