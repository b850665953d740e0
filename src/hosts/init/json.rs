//! Edits to a JSON file, with or without comments, that leave the rest of its bytes alone.
//!
//! The parser's own editing tree spreads a one-line object over several, which no undo could put back.

use std::ops::Range;

use anyhow::{Context as _, Result, bail, ensure};
use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};
use serde::Serialize as _;
use serde_json::ser::PrettyFormatter;
use serde_json::{Value, json};

use crate::adr::{Edit, Source};

/// A file that holds one object. A path into it is a list of keys and, within arrays, indexes.
#[derive(Debug, Clone)]
pub struct Json {
    source: Source,
    value: Value,
}

/// Where an object or array, its members and their commas lie in the text.
struct Container {
    span: Range<usize>,
    members: Vec<Range<usize>>,
    keys: Vec<String>,
    commas: Vec<usize>,
}

impl Json {
    /// A missing or blank file is an empty object.
    pub fn new(source: Option<Source>) -> Result<Self> {
        let source = match source.filter(|source| !source.text().trim().is_empty()) {
            Some(source) => source,
            None => Source::decode(b"{}\n".into())?,
        };
        let value = Value::from(parse(source.text())?.0);
        ensure!(value.is_object(), "it must hold one JSON object");
        Ok(Self { source, value })
    }

    pub fn value(&self) -> &Value {
        &self.value
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn get(&self, path: &[&str]) -> Option<&Value> {
        path.iter().try_fold(&self.value, |value, key| match value {
            Value::Array(items) => items.get(key.parse::<usize>().ok()?),
            _ => value.get(key),
        })
    }

    /// Sets the key at `path`, which the file lacks, and makes the objects above it.
    pub fn add(&mut self, path: &[&str], value: Value) -> Result<()> {
        let Some((key, parent)) = path.split_last() else { return Ok(()) };
        match self.get(parent) {
            None => self.add(parent, json!({ *key: value })),
            Some(Value::Object(_)) => self.append(parent, &format!("{}: ", json!(key)), &value),
            Some(_) => bail!("{} must be an object", parent.join(".")),
        }
    }

    /// Adds to the end of the array at `path`, making it if need be.
    pub fn push(&mut self, path: &[&str], value: Value) -> Result<()> {
        match self.get(path) {
            None => self.add(path, json!([value])),
            Some(Value::Array(_)) => self.append(path, "", &value),
            Some(_) => bail!("{} must be an array", path.join(".")),
        }
    }

    fn append(&mut self, path: &[&str], label: &str, value: &Value) -> Result<()> {
        let text = self.source.text();
        let container = Container::at(text, path)?;
        let close = container.span.end - 1;
        // After any comments, so that each stays beside what it is about.
        let at = text[..close].trim_end().len();
        let (outer, unit) = (indent_at(text, container.span.start), indent_unit(text));
        let last = container.members.last();
        let is_one_line = !text[container.span.clone()].contains('\n');
        let mut addition = if is_one_line && last.is_some() {
            format!(" {label}{value}")
        } else {
            let own_line = last.filter(|last| text[container.span.start..last.start].contains('\n'));
            let indent =
                own_line.map_or(format!("{outer}{unit}"), |last| indent_at(text, last.start).to_owned());
            format!("\n{label}{}", pretty(value, unit)?).replace('\n', &format!("\n{indent}"))
        };
        let mut edits = Vec::new();
        match last {
            Some(last) if container.comma_after(last).is_some() => addition.push(','),
            Some(last) if last.end == at => addition.insert(0, ','),
            Some(last) => edits.push(Edit { span: last.end..last.end, text: ",".into() }),
            None if is_one_line => addition += &format!("\n{outer}"),
            None => {}
        }
        edits.push(Edit { span: at..at, text: addition });
        *self = Self::new(Some(self.source.edited(&edits)?))?;
        Ok(())
    }

    /// Removes what is at `path`, and each container above it that is left with nothing, not even a comment.
    pub fn remove(&mut self, path: &[&str]) -> Result<()> {
        let Some((key, parent)) = path.split_last() else { return Ok(()) };
        let text = self.source.text();
        let container = Container::at(text, parent)?;
        let index = container.keys.iter().rposition(|it| it == key).context("the entry is not there")?;
        let member = &container.members[index];
        let own_comma = container.comma_after(member);
        let earlier_comma = || container.comma_after(&container.members[index.checked_sub(1)?]);
        let comma = own_comma.or_else(earlier_comma);

        let after = &text[own_comma.filter(|at| *at == member.end).map_or(member.end, |at| at + 1)..];
        let before = text[..member.start].trim_end();
        let is_alone = before.len() == container.span.start + 1 && after.trim_start().starts_with([']', '}']);
        let cut = |span: Range<usize>, comma: Option<usize>| {
            let spans = [span].into_iter().chain(comma.map(|at| at..at + 1));
            let edits: Vec<_> = spans.map(|span| Edit { span, text: String::new() }).collect();
            Self::new(Some(self.source.edited(&edits)?))
        };
        *self = if is_alone {
            cut(container.span.start + 1..container.span.end - 1, None)?
        } else {
            // The space before it goes too, unless that holds the line break which ends a comment.
            let bare = cut(member.clone(), comma)?;
            cut(before.len()..member.end, comma).ok().filter(|it| it.value == bare.value).unwrap_or(bare)
        };
        if is_alone { self.remove(parent) } else { Ok(()) }
    }
}

impl Container {
    fn at(text: &str, path: &[&str]) -> Result<Self> {
        let (root, commas) = parse(text)?;
        let mut node = &root;
        for key in path {
            // Of two keys with one name, every host takes the later.
            node = members(node).into_iter().rfind(|it| it.0 == *key).context("the entry is not there")?.2;
        }
        let (keys, members) = members(node).into_iter().map(|(key, span, _)| (key, span)).unzip();
        Ok(Self { span: span(node), members, keys, commas })
    }

    fn comma_after(&self, member: &Range<usize>) -> Option<usize> {
        self.commas.iter().copied().find(|at| (member.end..self.span.end).contains(at))
    }
}

fn members<'a, 'text>(node: &'a Node<'text>) -> Vec<(String, Range<usize>, &'a Node<'text>)> {
    match node {
        Node::Object(it) => {
            it.properties.iter().map(|it| (it.name.as_str().into(), span(it), &it.value)).collect()
        }
        Node::Array(it) => {
            it.elements.iter().enumerate().map(|(at, it)| (at.to_string(), span(it), it)).collect()
        }
        _ => Vec::new(),
    }
}

fn span(node: &impl Ranged) -> Range<usize> {
    node.start()..node.end()
}

/// The tree, and where its commas are.
fn parse(text: &str) -> Result<(Node<'_>, Vec<usize>)> {
    let syntax = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..ParseOptions::default()
    };
    let parsed = parse_to_ast(text, &CollectOptions { tokens: true, ..CollectOptions::default() }, &syntax)?;
    let commas =
        parsed.tokens.iter().flatten().filter(|it| it.token == Token::Comma).map(|it| it.range.start);
    let commas = commas.collect();
    Ok((parsed.value.context("it must hold one JSON object")?, commas))
}

fn indent_at(text: &str, at: usize) -> &str {
    let line = text[..at].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

fn indent_unit(text: &str) -> &str {
    let keys = text.lines().filter(|line| line.trim_start().starts_with('"'));
    keys.map(|line| indent_at(line, line.len())).find(|indent| !indent.is_empty()).unwrap_or("  ")
}

fn pretty(value: &Value, unit: &str) -> Result<String> {
    let mut bytes = Vec::new();
    let formatter = PrettyFormatter::with_indent(unit.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut bytes, formatter))?;
    Ok(String::from_utf8(bytes)?)
}

#[cfg(test)]
#[path = "json_tests.rs"]
mod tests;
