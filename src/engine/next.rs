//! What to do now, with its commands kept apart from its words so that each front end can name them in its own way.

use std::fmt;

use anyhow::Result;
use serde::Serialize;

use crate::base::{one_line, shell_word};

#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub enum Command {
    Assize {
        /// Such as `seat take`.
        name: &'static str,
        /// The kind of subject, where one command serves several.
        subject: &'static str,
        /// As a shell takes them.
        arguments: Vec<String>,
    },
    Shell(String),
}

impl Command {
    pub fn new(name: &'static str) -> Self {
        Self::on("", name)
    }

    pub fn on(subject: &'static str, name: &'static str) -> Self {
        Self::Assize { name, subject, arguments: Vec::new() }
    }

    /// Adds a value, such as a path, which may hold anything.
    pub fn arg(self, value: &str) -> Self {
        self.with(&shell_word(value))
    }

    /// Adds options and placeholders as they are.
    pub fn with(mut self, words: &str) -> Self {
        if let Self::Assize { arguments, .. } = &mut self {
            arguments.extend((!words.is_empty()).then(|| words.to_owned()));
        }
        self
    }

    pub fn has(&self, option: &str) -> bool {
        matches!(self, Self::Assize { arguments, .. } if arguments.iter().any(|it| it.split(' ').next() == Some(option)))
    }

    pub fn is(&self, wanted: &str) -> bool {
        matches!(self, Self::Assize { name, .. } if *name == wanted)
    }
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Assize { name, arguments, .. } => {
                write!(f, "assize {name}")?;
                arguments.iter().try_for_each(|argument| write!(f, " {argument}"))
            }
            Self::Shell(line) => f.write_str(line),
        }
    }
}

/// A sentence or two. It can also be an error.
#[derive(Debug, Clone, PartialEq, Eq)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String", description = "What to do now."))]
pub struct Step(pub Vec<Piece>);

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Piece {
    Words(String),
    Command(Command),
}

/// Joins words and commands into a [`Step`].
macro_rules! step {
    ($($piece:expr),+ $(,)?) => { $crate::engine::Step(vec![$($piece.into()),+]) };
}
pub(crate) use step;

impl<T: AsRef<str>> From<T> for Piece {
    fn from(words: T) -> Self {
        Self::Words(words.as_ref().to_owned())
    }
}

impl From<Command> for Piece {
    fn from(command: Command) -> Self {
        Self::Command(command)
    }
}

impl Step {
    pub fn render(&self, name: impl Fn(&Command) -> String) -> String {
        let text = |piece: &Piece| match piece {
            Piece::Words(words) => words.clone(),
            Piece::Command(command) => name(command),
        };
        self.0.iter().map(text).collect()
    }

    /// As the terminal shows them.
    pub fn lines(steps: &[Self]) -> String {
        steps.iter().map(|step| format!("next: {}\n", one_line(&step.to_string()))).collect()
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(|command| format!("`{command}`")))
    }
}

impl std::error::Error for Step {}

impl Serialize for Step {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for Command {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
