//! The result of `assize check`, as text and as JSON.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};

use super::list::none_found;
use crate::adr::rules::{self, Diagnostic, Rule};
use crate::adr::{Collection, Seat};
use crate::base::{escape, secrets};
use crate::engine::output::sarif::level;
use crate::engine::output::{annotations, terminal};
use crate::engine::{Finding, Location, Outcome, Output, Priority, Region};

/// Past this many P2 findings on several ADRs, a rule with more than a third as many is counted instead of listed.
const MOST_ADVICE: usize = 30;
/// Past this many findings on several ADRs, each gets one line.
const MOST_EXCERPTS: usize = 100;

pub struct Report {
    pub checked: Collection,
    pub diagnostics: Vec<Diagnostic>,
    /// The text of each file that has a finding and is no ADR.
    pub code: BTreeMap<String, String>,
    /// How many ADRs were spared the rules that are silent on history.
    pub settled: usize,
    pub lists_all: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Json<'a> {
    schema: &'static str,
    outcome: Outcome,
    /// The number of ADRs.
    checked: usize,
    /// How many of them were checked only for what needs action.
    settled: usize,
    findings: Vec<JsonFinding<'a>>,
    /// The folders in which it looked for ADRs.
    searched: &'a [String],
}

/// What a rule found.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "RuleFinding"))]
struct JsonFinding<'a> {
    rule: &'a str,
    /// The reviewer role that owns the rule.
    seat: Seat,
    priority: Priority,
    /// From the repository's root.
    path: &'a str,
    /// 1 if the finding is about something missing.
    line: usize,
    #[serde(flatten)]
    region: Option<Region>,
    /// What is wrong.
    message: &'a str,
    /// What to do.
    fix: &'a str,
}

impl Report {
    fn finding<'a>(&'a self, diagnostic: &'a Diagnostic) -> Finding<'a> {
        let Diagnostic { rule, priority, path, span, line, message, fix, .. } = diagnostic;
        let adrs = &self.checked.adrs;
        let text = adrs
            .binary_search_by(|doc| doc.path.cmp(path))
            .ok()
            .and_then(|at| adrs.get(at))
            .map(|doc| &doc.text)
            .or_else(|| self.code.get(path))
            .map_or("", String::as_str);
        Finding {
            id: rule,
            rule,
            priority: *priority,
            severity: priority.name(),
            message,
            fix: Some(fix),
            question: None,
            notes: Vec::new(),
            location: Location::File { path, text, line: *line, span: span.clone() },
        }
    }

    fn summary(&self) -> String {
        let records = self.checked.adrs.len();
        let count = |priority| self.diagnostics.iter().filter(|finding| finding.priority == priority).count();
        let counts =
            [Priority::P0, Priority::P1, Priority::P2].map(|p| format!("{} {p}", count(p))).join(", ");
        format!(
            "{}: {records} ADR{} checked; {counts}\n",
            self.outcome(),
            if records == 1 { "" } else { "s" }
        )
    }

    fn annotated(&self, diagnostics: &[&Diagnostic]) -> String {
        if diagnostics.len() > MOST_EXCERPTS && self.checked.adrs.len() > 1 {
            let line = |Diagnostic { path, line, priority, rule, message, .. }: &Diagnostic| {
                escape::one_line(&format!("{path}:{line}: {priority}[{rule}]: {message}")) + "\n"
            };
            return String::from_iter(diagnostics.iter().copied().map(line))
                + "\n`assize check PATH` shows one ADR's findings in their text, with the fixes.\n";
        }
        let findings: Vec<_> = diagnostics.iter().map(|it| self.finding(it)).collect();
        terminal::render(&findings).into_iter().map(|shown| shown + "\n\n").collect()
    }
}

impl Serialize for Report {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let findings = self.diagnostics.iter().map(|it| JsonFinding {
            rule: it.rule,
            seat: it.seat,
            priority: it.priority,
            path: &it.path,
            line: it.line,
            region: self.finding(it).location.region(),
            message: &it.message,
            fix: &it.fix,
        });
        let (checked, searched) = (self.checked.adrs.len(), &self.checked.searched);
        Json {
            schema: "assize-check/v1",
            outcome: self.outcome(),
            checked,
            settled: self.settled,
            findings: findings.collect(),
            searched,
        }
        .serialize(serializer)
    }
}

impl Output for Report {
    fn outcome(&self) -> Outcome {
        if self.diagnostics.iter().any(|it| it.priority.is_serious()) {
            Outcome::Fail
        } else if self.checked.adrs.is_empty() {
            Outcome::Incomplete
        } else {
            Outcome::Pass
        }
    }

    fn findings(&self) -> Vec<Finding<'_>> {
        self.diagnostics.iter().map(|it| self.finding(it)).collect()
    }

    fn rules(&self) -> Vec<Value> {
        rules::all().map(descriptor).collect()
    }

    /// Advice first and what blocks last, where the eye lands.
    fn text(&self) -> String {
        let (serious, advice): (Vec<_>, Vec<_>) =
            self.diagnostics.iter().partition(|it| it.priority.is_serious());
        let is_long = advice.len() > MOST_ADVICE && self.checked.adrs.len() > 1 && !self.lists_all;
        let mut counted = BTreeMap::new();
        for finding in &advice {
            counted.entry(finding.rule).or_insert((0, finding.path.as_str())).0 += 1;
        }
        counted.retain(|_, (count, _)| is_long && *count > MOST_ADVICE / 3);
        let listed: Vec<_> =
            advice.into_iter().filter(|it| !counted.contains_key(it.rule)).chain(serious).collect();
        let spared = match self.settled {
            0 => String::new(),
            1 => "1 settled ADR was checked only for what needs action; --strict applies every rule.\n"
                .to_owned(),
            n => format!(
                "{n} settled ADRs were checked only for what needs action; --strict applies every rule.\n"
            ),
        };
        by_rule(counted) + &self.annotated(&listed) + &spared + &self.summary()
    }

    fn annotations(&self) -> String {
        annotations::render(self.findings()) + &self.summary()
    }

    fn notices(&self) -> Vec<String> {
        if self.outcome() == Outcome::Incomplete {
            none_found("check", &self.checked.searched)
        } else {
            Vec::new()
        }
    }
}

fn by_rule(counted: BTreeMap<&str, (usize, &str)>) -> String {
    if counted.is_empty() {
        return String::new();
    }
    let mut text = "P2 findings by rule; `assize check --rule NAME` lists those of one:\n".to_owned();
    for (rule, (count, first)) in counted {
        let _ = writeln!(text, "{count:>7}  {rule:24}first in {}", escape::one_line(first));
    }
    text + "\n"
}

fn descriptor(rule: &Rule) -> Value {
    let help = format!(
        "{}\n\n{}\n\n```\n{}```\n\nMended:\n\n```\n{}```",
        rule.details,
        rule.fix,
        secrets::mask(rule.bad),
        rule.good
    );
    json!({
        "id": rule.name,
        "shortDescription": { "text": rule.summary },
        "fullDescription": { "text": rule.details },
        "help": { "text": rule.fix, "markdown": help },
        "defaultConfiguration": { "level": level(rule.priority) },
        "properties": { "seat": rule.seat },
    })
}
