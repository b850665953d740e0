//! Patterns of words that tell what a passage is doing.

use std::ops::Range;
use std::sync::OnceLock;

use regex::Regex;

const CLONES: usize = 8;

/// A regular expression, compiled on first use. A space stands for any run of white space, and `\b`, `\w`,
/// `\d` and `\s` are ASCII, which keeps both compiling and searching fast.
#[derive(Debug)]
pub struct Cue {
    pattern: &'static str,
    compiled: OnceLock<Regex>,
    /// Threads that share a `Regex` take a lock for each search. A clone shares only the compiled program.
    clones: [OnceLock<Regex>; CLONES],
}

impl Cue {
    pub const fn new(pattern: &'static str) -> Self {
        Self { pattern, compiled: OnceLock::new(), clones: [const { OnceLock::new() }; CLONES] }
    }

    #[expect(clippy::expect_used, reason = "the patterns are constants, and a test compiles each one")]
    pub fn regex(&self) -> &Regex {
        let compile = || Regex::new(&expand(self.pattern)).expect("a valid pattern");
        let thread = rayon::current_thread_index().unwrap_or(0);
        self.clones[thread % CLONES].get_or_init(|| self.compiled.get_or_init(compile).clone())
    }

    pub fn is_in(&self, text: &str) -> bool {
        self.regex().is_match(text)
    }

    pub fn find(&self, text: &str) -> Option<Range<usize>> {
        self.regex().find(text).map(|found| found.range())
    }

    pub fn find_all<'a>(&'a self, text: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
        self.regex().find_iter(text).map(|found| found.range())
    }

    /// The matches inside a span. `^` is still the start of the whole text.
    pub fn find_within<'a>(
        &'a self,
        text: &'a str,
        span: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        let text = text.get(..span.end).unwrap_or_default();
        let mut from = span.start;
        std::iter::from_fn(move || {
            let found = (from < text.len()).then(|| self.regex().find_at(text, from))??.range();
            from = found.end.max(from + 1);
            Some(found)
        })
    }
}

fn expand(pattern: &str) -> String {
    let mut expanded = String::new();
    let mut in_class = false;
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => match chars.next() {
                Some('b') => expanded.push_str(r"(?-u:\b)"),
                Some('w') => expanded.push_str("[0-9A-Za-z_]"),
                Some('d') => expanded.push_str("[0-9]"),
                Some('s') => expanded.push_str(r"[ \t\n]"),
                // A long pattern may continue on the next line, after a backslash.
                Some('\n') => chars = chars.as_str().trim_start().chars(),
                escaped => expanded.extend(['\\'].into_iter().chain(escaped)),
            },
            ' ' if !in_class => expanded.push_str(r"(?:[ \t\n]+)"),
            _ => {
                in_class = (in_class || c == '[') && c != ']';
                expanded.push(c);
            }
        }
    }
    expanded
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_space_matches_a_wrapped_line() {
        static CUE: Cue = Cue::new(
            r"\b(roll ?back|\
            exit[ -]plan)\b",
        );
        assert!(["rollback", "we roll\n  back", "größer exit-plan"].iter().all(|text| CUE.is_in(text)));
        assert!(!CUE.is_in("scrollback") && !CUE.is_in("exit\nplan"));
    }

    #[test]
    fn a_span_is_searched_in_its_context() {
        static CUE: Cue = Cue::new(r"^one|\btwo");
        let found: Vec<_> = CUE.find_within("one one two two two", 4..15).collect();
        assert_eq!(found, [8..11, 12..15]);
    }

    #[test]
    fn every_cue_in_the_rules_compiles() {
        let literal = Regex::new(r##"(?s)Cue::new\(\s*(?:r#"(.*?)"#|r?"(.*?)")"##).unwrap();
        let files = ignore::Walk::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src/adr")).flatten();
        let mut count = 0;
        for file in files.filter(|file| file.file_name() != "cue.rs") {
            let source = std::fs::read_to_string(file.path()).unwrap_or_default().replace('\r', "");
            for found in literal.captures_iter(&source) {
                let pattern = found.get(1).or(found.get(2)).unwrap().as_str();
                Regex::new(&expand(pattern)).unwrap_or_else(|error| panic!("{pattern}: {error}"));
                count += 1;
            }
        }
        assert!(count > 30, "only {count} cues found");
    }
}
