//! A waiver of some violations, or of the whole of a change as it is.

use anyhow::{Context as _, Result, ensure};
use serde::Serialize;
use serde_json::json;

use super::Session;
use crate::base::{Digest, counted, one_line, write_atomically};
use crate::engine::output::Message;
use crate::engine::{Subject, Waiver, Waivers, step};

pub const WAIVERS: Waivers = Waivers {
    format: "urn:assize:change-waiver:v1",
    earlier_formats: &[],
    alternative: "mend the code, or amend the ADR",
};
pub const FILE_PREFIX: &str = "waiver-";

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Waived {
    /// The ids of those that were waived. Empty if the whole change was.
    findings: Vec<String>,
    /// The waiver's file.
    waiver: String,
}

/// With no `findings`, each file's diff may pass unreviewed.
pub fn waive(session: &Session, findings: &[String], by: &str, why: &str) -> Result<Message<Waived>> {
    let Session { repo, config, change, .. } = session;
    let claims = session.verdict().claims;
    let named = |id: &String| {
        let claim = claims.iter().find(|claim| claim.id.eq_ignore_ascii_case(id.trim()));
        let absent = || {
            step!(
                format!("the change has no violation {id}; see "),
                super::command("review", &config.options)
            )
        };
        claim.map(|it| Subject::new(&it.violation.path, &it.violation.key())).with_context(absent)
    };
    let (subjects, what): (Vec<_>, _) = match findings {
        [] => (
            change.files.iter().map(|file| Subject::new(&file.path, &file.digest)).collect(),
            format!("this change to {}", counted(change.files.len(), "file")),
        ),
        _ => (findings.iter().map(named).collect::<Result<_>>()?, findings.join(", ")),
    };
    ensure!(
        !subjects.is_empty(),
        "no code has changed, so there is nothing to waive; for a branch, add --base REF"
    );
    // With the base, so that the same breach on a later branch gets a file of its own.
    let name = Digest::of(json!([change.base, subjects]).to_string());
    let file = format!(
        "{}/{FILE_PREFIX}{}.json",
        super::records_in(config.review.log_folder.as_str()),
        name.short()
    );
    let signed = WAIVERS.sign(&Waiver::new(by, why, &change.masker)?, subjects, &config.policy)?;
    write_atomically(&repo.root().join(&file), signed.as_bytes())?;
    let text = one_line(&format!("Waived {what}. Commit {file} with it.")) + "\n";
    Ok(Message::new("assize-waive/v1", Waived { findings: findings.to_vec(), waiver: file }, text))
}
