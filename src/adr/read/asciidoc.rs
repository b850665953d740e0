//! AsciiDoc.

use super::outline::{Heading, Outline, underline};
use super::text::Piece;

pub fn outline(body: Piece) -> Outline {
    let mut outline = Outline::default();
    let mut lines = body.lines().peekable();
    let mut follows_blank = true;
    while let Some(line) = lines.next() {
        let text = line.text.trim_end();
        let past = |line: Piece| body.end().min(line.end() + 1);
        if let Some(fence) = fence(text) {
            let close = lines.find(|line| line.text.trim_end() == fence);
            outline.verbatim.push(line.start..close.map_or(body.end(), past));
        } else if text.starts_with("//") {
            outline.verbatim.push(line.span());
        } else if let Some(level) = heading_level(text) {
            let words = line.skip(level).trim_by(|c| c == '=' || c.is_whitespace());
            outline.headings.push(Heading::new(words, level, line.start..past(line)));
            inline(&mut outline, line);
        } else if let Some(level) =
            lines.peek().filter(|_| follows_blank).and_then(|next| underlined_level(text, next.text))
        {
            outline.headings.push(Heading::new(
                line,
                level,
                line.start..lines.next().map_or(body.end(), past),
            ));
        } else {
            inline(&mut outline, line);
        }
        follows_blank = text.is_empty() || text.starts_with('[');
    }
    outline.links.sort_by_key(|link| link.span.start);
    outline
}

/// The line that closes the listing, literal, passthrough or comment block that this line opens.
fn fence(line: &str) -> Option<&str> {
    if line.starts_with("```") {
        return Some("```");
    }
    (line.len() >= 4 && matches!(underline(line), Some(b'-' | b'.' | b'+' | b'/'))).then_some(line)
}

fn heading_level(line: &str) -> Option<usize> {
    let marker = line.chars().next().filter(|c| matches!(c, '=' | '#'))?;
    let words = line.trim_start_matches(marker);
    Some(line.len() - words.len()).filter(|level| *level <= 6 && words.starts_with(char::is_whitespace))
}

/// The older style of heading, whose underline is as long as its words.
fn underlined_level(line: &str, next: &str) -> Option<usize> {
    let mark = underline(next)?;
    let fits =
        line.starts_with(char::is_alphanumeric) && line.chars().count().abs_diff(next.trim_end().len()) <= 1;
    b"=-~^".iter().position(|known| *known == mark && fits).map(|index| index + 1)
}

fn inline(outline: &mut Outline, line: Piece) {
    outline.code_between(line, "`");
    for open in ["[[", "[#", "anchor:"] {
        let ids =
            line.text.split(open).skip(1).filter_map(|rest| rest.split([']', '[', ',', '.', '%']).next());
        outline.anchors.extend(ids.filter(|id| !id.is_empty()).map(str::to_owned));
    }
    macros(outline, line);

    let mut rest = line;
    while let Some((inside, after)) = rest.split_once("<<").and_then(|(_, from)| from.split_once(">>")) {
        let (target, label) = inside.text.split_once(',').unwrap_or((inside.text, ""));
        if !outline.is_code(inside.start) && !target.contains(' ') {
            outline.link(&cross_reference(target), label, inside.start - 2..after.start);
        }
        rest = after;
    }
}

/// `link:target[label]` and its kin.
fn macros(outline: &mut Outline, line: Piece) {
    let mut rest = line;
    while let Some((before, from)) = rest.split_once("[") {
        let Some((label, after)) = from.split_once("]") else { return };
        rest = after;
        let word = before.text.rsplit(char::is_whitespace).next().unwrap_or_default();
        let word = before.skip(before.text.len() - word.len()).skip_while(|c| !c.is_alphanumeric());
        let target = match word.text.split_once(':') {
            Some(("xref", target)) => cross_reference(target),
            Some(("link", target)) => target.to_owned(),
            Some(("http" | "https" | "mailto", _)) => word.text.to_owned(),
            _ => continue,
        };
        if !outline.is_code(word.start) {
            outline.link(&target, label.text, word.start..after.start);
        }
    }
}

/// A cross-reference that names no file is to an anchor in this one.
fn cross_reference(target: &str) -> String {
    if target.contains(['.', '#', '/']) { target.to_owned() } else { format!("#{target}") }
}
