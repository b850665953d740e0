//! A change and its decisions, as people and programs read them.

pub mod governing;
pub mod html;
pub mod preview;
pub mod report;
