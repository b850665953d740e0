//! Whether a name in policy means the model that answered.

use std::sync::LazyLock;

use anyhow::Result;
use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT: [&str; 3] = ["GPT-5.6 Luna", "Composer 2.5", "Haiku 4.5"];
pub const SHRINKING: &str = DEFAULT[2];

/// What providers and hosts put around a model's name: a route, a vendor, a revision, options.
static WRAPPING: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r"^(.*/)?((\w+\.)?anthropic\.)?|(-latest)?(-v\d:\d)?(\[.*\])?$").ok());
/// Providers answer an alias with a snapshot: `-20251001` or `-2025-10-01`.
static SNAPSHOT: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"-20\d\d-?\d\d-?\d\d$").ok());

/// The models whose review of an image counts, in their order of preference.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "Vec<String>")]
pub struct TileModels(Vec<String>);

impl Default for TileModels {
    fn default() -> Self {
        Self(DEFAULT.map(str::to_owned).into())
    }
}

impl TryFrom<Vec<String>> for TileModels {
    type Error = &'static str;

    fn try_from(names: Vec<String>) -> Result<Self, Self::Error> {
        if names.is_empty() || names.iter().any(|name| plain(name).is_empty() || name.contains('*')) {
            return Err("expected the name of at least one model, each in full and without *");
        }
        Ok(Self(names))
    }
}

impl TileModels {
    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn is_replaced(&self) -> bool {
        *self != Self::default()
    }

    /// Where a model stands in the list, by its name or by any of its API ids.
    pub fn rank(&self, model: &str) -> Option<usize> {
        self.0.iter().position(|name| means(&undated(&unwrapped(name)), &unwrapped(model)))
    }

    /// The list's own name for a model.
    pub fn name_of(&self, model: &str) -> Option<&str> {
        self.0.get(self.rank(model)?).map(String::as_str)
    }

    /// Whether it is the one that shrinks a large image without saying so.
    pub fn shrinks(model: &str) -> bool {
        means(&SHRINKING.to_lowercase(), &unwrapped(model))
    }

    /// Why this model's review does not count, if it does not.
    pub fn objection(&self, model: &str) -> Option<String> {
        (self.rank(model).is_none() && !is_person(model)).then(|| {
            format!("{model} is not a model that reviews tiles; only {self} counts, by policy.tile_models")
        })
    }
}

impl std::fmt::Display for TileModels {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.0.split_last() {
            Some((last, rest)) if !rest.is_empty() => write!(f, "{} or {last}", rest.join(", ")),
            _ => f.write_str(&self.0.concat()),
        }
    }
}

/// What a person gives in place of a model.
pub fn is_person(model: &str) -> bool {
    model.trim().eq_ignore_ascii_case("human")
}

fn without(pattern: &Option<Regex>, text: &str) -> String {
    pattern.as_ref().map_or(text.into(), |pattern| pattern.replace_all(text, "")).into_owned()
}

/// A model's id as its maker writes it.
pub fn unwrapped(model: &str) -> String {
    without(&WRAPPING, &model.trim().to_lowercase()).replace("@20", "-20")
}

fn undated(model: &str) -> String {
    without(&SNAPSHOT, model)
}

/// Whether `name`, in lower case and with `*` for any text, spells this id or the alias of which it is a snapshot.
pub fn spells(name: &str, model: &str) -> bool {
    let Some((head, tail)) = name.split_once('*') else { return name == model || name == undated(model) };
    let (middle, end) = tail.rsplit_once('*').unwrap_or(("", tail));
    [model, &undated(model)].iter().any(|model| {
        let between = model.strip_prefix(head).and_then(|rest| rest.strip_suffix(end));
        between
            .and_then(|rest| middle.split('*').try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)))
            .is_some()
    })
}

/// The same for an [`unwrapped`] id, which `name` may also give as people write it, such as "haiku 4.5".
pub fn means(name: &str, model: &str) -> bool {
    spells(name, model) || (!name.contains(['*', '/']) && plain(name) == plain(&undated(model)))
}

fn plain(model: &str) -> String {
    let words: Vec<_> = model.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.as_slice() {
        ["claude", model @ ..] if !model.is_empty() => model.join("-"),
        // Cursor's faster serving of the same model.
        [model @ .., "fast"] if model.first() == Some(&"composer") => model.join("-"),
        _ => words.join("-"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_model_is_known_by_its_name_and_its_ids_and_by_nothing_near_them() {
        let models = TileModels::default();
        for (rank, ids) in [
            (Some(0), &["gpt-5.6-luna", "openai/gpt-5.6-luna-2026-07-09", " GPT-5.6 LUNA "][..]),
            (
                Some(1),
                &[
                    "cursor/composer-2.5",
                    "composer-2.5[fast=false]",
                    "composer-2.5-fast",
                    "Composer 2.5 Fast",
                ],
            ),
            (Some(2), &["claude-haiku-4-5-20251001", "Claude Haiku 4.5", "claude-haiku-4-5@20251001"]),
            (Some(2), &["us.anthropic.claude-haiku-4-5-20251001-v1:0", "gateway/anthropic/claude-haiku-4.5"]),
            (None, &["", "haiku", "claude-haiku-5-5", "claude-haiku-4-5-mini", "not-haiku-4-5", "Haiku 45"]),
            (None, &["gpt-5.6", "gpt-6-luna", "gpt-5.6-luna/gpt-4o", "composer-2", "GPT-4o (Haiku 4.5)"]),
        ] {
            ids.iter().for_each(|id| assert_eq!(models.rank(id), rank, "{id}"));
        }
    }
}
