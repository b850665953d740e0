//! `assize init` and `doctor`, and the hook and workflows that `init` writes.

#[cfg(unix)]
mod doctor;
mod folders;
#[cfg(unix)]
mod git_hook;
mod hosts;
#[cfg(unix)]
mod workflows;

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
#[cfg(unix)]
use std::{env, ffi::OsString, path::Path};

use serde_json::Value;

use crate::support::Project;
use crate::support::panel::*;

#[track_caller]
fn init(project: &Project, flags: &[&str], code: i32) -> Value {
    let run = project.assize(&[&["init", "--json"], flags].concat());
    assert_eq!(run.code, code, "{}\n{}", run.stderr, run.stdout);
    run.json()
}

/// Every file and folder of the working tree.
fn contents(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let walk = ignore::WalkBuilder::new(project.path(""))
        .standard_filters(false)
        .filter_entry(|entry| entry.file_name() != ".git")
        .build();
    walk.flatten().map(|entry| (entry.path().to_owned(), fs::read(entry.path()).ok())).collect()
}

#[cfg(unix)]
fn path_without_assize() -> OsString {
    let path = crate::support::search_path::WITHOUT_AGENTS.clone();
    env::join_paths(env::split_paths(&path).filter(|folder| !folder.join("assize").exists())).unwrap()
}

#[cfg(unix)]
fn path_with_assize() -> OsString {
    let built = Path::new(env!("CARGO_BIN_EXE_assize")).parent().unwrap().to_owned();
    env::join_paths([built].into_iter().chain(env::split_paths(&path_without_assize()))).unwrap()
}

#[cfg(unix)]
fn write_script(project: &Project, path: &str, text: &str) {
    use std::os::unix::fs::PermissionsExt as _;
    project.write(path, text);
    fs::set_permissions(project.path(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// A program in the project's folder, with an empty environment and the built Assize on PATH.
#[cfg(unix)]
fn command(project: &Project, program: &str) -> std::process::Command {
    let mut command = std::process::Command::new(program);
    command.env_clear().env("PATH", path_with_assize()).env("HOME", project.path("../home"));
    command.current_dir(project.path("")).stdin(std::process::Stdio::null());
    command
}
