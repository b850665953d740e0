//! The commands on ADRs.

use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::config::Config;
use super::review::Request;
use crate::adr::debate::Standing;
use crate::adr::review::{self, Conclusion, Preview, Session, Subject};
use crate::adr::views::check;
use crate::adr::views::list::Listing;
use crate::adr::views::review::Report;
use crate::adr::{AdrConfig, Collection, gate, rules};
use crate::base::tree::Scope;
use crate::base::{Repo, one_line};
use crate::engine::gate::Judgement;
use crate::engine::output::{Message, WithNext};
use crate::engine::{Command, Lock, Progress, Seating, delegation, hold, step};
use crate::reviewers::Panel;

pub fn review(repo: Repo, request: &Request, progress: &dyn Progress) -> Result<Report> {
    let (subject, config, panel) = prepare(repo, request)?;
    let seating = request.seating(panel.as_ref(), progress);
    // The gate may pass these on evidence that no debate covers. A new one would only set that aside.
    let is_retired = subject.collection.adrs.iter().any(|it| it.path == subject.path && it.is_retired());
    if let Some(cleared) = ((is_retired
        || subject.artifacts.has_editorial_under_another_number(&subject.repo))
        && !request.restart)
        .then(|| cleared(&subject))
        .flatten()
    {
        return Ok(Report::of(&Session::look_at(subject, config, Some(cleared))?));
    }
    let lock = seating.lock(subject.repo.root(), &subject.path);
    let mut session = Session::open(subject, config, lock)?;
    session.begin(
        request.max_rounds,
        &request.excuse,
        request.restart,
        !matches!(seating, Seating::Nobody),
    )?;
    let posted = hold(&mut session, seating)?;
    let (models, was_delegated) = (request.models.clone(), request.delegate);
    Ok(Report::of(&Conclusion { posted, models, was_delegated, ..session.conclusion()? }))
}

/// What `review` would send to whom.
pub fn preview(repo: Repo, request: &Request) -> Result<Preview> {
    let (subject, config, panel) = prepare(repo, request)?;
    let mut session = Session::open(subject, config, Lock::None)?;
    session.begin(request.max_rounds, &request.excuse, request.restart, panel.is_some())?;
    session.preview(panel.as_ref())
}

fn prepare(repo: Repo, request: &Request) -> Result<(Subject, AdrConfig, Option<Panel>)> {
    let mut config = Config::for_review(&repo, request.base.as_deref())?;
    if let Some(committed) = AdrConfig::committed(&repo).ok().filter(|_| request.base.is_none()) {
        config.review.keep_seats_of(&committed.review);
    }
    let panel = if request.delegate {
        None
    } else {
        Panel::new(&config.reviewers(), &request.models, &config.review.seat_names())?
    };
    // Models are not paid to debate without research that one approval would give them.
    let forges = crate::forge::Tables([&config.github, &config.gitlab]);
    config.trust.require(panel.as_ref().and_then(|_| forges.needed_to_review(&repo)))?;
    let config = config.adrs(&request.options());
    Ok((Subject::find(repo, &config, request.targets.first().map_or("", String::as_str))?, config, panel))
}

pub(super) fn find(repo: Repo, target: &str) -> Result<(Subject, AdrConfig)> {
    let config = Config::load_adrs(&repo)?;
    Ok((Subject::find(repo, &config, target)?, config))
}

/// Where a review stands, under the options of its delegation if it has one. No lock is taken and nothing is written.
pub fn conclusion(repo: Repo, target: &str) -> Result<Conclusion> {
    let (subject, _) = find(repo, target)?;
    let options =
        delegation::posting(subject.repo.root(), &subject.path).and_then(|it| it.options).unwrap_or_default();
    let config = Config::for_review(&subject.repo, options.base.as_deref())?;
    let cleared = cleared(&subject);
    Session::look_at(subject, config.adrs(&options), cleared)
}

/// The gate's word on an ADR as it is, if that is a pass.
fn cleared(subject: &Subject) -> Option<Judgement> {
    let judgements = super::gate::run(&subject.repo, &Scope::All).ok()?.records;
    judgements.into_iter().find(|it| it.path == subject.path && it.passes())
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Adr {
    path: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Superseded {
    path: String,
    /// Its successor.
    by: String,
}

pub fn new(
    repo: Repo,
    title: &str,
    like: Option<&str>,
    supersedes: Option<&str>,
) -> Result<Message<WithNext<Adr>>> {
    let config = Config::load_adrs(&repo)?;
    let path_of = |target| find(Repo::around(repo.root())?, target).map(|(subject, _)| subject.path);
    let (like, supersedes) = (like.map(path_of).transpose()?, supersedes.map(path_of).transpose()?);
    let path =
        crate::adr::new::write(&repo, &config.discovery, title, like.as_deref(), supersedes.as_deref())?;
    let written =
        Message::new("assize-new/v1", Adr { path: path.clone() }, format!("Wrote {}.\n", one_line(&path)));
    Ok(written.then(step!(
        "Fill it in, then run ",
        Command::new("review").arg(&path),
        " with --delegate or a model. Add --quick for a first look by one reviewer."
    )))
}

/// Stores the author's answer to a finding.
pub fn reply(repo: Repo, target: &str, finding: &str, text: &str) -> Result<Message<WithNext<Adr>>> {
    let (subject, config) = find(repo, target)?;
    let (path, lock) = (subject.path.clone(), Seating::Nobody.lock(subject.repo.root(), &subject.path));
    let mut session = Session::open(subject, config, lock)?;
    session.reply(finding, text)?;
    let is_over = session.debate().standing() == Standing::ConcludedWithoutConsensus;
    let again = Command::new("review").arg(&path).with(if is_over { "--restart" } else { "" });
    let stored = Message::new("assize-reply/v1", Adr { path: path.clone() }, "The reply is stored.\n".into());
    Ok(stored.then(step!("Answer any other findings, then run ", again, ".")))
}

pub fn undo(repo: Repo, target: &str) -> Result<Message<Adr>> {
    let (subject, _) = find(repo, target)?;
    review::undo(&subject)?;
    let text = format!("Restored {}.\n", one_line(&subject.path));
    Ok(Message::new("assize-undo/v1", Adr { path: subject.path }, text))
}

pub fn waive(repo: Repo, target: &str, by: &str, why: &str) -> Result<Message<gate::Waived>> {
    let config = Config::load_adrs(&repo)?;
    gate::waive(repo, &config, target, by, why)
}

pub fn supersede(repo: Repo, target: &str, by: &str) -> Result<Message<Superseded>> {
    let ((new, _), (old, _)) = (find(Repo::around(repo.root())?, by)?, find(repo, target)?);
    gate::supersede(&old, &new)?;
    let text = one_line(&format!("Marked {} superseded by {}.", old.path, new.path)) + "\n";
    Ok(Message::new("assize-supersede/v1", Superseded { path: old.path, by: new.path }, text))
}

pub fn list(repo: &Repo, paths: &[PathBuf]) -> Result<Listing> {
    Ok(Listing::of(Collection::load(repo, &Config::load(repo)?.adr, paths)?))
}

/// The rules alone, on these ADRs or on all.
pub fn check(
    repo: &Repo,
    paths: &[PathBuf],
    base: Option<&str>,
    strict: bool,
    rules: &[String],
) -> Result<check::Report> {
    let rules: Vec<_> =
        rules.iter().map(|name| rules::find(name)).collect::<Result<_, _>>().map_err(anyhow::Error::msg)?;
    let config = Config::load_adrs(repo)?;
    let paths = review::with_numbers_resolved(repo, &config, paths)?;
    let load = |paths| Collection::load(repo, &config.discovery, paths);
    let (only, all) = ((!paths.is_empty()).then(|| load(&paths)).transpose()?, load(&[])?);
    let scope = rules::Scope { only: only.as_ref(), base, strict, rules: &rules };
    let rules::Checked { diagnostics, code, settled } = rules::check(repo, &config.rules, &all, scope)?;
    Ok(check::Report {
        checked: only.unwrap_or(all),
        diagnostics,
        code,
        settled,
        lists_all: !rules.is_empty(),
    })
}
