//! Each command's whole output, as text and as JSON. After a deliberate change: `INSTA_UPDATE=always cargo test snapshots`.

use std::fmt::Write as _;

use regex::Regex;
use serde_json::{Value, json};

use crate::mcp::Client;
use crate::support::eyes::Viewing;
use crate::support::outside::{answer_all, take, tickets};
use crate::support::panel::{ADR, Court, FLAWED, FLAWED_ADR, critic_blocks};
use crate::support::{Project, Run};
use crate::tiles::{T1, T2, defect, harnery};

/// Longer strings are prompts, which have tests of their own.
const MOST_CHARS: usize = 500;

struct Transcript<'a> {
    project: &'a Project,
    flags: &'static [&'static str],
    text: String,
}

impl Transcript<'_> {
    fn run(&mut self, line: &str) {
        let words: Vec<_> = line.split(' ').collect();
        let flags = if line.contains("--format") { &[] } else { self.flags };
        self.note(line, &self.project.assize(&[&words, flags].concat()));
    }

    fn note(&mut self, line: &str, run: &Run) {
        let printed = serde_json::from_str(&run.stdout).map_or_else(|_| run.stdout.clone(), shortened);
        let error = run.stderr.lines().filter(|line| line.starts_with("error")).collect::<String>();
        let _ = writeln!(self.text, "$ assize {line}\n{printed}{error}[exit {}]\n", run.code);
    }
}

fn shortened(mut document: Value) -> String {
    fn shorten(value: &mut Value) {
        match value {
            Value::String(text) if text.chars().count() > MOST_CHARS => *text = "…".into(),
            Value::Array(items) => items.iter_mut().for_each(shorten),
            Value::Object(fields) => fields.values_mut().for_each(shorten),
            _ => {}
        }
    }
    shorten(&mut document);
    // One line for each field, and for each item of a list of objects.
    let lines = |(name, value): (&String, &Value)| match value
        .as_array()
        .filter(|it| it.first().is_some_and(Value::is_object))
    {
        Some(items) => items.iter().fold(format!("{name}:\n"), |text, item| format!("{text}  {item}\n")),
        None => format!("{name}: {value}\n"),
    };
    document.as_object().unwrap().iter().map(lines).collect()
}

/// Without what differs from run to run.
fn steady(project: &Project, text: &str) -> String {
    let scratch = std::fs::canonicalize(project.path("..")).unwrap();
    let text = text.replace(scratch.to_str().unwrap(), "");
    let seats = "analyst|architect|critic|security|thinker|advisor|reviser|tiles|look";
    [
        (format!(r"\b({seats})-[acdefhjkmnprtwxy347]{{6}}\b"), "$1-TICKET"),
        (r"20\d\d-\d\d-\d\dT[\d:.]+Z".into(), "TIME"),
        (r"ssh-ed25519 [\w+/=]+".into(), "KEY"),
        (r"127\.0\.0\.1:\d+".into(), "SERVER"),
        (r#"(age_minutes"?: ?|tokens"?: ?|about )\d+"#.into(), "${1}N"),
        (r"\d+ tokens in \(\d+ cached\), \d+ out".into(), "N tokens"),
    ]
    .iter()
    .fold(text, |text, (pattern, with)| Regex::new(pattern).unwrap().replace_all(&text, *with).into_owned())
}

fn adrs(flags: &'static [&'static str]) -> String {
    let court = Court::new(critic_blocks);
    court.configure("\n[limits]\nconcurrency = 1\n");
    let project = &court.project;
    project.write(FLAWED_ADR, FLAWED);
    let mut transcript = Transcript { project, flags, text: String::new() };
    for line in [
        "list",
        "check 102",
        "check 102 --format github",
        "gate",
        "gate --format github",
        "init --host claude,codex,cursor --git-hook",
        "init --undo --host claude,codex,cursor --git-hook",
        "review 999",
        "review 103 --dry-run",
        "review 103 --no-edit",
        "review 103",
        "report 103",
        "gate --staged",
        "gate --all",
        "undo 103",
        "waive 103 --by Platform --why Urgent",
        "review 102 --delegate",
        "reply 102 F1 No.",
        "seat list",
        "seat take absent --name one --model scripted",
    ] {
        transcript.run(line);
    }
    let taken = take(project, &tickets(project)[0].0, "one");
    transcript.run(&format!("seat take {} --name two --model scripted", taken.ticket));
    transcript.note("seat submit", &taken.submit(project, json!({})));
    transcript.note("seat submit", &taken.submit(project, taken.turn.agreeable()));
    transcript.run(&format!("seat release {}", taken.ticket));
    transcript.run("gate");
    steady(project, &transcript.text)
}

fn pages(flags: &'static [&'static str]) -> String {
    let project = &harnery::pack("v2", 20);
    let mut transcript = Transcript { project, flags, text: String::new() };
    for line in [
        "review-pack verdict pack",
        "review-pack judge pack",
        &format!("review-pack disposition pack {T2}#0 artifact --note Meant"),
        &format!(
            "review-pack reviews add pack --reviewer bo --model haiku-4.5 --assigned {T1} --completed {T1}"
        ),
        "review-pack findings add pack --context desktop-light-default --tile T003 --severity low --category layout --observation Cramped",
        "review pack --dry-run --model anthropic/claude-haiku-4-5",
        "review pack --delegate",
        "seat list pack",
    ] {
        transcript.run(line);
    }
    let mut viewing = Viewing::next(project, "ann");
    viewing.answer["tiles"][0]["findings"] = json!([defect()]);
    transcript.note("seat submit", &viewing.submit(project));
    let mut viewing = Viewing::next(project, "cy");
    viewing.answer["points"][0]["ruling"] = json!("defect");
    transcript.note("seat submit", &viewing.submit(project));
    for line in [
        "review pack",
        "waive pack --finding R001 --by Design --why Meant",
        "report pack",
        "review-pack show pack",
        "review-pack list --root .",
        "review-pack clean",
        "review pack --no-edit",
        "waive pack --by Design --why Meant",
    ] {
        transcript.run(line);
    }
    steady(project, &transcript.text)
}

#[test]
fn commands_on_adrs() {
    insta::assert_snapshot!("adrs-text", adrs(&[]));
    insta::assert_snapshot!("adrs-json", adrs(&["--json"]));
}

#[test]
fn commands_on_packs() {
    insta::assert_snapshot!("packs-text", pages(&[]));
    insta::assert_snapshot!("packs-json", pages(&["--json"]));
}

#[test]
fn mcp_tools() {
    let project = &harnery::pack("v2", 20);
    project.write(ADR, crate::support::panel::SOUND);
    let (mut client, mut text) = (Client::of(project), String::new());
    let mut call = |tool: &str, arguments: Value| {
        let answer = client.request("tools/call", json!({ "name": tool, "arguments": arguments }));
        let said = answer["result"]["content"][0]["text"].as_str().unwrap();
        let said = serde_json::from_str(said).map_or_else(|_| format!("{said}\n"), shortened);
        let _ = writeln!(text, "{tool} {arguments}\n{said}");
    };
    call("check", json!({}));
    call("status", json!({ "adr": 103 }));
    call("reply", json!({ "adr": 103, "finding": "F1", "text": "No." }));
    call("review", json!({ "adr": 103 }));
    call("seat_submit", json!({ "ticket": tickets(project)[0].0, "answer": {} }));
    call("seat_take", json!({ "ticket": tickets(project)[0].0, "name": "coordinator", "model": "scripted" }));
    call("seat_release", json!({ "ticket": "absent" }));
    let asks = |turn: &crate::support::panel::Turn| {
        critic_blocks(turn).or_else(|| (turn.seat == "reviser").then(|| turn.revision("question", &[])))
    };
    for _ in 0..4 {
        answer_all(project, &asks);
    }
    call("status", json!({ "adr": 103 }));
    call("seat_list", json!({ "target": 103 }));
    call("gate", json!({}));
    call("review_page", json!({ "target": "pack" }));
    call("review_page", json!({ "target": ADR }));
    insta::assert_snapshot!("mcp", steady(project, &text));
}
