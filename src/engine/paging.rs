//! Cuts a brief into pages that no agent host truncates. Each page holds the key to the next,
//! so whoever reaches the end has been shown all of it.

use anyhow::{Result, bail};
use serde::Serialize;

use crate::base::Digest;

/// Limit: One page of a delegated reviewer's brief. The brief goes on over further pages.
const PAGE_BYTES: usize = 9000;
const PAGE_LINES: usize = 220;

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Part {
    /// Which page of the reviewer's instructions this is.
    pub page: usize,
    pub pages: usize,
    pub text: String,
    /// The key for `--page`, if there is another page.
    pub next_page: Option<String>,
}

/// The first page, or the one that `key` opens.
pub fn part_of(brief: &str, secret: &str, key: Option<&str>) -> Result<Part> {
    let pages = cut(brief);
    let key_to = |number: usize| format!("{number}-{:.4}", Digest::of(format!("{secret} {number}")).short());
    let Some(page) =
        key.map_or(Some(1), |key| (2..=pages.len()).find(|number| key_to(*number) == key.trim()))
    else {
        bail!("that is no page of this brief; use the key from the end of the page before it");
    };
    let text = pages.get(page - 1).copied().unwrap_or_default().to_owned();
    Ok(Part { page, pages: pages.len(), text, next_page: (page < pages.len()).then(|| key_to(page + 1)) })
}

/// At the end of a line, unless one line fills half a page.
fn cut(mut text: &str) -> Vec<&str> {
    let mut pages = Vec::new();
    while !text.is_empty() {
        let room = &text[..text.floor_char_boundary(PAGE_BYTES)];
        let end = match room.match_indices('\n').nth(PAGE_LINES - 1) {
            Some((last, _)) => last + 1,
            None if room.len() == text.len() => room.len(),
            None => {
                room.rfind('\n').filter(|last| *last > PAGE_BYTES / 2).map_or(room.len(), |last| last + 1)
            }
        };
        let (page, rest) = text.split_at(end);
        pages.push(page);
        text = rest;
    }
    pages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pages_fit_and_add_up_to_the_brief() {
        for brief in [
            "é".repeat(20_000),
            "a\n".repeat(1000),
            "a line of middling length\n".repeat(900),
            "short".into(),
        ] {
            let (mut read, mut key) = (String::new(), None);
            loop {
                let page = part_of(&brief, "secret", key.as_deref()).unwrap();
                assert!(page.text.len() <= PAGE_BYTES && page.text.lines().count() <= PAGE_LINES);
                read += &page.text;
                key = page.next_page;
                if key.is_none() {
                    break;
                }
            }
            assert_eq!(read, brief);
        }
    }

    #[test]
    fn a_page_cannot_be_opened_by_its_number_or_with_anothers_key() {
        let brief = "a\n".repeat(1000);
        let borrowed = part_of(&brief, "theirs", None).unwrap().next_page.unwrap();
        assert!(
            part_of(&brief, "ours", Some("2")).is_err() && part_of(&brief, "ours", Some(&borrowed)).is_err()
        );
    }
}
