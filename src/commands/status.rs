//! `assize status`: where each subject stands, and who must act.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use anyhow::Result;
use serde::Serialize;

use super::config::Config;
use super::gate;
use crate::adr;
use crate::base::tree::{Scope, merge_base};
use crate::base::{Repo, counted, one_line, word};
use crate::change;
use crate::engine::gate::{Judgement, State};
use crate::engine::{Command, Lock, Options, Outcome, Output, Usage, delegation};
use crate::page::{self, pack, site};

/// What the gate has no state for.
const HISTORY: &str = "history";
const EXEMPT: &str = "exempt";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    schema: &'static str,
    records: Vec<Row>,
    usage: Usage,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "StatusRecord"))]
struct Row {
    /// `adr`, `change`, `site` or `page`.
    subject: &'static str,
    path: String,
    /// One of the [gate's states](#gatestate), `exempt` (its change needs no review) or `history` (no change touches
    /// it).
    state: String,
    reason: String,
    who: Who,
    /// The command to run.
    next: Option<Command>,
    usage: Usage,
}

/// Who must act, the most pressing first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
enum Who {
    /// Mend or answer what stands.
    Author,
    /// Run the command in `next`.
    Coordinator,
    /// Answer the assignments that are out.
    Reviewers,
    /// Nothing is left to do.
    Nobody,
}

impl Row {
    fn at_rest(subject: &'static str, path: &str, state: &str, reason: &str) -> Self {
        let (path, state, reason) = (path.to_owned(), state.to_owned(), reason.to_owned());
        Self { subject, path, state, reason, who: Who::Nobody, next: None, usage: Usage::default() }
    }

    fn of(judgement: Judgement, is_delegated: bool) -> Self {
        let row =
            Self::at_rest(judgement.subject, &judgement.path, &word(&judgement.state), &judgement.reason);
        let (who, next) = match judgement.state {
            State::Reviewed | State::Waived => return row,
            _ if is_delegated => {
                let (state, reason) = (word(&State::InProgress), "its assignments are out".into());
                return Self {
                    state,
                    reason,
                    who: Who::Reviewers,
                    next: Some(Command::new("seat list")),
                    ..row
                };
            }
            State::Blocked => (Who::Author, judgement.next),
            _ => (Who::Coordinator, judgement.next),
        };
        Self { who, next, ..row }
    }
}

/// What has changed is judged against `HEAD`, or against where the branch left `base`.
pub fn run(repo: &Repo, base: Option<&str>) -> Result<Report> {
    let config = Config::load(repo)?;
    let scope = base.map_or(Ok(Scope::WorkingTree), |base| merge_base(repo, base).map(Scope::Since))?;
    let (changed, all) = (gate::run(repo, &scope)?, gate::run(repo, &Scope::All)?);
    let is_delegated = |it: &Judgement| match it.subject {
        site::gate::SUBJECT => delegation::is_posted_in(repo.root(), site::RUN_FOLDER),
        _ => delegation::is_posted(repo.root(), &it.path),
    };

    let mut rows = BTreeMap::new();
    for judgement in all.records {
        // A debate that has begun is somebody's work.
        let is_live = matches!(judgement.state, State::InProgress) || judgement.needs_author;
        let is_delegated = is_delegated(&judgement);
        let row = match judgement.passes() || is_live || is_delegated {
            true => Row::of(judgement, is_delegated),
            false => Row::at_rest(judgement.subject, &judgement.path, HISTORY, "no change touches it"),
        };
        rows.insert(row.path.clone(), row);
    }
    for it in changed.exempt {
        rows.insert(it.path.clone(), Row::at_rest("adr", &it.path, EXEMPT, &it.reason));
    }
    for judgement in changed.records {
        let is_delegated = is_delegated(&judgement);
        rows.insert(judgement.path.clone(), Row::of(judgement, is_delegated));
    }

    // Policy need not ask for the review of a change for one to be under way.
    let changes = change::records_in(config.review.log_folder.as_str());
    if delegation::is_posted(repo.root(), &changes) {
        let row = Row::of(Judgement::new(&changes, State::InProgress, ""), true);
        rows.entry(changes).or_insert(row);
    }

    let pages = config.pages(repo, &Default::default());
    let packs = |folder: &str| pack::list(repo, &pages, &repo.root().join(folder));
    for row in rows.values_mut() {
        if row.path == pages.records {
            (row.subject, row.usage) =
                (site::gate::SUBJECT, packs(site::RUN_FOLDER).iter().map(|it| it.usage).sum());
        } else if row.path == change::records_in(config.review.log_folder.as_str()) {
            let options = Options { base: base.map(str::to_owned), ..Options::default() };
            let session = super::change::open(Repo::around(repo.root())?, &options, Lock::None)?;
            (row.subject, row.usage) = (change::KIND, session.usage());
        } else {
            row.usage = adr::review::usage_of(repo, config.review.log_folder.as_str(), &row.path);
        }
    }
    let packs = packs(pack::DEFAULT_ROOT).into_iter().filter(|it| !it.deleted && !it.expired);
    let mut records: Vec<_> = rows.into_values().chain(packs.map(|it| page_row(repo, &it))).collect();
    records.sort_by_key(|row| row.who);
    Ok(Report { schema: "assize-status/v1", usage: records.iter().map(|row| row.usage).sum(), records })
}

fn page_row(repo: &Repo, pack: &pack::Summary) -> Row {
    let path = page::review::name_of(repo, pack.dir.as_ref());
    let state = match pack.reviewed_outcome.as_deref() {
        Some(outcome) if outcome == word(&Outcome::Pass) => State::Reviewed,
        Some(outcome) if outcome == word(&Outcome::Fail) => State::Blocked,
        _ => State::InProgress,
    };
    let judgement = Judgement::new(&path, state, &pack.target).cleared_by(Command::new("review").arg(&path));
    let row = Row::of(
        Judgement { subject: page::review::KIND, ..judgement },
        delegation::is_posted(repo.root(), &path),
    );
    Row { usage: pack.usage, ..row }
}

impl Output for Report {
    fn text(&self) -> String {
        let (history, others): (Vec<_>, Vec<_>) = self.records.iter().partition(|row| row.state == HISTORY);
        let mut text = String::new();
        // What needs someone comes last, nearest to the prompt.
        for row in others.iter().rev() {
            let cost = if row.usage.calls > 0 { format!(" ({})", row.usage) } else { String::new() };
            // The gate's reason for a pass names its file, which nobody needs here.
            let is_plain = row.state == word(&State::Reviewed);
            let reason = row.reason.rsplit_once(" (").filter(|_| is_plain).map_or(&*row.reason, |it| it.0);
            let _ = writeln!(text, "{:<12}{}: {}{cost}", row.state, one_line(&row.path), one_line(reason));
            if let Some(next) = &row.next {
                let _ =
                    writeln!(text, "{:<12}for the {}: {}", "", word(&row.who), one_line(&next.to_string()));
            }
        }
        let waiting = others.iter().filter(|row| row.who != Who::Nobody).count();
        let history = match history.len() {
            0 => String::new(),
            count => format!(", and {count} untouched that need no review"),
        };
        let (all, usage) = (counted(others.len(), "review"), self.usage);
        text + &format!("{waiting} of {all} waiting for someone{history}. In all: {usage}.\n")
    }
}
