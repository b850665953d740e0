//! One program's attempt at one assignment: its answer, and one more process if that is unusable.

use std::process::Command;

use super::{Job, Program, REVIEWER_VARIABLE, Report, process};
use crate::evidence::{Assurance, Brief, Receipt, Reviewer, Submission, Usage, signing};
use crate::reviewers::client::{Account, Ledger};
use crate::reviewers::fault::{self, Fault};
use crate::reviewers::interview::{Ended, parse_answer};
use crate::reviewers::panel::Model;
use crate::reviewers::progress::Event;
use crate::reviewers::prompt::{estimate_pictures, estimate_tokens, rules_and_schema};
use crate::reviewers::toolbox::Workspace;

/// How much of an unusable answer the next process is shown.
const QUOTED_ANSWER_BYTES: usize = 64 * 1024;
/// How many of the last lines on standard error explain a failure.
const ERROR_LINES: usize = 3;

pub struct Sitting<'a> {
    pub program: &'a Program,
    pub model: &'a Model,
    pub brief: &'a Brief,
    pub workspace: Option<Workspace>,
    pub ledger: &'a Ledger,
    pub account: &'a Account<'a>,
    pub submit: &'a dyn Fn(Submission) -> anyhow::Result<Receipt>,
}

impl Program {
    /// All that the program is told.
    pub fn prompt(&self, brief: &Brief, withheld: &[String]) -> String {
        let files: Vec<_> =
            brief.pictures.iter().map(|it| format!("- {}: {}", it.name, it.file_name())).collect();
        let access = match self.reads_files {
            _ if !files.is_empty() => format!(
                "The images are these files in your working folder. Open each one that is not attached, and nothing \
                 else:\n{}",
                files.join("\n")
            ),
            true => format!(
                "You are in the repository, and may read and search it. Change nothing, and do not run assize. The \
                 text under review is the one in this brief. To stay independent, and to keep credentials private, do not open these: {}",
                withheld.join(", ")
            ),
            false => brief.excerpts.clone(),
        };
        [rules_and_schema(brief).as_str(), &brief.shared, &access, &brief.own].join("\n\n")
    }
}

impl Sitting<'_> {
    /// The engine's summary of the answer that it stored.
    pub async fn conduct(&self) -> Result<String, Ended> {
        let withheld = self.workspace.as_ref().map_or(&[][..], |workspace| &workspace.withheld);
        let mut prompt = self.program.prompt(self.brief, withheld);
        let mut may_repair = true;
        loop {
            let (text, model) = self.ask(&prompt).await?;
            let problems = match parse_answer(&text) {
                Ok(answer) => {
                    let reviewer =
                        Reviewer { name: self.model.name.clone(), model, assurance: Assurance::Direct };
                    let submission = Submission { answer, reviewer, usage: self.account.usage.get() };
                    match (self.submit)(submission).map_err(Ended::Engine)? {
                        Receipt::Stored { summary } => return Ok(summary),
                        Receipt::Returned { .. } => return Ok("sent back for repair".into()),
                        Receipt::Rejected { problems } => problems,
                    }
                }
                Err(error) => vec![format!("the answer is not valid JSON: {error}")],
            };
            let summary = quote(&problems.join("; "));
            if !std::mem::take(&mut may_repair) {
                return Err(Fault::fatal(format!("its answer was unusable twice: {summary}")).into());
            }
            (self.account.report)(Event::Notice(&format!("asking again: {summary}")));
            prompt += &format!(
                "\n\nYou have answered once:\n\n{}\n\nThat answer cannot be used:\n- {}\n\n\
                 Give the whole answer again, corrected, as one JSON object.",
                &text[..text.floor_char_boundary(QUOTED_ANSWER_BYTES)],
                problems.join("\n- ")
            );
        }
    }

    /// Runs the program once, for its answer and the model that it reports.
    async fn ask(&self, prompt: &str) -> Result<(String, Option<String>), Fault> {
        self.ledger.check_budget()?;
        let unprepared = |error| Fault::fatal(format!("cannot prepare the program: {error}"));
        let scratch = tempfile::tempdir().map_err(unprepared)?;
        let nowhere = Workspace { root: scratch.path().to_owned(), withheld: Vec::new() };
        let workspace = self.workspace.as_ref().unwrap_or(&nowhere);
        let Brief { schema, pictures, .. } = self.brief;
        for picture in pictures {
            std::fs::write(scratch.path().join(picture.file_name()), &picture.png).map_err(unprepared)?;
        }
        let job = Job { model: &self.model.id, schema, pictures, scratch: scratch.path(), workspace };
        let command = self.command(&job, prompt).map_err(unprepared)?;

        (self.account.report)(Event::Asking(&self.model.name));
        let finished = process::run(command, prompt.to_owned(), self.ledger.limits.timeout()).await;
        let report = finished.as_ref().map(|it| (self.program.dialect.read)(&it.stdout)).unwrap_or_default();
        self.charge(&report, prompt);
        let process::Finished { status, stderr, .. } = finished?;
        match report.answer {
            Some(answer) if status.success() => Ok((answer, report.model.as_deref().map(quote))),
            _ => {
                let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
                let last_words = || lines[lines.len().saturating_sub(ERROR_LINES)..].join(" ");
                let said = quote(&report.error.unwrap_or_else(last_words));
                let said = if said.is_empty() { "it gave no reason" } else { &said };
                Err(Fault::fatal(format!("it ended without an answer ({status}): {said}")))
            }
        }
    }

    fn command(&self, job: &Job<'_>, prompt: &str) -> std::io::Result<Command> {
        let Program { executable, command: words, dialect, .. } = self.program;
        let mut command = Command::new(executable.clone().map_err(std::io::Error::other)?);
        for word in words.iter().skip(1) {
            let mut word = word.clone();
            for (mark, file, content) in
                [("{brief}", "brief.md", prompt), ("{schema}", "answer.schema.json", &job.schema.to_string())]
            {
                if word.contains(mark) {
                    word = word.replace(mark, &job.file(file, content)?.to_string_lossy());
                }
            }
            command.arg(word.replace("{model}", job.model));
        }
        command
            .current_dir(&job.workspace.root)
            .env(REVIEWER_VARIABLE, "1")
            .env_remove(signing::KEY_VARIABLE)
            .env_remove(crate::trust::VARIABLE);
        (dialect.prepare)(&mut command, job)?;
        Ok(command)
    }

    /// The record gets only what was reported. The budget must also hold for a program that reports nothing.
    fn charge(&self, report: &Report, prompt: &str) {
        let reported = Usage { calls: 1, ..report.usage };
        let mut charged = reported;
        if reported.input_tokens == 0 {
            charged.input_tokens = estimate_tokens(prompt) + estimate_pictures(self.brief);
            charged.output_tokens = report.answer.as_deref().map_or(0, estimate_tokens);
        }
        for (total, usage) in [(&self.account.usage, reported), (&self.ledger.spent, charged)] {
            let mut sum = total.get();
            sum += usage;
            total.set(sum);
        }
    }
}

/// A program's words as one short line. It had the environment, and a failure goes on the record.
fn quote(text: &str) -> String {
    let is_secret =
        |name: &str| ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.contains(word));
    let secrets =
        std::env::vars_os().filter(|(name, value)| is_secret(&name.to_string_lossy()) && value.len() >= 8);
    fault::abridge(
        &secrets.fold(text.to_owned(), |text, (_, value)| text.replace(&*value.to_string_lossy(), "[key]")),
    )
}
