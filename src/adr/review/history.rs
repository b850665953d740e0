//! The committed versions of ADRs and their evidence, on every line of history that leads here.

use std::collections::{BTreeSet, HashSet};
use std::process::Stdio;
use std::rc::Rc;

use anyhow::{Context as _, Result, ensure};

use crate::adr::AdrConfig;
use crate::base::tree::Objects;
use crate::base::{CONFIG_FILE, Repo};

/// With more paths than this, git is asked about the whole tree, to keep its command line short.
const MOST_PATHS: usize = 100;

/// A file as one commit wrote it.
#[derive(Debug, Clone)]
pub struct Version {
    pub commit: String,
    pub path: String,
    pub renamed_from: Option<String>,
    blob: String,
}

pub struct History {
    repo: Repo,
    objects: Option<Rc<Objects>>,
    tips: Vec<String>,
    /// The files and folders whose versions are listed.
    listed: Vec<String>,
    versions: Vec<Version>,
    /// Wherever any version of the configuration has kept evidence.
    log_folders: BTreeSet<String>,
}

impl History {
    /// With nothing listed yet. `objects` spares a process, where one is running.
    pub fn new(repo: &Repo, objects: Option<Rc<Objects>>) -> Result<Self> {
        Ok(Self {
            repo: Repo::around(repo.root())?,
            objects: repo.is_git().then(|| objects.map_or_else(|| Objects::open(repo), Ok)).transpose()?,
            tips: vec!["HEAD".into(), "MERGE_HEAD".into()],
            listed: Vec::new(),
            versions: Vec::new(),
            log_folders: BTreeSet::new(),
        })
    }

    /// Lists what leads to `HEAD`, to a branch being merged and to `base`, around these ADRs.
    pub fn load(self, base: Option<&str>, log_folders: &[&str], adrs: &[&str]) -> Result<Self> {
        let default = super::Settings::default().log_folder;
        let log_folders: BTreeSet<_> =
            log_folders.iter().chain([&default.as_str()]).map(ToString::to_string).collect();
        let folders = adrs.iter().map(|path| path.rsplit_once('/').map_or(*path, |(folder, _)| folder));
        let listed = folders.chain([CONFIG_FILE]).map(str::to_owned).chain(log_folders.iter().cloned());
        let listed = listed.collect::<BTreeSet<_>>().into_iter().collect();
        let mut history = Self { listed, log_folders, ..self };
        history.tips.extend(base.map(str::to_owned));
        history.versions = history.walk(&history.tips, &history.listed)?;
        let configured = history.configurations(&history.versions);
        let mut former: Vec<_> =
            configured.iter().map(|it| it.review.log_folder.as_str().to_owned()).collect();
        former.retain(|folder| history.log_folders.insert(folder.clone()));
        let more = history.walk(&history.tips, &former)?;
        history.versions.extend(more);
        Ok(history)
    }

    pub fn read(&self, version: &Version) -> Option<Vec<u8>> {
        self.objects.as_ref()?.read(&version.blob).ok()?
    }

    /// Each distinct version of the files in the log folders.
    pub fn evidence(&self) -> impl Iterator<Item = &Version> {
        let in_log_folder = |it: &&Version| self.log_folders.iter().any(|folder| is_in(&it.path, folder));
        distinct(self.versions.iter().filter(in_log_folder))
    }

    /// The same, as far as it had been committed by one of `commits`.
    pub fn evidence_by(&self, commits: &[String]) -> Result<Vec<Version>> {
        Ok(distinct(self.walk(commits, &Vec::from_iter(self.log_folders.clone()))?.iter()).cloned().collect())
    }

    /// The versions of a file that has had these paths. Adds the others that it has had.
    pub fn follow(&self, paths: &mut BTreeSet<String>) -> Result<Vec<Version>> {
        let unlisted = paths.iter().filter(|path| !self.listed.iter().any(|listed| is_in(path, listed)));
        let more = self.walk(&self.tips, &Vec::from_iter(unlisted.cloned()))?;
        add_other_names(paths, &self.versions);
        Ok(self.versions.iter().chain(&more).filter(|it| paths.contains(&it.path)).cloned().collect())
    }

    /// What was committed since `HEAD` parted from `base`, in any folder.
    pub fn since(&self, base: &str) -> Result<Vec<Version>> {
        self.walk(&["HEAD".into(), format!("^{base}")], &[".".into()])
    }

    /// Those of `versions` that are a configuration.
    pub fn configurations(&self, versions: &[Version]) -> Vec<AdrConfig> {
        let files = distinct(versions.iter().filter(|it| it.path == CONFIG_FILE));
        files.filter_map(|it| AdrConfig::parse(Some(self.read(it)?)).ok()).collect()
    }

    /// By default git passes over a side of a merge that left no trace, which is where a block can be hidden.
    fn walk(&self, tips: &[String], paths: &[String]) -> Result<Vec<Version>> {
        if self.objects.is_none() || paths.is_empty() || tips.is_empty() {
            return Ok(Vec::new());
        }
        let paths = if paths.len() > MOST_PATHS { &[] } else { paths };
        let cannot = "cannot read the history of the ADRs; run `git log` to see why";
        let mut commits = (self.repo.git_command())
            .args(["rev-list", "--full-history", "--ignore-missing", "--end-of-options"])
            .args(tips.iter().map(String::as_str).chain(["--"]))
            .args(paths)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .context(cannot)?;
        let changes = (self.repo.git_command())
            .args(["diff-tree", "--stdin", "--root", "-r", "-m", "-M", "-z", "--diff-filter=d", "--"])
            .args(paths)
            .stdin(commits.stdout.take().context(cannot)?)
            .output();
        let (walked, changes) = (commits.wait().context(cannot)?, changes.context(cannot)?);
        ensure!(walked.success() && changes.status.success(), cannot);
        Ok(parse(&String::from_utf8_lossy(&changes.stdout)))
    }
}

/// Adds to a file's paths those that it was renamed from or to.
pub fn add_other_names(paths: &mut BTreeSet<String>, versions: &[Version]) {
    let renames = versions.iter().filter_map(|it| Some([it.renamed_from.as_ref()?, &it.path]));
    while let Some(pair) = renames.clone().find(|[from, to]| paths.contains(*from) != paths.contains(*to)) {
        paths.extend(pair.map(String::clone));
    }
}

/// Takes a commit's id, then for each file `:MODE MODE BLOB BLOB STATUS` and its path, or two for a rename.
fn parse(changes: &str) -> Vec<Version> {
    let (mut versions, mut commit) = (Vec::new(), "");
    let mut fields = changes.split_terminator('\0');
    while let Some(field) = fields.next() {
        let [_, _, _, blob, status] = field.split(' ').collect::<Vec<_>>()[..] else {
            commit = field;
            continue;
        };
        let renamed_from = status.starts_with('R').then(|| fields.next()).flatten().map(str::to_owned);
        let path = fields.next().unwrap_or_default().to_owned();
        versions.push(Version { commit: commit.to_owned(), path, renamed_from, blob: blob.to_owned() });
    }
    versions
}

fn distinct<'a>(versions: impl Iterator<Item = &'a Version>) -> impl Iterator<Item = &'a Version> {
    let mut seen = HashSet::new();
    versions.filter(move |it| seen.insert((&it.path, &it.blob)))
}

fn is_in(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}
