//! The exam that comes with the program.

use super::case::{Content, Files};

macro_rules! embed {
    ($($path:literal,)*) => {
        [$(($path, include_str!(concat!("exam/", $path))),)*]
    };
}

pub fn files() -> Files {
    let files = embed![
        "broken-promise/case.toml",
        "broken-promise/flawed.md",
        "broken-promise/sound.md",
        "dead-reference/case.toml",
        "dead-reference/flawed.md",
        "dead-reference/sound.md",
        "dropped-card/case.toml",
        "dropped-card/flawed.html",
        "dropped-card/sound.html",
        "faint-text/case.toml",
        "faint-text/flawed.html",
        "faint-text/sound.html",
        "false-claim/case.toml",
        "false-claim/flawed.md",
        "false-claim/sound.md",
        "open-door/case.toml",
        "open-door/flawed.md",
        "open-door/sound.md",
        "repo/app/db.py",
        "repo/app/locks.py",
        "repo/app/modem.py",
        "repo/docs/adr/0001-keep-ride-positions-for-a-month.md",
        "repo/fleet.toml",
        "repo/schema.sql",
        "shifted-cells/case.toml",
        "shifted-cells/flawed.html",
        "shifted-cells/sound.html",
        "wrong-bar/case.toml",
        "wrong-bar/flawed.html",
        "wrong-bar/sound.html",
        "wrong-sum/case.toml",
        "wrong-sum/flawed.md",
        "wrong-sum/sound.md",
    ];
    files.into_iter().map(|(path, text)| (path.to_owned(), Content::Embedded(text))).collect()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use crate::eval::case::load;

    #[test]
    fn every_file_of_the_exam_is_embedded() {
        let digests = |folder| {
            let drafts = load(folder, &[]).unwrap().into_iter().flat_map(|case| case.drafts);
            drafts.map(|draft| draft.digest).collect::<Vec<_>>()
        };
        assert_eq!(
            digests(None),
            digests(Some(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src/eval/exam")))
        );
    }
}
