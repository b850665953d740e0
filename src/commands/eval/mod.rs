//! Measures reviewers on cases with known answers. It holds real reviews, and adds only the marking.

mod adr;
mod case;
mod change;
mod checkout;
mod flaw;
mod observation;
mod page;
mod rate;
mod results;
mod run;
mod score;
mod terminal;
mod trial;

pub use results::{last_score, panel_name};
pub use run::Measurement;
#[cfg(test)]
pub use score::Scores;
pub use terminal::{prompts, standing};
