//! `docs/json.md`, from the types that `--json` prints.

use std::collections::BTreeSet;
use std::fs;

use regex::Regex;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::commands::leaves;
use super::{GENERATED, code_list, table};
use crate::base::fixture::assert_current;
use crate::commands::{self, pack};
use crate::engine::output::WithNext;
use crate::engine::{delegation, gate};

const INTRODUCTION: &str = "\
With `--json`, a command prints one document, whose `schema` field names it. Later releases only add fields, so ignore those
that you do not know. A field with no value is null, unless its name is marked `?`: then it is absent.

A result's `assurance` is that of the weakest evidence that it rests on. A seat is one reviewer's role. A tile is one image of
a part of a page, and the judge is an optional model that looks at tiles before the reviewers do. Harnery is another tool,
whose packs of tiles Assize reads and writes.";

/// Names of the same shape that only files have.
const STORED: [&str; 7] =
    ["journal", "page-capture", "page-journal", "scrolled-views", "tile-reviews", "trust-store", "undo-list"];

/// An object with this many fields always has a table.
const LARGE: usize = 5;

struct Document {
    /// Its `schema`, and more if two documents share that.
    title: &'static str,
    commands: &'static [&'static str],
    schema: fn(&mut SchemaGenerator) -> Schema,
}

const fn of<T: JsonSchema>(title: &'static str, commands: &'static [&'static str]) -> Document {
    Document { title, commands, schema: SchemaGenerator::subschema_for::<T> }
}

const DOCUMENTS: &[Document] = &[
    of::<crate::adr::views::list::Listing>("assize-list/v1", &["list"]),
    of::<crate::adr::views::check::Json>("assize-check/v1", &["check"]),
    of::<crate::adr::views::review::Report>("assize-review/v1", &["review ADR"]),
    of::<crate::adr::review::Preview>("assize-review-plan/v1", &["review ADR --dry-run"]),
    of::<WithNext<commands::adr::Adr>>("assize-new/v1", &["new"]),
    of::<WithNext<commands::adr::Adr>>("assize-reply/v1", &["reply"]),
    of::<commands::adr::Adr>("assize-undo/v1", &["undo"]),
    of::<commands::adr::Superseded>("assize-supersede/v1", &["supersede"]),
    of::<crate::adr::gate::Waived>("assize-waive/v1", &["waive ADR"]),
    of::<crate::change::views::governing::Governing>("assize-governing/v1", &["list --for"]),
    of::<crate::change::views::report::Report>("assize-change-review/v1", &["review --changes"]),
    of::<crate::change::views::preview::Preview>("assize-change-plan/v1", &["review --changes --dry-run"]),
    of::<crate::change::Waived>("assize-waive/v1 for a change", &["waive --changes"]),
    of::<crate::page::views::Report>("assize-page-review/v1", &["review PAGE", "review --pages"]),
    of::<crate::page::views::Preview>("assize-page-plan/v1", &["review PAGE --dry-run"]),
    of::<crate::page::views::PageReport>("assize-page-verdict/v1", &["review-pack verdict", "waive PACK"]),
    of::<crate::page::pack::Summary>("assize-pack/v1", &["review-pack create", "review-pack show"]),
    of::<pack::Packs>("assize-packs/v1", &["review-pack list", "review-pack clean"]),
    of::<pack::Expansion>("assize-pack-expansion/v1", &["review-pack expand"]),
    of::<crate::page::review::Judged>("assize-page-judgement/v1", &["review-pack judge"]),
    of::<WithNext<pack::ReviewAdded>>("assize-pack-review/v1", &["review-pack reviews add"]),
    of::<pack::FindingAdded>("assize-pack-finding/v1", &["review-pack findings add"]),
    of::<pack::Dispositions>("assize-pack-dispositions/v1", &["review-pack disposition"]),
    of::<gate::Verdict>("assize-gate/v1", &["gate"]),
    of::<commands::status::Report>("assize-status/v1", &["status"]),
    of::<commands::report::Written>("assize-report/v1", &["report"]),
    of::<delegation::SeatList>("assize-seats/v1", &["seat list", "seat release"]),
    of::<delegation::Briefing>("assize-brief/v1", &["seat take"]),
    of::<delegation::Submitted>("assize-submit/v1", &["seat submit"]),
    of::<crate::hosts::init::Plan>("assize-init/v1", &["init"]),
    of::<crate::hosts::doctor::Diagnosis>("assize-doctor/v1", &["doctor"]),
    of::<commands::trust::Listing>("assize-trust/v1", &["trust"]),
    of::<commands::eval::Scores>("assize-eval/v1", &["eval"]),
];

#[test]
fn the_page_of_documents_is_current() {
    let mut generator = SchemaSettings::draft2020_12().for_serialize().into_generator();
    let roots =
        DOCUMENTS.iter().map(|it| referred_to((it.schema)(&mut generator).as_value()).unwrap().into());
    let types = Types { roots: roots.collect(), all: generator.take_definitions(false) };
    let index = DOCUMENTS.iter().map(|it| [code_list(it.commands), link(it.title)]);
    let mut page =
        format!("{GENERATED}\n\n# JSON\n\n{INTRODUCTION}\n{}", table(["Command", "`schema`"], index));
    for (document, name) in DOCUMENTS.iter().zip(&types.roots) {
        page += &types.section(&format!("## {}", document.title), name);
    }
    page += "\n## Shared objects and values\n";
    let shared: BTreeSet<_> =
        types.all.keys().filter(|it| types.has_table(it) && types.is_shared(it)).collect();
    page.extend(shared.into_iter().map(|name| types.section(&format!("### {name}"), name)));
    assert_current("docs/json.md", &page);
}

#[test]
fn each_schema_name_in_the_source_is_a_listed_document_or_a_stored_format() {
    let pattern = Regex::new(r#""(assize-([a-z-]+)/v\d+)""#).unwrap();
    let files = glob::glob("src/**/*.rs").unwrap().map(Result::unwrap).filter(|it| !it.ends_with(file!()));
    let source: String = files.map(|file| fs::read_to_string(file).unwrap()).collect();
    let printed = pattern.captures_iter(&source).filter(|it| !STORED.contains(&&it[2]));
    let printed: BTreeSet<_> = printed.map(|it| it.get(1).unwrap().as_str()).collect();
    let listed = DOCUMENTS.iter().filter_map(|it| it.title.split(' ').next()).collect();
    let odd: Vec<_> = printed.symmetric_difference(&listed).collect();
    assert!(odd.is_empty(), "DOCUMENTS and STORED disagree with the source on {odd:?}");
}

#[test]
fn each_command_that_takes_json_has_a_document() {
    let mut root = crate::cli::definition();
    root.build();
    for command in leaves(&root).iter().filter(|it| it.get_arguments().any(|arg| arg.get_id() == "json")) {
        let name = format!("{} ", command.get_bin_name().unwrap());
        let mut listed = DOCUMENTS.iter().flat_map(|it| it.commands);
        assert!(listed.any(|it| format!("assize {it} ").starts_with(&name)), "DOCUMENTS lacks {name}");
    }
}

/// JSON schemas, by the names of their types.
struct Types {
    all: Map<String, Value>,
    /// The type of each of `DOCUMENTS`.
    roots: Vec<String>,
}

#[derive(PartialEq)]
struct Field<'a> {
    name: &'a str,
    schema: &'a Value,
    may_be_absent: bool,
}

impl Types {
    /// A type's table, followed by those of the types that only it uses.
    fn section(&self, heading: &str, name: &str) -> String {
        let schema = &self.all[name];
        let about = schema["description"].as_str().map(|it| format!("\n{it}\n")).unwrap_or_default();
        let mut text = format!("\n{heading}\n{about}");
        if schema["oneOf"].is_array() {
            return text + &table(["Value", "Meaning"], words(schema));
        }
        let (flattened, own) = self.split(schema);
        let flattened =
            flattened.map(|it| ["…".into(), String::new(), format!("All the fields of {}.", self.link(it))]);
        let rows: Vec<_> = own.iter().map(|it| (self.name_and_value(it), self.meaning(it.schema))).collect();
        // Neighbours that differ only in name share a row.
        let rows = rows.chunk_by(|one, next| (&one.0.1, &one.1) == (&next.0.1, &next.1)).map(|alike| {
            let ((_, value), meaning) = alike[0].clone();
            [alike.iter().map(|((name, _), _)| name.as_str()).collect::<Vec<_>>().join(", "), value, meaning]
        });
        text += &table(["Field", "Value", "Meaning"], flattened.into_iter().chain(rows));
        let inner = own.iter().filter_map(|it| referred_to(it.schema));
        for inner in inner.filter(|it| self.has_table(it) && !self.is_shared(it)) {
            text += &self.section(&format!("### {inner}"), inner);
        }
        text
    }

    /// The large type that is flattened into this one, if any, and the fields that are left.
    fn split<'a>(&'a self, schema: &'a Value) -> (Option<&'a str>, Vec<Field<'a>>) {
        let mut own = fields(schema);
        let mut others = self.all.iter().map(|(name, it)| (name.as_str(), fields(it)));
        let part = others.find(|(_, part)| {
            (LARGE..own.len()).contains(&part.len()) && part.iter().all(|it| own.contains(it))
        });
        own.retain(|field| part.iter().all(|(_, part)| !part.contains(field)));
        (part.map(|(name, _)| name), own)
    }

    fn is_shared(&self, name: &str) -> bool {
        let uses = |it: &Field| referred_to(it.schema) == Some(name);
        let users = self.all.values().filter(|it| fields(it).iter().any(uses));
        users.flat_map(|it| self.split(it).1).filter(uses).count() > 1
    }

    fn document(&self, name: &str) -> Option<&'static str> {
        self.roots.iter().position(|it| it == name).map(|at| DOCUMENTS[at].title)
    }

    /// Beside the documents. What is small and needs no explaining is written out where it is used.
    fn has_table(&self, name: &str) -> bool {
        let (schema, fields) = (&self.all[name], fields(&self.all[name]));
        let is_needed = match schema["oneOf"].is_array() {
            true => self.is_shared(name),
            false => {
                let needs_row = |it: &Field| it.schema["description"].is_string();
                fields.len() >= LARGE || fields.iter().any(needs_row)
            }
        };
        is_needed && self.document(name).is_none()
    }

    fn link(&self, name: &str) -> String {
        let heading = self.document(name).unwrap_or_else(|| {
            assert!(
                !name.ends_with(char::is_numeric),
                "{name} needs a name of its own: use `schemars(rename)`"
            );
            name
        });
        link(heading)
    }

    fn name_and_value(&self, field: &Field) -> (String, String) {
        let (name, value) = (field.name, self.value(field.schema));
        match field.may_be_absent {
            true => (format!("`{name}?`"), value.trim_end_matches(" or null").into()),
            false => (format!("`{name}`"), value),
        }
    }

    fn value(&self, schema: &Value) -> String {
        let either = |choices: Vec<String>| choices.join(" or ");
        match (referred_to(schema).filter(|_| schema["$ref"].is_string()), &schema["anyOf"], &schema["type"])
        {
            (Some(name), ..) if self.has_table(name) || self.document(name).is_some() => self.link(name),
            (Some(name), ..) => self.value(&self.all[name]),
            (_, Value::Array(choices), _) => either(choices.iter().map(|it| self.value(it)).collect()),
            (.., Value::Array(kinds)) => {
                either(kinds.iter().map(|kind| self.value_as(schema, kind)).collect())
            }
            (.., kind) => self.value_as(schema, kind),
        }
    }

    fn value_as(&self, schema: &Value, kind: &Value) -> String {
        let (words, fields) = (words(schema), fields(schema));
        match kind.as_str() {
            _ if !words.is_empty() => words.into_iter().map(|[word, _]| word).collect::<Vec<_>>().join(", "),
            Some("array") => format!("list of {}", self.value(&schema["items"])),
            Some("object") if fields.is_empty() => {
                format!("map to {}", self.value(&schema["additionalProperties"]))
            }
            Some("object") => {
                let fields = fields.iter().map(|it| <[_; 2]>::from(self.name_and_value(it)).join(": "));
                format!("{{{}}}", fields.collect::<Vec<_>>().join("; "))
            }
            kind => kind.unwrap_or_else(|| panic!("give this field a type: {schema}")).to_owned(),
        }
    }

    /// A field's comment, or else that of its plain type, and then what that type's words mean.
    fn meaning(&self, field: &Value) -> String {
        let inner = referred_to(field).filter(|it| !self.has_table(it)).map(|it| &self.all[it]);
        let inner = inner.filter(|it| it["properties"].is_null()).unwrap_or(&Value::Null);
        let about = if field["description"].is_null() { inner } else { field };
        let words = words(inner).into_iter().filter(|[_, meaning]| !meaning.is_empty());
        let sentences = [sentence(about)].into_iter().chain(words.map(|it| it.join(": ")));
        sentences.collect::<Vec<_>>().join(" ").trim().to_owned()
    }
}

fn fields(schema: &Value) -> Vec<Field<'_>> {
    let required = schema["required"].as_array().map_or(&[][..], Vec::as_slice);
    let fields = schema["properties"].as_object().into_iter().flatten().filter(|it| it.0 != "schema");
    fields
        .map(|(name, schema)| Field { name, schema, may_be_absent: required.iter().all(|it| it != name) })
        .collect()
}

/// The words of an enum, each with its meaning.
fn words(schema: &Value) -> Vec<[String; 2]> {
    let own = schema["enum"].as_array().into_iter().flatten().chain(schema.get("const"));
    let meaning = if schema["const"].is_null() { String::new() } else { sentence(schema) };
    let own = own.map(|word| [code_list(word.as_str()), meaning.clone()]);
    own.chain(schema["oneOf"].as_array().into_iter().flatten().flat_map(words)).collect()
}

/// A comment that is also a flag's help has no full stop.
fn sentence(schema: &Value) -> String {
    schema["description"].as_str().map(|it| format!("{}.", it.trim_end_matches('.'))).unwrap_or_default()
}

/// The named type of a field, or of what it holds.
fn referred_to(schema: &Value) -> Option<&str> {
    let mut inner =
        ["/items", "/anyOf/0", "/additionalProperties"].iter().filter_map(|it| schema.pointer(it));
    schema["$ref"].as_str().and_then(|it| it.rsplit('/').next()).or_else(|| inner.find_map(referred_to))
}

fn link(heading: &str) -> String {
    format!("[{heading}](#{})", heading.to_lowercase().replace('/', "").replace(' ', "-"))
}
