//! The record of a site's review: for each page the facts that the gate needs, and no image. This is a stored format.

use std::collections::{BTreeMap, HashSet};

use anyhow::Result;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::base::{Digest, Repo, file_name};
use crate::engine::{Assurance, Breach, Entry, Record, Recorded, Replay, Subject};
use crate::page::PageConfig;
use crate::page::review::declared::Severity;
use crate::page::review::event::{self, Seat};
use crate::page::review::{Listed, Memory, Session, Source, State};

/// Starts the name of each record in the site's folder of records.
pub const FILE_PREFIX: &str = "record";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Event {
    Opened(Opening),
    Reviewed(PageReview),
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Opening {
    pub sources: Digest,
    pub settings: Digest,
    /// Without one, every tile was primary.
    pub base: Option<Base>,
    pub purpose: String,
    /// Which of how many.
    pub shard: (usize, usize),
    /// Those of all shards.
    pub pages: Vec<String>,
    /// Those that the settings list and that the change takes away.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub removed: Vec<String>,
    /// They quote this machine's programs, so a committed record has none.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Base {
    /// For people.
    pub name: String,
    /// `None` for a deployed site.
    pub sources: Option<Digest>,
    /// One that has those sources.
    pub commit: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct PageReview {
    pub path: String,
    /// Of its tiles, hits and changes, as its pack's journal has it.
    pub capture: Digest,
    pub tiles: usize,
    pub primary: usize,
    pub missing: Vec<String>,
    pub assurance: Assurance,
    /// Each name, with its model.
    pub reviewers: BTreeMap<String, String>,
    /// The serious ones that only a waiver sets aside.
    pub findings: Vec<Defect>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Defect {
    /// What a waiver of it names.
    pub key: Digest,
    pub severity: Severity,
    pub observation: String,
    /// For a reviewer's finding that a second look confirmed: the pixels on which it stands, on any machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seen: Option<event::Defect>,
}

#[derive(Debug, Clone, Default)]
pub struct SiteReview {
    pub opening: Opening,
    pub pages: Vec<PageReview>,
}

impl Replay for SiteReview {
    type Event = Event;

    fn apply(&mut self, event: &Event) -> Result<(), Breach> {
        match event {
            Event::Opened(opening) if self.opening.pages.is_empty() => self.opening = opening.clone(),
            Event::Opened(_) => return Err(Breach("the review was opened twice".into())),
            Event::Reviewed(page) if self.opening.pages.contains(&page.path) => self.pages.push(page.clone()),
            Event::Reviewed(page) => return Err(Breach(format!("{} is no page of the site", page.path))),
        }
        Ok(())
    }
}

impl Recorded for SiteReview {
    const FORMAT: &'static str = "urn:assize:site-review:v1";
    const FILES: &'static str = "record*.json";

    fn subjects(&self) -> Vec<Subject> {
        vec![Subject::new("sources", &self.opening.sources)]
    }
}

impl SiteReview {
    pub fn journal(&self) -> Vec<Entry<Event>> {
        let at = jiff::Timestamp::from_second(jiff::Timestamp::now().as_second()).unwrap_or_default();
        let pages = self.pages.iter().cloned().map(Event::Reviewed);
        let events = [Event::Opened(self.opening.clone())].into_iter().chain(pages);
        events.map(|event| Entry { at, event }).collect()
    }
}

impl Opening {
    /// A pack counts only in a run with the same.
    pub fn terms(&self) -> Digest {
        Digest::of(json!([self.sources, self.settings, self.base, self.shard]).to_string())
    }

    /// The pages of this shard.
    pub fn own_pages(&self) -> impl Iterator<Item = &String> {
        self.pages.iter().skip(self.shard.0.saturating_sub(1)).step_by(self.shard.1.max(1))
    }
}

impl PageReview {
    pub fn of(session: &Session) -> Option<Self> {
        let (evidence, verdict) = (session.evidence(), session.verdict());
        let is_defect = |it: &&Listed| it.stands() || it.state == State::Waived;
        let seen = |it: &Listed| {
            let is_settled = it.source == Source::Reviewer && it.state != State::Open;
            let pixels = it.pixels.clone().filter(|_| is_settled)?;
            let reported = evidence.history.looks.iter().flat_map(|look| &look.findings);
            let mut all = reported.chain(evidence.history.defects.iter().map(|defect| &defect.finding));
            Some(event::Defect {
                pixels,
                by: it.reviewer.clone(),
                finding: all.find(|other| other.key == it.key)?.clone(),
            })
        };
        let mut findings = Vec::new();
        for it in verdict.findings.iter().filter(is_defect) {
            let defect = Defect {
                key: it.waiver_key.clone(),
                severity: it.severity,
                observation: it.observation.clone(),
                seen: seen(it),
            };
            findings.extend(findings.iter().all(|other: &Defect| other.key != defect.key).then_some(defect));
        }
        let ruling = Seat::ALL.into_iter().flat_map(|seat| evidence.counting(seat)).map(|it| &it.reviewer);
        let ruling = ruling.map(|it| (it.name.clone(), it.model.clone().unwrap_or_default(), it.assurance));
        let covering = verdict.reviews.iter().map(|it| (it.reviewer.clone(), it.model.clone(), it.assurance));
        let reviewers: Vec<_> = ruling.chain(covering).collect();
        Some(Self {
            path: verdict.page.clone()?,
            capture: evidence.subject.capture.clone(),
            tiles: verdict.tiles_total,
            primary: verdict.counts.primary_tiles_total,
            assurance: reviewers.iter().map(|it| it.2).fold(verdict.assurance, Ord::min),
            reviewers: reviewers.into_iter().map(|(name, model, _)| (name, model)).collect(),
            missing: verdict.missing,
            findings,
        })
    }
}

/// Has this machine remember what the present and the recent records found, so that a retry elsewhere buys no pass.
pub fn recall(repo: &Repo, config: &PageConfig) -> Result<()> {
    const VERSIONS: usize = 10;
    let is_record =
        |path: &&String| path.starts_with(&config.records) && file_name(path).starts_with(FILE_PREFIX);
    let present =
        repo.files().iter().filter(is_record).filter_map(|path| std::fs::read(repo.root().join(path)).ok());
    let whole = format!("{}/{FILE_PREFIX}.json", config.records);
    let policy = config.policy.for_site();
    // A merge repeats a record.
    let mut seen = HashSet::new();
    let files = present.chain(repo.versions(&whole).filter(|it| seen.insert(Digest::of(it))).take(VERSIONS));
    let records = files.filter_map(|file| Record::<SiteReview>::verify(&file, &policy).ok());
    let mut defects =
        records.flat_map(|it| it.state.pages).flat_map(|page| page.findings).filter_map(|it| it.seen);
    let memory = Memory::of(repo, config);
    defects.try_for_each(|defect| memory.keep_defect(defect))
}
