//! Checks that a ballot accounts for each item on its seat's list.

use std::sync::LazyLock;

use regex::Regex;

use super::Verifier;
use super::substance::is_filler;
use crate::adr::debate::answer::{Ballot, ItemAnswer, Raised, Verdict};
use crate::adr::debate::checklist::Item;
use crate::adr::debate::event::Answer;
use crate::adr::debate::schedule::Task;
use crate::adr::debate::state::Debate;
use crate::base::quote::locate;
use crate::base::text::clip;
use crate::engine::Priority;

/// Enough of an item to know it by in the report.
const ABOUT_BYTES: usize = 80;
/// By how much a sum's result may be rounded.
const ROUNDING: f64 = 0.02;

impl Debate {
    /// Gives what keeps the ballot from counting: the items that it leaves unanswered.
    pub(super) fn vet_items(
        &self,
        task: Task,
        ballot: &mut Ballot,
        around: &dyn Verifier,
        problems: &mut Vec<String>,
    ) -> Option<String> {
        let list = self.checklist(task);
        ballot.items.retain(|answer| !is_filler(&answer.note));
        let first = self.repairs.get(&task);
        if let Some((Answer::Ballot(first), _)) = first {
            // A repair need not repeat the items that were in order.
            let kept = first.items.iter().filter(|old| ballot.items.iter().all(|new| new.item != old.item));
            let kept: Vec<_> = kept.cloned().collect();
            ballot.items.extend(kept);
        }
        ballot.items.sort_by_key(|answer| (answer.item == 0, answer.item));
        let mut unraised = Vec::new();
        for answer in &mut ballot.items {
            let item = list.iter().find(|item| item.item == answer.item);
            answer.about = item.map(|item| clip(&item.text, ABOUT_BYTES)).unwrap_or_default();
            answer.unverified = self.fault_in_evidence(item, answer, around);
            let number = answer.item;
            problems.extend(answer.unverified.as_ref().map(|why| format!("item {number}: {why}")));
            let named = answer.finding.trim();
            let is_raised = named.parse().is_ok_and(|place| (1..=ballot.findings.len()).contains(&place))
                || self.finding(named).is_some();
            if answer.verdict == Verdict::Fails && !is_raised {
                problems
                    .push(format!("item {number}: it fails, so raise a finding and name that in `finding`"));
                let why = Some("its reviewer marked an item as failing, and raised no finding");
                unraised.push(Raised::by_code(clip(&answer.note, 160), &answer.about, Priority::P1, why));
            }
        }
        ballot.findings.extend(unraised.into_iter().filter(|_| first.is_some()));
        let missing = list.iter().filter(|item| ballot.items.iter().all(|answer| answer.item != item.item));
        let missing: Vec<_> = missing.map(|item| item.item.to_string()).collect();
        (!missing.is_empty())
            .then(|| format!("items: answer {}, each with a note in your own words", missing.join(", ")))
    }

    /// Also corrects each citation's line.
    fn fault_in_evidence(
        &self,
        item: Option<&Item>,
        answer: &mut ItemAnswer,
        around: &dyn Verifier,
    ) -> Option<String> {
        for citation in &mut answer.evidence {
            match around.verify(citation) {
                Ok(line) => citation.line = line,
                Err(fault) => {
                    return Some(format!("its evidence {}:{} fails: {fault}", citation.path, citation.line));
                }
            }
        }
        // A claim that fails has its evidence in the finding.
        let claim = item?.claim.as_ref().filter(|_| answer.verdict == Verdict::Holds)?;
        let is_elsewhere = |quote: &str| {
            let mut places = locate(&self.text, quote).into_iter();
            places.any(|it| claim.iter().all(|own| it.end <= own.start || own.end <= it.start))
        };
        if answer.evidence.iter().any(|it| !it.path.ends_with(&self.path) || is_elsewhere(&it.quote)) {
            return None;
        }
        match is_right_sum(&answer.note) {
            Some(true) => None,
            Some(false) => Some("the sum in its note is wrong; work it out again".into()),
            None => Some("a claim that holds needs evidence other than itself, or a sum in the note".into()),
        }
    }
}

/// Whether each sum such as `86400 / 10 * 500 = 4,320,000` is right. `None` if there is none.
fn is_right_sum(note: &str) -> Option<bool> {
    static SUM: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let number = r"[0-9][0-9,]*(?:\.[0-9]+)?";
        Regex::new(&format!(r"({number}(?: *[-+*/×] *{number})+) *[=≈] *({number})")).ok()
    });
    let number = |text: &str| text.trim().replace(',', "").parse().unwrap_or(f64::NAN);
    let quotient = |text: &str| text.split('/').map(number).reduce(|a, b| a / b).unwrap_or(f64::NAN);
    let product = |text: &str| text.split(['*', '×']).map(quotient).product::<f64>();
    let difference = |text: &str| text.split('-').map(product).reduce(|a, b| a - b).unwrap_or(f64::NAN);
    let sums = SUM.as_ref()?.captures_iter(note).map(|found| found.extract());
    let rights = sums.map(|(_, [terms, result])| {
        (terms.split('+').map(difference).sum::<f64>() - number(result)).abs() <= ROUNDING * number(result)
    });
    rights.reduce(|one, other| one && other)
}

#[cfg(test)]
mod tests {
    use super::is_right_sum;

    #[test]
    fn a_sum_is_worked_out_in_the_usual_order() {
        for right in
            ["86400 / 10 * 500 = 4,320,000 bytes", "2 + 3*4 - 1 = 13", "So 100 / 3 ≈ 33.3.", "5 - 5 = 0"]
        {
            assert_eq!(is_right_sum(right), Some(true), "{right}");
        }
        for wrong in ["8640 * 500 = 432,000", "1 / 0 = 1", "1 + 1 = 2, and 2 * 2 = 5"] {
            assert_eq!(is_right_sum(wrong), Some(false), "{wrong}");
        }
        assert_eq!(is_right_sum("The default is 30 = 30."), None);
    }
}
