//! Where a repository is hosted: its issues and pull requests. One file a forge. Records hold these types.

pub mod github;

use anyhow::Result;
use serde::{Deserialize, Serialize};

/// Keeps "could not search" apart from "found nothing".
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Search<T> {
    Found(Vec<T>),
    /// The reason, worded to follow "could not search: ".
    Unavailable(String),
}

impl<T> Search<T> {
    /// What was found; nothing if no search was made.
    pub fn found(&self) -> &[T] {
        match self {
            Self::Found(found) => found,
            Self::Unavailable(_) => &[],
        }
    }
}

impl<T> Default for Search<T> {
    fn default() -> Self {
        Self::Unavailable("not searched".to_owned())
    }
}

impl<T> From<Result<Vec<T>, String>> for Search<T> {
    fn from(result: Result<Vec<T>, String>) -> Self {
        result.map_or_else(Self::Unavailable, Self::Found)
    }
}

/// Where a search was sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub api: String,
    /// `owner/name`.
    pub repository: String,
    pub with_token: bool,
}

/// An issue or a pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub number: u64,
    pub title: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// A pull request's head branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The start of the description, on one line.
    pub excerpt: String,
}
