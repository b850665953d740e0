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

pub use findings::{Commit, Destination, GithubSearch, Item, RelatedAdr, Research, Search};
pub use github::{GithubSettings, Target};
pub use tools::RepoTools;

use crate::adr::{Collection, Document};
use crate::repo::Repo;
use crate::secrets::Masker;

/// Looks for work related to `doc`. Blocks, and never fails: a search that cannot run says why.
/// `github` is where to search, or why not to.
pub fn gather(
    repo: &Repo,
    collection: &Collection,
    doc: &Document,
    github: Result<Target, String>,
) -> Research {
    let masker = Masker::for_text(&doc.text);
    let others: Vec<_> = collection.records.iter().filter(|other| other.path != doc.path).collect();
    let ranking = ranking::rank(doc, &others, &masker);
    let github = github.and_then(|target| match ranking.keywords.is_empty() {
        true => Err("the record has no words to search for".to_owned()),
        false => Ok(target),
    });
    let sent_to = github.as_ref().ok().map(Target::destination);
    let [open_issues, open_pulls, closed_issues] = github
        .map_or_else(github::not_searched, |target| github::search(&target, &ranking.keywords, &masker));
    Research {
        sent_to,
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

        let research = gather(&fixture.repo(), &collection, &doc, Err("not searched".into()));

        assert_eq!(research.open_pulls, Search::Unavailable("not searched".into()));
        assert_eq!(research.related.len(), 1);
        assert_eq!(research.related[0].decision, "Nobody may write [masked] down.");
        assert!(matches!(&research.history, Search::Found(commits) if commits[0].subject == "Add [masked]"));
        let stored = serde_json::to_string(&research).unwrap();
        assert!(!stored.to_lowercase().contains("lantern"), "{stored}");
        assert_eq!(serde_json::from_str::<Research>(&stored).unwrap(), research);
    }
}
