//! A user's own command, which prints the answer and nothing else.

use super::{Dialect, Job, Report};

pub const DIALECT: Dialect = Dialect { prepare: |_, _| Ok(()), read, copy_without: None };

fn read(output: &str, _: &Job<'_>) -> Report {
    Report { answer: (!output.trim().is_empty()).then(|| output.to_owned()), ..Report::default() }
}
