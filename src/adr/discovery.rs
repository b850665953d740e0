//! What a file's folder says about it. No I/O, so that git's trees can be judged too.

use schemars::JsonSchema;
use serde::Deserialize;

use super::name::is_any;
use crate::base::patterns::{self, Patterns};
use crate::base::{folder_of, inside_root};

/// Folders at the root under which a folder of ADRs is found even if git ignores it.
const DOCUMENTATION: [&str; 7] =
    ["docs", "doc", "documentation", "architecture", "design", ".agents", ".archgate"];
/// The same, for a folder of ADRs directly inside.
const PARENTS: [&str; 2] = ["src", ".github"];
/// How the name of a folder of ADRs ends.
const ADR_FOLDERS: [&str; 8] = [
    "madr",
    "adr",
    "adrs",
    "decisions",
    "decision-log",
    "decision-logs",
    "decision-record",
    "decision-records",
];
/// What may stand before those.
const ADR_KINDS: [&str; 9] =
    ["", "architecture", "architectural", "arch", "design", "technical", "tech", "engineering", "project"];
/// Where ADRs lie among other documents.
const SHARED_FOLDER: &str = "architecture";
/// What lies under these is someone else's, wherever they are.
const INSTALLED: [&str; 5] = ["node_modules", "site-packages", "bower_components", "venv", ".venv"];
/// Samples, vendored code and copies.
const NOT_OWN: [&str; 19] = [
    "test",
    "tests",
    "testdata",
    "test-data",
    "fixture",
    "fixtures",
    "snapshots",
    "mocks",
    "example",
    "examples",
    "sample",
    "samples",
    "vendored",
    "third-party",
    "thirdparty",
    "3rdparty",
    "dist",
    "versioned-docs",
    "issue-template",
];
/// The same, unless it is the name of a package.
const SELDOM_OWN: [&str; 9] =
    ["vendor", "template", "templates", "skeleton", "i18n", "locales", "translations", "skills", "memories"];
const PACKAGE_FOLDERS: [&str; 7] = ["packages", "services", "apps", "libs", "crates", "modules", "plugins"];
/// Not entered in the search for what git ignores.
const GENERATED: [&str; 9] =
    ["node_modules", "vendor", "target", "build", "dist", "_build", "_site", "venv", "site-packages"];

/// The `[adr]` table.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    /// Folders, from the repository's root, in which a numbered file is an ADR whatever it holds.
    pub folders: Vec<String>,
    /// Files and folders that hold no ADRs of this repository's own, as patterns of `.gitignore`.
    #[serde(deserialize_with = "patterns::deserialize")]
    pub exclude: Vec<String>,
}

/// Where a file lies, which decides how much it must look like an ADR to count as one.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// Anywhere else in the repository.
    Elsewhere,
    /// Among other documents about the architecture.
    Shared,
    /// In a folder meant for ADRs.
    Dedicated,
    /// Named by the user.
    Given,
}

/// The repository's folders, as its configuration has them searched.
#[derive(Debug, Clone)]
pub struct Watched {
    named: Vec<String>,
    excluded: Patterns,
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
        Self { named, excluded: Patterns::new(&settings.exclude) }
    }

    /// Where the file at `path` lies, or `None` if it is left out.
    pub fn place(&self, path: &str) -> Option<Place> {
        self.place_in(folder_of(path)).filter(|_| !self.excludes(path))
    }

    /// Where the files of `folder` lie, unless `adr.exclude` names them.
    pub fn place_in(&self, folder: &str) -> Option<Place> {
        if self.naming(folder).is_some() { Some(Place::Dedicated) } else { usual_place(folder) }
    }

    fn naming(&self, folder: &str) -> Option<&String> {
        // A pointer at the root itself cannot mean that every document in the repository is an ADR.
        self.named
            .iter()
            .find(|named| if named.is_empty() { folder.is_empty() } else { is_within(folder, named) })
    }

    pub fn excludes(&self, path: &str) -> bool {
        self.excluded.matches(path)
    }

    /// The outermost folder above `path` that is meant for ADRs, even if it is left out.
    pub fn adr_folder<'a>(&self, path: &'a str) -> Option<&'a str> {
        let mut above = path.match_indices('/').map(|(at, _)| &path[..at]);
        let by_name = above.find(|folder| folder.rsplit('/').next().is_some_and(is_adr_folder));
        self.naming(folder_of(path)).and_then(|named| path.get(..named.len())).or(by_name)
    }

    /// Whether this file shows that the repository has a place for ADRs, even one that is still empty.
    pub fn marks_a_folder(&self, path: &str) -> bool {
        let is_filler = path.rsplit('/').next().is_some_and(|name| name.starts_with('.'));
        (is_filler || super::name::format(path).is_some()) && self.place(path) == Some(Place::Dedicated)
    }

    /// Whether this folder is searched on disk too, for what git ignores or keeps in a submodule.
    pub fn may_hold(&self, folder: &str) -> bool {
        let top = folder.split('/').next().unwrap_or_default();
        let depth =
            if is_any(top, &DOCUMENTATION) { usize::MAX } else { 1 + usize::from(is_any(top, &PARENTS)) };
        let mut kept =
            folder.split('/').take(depth).take_while(|part| is_adr_folder(part) || !is_generated(part));
        self.named.iter().any(|named| is_within(named, folder))
            || self.naming(folder).is_some()
            || is_any(folder, &PARENTS)
            || (usual_place(folder).is_some()
                && ((is_any(top, &DOCUMENTATION) && !folder.split('/').any(is_generated))
                    || kept.any(is_adr_folder)))
    }

    /// The folders that the configuration or a pointer file names.
    pub fn named(&self) -> &[String] {
        &self.named
    }

    /// The places searched, for a person to read.
    pub fn describe(&self) -> Vec<String> {
        let named = self.named.iter().map(|named| if named.is_empty() { "." } else { named });
        let usual = [
            "folders such as docs/adr, decisions and .agents/architecture, at any depth",
            "every other document that git does not ignore, but for tests, examples and vendored code",
        ];
        named.chain(usual).map(str::to_owned).collect()
    }
}

/// Where the files of `folder` lie, by its name alone. `None` if they are not the repository's own.
pub(super) fn usual_place(folder: &str) -> Option<Place> {
    let (mut place, mut parent) = (Place::Elsewhere, "");
    for part in folder.split('/') {
        // Below `docs/adr`, `test` and `vendor` are topics.
        if is_any(part, &INSTALLED) || (place == Place::Elsewhere && is_not_own(part, parent)) {
            return None;
        } else if is_adr_folder(part) {
            place = Place::Dedicated;
        } else if plain(part) == SHARED_FOLDER {
            place = place.max(Place::Shared);
        }
        parent = part;
    }
    Some(place)
}

fn is_not_own(name: &str, parent: &str) -> bool {
    let plain = plain(name);
    let last_word = plain.rsplit('-').next().unwrap_or_default();
    is_any(name, &["_build", "_site", "_sources", crate::engine::local::LOCAL_FOLDER])
        || name.contains("{{")
        || is_any(&plain, &NOT_OWN)
        || is_any(last_word, &["tests", "fixtures", "examples"])
        || (is_any(&plain, &SELDOM_OWN) && !is_any(parent, &PACKAGE_FOLDERS))
}

/// A folder's name without what only hides it or sorts it: `.ADRs`, `__tests__`, `09_decisions`.
fn plain(name: &str) -> String {
    let unnumbered = name.trim_start_matches(|c: char| c.is_ascii_digit());
    let name = if unnumbered.starts_with(['-', '_', '.', ' ']) { unnumbered } else { name };
    name.trim_matches(['_', '.', '-', ' ']).replace(['_', ' '], "-").to_ascii_lowercase()
}

pub fn is_adr_folder(name: &str) -> bool {
    let name = plain(name);
    let kind = ADR_FOLDERS.iter().find_map(|ending| name.strip_suffix(ending));
    kind.is_some_and(|kind| is_any(kind.trim_end_matches('-'), &ADR_KINDS))
}

pub(super) fn is_generated(name: &str) -> bool {
    is_any(name, &GENERATED)
        || (name.starts_with('.') && !is_any(name, &[".agents", ".archgate", ".github", ".adr"]))
}

pub(super) fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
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
