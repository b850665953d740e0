//! Evidence that names only an ADR's own text, from before included text was part of the subject.

use anyhow::Result;

use super::changes::Adr;
use super::judge::Judge;
use crate::adr::include::Revision;
use crate::adr::review::{Artifacts, RECORD_SUFFIX, WAIVER_SUFFIX};
use crate::base::tree::Scope;
use crate::engine::gate::{Judgement, State};
use crate::engine::subjects_named;

impl Judge<'_> {
    /// It counts as history, while the included text is as it was in the commit that brought the evidence.
    pub(super) fn by_unbound_evidence(&self, adr: &Adr) -> Option<Judgement> {
        let own = adr.without_includes().filter(|_| *self.scope == Scope::All)?;
        let record = self.evidence.record(&own, None);
        let judgement = Some(self.text(None, &own, record.as_ref()))
            .filter(|it| it.passes() || it.state == State::Blocked)?;
        let stems = self.evidence.log_folders.iter().map(|folder| Artifacts::stem(folder, &adr.doc.path));
        let named = stems.flat_map(|stem| [RECORD_SUFFIX, WAIVER_SUFFIX].map(|it| format!("{stem}{it}")));
        let mut files = record.and_then(Result::ok).map(|it| it.file).into_iter().chain(named);
        let (commit, path) = files.find_map(|file| self.first_to_name(&own, &file))?;
        let then = Adr::decode(&path, self.repo.file_at(&commit, &path)?, &Revision::new(self.repo, &commit))
            .ok()?;
        then.has_words_of(adr).then_some(judgement)
    }

    /// The oldest commit in which `file` is about this text, and the path that it gives the ADR.
    fn first_to_name(&self, adr: &Adr, file: &str) -> Option<(String, String)> {
        let git = |args: &[&str]| self.repo.git(args).ok();
        let commits = git(&["rev-list", "--reverse", "HEAD", "--", file])?;
        let (commit, subject) = commits.lines().find_map(|commit| {
            let subjects = subjects_named(&self.repo.file_at(commit, file)?);
            Some((commit, subjects.into_iter().find(|it| it.digest == adr.digest)?))
        })?;
        // A shallow clone's oldest commit seems to bring every file.
        let is_cut_off = git(&["rev-parse", "--is-shallow-repository"])?.trim() == "true"
            && git(&["rev-parse", "-q", "--verify", &format!("{commit}^")]).is_none();
        (!is_cut_off).then(|| (commit.to_owned(), subject.name))
    }
}
