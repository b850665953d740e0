//! The checks that are the same under every host.

use clap::ValueEnum as _;

use super::{Check, State};
use crate::base::process::locate;
use crate::base::trust::Setting;
use crate::base::{CONFIG_FILE, Repo, Source, content_digest, counted, inside_root};
use crate::commands::config::Config;
use crate::engine::{Policy, PublicKey, Signer, key_path};
use crate::hosts::init::configuration::Survey;
use crate::hosts::init::git_hook::Site;
use crate::hosts::init::workflow::{GITLAB_PIPELINE, PLACEHOLDER, Workflow, how_to_include};
use crate::page::site::{Sources, records_in};
use crate::page::try_browser;

pub fn repository(repo: &Repo) -> Check {
    if !repo.is_git() {
        let detail = "this folder is not a repository, so nothing can tell which ADRs have changed";
        return State::Missing.of("git", detail).then("git init");
    }
    match repo.git(["rev-parse", "--git-dir"]) {
        Ok(_) => State::Ok.of("git", repo.root().to_string_lossy()),
        Err(error) => Check::failed("git", &error),
    }
}

pub fn configuration(repo: &Repo) -> Check {
    let Ok(file) = Source::read(&repo.root().join(CONFIG_FILE)) else {
        return State::Note.of(CONFIG_FILE, "there is none, so the defaults apply");
    };
    let committed = repo.file_at("HEAD", CONFIG_FILE).and_then(|bytes| Source::decode(bytes).ok());
    if !repo.is_git() || committed.is_some_and(|it| content_digest(it.text()) == content_digest(file.text()))
    {
        State::Ok.of(CONFIG_FILE, "valid")
    } else {
        State::Note.of(CONFIG_FILE, "valid, but the gate applies its policy only once it is committed")
    }
}

pub fn trust(repo: &Repo, config: &Config) -> Vec<Check> {
    let forges = crate::forge::Tables([&config.github, &config.gitlab]);
    let optional = forges.needing_trust(repo).filter(|_| forges.needed_to_review(repo).is_none());
    let check = |setting: Setting| {
        let is_optional = optional.as_ref().is_some_and(|it| it.name == setting.name);
        let detail = format!("{} {}", setting.name, setting.effect);
        // A team that reviews in CI uses these there.
        let lacking = if config.policy.local_drafts || is_optional { State::Note } else { State::Missing };
        match config.trust.allows(&setting) {
            Ok(true) => State::Ok.of("trust", detail),
            Ok(false) => {
                lacking.of("trust", detail + ", which you have not approved").then(config.trust.command())
            }
            Err(error) => Check::failed("trust", &error),
        }
    };
    config.needing_trust(repo).into_iter().map(check).collect()
}

pub fn folders(repo: &Repo, config: &Config) -> Vec<Check> {
    let survey = match Survey::of(repo, config) {
        Ok(survey) => survey,
        Err(error) => return vec![Check::failed("ADRs", &error)],
    };
    let mut checks = vec![if survey.has_folder {
        State::Ok.of("ADRs", format!("the gate watches {}", survey.watched))
    } else if config.site.is_some() {
        State::Note.of("ADRs", "there are none, and the gate watches the site alone")
    } else {
        State::Missing
            .of("ADRs", "no folder of them is watched, so the gate never passes")
            .then("assize init")
    }];
    for folder in config.adr.folders.iter().filter_map(|folder| inside_root(folder)) {
        if !repo.root().join(&folder).is_dir() {
            let next = format!("correct adr.folders in {CONFIG_FILE}");
            checks.push(State::Broken.of("ADRs", format!("there is no folder {folder}")).then(next));
        }
    }
    let logs = config.review.log_folder.as_str();
    let mut ignored = std::process::Command::new("git");
    // `check-ignore` refuses the literal pathspecs that every other call asks for.
    ignored
        .current_dir(repo.root())
        .args(["check-ignore", "--no-index", "-q"])
        .arg(format!("./{logs}/ADR-1-record.json"));
    if repo.is_git() && ignored.output().is_ok_and(|it| it.status.success()) {
        let detail = format!("git ignores {logs}, so they would not be committed");
        checks.push(State::Broken.of("records", detail).then("stop ignoring it, or set review.log_folder"));
    }
    checks
}

/// The browser, and the site if there is one.
pub fn pages(repo: &Repo, config: &Config) -> Vec<Check> {
    let mut checks = vec![match try_browser(config.page.browser.as_deref(), config.site.is_some()) {
        Ok(detail) => State::Ok.of("browser", detail),
        Err(error) if config.site.is_some() => State::Missing.of("browser", format!("{error:#}")),
        Err(_) => State::Note.of("browser", "there is none, which only the review of pages needs"),
    }];
    if let Some(site) = &config.site {
        let sources = Sources::new(&site.source_patterns(), &records_in(config.review.log_folder.as_str()));
        let search_path = std::env::var_os("PATH").unwrap_or_default();
        let absent = site.command.first().filter(|it| locate(it, repo.root(), &search_path).is_none());
        checks.push(match (repo.files().iter().filter(|path| sources.has(path)).count(), absent) {
            (0, _) => State::Broken
                .of("site", "none of the files is among its sources")
                .then("correct site.sources"),
            (_, Some(program)) => {
                State::Missing.of("site", format!("there is no program {program}")).then("install it")
            }
            (count, None) => {
                State::Ok.of("site", format!("the gate watches its {}", counted(count, "source")))
            }
        });
    }
    checks
}

pub fn key(policy: &Policy) -> (Option<PublicKey>, Check) {
    const NAME: &str = "signing key";
    let is_supplied = std::env::var("ASSIZE_SIGNING_KEY").is_ok_and(|key| !key.trim().is_empty());
    if !is_supplied && !key_path().is_some_and(|path| path.exists()) {
        let detail = "there is none, and an agent in a sandbox cannot make one";
        return (None, State::Missing.of(NAME, detail).then("assize init"));
    }
    let key = match Signer::load().and_then(|signer| signer.public_key()) {
        Ok(key) => key,
        Err(error) => return (None, Check::failed(NAME, &error)),
    };
    let pin = format!("list \"{key}\" in policy.trusted_keys");
    let check = match &policy.trusted_keys {
        None => State::Note.of(NAME, "policy lists no keys, so anyone's signature counts").then(pin),
        Some(_) if policy.trusts(&key) => State::Ok.of(NAME, format!("policy trusts {key}")),
        Some(_) if policy.local_drafts => {
            State::Note.of(NAME, format!("policy leaves reviews to CI, and does not trust {key}"))
        }
        Some(_) => {
            State::Missing.of(NAME, "policy does not trust it, so reviews made here will not count").then(pin)
        }
    };
    (Some(key), check)
}

pub fn git_hook(repo: &Repo) -> Check {
    const NAME: &str = "git hook";
    let site = match Site::of(repo) {
        Ok(site) => site,
        Err(error) => return State::Note.of(NAME, format!("{error:#}")),
    };
    let name = |file: &std::path::Path| file.strip_prefix(repo.root()).unwrap_or(file).display().to_string();
    let check = match &site.covered_by {
        Some(file) => return State::Ok.of(NAME, format!("{} runs the gate", name(file))),
        None if !site.has_our_lines() => State::Note.of(NAME, "no pre-commit hook runs the gate"),
        None if site.would_run() => return State::Ok.of(NAME, format!("{} runs the gate", name(&site.file))),
        None => {
            State::Broken.of(NAME, format!("git does not run {}; it may not be executable", name(&site.file)))
        }
    };
    check.then("assize init --git-hook")
}

pub fn workflows(repo: &Repo, config: &Config) -> Vec<Check> {
    let check = |&workflow: &Workflow| {
        let (path, is_review) = (workflow.path(), workflow == Workflow::Review);
        let file = Source::read(&repo.root().join(path)).ok()?;
        let lacking =
            |what: &str, next: String| State::Missing.of("workflow", format!("{path} {what}")).then(next);
        Some(if file.text().contains(PLACEHOLDER) {
            let kind = workflow.to_possible_value()?;
            lacking(
                "names no action",
                format!("assize init --workflow {} --action OWNER/REPO@REF", kind.get_name()),
            )
        } else if workflow == Workflow::Gitlab
            && !Source::read(&repo.root().join(GITLAB_PIPELINE)).is_ok_and(|it| it.text().contains(path))
        {
            lacking("is in no pipeline", how_to_include())
        } else if is_review
            && file.text().contains("workflow_run:")
            && !repo.root().join(Workflow::Gate.path()).exists()
        {
            lacking(
                "is started by the gate's workflow, which is not there",
                "assize init --workflow gate".into(),
            )
        } else if is_review && config.models.default.is_none() && config.models.seats.is_empty() {
            lacking("has no model to call", format!("set models.default in {CONFIG_FILE}"))
        } else if is_review && config.policy.trusted_keys.is_none() {
            lacking(
                "signs with a key that policy does not list",
                "list its public key in policy.trusted_keys".into(),
            )
        } else {
            State::Ok
                .of("workflow", format!("{path}. Its secrets and branch rules on the forge are not checked"))
        })
    };
    Workflow::value_variants().iter().filter_map(check).collect()
}
