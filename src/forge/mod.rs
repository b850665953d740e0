//! Where a repository is hosted: its issues and pull requests. One file a forge. Records hold these types.

mod api;
pub mod comment;
mod github;
mod gitlab;
mod server;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::base::Masker;
use crate::base::text::summary;
use api::Api;
pub use api::Target;
use comment::Thread;
use server::{Environment, Remote, Server};
pub use server::{Settings, Tables};

const ALL: [&dyn Forge; 2] = [&github::GitHub, &gitlab::GitLab];

/// All in which forges differ. An error is a reason in our own words.
trait Forge: Sync {
    /// In lower case, also its table in the configuration.
    fn name(&self) -> &'static str;
    /// Worded to follow "you could".
    fn how_to_give_a_token(&self) -> &'static str;
    fn is_repository(&self, name: &str) -> bool;
    /// The remote as this forge knows it, if it is on this forge.
    fn own(&self, remote: &Remote, settings: &Settings, environment: &Environment) -> Option<Remote>;
    fn server(
        &self,
        remote: Option<Remote>,
        settings: &Settings,
        environment: &Environment,
    ) -> Result<Server, String>;
    /// The token that the forge's own client keeps for the server.
    fn login(&self, _server: &Server, _environment: &Environment) -> Option<String> {
        None
    }
    fn search(&self, api: &Api, keywords: &[String], masker: &Masker) -> [Result<Vec<Item>, String>; 3];
    /// The comments of a pull request, by default the job's own. `None` outside this forge's CI.
    fn thread(&self, number: Option<u64>, environment: &Environment) -> Option<Result<Thread, String>>;
    /// The name under which the token comments.
    fn identity(&self, api: &Api) -> Result<String, String>;
}

/// Open issues, open pull requests and closed issues.
pub fn search(target: &Target, keywords: &[String], masker: &Masker) -> [Search<Item>; 3] {
    let found = Api::with(target, |api| Ok(target.forge.search(api, keywords, masker)));
    found.map_or_else(not_searched, |found| found.map(Search::from))
}

pub fn not_searched(reason: String) -> [Search<Item>; 3] {
    std::array::from_fn(|_| Search::Unavailable(reason.clone()))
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

/// Where a search was sent.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Destination {
    pub api: String,
    /// `owner/name`.
    pub repository: String,
    pub with_token: bool,
    /// The forge's name, if it is GitLab.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forge: Option<String>,
}

impl Destination {
    pub fn forge(&self) -> &str {
        self.forge.as_deref().unwrap_or(github::GitHub.name())
    }
}

/// An issue or a pull request.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Item {
    pub number: u64,
    /// What it is called, unless that is `#` and its number. GitLab has both an issue `#3` and a merge request `!3`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    pub title: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub labels: Vec<String>,
    /// A pull request's head branch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// The start of the description, on one line.
    pub excerpt: String,
}

/// Limit: Open issues, closed issues and pull requests found, of each. The best matches are kept.
const MOST_ITEMS: usize = 10;
const MOST_LABELS: usize = 6;
const NAME_BYTES: usize = 160;
const EXCERPT_BYTES: usize = 280;

impl Item {
    /// Masked and short, as a record may hold it.
    fn new<'a>(
        number: u64,
        (title, body): (&str, &str),
        labels: impl Iterator<Item = &'a String>,
        branch: Option<&str>,
        masker: &Masker,
    ) -> Self {
        let mut masker = masker.clone();
        masker.learn(body);
        masker.learn(title);
        let short = |text: &str, limit| summary(&masker.mask(text), limit);
        Self {
            number,
            reference: None,
            title: short(title, NAME_BYTES),
            labels: labels.take(MOST_LABELS).map(|label| short(label, NAME_BYTES)).collect(),
            branch: branch.map(|branch| short(branch, NAME_BYTES)),
            excerpt: short(body, EXCERPT_BYTES),
        }
    }

    pub fn name(&self) -> String {
        self.reference.clone().unwrap_or_else(|| format!("#{}", self.number))
    }
}
