//! The `[policy]` table: what counts as reviewed.

use super::models::{means, spells};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Assurance, PublicKey, Reviewer, Signer, TileModels};

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    /// The weakest evidence that passes.
    pub min_assurance: Assurance,
    /// The models that may review an ADR or a change to the code, with `*` for any text. Any model, if not given.
    /// The reported model is matched with or without its provider, its date and a cloud's prefix such as `us.anthropic.`.
    pub allowed_models: Option<Vec<String>>,
    /// The models that may review a page's tiles, in order of preference, by name or API id.
    pub tile_models: TileModels,
    /// "AA" makes a page fail on text under WCAG's contrast and on a target under its size.
    pub wcag: Option<Wcag>,
    /// The keys whose records count. Any key, if not given.
    pub trusted_keys: Option<Vec<PublicKey>>,
    /// The keys whose waivers count. An empty list forbids waivers. The trusted keys, if not given.
    pub waiver_keys: Option<Vec<PublicKey>>,
    /// Further keys, which count for the review of pages alone. For a job that runs a pull request's code.
    pub site_keys: Vec<PublicKey>,
    /// Whether one reviewer may confirm that an amendment leaves an ADR's meaning unchanged. If not, all six judge it.
    pub editorial_amendments: bool,
    /// The files whose changes the gate holds against the ADRs, as in .gitignore. None, if not given.
    #[serde(deserialize_with = "crate::base::patterns::deserialize")]
    pub change_paths: Vec<String>,
    /// Lets proposed ADRs and changes to the code or the site through the gate on a developer's machine, for teams that review in CI.
    pub local_drafts: bool,
}

#[derive(Debug, Clone, Copy, Deserialize, JsonSchema)]
pub enum Wcag {
    #[serde(rename = "AA", alias = "aa")]
    Aa,
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            min_assurance: Assurance::Delegated,
            allowed_models: None,
            tile_models: TileModels::default(),
            wcag: None,
            trusted_keys: None,
            waiver_keys: None,
            site_keys: Vec::new(),
            editorial_amendments: true,
            change_paths: Vec::new(),
            local_drafts: false,
        }
    }
}

impl Policy {
    pub fn trusts(&self, key: &PublicKey) -> bool {
        self.trusted_keys.as_ref().is_none_or(|keys| keys.contains(key))
    }

    /// The policy that a site's record is held to.
    pub fn for_site(&self) -> Self {
        let trusted_keys = self.trusted_keys.as_ref().map(|keys| [&keys[..], &self.site_keys].concat());
        Self { trusted_keys, ..self.clone() }
    }

    /// For a page's review in progress on this machine, where the user's own key counts too.
    pub fn trusts_here(&self, key: &PublicKey) -> bool {
        self.trusts(key)
            || self.site_keys.contains(key)
            || Signer::load().and_then(|it| it.public_key()).is_ok_and(|own| own == *key)
    }

    /// With the right to waive as `committed` gives it, whatever the working tree says.
    pub fn with_waivers_of(self, committed: Self) -> Self {
        Self { waiver_keys: committed.waiver_keys, trusted_keys: committed.trusted_keys, ..self }
    }

    /// Why a waiver signed with this key does not count.
    pub fn objection_to_waiver(&self, key: &PublicKey) -> Option<String> {
        match self.waiver_keys.as_ref().or(self.trusted_keys.as_ref())? {
            keys if keys.contains(key) => None,
            keys if keys.is_empty() => Some("policy forbids waivers".into()),
            _ => Some(format!("policy does not let the key {key} waive")),
        }
    }

    /// Why this reviewer's answer does not count, by its model or by its assurance.
    pub fn objection_to_answer(&self, reviewer: &Reviewer) -> Option<String> {
        let (has, needs) = (reviewer.assurance, self.min_assurance);
        let too_weak = (has < needs)
            .then(|| format!("its review has the assurance `{has}`, and policy asks for `{needs}`"));
        too_weak.or_else(|| self.objection_to([reviewer]))
    }

    /// Why these reviewers do not count. What a provider reported decides, not what was asked of it.
    pub fn objection_to<'a>(&self, reviewers: impl IntoIterator<Item = &'a Reviewer>) -> Option<String> {
        let allowed = self.allowed_models.as_ref()?;
        let barred = reviewers
            .into_iter()
            .find(|reviewer| !allowed.iter().any(|pattern| admits(pattern, reviewer)))?;
        let model = barred.model.as_deref().unwrap_or("a model that was not reported");
        Some(format!("{} answered as {model}, which policy does not allow", barred.name))
    }
}

/// A pattern is a model's name, with or without its provider. An outside reviewer has no provider to compare.
fn admits(pattern: &str, reviewer: &Reviewer) -> bool {
    let Some(model) = reviewer.model.as_deref() else { return false };
    let (pattern, model) = (pattern.trim().to_lowercase(), model.to_lowercase());
    let is_its_provider = |wanted| {
        let provider = reviewer.name.split('/').next().unwrap_or_default().to_lowercase();
        reviewer.assurance != Assurance::Direct || spells(wanted, &provider)
    };
    let without_provider = pattern.split_once('/').filter(|(provider, _)| is_its_provider(provider));
    [pattern.as_str()].into_iter().chain(without_provider.map(|(_, name)| name)).any(|name| {
        spells(name, &model) || reviewer.plain_model.as_ref().is_some_and(|model| means(name, model))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_admits_the_model_that_it_names_and_its_snapshots_only() {
        for (pattern, name, model, assurance, expected) in [
            ("big-4", "acme/big-4", "big-4-20251001", Assurance::Direct, true),
            ("acme/big-4", "acme/big-4", "Big-4-2025-10-01", Assurance::Direct, true),
            ("acme/big-*", "acme/big-4", "big-4-mini", Assurance::Direct, true),
            ("acme/big-4", "someone", "big-4", Assurance::Delegated, true),
            ("big-4", "acme/big-4", "big-4-mini", Assurance::Direct, false),
            ("acme/big-4", "acme/big-4", "small-1", Assurance::Direct, false),
            ("acme/big-4", "other/big-4", "big-4", Assurance::Direct, false),
            ("b*g*4", "acme/x", "big-5", Assurance::Direct, false),
        ] {
            let reviewer = Reviewer::new(name, Some(model), assurance);
            assert_eq!(admits(pattern, &reviewer), expected, "{pattern} and {model}");
        }
        assert!(!admits("*", &Reviewer::new("acme/big-4", None, Assurance::Direct)));
    }

    #[test]
    fn both_lists_know_a_wrapped_id_but_a_stored_reviewer_is_read_as_it_was() {
        let id = "us.anthropic.claude-haiku-4-5-20251001-v1:0";
        let reviewer = Reviewer::new("bedrock/haiku", Some(id), Assurance::Direct);
        let stored = Reviewer { plain_model: None, ..reviewer.clone() };
        assert_eq!(TileModels::default().name_of(id), Some("Haiku 4.5"));
        for pattern in ["claude-haiku-4-5", "bedrock/Haiku 4.5", "claude-*", "claude-haiku-4-5-20251001"] {
            assert!(admits(pattern, &reviewer) && !admits(pattern, &stored), "{pattern}");
        }
        for pattern in ["anthropic/claude-haiku-4-5", "claude-haiku-4", "claude-haiku-4-5-20260101", "gpt-*"]
        {
            assert!(!admits(pattern, &reviewer), "{pattern}");
        }
        assert!(admits("us.anthropic.*", &reviewer) && admits("us.anthropic.*", &stored));
    }
}
