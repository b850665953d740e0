//! The files of a page's review: the tiles, which the coordinator may not open, and the evidence, which no agent edits.

use std::path::Path;

use crate::delegation::VIEWS_FOLDER;
use crate::page::pack::Pack;

/// Whether it is an image that an assignment made for its reviewer.
pub fn is_view(path: &Path) -> bool {
    path.ancestors().nth(2).is_some_and(|folder| folder.ends_with(VIEWS_FOLDER))
}

/// Whether it is `PACK/contexts/ID/tiles/FILE`.
pub fn is_tile(path: &Path) -> bool {
    let is_named =
        |up: usize, name: &str| path.ancestors().nth(up).is_some_and(|folder| folder.ends_with(name));
    is_named(1, "tiles") && is_named(3, "contexts") && path.ancestors().nth(4).is_some_and(Pack::is_at)
}

/// Whether a pack's verdict depends on it.
pub fn is_evidence(path: &Path) -> bool {
    let is_entry = |it: &&Path| {
        ["manifest.json", "findings.json", "evidence", "contexts"].iter().any(|name| it.ends_with(name))
    };
    let is_pack = |folder: &Path| {
        Pack::is_at(folder) && folder.join("findings.json").is_file() && folder.join("contexts").is_dir()
    };
    path.ancestors().filter(is_entry).filter_map(Path::parent).any(is_pack)
}
