//! The user's approval of the programs, addresses and environment variables that a repository names.
//!
//! A feature describes such a value as a [`Setting`], and calls [`Trust::require`] before it uses it.
//! `Config::needing_trust` lists them all for `assize trust`.

use std::path::{Path, PathBuf};
use std::{env, fs};

use anyhow::{Context as _, Result, bail};
use serde::{Deserialize, Serialize};

use super::Digest;
use super::files::{user_folder, write_atomically};

/// Stands in for `assize trust` where nobody can run that: `base` or `all`.
pub const VARIABLE: &str = "ASSIZE_TRUST";
/// In the user's folder. It holds one file for each repository.
pub const FOLDER: &str = "trusted-repositories";
const SCHEMA: &str = "assize-trust-store/v1";

/// Something that a repository may have done only once the user approves.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Setting {
    /// Such as `page.browser`.
    pub name: String,
    /// What it does, worded to follow the name, as in "runs ./chrome".
    pub effect: String,
    #[serde(skip)]
    digest: Digest,
}

impl Setting {
    /// Approval is bound to `name` and `values`. Only their digest is stored, since an address may hold a token.
    pub fn new(name: impl Into<String>, values: &[impl AsRef<str>], effect: String) -> Self {
        let name = name.into();
        let parts = [name.as_str()].into_iter().chain(values.iter().map(AsRef::as_ref));
        let digest = Digest::of(parts.map(|part| format!("{}:{part}", part.len())).collect::<String>());
        Self { name, effect, digest }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{} {}, which you have not approved for this repository; to approve it, run `{next}`", .setting.name, .setting.effect)]
pub struct Untrusted {
    setting: Setting,
    next: String,
}

/// Where a configuration came from. The default comes from nowhere, and nothing in it is approved.
#[derive(Debug, Clone, Default)]
pub struct Trust {
    root: Option<PathBuf>,
    /// The revision, as one word of a command. `None` for the working tree.
    base: Option<String>,
}

/// Each list is replaced as a whole, so that an approval does not outlive its setting.
#[derive(Default, Serialize, Deserialize)]
struct Stored {
    schema: String,
    /// For people. The file's name is what ties it to the repository.
    repository: String,
    working_tree: Vec<Approval>,
    base: Vec<Approval>,
}

#[derive(Serialize, Deserialize)]
struct Approval {
    name: String,
    digest: Digest,
}

impl Trust {
    /// Reads nothing, so a command that uses no such setting pays nothing.
    pub fn new(root: &Path, base: Option<String>) -> Self {
        Self { root: Some(root.to_owned()), base }
    }

    /// Fails with [`Untrusted`] unless the user has approved the setting, if there is one.
    pub fn require(&self, setting: Option<Setting>) -> Result<()> {
        match setting {
            Some(setting) if !self.allows(&setting)? => {
                Err(Untrusted { setting, next: self.command() }.into())
            }
            _ => Ok(()),
        }
    }

    pub fn allows(&self, setting: &Setting) -> Result<bool> {
        match env::var_os(VARIABLE).unwrap_or_default().to_string_lossy().trim() {
            "" => {}
            "all" => return Ok(true),
            // What is stored does not count here: a runner may have served another job.
            "base" => return Ok(self.base.is_some()),
            _ => bail!("{VARIABLE} must be base or all; correct it, or unset it"),
        }
        let Stored { working_tree, base, .. } = self.read();
        Ok(working_tree.iter().chain(&base).any(|approval| approval.digest == setting.digest))
    }

    /// The command that approves this configuration.
    pub fn command(&self) -> String {
        self.base.as_ref().map_or("assize trust".to_owned(), |base| format!("assize trust --base {base}"))
    }

    /// Approves these in place of what was approved before.
    pub fn approve(&self, settings: &[Setting]) -> Result<()> {
        let mut stored = self.read();
        let list = if self.base.is_some() { &mut stored.base } else { &mut stored.working_tree };
        *list =
            settings.iter().map(|it| Approval { name: it.name.clone(), digest: it.digest.clone() }).collect();
        if stored.base.is_empty() && stored.working_tree.is_empty() {
            return self.revoke();
        }
        let (file, root) = (self.file().zip(self.root.as_ref())).with_context(|| {
            format!("there is no home folder to keep approvals in; set HOME, or {VARIABLE}")
        })?;
        let stored = Stored { schema: SCHEMA.into(), repository: root.display().to_string(), ..stored };
        write_atomically(&file, (serde_json::to_string_pretty(&stored)? + "\n").as_bytes())
    }

    /// Forgets every approval for the repository.
    pub fn revoke(&self) -> Result<()> {
        let Some(file) = self.file().filter(|file| file.exists()) else { return Ok(()) };
        fs::remove_file(&file)
            .with_context(|| format!("cannot delete {}; check the folder's permissions", file.display()))
    }

    fn file(&self) -> Option<PathBuf> {
        let name = Digest::of(self.root.as_ref()?.as_os_str().as_encoded_bytes());
        Some(user_folder()?.join(FOLDER).join(format!("{name}.json")))
    }

    /// A file that is damaged, or of an unknown version, approves nothing.
    fn read(&self) -> Stored {
        let stored = self.file().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok());
        stored.filter(|stored: &Stored| stored.schema == SCHEMA).unwrap_or_default()
    }
}
