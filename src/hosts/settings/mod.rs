//! Edits to other programs' settings, and to our own, that keep their comments and layout.

mod json;
pub mod toml;

pub use json::Json;
