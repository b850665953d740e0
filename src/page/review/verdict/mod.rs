//! The verdict on a pack, computed from its journal and the policy alone.

mod coverage;
mod standing;

use serde::Serialize;

pub use self::coverage::{Covered, objection};
pub use self::standing::{Listed, State, cited, is_copy, is_reserved, observations};
use super::declared::Declared;
use super::event::{Seat, TileReport};
use super::history::History;
use super::share;
use super::subject::{Source, Subject};
use crate::engine::models::SHRINKING;
use crate::engine::{Assurance, Outcome, Policy, TileModels, Usage};
use crate::page::harnery::critique;
use crate::page::tiling;

/// A journal's history under a policy.
pub struct Evidence<'a> {
    pub subject: &'a Subject,
    pub declared: &'a Declared,
    pub history: &'a History,
    pub policy: &'a Policy,
}

impl<'a> Evidence<'a> {
    pub fn of(history: &'a History, policy: &'a Policy) -> Self {
        Self { subject: &history.subject, declared: &history.declared, history, policy }
    }
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Verdict {
    pub schema: &'static str,
    pub outcome: Outcome,
    /// The weakest evidence for any covered tile.
    pub assurance: Assurance,
    /// The least assurance that counts.
    pub min_assurance: Assurance,
    /// The page.
    pub target: String,
    /// Its path, if it is a page of a site.
    pub page: Option<String>,
    /// What it was compared with. Only the tiles that differ from that are primary.
    pub base: Option<String>,
    /// All of its tiles, primary or not.
    pub tiles_total: usize,
    #[serde(flatten)]
    pub counts: Counts,
    /// From 0 to 1, by area.
    pub share_reviewed: f64,
    pub findings: Vec<Listed>,
    /// Why the evidence is not enough.
    pub missing: Vec<String>,
    /// What else to know.
    pub warnings: Vec<String>,
    /// The models that may review, in their order of preference.
    pub models: TileModels,
    /// Whether policy chose those.
    pub models_replaced_by_policy: bool,
    /// Those that come before a model that reviewed.
    pub passed_over: Vec<PassedOver>,
    /// One for each tile that is covered.
    pub reviews: Vec<Covered>,
    /// How many viewing codes came back right. A reviewer reads one from each tile, to show that it was opened.
    pub codes_read: usize,
    pub codes_misread: usize,
    pub usage: Usage,
    #[serde(skip)]
    pub needs_capture: bool,
    #[serde(skip)]
    pub needs_judge: bool,
    /// Whether a reviewer has tried a tile that is still uncovered.
    #[serde(skip)]
    pub has_discounted: bool,
    /// Whether the models that were asked gave no answer to an assignment that is still open.
    #[serde(skip)]
    pub has_unanswered: bool,
}

/// The fields of `harnery-page-review-verdict/v2`. The checks' hits count among the machine's high findings.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Counts {
    /// The judge's outcome, or `skipped`. The fields from here to `reviewed_at` are those of Harnery's verdict.
    pub machine_outcome: String,
    /// The review's outcome, or `skipped`.
    pub reviewed_outcome: String,
    /// High and critical findings of the checks and the judge. The next three count them by state.
    pub high_total: usize,
    pub high_confirmed: usize,
    pub high_dismissed: usize,
    pub high_open: usize,
    /// High and critical findings of reviewers that stand.
    pub reviewer_high: usize,
    pub dispositions_applied: usize,
    /// Those that name no finding.
    pub unmatched_dispositions: Vec<String>,
    /// A primary tile is one that must be reviewed.
    pub primary_tiles_total: usize,
    pub primary_tiles_reviewed: usize,
    pub uncovered_primary_tiles: Vec<String>,
    pub reviewed_at: Option<String>,
}

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PassedOver {
    pub model: String,
    /// Null if none was given.
    pub reason: Option<String>,
}

impl Evidence<'_> {
    pub fn verdict(&self) -> Verdict {
        let Self { subject, history, policy, .. } = *self;
        let coverage = self.coverage();
        let (findings, reviews) = (self.listed(), coverage.covered);
        let mut uncovered: Vec<_> = coverage.uncovered.iter().map(|tile| tile.name.clone()).collect();
        uncovered.sort();

        let mut missing = self.gaps();
        let needs_capture = !missing.is_empty();
        missing
            .extend(subject.half_judged.iter().map(|it| format!("{it}: the judge has not seen every tile")));
        // Once reviewers are at work, the checks alone are not the verdict, whatever the minimum.
        let checks_suffice =
            policy.min_assurance == Assurance::Checks && subject.is_ours && history.assigned == 0;
        let has_discounted = !coverage.discounted.is_empty();
        let primary = subject.tiles.iter().filter(|tile| tile.is_primary).count();
        if !uncovered.is_empty() && !checks_suffice {
            missing.push(format!("{} of {primary} tiles still need a review", uncovered.len()));
            missing.extend(coverage.discounted);
        }
        let is_unjudged = !subject.is_ours && subject.machine_outcome == critique::SKIPPED;
        let (outcome, reviewed_outcome) = match findings.iter().any(Listed::stands) {
            true => (Outcome::Fail, "fail"),
            false if !missing.is_empty() => (Outcome::Incomplete, "incomplete"),
            false if is_unjudged => (Outcome::Incomplete, critique::SKIPPED),
            false => (Outcome::Pass, "pass"),
        };
        if is_unjudged {
            missing.push("neither Assize's checks nor a judge has run on this pack".into());
        }

        let has_failed_call = findings.iter().any(|finding| finding.category == critique::PROVIDER_ERROR);
        let weakest = reviews.iter().map(|review| review.assurance).min();
        // Assize itself has found every pixel to be the base's.
        let weakest = weakest.or((subject.change.is_some() && primary == 0).then_some(Assurance::Direct));
        let rests_on_checks = checks_suffice && !uncovered.is_empty();
        Verdict {
            schema: "assize-page-verdict/v1",
            outcome,
            assurance: weakest.filter(|_| !rests_on_checks).unwrap_or(Assurance::Checks),
            min_assurance: policy.min_assurance,
            target: crate::base::secrets::address::mask_addresses(&subject.target),
            page: subject.site.as_ref().map(|page| page.path.clone()),
            base: subject.change.as_ref().map(|change| change.base.clone()),
            tiles_total: subject.tiles.len(),
            counts: self.counts(&findings, reviewed_outcome, primary, uncovered),
            share_reviewed: share::of(subject, &coverage.seen),
            findings,
            missing,
            warnings: subject.warnings.iter().cloned().chain(self.scaling(&reviews)).collect(),
            models: policy.tile_models.clone(),
            models_replaced_by_policy: policy.tile_models.is_replaced(),
            passed_over: self.passed_over(&reviews),
            reviews,
            codes_read: history.codes_read,
            codes_misread: history.misread.len(),
            usage: history.usage,
            needs_capture,
            has_discounted,
            has_unanswered: !history.failures.is_empty(),
            needs_judge: is_unjudged || has_failed_call || !subject.half_judged.is_empty(),
        }
    }

    /// The reports from this seat whose reviewer policy accepts.
    pub fn counting(&self, seat: Seat) -> impl Iterator<Item = &TileReport> {
        let counts =
            move |look: &&TileReport| look.seat == seat && self.objection_to(&look.reviewer).is_none();
        self.history.looks.iter().filter(counts)
    }

    /// What no reviewer can make up for.
    fn gaps(&self) -> Vec<String> {
        let Self { subject, declared, history, .. } = *self;
        let stated = declared.machine_evidence_digest.as_ref();
        let faults = [
            (
                !subject.tiles.iter().any(|tile| tile.is_primary || subject.change.is_some()),
                "the pack has no tile to review",
            ),
            (declared.target != subject.target, "findings.json is about another target"),
            (
                stated.is_some() && stated != subject.machine_digest.as_ref(),
                "findings.json is about another run of the judge",
            ),
            (
                history.capture.as_ref().is_some_and(|capture| *capture != subject.capture),
                "the pack's tiles or checks have changed since its review began",
            ),
        ];
        let faults = faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1.to_owned());
        subject.gaps.iter().cloned().chain(faults).collect()
    }

    fn counts(&self, listed: &[Listed], outcome: &str, primary: usize, uncovered: Vec<String>) -> Counts {
        let serious = || listed.iter().filter(|finding| finding.severity.is_serious());
        let machine =
            || serious().filter(|finding| finding.source != Source::Reviewer && finding.id.is_some());
        let machine_in = |states: &[State]| machine().filter(|it| states.contains(&it.state)).count();
        let (applied, unmatched): (Vec<_>, Vec<_>) = (self.declared.dispositions.iter())
            .map(|disposition| disposition.target.clone())
            .partition(|target| self.subject.points.iter().any(|point| point.name.as_ref() == Some(target)));
        Counts {
            machine_outcome: self.subject.machine_outcome.clone(),
            reviewed_outcome: outcome.to_owned(),
            high_total: machine().count(),
            high_confirmed: machine_in(&[State::Confirmed]),
            high_dismissed: machine_in(&[State::Dismissed, State::Waived, State::Known]),
            high_open: machine_in(&[State::Open]),
            reviewer_high: serious().filter(|it| it.source == Source::Reviewer && it.stands()).count(),
            dispositions_applied: applied.len(),
            unmatched_dispositions: unmatched,
            primary_tiles_total: primary,
            primary_tiles_reviewed: primary - uncovered.len(),
            uncovered_primary_tiles: uncovered,
            reviewed_at: self.declared.reviewed_at.clone(),
        }
    }

    /// Each model that comes before one that reviewed this pack.
    fn passed_over(&self, reviews: &[Covered]) -> Vec<PassedOver> {
        let models = &self.policy.tile_models;
        let ranks =
            reviews.iter().filter(|it| !it.is_from_earlier_run).filter_map(|it| models.rank(&it.model));
        let why = |model: &String| PassedOver {
            model: model.clone(),
            reason: self.history.passed_over.get(model).cloned(),
        };
        models.names().iter().take(ranks.max().unwrap_or(0)).map(why).collect()
    }

    fn scaling(&self, reviews: &[Covered]) -> Option<String> {
        let was_shrunk = |review: &&Covered| {
            let strip = if review.assurance > Assurance::Attested { tiling::CODE_STRIP_HEIGHT } else { 0 };
            let is_large = !tiling::fits(review.rect.width, review.rect.height.saturating_add(strip));
            is_large && !review.in_parts && TileModels::shrinks(&review.model)
        };
        let names: Vec<_> = reviews.iter().filter(was_shrunk).map(|review| review.tile.as_str()).collect();
        (!names.is_empty()).then(|| format!("too large to reach {SHRINKING} unscaled: {}", names.join(", ")))
    }
}
