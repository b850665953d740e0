//! Holds each changed ADR against the evidence beside it. It calls no model and reads no log.

mod candidates;
mod changes;
mod conflicts;
mod editorial;
mod evidence;
mod includers;
mod judge;
mod life_cycle;
mod objections;
mod passed_over;
mod run;
mod settled;
mod supersede;
mod text;
mod unbound;
mod unstaged;
mod waiver;

pub use run::run;
pub use settled::settled;
pub use supersede::{supersede, supersede_predecessors};
pub use waiver::{WAIVERS, Waived, waive};
