//! Drives debates with arbitrary answers and checks what must hold whatever anyone says.

use std::collections::BTreeMap;

use proptest::prelude::*;
use proptest::test_runner::{RngSeed, TestRunner};
use serde_json::{Value, json};

use super::answer::{Citation, Position};
use super::*;
use crate::adr::Seat;
use crate::base::diff::hunks;
use crate::base::{Digest, content_digest};
use crate::engine::{Assurance, Outcome, Priority, Replay as _, Reviewer, Submission, Usage};

const LINES: [&str; 4] = ["alpha stays", "bravo stays", "charlie stays", "delta stays"];

struct Around<'a>(&'a Debate);

impl Verifier for Around<'_> {
    fn verify(&self, citation: &Citation) -> Result<usize, String> {
        (citation.path == "real.rs").then_some(citation.line).ok_or_else(|| "no such file".into())
    }

    fn revised(&self, text: &str) -> Result<Text, String> {
        Ok(version(self.0, text))
    }
}

/// The one rule here objects to the word "forbidden".
fn version(debate: &Debate, text: &str) -> Text {
    let check = Check {
        rule: "forbidden".into(),
        seat: Seat::Security,
        priority: Priority::P0,
        message: "a forbidden word".into(),
        fix: String::new(),
        quote: "forbidden".into(),
        line: 1,
    };
    let checks = text.contains("forbidden").then_some(check).into_iter().collect();
    Text {
        rules: None,
        digest: content_digest(text),
        title: "T".into(),
        hunks: hunks(&debate.text, text),
        checks,
    }
}

/// Choices read from a list of bytes. Once it runs out, every choice is the first.
struct Dice(std::vec::IntoIter<u8>);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        usize::from(self.0.next().unwrap_or(0)) % bound
    }

    fn rarely(&mut self, one_in: usize) -> bool {
        self.below(one_in) == one_in - 1
    }

    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn finding(&mut self, debate: &Debate) -> String {
        format!("F{}", self.below(debate.findings.len() + 1) + 1)
    }
}

fn ballot(debate: &Debate, seat: Seat, dice: &mut Dice) -> Value {
    let mut updates = Vec::new();
    for finding in debate.findings.iter().filter(|finding| finding.claims.iter().any(|it| it.is_by(seat))) {
        let id = if dice.rarely(8) { dice.finding(debate) } else { finding.id.clone() };
        let state = dice.pick(&["resolved", "resolved", "resolved", "open", "deferred"]);
        updates.push(json!({ "finding": id, "reason": "so it is", "state": state }));
    }
    let mut findings = Vec::new();
    while dice.rarely(6) {
        let quote = dice.pick(&[LINES[0], LINES[1], "mended", "nowhere", ""]);
        let citation =
            json!({ "path": dice.pick(&["real.rs", "gone.rs"]), "line": dice.below(3), "quote": "q" });
        findings.push(json!({
            "title": format!("about {quote}"), "quote": quote, "omission": dice.rarely(2), "detail": "d",
            "citations": if dice.rarely(3) { vec![citation] } else { vec![] },
            "kind": dice.pick(&["substance", "structure"]), "priority": dice.pick(&["P2", "P1", "P0"]),
        }));
    }
    let grades = json!({
        "rollback": "weak", "vendor_lock_in": "weak", "exit_strategy": "weak", "legacy_impact": "weak",
        "data_migration": "weak",
    });
    json!({
        "assessment": { "strengths": ["short"], "gaps": [], "questions": [], "reversibility": grades },
        "earlier_findings": updates, "findings": findings, "reason": "so it is", "route": "none",
        "scope": { "split_into": if dice.rarely(12) { vec!["a", "b"] } else { vec![] } },
        "position": if dice.rarely(8) { "block" } else { dice.pick(&["accept", "disagree-and-commit"]) },
        "blocking": [dice.finding(debate)],
    })
}

fn answer(debate: &Debate, task: Task, dice: &mut Dice) -> Value {
    match task {
        _ if dice.rarely(40) => json!({ "position": "accept" }),
        Task::Research => json!({ "items": [], "summary": "" }),
        Task::Quick | Task::Review(_) | Task::Vote(_) => {
            let mut ballot = ballot(debate, task.voter().unwrap(), dice);
            let verdict = if dice.rarely(30) { "fails" } else { "not-applicable" };
            let item =
                |it: checklist::Item| json!({ "item": it.item, "note": "so it is", "verdict": verdict });
            ballot["items"] =
                debate.checklist(task).into_iter().filter(|_| !dice.rarely(30)).map(item).collect();
            ballot
        }
        Task::Merge => {
            let mut group =
                || json!({ "defect": "d", "findings": [dice.finding(debate), dice.finding(debate)] });
            json!({ "groups": [group(), group()] })
        }
        Task::Rule(judge) => {
            let ruling = |finding: &Concern| {
                json!({
                    "finding": if dice.rarely(10) { dice.finding(debate) } else { finding.id.clone() },
                    "decision": dice.pick(&["upheld", "rejected", "deferred", "duplicate"]),
                    "duplicate_of": dice.finding(debate), "priority": dice.pick(&["P0", "P1", "P2"]),
                    "split": dice.rarely(12), "rationale": "so it is", "prevailing": "p",
                })
            };
            json!({ "rulings": debate.docket(judge).into_iter().map(ruling).collect::<Vec<_>>() })
        }
        Task::Revise => {
            let response = |finding: &Concern| {
                let action = dice.pick(&["taken", "taken", "rejected", "question"]);
                json!({ "finding": finding.id, "action": action, "note": "n" })
            };
            let responses: Vec<_> = debate.worklist().into_iter().map(response).collect();
            let edit = json!({ "summary": "s", "old": dice.pick(&["", "forbidden", LINES[2], "nowhere"]), "new": "mended" });
            json!({ "responses": responses, "edits": if dice.rarely(4) { vec![] } else { vec![edit] } })
        }
    }
}

fn authors_text(dice: &mut Dice) -> String {
    format!("{}\n{}\n", LINES.join("\n"), dice.pick(&["one", "two", "forbidden"]))
}

/// What anyone might do next. `None` if that comes to nothing.
fn next_event(debate: &Debate, dice: &mut Dice) -> Option<Event> {
    let tasks = debate.open_tasks();
    if tasks.is_empty() || dice.rarely(40) {
        let text = version(debate, &authors_text(dice));
        return match dice.below(8) {
            0..=2 => Some(Event::Replied { finding: dice.finding(debate), text: "no".into() }),
            3 => Some(Event::Replied { finding: SPLIT.into(), text: "no".into() }),
            4 | 5 => (text.digest != debate.digest).then_some(Event::Edited(text)),
            6 => Some(Event::Opened { path: "a.md".into(), text, amends: None }),
            _ => {
                let excused = BTreeMap::from([(dice.pick(&Seat::SIX), "why".to_owned())]);
                Some(Event::Configured(Terms {
                    max_rounds: dice.pick(&[10, 3, 1]),
                    excused,
                    ..Terms::default()
                }))
            }
        };
    }
    let task = if debate.may_be_quick() && dice.rarely(3) { Task::Quick } else { dice.pick(&tasks) };
    let reviewer = Reviewer::new("n", None, Assurance::Direct);
    let submission = Submission { answer: answer(debate, task, dice), reviewer, usage: Usage::default() };
    debate.vet(task, submission, &Around(debate)).ok()
}

/// Counts from the events alone, with none of the state machine's bookkeeping.
fn six_seats_agree_on(events: &[Event], text: &Digest) -> bool {
    let mut last = BTreeMap::new();
    for event in events {
        match event {
            Event::Opened { .. } => last.clear(),
            Event::Answered(answered) if answered.assignment.contains("quick") => {}
            Event::Answered(Answered { assignment, subject, answer: Answer::Ballot(ballot), .. }) => {
                let seat = Seat::SIX.into_iter().find(|seat| assignment.starts_with(seat.name())).unwrap();
                last.insert(seat, subject == text && ballot.position != Position::Block);
            }
            _ => {}
        }
    }
    last.len() == 6 && last.values().all(|agrees| *agrees)
}

fn passes(debate: &Debate) -> bool {
    debate.outcome(&debate.digest, Assurance::Delegated) == Outcome::Pass
}

fn open_claims(debate: &Debate, seat: Seat) -> usize {
    debate.findings.iter().flat_map(Concern::open_claims).filter(|claim| claim.is_by(seat)).count()
}

fn assert_sound(before: &Debate, event: &Event, debate: &Debate, events: &[Event]) {
    assert!(debate.rounds_held() <= MAX_ROUNDS);
    assert!(debate.standing() != Standing::InProgress || !debate.open_tasks().is_empty(), "stuck");
    assert_ne!(debate.outcome(&Digest::of("another text"), Assurance::Checks), Outcome::Pass);
    if passes(debate) {
        assert!(six_seats_agree_on(events, &debate.digest));
        assert!(!debate.findings.iter().any(Concern::is_serious));
    }
    // Another's answer never changes a ruling's brief while it is being read.
    let is_answer = matches!(event, Event::Answered(_)) && before.digest == debate.digest;
    for task in before.open_tasks().into_iter().filter(|task| is_answer && matches!(task, Task::Rule(_))) {
        if debate.open_tasks().contains(&task) && before.assignment_id(task) == debate.assignment_id(task) {
            let [old, new] =
                [before, debate].map(|it| format!("{:?}", it.assignment(task, "").unwrap().brief));
            assert_eq!(old, new);
        }
    }
    for seat in Seat::SIX.into_iter().filter(|seat| open_claims(debate, *seat) < open_claims(before, *seat)) {
        let may_close = match event {
            Event::Answered(Answered { answer: Answer::Rulings(_), .. }) | Event::Opened { .. } => true,
            Event::Answered(answered) if answered.assignment.contains("quick") => before.quick.is_some(),
            Event::Answered(answered) => answered.assignment.starts_with(seat.name()),
            _ => false,
        };
        assert!(may_close, "a claim of {seat} was closed by {event:?}");
    }
}

fn replay(events: &[Event]) -> Option<Debate> {
    events.iter().try_fold(Debate::default(), |mut debate, event| debate.apply(event).ok().map(|()| debate))
}

/// Returns the journals that stood at a pass.
fn play(rolls: Vec<u8>) -> Vec<Vec<Event>> {
    let mut dice = Dice(rolls.into_iter());
    let text = version(&Debate::default(), &authors_text(&mut dice));
    let mut events = vec![Event::Opened { path: "a.md".into(), text, amends: None }];
    let mut debate = replay(&events).unwrap();
    let mut passing = Vec::new();
    while dice.0.len() > 0 {
        let Some(event) = next_event(&debate, &mut dice) else { continue };
        let before = debate.clone();
        if let Err(breach) = debate.apply(&event) {
            assert!(matches!(event, Event::Replied { .. }), "a vetted answer was refused: {breach}");
            debate = before;
            continue;
        }
        events.push(event.clone());
        assert_sound(&before, &event, &debate, &events);
        if passes(&debate) && !passes(&before) {
            passing.push(events.clone());
        }
    }
    let stored: Vec<Event> = serde_json::from_str(&serde_json::to_string(&events).unwrap()).unwrap();
    assert_eq!(format!("{:?}", replay(&stored).unwrap()), format!("{debate:?}"));
    passing
}

fn runner(cases: u32) -> TestRunner {
    TestRunner::new(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        cases,
        max_shrink_iters: 200,
        ..Default::default()
    })
}

#[test]
fn no_sequence_of_answers_passes_without_six_valid_positions_on_the_final_text() {
    let rounds_of_passes = std::cell::RefCell::new(Vec::new());
    let result = runner(100).run(&prop::collection::vec(any::<u8>(), 600..1200), |rolls| {
        let rounds = play(rolls).into_iter().map(|events| replay(&events).unwrap().rounds_held());
        rounds_of_passes.borrow_mut().extend(rounds);
        Ok(())
    });
    result.unwrap();
    // Otherwise the property would hold of debates that never get anywhere.
    let rounds = rounds_of_passes.into_inner();
    assert!(rounds.contains(&1) && rounds.iter().filter(|rounds| **rounds > 2).count() > 10, "{rounds:?}");
}

#[test]
fn a_journal_with_an_entry_lost_repeated_or_moved_passes_only_if_six_still_agree() {
    let result = runner(20).run(&prop::collection::vec(any::<u8>(), 300..500), |rolls| {
        let Some(events) = play(rolls).into_iter().next() else { return Ok(()) };
        for index in 0..events.len() {
            let (mut lost, mut repeated, mut moved) = (events.clone(), events.clone(), events.clone());
            lost.remove(index);
            repeated[index] = events[index.saturating_sub(1)].clone();
            moved[index..].rotate_left(1);
            for tampered in [lost, repeated, moved] {
                if let Some(debate) = replay(&tampered).filter(passes) {
                    prop_assert!(six_seats_agree_on(&tampered, &debate.digest));
                }
            }
        }
        Ok(())
    });
    result.unwrap();
}
