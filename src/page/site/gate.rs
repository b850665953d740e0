//! Stops a change to the site's sources that lacks a review of those very sources.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;

use super::record::{FILE_PREFIX, Opening, SiteReview};
use super::{At, Settings, Sources};
use crate::base::tree::Scope;
use crate::base::{CONFIG_FILE, Digest, Repo, Tree, counted, file_name};
use crate::engine::gate::{Blocker, Exemption, Judgement, State, Verdict, default_base, left_to_ci};
use crate::engine::{Command, Record, Waiver};
use crate::page::PageConfig;
use crate::page::review::{KIND, waiver};

/// What the gate's JSON calls it.
pub const SUBJECT: &str = "site";

struct Judge<'a> {
    repo: &'a Repo,
    scope: &'a Scope,
    trusted: &'a PageConfig,
    site: &'a Settings,
    /// The commit that the change starts from, and its sources.
    start: String,
    was: Digest,
    waivers: HashMap<Digest, Waiver>,
}

/// Why a review does not clear the change.
type Objection = (State, String);

/// Adds the site to `verdict`, if the change touches it. `proposed` may list further pages, and take none away.
pub fn run(
    repo: &Repo,
    (scope, after): (&Scope, &Tree),
    trusted: &PageConfig,
    proposed: Option<&Settings>,
    verdict: &mut Verdict,
) -> Result<()> {
    let Some(site) = trusted.site.as_ref().filter(|_| repo.is_git()) else { return Ok(()) };
    let sources = Sources::new(&site.source_patterns(), &trusted.records);
    if *scope != Scope::All && !after.changed.iter().any(|path| sources.has(path)) {
        return Ok(());
    }
    let start = scope.start(repo)?;
    let at = match scope {
        Scope::Branch(_) => At::Revision("HEAD"),
        Scope::Staged => At::Index,
        Scope::WorkingTree | Scope::Since(_) | Scope::All => At::Disk,
    };
    let (was, now) = (sources.digest(repo, At::Revision(&start))?, sources.digest(repo, at)?);
    if was == now && *scope != Scope::All {
        return Ok(());
    }
    if let Some(reason) = left_to_ci(scope, after, &trusted.policy)? {
        verdict.exempt.push(Exemption { path: trusted.records.clone(), reason: reason.into() });
        return Ok(());
    }

    let files = |prefix: &str| -> Result<Vec<Vec<u8>>> {
        let named = after.below(&trusted.records).filter(|path| file_name(path).starts_with(prefix));
        named.filter_map(|path| after.read(path).transpose()).collect()
    };
    let statements: Vec<_> =
        files(waiver::FILE_PREFIX)?.iter().map(|it| String::from_utf8_lossy(it).into()).collect();
    let judge = Judge {
        repo,
        scope,
        trusted,
        site,
        start,
        was,
        waivers: waiver::granted(&statements, &trusted.policy),
    };
    let mut judgement = judge.decide(&files(FILE_PREFIX)?, &now, proposed);
    if *scope == Scope::Staged && !judgement.passes() {
        let mut on_disk = Verdict::new();
        let (_, disk) = Tree::around(repo, &Scope::WorkingTree)?;
        run(repo, (&Scope::WorkingTree, &disk), trusted, proposed, &mut on_disk)?;
        if on_disk.records.iter().any(Judgement::passes) {
            judgement.reason = "the working tree has passed review, and not all of it is staged".into();
            let (staged, reviewed) = (sources.list(repo, At::Index)?, sources.list(repo, At::Disk)?);
            let paths: BTreeSet<_> = staged.keys().chain(reviewed.keys()).collect();
            let unstaged = paths.into_iter().filter(|path| staged.get(*path) != reviewed.get(*path));
            let words: Vec<_> =
                unstaged.chain([&trusted.records]).map(|it| crate::base::shell_word(it)).collect();
            judgement.next = Some(Command::Shell(format!("git add -- {}", words.join(" "))));
        }
    }
    verdict.records.push(Judgement { subject: SUBJECT, ..judgement });
    Ok(())
}

impl Judge<'_> {
    fn decide(&self, files: &[Vec<u8>], now: &Digest, proposed: Option<&Settings>) -> Judgement {
        let path = &self.trusted.records;
        let stopped =
            |(state, reason): Objection| Judgement::new(path, state, reason).cleared_by(self.review());
        let records =
            files.iter().map(|file| Record::<SiteReview>::verify(file, &self.trusted.policy.for_site()));
        let mut records: Vec<_> = match records.collect() {
            Ok(records) => records,
            Err(error) => {
                return stopped((State::Invalid, format!("the site's record does not count: {error:#}")));
            }
        };
        let has_newer = records.iter().any(|it| it.state.opening.sources != self.was);
        records.retain(|it| it.state.opening.sources == *now);
        let Some(first) = records.first() else {
            return stopped(match has_newer {
                true => (State::Stale, "the site's sources have changed since its review".into()),
                false => (State::Unreviewed, "the site's sources have changed, and it has no review".into()),
            });
        };
        let reviews: Vec<_> = records.iter().map(|it| &it.state).collect();
        let listed: Vec<_> = proposed.iter().flat_map(|it| it.listed()).collect();
        let other_base = || {
            let base = reviews.iter().find(|it| !self.rests_on_start(&it.opening))?.opening.base.as_ref()?;
            Some((
                State::Unreviewed,
                format!("the site was compared with {}, which the change does not start from", base.name),
            ))
        };
        if let Some(objection) = self.objection(&reviews, &listed).or_else(other_base) {
            return Judgement { blockers: self.blockers(&reviews), ..stopped(objection) };
        }
        let pages = || reviews.iter().flat_map(|it| &it.pages);
        let (primary, waived) =
            (pages().map(|it| it.primary).sum(), pages().map(|it| it.findings.len()).sum());
        let mut reason = format!(
            "the site has {}, and {} needed a review",
            counted(pages().count(), "page"),
            counted(primary, "tile")
        );
        reason.extend((waived > 0).then(|| format!(", {} waived", counted(waived, "finding"))));
        Judgement {
            assurance: pages().map(|it| it.assurance).min(),
            key: Some(first.key.clone()),
            ..Judgement::new(path, if waived > 0 { State::Waived } else { State::Reviewed }, reason)
        }
    }

    fn blockers(&self, reviews: &[&SiteReview]) -> Vec<Blocker> {
        let mut blockers = Vec::new();
        for page in reviews.iter().flat_map(|it| &it.pages) {
            blockers.extend(page.findings.iter().filter(|it| !self.waivers.contains_key(&it.key)).map(
                |it| Blocker {
                    priority: it.severity.priority(),
                    name: page.path.clone(),
                    message: it.observation.clone(),
                    place: None,
                },
            ));
        }
        blockers.sort_by_key(|it| it.priority);
        blockers
    }

    /// To these reviews of the same sources, taken together.
    fn objection(&self, reviews: &[&SiteReview], listed: &[String]) -> Option<Objection> {
        let policy = &self.trusted.policy;
        let pages = || reviews.iter().flat_map(|it| &it.pages);
        let findings = pages().flat_map(|page| page.findings.iter().map(move |it| (&page.path, it)));
        if let Some((page, defect)) = findings.into_iter().find(|(_, it)| !self.waivers.contains_key(&it.key))
        {
            return Some((
                State::Blocked,
                format!("the site's review found a defect on {page}: {}", defect.observation),
            ));
        }
        if let Some(model) =
            pages().flat_map(|it| it.reviewers.values()).find_map(|it| policy.tile_models.objection(it))
        {
            return Some((State::Invalid, model));
        }
        if reviews.iter().any(|it| it.opening.settings != self.site.digest(self.trusted)) {
            let revision = self.scope.revision();
            let reason =
                format!("the site was reviewed under other settings than {CONFIG_FILE} has at {revision}");
            return Some((State::Unreviewed, reason));
        }
        if let Some(page) = pages().find(|it| it.assurance < policy.min_assurance) {
            let reason = format!(
                "the review of {} has the assurance `{}`, and policy asks for `{}`",
                page.path, page.assurance, policy.min_assurance
            );
            return Some((State::Unreviewed, reason));
        }
        let done: BTreeSet<_> = pages().filter(|it| it.missing.is_empty()).map(|it| &it.path).collect();
        let is_kept = |page: &String| reviews.iter().all(|it| !it.opening.removed.contains(page));
        let kept: Vec<_> = self.site.listed().filter(is_kept).collect();
        let mut wanted = reviews.iter().flat_map(|it| &it.opening.pages).chain(listed).chain(&kept);
        let page = wanted.find(|page| !done.contains(page))?;
        Some((State::InProgress, format!("the site's review has not covered {page}")))
    }

    /// Whether all that differs from the start of the change was before a reviewer.
    fn rests_on_start(&self, opening: &Opening) -> bool {
        // The settings that name a deployed site are the trusted ones.
        let Some((base, sources)) = opening.base.as_ref().and_then(|it| Some((it, it.sources.as_ref()?)))
        else {
            return true;
        };
        // A site that was compared with itself has shown a reviewer nothing.
        if *sources == self.was || *sources == opening.sources {
            return *sources != opening.sources;
        }
        if !matches!(self.scope, Scope::Branch(_)) {
            let is_ancestor =
                |it| self.repo.git(["merge-base", "--is-ancestor", "--end-of-options", it, &self.start]);
            return base.commit.as_deref().is_some_and(|commit| is_ancestor(commit).is_ok());
        }
        // Each commit of the branch may have been reviewed against the one before.
        let file = format!("{}/{FILE_PREFIX}.json", self.trusted.records);
        let commits =
            self.repo.git(["rev-list", &format!("{}..HEAD", self.start), "--", &file]).unwrap_or_default();
        let mut wanted = sources.clone();
        for bytes in commits.lines().filter_map(|commit| self.repo.file_at(commit, &file)) {
            let Ok(Record { state, .. }) =
                Record::<SiteReview>::verify(&bytes, &self.trusted.policy.for_site())
            else {
                continue;
            };
            if state.opening.sources == wanted && self.objection(&[&state], &[]).is_none() {
                match state.opening.base.and_then(|it| it.sources).filter(|it| *it != self.was) {
                    Some(earlier) => wanted = earlier,
                    None => return true,
                }
            }
        }
        false
    }

    /// Against the default branch where that will do, since CI will ask for that.
    fn review(&self) -> Command {
        let review = Command::on(KIND, "review").with("--pages");
        let base = match self.scope {
            Scope::All => return review,
            Scope::Branch(base) => base,
            _ => default_base(self.repo).unwrap_or(&self.start),
        };
        review.with("--base").arg(base)
    }
}
