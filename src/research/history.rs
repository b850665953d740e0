//! The commits that touched a path.

use super::text::summary;
use super::{Commit, Search};
use crate::repo::Repo;
use crate::secrets::Masker;

const COMMITS_OF_A_RECORD: usize = 10;
const SUBJECT_BYTES: usize = 160;
pub const SHALLOW: &str = "the clone is shallow; `git fetch --unshallow` brings the older commits";

pub enum Scope<'a> {
    /// Followed through renames.
    File(&'a str),
    /// The empty path is the whole repository.
    Folder(&'a str),
}

#[derive(Default)]
pub struct Log {
    pub commits: Vec<Commit>,
    /// Whether the log ran into the edge of a shallow clone.
    pub is_shallow: bool,
}

pub fn of_record(repo: &Repo, path: &str, masker: &Masker) -> Search<Commit> {
    match log(repo, &Scope::File(path), COMMITS_OF_A_RECORD, masker) {
        Ok(log) if log.is_shallow && log.commits.is_empty() => Search::Unavailable(SHALLOW.to_owned()),
        log => log.map(|log| log.commits).into(),
    }
}

/// The newest commits. An error does not repeat git's words, which may hold this machine's paths.
pub fn log(repo: &Repo, scope: &Scope, limit: usize, masker: &Masker) -> Result<Log, String> {
    if !repo.is_git() {
        return Err("this folder is not a git repository".to_owned());
    }
    let count = format!("--max-count={limit}");
    // `--ignore-missing` lets a branch with no commit yet give an empty log.
    let mut args =
        vec!["log", "--no-show-signature", "--no-color", "--encoding=UTF-8", "--ignore-missing", &count];
    args.extend(["--format=%x00%H%n%P%n%as%n%s", "HEAD"]);
    match *scope {
        Scope::File(path) => args.extend(["--follow", "--name-status", "--", path]),
        Scope::Folder("") => args.push("--"),
        Scope::Folder(path) => args.extend(["--", path]),
    }
    let output = repo.git(args).map_err(|_| "git could not read the history; run `git log` to see why")?;
    let mut log = Log::default();
    for entry in String::from_utf8_lossy(&output).split('\0').skip(1) {
        let mut lines = entry.split('\n');
        let [id, parents, date, subject] = std::array::from_fn(|_| lines.next().unwrap_or_default());
        // The oldest commit of a shallow clone seems to have made every file.
        if parents.is_empty() && is_shallow(repo) {
            log.is_shallow = true;
            break;
        }
        log.commits.push(Commit {
            id: id.chars().take(12).collect(),
            date: date.to_owned(),
            subject: summary(&masker.mask(subject), SUBJECT_BYTES),
        });
        // git follows copies too, but a template's past is not the record's.
        if lines.any(|change| change.starts_with('C')) {
            break;
        }
    }
    Ok(log)
}

fn is_shallow(repo: &Repo) -> bool {
    repo.git(["rev-parse", "--is-shallow-repository"]).is_ok_and(|answer| answer.starts_with(b"true"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::research::fixture::Fixture;

    fn subjects(repo: &Repo, path: &str) -> Result<Vec<String>, String> {
        match of_record(repo, path, &Masker::default()) {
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
