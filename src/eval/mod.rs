//! Measures reviewers on cases with known answers. It holds real reviews, and adds only the marking.

mod adr;
mod built_in;
mod case;
mod checkout;
mod flaw;
mod ledger;
mod page;
mod rate;
mod reading;
mod run;
mod score;
mod sitting;

pub use case::{Subject, Twin};
pub use ledger::{last_score, panel_name};
pub use rate::Rate;
pub use reading::{Arm, Found, State, Verdict};
pub use run::Measurement;
pub use score::{ArmScore, Marked, Scores};
