//! Whose turn it is.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use super::answer::Position;
use super::ruling::TIE_BREAKERS;
use super::state::{Debate, Round, Waiting};
use crate::adr::{REVISER, Seat};
use crate::engine::Breach;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Task {
    Quick,
    Research,
    Review(Seat),
    Merge,
    Rule(Seat),
    Revise,
    Vote(Seat),
}

impl Task {
    pub fn seat(self) -> &'static str {
        match self {
            Self::Quick => Seat::Generalist.name(),
            Self::Research => Seat::Analyst.name(),
            Self::Merge => Seat::HighLevelAdvisor.name(),
            Self::Review(seat) | Self::Rule(seat) | Self::Vote(seat) => seat.name(),
            Self::Revise => REVISER,
        }
    }

    /// Who gives a ballot, if that is the answer.
    pub fn voter(self) -> Option<Seat> {
        match self {
            Self::Quick => Some(Seat::Generalist),
            Self::Review(seat) | Self::Vote(seat) => Some(seat),
            Self::Research | Self::Merge | Self::Rule(_) | Self::Revise => None,
        }
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Quick => "quick-review",
            Self::Research => "research",
            Self::Merge => "merge",
            Self::Review(_) => "review",
            Self::Rule(_) => "ruling",
            Self::Revise => "revision",
            Self::Vote(_) => "vote",
        })
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Standing {
    InProgress,
    Consensus,
    AwaitingAuthor,
    ConcludedWithoutConsensus,
}

enum Step {
    Ask(Vec<Task>),
    NextRound,
    Rest(Standing),
}

impl Debate {
    /// What can be asked now, all at once.
    pub fn open_tasks(&self) -> Vec<Task> {
        match self.step() {
            Step::Ask(tasks) => tasks,
            Step::NextRound | Step::Rest(_) => Vec::new(),
        }
    }

    pub fn standing(&self) -> Standing {
        match self.step() {
            Step::Rest(standing) => standing,
            Step::Ask(_) | Step::NextRound => Standing::InProgress,
        }
    }

    /// Changes with the debate, the text and each answer, so that no id is good twice.
    pub fn assignment_id(&self, task: Task) -> String {
        let answers = self.reviewers.iter().filter(|(answered, _)| *answered == task).count();
        format!("{}-{task}-{}.{}.{}", task.seat(), self.number, self.earlier_texts.len() + 1, answers + 1)
    }

    /// An open task, or one that may come before the first review though nothing waits for it.
    pub fn task_named(&self, id: &str) -> Result<Task, Breach> {
        let research = (self.implications.is_none() && self.casts.is_empty()).then_some(Task::Research);
        let optional = research.into_iter().chain(self.may_be_quick().then_some(Task::Quick));
        let task = self.open_tasks().into_iter().chain(optional).find(|task| self.assignment_id(*task) == id);
        task.ok_or_else(|| Breach(format!("{id} is not an open assignment")))
    }

    /// Whether anyone has answered, apart from a quick review.
    pub fn has_sat(&self) -> bool {
        self.reviewers.iter().any(|(task, _)| *task != Task::Quick)
    }

    /// Rounds in which someone has voted or ruled.
    pub fn rounds_held(&self) -> usize {
        self.rounds.iter().filter(|round| round.has_begun()).count()
    }

    /// Moves to the next round where one is called for.
    pub(super) fn advance(&mut self) {
        if matches!(self.step(), Step::NextRound) {
            self.rounds.push(Round::default());
        }
        if self.rounds_held() < self.rounds.len() {
            self.due.append(&mut self.recalled);
            self.author_replied = false;
        }
    }

    fn step(&self) -> Step {
        let Some(round) = self.rounds.last() else { return Step::Ask(Vec::new()) };
        if self.repairs.contains_key(&Task::Quick) && self.may_be_quick() {
            return Step::Ask(vec![Task::Quick]);
        }
        let at_cap = self.rounds_held() >= self.terms.max_rounds;
        let exhausted = Step::Rest(Standing::ConcludedWithoutConsensus);
        if round.digest != self.digest && at_cap {
            return exhausted;
        }
        if round.digest != self.digest && round.has_begun() {
            return Step::NextRound;
        }
        match self.waiting {
            Waiting::ForAuthor | Waiting::ForReviser if at_cap => return exhausted,
            Waiting::ForAuthor => return Step::Rest(Standing::AwaitingAuthor),
            Waiting::ForReviser => return Step::Ask(vec![Task::Revise]),
            Waiting::Nothing => {}
        }
        if self.implications.is_none() && !self.forge_items().is_empty() {
            return Step::Ask(vec![Task::Research]);
        }

        let is_excused = |seat: &Seat| self.terms.excused.contains_key(seat);
        let (held_back, voters): (Vec<_>, Vec<_>) = (self.seats().into_iter())
            .filter(|seat| self.position(*seat).is_none() || self.due.contains(seat))
            .partition(|seat| is_excused(seat) && self.rounds.len() == 1);
        if !voters.is_empty() {
            let is_new = |seat: &Seat| !self.casts.contains_key(seat) && !is_excused(seat);
            let task = |seat| if is_new(&seat) { Task::Review(seat) } else { Task::Vote(seat) };
            return Step::Ask(voters.into_iter().map(task).collect());
        }
        if self.needs_merge() {
            return Step::Ask(vec![Task::Merge]);
        }
        let judges: Vec<_> =
            TIE_BREAKERS.into_iter().filter(|judge| !self.docket(*judge).is_empty()).collect();
        if !judges.is_empty() {
            return Step::Ask(judges.into_iter().map(Task::Rule).collect());
        }

        let needs_revision = self.is_split() || !self.worklist().is_empty();
        let blocked = self.positions().any(|(_, cast)| cast.ballot.position == Position::Block);
        if !needs_revision && !blocked {
            // An excused seat is asked only once the text looks set to stand.
            return if held_back.is_empty() {
                Step::Rest(Standing::Consensus)
            } else {
                Step::Ask(held_back.into_iter().map(Task::Vote).collect())
            };
        }
        if at_cap {
            return exhausted;
        }
        if needs_revision && round.has_begun() && round.revisions.is_empty() {
            return Step::Ask(vec![Task::Revise]);
        }
        let has_news = !self.recalled.is_empty()
            || self.findings.iter().any(|finding| finding.is_serious() && finding.contested_in.is_some());
        if has_news && round.has_begun() && (self.author_replied || !self.is_split()) {
            return Step::NextRound;
        }
        Step::Rest(Standing::AwaitingAuthor)
    }
}
