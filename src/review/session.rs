//! A debate bound to its journal and to the ADR's file. Every driver works through this.

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};

use super::dropped::dropped_blocks;
use super::history::History;
use super::inheritance::{Inheritance, inherit};
use super::lineage::Earlier;
use super::request::Request;
use super::retirement::{Retirement, paths_in};
use super::subject::Subject;
use super::unheard::{configurations_since, notes_on_loosened_rules};
use crate::adr::{self, Document, Seat, Source, content_digest};
use crate::config::Config;
use crate::debate::text::hunks;
use crate::debate::{Check, Debate, Event, REVISER, SPLIT, Standing, Terms, Text};
use crate::evidence::{Desk, Journal, PublicKey, Signer};
use crate::local::prepare_local_folder;
use crate::research::{self, RepoTools};
use crate::secrets::Masker;

const MAX_REPLY_BYTES: usize = 16 * 1024;
/// About 70,000 tokens. The longest public ADRs are well under half of it.
pub(super) const MAX_ADR_BYTES: usize = 256 * 1024;

/// Everyone who can be given a model.
pub fn seats() -> Vec<&'static str> {
    Seat::ALL.map(Seat::name).into_iter().chain([REVISER]).collect()
}

pub struct Session<'a> {
    pub(super) subject: Subject,
    pub(super) config: &'a Config,
    pub(super) request: &'a Request,
    pub(super) journal: Journal<Event>,
    pub(super) debate: Debate,
    /// The file as it was when the session began.
    pub(super) on_disk: Source,
    /// The real text under debate: the file with the reviser's edits.
    pub(super) draft: Source,
    pub(super) masker: Masker,
    pub(super) tools: Arc<RepoTools>,
    pub(super) is_rehearsal: bool,
    /// The ADR's other debates, whose blocks this one must still answer.
    pub(super) dead_ends: Vec<Earlier>,
    pub(super) retirement: Option<Retirement>,
    /// With a base, the configurations that the branch has had.
    pub(super) proposed: Vec<Config>,
    /// Which rules this review runs more loosely than the gate will.
    notes: Vec<Check>,
}

impl<'a> Session<'a> {
    /// Takes the ADR's journal for this process alone, until the session is dropped.
    pub fn open(
        subject: Subject,
        config: &'a Config,
        request: &'a Request,
        signer: &Signer,
        patience: Duration,
    ) -> Result<Self> {
        prepare_local_folder(&subject.repo)?;
        let journal = Journal::open(&subject.repo.root().join(subject.artifacts.journal()), patience)?;
        Self::with_journal(subject, config, request, journal, Some(signer.public_key()?))
    }

    /// A session that writes nothing and uses no network.
    pub fn rehearse(subject: Subject, config: &'a Config, request: &'a Request) -> Result<Self> {
        let journal = Journal::copy_of(&subject.repo.root().join(subject.artifacts.journal()))?;
        Self::with_journal(subject, config, request, journal, None)
    }

    /// A rehearsal in which the rules have run and the research is done.
    pub fn first_pass(subject: Subject, config: &'a Config, request: &'a Request) -> Result<Self> {
        let mut session = Self::rehearse(subject, config, request)?;
        session.begin(Terms::default(), false)?;
        Ok(session)
    }

    /// Without a key it is a rehearsal.
    fn with_journal(
        subject: Subject,
        config: &'a Config,
        request: &'a Request,
        mut journal: Journal<Event>,
        key: Option<PublicKey>,
    ) -> Result<Self> {
        let Subject { repo, path, artifacts, .. } = &subject;
        let on_disk = subject.read()?;
        let (doc, base) = (Document::parse(path, on_disk.text()), request.base.as_deref());
        let history = History::load(repo, base, &[config.review.log_folder.as_str()], &[path])?;
        let Inheritance { replies, dead_ends } =
            inherit(&subject, &doc, &mut journal, &history, &config.policy, key.as_ref())?;
        let retirement = Retirement::undone_by(&doc, &Vec::from_iter(paths_in(journal.entries())), &history)?;
        let proposed = base.map_or(Ok(Vec::new()), |base| configurations_since(base, &history))?;
        drop(history);
        let committed = Config::at_head(repo).ok().filter(|_| base.is_none());
        let notes =
            committed.map(|it| notes_on_loosened_rules(&config.rules, &it.rules, path)).unwrap_or_default();
        let debate = Debate::replay(journal.entries().iter().map(|entry| &entry.event))
            .with_context(|| format!("{} is damaged; move it away", artifacts.journal()))?;
        if on_disk.text().len() > MAX_ADR_BYTES {
            bail!(
                "{path} is over the {} KB that a debate takes; split it, or include less",
                MAX_ADR_BYTES / 1024
            );
        }
        let masker = Masker::for_text(on_disk.text());
        let withheld = [artifacts.private_prefixes(), vec![path.clone()]].concat();
        let tools = Arc::new(RepoTools::new(repo.clone(), withheld, masker.clone()));
        let (draft, is_rehearsal) = (on_disk.clone(), key.is_none());
        let mut session = Self {
            subject,
            config,
            request,
            journal,
            debate,
            on_disk,
            draft,
            masker,
            tools,
            is_rehearsal,
            dead_ends,
            retirement,
            proposed,
            notes,
        };
        for reply in replies {
            let is_new = session.journal.entries().iter().all(|entry| entry.event != reply);
            if is_new && session.debate.clone().apply(&reply).is_ok() {
                session.commit(reply)?;
            }
        }
        Ok(session)
    }

    /// Brings the debate up to date with the file and the terms, and does the research.
    pub fn begin(&mut self, mut terms: Terms, has_reviewers: bool) -> Result<()> {
        self.catch_up(self.request.restart)?;
        if self.debate.standing() == Standing::Consensus {
            return Ok(());
        }
        terms.excused.values_mut().for_each(|why| *why = self.masker.mask(why));
        // An excusal holds for the debate, so that resuming needs no flag.
        terms.excused = self.debate.terms.excused.clone().into_iter().chain(terms.excused).collect();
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
            let github = match self.is_rehearsal {
                true => Err("not searched".to_owned()),
                false => self.github(has_reviewers).map_err(|why| why.to_string()),
            };
            let found = research::gather(repo, collection, &doc, github);
            if self.debate.research.as_ref() != Some(&found) {
                self.commit(Event::Researched(found))?;
            }
        }
        Ok(())
    }

    /// Where the research goes, or why it stays on this machine.
    pub(super) fn github(&self, has_reviewers: bool) -> Result<research::Target> {
        self.config.github.target(
            &self.subject.repo,
            &self.config.trust,
            has_reviewers || self.is_delegated(),
        )
    }

    /// Whether the open assignments have been posted for outside reviewers.
    pub fn is_delegated(&self) -> bool {
        let desk = Desk::copy_of(&self.subject.repo.root().join(self.subject.artifacts.desk()));
        self.debate.standing() == Standing::InProgress && desk.is_ok_and(|desk| desk.posting().is_some())
    }

    pub(super) fn document(&self, source: &Source) -> Document {
        Document::parse(&self.subject.path, source.text())
    }

    pub(super) fn version(&self, source: &Source) -> Text {
        let title =
            self.document(source).title.map_or_else(|| self.subject.path.clone(), |title| title.value);
        Text {
            digest: content_digest(source.text()),
            title: self.masker.mask(&title),
            hunks: hunks(&self.debate.text, &self.masker.mask(source.text())),
            checks: self.checks(source),
        }
    }

    pub(super) fn checks(&self, source: &Source) -> Vec<Check> {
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
        found
            .into_iter()
            .map(check)
            .chain(dropped_blocks(&self.dead_ends, &doc))
            .chain(self.notes.clone())
            .collect()
    }

    /// An event that the protocol refuses never reaches the journal.
    pub(super) fn commit(&mut self, event: Event) -> Result<()> {
        let mut next = self.debate.clone();
        next.apply(&event)?;
        self.journal.append(event)?;
        self.debate = next;
        Ok(())
    }

    pub fn debate(&self) -> &Debate {
        &self.debate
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
