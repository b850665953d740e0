//! The requests that one model gets for one assignment: its tool calls and its answers.

use std::mem::replace;
use std::ops::ControlFlow;
use std::sync::Arc;

use anyhow::Result;
use futures_util::future::join_all;

use super::attempt::{Attempt, Ended, parse_answer};
use super::client::{Client, Turn};
use super::fault::{self, Fault, Feature, Kind};
use super::prompt::{Access, Prompt, Room, estimate_tokens};
use super::wire::{Response, Stop, ToolCall};
use crate::engine::progress::Event;
use crate::engine::{Brief, ToolSpec, Toolbox};

/// Limit: Tool calls in one turn. The rest are not run.
const MAX_CALLS_A_TURN: usize = 16;
const TOO_MANY_CALLS: &str = "Not run: too many calls in one turn.";
const NO_ROOM: &str = "The result is too long for the room that is left.";
const LAST_RESULT: &str = "\n\nNo more tool calls are possible. Give your answer now.";
const ANSWER_NOW: &str = "Now give your answer, as one JSON object that follows the schema.";

pub struct Conversation<'a> {
    pub client: &'a Client<'a>,
    pub brief: &'a Brief,
    pub toolbox: &'a Arc<dyn Toolbox>,
    pub tools: &'a [ToolSpec],
    pub tool_turns: u8,
    pub attempt: &'a Attempt<'a>,
}

impl Conversation<'_> {
    /// The review's summary of the answer that it stored.
    pub async fn conduct(&self) -> Result<String, Ended> {
        let room = self.client.room(self.attempt.account).await?;
        let has_tools = self.client.takes(Feature::Tools) && self.tool_turns > 0 && !self.tools.is_empty();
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
        let (mut has_missed_schema, mut has_overrun) = (false, false);
        loop {
            let may_call_tools = turns_left > 0;
            let turn = Turn { prompt, history: &history, may_call_tools };
            let mut response = self.client.send(&turn, self.attempt.account).await?;
            // Such a response is discarded whole, and its tool calls are not run.
            if response.stop == Stop::MissedSchema && !replace(&mut has_missed_schema, true) {
                self.notice("asking again: the provider discarded an answer that missed the schema");
                continue;
            }
            self.check_stop(&response)?;
            history.append(&mut response.messages);

            if !response.tool_calls.is_empty() {
                if !may_call_tools {
                    // Gateways to Bedrock's Converse API cannot forbid a call, so words must do that.
                    if prompt.tools.is_empty() || replace(&mut has_overrun, true) {
                        return Err(Fault::fatal("it called a tool when it had to answer").into());
                    }
                    let results = vec![format!("Not run.{LAST_RESULT}"); response.tool_calls.len()];
                    history.extend(wire.tool_results(&response.tool_calls, results));
                    continue;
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

            let was_free_text =
                may_call_tools && !(prompt.schema_with_tools && self.client.takes(Feature::Schema));
            if was_free_text {
                turns_left = 0;
            }
            let answer = parse_answer(&response.text);
            // No schema bound this turn, so prose only means that the model is done with the tools.
            if answer.is_err() && was_free_text {
                history.push(wire.user_message(ANSWER_NOW));
                continue;
            }
            let quote = |text: &str| fault::quote(text, self.client.provider);
            match self.attempt.offer(
                answer,
                response.model.as_deref(),
                &self.client.provider.secrets(),
                quote,
            )? {
                ControlFlow::Break(summary) => return Ok(summary),
                ControlFlow::Continue(repair) => history.push(wire.user_message(&repair)),
            }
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
            Stop::MissedSchema => "its answer missed the schema twice (schema_enforcement_failed)".to_owned(),
            Stop::Refused(why) => format!("it refused to answer ({})", quote(why)),
            Stop::Other(why) => format!("it stopped before the end of its answer ({})", quote(why)),
        }))
    }

    async fn call_tools(&self, calls: &[ToolCall]) -> Vec<String> {
        let run = calls.iter().take(MAX_CALLS_A_TURN).cloned().map(|call| async move {
            (self.attempt.account.report)(Event::Tool(&call.name));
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

    fn notice(&self, text: &str) {
        (self.attempt.account.report)(Event::Notice(text));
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
