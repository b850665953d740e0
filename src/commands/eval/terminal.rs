//! A measurement as a person reads it: each mark with the finding behind it, and then the totals.

use std::fmt::Write as _;

use super::case::Twin;
use super::observation::{Arm, Found, State, Verdict};
use super::rate::Rate;
use super::score::{ArmScore, Marked, Scores};
use crate::base::{one_line, word};
use crate::engine::{Outcome, Output};

const LABEL_WIDTH: usize = 30;

impl Output for Scores {
    fn text(&self) -> String {
        scores(self)
    }

    fn outcome(&self) -> Outcome {
        self.outcome
    }
}

fn scores(scores: &Scores) -> String {
    let mut text = String::new();
    for arms in scores.drafts.chunk_by(|one, other| (&one.case, one.twin) == (&other.case, other.twin)) {
        text += &marks(arms);
    }
    for arms in scores.arms.chunk_by(|one, other| one.subject == other.subject) {
        text += &table(arms);
    }
    text += "\nIn brackets: Wilson's 95% interval.\n";
    if !scores.assignments.is_empty() {
        text += &format!("\n{}\n", prompts(scores));
    }
    let _ = writeln!(text, "{}", standing(scores));
    text + &scores.next.iter().map(|next| format!("next: {next}\n")).collect::<String>()
}

pub fn prompts(scores: &Scores) -> String {
    let open = scores.assignments.iter().filter(|seat| seat.taken_by.is_none());
    open.map(|seat| format!("{}\n", seat.prompt)).collect()
}

pub fn standing(scores: &Scores) -> String {
    let reviewers = one_line(scores.reviewers.as_deref().unwrap_or("the rules"));
    let unfinished = scores.drafts.iter().filter(|it| it.observation.verdict.is_none()).count();
    if unfinished == 0 {
        return format!("complete: {reviewers}");
    }
    let mut text = format!("incomplete: {reviewers}; reviews still without all their answers: {unfinished}");
    for seat in &scores.assignments {
        if let Some(name) = &seat.taken_by {
            let _ = write!(text, "\n  {} is taken by {}", seat.ticket, one_line(name));
        }
    }
    text
}

/// All arms on one draft.
fn marks(arms: &[Marked]) -> String {
    let Some(first) = arms.first() else { return String::new() };
    let (mut text, case) = (String::new(), one_line(&first.case));
    let line = |arm: &Marked, mark: String, finding: Option<&Found>| {
        let why = finding.map(describe).or_else(|| arm.observation.failures.first().map(|why| one_line(why)));
        format!("{}\n", format!("  {:<6} {mark:<10} {}", word(&arm.arm), why.unwrap_or_default()).trim_end())
    };
    for (place, flaw) in first.flaws.iter().enumerate() {
        let _ = writeln!(text, "{case}: {}", one_line(&flaw.summary));
        for (arm, flaw) in arms.iter().filter_map(|arm| Some((arm, arm.flaws.get(place)?))) {
            text += &line(
                arm,
                word(&flaw.mark),
                flaw.matches.first().and_then(|&it| arm.observation.findings.get(it)),
            );
        }
    }
    let is_worth_a_line =
        |arm: &&Marked| arm.twin == Twin::Sound && arm.observation.verdict != Some(Verdict::Accepted);
    for (count, arm) in arms.iter().filter(is_worth_a_line).enumerate() {
        if count == 0 {
            let _ = writeln!(text, "{case}: the sound twin");
        }
        let gravest = arm.observation.findings.iter().min_by_key(|it| (!it.is_serious(), it.priority));
        let verdict = arm.observation.verdict.map_or("incomplete".into(), |verdict| word(&verdict));
        text += &line(arm, verdict, gravest.filter(|_| arm.observation.verdict.is_some()));
    }
    text
}

fn describe(finding: &Found) -> String {
    let Found { priority, by, title, state, .. } = finding;
    let state = if *state == State::Standing { String::new() } else { format!(", {}", word(state)) };
    one_line(&format!("{priority} by {by}{state}: {title}"))
}

type Row = (&'static str, fn(&ArmScore) -> String);

fn table(arms: &[ArmScore]) -> String {
    let Some(first) = arms.first() else { return String::new() };
    let rows: [Row; 10] = [
        (first.subject.plural(), |it| heading(it.arm).into()),
        ("Flaws caught", |it| rate(&it.caught)),
        ("  by the rules", |it| it.caught_by_rules.count.to_string()),
        ("  of those that need judgement", |it| rate(&it.caught_by_judgement)),
        ("  the same, at any priority", |it| rate(&it.noted_by_judgement)),
        ("Sound twins blocked", |it| rate(&it.false_blocks)),
        ("  or sent back", |it| rate(&it.sent_back)),
        ("Calls", |it| it.cost.calls.to_string()),
        ("Tokens in, out", |it| match (it.cost.input_tokens, it.cost.output_tokens) {
            (None, None) => if it.cost.calls == 0 { "0" } else { "not reported" }.into(),
            (input, output) => format!("{}, {}", input.unwrap_or_default(), output.unwrap_or_default()),
        }),
        ("Seconds", |it| format!("{:.0}", it.cost.seconds)),
    ];
    let mut text = "\n".to_owned();
    for (label, cell) in rows {
        let mut line = format!("{label:<LABEL_WIDTH$}");
        for arm in arms {
            let width = rows.iter().map(|(_, cell)| cell(arm).len()).max().unwrap_or_default();
            let _ = write!(line, "  {:<width$}", cell(arm));
        }
        let _ = writeln!(text, "{}", line.trim_end());
    }
    text
}

fn heading(arm: Arm) -> &'static str {
    match arm {
        Arm::Rules => "rules",
        Arm::One => "one reviewer",
        Arm::Panel => "panel",
    }
}

fn rate(&Rate { count, of, incomplete, interval }: &Rate) -> String {
    match (interval, of, incomplete) {
        (Some([low, high]), ..) => format!("{count}/{of} ({:.0}-{:.0}%)", low * 1e2, high * 1e2),
        (None, 0, 0) => "-".into(),
        (None, 0, _) => format!("{incomplete} incomplete"),
        (None, ..) => format!("{count}/{of}, {incomplete} incomplete"),
    }
}
