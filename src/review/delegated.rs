//! A debate as outside reviewers reach it.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize as _;

use super::request::Request;
use super::session::Session;
use super::subject::Subject;
use crate::debate::Standing;
use crate::delegation::{self, Delegated, Kind, OpenSeat, PATIENCE};
use crate::evidence::{Posting, Signer};
use crate::local::LOCAL_FOLDER;
use crate::repo::Repo;

pub fn post(session: &Session, request: &Request, coordinator: &str) -> Result<Vec<OpenSeat>> {
    let Subject { repo, path, artifacts, .. } = &session.subject;
    delegation::post(repo.root(), &artifacts.desk(), Kind::Adr.posting(path, coordinator, request)?, session)
}

pub fn open<T>(
    root: &Path,
    posting: &Posting,
    work: impl FnOnce(&mut dyn Delegated) -> Result<T>,
) -> Result<T> {
    let request = Request::deserialize(&posting.options)?;
    let repo = Repo::around(root)?;
    let config = request.config(&repo)?;
    let subject = Subject::find(repo, &config, &root.join(&posting.subject).to_string_lossy())?;
    let signer = Signer::load()?;
    let mut session = Session::open(subject, &config, &request, &signer, PATIENCE)?;
    let entries = session.journal.entries().len();
    if session.debate.standing() == Standing::InProgress {
        session.catch_up(false)?;
    }
    let result = work(&mut session);
    if session.journal.entries().len() > entries {
        session.conclude(&signer)?;
    }
    result
}

impl Delegated for Session<'_> {
    fn access(&self) -> String {
        let Subject { repo, artifacts, .. } = &self.subject;
        format!(
            "You may read and search the repository at {}, and its git history. Change nothing in it. The ADR's text is \
             the one\nin this brief. To stay independent, do not open {LOCAL_FOLDER}/, {}, {}, and do not confer with other \
             reviewers.",
            repo.root().display(),
            artifacts.log(),
            artifacts.record()
        )
    }

    fn how_to_repair(&self, _ticket: &str) -> String {
        "Submit the whole answer again with these mended. This is the only repair. Keep every finding and its title; if \
         you no longer hold one serious, make it P2."
            .into()
    }
}
