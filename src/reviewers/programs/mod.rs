//! Agent programs as reviewers: each answer comes from a fresh process in the repository.

mod claude;
mod codex;
mod copilot;
mod cursor;
mod events;
mod gemini;
mod own;
mod process;
mod run;
mod secrets;

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use serde_json::Value;

use self::secrets::Secrets;
use super::provider::{self, Env};
use super::settings::{ProviderSettings, Providers};
use crate::base::{CONFIG_FILE, Repo, shell_word};
use crate::engine::{Picture, Usage, Workspace};
pub use run::Run;

/// Set for a reviewer's process, so that it neither sets off hooks nor takes another part in the review.
const REVIEWER_VARIABLE: &str = "ASSIZE_REVIEWER";

/// Each provider's name, its program's name, and how that is spoken to.
pub const BUILT_IN: [(&str, &str, Dialect); 5] = [
    ("claude-code", "claude", claude::DIALECT),
    ("codex", "codex", codex::DIALECT),
    ("cursor", "cursor-agent", cursor::DIALECT),
    ("copilot-cli", "copilot", copilot::DIALECT),
    ("gemini-cli", "gemini", gemini::DIALECT),
];

/// Whether this process was started by a reviewer.
pub fn is_reviewer() -> bool {
    std::env::var_os(REVIEWER_VARIABLE).is_some_and(|value| !value.is_empty())
}

#[derive(Debug, Clone, Copy)]
pub struct Dialect {
    /// Adds the arguments that follow the configured ones.
    prepare: fn(&mut Command, &Job<'_>) -> std::io::Result<()>,
    read: fn(&str, &Job<'_>) -> Report,
    /// For a program that cannot be kept from single files, and so works in a copy of those that it may see. These
    /// would configure it, and are left out at any depth. A folder ends in `/`.
    copy_without: Option<&'static [&'static str]>,
}

/// What one process is asked. The brief itself goes to its standard input.
struct Job<'a> {
    model: &'a str,
    schema: &'a Value,
    /// Each is a file in `scratch`.
    pictures: &'a [Picture],
    /// A folder of its own, which lasts as long as the process.
    scratch: &'a Path,
    workspace: &'a Workspace,
}

impl Job<'_> {
    fn file(&self, name: &str, content: &str) -> std::io::Result<PathBuf> {
        let path = self.scratch.join(name);
        std::fs::write(&path, content).map(|()| path)
    }
}

/// What a program printed.
#[derive(Debug, Default, PartialEq)]
struct Report {
    /// `None` unless the program said that it had finished.
    answer: Option<String>,
    error: Option<String>,
    model: Option<String>,
    usage: Usage,
}

#[derive(Debug)]
pub struct Program {
    pub provider: String,
    /// Where it is, or why it cannot be run.
    pub executable: Result<PathBuf, String>,
    /// As configured, starting with the program.
    command: Vec<String>,
    dialect: Dialect,
    /// If not, it gets excerpts.
    reads_files: bool,
    /// What its environment holds that must not be repeated.
    secrets: Secrets,
    pub concurrency: Option<usize>,
}

impl Program {
    /// `None` if the provider is not a program.
    pub fn resolve(name: &str, model: &str, providers: &Providers, env: Env<'_>) -> Result<Option<Self>> {
        let ProviderSettings {
            command,
            api,
            base_url,
            key_env,
            header_env,
            context_tokens,
            tools,
            concurrency,
        } = providers.get(name).cloned().unwrap_or_default();
        let built_in = BUILT_IN.iter().find(|(provider, ..)| *provider == name);
        let Some(command) = command.or_else(|| built_in.map(|(_, program, _)| vec![(*program).into()]))
        else {
            return Ok(None);
        };
        let table = format!("[providers.{name}] in {CONFIG_FILE}");
        ensure!(!provider::is_built_in(name), "{table} is a server; give the command a name of its own");
        for (setting, is_misplaced) in [
            ("api", api.is_some()),
            ("base_url", base_url.is_some()),
            ("key_env", key_env.is_some()),
            ("header_env", !header_env.is_empty()),
            ("context_tokens", context_tokens.is_some()),
            ("tools", tools.is_some() && built_in.is_some()),
        ] {
            ensure!(!is_misplaced, "{table} is a program, to which {setting} does not apply; remove it");
        }
        ensure!(!model.starts_with('-'), "the model `{model}` would be read as a flag; correct its name");
        // Inside a longer argument it may be part of a script, and a model's name needs no approval.
        let is_embedded = command.iter().any(|word| word.contains("{model}") && word != "{model}");
        ensure!(
            !is_embedded || model.chars().all(|c| c.is_alphanumeric() || "._-:/@+".contains(c)),
            "the model `{model}` could be read as code; in {table}, make {{model}} an argument of its own"
        );
        let Some(program) = command.first().filter(|program| !program.trim().is_empty()) else {
            bail!("command in {table} is empty; list the program and then each argument");
        };
        Ok(Some(Self {
            provider: name.to_owned(),
            executable: locate(program, env).ok_or_else(|| {
                format!(
                    "the program `{program}` is not installed here; install it, or set command in {table}"
                )
            }),
            command,
            dialect: built_in.map_or(own::DIALECT, |(.., dialect)| *dialect),
            reads_files: tools.unwrap_or(true),
            secrets: Secrets::of(providers, env),
            concurrency: concurrency.map(|seats| seats.get().into()),
        }))
    }

    /// What the configuration would run.
    pub fn command_line(&self) -> String {
        let found = self.executable.iter().map(|path| path.to_string_lossy().into_owned());
        let rest = self.command.iter().skip(self.executable.is_ok().into()).cloned();
        found.chain(rest).map(|word| shell_word(&word)).collect::<Vec<_>>().join(" ")
    }
}

fn locate(program: &str, env: Env<'_>) -> Option<PathBuf> {
    let repo = Repo::around(Path::new(".")).ok()?;
    crate::base::process::locate(program, repo.root(), env("PATH").unwrap_or_default().as_ref())
}
