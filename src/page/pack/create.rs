//! Makes a pack: all contexts side by side in one browser, into a draft that becomes the pack only when whole.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use jiff::{SignedDuration, Timestamp};
use rayon::prelude::*;
use serde_json::json;

use super::context::{self, Part, object};
use super::record::{self, CaptureRecord, Gap};
use super::store::Draft;
use super::{Pack, captures, stamp};
use crate::base::Trust;
use crate::page::address::Elsewhere;
use crate::page::browser::{self, Browser, Interrupt};
use crate::page::capture::{Captured, Job};
use crate::page::harnery::manifest::{self, Manifest, NotChecked, Retention};
use crate::page::review::declared::Declared;
use crate::page::{Context, Login, Settings, Target};

pub const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Debug, Clone, Copy)]
pub struct Bounds {
    /// For each context.
    pub max_tiles: u16,
    pub concurrency: u8,
    pub retain_minutes: u32,
}

impl Bounds {
    /// A tile's id has three digits, so there can be no more tiles than this.
    pub const DEFAULT: Self = Self { max_tiles: 999, concurrency: 4, retain_minutes: 90 };
}

pub struct Request<'a> {
    pub target: &'a Target,
    /// Its `contexts` are the ones captured.
    pub settings: &'a Settings,
    pub trust: &'a Trust,
    pub login: &'a Login,
    pub scopes: &'a [String],
    /// Those that may review tiles.
    pub models: &'a [String],
    pub bounds: Bounds,
    /// For loading the page, and for each later request to the browser.
    pub timeout: Duration,
    pub folder: &'a Path,
    /// Whether Assize chose the folder.
    pub managed: bool,
}

/// Fails if every context does. `progress` gets a line as each one ends.
pub fn create(request: &Request, progress: &(dyn Fn(&str) + Sync)) -> Result<Pack> {
    let Request { target, settings, login, scopes, .. } = *request;
    request.trust.require(settings.browser_needing_trust())?;
    let contexts = contexts(settings)?;
    let remote = settings
        .browser
        .as_deref()
        .filter(|it| browser::is_address(it) && !crate::base::http::is_loopback(it));
    ensure!(
        remote.is_none() || !target.is_file(),
        "a remote browser cannot open a file here; serve it over HTTP"
    );

    let interrupt = Interrupt::guard();
    let draft = Draft::start(request.folder)?;
    let browser = Browser::open(settings.browser.as_deref(), 1, request.timeout, &interrupt);
    interrupt.check()?;
    let browser = browser?;
    let job = Job { target, settings, login, scopes, max_tiles: request.bounds.max_tiles.into() };
    let threads =
        rayon::ThreadPoolBuilder::new().num_threads(request.bounds.concurrency.max(1).into()).build()?;
    let captures = threads.install(|| captures::all(&browser, &job, &contexts, draft.path()));
    let version = browser.version.clone();
    drop(browser);
    interrupt.check()?;
    let parts = threads.install(|| fill(&job, &contexts, captures, draft.path(), progress));
    _ = fs::remove_dir_all(draft.path().join(captures::SCRATCH));
    interrupt.check()?;
    // Another page in place of the target is evidence that is missing, and no failure of the tool.
    let has_failed = parts.iter().all(|part| part.as_ref().is_err_and(|error| !error.is::<Elsewhere>()));
    let parts: Vec<_> =
        parts.into_iter().map(|part| part.map_err(|error| login.redact(&format!("{error:#}")))).collect();
    if let Some(Err(reason)) = parts.first().filter(|_| has_failed) {
        bail!("cannot capture {}: {reason}", login.redact(&target.public()));
    }

    let mut pack = assemble(request, contexts.iter().map(|it| it.id()).zip(parts), version, draft.path())?;
    let mut declared = Declared { target: pack.manifest.target.clone(), ..Declared::default() };
    crate::page::harnery::findings::write(&pack, &mut declared, request.models)?;
    pack.save()?;
    draft.publish().with_context(|| format!("cannot move the pack into {}", request.folder.display()))?;
    Ok(Pack { folder: request.folder.to_owned(), ..pack })
}

/// Fills each context's folder. The dark ones come second, since they may share files with the light ones.
fn fill(
    job: &Job,
    contexts: &[Context],
    captures: Vec<Result<Captured>>,
    pack: &Path,
    progress: &(dyn Fn(&str) + Sync),
) -> Vec<Result<Part>> {
    let make = |(index, captured): (usize, Result<Captured>), done: &[(usize, Result<Part>)]| {
        let context = &contexts[index];
        let light =
            done.iter().find(|it| context.is_dark_of(&contexts[it.0])).and_then(|it| it.1.as_ref().ok());
        let made = captured.and_then(|captured| context::make(captured, job, context, light, pack));
        match &made {
            Ok(part) => progress(&format!("captured {} in {}", context.id(), count(part.record.tiles.len()))),
            Err(_) => _ = fs::remove_dir_all(pack.join(context::folder(context))),
        }
        (index, made)
    };
    let (dark, light): (Vec<_>, Vec<_>) =
        captures.into_iter().enumerate().partition(|(index, _)| contexts[*index].theme == "dark");
    let mut parts: Vec<_> = light.into_par_iter().map(|it| make(it, &[])).collect();
    parts.extend(dark.into_par_iter().map(|it| make(it, &parts)).collect::<Vec<_>>());
    parts.sort_by_key(|(index, _)| *index);
    parts.into_iter().map(|(_, part)| part).collect()
}

fn count(tiles: usize) -> String {
    if tiles == 1 { "1 tile".to_owned() } else { format!("{tiles} tiles") }
}

/// Each once, and each with steps for its state.
fn contexts(settings: &Settings) -> Result<Vec<Context>> {
    let mut contexts = Vec::new();
    for context in settings.contexts.clone().unwrap_or_else(Context::defaults) {
        settings.steps(&context.state)?;
        if !contexts.contains(&context) {
            contexts.push(context);
        }
    }
    ensure!(!contexts.is_empty(), "page.contexts in assize.toml is empty; name a context or remove the key");
    Ok(contexts)
}

fn assemble(
    request: &Request,
    parts: impl Iterator<Item = (String, Result<Part, String>)>,
    browser: String,
    folder: &Path,
) -> Result<Pack> {
    let mut manifest = empty_manifest(request)?;
    let mut capture = CaptureRecord {
        schema: record::SCHEMA.to_owned(),
        browser,
        contexts: Vec::new(),
        hide: request.settings.hide.clone(),
        mask: request.settings.mask.clone(),
        plan: request.settings.plan,
        models: request.models.to_vec(),
        not_captured: Vec::new(),
        questions: Vec::new(),
        tiles: Vec::new(),
        site: None,
        change: None,
    };
    for (id, part) in parts {
        let gaps = match part {
            Ok(part) => {
                manifest.warnings.extend(part.warnings.iter().map(|warning| format!("{id}: {warning}")));
                manifest.contexts.push(part.record);
                manifest.gates.extend(part.gates);
                capture.questions.extend(part.questions);
                capture.tiles.extend(part.origins);
                part.gaps
            }
            Err(reason) => {
                manifest.warnings.push(format!("{id}: the context failed and is left out"));
                vec![format!("the whole context: {reason}")]
            }
        };
        capture.not_captured.extend(gaps.into_iter().map(|reason| Gap { context_id: id.clone(), reason }));
        capture.contexts.push(id);
    }
    Ok(Pack { folder: folder.to_owned(), manifest, capture: Some(capture) })
}

fn empty_manifest(request: &Request) -> Result<Manifest> {
    let now = Timestamp::now();
    let expires_at = stamp(now.checked_add(SignedDuration::from_mins(request.bounds.retain_minutes.into()))?);
    let not_checked = [
        (
            "interaction",
            "Only the named states were brought about; closed menus, tabs and dialogs are in no tile.",
        ),
        ("motion", "Animations are shown at their end, and videos at their start."),
        ("facts", "Nothing checks that the text is true."),
    ];
    Ok(Manifest {
        schema: manifest::SCHEMA.to_owned(),
        created_at: stamp(now),
        target: request.login.redact(&request.target.public()),
        tool: json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") }),
        contexts: Vec::new(),
        gates: Vec::new(),
        critique: None,
        not_checked: (not_checked.map(|(check, reason)| (check, reason.to_owned())).into_iter())
            .chain(request.settings.ignore.described())
            .map(|(check, reason)| NotChecked { check: check.into(), reason })
            .collect(),
        warnings: Vec::new(),
        retention: Some(Retention { expires_at, managed: request.managed }),
        size_bytes: None,
        other: object(json!({ "files": {
            "review": "review.md",
            "findings": "findings.json",
            "findings_schema": "findings.schema.json",
            "inspection_plan": "evidence/inspection-plan.json",
            "coverage": "evidence/coverage.json",
            "index": "evidence/index.json",
            "inventory": "evidence/files.json",
            "critique": "evidence/critique.json",
        }})),
    })
}
