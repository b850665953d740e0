//! The real text behind the masked one that the debate works on.

use anyhow::{Result, bail};

use crate::adr::{Document, Status, status_edits};
use crate::base::diff::{hunks, line_starts};
use crate::base::secrets::MASK;
use crate::base::{Edit, Masker, Source, appendix};

/// Makes in `source` the changes that turn its masked text into `masked`. Masking keeps
/// every line in its place, so the lines that do not change keep their bytes, secrets included.
pub fn carry_over(source: &Source, masker: &Masker, masked: &str) -> Result<Source> {
    let real = source.own_text();
    let (old, new) = own_texts(source, masker, masked)?;
    let starts = line_starts(real);
    let mut edits = Vec::new();
    for hunk in hunks(&old, &new) {
        let (Some(&start), Some(&end)) = (starts.get(hunk.at), starts.get(hunk.at + hunk.remove)) else {
            bail!("the edits do not fit the file");
        };
        let old = &real[start..end];
        if hunk.insert.matches(MASK).count() > old.matches(MASK).count() {
            bail!("a changed line still holds {MASK}; take the credential out of it");
        }
        let same_start = shared_length(old.chars().zip(hunk.insert.chars()));
        let (old, new) = (&old[same_start..], &hunk.insert[same_start..]);
        let same_end = shared_length(old.chars().rev().zip(new.chars().rev()));
        edits.push(Edit {
            span: start + same_start..end - same_end,
            text: new[..new.len() - same_end].to_owned(),
        });
    }
    source.edited(&edits)
}

/// The masked text of the file itself, before and after the changes. They may not touch what it includes.
fn own_texts(source: &Source, masker: &Masker, changed: &str) -> Result<(String, String)> {
    let whole = masker.mask(source.text());
    let (old, included) = appendix::split(&whole);
    if included.is_empty() {
        return Ok((whole, changed.to_owned()));
    }
    let Some(new) = changed.strip_suffix(included) else {
        bail!("the edits change text that comes from another file; ask the author");
    };
    let ending = &source.own_text()[source.own_text().trim_end().len()..];
    Ok(([old.trim_end(), ending].concat(), [new.trim_end(), ending].concat()))
}

fn shared_length(pairs: impl Iterator<Item = (char, char)>) -> usize {
    pairs.take_while(|(one, other)| one == other).map(|(c, _)| c.len_utf8()).sum()
}

/// The record with its status set to accepted. `None` unless it is proposed.
pub fn accepted(path: &str, source: &Source) -> Option<Source> {
    let doc =
        Some(Document::parse(path, source.text())).filter(|doc| doc.status() == Some(Status::Proposed))?;
    source.edited(&status_edits(&doc, Status::Accepted)).ok()
}

pub fn as_accepted(path: &str, text: &str) -> Option<String> {
    Some(accepted(path, &Source::decode(text.into()).ok()?)?.text().to_owned())
}

/// A patch that `git apply` takes from the repository's root, whatever the file's encoding and line ends.
pub fn patch(path: &str, old: &[u8], new: &[u8]) -> Vec<u8> {
    let lines = |bytes| <[u8]>::split_inclusive(bytes, |&byte| byte == b'\n').collect::<Vec<_>>();
    let (old, new) = (lines(old), lines(new));
    let mut patch = format!("--- a/{path}\t\n+++ b/{path}\t\n").into_bytes();
    let diff = similar::TextDiff::configure().diff_slices(&old, &new);
    for hunk in diff.unified_diff().iter_hunks() {
        patch.extend(format!("{}\n", hunk.header()).bytes());
        for change in hunk.iter_changes() {
            patch.extend(change.tag().to_string().bytes());
            patch.extend_from_slice(change.value());
            if !change.value().ends_with(b"\n") {
                patch.extend(b"\n\\ No newline at end of file\n");
            }
        }
    }
    patch
}
