//! Runs the captures side by side: the contexts that need one of their own, and the sweep of widths.

use std::cell::OnceCell;
use std::fs;
use std::path::Path;
use std::sync::{Once, OnceLock};

use anyhow::{Result, anyhow};

use super::{context, widths};
use crate::page::Context;
use crate::page::browser::Browser;
use crate::page::capture::{self, Captured, Job, Shot};

/// One result for each context. Runs in the caller's pool of threads.
pub fn all(browser: &Browser, job: &Job, contexts: &[Context], pack: &Path) -> Vec<Result<Captured>> {
    let slots: Vec<Slot> = contexts.iter().map(|context| Slot::new(context, pack)).collect();
    let dark_of = |light: &Slot| slots.iter().find(|it| it.context.is_dark_of(light.context));
    let tab = OnceCell::new();
    let sweep = rayon::in_place_scope_fifo(|scope| {
        for slot in slots.iter().filter(|slot| !contexts.iter().any(|it| slot.context.is_dark_of(it))) {
            let dark = dark_of(slot);
            scope.spawn_fifo(move |scope| {
                let Some(dark) = dark else { return slot.capture(browser, job, None) };
                let decided = Once::new();
                let start_dark =
                    || decided.call_once(|| scope.spawn_fifo(|_| dark.capture(browser, job, None)));
                slot.capture(browser, job, Some(&start_dark));
                match slot.result.get() {
                    Some(Ok(light)) => decided.call_once(|| dark.copy(light)),
                    _ => start_dark(),
                }
            });
        }
        // On this thread, since its tab is used again once the contexts are done.
        job.settings.contexts.is_none().then(|| {
            let opened = capture::widths::tab(browser, job)?;
            let usual: Vec<i32> = contexts.iter().map(|it| it.width).collect();
            capture::widths::sweep(tab.get_or_init(|| opened), job, &usual)
        })
    });
    let result = |slot: Slot| slot.result.into_inner().unwrap_or_else(|| Err(anyhow!("it was not started")));
    let mut results: Vec<_> = slots.into_iter().map(result).collect();
    if let Some(sweep) = sweep {
        let whole =
            contexts.iter().zip(&mut results).filter_map(|(context, it)| Some((context, it.as_mut().ok()?)));
        let mut captures: Vec<_> = whole.collect();
        if !captures.is_empty() {
            widths::add(browser, job, sweep, &mut captures, &pack.join(SCRATCH));
        }
    }
    results
}

/// In the pack while it is made: the tiles of other widths, until they have their names.
pub const SCRATCH: &str = "widths";

struct Slot<'a> {
    context: &'a Context,
    pack: &'a Path,
    result: OnceLock<Result<Captured>>,
}

impl<'a> Slot<'a> {
    fn new(context: &'a Context, pack: &'a Path) -> Self {
        Self { context, pack, result: OnceLock::new() }
    }

    fn fill(&self, make: impl FnOnce(&Path) -> Result<Captured>) {
        let folder = self.pack.join(context::folder(self.context)).join("tiles");
        self.result.get_or_init(|| {
            fs::create_dir_all(&folder)?;
            make(&folder)
        });
    }

    fn capture(&self, browser: &Browser, job: &Job, if_dark_differs: Option<&dyn Fn()>) {
        self.fill(|folder| capture::capture(browser, job, self.context, folder, if_dark_differs));
    }

    fn copy(&self, light: &Captured) {
        self.fill(|folder| {
            let mut dark = light.clone();
            for (number, Shot { file, .. }) in dark.shots.iter_mut().enumerate() {
                let own = folder.join(format!("{number}.png"));
                context::link(file, &own)?;
                *file = own;
            }
            Ok(dark)
        });
    }
}
