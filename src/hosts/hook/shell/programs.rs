//! What common programs do with the files that their arguments name.

use std::path::{Path, PathBuf};

use super::{git, program_name};
use crate::hosts::hook::action::Action;
use crate::hosts::hook::paths;

/// They change no file and show none.
const IDLE: &str = "ls pwd true false test [ [[ sleep date which type stat wc done set unset exit mkdir basename \
                    dirname realpath tr du df";
const READERS: &str = "cat head tail less more bat nl cut diff cmp strings base64 od xxd get-content";
/// Readers whose first operand is a pattern.
pub const SEARCHERS: &str = "grep egrep fgrep rg ag jq";
const REMOVERS: &str = "rm rmdir unlink shred trash remove-item del";
const WRITERS: &str = "tee sponge touch truncate chmod chown chattr gzip xz bzip2 vi vim nvim nano ed ex emacs patch \
                       set-content add-content out-file clear-content new-item";
/// They write their files when given `-i`.
const FILTERS: &str = "sed gsed perl ruby yq awk gawk";
pub const INTERPRETERS: [&str; 7] = ["python", "node", "perl", "ruby", "deno", "bun", "php"];
/// Signs that a line of a script changes the file that it names.
const WRITING_CODE: &str = r#",'w ,"w ,'a' ,"a" mode='w mode="w write_text write_bytes writeFile appendFile File.write
                              remove( unlink rmtree rmSync"#;

pub fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// Whether `arg` is a run of short options with `flag` among them.
pub fn has_flag(arg: &str, flag: char) -> bool {
    // Perl's `-M` is followed by a module's name.
    arg.strip_prefix('-')
        .filter(|flags| !flags.starts_with('M'))
        .is_some_and(|flags| flags.chars().take_while(char::is_ascii_alphanumeric).any(|it| it == flag))
}

pub fn operands(args: &[String]) -> impl Iterator<Item = &str> {
    args.iter().map(String::as_str).filter(|arg| !arg.starts_with('-') && !arg.is_empty())
}

/// The value of the first of these options, as `-o VALUE` or `--output=VALUE`.
pub fn value_of<'a>(args: &'a [String], options: &[&str]) -> Option<&'a str> {
    args.iter().enumerate().find_map(|(index, arg)| match arg.split_once('=') {
        Some((option, value)) if options.contains(&option) => Some(value),
        _ => args.get(index + 1).filter(|_| options.contains(&arg.as_str())).map(String::as_str),
    })
}

pub fn actions(program: &str, args: &[String], input: &str, folder: &Path) -> Vec<Action> {
    let files = || operands(args).map(|file| paths::from(folder, file));
    let has = |options: &str| args.iter().any(|arg| is_in(options, arg));
    let mut actions: Vec<Action> = match program {
        _ if is_in(IDLE, program) => return Vec::new(),
        _ if is_in(READERS, program) => return files().map(Action::Read).collect(),
        _ if is_in(SEARCHERS, program) => {
            return searched(args).map(|it| Action::Read(paths::from(folder, it))).collect();
        }
        // In a longer line, `-h` may be an option's value.
        "assize" if args.len() <= 3 && has("--help -h") => return Vec::new(),
        "assize" => {
            let args = args.iter().filter(|arg| !is_in("--exit-zero --", arg)).cloned().collect();
            return vec![Action::Assize { folder: folder.to_owned(), args }];
        }
        "git" => return git::actions(args, input, folder),
        "find" if !has("-delete -exec -execdir -ok -fprint") => return Vec::new(),
        "find" => found(args, folder),
        "apply_patch" | "applypatch" => Action::of_patch(args.first().map_or(input, String::as_str), folder),
        "dd" => {
            value_of(args, &["of"]).map(|file| Action::Write(paths::from(folder, file))).into_iter().collect()
        }
        "mv" | "move-item" => copied(args, folder, Action::Remove),
        // A hard link is a second name to write through.
        "ln" if !args.iter().any(|arg| has_flag(arg, 's') || arg == "--symbolic") => {
            copied(args, folder, Action::Write)
        }
        "cp" | "ln" | "install" | "rsync" | "copy-item" => copied(args, folder, Action::Read),
        _ if is_in(REMOVERS, program) => files().map(Action::Remove).collect(),
        _ if is_in(WRITERS, program) => files().map(Action::Write).collect(),
        _ => {
            let is_in_place =
                |arg: &String| has_flag(arg, 'i') || arg.starts_with("--in-place") || arg == "--inplace";
            let rewrites =
                has("--write --fix --in-place") || (is_in(FILTERS, program) && args.iter().any(is_in_place));
            let output = value_of(args, &["-o", "-O", "--output"])
                .map(|file| Action::Write(paths::from(folder, file)));
            files().map(if rewrites { Action::Write } else { Action::Read }).chain(output).collect()
        }
    };
    if program == "patch" {
        actions.extend(Action::of_patch(input, folder));
    }
    if INTERPRETERS.iter().any(|name| program.starts_with(name)) {
        let code = value_of(args, &["-c", "-e", "-r", "--eval"]).unwrap_or(input);
        actions.extend(written_by_code(code).map(|file| Action::Remove(paths::from(folder, file))));
    }
    actions.push(Action::Run(folder.to_owned()));
    actions
}

/// The operands after the pattern. An option's value, such as a folder to leave out, is not one.
fn searched(args: &[String]) -> impl Iterator<Item = &str> {
    let follows_option = |index: usize| {
        let before = index.checked_sub(1).and_then(|index| args.get(index));
        before.is_some_and(|it| is_in("-g --glob --exclude --exclude-dir --include -A -B -C -m -t", it))
    };
    let words =
        args.iter().enumerate().filter(move |(index, arg)| !arg.starts_with('-') && !follows_option(*index));
    words.map(|(_, arg)| arg.as_str()).skip(1)
}

/// For `cp` and its kin. `source` is what becomes of each source.
pub fn copied(args: &[String], folder: &Path, source: fn(PathBuf) -> Action) -> Vec<Action> {
    let mut sources: Vec<_> = operands(args).collect();
    let Some(target) = value_of(args, &["-t", "--target-directory"]).or_else(|| sources.pop()) else {
        return Vec::new();
    };
    sources.retain(|source| *source != target);
    let is_folder = target.ends_with('/') || paths::from(folder, target).is_dir();
    let target = paths::from(folder, target);
    let mut actions = Vec::new();
    for typed in sources {
        for path in paths::expand(&paths::from(folder, typed)) {
            let name = path.file_name().filter(|_| is_folder && !typed.ends_with("/."));
            let copy = name.map_or_else(|| target.clone(), |name| target.join(name));
            actions.extend([
                if path.is_dir() { Action::Remove(copy) } else { Action::Write(copy) },
                source(path),
            ]);
        }
    }
    actions
}

/// For a `find` that acts on what it finds. A name is looked for three levels down, where the evidence lies.
fn found(args: &[String], folder: &Path) -> Vec<Action> {
    let runs = value_of(args, &["-exec", "-execdir", "-ok"]).map(program_name).unwrap_or_default();
    let is_in_place = is_in(FILTERS, &runs) && args.iter().any(|arg| arg == "-i" || arg.starts_with("-i."));
    if !(runs.is_empty() || runs == "mv" || is_in(REMOVERS, &runs) || is_in(WRITERS, &runs) || is_in_place) {
        return Vec::new();
    }
    // With tests on the path, what it finds is anyone's guess.
    if args.iter().any(|arg| is_in("-path -ipath -wholename -regex -prune -not !", arg)) {
        return Vec::new();
    }
    let depth = value_of(args, &["-maxdepth"]).and_then(|depth| depth.parse().ok()).unwrap_or(usize::MAX);
    let starts = args
        .iter()
        .take_while(|arg| !arg.starts_with(['-', '(', '!']))
        .map(|start| paths::from(folder, start));
    let below = match value_of(args, &["-name", "-iname"]) {
        Some(name) => (["", "*/", ".*/", "*/*/", ".*/*/"].iter())
            .filter(|levels| levels.matches('/').count() < depth)
            .map(|levels| format!("{levels}{name}"))
            .collect(),
        None => vec![String::new()],
    };
    starts.flat_map(|start| below.iter().map(move |name| Action::Remove(start.join(name)))).collect()
}

/// The strings on the lines of a script that change a file.
fn written_by_code(code: &str) -> impl Iterator<Item = &str> {
    let lines = code.split(['\n', ';']).filter(|line| {
        let line = line.replace(' ', "");
        WRITING_CODE.split_whitespace().any(|sign| line.contains(sign))
    });
    lines.filter_map(|line| line.split(['\'', '"']).nth(1)).filter(|text| !text.is_empty())
}
