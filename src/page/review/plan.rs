//! Shares out what still needs a reviewer.

use std::collections::{HashMap, HashSet};

use super::event::{Asked, Seat, Task};
use super::parts;
use super::subject::{Point, Source};
use super::verdict::Evidence;
use crate::base::Digest;
use crate::page::compare::CHANGE;

/// With more, a reviewer rules on each less carefully.
const MAX_POINTS: usize = 40;
/// In base64 this stays under the 20 MB that Gemini takes in one request.
const MAX_BYTES: u64 = 12_000_000;
/// Limit: Tries at a tile's viewing code, each with a fresh one. The tile stays unreviewed until the next run.
pub const MAX_ATTEMPTS: u8 = 3;

/// The pixels that need this seat, each with the points to rule on.
pub type Wants = HashMap<Digest, Vec<Digest>>;

pub fn wants(evidence: &Evidence, seat: Seat) -> Wants {
    let mut wants = Wants::new();
    let mut want = |pixels: &Digest, point: Option<&Digest>| {
        let points = wants.entry(pixels.clone()).or_default();
        points.extend(point.filter(|point| !points.contains(point)).cloned());
    };
    for finding in evidence.listed().iter().filter(|it| it.awaits_ruling()) {
        if let Some(pixels) = &finding.pixels
            && (finding.source == Source::Reviewer) == (seat == Seat::SecondLook)
        {
            want(pixels, Some(&finding.key));
        }
    }
    if seat == Seat::Tiles {
        evidence.coverage().uncovered.iter().for_each(|tile| want(&tile.pixels, None));
        let pixels_of = |point: &Point| Some(&evidence.subject.tiles.get(point.tile?)?.pixels);
        let questions =
            evidence.unanswered().filter_map(|question| Some((pixels_of(question)?, &question.key)));
        for (pixels, key) in
            questions.chain(evidence.history.uncounted().map(|(pixels, it)| (pixels, &it.key)))
        {
            if let Some(points) = wants.get_mut(pixels).filter(|points| !points.contains(key)) {
                points.push(key.clone());
            }
        }
    }
    wants
}

/// Tasks for the wanted pixels that no open task has, in the page's order and of about the same size.
pub fn tasks(evidence: &Evidence, seat: Seat, mut wants: Wants, most_tiles: usize) -> Vec<Task> {
    let Evidence { subject, history, .. } = *evidence;
    let open = history.open.iter().filter(|task| task.seat == seat).flat_map(|task| &task.tiles);
    let out: HashSet<&Digest> = open.map(|tile| &tile.pixels).collect();
    // Tiles with the same pixels may have different pasts, and each past is shown with its own tile.
    let pasts: HashSet<&Digest> =
        subject.points.iter().filter(|it| it.category == CHANGE).map(|it| &it.key).collect();
    let primary: HashSet<&Digest> =
        subject.tiles.iter().filter(|it| it.is_primary).map(|it| &it.pixels).collect();
    let mut due = Vec::new();
    for (index, tile) in subject.tiles.iter().enumerate() {
        let has_better_twin = !tile.is_primary && primary.contains(&tile.pixels);
        let is_free = tile.is_intact && !out.contains(&tile.pixels) && !has_better_twin;
        let Some(points) = is_free.then(|| wants.remove(&tile.pixels)).flatten() else { continue };
        let is_another = |key: &Digest| {
            let mut own = subject.points.iter().filter(|it| it.tile == Some(index));
            pasts.contains(key) && !own.any(|it| it.key == *key)
        };
        let (later, points): (Vec<_>, Vec<_>) = points.into_iter().partition(is_another);
        if later.is_empty() || !points.is_empty() {
            due.push((tile, points));
        }
        wants.extend((!later.is_empty()).then(|| (tile.pixels.clone(), later)));
    }
    // A changed tile comes with a picture of its past.
    let most_tiles = if subject.change.is_some() { most_tiles.div_ceil(2) } else { most_tiles };
    // A tile in parts counts once for each.
    let images: usize = due.iter().map(|(tile, _)| parts::of(tile).len()).sum();
    let size = images.div_ceil(images.div_ceil(most_tiles.max(1)).max(1));

    let mut tasks: Vec<Task> = Vec::new();
    let (mut images_so_far, mut points_so_far, mut bytes_so_far) = (0, 0, 0u64);
    for (tile, points) in due {
        let bytes =
            subject.before(&tile.name).iter().fold(tile.bytes, |sum, it| sum.saturating_add(it.bytes));
        (points_so_far, bytes_so_far) = (points_so_far + points.len(), bytes_so_far.saturating_add(bytes));
        let is_full = images_so_far >= size || points_so_far > MAX_POINTS || bytes_so_far > MAX_BYTES;
        if tasks.is_empty() || is_full {
            (images_so_far, points_so_far, bytes_so_far) = (0, points.len(), bytes);
            tasks.push(Task { id: history.task_id(tasks.len()), seat, attempt: 1, tiles: Vec::new() });
        }
        images_so_far += parts::of(tile).len();
        let asked = Asked { tile: tile.name.clone(), pixels: tile.pixels.clone(), points };
        tasks.last_mut().into_iter().for_each(|task| task.tiles.push(asked.clone()));
    }
    tasks
}
