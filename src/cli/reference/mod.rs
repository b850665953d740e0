//! Makes the reference pages and the schema from the code, and tests that the committed ones are current.

mod commands;
mod configuration;
mod json;
mod limits;

use std::fmt::Write as _;

const GENERATED: &str = "<!-- Generated from the code by `UPDATE_DOCS=1 cargo test is_current`. -->";

fn table<const N: usize>(head: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let mut text = format!("\n| {} |\n{}|\n", head.join(" | "), "|---".repeat(N));
    for row in rows {
        let cells = row.map(|cell| cell.replace('\n', " ").replace('|', "\\|"));
        writeln!(text, "| {} |", cells.join(" | ")).unwrap();
    }
    text
}

fn code_list(words: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    words.into_iter().map(|word| format!("`{word}`")).collect::<Vec<_>>().join(", ")
}
