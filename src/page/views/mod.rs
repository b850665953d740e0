//! The verdicts on pages, as documents.

mod groups;
pub mod html;
mod next;
mod pictures;
mod terminal;

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use self::next::next;
use super::PageConfig;
use super::review::{Listed, Verdict, name_of};
use crate::base::{Repo, fill_atomically};
use crate::engine::delegation::{self, OpenSeat};
use crate::engine::{Assurance, Command, Outcome, Step, step};
use crate::reviewers::Planned;

/// The verdict on one page. The MCP tool `review_page` adds `assignments`, and while it is still capturing gives only
/// `schema`, `outcome` and `next`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct PageReport {
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The pack's folder.
    pub pack: String,
    pub next: Vec<Step>,
    #[serde(skip)]
    is_delegated: bool,
}

/// One run of `assize review`.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Report {
    schema: &'static str,
    pub outcome: Outcome,
    pub assurance: Assurance,
    /// Those that stand, on any page.
    findings: Vec<StandingFinding>,
    pub pages: Vec<PageReport>,
    /// Why each page that has no verdict has none.
    errors: Vec<String>,
    pub warnings: Vec<String>,
    /// The site's record, to be committed.
    pub record: Option<String>,
    /// The HTML file of a run over several pages.
    report: Option<String>,
    assignments: Vec<OpenSeat>,
    next: Vec<Step>,
    /// What goes on with a run over several pages.
    #[serde(skip)]
    again: Option<Command>,
}

/// A finding, with the page that it is on.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct StandingFinding {
    #[serde(flatten)]
    finding: Listed,
    /// The folder of its page's pack.
    pack: String,
}

/// What `--dry-run` would send to whom.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Preview {
    schema: &'static str,
    calls: usize,
    input_tokens: u64,
    requests: Vec<Planned>,
}

impl Preview {
    pub fn of(requests: Vec<Planned>) -> Self {
        let input_tokens = requests.iter().map(|it| it.input_tokens).sum();
        Self { schema: "assize-page-plan/v1", calls: requests.len(), input_tokens, requests }
    }
}

impl PageReport {
    pub fn of(repo: &Repo, folder: &Path, verdict: Verdict) -> Self {
        let name = name_of(repo, folder);
        let is_delegated = delegation::is_posted(repo.root(), &name);
        let pack = from_here(folder);
        Self { next: next(&verdict, &pack, is_delegated), pack, verdict, is_delegated }
    }

    /// Its path on its site, or else its address.
    fn name(&self) -> &str {
        self.verdict.page.as_ref().unwrap_or(&self.verdict.target)
    }
}

/// Commands are to be run from here.
fn from_here(path: &Path) -> String {
    let here = std::env::current_dir().and_then(dunce::canonicalize).unwrap_or_default();
    path.strip_prefix(here)
        .ok()
        .filter(|it| *it != Path::new(""))
        .unwrap_or(path)
        .to_string_lossy()
        .into_owned()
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
            warnings: Vec::new(),
            record: None,
            report: None,
            again: None,
            assignments: Vec::new(),
            next: Vec::new(),
        }
    }

    pub fn add(&mut self, page: PageReport, assignments: Vec<OpenSeat>) {
        for finding in page.verdict.findings.iter().filter(|finding| finding.stands()) {
            self.findings.push(StandingFinding { finding: finding.clone(), pack: page.pack.clone() });
        }
        self.assignments.extend(assignments);
        self.pages.push(page);
        self.sum_up();
    }

    pub fn add_failure(&mut self, error: &anyhow::Error) {
        self.errors.push(crate::base::secrets::address::mask_addresses(&format!("{error:#}")));
        self.sum_up();
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// Gives the whole run one next step.
    pub fn go_on_with(&mut self, again: Command) {
        self.next = Vec::from_iter(next::of_run(self, &again));
        self.again = Some(again);
    }

    pub fn write_html(&mut self, repo: &Repo, config: &PageConfig, file: &Path) -> Result<()> {
        fill_atomically(file, |out| html::write_run(repo, config, self, out))?;
        self.report = Some(from_here(file));
        Ok(())
    }

    fn sum_up(&mut self) {
        let verdicts = || self.pages.iter().map(|page| &page.verdict);
        let failures = self.errors.iter().map(|_| Outcome::Incomplete);
        self.outcome = verdicts().map(|it| it.outcome).chain(failures).fold(Outcome::Pass, Outcome::and);
        self.assurance = verdicts().map(|it| it.assurance).min().unwrap_or(Assurance::Checks);
        self.next = match self.assignments.iter().any(|seat| seat.taken_by.is_none()) {
            true => {
                let result = |page: &PageReport| {
                    step!(
                        "At the end, ",
                        Command::on(crate::page::review::KIND, "review").arg(&page.pack),
                        " gives the verdict."
                    )
                };
                [delegation::hand_out()].into_iter().chain(self.pages.iter().map(result)).collect()
            }
            false => self.pages.iter().flat_map(|page| page.next.clone()).collect(),
        };
    }
}
