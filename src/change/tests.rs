//! Looks for a pass that lacks its evidence, and for a diff that loses a line.

use std::collections::HashSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;

use super::decision::Decision;
use super::diff::{self, FileDiff, Sign, Version};
use super::event::{Answer, Audit, Event, Opening, Seat};
use super::evidence::Evidence;
use super::plan::{Room, next_tasks};
use super::subject::Change;
use super::verdict::Verdict;
use crate::adr::Document;
use crate::base::Masker;
use crate::engine::{Assurance, Outcome, Policy, Replay as _, Reviewer, Usage};

fn diffs(files: &[(String, String)]) -> Vec<FileDiff> {
    let sides = files.iter().enumerate().map(|(at, (old, new))| {
        let version = |text: &String| Some(Version::new(&format!("{at}.rs"), text.as_bytes()));
        (version(old), version(new))
    });
    diff::of(&Vec::from_iter(sides), &Masker::default())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

    #[test]
    fn every_line_that_differs_is_a_row_and_lines_above_alter_no_digest(old in "[abé@\n]{0,60}", new in "[abé@\n]{0,60}") {
        let padded = |text: &str, above: &str| format!("{above}1\n2\n3\n{text}");
        let [near, far] = ["", "x\ny\n"].map(|above| diffs(&[(padded(&old, above), padded(&new, above))]));
        prop_assert_eq!(near.is_empty(), old == new);
        for (near, far) in near.iter().zip(&far) {
            prop_assert_eq!(&near.digest, &far.digest);
            let count = |sign| near.rows.iter().filter(|row| row.sign == sign).count();
            prop_assert_eq!(old.lines().count() + count(Sign::Added), new.lines().count() + count(Sign::Removed));
            let mut added = near.rows.iter().filter(|row| row.sign == Sign::Added);
            prop_assert!(added.all(|row| near.text.lines().nth(row.line - 1) == Some(&*row.text)));
        }
    }

    #[test]
    fn a_review_ends_and_passes_only_once_each_row_has_met_each_decision(
        lines in prop::collection::vec(1..400_usize, 1..4),
        sizes in prop::collection::vec(1..900_usize, 1..8),
        moves in prop::collection::vec(0..10_u8, 50),
    ) {
        let files = lines.iter().map(|count| (String::new(), "a line of some length\n".repeat(*count)));
        let adr = |(size, at): (&usize, usize)| Decision::new(Document::parse(&format!("{at}.md"), &format!("# {at}\n\n{}", "Decided so. ".repeat(*size))));
        let change = Change::new(diffs(&Vec::from_iter(files)), sizes.iter().zip(1..).map(adr).collect());
        let (evidence, policy, mut room) = (Evidence::default(), Policy::default(), Room::DEFAULT);
        let (mut audit, mut met, mut has_failed) = (Audit::default(), HashSet::new(), false);
        audit.apply(&Event::Opened(Opening::default())).unwrap();
        for (step, choice) in moves.iter().chain(std::iter::repeat(&9)).enumerate() {
            prop_assert!(step < 2000, "it does not end");
            audit.apply(&Event::Assigned(next_tasks(&change, &evidence, &audit, &policy, room))).unwrap();
            let all = change.files.iter().map(|file| file.rows.len()).sum::<usize>() * sizes.len();
            let passes = Verdict::of(&change, &evidence, Some(&audit), &policy).outcome == Outcome::Pass;
            prop_assert_eq!(passes, met.len() == all);
            let Some((task, asked, _)) = audit.open_tasks().find(|it| it.2.is_none()) else {
                prop_assert!(passes || has_failed);
                break;
            };
            let (usage, count) = (Usage::default(), asked.decisions.len());
            let event = match choice {
                0 => Event::Failed { task, reason: "down".into(), usage },
                1..=3 if room.shrink(asked, &change) => Event::Withdrawn { task, usage },
                _ => {
                    let (read, unrelated): (Vec<_>, Vec<_>) = (1..=count).partition(|it| (it + step) % 2 == 0);
                    let complies = |number| json!({ "number": number, "note": "Checked it.", "stance": "complies" });
                    let answer = match asked.seat {
                        Seat::Screener => json!({ "read": read, "unrelated": unrelated }),
                        _ => json!({ "adrs": Vec::from_iter((1..=count).map(complies)) }),
                    };
                    let answer = super::answer::vet(asked, answer, &change).unwrap();
                    for (at, decision) in asked.decisions.iter().enumerate() {
                        let pieces = asked.pieces.iter().filter(|_| !matches!(&answer, Answer::Screened(wanted) if wanted[at]));
                        met.extend(pieces.flat_map(|it| it.rows.clone().map(|row| (decision.clone(), it.file.clone(), row))));
                    }
                    Event::Answered { task, reviewer: Reviewer::new("a/b", None, Assurance::Direct), usage, answer }
                }
            };
            has_failed |= *choice == 0;
            audit.apply(&event).unwrap();
        }
    }
}
