//! Runs the rules over ADRs, and ranks what they find.

use std::collections::{HashMap, HashSet};
use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use super::context::{Changes, Context, Kept};
use super::exemptions::{self, Exemptions};
use super::prose::Prose;
use super::rule::{Hit, Rule};
use super::settings::Level;
use super::{Diagnostic, Settings, structure};
use crate::adr::{self, Collection, Document, Seat, Status};
use crate::base::{CONFIG_FILE, Repo, appendix, folder_of};
use crate::engine::Priority;

/// The most findings that one rule reports for one ADR.
const MOST_PER_RULE: usize = 50;

/// Which ADRs to check, and how hard.
#[derive(Debug, Default, Clone, Copy)]
pub struct Scope<'a> {
    /// ADRs outside the usual collection, or a part of it. `None` is all of it.
    pub only: Option<&'a Collection>,
    /// The branch that this one will be merged into.
    pub base: Option<&'a str>,
    /// Holds settled history to the standard of a proposal.
    pub strict: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Standing {
    /// No part of the change under judgement.
    Untouched,
    Settled,
    Open,
    UnderReview,
}

/// What the rules found in an ADR, and what the ADR asks to be excused from.
struct Raised {
    hits: Vec<(&'static Rule, Hit)>,
    exemptions: Exemptions,
}

/// An ADR's findings, and the overrides that applied, each as its index and a rule.
#[derive(Default)]
struct Ranked {
    findings: Vec<Diagnostic>,
    overridden: Vec<(usize, &'static str)>,
}

/// All rules on an ADR under review. `doc` stands in for the collection's ADR of the same path. If it `amends` a text,
/// what the rules find there too is advice.
pub fn first_pass(
    repo: &Repo,
    settings: &Settings,
    collection: &Collection,
    doc: &Document,
    amends: Option<&str>,
) -> Vec<Diagnostic> {
    let subjects = std::slice::from_ref(doc);
    let neighbours = neighbours(repo, collection, subjects);
    let context = Context::new(repo, collection, subjects.iter().chain(&neighbours), &[]);
    let before = Vec::from_iter(amends.map(|text| Document::parse(&doc.path, text)));
    let known = examine(&context, settings, &before).pop().map(|raised| (raised, Standing::Untouched));
    let raised = examine(&context, settings, subjects).pop();
    raised
        .map(|raised| rank(settings, doc, raised, Standing::UnderReview, known).findings)
        .unwrap_or_default()
}

/// The findings on the ADRs in scope, in the order of their paths and lines.
pub fn check(
    repo: &Repo,
    settings: &Settings,
    collection: &Collection,
    scope: Scope,
) -> Result<Vec<Diagnostic>> {
    let subjects = scope.only.unwrap_or(collection);
    let changes = Changes::of(repo, &subjects.adrs, scope.base)?;
    let named = scope.only.map_or(&[][..], |only| &only.adrs);
    let neighbours = neighbours(repo, collection, named);
    let new_on_base = changes.new_on_base()?;
    let context = Context::new(repo, collection, named.iter().chain(&neighbours), &new_on_base);
    let (raised, unchanged) = thread::scope(|threads| {
        // Waiting for git on a thread of the pool would leave a core idle.
        let unchanged = threads.spawn(|| changes.unchanged());
        (examine(&context, settings, &subjects.adrs), unchanged.join())
    });
    let unchanged = unchanged.unwrap_or_else(|panic| resume_unwind(panic))?;
    let is_changed = |path: &str| unchanged.as_ref().is_some_and(|files| !files.contains_key(path));
    // A new name can break a rule too.
    let history = |path: &str| match unchanged.as_ref().and_then(|files| files.get(path)) {
        Some(Kept::Renamed) => Standing::Settled,
        _ if scope.base.is_none() || scope.strict => Standing::Settled,
        _ => Standing::Untouched,
    };
    let may_amend =
        |doc: &&Document| !scope.strict && is_changed(&doc.path) && doc.status() != Some(Status::Proposed);
    let before = changes.amended(subjects.adrs.iter().filter(may_amend));
    let mut known: HashMap<_, _> =
        before.iter().map(|it| &it.path).zip(examine(&context, settings, &before)).collect();
    let standing = |doc: &Document, is_amendment: bool| match doc.status() {
        _ if scope.strict || is_amendment => Standing::Open,
        Some(Status::Proposed) if scope.base.is_none() => Standing::Open,
        _ if !is_changed(&doc.path) => history(&doc.path),
        // Nobody should have to complete an ADR before rejecting it.
        _ if doc.is_retired() => Standing::Settled,
        _ => Standing::Open,
    };
    let mut all = Ranked::default();
    all.findings.reserve(raised.iter().map(|raised| raised.hits.len()).sum());
    for (raised, doc) in raised.into_iter().zip(&subjects.adrs) {
        let known = known.remove(&doc.path).map(|raised| (raised, history(&doc.path)));
        let ranked = rank(settings, doc, raised, standing(doc, known.is_some()), known);
        all.findings.extend(ranked.findings);
        all.overridden.extend(ranked.overridden);
    }
    for (path, why) in &subjects.unreadable {
        let hit = Hit::omission(why.to_string());
        let standing = if is_changed(path) { Standing::Open } else { history(path) };
        all.add(settings, &structure::UNREADABLE, path, hit, standing);
    }
    if scope.only.is_none() && !collection.adrs.is_empty() {
        for hit in idle_overrides(settings, &all.overridden) {
            all.add(settings, &exemptions::RULE, CONFIG_FILE, hit, Standing::Open);
        }
    }
    // Sorting would take as much memory again, and usually the ADRs have given the order.
    if !all.findings.is_sorted_by(|a, b| a.path <= b.path) {
        all.findings.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(all.findings)
}

/// The other ADRs in the folders of `named` that the collection does not cover, which `named` may cite.
fn neighbours(repo: &Repo, collection: &Collection, named: &[Document]) -> Vec<Document> {
    let mut folders: HashSet<_> = named.iter().map(|doc| folder_of(&doc.path)).collect();
    if !folders.is_empty() {
        collection.adrs.iter().for_each(|doc| _ = folders.remove(folder_of(&doc.path)));
    }
    if folders.is_empty() {
        return Vec::new();
    }
    let paths: Vec<_> = folders.iter().map(|folder| repo.root().join(folder)).collect();
    let mut found = Collection::load(repo, &adr::Settings::default(), &paths).unwrap_or_default().adrs;
    let named: HashSet<_> = named.iter().map(|doc| &doc.path).collect();
    found.retain(|doc| folders.contains(folder_of(&doc.path)) && !named.contains(&doc.path));
    found
}

fn examine(context: &Context, settings: &Settings, subjects: &[Document]) -> Vec<Raised> {
    let Some((first, rest)) = subjects.split_first() else { return Vec::new() };
    let mut raised = vec![raise(context, settings, first, true)];
    raised.par_extend(rest.par_iter().map(|doc| raise(context, settings, doc, false)));
    let conditions =
        raised.iter().flat_map(|raised| &raised.hits).filter_map(|(_, hit)| hit.condition.as_ref());
    let present = context.symbols_in_code(&conditions.map(|condition| condition.symbol.as_str()).collect());
    let holds =
        |hit: &Hit| hit.condition.as_ref().is_none_or(|c| present.contains(&c.symbol) == c.is_present);
    raised.iter_mut().for_each(|raised| raised.hits.retain(|(_, hit)| holds(hit)));
    raised
}

fn raise(context: &Context, settings: &Settings, doc: &Document, is_first: bool) -> Raised {
    let adr = Prose::new(doc);
    let (own, included) = appendix::split(&doc.text);
    if included.is_empty() {
        return Raised { hits: hits(context, settings, &adr, is_first), exemptions: Exemptions::of(&adr) };
    }
    let own = Document::parse_own(&doc.path, own);
    let own = Prose::new(&own);
    let hits = super::included::hits(&adr, &own, |adr| hits(context, settings, adr, is_first));
    Raised { hits, exemptions: Exemptions::of(&own) }
}

fn hits(context: &Context, settings: &Settings, adr: &Prose, is_first: bool) -> Vec<(&'static Rule, Hit)> {
    let doc = adr.doc;
    // A rule that an override turns off still runs, to learn whether the override is needed.
    let running =
        super::all().filter(|rule| settings.level(rule.name, &doc.path) != Some((Level::Off, None)));
    let run = |rule: &'static Rule| (rule.check)(adr, context).into_iter().map(move |hit| (rule, hit));
    // A rule compiles its cues on first use. Threads that all began with the same rule would wait for each other.
    let mut hits: Vec<_> = if is_first {
        Vec::from_iter(running).into_par_iter().with_max_len(1).flat_map_iter(run).collect()
    } else {
        running.flat_map(run).collect()
    };
    hits.shrink_to_fit();
    hits
}

/// `known` is what was raised on the text that `doc` amends, and how that stands.
fn rank(
    settings: &Settings,
    doc: &Document,
    raised: Raised,
    standing: Standing,
    known: Option<(Raised, Standing)>,
) -> Ranked {
    let (mut known, history) =
        known.map_or((Vec::new(), standing), |(raised, history)| (raised.hits, history));
    let Raised { hits, mut exemptions } = raised;
    let mut ranked = Ranked { findings: Vec::with_capacity(hits.len()), ..Ranked::default() };
    for (rule, hit) in hits {
        let same = known.iter().position(|(old, was)| {
            (old.name, &was.message, was.is_advice) == (rule.name, &hit.message, hit.is_advice)
        });
        let standing = same.map(|at| known.swap_remove(at)).map_or(standing, |_| history);
        let Some(reason) = exemptions.silence(rule.name, &hit) else {
            ranked.add(settings, rule, &doc.path, hit, standing);
            continue;
        };
        // The author wrote the exemption, so the reviewers get to see it.
        let is_serious = ranked.priority(settings, rule, &doc.path, &hit).is_some_and(Priority::is_serious);
        if standing == Standing::UnderReview && is_serious {
            let message = format!("{} (silenced in the record: {reason})", hit.message).into();
            ranked.add(settings, rule, &doc.path, Hit { message, ..hit }.advice(), standing);
        }
    }
    for hit in exemptions.unused() {
        ranked.add(settings, &exemptions::RULE, &doc.path, hit, standing);
    }
    keep_the_worst(&mut ranked.findings);
    number_lines(&doc.text, &mut ranked.findings);
    ranked
}

impl Ranked {
    /// The priority of a hit on an open ADR, or `None` if its rule is off.
    fn priority(&mut self, settings: &Settings, rule: &Rule, path: &str, hit: &Hit) -> Option<Priority> {
        let (level, by) = settings.level(rule.name, path).unwrap_or((Level::At(rule.priority), None));
        self.overridden.extend(by.map(|index| (index, rule.name)));
        match level {
            Level::Off => None,
            Level::At(_) if hit.is_advice => Some(Priority::P2),
            Level::At(priority) => Some(priority),
        }
    }

    fn add(&mut self, settings: &Settings, rule: &Rule, path: &str, hit: Hit, standing: Standing) {
        let Some(priority) = self.priority(settings, rule, path, &hit) else { return };
        let is_history = match standing {
            // A credential leaks for as long as it stays.
            Standing::Untouched => !(rule.blocks_history && rule.seat == Seat::Security),
            Standing::Settled => !rule.blocks_history,
            Standing::Open | Standing::UnderReview => false,
        };
        self.findings.push(Diagnostic {
            rule: rule.name,
            seat: rule.seat,
            priority: if is_history { Priority::P2 } else { priority },
            path: path.to_owned(),
            span: hit.span,
            line: 1,
            message: hit.message,
            fix: hit.fix.unwrap_or(rule.fix.into()),
        });
    }
}

fn keep_the_worst(findings: &mut Vec<Diagnostic>) {
    if findings.len() > MOST_PER_RULE {
        findings.sort_by_key(|finding| (finding.rule, finding.priority));
        let of_one_rule = findings.chunk_by(|a, b| a.rule == b.rule);
        *findings = of_one_rule.flat_map(|findings| findings.iter().take(MOST_PER_RULE)).cloned().collect();
    }
}

fn number_lines(text: &str, findings: &mut [Diagnostic]) {
    findings.sort_by_key(|finding| (finding.span.start, finding.priority));
    let (mut offset, mut line) = (0, 1);
    for finding in findings {
        let passed = text.as_bytes().get(offset..finding.span.start).unwrap_or_default();
        line += memchr::memchr_iter(b'\n', passed).count();
        (offset, finding.line) = (finding.span.start, line);
    }
}

fn idle_overrides(settings: &Settings, applied: &[(usize, &str)]) -> Vec<Hit> {
    let applied: HashSet<_> = applied.iter().copied().collect();
    let mut hits = Vec::new();
    for (index, entry) in settings.overrides.iter().enumerate() {
        for (rule, level) in &entry.levels {
            // A raised level is a standard to keep, and no exemption.
            let is_exemption = match level {
                Level::Off => true,
                Level::At(priority) => super::named(&rule.0).is_some_and(|rule| *priority > rule.priority),
            };
            if is_exemption && !applied.contains(&(index, rule.0.as_str())) {
                let paths = entry.paths.written.join(", ");
                hits.push(Hit::omission(format!(
                    "the override of `{}` for {paths} matches no finding",
                    rule.0
                )));
            }
        }
    }
    hits
}
