//! The work that is related to an ADR: other ADRs, its history, issues and pull requests.

mod findings;
mod history;
mod ranking;
mod related;

use anyhow::Result;

use super::{Collection, Document};
use crate::base::{Masker, Repo};
use crate::forge::{self, Target};
pub use findings::{ForgeSearch, RelatedAdr, Research};
pub use ranking::likeness;

/// Looks for work related to `doc`. Blocks, and never fails: a search that cannot run says why.
/// `target` is where to search, or why not to.
pub fn gather(
    repo: &Repo,
    collection: &Collection,
    doc: &Document,
    target: Result<Target, String>,
) -> Research {
    let masker = Masker::for_text(&doc.text);
    let others: Vec<_> = collection.adrs.iter().filter(|other| other.path != doc.path).collect();
    let ranking = ranking::rank(doc, &others, &masker);
    let target = target.and_then(|target| match ranking.keywords.is_empty() {
        true => Err("the record has no words to search for".to_owned()),
        false => Ok(target),
    });
    let sent_to = target.as_ref().ok().map(Target::destination);
    let [open_issues, open_pulls, closed_issues] =
        target.map_or_else(forge::not_searched, |target| forge::search(&target, &ranking.keywords, &masker));
    Research {
        sent_to,
        related: related::find(doc, &others, &ranking.scores, &masker),
        keywords: ranking.keywords,
        history: history::of_adr(repo, &doc.path, &masker),
        open_issues,
        open_pulls,
        closed_issues,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fixture::{Fixture, password};
    use crate::forge::Search;

    #[test]
    fn a_dry_run_is_local_masked_and_storable() {
        let secret = password();
        let text = format!("# Send mail through a relay\n\nThe password is `{secret}`. It extends ADR-8.\n");
        let other = format!("# 8. Keep a vault\n\n## Decision\n\nNobody may write {secret} down.\n");
        let fixture = Fixture::with(&[("adr/0009-mail.md", &text)]);
        fixture.commit(&format!("Add {secret}"));
        fixture.git(&["remote", "add", "origin", "https://github.com/acme/shop"]);
        let doc = Document::parse("adr/0009-mail.md", &text);
        let adrs = vec![Document::parse("adr/0008-vault.md", &other), doc.clone()];
        let collection = Collection { adrs, ..Collection::default() };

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
