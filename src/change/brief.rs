//! A task as its reviewer reads it. The ADRs come first, since they stay the same from one change to the next.

use std::collections::HashSet;

use anyhow::Result;
use minijinja::value::Serde;
use serde_json::{Value, json};

use super::claims::{Claim, State};
use super::decision::{self, Decision};
use super::event::{Piece, Seat, Task, Violation};
use super::plan::SUMMARY_BYTES;
use super::subject::Change;
use crate::base::templates::prompts;
use crate::base::{Digest, one_line};
use crate::engine::Brief;

/// Of the change's other files, by name.
const MOST_LISTED: usize = 200;
const PROMPTS: [(&str, &str); 5] = [
    ("adrs", include_str!("prompts/adrs.md")),
    ("diff", include_str!("prompts/diff.md")),
    ("screener", include_str!("prompts/screener.md")),
    ("auditor", include_str!("prompts/auditor.md")),
    ("refuter", include_str!("prompts/refuter.md")),
];

/// `claims` are those of earlier reviews, so that a brief does not change while it is being read.
pub fn of(task: &Task, change: &Change, claims: &[Claim]) -> Result<Brief> {
    let decisions: Vec<_> = task.decisions.iter().filter_map(|it| change.decision(it)).collect();
    let adrs: Vec<_> = decisions.iter().zip(1..).map(|(it, number)| entry(it, number, task.seat)).collect();
    let digest = Digest::of(String::from_iter(task.decisions.iter().map(Digest::to_string)));
    let shared = json!({ "adrs": adrs, "are_summaries": task.seat == Seat::Screener });

    let rendered = |piece: &Piece| Some(change.file(&piece.file)?.render(piece.rows.clone()));
    let whole: HashSet<_> =
        task.pieces.iter().filter(|it| it.rows.len() == it.of).map(|it| &it.file).collect();
    let unshown = change.files.iter().filter(|file| !whole.contains(&file.digest)).map(|file| file.heading());
    let elsewhere: Vec<_> = unshown.chain(change.others.iter().map(|it| one_line(&it.0))).collect();
    let describe = |(violation, number): (&Violation, usize)| {
        let Violation { adr, rule, path, line, reason, was_upheld, .. } = violation;
        let hunk = change.file(&violation.file).map(|file| file.hunk_of(violation.row));
        json!({ "number": number, "adr": adr, "rule": rule, "path": path, "hunk": hunk, "line": line, "reason": reason, "was_upheld": was_upheld })
    };
    let is_known =
        |it: &&Claim| it.state != State::Refuted && task.decisions.contains(&it.violation.decision);
    let known = claims.iter().filter(is_known).map(|it| &it.violation);
    let own = json!({
        "diff": String::from_iter(task.pieces.iter().filter_map(rendered)),
        "elsewhere": Vec::from_iter(elsewhere.iter().take(MOST_LISTED)),
        "unlisted": elsewhere.len().saturating_sub(MOST_LISTED),
        "unsettled": change.unsettled,
        "count": decisions.len(),
        "known": Vec::from_iter(known.zip(1..).map(describe)),
        "violations": Vec::from_iter(task.violations.iter().zip(1..).map(describe)),
    });
    let seat = task.seat.name();
    Ok(Brief {
        rules: include_str!("prompts/rules.md").to_owned(),
        shared: prompts(&PROMPTS, &digest)?.get_template("adrs")?.render(Serde(shared))?,
        own: prompts(&PROMPTS, &change.digest)?.get_template(seat)?.render(Serde(own))?,
        schema_name: format!("change_{seat}"),
        schema: super::answer::schema(task.seat),
        ..Brief::default()
    })
}

fn entry(decision: &Decision, number: usize, seat: Seat) -> Value {
    let doc = &decision.doc;
    if seat != Seat::Screener {
        let text = format!("path: {}\n\n{}", doc.path, decision.masked_text());
        return json!({ "number": number, "text": text });
    }
    let (title, decided) = decision::gist(doc, SUMMARY_BYTES);
    let scope = crate::base::text::clip(&crate::adr::declared_scope(doc).join(" "), 120);
    let scope = if scope.is_empty() { scope } else { format!(" (governs {scope})") };
    json!(format!("{number}. {title}{scope}: {decided}"))
}
