//! The `[rules]` table of the configuration.

use std::borrow::Cow;
use std::collections::BTreeMap;

use anyhow::Result;
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Deserialize;
use serde_json::{Value, json};

use super::Rule;
use crate::base::Digest;
use crate::engine::Priority;

/// Rules turned off or re-ranked.
#[derive(Debug, Clone, Default, Deserialize)]
pub struct Settings {
    /// Levels for some paths only. The last override that matches wins.
    #[serde(default)]
    pub(super) overrides: Vec<Override>,
    /// A level for each rule named, in the whole repository.
    #[serde(flatten)]
    levels: BTreeMap<RuleName, Level>,
}

#[derive(Debug, Clone, Deserialize)]
pub(super) struct Override {
    /// Patterns as in `.gitignore`, relative to the repository's root.
    pub paths: Paths,
    #[serde(flatten)]
    pub levels: BTreeMap<RuleName, Level>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(try_from = "toml::Value")]
pub(super) enum Level {
    Off,
    At(Priority),
}

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(try_from = "String")]
pub(super) struct RuleName(pub String);

#[derive(Debug, Clone, Deserialize)]
#[serde(try_from = "Vec<String>")]
pub(super) struct Paths {
    pub written: Vec<String>,
    matcher: Gitignore,
}

impl Settings {
    /// The priority of a rule at a path. `None` if it is off.
    pub fn priority(&self, rule: &Rule, path: &str) -> Option<Priority> {
        match self.level(rule.name, path) {
            Some((Level::Off, _)) => None,
            Some((Level::At(priority), _)) => Some(priority),
            None => Some(rule.priority),
        }
    }

    /// Whether these turn off or lower a rule that `other` holds serious.
    pub fn is_looser(&self, other: &Self, rule: &Rule, path: &str) -> bool {
        let is_lower = |theirs| self.priority(rule, path).is_none_or(|ours| ours > theirs);
        other.priority(rule, path).is_some_and(|theirs| theirs.is_serious() && is_lower(theirs))
    }

    /// Of this version's rules that read the text alone, each with its level at a path.
    pub fn digest_on_text(&self, path: &str) -> Digest {
        let rules = super::all().filter(|rule| rule.reads_text_alone());
        let levels: Vec<_> = rules.map(|rule| (rule.name, self.priority(rule, path))).collect();
        Digest::of(json!([env!("CARGO_PKG_VERSION"), levels]).to_string())
    }

    /// The settings for one path, with every rule off but the serious ones that are wanted.
    pub fn serious_only(&self, path: &str, is_wanted: impl Fn(&Rule) -> bool) -> Self {
        let level = |rule: &Rule| {
            let priority = self.priority(rule, path).filter(|it| it.is_serious() && is_wanted(rule));
            (RuleName(rule.name.into()), priority.map_or(Level::Off, Level::At))
        };
        Self { overrides: Vec::new(), levels: super::all().map(level).collect() }
    }

    /// The level set for a rule at a path, and the index of the override that sets it.
    pub(super) fn level(&self, rule: &str, path: &str) -> Option<(Level, Option<usize>)> {
        let among = |levels: &BTreeMap<RuleName, Level>| {
            levels.iter().find(|(name, _)| name.0 == rule).map(|(_, level)| *level)
        };
        let overridden = self.overrides.iter().enumerate().rev().find_map(|(index, entry)| {
            among(&entry.levels).filter(|_| entry.paths.contain(path)).map(|level| (level, Some(index)))
        });
        overridden.or_else(|| among(&self.levels).map(|level| (level, None)))
    }
}

/// Written by hand, since the keys are the rules' names.
impl JsonSchema for Settings {
    fn schema_name() -> Cow<'static, str> {
        "Rules".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        let level = json!({ "type": "string", "enum": ["off", "P0", "P1", "P2"] });
        let names: Vec<_> = super::all().map(|rule| rule.name).chain(["paths"]).collect();
        let mut properties: Value = super::all()
            .map(|rule| (rule.name, json!({ "description": rule.summary, "enum": level["enum"] })))
            .collect();
        properties["overrides"] = json!({
            "description": "Levels for some paths only, as `[[rules.overrides]]` with `paths`, as in .gitignore, and rules. The last that matches wins. No level raises a finding on a settled ADR, or one that its rule always calls P2.",
            "type": "array",
            "items": {
                "type": "object", "required": ["paths"], "propertyNames": { "enum": names },
                "properties": { "paths": generator.subschema_for::<Vec<String>>() }, "additionalProperties": level,
            },
        });
        json_schema!({ "type": "object", "properties": properties, "additionalProperties": false })
    }
}

impl Paths {
    fn contain(&self, path: &str) -> bool {
        !std::path::Path::new(path).has_root()
            && self.matcher.matched_path_or_any_parents(path, false).is_ignore()
    }
}

impl TryFrom<Vec<String>> for Paths {
    type Error = String;

    fn try_from(written: Vec<String>) -> Result<Self, String> {
        let unusable = |error| format!("`paths` takes patterns as in .gitignore: {error}");
        let mut builder = GitignoreBuilder::new("");
        for pattern in &written {
            let anchored = pattern.strip_prefix('.').filter(|rest| rest.starts_with('/'));
            builder.add_line(None, anchored.unwrap_or(pattern)).map_err(unusable)?;
        }
        Ok(Self { matcher: builder.build().map_err(unusable)?, written })
    }
}

impl TryFrom<String> for RuleName {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        super::find(&name).map(|_| Self(name))
    }
}

impl TryFrom<toml::Value> for Level {
    type Error = String;

    fn try_from(value: toml::Value) -> Result<Self, String> {
        match value.as_str().map(str::to_ascii_lowercase).as_deref() {
            Some("off") => Ok(Self::Off),
            Some("p0") => Ok(Self::At(Priority::P0)),
            Some("p1") => Ok(Self::At(Priority::P1)),
            Some("p2") => Ok(Self::At(Priority::P2)),
            _ => Err(format!(r#"a rule's level is "off", "P0", "P1" or "P2", not {value}"#)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_matching_override_wins() {
        let settings: Settings = toml::from_str(
            r#"
            no-downside = "P0"
            overrides = [
                { paths = ["./docs/adr/old"], no-downside = "off" },
                { paths = ["0002-*"], no-downside = "p2" },
            ]"#,
        )
        .unwrap();
        let level = |path| settings.level("no-downside", path);
        assert_eq!(level("docs/adr/0003-c.md"), Some((Level::At(Priority::P0), None)));
        assert_eq!(level("docs/adr/old/0001-a.md"), Some((Level::Off, Some(0))));
        assert_eq!(level("docs/adr/old/0002-b.md"), Some((Level::At(Priority::P2), Some(1))));
        assert_eq!(settings.level("reversibility", "docs/adr/old/0001-a.md"), None);
    }

    #[test]
    fn a_mistake_names_its_cause() {
        for (text, cause) in [
            (r#"no-downsides = "off""#, "no rule `no-downsides`"),
            ("no-downside = false", "not false"),
            (r#"overrides = [{ no-downside = "off" }]"#, "paths"),
            (r#"overrides = [{ paths = ["a"], typo = "off" }]"#, "no rule `typo`"),
            (r#"overrides = [{ paths = ["{a"] }]"#, ".gitignore"),
        ] {
            let error = toml::from_str::<Settings>(text).unwrap_err().to_string();
            assert!(error.contains(cause), "{text}: {error}");
        }
    }
}
