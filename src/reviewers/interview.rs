//! One model's attempt at one assignment: its tool calls, its answer and one repair.

use std::sync::Arc;

use futures_util::future::join_all;
use serde_json::Value;

use super::client::{Account, Client, Turn};
use super::fault::{self, Fault, Feature, Kind};
use super::progress::Event;
use super::prompt::{Access, Prompt, Room, estimate_tokens};
use super::toolbox::{ToolSpec, Toolbox};
use super::wire::{Response, Stop, ToolCall};
use crate::evidence::{Assurance, Brief, Receipt, Reviewer, Submission};

const MAX_CALLS_A_TURN: usize = 16;
const TOO_MANY_CALLS: &str = "Not run: too many calls in one turn.";
const NO_ROOM: &str = "The result is too long for the room that is left.";
const LAST_RESULT: &str = "\n\nNo more tool calls are possible. Give your answer now.";
const ANSWER_NOW: &str = "Now give your answer, as one JSON object that follows the schema.";

/// Why an interview ended without a stored answer.
#[derive(Debug)]
pub enum Ended {
    /// This model failed, and another may not.
    Model(Fault),
    Engine(anyhow::Error),
}

impl From<Fault> for Ended {
    fn from(fault: Fault) -> Self {
        Self::Model(fault)
    }
}

pub struct Interview<'a> {
    pub client: &'a Client<'a>,
    pub brief: &'a Brief,
    pub toolbox: &'a Arc<dyn Toolbox>,
    pub tools: &'a [ToolSpec],
    pub tool_turns: u8,
    pub account: &'a Account<'a>,
    pub submit: &'a dyn Fn(Submission) -> anyhow::Result<Receipt>,
}

impl Interview<'_> {
    /// The engine's summary of the answer that it stored.
    pub async fn conduct(&self) -> Result<String, Ended> {
        let room = self.client.room(self.account).await?;
        let has_tools = self.client.takes_tools() && self.tool_turns > 0 && !self.tools.is_empty();
        let mut access = if has_tools { Access::Tools } else { Access::Excerpts };
        loop {
            let prompt = Prompt::fit(self.brief, self.client.provider, self.tools, access, room);
            if prompt.access == Access::Nothing
                && room.refusal(prompt.tokens(), self.client.provider).is_none()
            {
                self.notice(&format!("the cited files do not fit in {}, and are left out", self.client.name));
            }
            let fault = match self.converse(&prompt, room).await {
                Err(Ended::Model(fault)) => fault,
                result => return result,
            };
            access = match (fault.kind, prompt.less_access()) {
                (Kind::TooLong, Some(less)) => less,
                (Kind::Unsupported(Feature::Tools), _) if prompt.access == Access::Tools => {
                    self.notice(&format!("{} takes no tools, so it gets excerpts", self.client.name));
                    Access::Excerpts
                }
                _ => return Err(fault.into()),
            };
        }
    }

    async fn converse(&self, prompt: &Prompt<'_>, room: Room) -> Result<String, Ended> {
        let wire = self.client.provider.api.wire();
        let mut history = Vec::new();
        let mut turns_left = if prompt.access == Access::Tools { self.tool_turns } else { 0 };
        let mut may_repair = true;
        loop {
            let may_call_tools = turns_left > 0;
            let turn = Turn { prompt, history: &history, may_call_tools };
            let mut response = self.client.send(&turn, self.account).await?;
            self.check_stop(&response)?;
            history.append(&mut response.messages);

            if !response.tool_calls.is_empty() {
                if !may_call_tools {
                    return Err(Fault::fatal("it called a tool when it had to answer").into());
                }
                let used = Turn { prompt, history: &history, may_call_tools }.tokens();
                let mut results = self.call_tools(&response.tool_calls).await;
                turns_left = if drop_overflow(&mut results, used, room) { 0 } else { turns_left - 1 };
                if let (0, Some(last)) = (turns_left, results.last_mut()) {
                    last.push_str(LAST_RESULT);
                }
                history.extend(wire.tool_results(&response.tool_calls, results));
                continue;
            }

            let was_free_text = may_call_tools && !prompt.schema_with_tools;
            if was_free_text {
                turns_left = 0;
            }
            let problems = match parse_answer(&response.text) {
                Ok(answer) => {
                    match (self.submit)(self.submission(answer, &response)).map_err(Ended::Engine)? {
                        Receipt::Stored { summary } => return Ok(summary),
                        Receipt::Returned { .. } => return Ok("sent back for repair".into()),
                        Receipt::Rejected { problems } => problems,
                    }
                }
                // No schema bound this turn, so prose only means that the model is done with the tools.
                Err(_) if was_free_text => {
                    history.push(wire.user_message(ANSWER_NOW));
                    continue;
                }
                Err(error) => vec![format!("the answer is not valid JSON: {error}")],
            };
            let summary = fault::quote(&problems.join("; "), self.client.provider);
            if !std::mem::take(&mut may_repair) {
                return Err(Fault::fatal(format!("its answer was unusable twice: {summary}")).into());
            }
            self.notice(&format!("asking again: {summary}"));
            history.push(wire.user_message(&format!(
                "That answer cannot be used:\n- {}\n\nGive the whole answer again, corrected, as one JSON object.",
                problems.join("\n- ")
            )));
        }
    }

    fn check_stop(&self, response: &Response) -> Result<(), Fault> {
        let quote = |text| fault::quote(text, self.client.provider);
        Err(Fault::fatal(match &response.stop {
            Stop::Finished => return Ok(()),
            Stop::CutOff => format!(
                "its answer was cut off after {} tokens; raise max_output_tokens in [limits], or use a model \
                 with a larger context",
                response.usage.output_tokens
            ),
            Stop::Refused(why) => format!("it refused to answer ({})", quote(why)),
            Stop::Other(why) => format!("it stopped before the end of its answer ({})", quote(why)),
        }))
    }

    async fn call_tools(&self, calls: &[ToolCall]) -> Vec<String> {
        let run = calls.iter().take(MAX_CALLS_A_TURN).cloned().map(|call| async move {
            (self.account.report)(Event::Tool(&call.name));
            let arguments = match call.arguments {
                Ok(arguments) => arguments,
                Err(error) => return format!("The arguments are not valid JSON: {error}"),
            };
            let toolbox = Arc::clone(self.toolbox);
            match tokio::task::spawn_blocking(move || toolbox.call(&call.name, &arguments)).await {
                Ok(result) if result.trim().is_empty() => "The result is empty.".to_owned(),
                Ok(result) => result,
                Err(_) => "The tool failed.".to_owned(),
            }
        });
        let mut results = join_all(run).await;
        results.resize(calls.len(), TOO_MANY_CALLS.to_owned());
        results
    }

    fn submission(&self, answer: Value, response: &Response) -> Submission {
        let model = response.model.as_deref().map(|model| fault::quote(model, self.client.provider));
        let reviewer = Reviewer { name: self.client.name.to_owned(), model, assurance: Assurance::Direct };
        Submission { answer, reviewer, usage: self.account.usage.get() }
    }

    fn notice(&self, text: &str) {
        (self.account.report)(Event::Notice(text));
    }
}

/// Replaces the results that would crowd out the answer, and says whether there were any.
fn drop_overflow(results: &mut [String], mut used: u64, room: Room) -> bool {
    let mut overflowed = false;
    for result in results {
        if !room.is_ample(used + estimate_tokens(result)) {
            NO_ROOM.clone_into(result);
            overflowed = true;
        }
        used += estimate_tokens(result);
    }
    overflowed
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
