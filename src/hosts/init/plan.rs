//! The changes that `init` will make. This is also its JSON document.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;

use crate::base::{Repo, Source, secrets, write_atomically};
use crate::engine::{Outcome, PublicKey};

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Plan {
    schema: &'static str,
    pub outcome: Outcome,
    pub dry_run: bool,
    pub files: Vec<FileChange>,
    /// Your public key.
    pub key: Option<PublicKey>,
    /// What to do now.
    pub next: Vec<String>,
    #[serde(skip)]
    root: PathBuf,
    #[serde(skip)]
    effects: Vec<Effect>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct FileChange {
    pub path: String,
    pub action: Action,
    pub note: Option<String>,
    /// In a dry run, the lines that an update would change.
    pub diff: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Action {
    Create,
    Update,
    Move,
    Remove,
    /// It is as it should be, or you have made it your own.
    Keep,
    /// It is left for you to do.
    Skip,
}

#[derive(Debug)]
enum Effect {
    Write(PathBuf, Vec<u8>),
    MakeExecutable(PathBuf),
    Rename(PathBuf, PathBuf),
    Remove(PathBuf),
}

/// A text file, if there is one.
pub fn read(file: &Path) -> Result<Option<Source>> {
    if !file.exists() {
        return Ok(None);
    }
    Source::read(file).map(Some).with_context(|| format!("cannot read {}", file.display()))
}

impl Plan {
    pub(super) fn new(repo: &Repo, dry_run: bool) -> Self {
        Self {
            schema: "assize-init/v1",
            outcome: Outcome::Pass,
            dry_run,
            files: Vec::new(),
            key: None,
            next: Vec::new(),
            root: repo.root().to_owned(),
            effects: Vec::new(),
        }
    }

    /// Where a path of the repository really leads. A link must not take an edit to someone's other settings.
    pub(super) fn locate(&self, path: &str) -> Result<PathBuf> {
        let file = self.root.join(path);
        let existing = file.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&self.root);
        let mut real = dunce::canonicalize(existing)
            .with_context(|| format!("{} is a broken link; mend or remove it", self.name(existing)))?;
        ensure!(
            real.starts_with(&self.root),
            "{path} leads out of the repository; replace the link with a copy"
        );
        real.extend(file.strip_prefix(existing)?);
        Ok(real)
    }

    pub(super) fn name(&self, file: &Path) -> String {
        let name = file.strip_prefix(&self.root).unwrap_or(file).to_string_lossy();
        name.replace(std::path::MAIN_SEPARATOR, "/")
    }

    fn step(&mut self, path: String, action: Action, note: Option<String>, diff: Option<String>) {
        self.files.push(FileChange { path, action, note, diff });
    }

    pub(super) fn write(&mut self, file: &Path, old: Option<&Source>, new: &Source) {
        if old.is_some_and(|old| old.bytes() == new.bytes()) {
            return self.step(self.name(file), Action::Keep, None, None);
        }
        let diff = old.filter(|_| self.dry_run).map(|old| {
            let (old, new) = (secrets::mask(old.text()), secrets::mask(new.text()));
            similar::TextDiff::from_lines(&old, &new).unified_diff().context_radius(0).to_string()
        });
        self.step(self.name(file), if old.is_some() { Action::Update } else { Action::Create }, None, diff);
        self.effects.push(Effect::Write(file.to_owned(), new.bytes().to_owned()));
    }

    /// Withdraws what is planned for a file, and gives what it would have come to. The inner `None` is its removal.
    pub(super) fn take_back(&mut self, file: &Path) -> Result<Option<Option<Source>>> {
        let name = self.name(file);
        self.files.retain(|change| change.path != name);
        let is_about =
            |it: &Effect| matches!(it, Effect::Write(other, _) | Effect::Remove(other) if other == file);
        Ok(match self.effects.iter().position(is_about).map(|index| self.effects.remove(index)) {
            Some(Effect::Write(_, bytes)) => Some(Some(Source::decode(bytes)?)),
            other => other.map(|_| None),
        })
    }

    pub(super) fn create(&mut self, file: &Path, text: &str) -> Result<()> {
        self.write(file, None, &Source::decode(text.into())?);
        Ok(())
    }

    pub(super) fn make_executable(&mut self, file: &Path) {
        self.effects.push(Effect::MakeExecutable(file.to_owned()));
    }

    pub(super) fn rename(&mut self, from: &Path, to: &Path) {
        self.step(self.name(from), Action::Move, Some(format!("to {}", self.name(to))), None);
        self.effects.push(Effect::Rename(from.to_owned(), to.to_owned()));
    }

    pub(super) fn remove(&mut self, file: &Path) {
        // Two hosts' folders may be links to one.
        if !self.effects.iter().any(|effect| matches!(effect, Effect::Remove(other) if other == file)) {
            self.step(self.name(file), Action::Remove, None, None);
            self.effects.push(Effect::Remove(file.to_owned()));
        }
    }

    pub(super) fn keep(&mut self, path: &str, why: impl Into<String>) {
        self.step(path.to_owned(), Action::Keep, Some(why.into()), None);
    }

    pub(super) fn skip(&mut self, path: &str, what_to_do: impl Into<String>) {
        self.outcome = Outcome::Incomplete;
        self.step(path.to_owned(), Action::Skip, Some(what_to_do.into()), None);
    }

    pub(super) fn advise(&mut self, advice: impl Into<String>) {
        let advice = advice.into();
        if !self.next.contains(&advice) {
            self.next.push(advice);
        }
    }

    pub(super) fn carry_out(&self) -> Result<()> {
        let cannot = |verb: &str, file: &Path| {
            format!("cannot {verb} {}; check its permissions, and run this again", self.name(file))
        };
        for effect in &self.effects {
            match effect {
                Effect::Write(file, bytes) => write_atomically(file, bytes)?,
                Effect::MakeExecutable(file) => {
                    allow_running(file).with_context(|| cannot("change", file))?
                }
                Effect::Rename(from, to) => fs::rename(from, to).with_context(|| cannot("move", from))?,
                Effect::Remove(file) => {
                    fs::remove_file(file).with_context(|| cannot("remove", file))?;
                    let folders = file.ancestors().skip(1);
                    for folder in folders.take_while(|it| it.starts_with(&self.root) && *it != self.root) {
                        if fs::remove_dir(folder).is_err() {
                            break;
                        }
                    }
                }
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn allow_running(file: &Path) -> std::io::Result<()> {
    use std::os::unix::fs::PermissionsExt as _;
    let mode = file.metadata()?.permissions().mode();
    fs::set_permissions(file, fs::Permissions::from_mode(mode | (mode & 0o444) >> 2))
}

#[cfg(not(unix))]
fn allow_running(_: &Path) -> std::io::Result<()> {
    Ok(())
}
