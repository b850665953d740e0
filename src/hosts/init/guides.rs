//! The skills that tell a coordinator how to hold a review, and the definitions of its reviewers.

use super::host::layout;
use crate::hosts::Host;

pub struct Guide {
    /// What `doctor` calls it.
    pub name: &'static str,
    pub path: String,
    pub text: String,
}

pub fn guides(host: Host) -> [Guide; 4] {
    let skill = |name, folder: &str, text: &str| Guide {
        name,
        path: format!("{}/{folder}/SKILL.md", layout(host).skills),
        text: text.to_owned(),
    };
    // The first of the models for tiles that the host offers.
    let vision = match host {
        Host::Claude => "claude-haiku-4-5",
        Host::Codex => "gpt-5.6-luna",
        Host::Cursor => "composer-2.5",
    };
    let (adr, tile) = (include_str!("templates/reviewer.md"), include_str!("templates/tile-reviewer.md"));
    [
        skill("skill", "adr-review", include_str!("templates/skill.md")),
        reviewer(host, "reviewer", "adr-reviewer", "an ADR", None, adr),
        skill("page skill", "page-review", include_str!("templates/page-skill.md")),
        reviewer(host, "tile reviewer", "tile-reviewer", "a page", Some(vision), tile),
    ]
}

/// No definition is read-only by the host's own switch, because taking a seat writes to `.assize/`.
fn reviewer(
    host: Host,
    name: &'static str,
    id: &str,
    subject: &str,
    model: Option<&str>,
    body: &str,
) -> Guide {
    let description = format!(
        "Fills one seat in an Assize review of {subject}. Start a fresh one for each prompt that assize prints."
    );
    let front = format!("name: {id}\ndescription: {description}\nmodel: {}", model.unwrap_or("inherit"));
    let tools = "Read, Grep, Glob, Bash, PowerShell, mcp__assize__seat_take, mcp__assize__seat_submit";
    let (ending, text) = match host {
        Host::Claude => ("md", format!("---\n{front}\ntools: {tools}\n---\n\n{body}")),
        Host::Cursor => ("md", format!("---\n{front}\n---\n\n{body}")),
        Host::Codex => {
            let model = model.map(|model| format!("model = \"{model}\"\n")).unwrap_or_default();
            let head = format!("name = \"{id}\"\ndescription = \"{description}\"\n{model}");
            ("toml", format!("{head}developer_instructions = '''\n{body}'''\n"))
        }
    };
    Guide { name, path: format!("{}/{id}.{ending}", layout(host).agents), text }
}
