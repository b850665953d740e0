//! The models that Assize asks to review tiles.

use anyhow::{Result, bail};

use super::event::Seat;
use crate::base::CONFIG_FILE;
use crate::page::PageConfig;
use crate::reviewers::{Panel, ReviewerConfig};

/// In policy's order. `None` if neither `flags` nor the configuration name any.
pub fn panel(config: &PageConfig, reviewers: &ReviewerConfig, flags: &[String]) -> Result<Option<Panel>> {
    let models = &config.policy.tile_models;
    let named =
        if flags.is_empty() { config.page.models.as_ref().map_or(&[][..], |it| it.names()) } else { flags };
    if let Some(objection) = named.iter().find_map(|name| models.objection(name)) {
        bail!("{objection}. Name one by its API id, or replace that list in {CONFIG_FILE}");
    }
    // The models for debates need not be among those for tiles.
    let general =
        reviewers.models.default.iter().flat_map(|it| it.names()).filter(|it| models.rank(it).is_some());
    let mut names: Vec<String> = if named.is_empty() { general.cloned().collect() } else { named.to_vec() };
    names.sort_by_key(|name| models.rank(name));
    if names.is_empty() {
        return Ok(None);
    }
    let mut panel = Panel::of(reviewers, &names, &Seat::ALL.map(Seat::name))?;
    panel.is_explicit = !flags.is_empty();
    Ok(Some(panel))
}
