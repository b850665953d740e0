//! A review whose seats are filled from outside. The command line and the MCP server both work through this.

mod kind;
mod views;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::kind::{Delegated, Kind};
pub use self::views::{VIEWS_FOLDER, View};
use crate::evidence::{Assignment, Desk, Engine, Page, Posting, Receipt, Ticket};
use crate::local::LOCAL_FOLDER;
use crate::repo::Repo;
use crate::report::escape::shell_word;

/// Ends the name of each desk in the local folder.
pub const DESK_SUFFIX: &str = ".desk.jsonl";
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
    /// The reviewer is the first of these that is available. Empty if there is no such order.
    pub models: Vec<String>,
    /// All that a fresh reviewer needs to be told.
    pub prompt: String,
}

#[derive(Debug, Serialize)]
pub struct Briefing {
    pub schema: &'static str,
    pub ticket: String,
    #[serde(flatten)]
    pub page: Page,
    /// What the reviewer must open. They come with the last page.
    pub images: Vec<View>,
}

#[derive(Debug, Serialize)]
pub struct Submitted {
    pub schema: &'static str,
    pub ticket: String,
    pub result: Handling,
    pub problems: Vec<String>,
    pub next: [String; 1],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Handling {
    Stored,
    /// It is on the record, and must be mended.
    NeedsRepair,
    Rejected,
}

/// Opens a desk for the engine's assignments. `desk` is its file, under `root`.
pub fn post(root: &Path, desk: &str, posting: Posting, engine: &dyn Delegated) -> Result<Vec<OpenSeat>> {
    let (mut desk, path) = (Desk::open(&root.join(desk), PATIENCE)?, posting.subject.clone());
    desk.post(posting)?;
    open_seats(root, &path, &mut desk, engine)
}

fn open_seats(root: &Path, path: &str, desk: &mut Desk, review: &dyn Delegated) -> Result<Vec<OpenSeat>> {
    let seat = |(ticket, assignment)| open_seat(root, path, ticket, assignment, review.models());
    Ok(tend(root, desk, review)?.into_iter().map(seat).collect())
}

fn tend(root: &Path, desk: &mut Desk, engine: &dyn Engine) -> Result<Vec<(Ticket, Assignment)>> {
    let tended = desk.tend(engine, Timestamp::now())?;
    views::sweep(root, desk);
    Ok(tended)
}

fn open_seat(root: &Path, path: &str, ticket: Ticket, assignment: Assignment, models: &[String]) -> OpenSeat {
    let prompt = format!(
        "You are an independent reviewer. In {}, run `assize seat take {} --name NAME --model MODEL`, with a name of your own \
         that ends in six random digits, and the id of the model that you really are, as far as you know it, and do what it prints.",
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
        models: models.to_vec(),
        prompt,
    }
}

/// The open assignments of one subject, or of every delegated review in the repository.
pub fn list(root: &Path, only: Option<&str>) -> Result<SeatList> {
    let mut list = SeatList { schema: "assize-seats/v1", assignments: Vec::new(), next: Vec::new() };
    for file in desks(root) {
        let Some(posting) = Desk::copy_of(&file)?.posting().cloned() else { continue };
        let path = &posting.subject;
        if only.is_none_or(|only| only == path) && Kind::of(&posting)?.is_present(&root.join(path)) {
            list.assignments.extend(sit(root, &file, |desk, review| open_seats(root, path, desk, review))?);
        }
    }
    list.next = match (list.assignments.iter().any(|seat| seat.taken_by.is_none()), list.assignments.is_empty()) {
        (true, _) => vec![INSTRUCTION.into()],
        (false, false) => vec!["Wait for the answers, then run `assize seat list` again. If a reviewer has stopped without answering, run `assize seat release TICKET`.".into()],
        (false, true) => {
            let target = only.map_or("TARGET".into(), shell_word);
            vec![format!("No assignment is open. `assize review {target}` shows the result and the next step.")]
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
    sit(root, &desk_with(root, ticket)?, |desk, review| {
        let tended = tend(root, desk, review)?;
        match (reviewer, page) {
            (Some((name, model)), _) => desk.take(review, ticket, name, model, Timestamp::now())?,
            (None, Some(_)) => {}
            (None, None) => bail!("say who takes it, with a name and a model"),
        }
        let (_, assignment) =
            tended.iter().find(|(it, _)| it.id == ticket).context("the ticket is not open")?;
        let pictures = review.pictures(&assignment.id, &desk.ticket(ticket)?.taken()?.name)?;
        let mut images = views::write(root, ticket, pictures)?;
        let page = desk.page(ticket, page, |code| compose(review, assignment, &images, ticket, code))?;
        if page.next_page.is_some() {
            images.clear();
        }
        Ok(Briefing { schema: "assize-brief/v1", ticket: ticket.to_owned(), page, images })
    })
}

fn compose(
    review: &dyn Delegated,
    Assignment { brief, .. }: &Assignment,
    images: &[View],
    ticket: &str,
    code: &str,
) -> Result<String> {
    let templates = crate::templates::load(&[("brief", include_str!("outside-reviewer.md"))])?;
    Ok(templates.get_template("brief")?.render(Serde(json!({
        "rules": brief.rules, "access": review.access(), "shared": brief.shared, "own": brief.own, "images": images,
        "schema": brief.schema.to_string(), "ticket": ticket, "code": code,
    })))?)
}

pub fn submit(root: &Path, ticket: &str, answer: Value) -> Result<Submitted> {
    sit(root, &desk_with(root, ticket)?, |desk, review| {
        tend(root, desk, review)?;
        let receipt = desk.submit(review, ticket, answer)?;
        tend(root, desk, review)?;
        let (result, problems, next) = match receipt {
            Receipt::Stored { summary } => (Handling::Stored, Vec::new(), review.farewell(&summary)),
            Receipt::Returned { problems, .. } => {
                (Handling::NeedsRepair, problems, review.how_to_repair(ticket))
            }
            Receipt::Rejected { problems } => {
                (Handling::Rejected, problems, "Mend that, and submit the whole answer again.".into())
            }
        };
        Ok(Submitted {
            schema: "assize-submit/v1",
            ticket: ticket.to_owned(),
            result,
            problems,
            next: [next],
        })
    })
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

/// Whether the subject at `path` has assignments out with outside reviewers.
pub fn is_posted(root: &Path, path: &str) -> bool {
    let mut desks = desks(root).into_iter().filter_map(|file| Desk::copy_of(&file).ok());
    desks.any(|desk| desk.posting().is_some_and(|posting| posting.subject == path))
}

/// How many answers outside reviewers have given in this repository, and how long they took.
pub fn work_done(root: &Path) -> (u64, Duration) {
    let desks: Vec<_> = desks(root).iter().filter_map(|file| Desk::copy_of(file).ok()).collect();
    (desks.iter().map(Desk::answers).sum(), desks.iter().map(Desk::time_at_work).sum())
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

/// Opens a posted review and its desk, in that order, and does `work` on them.
fn sit<T>(
    root: &Path,
    file: &Path,
    work: impl FnOnce(&mut Desk, &mut dyn Delegated) -> Result<T>,
) -> Result<T> {
    let posting = Desk::copy_of(file)?.posting().cloned().context("that review needs no more answers")?;
    Kind::of(&posting)?.open(root, &posting, |review| work(&mut Desk::open(file, PATIENCE)?, review))
}

/// What a posting calls the ADR or the pack that an argument names.
pub fn subject_named(repo: Repo, target: &str) -> Result<String> {
    if Kind::Page.is_present(target.as_ref()) {
        return Ok(crate::page::review::delegated::name_of(&repo, target.as_ref()));
    }
    let config = crate::config::Config::load(&repo)?;
    Ok(crate::review::Subject::find(repo, &config, target)?.path)
}
