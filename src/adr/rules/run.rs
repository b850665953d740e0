//! Runs the rules over ADRs, and over the code that cites them.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;
use std::panic::resume_unwind;
use std::thread;

use anyhow::Result;
use rayon::prelude::*;

use super::context::{Changes, Context, Kept};
use super::exemptions::{self, Exemptions};
use super::prose::Prose;
use super::ranking::{Raised, Ranked, Standing, idle_overrides, is_put_away, number_lines, rank};
use super::repository::stale_citation;
use super::rule::{Hit, Rule};
use super::settings::Level;
use super::{Diagnostic, Settings, structure};
use crate::adr::{self, Collection, Document, Status};
use crate::base::{CONFIG_FILE, Repo, appendix, folder_of};

/// The fewest ADRs that show a custom, and the most that are read for it.
const SAMPLE: Range<usize> = 8..100;
const CUSTOM: usize = 3;

/// Which ADRs to check, and how hard.
#[derive(Debug, Default, Clone, Copy)]
pub struct Scope<'a> {
    /// ADRs outside the usual collection, or a part of it. `None` is all of it.
    pub only: Option<&'a Collection>,
    /// The branch that this one will be merged into.
    pub base: Option<&'a str>,
    /// Holds settled history to the standard of a proposal.
    pub strict: bool,
    /// Only these rules, with all that they find. Empty for every rule.
    pub rules: &'a [&'static Rule],
}

#[derive(Debug, Default)]
pub struct Checked {
    /// In the order of their paths and lines.
    pub diagnostics: Vec<Diagnostic>,
    /// The text of each file that has a finding and is no ADR.
    pub code: BTreeMap<String, String>,
    /// How many ADRs were spared the rules that are silent on history.
    pub settled: usize,
}

/// Whether anyone will see what a rule finds in an ADR.
type Wanted<'a> = &'a (dyn Fn(&Rule, &Document) -> bool + Sync);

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
    let examine = |docs: &[Document]| examine(&context, settings, docs, &|_, _| true).pop();
    let known = examine(&before).map(|raised| (raised, Standing::Untouched));
    examine(subjects)
        .map(|raised| rank(settings, doc, raised, Standing::UnderReview, known, false).findings)
        .unwrap_or_default()
}

/// The findings on the ADRs in scope and, if that is all of them, on the code.
pub fn check(repo: &Repo, settings: &Settings, collection: &Collection, scope: Scope) -> Result<Checked> {
    let subjects = scope.only.unwrap_or(collection);
    let changes = Changes::of(repo, &subjects.adrs, scope.base)?;
    let named = scope.only.map_or(&[][..], |only| &only.adrs);
    let neighbours = neighbours(repo, collection, named);
    let new_on_base = changes.new_on_base()?;
    let is_proposed = |doc: &Document| doc.status() == Some(Status::Proposed);
    let is_survey = scope.only.is_none() && scope.base.is_none() && !scope.strict;
    let is_quiet = !scope.strict && scope.rules.is_empty();
    let is_asked = |name: &str| scope.rules.is_empty() || scope.rules.iter().any(|rule| rule.name == name);
    let in_full = |rule: &Rule, _: &Document| is_asked(rule.name);
    // Nearly every ADR that is past proposed is settled, so the rules need not wait for git to confirm it.
    let seems_settled = |doc: &Document| is_quiet && !is_proposed(doc);
    let as_it_seems = |rule: &Rule, doc: &Document| {
        is_asked(rule.name) && (!seems_settled(doc) || rule.speaks_on_history(is_put_away(doc)))
    };
    let (context, mut raised, unchanged, recent) = thread::scope(|threads| {
        // Waiting for git on a thread of the pool would leave a core idle.
        let unchanged = threads.spawn(|| changes.unchanged());
        let recent = threads
            .spawn(|| (is_survey && subjects.adrs.iter().any(is_proposed)).then(|| changes.recent())?);
        let context = Context::new(repo, collection, named.iter().chain(&neighbours), &new_on_base);
        let raised = examine(&context, settings, &subjects.adrs, &as_it_seems);
        (context, raised, unchanged.join(), recent.join())
    });
    let unchanged = unchanged.unwrap_or_else(|panic| resume_unwind(panic))?;
    let recent = recent.unwrap_or_else(|panic| resume_unwind(panic));
    let is_changed = |path: &str| unchanged.as_ref().is_some_and(|files| !files.contains_key(path));
    // A new name can break a rule too.
    let history = |path: &str| match unchanged.as_ref().and_then(|files| files.get(path)) {
        Some(Kept::Renamed) => Standing::Settled,
        _ if scope.base.is_none() || scope.strict => Standing::Settled,
        _ => Standing::Untouched,
    };
    let proposal = |path: &str| match (&recent, unchanged.as_ref().and_then(|files| files.get(path))) {
        (Some(recent), Some(Kept::InPlace)) if recent.contains_key(path) => Standing::Waiting,
        (Some(_), Some(Kept::InPlace)) => Standing::Settled,
        _ => Standing::Open,
    };
    let standing = |doc: &Document| match () {
        () if scope.strict => Standing::Open,
        () if is_proposed(doc) && scope.base.is_none() => proposal(&doc.path),
        () if !is_changed(&doc.path) => history(&doc.path),
        // Nobody should have to complete an ADR before rejecting it.
        () if doc.is_retired() => Standing::Settled,
        () => Standing::Open,
    };
    let is_misjudged = |doc: &Document| seems_settled(doc) && is_changed(&doc.path);
    let (places, changed): (Vec<_>, Vec<_>) =
        raised.iter_mut().zip(&subjects.adrs).filter(|(_, doc)| is_misjudged(doc)).unzip();
    for (place, whole) in places.into_iter().zip(examine(&context, settings, changed, &in_full)) {
        *place = whole;
    }
    let mut settled = 0;
    let may_amend = |doc: &&Document| !scope.strict && is_changed(&doc.path) && !is_proposed(doc);
    let before = changes.amended(subjects.adrs.iter().filter(may_amend));
    let mut known: HashMap<_, _> =
        before.iter().map(|it| &it.path).zip(examine(&context, settings, &before, &in_full)).collect();
    let mut all = Ranked::default();
    all.findings.reserve(raised.iter().map(|raised| raised.hits.len()).sum());
    let uncustomary = LazyCell::new(|| uncustomary(&context, settings, &collection.adrs));
    for (mut raised, doc) in raised.into_iter().zip(&subjects.adrs) {
        let known = known.remove(&doc.path).map(|raised| (raised, history(&doc.path)));
        let standing = if known.is_some() { Standing::Open } else { standing(doc) };
        // What `HEAD` itself brings, as a pull request's merge commit does, is held to every rule that blocks.
        if standing == Standing::Waiting
            && recent.as_ref().is_some_and(|it| it.get(&doc.path) == Some(&false))
        {
            for (rule, hit) in &mut raised.hits {
                let is_set = settings.level(rule.name, &doc.path).is_some();
                hit.is_advice |= hit.is_idle_later || (uncustomary.contains(rule.name) && !is_set);
            }
        }
        settled += usize::from(is_quiet && matches!(standing, Standing::Settled | Standing::Untouched));
        let ranked = rank(settings, doc, raised, standing, known, is_quiet);
        all.findings.extend(ranked.findings);
        all.overridden.extend(ranked.overridden);
    }
    for (path, why) in &subjects.unreadable {
        let hit = Hit::omission(why.to_string());
        let standing = if is_changed(path) { Standing::Open } else { history(path) };
        all.add(settings, &structure::UNREADABLE, path, hit, standing);
    }
    let mut code = BTreeMap::new();
    if scope.only.is_none() && !collection.adrs.is_empty() {
        code = check_code(&context, settings, &mut all, is_asked(stale_citation::RULE.name));
        for hit in idle_overrides(settings, &all.overridden) {
            all.add(settings, &exemptions::RULE, CONFIG_FILE, hit, Standing::Open);
        }
    }
    // No rule has passed a file that could not be read.
    all.findings.retain(|it| is_asked(it.rule) || it.rule == structure::UNREADABLE.name);
    // Sorting would take as much memory again, and usually the ADRs have given the order.
    if !all.findings.is_sorted_by(|a, b| a.path <= b.path) {
        all.findings.sort_by(|a, b| a.path.cmp(&b.path));
    }
    Ok(Checked { diagnostics: all.findings, code, settled })
}

/// The rules on the template that several of the latest ADRs break, so that the team cannot be holding to them.
fn uncustomary(context: &Context, settings: &Settings, adrs: &[Document]) -> HashSet<&'static str> {
    let on_template = |rule: &Rule| rule.reads_text_alone() && !rule.speaks_on_history(false);
    let sample = examine(context, settings, adrs.iter().rev().take(SAMPLE.end), &|rule, _| on_template(rule));
    let breaks =
        |rule: &Rule, it: &Raised| it.hits.iter().any(|(by, hit)| by.name == rule.name && !hit.is_advice);
    let is_usual = |rule: &Rule| sample.iter().filter(|it| breaks(rule, it)).count() >= CUSTOM;
    let broken =
        super::all().filter(|rule| sample.len() >= SAMPLE.start && on_template(rule) && is_usual(rule));
    broken.map(|rule| rule.name).collect()
}

/// Adds the findings in code, and returns the files that have any.
fn check_code(
    context: &Context,
    settings: &Settings,
    all: &mut Ranked,
    is_asked: bool,
) -> BTreeMap<String, String> {
    let rule = &stale_citation::RULE;
    let mut code = BTreeMap::new();
    if settings.overrides.is_empty() && !(is_asked && settings.priority(rule, "").is_some()) {
        return code;
    }
    for (path, text, hits) in stale_citation::in_code(context) {
        let first = all.findings.len();
        hits.into_iter().for_each(|hit| all.add(settings, rule, path, hit, Standing::Open));
        number_lines(&text, all.findings.get_mut(first..).unwrap_or_default());
        code.insert(path.to_owned(), text);
    }
    code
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

fn examine<'a>(
    context: &Context,
    settings: &Settings,
    subjects: impl IntoIterator<Item = &'a Document>,
    is_wanted: Wanted,
) -> Vec<Raised> {
    let subjects = Vec::from_iter(subjects);
    let Some((first, rest)) = subjects.split_first() else { return Vec::new() };
    let mut raised = vec![raise(context, settings, first, is_wanted, true)];
    raised.par_extend(rest.par_iter().map(|doc| raise(context, settings, doc, is_wanted, false)));
    let conditions =
        raised.iter().flat_map(|raised| &raised.hits).filter_map(|(_, hit)| hit.condition.as_ref());
    let present = context.symbols_in_code(&conditions.map(|condition| condition.symbol.as_str()).collect());
    let holds =
        |hit: &Hit| hit.condition.as_ref().is_none_or(|c| present.contains(&c.symbol) == c.is_present);
    raised.iter_mut().for_each(|raised| raised.hits.retain(|(_, hit)| holds(hit)));
    raised
}

fn raise(
    context: &Context,
    settings: &Settings,
    doc: &Document,
    is_wanted: Wanted,
    is_first: bool,
) -> Raised {
    let adr = Prose::new(doc);
    let (own, included) = appendix::split(&doc.text);
    let own = (!included.is_empty()).then(|| Document::parse_own(&doc.path, own));
    let own = own.as_ref().map(Prose::new);
    let exemptions = Exemptions::of(own.as_ref().unwrap_or(&adr));
    // A rule that nobody will hear still runs to learn whether an exemption from it is needed.
    let runs = |rule: &&Rule| match settings.level(rule.name, &doc.path) {
        Some((Level::Off, None)) => false,
        Some((_, Some(_))) => true,
        _ => is_wanted(rule, doc) || exemptions.names(rule.name),
    };
    let running: Vec<_> = super::all().filter(runs).collect();
    let run = |adr: &Prose| hits(context, &running, adr, is_first);
    let hits = own.as_ref().map_or_else(|| run(&adr), |own| super::included::hits(&adr, own, run));
    Raised { hits, exemptions }
}

fn hits(
    context: &Context,
    rules: &[&'static Rule],
    adr: &Prose,
    is_first: bool,
) -> Vec<(&'static Rule, Hit)> {
    let run = |rule: &'static Rule| (rule.check)(adr, context).into_iter().map(move |hit| (rule, hit));
    // A rule compiles its cues on first use. Threads that all began with the same rule would wait for each other.
    let mut hits: Vec<_> = if is_first {
        rules.par_iter().copied().with_max_len(1).flat_map_iter(run).collect()
    } else {
        rules.iter().copied().flat_map(run).collect()
    };
    hits.shrink_to_fit();
    hits
}
