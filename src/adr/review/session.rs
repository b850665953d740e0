//! A debate bound to its journal and to the ADR's file. Every driver works through this.

use std::sync::Arc;

use anyhow::{Result, bail};

use super::amendment::Editorial;
use super::dropped::{dropped_blocks, is_earlier_block, is_same_block};
use super::history::History;
use super::inheritance::{Inheritance, inherit};
use super::lineage::Earlier;
use super::retirement::{Retirement, paths_in};
use super::subject::Subject;
use super::unheard::{configurations_since, notes_on_loosened_rules};
use crate::adr::debate::{Check, Debate, Event, SPLIT, Standing, Terms, Text};
use crate::adr::{self, AdrConfig, Document, Seat, research};
use crate::base::diff::hunks;
use crate::base::{Masker, Source, content_digest};
use crate::engine::gate::{Judgement, State};
use crate::engine::local::prepare_local_folder;
use crate::engine::{
    Assurance, Command, Journal, Lock, Outcome, PATIENCE, Replay as _, Signer, delegation, step,
};
use crate::reviewers::RepoTools;

/// What a posting calls this kind of review.
pub const KIND: &str = "adr";
/// Limit: An author's reply. A longer one is refused.
const MAX_REPLY_BYTES: usize = 16 * 1024;
/// Limit: An ADR that is debated. A larger one is refused. This is about 70,000 tokens.
pub(super) const MAX_ADR_BYTES: usize = 256 * 1024;

pub struct Session {
    pub(super) subject: Subject,
    pub(super) config: AdrConfig,
    pub(super) debate: Journal<Debate>,
    /// While this is set, the debate is left alone.
    pub(super) editorial: Option<Editorial>,
    /// What a debate is to be held on.
    terms: Terms,
    /// The file as it was when the session began.
    pub(super) on_disk: Source,
    /// The real text under debate: the file with the reviser's edits.
    pub(super) draft: Source,
    pub(super) masker: Masker,
    pub(super) tools: Arc<RepoTools>,
    /// Whether this session wrote to the ADR.
    pub(super) has_edited: bool,
    /// The ADRs that it marked superseded.
    pub(super) superseded: Vec<String>,
    /// The ADR's other debates, whose blocks this one must still answer.
    pub(super) dead_ends: Vec<Earlier>,
    pub(super) retirement: Option<Retirement>,
    /// With a base, the configurations that the branch has had.
    pub(super) proposed: Vec<AdrConfig>,
    /// Which rules this review runs more loosely than the gate will.
    notes: Vec<Check>,
}

impl Session {
    /// One that only looks, and in which the rules have run and the research is done.
    pub fn first_pass(subject: Subject, config: AdrConfig) -> Result<Self> {
        let mut session = Self::open(subject, config, Lock::None)?;
        session.begin(None, &[], false, false)?;
        Ok(session)
    }

    /// Where a review stands, for an onlooker. What the gate has `cleared` needs no further debate.
    pub fn look_at(
        subject: Subject,
        config: AdrConfig,
        cleared: Option<Judgement>,
    ) -> Result<super::Conclusion> {
        let mut session = Self::open(subject, config, Lock::None)?;
        let is_debated = session.debate.covers(&session.digest_of(&session.on_disk));
        let cleared =
            cleared.filter(|it| (it.state == State::Waived || !is_debated) && !session.is_delegated());
        if cleared.is_none() {
            session.open_editorial()?;
            session.follow_objection(false)?;
            session.recall_editorial()?;
        }
        if session.editorial.is_none() && (cleared.is_none() || session.debate.number == 0) {
            session.catch_up(false)?;
        }
        let conclusion = session.conclusion()?;
        Ok(match cleared.filter(|_| conclusion.outcome != Outcome::Pass) {
            Some(judgement) => conclusion.cleared_by(judgement),
            None => conclusion,
        })
    }

    /// A delegated review, for one of its outside reviewers.
    pub fn resume(subject: Subject, config: AdrConfig) -> Result<Self> {
        let mut session = Self::open(subject, config, PATIENCE)?;
        session.open_editorial()?;
        session.follow_objection(true)?;
        if session.editorial.is_none() && session.debate.standing() == Standing::InProgress {
            session.catch_up(false)?;
        }
        Ok(session)
    }

    /// Without the lock it writes nothing and uses no network.
    pub fn open(subject: Subject, mut config: AdrConfig, lock: Lock) -> Result<Self> {
        let Subject { repo, path, artifacts, .. } = &subject;
        let key = (lock != Lock::None)
            .then(|| prepare_local_folder(repo).and_then(|()| Signer::load()?.public_key()))
            .transpose()?;
        let mut journal = Journal::open(&repo.root().join(artifacts.journal()), lock)?;
        let on_disk = subject.read()?;
        let (doc, base) = (Document::parse(path, on_disk.text()), config.options.base.clone());
        let base = base.as_deref();
        let history = History::new(repo, None)?.load(base, &[config.review.log_folder.as_str()], &[path])?;
        let Inheritance { replies, dead_ends } =
            inherit(&subject, &doc, &mut journal, &history, &config.policy, key.as_ref())?;
        let retirement = Retirement::undone_by(&doc, &Vec::from_iter(paths_in(journal.entries())), &history)?;
        let proposed = base.map_or(Ok(Vec::new()), |base| configurations_since(base, &history))?;
        drop(history);
        let committed = AdrConfig::committed(repo).ok().filter(|_| base.is_none());
        if let Some(committed) = &committed {
            config.review.keep_seats_of(&committed.review);
            config.policy.editorial_amendments &= committed.policy.editorial_amendments;
        }
        let terms = config.review.terms(None, &[])?;
        let notes =
            committed.map(|it| notes_on_loosened_rules(&config.rules, &it.rules, path)).unwrap_or_default();
        if on_disk.text().len() > MAX_ADR_BYTES {
            bail!(
                "{path} is over the {} KB that a debate takes; split it, or include less",
                MAX_ADR_BYTES / 1024
            );
        }
        let masker = Masker::for_text(on_disk.text());
        let withheld = [artifacts.private_prefixes(), vec![path.clone()]].concat();
        let tools = Arc::new(RepoTools::new(repo.clone(), withheld, masker.clone()));
        let mut session = Self {
            subject,
            config,
            debate: journal,
            draft: on_disk.clone(),
            on_disk,
            masker,
            tools,
            has_edited: false,
            superseded: Vec::new(),
            editorial: None,
            terms,
            dead_ends,
            retirement,
            proposed,
            notes,
        };
        for reply in replies {
            let is_new = session.debate.entries().iter().all(|entry| entry.event != reply);
            if is_new && session.debate.clone().apply(&reply).is_ok() {
                session.debate.append(reply)?;
            }
        }
        Ok(session)
    }

    /// Brings the review up to date with the file and the terms, and does the research.
    pub fn begin(
        &mut self,
        max_rounds: Option<usize>,
        excused: &[(Seat, String)],
        restart: bool,
        has_reviewers: bool,
    ) -> Result<()> {
        self.terms = self.config.review.terms(max_rounds, excused)?;
        if !restart && (has_reviewers || self.config.policy.min_assurance > Assurance::Checks) {
            self.open_editorial()?;
            if self.editorial.is_some() {
                return self.follow_objection(has_reviewers);
            }
        }
        self.catch_up(restart)?;
        self.prepare_debate(has_reviewers)
    }

    pub(super) fn prepare_debate(&mut self, has_reviewers: bool) -> Result<()> {
        let mut terms = self.terms.clone();
        let lacks_seat = || !terms.checklists.keys().all(|seat| self.debate.seats().contains(seat));
        if self.debate.standing() == Standing::Consensus && (!lacks_seat() || self.is_untouched()) {
            return Ok(());
        }
        terms.excused.values_mut().for_each(|why| *why = self.masker.mask(why));
        // An excusal holds for the debate, so that resuming needs no flag.
        terms.excused = self.debate.terms.excused.clone().into_iter().chain(terms.excused).collect();
        if terms != self.debate.terms {
            self.debate.append(Event::Configured(terms))?;
        }
        let checks = self.checks(&self.draft, self.debate.amends.as_deref());
        if checks != self.debate.checks {
            self.debate.append(Event::Rechecked(checks))?;
        }
        // Briefs that are being read must stay as they are.
        let is_fixed = self.debate.research.is_some() && self.is_delegated();
        if !self.debate.has_sat() && !is_fixed {
            let Subject { repo, collection, .. } = &self.subject;
            let doc = self.document(&self.draft);
            let forge = match self.debate.is_locked() {
                true => self.forge(has_reviewers).map_err(|why| why.to_string()),
                false => Err("not searched".to_owned()),
            };
            let found = research::gather(repo, collection, &doc, forge);
            if self.debate.research.as_ref() != Some(&found) {
                self.debate.append(Event::Researched(found))?;
            }
        }
        Ok(())
    }

    /// Where the research goes, or why it stays on this machine.
    pub(super) fn forge(&self, has_reviewers: bool) -> Result<crate::forge::Target> {
        crate::forge::Tables([&self.config.github, &self.config.gitlab]).target(
            &self.subject.repo,
            &self.config.trust,
            has_reviewers || self.is_delegated(),
        )
    }

    /// Whether the open assignments have been posted for outside reviewers.
    pub fn is_delegated(&self) -> bool {
        self.editorial.as_ref().map_or(self.debate.standing() == Standing::InProgress, |it| it.is_due)
            && delegation::is_posted(self.subject.repo.root(), &self.subject.path)
    }

    pub(super) fn document(&self, source: &Source) -> Document {
        Document::parse(&self.subject.path, source.text())
    }

    /// `amends` is the settled text, masked, if the debate is on an amendment.
    pub(super) fn version(&self, source: &Source, amends: Option<&str>) -> Text {
        let title =
            self.document(source).title.map_or_else(|| self.subject.path.clone(), |title| title.value);
        Text {
            digest: content_digest(source.text()),
            title: self.masker.mask(&title),
            hunks: hunks(&self.debate.text, &self.masker.mask(source.text())),
            checks: self.checks(source, amends),
            rules: Some(self.config.rules.digest_on_text(&self.subject.path)),
        }
    }

    pub(super) fn checks(&self, source: &Source, amends: Option<&str>) -> Vec<Check> {
        let doc = self.document(source);
        let masked = self.masker.mask(&doc.text);
        let mut found = adr::rules::first_pass(
            &self.subject.repo,
            &self.config.rules,
            &self.subject.collection,
            &doc,
            amends,
        );
        found.sort_by_key(|finding| finding.priority);
        let check = |finding: adr::rules::Diagnostic| {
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

    /// Whether a finding of the first pass calls for a debate.
    pub(super) fn stands_in_the_way(&self, check: &Check) -> bool {
        let is_heard = || {
            self.debate.standing() == Standing::Consensus
                && self.debate.checks.iter().any(|it| is_same_block(it, check))
        };
        if is_earlier_block(check) { !is_heard() } else { check.priority.is_serious() }
    }

    pub fn debate(&self) -> &Debate {
        &self.debate
    }

    /// The files that the draft cites, for a model that cannot call tools.
    pub(super) fn excerpts(&self) -> String {
        let doc = self.document(&self.draft);
        let links = doc.links.iter().map(|link| (link.span.start, link.target.as_str())).collect();
        let code = doc.code_spans.iter().map(|code| (code.span.start, code.value.as_str())).collect();
        self.tools.excerpts(&crate::reviewers::Citing { path: &doc.path, text: &doc.text, links, code })
    }

    /// Stores the author's answer to a finding.
    pub fn reply(&mut self, finding: &str, text: &str) -> Result<()> {
        if self.debate.number == 0 {
            bail!(step!(
                &self.subject.path,
                " has not been reviewed, so it has no findings; run ",
                Command::new("review"),
                " first"
            ));
        }
        if text.trim().is_empty() || text.len() > MAX_REPLY_BYTES {
            bail!("a reply must say something, in at most {} KB", MAX_REPLY_BYTES / 1024);
        }
        let finding = if finding.eq_ignore_ascii_case(SPLIT) {
            SPLIT.to_owned()
        } else {
            format!("F{}", finding.trim_start_matches(['F', 'f']))
        };
        self.debate.append(Event::Replied { finding, text: self.masker.mask(text.trim()) })?;
        self.write_record()
    }
}
