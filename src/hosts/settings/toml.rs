//! Edits to a TOML file.

use anyhow::{Context as _, Result, anyhow};
use serde_json::Value;
use toml_edit::{DocumentMut, Item, Table, TableLike};

use crate::base::Source;

pub fn parse(source: &Source) -> Result<Value> {
    // The message alone, since the line that the full error quotes may hold a key.
    toml::from_str(source.text()).map_err(|error: toml::de::Error| {
        let before = error.span().and_then(|span| source.text().get(..span.start)).unwrap_or_default();
        anyhow!("{} on line {}", error.message(), before.matches('\n').count() + 1)
    })
}

/// Changes a table, which is made if need be.
fn edit(
    source: &Source,
    name: &str,
    change: impl FnOnce(&mut dyn TableLike) -> Result<()>,
) -> Result<Source> {
    parse(source)?;
    let mut document: DocumentMut = source.text().parse()?;
    let mut implicit = Table::new();
    implicit.set_implicit(true);
    let table = document.entry(name).or_insert(implicit.into()).as_table_like_mut();
    change(table.with_context(|| format!("{name} is not a table"))?)?;
    source.rewritten(document.to_string())
}

/// Sets `table.key` to an object.
pub fn add(source: &Source, table: &str, key: &str, fields: &Value) -> Result<Source> {
    let fields: DocumentMut = toml::to_string(fields)?.parse()?;
    let fields = Table::from_iter(fields.iter().map(|(name, value)| (name, value.clone())));
    edit(source, table, |table| {
        table.insert(key, Item::Table(fields));
        Ok(())
    })
}

/// Puts `items` at the start of the list `table.key`.
pub fn prepend(source: &Source, table: &str, key: &str, items: &[String]) -> Result<Source> {
    edit(source, table, |table| {
        let list = table.entry(key).or_insert(toml_edit::value(toml_edit::Array::new())).as_array_mut();
        let list = list.with_context(|| format!("{key} is not a list"))?;
        items.iter().enumerate().for_each(|(at, item)| list.insert(at, item));
        Ok(())
    })
}

pub fn remove(source: &Source, table: &str, key: &str) -> Result<Source> {
    edit(source, table, |table| {
        table.remove(key);
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_table_is_added_and_taken_out_however_its_parent_is_spelled() {
        let fields = json!({ "command": "x", "args": ["y"] });
        for text in [
            "",
            "\u{feff}a = 1 # one\r\n\r\n# the end\r\n",
            "[servers]\n",
            "[servers.other]\nb = 2\n",
            "z = 1\nservers.other.b = 2\n",
            "servers = { other = { b = 2 } }\n",
        ] {
            let added = add(&Source::decode(text.into()).unwrap(), "servers", "new", &fields).unwrap();
            assert_eq!(parse(&added).unwrap()["servers"]["new"], fields, "{text}");
            assert_eq!(String::from_utf8_lossy(remove(&added, "servers", "new").unwrap().bytes()), text);
        }
    }
}
