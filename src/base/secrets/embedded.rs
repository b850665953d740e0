//! Stores of credentials inside a file that is otherwise worth reading, such as a Secret beside its Deployment.
//!
//! Helm's templates and the examples in a guide are not valid YAML, so this goes by indentation.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::formats::decode_base64;
use super::stores::{has_shape_of_store, pattern};
use super::value::{self, Evidence};
use super::{MASK, absorb, find};

/// A field that only a store has, or a password's hash. The value is the group that matched.
const FIELDS: &str = r#"(?x)
    (?i: client-key-data | identitytoken | registrytoken | \.dockerconfigjson | \.dockercfg | \b_auth(?:token)? | \b_password
       | npmAuthIdent | PresharedKey ) [\\"']* [\ \t]* [:=] [\ \t]* [\\"']* ([\w+/=.-]{12,})
  | \bmachine \s+ \S+ \s+ login \s+ \S+ \s+ password \s+ ([^\s"'$%{<\\][^\s"'\\]*)
  | [:"'] \${1,2} (?:apr1|2[abxy]|[156y]) \$ ([\w./$]{20,})"#;
/// Docker's `auth`, and base64 that starts as PEM, JSON or a kubeconfig does.
const ENCODED: &str = r#"\bauth[\\"']*[ \t]*[:=][ \t]*[\\"']*([\w+/]{8,}=*)|\b((?:LS0tLS1CRUdJT|eyJ|ewo|YXBpVmVyc2lvbj)[\w+/]{40,}=*)"#;
const KIND: &str = r#"\bkind[\\"']*[ \t]*:[ \t]*[\\"']*Secret[\\"']*[ \t\r]*(?m:$|[,}#])"#;
const INLINE_DATA: &str = r#"\b(?:data|stringData)[\\"']*\s*:\s*\{((?:\\"|"(?:[^"\\\n]|\\.)*"|[^}"])*)\}"#;
const KEY: &str = r#"\A["']?([\w./-]+)["']?[ \t]*[:=]"#;

static COMMENTED_OUT: LazyLock<Regex> = LazyLock::new(|| pattern(r"[#>][ \t-]*kind: *Secret\b"));
static COMMENT_MARK: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^([ \t]*)[#>]"));

/// `text` with every value of each such store masked. Every line keeps its number.
pub fn mask_embedded(text: &str) -> String {
    let mut spans = fields(text);
    spans.extend(kubernetes(text));
    if COMMENTED_OUT.is_match(text) {
        // Spaces keep every offset.
        spans.extend(kubernetes(&COMMENT_MARK.replace_all(text, "$1 ")));
    }
    spans.sort_by_key(|span| span.start);
    spans.dedup_by(|next, kept| absorb(kept, next));
    let (mut masked, mut copied) = (String::with_capacity(text.len()), 0);
    for span in spans {
        masked.push_str(&text[copied..span.start]);
        masked.push_str(MASK);
        masked.extend(text[span.clone()].matches('\n'));
        copied = span.end;
    }
    masked + &text[copied..]
}

fn fields(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| [FIELDS, ENCODED].map(pattern));
    let [fields, encoded] = &*PATTERNS;
    let named = fields.captures_iter(text).filter_map(|found| {
        let literal = found.get(1).filter(|it| value::is_secret(it.as_str(), Evidence::Opaque));
        literal.or(found.get(2)).or(found.get(3))
    });
    let decoded = encoded.captures_iter(text).filter_map(|found| {
        let value = found.get(1).or(found.get(2))?;
        let plain = decode_base64(value.as_str())?;
        let is_login =
            found.get(1).is_some() && plain.contains(':') && !plain.trim().contains(char::is_control);
        (is_login || has_shape_of_store(&plain) || !find(&plain).is_empty()).then_some(value)
    });
    named.chain(decoded).map(|value| value.range()).collect()
}

/// A line without its indentation.
struct Line<'a> {
    start: usize,
    column: usize,
    text: &'a str,
    opens_item: bool,
    is_tabbed: bool,
}

impl<'a> Line<'a> {
    fn all(text: &'a str) -> Vec<Self> {
        let mut at = 0;
        let read = |whole: &'a str| {
            let indented = whole.trim_start();
            let item = indented.strip_prefix("- ").map(str::trim_start);
            let rest = item.unwrap_or(indented);
            let column = whole.len() - rest.len();
            at += whole.len();
            Self {
                start: at - rest.len(),
                column,
                text: rest.trim_end(),
                opens_item: item.is_some(),
                is_tabbed: whole.starts_with('\t'),
            }
        };
        text.split_inclusive('\n').map(read).filter(|line| !line.text.is_empty()).collect()
    }

    fn end(&self) -> usize {
        self.start + self.text.len()
    }

    /// Comments and a template's actions may stand at any depth.
    fn is_aside(&self) -> bool {
        ["#", "{{", "{%"].iter().any(|mark| self.text.starts_with(mark))
    }

    fn is_below(&self, parent: &Self) -> bool {
        // YAML has no tabs, so one marks the code around it.
        self.is_aside() || (self.column > parent.column && (parent.is_tabbed || !self.is_tabbed))
    }

    /// The key, and where its value is.
    fn entry(&self) -> Option<(&'a str, Range<usize>)> {
        static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(KEY));
        let (head, [key]) = PATTERN.captures(self.text)?.extract();
        Some((key, self.end() - self.text[head.len()..].trim_start().len()..self.end()))
    }
}

/// The values of each Secret, and the literals from which Kustomize makes one.
fn kubernetes(text: &str) -> Vec<Range<usize>> {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| [KIND, INLINE_DATA].map(pattern));
    let [kind, inline_data] = &*PATTERNS;
    if !kind.is_match(text) && !text.contains("secretGenerator:") {
        return Vec::new();
    }
    let lines = Line::all(text);
    let inline = |range: Range<usize>| {
        let values = inline_data.captures_iter(&text[range.clone()]).filter_map(|found| found.get(1));
        values.filter(|it| !it.is_empty()).map(move |it| range.start + it.start()..range.start + it.end())
    };
    let (mut spans, mut done) = (Vec::new(), 0);
    for (index, line) in lines.iter().enumerate() {
        if line.text == "secretGenerator:" && index >= done {
            let block = below(&lines, index);
            done = index + block.len();
            let literals = block.iter().filter_map(|it| it.entry().filter(|_| it.opens_item));
            spans.extend(literals.map(|(_, value)| value).filter(|value| text[..value.start].ends_with('=')));
        } else if !kind.is_match(line.text) {
        } else if line.entry().is_none_or(|(key, value)| key != "kind" || text[value].contains(", \"")) {
            // JSON that is not one key to a line may have its data on any line.
            if text.trim_start().starts_with(['{', '[']) && !text.trim_start().starts_with("{{") {
                return spans.into_iter().chain(inline(0..text.len())).collect();
            }
            spans.extend(inline(line.start..line.end()));
        } else if index >= done {
            let mapping = mapping_around(&lines, index);
            done = mapping.end;
            for key in mapping.filter(|&key| lines[key].column == line.column) {
                if let Some(("data" | "stringData", value)) = lines[key].entry() {
                    spans.push(value);
                    spans.extend(values(below(&lines, key)));
                }
            }
        }
    }
    spans.retain(|span| is_literal(&text[span.clone()]));
    spans
}

fn below<'a>(lines: &'a [Line<'a>], parent: usize) -> &'a [Line<'a>] {
    let rest = &lines[parent + 1..];
    &rest[..rest.iter().take_while(|line| line.is_below(&lines[parent])).count()]
}

/// The lines of the mapping that has a key on this line.
fn mapping_around(lines: &[Line], index: usize) -> Range<usize> {
    let key = &lines[index];
    let is_sibling = |line: &Line| line.column == key.column && line.entry().is_some();
    let belongs = |line: &Line| {
        line.is_below(key)
            || is_sibling(line)
            || line.column == key.column && line.text.starts_with(['}', ']'])
    };
    let opens = |line: &Line| line.opens_item && is_sibling(line);
    let mut start = index;
    while start > 0 && !opens(&lines[start]) && belongs(&lines[start - 1]) {
        start -= 1;
    }
    start..index + 1 + lines[index + 1..].iter().take_while(|line| belongs(line) && !opens(line)).count()
}

/// The keys stay, since a reviewer may need to know what a Secret holds.
fn values(block: &[Line]) -> impl Iterator<Item = Range<usize>> {
    let column = block.iter().find(|line| !line.is_aside()).map(|line| line.column);
    block.iter().map(move |line| match line.entry().filter(|_| Some(line.column) == column) {
        Some((_, value)) => value,
        None => line.start..line.end(),
    })
}

/// Whether this is more than punctuation, a variable, or a template's action that holds no value of its own.
fn is_literal(value: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            r#"\A["']?(\{[{%].*[%}]\}|\$\{\w+\}|\$\(\w+\)|\$[A-Z_]+)["']?,?\z"#,
            r#"(\{\{-?|default|b64enc)\s*["'][^"'}]"#,
        ]
        .map(pattern)
    });
    let [reference, own_value] = &*PATTERNS;
    !value.trim_matches(|c: char| "|>-+{},\"' ".contains(c)).is_empty()
        && (!reference.is_match(value) || own_value.is_match(value))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const PARTS: [&str; 16] = [
        "kind: Secret",
        "data:",
        "stringData: {",
        "secretGenerator:",
        "\n",
        "\r\n",
        "  ",
        "- ",
        "a: é",
        "b=c",
        "}",
        "{{",
        "#",
        "\"",
        "---",
        "\u{a0}",
    ];

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..ProptestConfig::default() })]

        #[test]
        fn every_line_keeps_its_number(parts in prop::collection::vec(prop::sample::select(&PARTS[..]), 0..30)) {
            let text = parts.concat();
            prop_assert_eq!(mask_embedded(&text).matches('\n').count(), text.matches('\n').count());
        }
    }
}
