//! Where each finding stands. Anyone's word makes a defect stand; only a word that counts sets one aside.

use std::collections::{HashMap, HashSet};

use serde::Serialize;
use serde_json::json;

use super::Evidence;
use crate::base::{Digest, word};
use crate::engine::{Assurance, Finding, Location, Reviewer, Waiver, is_same_name};
use crate::page::geometry::Rect;
use crate::page::harnery::critique::PROVIDER_ERROR;
use crate::page::review::declared::{Added, Disposed, Disposition, Severity};
use crate::page::review::event::{Defect, Observation, Ruling, Seat, TileReport};
use crate::page::review::history::History;
use crate::page::review::subject::{Point, Source, Subject, Tile};
use crate::page::review::waiver;

const WCAG_CHECKS: [&str; 2] = ["contrast", "target"];
const CARRIED: &str = "it was found on the same pixels before";

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum State {
    /// Nobody has ruled on it.
    Open,
    Confirmed,
    /// A finding of a check or the judge that is no defect.
    Dismissed,
    /// A reviewer's finding that a second reviewer holds to be no defect.
    Overturned,
    Waived,
    /// The base has it too.
    Known,
}

/// Its `severity`, `category` and `observation` have the names that Harnery uses, and so differ from an ADR's
/// `priority` and `message`.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "PageFinding"))]
pub struct Listed {
    /// What `disposition` and `waive` call it. A failed gate of Harnery's has none.
    pub id: Option<String>,
    pub source: Source,
    pub severity: Severity,
    pub category: String,
    pub observation: String,
    pub recommendation: Option<String>,
    pub context: String,
    pub tiles: Vec<String>,
    /// In the first of the tiles.
    pub rect: Option<Rect>,
    /// The narrowest and the widest window in which it shows, if it shows only in some.
    pub widths: Option<[i32; 2]>,
    pub selector: Option<String>,
    /// The same for findings that one change would mend.
    pub cause: Option<String>,
    /// The reviewer who found it.
    pub reviewer: Option<String>,
    pub state: State,
    /// Who decided that state, and why.
    pub by: Option<String>,
    pub reason: Option<String>,
    #[serde(skip)]
    pub key: Digest,
    /// What a waiver of it names. For a hit on a site that is its words, so that it holds wherever they move.
    #[serde(skip)]
    pub waiver_key: Digest,
    /// The pixels on which a reviewer can rule on it.
    #[serde(skip)]
    pub pixels: Option<Digest>,
}

impl Listed {
    /// Whether a reviewer's ruling could still set it aside.
    pub fn awaits_ruling(&self) -> bool {
        self.stands() && self.state == State::Open && self.pixels.is_some()
    }

    pub fn as_finding<'a>(&'a self, address: &'a str) -> Finding<'a> {
        let by = self.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        // A second reviewer who agrees only says the observation again.
        let is_echo = self.state == State::Confirmed && self.source == Source::Reviewer && self.by.is_some();
        let reason =
            self.reason.as_ref().filter(|_| !is_echo).map(|reason| format!(": {reason}")).unwrap_or_default();
        Finding {
            id: self.id.as_deref().unwrap_or_default(),
            rule: &self.category,
            priority: self.severity.priority(),
            severity: self.severity.name(),
            message: &self.observation,
            fix: self.recommendation.as_deref(),
            question: None,
            notes: Vec::from_iter(
                (self.state != State::Open).then(|| format!("{}{by}{reason}", word(&self.state))),
            ),
            location: Location::Image {
                address,
                image: self.tiles.first().unwrap_or(&self.context),
                found_by: self.reviewer.clone().unwrap_or_else(|| word(&self.source)),
            },
        }
    }

    /// Whether it makes the page fail.
    pub fn stands(&self) -> bool {
        self.severity.is_serious() && matches!(self.state, State::Open | State::Confirmed)
    }
}

struct Decision<'a>(State, Option<&'a str>, Option<&'a str>);

/// The rulings on each point.
type Rulings<'a> = HashMap<&'a Digest, Vec<(&'a TileReport, &'a Ruling)>>;

/// The reviewers' own findings, each once, with their ids.
pub fn observations(history: &History) -> impl Iterator<Item = (String, &TileReport, &Observation)> {
    let mut seen = HashSet::new();
    let all = history.looks.iter().flat_map(|look| look.findings.iter().map(move |finding| (look, finding)));
    let distinct = all.filter(move |(_, finding)| seen.insert(&finding.key));
    distinct.zip(1..).map(|((look, finding), number)| (format!("R{number:03}"), look, finding))
}

/// The ids of reviewers' findings, and of those carried over from other packs.
pub fn is_reserved(id: &str) -> bool {
    id.strip_prefix(['R', 'C']).is_some_and(|number| number.parse::<u32>().is_ok())
}

/// Whether an entry in `findings.json` only repeats the history.
pub fn is_copy(finding: &Added, history: &History) -> bool {
    let mut observed = history.looks.iter().flat_map(|look| &look.findings);
    is_reserved(&finding.id)
        && observed.any(|it| it.observation == finding.observation && it.severity == finding.severity)
}

/// The tiles that an entry in `findings.json` is about, and its key.
pub fn cited<'a>(subject: &'a Subject, finding: &Added) -> (Vec<&'a Tile>, Digest) {
    let is_cited = |tile: &&Tile| {
        let names =
            |it: &String| [&tile.name, &tile.file].contains(&it) || tile.name.ends_with(&format!("/{it}"));
        tile.context == finding.context_id && finding.evidence.iter().any(names)
    };
    let tiles: Vec<&Tile> = subject.tiles.iter().filter(is_cited).collect();
    let pixels: Vec<_> = tiles.iter().map(|tile| &tile.pixels).collect();
    let key = Digest::of(json!([pixels, finding.id, finding.observation]).to_string());
    (tiles, key)
}

impl Evidence<'_> {
    pub fn listed(&self) -> Vec<Listed> {
        let mut rulings = Rulings::new();
        for look in &self.history.looks {
            look.rulings.iter().for_each(|it| rulings.entry(&it.point).or_default().push((look, it)));
        }
        // Nobody would otherwise learn of a doubt about a width that no context has.
        let is_listed = |point: &&Point| point.source != Source::Question || point.traits.widths.is_some();
        let points = self.subject.points.iter().filter(is_listed);
        let mut listed: Vec<_> = points.map(|point| self.of_point(point, &rulings)).collect();
        listed.extend(
            observations(self.history)
                .filter_map(|(id, look, it)| self.of_observation(&id, look, it, &rulings)),
        );
        let added = self.declared.findings.iter().filter(|finding| !is_copy(finding, self.history));
        listed.extend(added.map(|finding| self.of_added(finding)));
        let mut known: HashSet<Digest> = listed.iter().map(|finding| finding.key.clone()).collect();
        let carried = self.history.defects.iter().filter(|defect| known.insert(defect.finding.key.clone()));
        listed.extend(carried.zip(1..).filter_map(|(Defect { pixels, by, finding }, number)| {
            let listed = self.seen_on(pixels, &format!("C{number:03}"), finding)?;
            Some(Listed {
                reviewer: by.clone(),
                reason: Some(CARRIED.into()),
                state: State::Confirmed,
                ..listed
            })
        }));
        let waivers = self.waivers();
        for finding in listed.iter_mut().filter(|it| matches!(it.state, State::Open | State::Confirmed)) {
            if self.is_known(finding) {
                (finding.state, finding.by, finding.reason) = (State::Known, None, None);
            } else if let Some(waiver) = waivers.get(&finding.waiver_key).filter(|_| finding.stands()) {
                (finding.state, finding.by, finding.reason) =
                    (State::Waived, Some(waiver.by.clone()), Some(waiver.why.clone()));
            }
        }
        listed
    }

    /// On a site only the repository's count, since only those reach the gate.
    pub fn waivers(&self) -> HashMap<Digest, Waiver> {
        let history = self.history;
        waiver::granted(
            if self.subject.site.is_some() { &history.site_waivers } else { &history.waivers },
            self.policy,
        )
    }

    fn is_known(&self, finding: &Listed) -> bool {
        let Some(change) = &self.subject.change else { return false };
        match finding.source {
            Source::Check | Source::Question => change.known.contains(&finding.key),
            Source::Judge | Source::Reviewer => {
                !finding.tiles.is_empty() && finding.tiles.iter().all(|tile| change.of(tile).is_none())
            }
        }
    }

    pub fn severity_of(&self, point: &Point) -> Severity {
        match point.source {
            Source::Question => Severity::Low,
            Source::Check if self.policy.wcag.is_some() && WCAG_CHECKS.contains(&&*point.category) => {
                Severity::High
            }
            _ => point.severity,
        }
    }

    fn of_point(&self, point: &Point, rulings: &Rulings) -> Listed {
        let Decision(state, by, reason) = self.decide(point, rulings);
        let tile = point.tile.and_then(|index| self.subject.tiles.get(index));
        Listed {
            id: point.name.clone(),
            source: point.source,
            severity: self.severity_of(point),
            category: point.category.clone(),
            observation: point.in_words(),
            recommendation: None,
            context: point.context.clone(),
            tiles: point.shown_in.clone(),
            rect: point.rect,
            widths: point.traits.widths,
            selector: point.selector.clone(),
            cause: point.traits.cause.clone(),
            reviewer: None,
            state,
            by: by.map(str::to_owned),
            reason: reason.map(str::to_owned),
            key: point.key.clone(),
            waiver_key: match &self.subject.site {
                Some(page) if point.source == Source::Check => {
                    Digest::of(json!([page.path, point.category, point.text]).to_string())
                }
                _ => point.key.clone(),
            },
            pixels: tile.filter(|_| point.category != PROVIDER_ERROR).map(|tile| tile.pixels.clone()),
        }
    }

    fn decide<'a>(&'a self, point: &Point, rulings: &Rulings<'a>) -> Decision<'a> {
        let disposed =
            || self.declared.dispositions.iter().filter(|it| Some(&it.target) == point.name.as_ref());
        let by_disposition =
            |state, it: &'a Disposition| Decision(state, it.by.as_deref(), it.note.as_deref());
        let confirmed =
            disposed().find(|it| it.disposition == Disposed::Confirmed || point.category == PROVIDER_ERROR);
        let ruled = self.ruled(&point.key, rulings, State::Dismissed, |look| look.seat == Seat::Tiles);
        match (confirmed, ruled) {
            (Some(disposition), _) => by_disposition(State::Confirmed, disposition),
            (None, Some(decision)) => decision,
            (None, None) => match self.dismissal(point) {
                Some(disposition) => by_disposition(State::Dismissed, disposition),
                None => Decision(State::Open, None, None),
            },
        }
    }

    /// The disposition that sets a point aside until a reviewer rules on it.
    pub fn dismissal(&self, point: &Point) -> Option<&Disposition> {
        self.declared.dispositions.iter().find(|it| {
            Some(&it.target) == point.name.as_ref()
                && it.disposition != Disposed::Confirmed
                && self.objection_to_dismissal(point, it).is_none()
        })
    }

    /// Confirmed if any reviewer says so, or else `set_aside` if one that counts and `may_rule` says that.
    fn ruled<'a>(
        &self,
        key: &Digest,
        rulings: &Rulings<'a>,
        set_aside: State,
        may_rule: impl Fn(&TileReport) -> bool,
    ) -> Option<Decision<'a>> {
        let rulings = rulings.get(key)?;
        let counts = |look: &TileReport| may_rule(look) && self.objection_to(&look.reviewer).is_none();
        let (look, ruling) = rulings
            .iter()
            .find(|(_, it)| it.is_defect)
            .or_else(|| rulings.iter().find(|(look, _)| counts(look)))?;
        let state = if ruling.is_defect { State::Confirmed } else { set_aside };
        Some(Decision(state, Some(&look.reviewer.name), Some(&ruling.reason)))
    }

    /// Why a disposition other than `confirmed` does not set this point aside.
    pub fn objection_to_dismissal(&self, point: &Point, disposition: &Disposition) -> Option<&'static str> {
        let has_reason = disposition.note.as_deref().is_some_and(|note| !note.trim().is_empty());
        let is_duplicate = disposition.disposition == Disposed::DuplicateOfGate;
        let is_its_gate = |gate: &Point| {
            let is_there =
                gate.shown_in.is_empty() || point.shown_in.iter().any(|it| gate.shown_in.contains(it));
            gate.source == Source::Check && gate.context == point.context && is_there
        };
        match point.source {
            _ if point.category == PROVIDER_ERROR => Some("the judge failed on that tile; run `judge` again"),
            Source::Check if is_duplicate || !has_reason => Some(
                "to dismiss a check's hit, call it not-a-defect or artifact and give the reason with --note",
            ),
            _ if is_duplicate && !self.subject.points.iter().any(is_its_gate) => {
                Some("no gate failed in that tile, so it is the duplicate of none")
            }
            _ => None,
        }
    }

    fn of_observation(
        &self,
        id: &str,
        look: &TileReport,
        observed: &Observation,
        rulings: &Rulings,
    ) -> Option<Listed> {
        let has_found = |look: &&TileReport| look.findings.iter().any(|it| it.key == observed.key);
        let is_second = |other: &TileReport| {
            let mut finders = self.history.looks.iter().filter(has_found);
            other.seat == Seat::SecondLook
                && finders.all(|finder| is_other(&other.reviewer, &finder.reviewer))
        };
        let decision = self.ruled(&observed.key, rulings, State::Overturned, is_second);
        let Decision(state, by, reason) = decision.unwrap_or(Decision(State::Open, None, None));
        // It may be a check's question that the reviewer upheld.
        let upheld = look.rulings.iter().find(|it| it.is_defect && it.reason == observed.observation);
        let asked = upheld.and_then(|ruling| self.subject.points.iter().find(|it| it.key == ruling.point));
        Some(Listed {
            widths: asked.and_then(|point| point.traits.widths),
            reviewer: Some(look.reviewer.name.clone()),
            state,
            by: by.map(str::to_owned),
            reason: reason.map(str::to_owned),
            ..self.seen_on(&look.pixels, id, observed)?
        })
    }

    /// `None` if no tile has those pixels any more.
    fn seen_on(&self, pixels: &Digest, id: &str, observed: &Observation) -> Option<Listed> {
        let tiles: Vec<&Tile> = self.subject.tiles.iter().filter(|tile| tile.pixels == *pixels).collect();
        Some(Listed {
            id: Some(id.to_owned()),
            source: Source::Reviewer,
            severity: observed.severity,
            category: observed.category.to_string(),
            observation: observed.observation.clone(),
            recommendation: observed.recommendation.clone(),
            context: tiles.first()?.context.clone(),
            tiles: tiles.iter().map(|tile| tile.name.clone()).collect(),
            rect: observed.rect,
            widths: None,
            selector: None,
            cause: None,
            reviewer: None,
            state: State::Open,
            by: None,
            reason: None,
            key: observed.key.clone(),
            waiver_key: observed.key.clone(),
            pixels: Some(pixels.clone()),
        })
    }

    /// One from `findings add`. Nothing says whose it is, so no second reviewer is known to be another.
    fn of_added(&self, finding: &Added) -> Listed {
        let (tiles, key) = cited(self.subject, finding);
        Listed {
            id: Some(finding.id.clone()),
            source: Source::Reviewer,
            severity: finding.severity,
            category: finding.category.to_string(),
            observation: finding.observation.clone(),
            recommendation: finding.recommendation.clone(),
            context: finding.context_id.clone(),
            tiles: tiles.iter().map(|tile| tile.name.clone()).collect(),
            rect: None,
            widths: None,
            selector: None,
            cause: None,
            reviewer: None,
            state: State::Open,
            by: None,
            reason: None,
            waiver_key: key.clone(),
            key,
            pixels: None,
        }
    }
}

/// Each call that Assize makes has a fresh context, whatever the model.
fn is_other(one: &Reviewer, other: &Reviewer) -> bool {
    one.assurance == Assurance::Direct || !is_same_name(&one.name, &other.name)
}
