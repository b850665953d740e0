//! Results as people and programs read them.

pub mod annotations;
pub mod check;
pub mod debate_log;
pub mod escape;
pub mod eval;
pub mod gate;
pub mod html;
pub mod page;
pub mod progress;
pub mod review;
pub mod sarif;
pub mod seats;
pub mod setup;
pub mod snippet;

/// A value as JSON spells it.
pub fn word(value: &impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|it| it.as_str().map(str::to_owned)).unwrap_or_default()
}
