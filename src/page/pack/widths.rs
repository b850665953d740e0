//! Adds what the sweep of widths found to what the contexts did, so that each failure stands once.

use std::cmp::Reverse;
use std::fs;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::page::Context;
use crate::page::browser::Browser;
use crate::page::capture::widths::{self, Span, Sweep, Witnessed};
use crate::page::capture::{Captured, Job};
use crate::page::checks::{Failure, Grade, Spot};

/// Limit: Tiles for all other widths together. The gravest failures get them.
const MAX_TILES: usize = 12;

/// The first of `captures` takes the new findings and tiles, whose files are written under `scratch`.
pub fn add(
    browser: &Browser,
    job: &Job,
    sweep: Result<Sweep>,
    captures: &mut [(&Context, &mut Captured)],
    scratch: &Path,
) {
    let Sweep { mut spans, mut window } = match sweep {
        Ok(sweep) => sweep,
        Err(error) => return captures.iter_mut().take(1).for_each(|(_, host)| host.gaps.push(gap(&error))),
    };
    spans.retain(|span| !give_widths(span, captures));
    let groups = by_witness(&spans);
    let folder = |width: &i32| {
        let folder = scratch.join(width.to_string());
        fs::create_dir_all(&folder).map(|()| folder)
    };
    let light = captures.iter().filter(|(context, _)| context.theme == "light");
    let witnessed: Vec<Result<Witnessed>> =
        if !groups.is_empty() && window.is_steady(light.map(|(_, it)| it.html.as_str())) {
            groups.iter().map(|(width, spans)| window.witness(*width, spans, &folder(width)?)).collect()
        } else {
            let anew = |(width, spans): &(i32, Vec<&Span>)| {
                widths::witness(browser, job, *width, spans, &folder(width)?)
            };
            groups.par_iter().with_max_len(1).map(anew).collect()
        };

    let mut errors = Vec::new();
    let mut room =
        captures.first().map_or(0, |(_, it)| job.max_tiles.saturating_sub(it.shots.len()).min(MAX_TILES));
    let (mut confirmed, mut unconfirmed, mut shots) = (Vec::new(), Vec::new(), Vec::new());
    for ((width, spans), witnessed) in groups.iter().zip(witnessed) {
        let Ok(witnessed) = witnessed.map_err(|error| errors.push(error.context(format!("at {width} px"))))
        else {
            continue;
        };
        for (span, failure) in spans.iter().zip(witnessed.failures) {
            match failure {
                Some(failure) => confirmed.push((*span, failure)),
                None => unconfirmed.push((*width, *span)),
            }
        }
        let count = witnessed.shots.len().min(room);
        shots.extend(witnessed.shots.into_iter().take(count).map(|shot| (*width, shot)));
        room -= count;
    }
    for (span, failure) in &confirmed {
        drop_lesser(span, failure.grade, captures);
    }

    let Some((_, host)) = captures.first_mut() else { return };
    shots.sort_by_key(|(width, _)| *width);
    host.shots.extend(shots.into_iter().map(|(_, shot)| shot));
    confirmed.into_iter().for_each(|(span, failure)| list(host, span, failure));
    host.gaps.extend(errors.first().map(gap));
    if window.lacks_sheets {
        host.warnings.push("the sweep of widths could not read every style sheet's breakpoints".to_owned());
    }
    host.warnings.extend(unconfirmed.iter().find(|(_, it)| it.failure.grade == Grade::Hit).map(
        |(width, it)| {
            let Failure { check, spot, .. } = &it.failure;
            format!("{check} fails at {width} px only once the window has been resized: {}", spot.message)
        },
    ));
}

fn gap(error: &anyhow::Error) -> String {
    format!("the other widths, since their sweep stopped ({error:#}); naming the contexts turns it off")
}

/// The findings of a span's check, with whether they are questions, in the contexts that lie within it.
fn lists_within<'a>(
    span: &'a Span,
    captures: &'a mut [(&Context, &mut Captured)],
) -> impl Iterator<Item = (&'a mut Vec<Spot>, bool)> {
    let within = captures.iter_mut().filter(|(context, _)| span.has(context.width));
    let reports = within.flat_map(|(_, it)| &mut it.reports).filter(|it| it.check == span.failure.check);
    reports.flat_map(|it| [(&mut it.found.hits, false), (&mut it.found.questions, true)])
}

/// Says whether a context found it, and as grave.
fn give_widths(span: &Span, captures: &mut [(&Context, &mut Captured)]) -> bool {
    let mut is_found = false;
    for (spots, is_question) in lists_within(span, captures) {
        for spot in spots.iter_mut().filter(|it| it.selector == span.failure.spot.selector) {
            spot.traits.widths = Some(span.widths);
            is_found |= Grade::of(spot, is_question) <= span.failure.grade;
        }
    }
    is_found
}

/// What a context saw as less than it is at another width gives way to that.
fn drop_lesser(span: &Span, grade: Grade, captures: &mut [(&Context, &mut Captured)]) {
    for (spots, is_question) in lists_within(span, captures) {
        spots.retain(|it| it.selector != span.failure.spot.selector || Grade::of(it, is_question) < grade);
    }
}

/// As few widths as show all the spans. Those with the gravest come first.
fn by_witness(spans: &[Span]) -> Vec<(i32, Vec<&Span>)> {
    let mut left: Vec<&Span> = spans.iter().collect();
    let mut groups = Vec::new();
    while let Some(first) = left.first() {
        let count = |width: &i32| left.iter().filter(|it| it.gravest.contains(width)).count();
        let Some(&width) = first.gravest.iter().min_by_key(|width| Reverse(count(width))) else { break };
        groups.push((width, left.extract_if(.., |it| it.gravest.contains(&width)).collect()));
    }
    groups
}

fn list(host: &mut Captured, span: &Span, Failure { check, grade, mut spot }: Failure) {
    spot.traits.widths = Some(span.widths);
    spot.traits.more = Some(span.more).filter(|&more| more > 0);
    if let Some(report) = host.reports.iter_mut().find(|it| it.check == check) {
        let found = &mut report.found;
        (if grade == Grade::Question { &mut found.questions } else { &mut found.hits }).push(spot);
    }
}
