//! ADRs and their reviews as people and programs read them.

pub mod check;
pub mod debate_log;
pub mod html;
pub mod list;
pub mod review;
