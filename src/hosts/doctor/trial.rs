//! Real calls of the `assize` that hooks would find, in a scratch repository.

use std::io::{BufRead as _, BufReader, Read as _, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::{Context as _, Result, anyhow, ensure};
use serde_json::{Value, json};

use super::{Check, State};
use crate::base::CONFIG_FILE;
use crate::base::process::is_executable;
use crate::hosts::Host;

const PATIENCE: Duration = Duration::from_secs(20);
const MAX_OUTPUT_BYTES: u64 = 1 << 20;
const VERSION: &str = concat!("assize ", env!("CARGO_PKG_VERSION"));

pub struct Program(PathBuf);

impl Program {
    pub fn on_path() -> Option<Self> {
        let name = format!("assize{}", env::consts::EXE_SUFFIX);
        let path = env::var_os("PATH")?;
        let files =
            env::split_paths(&path).filter(|folder| folder.is_absolute()).map(|folder| folder.join(&name));
        files.into_iter().find(|file| is_executable(file)).map(Self)
    }

    pub fn check(program: Option<&Self>, is_needed: bool) -> Check {
        let Some(program) = program else {
            let here = env::current_exe().ok();
            let folder = here.as_deref().and_then(Path::parent).unwrap_or(Path::new("its folder"));
            let state = if is_needed { State::Broken } else { State::Note };
            let detail = "assize is not on it. An agent's hooks would stop nothing, and the git hook would stop every commit";
            return state.of("PATH", detail).then(format!("add {} to PATH", folder.display()));
        };
        let file = program.0.display();
        match program.call(&["--version"], "", false).as_deref().map(str::trim) {
            Ok(VERSION) => State::Ok.of("PATH", file.to_string()),
            Ok(other) => {
                State::Note.of("PATH", format!("hooks would run {file}, which is {other}; this is {VERSION}"))
            }
            Err(error) => State::Broken.of("PATH", format!("{file}: {error:#}")),
        }
    }

    /// Asks the hook about a command that it must allow, and one that it must refuse.
    pub fn try_hook(&self, host: &'static Host) -> Result<()> {
        let refuses = |command: &str| -> Result<bool> {
            let (event, tool) = (host.events.first().map_or("", |first| first.0), host.shell_tool);
            let event = json!({
                "hook_event_name": event, "session_id": "doctor", "tool_name": tool, "tool_input": { "command": command },
            });
            let said = self.call(&["hook", "--host", host.name], &event.to_string(), false)?;
            Ok(said.contains(r#":"deny""#))
        };
        ensure!(!refuses("ls")?, "it refused a harmless command");
        ensure!(refuses("assize waive 1 --by agent --why trial")?, "it let an agent waive a review");
        Ok(())
    }

    pub fn try_server(&self) -> Result<()> {
        let client = json!({ "name": "assize-doctor", "version": "1" });
        let params = json!({ "protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client });
        let request = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": params });
        let said = self.call(&["mcp"], &format!("{request}\n"), true)?;
        let said: Value = serde_json::from_str(&said).unwrap_or_default();
        ensure!(
            said["result"]["capabilities"]["tools"].is_object(),
            "it did not answer as an MCP server with tools"
        );
        Ok(())
    }

    /// What it prints. A server's input stays open, and it is ended after its first line.
    fn call(&self, args: &[&str], input: &str, is_server: bool) -> Result<String> {
        let scratch = tempfile::tempdir().context("cannot make a temporary folder")?;
        fs::write(scratch.path().join(CONFIG_FILE), "")?;
        fs::create_dir(scratch.path().join(".git"))?;
        let mut command = Command::new(&self.0);
        command.args(args).current_dir(scratch.path()).env_remove("CLAUDE_PROJECT_DIR");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        let mut child = command.spawn().context("cannot start it")?;
        let (mut stdin, stdout) = child.stdin.take().zip(child.stdout.take()).context("cannot talk to it")?;
        // A program that has already failed is reported below, by its exit status.
        let _ = stdin.write_all(input.as_bytes());
        let _open = is_server.then_some(stdin);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let (mut stdout, mut said) = (BufReader::new(stdout.take(MAX_OUTPUT_BYTES)), String::new());
            let _ = if is_server { stdout.read_line(&mut said) } else { stdout.read_to_string(&mut said) };
            sender.send(said)
        });
        let said = receiver.recv_timeout(PATIENCE);
        if is_server || said.is_err() {
            let _ = child.kill();
        }
        let status = child.wait()?;
        let said = said.map_err(|_| anyhow!("it gave no answer in {} s", PATIENCE.as_secs()))?;
        ensure!(is_server || status.success(), "`assize {}` failed, with {status}", args.join(" "));
        Ok(said)
    }
}
