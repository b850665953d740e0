//! Which folders hold records, and which files in them are records. No I/O, so that git's trees can be judged too.

use schemars::JsonSchema;
use serde::Deserialize;

use super::document::{Document, Meaning, Status};
use super::name::{self, Serial, is_any};

/// Folders at the root under which a folder of records may lie at any depth.
const DOCUMENTATION: [&str; 7] =
    ["docs", "doc", "documentation", "architecture", "design", ".agents", ".archgate"];
/// Folders at the root that may hold a folder of records directly.
const PARENTS: [&str; 2] = ["src", ".github"];
const RECORD_FOLDERS: [&str; 12] = [
    "adr",
    "adrs",
    "madr",
    "decisions",
    "decision-log",
    "decision-record",
    "decision-records",
    "design-decisions",
    "architecture-decisions",
    "architectural-decisions",
    "architecture-decision-records",
    "architectural-decision-records",
];
/// Folders where records lie among other documents.
const SHARED_FOLDERS: [&str; 4] =
    [".agents/architecture", "docs/architecture", "doc/architecture", "architecture"];
const GENERATED: [&str; 9] =
    ["node_modules", "vendor", "target", "build", "dist", "_build", "_site", "venv", "site-packages"];
const DEBATE_LOGS: &str = ".agents/critique";

/// The `[adr]` table.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Folders of records, relative to the repository's root, searched as well as the usual ones.
    pub folders: Vec<String>,
}

/// Where a file lies, which decides how much it must look like a record to count as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Anywhere else, when the user has asked for the whole repository.
    Elsewhere,
    /// Among other documents about the architecture.
    Shared,
    /// In a folder meant for records.
    Dedicated,
    /// Named by the user.
    Given,
}

/// The folders that are searched when no path is given.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Watched {
    named: Vec<String>,
}

impl Watched {
    /// `read` gives the text of a file at the repository's root, if there is one.
    pub fn new(settings: &Settings, read: impl Fn(&str) -> Option<String>) -> Self {
        let mut named = settings.folders.clone();
        named.extend(read(".adr-dir").and_then(|text| text.trim().lines().next().map(str::to_owned)));
        named.extend(read("adrs.toml").and_then(|text| adrs_folder(&text)));
        for file in [".log4brains.yml", ".log4brains.yaml"] {
            named.extend(read(file).iter().flat_map(|text| log4brains_folders(text)));
        }
        let mut named: Vec<_> = named.iter().filter_map(|folder| inside_root(folder)).collect();
        named.sort();
        named.dedup();
        Self { named }
    }

    /// Where the file at `path` lies, or `None` if that is not watched.
    pub fn place(&self, path: &str) -> Option<Place> {
        let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
        // A pointer at the root itself cannot mean that every document in the repository is a record.
        if self
            .named
            .iter()
            .any(|named| if named.is_empty() { folder.is_empty() } else { is_within(folder, named) })
        {
            return Some(Place::Dedicated);
        }
        let top = folder.split('/').next().unwrap_or_default();
        let depth =
            if is_any(top, &DOCUMENTATION) { usize::MAX } else { 1 + usize::from(is_any(top, &PARENTS)) };
        if folder.split('/').take(depth).take_while(|part| !is_generated(part)).any(is_record_folder) {
            return Some(Place::Dedicated);
        }
        let is_shared = SHARED_FOLDERS.iter().any(|shared| is_within(&folder.to_ascii_lowercase(), shared));
        (is_shared && !folder.split('/').any(is_generated)).then_some(Place::Shared)
    }

    /// Whether a watched file could lie at or below this folder.
    pub fn may_hold(&self, folder: &str) -> bool {
        let top = folder.split('/').next().unwrap_or_default();
        self.named.iter().any(|named| is_within(named, folder))
            || is_any(folder, &PARENTS)
            || (is_any(top, &DOCUMENTATION) && !folder.split('/').any(is_generated))
            || self.place(&format!("{folder}/")).is_some()
    }

    /// The folders that the configuration or a pointer file names.
    pub fn named(&self) -> &[String] {
        &self.named
    }

    /// The places searched, for a person to read.
    pub fn describe(&self) -> Vec<String> {
        let usual = [".agents/architecture", "docs/architecture", "docs/adr", "doc/adr", "docs/decisions"];
        let mut places: Vec<_> =
            self.named.iter().map(|named| if named.is_empty() { "." } else { named }).collect();
        places.extend(usual.iter().filter(|folder| !self.named.iter().any(|named| named == *folder)));
        places.push(
            "folders named like adr or decisions at the root or under docs, doc, architecture or design",
        );
        places.into_iter().map(str::to_owned).collect()
    }
}

/// Whether a file could be a record, by its path alone.
pub fn may_be_record(path: &str, place: Place) -> bool {
    if is_within(path, DEBATE_LOGS) || (name::is_supporting(path) && !is_page_of_a_topic(path)) {
        return false;
    }
    // Editors leave `.#name.md` and `~$name.md`, and macOS `._name.md`.
    let is_scratch = path.rsplit('/').next().is_some_and(|name| name.starts_with(['.', '~']));
    place == Place::Given || (name::format(path).is_some() && !is_scratch)
}

/// Whether a file that has been read is a record.
pub fn is_record(doc: &Document, place: Place) -> bool {
    if !may_be_record(&doc.path, place) {
        return false;
    }
    let has = |meaning| doc.section(meaning).is_some();
    let has_status = doc.status().is_some_and(|status| status != Status::Other);
    let has_setting = has(Meaning::Context) || has(Meaning::Consequences);
    if is_page_of_a_topic(&doc.path) {
        return has_status && has(Meaning::Decision) && has_setting;
    }
    let has_serial = name::serial(name::stem(&doc.path)) != Serial::None || doc.number.is_some();
    let is_argued = has(Meaning::Decision) && (has(Meaning::Consequences) || has(Meaning::Options));
    match place {
        _ if place != Place::Given && !is_argued && name::is_review_of_a_record(&doc.path) => false,
        _ if is_record_by_name(&doc.path, place) => true,
        // Plain text may be anything, such as a data file in a source folder named `adr`.
        Place::Dedicated if doc.path.ends_with(".txt") => {
            has_status || (is_argued && !doc.path.starts_with("src/"))
        }
        Place::Dedicated => has_serial || doc.status.is_some() || has(Meaning::Decision) || has_setting,
        Place::Shared if name::is_labelled(&doc.path) => doc.status.is_some() || has(Meaning::Decision),
        _ if name::is_review(&doc.path) => false,
        _ if has_status => has_setting && (has_serial || has(Meaning::Decision)),
        _ => has_serial && has(Meaning::Decision) && has(Meaning::Consequences),
    }
}

/// Some sites keep each record as `some-topic/index.md`, so there the name does not settle it.
fn is_page_of_a_topic(path: &str) -> bool {
    let folder = path.rsplit('/').nth(1);
    name::stem(path) == "index"
        && folder.is_some_and(|folder| !is_record_folder(folder) && !folder.contains("template"))
}

/// Whether a file that [`may_be_record`] is one whatever it holds.
fn is_record_by_name(path: &str, place: Place) -> bool {
    let has_serial = name::serial(name::stem(path)) != Serial::None;
    match place {
        Place::Given => true,
        Place::Dedicated => has_serial || name::is_labelled(path),
        Place::Shared => (has_serial && name::is_labelled(path)) || name::stem(path).starts_with("00"),
        Place::Elsewhere => false,
    }
}

/// Whether it is a finding that the file at `path` cannot be read.
pub fn must_be_readable(path: &str, place: Place) -> bool {
    may_be_record(path, place)
        && !is_page_of_a_topic(path)
        && (place >= Place::Dedicated || is_record_by_name(path, Place::Shared))
}

pub fn is_record_folder(name: &str) -> bool {
    is_any(&name.trim_start_matches(['_', '.']).replace(['_', ' '], "-"), &RECORD_FOLDERS)
}

pub(super) fn is_generated(name: &str) -> bool {
    is_any(name, &GENERATED)
        || (name.starts_with('.') && !is_any(name, &[".agents", ".archgate", ".github", ".adr"]))
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The folder with `/` alone between its parts, unless it leads out of the repository.
pub fn inside_root(folder: &str) -> Option<String> {
    let folder = folder.trim();
    if folder.starts_with(['/', '\\']) || folder.contains(':') {
        return None;
    }
    let mut parts = Vec::new();
    for part in folder.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

fn adrs_folder(text: &str) -> Option<String> {
    Some(text.parse::<toml::Table>().ok()?.get("adr_dir")?.as_str()?.to_owned())
}

fn log4brains_folders(text: &str) -> Vec<String> {
    let Ok(config) = serde_saphyr::from_str::<serde_json::Value>(text) else { return Vec::new() };
    let project = &config["project"];
    let packages = project["packages"].as_array().into_iter().flatten();
    packages.chain([project]).filter_map(|entry| entry["adrFolder"].as_str().map(str::to_owned)).collect()
}

#[cfg(test)]
#[path = "discovery_tests.rs"]
mod tests;
