//! Who must read what next, in assignments that a model has room for. Nothing here does I/O.

use std::collections::{HashMap, HashSet};

use super::decision::Decision;
use super::event::{Answer, Audit, Piece, Seat, Task};
use super::evidence::Evidence;
use super::selection::{Reason, Strength, Touched, select};
use super::subject::Change;
use super::verdict::{Coverage, Verdict};
use crate::base::Digest;
use crate::engine::Policy;

/// Limit: The part of an ADR's decision that the screener reads. It may misjudge an ADR whose subject comes later.
pub const SUMMARY_BYTES: usize = 500;
/// With its title and its scope.
const ENTRY_BYTES: usize = SUMMARY_BYTES + 200;
/// Limit: ADRs that one auditor reads. More are split, so that the answer fits too.
const MOST_AUDITED_AT_ONCE: usize = 50;
/// Limit: Unselected ADRs that are read in full without screening, in bytes. With more, a screener picks.
const NOT_WORTH_SCREENING: usize = 24_000;
/// Limit: ADRs that Assize selects without a model. The screener judges the rest, but one whose scope has the file is
/// always read.
const SELECTED_BYTES: usize = 180_000;
const HINTED_BYTES: usize = 60_000;
const LEAST_DIFF_BYTES: usize = 2000;

/// The most that one assignment holds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Room {
    pub adr_bytes: usize,
    pub diff_bytes: usize,
}

impl Room {
    /// About 100,000 tokens.
    pub const DEFAULT: Self = Self { adr_bytes: 260_000, diff_bytes: 80_000 };

    /// Makes sure that no task like this is planned again, and says whether that could be done.
    pub fn shrink(&mut self, task: &Task, change: &Change) -> bool {
        let decisions = task.decisions.iter().filter_map(|it| change.decision(it));
        let adrs: usize = decisions.map(|it| weight(task.seat, it)).sum();
        let diff = bytes_of(&task.pieces, change);
        let can_part = diff > 2 * LEAST_DIFF_BYTES;
        if task.decisions.len() > 1 && (adrs >= diff || !can_part) {
            self.adr_bytes = self.adr_bytes.min(adrs / 2);
        } else if can_part && diff > adrs / 4 {
            self.diff_bytes = self.diff_bytes.min(diff / 2);
        } else {
            return false;
        }
        true
    }
}

fn weight(seat: Seat, decision: &Decision) -> usize {
    if seat == Seat::Screener { ENTRY_BYTES } else { decision.doc.text.len().max(1) }
}

pub fn bytes_of(pieces: &[Piece], change: &Change) -> usize {
    let of_piece = |piece: &Piece| {
        let file = change.file(&piece.file)?;
        Some(file.rows.get(piece.rows.clone())?.iter().map(|row| file.bytes_of(row)).sum::<usize>())
    };
    pieces.iter().filter_map(of_piece).sum()
}

/// The decisions that code selects for these rows.
pub fn selected(change: &Change, pieces: &[Piece]) -> Vec<(usize, Vec<Reason>)> {
    let touched = pieces.iter().filter_map(|piece| {
        let file = change.file(&piece.file)?;
        let rows = file.rows.get(piece.rows.clone())?.iter().filter(|row| file.brings_in(row));
        Some(Touched {
            path: &file.path,
            text: &file.text,
            lines: rows.map(|row| row.shown() + "\n").collect(),
        })
    });
    let adrs = Vec::from_iter(change.decisions.iter().map(|it| &it.doc));
    let (mut selected, mut taken, mut hinted) = (select(&adrs, &Vec::from_iter(touched)), 0, 0);
    selected.retain(|(at, reasons)| {
        let (size, strength) = (adrs[*at].text.len(), reasons[0].strength());
        let hint = if strength >= Strength::Hint { size } else { 0 };
        let fits = strength == Strength::Declared
            || (taken + size <= SELECTED_BYTES && hinted + hint <= HINTED_BYTES);
        if fits {
            (taken, hinted) = (taken + size, hinted + hint);
        }
        fits
    });
    selected
}

/// The next step's tasks: screening, then audits, then rulings. None, while a reviewer is still expected to answer.
pub fn next_tasks(
    change: &Change,
    evidence: &Evidence,
    own: &Audit,
    policy: &Policy,
    room: Room,
) -> Vec<Task> {
    if own.open_tasks().any(|(.., failure)| failure.is_none()) {
        return Vec::new();
    }
    let verdict = Verdict::of(change, evidence, Some(own), policy);
    // By earlier reviews alone, so that the parts stay the same from step to step.
    let earlier = Coverage::of(change, evidence.audits(), policy);
    let gaps = verdict.unjudged.iter().flat_map(|it| earlier.gaps(&it.digest, &verdict.pieces));
    let files: HashSet<_> = gaps.map(|piece| &piece.file).collect();
    let pending: Vec<_> = verdict.pieces.iter().filter(|it| files.contains(&it.file)).cloned().collect();

    let (mut screenings, mut audits) = (Vec::new(), Vec::new());
    for part in parts(&pending, change, room) {
        let rows: HashMap<_, _> = part.iter().map(|piece| (&piece.file, &piece.rows)).collect();
        let meets = |it: &Piece| {
            rows.get(&it.file).is_some_and(|rows| rows.start < it.rows.end && it.rows.start < rows.end)
        };
        let overlaps = |task: &Task| task.pieces.iter().any(meets);
        let mut chosen: HashSet<&Digest> = HashSet::new();
        for (task, _, answer) in own.answers().filter(|it| overlaps(it.0)) {
            let Answer::Screened(wanted) = answer else { continue };
            chosen.extend(task.decisions.iter().zip(wanted).filter(|it| *it.1).map(|it| it.0));
        }
        chosen.extend(selected(change, &part).into_iter().map(|(at, _)| &change.decisions[at].digest));
        let failed = own.open_tasks().filter(|it| it.1.seat != Seat::Refuter && overlaps(it.1));
        let mut seen: HashSet<_> = failed.flat_map(|it| &it.1.decisions).collect();
        let has_gap = |it: &&Decision| verdict.coverage.gaps(&it.digest, &part).next().is_some();
        let due: Vec<_> =
            change.decisions.iter().filter(has_gap).filter(|it| seen.insert(&it.digest)).collect();
        let rest: Vec<_> = due.iter().copied().filter(|it| !chosen.contains(&it.digest)).collect();
        let is_little =
            rest.iter().map(|it| it.doc.text.len()).sum::<usize>() <= NOT_WORTH_SCREENING.min(room.adr_bytes);
        match rest.is_empty() || (is_little && due.len() <= MOST_AUDITED_AT_ONCE) {
            true => audits.extend(batches(Seat::Auditor, &due, &part, room)),
            false => screenings.extend(batches(Seat::Screener, &rest, &part, room)),
        }
    }
    [screenings, audits]
        .into_iter()
        .find(|it| !it.is_empty())
        .unwrap_or_else(|| rulings(change, &verdict, own, room))
}

fn rulings(change: &Change, verdict: &Verdict, own: &Audit, room: Room) -> Vec<Task> {
    let asked: Vec<_> = own.open_tasks().flat_map(|it| &it.1.violations).collect();
    let due: Vec<_> = verdict
        .claims
        .iter()
        .filter(|it| it.is_due)
        .map(|it| &it.violation)
        .filter(|it| !asked.contains(it))
        .collect();
    let mut shown: Vec<_> = change.files.iter().map(Piece::whole).collect();
    if bytes_of(&shown, change) > room.diff_bytes {
        shown.retain(|piece| due.iter().any(|it| it.file == piece.file));
    }
    let mut tasks = Vec::new();
    for part in parts(&shown, change, room) {
        let mut here = due.clone();
        here.retain(|it| part.iter().any(|piece| piece.file == it.file && piece.rows.contains(&it.row)));
        let mut seen = HashSet::new();
        let decisions =
            here.iter().filter(|it| seen.insert(&it.decision)).filter_map(|it| change.decision(&it.decision));
        for mut task in batches(Seat::Refuter, &Vec::from_iter(decisions), &part, room) {
            task.violations = here
                .iter()
                .filter(|it| task.decisions.contains(&it.decision))
                .map(|it| (*it).clone())
                .collect();
            tasks.push(task);
        }
    }
    tasks
}

/// Every row is in one part. A file is divided only if no part could hold it.
fn parts(files: &[Piece], change: &Change, room: Room) -> Vec<Vec<Piece>> {
    let mut pieces = Vec::new();
    for (whole, file) in files.iter().filter_map(|it| Some((it, change.file(&it.file)?))) {
        let rows = file.rows.iter().map(|row| file.bytes_of(row)).enumerate();
        for (rows, bytes) in packed(rows, room.diff_bytes, usize::MAX) {
            pieces.push((Piece { rows: rows[0]..rows[0] + rows.len(), ..whole.clone() }, bytes));
        }
    }
    packed(pieces.into_iter(), room.diff_bytes, usize::MAX).into_iter().map(|it| it.0).collect()
}

fn batches(seat: Seat, decisions: &[&Decision], part: &[Piece], room: Room) -> Vec<Task> {
    let most = if seat == Seat::Screener { usize::MAX } else { MOST_AUDITED_AT_ONCE };
    let weighed = decisions.iter().map(|it| (it.digest.clone(), weight(seat, it)));
    let task = |(decisions, _)| Task { seat, pieces: part.to_vec(), decisions, violations: Vec::new() };
    packed(weighed, room.adr_bytes, most).into_iter().map(task).collect()
}

/// The items in their order, in runs that are never empty, each with its weight.
fn packed<T>(items: impl Iterator<Item = (T, usize)>, room: usize, most: usize) -> Vec<(Vec<T>, usize)> {
    let mut runs: Vec<(Vec<T>, usize)> = Vec::new();
    for (item, weight) in items {
        match runs.last_mut().filter(|(run, used)| used + weight <= room && run.len() < most) {
            Some((run, used)) => {
                run.push(item);
                *used += weight;
            }
            None => runs.push((vec![item], weight)),
        }
    }
    runs
}
