//! What reviewers learn beyond the record's text: related work, and the repository itself.

mod findings;
#[cfg(test)]
mod fixture;
mod github;
mod history;
mod paths;
pub mod quote;
mod ranking;
mod related;
mod text;
mod tools;

pub use findings::{Commit, Item, RelatedAdr, Research, Search};
pub use github::GithubSettings;
pub use tools::RepoTools;

use crate::adr::{Collection, Document};
use crate::repo::Repo;
use crate::secrets::Masker;

/// Looks for work related to `doc`. Blocks, and never fails: a search that cannot run says why.
/// Without `network`, GitHub is recorded as not searched.
pub fn gather(
    repo: &Repo,
    settings: &GithubSettings,
    collection: &Collection,
    doc: &Document,
    network: bool,
) -> Research {
    let masker = Masker::for_text(&doc.text);
    let others: Vec<_> = collection.records.iter().filter(|other| other.path != doc.path).collect();
    let ranking = ranking::rank(doc, &others, &masker);
    let [open_issues, open_pulls, closed_issues] = if network {
        github::search(repo, settings, &github::Environment::of_process(), &ranking.keywords, &masker)
    } else {
        Default::default()
    };
    Research {
        related: related::find(doc, &others, &ranking.scores, &masker),
        keywords: ranking.keywords,
        history: history::of_record(repo, &doc.path, &masker),
        open_issues,
        open_pulls,
        closed_issues,
    }
}

#[cfg(test)]
mod tests {
    use super::fixture::{Fixture, password};
    use super::*;

    #[test]
    fn a_dry_run_is_local_masked_and_storable() {
        let secret = password();
        let text = format!("# Send mail through a relay\n\nThe password is `{secret}`. It extends ADR-8.\n");
        let other = format!("# 8. Keep a vault\n\n## Decision\n\nNobody may write {secret} down.\n");
        let fixture = Fixture::with(&[("adr/0009-mail.md", &text)]);
        fixture.commit(&format!("Add {secret}"));
        fixture.git(&["remote", "add", "origin", "https://github.com/acme/shop"]);
        let doc = Document::parse("adr/0009-mail.md", &text);
        let records = vec![Document::parse("adr/0008-vault.md", &other), doc.clone()];
        let collection = Collection { records, ..Collection::default() };

        let research = gather(&fixture.repo(), &GithubSettings::default(), &collection, &doc, false);

        assert_eq!(research.open_pulls, Search::Unavailable("not searched".into()));
        assert_eq!(research.related.len(), 1);
        assert_eq!(research.related[0].decision, "Nobody may write [masked] down.");
        assert!(matches!(&research.history, Search::Found(commits) if commits[0].subject == "Add [masked]"));
        let stored = serde_json::to_string(&research).unwrap();
        assert!(!stored.to_lowercase().contains("lantern"), "{stored}");
        assert_eq!(serde_json::from_str::<Research>(&stored).unwrap(), research);
    }
}
