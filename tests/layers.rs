//! The top-level modules use each other in one direction, as ARCHITECTURE.md lists them.
#![allow(clippy::unwrap_used)]

use std::fs;
use std::path::Path;

use regex::Regex;

/// Each may use the rows above it, and not its neighbours.
const LAYERS: [&[&str]; 9] = [
    &["base"],
    &["engine"],
    &["reviewers"],
    &["forge"],
    &["adr", "page"],
    &["change"],
    &["commands"],
    &["hosts"],
    &["cli", "mcp"],
];
/// The command line starts the server.
const ALLOWED: (&str, &str) = ("cli", "mcp");
/// A change is held against ADRs, and knows no other subject.
const BARRED: (&str, &str) = ("change", "page");

#[test]
fn each_module_uses_only_the_layers_below_it() {
    let layer = |module: &str| {
        let found = LAYERS.iter().position(|row| row.contains(&module));
        found.ok_or(format!("{module} is in no layer; add it here and to ARCHITECTURE.md")).unwrap()
    };
    let (source, path) =
        (Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), Regex::new(r"crate::(\w+|\{)").unwrap());
    let mut upward = Vec::new();
    for file in glob::glob(&format!("{}/*/**/*.rs", glob::Pattern::escape(source.to_str().unwrap()))).unwrap()
    {
        let file = file.unwrap();
        let user = file.strip_prefix(&source).unwrap().iter().next().unwrap().to_str().unwrap();
        for found in path.captures_iter(&fs::read_to_string(&file).unwrap()) {
            let used = &found[1];
            if used != user
                && (user, used) != ALLOWED
                && (used == "{" || layer(used) >= layer(user) || (user, used) == BARRED)
            {
                upward.push(format!("{} uses crate::{used}", file.display()));
            }
        }
    }
    assert_eq!(upward, [""; 0]);
}
