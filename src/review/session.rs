//! A debate bound to its journal and to the ADR's file. Every driver works through this.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow, bail};
use serde_json::Value;

use super::artifacts::prepare_local_folder;
use super::subject::Subject;
use super::{draft, record};
use crate::adr::{self, Document, Seat, Source, Status, content_digest};
use crate::config::Config;
use crate::debate::answer::Citation;
use crate::debate::text::hunks;
use crate::debate::{Answer, Check, Debate, Event, REVISER, SPLIT, Standing, Surroundings, Terms, Text};
use crate::evidence::{Assignment, Engine, Journal, Receipt, Submission, Usage};
use crate::research::{self, RepoTools};
use crate::secrets::Masker;

/// Long enough for another short command to finish, and far shorter than a debate.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_REPLY_BYTES: usize = 16 * 1024;
/// About 60,000 tokens. The longest public ADRs are well under half of it.
const MAX_ADR_BYTES: usize = 256 * 1024;

/// Everyone who can be given a model.
pub fn seats() -> Vec<&'static str> {
    Seat::ALL.map(Seat::name).into_iter().chain([REVISER]).collect()
}

#[derive(Debug)]
pub struct Options {
    pub terms: Terms,
    pub restart: bool,
}

pub struct Session<'a> {
    pub(super) subject: Subject,
    pub(super) config: &'a Config,
    pub(super) journal: Journal<Event>,
    pub(super) debate: Debate,
    /// The file as it was when the session began.
    pub(super) on_disk: Source,
    /// The real text under debate: the file with the reviser's edits.
    pub(super) draft: Source,
    pub(super) masker: Masker,
    tools: Arc<RepoTools>,
    is_rehearsal: bool,
}

impl<'a> Session<'a> {
    /// Takes the ADR's journal for this process alone, until the session is dropped.
    pub fn open(subject: Subject, config: &'a Config) -> Result<Self> {
        prepare_local_folder(&subject.repo)?;
        let journal = Journal::open(&subject.repo.root().join(subject.artifacts.journal()), PATIENCE)?;
        Self::with_journal(subject, config, journal, false)
    }

    /// A session that writes nothing and uses no network.
    pub fn rehearse(subject: Subject, config: &'a Config) -> Result<Self> {
        let journal = Journal::copy_of(&subject.repo.root().join(subject.artifacts.journal()))?;
        Self::with_journal(subject, config, journal, true)
    }

    fn with_journal(
        subject: Subject,
        config: &'a Config,
        mut journal: Journal<Event>,
        is_rehearsal: bool,
    ) -> Result<Self> {
        let record_path = subject.artifacts.record();
        let unusable = || format!("cannot go on from {record_path}; restore it from git, or remove it");
        if let Some(record) = record::read(&subject.repo.root().join(&record_path)).with_context(unusable)? {
            Debate::replay(record.predicate.journal.iter().map(|entry| &entry.event))
                .with_context(unusable)?;
            journal.adopt(record.predicate.journal)?;
        }
        let debate = Debate::replay(journal.entries().iter().map(|entry| &entry.event))
            .with_context(|| format!("{} is damaged; move it away", subject.artifacts.journal()))?;
        let on_disk = subject.read()?;
        if on_disk.text().len() > MAX_ADR_BYTES {
            bail!("{} is over the {} KB that a debate takes; split it", subject.path, MAX_ADR_BYTES / 1024);
        }
        let masker = Masker::for_text(on_disk.text());
        let mut withheld = subject.artifacts.private_prefixes();
        withheld.push(subject.path.clone());
        let tools = Arc::new(RepoTools::new(subject.repo.clone(), withheld, masker.clone()));
        Ok(Self {
            draft: on_disk.clone(),
            subject,
            config,
            journal,
            debate,
            on_disk,
            masker,
            tools,
            is_rehearsal,
        })
    }

    /// Brings the debate up to date with the file and the options, and does the research.
    pub fn begin(&mut self, options: Options) -> Result<()> {
        self.follow_file(options.restart)?;
        if self.debate.path != self.subject.path {
            self.commit(Event::Moved { path: self.subject.path.clone() })?;
        }
        if self.debate.standing() == Standing::Consensus {
            return Ok(());
        }
        let mut terms = options.terms;
        terms.excused.values_mut().for_each(|why| *why = self.masker.mask(why));
        // An excusal holds for the debate, so that resuming needs no flag.
        let excused = self.debate.terms.excused.clone().into_iter().chain(terms.excused).collect();
        let terms = Terms { excused, ..terms };
        if terms != self.debate.terms {
            self.commit(Event::Configured(terms))?;
        }
        let checks = self.checks(&self.draft);
        if checks != self.debate.checks {
            self.commit(Event::Rechecked(checks))?;
        }
        if self.debate.reviewers.is_empty() {
            let Subject { repo, collection, .. } = &self.subject;
            let doc = self.document(&self.draft);
            let found = research::gather(repo, &self.config.github, collection, &doc, !self.is_rehearsal);
            if self.debate.research.as_ref() != Some(&found) {
                self.commit(Event::Researched(found))?;
            }
        }
        Ok(())
    }

    /// Works out who changed the file since the journal last saw it, if anyone.
    fn follow_file(&mut self, restart: bool) -> Result<()> {
        let digest = content_digest(self.on_disk.text());
        if self.debate.covers(&digest) && self.debate.written != self.debate.digest {
            self.commit(Event::Written)?;
        }
        let is_settled =
            self.debate.standing() == Standing::Consensus && self.debate.written == self.debate.digest;
        let is_covered = self.debate.covers(&digest);
        if self.debate.number == 0 || restart || (is_settled && !is_covered) {
            let text = self.version(&self.on_disk);
            let accepted = match (self.debate.number, is_settled) {
                (0, _) => self.accepted_at_head(),
                (_, true) => (!is_covered).then(|| self.agreed_text()),
                (_, false) => self.debate.amends.clone(),
            };
            let amends = accepted.map(|accepted| hunks(&self.masker.mask(self.on_disk.text()), &accepted));
            return self.commit(Event::Opened { path: self.subject.path.clone(), text, amends });
        }
        if is_covered {
            return Ok(());
        }
        let unapplied = (digest == self.debate.written).then(|| self.redraft().ok()).flatten();
        match unapplied.filter(|draft| content_digest(draft.text()) == self.debate.digest) {
            Some(draft) => self.draft = draft,
            None => self.commit(Event::Edited(self.version(&self.on_disk)))?,
        }
        Ok(())
    }

    /// The committed text, if that is an accepted ADR and the file has moved on from it.
    fn accepted_at_head(&mut self) -> Option<String> {
        let blob =
            self.subject.repo.git(["cat-file", "blob", &format!("HEAD:{}", self.subject.path)]).ok()?;
        let committed = Source::decode(blob).ok()?;
        let is_amended = self.document(&committed).status() == Some(Status::Accepted)
            && content_digest(committed.text()) != content_digest(self.on_disk.text());
        self.masker.learn(committed.text());
        is_amended.then(|| self.masker.mask(committed.text()))
    }

    /// The text of the last consensus, with the status that the file has now if that is accepted.
    fn agreed_text(&self) -> String {
        let agreed = Source::decode(self.debate.text.clone().into_bytes()).ok();
        let is_accepted = self.document(&self.on_disk).status() == Some(Status::Accepted);
        let accepted = agreed.filter(|_| is_accepted).and_then(|agreed| self.with_status_accepted(&agreed));
        accepted.map_or_else(|| self.debate.text.clone(), |accepted| accepted.text().to_owned())
    }

    /// `None` unless the record is proposed.
    pub(super) fn with_status_accepted(&self, source: &Source) -> Option<Source> {
        let doc = Some(self.document(source)).filter(|doc| doc.status() == Some(Status::Proposed))?;
        source.edited(&adr::status_edits(&doc, Status::Accepted)).ok()
    }

    fn redraft(&self) -> Result<Source> {
        draft::carry_over(&self.draft, &self.masker, &self.debate.text)
    }

    pub(super) fn document(&self, source: &Source) -> Document {
        Document::parse(&self.subject.path, source.text())
    }

    fn version(&self, source: &Source) -> Text {
        let title =
            self.document(source).title.map_or_else(|| self.subject.path.clone(), |title| title.value);
        Text {
            digest: content_digest(source.text()),
            title: self.masker.mask(&title),
            hunks: hunks(&self.debate.text, &self.masker.mask(source.text())),
            checks: self.checks(source),
        }
    }

    fn checks(&self, source: &Source) -> Vec<Check> {
        let doc = self.document(source);
        let masked = self.masker.mask(&doc.text);
        let mut found =
            adr::rules::first_pass(&self.subject.repo, &self.config.rules, &self.subject.collection, &doc);
        found.sort_by_key(|finding| finding.priority);
        let check = |finding: adr::rules::Finding| {
            // Quoted from the masked text, as a span may hold only part of a secret.
            let line = masked.lines().nth(finding.line.saturating_sub(1)).unwrap_or_default();
            let spanned =
                doc.text.get(finding.span.clone()).and_then(|text| text.lines().next()).unwrap_or_default();
            Check {
                rule: finding.rule.to_owned(),
                seat: finding.seat,
                priority: finding.priority,
                message: self.masker.mask(&finding.message),
                fix: self.masker.mask(&finding.fix),
                quote: if line.contains(spanned) { spanned } else { line }.trim().to_owned(),
                line: finding.line,
            }
        };
        found.into_iter().map(check).collect()
    }

    /// An event that the protocol refuses never reaches the journal.
    pub(super) fn commit(&mut self, event: Event) -> Result<()> {
        let mut next = self.debate.clone();
        next.apply(&event)?;
        self.journal.append(event)?;
        self.debate = next;
        Ok(())
    }

    pub fn tools(&self) -> Arc<RepoTools> {
        self.tools.clone()
    }

    /// Stores the author's answer to a finding.
    pub fn reply(&mut self, finding: &str, text: &str) -> Result<()> {
        if self.debate.number == 0 {
            bail!(
                "{} has not been reviewed, so it has no findings; run `assize review` first",
                self.subject.path
            );
        }
        if text.trim().is_empty() || text.len() > MAX_REPLY_BYTES {
            bail!("a reply must say something, in at most {} KB", MAX_REPLY_BYTES / 1024);
        }
        let finding = if finding.eq_ignore_ascii_case(SPLIT) {
            SPLIT.to_owned()
        } else {
            format!("F{}", finding.trim_start_matches(['F', 'f']))
        };
        self.commit(Event::Replied { finding, text: self.masker.mask(text.trim()) })
    }
}

impl Engine for Session<'_> {
    fn open_assignments(&self) -> Result<Vec<Assignment>> {
        let excerpts = self.tools.excerpts(&self.document(&self.draft));
        self.debate.open_tasks().into_iter().map(|task| self.debate.assignment(task, &excerpts)).collect()
    }

    fn submit(&mut self, id: &str, mut submission: Submission) -> Result<Receipt> {
        let task = self.debate.task_named(id)?;
        mask_strings(&mut submission.answer, &self.masker);
        let event = match self.debate.vet(task, submission, self) {
            Ok(event) => event,
            Err(problem) => return Ok(Receipt::Rejected { problems: vec![problem] }),
        };
        let summary = crate::report::review::summarise(&event);
        let is_revised = matches!(&event, Event::Answered(it) if matches!(it.answer, Answer::Revision { text: Some(_), .. }));
        self.commit(event)?;
        if is_revised {
            self.draft = self.redraft()?;
        }
        Ok(Receipt::Stored { summary })
    }

    fn record_failure(&mut self, id: &str, reason: &str, usage: Usage) -> Result<()> {
        self.commit(Event::Failed { assignment: id.to_owned(), reason: self.masker.mask(reason), usage })
    }
}

impl Surroundings for Session<'_> {
    fn verify(&self, citation: &Citation) -> Result<usize, String> {
        if citation.path.trim_start_matches("./") != self.subject.path {
            return self.tools.verify(&citation.path, citation.line, &citation.quote);
        }
        let found = research::quote::locate(&self.debate.text, &citation.quote);
        let start = found.first().ok_or("those words are not in the ADR")?.start;
        Ok(self.debate.text[..start].matches('\n').count() + 1)
    }

    fn revised(&self, text: &str) -> Result<Text, String> {
        let revised = draft::carry_over(&self.draft, &self.masker, text).and_then(|revised| {
            let fits = revised.text().len() <= MAX_ADR_BYTES;
            fits.then_some(revised).ok_or_else(|| anyhow!("the edits make the ADR too long"))
        });
        let revised = revised.map_err(|error| format!("{error:#}"))?;
        if self.masker.mask(revised.text()) != text {
            return Err("the edits would put something like a credential into the ADR".into());
        }
        Ok(self.version(&revised))
    }
}

fn mask_strings(value: &mut Value, masker: &Masker) {
    match value {
        Value::String(text) => *text = masker.mask(text),
        Value::Array(items) => items.iter_mut().for_each(|item| mask_strings(item, masker)),
        Value::Object(fields) => fields.values_mut().for_each(|field| mask_strings(field, masker)),
        _ => {}
    }
}
