//! A debate whose seats are filled from outside. The command line and the MCP server both work through this.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

use super::artifacts::{DESK_SUFFIX, LOCAL_FOLDER};
use super::request::Request;
use super::session::Session;
use super::subject::Subject;
use crate::debate::Standing;
use crate::evidence::{Assignment, Desk, Page, Posting, Receipt, Signer, Ticket};
use crate::repo::Repo;
use crate::report::escape::shell_word;

/// Six reviewers may submit at once, and each holds the review for a moment.
pub const PATIENCE: Duration = Duration::from_secs(60);

/// The assignments that await a reviewer, or its answer.
#[derive(Debug, Serialize)]
pub struct SeatList {
    pub schema: &'static str,
    pub assignments: Vec<OpenSeat>,
    pub next: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
pub struct OpenSeat {
    pub ticket: String,
    pub path: String,
    pub seat: String,
    pub activity: String,
    /// Null until someone takes it.
    pub taken_by: Option<String>,
    pub expires: Option<Timestamp>,
    /// All that a fresh reviewer needs to be told.
    pub prompt: String,
}

#[derive(Debug, Serialize)]
pub struct Briefing {
    pub schema: &'static str,
    pub ticket: String,
    #[serde(flatten)]
    pub page: Page,
}

#[derive(Debug, Serialize)]
pub struct Submitted {
    pub schema: &'static str,
    pub ticket: String,
    pub result: Handling,
    pub problems: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Handling {
    Stored,
    /// It is on the record, and gets one chance to be mended.
    NeedsRepair,
    Rejected,
}

/// Opens a desk for the session's assignments.
pub fn post(session: &Session, request: &Request, coordinator: &str) -> Result<Vec<OpenSeat>> {
    let Subject { repo, path, artifacts, .. } = &session.subject;
    let mut desk = Desk::open(&repo.root().join(artifacts.desk()), PATIENCE)?;
    let options = serde_json::to_value(request)?;
    desk.post(Posting { subject: path.clone(), coordinator: coordinator.to_owned(), options })?;
    let tended = desk.tend(session, Timestamp::now())?;
    Ok(tended
        .into_iter()
        .map(|(ticket, assignment)| open_seat(repo.root(), path, ticket, assignment))
        .collect())
}

fn open_seat(root: &Path, path: &str, ticket: Ticket, assignment: Assignment) -> OpenSeat {
    let prompt = format!(
        "You are an independent reviewer. In {}, run `assize seat take {} --name NAME --model MODEL`, with a unique name \
         for yourself and the id of the model that you really are, as far as you know it, and do what it prints.",
        shell_word(&root.to_string_lossy()),
        ticket.id
    );
    OpenSeat {
        ticket: ticket.id,
        path: path.to_owned(),
        seat: ticket.seat,
        activity: assignment.activity,
        taken_by: ticket.holder.as_ref().map(|holder| holder.name.clone()),
        expires: ticket.holder.map(|holder| holder.expires),
        prompt,
    }
}

/// The open assignments of one ADR, or of every delegated review in the repository.
pub fn list(root: &Path, only: Option<&str>) -> Result<SeatList> {
    let mut list = SeatList { schema: "assize-seats/v1", assignments: Vec::new(), next: Vec::new() };
    for file in desks(root) {
        let Some(path) = Desk::copy_of(&file)?.posting().map(|posting| posting.subject.clone()) else {
            continue;
        };
        if only.is_none_or(|only| only == path) && root.join(&path).exists() {
            let tended = sit(root, &file, |desk, session| desk.tend(session, Timestamp::now()))?;
            list.assignments
                .extend(tended.into_iter().map(|(ticket, it)| open_seat(root, &path, ticket, it)));
        }
    }
    list.next = match (list.assignments.iter().any(|seat| seat.taken_by.is_none()), list.assignments.is_empty()) {
        (true, _) => vec![INSTRUCTION.into()],
        (false, false) => vec!["Wait for the answers, then run `assize seat list` again. If a reviewer has stopped without answering, run `assize seat release TICKET`.".into()],
        (false, true) => {
            let adr = only.map_or("ADR".into(), shell_word);
            vec![format!("No assignment is open. `assize review {adr}` shows the result and the next step.")]
        }
    };
    Ok(list)
}

pub const INSTRUCTION: &str = "Start one fresh reviewer for each open assignment, all at once, and give it that prompt and \
    nothing else. Take no seat yourself. When they are done, run `assize seat list` for the next ones.";

/// Takes a ticket and gives the first page of its brief, or gives a later page of a ticket already taken.
pub fn take(
    root: &Path,
    ticket: &str,
    reviewer: Option<(&str, &str)>,
    page: Option<&str>,
) -> Result<Briefing> {
    sit(root, &desk_with(root, ticket)?, |desk, session| {
        let tended = desk.tend(session, Timestamp::now())?;
        match (reviewer, page) {
            (Some((name, model)), _) => desk.take(session, ticket, name, model, Timestamp::now())?,
            (None, Some(_)) => {}
            (None, None) => bail!("say who takes it, with a name and a model"),
        }
        let page = desk.page(ticket, page, |code| {
            let (_, assignment) =
                tended.iter().find(|(it, _)| it.id == ticket).context("the ticket is not open")?;
            compose(session, assignment, ticket, code)
        })?;
        Ok(Briefing { schema: "assize-brief/v1", ticket: ticket.to_owned(), page })
    })
}

fn compose(
    session: &Session,
    Assignment { brief, .. }: &Assignment,
    ticket: &str,
    code: &str,
) -> Result<String> {
    let templates = crate::templates::load(&[("brief", include_str!("outside-reviewer.md"))])?;
    let Subject { repo, artifacts, .. } = &session.subject;
    Ok(templates.get_template("brief")?.render(Serde(json!({
        "rules": brief.rules, "shared": brief.shared, "own": brief.own, "schema": brief.schema.to_string(),
        "root": repo.root().to_string_lossy(), "private": [format!("{LOCAL_FOLDER}/"), artifacts.log(), artifacts.record()],
        "ticket": ticket, "code": code,
    })))?)
}

pub fn submit(root: &Path, ticket: &str, answer: Value) -> Result<Submitted> {
    let receipt = sit(root, &desk_with(root, ticket)?, |desk, session| {
        desk.tend(session, Timestamp::now())?;
        let receipt = desk.submit(session, ticket, answer)?;
        desk.tend(session, Timestamp::now())?;
        Ok(receipt)
    })?;
    let (result, problems) = match receipt {
        Receipt::Stored { .. } => (Handling::Stored, Vec::new()),
        Receipt::Returned { problems, .. } => (Handling::NeedsRepair, problems),
        Receipt::Rejected { problems } => (Handling::Rejected, problems),
    };
    Ok(Submitted { schema: "assize-submit/v1", ticket: ticket.to_owned(), result, problems })
}

/// Voids a ticket, so that its assignment is offered afresh.
pub fn release(root: &Path, ticket: &str) -> Result<()> {
    Desk::open(&desk_with(root, ticket)?, PATIENCE)?.release(ticket)
}

/// Records what an agent host says of whoever is taking a ticket.
pub fn witness(root: &Path, ticket: &str, agent: &str, model: Option<&str>) -> Result<()> {
    Desk::open(&desk_with(root, ticket)?, PATIENCE)?.witness(ticket, agent, model)
}

/// Whether a ticket can still be taken or answered.
pub fn is_open(root: &Path, ticket: &str) -> bool {
    desk_with(root, ticket).is_ok()
}

/// Whether the ADR at `path` has assignments out with outside reviewers.
pub fn is_posted(root: &Path, path: &str) -> bool {
    let mut desks = desks(root).into_iter().filter_map(|file| Desk::copy_of(&file).ok());
    desks.any(|desk| desk.posting().is_some_and(|posting| posting.subject == path))
}

fn desks(root: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(root.join(LOCAL_FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
    let mut desks: Vec<_> = files.filter(|file| file.to_string_lossy().ends_with(DESK_SUFFIX)).collect();
    desks.sort();
    desks
}

fn desk_with(root: &Path, ticket: &str) -> Result<PathBuf> {
    let found = desks(root).into_iter().find(|file| Desk::copy_of(file).is_ok_and(|desk| desk.knows(ticket)));
    let file = found
        .with_context(|| format!("there is no ticket {ticket} in this repository; see `assize seat list`"))?;
    Desk::copy_of(&file)?.ticket(ticket)?;
    Ok(file)
}

/// Opens a posted review, does `work` on it, and writes out whatever that led to.
fn sit<T>(root: &Path, file: &Path, work: impl FnOnce(&mut Desk, &mut Session) -> Result<T>) -> Result<T> {
    let posting = Desk::copy_of(file)?.posting().cloned().context("that review needs no more answers")?;
    let request: Request = serde_json::from_value(posting.options)?;
    let repo = Repo::around(root)?;
    let config = request.config(&repo)?;
    let subject = Subject::find(repo, &config, &root.join(&posting.subject).to_string_lossy())?;
    let signer = Signer::load()?;
    let mut session = Session::open(subject, &config, &request, &signer, PATIENCE)?;
    let entries = session.journal.entries().len();
    if session.debate.standing() == Standing::InProgress {
        session.catch_up(false)?;
    }
    let result = work(&mut Desk::open(file, PATIENCE)?, &mut session);
    if session.journal.entries().len() > entries {
        session.conclude(&signer)?;
    }
    result
}
