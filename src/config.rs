//! `assize.toml`. Each table's type lives with the module that it configures.

use std::io::ErrorKind;

use anyhow::{Context as _, Result, anyhow};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::adr::Source;
use crate::repo::Repo;
use crate::report::escape::shell_word;
use crate::secrets::Masker;
use crate::trust::{Setting, Trust};

pub const FILE: &str = "assize.toml";

#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    pub adr: crate::adr::Settings,
    pub rules: crate::adr::rules::Settings,
    pub review: crate::review::Settings,
    pub page: crate::page::Settings,
    pub policy: crate::gate::Policy,
    pub hooks: crate::hosts::hook::Settings,
    pub github: crate::research::GithubSettings,
    pub models: crate::reviewers::Models,
    pub providers: crate::reviewers::Providers,
    pub limits: crate::reviewers::Limits,
    #[serde(skip)]
    pub trust: Trust,
}

impl Config {
    /// The working tree's configuration, or the defaults if it has none.
    pub fn load(repo: &Repo) -> Result<Self> {
        let config = match std::fs::read(repo.root().join(FILE)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Self::default(),
            read => Self::parse(Some(read.with_context(|| format!("cannot read {FILE}"))?))?,
        };
        Ok(Self { trust: Trust::new(repo.root(), None), ..config })
    }

    /// The configuration as a revision has it. The caller has made sure that the revision exists.
    pub fn at(repo: &Repo, revision: &str) -> Result<Self> {
        Self::parse(repo.file_at(revision, FILE))
            .with_context(|| format!("cannot use the configuration at {revision}"))
    }

    /// The working tree's, or else all of it from `base`, which the branch must have parted from.
    pub fn for_review(repo: &Repo, base: Option<&str>) -> Result<Self> {
        let Some(base) = base else { return Self::load(repo) };
        crate::gate::merge_base(repo, base)?;
        Ok(Self { trust: Trust::new(repo.root(), Some(shell_word(base))), ..Self::at(repo, base)? })
    }

    /// Every setting that names a program to run, an address to send to or a variable to send.
    pub fn needing_trust(&self, repo: &Repo) -> Vec<Setting> {
        let mut settings = crate::reviewers::needing_trust(self);
        settings.extend(self.page.browser_needing_trust());
        settings.extend(self.github.needing_trust(repo));
        settings
    }

    /// The configuration whose policy the gate will apply.
    pub fn at_head(repo: &Repo) -> Result<Self> {
        if repo.is_git() { Self::at(repo, "HEAD") } else { Self::load(repo) }
    }

    /// Takes the file in any encoding that an ADR may have.
    pub fn parse(file: Option<Vec<u8>>) -> Result<Self> {
        let Some(bytes) = file else { return Ok(Self::default()) };
        let source = Source::decode(bytes).with_context(|| format!("cannot read {FILE}"))?;
        // The error quotes the line, which may be a key that someone pasted in.
        let masked = |error: toml::de::Error| Masker::for_text(source.text()).mask(&error.to_string());
        toml::from_str(source.text()).map_err(|error| anyhow!("{FILE} is not valid: {}", masked(error)))
    }
}

#[cfg(test)]
mod tests {
    use schemars::generate::SchemaSettings;
    use schemars::transform::RecursiveTransform;
    use serde_json::Value;

    use super::*;

    const SCHEMA: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/assize.schema.json");

    /// TOML has no null: what is optional is left out.
    fn without_null(schema: &mut schemars::Schema) {
        if schema.get("default") == Some(&Value::Null) {
            schema.remove("default");
        }
        for keyword in ["type", "enum", "anyOf"] {
            if let Some(Value::Array(choices)) = schema.get_mut(keyword) {
                choices.retain(|it| !it.is_null() && it != "null" && it["type"] != "null");
            }
        }
    }

    #[test]
    fn the_schema_is_current() {
        // Draft 7 is the latest that TOML editors all read.
        let mut settings = SchemaSettings::draft07().with_transform(RecursiveTransform(without_null));
        settings.inline_subschemas = true;
        let mut schema = settings.into_generator().into_root_schema_for::<Config>();
        schema.insert("title".into(), FILE.into());
        let generated = serde_json::to_string_pretty(&schema).unwrap() + "\n";
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(SCHEMA, &generated).unwrap();
        }
        assert!(
            std::fs::read_to_string(SCHEMA).is_ok_and(|written| written == generated),
            "assize.schema.json is out of date; run `UPDATE_DOCS=1 cargo test is_current`"
        );
    }
}
