//! `docs/limits.md`, from each constant whose comment starts with "Limit:". Its first sentence says what is limited.

use std::path::Path;

use regex::Regex;

use super::{GENERATED, table};
use crate::base::fixture::assert_current;

/// Each with the starts of the paths in `src/` whose limits it lists.
const SECTIONS: [(&str, &[&str]); 6] = [
    ("ADRs", &["base", "adr"]),
    ("Changes to the code", &["change"]),
    ("Pages and sites", &["page"]),
    ("Reviewers", &["engine", "reviewers"]),
    ("GitHub and GitLab", &["forge", "commands"]),
    ("Hooks and MCP", &["cli", "hosts", "mcp"]),
];

#[test]
fn the_page_of_limits_is_current() {
    let limit = Regex::new(r"(?m)^/// Limit: ((?:.*\n///)*.*)\n.*const (\w+): \w+ = (.*);").unwrap();
    let mut page = format!(
        "{GENERATED}\n\n# Limits\n\nThese are fixed. Those that you can change are in the [configuration](configuration.md#limits).\n"
    );
    for (title, folders) in SECTIONS {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
        let pattern =
            |folder| format!("{}/**/*.rs", glob::Pattern::escape(&source.join(folder).to_string_lossy()));
        let files = folders.iter().flat_map(|folder| glob::glob(&pattern(folder)).unwrap());
        let text: String =
            files.map(|file| std::fs::read_to_string(file.unwrap()).unwrap().replace('\r', "")).collect();
        let row = |found: regex::Captures| {
            let comment = found[1].replace("\n///", "");
            let (what, then) = comment.split_once(". ").unwrap();
            let bytes = what.strip_suffix(", in bytes").or(found[2].contains("BYTES").then_some(what));
            let value =
                amount(&found[3], bytes.is_some()) + if found[2].ends_with("MIB") { " MiB" } else { "" };
            [bytes.unwrap_or(what).to_owned(), value, then.to_owned()]
        };
        page += &format!(
            "\n## {title}\n{}",
            table(["What", "Limit", "Past it"], limit.captures_iter(&text).map(row))
        );
    }
    assert_current("docs/limits.md", &page);
}

/// Of a duration, a product or a shift.
fn amount(expression: &str, is_bytes: bool) -> String {
    if let Some((unit, count)) = expression.split_once("::from_").and_then(|it| it.1.split_once('(')) {
        let unit = [("secs", "s"), ("mins", "min"), ("hours", "h")].iter().find(|it| it.0 == unit).unwrap().1;
        return format!("{} {unit}", count.trim_end_matches(')'));
    }
    let number = |text: &str| text.replace('_', "").parse::<u64>().unwrap();
    let value = match expression.split_once(" << ") {
        Some((base, shift)) => number(base) << number(shift),
        None => expression.split(" * ").map(number).product(),
    };
    let units = [
        (1 << 30, " GiB"),
        (1 << 20, " MiB"),
        (1_000_000, " MB"),
        (1000, " KB"),
        (1024, " KiB"),
        (1, " bytes"),
    ];
    let (size, unit) = units.into_iter().find(|it| is_bytes && value % it.0 == 0).unwrap_or((1, ""));
    format!("{}{unit}", value / size)
}

#[test]
fn amounts_are_given_in_their_roundest_unit() {
    let sizes = ["2 * 1024 * 1024", "4 << 20", "4_000_000", "64 * 1024", "600"].map(|it| amount(it, true));
    assert_eq!(sizes, ["2 MiB", "4 MiB", "4 MB", "64 KiB", "600 bytes"]);
    assert_eq!([amount("5000", false), amount("Duration::from_mins(30)", false)], ["5000", "30 min"]);
}
