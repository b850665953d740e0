//! Where a review stands, for an onlooker: no lock is taken and nothing is written.

use anyhow::Result;

use super::conclusion::Conclusion;
use super::request::Request;
use super::session::Session;
use super::subject::Subject;
use crate::config::Config;
use crate::evidence::{Desk, Outcome};
use crate::repo::Repo;

pub fn status(repo: Repo, target: &str) -> Result<Conclusion> {
    let config = Config::load(&repo)?;
    let subject = Subject::find(repo, &config, target)?;
    let desk = Desk::copy_of(&subject.repo.root().join(subject.artifacts.desk()))?;
    let options = desk.posting().map(|posting| serde_json::from_value(posting.options.clone()));
    let request: Request = options.transpose()?.unwrap_or_default();
    let config = request.config(&subject.repo)?;
    let mut session = Session::rehearse(subject, &config, &request)?;
    session.catch_up(false)?;

    let (mut conclusion, is_unapplied) = session.standing()?;
    let Subject { repo, artifacts, .. } = &session.subject;
    let mut patches = [artifacts.patch(), artifacts.local_patch()].into_iter();
    conclusion.patch = patches.find(|patch| is_unapplied && repo.root().join(patch).exists());
    if conclusion.is_delegated && conclusion.outcome == Outcome::Pass {
        conclusion.outcome = Outcome::Incomplete;
    }
    Ok(conclusion)
}
