//! Harnery's page-review format, in which packs are stored. A review reads a pack only through `import`, into its
//! journal, and writes to it only through `export`.

pub mod critique;
mod evidence;
pub mod export;
pub mod findings;
pub mod import;
pub mod manifest;
pub mod plan;
