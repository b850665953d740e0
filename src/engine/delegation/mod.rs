//! A review whose seats are filled from outside. The command line and the MCP server both work through this.

mod images;
pub mod terminal;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use minijinja::value::Serde;
use serde::Serialize;
use serde_json::{Value, json};

pub use self::images::{IMAGES_FOLDER, Image};
use super::local::LOCAL_FOLDER;
use super::tickets::{Ticket, Tickets};
use super::{Assignment, Command, Lock, PATIENCE, Part, Posting, Receipt, Review, Step, step};
use crate::base::shell_word;

/// Ends the name of each file of tickets in the local folder.
const TICKETS_SUFFIX: &str = ".desk.jsonl";

/// The assignments that await a reviewer, or its answer.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct SeatList {
    pub schema: &'static str,
    pub assignments: Vec<OpenSeat>,
    pub next: Vec<Step>,
}

/// A request to one reviewer that is still open.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "Assignment"))]
pub struct OpenSeat {
    /// What `seat take` and `seat submit` call it.
    pub ticket: String,
    /// What is under review.
    pub path: String,
    /// The reviewer's role.
    pub seat: String,
    /// What the reviewer is to do.
    pub activity: String,
    /// Null until someone takes it.
    pub taken_by: Option<String>,
    #[cfg_attr(test, schemars(with = "Option<String>"))]
    pub expires: Option<Timestamp>,
    /// Use the first of these that is available. Empty if there is no such order.
    pub models: Vec<String>,
    /// All that a fresh reviewer needs to be told.
    pub prompt: String,
    /// The part of that which says how to take the seat from a shell.
    #[serde(skip)]
    pub by_shell: String,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Briefing {
    pub schema: &'static str,
    pub ticket: String,
    #[serde(flatten)]
    pub part: Part,
    /// What the reviewer must open. They come with the last page.
    pub images: Vec<Image>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Submitted {
    pub schema: &'static str,
    pub ticket: String,
    pub result: Handling,
    /// What is wrong with the answer.
    pub problems: Vec<String>,
    pub next: [Step; 1],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Handling {
    Stored,
    /// It is on the record, and must be mended.
    NeedsRepair,
    Rejected,
}

/// What the coordinator does with open assignments.
pub fn hand_out() -> Step {
    step!(
        "Start one fresh reviewer for each open assignment, all at once, and give it that prompt and nothing else. Take \
         no seat yourself. When they are done, run ",
        Command::new("seat list"),
        " for the next ones."
    )
}

/// Gives each of the review's assignments a ticket.
pub fn post(review: &dyn Review, coordinator: &str) -> Result<Vec<OpenSeat>> {
    let file = review.root().join(LOCAL_FOLDER).join(review.tickets_name() + TICKETS_SUFFIX);
    let mut tickets = Tickets::open(&file, PATIENCE)?;
    tickets.post(review.posting(coordinator))?;
    open_seats(&mut tickets, review)
}

fn open_seats(tickets: &mut Tickets, review: &dyn Review) -> Result<Vec<OpenSeat>> {
    let seat = |(ticket, assignment): (Ticket, Assignment)| {
        let by_shell = format!(
            "In {}, run `{}`, with a name of your own that ends in six random digits, and the id of the model that you \
             really are, as far as you know it, and do what it prints.",
            shell_word(&review.root().to_string_lossy()),
            ticket.how_to_take()
        );
        OpenSeat {
            ticket: ticket.id,
            path: review.posting("").subject,
            seat: ticket.seat,
            activity: assignment.activity,
            taken_by: ticket.holder.as_ref().map(|holder| holder.name.clone()),
            expires: ticket.holder.map(|holder| holder.expires),
            models: review.models().to_vec(),
            prompt: format!("You are an independent reviewer. {by_shell}"),
            by_shell,
        }
    };
    Ok(tend(tickets, review)?.into_iter().map(seat).collect())
}

fn tend(tickets: &mut Tickets, review: &dyn Review) -> Result<Vec<(Ticket, Assignment)>> {
    let tended = tickets.tend(review, Timestamp::now())?;
    images::sweep(review.root(), tickets);
    Ok(tended)
}

/// Opens a posted review again, or gives `None` if its subject is gone.
pub type Reopen = fn(&Path, &Posting) -> Result<Option<Box<dyn Review>>>;

/// The seats of all delegated reviews in a repository.
pub struct Seats {
    pub root: PathBuf,
    pub reopen: Reopen,
}

impl Seats {
    /// The open assignments of one subject, or of all.
    pub fn list(&self, only: Option<&str>) -> Result<SeatList> {
        let mut assignments = Vec::new();
        for file in files(&self.root) {
            let posting = Tickets::open(&file, Lock::None)?.posting.clone();
            if let Some(posting) = posting.filter(|it| only.is_none_or(|only| only == it.subject)) {
                let open = self.resume(&file, &posting, |tickets, review| open_seats(tickets, review))?;
                assignments.extend(open.into_iter().flatten());
            }
        }
        let next = match (assignments.iter().any(|seat| seat.taken_by.is_none()), assignments.is_empty()) {
            (true, _) => hand_out(),
            (false, false) => step!(
                "Wait for the answers, then run ",
                Command::new("seat list"),
                " again. If a reviewer has stopped without answering, run ",
                Command::new("seat release").with("TICKET"),
                "."
            ),
            (false, true) => step!(
                "No assignment is open. ",
                Command::new("review").arg(only.unwrap_or("TARGET")),
                " shows the result and the next step."
            ),
        };
        Ok(SeatList { schema: "assize-seats/v1", assignments, next: vec![next] })
    }

    /// Takes a ticket and gives the first part of its brief, or gives the part with this `key` of a ticket already taken.
    pub fn take(&self, ticket: &str, reviewer: Option<(&str, &str)>, key: Option<&str>) -> Result<Briefing> {
        self.with_ticket(ticket, |tickets, review| {
            let tended = tend(tickets, review)?;
            match (reviewer, key) {
                (Some((name, model)), _) => tickets.take(review, ticket, name, model, Timestamp::now())?,
                (None, Some(_)) => {}
                (None, None) => bail!("say who takes it, with a name and a model"),
            }
            let (_, Assignment { id, brief, .. }) =
                tended.iter().find(|(it, _)| it.id == ticket).context("the ticket is not open")?;
            let pictures = review.pictures(id, &tickets.ticket(ticket)?.taken()?.name)?;
            let mut images = images::write(&self.root, ticket, pictures)?;
            let part = tickets.part(ticket, key, |code| {
                let templates =
                    crate::base::templates::load(&[("brief", include_str!("outside-reviewer.md"))])?;
                Ok(templates.get_template("brief")?.render(Serde(json!({
                    "rules": brief.rules, "access": review.access(), "shared": brief.shared, "own": brief.own,
                    "images": images, "schema": brief.schema.to_string(), "ticket": ticket, "code": code,
                })))?)
            })?;
            if part.next_page.is_some() {
                images.clear();
            }
            Ok(Briefing { schema: "assize-brief/v1", ticket: ticket.to_owned(), part, images })
        })
    }

    pub fn submit(&self, ticket: &str, answer: Value) -> Result<Submitted> {
        self.with_ticket(ticket, |tickets, review| {
            tend(tickets, review)?;
            let receipt = tickets.submit(review, ticket, answer)?;
            tend(tickets, review)?;
            let (result, problems, next) = match receipt {
                Receipt::Stored { summary } => {
                    (Handling::Stored, Vec::new(), step!(review.farewell(&summary)))
                }
                Receipt::Returned { problems, .. } => {
                    (Handling::NeedsRepair, problems, review.how_to_repair(ticket))
                }
                Receipt::Rejected { problems } => {
                    (Handling::Rejected, problems, step!("Mend that, and submit the whole answer again."))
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
    pub fn release(&self, ticket: &str) -> Result<SeatList> {
        Tickets::open(&file_with(&self.root, ticket)?, PATIENCE)?.release(ticket)?;
        self.list(None)
    }

    fn with_ticket<T>(
        &self,
        ticket: &str,
        work: impl FnOnce(&mut Tickets, &mut dyn Review) -> Result<T>,
    ) -> Result<T> {
        let file = file_with(&self.root, ticket)?;
        let posting =
            Tickets::open(&file, Lock::None)?.posting.clone().context("that review needs no more answers")?;
        self.resume(&file, &posting, work)?
            .with_context(|| format!("{} is gone; tell the coordinator", posting.subject))
    }

    /// Opens the review and its tickets, in that order, does `work`, and writes out whatever that led to.
    fn resume<T>(
        &self,
        file: &Path,
        posting: &Posting,
        work: impl FnOnce(&mut Tickets, &mut dyn Review) -> Result<T>,
    ) -> Result<Option<T>> {
        let Some(mut review) = (self.reopen)(&self.root, posting)? else { return Ok(None) };
        let result = Tickets::open(file, PATIENCE).and_then(|mut tickets| work(&mut tickets, &mut *review));
        if review.has_changed() {
            review.conclude()?;
        }
        result.map(Some)
    }
}

/// Records what an agent host says of whoever is taking a ticket.
pub fn witness(root: &Path, ticket: &str, agent: &str, model: Option<&str>) -> Result<()> {
    Tickets::open(&file_with(root, ticket)?, PATIENCE)?.witness(ticket, agent, model)
}

/// Whether a ticket can still be taken or answered.
pub fn is_open(root: &Path, ticket: &str) -> bool {
    file_with(root, ticket).is_ok()
}

/// The posting of the subject at `path`, if it has assignments out with outside reviewers.
pub fn posting(root: &Path, path: &str) -> Option<Posting> {
    all(root).find_map(|(_, tickets)| tickets.posting.clone().filter(|posting| posting.subject == path))
}

/// Whether any subject in this folder has assignments out.
pub fn is_posted_in(root: &Path, folder: &str) -> bool {
    all(root).any(|(_, tickets)| {
        tickets.posting.as_ref().is_some_and(|it| Path::new(&it.subject).starts_with(folder))
    })
}

/// Voids the tickets of every subject in this folder.
pub fn withdraw_in(root: &Path, folder: &str) {
    for (file, tickets) in all(root) {
        if tickets.posting.as_ref().is_some_and(|it| Path::new(&it.subject).starts_with(folder)) {
            let _ = fs::remove_file(file);
        }
    }
}

pub fn is_posted(root: &Path, path: &str) -> bool {
    posting(root, path).is_some()
}

/// How many answers outside reviewers have given in this repository, and how long they took.
pub fn work_done(root: &Path) -> (u64, Duration) {
    all(root).fold((0, Duration::ZERO), |(answers, time), (_, it)| {
        (answers + it.answers(), time + it.time_at_work())
    })
}

fn files(root: &Path) -> Vec<PathBuf> {
    let files = fs::read_dir(root.join(LOCAL_FOLDER)).into_iter().flatten().flatten().map(|file| file.path());
    let mut files: Vec<_> = files.filter(|file| file.to_string_lossy().ends_with(TICKETS_SUFFIX)).collect();
    files.sort();
    files
}

fn all(root: &Path) -> impl Iterator<Item = (PathBuf, Tickets)> {
    files(root)
        .into_iter()
        .filter_map(|file| Tickets::open(&file, Lock::None).ok().map(|tickets| (file, tickets)))
}

fn file_with(root: &Path, ticket: &str) -> Result<PathBuf> {
    let absent =
        || step!(format!("there is no ticket {ticket} in this repository; see "), Command::new("seat list"));
    let (file, tickets) = all(root).find(|(_, tickets)| tickets.knows(ticket)).ok_or_else(absent)?;
    tickets.ticket(ticket)?;
    Ok(file)
}
