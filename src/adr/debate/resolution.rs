//! Phase 3: what the reviser's work and the author's replies do to the debate.

use anyhow::Result;

use super::answer::{Handling, Position, Response, Revision};
use super::event::Text;
use super::finding::{Concern, Speaker, State};
use super::schedule::Standing;
use super::state::{Debate, Waiting};
use crate::engine::Breach;

/// What the author names in a reply to contest a split recommendation.
pub const SPLIT: &str = "split";

impl Debate {
    /// What keeps the ADR from consensus: serious findings, and those that a seat blocks on despite a ruling.
    pub fn worklist(&self) -> Vec<&Concern> {
        let is_blocked_on = |id: &String| {
            self.positions().any(|(seat, cast)| !self.recalled.contains(&seat) && cast.blocking.contains(id))
        };
        self.findings.iter().filter(|finding| finding.is_serious() || is_blocked_on(&finding.id)).collect()
    }

    /// Views that did not prevail: reservations, and serious findings that a ruling threw out.
    pub fn dissent(&self) -> Vec<String> {
        let reservations = (self.casts.values())
            .filter(|cast| cast.ballot.position == Position::DisagreeAndCommit)
            .map(|cast| cast.ballot.reason.clone());
        let overruled = (self.findings.iter().flat_map(|finding| &finding.claims))
            .filter(|claim| claim.state == State::Rejected && claim.raised_as.is_serious())
            .filter(|claim| claim.rule.is_none() && claim.unverified.is_none())
            .map(|claim| {
                format!("{} (overruled: {})", claim.title, claim.resolution.as_deref().unwrap_or(""))
            });
        reservations.chain(overruled).collect()
    }

    pub(super) fn take_revision(
        &mut self,
        revision: &Revision,
        text: Option<&Text>,
        relayed: &[String],
    ) -> Result<(), Breach> {
        if text.is_some_and(|text| self.is_split() || text.digest == self.digest) {
            return Err(Breach("the reviser's text is no revision".into()));
        }
        self.waiting = Waiting::Nothing;
        self.findings.iter_mut().for_each(|finding| finding.question = None);
        if !self.is_split() {
            let worklist: Vec<String> = self.worklist().iter().map(|finding| finding.id.clone()).collect();
            for response in revision.responses.iter().filter(|response| worklist.contains(&response.finding))
            {
                self.take_response(response);
            }
        }
        if !relayed.is_empty() {
            // The seats hear the author first. The reviser can ask again after that.
            self.waiting = Waiting::Nothing;
            self.findings.iter_mut().for_each(|finding| finding.question = None);
            relayed.iter().filter(|_| text.is_none()).for_each(|id| self.contest(id));
        }
        if let Some(round) = self.rounds.iter_mut().rfind(|round| round.has_begun()) {
            round.revisions.push(revision.clone());
        }
        text.map_or(Ok(()), |text| self.take_text(text))
    }

    fn take_response(&mut self, response: &Response) {
        let Some(finding) = self.finding_mut(&response.finding) else { return };
        finding.remark(Speaker::Reviser, &response.note);
        match response.action {
            Handling::Taken => {}
            Handling::Question => {
                finding.question = Some(response.note.clone());
                self.waiting = Waiting::ForAuthor;
            }
            // A second rejection is a stalemate, which only the author can end.
            Handling::Rejected if finding.rejected_by_reviser => {}
            Handling::Rejected => {
                finding.rejected_by_reviser = true;
                self.contest(&response.finding);
            }
        }
    }

    /// Puts a finding back before the seats behind it, and then before a tie-breaker.
    fn contest(&mut self, id: &str) {
        let round = self.rounds_held();
        let Some(finding) = self.finding_mut(id) else { return };
        finding.contested_in = Some(round);
        let raisers: Vec<_> =
            finding.open_claims().filter(|claim| claim.rule.is_none()).map(|claim| claim.seat).collect();
        self.recalled.extend(raisers);
        self.recall_blockers(id);
    }

    pub(super) fn take_reply(&mut self, id: &str, text: &str) -> Result<(), Breach> {
        if self.standing() == Standing::Consensus {
            return Err(Breach("the debate has reached consensus, so nothing awaits a reply".into()));
        }
        if id == SPLIT && self.is_split() {
            self.contest_split(text);
        } else {
            self.answer_finding(id, text)?;
        }
        self.author_replied = true;
        Ok(())
    }

    fn contest_split(&mut self, text: &str) {
        self.split_replies.push(text.to_owned());
        self.recalled.extend(self.scope_flags().map(|(seat, _)| seat).collect::<Vec<_>>());
        let ruled: Vec<_> =
            self.findings.iter().filter(|it| it.calls_for_split).map(|it| it.id.clone()).collect();
        for id in ruled {
            self.finding_mut(&id).into_iter().for_each(|finding| finding.remark(Speaker::Author, text));
            self.contest(&id);
        }
    }

    fn answer_finding(&mut self, id: &str, text: &str) -> Result<(), Breach> {
        let mut awaiting: Vec<String> = self.worklist().iter().map(|finding| finding.id.clone()).collect();
        let in_the_way = awaiting.iter().any(|other| other == id);
        awaiting.extend(self.is_split().then(|| SPLIT.to_owned()));
        let Some(finding) =
            self.finding_mut(id).filter(|it| in_the_way || it.is_open() || it.question.is_some())
        else {
            let choices = if awaiting.is_empty() { "none".to_owned() } else { awaiting.join(", ") };
            return Err(Breach(format!("{id} is not an open finding; those that await a reply: {choices}")));
        };
        finding.remark(Speaker::Author, text);
        finding.claims.iter_mut().for_each(|claim| claim.carried = false);
        if finding.question.take().is_some() {
            finding.has_unheard_reply = true;
            self.waiting = Waiting::ForReviser;
        } else if in_the_way {
            self.contest(id);
        }
        Ok(())
    }
}
