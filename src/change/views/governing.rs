//! The ADRs in force that govern some files: the result of `assize list --for`.

use std::fmt::Write as _;

use serde::Serialize;

use crate::adr::{Collection, Status};
use crate::base::{Repo, Source, one_line, secrets};
use crate::change::decision::{self, binds};
use crate::change::selection::{Reason, Touched, select};
use crate::engine::{Outcome, Output};

const DECISION_BYTES: usize = 320;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Governing {
    schema: &'static str,
    /// Those that were asked about.
    files: Vec<String>,
    /// How many ADRs are in force in all.
    in_force: usize,
    /// Those that govern the files.
    pub records: Vec<Row>,
    #[serde(skip)]
    has_adrs: bool,
    #[serde(skip)]
    unreadable: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "GoverningAdr"))]
pub struct Row {
    pub path: String,
    number: Option<u64>,
    /// Such as `ADR-7`.
    pub name: String,
    pub title: String,
    status: Option<Status>,
    date: Option<String>,
    /// The start of what it decides.
    pub decision: String,
    /// Why it was selected.
    why: Vec<String>,
    /// Chosen for its words alone.
    #[serde(skip)]
    pub is_guess: bool,
}

impl Governing {
    /// A file need not exist yet.
    pub fn of(repo: &Repo, collection: &Collection, files: Vec<String>) -> Self {
        let adrs: Vec<_> = collection.adrs.iter().filter(|doc| binds(doc)).collect();
        let read = |path: &String| {
            Source::read(&repo.root().join(path)).map_or(String::new(), |it| it.text().into())
        };
        let texts: Vec<_> = files.iter().map(read).collect();
        let touched =
            files.iter().zip(&texts).map(|(path, text)| Touched { path, text, lines: text.clone() });
        let row = |(at, reasons): (usize, Vec<Reason>)| {
            let doc = adrs[at];
            let (title, decision) = decision::gist(doc, DECISION_BYTES);
            Row {
                path: doc.path.clone(),
                number: doc.number,
                name: decision::name(doc),
                title,
                status: doc.status(),
                date: doc.date.as_ref().map(|date| date.value.to_string()),
                decision,
                why: reasons
                    .iter()
                    .map(|it| secrets::Masker::for_text(&doc.text).mask(&it.to_string()))
                    .collect(),
                is_guess: reasons == [Reason::Words],
            }
        };
        Self {
            schema: "assize-governing/v1",
            in_force: adrs.len(),
            records: select(&adrs, &Vec::from_iter(touched)).into_iter().map(row).collect(),
            files,
            has_adrs: !collection.adrs.is_empty(),
            unreadable: collection
                .unreadable
                .iter()
                .map(|(path, why)| one_line(&format!("{path}: {why}")))
                .collect(),
        }
    }
}

impl Output for Governing {
    fn text(&self) -> String {
        let mut text = String::new();
        for Row { name, title, path, decision, why, .. } in &self.records {
            let lines =
                [format!("{name}: {title} ({path})"), decision.clone(), format!("Why: {}.", why.join("; "))];
            let _ = writeln!(text, "{}\n", lines.map(|line| one_line(&line)).join("\n  "));
        }
        text + &match (self.has_adrs, self.records.len()) {
            (false, _) => "No ADRs found. `assize list` says where it looked.\n".into(),
            (_, count) => format!(
                "Chosen without a model: {count} of the {} in force. A review considers them all.\n",
                self.in_force
            ),
        }
    }

    fn outcome(&self) -> Outcome {
        if self.has_adrs && self.unreadable.is_empty() { Outcome::Pass } else { Outcome::Incomplete }
    }

    fn notices(&self) -> Vec<String> {
        self.unreadable.clone()
    }
}
