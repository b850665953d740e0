//! Marks an ADR superseded, with no more words than its successor's review covers.

use anyhow::{Context as _, Result, ensure};

use super::changes::Adr;
use super::conflicts::still_accepted_predecessors;
use super::life_cycle::is_supersession;
use crate::adr::review::{Subject, replace};
use crate::adr::{AdrConfig, Document, Status, label, status_edits};
use crate::base::{Edit, Repo};
use crate::engine::local::prepare_local_folder;

/// Marks each accepted ADR that this accepted one replaces whole, and gives their paths.
pub fn supersede_predecessors(new: &Subject, config: &AdrConfig) -> Result<Vec<String>> {
    let successor = Adr::new(&new.path, new.read()?.text());
    let others =
        new.collection.adrs.iter().filter(|doc| doc.path != new.path && !successor.doc.supersedes.is_empty());
    let all: Vec<_> = others.map(|doc| Adr::new(&doc.path, &doc.text)).chain([successor.clone()]).collect();
    let mut marked = Vec::new();
    for path in still_accepted_predecessors(&successor, &all) {
        let file = new.repo.root().join(path);
        let old = Subject::find(Repo::around(new.repo.root())?, config, &file.to_string_lossy());
        // One that cannot be marked is for the gate to name, with the way to mend it.
        marked.extend(old.and_then(|old| supersede(&old, new)).ok().map(|()| path.to_owned()));
    }
    Ok(marked)
}

pub fn supersede(old: &Subject, new: &Subject) -> Result<()> {
    let source = old.read()?;
    let doc = Document::parse(&old.path, source.text());
    let successor = Document::parse(&new.path, new.read()?.text());
    ensure!(doc.status().is_some(), "{} states no status; add one", old.path);
    ensure!(doc.status() != Some(Status::Superseded), "{} is superseded already", old.path);

    let is_beside = old.path.rsplit_once('/').map(|it| it.0) == new.path.rsplit_once('/').map(|it| it.0);
    let numbered = successor.number.filter(|_| is_beside).map(|number| format!("ADR-{number:04}"));
    let name = label(&new.path).map(str::to_owned).or(numbered);
    let with_backlink = |edit: &Edit| {
        let rest_of_line = doc.text[edit.span.end..].split('\n').next().unwrap_or_default();
        let fits =
            edit.text.eq_ignore_ascii_case("superseded") && !rest_of_line.contains(char::is_alphanumeric);
        let backlink = name.as_ref().filter(|_| fits).map(|name| format!(" by {name}")).unwrap_or_default();
        Edit { span: edit.span.clone(), text: format!("{}{backlink}", edit.text) }
    };
    let plain = status_edits(&doc, Status::Superseded);
    let marked = [plain.iter().map(with_backlink).collect(), plain]
        .into_iter()
        .filter_map(|edits: Vec<Edit>| source.edited(&edits).ok())
        .find(|marked| is_supersession(&doc, &Document::parse(&old.path, marked.text()), &successor, &[]))
        .with_context(|| {
            format!("{} does not say that it supersedes {}; write that into it first", new.path, old.path)
        })?;
    prepare_local_folder(&old.repo)?;
    ensure!(replace(old, source.bytes(), marked.bytes())?, "{} changed meanwhile; run this again", old.path);
    Ok(())
}
