//! A copy of the base that can be started beside the working tree, and that shares no code with it.

use std::fs;
#[cfg(unix)]
use std::os::unix::fs::symlink as link;
#[cfg(windows)]
use std::os::windows::fs::symlink_dir as link;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use tempfile::TempDir;

use super::{Launch, Settings};
use crate::base::{Repo, file_name};

const PACKAGES: &str = "node_modules";
/// They decide what is in that folder.
const MANIFESTS: [&str; 7] = [
    "package.json",
    "package-lock.json",
    "npm-shrinkwrap.json",
    "pnpm-lock.yaml",
    "yarn.lock",
    "bun.lock",
    "bun.lockb",
];
/// What tools keep there about the code that they last built.
const CACHES: [&str; 4] = [".vite", ".vite-temp", ".cache", ".tmp"];

/// The commit's files, with the packages, submodules and `.env` files that git does not hold.
pub fn check_out(repo: &Repo, commit: &str, site: &Settings, launch: Launch) -> Result<TempDir> {
    let (copy, index) = (tempfile::Builder::new().prefix("assize-base-").tempdir()?, tempfile::tempdir()?);
    let prefix = format!("--prefix={}/", copy.path().display());
    for args in [&["read-tree", commit][..], &["checkout-index", "--all", &prefix]] {
        let git = repo.git_command().env("GIT_INDEX_FILE", index.path().join("index")).args(args).output()?;
        ensure!(git.status.success(), "git failed: {}", String::from_utf8_lossy(&git.stderr).trim());
    }
    let changed = repo.git(["diff", "--name-only", "--no-renames", "-z", commit, "--"])?;
    let changed: Vec<_> = changed.split_terminator('\0').collect();
    let mut wanted = Vec::new();
    let tree = repo.git(["ls-tree", "-r", "-z", commit])?;
    for (_, submodule) in
        tree.split('\0').filter(|it| it.starts_with("160000")).filter_map(|it| it.split_once('\t'))
    {
        ensure!(
            !changed.contains(&submodule),
            "its submodule {submodule} differs from the one that is checked out"
        );
        wanted.push(submodule);
    }

    // With the change's packages, an upgrade would look like no change.
    let manifest = changed.iter().find(|it| MANIFESTS.contains(&file_name(it)) || it.ends_with(".patch"));
    let ignored =
        repo.git(["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"])?;
    let ignored: Vec<_> = ignored.split_terminator('\0').map(|it| it.trim_end_matches('/')).collect();
    let packages: Vec<_> = ignored.iter().filter(|it| file_name(it) == PACKAGES).collect();
    let must_install = !site.command.is_empty() && (manifest.is_some() || packages.is_empty());
    if let Some(manifest) = manifest.filter(|_| must_install && !packages.is_empty()) {
        ensure!(
            !site.install.is_empty(),
            "its {manifest} differs, and there is no site.install to get its packages"
        );
    }
    if !site.command.is_empty() {
        wanted.extend(ignored.iter().filter(|it| file_name(it).starts_with(".env")));
        wanted.extend(packages.into_iter().filter(|_| !must_install));
    }
    for path in wanted {
        mirror(&repo.root().join(path), &copy.path().join(path), (repo.root(), copy.path()))
            .with_context(|| format!("cannot copy {path} for it; check the free space"))?;
    }
    if must_install && !site.install.is_empty() {
        Launch { root: copy.path(), ..launch }.run("site.install", &site.install)?;
    }
    Ok(copy)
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
        fs::hard_link(from, to).or_else(|_| fs::copy(from, to).map(drop))
    }
}
