//! A scratch repository, and the program run in it with an empty environment.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    scratch: Arc<TempDir>,
    root: PathBuf,
}

#[derive(Debug)]
pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// An empty git repository on the branch `main`.
    pub fn new() -> Self {
        let project = Self::without_git();
        project.git(&["init", "-b", "main"]);
        project
    }

    pub fn without_git() -> Self {
        let scratch = TempDir::new().unwrap();
        fs::create_dir(scratch.path().join("repo")).unwrap();
        fs::create_dir(scratch.path().join("home")).unwrap();
        Self { root: scratch.path().join("repo"), scratch: scratch.into() }
    }

    /// The same user, in another folder.
    pub fn at(&self, root: &Path) -> Self {
        Self { scratch: self.scratch.clone(), root: root.to_owned() }
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.join(relative)
    }

    pub fn write(&self, relative: &str, content: impl AsRef<[u8]>) {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn read(&self, relative: &str) -> String {
        fs::read_to_string(self.path(relative)).unwrap_or_else(|error| panic!("{relative}: {error}"))
    }

    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .env_clear()
            .env("PATH", &*super::search_path::WITHOUT_AGENTS)
            .env("HOME", self.scratch.path().join("home"))
            .env("ASSIZE_TRUST", "all")
            .current_dir(self.path(""))
            .stdin(Stdio::null());
        command
    }

    pub fn git(&self, args: &[&str]) -> String {
        let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"];
        let run = Run::from(self.command("git").args(identity).args(args).output().unwrap());
        assert_eq!(run.code, 0, "git {args:?}: {}", run.stderr);
        run.stdout
    }

    pub fn commit_all(&self, message: &str) {
        self.git(&["add", "-A"]);
        self.git(&["commit", "-m", message]);
    }

    /// The program, ready to be given more environment or spawned.
    pub fn assize_command(&self, args: &[&str]) -> Command {
        let mut command = self.command(env!("CARGO_BIN_EXE_assize"));
        command.args(args);
        command
    }

    pub fn assize(&self, args: &[&str]) -> Run {
        self.assize_command(args).output().unwrap().into()
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: String::from_utf8_lossy(&output.stdout).into_owned(),
            stderr: String::from_utf8_lossy(&output.stderr).into_owned(),
        }
    }
}

impl Run {
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {self:#?}"))
    }
}
