//! What a shell command does, as far as its text shows. Nothing here runs it.

mod git;
mod programs;
mod scan;
#[cfg(test)]
mod tests;
mod trust;

use std::collections::BTreeMap;
use std::env;
use std::mem::{replace, take};
use std::path::{Path, PathBuf};

use self::scan::{Command, Item, MAX_DEPTH, TOP_LEVEL, scan};
use super::action::Action;
use super::paths;
use crate::base::Repo;

/// Limit: An agent's command, with its variables and inner scripts. The hook denies it.
const MAX_BYTES: usize = 4 * 1024 * 1024;
/// Limit: Files that a command names. The hook denies it.
const MAX_ACTIONS: usize = 20_000;

const KEYWORDS: [&str; 11] = ["{", "}", "!", "if", "then", "elif", "else", "fi", "while", "until", "do"];
const SHELLS: [&str; 8] = ["sh", "bash", "zsh", "dash", "ksh", "fish", "pwsh", "powershell"];
/// Programs that run the rest of the line, each with its options that have a value.
const WRAPPERS: [(&str, &[&str]); 14] = [
    ("env", &["-u", "--unset", "-C", "--chdir"]),
    ("sudo", &["-u", "-g", "-D"]),
    ("doas", &["-u"]),
    ("command", &[]),
    ("builtin", &[]),
    ("exec", &["-a"]),
    ("nohup", &[]),
    ("setsid", &[]),
    ("time", &["-f", "-o"]),
    ("nice", &["-n"]),
    ("stdbuf", &["-i", "-o", "-e"]),
    ("timeout", &["-s", "-k"]),
    ("xargs", &["-I", "-n", "-P", "-L", "-d"]),
    ("npx", &["-p"]),
];

/// Package managers that run the rest of the line after `run` or `exec`.
const RUNNERS: [&str; 9] = ["uv", "poetry", "pipenv", "pdm", "pixi", "npm", "pnpm", "yarn", "bundle"];

pub fn actions(script: &str, folder: &Path) -> Vec<Action> {
    let mut shell = Shell { folder: folder.to_owned(), ..Shell::default() };
    shell.script(script);
    if shell.is_spent() { vec![Action::Obscure] } else { shell.actions }
}

#[derive(Default)]
struct Shell {
    folder: PathBuf,
    /// Where `cd -` and `popd` lead.
    last_folder: Option<PathBuf>,
    variables: BTreeMap<String, String>,
    /// What the last command printed, if its text shows that.
    printed: String,
    depth: usize,
    bytes: usize,
    actions: Vec<Action>,
}

impl Shell {
    fn is_spent(&self) -> bool {
        self.bytes > MAX_BYTES || self.actions.len() > MAX_ACTIONS
    }

    fn script(&mut self, text: &str) {
        self.bytes = self.bytes.saturating_add(if self.depth < MAX_DEPTH { text.len() } else { usize::MAX });
        if self.is_spent() {
            return;
        }
        self.depth += 1;
        let script = scan(text, self.depth);
        let mut outer = Vec::new();
        for item in script.items {
            match item {
                _ if self.is_spent() => break,
                Item::Enter => outer.push(self.folder.clone()),
                Item::Leave => self.folder = outer.pop().unwrap_or_default(),
                Item::TooDeep => self.bytes = usize::MAX,
                Item::Command(command) => self.command(&command, &script.documents),
            }
        }
        self.depth -= 1;
    }

    fn command(&mut self, command: &Command, documents: &[String]) {
        let piped = Some(take(&mut self.printed)).filter(|_| command.is_piped);
        let input =
            command.document.and_then(|index| documents.get(index).cloned()).or(piped).unwrap_or_default();
        // Each command is read from the folder that it runs in.
        self.bytes = self.bytes.saturating_add(self.folder.as_os_str().len());
        for file in self.words(&command.reads) {
            self.actions.push(Action::Read(paths::from(&self.folder, &file)));
        }
        for file in
            self.words(&command.writes).iter().filter(|file| !file.is_empty() && !file.starts_with("/dev/"))
        {
            // The file that an unknown variable names could be any.
            self.actions.extend(file.contains('$').then(|| Action::Run(self.folder.clone())));
            self.actions.push(Action::Write(paths::from(&self.folder, file)));
        }
        let words = self.words(&command.words);
        self.actions.extend(trust::is_set(&words, &input, &command.writes).then_some(Action::SetTrust));
        self.run(&words, input);
    }

    fn run(&mut self, mut words: &[String], input: String) {
        let (mut folder, mut takes_input_as_args) = (self.folder.clone(), false);
        let (program, args) = loop {
            let Some((first, mut rest)) = words.split_first() else { return };
            let program = program_name(first);
            if let Some((name, value)) = first.split_once('=').filter(|(name, _)| is_name(name)) {
                self.variables.insert(name.to_owned(), value.to_owned());
            } else if let Some((_, valued)) = WRAPPERS.iter().find(|(name, _)| *name == program) {
                takes_input_as_args |= program == "xargs";
                // The number is the duration that `timeout` takes.
                while let [option, after @ ..] = rest
                    && option.starts_with(|c: char| c == '-' || c.is_ascii_digit())
                {
                    rest = after;
                    if let [value, after @ ..] = rest
                        && valued.contains(&option.as_str())
                    {
                        rest = after;
                        if matches!(option.as_str(), "-C" | "--chdir" | "-D") {
                            folder = enter(&folder, value);
                        }
                    }
                }
            } else if RUNNERS.contains(&program.as_str())
                && let [verb, after @ ..] = rest
                && matches!(verb.as_str(), "run" | "exec")
            {
                // What follows may also be the name of a script, which could do anything.
                self.actions.push(Action::Run(folder.clone()));
                rest = &after[after.iter().take_while(|word| word.starts_with('-')).count()..];
            } else if program == "function" {
                rest = rest.get(1..).unwrap_or_default();
            } else if !KEYWORDS.contains(&program.as_str()) && program != "export" {
                break (program, rest);
            }
            words = rest;
        };
        let mut args = args.to_vec();
        if takes_input_as_args {
            self.actions.push(Action::Run(folder.clone()));
            args.retain(|arg| arg != "{}");
            args.extend(input.split_whitespace().map(str::to_owned));
        }
        match program.as_str() {
            "cd" | "pushd" | "popd" | "set-location" => {
                let target =
                    match args.iter().find(|arg| *arg == "-" || !arg.starts_with('-')).map(String::as_str) {
                        named if named == Some("-") || program == "popd" => {
                            self.last_folder.clone().unwrap_or(folder)
                        }
                        named => enter(&folder, named.unwrap_or("~")),
                    };
                self.last_folder = Some(replace(&mut self.folder, target));
            }
            "echo" | "printf" => self.printed = args.join(" "),
            "eval" => self.script(&args.join(" ")),
            // The variable stands for all of its values at once.
            "for" => {
                self.actions.push(Action::Run(folder));
                if let [name, _, values @ ..] = args.as_slice() {
                    let all =
                        if let [one] = values { one.clone() } else { format!("{{{}}}", values.join(",")) };
                    self.variables.insert(name.clone(), all);
                }
            }
            _ if SHELLS.contains(&program.as_str()) => self.inner_shell(&args, &input, folder),
            _ => {
                self.actions.extend(programs::actions(&program, &args, &input, &folder));
                self.bytes = self.bytes.saturating_add(input.len());
                if program == "cat" {
                    self.printed = input;
                }
            }
        }
    }

    fn inner_shell(&mut self, args: &[String], input: &str, folder: PathBuf) {
        let is_inline = |arg: &String| arg == "-Command" || programs::has_flag(arg, 'c');
        let inline = args.iter().skip_while(|arg| !is_inline(arg)).find(|arg| !arg.starts_with('-'));
        let reads_a_file =
            inline.is_none() && args.iter().any(|arg| !arg.starts_with('-') && arg != "pipefail");
        if reads_a_file || (inline.is_none() && input.is_empty()) {
            return self.actions.push(Action::Run(folder));
        }
        let outer = replace(&mut self.folder, folder);
        self.script(inline.map_or(input, String::as_str));
        self.folder = outer;
    }

    /// With their variables filled in, and the first `{a,b}` of each spelled out.
    fn words(&mut self, typed: &[String]) -> Vec<String> {
        let mut words = Vec::new();
        for word in typed {
            let word = self.expand(word);
            let group = word.split_once('{').and_then(|(head, rest)| Some((head, rest.split_once('}')?)));
            match group.filter(|_| !word.contains([' ', '\n', '"', '='])) {
                Some((head, (choices, tail))) if choices.contains(',') => {
                    let size = word.len().saturating_mul(choices.split(',').count());
                    self.bytes = self.bytes.saturating_add(size);
                    let choices = choices.split(',').take_while(|_| !self.is_spent());
                    words.extend(choices.map(|choice| [head, choice, tail].concat()));
                }
                _ => words.push(word),
            }
        }
        words
    }

    /// Fills in the variables that the script or the environment has set. The others stay as they are.
    fn expand(&mut self, word: &str) -> String {
        let mut parts = word.split('$');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for part in parts {
            let braced = part.strip_prefix('{').and_then(|part| part.split_once('}'));
            let (name, rest) = braced
                .unwrap_or_else(|| part.split_at(part.find(|c| !is_name_char(c)).unwrap_or(part.len())));
            match self.variable(name).filter(|_| !self.is_spent()) {
                Some(value) => {
                    self.bytes = self.bytes.saturating_add(value.len());
                    text.extend([value.as_str(), rest]);
                }
                None => text.extend(["$", part]),
            }
        }
        text
    }

    fn variable(&self, name: &str) -> Option<String> {
        match name {
            _ if self.is_spent() => None,
            "PWD" => Some(self.folder.to_str()?.to_owned()),
            TOP_LEVEL => Some(Repo::around(&self.folder).ok()?.root().to_str()?.to_owned()),
            _ => self.variables.get(name).cloned().or_else(|| {
                // Only those that name folders: a value may end up in a message.
                let is_folder = name.ends_with("HOME") || name.ends_with("DIR");
                (is_name(name) && is_folder).then(|| env::var(name).ok())?
            }),
        }
    }
}

fn enter(folder: &Path, typed: &str) -> PathBuf {
    let entered = paths::tidy(&paths::from(folder, typed));
    if entered.as_os_str().len() > paths::MAX_BYTES { folder.to_owned() } else { entered }
}

fn program_name(word: &str) -> String {
    let name = word.rsplit(['/', '\\']).next().unwrap_or(word).to_ascii_lowercase();
    name.strip_suffix(".exe").unwrap_or(&name).to_owned()
}

fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_name_char)
}

fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
