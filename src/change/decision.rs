//! An ADR that is in force.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

use crate::adr::{self, Document, Meaning, Status};
use crate::base::text::summary;
use crate::base::{Digest, Masker, content_digest, file_name};

const TITLE_BYTES: usize = 160;
/// The keys of front matter under which an ADR lists the files that it governs. The first is archgate's.
const SCOPE_KEYS: [&str; 4] = ["files", "paths", "applies_to", "applies-to"];
/// adr-kit's, in a block of JSON or YAML.
static PATH_GLOB: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"path_glob["']?\s*[:=]\s*(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'\[]+))"#).ok());

pub struct Decision {
    pub doc: Document,
    pub digest: Digest,
}

impl Decision {
    pub fn new(doc: Document) -> Self {
        Self { digest: content_digest(&doc.text), doc }
    }

    pub fn masked_text(&self) -> String {
        Masker::default().mask(&self.doc.text)
    }
}

/// One with no status, or one that cannot be read, binds too: a misread status must not let a change through.
pub fn binds(doc: &Document) -> bool {
    !doc.is_retired() && doc.status() != Some(Status::Proposed)
}

/// Such as `ADR-7` or `ARCH-001`.
pub fn name(doc: &Document) -> String {
    let numbered = || doc.number.map(|number| format!("ADR-{number}"));
    adr::label(&doc.path).map(str::to_owned).or_else(numbered).unwrap_or_else(|| file_name(&doc.path).into())
}

/// Its title, and the first `limit` bytes of what it decides.
pub fn gist(doc: &Document, limit: usize) -> (String, String) {
    let masker = Masker::for_text(&doc.text);
    let title = doc.title.as_ref().map_or(file_name(&doc.path), |title| &title.value);
    let opening = doc.front_matter.as_ref().map_or(0, |matter| matter.end)..doc.text.len();
    let decided = doc.section(Meaning::Decision).map_or(opening, |section| section.body.clone());
    let decided = masker.mask(doc.text.get(decided).unwrap_or_default());
    (summary(&masker.mask(title), TITLE_BYTES), summary(&decided, limit))
}

/// The patterns of the files that it says it governs.
pub fn declared_scope(doc: &Document) -> Vec<String> {
    let matter = doc.front_matter.clone().and_then(|span| doc.text.get(span)).unwrap_or_default();
    let mut patterns = Vec::new();
    if SCOPE_KEYS.iter().any(|key| matter.contains(key)) {
        let fields = matter.trim().split_once('\n').and_then(|(_, rest)| Some(rest.rsplit_once('\n')?.0));
        let fields: Value = match matter.trim_start().starts_with("+++") {
            true => fields.and_then(|it| toml::from_str(it).ok()).unwrap_or_default(),
            false => fields.and_then(|it| serde_saphyr::from_str(it).ok()).unwrap_or_default(),
        };
        for value in SCOPE_KEYS.map(|key| &fields[key]) {
            let values = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            patterns.extend(values.iter().filter_map(Value::as_str).map(str::to_owned));
        }
    }
    if doc.text.contains("path_glob") {
        let found = PATH_GLOB.iter().flat_map(|it| it.captures_iter(&doc.text));
        patterns.extend(found.filter_map(|it| Some(it.iter().skip(1).flatten().next()?.as_str().to_owned())));
    }
    patterns
}
