//! The verdicts on pages, as documents.

mod next;
mod terminal;

use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use self::next::next;
pub use self::terminal::{judged_text, plan_text, report_text, verdict_text};
use super::escape::shell_word;
use crate::delegation::{self, INSTRUCTION, OpenSeat};
use crate::evidence::{Assurance, Outcome};
use crate::page::review::{Verdict, delegated};
use crate::repo::Repo;

#[derive(Debug, Serialize)]
pub struct Page {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The pack's folder.
    pub pack: String,
    pub next: Vec<String>,
}

/// One run of `assize review`.
#[derive(Debug, Serialize)]
pub struct Report {
    schema: &'static str,
    pub outcome: Outcome,
    assurance: Assurance,
    /// Those that stand, each with its `pack`.
    findings: Vec<Value>,
    pages: Vec<Page>,
    /// Why each page that has no verdict has none.
    errors: Vec<String>,
    assignments: Vec<OpenSeat>,
    next: Vec<String>,
}

impl Page {
    pub fn of(repo: &Repo, folder: &Path, verdict: Verdict) -> Self {
        let name = delegated::name_of(repo, folder);
        let is_delegated = delegation::is_posted(repo.root(), &name);
        // Commands are to be run from here.
        let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
        let pack = folder.strip_prefix(here).ok().filter(|it| *it != Path::new("")).unwrap_or(folder);
        let pack = pack.to_string_lossy().into_owned();
        Self { next: next(&verdict, &shell_word(&pack), is_delegated), pack, verdict }
    }
}

impl Report {
    /// Of no page, which is no pass.
    pub fn new() -> Self {
        Self {
            schema: "assize-page-review/v1",
            outcome: Outcome::Incomplete,
            assurance: Assurance::Checks,
            findings: Vec::new(),
            pages: Vec::new(),
            errors: Vec::new(),
            assignments: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn add(&mut self, page: Page, assignments: Vec<OpenSeat>) {
        for finding in page.verdict.findings.iter().filter(|finding| finding.stands()) {
            let mut finding = json!(finding);
            finding["pack"] = json!(page.pack);
            self.findings.push(finding);
        }
        self.assignments.extend(assignments);
        self.pages.push(page);
        self.sum_up();
    }

    pub fn add_failure(&mut self, error: &anyhow::Error) {
        self.errors.push(crate::secrets::address::mask_addresses(&format!("{error:#}")));
        self.sum_up();
    }

    fn sum_up(&mut self) {
        let verdicts = || self.pages.iter().map(|page| &page.verdict);
        let failures = self.errors.iter().map(|_| Outcome::Incomplete);
        self.outcome = verdicts().map(|it| it.outcome).chain(failures).fold(Outcome::Pass, Outcome::and);
        self.assurance = verdicts().map(|it| it.assurance).min().unwrap_or(Assurance::Checks);
        self.next = match self.assignments.iter().any(|seat| seat.taken_by.is_none()) {
            true => {
                let result = |page: &Page| {
                    format!("At the end, `assize review {}` gives the verdict.", shell_word(&page.pack))
                };
                [INSTRUCTION.to_owned()].into_iter().chain(self.pages.iter().map(result)).collect()
            }
            false => self.pages.iter().flat_map(|page| page.next.clone()).collect(),
        };
    }
}
