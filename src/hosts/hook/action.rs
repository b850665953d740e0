//! What a tool call does, as far as its arguments show, in the same terms for every host and tool.

use std::path::{Path, PathBuf};

/// Paths are absolute, and may hold wildcards.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Action {
    Read(PathBuf),
    Write(PathBuf),
    /// Deletes, moves or replaces it with everything below it.
    Remove(PathBuf),
    /// Runs something in this folder that could write any file.
    Run(PathBuf),
    Git {
        folder: PathBuf,
        subcommand: String,
    },
    /// By the command line or through the MCP server.
    Assize {
        folder: PathBuf,
        args: Vec<String>,
    },
    /// Sets the environment variable that stands in for `assize trust`.
    SetTrust,
    /// Starts the subagent or skill of this name.
    Start(String),
    /// A command that is too long or too deeply nested to be read.
    Obscure,
}

impl Action {
    /// The folder in which it may change something.
    pub fn folder(&self) -> Option<PathBuf> {
        match self {
            Self::Write(path) | Self::Remove(path) => path.parent().map(Path::to_owned),
            Self::Run(folder) | Self::Git { folder, .. } | Self::Assize { folder, .. } => {
                Some(folder.clone())
            }
            Self::Read(_) | Self::SetTrust | Self::Start(_) | Self::Obscure => None,
        }
    }

    /// The files that a patch changes, in Codex's format or as a unified diff.
    pub fn of_patch(patch: &str, folder: &Path) -> Vec<Self> {
        let headers: &[&str] = if patch.contains("*** Begin Patch") {
            &["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"]
        } else {
            &["--- a/", "+++ b/", "--- ", "+++ "]
        };
        let named = |line: &str| {
            let rest = headers.iter().find_map(|header| line.trim_start().strip_prefix(header))?;
            Some(Self::Write(folder.join(rest.trim().split('\t').next()?)))
        };
        patch.lines().filter_map(named).collect()
    }
}
