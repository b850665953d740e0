//! The commits that touched an ADR.

use crate::base::git_log::{Commit, SHALLOW, Scope, log};
use crate::base::{Masker, Repo};
use crate::forge::Search;

/// Limit: Commits of the ADR's file that reviewers are told of. The newest are kept.
const MOST_COMMITS: usize = 10;

pub fn of_adr(repo: &Repo, path: &str, masker: &Masker) -> Search<Commit> {
    match log(repo, &Scope::File(path), MOST_COMMITS, masker) {
        Ok(log) if log.is_shallow && log.commits.is_empty() => Search::Unavailable(SHALLOW.to_owned()),
        log => log.map(|log| log.commits).into(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::fixture::Fixture;

    fn subjects(repo: &Repo, path: &str) -> Result<Vec<String>, String> {
        match of_adr(repo, path, &Masker::default()) {
            Search::Found(commits) => {
                Ok(commits.into_iter().map(|it| format!("{} {}", it.date, it.subject)).collect())
            }
            Search::Unavailable(reason) => Err(reason),
        }
    }

    #[test]
    fn history_follows_renames_but_not_the_template() {
        let text = "# Title\n\nEnough text for git to see that the file is the same.\n";
        let fixture = Fixture::with(&[("template.md", text)]);
        assert_eq!(subjects(&fixture.repo(), "template.md"), Ok(vec![]));
        fixture.commit("Add a template");
        fixture.write("draft.md", text);
        fixture.commit("Draft");
        fixture.git(&["mv", "draft.md", "0001-final.md"]);
        fixture.commit("Rename");
        assert_eq!(
            subjects(&fixture.repo(), "0001-final.md").unwrap(),
            ["2026-03-04 Rename", "2026-03-04 Draft"]
        );
        assert_eq!(subjects(&fixture.repo(), "new.md"), Ok(vec![]));
    }

    #[test]
    fn a_shallow_clone_does_not_credit_its_only_commit() {
        let fixture = Fixture::with(&[("adr.md", "one")]);
        fixture.commit("Add the record");
        fixture.write("other.md", "two");
        fixture.commit("Unrelated");
        fixture.git(&["clone", "--quiet", "--no-local", "--depth=1", ".", "clone"]);
        let clone = Repo::around(&fixture.path("clone")).unwrap();
        assert_eq!(subjects(&clone, "adr.md"), Err(SHALLOW.to_owned()));
    }
}
