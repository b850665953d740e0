//! What a site is compared with: a revision that is started here, a deployed site, or an earlier run.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context as _, Result, ensure};

use super::{Run, open_pack, pack_folder, stored};
use crate::base::secrets::address::mask_addresses;
use crate::base::tree::merge_base;
use crate::base::{Repo, interrupt};
use crate::page::address::page_key;
use crate::page::compare::compare;
use crate::page::pack::Pack;
use crate::page::site::record::{Base, Opening};
use crate::page::site::{At, Checkouts, Launch, Server};

pub enum Origin {
    Commit(String),
    Deployed(String),
    Run(PathBuf, Box<Opening>),
}

impl Run<'_> {
    /// Also says what the record is to hold of it.
    pub(super) fn origin(&self) -> Result<Option<(Origin, Base)>> {
        let (repo, request) = (self.repo, self.request);
        let commit = request.base.as_deref().map(|base| merge_base(repo, base)).transpose()?;
        let sources =
            commit.as_deref().map(|it| self.sources().digest(repo, At::Revision(it))).transpose()?;
        let deployed = self.site.deployed.as_ref().filter(|_| commit.is_some());
        Ok(Some(match (request.before.as_ref().or(deployed), commit) {
            (Some(url), _) if url.contains("://") => {
                (Origin::Deployed(url.clone()), Base { name: mask_addresses(url), ..Base::default() })
            }
            (Some(folder), commit) => {
                let earlier = stored(self.config, folder.as_ref()).map(|it| it.opening);
                let earlier =
                    earlier.with_context(|| format!("{folder} holds no run of a site; correct --before"))?;
                ensure!(
                    dunce::canonicalize(folder).ok() != dunce::canonicalize(&self.folder).ok(),
                    "this run would replace {folder}; move that, or give --out"
                );
                ensure!(
                    earlier.settings == self.opening.settings,
                    "{folder} was captured under other settings, so it cannot be the base"
                );
                let commit = commit.filter(|_| sources.as_ref() == Some(&earlier.sources));
                let base = Base { name: folder.clone(), sources: Some(earlier.sources.clone()), commit };
                (Origin::Run(folder.into(), earlier.into()), base)
            }
            (None, Some(commit)) => {
                let name = request.base.clone().unwrap_or_default();
                (Origin::Commit(commit.clone()), Base { name, sources, commit: Some(commit) })
            }
            (None, None) => return Ok(None),
        }))
    }

    /// Compares each pack with its page in the base, if that has it. Gives the base's own pages.
    pub(super) fn compare_with(
        &self,
        origin: &Origin,
        packs: &mut [(String, Result<Pack>)],
    ) -> Result<Vec<String>> {
        let name = self.opening.base.as_ref().map_or("", |base| &base.name);
        let captured = packs.iter_mut().filter_map(|(page, pack)| Some((&*page, pack.as_mut().ok()?)));
        if let Origin::Run(folder, earlier) = origin {
            for (page, pack) in captured {
                let base = open_pack(self.repo, self.config, &pack_folder(folder, earlier, page), earlier);
                // Only as it was signed.
                if let Some(base) = base.ok().filter(|it| !it.verdict().needs_capture) {
                    compare(pack, &base.pack, name, &self.opening.purpose)?;
                }
            }
            return Ok(earlier.pages.clone());
        }
        (self.notice)(&format!("starting the base, {name}"));
        // Declared first, so that it outlasts the server that runs in it.
        let copy;
        let server = match origin {
            Origin::Commit(commit) => {
                ensure!(
                    self.site.folder.is_some() || !self.site.command.is_empty(),
                    "there is no site.command to start it with, and no site.deployed"
                );
                ensure!(self.is_confined(), "the folder is not in the repository");
                copy = Checkouts::new(self.repo, commit, &self.site, self.launch())?.base(&self.sources())?;
                Server::start(&self.site, Launch { root: copy.path(), ..self.launch() }, true)?
            }
            Origin::Deployed(url) => Server::at(url, self.launch().timeout)?,
            Origin::Run(..) => return Ok(Vec::new()),
        };
        // A deployed folder cannot be listed.
        let is_listed = !matches!(origin, Origin::Deployed(_)) || self.site.folder.is_none();
        let pages =
            if is_listed { self.explore(&server, |it| it.pages())? } else { self.opening.pages.clone() };
        // A page that the base holds but leads no visitor to is new.
        let keys: HashSet<_> = pages.iter().map(|page| page_key(page)).collect();
        for (page, pack) in captured.filter(|(page, _)| keys.contains(&page_key(page))) {
            (self.notice)(&format!("capturing {} in the base", crate::base::one_line(page)));
            let scratch = tempfile::tempdir()?;
            match self.capture(&server, page, scratch.path()) {
                Ok(base) => compare(pack, &base, name, &self.opening.purpose)?,
                Err(error) if interrupt::has_come() => return Err(error),
                // It is new, and so all of it is reviewed.
                Err(_) => {}
            }
        }
        Ok(pages)
    }
}

/// What the user says that the change is for, or else what its commits say.
pub fn purpose(repo: &Repo, request: &super::Request, commit: Option<&str>) -> String {
    const MAX_BYTES: usize = 2000;
    let log = |commit| {
        repo.git(["log", "--no-merges", "--reverse", "--format=%s", &format!("{commit}..HEAD")]).ok()
    };
    let stated = request.purpose.clone().or_else(|| log(commit?)).unwrap_or_default();
    crate::base::text::clip(&crate::base::secrets::mask(stated.trim()), MAX_BYTES)
}
