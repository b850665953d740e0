//! Finding and masking pasted credentials.
//!
//! One pass looks for short anchors (`://`, `password`, `ghp_`), and a small reader runs at each.
//! A find blocks an ADR, so every reader leaves a doubtful value alone.

pub mod address;
mod anchors;
mod commands;
mod embedded;
mod formats;
mod masker;
mod named;
mod scan;
mod stores;
mod tables;
#[cfg(test)]
mod tests;
mod value;

use std::ops::Range;
use std::sync::LazyLock;

use anchors::Anchors;
pub use embedded::mask_embedded;
pub use masker::Masker;
pub use stores::is_store;

/// What stands in place of a credential.
pub const MASK: &str = "[masked]";

/// A credential in a text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Secret {
    /// The value alone, never more than one line.
    pub span: Range<usize>,
    /// A noun for messages, such as "password" or "GitHub token".
    pub kind: &'static str,
}

/// Reads the credentials, if any, that the anchor at this range announces.
type Reader = fn(&str, Range<usize>, &mut Vec<Secret>);

static ANCHORS: LazyLock<Anchors<Reader>> = LazyLock::new(|| {
    let mut anchors: Vec<(&str, Reader)> = vec![
        ("://", formats::url_password),
        ("@", formats::address_password),
        ("-----BEGIN ", formats::private_key),
        ("eyJ", formats::json_web_token),
        ("bearer ", formats::bearer_token),
        ("basic ", formats::basic_credentials),
    ];
    anchors.extend(formats::prefixes().map(|prefix| (prefix, formats::prefixed_token as Reader)));
    anchors.extend(named::anchors().map(|noun| (noun, named::read as Reader)));
    anchors.extend(commands::programs().map(|program| (program, commands::read as Reader)));
    Anchors::new(anchors)
});

/// The credentials in `text`, sorted and not overlapping.
pub fn find(text: &str) -> Vec<Secret> {
    let mut found: Vec<Secret> = Vec::new();
    for (anchor, read) in ANCHORS.find_all(text) {
        if !found.last().is_some_and(|secret| secret.span.contains(&anchor.start)) {
            read(text, anchor, &mut found);
        }
    }
    found.sort_by_key(|secret| secret.span.start);
    found.dedup_by(|next, kept| absorb(&mut kept.span, &next.span));
    found
}

/// `text` with its credentials masked, also where a value recurs with nothing to announce it.
pub fn mask(text: &str) -> String {
    Masker::default().mask(text)
}

/// Extends `kept` over `next`, which starts no earlier, if the two overlap.
fn absorb(kept: &mut Range<usize>, next: &Range<usize>) -> bool {
    let overlaps = next.start < kept.end;
    if overlaps {
        kept.end = kept.end.max(next.end);
    }
    overlaps
}
