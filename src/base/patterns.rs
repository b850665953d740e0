//! Patterns for paths, written as in `.gitignore`.

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::{Deserialize, Deserializer};

#[derive(Debug, Clone)]
pub struct Patterns(Gitignore);

impl Patterns {
    /// They have been through [`deserialize`], which refuses a faulty one.
    pub fn new(patterns: &[String]) -> Self {
        Self(compile(patterns).unwrap_or_else(|_| Gitignore::empty()))
    }

    pub fn matches(&self, path: &str) -> bool {
        self.0.matched_path_or_any_parents(path.trim_start_matches('/'), false).is_ignore()
    }
}

pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    let patterns = Vec::deserialize(from)?;
    compile(&patterns).map_err(serde::de::Error::custom)?;
    Ok(patterns)
}

fn compile(patterns: &[String]) -> Result<Gitignore, ignore::Error> {
    if patterns.is_empty() {
        return Ok(Gitignore::empty());
    }
    let mut builder = GitignoreBuilder::new(".");
    for pattern in patterns {
        builder
            .add_line(None, &pattern.strip_prefix("./").map_or(pattern.clone(), |rest| format!("/{rest}")))?;
    }
    builder.build()
}
