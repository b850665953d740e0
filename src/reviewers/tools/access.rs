//! What a reviewer may see. Every tool reads through here.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use rayon::prelude::*;

use crate::base::text::clip;
use crate::base::{Masker, Repo, Source, Unreadable, paths, secrets};

/// Limit: Files of credentials that an agent program is denied. It could read the rest. They go on a command line,
/// which has a limit.
const MOST_STORES: usize = 500;

pub struct Access {
    pub repo: Arc<Repo>,
    pub masker: Masker,
    withheld: Vec<String>,
    stores: OnceLock<Vec<String>>,
}

/// A path that a reviewer may name, relative to the root.
pub enum Entry {
    File(String),
    /// The root is the empty path.
    Folder(String),
}

impl Access {
    pub fn new(repo: Arc<Repo>, withheld: Vec<String>, masker: Masker) -> Self {
        Self { repo, masker, withheld, stores: OnceLock::new() }
    }

    pub fn is_withheld(&self, path: &str) -> bool {
        self.withheld.iter().any(|prefix| path.starts_with(prefix))
    }

    /// The withheld folders and files that exist, ignored ones included.
    pub fn withheld_now(&self) -> Vec<String> {
        let mut found = Vec::new();
        for prefix in &self.withheld {
            let (folder, start) = prefix.split_at(prefix.rfind('/').map_or(0, |slash| slash + 1));
            let Ok(entries) = std::fs::read_dir(self.repo.root().join(folder)) else { continue };
            if start.is_empty() {
                found.push(prefix.clone());
            } else {
                let names = entries.flatten().filter_map(|entry| entry.file_name().into_string().ok());
                found.extend(
                    names.filter(|name| name.starts_with(start)).map(|name| format!("{folder}{name}")),
                );
            }
        }
        found.sort();
        found
    }

    /// What a program that reads files for itself must not open. Nothing can mask a Secret for it.
    pub fn credential_stores(&self) -> &[String] {
        let holds_credentials = |path: &&String| {
            let source = Source::read(&self.repo.root().join(path));
            let text = source.as_ref().map_or("", Source::text);
            let is_data = [".yaml", ".yml", ".json"].iter().any(|ending| path.ends_with(ending));
            secrets::is_store(path, text) || (is_data && secrets::mask_embedded(text) != text)
        };
        self.stores.get_or_init(|| {
            let mut stores: Vec<_> =
                self.repo.files().par_iter().filter(holds_credentials).cloned().collect();
            stores.truncate(MOST_STORES);
            stores
        })
    }

    pub fn is_listed(&self, path: &str) -> bool {
        self.repo.files().binary_search_by(|file| file.as_str().cmp(path)).is_ok()
    }

    /// The visible files whose paths start with `prefix`, in order.
    pub fn starting_with<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        let files = self.repo.files();
        let files = files[files.partition_point(|file| file.as_str() < prefix)..].iter().map(String::as_str);
        files.take_while(move |file| file.starts_with(prefix)).filter(|file| !self.is_withheld(file))
    }

    /// A path as a reviewer wrote it, made relative to the root.
    pub fn normalize(&self, written: &str) -> Result<String, String> {
        let written = written.trim().trim_matches('`');
        let inside = Path::new(written).strip_prefix(self.repo.root()).ok().and_then(Path::to_str);
        let path = paths::join("", inside.unwrap_or(written))
            .ok_or("that path leaves the repository; give one relative to its root, such as src/main.rs")?;
        if self.is_withheld(&path) {
            return Err(withheld(&path));
        }
        Ok(path)
    }

    /// An ignored file gets the same answer as an absent one, so that its existence stays hidden.
    pub fn entry(&self, written: &str) -> Result<Entry, String> {
        let path = self.normalize(written)?;
        if self.is_listed(&path) {
            return Ok(Entry::File(path));
        }
        let folder = format!("{path}/");
        if path.is_empty() || self.starting_with(&folder).next().is_some() {
            return Ok(Entry::Folder(path));
        }
        if self.repo.files().iter().any(|file| file.starts_with(&folder)) {
            return Err(withheld(&path));
        }
        let name = paths::file_name(&path);
        let alike: Vec<_> = self
            .starting_with("")
            .filter(|file| paths::file_name(file).eq_ignore_ascii_case(name))
            .take(5)
            .collect();
        let advice = match alike.is_empty() {
            true => "read_file on a folder lists what is there".to_owned(),
            false => format!("the same name is at {}", alike.join(", ")),
        };
        Err(format!("{} is not among the files that git tracks or would track; {advice}", clip(&path, 200)))
    }

    /// The masked text of a file that [`entry`](Self::entry) or a listing gave.
    pub fn text(&self, path: &str) -> Result<String, String> {
        let real = self.repo.relative(&self.repo.root().join(path));
        let real = real.ok().filter(|real| self.is_listed(real)).ok_or_else(|| {
            format!("{path} was deleted, or is a link to something other than a file of the repository")
        })?;
        if self.is_withheld(&real) {
            return Err(withheld(path));
        }
        let source = Source::read(&self.repo.root().join(&real)).map_err(|why| {
            let message = why.to_string();
            // What follows the cause is advice for an ADR's author.
            let cause = match why {
                Unreadable::NotAFile => "it is a submodule or a special file",
                _ => message.split(';').next().unwrap_or_default(),
            };
            format!("{path} is refused: {cause}")
        })?;
        if secrets::is_store(&real, source.text()) || (real != path && secrets::is_store(path, source.text()))
        {
            return Err(format!("{path} is withheld: it is a store of credentials"));
        }
        Ok(self.masker.mask(&secrets::mask_embedded(source.text())))
    }
}

fn withheld(path: &str) -> String {
    format!(
        "{} is withheld: it belongs to the review in progress. Use the text in your assignment",
        clip(path, 200)
    )
}
