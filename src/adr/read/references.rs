//! What an ADR says of other ADRs.

use std::ops::Range;

use super::text::Piece;
use super::words::{self, Key};
use crate::adr::document::{Field, Link, Reference};
use crate::adr::name;

/// Words that may stand between the start of a clause and "supersedes" without changing who does it.
const LEAD_INS: [&str; 20] = [
    "this",
    "adr",
    "decision",
    "record",
    "document",
    "proposal",
    "it",
    "is",
    "was",
    "has",
    "been",
    "and",
    "but",
    "now",
    "later",
    "then",
    "also",
    "fully",
    "accepted",
    "deprecated",
];
/// Words after a reference that limit the claim to a part of an ADR, or put it off.
const QUALIFIERS: [&str; 22] = [
    "in part",
    "partial",
    "partly",
    "only",
    "section",
    "§",
    "decision §",
    "for ",
    "regarding",
    "with respect",
    "'s",
    "’s",
    "pending",
    "if ",
    "once ",
    "when ",
    "where ",
    "item",
    "rule",
    "ruling",
    "clause",
    "paragraph",
];
/// As a status is spelled where it must be one word.
const JOINED_QUALIFIERS: [&str; 6] = ["-in-part", "_in_part", "-partial", "_partial", "-partly", "_partly"];

/// "Supersedes …" or "Superseded by …", with the ADRs that it names.
pub struct Claim<'a> {
    pub key: Key,
    pub phrase: Piece<'a>,
    pub references: Vec<Field<Reference>>,
}

/// The claims that begin a clause of `region`, and so have the ADR itself as their subject.
pub fn claims<'a>(region: Piece<'a>, links: &[Link]) -> Vec<Claim<'a>> {
    let mut claims = Vec::new();
    if !words::may_supersede(region.text) {
        return claims;
    }
    let (mut rest, mut starts_clause) = (region, true);
    // In "Related: ADR-4 (superseded by ADR-9)" the subject is ADR-4.
    let mut is_about_another = false;
    // After "Extended by ADR-4, which …" it stays so for the sentences that run on.
    let mut is_described = false;
    loop {
        let gap = rest.take_while(|c| !c.is_alphanumeric());
        rest = rest.skip(gap.text.len());
        if rest.is_empty() {
            return claims;
        }
        let starts_line = gap.text.contains('\n') && !rest.text.starts_with(char::is_lowercase);
        starts_clause |= starts_line
            || gap.text.contains(['.', ',', ';', ':', '(', '|', '*', '—', '–', '·', '。', '，', '（'])
            || gap.text.contains("- ")
            || gap.text.contains("\n\n");
        let starts_sentence = starts_line || gap.text.contains(['|', '·', '。']) || gap.text.contains(". ");
        is_described = (is_described && !starts_line && !gap.text.contains('|'))
            || (is_about_another && rest.take_while(char::is_alphanumeric).text == "which");
        is_about_another = is_described
            || (is_about_another && !starts_sentence)
            || gap.text.contains("](")
            || cited(rest).is_some();
        let mut word = rest.take_while(char::is_alphanumeric);
        if starts_clause
            && !is_about_another
            && let Some((key @ (Key::Supersedes | Key::SupersededBy), len)) = words::leading_key(rest.text)
        {
            word = rest.take(len);
            let references = list(rest.skip(len), links);
            if let Some(last) = references.last() {
                let phrase = word;
                word = rest.take(last.span.end - rest.start);
                claims.push(Claim { key, phrase, references });
            }
        }
        starts_clause &= name::is_any(word.text, &LEAD_INS);
        rest = rest.skip(word.text.len());
    }
}

/// The ADRs named one after another at the start of `value`, but for those of which only a part is meant.
pub fn list(value: Piece, links: &[Link]) -> Vec<Field<Reference>> {
    let mut references = Vec::new();
    let mut rest = value;
    loop {
        let gap = rest.take(24).take_while(|c| c.is_whitespace() || "*_:：|,&\"'`-".contains(c));
        let is_new_item =
            !references.is_empty() && gap.text.contains('\n') && !gap.text.contains([',', '-', '*']);
        if is_new_item || (!references.is_empty() && gap.text.contains("\n\n")) {
            return references;
        }
        rest = rest.skip(gap.text.len());
        rest = ["and ", "und ", "et ", "the "].iter().find_map(|word| rest.after(word)).unwrap_or(rest);
        let Some(reference) = linked(rest, links).or_else(|| named(rest)) else { return references };
        rest = rest.skip(reference.span.end - rest.start);
        if is_qualified(rest) {
            return references;
        }
        references.push(reference);
    }
}

pub fn is_qualified(rest: Piece) -> bool {
    let rest = rest.take(48).skip_while(|c| matches!(c, ' ' | '(' | '*' | ','));
    QUALIFIERS.iter().chain(&JOINED_QUALIFIERS).any(|qualifier| rest.after(qualifier).is_some())
}

fn linked(at: Piece, links: &[Link]) -> Option<Field<Reference>> {
    // The colon that opens a reST role has been skipped as punctuation.
    let link = links.get(links.partition_point(|link| link.span.start + 1 < at.start))?;
    if link.span.start > at.start || link.span.end <= at.start || link.span.end > at.end() {
        return None;
    }
    let file = link.target.split(['#', '?']).next().unwrap_or_default();
    // The number at the end of an address is as likely an issue's, or an ADR's in another repository.
    let number = if file.contains("://") {
        None
    } else {
        name::number(file).or_else(|| named(Piece::whole(&link.label))?.value.number)
    };
    Some(Field { value: Reference { number, target: Some(link.target.clone()) }, span: link.span.clone() })
}

/// `ADR-12`, `12`, or a file's name.
fn named(at: Piece) -> Option<Field<Reference>> {
    let at = at.take(256);
    let at = at.after("[").unwrap_or(at).skip_while(|c| matches!(c, '"' | '\''));
    // Front matter is not searched for links, but people write them there.
    if let Some((_, from)) = at.split_once("](").filter(|(label, _)| !label.text.contains(['[', ']', '\n']))
        && let Some((target, after)) = from.split_once(")")
    {
        let value = Reference { number: name::number(target.text), target: Some(target.text.to_owned()) };
        return Some(Field { value, span: at.start..after.start });
    }
    let word = at.take_while(|c| c.is_alphanumeric() || "-_./".contains(c));
    let word = word.take(word.text.trim_end_matches(['.', '_']).len());
    if name::format(word.text).is_some() {
        return Some(
            word.field(Reference { number: name::number(word.text), target: Some(word.text.to_owned()) }),
        );
    }
    let (number, span) =
        cited(at).or_else(|| Some((name::number(&format!("{}.", word.text))?, word.span())))?;
    Some(Field {
        value: Reference { number: Some(number), target: None },
        span: span.start..span.end.max(word.end()),
    })
}

/// The number in `ADR-12`, `ADR 12`, `ADR#12` or `adr0012` at the start of the piece.
fn cited(at: Piece) -> Option<(u64, Range<usize>)> {
    let rest = at.take(32).after("adr")?;
    let gap = rest.take_while(|c| matches!(c, '-' | '_' | ' ' | '#' | '‑' | '–' | '\u{a0}'));
    let digits = rest.skip(gap.text.len()).take_while(|c| c.is_ascii_digit());
    let after = rest.skip(gap.text.len() + digits.text.len());
    let is_version = matches!(after.text.as_bytes(), [b'.', b'0'..=b'9', ..]);
    let is_number = gap.text.chars().count() <= 2 && !is_version && !name::is_date(digits.text, after.text);
    Some((digits.text.parse().ok().filter(|_| is_number)?, at.start..digits.end()))
}

/// Every `ADR-12` in `prose` that is not inline code, or part of a path or of a link's destination.
pub fn mentions(prose: &str, code: &[Field<String>], links: &[Link]) -> Vec<Field<u64>> {
    memchr::memmem::find_iter(prose.to_ascii_lowercase().as_bytes(), "adr")
        .filter_map(|at| {
            let (value, span) = cited(Piece::whole(prose).skip(at))?;
            let before = &prose[..at];
            let follows_mention =
                before.strip_suffix('/').is_some_and(|rest| rest.ends_with(|c: char| c.is_ascii_digit()));
            let is_in_word =
                before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '/' | '#' | '='));
            let is_code = code
                .get(code.partition_point(|code| code.span.end <= at))
                .is_some_and(|code| code.span.start <= at);
            let link = links[..links.partition_point(|link| link.span.start <= at)].last();
            let is_destination = before.ends_with("]: ")
                || link.is_some_and(|link| link.span.contains(&at) && before.ends_with(['(', '<', ':']));
            (!is_code && !is_destination && (follows_mention || !is_in_word)).then_some(Field { value, span })
        })
        .collect()
}
