//! Stops a change to the paths that policy names, unless that very diff was held against the ADRs in force.

use anyhow::Result;

use super::evidence::Evidence;
use super::subject::{Change, is_covered};
use super::verdict::Verdict;
use super::{KIND, claims, decision, records_in};
use crate::adr::AdrConfig;
use crate::base::tree::Scope;
use crate::base::{Repo, Tree, counted, folder_of, shell_word};
use crate::engine::gate::{self, Blocker, Exemption, Judgement, State, default_base, left_to_ci};
use crate::engine::{Command, Options, Outcome, Priority};

/// Adds the change to `verdict`, if policy asks for its review.
pub fn run(scope: &Scope, after: &Tree, trusted: &AdrConfig, verdict: &mut gate::Verdict) -> Result<()> {
    let (repo, folder) = (after.repo(), records_in(trusted.review.log_folder.as_str()));
    if trusted.policy.change_paths.is_empty() || *scope == Scope::All {
        return Ok(());
    }
    let is_covered = is_covered(trusted);
    if !after.changed.iter().any(|path| is_covered(path)) {
        return Ok(());
    }
    if let Some(reason) = left_to_ci(scope, after, &trusted.policy)? {
        verdict.exempt.push(Exemption { path: folder, reason: reason.into() });
        return Ok(());
    }
    let Some(mut judgement) = on_this_machine(repo, scope, trusted)? else { return Ok(()) };
    if !judgement.passes() {
        let is_staged = *scope == Scope::Staged;
        let unstaged =
            is_staged.then(|| repo.git(["ls-files", "-z", "--others", "--modified", "--exclude-standard"]));
        let unstaged = unstaged.transpose()?.unwrap_or_default();
        let mut unstaged = unstaged.split_terminator('\0');
        let base = match scope {
            Scope::Branch(base) | Scope::Since(base) => Some(base.as_str()),
            // A review against a base would be of the working tree.
            _ if unstaged.clone().any(&is_covered) => None,
            _ => default_base(repo),
        };
        let options = Options {
            base: base.map(str::to_owned),
            staged: is_staged && base.is_none(),
            ..Options::default()
        };
        judgement.next = Some(super::command("review", &options));
        if judgement.state != State::Blocked && unstaged.any(|path| folder_of(path) == folder) {
            judgement.reason += "; there are records that are not staged";
            judgement.next = Some(Command::Shell(format!("git add -- {}", shell_word(&folder))));
        }
    }
    verdict.records.push(Judgement { subject: KIND, ..judgement });
    Ok(())
}

/// Uncommitted work also passes as part of a branch that was reviewed as a whole.
fn on_this_machine(repo: &Repo, scope: &Scope, trusted: &AdrConfig) -> Result<Option<Judgement>> {
    let Some((judgement, bases)) = judge(repo, scope, None, trusted)? else { return Ok(None) };
    if scope.is_local() && judgement.state.outcome() == Outcome::Incomplete {
        // A record may name a commit that this clone lacks.
        let mut others = bases.iter().filter_map(|base| judge(repo, scope, Some(base), trusted).ok()?);
        if let Some((other, _)) = others.find(|(it, _)| it.passes() || it.state == State::Blocked) {
            return Ok(Some(other));
        }
    }
    Ok(Some(judgement))
}

/// With the other bases that its latest records name. `None` if there is nothing to hold the change against.
fn judge(
    repo: &Repo,
    scope: &Scope,
    base: Option<&str>,
    trusted: &AdrConfig,
) -> Result<Option<(Judgement, Vec<String>)>> {
    const MOST_BASES: usize = 2;
    let (change, after) = Change::load(repo, scope, base, trusted)?;
    if change.files.is_empty() || (change.decisions.is_empty() && change.unreadable.is_empty()) {
        return Ok(None);
    }
    let evidence = Evidence::gather(&change, &after, scope, base, trusted)?;
    let verdict = Verdict::of(&change, &evidence, None, &trusted.policy);
    let count = |state| verdict.claims.iter().filter(|it| it.state == state).count();
    let waived = count(claims::State::Waived) + change.files.len() - verdict.pieces.len();
    let (files, adrs) = (counted(change.files.len(), "changed file"), counted(change.decisions.len(), "ADR"));
    let is_begun = verdict.assurance.is_some();
    let (state, reason) = match verdict.claims.iter().find(|it| it.state == claims::State::Confirmed) {
        Some(it) => {
            let name = decision::name(&it.decision.doc);
            (State::Blocked, format!("{} violates {name}: {}", it.violation.path, it.violation.reason))
        }
        None if verdict.outcome == Outcome::Pass && waived > 0 => {
            (State::Waived, format!("{files} against {adrs}, with a waiver"))
        }
        None if verdict.outcome == Outcome::Pass => (State::Reviewed, format!("{files} against {adrs}")),
        None if !change.unreadable.is_empty() => (State::Invalid, change.unreadable.join("; ")),
        None if verdict.unjudged.is_empty() => {
            (State::InProgress, "a reported violation awaits its second reviewer".into())
        }
        None if !evidence.faults.is_empty() => (State::Invalid, evidence.faults.join("; ")),
        None => {
            let gap = verdict
                .unjudged
                .iter()
                .find_map(|it| verdict.coverage.gaps(&it.digest, &verdict.pieces).next());
            let path = gap.and_then(|piece| change.file(&piece.file)).map_or("", |file| &file.path);
            let which = if is_begun { counted(verdict.unjudged.len(), "ADR") } else { "the ADRs".into() };
            (
                if is_begun { State::Stale } else { State::Unreviewed },
                format!("the change to {path} has not been held against {which}"),
            )
        }
    };
    let mut records: Vec<_> = evidence.records.iter().map(|it| &it.1).collect();
    records.sort_by_key(|record| std::cmp::Reverse(record.journal.last().map(|it| it.at)));
    let mut bases: Vec<_> =
        records.iter().filter_map(|it| Some(it.state.opening.as_ref()?.base.clone())).collect();
    bases.retain(|it| *it != change.base);
    bases.dedup();
    bases.truncate(MOST_BASES);
    let key = records
        .first()
        .map(|it| &it.key)
        .or_else(|| evidence.waivers.values().next().map(|it| &it.1))
        .cloned();
    let folder = records_in(trusted.review.log_folder.as_str());
    let confirmed = verdict.claims.iter().filter(|it| it.state == claims::State::Confirmed);
    let blockers = confirmed.map(|it| Blocker {
        priority: Priority::P1,
        name: decision::name(&it.decision.doc),
        message: it.violation.reason.clone(),
        place: Some((
            it.violation.path.clone(),
            it.file.rows.get(it.violation.row).map_or(1, |row| row.line.max(1)),
        )),
    });
    Ok(Some((
        Judgement {
            assurance: verdict.assurance,
            key,
            blockers: blockers.collect(),
            ..Judgement::new(&folder, state, reason)
        },
        bases,
    )))
}
