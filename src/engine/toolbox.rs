//! The tools that a reviewer may call while it works.

use std::path::{Path, PathBuf};

use serde_json::Value;

/// A tool as it is described to a model.
#[derive(Debug, Clone)]
pub struct ToolSpec {
    pub name: &'static str,
    pub description: &'static str,
    /// A JSON Schema for the arguments, with an object at its root.
    pub parameters: Value,
}

/// The folder behind the tools, for a reviewer that brings its own.
#[derive(Debug)]
pub struct Workspace {
    pub root: PathBuf,
    /// The files there that it must not open, and the folders, which end in `/`.
    pub withheld: Vec<String>,
}

/// A set of read-only tools.
pub trait Toolbox: Send + Sync {
    /// The tools on offer, in the same order every time, since they are part of the cached prompt.
    fn specs(&self) -> Vec<ToolSpec>;

    /// Runs a tool. The name and arguments come from a model and may be anything;
    /// a mistake in them is explained in the text returned.
    fn call(&self, name: &str, arguments: &Value) -> String;

    fn workspace(&self) -> Option<Workspace> {
        None
    }

    /// Writes each file that the tools would show into `folder`, as they would show it.
    fn copy_to(&self, _folder: &Path, _is_left_out: &(dyn Fn(&str) -> bool + Sync)) -> std::io::Result<()> {
        Ok(())
    }
}

/// For a reviewer that needs nothing but its brief.
pub struct NoTools;

impl Toolbox for NoTools {
    fn specs(&self) -> Vec<ToolSpec> {
        Vec::new()
    }

    fn call(&self, _name: &str, _arguments: &Value) -> String {
        "There are no tools.".into()
    }
}
