//! What a change does to each file, as rows that a reviewer reads.

use std::collections::HashSet;
use std::ops::Range;
use std::str::Utf8Chunk;

use similar::{Algorithm, DiffTag, capture_diff_slices, group_diff_ops};

use crate::base::{Digest, Masker, escape, file_name, folder_of, one_line, secrets};

const CONTEXT_LINES: usize = 3;
/// A longer line takes several rows, so that any file can be split.
const ROW_BYTES: usize = 1000;
/// Past this many pairs, only files of the same name are tried as renames.
const MAX_RENAME_PAIRS: usize = 2500;
const LOCK_FILES: [&str; 6] =
    [".lock", "-lock.json", "-lock.yaml", ".lock.json", "npm-shrinkwrap.json", "go.sum"];

/// A file on one side of a change.
pub struct Version {
    pub path: String,
    /// With `\n` alone at the ends of lines. For a binary file, its digest.
    text: String,
    is_binary: bool,
}

impl Version {
    pub fn new(path: &str, bytes: &[u8]) -> Self {
        let (text, _, has_faults) = encoding_rs::UTF_8.decode(bytes);
        let is_binary = has_faults && text.contains('\0');
        // Two bytes that are no text must not come to look the same.
        let escaped = |part: Utf8Chunk| format!("{}{}", part.valid(), part.invalid().escape_ascii());
        let text = match has_faults {
            _ if is_binary => Digest::of(bytes).to_string(),
            true => bytes.utf8_chunks().map(escaped).collect(),
            false => text.into_owned(),
        };
        Self { path: path.to_owned(), text: text.replace("\r\n", "\n"), is_binary }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    fn why_unshown(&self) -> Option<&'static str> {
        match () {
            () if self.is_binary => Some("binary"),
            () if LOCK_FILES.iter().any(|it| self.path.ends_with(it)) => Some("a lock file"),
            () => secrets::is_store(&self.path, &self.text).then_some("a store of credentials"),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sign {
    /// Starts a hunk.
    Hunk,
    Same,
    Added,
    Removed,
}

#[derive(Debug)]
pub struct Row {
    pub sign: Sign,
    /// In the new file. For a removed line, where it was.
    pub line: usize,
    /// Masked, and without a character that could seem to start another row.
    pub text: String,
}

impl Row {
    pub fn is_changed(&self) -> bool {
        matches!(self.sign, Sign::Added | Sign::Removed)
    }

    /// As a reviewer reads it.
    pub fn shown(&self) -> String {
        let sign = match self.sign {
            Sign::Added => '+',
            Sign::Removed => '-',
            Sign::Hunk | Sign::Same => ' ',
        };
        format!("{sign}{}", self.text)
    }
}

#[derive(Debug)]
pub struct FileDiff {
    pub path: String,
    /// Such as "new", or "moved from src/a.rs".
    pub event: String,
    pub former_path: Option<String>,
    /// Why reviewers get its name alone, if they do.
    pub unshown: Option<&'static str>,
    /// The first starts a hunk.
    pub rows: Vec<Row>,
    /// Of its paths and its hunks, without their line numbers, so that a rebase keeps it. Records hold it.
    pub digest: Digest,
    /// The whole file after the change, or before its deletion. Masked.
    pub text: String,
}

impl FileDiff {
    /// `None` if the two say the same.
    fn between(old: Option<&Version>, new: Option<&Version>, masker: &Masker) -> Option<Self> {
        let path = new.or(old)?.path.clone();
        let event = match old.zip(new) {
            Some((old, new)) if old.path != new.path => format!("moved from {}", one_line(&old.path)),
            Some((old, new)) if old.text == new.text => return None,
            Some(_) => "changed".into(),
            None => if new.is_some() { "new" } else { "deleted" }.into(),
        };
        let unshown = new.or(old).and_then(Version::why_unshown);
        let real = [old, new].map(|side| side.map_or("", |it| &it.text));
        let masked = [old, new].map(|side| match side.filter(|it| unshown.or(it.why_unshown()).is_none()) {
            Some(side) => masker.mask(&secrets::mask_embedded(&side.text)),
            None => String::new(),
        });
        let [before, after] = real.map(|text| Vec::from_iter(text.lines()));
        let [shown_before, shown_after] = masked.each_ref().map(|text| Vec::from_iter(text.lines()));

        let (mut rows, mut content) = (Vec::new(), format!("{path}\0{event}\0"));
        let former_path = old.map(|it| it.path.clone()).filter(|it| *it != path);
        let edits = capture_diff_slices(Algorithm::Patience, &before, &after);
        let is_relocated = is_relocated(former_path.as_deref(), &path);
        for hunk in if is_relocated { vec![edits] } else { group_diff_ops(edits, CONTEXT_LINES) } {
            let start = hunk.first().map_or(0, |it| it.new_range().start);
            rows.push(Row { sign: Sign::Hunk, line: start + 1, text: String::new() });
            content.push_str("@\n");
            for (tag, removed, added) in hunk.iter().map(|it| it.as_tag_tuple()) {
                let is_same = tag == DiffTag::Equal;
                let removed = removed.filter(|_| !is_same);
                let removed =
                    removed.map(|at| (Sign::Removed, added.start, before[at], shown_before.get(at)));
                let sign = if is_same { Sign::Same } else { Sign::Added };
                for (sign, at, real, shown) in
                    removed.chain(added.clone().map(|at| (sign, at, after[at], shown_after.get(at))))
                {
                    content.extend([["", " ", "+", "-"][sign as usize], real, "\n"]);
                    let shown = shown.copied().unwrap_or(secrets::MASK);
                    rows.extend(wrapped(shown).map(|text| Row {
                        sign,
                        line: at + 1,
                        text: escape::terminal(text),
                    }));
                }
            }
        }
        if rows.is_empty() || unshown.is_some() {
            rows = vec![Row { sign: Sign::Hunk, line: 1, text: String::new() }];
        }
        let [before, after] = masked;
        let text = if new.is_some() { after } else { before };
        Some(Self { path, event, former_path, unshown, rows, digest: Digest::of(content), text })
    }

    /// Whether a violation may quote this row.
    pub fn brings_in(&self, row: &Row) -> bool {
        row.is_changed() || (row.sign == Sign::Same && is_relocated(self.former_path.as_deref(), &self.path))
    }

    /// Which hunk a row is in, from 1.
    pub fn hunk_of(&self, row: usize) -> usize {
        self.rows.iter().take(row + 1).filter(|it| it.sign == Sign::Hunk).count()
    }

    pub fn heading(&self) -> String {
        let unshown = self.unshown.map(|why| format!("; {why}, so not shown")).unwrap_or_default();
        format!("{} ({}{unshown})", one_line(&self.path), self.event)
    }

    /// These rows, with a heading above each hunk.
    pub fn render(&self, rows: Range<usize>) -> String {
        let (mut text, mut hunk) = (String::new(), self.hunk_of(rows.start));
        for (at, row) in self.rows.get(rows).unwrap_or_default().iter().enumerate() {
            if row.sign == Sign::Hunk || at == 0 {
                hunk += usize::from(at > 0);
                text += &format!("@@ {}, hunk {hunk}, from line {}\n", self.heading(), row.line);
            }
            if row.sign != Sign::Hunk {
                text += &(row.shown() + "\n");
            }
        }
        text
    }

    /// About what one row takes of a brief.
    pub fn bytes_of(&self, row: &Row) -> usize {
        if row.sign == Sign::Hunk { self.path.len() + 40 } else { row.text.len() + 2 }
    }
}

/// In another folder a file may come under other ADRs, so all of it is shown.
fn is_relocated(former_path: Option<&str>, path: &str) -> bool {
    former_path.is_some_and(|it| folder_of(it) != folder_of(path))
}

fn wrapped(line: &str) -> impl Iterator<Item = &str> {
    let mut rest = Some(line);
    std::iter::from_fn(move || {
        let (row, after) = rest.map(|it| it.split_at(it.floor_char_boundary(ROW_BYTES)))?;
        rest = Some(after).filter(|it| !it.is_empty());
        Some(row)
    })
}

/// Each pair is one path's two sides. The result is sorted by path.
pub fn of(sides: &[(Option<Version>, Option<Version>)], masker: &Masker) -> Vec<FileDiff> {
    let mut pairs: Vec<_> = sides.iter().map(|(old, new)| (old.as_ref(), new.as_ref())).collect();
    for (from, to) in renames(&pairs) {
        pairs[to].0 = pairs[from].0.take();
    }
    let mut diffs: Vec<_> =
        pairs.into_iter().filter_map(|(old, new)| FileDiff::between(old, new, masker)).collect();
    diffs.sort_by(|one, other| one.path.cmp(&other.path));
    diffs
}

/// Pairs each deleted file with the new one that has most of its lines. Lines that only moved are not brought in.
fn renames(pairs: &[(Option<&Version>, Option<&Version>)]) -> Vec<(usize, usize)> {
    let (mut deleted, mut created) = (Vec::new(), Vec::new());
    for (at, pair) in pairs.iter().enumerate() {
        let (list, file) = match *pair {
            (Some(old), None) => (&mut deleted, old),
            (None, Some(new)) => (&mut created, new),
            _ => continue,
        };
        // What no reviewer was shown must not become code unseen.
        list.push((
            at,
            file_name(&file.path),
            file.why_unshown(),
            HashSet::<&str>::from_iter(file.text.lines()),
        ));
    }
    let is_crowded = deleted.len() * created.len() > MAX_RENAME_PAIRS;
    let mut likely = Vec::new();
    for (from, old_name, old_kind, old) in &deleted {
        for (to, _, _, new) in
            created.iter().filter(|it| it.2 == *old_kind && (!is_crowded || it.1 == *old_name))
        {
            let share = 100 * old.intersection(new).count() / old.len().max(new.len()).max(1);
            likely.extend((share > 50).then_some((std::cmp::Reverse(share), *from, *to)));
        }
    }
    likely.sort_unstable();
    let mut taken = HashSet::new();
    let is_free =
        |&(from, to): &(usize, usize)| !taken.contains(&from) && taken.insert(to) && taken.insert(from);
    likely.into_iter().map(|(_, from, to)| (from, to)).filter(is_free).collect()
}
