//! The skills that tell a coordinator how to hold a review, and the definitions of its reviewers.

use crate::hosts::Host;

pub struct Guide {
    /// What `doctor` calls it.
    pub name: &'static str,
    pub path: String,
    pub text: String,
}

pub fn guides(host: &'static Host) -> [Guide; 5] {
    let skill = |name, folder: &str, text: &str| Guide {
        name,
        path: format!("{}/{folder}/SKILL.md", host.skills),
        text: text.to_owned(),
    };
    let (adr, tile) = (include_str!("templates/reviewer.md"), include_str!("templates/tile-reviewer.md"));
    [
        skill("skill", "adr-review", include_str!("templates/skill.md")),
        skill("change skill", "change-review", include_str!("templates/change-skill.md")),
        reviewer(host, "reviewer", "adr-reviewer", "an ADR or a change to the code", None, adr),
        skill("page skill", "page-review", include_str!("templates/page-skill.md")),
        reviewer(host, "tile reviewer", "tile-reviewer", "a page", host.tile_model, tile),
    ]
}

/// No definition is read-only by the host's own switch, because taking a seat writes to `.assize/`.
fn reviewer(
    host: &'static Host,
    name: &'static str,
    id: &str,
    subject: &str,
    model: Option<&str>,
    body: &str,
) -> Guide {
    let description = format!(
        "Fills one seat in an Assize review of {subject}. Start a fresh one for each prompt that assize prints."
    );
    let (ending, text) = (host.subagent)(&Subagent { id, description, model, body });
    Guide { name, path: format!("{}/{id}.{ending}", host.agents), text }
}

pub struct Subagent<'a> {
    pub id: &'a str,
    pub description: String,
    pub model: Option<&'a str>,
    pub body: &'a str,
}

impl Subagent<'_> {
    /// For a host that must be told to use the coordinator's model.
    pub fn inheriting(&self) -> Self {
        Self { model: self.model.or(Some("inherit")), description: self.description.clone(), ..*self }
    }

    /// As Markdown, with `more` lines of front matter.
    pub fn markdown(&self, more: &str) -> String {
        let Self { id, description, body, model } = self;
        let model = model.map(|model| format!("model: {model}\n")).unwrap_or_default();
        format!("---\nname: {id}\ndescription: {description}\n{model}{more}---\n\n{body}")
    }
}
