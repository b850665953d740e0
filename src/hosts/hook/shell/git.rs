//! What a git command does.

use std::path::Path;

use super::enter;
use super::programs::{copied, is_in, operands};
use crate::adr::review::RECORD_SUFFIX;
use crate::hosts::hook::action::Action;
use crate::hosts::hook::paths;

/// They leave the working tree as it is, and make no commit.
const IDLE: &str =
    "add status branch fetch remote tag rev-parse rev-list ls-files ls-tree describe shortlog config";
const READERS: &str = "diff log show blame grep cat-file";

pub fn actions(mut args: &[String], input: &str, folder: &Path) -> Vec<Action> {
    let mut folder = folder.to_owned();
    let subcommand = loop {
        let [first, rest @ ..] = args else { return Vec::new() };
        args = rest;
        match (first.as_str(), rest) {
            ("-C" | "--work-tree", [path, rest @ ..]) => (folder, args) = (enter(&folder, path), rest),
            ("-c" | "--git-dir" | "--namespace", [_, rest @ ..]) => args = rest,
            (option, _) if option.starts_with('-') => {
                folder =
                    option.strip_prefix("--work-tree=").map(|path| enter(&folder, path)).unwrap_or(folder);
            }
            (subcommand, _) => break subcommand,
        }
    };
    let has = |options: &str| args.iter().any(|arg| is_in(options, arg));
    let files = || operands(args).map(|file| paths::from(&folder, file));
    let concludes = is_in("merge revert cherry-pick", subcommand) && has("--continue");
    let subcommand = if concludes { "commit" } else { subcommand };
    let mut actions = match subcommand {
        _ if is_in(IDLE, subcommand) || has("--dry-run --help") => return Vec::new(),
        _ if is_in(READERS, subcommand) => {
            // `REVISION:PATH` names a file too.
            let named = operands(args).filter_map(|arg| arg.rsplit(':').next());
            return named.map(|file| Action::Read(paths::from(&folder, file))).collect();
        }
        "mv" => copied(args, &folder, Action::Remove),
        "apply" => Action::of_patch(input, &folder),
        "rm" if has("--cached") => Vec::new(),
        "restore" if has("--staged -S") && !has("--worktree -W") => Vec::new(),
        "clean" if has("-e --exclude -n") => Vec::new(),
        "checkout" if has("-b -B") => Vec::new(),
        // The gate itself asks for this where a record has lost part of its history.
        "checkout" if matches!(args, [head, _, file] if head == "HEAD" && file.ends_with(RECORD_SUFFIX)) => {
            Vec::new()
        }
        "rm" | "clean" | "restore" | "checkout" => files().map(Action::Remove).collect(),
        _ => Vec::new(),
    };
    actions.extend([
        Action::Git { folder: folder.clone(), subcommand: subcommand.to_owned() },
        Action::Run(folder),
    ]);
    actions
}
