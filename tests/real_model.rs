//! The program against a real Ollama server. Nothing here depends on what the model concludes.
//!
//!     scripts/ollama.sh cargo test --test real_model -- --ignored
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

use std::fs;
use std::process::{Command, Stdio};
use std::sync::{Mutex, MutexGuard, PoisonError};

use serde_json::Value;
use tempfile::TempDir;

const ADR: &str = "0102-send-overdue-reminders-from-a-queue.md";
const FLAWED: &str = include_str!("../examples/docs/adr/0102-send-overdue-reminders-from-a-queue.md");
const MODEL: &str = "ollama/smollm2";
/// The model samples at random, and an answer that it fails to end is asked for again by the next run.
const RUNS: usize = 8;

/// Tests take turns, since each change of context size reloads the model.
static SERVER: Mutex<()> = Mutex::new(());

/// A repository with one ADR, in which the rules find several serious flaws.
struct Trial {
    home: TempDir,
    repo: TempDir,
    host: String,
    _turn: MutexGuard<'static, ()>,
}

impl Trial {
    fn new() -> Self {
        let trial = Self {
            home: TempDir::new().unwrap(),
            repo: TempDir::new().unwrap(),
            host: std::env::var("OLLAMA_HOST").expect("run this through scripts/ollama.sh"),
            _turn: SERVER.lock().unwrap_or_else(PoisonError::into_inner),
        };
        assert!(trial.command("git").args(["init", "--quiet"]).output().unwrap().status.success());
        trial.write(ADR, FLAWED);
        trial
    }

    fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.env_clear().env("PATH", std::env::var_os("PATH").unwrap_or_default());
        command.env("HOME", self.home.path()).env("OLLAMA_HOST", &self.host).current_dir(self.repo.path());
        command
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.repo.path().join(path)).unwrap()
    }

    fn write(&self, path: &str, text: &str) {
        fs::write(self.repo.path().join(path), text).unwrap();
    }

    fn assize(&self, args: &[&str]) -> Value {
        let mut command = self.command(env!("CARGO_BIN_EXE_assize"));
        let output =
            command.args(args).args(["--json", "--exit-zero"]).stderr(Stdio::inherit()).output().unwrap();
        assert!(output.status.success(), "assize {args:?} failed");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// Reviews until every assignment has its answer.
    fn debate(&self, max_rounds: u64) -> Value {
        let args = ["review", ADR, "--model", MODEL, "--max-rounds", &max_rounds.to_string()];
        let mut results = (0..RUNS).map(|_| self.assize(&args));
        results.find(|result| result["failures"][0].is_null()).expect("a seat never answered")
    }

    /// How many answers to `task` the journal holds.
    fn answers(&self, task: &str) -> usize {
        let mut files =
            self.repo.path().join(".assize").read_dir().unwrap().map(|entry| entry.unwrap().path());
        let journal = files.find(|file| file.extension() == Some("jsonl".as_ref())).unwrap();
        (fs::read_to_string(journal).unwrap().lines())
            .map(|line| serde_json::from_str::<Value>(line).unwrap()["event"]["answered"].clone())
            .filter(|answer| {
                answer["assignment"].as_str().is_some_and(|id| id.contains(&format!("-{task}-")))
            })
            .inspect(|answer| assert_eq!(answer["reviewer"]["model"], "smollm2"))
            .count()
    }

    /// A review that the budget stops after its first call, the analyst's.
    fn one_call(&self, api: &str, path: &str) -> Value {
        let provider = format!("[providers.ollama]\napi = '{api}'\nbase_url = 'http://{}{path}'", self.host);
        self.write(
            "assize.toml",
            &format!("{provider}\n[limits]\ntoken_budget = 1\nmax_output_tokens = 200"),
        );
        let result = self.assize(&["review", ADR, "--model", MODEL]);
        let usage = &result["usage"];
        assert_eq!(usage["calls"], 1, "{result:#}");
        assert!(usage["input_tokens"].as_u64() > Some(1000) && usage["output_tokens"].as_u64() > Some(0));
        result
    }
}

#[test]
#[ignore = "needs scripts/ollama.sh"]
fn the_routes_that_enforce_a_schema_give_an_answer_that_is_stored() {
    for (api, path) in [("openai-chat", "/v1"), ("openai-responses", "/v1"), ("ollama", "")] {
        // OpenAI's routes sample at a temperature of 1, at which the model often rambles until it is cut off.
        let is_stored = |_| {
            let trial = Trial::new();
            trial.one_call(api, path);
            trial.answers("research") == 1
        };
        assert!((0..2 * RUNS).any(is_stored), "{api}");
    }
}

/// Ollama ignores the schema on this route, and the model is too small to follow it unaided.
#[test]
#[ignore = "needs scripts/ollama.sh"]
fn the_messages_route_streams_a_response_to_its_end() {
    let result = Trial::new().one_call("anthropic", "");
    let reason = result["failures"][0]["reason"].as_str().unwrap();
    assert!(reason.contains("token budget") || reason.contains("cut off"), "{reason}");
}

#[test]
#[ignore = "needs scripts/ollama.sh"]
fn a_debate_goes_through_every_phase() {
    let trial = Trial::new();
    trial.write("assize.toml", "[limits]\nmax_output_tokens = 900");
    // Contesting one of the rules' findings calls for a ruling, and the others call for the reviser.
    let checked = trial.assize(&["review", ADR]);
    let contested = checked["findings"][0]["id"].as_str().unwrap();
    trial.assize(&["reply", ADR, contested, "This is only a draft."]);
    let mut result = trial.debate(2);

    if trial.answers("vote") < 6 {
        trial.write(ADR, &(trial.read(ADR) + "\nThe developer runs that test before each release.\n"));
        result = trial.debate(result["rounds"].as_u64().unwrap() + 1);
    }
    for (task, least) in [("research", 1), ("review", 6), ("ruling", 1), ("revision", 1), ("vote", 6)] {
        assert!(trial.answers(task) >= least, "too few of {task}: {result:#}");
    }
    assert!(result["rounds"].as_u64() >= Some(2));
    assert!(trial.read(result["debate_log"].as_str().unwrap()).contains("Round 2"));
}
