//! A measurement: every chosen arm on every draft, taken as far as it can go now.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::{Context as _, Result, ensure};

use super::case::{self, Case, Draft, Subject, Twin};
use super::ledger::{Key, Ledger, Stage, panel_name};
use super::reading::{Arm, Reading, Verdict};
use super::score::{ArmScore, Marked, Scores, is_caught, totals};
use super::sitting::{Seating, Sitting, Step};
use super::{adr, checkout, page};
use crate::config::{Config, FILE};
use crate::debate::GENERALIST;
use crate::delegation;
use crate::evidence::Outcome;
use crate::report::word;
use crate::reviewers::{Panel, Progress};

const OUTSIDE_REVIEWERS: &str = "outside reviewers";
const TO_DELEGATE: &str = "Start one fresh reviewer for each prompt, and tell it nothing else. When they are done, run this \
    command again, without --restart.";
const TO_RETRY: &str =
    "Mend what failed, and run this command again, without --restart. It asks only for what is missing.";
const TO_SEAT: &str =
    "That is the rules alone. To measure reviewers, add --model PROVIDER/NAME or --delegate.";

pub struct Measurement<'a> {
    /// `None` for the built-in exam.
    pub folder: Option<&'a Path>,
    /// The cases and the arms to take. Empty for all.
    pub cases: &'a [String],
    pub arms: &'a [Arm],
    pub subject: Option<Subject>,
    pub models: &'a [String],
    pub delegate: bool,
    pub restart: bool,
    pub progress: &'a dyn Progress,
    pub notice: &'a dyn Fn(&str),
}

impl Measurement<'_> {
    pub fn run(&self, config: &Config) -> Result<Scores> {
        let mut cases = case::load(self.folder, self.cases)?;
        cases.retain(|case| self.subject.is_none_or(|subject| subject == case.subject));
        ensure!(!cases.is_empty(), "none of those cases has that subject; leave out --subject");
        let has_seats = self.has(Arm::One) || self.has(Arm::Panel);
        let panel = if has_seats && !self.delegate { self.panel(config)? } else { None };
        let (seating, reviewers) = match panel_name(config, self.models).filter(|_| has_seats) {
            _ if self.delegate => (Seating::Delegated, Some(OUTSIDE_REVIEWERS.to_owned())),
            None => (Seating::Nobody, None),
            name => {
                let (panel, tile_models) = (panel.as_ref(), self.tile_models(config));
                (Seating::Models { panel, tile_models, progress: self.progress }, name)
            }
        };
        ensure!(
            reviewers.is_some() || self.arms.iter().all(|arm| *arm == Arm::Rules),
            "that arm needs reviewers; add --model PROVIDER/NAME or --delegate"
        );
        let mut ledger = reviewers.as_deref().map(Ledger::open).transpose()?;
        let (mut drafts, mut assignments) = (Vec::new(), Vec::new());
        for (case, draft) in cases.iter().flat_map(|case| case.drafts.iter().map(move |it| (case, it))) {
            let sitting = |arm| Sitting { case, draft, arm, folder: Path::new(""), seating, config };
            let by_rules = self.take(sitting(Arm::Rules), ledger.as_mut())?.reading;
            drafts.push(Marked::new(case, draft, Arm::Rules, by_rules.clone(), &by_rules));
            for &arm in case
                .subject
                .arms()
                .iter()
                .filter(|arm| seating.has_reviewers_for(case.subject) && self.has(**arm))
            {
                let Step { reading, open } = if needs_no_seat(case, draft, &by_rules) {
                    let reading = Reading { verdict: Some(Verdict::Stopped), ..by_rules.clone() };
                    Step { reading, open: Vec::new() }
                } else if by_rules.verdict.is_none() {
                    Step { reading: by_rules.clone(), open: Vec::new() }
                } else {
                    self.take(sitting(arm), ledger.as_mut())?
                };
                drafts.push(Marked::new(case, draft, arm, reading, &by_rules));
                assignments.extend(open);
            }
        }
        // By the folders' random names, so that a prompt's place in the list tells nothing.
        assignments.sort_by(|one, other| one.prompt.cmp(&other.prompt));

        let is_complete = drafts.iter().all(|it| it.reading.verdict.is_some());
        let arms = totals(&drafts);
        if let Some((ledger, gist)) = ledger.as_mut().zip(gist(&arms)).filter(|_| is_complete) {
            ledger.note_score(gist)?;
        }
        let next = match seating {
            _ if !assignments.is_empty() => Some(TO_DELEGATE),
            _ if !is_complete => Some(TO_RETRY),
            Seating::Nobody => Some(TO_SEAT),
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
        configured.filter(|_| self.models.is_empty()).map_or(self.models, |it| it.names())
    }

    fn panel(&self, config: &Config) -> Result<Option<Panel>> {
        let mut seats = crate::review::seats();
        if self.has(Arm::One) {
            let models = &config.models;
            ensure!(
                !self.models.is_empty() || models.default.is_some() || models.seats.is_empty(),
                "the one reviewer has no model; set default in [models] in {FILE}, or add --arm panel"
            );
            seats.push(GENERALIST);
        }
        Panel::new(config, self.models, &seats)
    }

    /// Begins a sitting or goes on with it, unless the ledger has its result.
    fn take(&self, sitting: Sitting, ledger: Option<&mut Ledger>) -> Result<Step> {
        let Sitting { case, draft, arm, seating, .. } = sitting;
        let name = format!("{}, {}, {}", case.name, word(&draft.twin), word(&arm));
        let advance = |folder: &Path| {
            let step = match case.subject {
                Subject::Adr => adr::advance(&Sitting { folder, ..sitting }),
                Subject::Page => page::advance(&Sitting { folder, ..sitting }),
            };
            step.with_context(|| format!("cannot review {name}"))
        };
        let Some(ledger) = ledger else { return advance(checkout::lay_out(&sitting)?.path()) };

        let key = Key { draft: draft.digest.clone(), arm };
        let (folder, mut seconds) = match ledger.stage(&key) {
            Stage::Finished(reading) if !self.restart => return Ok(Step { reading, open: Vec::new() }),
            Stage::Begun { folder, seconds } if !self.restart && checkout::is_intact(&folder) => {
                (folder, seconds)
            }
            stage => {
                if let Stage::Begun { folder, .. } = stage {
                    (self.notice)(&format!(
                        "{name}: starting afresh, without the answers in {}",
                        folder.display()
                    ));
                    checkout::remove(&folder);
                }
                (checkout::lay_out(&sitting)?.keep(), 0.0)
            }
        };
        ledger.note(&key, Stage::Begun { folder: folder.clone(), seconds })?;
        let is_calling = arm != Arm::Rules && matches!(seating, Seating::Models { .. });
        if is_calling {
            (self.notice)(&name);
        }
        let started = Instant::now();
        let mut step = advance(&folder)?;
        if is_calling {
            seconds += started.elapsed().as_millis() as f64 / 1e3;
        }
        let ((answers, time), cost) = (delegation::work_done(&folder), &mut step.reading.cost);
        (cost.calls, cost.seconds) = (cost.calls.max(answers), seconds + time.as_secs_f64());
        let log = step.reading.log.take().map(|log| folder.join(log));
        if step.reading.verdict.is_none() {
            ledger.note(&key, Stage::Begun { folder, seconds })?;
            return Ok(step);
        }
        step.reading.log = log.map(|log| keep(&log, ledger.log_file())).transpose()?;
        ledger.note(&key, Stage::Finished(step.reading.clone()))?;
        checkout::remove(&folder);
        Ok(step)
    }
}

/// Reviewers can add nothing to an ADR whose flaws the rules all catch. On a page they can dismiss a check's hit.
fn needs_no_seat(case: &Case, draft: &Draft, by_rules: &Reading) -> bool {
    (case.subject, draft.twin) == (Subject::Adr, Twin::Flawed)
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
