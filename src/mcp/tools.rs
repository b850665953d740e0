//! The tools. Each calls what the command of the same name calls. The comments on arguments are shown to models.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail};
use rmcp::model::{JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{capture, wording};
use crate::adr::debate::Standing;
use crate::base::Repo;
use crate::base::tree::Scope;
use crate::commands::capture::Capture;
use crate::commands::review::{Request, passing_over};
use crate::commands::subject::{self, Kind};
use crate::commands::{adr, change, gate, page};
use crate::engine::delegation::Handling;
use crate::engine::{Command, Output, step};

pub struct Tool {
    pub listing: rmcp::model::Tool,
    pub run: fn(JsonObject) -> Result<Answer>,
}

pub enum Answer {
    /// What the command prints with `--json`.
    Document(Value),
    /// With its images, each by name and in base64.
    Brief(String, Vec<(String, String)>),
}

/// A tool's arguments. The comment on the type is the tool's description.
trait Call: DeserializeOwned + JsonSchema {
    fn call(self, repo: Repo) -> Result<Answer>;
}

pub fn all() -> Vec<Tool> {
    let reads = || ToolAnnotations::new().read_only(true).open_world(false);
    let stores = || ToolAnnotations::new().read_only(false).destructive(false).open_world(false);
    vec![
        tool::<Review>("review", stores().open_world(true)),
        tool::<ReviewPage>("review_page", stores().open_world(true)),
        tool::<ReviewChanges>("review_changes", stores()),
        tool::<DecisionsFor>("decisions_for", reads()),
        tool::<Reply>("reply", stores()),
        tool::<Status>("status", reads()),
        tool::<Check>("check", reads()),
        tool::<Gate>("gate", reads()),
        tool::<SeatList>("seat_list", stores()),
        tool::<SeatTake>("seat_take", stores()),
        tool::<SeatSubmit>("seat_submit", stores()),
        tool::<SeatRelease>("seat_release", stores()),
    ]
}

fn tool<C: Call>(name: &'static str, annotations: ToolAnnotations) -> Tool {
    let mut schema = schemars::schema_for!(C).as_object().cloned().unwrap_or_default();
    let description = schema.shift_remove("description");
    let description = description.as_ref().and_then(Value::as_str).unwrap_or_default().replace('\n', " ");
    schema.retain(|key, _| key != "$schema" && key != "title");
    // Several hosts refuse a list of types, which is how an optional argument comes out.
    let properties = schema.get_mut("properties").and_then(Value::as_object_mut);
    for kind in properties.into_iter().flat_map(|all| all.values_mut()).filter_map(|it| it.get_mut("type")) {
        if let Some(first) = kind.get(0).cloned() {
            *kind = first;
        }
    }
    Tool {
        listing: rmcp::model::Tool::new(name, description, schema).with_annotations(annotations),
        run: |arguments| read::<C>(arguments)?.call(Repo::around(Path::new("."))?),
    }
}

/// Models fill an argument that they do not need with null or "", and give an ADR's number as a number.
fn read<C: Call>(mut arguments: JsonObject) -> Result<C> {
    arguments.retain(|_, value| !value.is_null() && *value != "");
    for number in arguments.values_mut().filter(|value| value.is_number()) {
        *number = number.to_string().into();
    }
    serde_path_to_error::deserialize(Value::Object(arguments))
        .map_err(|error| anyhow!("the arguments do not fit the tool's schema: {error}"))
}

fn document(output: &impl Output) -> Result<Answer> {
    wording::document(output).map(Answer::Document)
}

/// Start or resume the six-reviewer debate on an ADR. It posts the assignments and returns at once. Give each
/// assignment's `prompt` to a fresh subagent. Call it again after editing the ADR or replying to findings.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Review {
    /// The ADR, by path or by number
    adr: String,
    /// Your own name, which then cannot take a seat
    coordinator: Option<String>,
    /// Seat one reviewer, who can fail the draft and never pass it. Start with this
    #[serde(default)]
    quick: bool,
    /// Leave the ADR alone, and write the reviser's edits to a patch
    #[serde(default)]
    no_edit: bool,
    /// Open a new debate. Open P0 and P1 findings carry over
    #[serde(default)]
    restart: bool,
}

impl Call for Review {
    fn call(self, repo: Repo) -> Result<Answer> {
        let Self { adr, coordinator, quick, no_edit, restart } = self;
        let request = Request {
            targets: vec![adr],
            delegate: true,
            coordinator,
            quick,
            no_edit,
            restart,
            ..Request::default()
        };
        document(&adr::review(repo, &request, &())?)
    }
}

/// Have every tile of a rendered page reviewed. It captures and checks the page, and posts the assignments. Give each
/// assignment's `prompt` to a fresh subagent on the first of its `models` that you have, and open no tile yourself.
/// Then call it with the `pack` that it returned, for any further assignments and the verdict.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReviewPage {
    /// A URL, an HTML file or a folder of HTML to capture, or the folder of a pack to go on with. Leave it out for the
    /// site that assize.toml describes, and call again in the same way for its verdict
    target: Option<String>,
    /// For a site: review only what has changed since this revision
    base: Option<String>,
    /// With `base`: what the change is meant to do
    purpose: Option<String>,
    /// Such as "mobile:dark". Leave it out for desktop and mobile, light and dark
    #[serde(default)]
    contexts: Vec<String>,
    /// Your own name, which then cannot take a seat
    coordinator: Option<String>,
    /// "MODEL=REASON" for each preferred model that you cannot seat
    #[serde(default)]
    pass_over: Vec<String>,
}

impl Call for ReviewPage {
    fn call(self, repo: Repo) -> Result<Answer> {
        if let Some(target) = self.target.as_ref().filter(|it| Kind::of(it) != Kind::Page) {
            bail!("{target} is no URL, HTML file, folder or pack");
        }
        let arguments =
            json!([self.target, self.base, self.purpose, self.contexts, self.coordinator, self.pass_over])
                .to_string();
        let still_capturing = || {
            let next = ["The page is still being captured. Call this tool again with the same arguments."];
            json!({ "schema": "assize-page-verdict/v1", "outcome": "incomplete", "next": next })
        };
        Ok(Answer::Document(
            capture::poll(arguments, move || self.review(&repo))?.unwrap_or_else(still_capturing),
        ))
    }
}

impl ReviewPage {
    fn review(self, repo: &Repo) -> Result<Value> {
        let context = self.contexts.iter().map(|it| it.parse().map_err(|why| anyhow!("{it}: {why}")));
        let pass_over = self.pass_over.iter().map(|it| passing_over(it).map_err(anyhow::Error::msg));
        let request = Request {
            pages: self.target.is_none(),
            targets: Vec::from_iter(self.target),
            base: self.base,
            purpose: self.purpose,
            delegate: true,
            coordinator: self.coordinator,
            pass_over: pass_over.collect::<Result<_>>()?,
            capture: Capture { context: context.collect::<Result<_>>()?, ..Capture::default() },
            ..Request::default()
        };
        let mut report = wording::document(&page::review(repo, &request, &(), &|_| {})?)?;
        if request.is_site() {
            report.as_object_mut().map(|fields| fields.shift_remove("pages"));
            return Ok(report);
        }
        // The one page's lists go to the top, where a long one can be shortened.
        let mut page = report["pages"][0].take();
        for field in ["assignments", "next"] {
            page[field] = report[field].take();
        }
        Ok(page)
    }
}

/// Hold the change to the code against the ADRs in force. It posts the assignments and returns at once. Give each
/// assignment's `prompt` to a fresh subagent, then call it again in the same way, until none is left.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReviewChanges {
    /// Review all since the branch left this revision. Leave it out for what is uncommitted
    base: Option<String>,
    /// Review only what is staged
    #[serde(default)]
    staged: bool,
    /// Your own name, which then cannot take a seat
    coordinator: Option<String>,
}

impl Call for ReviewChanges {
    fn call(self, repo: Repo) -> Result<Answer> {
        let Self { base, staged, coordinator } = self;
        let request =
            Request { changes: true, delegate: true, base, staged, coordinator, ..Request::default() };
        document(&change::review(repo, &request, &())?)
    }
}

/// The ADRs in force that govern some files, each with what it decides and why it was chosen. Call it before you edit them.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct DecisionsFor {
    /// Files or folders. A file need not exist yet
    files: Vec<PathBuf>,
}

impl Call for DecisionsFor {
    fn call(self, repo: Repo) -> Result<Answer> {
        document(&change::governing(&repo, &[], &self.files)?)
    }
}

/// Store the author's answer to a finding, for the next round.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Reply {
    /// The ADR, by path or by number
    adr: String,
    /// The finding, such as F3, or "split" to contest a split
    finding: String,
    /// The answer
    text: String,
}

impl Call for Reply {
    fn call(self, repo: Repo) -> Result<Answer> {
        document(&adr::reply(repo, &self.adr, &self.finding, &self.text)?)
    }
}

/// Where an ADR's review stands: its outcome, positions, findings and next step. It changes nothing, and shows no
/// ballot of a round that is still open.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Status {
    /// The ADR, by path or by number
    adr: String,
}

impl Call for Status {
    fn call(self, repo: Repo) -> Result<Answer> {
        let conclusion = adr::conclusion(repo, &self.adr)?;
        let mut report = crate::adr::views::review::Report::of(&conclusion);
        if report.debate == Standing::InProgress && !conclusion.is_delegated && report.cleared.is_none() {
            report.next.push(step!("To have subagents review it, run ", Command::new("review"), "."));
        }
        document(&report)
    }
}

/// Check ADRs against the built-in rules, with no model. A pass here is not a review.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Check {
    /// ADRs, or folders of them. Leave it out for all
    #[serde(default)]
    paths: Vec<PathBuf>,
    /// The branch to merge into: ADRs changed since count as open, and its numbers as taken
    base: Option<String>,
    /// Hold settled ADRs to the same standard as proposed and changed ones
    #[serde(default)]
    strict: bool,
    /// Run only the rules of these names, and show all that they find, on settled ADRs too
    #[serde(default)]
    rules: Vec<String>,
}

impl Call for Check {
    fn call(self, repo: Repo) -> Result<Answer> {
        let mut report = adr::check(&repo, &self.paths, self.base.as_deref(), self.strict, &self.rules)?;
        // A long list loses its end.
        report.diagnostics.sort_by_key(|it| it.priority);
        document(&report)
    }
}

/// Say whether every changed ADR has a finished review of that exact text. With no argument it compares the working
/// tree with HEAD. Go on to planning or committing only if `outcome` is "pass".
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Gate {
    /// Judge what is staged
    #[serde(default)]
    staged: bool,
    /// Judge what HEAD has changed since it parted from this revision, under the policy there
    base: Option<String>,
    /// Judge every ADR, changed or not
    #[serde(default)]
    all: bool,
}

impl Call for Gate {
    fn call(self, repo: Repo) -> Result<Answer> {
        let mut verdict = gate::run(&repo, &Scope::of(self.staged, self.base, self.all)?)?;
        verdict.records.sort_by_key(|it| it.passes());
        document(&verdict)
    }
}

/// For the coordinator: the assignments that are open now, each with the one-line prompt for its reviewer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeatList {
    /// One ADR, by path or by number, or one pack. Leave it out for every delegated review
    target: Option<String>,
}

impl Call for SeatList {
    fn call(self, repo: Repo) -> Result<Answer> {
        document(&subject::list_seats(repo, self.target.as_deref())?)
    }
}

/// For a reviewer: take the assignment on your ticket, and read its brief. Give `name` and `model` the first time.
/// The brief comes in pages, and each ends with the key to the next. The coordinator never calls this.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeatTake {
    /// The ticket in your prompt
    ticket: String,
    /// A name that no other reviewer has
    name: Option<String>,
    /// The model that you really are
    model: Option<String>,
    /// The key from the end of the page before. Leave it out for the first page
    page: Option<String>,
}

impl Call for SeatTake {
    fn call(self, repo: Repo) -> Result<Answer> {
        let reviewer = self.name.as_deref().zip(self.model.as_deref());
        // Page 1 has no key, so a model that asks for it by number means the start.
        let page = self.page.as_deref().filter(|page| *page != "1");
        let briefing = subject::seats(&repo).take(&self.ticket, reviewer, page)?;
        let images = briefing.images.iter().map(|view| (view.picture.name.clone(), view.picture.base64()));
        Ok(Answer::Brief(
            briefing.text_with(|key| {
                format!("call seat_take with ticket \"{}\" and page \"{key}\"", self.ticket)
            }),
            images.collect(),
        ))
    }
}

/// For a reviewer: hand in your answer. If it reports problems, mend them and call it again with the whole answer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeatSubmit {
    /// The ticket that you took
    ticket: String,
    /// One object that fits the schema in your brief, with the `code` from the brief's end
    #[schemars(with = "JsonObject")]
    answer: Value,
}

impl Call for SeatSubmit {
    fn call(self, repo: Repo) -> Result<Answer> {
        let answer = match self.answer {
            Value::String(text) => serde_json::from_str(&text)
                .context("the answer is not JSON; give it as an object, and submit it again")?,
            answer => answer,
        };
        let submitted = subject::seats(&repo).submit(&self.ticket, answer)?;
        match submitted.result {
            Handling::Stored => document(&submitted),
            Handling::NeedsRepair | Handling::Rejected => {
                bail!("{}{}\n", submitted.account(), wording::advice(&submitted.next[0]))
            }
        }
    }
}

/// For the coordinator: take an assignment back from a reviewer that stopped without answering, and offer it again.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SeatRelease {
    /// The ticket to void
    ticket: String,
}

impl Call for SeatRelease {
    fn call(self, repo: Repo) -> Result<Answer> {
        document(&subject::seats(&repo).release(&self.ticket)?)
    }
}
