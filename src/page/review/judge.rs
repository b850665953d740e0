//! The optional judge: a model's first pass over every tile. It raises findings, and covers nothing.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use minijinja::value::Serde;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::declared::{Category, Severity};
use super::session::Session;
use super::subject::{Subject, Tile};
use super::{brief, parts};
use crate::base::secrets::mask;
use crate::base::{Digest, Repo};
use crate::engine::{
    Assignment, Assignments, Brief, Driver, Outcome, Picture, Progress, Receipt, Submission, Usage,
    read_answer, schema_of,
};
use crate::page::PageConfig;
use crate::page::harnery::critique::{self, Raised};
use crate::page::harnery::manifest;
use crate::page::pack::Pack;
use crate::page::pixels::Pixels;
use crate::reviewers::{Panel, ReviewerConfig};

const SEAT: &str = "judge";

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Judged {
    pub schema: &'static str,
    pub outcome: Outcome,
    /// The same, or `skipped` if there was no model.
    pub machine_outcome: &'static str,
    /// Those that were judged.
    pub contexts: Vec<critique::Row>,
    pub usage: Usage,
    #[serde(skip)]
    pub pack: PathBuf,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Answer {
    findings: Vec<Found>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Found {
    /// What you see and where
    description: String,
    severity: Severity,
    category: Category,
}

struct Judge<'a> {
    pack: &'a Pack,
    /// One of each set of tiles with the same pixels. Its name is its assignment's id.
    open: Vec<&'a Tile>,
    template: Assignment,
    answers: HashMap<Digest, (String, Vec<Found>)>,
    failure: Option<String>,
    usage: Usage,
}

pub struct JudgeRequest<'a> {
    /// Empty for the configured one.
    pub models: &'a [String],
    /// Empty for all.
    pub contexts: &'a [String],
    pub retain_minutes: u32,
}

/// With no model it is incomplete, and changes nothing.
pub fn judge(
    repo: &Repo,
    config: &PageConfig,
    reviewers: &ReviewerConfig,
    folder: &Path,
    &JudgeRequest { models, contexts, retain_minutes }: &JudgeRequest,
    progress: &dyn Progress,
) -> Result<Judged> {
    let pack = Pack::open(folder)?;
    let subject = Subject::of(&pack)?;
    if let Some(unknown) = contexts.iter().find(|id| subject.pages.iter().all(|(known, _)| known != *id)) {
        bail!("the pack has no context {unknown}; review.md lists their ids");
    }
    let is_chosen = |context: &String| contexts.is_empty() || contexts.contains(context);
    let mut judged = Judged {
        schema: "assize-page-judgement/v1",
        outcome: Outcome::Incomplete,
        machine_outcome: critique::SKIPPED,
        contexts: Vec::new(),
        usage: Usage::default(),
        pack: folder.to_owned(),
    };
    let configured = config.page.judge.as_ref().map_or(&[][..], |judge| judge.names());
    let models = if models.is_empty() { configured } else { models };
    if models.is_empty() {
        return Ok(judged);
    }
    let mut judge = Judge::new(&pack, subject.tiles.iter().filter(|tile| is_chosen(&tile.context)))?;
    Driver::run(&Panel::of(reviewers, models, &[SEAT])?, &mut judge, progress)?;

    Session::edit(repo, config, folder, |session, declared| {
        ensure!(
            session.history.subject.capture == subject.capture,
            "the pack was replaced while it was judged; judge it again"
        );
        let was_bound = declared.machine_evidence_digest.is_some();
        let was_stale =
            was_bound && declared.machine_evidence_digest != session.history.subject.machine_digest;
        for (context, _) in subject.pages.iter().filter(|(context, _)| is_chosen(context)) {
            let tiles = subject.tiles.iter().filter(|tile| tile.context == *context);
            let (row, renumbered) = critique::record(&mut session.pack, context, judge.raised(tiles))?;
            declared.dispositions.retain(|it| !renumbered.iter().any(|tile| it.target.starts_with(tile)));
            judged.contexts.push(row);
        }
        // Harnery's verdict needs the digest in a pack of v2, and refuses it in one of v1.
        if (was_bound || session.pack.manifest.schema == manifest::SCHEMA) && !was_stale {
            declared.machine_evidence_digest = critique::digest(&session.pack.manifest);
        }
        session.pack.retain(retain_minutes)?;
        session.pack.save()?;
        Ok(())
    })?;
    judged.machine_outcome = critique::outcome(&judged.contexts);
    judged.outcome = match judged.machine_outcome {
        "pass" => Outcome::Pass,
        "fail" => Outcome::Fail,
        _ => Outcome::Incomplete,
    };
    Ok(Judged { usage: judge.usage, ..judged })
}

impl<'a> Judge<'a> {
    fn new(pack: &'a Pack, tiles: impl Iterator<Item = &'a Tile>) -> Result<Self> {
        let (mut open, mut seen) = (Vec::new(), HashSet::new());
        for tile in tiles {
            ensure!(tile.is_intact, "{} has changed since it was captured; create the pack again", tile.name);
            open.extend(seen.insert(&tile.pixels).then_some(tile));
        }
        let brief = Brief {
            rules: brief::RULES.to_owned(),
            shared: brief::prompts()?.get_template(SEAT)?.render(())?,
            schema_name: "page_judge".into(),
            schema: schema_of::<Answer>(),
            ..Brief::default()
        };
        let template = Assignment { id: String::new(), seat: SEAT.into(), activity: String::new(), brief };
        Ok(Self { pack, open, template, answers: HashMap::new(), failure: None, usage: Usage::default() })
    }

    fn tile(&self, id: &str) -> Result<&'a Tile> {
        self.open.iter().copied().find(|tile| tile.name == id).context("that assignment is not open")
    }

    fn raised<'t>(&self, tiles: impl Iterator<Item = &'t Tile>) -> Raised {
        let Brief { rules, shared, .. } = &self.template.brief;
        let mut raised = Raised { rubric: Digest::of(format!("{rules}{shared}")), ..Raised::default() };
        for tile in tiles {
            let Some((provider, findings)) = self.answers.get(&tile.pixels) else {
                raised.error.clone_from(&self.failure);
                continue;
            };
            raised.provider.clone_from(provider);
            raised.tiles += 1;
            raised.findings.extend(findings.iter().map(|found| critique::Remark {
                tile: 0,
                tile_id: tile.name.rsplit('/').next().unwrap_or_default().to_owned(),
                severity: found.severity.clamp(Severity::Low, Severity::High),
                category: found.category.to_string(),
                description: mask(found.description.trim()),
            }));
        }
        raised
    }
}

impl Assignments for Judge<'_> {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        self.further_assignments(&mut |_| true)
    }

    fn further_assignments(&self, is_new: &mut dyn FnMut(&str) -> bool) -> Result<Vec<Assignment>> {
        let prompts = brief::prompts()?;
        let assignment = |tile: &&Tile| {
            let mut assignment =
                Assignment { id: tile.name.clone(), activity: tile.name.clone(), ..self.template.clone() };
            let sheets = json!({ "sheets": [{ "tile": brief::describe(tile), "points": [] }] });
            assignment.brief.own = prompts.get_template("sheets")?.render(Serde(sheets))?
                + &brief::describe_parts([*tile].into_iter(), false, &prompts)?;
            Ok(assignment)
        };
        self.open.iter().filter(|tile| is_new(&tile.name)).map(assignment).collect()
    }

    fn pictures(&self, id: &str, _reviewer: &str) -> Result<Vec<Picture>> {
        let tile = self.tile(id)?;
        let parts = parts::with_pixels(tile, &self.pack.read_tile(&tile.file, &tile.pixels)?)?;
        let picture = |(part, pixels): (parts::Part, Pixels)| {
            Ok(Picture {
                name: part.name,
                width: pixels.width(),
                height: pixels.height(),
                png: pixels.encode()?,
            })
        };
        parts.into_iter().map(picture).collect()
    }

    fn submit(&mut self, id: &str, submission: Submission) -> Result<Receipt> {
        let tile = self.tile(id)?;
        let findings = match read_answer::<Answer>(submission.answer, &self.template.brief.schema) {
            Ok(answer) => answer.findings,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        let summary = format!("findings: {}", findings.len());
        self.usage += submission.usage;
        self.answers.insert(tile.pixels.clone(), (submission.reviewer.name, findings));
        self.open.retain(|other| other.name != id);
        Ok(Receipt::Stored { summary })
    }

    fn record_failure(&mut self, _id: &str, reason: &str, usage: Usage) -> Result<()> {
        self.usage += usage;
        self.failure = Some(mask(reason));
        Ok(())
    }
}
