//! The inherited PATH, less any real coding agent, which a test must never start.

use std::ffi::OsString;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

const AGENTS: [&str; 5] = ["claude", "codex", "copilot", "cursor-agent", "gemini"];

pub static WITHOUT_AGENTS: LazyLock<OsString> = LazyLock::new(|| {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    std::env::join_paths(std::env::split_paths(&inherited).map(without_agents)).unwrap()
});

/// A folder with an agent may also hold git, so links to its other programs take its place.
fn without_agents(folder: PathBuf) -> PathBuf {
    let programs = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_agent = |path: &PathBuf| AGENTS.iter().any(|agent| path.file_stem() == Some(agent.as_ref()));
    let (agents, others): (Vec<_>, Vec<_>) = programs.partition(is_agent);
    if agents.is_empty() {
        return folder;
    }
    let mut name = DefaultHasher::new();
    folder.hash(&mut name);
    let links = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("path-{:x}", name.finish()));
    std::fs::create_dir_all(&links).unwrap();
    for program in others {
        let link = links.join(program.file_name().unwrap());
        // It is there already if an earlier run made it.
        #[cfg(unix)]
        let _ = std::os::unix::fs::symlink(&program, link);
        #[cfg(not(unix))]
        let _ = std::fs::hard_link(&program, link);
    }
    links
}

#[cfg(unix)]
#[test]
fn an_agent_is_hidden_and_its_neighbours_are_not() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("programs");
    std::fs::create_dir_all(&folder).unwrap();
    ["codex", "git"].iter().for_each(|name| std::fs::write(folder.join(name), "").unwrap());
    let shown = without_agents(folder);
    assert!(shown.join("git").exists() && !shown.join("codex").exists());
}
