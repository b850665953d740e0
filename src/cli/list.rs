//! `assize list`: the records found.

use std::fmt::Write as _;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;

use super::output::{self, FormatArgs};
use crate::adr::{Collection, Document, Status};
use crate::evidence::Outcome;
use crate::report::escape;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Records, or folders of them [default: the whole repository]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    format: FormatArgs,
}

#[derive(Serialize)]
struct Listing<'a> {
    schema: &'static str,
    records: Vec<Record<'a>>,
    unreadable: Vec<Unread<'a>>,
    searched: &'a [String],
}

#[derive(Serialize)]
struct Record<'a> {
    path: &'a str,
    number: Option<u64>,
    title: Option<&'a str>,
    status: Option<Status>,
    date: Option<String>,
}

#[derive(Serialize)]
struct Unread<'a> {
    path: &'a str,
    message: String,
}

pub fn run(args: &Args) -> Result<Outcome> {
    let (repo, config) = super::open_repo()?;
    let found = Collection::load(&repo, &config.adr, &args.paths)?;
    let listing = Listing {
        schema: "assize-list/v1",
        records: found.records.iter().map(Record::of).collect(),
        unreadable: found
            .unreadable
            .iter()
            .map(|(path, why)| Unread { path, message: why.to_string() })
            .collect(),
        searched: &found.searched,
    };
    args.format.print(&listing, |listing| table(&listing.records))?;

    for Unread { path, message } in &listing.unreadable {
        output::notice(&escape::one_line(&format!("{path}: {message}")));
    }
    if found.records.is_empty() && found.unreadable.is_empty() {
        explain_none_found("list", &found.searched);
    }
    let is_whole = !found.records.is_empty() && found.unreadable.is_empty();
    Ok(if is_whole { Outcome::Pass } else { Outcome::Incomplete })
}

pub fn explain_none_found(command: &str, searched: &[String]) {
    output::notice("No ADRs found. Searched:");
    for place in searched {
        output::notice(&format!("  {}", escape::one_line(place)));
    }
    output::notice(&format!(
        "Name their folder, as in `assize {command} PATH`, or add it to `folders` under [adr] in assize.toml."
    ));
}

impl<'a> Record<'a> {
    fn of(doc: &'a Document) -> Self {
        Self {
            path: &doc.path,
            number: doc.number,
            title: doc.title.as_ref().map(|title| title.value.as_str()),
            status: doc.status(),
            date: doc.date.as_ref().map(|date| date.value.to_string()),
        }
    }
}

fn table(records: &[Record]) -> String {
    let width =
        records.iter().filter_map(|record| record.number).max().map_or(1, |number| number.to_string().len());
    let mut table = String::new();
    for record in records {
        let _ = writeln!(
            table,
            "{:>width$}  {:10}  {:10}  {}  ({})",
            record.number.map_or("-".to_owned(), |number| number.to_string()),
            record.status.map_or("-", Status::name),
            record.date.as_deref().unwrap_or("-"),
            escape::one_line(record.title.unwrap_or("-")),
            escape::one_line(record.path),
        );
    }
    table
}
