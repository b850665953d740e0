//! What a change did to a page: its pack, held against a pack of the base.

mod align;
mod known;
mod tiles;

use anyhow::{Result, ensure};
use serde::{Deserialize, Serialize};

use super::geometry::Rect;
use super::pack::Pack;
use super::review::{Source, Subject};
use crate::base::Digest;

/// The category of the question that each changed tile puts to its reviewer.
pub const CHANGE: &str = "change";
pub const QUESTION: &str = "This differs from before. Has the change broken or lost anything?";

/// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// A revision, a pack or an address, for people.
    pub base: String,
    pub purpose: String,
    /// The only ones that need a review.
    pub tiles: Vec<Changed>,
    /// The keys of the points that the base has too.
    pub known: Vec<Digest>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Changed {
    pub name: String,
    /// Around all that differs in the tile, if only a part does.
    pub area: Option<Rect>,
    /// The same part of the base, from the top. Empty if it had none.
    pub before: Vec<Before>,
    /// Texts that were there, and are now nowhere on the page.
    pub vanished: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Before {
    pub file: String,
    pub pixels: Digest,
    pub bytes: u64,
}

impl Change {
    pub fn of(&self, tile: &str) -> Option<&Changed> {
        self.tiles.iter().find(|it| it.name == tile)
    }
}

/// Stores in `pack` how it differs from `base`, which people call `name`.
pub fn compare(pack: &mut Pack, base: &Pack, name: &str, purpose: &str) -> Result<()> {
    ensure!(
        base.capture.is_some(),
        "{} was not made by Assize, so it cannot be the base",
        base.folder.display()
    );
    let (before, after) = (Subject::of(base)?, Subject::of(pack)?);
    let known = known::points(&before, &after);
    let mut tiles = Vec::new();
    for context in &pack.manifest.contexts {
        tiles.extend(tiles::changed(pack, base, context)?);
    }
    // What a check newly raises needs a reviewer, even where no pixel shows it.
    for point in after.points.iter().filter(|it| !known.contains(&it.key)) {
        let needs_ruling = point.source == Source::Question || point.severity.is_serious();
        let tile = point.tile.and_then(|index| after.tiles.get(index)).filter(|_| needs_ruling);
        let unlisted = tile.filter(|tile| tiles.iter().all(|it: &Changed| it.name != tile.name));
        tiles.extend(unlisted.map(|tile| Changed { name: tile.name.clone(), ..Changed::default() }));
    }
    let change = Change { base: name.to_owned(), purpose: purpose.to_owned(), tiles, known };
    pack.capture.iter_mut().for_each(|capture| capture.change = Some(change.clone()));
    Ok(())
}
