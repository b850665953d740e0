//! Holds each changed ADR against the evidence beside it. It calls no model and reads no log.

mod candidates;
mod changes;
mod conflicts;
mod evidence;
mod includers;
mod judge;
mod life_cycle;
mod objections;
mod passed_over;
mod policy;
mod run;
mod supersede;
mod text;
mod tree;
mod unbound;
mod unstaged;
mod verdict;
mod waiver;

pub use policy::Policy;
pub use run::run;
pub use supersede::supersede;
pub use tree::{Objects, Scope, merge_base};
pub use verdict::{Exemption, Judgement, State, Verdict};
pub use waiver::{check_notes, waive};
