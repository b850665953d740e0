//! The result of `assize list`.

use std::fmt::Write as _;

use serde::Serialize;

use crate::adr::{Collection, Status};
use crate::base::escape;
use crate::engine::{Outcome, Output};

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Listing {
    schema: &'static str,
    records: Vec<Row>,
    unreadable: Vec<Unread>,
    /// The folders in which it looked for ADRs.
    searched: Vec<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(rename = "ListedAdr"))]
struct Row {
    path: String,
    number: Option<u64>,
    /// Such as `ARCH-001`, in a series with a prefix of its own.
    label: Option<String>,
    title: Option<String>,
    status: Option<Status>,
    /// As `YYYY-MM-DD`.
    date: Option<String>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
struct Unread {
    path: String,
    message: String,
}

impl Listing {
    pub fn of(found: Collection) -> Self {
        let rows = found.adrs.into_iter().map(|doc| Row {
            status: doc.status(),
            label: crate::adr::label(&doc.path).map(str::to_owned),
            path: doc.path,
            number: doc.number,
            title: doc.title.map(|title| title.value),
            date: doc.date.map(|date| date.value.to_string()),
        });
        let unreadable =
            found.unreadable.into_iter().map(|(path, why)| Unread { path, message: why.to_string() });
        Self {
            schema: "assize-list/v1",
            records: rows.collect(),
            unreadable: unreadable.collect(),
            searched: found.searched,
        }
    }
}

impl Output for Listing {
    fn outcome(&self) -> Outcome {
        if !self.records.is_empty() && self.unreadable.is_empty() {
            Outcome::Pass
        } else {
            Outcome::Incomplete
        }
    }

    fn notices(&self) -> Vec<String> {
        if self.records.is_empty() && self.unreadable.is_empty() {
            return none_found("list", &self.searched);
        }
        self.unreadable.iter().map(|it| escape::one_line(&format!("{}: {}", it.path, it.message))).collect()
    }

    fn text(&self) -> String {
        let name = |row: &Row| match (&row.label, row.number) {
            (Some(label), _) => escape::one_line(label),
            (None, number) => number.map_or("-".to_owned(), |number| number.to_string()),
        };
        let width = self.records.iter().map(|row| name(row).chars().count()).max().unwrap_or(1);
        let mut table = String::new();
        for row in &self.records {
            let _ = writeln!(
                table,
                "{:>width$}  {:10}  {:10}  {}  ({})",
                name(row),
                row.status.map_or("-", Status::name),
                row.date.as_deref().unwrap_or("-"),
                escape::one_line(row.title.as_deref().unwrap_or("-")),
                escape::one_line(&row.path),
            );
        }
        table
    }
}

pub(super) fn none_found(command: &str, searched: &[String]) -> Vec<String> {
    let places: String = searched.iter().map(|place| format!("  {}\n", escape::one_line(place))).collect();
    vec![format!(
        "No ADRs found. Searched:\n{places}Name their folder, as in `assize {command} PATH`, or add it to `folders` \
         under [adr] in assize.toml."
    )]
}
