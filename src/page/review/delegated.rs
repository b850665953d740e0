//! A tile review as outside reviewers reach it.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize as _;
use serde_json::json;

use super::request::Request;
use super::session::Session;
use crate::delegation::{self, DESK_SUFFIX, Delegated, Kind, OpenSeat, PATIENCE};
use crate::evidence::{Digest, Posting};
use crate::local::LOCAL_FOLDER;
use crate::repo::Repo;

/// What a posting calls the pack: its path from the repository's root, or its whole path if it is elsewhere.
pub fn name_of(repo: &Repo, folder: &Path) -> String {
    let whole =
        || dunce::canonicalize(folder).unwrap_or_else(|_| folder.to_owned()).to_string_lossy().into_owned();
    repo.relative(folder)
        .map(|path| if path.is_empty() { ".".into() } else { path })
        .unwrap_or_else(|_| whole())
}

pub(super) fn post(
    repo: &Repo,
    session: &Session,
    request: &Request,
    coordinator: &str,
) -> Result<Vec<OpenSeat>> {
    let subject = &session.case.subject;
    // A new capture of the same page takes over the desk, which voids the tickets of the one before.
    let contexts: Vec<_> = subject.pages.iter().map(|(context, _)| context).collect();
    let name = Digest::of(json!([subject.target, contexts]).to_string());
    let desk = format!("{LOCAL_FOLDER}/page-{}{DESK_SUFFIX}", name.short());
    let posting = Kind::Page.posting(&name_of(repo, &session.case.pack.folder), coordinator, request)?;
    delegation::post(repo.root(), &desk, posting, session)
}

pub fn open<T>(
    root: &Path,
    posting: &Posting,
    work: impl FnOnce(&mut dyn Delegated) -> Result<T>,
) -> Result<T> {
    let (request, repo) = (Request::deserialize(&posting.options)?, Repo::around(root)?);
    let config = request.config(&repo)?;
    let mut session =
        Session::open(&repo, &config, &root.join(&posting.subject), request.min_assurance, PATIENCE)?;
    let entries = session.journal.entries().len();
    let result = work(&mut session);
    if session.journal.entries().len() > entries {
        session.conclude()?;
    }
    result
}

impl Delegated for Session<'_> {
    fn access(&self) -> String {
        "Open only the images of this brief, each one in full and as it is. Do not open the pack, the live page or its \
         source,\nand do not confer with other reviewers."
            .into()
    }

    fn how_to_repair(&self, ticket: &str) -> String {
        format!(
            "Any other tiles are stored. These have new images with fresh codes: run `assize seat take {ticket}` again \
             with the same name and model, open the new images, and answer for these tiles alone."
        )
    }

    fn farewell(&self, summary: &str) -> String {
        format!("You are done ({summary}).")
    }

    fn models(&self) -> &[String] {
        self.case.terms.models.names()
    }
}
