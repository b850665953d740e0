//! What the research found. It is stored in the committed record, so it is short and masked.

use serde::{Deserialize, Serialize};

use crate::adr::Status;
use crate::base::git_log::Commit;
use crate::forge::{Destination, Item, Search};

/// The work related to one ADR.
#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize)]
pub struct Research {
    pub keywords: Vec<String>,
    /// ADRs tied to this one by a link or a mention, then those with the most similar text.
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

/// The search for related issues and pull requests, on GitHub or GitLab.
#[derive(Debug, Default, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct ForgeSearch {
    pub keywords: Vec<String>,
    /// Null if nothing is sent.
    pub sent_to: Option<Destination>,
    /// Why nothing is sent, or why a search failed.
    pub unavailable: Option<String>,
}

impl Research {
    pub fn forge_search(&self) -> ForgeSearch {
        let searches = [&self.open_issues, &self.open_pulls, &self.closed_issues];
        let unavailable = searches.into_iter().find_map(|search| match search {
            Search::Found(_) => None,
            Search::Unavailable(reason) => Some(reason.clone()),
        });
        ForgeSearch { keywords: self.keywords.clone(), sent_to: self.sent_to.clone(), unavailable }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct RelatedAdr {
    pub path: String,
    pub title: String,
    pub status: Option<Status>,
    /// What it is to the ADR under review, such as "cited by this record".
    pub relation: String,
    /// The start of what it decided, on one line.
    pub decision: String,
}
