//! Fields in the text: `Status: Accepted` in bold or in a list, several on a line, or in a table.

use std::iter::from_fn;

use super::date;
use super::text::Piece;
use super::words::{self, Key};

/// A field's name is no longer than this, in bytes, with its markup.
const LONGEST_NAME: usize = 48;
/// Fields are looked for only this far into a line.
const LONGEST_LINE: usize = 2000;

#[derive(Debug, Clone, Copy)]
pub struct Label<'a> {
    pub key: Key,
    pub value: Piece<'a>,
}

pub fn read<'a>(region: Piece<'a>) -> Vec<Label<'a>> {
    let mut labels = Vec::new();
    let mut lines =
        region.lines().map(|line| line.take(LONGEST_LINE)).filter(|line| line.has_words()).peekable();
    while let Some(line) = lines.next() {
        let cells = cells(line);
        let keys: Vec<_> = cells.iter().map(|cell| words::key(cell.skip_markup().text)).collect();
        let label = |(key, value): (&Option<Key>, Piece<'a>)| Some(Label { key: (*key)?, value });
        if is_header_row(&cells, &keys) {
            let rows = from_fn(|| lines.next_if(|row| row.text.contains('|') || row.text.contains("</t")))
                .map(self::cells);
            labels.extend(keys.iter().zip(newest(rows, &keys)).filter_map(label));
        } else if cells.len() >= 2 && keys[0].is_some() {
            labels.extend(keys.iter().zip(cells.into_iter().skip(1)).step_by(2).filter_map(label));
        } else {
            let known = labels.len();
            on_line(line, &mut labels);
            // A name alone has its value below it: a line, or the items of a deeper list.
            if let Some(label) =
                labels[known..].last_mut().filter(|label| label.value.skip_markup().is_empty())
                && let Some(first) = lines.next_if(|next| is_value_of(line, *next))
            {
                let is_sibling = |next: &Piece| is_item(first) && list_depth(*next) == list_depth(first);
                let last =
                    from_fn(|| lines.next_if(|next| is_sibling(next) && is_value_of(line, *next))).last();
                label.value = region.within(first.start..last.unwrap_or(first).end()).trim();
            }
        }
    }
    labels
}

/// Whether a row names columns, rather than giving a name and its value.
fn is_header_row(cells: &[Piece], keys: &[Option<Key>]) -> bool {
    let is_value = |cell: &Piece| {
        cell.text.contains(|c: char| c.is_ascii_digit())
            || words::leading_status(cell.skip_markup().text).is_some()
    };
    let is_wide = cells.iter().filter(|cell| cell.has_words()).count() > 2;
    let names = keys.iter().flatten().count();
    let has_status = keys.contains(&Some(Key::Status));
    (names > 1 || (has_status && (is_wide || keys[0].is_none()))) && !cells.iter().any(is_value)
}

/// The only row, or the newest of a history. A longer table without dates is a list of other things.
fn newest<'a>(rows: impl Iterator<Item = Vec<Piece<'a>>>, keys: &[Option<Key>]) -> Vec<Piece<'a>> {
    let mut rows: Vec<_> = rows.collect();
    if rows.len() == 1 {
        return rows.remove(0);
    }
    let is_history = keys.contains(&Some(Key::Status)) && !keys.contains(&Some(Key::Number));
    let Some(column) = keys.iter().position(|key| *key == Some(Key::Date) && is_history) else {
        return Vec::new();
    };
    rows.into_iter().max_by_key(|row| Some(date::day(*row.get(column)?)?.value)).unwrap_or_default()
}

fn is_item(line: Piece) -> bool {
    let marker = line.trim().take_while(|c| matches!(c, '*' | '-' | '+'));
    !marker.is_empty() && line.trim().skip(marker.text.len()).text.starts_with(' ')
}

fn list_depth(line: Piece) -> usize {
    if is_item(line) { line.indent() + line.trim().take_while(|c| c != ' ').text.len() } else { 0 }
}

fn is_value_of(name: Piece, next: Piece) -> bool {
    let words = next.skip_markup().take(LONGEST_NAME);
    let is_field = words.text.contains([':', '：']) && !words.text.starts_with(|c: char| c.is_ascii_digit());
    let is_deeper = list_depth(next) > list_depth(name);
    !next.text.starts_with(['#', '='])
        && (is_deeper || (!is_field && !is_item(name) && words::key(words.text).is_none()))
}

/// The cells of a table's row, or none.
fn cells(line: Piece) -> Vec<Piece> {
    let line = line.trim();
    if line.text.contains("</t") {
        let ends = line.text.match_indices("</t").map(|(at, _)| at);
        let starts = [0].into_iter().chain(ends.clone());
        let cells = starts.zip(ends).map(|(start, end)| line.take(end).skip(start).skip_markup());
        return cells.map(|cell| cell.take_while(|c| c != '<')).filter(|cell| !cell.is_empty()).collect();
    }
    if !line.text.contains('|') {
        return Vec::new();
    }
    line.after("|").unwrap_or(line).split('|').map(Piece::trim).collect()
}

/// Reads a line that begins with a field, known or not.
pub fn on_line<'a>(line: Piece<'a>, labels: &mut Vec<Label<'a>>) {
    let line = line.take(LONGEST_LINE);
    let words = line.skip_markup();
    let mut colons = words.text.match_indices([':', '：']).map(|(at, colon)| (at, at + colon.len()));
    let first = colons.next().filter(|(at, _)| *at <= LONGEST_NAME);
    let first_key = first.and_then(|(at, _)| words::key(words.take(at).take_while(|c| c != '<').text));
    let (mut key, mut value_start) = match (first, first_key, without_colon(line, words)) {
        (Some((_, after)), Some(key), _) => (Some(key), after),
        (_, _, Some((key, len))) => (Some(key), len),
        (Some((_, after)), None, None) => (None, after),
        (None, ..) => return,
    };
    for (at, after) in colons {
        if let Some((next_key, name_start)) = trailing_name(words.take(at).skip(value_start)) {
            let value = words.take(name_start - words.start).skip(value_start);
            labels.extend(key.map(|key| Label { key, value: bare(value) }));
            (key, value_start) = (next_key, after);
        }
    }
    labels.extend(key.map(|key| Label { key, value: bare(words.skip(value_start)) }));
}

/// `**Status** Accepted`, `Status - Accepted`, `Date 2024-01-31`, or the name alone.
fn without_colon(line: Piece, words: Piece) -> Option<(Key, usize)> {
    let (key, len) = words::leading_key(words.text)?;
    let rest = words.skip(len);
    let is_marked = rest.text.starts_with(['*', '_', '<', '\t'])
        || [" - ", " – ", " — ", " = ", "  "].iter().any(|gap| rest.text.starts_with(gap));
    let is_alone = rest.skip_markup().is_empty() && !line.text.starts_with(['#', '=']);
    let value = rest.trim();
    let fits = match key {
        Key::Status => words::leading_status(value.text).is_some_and(|(_, len)| len == value.text.len()),
        Key::Date => date::find(value).is_some_and(|date| date.span == value.span()),
        Key::Deciders => false,
        _ => return None,
    };
    (is_marked || is_alone || fits).then_some((key, len))
}

/// The name of a further field at the end of `before`, which a colon follows, and where that name starts.
fn trailing_name(before: Piece) -> Option<(Option<Key>, usize)> {
    let before = before.take(before.text.trim_end_matches(['*', '_', ' ']).len());
    let tail = before.skip(before.text.len().saturating_sub(LONGEST_NAME));
    let name_len = tail.text.len()
        - tail.text.trim_end_matches(|c: char| c.is_alphabetic() || c == ' ' || c == '-').len();
    let name = tail.skip(tail.text.len() - name_len);
    let lead = before.take(name.start - before.start);
    let is_set_off =
        lead.has_words() && (lead.text.ends_with(['·', '|', '•', '>']) || lead.text.ends_with(" **"));
    if is_set_off && name.has_words() {
        return Some((words::key(name.text), name.start));
    }
    let starts = name.text.match_indices(' ').map(|(at, _)| name.skip(at + 1));
    let mut names =
        [name].into_iter().chain(starts).filter(|name| !name.text.starts_with(char::is_lowercase));
    names.find_map(|name| {
        let key = words::key(name.text).filter(|key| !matches!(key, Key::Number | Key::Metadata))?;
        // In "Status: Superseded by: 12" the second name is the first one's value.
        before.take(name.start - before.start).has_words().then_some((Some(key), name.start))
    })
}

/// A value without what closes its own name or opens the next.
fn bare(value: Piece) -> Piece {
    let value = value.skip_while(|c| c == ':');
    let closing = value.take_while(|c| c == '*' || c == '_');
    let value = value.skip(closing.text.len()).trim();
    value.take(value.text.trim_end_matches(|c: char| c.is_whitespace() || "*·|•,;\\".contains(c)).len())
}
