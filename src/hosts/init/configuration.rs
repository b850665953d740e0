//! `assize.toml`, and a first folder for a repository that has no ADRs.

use anyhow::{Context as _, Result, bail};

use super::plan::{Plan, read};
use super::stamped::{self, Author};
use crate::adr::{Collection, Watched};
use crate::base::{CONFIG_FILE, Edit, Repo, Source};
use crate::commands::config::Config;
use crate::hosts::settings::toml;

const FIRST_FOLDER: &str = "docs/adr";
/// Keeps the first folder in git until it has an ADR.
const FILLER: &str = "docs/adr/.gitkeep";

/// Where the repository's ADRs are.
#[derive(Debug)]
pub struct Survey {
    /// How many of them the gate sees.
    pub watched: usize,
    /// Whether the gate has any folder to look in.
    pub has_folder: bool,
}

impl Survey {
    pub fn of(repo: &Repo, config: &Config) -> Result<Self> {
        let text = |name: &str| Source::read(&repo.root().join(name)).ok().map(|it| it.text().to_owned());
        let watched = Watched::new(&config.adr, text);
        let seen = Collection::load(repo, &config.adr, &[])?.adrs;
        let has_folder = !seen.is_empty()
            || watched.named().iter().any(|folder| repo.root().join(folder).is_dir())
            || !config.adr.folders.is_empty()
            || repo.files().iter().any(|path| watched.marks_a_folder(path));
        Ok(Self { watched: seen.len(), has_folder })
    }
}

pub(super) fn install(plan: &mut Plan, repo: &Repo, wants_site: bool) -> Result<()> {
    let (config, mut folders) = (Config::load(repo)?, Vec::new());
    let proposal = config.site.is_none().then(|| super::site::propose(repo)).flatten();
    let table = match proposal {
        Some(proposal) if wants_site => {
            plan.advise(if proposal.has_command {
                "Read [site] in assize.toml, and run `assize trust`. `assize review --pages` then reviews the site."
            } else {
                "Read [site] in assize.toml. `assize review --pages` reviews the site."
            });
            proposal.table
        }
        Some(proposal) => {
            plan.advise(format!(
                "To have changes to the {} site reviewed too, run `assize init --site`.",
                proposal.name
            ));
            String::new()
        }
        None if wants_site && config.site.is_none() => {
            bail!(
                "found no site that Assize knows how to start; add [site] to {CONFIG_FILE}, with a command or a folder"
            )
        }
        None => String::new(),
    };
    if !Survey::of(repo, &config)?.has_folder && !wants_site && config.site.is_none() {
        // With no folder at all, the gate would stop every commit.
        plan.create(&plan.locate(FILLER)?, "")?;
        folders.push(FIRST_FOLDER.to_owned());
    }
    let completed = |source: Source| {
        if !table.is_empty() {
            let end = source.text().len();
            let gap = if source.text().ends_with('\n') || end == 0 { "\n" } else { "\n\n" };
            return source.edited(&[Edit { span: end..end, text: format!("{gap}{table}") }]);
        } else if folders.is_empty() {
            return Ok(source);
        }
        toml::prepend(&source, "adr", "folders", &folders)
            .with_context(|| format!("cannot edit {CONFIG_FILE}"))
    };
    let file = plan.locate(CONFIG_FILE)?;
    let Some(old) = read(&file)? else {
        let fresh = completed(Source::decode(include_bytes!("templates/assize.toml").into())?)?;
        return plan.create(&file, &stamped::stamp(CONFIG_FILE, fresh.text()));
    };
    let mut new = completed(old.clone())?;
    if stamped::author(old.text()) == Author::Init && new.text() != old.text() {
        let body = Source::decode(stamped::body(old.text()).into())?;
        let text = stamped::stamp(CONFIG_FILE, completed(body)?.text());
        new = old.edited(&[Edit { span: 0..old.text().len(), text }])?;
    }
    plan.write(&file, Some(&old), &new);
    Ok(())
}

pub(super) fn undo(plan: &mut Plan) -> Result<()> {
    let file = plan.locate(CONFIG_FILE)?;
    let Some(old) = read(&file)? else { return Ok(()) };
    if stamped::author(old.text()) != Author::Init {
        plan.keep(CONFIG_FILE, "it holds your own settings. Delete it if you do not want it");
        return Ok(());
    }
    plan.remove(&file);
    let filler = plan.locate(FILLER).ok().filter(|filler| filler.is_file());
    if let Some(filler) = filler.filter(|_| old.text().contains(&format!("\"{FIRST_FOLDER}\""))) {
        plan.remove(&filler);
    }
    Ok(())
}
