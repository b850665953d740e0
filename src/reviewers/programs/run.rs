//! The processes of one program for one assignment: one for its answer, and one more if that is unusable.

use std::ops::ControlFlow;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::Result;

use super::{Job, Program, REVIEWER_VARIABLE, Report, process};
use crate::engine::progress::Event;
use crate::engine::{Brief, Toolbox, Usage, Workspace, signing};
use crate::reviewers::attempt::{Attempt, Ended, parse_answer};
use crate::reviewers::client::Budget;
use crate::reviewers::fault::Fault;
use crate::reviewers::panel::Model;
use crate::reviewers::prompt::{estimate_pictures, estimate_tokens, rules_and_schema};

/// How much of an unusable answer the next process is shown.
const QUOTED_ANSWER_BYTES: usize = 64 * 1024;
/// How many of the last lines on standard error explain a failure.
const ERROR_LINES: usize = 3;

pub struct Run<'a> {
    pub program: &'a Program,
    pub model: &'a Model,
    pub brief: &'a Brief,
    pub toolbox: &'a Arc<dyn Toolbox>,
    pub workspace: Option<Workspace>,
    pub budget: &'a Budget,
    pub attempt: &'a Attempt<'a>,
}

impl Program {
    /// All that the program is told.
    pub fn prompt(&self, brief: &Brief, withheld: &[String]) -> String {
        let files: Vec<_> =
            brief.pictures.iter().map(|it| format!("- {}: {}", it.name, it.file_name())).collect();
        let place = self.dialect.copy_without.map_or("the repository".to_owned(), |names| {
            format!("a copy of the repository's text files, without its history or any {}", names.join(", "))
        });
        let access = match self.reads_files {
            _ if !files.is_empty() => format!(
                "The images are these files in your working folder. Open each one that is not attached, and nothing \
                 else:\n{}",
                files.join("\n")
            ),
            true => format!(
                "You are in {place}, and may read and search it. Change nothing, and do not run assize. The \
                 text under review is the one in this brief. To stay independent, and to keep credentials private, do not open these: {}",
                withheld.join(", ")
            ),
            false => brief.excerpts.clone(),
        };
        [rules_and_schema(brief).as_str(), &brief.shared, &access, &brief.own].join("\n\n")
    }
}

impl Run<'_> {
    /// The review's summary of the answer that it stored.
    pub async fn conduct(&self) -> Result<String, Ended> {
        let withheld = self.workspace.as_ref().map_or(&[][..], |workspace| &workspace.withheld);
        let mut prompt = self.program.prompt(self.brief, withheld);
        loop {
            let (text, model) = self.ask(&prompt).await?;
            let secrets = &self.program.secrets;
            match self
                .attempt
                .offer(parse_answer(&text), model.as_deref(), &secrets.all(), |it| secrets.quote(it))?
            {
                ControlFlow::Break(summary) => return Ok(summary),
                ControlFlow::Continue(repair) => {
                    let earlier = &text[..text.floor_char_boundary(QUOTED_ANSWER_BYTES)];
                    prompt += &format!("\n\nYou have answered once:\n\n{earlier}\n\n{repair}");
                }
            }
        }
    }

    /// Runs the program once, for its answer and the model that it reports.
    async fn ask(&self, prompt: &str) -> Result<(String, Option<String>), Fault> {
        self.budget.check()?;
        let unprepared = |error| Fault::fatal(format!("cannot prepare the program: {error}"));
        let mut scratch = tempfile::Builder::new();
        // It holds the brief, and may hold a copy of the repository.
        #[cfg(unix)]
        scratch.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch = scratch.tempdir().map_err(unprepared)?;
        let nowhere = Workspace { root: scratch.path().to_owned(), withheld: Vec::new() };
        let workspace = match self.program.dialect.copy_without {
            Some(names) => self.copy(scratch.path(), names).await.map(|()| &nowhere).map_err(unprepared)?,
            None => self.workspace.as_ref().unwrap_or(&nowhere),
        };
        let Brief { schema, pictures, .. } = self.brief;
        for picture in pictures {
            std::fs::write(scratch.path().join(picture.file_name()), &picture.png).map_err(unprepared)?;
        }
        let job = Job { model: &self.model.id, schema, pictures, scratch: scratch.path(), workspace };
        let command = self.command(&job, prompt).map_err(unprepared)?;

        (self.attempt.account.report)(Event::Asking(&self.model.name));
        let finished = process::run(command, prompt.to_owned(), self.budget.limits.timeout()).await;
        let report =
            finished.as_ref().map(|it| (self.program.dialect.read)(&it.stdout, &job)).unwrap_or_default();
        self.charge(&report, prompt);
        let process::Finished { status, stderr, .. } = finished?;
        match report.answer {
            Some(answer) if status.success() => Ok((answer, report.model)),
            _ => {
                let lines: Vec<_> = stderr.lines().filter(|line| !line.trim().is_empty()).collect();
                let last_words = || lines[lines.len().saturating_sub(ERROR_LINES)..].join(" ");
                let said = self.program.secrets.quote(&report.error.unwrap_or_else(last_words));
                let said = if said.is_empty() { "it gave no reason" } else { &said };
                Err(Fault::fatal(format!("it ended without an answer ({status}): {said}")))
            }
        }
    }

    async fn copy(&self, folder: &Path, without: &'static [&'static str]) -> std::io::Result<()> {
        let (toolbox, folder) = (Arc::clone(self.toolbox), folder.to_owned());
        // Most desktop file systems ignore case.
        let is_left_out = move |path: &str| {
            let path = format!("/{}/", path.to_lowercase());
            without
                .iter()
                .any(|name| path.contains(&format!("/{}/", name.trim_end_matches('/').to_lowercase())))
        };
        tokio::task::spawn_blocking(move || toolbox.copy_to(&folder, &is_left_out)).await?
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
            .env_remove(crate::base::trust::VARIABLE);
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
        for (total, usage) in [(&self.attempt.account.usage, reported), (&self.budget.spent, charged)] {
            let mut sum = total.get();
            sum += usage;
            total.set(sum);
        }
    }
}
