//! Results go to stdout and notices to stderr. A closed pipe is not an error.

use std::env;
use std::fs::File;
use std::io::{ErrorKind, Write as _};

use anyhow::{Context as _, Result};
use clap::builder::{PossibleValuesParser, TypedValueParser as _};
use clap::{ArgMatches, Command, ValueEnum, arg};
use serde::Serialize;

use crate::engine::output::{code_quality, sarif};
use crate::engine::{Outcome, Output};

#[derive(Debug, Clone, Copy, ValueEnum)]
pub enum Format {
    Text,
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// A Code Quality report for GitLab
    Gitlab,
}

impl Format {
    /// Gives `--format` and `--json` to each command that reports.
    pub fn offered_by(command: Command) -> Command {
        let formats: &[Self] = match command.get_name() {
            _ if command.has_subcommands() => return command.mut_subcommands(Self::offered_by),
            "hook" | "mcp" | "completions" => return command,
            "check" | "review" => Self::value_variants(),
            "gate" => &[Self::Text, Self::Json, Self::Github, Self::Gitlab],
            _ => &[Self::Text, Self::Json],
        };
        let names = PossibleValuesParser::new(formats.iter().filter_map(Self::to_possible_value));
        let format = arg!(--format <FORMAT> "How to print the result").default_value("text");
        command.next_help_heading(None).args([
            format.value_parser(names.try_map(|name| Self::from_str(&name, false))),
            arg!(--json "Short for --format json").conflicts_with("format"),
        ])
    }

    pub fn chosen(matches: &ArgMatches) -> Self {
        match (matches.subcommand(), matches.try_get_one("json"), matches.try_get_one("format")) {
            (Some((_, inner)), ..) => Self::chosen(inner),
            (_, Ok(Some(true)), _) => Self::Json,
            (.., format) => format.ok().flatten().copied().unwrap_or(Self::Text),
        }
    }

    pub fn print(self, output: &impl Output) -> Result<Outcome> {
        match self {
            Self::Text => print(&output.text()),
            Self::Json => print_json(output),
            Self::Sarif => print_json(&sarif::log(output)),
            Self::Gitlab => print_json(&code_quality::report(output)),
            Self::Github => print(&output.annotations()).and_then(|()| add_to_job_summary(output)),
        }?;
        output.notices().iter().for_each(|line| notice(line));
        Ok(output.outcome())
    }
}

fn add_to_job_summary(output: &impl Output) -> Result<()> {
    let Some((path, summary)) = env::var_os("GITHUB_STEP_SUMMARY").zip(output.job_summary()) else {
        return Ok(());
    };
    let file = File::options().append(true).create(true).open(path);
    file.and_then(|mut file| file.write_all(summary.as_bytes()))
        .context("cannot write the job summary that GITHUB_STEP_SUMMARY names")
}

fn print_json(document: &impl Serialize) -> Result<()> {
    print(&(serde_json::to_string_pretty(document)? + "\n"))
}

/// Colour codes in `text` are dropped unless stdout is a terminal that wants them.
pub fn print(text: &str) -> Result<()> {
    // Left to itself, the stream would make a system call for each line.
    let choice = anstream::AutoStream::choice(&std::io::stdout());
    let has_codes = text.bytes().fold(false, |has, byte| has | (byte.is_ascii_control() & (byte != b'\n')));
    let strip = || if has_codes { anstream::adapter::strip_str(text).to_string() } else { text.to_owned() };
    let plain = (choice == anstream::ColorChoice::Never).then(strip);
    let mut stdout: Box<dyn std::io::Write> = if plain.is_some() {
        Box::new(std::io::stdout().lock())
    } else {
        Box::new(anstream::stdout().lock())
    };
    match stdout.write_all(plain.as_deref().unwrap_or(text).as_bytes()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error).context("cannot print the result"),
        _ => Ok(()),
    }
}

pub fn notice(line: &str) {
    let _ = writeln!(anstream::stderr(), "{line}");
}
