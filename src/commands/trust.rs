//! `assize trust`.

use anyhow::Result;
use serde::Serialize;

use super::config::Config;
use crate::base::trust::Setting;
use crate::base::{Repo, Trust, one_line};
use crate::engine::Output;

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Listing {
    schema: &'static str,
    settings: Vec<Listed>,
    /// What to do now.
    next: Vec<String>,
    #[serde(skip)]
    is_revoked: bool,
}

/// A setting that takes effect only once you approve it.
#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "TrustSetting"))]
struct Listed {
    #[serde(flatten)]
    setting: Setting,
    approved: bool,
}

const SCHEMA: &str = "assize-trust/v1";

pub fn revoke(repo: &Repo) -> Result<Listing> {
    Trust::new(repo.root(), None).revoke()?;
    Ok(Listing { schema: SCHEMA, settings: Vec::new(), next: Vec::new(), is_revoked: true })
}

pub fn approve(repo: &Repo, base: Option<&str>, dry_run: bool) -> Result<Listing> {
    let config = Config::for_review(repo, base)?;
    let settings = config.needing_trust(repo);
    if !dry_run {
        config.trust.approve(&settings)?;
    }
    let listed =
        settings.into_iter().map(|setting| Ok(Listed { approved: config.trust.allows(&setting)?, setting }));
    let settings = listed.collect::<Result<Vec<_>>>()?;
    let next = Vec::from_iter(settings.iter().any(|it| !it.approved).then(|| config.trust.command()));
    Ok(Listing { schema: SCHEMA, settings, next, is_revoked: false })
}

impl Output for Listing {
    fn text(&self) -> String {
        if self.is_revoked {
            return "Nothing is approved for this repository any more.\n".into();
        }
        if self.settings.is_empty() {
            return "This repository names no program, address or variable that needs your approval.\n"
                .into();
        }
        let line = |Listed { setting, approved }: &Listed| {
            let state = if *approved { "approved" } else { "not approved" };
            format!("{state}: {}\n", one_line(&format!("{} {}", setting.name, setting.effect)))
        };
        let closing = match self.next.first() {
            Some(next) => format!("next: {next}\n"),
            None => "A change to one of these needs approval again. `assize trust --revoke` withdraws it.\n"
                .into(),
        };
        self.settings.iter().map(line).chain([closing]).collect()
    }
}
