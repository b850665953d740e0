//! Reports as one HTML file that runs no script and loads nothing.
//!
//! The templates write all markup. Only the style sheet and Base64 are marked safe, so outside text cannot become a tag.

use std::path::PathBuf;

use anyhow::Result;
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use minijinja::value::Serde;
use minijinja::{Value, escape_formatter};
use serde::Serialize;
use sha2::{Digest as _, Sha256};

use crate::base::escape;
use crate::engine::{Assurance, Outcome};

const STYLE: &str = include_str!("templates/report.css");
/// A name that ends in `.html` turns escaping on.
const SHARED: [(&str, &str); 5] = [
    ("base.html", include_str!("templates/base.html")),
    ("words.html", include_str!("templates/words.html")),
    ("assurance.html", include_str!("templates/assurance.html")),
    ("next.html", include_str!("templates/next.html")),
    ("findings.html", include_str!("templates/findings.html")),
];

/// A review's report, and what `assize report` says of it.
pub struct Rendered {
    /// Names the file.
    pub subject: PathBuf,
    pub outcome: Outcome,
    pub assurance: Assurance,
    pub html: String,
}

/// Whether a file that starts like this is a report, which a newer one may replace.
pub fn is_report(start: &[u8]) -> bool {
    memchr::memmem::find(start, br#"<meta name="generator" content="Assize "#).is_some()
}

/// Renders the first of a subject's templates.
pub fn render(own: &[(&'static str, &'static str)], context: impl Serialize) -> Result<String> {
    let mut templates = crate::base::templates::load(&[own, &SHARED].concat())?;
    templates.set_formatter(|out, state, value| match value.as_str().filter(|_| !value.is_safe()) {
        Some(text) => escape_formatter(out, state, &escape::terminal(&text.replace("\r\n", "\n")).into()),
        None => escape_formatter(out, state, value),
    });
    templates.add_global("style", Value::from_safe_string(STYLE.into()));
    templates.add_global("style_digest", STANDARD.encode(Sha256::digest(STYLE)));
    templates.add_global("version", env!("CARGO_PKG_VERSION"));
    templates.add_filter("label", label);
    templates.add_filter("grouped", grouped);
    templates.add_filter("counted", |count: u64, noun: &str| {
        format!("{} {noun}{}", grouped(count), if count == 1 { "" } else { "s" })
    });
    Ok(templates.get_template(own.first().map_or("", |first| first.0))?.render(Serde(context))?)
}

/// A word of the JSON as a person would write it: `disagree-and-commit` is "Disagree and commit".
fn label(word: &str) -> String {
    let spaced = word.replace(['-', '_'], " ").replace("high level", "high-level");
    let mut letters = spaced.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}
