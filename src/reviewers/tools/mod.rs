//! The read-only view of the repository that reviewers get, and the check of what they cite from it.

mod access;
mod citations;
mod excerpts;
mod read;
mod search;
#[cfg(test)]
mod tests;
mod verify;

use std::path::Path;
use std::sync::Arc;

use access::{Access, Entry};
use anyhow::Result;
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::base::git_log::{self, Scope};
use crate::base::text::clip;
use crate::base::{Masker, Repo};
use crate::engine::{ToolSpec, Toolbox, Workspace};
pub use citations::Citing;

/// Limit: One answer of a repository tool, or all excerpts together. It is cut, and says so.
const ANSWER_BYTES: usize = 16_000;
/// Limit: Commits that `git_log` gives. The newest are kept.
const COMMITS: usize = 20;

pub struct RepoTools {
    access: Access,
}

impl RepoTools {
    /// Paths that start with one of `withheld` stay unseen, and what `masker` knows stays masked.
    pub fn new(repo: Arc<Repo>, withheld: Vec<String>, masker: Masker) -> Self {
        Self { access: Access::new(repo, withheld, masker) }
    }

    /// The line on which a cited quote starts, or what the reviewer must correct.
    pub fn verify(&self, path: &str, line: usize, quote: &str) -> Result<usize, String> {
        verify::citation(&self.access, path, line, quote)
    }

    /// The files that `doc` cites, for a model that cannot call tools. Empty if it cites none.
    pub fn excerpts(&self, doc: &Citing) -> String {
        excerpts::render(&self.access, doc)
    }

    fn run(&self, name: &str, arguments: &Arguments) -> Result<String, String> {
        match name {
            "read_file" => {
                arguments.allow(&["path", "start_line", "end_line"])?;
                let path = arguments.text("path")?.ok_or("give `path`; \".\" lists the repository's root")?;
                read::entry(
                    &self.access,
                    path,
                    arguments.number("start_line")?,
                    arguments.number("end_line")?,
                )
            }
            "search" => {
                arguments.allow(&["query", "regex", "path"])?;
                let query = arguments.text("query")?.filter(|query| !query.trim().is_empty());
                let query = query.ok_or("give `query`, the text to look for")?;
                search::run(
                    &self.access,
                    query,
                    arguments.flag("regex")?,
                    arguments.text("path")?.unwrap_or(""),
                )
            }
            "git_log" => {
                arguments.allow(&["path"])?;
                self.git_log(arguments.text("path")?.unwrap_or(""))
            }
            _ => Err(format!("there is no tool {:?}; use read_file, search or git_log", clip(name, 60))),
        }
    }

    fn git_log(&self, path: &str) -> Result<String, String> {
        let entry = self.access.entry(path)?;
        let scope = match &entry {
            Entry::File(path) => Scope::File(path),
            Entry::Folder(path) => Scope::Folder(path),
        };
        let log = git_log::log(&self.access.repo, &scope, COMMITS + 1, &self.access.masker)?;
        let commits = log.commits.iter().take(COMMITS);
        let mut lines: Vec<_> = commits.map(|it| format!("{} {} {}", it.id, it.date, it.subject)).collect();
        if log.commits.len() > COMMITS {
            lines.push(format!("[cut: only the newest {COMMITS} commits are shown]"));
        } else if log.is_shallow {
            lines.push(format!("[cut: {}]", git_log::SHALLOW));
        } else if lines.is_empty() {
            lines.push("No commit touches this path yet.".to_owned());
        }
        Ok(lines.join("\n"))
    }
}

impl Toolbox for RepoTools {
    fn workspace(&self) -> Option<Workspace> {
        let withheld = [&self.access.withheld_now(), self.access.credential_stores()].concat();
        Some(Workspace { root: self.access.repo.root().to_owned(), withheld })
    }

    fn copy_to(&self, folder: &Path, is_left_out: &(dyn Fn(&str) -> bool + Sync)) -> std::io::Result<()> {
        let paths: Vec<_> = self.access.starting_with("").filter(|path| !is_left_out(path)).collect();
        paths.into_par_iter().try_for_each(|path| {
            let (Ok(text), file) = (self.access.text(path), folder.join(path)) else { return Ok(()) };
            std::fs::create_dir_all(file.parent().unwrap_or(folder))?;
            std::fs::write(file, text)
        })
    }

    fn specs(&self) -> Vec<ToolSpec> {
        let object = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
        let field = |kind: &str, description: &str| json!({"type": kind, "description": description});
        vec![
            ToolSpec {
                name: "read_file",
                description: "Read a file of the repository with numbered lines, or list a folder.",
                parameters: object(
                    json!({
                        "path": field("string", "Relative to the repository's root; \".\" is the root"),
                        "start_line": field("integer", "The first line wanted, counted from 1"),
                        "end_line": field("integer", "The last line wanted"),
                    }),
                    &["path"],
                ),
            },
            ToolSpec {
                name: "search",
                description: "Find the lines and file paths of the repository that hold a text, ignoring case.",
                parameters: object(
                    json!({
                        "query": field("string", "The text to find within one line"),
                        "regex": field("boolean", "Whether the query is a regular expression"),
                        "path": field("string", "Search only the paths that start with this"),
                    }),
                    &["query"],
                ),
            },
            ToolSpec {
                name: "git_log",
                description: "List the newest commits, with id, date and subject.",
                parameters: object(
                    json!({"path": field("string", "Only commits that touch this file or folder")}),
                    &[],
                ),
            },
        ]
    }

    fn call(&self, name: &str, arguments: &Value) -> String {
        self.run(name, &Arguments(arguments)).unwrap_or_else(|mistake| format!("Error: {mistake}."))
    }
}

/// A model's arguments. Small models write null for an absent one, and quote numbers.
struct Arguments<'a>(&'a Value);

impl Arguments<'_> {
    fn allow(&self, names: &[&str]) -> Result<(), String> {
        let are_known = match self.0 {
            Value::Object(given) => given.keys().all(|name| names.contains(&name.as_str())),
            other => other.is_null(),
        };
        if are_known {
            Ok(())
        } else {
            Err(format!("give a JSON object with no keys but {}", names.join(", ")))
        }
    }

    fn text(&self, name: &str) -> Result<Option<&str>, String> {
        match &self.0[name] {
            Value::Null => Ok(None),
            value => value.as_str().map(Some).ok_or_else(|| format!("`{name}` must be a string")),
        }
    }

    fn number(&self, name: &str) -> Result<Option<usize>, String> {
        let number = match &self.0[name] {
            Value::Null => return Ok(None),
            Value::String(digits) => digits.trim().parse().ok(),
            value => value.as_f64(),
        };
        let whole = number.filter(|number| *number >= 0.0 && number.fract() == 0.0);
        whole
            .map(|number| Some(number as usize))
            .ok_or_else(|| format!("`{name}` must be a line number, such as 1"))
    }

    fn flag(&self, name: &str) -> Result<bool, String> {
        let flag = match &self.0[name] {
            Value::Null => Some(false),
            Value::String(word) => word.to_lowercase().parse().ok(),
            value => value.as_bool(),
        };
        flag.ok_or_else(|| format!("`{name}` must be true or false"))
    }
}
