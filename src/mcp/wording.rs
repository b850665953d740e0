//! A client may have no shell, so next steps and prompts name the tools here.

use anyhow::Result;
use serde_json::Value;

use crate::engine::delegation::OpenSeat;
use crate::engine::{Command, Output, Step};
use crate::page;

fn tool(command: &Command) -> String {
    let Command::Assize { name, subject, arguments } = command else { return format!("`{command}`") };
    let tool = match *name {
        // No tool seats a model.
        "review" if command.has("--model") => return format!("`{command}`"),
        "review" if *subject == page::review::KIND => "review_page".into(),
        "review" if *subject == crate::change::KIND => "review_changes".into(),
        "review" | "reply" | "check" | "gate" => (*name).to_owned(),
        seat if seat.starts_with("seat ") => seat.replace(' ', "_"),
        _ => return format!("`{command}`"),
    };
    let arguments: Vec<_> = arguments
        .iter()
        .map(String::as_str)
        .filter(|it| !["--delegate", "--pages", "--changes"].contains(it))
        .collect();
    if arguments.is_empty() {
        format!("the tool `{tool}`")
    } else {
        format!("the tool `{tool}` ({})", arguments.join(" "))
    }
}

pub fn advice(step: &Step) -> String {
    step.render(tool)
}

pub fn error(error: &anyhow::Error) -> String {
    let causes = error.chain().map(|cause| cause.downcast_ref().map_or_else(|| cause.to_string(), advice));
    causes.collect::<Vec<_>>().join(": ")
}

/// The command's JSON document, with its next steps and its prompts put for a client.
pub fn document(output: &impl Output) -> Result<Value> {
    let mut document = serde_json::to_value(output)?;
    if let Some(next) = document.get_mut("next") {
        *next = output.next().iter().map(advice).collect();
    }
    for (index, OpenSeat { ticket, by_shell, .. }) in output.assignments().iter().enumerate() {
        // A subagent does not always inherit its parent's tools, so the command stays as a second way.
        document["assignments"][index]["prompt"] = format!(
            "You are an independent reviewer. Call the assize tool `seat_take` with the ticket {ticket}, a name of your own \
             that ends in six random digits, and the model that you really are, and do what it returns. Only if you lack that tool: {by_shell}"
        )
        .into();
    }
    Ok(document)
}
