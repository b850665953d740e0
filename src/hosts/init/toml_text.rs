//! Additions to a TOML file that leave the rest of its bytes alone.
//!
//! TOML can spell one table in several ways. Each likely place is tried, and an edit is taken only if the file then
//! means exactly what it should.

use anyhow::{Context as _, Result, anyhow};
use toml::de::DeTable;
use toml::{Table, Value};

use crate::adr::{Edit, Source};

pub fn parse(source: &Source) -> Result<Table> {
    // The message alone, since the line that the full error quotes may hold a key.
    source.text().parse().map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| source.text().get(..span.start)).unwrap_or_default();
        anyhow!("{} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

fn insertion(at: usize, text: String) -> Edit {
    Edit { span: at..at, text }
}

/// Where the value at `path` is written. For a table with a header, that is the header.
fn span(text: &str, path: &[&str]) -> Option<std::ops::Range<usize>> {
    let document = DeTable::parse(text).ok()?;
    let (last, parents) = path.split_last()?;
    let table =
        parents.iter().try_fold(document.get_ref(), |table, key| table.get(*key)?.get_ref().as_table())?;
    Some(table.get(*last)?.span())
}

fn first_meaning(source: &Source, wanted: &Table, edits: impl IntoIterator<Item = Edit>) -> Option<Source> {
    let mut edited = edits.into_iter().filter_map(|edit| source.edited(&[edit]).ok());
    edited.find(|edited| parse(edited).is_ok_and(|table| table == *wanted))
}

/// The ways to write a new `table.key`: the first is for the end of the file, and the second for inside braces.
fn spellings(table: &str, key: &str, value: &Value) -> (String, String) {
    let block = match value {
        Value::Table(fields) => format!("[{table}.{key}]\n{fields}"),
        _ => format!("[{table}]\n{key} = {value}\n"),
    };
    (block, format!(" {key} = {value}"))
}

/// Sets `table.key`, which the file lacks.
pub fn add(source: &Source, table: &str, key: &str, value: &Value) -> Result<Source> {
    let (text, mut wanted) = (source.text(), parse(source)?);
    let parent = wanted.entry(table).or_insert(Table::new().into()).as_table_mut();
    parent.with_context(|| format!("{table} is not a table"))?.insert(key.into(), value.clone());
    let (block, inline) = spellings(table, key, value);
    let mut edits = vec![insertion(text.len(), if text.is_empty() { block } else { format!("\n{block}") })];
    if let Some(span) = span(text, &[table]) {
        let line_end =
            text.get(span.end..).and_then(|rest| rest.find('\n')).map_or(text.len(), |at| span.end + at);
        edits.push(insertion(line_end, format!("\n{key} = {value}")));
        // Without the comma first: before TOML 1.1, one may not end an inline table.
        edits.extend([inline.clone(), inline + ","].map(|it| insertion(span.start + 1, it)));
    }
    first_meaning(source, &wanted, edits).with_context(|| format!("add {table}.{key} = {value} yourself"))
}

/// Puts `items` at the start of the list `table.key`.
pub fn prepend(source: &Source, table: &str, key: &str, items: &[String]) -> Result<Source> {
    let items: Vec<_> = items.iter().cloned().map(Value::from).collect();
    let mut wanted = parse(source)?;
    let Some(list) = wanted.get_mut(table).and_then(|table| table.get_mut(key)?.as_array_mut()) else {
        return add(source, table, key, &items.into());
    };
    let written = items.iter().map(Value::to_string).collect::<Vec<_>>().join(", ");
    let text = source.text();
    let edit = span(text, &[table, key]).map(|span| {
        let rest = text.get(span.start + 1..).unwrap_or_default();
        let gap = rest.strip_suffix(rest.trim_start()).unwrap_or_default();
        let addition = match gap {
            _ if list.is_empty() => written.clone(),
            "" => format!("{written}, "),
            _ => format!("{gap}{written},"),
        };
        insertion(span.start + 1, addition)
    });
    list.splice(..0, items);
    first_meaning(source, &wanted, edit).with_context(|| format!("add {written} to {table}.{key} yourself"))
}

/// Takes out what [`add`] wrote, if it is still written that way.
pub fn remove(source: &Source, table: &str, key: &str, value: &Value) -> Option<Source> {
    let mut wanted = parse(source).ok()?;
    let parent = wanted.get_mut(table)?.as_table_mut()?;
    parent.remove(key);
    let mut without_parent = wanted.clone();
    without_parent.retain(|name, it| name != table || it.as_table().is_some_and(|it| !it.is_empty()));
    let (block, inline) = spellings(table, key, value);
    let written = [format!("\n{block}"), block, format!("{inline},"), inline];
    let edits = || {
        written.iter().filter_map(|it| {
            source.text().find(it).map(|at| Edit { span: at..at + it.len(), text: String::new() })
        })
    };
    first_meaning(source, &without_parent, edits()).or_else(|| first_meaning(source, &wanted, edits()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(text: &str) -> Source {
        Source::decode(text.into()).unwrap()
    }

    #[test]
    fn a_table_is_added_and_taken_out_byte_for_byte_however_its_parent_is_spelled() {
        let value = Value::Table("command = 'x'\nargs = ['y']".parse().unwrap());
        for text in [
            "",
            "a = 1",
            "\u{feff}a = 1 # one\r\n\r\n# the end\r\n",
            "[servers]\n",
            "[servers.other]\nb = 2\n",
            "servers.other.b = 2\nz = 1\nservers.more.b = 3\n",
            "servers = { other = { b = 2 } }\n",
            "servers = {}\n",
        ] {
            let added = add(&source(text), "servers", "new", &value).unwrap();
            assert_eq!(parse(&added).unwrap()["servers"]["new"], value, "{text}");
            assert_eq!(remove(&added, "servers", "new", &value).unwrap().bytes(), text.as_bytes());
        }
    }

    #[test]
    fn a_list_gains_its_items_in_its_own_layout() {
        for (text, expected) in [
            ("[t] # x\n", "[t] # x\nk = [\"n\"]\n"),
            ("t = {}", "t = { k = [\"n\"]}"),
            ("t.k = []", "t.k = [\"n\"]"),
            ("[t]\nk = ['o']", "[t]\nk = [\"n\", 'o']"),
            ("[t]\nk = [\n  'o', # old\n]\n", "[t]\nk = [\n  \"n\",\n  'o', # old\n]\n"),
        ] {
            assert_eq!(prepend(&source(text), "t", "k", &["n".into()]).unwrap().text(), expected);
        }
    }
}
