//! `assize seat`: the coordinator's and the outside reviewer's commands.

use std::io::{IsTerminal as _, Read as _};
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use serde_json::Value;

use super::output::Format;
use crate::base::{Repo, Source};
use crate::commands::subject;
use crate::engine::Outcome;
use crate::engine::delegation::Handling;

/// More than any answer may have, so that the review itself says what the limit is.
const MAX_INPUT_BYTES: u64 = 1024 * 1024;

#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Show whom to start, with a one-line prompt for each
    List {
        /// One ADR, by path or by number, or one pack [default: every delegated review]
        target: Option<String>,
    },
    /// Take an assignment, and read its brief
    Take {
        /// As `assize seat list` or your prompt gives it
        ticket: String,
        /// A name that no other reviewer has
        #[arg(long, required_unless_present = "page", requires = "model")]
        name: Option<String>,
        /// The id of the model that you are, as far as you know it, or "human"
        #[arg(long, requires = "name")]
        model: Option<String>,
        /// The key from the end of the page before
        #[arg(long, value_name = "KEY")]
        page: Option<String>,
    },
    /// Hand in the answer to an assignment
    #[command(after_long_help = include_str!("help/submit.md"))]
    Submit {
        /// As `assize seat list` or your prompt gives it
        ticket: String,
        /// The answer, in JSON [default: standard input]
        file: Option<PathBuf>,
    },
    /// Take an assignment back from its reviewer, and offer it again
    Release {
        /// As `assize seat list` or your prompt gives it
        ticket: String,
    },
}

impl Command {
    pub fn run(&self, repo: Repo, format: Format) -> Result<Outcome> {
        let seats = subject::seats(&repo);
        match self {
            Self::List { target } => format.print(&subject::list_seats(repo, target.as_deref())?),
            Self::Take { ticket, name, model, page } => {
                format.print(&seats.take(ticket, name.as_deref().zip(model.as_deref()), page.as_deref())?)
            }
            Self::Submit { ticket, file } => {
                let submitted = seats.submit(ticket, read_answer(file.as_deref())?)?;
                let outcome = format.print(&submitted)?;
                ensure!(submitted.result != Handling::Rejected, "the answer was not stored");
                Ok(outcome)
            }
            Self::Release { ticket } => format.print(&seats.release(ticket)?),
        }
    }
}

fn read_answer(file: Option<&Path>) -> Result<Value> {
    let source = match file.filter(|file| *file != Path::new("-")) {
        Some(file) => Source::read(file).with_context(|| format!("cannot read {}", file.display()))?,
        None if std::io::stdin().is_terminal() => bail!("name the answer's file, or pipe the answer in"),
        None => {
            let mut bytes = Vec::new();
            std::io::stdin()
                .take(MAX_INPUT_BYTES)
                .read_to_end(&mut bytes)
                .context("cannot read the answer")?;
            Source::decode(bytes).context("cannot read the answer")?
        }
    };
    // Models and people paste answers with their Markdown fence.
    let text = source.text().trim();
    let fenced = text.strip_prefix("```").and_then(|rest| rest.split_once('\n')?.1.strip_suffix("```"));
    serde_json::from_str(fenced.unwrap_or(text))
        .context("the answer is not JSON; mend it and submit it again")
}
