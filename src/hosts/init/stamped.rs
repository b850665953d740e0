//! Files that `init` writes whole. Their last line holds a digest of the rest, which shows whether anyone has edited them.

use anyhow::Result;

use super::plan::{Plan, read};
use crate::base::{Edit, content_digest};

const MARK: &str = "Written by assize init";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Author {
    Init,
    InitThenUser,
    Other,
}

pub fn author(text: &str) -> Author {
    match text.trim_end().rsplit_once('\n') {
        Some((body, last)) if last.contains(&mark(body)) => Author::Init,
        _ if text.contains(MARK) => Author::InitThenUser,
        _ => Author::Other,
    }
}

/// A stamped text without its last line.
pub(super) fn body(text: &str) -> &str {
    text.trim_end().rsplit_once('\n').map_or(text, |(body, _)| body)
}

fn mark(body: &str) -> String {
    format!("{MARK} ({})", content_digest(body).short())
}

pub(super) fn stamp(path: &str, body: &str) -> String {
    let (open, close) = if path.ends_with(".md") { ("<!--", " -->") } else { ("#", "") };
    // A Windows checkout gives the templates CRLF.
    let body = body.trim_end().replace('\r', "");
    format!("{body}\n\n{open} {}, which never discards your edits.{close}\n", mark(&body))
}

pub(super) fn install(plan: &mut Plan, path: &str, body: &str) -> Result<()> {
    let (file, text) = (plan.locate(path)?, stamp(path, body));
    let Some(old) = read(&file)? else { return plan.create(&file, &text) };
    match author(old.text()) {
        Author::Init if content_digest(old.text()) == content_digest(&text) => {
            plan.write(&file, Some(&old), &old)
        }
        Author::Init => {
            plan.write(&file, Some(&old), &old.edited(&[Edit { span: 0..old.text().len(), text }])?)
        }
        Author::InitThenUser => plan.keep(path, "it has been edited. To get a fresh one, delete it"),
        Author::Other => plan.skip(path, "another file has that name. Move it away, and run this again"),
    }
    Ok(())
}

pub(super) fn undo(plan: &mut Plan, path: &str) -> Result<()> {
    // What `install` would refuse to touch holds nothing of ours.
    let Ok(file) = plan.locate(path) else { return Ok(()) };
    match read(&file)?.map(|old| author(old.text())) {
        Some(Author::Init) => plan.remove(&file),
        Some(Author::InitThenUser) => plan.keep(path, "it has been edited. Delete it if you do not want it"),
        Some(Author::Other) | None => {}
    }
    Ok(())
}
