//! Hands a review's assignments to outside reviewers, as single-use tickets, and takes their answers.

use std::collections::BTreeMap;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::paging::{Part, part_of};
use super::{
    Assignment, Assignments, Assurance, Breach, Command, Journal, Posting, Receipt, Replay, Reviewer,
    Submission, Usage, step,
};

/// Limit: The time for which a reviewer holds a ticket. It then expires.
const LEASE: SignedDuration = SignedDuration::from_hours(1);
const ANSWERED: &str = "has been answered";
const MAX_NAME_CHARS: usize = 80;
/// Names that announce the one who hands out the work.
pub const COORDINATING_WORDS: [&str; 3] = ["coordinator", "orchestrator", "mainagent"];
/// No two of these look alike.
const CODE_LETTERS: &[u8] = b"acdefhjkmnprtwxy347";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Posted(Posting),
    Issued {
        ticket: String,
        assignment: String,
        seat: String,
    },
    Taken {
        ticket: String,
        holder: Holder,
    },
    /// The holder's answer came back for repair, which is a new assignment on the same ticket.
    Continued {
        ticket: String,
        assignment: String,
    },
    /// The agent host vouches for who is calling.
    Witnessed {
        ticket: String,
        agent: String,
        model: Option<String>,
    },
    /// Answered, released, expired or overtaken.
    Void {
        ticket: String,
        why: String,
    },
    Closed,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Holder {
    pub name: String,
    pub model: String,
    pub expires: Timestamp,
    /// Stands at the end of the brief, and must come back with the answer.
    code: String,
}

#[derive(Debug, Clone, Default)]
pub struct Ticket {
    pub id: String,
    pub seat: String,
    pub holder: Option<Holder>,
    assignment: String,
    agent: Option<String>,
    reported_model: Option<String>,
    void: Option<String>,
}

#[derive(Clone, Default)]
pub struct Issued {
    /// `None` once the review needs no more answers.
    pub posting: Option<Posting>,
    tickets: BTreeMap<String, Ticket>,
}

/// The journal of one review's tickets.
pub type Tickets = Journal<Issued>;

impl Replay for Issued {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        let mut change =
            |ticket: String, change: &dyn Fn(&mut Ticket)| change(self.tickets.entry(ticket).or_default());
        match event.clone() {
            Event::Issued { ticket, assignment, seat } => {
                self.tickets
                    .insert(ticket.clone(), Ticket { id: ticket, assignment, seat, ..Ticket::default() });
            }
            Event::Taken { ticket, holder } => change(ticket, &|it| it.holder = Some(holder.clone())),
            Event::Continued { ticket, assignment } => {
                change(ticket, &|it| it.assignment.clone_from(&assignment))
            }
            Event::Witnessed { ticket, agent, model } => {
                change(ticket, &|it| (it.agent, it.reported_model) = (Some(agent.clone()), model.clone()));
            }
            Event::Void { ticket, why } => change(ticket, &|it| it.void = Some(why.clone())),
            Event::Posted(posting) => self.posting = Some(posting),
            Event::Closed => self.posting = None,
        }
        Ok(())
    }
}

impl Tickets {
    pub fn post(&mut self, posting: Posting) -> Result<()> {
        if self.posting.as_ref() == Some(&posting) { Ok(()) } else { self.append(Event::Posted(posting)) }
    }

    /// How many were stored, those that came back for repair included.
    pub fn answers(&self) -> u64 {
        let is_answer = |event: &Event| match event {
            Event::Void { why, .. } => why == ANSWERED,
            other => matches!(other, Event::Continued { .. }),
        };
        self.entries().iter().map(|entry| u64::from(is_answer(&entry.event))).sum()
    }

    /// For how long at least one ticket was held that has since been answered.
    pub fn time_at_work(&self) -> Duration {
        let was_answered =
            |ticket: &str| self.tickets.get(ticket).is_some_and(|it| it.void.as_deref() == Some(ANSWERED));
        let (mut held, mut total) = (0, Duration::ZERO);
        for pair in self.entries().windows(2) {
            match &pair[0].event {
                Event::Taken { ticket, .. } if was_answered(ticket) => held += 1,
                Event::Void { ticket, .. } if was_answered(ticket) => held -= 1,
                _ => {}
            }
            if held > 0 {
                total += pair[1].at.duration_since(pair[0].at).unsigned_abs();
            }
        }
        total
    }

    pub fn knows(&self, ticket: &str) -> bool {
        self.tickets.contains_key(ticket)
    }

    fn live(&self) -> impl Iterator<Item = &Ticket> {
        self.tickets.values().filter(|ticket| ticket.void.is_none())
    }

    /// The ticket, if it can still be used.
    pub fn ticket(&self, id: &str) -> Result<&Ticket> {
        let ticket = self.tickets.get(id).with_context(|| format!("there is no ticket {id}"))?;
        match &ticket.void {
            Some(why) => {
                bail!(step!(
                    format!("the ticket {id} {why}. Stop, and tell the coordinator to run "),
                    Command::new("seat list")
                ))
            }
            None => Ok(ticket),
        }
    }

    /// Gives every open assignment one live ticket, and voids all others. Ends the posting if none is open.
    pub fn tend(&mut self, review: &dyn Assignments, now: Timestamp) -> Result<Vec<(Ticket, Assignment)>> {
        let open = review.open_assignments()?;
        for ticket in self.live().cloned().collect::<Vec<_>>() {
            if open.iter().all(|assignment| assignment.id != ticket.assignment) {
                self.void(&ticket.id, "is no longer wanted, as the review has moved on")?;
            } else if ticket.holder.is_some_and(|holder| holder.expires <= now) {
                self.void(&ticket.id, "has expired")?;
            }
        }
        if open.is_empty() && self.posting.is_some() {
            self.append(Event::Closed)?;
        }
        let mut tended = Vec::new();
        for assignment in open {
            let live =
                self.live().find(|ticket| ticket.assignment == assignment.id).map(|ticket| ticket.id.clone());
            let ticket = live.unwrap_or_else(|| format!("{}-{}", assignment.seat, random_code()));
            if !self.knows(&ticket) {
                let (ticket, seat) = (ticket.clone(), assignment.seat.clone());
                self.append(Event::Issued { ticket, assignment: assignment.id.clone(), seat })?;
            }
            tended.push((self.ticket(&ticket)?.clone(), assignment));
        }
        Ok(tended)
    }

    fn void(&mut self, ticket: &str, why: &str) -> Result<()> {
        self.append(Event::Void { ticket: ticket.to_owned(), why: why.to_owned() })
    }

    /// Voids a ticket, so that its assignment gets a new one.
    pub fn release(&mut self, ticket: &str) -> Result<()> {
        self.ticket(ticket)?;
        self.void(ticket, "was released")
    }

    /// Binds a ticket to a reviewer. Its holder may take it again, to read the brief anew.
    pub fn take(
        &mut self,
        review: &dyn Assignments,
        id: &str,
        name: &str,
        model: &str,
        now: Timestamp,
    ) -> Result<()> {
        let (name, model) = (name.trim(), model.trim());
        let is_fit = |text: &str| {
            !plain(text).is_empty()
                && text.chars().count() <= MAX_NAME_CHARS
                && !text.contains(char::is_control)
        };
        if !is_fit(name) || !is_fit(model) || name == "NAME" || model == "MODEL" {
            bail!(
                "give a name of your own and the model that you really are, each in at most {MAX_NAME_CHARS} characters"
            );
        }
        let ticket = self.ticket(id)?;
        match &ticket.holder {
            Some(holder) if is_same_name(&holder.name, name) => return Ok(()),
            Some(holder) => {
                let release = Command::new("seat release").arg(id);
                bail!(step!(format!("{} holds the ticket {id}. To reassign it, run ", holder.name), release))
            }
            None => {}
        }
        let is_coordinator =
            self.posting.as_ref().is_some_and(|posting| is_same_name(&posting.coordinator, name));
        if is_coordinator || sounds_like(name, &COORDINATING_WORDS) {
            bail!(step!(
                "the coordinator holds no seat. Start a separate reviewer, and give it the prompt from ",
                Command::new("seat list")
            ));
        }
        let held = self
            .live()
            .filter(|it| it.holder.as_ref().is_some_and(|holder| is_same_name(&holder.name, name)));
        let seats_held: Vec<_> = held.map(|ticket| ticket.seat.as_str()).collect();
        let holder =
            Holder { name: name.into(), model: model.into(), expires: now + LEASE, code: random_code() };
        if let Some(objection) = review.objection(&ticket.reviewer(&holder), &ticket.seat, &seats_held) {
            bail!(objection);
        }
        self.append(Event::Taken { ticket: id.to_owned(), holder })
    }

    /// Notes which agent the host says is taking a ticket, and refuses one that has had another seat.
    pub fn witness(&mut self, id: &str, agent: &str, model: Option<&str>) -> Result<()> {
        let ticket = self.ticket(id)?;
        let theirs = |other: &&Ticket| other.agent.as_deref() == Some(agent) && other.holder.is_some();
        if let Some(other) = self.tickets.values().filter(theirs).find(|other| other.seat != ticket.seat) {
            bail!("this agent has already sat as {}. Each seat needs a reviewer of its own", other.seat);
        }
        if ticket.holder.is_some() && ticket.agent.as_deref().is_some_and(|holder| holder != agent) {
            bail!("another agent holds the ticket {id}");
        }
        let model = model.map(str::to_owned).or_else(|| ticket.reported_model.clone());
        self.append(Event::Witnessed { ticket: id.to_owned(), agent: agent.to_owned(), model })
    }

    /// One part of a taken ticket's brief. `compose` makes the whole of it, given the code.
    pub fn part(
        &self,
        id: &str,
        key: Option<&str>,
        compose: impl FnOnce(&str) -> Result<String>,
    ) -> Result<Part> {
        let code = &self.ticket(id)?.taken()?.code;
        part_of(&compose(code)?, code, key)
    }

    pub fn submit(&mut self, review: &mut dyn Assignments, id: &str, mut answer: Value) -> Result<Receipt> {
        let ticket = self.ticket(id)?.clone();
        let holder = ticket.taken()?;
        let code = answer.as_object_mut().and_then(|fields| fields.shift_remove("code"));
        if !code
            .as_ref()
            .and_then(Value::as_str)
            .is_some_and(|code| code.trim().eq_ignore_ascii_case(&holder.code))
        {
            let problem = "code: give the code from the end of your brief's last page, in a JSON object";
            return Ok(Receipt::Rejected { problems: vec![problem.into()] });
        }
        let usage = Usage::default().of_an_answer();
        let submission = Submission { answer, reviewer: ticket.reviewer(holder), usage };
        let receipt = review.submit(&ticket.assignment, submission)?;
        match &receipt {
            Receipt::Stored { .. } => self.void(id, ANSWERED)?,
            Receipt::Returned { repair, .. } => {
                self.append(Event::Continued { ticket: id.to_owned(), assignment: repair.clone() })?;
            }
            Receipt::Rejected { .. } => {}
        }
        Ok(receipt)
    }
}

impl Ticket {
    pub fn taken(&self) -> Result<&Holder> {
        Ok(self.holder.as_ref().ok_or_else(|| step!("take it first: ", self.how_to_take()))?)
    }

    pub fn how_to_take(&self) -> Command {
        Command::new("seat take").arg(&self.id).with("--name NAME --model MODEL")
    }

    /// What the host reports outranks what the reviewer says of itself.
    fn reviewer(&self, holder: &Holder) -> Reviewer {
        let model = self.reported_model.as_ref().unwrap_or(&holder.model);
        Reviewer::new(&holder.name, Some(model), Assurance::Delegated)
    }
}

/// Case and punctuation do not make a different reviewer.
pub fn is_same_name(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

pub fn sounds_like(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| plain(name).contains(word))
}

fn plain(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

fn random_code() -> String {
    std::iter::repeat_with(|| fastrand::choice(CODE_LETTERS))
        .flatten()
        .take(6)
        .map(|&it| char::from(it))
        .collect()
}
