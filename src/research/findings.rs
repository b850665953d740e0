//! What the research found. It is stored in the committed record, so it is short and masked.

use serde::{Deserialize, Serialize};

use crate::adr::Status;

/// The work related to one record.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Research {
    pub keywords: Vec<String>,
    /// Records tied to this one by a link or a mention, then those with the most similar text.
    pub related: Vec<RelatedAdr>,
    /// Newest first.
    pub history: Search<Commit>,
    /// Where the keywords were sent, if anywhere. The first records did not say.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sent_to: Option<Destination>,
    pub open_issues: Search<Item>,
    pub open_pulls: Search<Item>,
    pub closed_issues: Search<Item>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Destination {
    pub api: String,
    /// `owner/name`.
    pub repository: String,
    pub with_token: bool,
}

/// What a review asks of GitHub, for the user to see.
#[derive(Debug, Default, Serialize)]
pub struct GithubSearch {
    pub keywords: Vec<String>,
    pub sent_to: Option<Destination>,
    /// Why nothing was sent, or why a search failed.
    pub unavailable: Option<String>,
}

impl Research {
    pub fn github_search(&self) -> GithubSearch {
        let searches = [&self.open_issues, &self.open_pulls, &self.closed_issues];
        let unavailable = searches.into_iter().find_map(|search| match search {
            Search::Found(_) => None,
            Search::Unavailable(reason) => Some(reason.clone()),
        });
        GithubSearch { keywords: self.keywords.clone(), sent_to: self.sent_to.clone(), unavailable }
    }
}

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

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelatedAdr {
    pub path: String,
    pub title: String,
    pub status: Option<Status>,
    /// What it is to the record under review, such as "cited by this record".
    pub relation: String,
    /// The start of what it decided, on one line.
    pub decision: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Commit {
    pub id: String,
    /// The author's date, as `YYYY-MM-DD`.
    pub date: String,
    pub subject: String,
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
