use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use rayon::prelude::*;
use regex::bytes::Regex;

use crate::adr::discovery::usual_place;
use crate::adr::rules::context::{Adrs, Context};
use crate::adr::rules::prose::{Cue, Prose, names_an_owner};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::adr::{Document, Seat, Status, name};
use crate::base::{escape, file_name, folder_of};
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "stale-citation",
    seat: Seat::Architect,
    priority: Priority::P2,
    history: History::Advises,
    summary: "A record that the code cites exists, and is not superseded or deprecated.",
    details: "Reads `ADR-7`, `adr/0007` and a series' own names such as `ARCH-007` in source files, when the \
        whole repository is checked. Each record is reported once for a file. These are no finding: strings, \
        tests, migrations, vendored and generated code, another project's record, an issue's number, a record that \
        is superseded only in part or by no other record, a comment that speaks of it as past, and a file that \
        names its successor too. To excuse a \
        file, use an override.",
    fix: "Check the code against the record that is in force, and cite that one.",
    bad: "# 9. Retry quotes\n\n-- src/jobs.py --\n# Jobs are queued as ADR-7 requires.\n",
    good: "# 9. Retry quotes\n\n-- src/jobs.py --\n# Jobs are queued as ADR-8 requires.\n",
    // It reads the code, and no one ADR.
    check: |_, _| Vec::new(),
};

const SOURCE_ENDINGS: &str = "bash c cc cjs clj cpp cs css dart erl ex exs fs go gradle graphql groovy h hcl hpp \
    hs ino java js jsx kt kts lua m mjs ml nix php proto ps1 psm1 py rb rs scala scss sh sql svelte swift tf toml ts \
    tsx vue yaml yml zig";
/// The lines on each side of a citation that are taken to speak of it.
const NEARBY_LINES: usize = 2;
/// Bytes of those, which matters in minified code.
const REACH: usize = 400;
/// More absent records than this are of a collection kept elsewhere, if they outnumber those present or lie beyond them.
const MOST_ABSENT: usize = 3;

static GENERATED: Cue = Cue::new(r"(?i)do not edit|@generated|auto-?generated");
static NOT_OURS: Cue = Cue::new(
    r"://|\b(e\.g|example|such as|future|forthcoming|upcoming|planned|draft|pending|proposed|todo|upstream|\
    their|repo|repository|withdrawn|deleted|removed)\b|[a-z] v?\d+\.\d+\.\d+",
);
static AS_PAST: Cue = Cue::new(
    r"\b(super[sc]e[ds]\w*|deprecat\w+|obsolete|retire[ds]|replace[ds]|revert\w*|removed|dropped|legacy|old|\
    former(ly)?|previous(ly)?|original(ly)?|histor\w+|used to|no longer|was|were|before|pre-adr|\
    (added|introduced|enhanced|changed) (in|by) adr)\b",
);

/// A series' prefix as its names have it, or nothing for plain ADRs, and a number.
type Key = (String, u64);

struct Mention {
    key: Key,
    span: Range<usize>,
}

struct File<'a> {
    path: &'a str,
    text: String,
    mentions: Vec<Mention>,
}

/// Each file with a stale citation, its text and its hits.
pub fn in_code<'a>(around: &Context<'a>) -> Vec<(&'a str, String, Vec<Hit>)> {
    let (adrs, tree) = (&around.adrs, &around.tree);
    let numbered = adrs.all().iter().filter(|doc| doc.number.is_some());
    let paths: Vec<_> = tree.files().iter().filter(|path| is_own_source(path)).collect();
    if paths.is_empty() {
        return Vec::new();
    }
    let series: BTreeSet<_> = numbered.map(|doc| series_of(doc)).collect();
    let Some(pattern) = pattern(&series) else { return Vec::new() };
    let files: Vec<_> =
        paths.into_par_iter().filter_map(|path| File::read(path, tree.bytes(path), &pattern)).collect();

    let cited = |key: &Key| Vec::from_iter(adrs.numbered(key.1).filter(|doc| series_of(doc) == key.0));
    let is_absent =
        |key: &Key| if key.0.is_empty() { !adrs.has_number(key.1) } else { cited(key).is_empty() };
    let mentions = || files.iter().flat_map(|file| file.mentions.iter().map(move |it| (file, it)));
    let (mut absent, present): (HashSet<_>, HashSet<_>) =
        mentions().map(|(_, it)| &it.key).partition(|key| is_absent(key));
    // One comment that says whose record it is speaks for all that cite the number.
    for (file, mention) in mentions() {
        if absent.contains(&mention.key) && NOT_OURS.is_in(&file.nearby(&mention.span)) {
            absent.remove(&mention.key);
        }
    }
    if absent.len() > MOST_ABSENT.max(present.len()) {
        absent.clear();
    }
    let ahead = mentions().map(|(_, it)| &it.key).filter(|key| key.1 > adrs.highest());
    if ahead.collect::<HashSet<_>>().len() > MOST_ABSENT {
        absent.retain(|key| key.1 <= adrs.highest());
    }
    // A number that the series has not reached, and that an ADR cites too, is another project's.
    let is_in_adrs =
        |number: u64| adrs.all().iter().flat_map(|doc| &doc.mentions).any(|it| it.value == number);
    absent.retain(|&&(_, number)| {
        !((number > adrs.highest() && is_in_adrs(number)) || around.is_kept_elsewhere(number))
    });

    let hits_in = |file: &File| {
        let mut seen = HashSet::new();
        let spoken = file.mentions.iter().filter(|it| file.is_own_words(&it.span) && seen.insert(&it.key));
        let hit = |Mention { key, span }: &Mention| match cited(key)[..] {
            [] if absent.contains(key) && !file.cites_issue(key.1) => {
                let message = format!("the code cites {}, which is not in the repository", called(key));
                Some(
                    Hit::at(span, message)
                        .fix("Correct the number, or add the record. Link to another project's."),
                )
            }
            [old] => Some(Hit::at(
                span,
                format!("the code cites {}, which {}", called(key), file.fate(adrs, old)?),
            )),
            _ => None,
        };
        spoken.filter_map(hit).collect::<Vec<_>>()
    };
    let hits: Vec<_> = files.iter().map(hits_in).collect();
    let found = files.into_iter().zip(hits).filter(|(_, hits)| !hits.is_empty());
    found.map(|(file, hits)| (file.path, file.text, hits)).collect()
}

fn is_own_source(path: &str) -> bool {
    let Some((stem, ending)) = file_name(path).rsplit_once('.') else { return false };
    let is_test = || stem.split(['.', '_', '-']).any(|word| matches!(word, "test" | "tests" | "spec"));
    ending != "md"
        && SOURCE_ENDINGS.split_whitespace().any(|known| known == ending)
        && !is_test()
        && !path.split('/').any(|part| name::is_any(part, &["migrations", "migrate", "archive"]))
        && usual_place(folder_of(path)).is_some()
}

fn series_of(doc: &Document) -> &str {
    name::label(&doc.path).map_or("", |label| name::around_digits(label).0)
}

fn key_of(doc: &Document) -> Option<Key> {
    Some((series_of(doc).to_owned(), doc.number?))
}

fn called((series, number): &Key) -> String {
    if series.is_empty() {
        format!("ADR {number}")
    } else {
        escape::one_line(&format!("{series}{number:03}"))
    }
}

/// The first group is a series' own prefix, and the second the number.
fn pattern(series: &BTreeSet<&str>) -> Option<Regex> {
    let own: Vec<_> = series.iter().filter(|it| !it.is_empty()).map(|it| regex::escape(it)).collect();
    let own = if own.is_empty() { r"[a&&b]".to_owned() } else { own.join("|") };
    let plain = if series.contains("") { r"|(?i-u:adr[-_ #]{0,2}|adrs?/)" } else { "" };
    Regex::new(&format!(r"(?-u:\b)(?:({own}){plain})([0-9]{{1,5}})(?-u:\b)")).ok()
}

fn mentions(text: &str, pattern: &Regex) -> Vec<Mention> {
    let mention = |found: regex::bytes::Captures| {
        let (span, digits) = (found.get(0)?.range(), text.get(found.get(2)?.range())?);
        let series = found.get(1).and_then(|it| text.get(it.range())).unwrap_or_default();
        let key = (series.to_owned(), digits.parse().ok()?);
        (!name::is_date(digits, text.get(span.end..)?)).then_some(Mention { key, span })
    };
    // `ADR-7/8` cites two.
    let with_next = |first: Mention| {
        let rest = text.get(first.span.end..).and_then(|rest| rest.strip_prefix('/')).unwrap_or_default();
        let digits = &rest[..rest.len() - rest.trim_start_matches(|c: char| c.is_ascii_digit()).len()];
        let span = first.span.start..first.span.end + 1 + digits.len();
        let next = digits.parse().ok().map(|number| Mention { key: (first.key.0.clone(), number), span });
        [first].into_iter().chain(next)
    };
    pattern.captures_iter(text.as_bytes()).filter_map(mention).flat_map(with_next).collect()
}

fn line_before(text: &str, at: usize) -> &str {
    let before = text.get(text.floor_char_boundary(at.saturating_sub(REACH))..at).unwrap_or_default();
    before.rsplit('\n').next().unwrap_or_default()
}

impl<'a> File<'a> {
    fn read(path: &'a str, bytes: Vec<u8>, pattern: &Regex) -> Option<Self> {
        pattern.find(&bytes)?;
        let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let is_generated = GENERATED.is_in(text.get(..text.floor_char_boundary(REACH))?);
        (!is_generated).then(|| Self { path, mentions: mentions(&text, pattern), text })
    }

    /// In lower case.
    fn nearby(&self, span: &Range<usize>) -> String {
        let text = &self.text;
        let before = &text[text.floor_char_boundary(span.start.saturating_sub(REACH))..span.start];
        let after = &text[span.start..text.floor_char_boundary(span.end + REACH)];
        let start = before.rmatch_indices('\n').nth(NEARBY_LINES).map_or(0, |(at, _)| at);
        let end = after.match_indices('\n').nth(NEARBY_LINES).map_or(after.len(), |(at, _)| at);
        [&before[start..], &after[..end]].concat().to_lowercase()
    }

    /// Not in a string, an address or the name of another series.
    fn is_own_words(&self, span: &Range<usize>) -> bool {
        let before = line_before(&self.text, span.start);
        before.replace("\"\"\"", "").matches('"').count().is_multiple_of(2)
            && !before.ends_with('\'')
            && !before.rsplit(' ').next().is_some_and(|word| word.contains("://"))
            && !names_an_owner(before, self.text[span.end..].lines().next().unwrap_or_default())
    }

    /// Some teams call an ADR by the number of its issue, and so an issue that has none.
    fn cites_issue(&self, number: u64) -> bool {
        let issue = format!("#{number}");
        self.text.match_indices(&issue).any(|(at, _)| {
            !self.text[at + issue.len()..].starts_with(|c: char| c.is_ascii_alphanumeric())
                && !self.mentions.iter().any(|it| it.span.contains(&at))
        })
    }

    /// What has become of a retired ADR, unless the file shows that it knows.
    fn fate(&self, adrs: &Adrs, old: &Document) -> Option<String> {
        let status =
            old.status.as_ref().filter(|it| matches!(it.value, Status::Superseded | Status::Deprecated))?;
        let key = key_of(old)?;
        let mut own = self.mentions.iter().filter(|it| it.key == key);
        let adr = Prose::new(old);
        if own.any(|it| AS_PAST.is_in(&self.nearby(&it.span))) || adr.holds_in_part() {
            return None;
        }
        let mut seen = HashSet::from([&old.path]);
        let mut last = None;
        let mut newer: Vec<_> = adrs.successors(old).collect();
        while let Some(new) = newer.pop() {
            if self.mentions.iter().any(|it| Some(&it.key) == key_of(new).as_ref()) {
                return None;
            }
            if seen.insert(&new.path) {
                last = Some(new).filter(|new| !new.is_retired()).or(last);
                newer.extend(adrs.successors(new));
            }
        }
        // With no successor to cite, nothing says which of its rules have gone.
        if status.value == Status::Superseded && seen.len() == 1 {
            return None;
        }
        let instead = last.map(|new| format!("; {} has its place", adr.name_for(new)));
        Some(format!("is {}{}", status.value.name(), instead.unwrap_or_default()))
    }
}
