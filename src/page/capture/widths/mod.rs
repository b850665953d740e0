//! The sweep of widths: the layout checks from a small phone's window to a large screen's, with no screenshots.
//!
//! One tab is resized from sample to sample, and then to the ends of each failure's range. A script that measures
//! the window only once leaves such a page as no visitor gets it, so `witness` loads it anew before anything counts.

mod choice;
mod samples;
mod window;
mod witness;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use anyhow::{Context as _, Result};

use super::{Job, open};
use crate::page::browser::{Browser, Tab};
use crate::page::checks::Failure;
use crate::page::context::Context;
use samples::{NARROWEST, WIDEST};
pub use window::{Window, open_whole};
pub use witness::{Witnessed, show, witness};

/// Limit: Changes of layout that no media query announces. The sweep of widths looks for no more.
const MAX_TURNS: usize = 24;

/// A failure over an unbroken range of widths.
pub struct Span {
    /// As it is at the first of `gravest`.
    pub failure: Failure,
    pub widths: [i32; 2],
    /// The samples at which it has its gravest grade.
    pub gravest: Vec<i32>,
    /// How many others it stands for.
    pub more: usize,
}

pub struct Sweep<'a> {
    pub spans: Vec<Span>,
    pub window: Window<'a>,
}

/// What fails at each width that was looked at.
type Samples = BTreeMap<i32, Vec<Failure>>;

pub fn tab<'a>(browser: &'a Browser, job: &Job) -> Result<Tab<'a>> {
    open::tab(browser, job, &Context::at_width(WIDEST), 1)
}

/// `usual` are the widths of the contexts, whose findings are to get their ranges.
pub fn sweep<'a>(tab: &'a Tab<'a>, job: &'a Job<'a>, usual: &[i32]) -> Result<Sweep<'a>> {
    let mut window = Window::open(tab, job)?;
    let samples = sample(&mut window, usual)?;
    let mut spans = choice::spans(&samples, usual);
    find_ends(&mut window, &samples, &mut spans)?;
    Ok(Sweep { spans, window })
}

/// Looks at the planned widths, and on both sides of each change of layout between them.
fn sample(window: &mut Window, usual: &[i32]) -> Result<Samples> {
    let (mut samples, mut turns) = (Samples::new(), 0);
    let mut look = |window: &mut Window, width: i32| -> Result<String> {
        let state = window.resize(width)?;
        if let Entry::Vacant(entry) = samples.entry(width) {
            entry.insert(window.probe().everywhere().with_context(|| format!("at {width} px"))?);
        }
        Ok(state)
    };
    let (mut low, mut before) = (NARROWEST, look(window, NARROWEST)?);
    for width in samples::plan(&window.breakpoints, usual) {
        let state = look(window, width)?;
        while before != state && width - low > 1 && turns < MAX_TURNS {
            turns += 1;
            low = first_unlike(window, &before, low, width)?;
            look(window, low - 1)?;
            before = look(window, low)?;
        }
        (low, before) = (width, state);
    }
    Ok(samples)
}

fn first_unlike(window: &mut Window, state: &str, mut low: i32, mut high: i32) -> Result<i32> {
    while high - low > 1 {
        let middle = low.midpoint(high);
        *(if window.resize(middle)? == state { &mut low } else { &mut high }) = middle;
    }
    Ok(high)
}

/// One end of a span, which lies between two widths.
#[derive(Clone, Copy)]
struct End {
    span: usize,
    is_upper: bool,
}

/// Widens each span from its samples to its last pixel.
fn find_ends(window: &mut Window, samples: &Samples, spans: &mut [Span]) -> Result<()> {
    for (&low, &high) in samples.keys().zip(samples.keys().skip(1)) {
        let end = |(span, it): (usize, &Span)| {
            let is_upper = it.widths[1] == low;
            (is_upper || it.widths[0] == high).then_some(End { span, is_upper })
        };
        let ends = spans.iter().enumerate().filter_map(end).collect();
        bisect(window, spans, ends, low, high)?;
    }
    Ok(())
}

/// One look serves all the ends that may still be on either side of it.
fn bisect(window: &mut Window, spans: &mut [Span], ends: Vec<End>, low: i32, high: i32) -> Result<()> {
    if ends.is_empty() || high - low <= 1 {
        for End { span, is_upper } in ends {
            spans[span].widths[usize::from(is_upper)] = if is_upper { low } else { high };
        }
        return Ok(());
    }
    let mut guesses =
        ends.iter().filter(|end| end.is_upper).flat_map(|end| likely_end(&spans[end.span].failure));
    let middle = guesses.find(|&it| low < it && it < high).unwrap_or(low.midpoint(high));
    window.resize(middle)?;
    let known: Vec<&Failure> = ends.iter().map(|end| &spans[end.span].failure).collect();
    let found = window.probe().near(&known).with_context(|| format!("at {middle} px"))?;
    let fails = |end: &End| found.iter().any(|it| it.key() == spans[end.span].failure.key());
    let (above, below) = ends.into_iter().partition(|end| fails(end) == end.is_upper);
    bisect(window, spans, below, low, middle)?;
    bisect(window, spans, above, middle, high)
}

/// What has a width of its own stops overflowing where the window reaches its edge. Trying that first saves looks.
fn likely_end(failure: &Failure) -> Vec<i32> {
    let edge = failure.spot.place.rect.right();
    if failure.check == "overflow" {
        vec![edge.saturating_sub(2), edge.saturating_sub(1)]
    } else {
        Vec::new()
    }
}
