//! The hook's decision, in each host's format.

use serde_json::json;

use super::call::Call;
use crate::hosts::Host;

#[derive(Debug, PartialEq, Eq)]
pub enum Reply {
    Pass,
    /// The tool must not run.
    Deny(String),
    /// Something that the agent must know after a tool has run.
    Tell(String),
    /// The turn must go on.
    Hold(String),
    /// The turn may end, and the user should know this.
    Warn(String),
}

impl Reply {
    /// A pass never says "allow", which would skip the host's own question to the user.
    pub fn render(&self, call: &Call) -> String {
        let event = call.field("hook_event_name");
        let document = match (call.host, self) {
            (Host::Cursor, Self::Pass | Self::Warn(_)) => json!({}),
            (Host::Cursor, Self::Deny(why)) => {
                json!({ "permission": "deny", "agent_message": why, "user_message": why })
            }
            (Host::Cursor, Self::Tell(news)) => json!({ "additional_context": news }),
            (Host::Cursor, Self::Hold(why)) => json!({ "followup_message": why }),
            (_, Self::Pass) => return String::new(),
            (_, Self::Deny(why)) => json!({ "hookSpecificOutput": {
                "hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": why,
            } }),
            (_, Self::Tell(news)) => {
                json!({ "hookSpecificOutput": { "hookEventName": event, "additionalContext": news } })
            }
            (_, Self::Hold(why)) => json!({ "decision": "block", "reason": why }),
            (_, Self::Warn(news)) => json!({ "systemMessage": news }),
        };
        format!("{document}\n")
    }
}
