//! What one event means for one repository.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::call::{Call, Caller, Event};
use super::debts::{Debts, note_stashed_drafts};
use super::deed::Deed;
use super::guard::{Guard, objection_for_coordinator, objection_to_command};
use super::inventory::{self, Change, Inventory};
use super::layout::Layout;
use super::reply::Reply;
use super::session::Session;
use super::store::{SESSION_PREFIX, Store};
use super::{paths, seats};
use crate::adr::{self, Place};
use crate::config;
use crate::evidence::Digest;
use crate::local::LOCAL_FOLDER;
use crate::repo::Repo;
use crate::report::escape::one_line;

pub struct Workplace<'a> {
    repo: Repo,
    call: &'a Call,
    layout: OnceCell<Layout>,
}

impl<'a> Workplace<'a> {
    pub fn around(folder: &Path, call: &'a Call) -> Result<Self> {
        Ok(Self { repo: Repo::around(folder)?, call, layout: OnceCell::new() })
    }

    pub fn root(&self) -> &Path {
        self.repo.root()
    }

    pub fn is_git(&self) -> bool {
        self.repo.is_git()
    }

    pub fn uses_assize(&self) -> bool {
        self.is_git() && [config::FILE, LOCAL_FOLDER].iter().any(|name| self.root().join(name).exists())
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::load(&self.repo))
    }

    fn session_file(&self) -> String {
        format!("{SESSION_PREFIX}{}.json", Digest::of(&self.call.session).short())
    }

    pub fn session(&self) -> Session {
        Store(&self.repo).read(&self.session_file()).unwrap_or_default()
    }

    /// What `change` decides stands even if it cannot be remembered.
    pub fn update<T>(&self, change: impl FnOnce(&mut Session) -> T) -> (T, Result<()>) {
        let store = Store(&self.repo);
        let lock = store.lock();
        let before = self.session();
        let mut session = before.clone();
        let result = change(&mut session);
        (
            result,
            lock.and_then(|_held| {
                if session == before { Ok(()) } else { store.write(&self.session_file(), &session) }
            }),
        )
    }

    pub fn reply(&self) -> Result<Reply> {
        match self.call.event {
            Event::BeforeTool => match self.objection() {
                Some(why) => Ok(Reply::Deny(format!("Assize: {why}"))),
                None => self.before_tool().map(|()| Reply::Pass),
            },
            Event::AfterTool => self.after_tool(),
            Event::Stop => self.stop(),
            Event::Other => Ok(Reply::Pass),
        }
    }

    fn objection(&self) -> Option<String> {
        let Call { deeds, caller, .. } = self.call;
        let session = self.session();
        let is_reviewer = matches!(caller, Caller::Subagent(agent) if session.reviewers.contains(agent));
        let tickets = seats::tickets(self.call);
        let guard = || Guard { root: self.root(), log_folder: &self.layout().log_folder };
        let guarded = deeds.iter().find_map(|deed| match deed {
            Deed::Read(_) if is_reviewer || !tickets.is_empty() => guard().objection_for_reviewer(deed),
            Deed::Assize { args, .. } if is_reviewer && args.first().is_some_and(|it| it == "report") => Some(
                "A report shows the other reviewers' answers. Your brief has all that you may know of them."
                    .into(),
            ),
            Deed::Read(_) if *caller == Caller::Main => objection_for_coordinator(deed),
            Deed::Write(_) | Deed::Remove(_) => guard().objection(deed),
            _ => objection_to_command(deed),
        });
        guarded.or_else(|| self.commit_of_new_text()).or_else(|| self.step_too_early(&session)).or_else(
            || {
                let admit = |session: &mut Session| seats::admit(self.root(), self.call, &tickets, session);
                (!tickets.is_empty()).then(|| self.update(admit).0).flatten()
            },
        )
    }

    fn is_here(&self, folder: &Path) -> bool {
        Repo::around(folder).is_ok_and(|repo| repo.root() == self.root())
    }

    fn commit_of_new_text(&self) -> Option<String> {
        let deeds = &self.call.deeds;
        let last_commit = deeds
            .iter()
            .rposition(|deed| matches!(deed, Deed::Git { subcommand, .. } if subcommand == "commit"))?;
        let watched = self.layout().watched();
        let is_record = |path: &String| {
            watched
                .place(path)
                .is_some_and(|place| place > Place::Elsewhere && adr::must_be_readable(path, place))
        };
        let path = self.written(deeds.get(..last_commit)?).into_iter().find(is_record)?;
        Some(format!(
            "This command changes {} and commits before any review. Make the change alone first.",
            one_line(&path)
        ))
    }

    /// A commit or a hand-over, while an ADR that the agent changed does not pass.
    fn step_too_early(&self, session: &Session) -> Option<String> {
        if session.claims.is_empty() {
            return None;
        }
        let commits = |subcommand: &str| {
            let alias =
                || self.repo.git(["config", "--get", &format!("alias.{subcommand}")]).unwrap_or_default();
            subcommand == "commit"
                || String::from_utf8_lossy(&alias()).split_whitespace().any(|it| it == "commit")
        };
        // A folder that the command line does not show may well be this one.
        let step = self.call.deeds.iter().find_map(|deed| match deed {
            Deed::Git { folder, subcommand }
                if (self.is_here(folder) || is_unknown(folder)) && commits(subcommand) =>
            {
                Some("A commit".to_owned())
            }
            Deed::Start(name) if self.layout().is_hand_over(name) => {
                Some(format!("The hand-over to {}", one_line(name)))
            }
            _ => None,
        })?;
        let standing = match self.update(|session| Debts::settle(&self.repo, session)).0 {
            Ok(debts) if debts.records.is_empty() => return None,
            Ok(debts) => self.instructions(&debts),
            Err(error) => format!(" {}", gate_failure(&error)),
        };
        Some(format!("{step} must wait until the ADRs that you changed pass review.{standing}"))
    }

    /// The documents of this repository that these deeds name as changed, or that include a file so named.
    fn written(&self, deeds: &[Deed]) -> BTreeSet<String> {
        let mut files = self.files_written(deeds);
        let mut includers = inventory::includes(&self.repo);
        includers.retain(|_, included| included.iter().any(|path| files.contains(path)));
        files.retain(|path| adr::may_be_record(path, Place::Dedicated));
        files.into_iter().chain(includers.into_keys()).collect()
    }

    fn files_written(&self, deeds: &[Deed]) -> BTreeSet<String> {
        let named = deeds.iter().filter_map(|deed| match deed {
            Deed::Write(path) | Deed::Remove(path) => Some(paths::expand(path)),
            _ => None,
        });
        named.flatten().filter_map(|path| paths::below(self.root(), &paths::real(&path))).collect()
    }

    /// Whether the call could change an ADR that it does not name.
    fn is_opaque(&self) -> bool {
        self.call.deeds.iter().any(|deed| matches!(deed, Deed::Run(_) | Deed::Remove(_)))
    }

    /// `None` if the call cannot change an ADR, or if there is no history to hold a change against.
    fn inventory(&self) -> Option<Inventory<'_>> {
        let may_write = self.is_opaque() || !self.files_written(&self.call.deeds).is_empty();
        (may_write && self.repo.is_git()).then(|| Inventory {
            repo: &self.repo,
            layout: self.layout(),
            call: self.call.identity(),
            may_add_documents: self.is_opaque() || !self.written(&self.call.deeds).is_empty(),
        })
    }

    fn before_tool(&self) -> Result<()> {
        let starts_review = |deed: &Deed| matches!(deed, Deed::Assize { args, .. } if args.first().is_some_and(|it| it == "review" || it == "review_page"));
        if let Caller::Subagent(agent) = &self.call.caller
            && self.call.deeds.iter().any(starts_review)
        {
            self.update(|session| {
                session.reviewers.contains(agent) || session.insiders.insert(agent.clone())
            })
            .1?;
        }
        if self
            .call
            .deeds
            .iter()
            .any(|deed| matches!(deed, Deed::Git { subcommand, .. } if subcommand == "stash"))
        {
            self.update(|session| note_stashed_drafts(&self.repo, session)).1?;
        }
        self.inventory().map_or(Ok(()), |inventory| inventory.mark())
    }

    fn instructions(&self, debts: &Debts) -> String {
        let lines = debts.instructions(self.call.host);
        if self.is_here(&self.call.folder) {
            return lines;
        }
        format!(
            "{lines}\nRun that in {}, which is not your present repository.",
            one_line(&self.root().to_string_lossy())
        )
    }

    fn changes(&self) -> Result<Vec<Change>> {
        let Some(inventory) = self.inventory() else { return Ok(Vec::new()) };
        let named = self.written(&self.call.deeds);
        let (mut changes, takes_all) = match inventory.changes()? {
            Some(changes) => (changes, self.is_opaque()),
            None if named.is_empty() || self.call.has_failed() => return Ok(Vec::new()),
            None => (inventory.everything()?, false),
        };
        changes.retain(|change| takes_all || named.contains(&change.path));
        Ok(changes)
    }

    fn after_tool(&self) -> Result<Reply> {
        let changes = self.changes()?;
        if changes.is_empty() {
            return Ok(Reply::Pass);
        }
        let (news, saved) = self.update(|session| {
            let fresh: BTreeSet<_> =
                changes.iter().filter(|change| session.note(change)).map(|it| &it.path).collect();
            let written = self.written(&self.call.deeds);
            if let Caller::Subagent(agent) = &self.call.caller
                && changes.iter().any(|change| written.contains(&change.path))
            {
                session.insiders.insert(agent.clone());
            }
            match Debts::settle(&self.repo, session) {
                Ok(debts) => {
                    debts.records.iter().any(|it| fresh.contains(&it.path)).then(|| self.instructions(&debts))
                }
                Err(error) => (!fresh.is_empty()).then(|| format!(" {}", gate_failure(&error))),
            }
        });
        let Some(standing) = news else { return saved.map(|()| Reply::Pass) };
        let duty = match self.call.caller {
            Caller::Subagent(_) => "Finish writing, then pass this on to the agent that started you:",
            _ => "When you have finished writing:",
        };
        Ok(Reply::Tell(format!(
            "Assize: you changed an ADR, so its review is MANDATORY. Commits, the hand-over to planning and the end of \
             your turn wait until it passes. {duty}{standing}"
        )))
    }

    fn stop(&self) -> Result<Reply> {
        if self.session().claims.is_empty() {
            return Ok(Reply::Pass);
        }
        let (reply, saved) = self.update(|session| match Debts::settle(&self.repo, session) {
            Err(error) => Reply::Warn(format!("Assize: an ADR has changed. {}", gate_failure(&error))),
            Ok(debts) if debts.records.is_empty() => Reply::Pass,
            Ok(debts) if debts.need_a_person() => Reply::Warn(format!("Assize: a review needs you.{}", debts.list())),
            Ok(debts) if self.call.awaits("type", "subagent") && debts.are_under_way() => Reply::Pass,
            Ok(_) if self.call.awaits("command", "assize review") => Reply::Pass,
            Ok(debts) if session.holds(debts.progress()) => Reply::Hold(format!(
                "Assize: the ADRs that you changed must pass review before you finish.{}\nIf you cannot go on, tell the \
                 user why, and that the ADR is not reviewed.",
                self.instructions(&debts)
            )),
            Ok(debts) => Reply::Warn(format!("Assize: the agent has stopped with ADRs that have not passed review.{}", debts.list())),
        });
        // A hold that is not counted could go on for ever.
        saved?;
        if !matches!(reply, Reply::Hold(_)) {
            self.update(Session::let_go).1?;
        }
        Ok(reply)
    }
}

fn is_unknown(folder: &Path) -> bool {
    !folder.exists() && folder.to_string_lossy().contains('$')
}

fn gate_failure(error: &anyhow::Error) -> String {
    format!("`assize gate` fails, which the user must put right: {}", one_line(&format!("{error:#}")))
}
