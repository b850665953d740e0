//! What an agent may not do to a page's review: open its tiles as coordinator, edit its evidence, or have the last word.

use std::path::Path;

use crate::base::Repo;
use crate::commands::config::Config;
use crate::engine::Assurance;
use crate::engine::delegation::IMAGES_FOLDER;
use crate::page::pack::Pack;
use crate::page::review::declared::Disposed;

/// Why the agent may not run `assize` with these arguments: a dismissal that no reviewer will see is a waiver.
pub fn unheard_dismissal(folder: &Path, args: &[String]) -> Option<&'static str> {
    let words: Vec<&str> = args.iter().flat_map(|arg| arg.split('=')).collect();
    let minimum = || Some(Config::load(&Repo::around(folder).ok()?).ok()?.policy.min_assurance);
    let has_reviewers = || minimum().is_none_or(|minimum| minimum >= Assurance::Delegated);
    let has_dismissal = |pack: &&str| {
        let findings =
            Pack::open(&folder.join(pack)).and_then(|pack| crate::page::harnery::findings::read(&pack));
        findings.is_ok_and(|it| it.dispositions.iter().any(|it| it.disposition != Disposed::Confirmed))
    };
    let is_dismissal =
        |word: &&str| ["artifact", "not-a-defect", "duplicate-of-gate"].contains(&&*word.to_lowercase());
    match words.as_slice() {
        ["review-pack", "disposition", rest @ ..] => {
            // A variable may stand for any value.
            let dismisses = !rest.contains(&"confirmed") || rest.iter().any(is_dismissal);
            (dismisses && !has_reviewers()).then_some(
                "Policy asks for no reviewer here, so only a person can dismiss a finding. Mend the page, or ask the user.",
            )
        }
        _ => {
            let lowers = words.windows(2).any(|it| matches!(it, ["--min-assurance", "checks" | "attested"]));
            (lowers && has_reviewers() && words.iter().any(has_dismissal)).then_some(
                "A reviewer must rule on what was dismissed in this pack. Leave out --min-assurance, or ask the user.",
            )
        }
    }
}

/// Whether it is an image that an assignment made for its reviewer.
pub fn is_image(path: &Path) -> bool {
    path.ancestors().nth(2).is_some_and(|folder| folder.ends_with(IMAGES_FOLDER))
}

/// Whether it is `PACK/contexts/ID/tiles/FILE`, or a picture of its past.
pub fn is_tile(path: &Path) -> bool {
    let is_named =
        |up: usize, name: &str| path.ancestors().nth(up).is_some_and(|folder| folder.ends_with(name));
    (is_named(1, "tiles") || is_named(1, "before"))
        && is_named(3, "contexts")
        && path.ancestors().nth(4).is_some_and(Pack::is_at)
}

/// Whether a pack's verdict depends on it.
pub fn is_evidence(path: &Path) -> bool {
    let is_entry = |it: &&Path| {
        ["manifest.json", "findings.json", "evidence", "contexts"].iter().any(|name| it.ends_with(name))
    };
    let is_pack = |folder: &Path| {
        Pack::is_at(folder) && folder.join("findings.json").is_file() && folder.join("contexts").is_dir()
    };
    path.ancestors().filter(is_entry).filter_map(Path::parent).any(is_pack)
}
