//! What Assize answers when a coding agent's host calls its hooks.

mod wiring;

pub use wiring::{Wiring, wiring};
