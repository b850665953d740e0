//! Results as people and programs read them.

pub mod escape;
pub mod progress;
