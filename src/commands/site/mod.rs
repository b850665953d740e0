//! One run over a site: its pages captured and compared, and afterwards its record and its report.

mod base;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, anyhow, bail, ensure};
use tempfile::TempDir;

pub use self::base::purpose;
use super::config::Config;
use super::review::Request;
use crate::base::tree::merge_base;
use crate::base::trust::Untrusted;
use crate::base::{CONFIG_FILE, Digest, Repo, counted, inside_root, interrupt};
use crate::engine::local::prepare_local_folder;
use crate::engine::output::html::Rendered;
use crate::engine::{Command, Lock, Outcome, Record, delegation};
use crate::page::PageConfig;
use crate::page::address::{page_key, slug};
use crate::page::pack::{Bounds, Pack, SitePage};
use crate::page::review::{KIND, Session, name_of};
use crate::page::site::record::{FILE_PREFIX, Opening, PageReview, SiteReview};
use crate::page::site::{self, At, Checkouts, Explorer, Launch, RUN_FOLDER, Server, Sources};
use crate::page::views::{PageReport, Report};
use crate::reviewers::{ReviewerConfig, key_variables};

/// In the run's folder: its record, however far it has come.
const RUN_FILE: &str = "run.json";
/// Beside that while reviewers are awaited, so that the next command goes on with the same packs.
const OPEN_FILE: &str = "open";

pub struct Run<'a> {
    repo: &'a Repo,
    request: &'a Request,
    config: &'a PageConfig,
    notice: &'a (dyn Fn(&str) + Sync),
    site: site::Settings,
    withheld: Vec<String>,
    hidden: Vec<PathBuf>,
    folder: PathBuf,
    opening: Opening,
    /// The folder of each page's pack, or why it has none.
    pub packs: Vec<Result<PathBuf>>,
    pub is_resumed: bool,
    /// The folder of a dry run.
    _scratch: Option<TempDir>,
}

pub fn is_run(folder: &Path) -> bool {
    folder.join(RUN_FILE).is_file()
}

fn stored(config: &PageConfig, folder: &Path) -> Option<SiteReview> {
    let record = Record::<SiteReview>::open(&fs::read(folder.join(RUN_FILE)).ok()?).ok()?;
    config.policy.trusts_here(&record.key).then_some(record.state)
}

/// Named after the page, and told apart from any other of that name.
fn pack_folder(run: &Path, opening: &Opening, page: &str) -> PathBuf {
    let name = slug(page);
    let is_shared =
        name == OPEN_FILE || opening.pages.iter().any(|other| other != page && slug(other) == name);
    run.join(if is_shared { format!("{name}-{:.6}", Digest::of(page).short()) } else { name })
}

/// A pack that this very run made.
fn open_pack(repo: &Repo, config: &PageConfig, folder: &Path, run: &Opening) -> Result<Session> {
    let session = Session::open(repo, config, folder, Lock::None)?;
    let is_own =
        |it: &SitePage| it.run == run.terms() && folder.ends_with(pack_folder("".as_ref(), run, &it.path));
    ensure!(
        session.history.subject.site.as_ref().is_some_and(is_own),
        "{} is from another run; delete the folder around it, and review the site again",
        folder.display()
    );
    Ok(session)
}

impl<'a> Run<'a> {
    pub fn open(
        repo: &'a Repo,
        request: &'a Request,
        config: &'a PageConfig,
        reviewers: &ReviewerConfig,
        notice: &'a (dyn Fn(&str) + Sync),
    ) -> Result<Self> {
        let (site, usual) = match request.targets.first() {
            None => {
                let shard = request.shard.map(|(shard, shards)| format!("/shard-{shard}-of-{shards}"));
                (configured(repo, request, config)?, RUN_FOLDER.to_owned() + &shard.unwrap_or_default())
            }
            Some(folder) => {
                ensure!(
                    !is_run(folder.as_ref()),
                    "{folder} holds a run's packs; name the site, or one of the packs"
                );
                let folder = name_of(repo, folder.as_ref());
                let usual = format!("{RUN_FOLDER}-{}", slug(&folder));
                (site::Settings { folder: Some(folder), ..site::Settings::default() }, usual)
            }
        };
        prepare_local_folder(repo)?;
        let scratch = request.dry_run.then(tempfile::tempdir).transpose()?;
        let given = scratch.as_ref().map(|it| it.path().to_owned()).or(request.capture.out.clone());
        let capture = &request.capture;
        let flags = format!("{:?}", (&capture.context, &capture.hide, &capture.mask, capture.plan));
        let settings = site.digest(config);
        let mut run = Self {
            folder: given.unwrap_or_else(|| repo.root().join(usual)),
            opening: Opening {
                settings: if capture.alters_pages() {
                    Digest::of(format!("{settings}{flags}"))
                } else {
                    settings
                },
                shard: request.shard.unwrap_or((1, 1)),
                ..Opening::default()
            },
            withheld: key_variables(&reviewers.providers),
            hidden: Vec::new(),
            packs: Vec::new(),
            is_resumed: false,
            _scratch: scratch,
            repo,
            request,
            config,
            notice,
            site,
        };
        let (origin, base) = run.origin()?.unzip();
        run.opening.sources = run.present_sources()?;
        run.opening.purpose = purpose(repo, request, base.as_ref().and_then(|it| it.commit.as_deref()));
        run.opening.base = base;

        let earlier = stored(config, &run.folder).map(|it| it.opening).filter(|earlier| {
            let is_same_purpose = request.purpose.is_none() || earlier.purpose == run.opening.purpose;
            earlier.terms() == run.opening.terms() && is_same_purpose && run.folder.join(OPEN_FILE).exists()
        });
        if let Some(earlier) = earlier.filter(|_| !request.restart) {
            run.packs =
                earlier.own_pages().map(|page| Ok(pack_folder(&run.folder, &earlier, page))).collect();
            (run.opening, run.is_resumed) = (earlier, true);
        } else {
            if run.leaves_record() {
                site::record::recall(repo, config)?;
            }
            if run.leaves_record() && run.site.command.is_empty() {
                let ignored = site::ignored(repo)?.into_iter().filter(|it| !site::is_packages(it));
                run.hidden = ignored.map(|it| repo.root().join(it)).collect();
            }
            run.capture_all(origin)?;
        }
        Ok(run)
    }

    fn sources(&self) -> Sources {
        Sources::new(&self.site.source_patterns(), &self.config.records)
    }

    fn leaves_record(&self) -> bool {
        self.request.pages && self.repo.is_git()
    }

    fn present_sources(&self) -> Result<Digest> {
        match self.leaves_record() {
            true => self.sources().digest(self.repo, At::Disk),
            false => Ok(site::folder_stamp(
                &self.repo.root().join(self.site.folder.as_deref().unwrap_or_default()),
            )),
        }
    }

    fn is_confined(&self) -> bool {
        self.request.pages
            || (self.repo.is_git() && self.site.folder.as_ref().is_some_and(|it| Path::new(it).is_relative()))
    }

    fn launch(&self) -> Launch<'_> {
        Launch {
            root: self.repo.root(),
            hidden: &self.hidden,
            withheld: &self.withheld,
            timeout: self.request.capture.visit.timeout(),
        }
    }

    fn explore<T>(&self, server: &Server, work: impl FnOnce(Explorer) -> Result<T>) -> Result<T> {
        let (visit, site, config) = (&self.request.capture.visit, &self.site, self.config);
        work(Explorer {
            server,
            site,
            config,
            login: &visit.login(&server.target("/")?)?,
            timeout: visit.timeout(),
        })
    }

    fn capture(&self, server: &Server, page: &str, folder: &Path) -> Result<Pack> {
        let mut config = self.config.clone();
        config.page.contexts = self.site.contexts_of(page).cloned().or(config.page.contexts);
        self.request.capture.unsigned(
            self.repo,
            &config,
            &server.target(page)?,
            Some(folder),
            Bounds::DEFAULT,
            &|_| {},
        )
    }

    fn capture_all(&mut self, origin: Option<base::Origin>) -> Result<()> {
        let copy = match self.request.base.as_deref().filter(|_| self.request.pages) {
            Some(base) => {
                Checkouts::new(self.repo, &merge_base(self.repo, base)?, &self.site, self.launch())?
                    .change()?
            }
            None => None,
        };
        let root = copy.as_ref().map_or(self.repo.root(), TempDir::path);
        let start = |run: &Self| Server::start(&run.site, Launch { root, ..run.launch() }, run.is_confined());
        let server = start(self)?;
        let mut pages = self.explore(&server, |it| it.pages())?;
        // A change may add pages to the list. One that it takes off is reviewed for as long as it is there.
        let proposed =
            self.request.pages.then(|| Config::load(self.repo)).transpose()?.and_then(|it| it.site);
        let listed: Vec<_> = proposed.iter().flat_map(|site| site.listed()).collect();
        let unlisted: Vec<_> = self.site.listed().filter(|page| !listed.contains(page)).collect();
        self.opening.removed = self.explore(&server, |it| it.dead(&unlisted))?;
        pages.retain(|page| !self.opening.removed.contains(page));
        pages.extend(Vec::from_iter(listed.into_iter().filter(|page| !pages.contains(page))));
        self.opening.pages = pages;
        let (shard, shards) = self.opening.shard;
        let count = self.opening.own_pages().count();
        ensure!(count > 0, "shard {shard} of {shards} has no page; use no more shards than there are pages");

        self.clear()?;
        let mut packs = Vec::new();
        for (page, number) in self.opening.own_pages().zip(1..) {
            (self.notice)(&format!("capturing {} ({number} of {count})", crate::base::one_line(page)));
            match self.capture(&server, page, &pack_folder(&self.folder, &self.opening, page)) {
                Err(error) if interrupt::has_come() || error.is::<Untrusted>() => return Err(error),
                pack => packs.push((page.clone(), pack)),
            }
        }
        drop(server);
        let mut gone = match origin.map(|origin| self.compare_with(&origin, &mut packs)).transpose() {
            Err(error) if interrupt::has_come() || error.is::<Untrusted>() => return Err(error),
            Err(error) => {
                self.opening
                    .warnings
                    .push(format!("the base cannot be shown, so every tile is reviewed: {error:#}"));
                Vec::new()
            }
            Ok(pages) => pages.unwrap_or_default(),
        };
        gone.retain(|page| shard == 1 && self.opening.pages.iter().all(|it| page_key(it) != page_key(page)));
        let lost = if gone.is_empty() { Vec::new() } else { self.still_linked(&start(self)?, &gone)? };

        let run = self.opening.terms();
        let sign = |(page, pack): (String, Result<Pack>)| {
            let mut pack = pack.with_context(|| page.clone())?;
            pack.capture
                .iter_mut()
                .for_each(|it| it.site = Some(SitePage { path: page.clone(), run: run.clone() }));
            pack.save()?;
            Session::start(self.repo, self.config, &pack.folder).map(|()| pack.folder)
        };
        self.packs = packs.into_iter().map(sign).chain(lost.into_iter().map(Err)).collect();
        Ok(())
    }

    /// A page may be taken away, but not from under its links.
    fn still_linked(&mut self, server: &Server, gone: &[String]) -> Result<Vec<anyhow::Error>> {
        let named = gone.iter().take(10).cloned().collect::<Vec<_>>().join(", ");
        self.opening
            .warnings
            .push(format!("the base has {} that the site now lacks: {named}", counted(gone.len(), "page")));
        let dead = self.explore(server, |it| it.dead_links(&self.opening.pages, gone))?;
        self.opening.pages.extend(dead.keys().cloned());
        Ok(dead
            .into_iter()
            .map(|(page, from)| anyhow!("{page} is gone, and {from} still links to it"))
            .collect())
    }

    /// Takes away the last run's tickets, and the packs of pages that this one does not have.
    fn clear(&self) -> Result<()> {
        delegation::withdraw_in(self.repo.root(), &name_of(self.repo, &self.folder));
        let _ = fs::remove_file(self.folder.join(OPEN_FILE));
        let Some(SiteReview { opening, .. }) = stored(self.config, &self.folder) else { return Ok(()) };
        let present: Vec<_> =
            self.opening.pages.iter().map(|it| pack_folder(&self.folder, &self.opening, it)).collect();
        let mut earlier = opening.pages.iter().map(|page| pack_folder(&self.folder, &opening, page));
        earlier.try_for_each(|folder| if present.contains(&folder) { Ok(()) } else { Pack::delete(&folder) })
    }

    /// Writes the run's record and its report.
    pub fn conclude(self, mut report: Report) -> Result<Report> {
        let Self { repo, request, config, .. } = self;
        let mut review = SiteReview { opening: self.opening.clone(), pages: Vec::new() };
        for page in &report.pages {
            review.pages.extend(PageReview::of(&open_pack(repo, config, page.pack.as_ref(), &self.opening)?));
        }
        let is_current = self.present_sources()? == self.opening.sources;
        if !is_current {
            report.add_failure(&anyhow!(
                "the site's sources changed during its review; if its own command writes them, have git ignore those files"
            ));
        }
        report.warnings.clone_from(&self.opening.warnings);
        Record::<SiteReview>::write(&self.folder.join(RUN_FILE), &review.journal(), &config.policy)?;
        review.opening.warnings.clear();
        let is_whole = !report.has_errors() && report.pages.iter().all(|it| !it.verdict.needs_capture);
        let awaits = report.outcome == Outcome::Incomplete
            || delegation::is_posted_in(repo.root(), &name_of(repo, &self.folder));
        let marker = self.folder.join(OPEN_FILE);
        if is_whole && awaits {
            fs::write(marker, "")?
        } else {
            _ = fs::remove_file(marker)
        }

        let is_provable = request.before.as_ref().is_none_or(|it| !it.contains("://"));
        if self.leaves_record() && (request.capture.alters_pages() || !is_provable) {
            report
                .warnings
                .push("this run leaves no record, since its flags change what is shown or compared".into());
        } else if self.leaves_record()
            && is_current
            && report.outcome != Outcome::Incomplete
            && !report.has_errors()
        {
            let name = match self.opening.shard {
                (_, 1) => format!("{FILE_PREFIX}.json"),
                (shard, shards) => format!("{FILE_PREFIX}-{shard}-of-{shards}.json"),
            };
            let folder = repo.root().join(&config.records);
            Record::<SiteReview>::write(&folder.join(&name), &review.journal(), &config.policy.for_site())?;
            // The other shards' records stay, and those of earlier runs go.
            let is_sibling = |it: &str| {
                it == name
                    || (name.contains("-of-") && it.ends_with(&format!("-of-{}.json", self.opening.shard.1)))
            };
            let files =
                fs::read_dir(&folder)?.flatten().map(|file| file.file_name().to_string_lossy().into_owned());
            files
                .filter(|it| it.starts_with(FILE_PREFIX) && !is_sibling(it))
                .try_for_each(|it| fs::remove_file(folder.join(it)))?;
            report.record = Some(format!("{}/{name}", config.records));
        }
        report.go_on_with(self.command());
        report.write_html(repo, config, &self.folder.join("report.html"))?;
        Ok(report)
    }

    /// The command that names this same run.
    fn command(&self) -> Command {
        let (request, capture) = (self.request, &self.request.capture);
        let review = Command::on(KIND, "review");
        let review =
            request.targets.first().map_or(review.clone().with("--pages"), |folder| review.arg(folder));
        let spec = |it: &crate::page::Context| format!("{}:{}:{}", it.viewport, it.theme, it.state);
        let options = [
            ("--base", Vec::from_iter(request.base.clone())),
            (
                "--before",
                Vec::from_iter(request.before.as_deref().map(crate::base::secrets::address::mask_addresses)),
            ),
            ("--shard", Vec::from_iter(request.shard.map(|(shard, shards)| format!("{shard}/{shards}")))),
            ("--min-assurance", Vec::from_iter(request.min_assurance.map(|it| it.to_string()))),
            ("--out", Vec::from_iter(capture.out.as_ref().map(|it| it.to_string_lossy().into_owned()))),
            ("--plan", Vec::from_iter(capture.plan.as_ref().map(crate::base::word))),
            ("--context", capture.context.iter().map(spec).collect()),
            ("--hide", capture.hide.clone()),
            ("--mask", capture.mask.clone()),
        ];
        let pairs = options.iter().flat_map(|(flag, values)| values.iter().map(move |value| (flag, value)));
        pairs.fold(review, |command, (flag, value)| command.with(flag).arg(value))
    }
}

/// Refuses a site whose record would prove nothing.
fn configured(repo: &Repo, request: &Request, config: &PageConfig) -> Result<site::Settings> {
    let site = config.site.clone().with_context(|| match &request.base {
        Some(base) => {
            format!("{CONFIG_FILE} has no [site] at {base}; commit it there first, or leave out --base")
        }
        None => format!("{CONFIG_FILE} has no [site]; run `assize init --site`, or name a folder of HTML"),
    })?;
    site.needing_trust().into_iter().try_for_each(|setting| config.trust.require(Some(setting)))?;
    let folder = site.folder.as_deref().map(inside_root);
    ensure!(folder != Some(None), "site.folder must be inside the repository; give its path from the root");
    if repo.is_git() {
        let sources = Sources::new(&site.source_patterns(), &config.records);
        if let Some((link, target)) = sources.stray_link(repo) {
            bail!(
                "{link} is a link to {target}, whose changes would need no review; add that to site.sources"
            );
        }
        let mut files = repo.files().iter().filter(|path| sources.has(path));
        match folder.flatten().filter(|_| site.command.is_empty()) {
            Some(folder) => ensure!(
                files.any(|path| Path::new(path).starts_with(&folder)),
                "none of the site's sources is in {folder}; if it is built, set site.command to what builds it"
            ),
            None => ensure!(files.next().is_some(), "site.sources matches no file; correct it"),
        }
    }
    Ok(site)
}

/// The report of a stored run, as its packs now stand.
pub fn render(repo: &Repo, folder: &Path) -> Result<Rendered> {
    let (config, mut report) = (Config::load_pages(repo)?, Report::new());
    let SiteReview { opening, .. } = stored(&config, folder)
        .with_context(|| format!("{} is damaged; review the site again", folder.display()))?;
    for page in opening.own_pages() {
        let pack = pack_folder(folder, &opening, page);
        match open_pack(repo, &config, &pack, &opening) {
            Ok(session) => report.add(PageReport::of(repo, &pack, session.verdict()), Vec::new()),
            Err(error) => report.add_failure(&error),
        }
    }
    report.warnings = opening.warnings;
    let mut html = Vec::new();
    crate::page::views::html::write_run(repo, &config, &report, &mut html)?;
    Ok(Rendered {
        subject: dunce::canonicalize(folder)?,
        outcome: report.outcome,
        assurance: report.assurance,
        html: String::from_utf8(html)?,
    })
}
