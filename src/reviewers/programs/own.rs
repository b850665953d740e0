//! A user's own command, which prints the answer and nothing else.

use super::{Dialect, Report};

pub const DIALECT: Dialect = Dialect { prepare: |_, _| Ok(()), read };

fn read(output: &str) -> Report {
    Report { answer: (!output.trim().is_empty()).then(|| output.to_owned()), ..Report::default() }
}
