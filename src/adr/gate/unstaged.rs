//! What is only in the working tree counts for nothing, but adding it may be the shortest way on.

use std::cell::OnceCell;

use super::changes::{Adr, Change};
use super::evidence::Evidence;
use super::judge::Judge;
use crate::adr::include::Files as _;
use crate::base::shell_word;
use crate::base::tree::Scope;
use crate::engine::Command;
use crate::engine::gate::Judgement;

impl Judge<'_> {
    pub fn with_unstaged_work(&self, change: &Change, judgement: Judgement) -> Judgement {
        let Evidence { policy, log_folders, .. } = self.evidence;
        let is_elsewhere = !judgement.passes() && matches!(self.scope, Scope::Staged | Scope::Branch(_));
        let Some(folder) =
            log_folders.first().filter(|folder| is_elsewhere && self.repo.root().join(folder).exists())
        else {
            return judgement;
        };
        let disk = self.evidence.tree.on_disk();
        let on_disk = Judge {
            earlier: Evidence::new(self.earlier.tree, policy, log_folders),
            evidence: Evidence::new(&disk, policy, log_folders),
            all: OnceCell::new(),
            ..*self
        };
        let mut paths = vec![shell_word(folder)];
        let is_cleared = match change {
            Change::Deleted(adr) => on_disk.evidence.by_waiver(adr, None, true).is_some_and(|it| it.passes()),
            Change::Written { before, after } => {
                let path = &after.doc.path;
                let now =
                    disk.read(path).ok().flatten().and_then(|bytes| Adr::decode(path, bytes, self.repo).ok());
                let edited = now.iter().filter(|now| now.digest != after.digest);
                let files = edited.flat_map(|now| [path].into_iter().chain(&now.doc.included));
                let is_listed = |file: &&String| *file == path || self.repo.content(file).is_some();
                paths.extend(files.filter(is_listed).map(|file| shell_word(file)));
                let judge = |now: Adr| {
                    on_disk.text_or_amendment(
                        before.as_ref(),
                        &now,
                        on_disk.evidence.record(&now, before.as_ref()).as_ref(),
                    )
                };
                now.map(judge).is_some_and(|it| it.passes())
            }
            Change::SameWords { .. } | Change::Unreadable { .. } => false,
        };
        if !is_cleared {
            return judgement;
        }
        let add = format!("git add --force {}", paths.join(" "));
        // `git commit PATH` makes an index of its own, with nothing staged in it but PATH.
        let is_partial = std::env::var("GIT_INDEX_FILE").is_ok_and(|index| index.contains("next-index-"));
        let (state, next) = match self.scope {
            Scope::Staged if is_partial => (
                "in this commit",
                format!("{add} && git commit {} {}", shell_word(&judgement.path), paths[0]),
            ),
            Scope::Staged => ("staged", add),
            _ => ("committed", format!("{add} && git commit")),
        };
        let reason = format!("it is cleared in the working tree, but what clears it is not {state}");
        Judgement { reason, diff: None, ..judgement }.cleared_by(Command::Shell(next))
    }
}
