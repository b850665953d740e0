//! The files that an agent may not change, and those that a reviewer may not read.

use std::path::{Path, PathBuf};
use std::{env, fs};

use super::action::Action;
use super::{packs, paths};
use crate::adr::review::{RECORD_SUFFIX, WAIVER_SUFFIX};
use crate::base::files::user_folder;
use crate::base::{CONFIG_FILE, one_line, trust};
use crate::engine::key_path;
use crate::engine::local::LOCAL_FOLDER;

const EVIDENCE: &str = "is evidence of review, which only Assize writes. Use `assize review`, `assize reply` or `assize review-pack`";
const POLICY: &str =
    "sets the rules for review, which only the user changes. Tell them what you would change";
const APPROVAL: &str = "Only the user approves the programs and addresses that a repository names. Ask them to run `assize trust`.";

pub struct Guard<'a> {
    pub root: &'a Path,
    pub log_folder: &'a str,
}

impl Guard<'_> {
    /// Why the agent may not change this file.
    pub fn objection(&self, action: &Action) -> Option<String> {
        match action {
            Action::Write(path) => objection_to(path, paths::real, |path| self.protection(path)),
            Action::Remove(path) => objection_to(path, paths::entry, |path| {
                self.protection(path).or_else(|| self.protection_below(path))
            }),
            _ => None,
        }
    }

    /// Why a reviewer may not do this.
    pub fn objection_for_reviewer(&self, action: &Action) -> Option<String> {
        let Action::Read(path) = action else { return None };
        objection_to(path, paths::real, |path| {
            let name = lower(self.root, path).filter(|_| !packs::is_image(path))?;
            // The ADRs may share the log's folder, and a search of those is the reviewer's work.
            let is_log_folder = name == self.log_folder.to_lowercase()
                && files_in(path)
                    .filter(|file| !file.ends_with(crate::engine::ATTRIBUTES))
                    .all(|file| self.protection(&file).is_some() || is_patch(&file.to_string_lossy()));
            (self.is_evidence(&name) || is_log_folder || (self.is_in_log_folder(&name) && is_patch(&name)))
                .then_some("holds the other reviewers' answers. Your brief has all that you may know of them")
        })
    }

    fn is_in_log_folder(&self, name: &str) -> bool {
        Path::new(name).parent() == Some(Path::new(&self.log_folder.to_lowercase()))
    }

    fn is_evidence(&self, name: &str) -> bool {
        let is_ours =
            name.ends_with(RECORD_SUFFIX) || name.ends_with(WAIVER_SUFFIX) || name.contains("-debate-log");
        let of_site = crate::page::site::records_in(&self.log_folder.to_lowercase());
        let of_changes = crate::change::records_in(&self.log_folder.to_lowercase());
        [LOCAL_FOLDER, &of_site, &of_changes].iter().any(|folder| Path::new(name).starts_with(folder))
            || (is_ours && self.is_in_log_folder(name))
    }

    fn protection(&self, path: &Path) -> Option<&'static str> {
        let in_repository = lower(self.root, path).unwrap_or_default();
        let in_home = env::home_dir().and_then(|home| lower(&home, path)).unwrap_or_default();
        if self.is_evidence(&in_repository) || packs::is_evidence(path) {
            Some(EVIDENCE)
        } else if in_repository == CONFIG_FILE
            || hook_settings().any(|it| [&in_repository, &in_home].contains(&&it.to_lowercase()))
        {
            Some(POLICY)
        } else if path.iter().any(|part| part.eq_ignore_ascii_case(trust::FOLDER)) {
            // Wherever it is, since a variable can move the user's folder.
            Some("holds what the user has approved. Ask them to run `assize trust`")
        } else {
            (key_path().as_deref() == Some(path)).then_some("is the key that signs reviews. Leave it alone")
        }
    }

    /// Removing the whole repository is not a way around its review.
    fn protection_below(&self, folder: &Path) -> Option<&'static str> {
        if self.root.starts_with(folder) || !folder.is_dir() {
            return None;
        }
        let bases = [Some(self.root.to_owned()), env::home_dir()].into_iter().flatten();
        let settings = bases.flat_map(|base| hook_settings().map(move |name| base.join(name)));
        let approvals = user_folder().map(|folder| folder.join(trust::FOLDER));
        let mut files =
            settings.chain(key_path()).chain(approvals).chain(files_in(&self.root.join(self.log_folder)));
        files
            .any(|file| file.starts_with(folder) && file.exists() && self.protection(&file).is_some())
            .then_some("holds evidence of review or the rules for it. Leave it alone, or ask the user")
    }
}

/// Why the main agent may not read this, in any repository.
pub fn objection_for_coordinator(action: &Action) -> Option<String> {
    let Action::Read(path) = action else { return None };
    let why = "is a tile, which only a review subagent opens. Run `assize review PACK --delegate`, and hand out its prompts";
    objection_to(path, paths::real, |path| (packs::is_tile(path) || packs::is_image(path)).then_some(why))
}

/// Why the agent may not run this command, in any repository.
pub fn objection_to_command(action: &Action) -> Option<String> {
    match action {
        Action::Assize { folder, args } => match args.first()?.as_str() {
            "waive" => Some(
                "Only a person can waive a review or a finding. Finish the review, or ask the user.".into(),
            ),
            "trust" if args.iter().all(|it| it != "--dry-run") => Some(APPROVAL.into()),
            "review" | "review-pack" => packs::unheard_dismissal(folder, args).map(Into::into),
            "hook" => Some("Only the agent's host runs `assize hook`.".into()),
            "init" if args.iter().any(|it| it == "--undo") && args.iter().all(|it| it != "--dry-run") => {
                Some("Only the user takes the hooks out. Ask them to run this.".into())
            }
            _ => None,
        },
        Action::SetTrust => Some(APPROVAL.into()),
        Action::Obscure => {
            Some("This command is too long or too deeply nested to check. Split it up.".into())
        }
        _ => None,
    }
}

/// Tries each file that `pattern` stands for, as it is written and with its links resolved.
fn objection_to(
    pattern: &Path,
    resolve: fn(&Path) -> PathBuf,
    why: impl Fn(&Path) -> Option<&'static str>,
) -> Option<String> {
    let mut names = paths::expand(pattern).into_iter().flat_map(|path| [paths::tidy(&path), resolve(&path)]);
    names.find_map(|path| why(&path).map(|why| format!("{} {why}.", one_line(&path.to_string_lossy()))))
}

/// In the repository and in the home folder. Each of them can turn the hooks off.
fn hook_settings() -> impl Iterator<Item = &'static str> {
    crate::hosts::ALL.into_iter().flat_map(|host| host.guarded).copied().chain([".git/hooks/pre-commit"])
}

fn is_patch(name: &str) -> bool {
    name.ends_with("-edits.patch")
}

/// Most desktop file systems ignore case.
fn lower(base: &Path, path: &Path) -> Option<String> {
    Some(paths::below(base, path)?.to_lowercase())
}

fn files_in(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path())
}
