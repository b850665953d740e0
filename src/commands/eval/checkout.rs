//! A draft laid out as a repository of its own, with nothing in it or its name that tells which case it is.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use tempfile::TempDir;

use super::trial::Trial;
use crate::base::{CONFIG_FILE, Repo};
use crate::commands::subject::Kind;

/// Replaces the case's own, so that a case can name no program to run and no address to call.
const CONFIGURATION: &str = "[review]\nmax_rounds = 2\n\n[github]\nsearch = false\n";
const PATCH: &str = ".git/change.diff";
/// The user's hooks, signing and identity have no part in it.
const GIT_SETTINGS: [&str; 7] = [
    "user.name=Developer",
    "user.email=developer@example.org",
    "commit.gpgsign=false",
    "core.hooksPath=.git/none",
    "core.autocrlf=false",
    "maintenance.auto=false",
    "gc.auto=0",
];

/// The draft is left uncommitted, as its author would have it.
pub fn lay_out(&Trial { case, draft, config: user, .. }: &Trial) -> Result<TempDir> {
    for variable in ["GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"] {
        ensure!(
            std::env::var_os(variable).is_none(),
            "{variable} would send git to another repository; unset it"
        );
    }
    let folder = tempfile::Builder::new().prefix("").rand_bytes(12).tempdir();
    let folder = folder.context("cannot make a temporary folder; check TMPDIR")?;
    let write = |path: &str, content: &[u8]| {
        let file = folder.path().join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder.path()))
            .and_then(|()| fs::write(&file, content))
            .with_context(|| format!("cannot write {}; check the free space", file.display()))
    };
    case.files.iter().try_for_each(|(path, content)| write(path, &content.read()?))?;
    let policy = match case.subject {
        Kind::Adr | Kind::Change => String::new(),
        Kind::Page => {
            format!("\n[policy]\ntile_models = {}\n", toml::Value::try_from(&user.policy.tile_models)?)
        }
    };
    write(CONFIG_FILE, format!("{CONFIGURATION}{policy}").as_bytes())?;
    commit_all(folder.path())?;
    if case.subject == Kind::Change {
        write(PATCH, draft.source.bytes())?;
        Repo::around(folder.path())?
            .git(["apply", PATCH])
            .context("the diff does not apply to the case's repo/")?;
    } else {
        write(&case.path, draft.source.bytes())?;
    }
    Ok(folder)
}

fn commit_all(folder: &Path) -> Result<()> {
    fs::create_dir(folder.join(".git"))?;
    let repo = Repo::around(folder)?;
    for command in ["init --quiet --template=", "add --all --force", "commit --quiet --message=Import"] {
        repo.git(GIT_SETTINGS.into_iter().flat_map(|setting| ["-c", setting]).chain(command.split(' ')))?;
    }
    Ok(())
}

/// Whether `folder` is still what `lay_out` made. A cleaner of temporary files may have been at it.
pub fn is_intact(folder: &Path) -> bool {
    folder.join(".git/HEAD").is_file()
        && fs::read(folder.join(CONFIG_FILE)).is_ok_and(|it| it.starts_with(CONFIGURATION.as_bytes()))
}

pub fn remove(folder: &Path) {
    if is_intact(folder) {
        let _ = fs::remove_dir_all(folder);
    }
}
