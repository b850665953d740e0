//! Advice is written for the command line. A client may have no shell, so here it names the tools.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::delegation::Briefing;
use crate::report::escape;

/// A quoted command that is also a tool.
static COMMAND: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new("`assize (review|reply|check|gate|seat (?:list|take|submit|release))(?: ([^`]*))?`").ok()
});

pub fn naming_tools(advice: &str) -> String {
    let Some(command) = COMMAND.as_ref() else { return advice.to_owned() };
    let tool = |found: &Captures| {
        let name = found[1].replace(' ', "_");
        match found.get(2).map(|arguments| arguments.as_str()) {
            // No tool seats a model.
            Some(arguments) if arguments.contains("--model PROVIDER") => found[0].to_owned(),
            Some(arguments) => format!("the tool `{name}` ({})", arguments.replace(" --delegate", "")),
            None => format!("the tool `{name}`"),
        }
    };
    command.replace_all(advice, tool).into_owned()
}

/// Rewords a document's next steps and its prompts. Findings are the reviewers' words, and stay as they are.
pub fn address_to_client(document: &mut Value) {
    let is_page = document["pack"].is_string();
    let review = if is_page { "the tool `review_page` (" } else { "the tool `review` (" };
    for step in document.get_mut("next").and_then(Value::as_array_mut).into_iter().flatten() {
        if let Value::String(text) = step {
            *text = naming_tools(text).replace("the tool `review` (", review);
        }
    }
    for seat in document.get_mut("assignments").and_then(Value::as_array_mut).into_iter().flatten() {
        if let (Some(ticket), Some(for_shell)) = (seat["ticket"].as_str(), seat["prompt"].as_str()) {
            seat["prompt"] = prompt(ticket, for_shell).into();
        }
    }
}

/// A subagent does not always inherit its parent's tools, so the command stays as a second way.
fn prompt(ticket: &str, for_shell: &str) -> String {
    let otherwise = for_shell.split_once(". ").map_or(for_shell, |(_, how)| how);
    format!(
        "You are an independent reviewer. Call the assize tool `seat_take` with the ticket {ticket}, a name of your own \
         that ends in six random digits, and the model that you really are, and do what it returns. Only if you lack that tool: {otherwise}"
    )
}

/// Plain text, as a brief is hard to read and to quote from inside a JSON string.
pub fn briefing(Briefing { ticket, page, .. }: &Briefing) -> String {
    let read_on = page.next_page.as_ref().map(|key| {
        format!(
            "\n[Page {} of {}. Read on: call seat_take with ticket \"{ticket}\" and page \"{key}\"]\n",
            page.page, page.pages
        )
    });
    escape::terminal(&page.text) + &read_on.unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_commands_that_are_tools_are_renamed() {
        assert_eq!(
            naming_tools("Run `assize seat list`, then `assize review a.md --delegate`."),
            "Run the tool `seat_list`, then the tool `review` (a.md)."
        );
        for kept in
            ["`assize undo a.md`", "`assize review-pack list`", "`assize review 1 --model PROVIDER/NAME`"]
        {
            assert_eq!(naming_tools(kept), kept);
        }
    }
}
