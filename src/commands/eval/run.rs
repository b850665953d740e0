//! A measurement: every chosen arm on every draft, taken as far as it can go now.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};

use super::case::{self, Case, Draft, Twin};
use super::observation::{Arm, Observation, Verdict};
use super::results::{Key, Results, Stage, panel_name};
use super::score::{ArmScore, Marked, Scores, is_caught, totals};
use super::trial::{Reached, Reviewers, Trial};
use super::{adr, checkout, page};
use crate::base::word;
use crate::commands::config::Config;
use crate::commands::subject::Kind;
use crate::engine::{Outcome, Progress, delegation};
use crate::reviewers::Panel;

const OUTSIDE_REVIEWERS: &str = "outside reviewers";
const TO_DELEGATE: &str = "Start one fresh reviewer for each prompt, and tell it nothing else. When they are done, run this \
    command again, without --restart.";
const TO_RETRY: &str =
    "Mend what failed, and run this command again, without --restart. It asks only for what is missing.";
const TO_SEAT: &str =
    "That is the rules alone. To measure reviewers, add --model PROVIDER/NAME or --delegate.";

// The comments on fields are their flags' help.
#[derive(Debug, clap::Args)]
pub struct Measurement {
    /// A folder of cases with known answers [default: the built-in exam]
    folder: Option<PathBuf>,

    /// The model for every reviewer. Repeat it to name fallbacks
    #[arg(long = "model", value_name = "PROVIDER/NAME")]
    models: Vec<String>,

    /// Call no model: print a prompt for each reviewer. Run it again for the next ones
    #[arg(long, conflicts_with = "models")]
    delegate: bool,

    /// What to measure beside the rules [default: all]
    #[arg(long = "arm", value_name = "ARM", value_delimiter = ',')]
    arms: Vec<Arm>,

    /// Take the cases of one kind only
    #[arg(long)]
    subject: Option<Kind>,

    /// The cases to take [default: all]
    #[arg(long = "case", value_name = "NAME", value_delimiter = ',')]
    cases: Vec<String>,

    /// Measure those arms and cases afresh, instead of going on from earlier runs
    #[arg(long)]
    restart: bool,
}

impl Measurement {
    pub fn run(&self, config: &Config, progress: &dyn Progress, notice: &dyn Fn(&str)) -> Result<Scores> {
        let mut cases = case::load(self.folder.as_deref(), &self.cases)?;
        cases.retain(|case| self.subject.is_none_or(|subject| subject == case.subject));
        ensure!(!cases.is_empty(), "none of those cases has that subject; leave out --subject");
        let has_seats = self.has(Arm::One) || self.has(Arm::Panel);
        let panel_for = |subject, seats: &[&str]| {
            let is_wanted = has_seats && !self.delegate && cases.iter().any(|case| case.subject == subject);
            if is_wanted { Panel::new(&config.reviewers(), &self.models, seats) } else { Ok(None) }
        };
        let (panel, auditors) = (
            panel_for(Kind::Adr, &config.review.seat_names())?,
            panel_for(Kind::Change, &crate::change::SEATS)?,
        );
        let (seating, reviewers) = match panel_name(config, &self.models).filter(|_| has_seats) {
            _ if self.delegate => (Reviewers::Delegated, Some(OUTSIDE_REVIEWERS.to_owned())),
            None => (Reviewers::Nobody, None),
            name => {
                let (panel, tile_models) = (panel.as_ref(), self.tile_models(config));
                (Reviewers::Models { panel, auditors: auditors.as_ref(), tile_models, progress }, name)
            }
        };
        ensure!(
            reviewers.is_some() || self.arms.iter().all(|arm| *arm == Arm::Rules),
            "that arm needs reviewers; add --model PROVIDER/NAME or --delegate"
        );
        let mut results = reviewers.as_deref().map(Results::open).transpose()?;
        let (mut drafts, mut assignments) = (Vec::new(), Vec::new());
        for (case, draft) in cases.iter().flat_map(|case| case.drafts.iter().map(move |it| (case, it))) {
            let trial = |arm| Trial { case, draft, arm, folder: Path::new(""), seating, config };
            let by_rules = self.take(trial(Arm::Rules), results.as_mut(), notice)?.observation;
            drafts.push(Marked::new(case, draft, Arm::Rules, by_rules.clone(), &by_rules));
            for &arm in case
                .subject
                .arms()
                .iter()
                .filter(|arm| seating.has_reviewers_for(case.subject) && self.has(**arm))
            {
                let Reached { observation, open } = if needs_no_seat(case, draft, &by_rules) {
                    let observation = Observation { verdict: Some(Verdict::Stopped), ..by_rules.clone() };
                    Reached { observation, open: Vec::new() }
                } else if by_rules.verdict.is_none() {
                    Reached { observation: by_rules.clone(), open: Vec::new() }
                } else {
                    self.take(trial(arm), results.as_mut(), notice)?
                };
                drafts.push(Marked::new(case, draft, arm, observation, &by_rules));
                assignments.extend(open);
            }
        }
        // By the folders' random names, so that a prompt's place in the list tells nothing.
        assignments.sort_by(|one, other| one.prompt.cmp(&other.prompt));

        let is_complete = drafts.iter().all(|it| it.observation.verdict.is_some());
        let arms = totals(&drafts);
        if let Some((results, gist)) = results.as_mut().zip(gist(&arms)).filter(|_| is_complete) {
            results.note_score(gist)?;
        }
        let next = match seating {
            _ if !assignments.is_empty() => Some(TO_DELEGATE),
            _ if !is_complete => Some(TO_RETRY),
            Reviewers::Nobody => Some(TO_SEAT),
            _ => None,
        };
        let outcome = if is_complete { Outcome::Pass } else { Outcome::Incomplete };
        let next = Vec::from_iter(next);
        Ok(Scores { schema: "assize-eval/v1", outcome, reviewers, arms, drafts, assignments, next })
    }

    fn has(&self, arm: Arm) -> bool {
        self.arms.is_empty() || self.arms.contains(&arm)
    }

    fn tile_models<'b>(&'b self, config: &'b Config) -> &'b [String] {
        let configured = config.page.models.as_ref().or(config.models.default.as_ref());
        configured.filter(|_| self.models.is_empty()).map_or(&self.models, |it| it.names())
    }

    /// Begins a trial or goes on with it, unless the results have its result.
    fn take(&self, trial: Trial, results: Option<&mut Results>, notice: &dyn Fn(&str)) -> Result<Reached> {
        let Trial { case, draft, arm, seating, .. } = trial;
        let name = format!("{}, {}, {}", case.name, word(&draft.twin), word(&arm));
        let advance = |folder: &Path| {
            let reached = match case.subject {
                Kind::Adr => adr::advance(&Trial { folder, ..trial }),
                Kind::Page => page::advance(&Trial { folder, ..trial }),
                Kind::Change => super::change::advance(&Trial { folder, ..trial }),
            };
            reached.with_context(|| format!("cannot review {name}"))
        };
        let Some(results) = results else { return advance(checkout::lay_out(&trial)?.path()) };

        let key = Key { draft: draft.digest.clone(), arm };
        let (folder, mut seconds) = match results.stage(&key) {
            Stage::Finished(observation) if !self.restart => {
                return Ok(Reached { observation, open: Vec::new() });
            }
            Stage::Begun { folder, seconds } if !self.restart && checkout::is_intact(&folder) => {
                (folder, seconds)
            }
            stage => {
                if let Stage::Begun { folder, .. } = stage {
                    notice(&format!("{name}: starting afresh, without the answers in {}", folder.display()));
                    checkout::remove(&folder);
                }
                (checkout::lay_out(&trial)?.keep(), 0.0)
            }
        };
        results.note(&key, Stage::Begun { folder: folder.clone(), seconds })?;
        let is_calling = arm != Arm::Rules && matches!(seating, Reviewers::Models { .. });
        if is_calling {
            notice(&name);
        }
        let started = Instant::now();
        let mut reached = advance(&folder)?;
        if is_calling {
            seconds += started.elapsed().as_millis() as f64 / 1e3;
        }
        let ((answers, time), cost) = (delegation::work_done(&folder), &mut reached.observation.cost);
        (cost.calls, cost.seconds) = (cost.calls.max(answers), seconds + time.as_secs_f64());
        let log = reached.observation.log.take().map(|log| folder.join(log));
        if reached.observation.verdict.is_none() {
            results.note(&key, Stage::Begun { folder, seconds })?;
            return Ok(reached);
        }
        reached.observation.log = log.map(|log| keep(&log, results.log_file())).transpose()?;
        results.note(&key, Stage::Finished(reached.observation.clone()))?;
        checkout::remove(&folder);
        Ok(reached)
    }
}

/// Reviewers can add nothing to an ADR whose flaws the rules all catch. On a page they can dismiss a check's hit.
fn needs_no_seat(case: &Case, draft: &Draft, by_rules: &Observation) -> bool {
    (case.subject, draft.twin) == (Kind::Adr, Twin::Flawed)
        && case.flaws.iter().all(|flaw| is_caught(flaw, draft, by_rules))
}

fn keep(log: &Path, copy: PathBuf) -> Result<String> {
    fs::copy(log, &copy).with_context(|| format!("cannot write {}", copy.display()))?;
    Ok(copy.to_string_lossy().into_owned())
}

/// For `doctor`. `None` unless the panel had something to judge.
fn gist(arms: &[ArmScore]) -> Option<String> {
    let panels = || arms.iter().filter(|it| it.arm == Arm::Panel);
    let sum = |of: fn(&ArmScore) -> u32| panels().map(of).sum::<u32>();
    let (flaws, sound) = (sum(|it| it.caught_by_judgement.of), sum(|it| it.false_blocks.of));
    let (caught, blocked) = (sum(|it| it.caught_by_judgement.count), sum(|it| it.false_blocks.count));
    (flaws > 0).then(|| {
        format!("it caught {caught} of {flaws} flaws that need judgement, and blocked {blocked} of {sound} sound drafts")
    })
}
