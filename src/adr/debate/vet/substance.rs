//! Tells an answer that says something from one that only fills the schema.

use crate::adr::Seat;
use crate::adr::debate::answer::{Assessment, Ballot, Grade, Position, Reversibility};
use crate::adr::debate::state::Debate;

/// Words that fill a field or echo the verdict. A text of nothing else gives no reason.
const FILLER: &str = "a n na no none nil null undefined empty blank nothing not applicable comment comments \
    tbd todo placeholder string text reason rationale test foo bar asdf lorem ipsum dolor sit amet see as \
    above ok okay lgtm yes accept accepted approve approved block upheld rejected deferred resolved";
/// With more points of reversibility missing than this, a note among the gaps is too little.
const MOST_MISSING_AS_GAPS: usize = 2;

pub fn is_filler(text: &str) -> bool {
    let text = text.to_lowercase();
    let is_one_letter =
        |word: &str| word.is_ascii() && word.bytes().all(|letter| word.bytes().next() == Some(letter));
    let mut words = text.split(|c: char| !c.is_alphabetic());
    words.all(|word| is_one_letter(word) || FILLER.split(' ').any(|filler| filler == word))
}

impl Debate {
    /// Why a ballot is empty or contradicts its own assessment. Such a ballot never counts towards consensus.
    pub(super) fn hollows_in(&self, seat: Seat, ballot: &Ballot) -> Vec<String> {
        let mut hollows = Vec::new();
        if is_filler(&ballot.reason) {
            hollows.push("reason: say in your own words why you take this position".to_owned());
        }
        let Some(Assessment { strengths, gaps, questions, reversibility }) =
            ballot.assessment.as_ref().filter(|_| ballot.position != Position::Block)
        else {
            return hollows;
        };
        let says_something = |notes: &[String]| !notes.iter().all(|note| is_filler(note));
        let has_finding = ballot.findings.iter().any(|raised| !is_filler(&raised.title));
        if !has_finding && ![strengths, gaps, questions].into_iter().any(|notes| says_something(notes)) {
            hollows.push("assessment: name at least one strength, gap or question".to_owned());
        }

        let missing = missing_points(reversibility);
        // Seats are told not to repeat what is on the record, nor to raise findings beyond an amendment.
        let is_on_record = self.findings.iter().flat_map(|finding| finding.open_claims()).any(|claim| {
            claim.is_by(seat)
                || (claim.rule.as_deref() == Some("reversibility") && claim.priority.is_serious())
        });
        let may_be_gaps = missing.len() <= MOST_MISSING_AS_GAPS || self.amends.is_some();
        if !(missing.is_empty() || has_finding || is_on_record || (may_be_gaps && says_something(gaps))) {
            hollows.push(format!(
                "assessment.reversibility: you grade {} as missing, yet raise no finding; raise one at the \
                 priority that it deserves{}, or grade a point that the decision does not need as not-applicable",
                missing.join(", "),
                if may_be_gaps { ", or say in `gaps` why it can wait" } else { "" }
            ));
        }
        hollows
    }
}

fn missing_points(grades: &Reversibility) -> Vec<&'static str> {
    let points = [
        ("rollback", grades.rollback),
        ("vendor_lock_in", grades.vendor_lock_in),
        ("exit_strategy", grades.exit_strategy),
        ("legacy_impact", grades.legacy_impact),
        ("data_migration", grades.data_migration),
    ];
    points.into_iter().filter(|(_, grade)| *grade == Grade::Missing).map(|(point, _)| point).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terse_reason_in_any_language_is_no_filler() {
        for text in ["", " \n", "...", "-", "N/A", "xxx", "string", "No comment.", "LGTM!", "42", "\u{200b}"]
        {
            assert!(is_filler(text), "{text:?}");
        }
        for text in ["Sound.", "Done.", "No defects.", "No P0 stands.", "Überzeugt.", "妥当"] {
            assert!(!is_filler(text), "{text:?}");
        }
    }
}
