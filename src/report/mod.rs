//! Results as people and programs read them.

pub mod annotations;
pub mod check;
pub mod debate_log;
pub mod escape;
pub mod progress;
pub mod review;
pub mod sarif;
pub mod snippet;
