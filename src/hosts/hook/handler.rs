//! What one event means for one repository.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::action::Action;
use super::call::{Call, Caller, Event};
use super::conversation::Conversation;
use super::guard::{Guard, objection_for_coordinator, objection_to_command};
use super::inventory::{self, Change, Inventory};
use super::layout::Layout;
use super::pending::{Pending, note_stashed_drafts};
use super::reminder;
use super::store::{CONVERSATION_PREFIX, Store};
use super::{Reply, paths, seats};
use crate::adr::{self, Place};
use crate::base::{CONFIG_FILE, Digest, Repo, one_line};
use crate::engine::local::LOCAL_FOLDER;
use crate::page::site;

pub struct Handler<'a> {
    repo: Repo,
    call: &'a Call,
    layout: OnceCell<Layout>,
}

impl<'a> Handler<'a> {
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
        self.is_git() && [CONFIG_FILE, LOCAL_FOLDER].iter().any(|name| self.root().join(name).exists())
    }

    fn layout(&self) -> &Layout {
        self.layout.get_or_init(|| Layout::load(&self.repo))
    }

    fn conversation_file(&self) -> String {
        format!("{CONVERSATION_PREFIX}{}.json", Digest::of(&self.call.conversation).short())
    }

    pub fn conversation(&self) -> Conversation {
        Store(&self.repo).read(&self.conversation_file()).unwrap_or_default()
    }

    /// What `change` decides stands even if it cannot be remembered.
    pub fn update<T>(&self, change: impl FnOnce(&mut Conversation) -> T) -> (T, Result<()>) {
        let store = Store(&self.repo);
        let lock = store.lock();
        let before = self.conversation();
        let mut conversation = before.clone();
        let result = change(&mut conversation);
        (
            result,
            lock.and_then(|_held| {
                if conversation == before {
                    Ok(())
                } else {
                    store.write(&self.conversation_file(), &conversation)
                }
            }),
        )
    }

    pub fn reply(&self) -> Result<Reply> {
        match self.call.event {
            Event::BeforeTool => match self.objection() {
                Some(why) => Ok(Reply::Deny(format!("Assize: {why}"))),
                None => self.before_tool().map(|()| self.reminder(self.call.host.listens_before_tools)),
            },
            Event::AfterTool => Ok(match self.after_tool()? {
                Reply::Pass => self.reminder(!self.call.host.listens_before_tools),
                reply => reply,
            }),
            Event::Stop => self.stop(),
            Event::Other => Ok(Reply::Pass),
        }
    }

    fn objection(&self) -> Option<String> {
        let Call { actions, caller, .. } = self.call;
        let conversation = self.conversation();
        let is_reviewer = matches!(caller, Caller::Subagent(agent) if conversation.reviewers.contains(agent));
        let tickets = seats::tickets(self.call);
        let guard = || Guard { root: self.root(), log_folder: &self.layout().log_folder };
        let guarded = actions.iter().find_map(|action| match action {
            Action::Read(_) if is_reviewer || !tickets.is_empty() => guard().objection_for_reviewer(action),
            Action::Assize { args, .. } if is_reviewer && args.first().is_some_and(|it| it == "report") => Some(
                "A report shows the other reviewers' answers. Your brief has all that you may know of them."
                    .into(),
            ),
            Action::Read(_) if *caller == Caller::Main => objection_for_coordinator(action),
            Action::Write(_) | Action::Remove(_) => guard().objection(action),
            _ => objection_to_command(action),
        });
        guarded.or_else(|| self.commit_of_new_text()).or_else(|| self.step_too_early(&conversation)).or_else(
            || {
                let admit = |conversation: &mut Conversation| {
                    seats::admit(self.root(), self.call, &tickets, conversation)
                };
                (!tickets.is_empty()).then(|| self.update(admit).0).flatten()
            },
        )
    }

    fn is_here(&self, folder: &Path) -> bool {
        Repo::around(folder).is_ok_and(|repo| repo.root() == self.root())
    }

    fn commit_of_new_text(&self) -> Option<String> {
        let actions = &self.call.actions;
        let last_commit = actions
            .iter()
            .rposition(|action| matches!(action, Action::Git { subcommand, .. } if subcommand == "commit"))?;
        let watched = self.layout().watched();
        let is_adr = |path: &String| {
            watched
                .place(path)
                .is_some_and(|place| place > Place::Elsewhere && adr::must_be_readable(path, place))
        };
        let written = self.written(actions.get(..last_commit)?);
        let is_site = self.layout().site().is_some_and(|(name, _)| written.contains(&name));
        let path = written.into_iter().find(is_adr).or(is_site.then(|| "the site".into()))?;
        Some(format!(
            "This command changes {} and commits before any review. Make the change alone first.",
            one_line(&path)
        ))
    }

    /// A commit or a hand-over, while an ADR that the agent changed does not pass.
    fn step_too_early(&self, conversation: &Conversation) -> Option<String> {
        if conversation.claims.is_empty() {
            return None;
        }
        let commits = |subcommand: &str| {
            let alias =
                || self.repo.git(["config", "--get", &format!("alias.{subcommand}")]).unwrap_or_default();
            subcommand == "commit" || alias().split_whitespace().any(|it| it == "commit")
        };
        // A folder that the command line does not show may well be this one.
        let step = self.call.actions.iter().find_map(|action| match action {
            Action::Git { folder, subcommand }
                if (self.is_here(folder) || is_unknown(folder)) && commits(subcommand) =>
            {
                Some("A commit".to_owned())
            }
            Action::Start(name) if self.layout().is_hand_over(name) => {
                Some(format!("The hand-over to {}", one_line(name)))
            }
            _ => None,
        })?;
        let (what, standing) = match self.update(|conversation| self.settle(conversation)).0 {
            Ok(pending) if pending.stopped.is_empty() => return None,
            Ok(pending) => (pending.what(), self.instructions(&pending)),
            Err(error) => ("ADRs", format!(" {}", gate_failure(&error))),
        };
        Some(format!("{step} must wait until the {what} that you changed pass review.{standing}"))
    }

    /// The documents of this repository that these actions name as changed, or that include a file so named, and
    /// the site if one of its sources is.
    fn written(&self, actions: &[Action]) -> BTreeSet<String> {
        let mut files = self.files_written(actions);
        let mut includers = inventory::includes(&self.repo);
        includers.retain(|_, included| included.iter().any(|path| files.contains(path)));
        let site = (!files.is_empty()).then(|| self.layout().site()).flatten();
        let site = site.filter(|(_, sources)| files.iter().any(|path| sources.has(path))).map(|it| it.0);
        files.retain(|path| adr::may_be_adr(path, Place::Dedicated));
        files.into_iter().chain(includers.into_keys()).chain(site).collect()
    }

    fn files_written(&self, actions: &[Action]) -> BTreeSet<String> {
        let named = actions.iter().filter_map(|action| match action {
            Action::Write(path) | Action::Remove(path) => Some(paths::expand(path)),
            _ => None,
        });
        named.flatten().filter_map(|path| paths::below(self.root(), &paths::real(&path))).collect()
    }

    /// Whether the call could change an ADR that it does not name.
    fn is_opaque(&self) -> bool {
        self.call.actions.iter().any(|action| matches!(action, Action::Run(_) | Action::Remove(_)))
    }

    /// `None` if there is no history to hold a change against.
    fn inventory(&self) -> Option<Inventory<'_>> {
        let inventory = || Inventory { repo: &self.repo, layout: self.layout(), call: self.call.identity() };
        self.repo.is_git().then(inventory)
    }

    fn may_change_adrs(&self) -> bool {
        self.is_opaque() || !self.written(&self.call.actions).is_empty()
    }

    /// The files that this agent has not edited before. A subagent has not read what its parent was told.
    fn first_edits(&self, actions: &[Action]) -> Vec<String> {
        let files = self.files_written(actions);
        let known = (!files.is_empty()).then(|| self.conversation().reminded.remove(self.agent())).flatten();
        files.into_iter().filter(|file| known.as_ref().is_none_or(|known| !known.contains(file))).collect()
    }

    fn agent(&self) -> &str {
        if let Caller::Subagent(agent) = &self.call.caller { agent } else { "" }
    }

    fn before_tool(&self) -> Result<()> {
        let starts_review = |action: &Action| matches!(action, Action::Assize { args, .. } if args.first().is_some_and(|it| it == "review" || it.starts_with("review_")));
        if let Caller::Subagent(agent) = &self.call.caller
            && self.call.actions.iter().any(starts_review)
        {
            self.update(|conversation| {
                conversation.reviewers.contains(agent) || conversation.insiders.insert(agent.clone())
            })
            .1?;
        }
        if self
            .call
            .actions
            .iter()
            .any(|action| matches!(action, Action::Git { subcommand, .. } if subcommand == "stash"))
        {
            self.update(|conversation| note_stashed_drafts(&self.repo, conversation)).1?;
        }
        let edits_code = !self.may_change_adrs() && !self.files_written(&self.call.actions).is_empty();
        if let Some(inventory) = edits_code.then(|| self.inventory()).flatten() {
            inventory.learn_includes(!self.first_edits(&self.call.actions).is_empty())?;
        }
        self.may_change_adrs()
            .then(|| self.inventory())
            .flatten()
            .map_or(Ok(()), |inventory| inventory.mark())
    }

    fn reminder(&self, is_heard: bool) -> Reply {
        let writes: Vec<_> = self
            .call
            .actions
            .iter()
            .filter(|it| is_heard && matches!(it, Action::Write(_)))
            .cloned()
            .collect();
        let files = self.first_edits(&writes);
        if files.is_empty() || !self.is_git() {
            return Reply::Pass;
        }
        let (news, saved) = self.update(|conversation| {
            reminder::of(
                &self.repo,
                &self.layout().adr_settings(),
                files,
                conversation.reminded.entry(self.agent().to_owned()).or_default(),
            )
        });
        // What cannot be remembered would be told at every edit.
        news.filter(|_| saved.is_ok()).map_or(Reply::Pass, Reply::Tell)
    }

    fn settle(&self, conversation: &mut Conversation) -> Result<Pending<'_>> {
        Pending::settle(&self.repo, self.layout(), conversation)
    }

    fn instructions(&self, pending: &Pending) -> String {
        let lines = pending.instructions(self.call.host);
        if self.is_here(&self.call.folder) {
            return lines;
        }
        format!(
            "{lines}\nRun that in {}, which is not your present repository.",
            one_line(&self.root().to_string_lossy())
        )
    }

    fn changes(&self) -> Result<Vec<Change>> {
        let Some(inventory) = self.may_change_adrs().then(|| self.inventory()).flatten() else {
            return Ok(Vec::new());
        };
        let named = self.written(&self.call.actions);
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
        let (news, saved) = self.update(|conversation| {
            let fresh: BTreeSet<_> =
                changes.iter().filter(|change| conversation.note(change)).map(|it| &it.path).collect();
            let written = self.written(&self.call.actions);
            if let Caller::Subagent(agent) = &self.call.caller
                && changes.iter().any(|change| written.contains(&change.path))
            {
                conversation.insiders.insert(agent.clone());
            }
            match self.settle(conversation) {
                Ok(pending) => {
                    let new = pending.stopped.iter().find(|it| fresh.contains(&it.path));
                    new.map(|it| {
                        (
                            if it.subject == site::gate::SUBJECT { "the site" } else { "an ADR" },
                            self.instructions(&pending),
                        )
                    })
                }
                Err(error) => (!fresh.is_empty()).then(|| ("an ADR", format!(" {}", gate_failure(&error)))),
            }
        });
        let Some((what, standing)) = news else { return saved.map(|()| Reply::Pass) };
        let duty = match self.call.caller {
            Caller::Subagent(_) => "Finish writing, then pass this on to the agent that started you:",
            _ => "When you have finished writing:",
        };
        Ok(Reply::Tell(format!(
            "Assize: you changed {what}, so its review is MANDATORY. Commits, the hand-over to planning and the end of \
             your turn wait until it passes. {duty}{standing}"
        )))
    }

    fn stop(&self) -> Result<Reply> {
        if self.conversation().claims.is_empty() {
            return Ok(Reply::Pass);
        }
        let (reply, saved) = self.update(|conversation| match self.settle(conversation) {
            Err(error) => Reply::Warn(format!("Assize: an ADR has changed. {}", gate_failure(&error))),
            Ok(pending) if pending.stopped.is_empty() => Reply::Pass,
            Ok(pending) if pending.need_a_person() => Reply::Warn(format!("Assize: a review needs you.{}", pending.list())),
            Ok(pending) if self.call.awaits("type", "subagent") && pending.are_under_way() => Reply::Pass,
            Ok(_) if self.call.awaits("command", "assize review") => Reply::Pass,
            Ok(pending) if conversation.holds(pending.progress()) => Reply::Hold(format!(
                "Assize: the {} that you changed must pass review before you finish.{}\nIf you cannot go on, tell the \
                 user why, and that your work is not reviewed.",
                pending.what(),
                self.instructions(&pending)
            )),
            Ok(pending) => Reply::Warn(format!("Assize: the agent has stopped with {} that have not passed review.{}", pending.what(), pending.list())),
        });
        // A hold that is not counted could go on for ever.
        saved?;
        if !matches!(reply, Reply::Hold(_)) {
            self.update(Conversation::let_go).1?;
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
