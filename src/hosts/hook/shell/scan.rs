//! Splits a shell script into its simple commands. It reads whatever it is given, as a shell would if it can.
//!
//! No crate does this well enough for a guard. brush-parser refuses a script with a syntax error, whose earlier lines a
//! shell still runs, and tree-sitter-bash loses commands in and beside here-documents.

use std::mem::take;

/// Limit: Nested subshells, substitutions and `sh -c`. The hook denies the command.
pub const MAX_DEPTH: usize = 24;
/// The variable that stands for what `git rev-parse --show-toplevel` prints.
pub const TOP_LEVEL: &str = "_TOP_LEVEL";

#[derive(Debug, Default)]
pub struct Command {
    /// Without their quotes. Variables are not yet expanded.
    pub words: Vec<String>,
    pub reads: Vec<String>,
    pub writes: Vec<String>,
    /// Which of the script's here-documents it is given.
    pub document: Option<usize>,
    pub is_piped: bool,
}

#[derive(Debug)]
pub enum Item {
    Command(Command),
    /// The bounds of a subshell, outside which a `cd` in it has no effect.
    Enter,
    Leave,
    TooDeep,
}

#[derive(Debug, Default)]
pub struct Script {
    pub items: Vec<Item>,
    pub documents: Vec<String>,
}

/// A here-document whose text begins on the next line.
struct Awaited {
    index: usize,
    end: String,
    is_quoted: bool,
    strips_tabs: bool,
}

pub fn scan(text: &str, depth: usize) -> Script {
    let mut scanner = Scanner { rest: text, depth, awaited: Vec::new(), script: Script::default() };
    while !scanner.rest.is_empty() {
        scanner.list();
    }
    scanner.script
}

struct Scanner<'a> {
    rest: &'a str,
    depth: usize,
    awaited: Vec<Awaited>,
    script: Script,
}

impl<'a> Scanner<'a> {
    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn eat_any(&mut self, prefixes: &[&str]) -> bool {
        prefixes.iter().any(|prefix| self.eat(prefix))
    }

    fn next_char(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    /// The text before `end`, which is passed over too.
    fn until(&mut self, end: &str) -> &'a str {
        let (text, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        text
    }

    fn skip_blanks(&mut self) {
        while self.eat_any(&[" ", "\t", "\r", "\\\n"]) {}
    }

    /// Reads commands up to a closing parenthesis, or to the end.
    fn list(&mut self) {
        let mut command = Command::default();
        loop {
            self.skip_blanks();
            if self.rest.is_empty() || self.eat(")") {
                return self.finish(&mut command);
            } else if self.eat("\n")
                || (self.eat("#") && {
                    self.until("\n");
                    true
                })
            {
                self.finish(&mut command);
                self.documents();
            } else if self.eat_any(&["<(", ">("]) {
                self.subshell();
            } else if self.redirection(&mut command) {
            } else if self.eat_any(&["&&", "||", ";", "&"]) {
                self.finish(&mut command);
            } else if self.eat_any(&["|&", "|"]) {
                self.finish(&mut command);
                command.is_piped = true;
            } else if self.eat("(") {
                self.finish(&mut command);
                self.subshell();
            } else {
                let word = self.word();
                let is_descriptor =
                    self.rest.starts_with(['<', '>']) && word.bytes().all(|it| it.is_ascii_digit());
                command.words.extend((!is_descriptor).then(|| unquote(&word)));
            }
        }
    }

    fn finish(&mut self, command: &mut Command) {
        if !command.words.is_empty() || !command.writes.is_empty() || !command.reads.is_empty() {
            self.script.items.push(Item::Command(take(command)));
        }
    }

    fn redirection(&mut self, command: &mut Command) -> bool {
        if self.eat("<<<") {
            let text = unquote(&self.word());
            command.document = Some(self.script.documents.len());
            self.script.documents.push(text);
        } else if self.eat("<<") {
            let (strips_tabs, end, index) = (self.eat("-"), self.word(), self.script.documents.len());
            let is_quoted = end.contains(['\'', '"', '\\']);
            self.awaited.push(Awaited { index, end: unquote(&end), is_quoted, strips_tabs });
            command.document = Some(index);
            self.script.documents.push(String::new());
        } else if self.eat(">&") {
            let target = unquote(&self.word());
            command.writes.extend(Some(target).filter(|it| it != "-" && it.parse::<u8>().is_err()));
        } else if self.eat_any(&["&>>", "&>", ">>", ">|", ">", "<>"]) {
            command.writes.push(unquote(&self.word()));
        } else if self.eat_any(&["<&", "<"]) {
            command.reads.push(unquote(&self.word()));
        } else {
            return false;
        }
        true
    }

    fn documents(&mut self) {
        for Awaited { index, end, is_quoted, strips_tabs } in take(&mut self.awaited) {
            let mut text = String::new();
            while !self.rest.is_empty() {
                let line = self.until("\n").trim_end_matches('\r');
                if (if strips_tabs { line.trim_start_matches('\t') } else { line }) == end {
                    break;
                }
                text.extend([line, "\n"]);
            }
            if !is_quoted {
                self.nested(&text, |scanner| drop(scanner.expanding(None)));
            }
            if let Some(document) = self.script.documents.get_mut(index) {
                *document = text;
            }
        }
    }

    /// Reads `text` in a subshell, and says how much of it is left.
    fn nested<'b>(&mut self, text: &'b str, read: fn(&mut Scanner)) -> &'b str {
        if self.depth >= MAX_DEPTH {
            self.script.items.push(Item::TooDeep);
            return "";
        }
        self.script.items.push(Item::Enter);
        let mut inner = Scanner {
            rest: text,
            depth: self.depth + 1,
            awaited: Vec::new(),
            script: take(&mut self.script),
        };
        read(&mut inner);
        self.script = inner.script;
        self.script.items.push(Item::Leave);
        self.awaited.append(&mut inner.awaited);
        inner.rest
    }

    /// Reads on from an opening parenthesis, and gives what stood inside.
    fn subshell(&mut self) -> &'a str {
        let start = self.rest;
        // In arithmetic, `<<` opens no here-document.
        let sum = start.strip_prefix('(').and_then(|rest| rest.split_at_checked(rest.find(['(', ')'])?));
        if let Some(rest) = sum.and_then(|(_, rest)| rest.strip_prefix("))")) {
            self.rest = rest;
            return "";
        }
        self.rest = self.nested(start, |scanner| scanner.list());
        start.get(..start.len() - self.rest.len()).unwrap_or_default().trim_end_matches(')')
    }

    /// If a command substitution is next, reads it and gives what stands for its output.
    fn substitution(&mut self) -> Option<String> {
        let inside = if self.eat("$(") {
            self.subshell()
        } else if self.eat("`") {
            let inside = self.until("`");
            self.nested(inside, |scanner| scanner.list());
            inside
        } else {
            return None;
        };
        Some(match inside.split_whitespace().take(4).collect::<Vec<_>>()[..] {
            ["pwd"] => "${PWD}".into(),
            ["git", "rev-parse", "--show-toplevel"] => format!("${{{TOP_LEVEL}}}"),
            ["which", program] | ["command", "-v", program] => program.into(),
            _ => "${?}".into(),
        })
    }

    /// Text in which only substitutions and backslashes are special, up to `end`.
    fn expanding(&mut self, end: Option<char>) -> String {
        let mut text = String::new();
        loop {
            if let Some(output) = self.substitution() {
                text += &output;
                continue;
            }
            match self.next_char() {
                Some('\\') => text.extend(['\\'].into_iter().chain(self.next_char())),
                Some(next) if Some(next) != end => text.push(next),
                _ => return text,
            }
        }
    }

    /// One word, with its quotes.
    fn word(&mut self) -> String {
        self.skip_blanks();
        let mut word = String::new();
        while !self.rest.starts_with([' ', '\t', '\r', '\n', ';', '&', '|', '(', ')', '<', '>']) {
            if let Some(output) = self.substitution() {
                word += &output;
            } else if self.eat("$'") {
                // Here a backslash can escape the quote.
                word.push('\'');
                while let Some(next) = self.next_char().filter(|next| *next != '\'') {
                    let next = if next == '\\' { self.next_char() } else { Some(next) };
                    word.extend(next.filter(|next| *next != '\''));
                }
                word.push('\'');
            } else {
                match self.next_char() {
                    Some('\'') => word.extend(["'", self.until("'"), "'"]),
                    Some('"') => word.extend(["\"", &self.expanding(Some('"')), "\""]),
                    Some('\\') => word.extend(['\\'].into_iter().chain(self.next_char())),
                    Some(next) => word.push(next),
                    None => break,
                }
            }
        }
        word
    }
}

fn unquote(word: &str) -> String {
    shlex::Shlex::new(word).next().unwrap_or_else(|| word.to_owned())
}
