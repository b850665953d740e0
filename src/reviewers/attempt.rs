//! One reviewer's attempt at one assignment, whether by a server or by a program: its answer, and one repair.

use std::cell::Cell;
use std::ops::ControlFlow;

use anyhow::Result;
use serde_json::Value;

use super::client::Account;
use super::fault::{Fault, abridge};
use crate::base::Masker;
use crate::engine::progress::Event;
use crate::engine::{Assurance, Receipt, Reviewer, Submission};

/// A shorter secret, such as a gateway's route, may be a word of an answer or of a model's name.
const TELLING_BYTES: usize = 12;

/// Why an attempt ended without a stored answer.
#[derive(Debug)]
pub enum Ended {
    /// This model failed, and another may not.
    Model(Fault),
    Review(anyhow::Error),
}

impl From<Fault> for Ended {
    fn from(fault: Fault) -> Self {
        Self::Model(fault)
    }
}

pub struct Attempt<'a> {
    /// `PROVIDER/NAME`.
    pub name: &'a str,
    pub account: &'a Account<'a>,
    pub submit: &'a dyn Fn(Submission) -> anyhow::Result<Receipt>,
    pub is_repair: Cell<bool>,
}

impl Attempt<'_> {
    /// Breaks with the summary of a stored answer, or continues with the request to mend an unusable one.
    /// `quote` makes the reviewer's words safe to repeat. `secrets` are those that it could have come to know.
    pub fn offer(
        &self,
        answer: serde_json::Result<Value>,
        model: Option<&str>,
        secrets: &[&str],
        quote: impl Fn(&str) -> String,
    ) -> Result<ControlFlow<String, String>, Ended> {
        let problems = match answer {
            Ok(mut answer) => {
                let masker =
                    Masker::for_values(secrets.iter().copied().filter(|it| it.len() >= TELLING_BYTES));
                masker.mask_strings(&mut answer);
                let model = model.map(|model| abridge(&masker.mask(model)));
                let reviewer = Reviewer::new(self.name, model.as_deref(), Assurance::Direct);
                let submission = Submission { answer, reviewer, usage: self.account.usage.get() };
                match (self.submit)(submission).map_err(Ended::Review)? {
                    Receipt::Stored { summary } => return Ok(ControlFlow::Break(summary)),
                    Receipt::Returned { .. } => return Ok(ControlFlow::Break("sent back for repair".into())),
                    Receipt::Rejected { problems } => problems,
                }
            }
            Err(error) => vec![format!("the answer is not valid JSON: {error}")],
        };
        let summary = quote(&problems.join("; "));
        if self.is_repair.replace(true) {
            return Err(Fault::fatal(format!("its answer was unusable twice: {summary}")).into());
        }
        (self.account.report)(Event::Notice(&format!("asking again: {summary}")));
        Ok(ControlFlow::Continue(format!(
            "That answer cannot be used:\n- {}\n\nGive the whole answer again, corrected, as one JSON object.",
            problems.join("\n- ")
        )))
    }
}

/// The JSON that is the whole of `text`, apart from leading reasoning and a code fence.
/// JSON amid prose is not taken: it could be a quotation from the subject.
pub fn parse_answer(text: &str) -> serde_json::Result<Value> {
    let text = text.trim_start_matches('\u{feff}').trim();
    let thought = text.strip_prefix("<think>").and_then(|rest| rest.split_once("</think>"));
    let text = thought.map_or(text, |(_, after)| after.trim());
    let fenced = text.strip_prefix("```").and_then(|rest| rest.strip_suffix("```"));
    serde_json::from_str(
        fenced.map_or(text, |inner| inner.trim_start_matches(|c: char| c.is_ascii_alphabetic())),
    )
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_may_be_wrapped_as_models_wrap_it() {
        for text in [
            "{\"a\": \"```\"}\n\n  \t",
            "```json\n{\"a\": \"```\"}\n```\n",
            "```\r\n{\"a\": \"```\"}\r\n```",
            "<think>Or {\"a\": 2}?</think>\n\n```JSON\n{\"a\": \"```\"}\n```",
        ] {
            assert_eq!(parse_answer(text).unwrap(), json!({"a": "```"}), "{text}");
        }
    }

    #[test]
    fn json_amid_prose_is_not_an_answer() {
        for text in ["The ADR says {\"a\": 1}", "{\"a\": 1} is what it wants", "<think>{\"a\": 1}", "```", ""]
        {
            assert!(parse_answer(text).is_err(), "{text}");
        }
    }
}
