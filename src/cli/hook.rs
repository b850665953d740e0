//! `assize hook`: an agent's host gives an event on standard input, and reads the decision.

use std::io::{IsTerminal as _, Read as _, stdin};

use anyhow::{Context as _, Result, ensure};

use super::output;
use crate::engine::Outcome;
use crate::hosts::{Host, hook};

/// Limit: A hook's event. The hook exits 1, and the host goes ahead.
const MAX_INPUT_MIB: u64 = 64;

/// The decision is in what it prints. Exit code 2 would block the host, so it never fails that way.
pub fn run(host: &'static Host) -> Result<Outcome> {
    ensure!(
        !stdin().is_terminal(),
        "`assize hook` is for an agent's host to run; `assize init` sets that up"
    );
    let (mut input, limit) = (Vec::new(), MAX_INPUT_MIB * 1024 * 1024);
    let length = stdin().take(limit + 1).read_to_end(&mut input).context("cannot read the event")?;
    // A reviewer that Assize itself has started is no agent at work.
    if std::env::var_os("ASSIZE_REVIEWER").is_none_or(|value| value != "1") {
        ensure!(length as u64 <= limit, "the event is over {MAX_INPUT_MIB} MiB, so it was not checked");
        output::print(&hook::answer(host, &input)?)?;
    }
    Ok(Outcome::Pass)
}
