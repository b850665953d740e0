//! A file's bytes as text, and edits that leave every other byte alone.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read as _;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};

use super::{Digest, appendix, encoding};

/// Limit: An ADR's file. A larger one is unreadable, and the others are still read. Real ADRs reach about 100 KB.
pub const MAX_BYTES: u64 = 2 * 1024 * 1024;

/// Why a file cannot be read as an ADR. The message follows the file's name.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    #[error("the file is larger than {} MiB; move bulky material to a file of its own", MAX_BYTES >> 20)]
    TooLarge,
    #[error("the file is empty; write the record, or delete the file")]
    Empty,
    #[error(
        "the file is not UTF-8 text, or holds a zero byte; save it as UTF-8 in an editor, or convert it \
         with `iconv -f ITS_ENCODING -t UTF-8`"
    )]
    NotUtf8,
    #[error("the file holds an unresolved merge conflict; resolve it")]
    Conflict,
    #[error("this is not a regular file; put the record's text there")]
    NotAFile,
    #[error("there is no such folder; create it, or correct `adr.folders` in assize.toml")]
    NoSuchFolder,
    #[error("the link leads out of the repository; put the record itself there")]
    Outside,
    #[error("the name is not valid Unicode; rename it")]
    BadName,
    #[error("cannot read it: {0}; check that it exists and that you may read it")]
    Io(String),
}

impl From<std::io::Error> for Unreadable {
    fn from(error: std::io::Error) -> Self {
        Self::Io(error.to_string())
    }
}

/// A replacement for a span of [`Source::own_text`].
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Edit {
    pub span: Range<usize>,
    pub text: String,
}

#[derive(Debug, Clone)]
pub struct Source {
    bytes: Vec<u8>,
    text: String,
    included: Option<Included>,
}

#[derive(Debug, Clone)]
struct Included {
    /// The file's own text, and then its [`appendix`].
    whole: String,
    entries: String,
    paths: Vec<String>,
}

impl Source {
    pub fn decode(bytes: Vec<u8>) -> Result<Self, Unreadable> {
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let text = with_line_feeds(encoding::decode(&bytes)?.trim_start_matches(BOM)).into_owned();
        if has_conflict(&text) {
            return Err(Unreadable::Conflict);
        }
        Ok(Self { bytes, text, included: None })
    }

    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        // Asked before opening, since opening a named pipe waits for a writer.
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            return Err(Unreadable::NotAFile);
        }
        if metadata.len() > MAX_BYTES {
            return Err(Unreadable::TooLarge);
        }
        let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
        File::open(path)?.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
        Self::decode(bytes)
    }

    pub fn followed_by(self, entries: String, paths: Vec<String>) -> Self {
        let included = appendix::join(&self.text, &entries).map(|whole| Included { whole, entries, paths });
        Self { included, ..self }
    }

    /// Its own text, and then what it includes if that has been read.
    pub fn text(&self) -> &str {
        self.included.as_ref().map_or(&self.text, |included| &included.whole)
    }

    /// Without a byte-order mark, and with `\n` for every line end.
    pub fn own_text(&self) -> &str {
        &self.text
    }

    pub fn included_paths(&self) -> &[String] {
        self.included.as_ref().map_or(&[], |it| &it.paths)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The file with this text, in its own encoding and line ends.
    pub fn rewritten(&self, text: String) -> Result<Self> {
        self.edited(&[Edit { span: 0..self.text.len(), text }])
    }

    /// The file with these edits, given in any order. New lines end as the line that they join does.
    pub fn edited(&self, edits: &[Edit]) -> Result<Self> {
        let mut edits: Vec<_> = edits.iter().collect();
        edits.sort_by_key(|edit| (edit.span.start, edit.span.end));
        let raw = encoding::decode(&self.bytes)?;
        let lines = LineEnds::of(&raw);
        let (mut new_raw, mut new_text) = (String::new(), String::new());
        let (mut raw_done, mut text_done) = (0, 0);
        for edit in edits {
            let old = self.text.get(edit.span.clone()).context("an edit lies outside the text")?;
            let kept = self.text.get(text_done..edit.span.start).context("two edits overlap")?;
            let new = with_line_feeds(&edit.text);
            new_text.extend([kept, &new]);
            text_done = edit.span.end;

            // What the edit repeats keeps its own line ends.
            let head = shared_len(old.chars(), new.chars());
            let tail = shared_len(old[head..].chars().rev(), new[head..].chars().rev());
            let start = edit.span.start + head;
            new_raw.push_str(&raw[raw_done..lines.raw_offset(start)]);
            new_raw.push_str(&new[head..new.len() - tail].replace('\n', lines.style_at(start)));
            raw_done = lines.raw_offset(edit.span.end - tail);
        }
        new_raw.push_str(&raw[raw_done..]);
        new_text.push_str(&self.text[text_done..]);

        let bytes = encoding::encode_like(&self.bytes, &new_raw);
        let edited = Self::decode(bytes).context("the edit would leave the file unreadable")?;
        ensure!(
            edited.text == new_text,
            "the edit would not read back as written; save the file as UTF-8 with one kind of line end first"
        );
        Ok(match self.included.clone() {
            Some(Included { entries, paths, .. }) => edited.followed_by(entries, paths),
            None => edited,
        })
    }
}

/// Names an ADR's text, whatever white space an editor leaves at the ends of its lines.
///
/// Stored records hold this digest, so it never changes: SHA-256 of the lines, each without trailing white
/// space, joined by `\n`, with no blank line or line end after the last.
pub fn content_digest(text: &str) -> Digest {
    Digest::of(text.trim_end().split('\n').map(str::trim_end).collect::<Vec<_>>().join("\n"))
}

const BOM: char = '\u{feff}';

fn with_line_feeds(text: &str) -> Cow<'_, str> {
    match memchr::memchr(b'\r', text.as_bytes()) {
        Some(_) => text.replace("\r\n", "\n").replace('\r', "\n").into(),
        None => text.into(),
    }
}

/// Reading one side of a conflict as the ADR would be a guess. Markers shown in a code block are an example.
fn has_conflict(text: &str) -> bool {
    let Some(at) = memchr::memmem::find(text.as_bytes(), b"<<<<<<< ") else { return false };
    let (before, after) = text.split_at(at);
    let fences = before.lines().filter(|line| line.starts_with("```") || *line == "----").count();
    (before.is_empty() || before.ends_with('\n')) && fences % 2 == 0 && after.contains("\n>>>>>>> ")
}

fn shared_len(a: impl Iterator<Item = char>, b: impl Iterator<Item = char>) -> usize {
    a.zip(b).take_while(|(a, b)| a == b).map(|(c, _)| c.len_utf8()).sum()
}

/// How offsets in the text map to the file as it was decoded.
struct LineEnds {
    bom_len: usize,
    ends: Vec<LineEnd>,
}

struct LineEnd {
    text_offset: usize,
    style: &'static str,
    /// How many bytes the text lacks, up to and including this line end.
    dropped: usize,
}

impl LineEnds {
    fn of(raw: &str) -> Self {
        let bom_len = raw.len() - raw.trim_start_matches(BOM).len();
        let mut dropped = bom_len;
        let mut ends = Vec::new();
        for (at, found) in raw.match_indices(['\r', '\n']) {
            let style = match found {
                "\n" if raw[..at].ends_with('\r') => continue,
                "\n" => "\n",
                _ if raw[at..].starts_with("\r\n") => "\r\n",
                _ => "\r",
            };
            let text_offset = at - dropped;
            dropped += style.len() - 1;
            ends.push(LineEnd { text_offset, style, dropped });
        }
        Self { bom_len, ends }
    }

    fn count_before(&self, offset: usize) -> usize {
        self.ends.partition_point(|end| end.text_offset < offset)
    }

    fn raw_offset(&self, offset: usize) -> usize {
        offset + self.ends[..self.count_before(offset)].last().map_or(self.bom_len, |end| end.dropped)
    }

    fn style_at(&self, offset: usize) -> &'static str {
        self.ends.get(self.count_before(offset)).or(self.ends.last()).map_or("\n", |end| end.style)
    }
}

#[cfg(test)]
#[path = "source_tests.rs"]
mod tests;
