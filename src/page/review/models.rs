//! The models whose review of a tile counts, in their order of preference.

use std::sync::LazyLock;

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

const DEFAULT: [&str; 3] = ["GPT-5.6 Luna", "Composer 2.5", "Haiku 4.5"];
/// The one of these that shrinks an image without saying so.
pub const SHRINKING: &str = DEFAULT[2];

/// What providers and hosts put around a model's name: a route, a vendor, a snapshot's date, options.
static WRAPPING: LazyLock<Option<Regex>> = LazyLock::new(|| {
    Regex::new(
        r"^(.*/)?((\w+\.)?anthropic\.)?(claude[- ])?|([-@]20\d\d-?\d\d-?\d\d|-latest)?(-v\d:\d)?(\[.*\])?$",
    )
    .ok()
});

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
        let model = plain(model);
        self.0.iter().position(|name| plain(name) == model)
    }

    /// The list's own name for a model.
    pub fn name_of(&self, model: &str) -> Option<&str> {
        self.0.get(self.rank(model)?).map(String::as_str)
    }

    /// Why this model's review does not count, if it does not.
    pub fn objection(&self, model: &str) -> Option<String> {
        self.rank(model)
            .is_none()
            .then(|| format!("{model} is not a model that reviews tiles; only {self} counts"))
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

pub fn is_same_model(one: &str, other: &str) -> bool {
    plain(one) == plain(other)
}

fn plain(model: &str) -> String {
    let model = model.trim().to_lowercase();
    let bare = WRAPPING.as_ref().map_or(model.as_str().into(), |wrapping| wrapping.replace_all(&model, ""));
    let words: Vec<_> = bare.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    match words.as_slice() {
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
