//! `assize report`.

use std::fs::File;
use std::io::Read as _;
use std::path::Path;

use anyhow::{Result, ensure};
use serde::Serialize;

use crate::base::{Repo, one_line, write_atomically};
use crate::engine::local::{LOCAL_FOLDER, prepare_local_folder};
use crate::engine::output::Message;
use crate::engine::output::html::{self, Rendered};
use crate::engine::{Assurance, Outcome};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Written {
    /// That of the review which the report shows.
    outcome: Outcome,
    assurance: Assurance,
    /// The HTML file.
    file: String,
}

/// Without `out`, into the local folder, which git ignores and reviewers are not shown.
pub fn write(repo: &Repo, rendered: Rendered, out: Option<&Path>) -> Result<Message<Written>> {
    let Rendered { subject, outcome, assurance, html } = rendered;
    let name = format!("{}.html", subject.file_stem().unwrap_or_default().to_string_lossy());
    let file = match out {
        Some(file) => file.to_owned(),
        None => {
            prepare_local_folder(repo).map(|()| repo.root().join(LOCAL_FOLDER).join("reports").join(name))?
        }
    };
    ensure!(
        is_replaceable(&file),
        "{} is there already and is not a report; name another file with --out",
        file.display()
    );
    write_atomically(&std::path::absolute(&file)?, html.as_bytes())?;
    let file = file.to_string_lossy().into_owned();
    let text = format!("{outcome}, {}\nWrote {}\n", assurance.in_words(), one_line(&file));
    Ok(Message::new("assize-report/v1", Written { outcome, assurance, file }, text))
}

/// A slip in `--out` must not cost the user a file.
fn is_replaceable(file: &Path) -> bool {
    let Ok(existing) = file.metadata() else { return true };
    let mut start = Vec::new();
    existing.is_file()
        && File::open(file).and_then(|file| file.take(512).read_to_end(&mut start)).is_ok()
        && (start.is_empty() || html::is_report(&start))
}
