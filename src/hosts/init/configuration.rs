//! `assize.toml`, and the search for the folders that it has to name.

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::{Context as _, Result};

use super::plan::{Plan, read};
use super::stamped::{self, Author};
use super::toml_text;
use crate::adr::{
    Collection, Document, Edit, Meaning, Place, Source, Watched, is_record_folder, may_be_record,
};
use crate::config::{Config, FILE};
use crate::repo::Repo;

const FIRST_FOLDER: &str = "docs/adr";
/// Keeps the first folder in git until it has an ADR.
const FILLER: &str = "docs/adr/.gitkeep";
/// ADRs under these are not the project's own decisions.
const SAMPLES: [&str; 12] = [
    "test",
    "tests",
    "__tests__",
    "testdata",
    "fixtures",
    "__fixtures__",
    "example",
    "examples",
    "samples",
    "templates",
    "third_party",
    "third-party",
];

/// Where the repository's ADRs are.
#[derive(Debug)]
pub struct Survey {
    /// How many of them the gate sees.
    pub watched: usize,
    /// Whether the gate has any folder to look in.
    pub has_folder: bool,
    /// Folders of ADRs that the gate does not see.
    pub unwatched: Vec<String>,
    /// The same, where they look like samples or hold mostly other documents.
    pub doubtful: Vec<String>,
}

impl Survey {
    pub fn of(repo: &Repo, config: &Config) -> Result<Self> {
        let text = |name: &str| Source::read(&repo.root().join(name)).ok().map(|it| it.text().to_owned());
        let watched = Watched::new(&config.adr, text);
        let everywhere = Collection::load(repo, &config.adr, &[repo.root().to_owned()])?;
        let seen = Collection::load(repo, &config.adr, &[])?.records;
        let is_seen = |path: &str| seen.binary_search_by(|it| it.path.as_str().cmp(path)).is_ok();
        // What git ignores, and what belongs to a submodule, is not this repository's to gate.
        let records = everywhere.records.iter();
        let records = records.filter(|it| !is_seen(&it.path) && repo.files().binary_search(&it.path).is_ok());
        let plain: Vec<_> = records.clone().filter(|it| is_plainly_a_record(it)).map(|it| &it.path).collect();

        let is_in_record_folder = |path: &String| watched.place(path) == Some(Place::Dedicated);
        let has_folder = !seen.is_empty()
            || watched.named().iter().any(|folder| repo.root().join(folder).is_dir())
            || !config.adr.folders.is_empty()
            || repo.files().iter().any(is_in_record_folder);
        let mut survey =
            Self { watched: seen.len(), has_folder, unwatched: Vec::new(), doubtful: Vec::new() };
        for folder in records.map(|it| folder_of(&it.path)).collect::<BTreeSet<_>>() {
            if survey.unwatched.iter().any(|outer| holds(outer, folder)) {
                continue;
            }
            // Naming a folder makes a record of nearly every document in it.
            let files = within(repo.files(), folder).filter(|path| may_be_record(path, Place::Dedicated));
            let is_mixed = files.count() > 2 * within(&plain, folder).count();
            let is_sample = folder.split('/').any(|part| SAMPLES.contains(&part.to_lowercase().as_str()));
            let list = if is_mixed || is_sample { &mut survey.doubtful } else { &mut survey.unwatched };
            list.push(folder.to_owned());
        }
        Ok(survey)
    }
}

/// Plans and reports also have numbers, a status and a context. They lack a decision, or a folder of decisions.
fn is_plainly_a_record(doc: &Document) -> bool {
    let mut parts = doc.path.rsplit('/');
    let is_numbered = parts.next().is_some_and(|name| name.contains(|c: char| c.is_ascii_digit()));
    let has_decision = doc.section(Meaning::Decision).is_some();
    if parts.any(is_record_folder) {
        is_numbered || has_decision
    } else {
        has_decision && doc.section(Meaning::Consequences).is_some()
    }
}

fn folder_of(path: &str) -> &str {
    let (folder, name) = path.rsplit_once('/').unwrap_or((".", path));
    // Some sites keep each record as `topic/index.md`.
    if name.starts_with("index.") {
        folder.rsplit_once('/').map_or(folder, |(above, _)| above)
    } else {
        folder
    }
}

/// The root, named as a folder, stands for its own files only.
fn holds(folder: &str, path: &str) -> bool {
    folder != "." && Path::new(path).starts_with(folder)
}

/// The sorted paths that naming `folder` would watch.
fn within<'a, T: AsRef<str>>(paths: &'a [T], folder: &'a str) -> impl Iterator<Item = &'a str> {
    let prefix = if folder == "." { String::new() } else { format!("{folder}/") };
    let rest = paths.iter().skip(paths.partition_point(|path| path.as_ref() < prefix.as_str()));
    (rest.map(AsRef::as_ref).take_while(move |path: &&str| path.starts_with(&prefix)))
        .filter(move |path| folder != "." || !path.contains('/'))
}

pub(super) fn install(plan: &mut Plan, repo: &Repo) -> Result<()> {
    let survey = Survey::of(repo, &Config::load(repo)?)?;
    let mut folders = survey.unwatched;
    if folders.is_empty() && !survey.has_folder {
        // With no folder at all, the gate would stop every commit.
        plan.create(&plan.locate(FILLER)?, "")?;
        folders.push(FIRST_FOLDER.into());
    }
    if !survey.doubtful.is_empty() {
        plan.advise(format!(
            "These hold ADRs that look like samples, or lie among other documents. Add any that should be gated to \
             adr.folders in {FILE}: {}",
            survey.doubtful.join(", ")
        ));
    }
    let with_folders = |source: Source| {
        if folders.is_empty() {
            return Ok(source);
        }
        toml_text::prepend(&source, "adr", "folders", &folders).with_context(|| format!("cannot edit {FILE}"))
    };
    let file = plan.locate(FILE)?;
    let Some(old) = read(&file)? else {
        let fresh = with_folders(Source::decode(include_bytes!("templates/assize.toml").into())?)?;
        return plan.create(&file, &stamped::stamp(FILE, fresh.text()));
    };
    let mut new = with_folders(old.clone())?;
    if stamped::author(old.text()) == Author::Init && !folders.is_empty() {
        let body = Source::decode(stamped::body(old.text()).into())?;
        let text = stamped::stamp(FILE, with_folders(body)?.text());
        new = old.edited(&[Edit { span: 0..old.text().len(), text }])?;
    }
    plan.write(&file, Some(&old), &new);
    Ok(())
}

pub(super) fn undo(plan: &mut Plan) -> Result<()> {
    let file = plan.locate(FILE)?;
    let Some(old) = read(&file)? else { return Ok(()) };
    if stamped::author(old.text()) != Author::Init {
        plan.keep(FILE, "it holds your own settings. Delete it if you do not want it");
        return Ok(());
    }
    plan.remove(&file);
    let filler = plan.locate(FILLER).ok().filter(|filler| filler.is_file());
    if let Some(filler) = filler.filter(|_| old.text().contains(&format!("\"{FIRST_FOLDER}\""))) {
        plan.remove(&filler);
    }
    Ok(())
}
