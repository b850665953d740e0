//! reStructuredText, and the underlined headings of plain text.

use super::outline::{Heading, Outline, underline};
use super::text::Piece;

const VERBATIM_DIRECTIVES: [&str; 9] = [
    "code",
    "code-block",
    "sourcecode",
    "literalinclude",
    "parsed-literal",
    "raw",
    "math",
    "mermaid",
    "graphviz",
];

pub fn outline(body: Piece) -> Outline {
    let lines: Vec<_> = body.lines().collect();
    let mut outline = Outline { headings: headings(body), ..Outline::default() };
    let mut index = 0;
    while let Some(&line) = lines.get(index) {
        index += 1;
        let markup = line.trim().after(".. ").or_else(|| (line.text.trim() == "..").then(|| line.take(0)));
        let is_verbatim = match markup {
            Some(markup) => explicit_markup(&mut outline, markup),
            None => line.text.trim_end().ends_with("::") && underline(line.text).is_none(),
        };
        if is_verbatim {
            let indent = line.indent();
            let block =
                lines[index..].iter().take_while(|next| next.is_blank() || next.indent() > indent).count();
            let start = if markup.is_some() { line.start } else { line.end() };
            index += block;
            outline.verbatim.push(start..lines[index - 1].end());
        }
    }
    let prose = super::text::blanked(&[&" ".repeat(body.start), body.text].concat(), &outline.verbatim);
    let mut start = 0;
    for paragraph in prose.split("\n\n") {
        inline(&mut outline, Piece { text: paragraph, start });
        start += paragraph.len() + 2;
    }
    outline.links.sort_by_key(|link| link.span.start);
    outline
}

/// Each new style of underline is one level below the last.
pub fn headings(body: Piece) -> Vec<Heading> {
    let lines: Vec<_> = body.lines().collect();
    let (mut headings, mut styles) = (Vec::<Heading>::new(), Vec::new());
    for (index, pair) in lines.windows(2).enumerate() {
        let (line, below) = (pair[0], pair[1]);
        let Some(mark) = underline(below.text).filter(|_| line.has_words()) else { continue };
        let taken = headings.last().map_or(0, |last| last.span.end);
        let above = index.checked_sub(1).map(|above| lines[above]).filter(|above| above.start >= taken);
        let overline = above.filter(|above| underline(above.text) == Some(mark));
        let stands_alone =
            line.indent() == 0 && above.is_none_or(|above| above.is_blank() || above.text.starts_with(".."));
        let is_long_enough = below.text.trim_end().len() >= line.text.trim().chars().count().min(3);
        if is_long_enough && (overline.is_some() || stands_alone) && !below.text.starts_with("``") {
            let style = (mark, overline.is_some());
            if !styles.contains(&style) {
                styles.push(style);
            }
            let level = 1 + styles.iter().take_while(|known| **known != style).count();
            headings.push(Heading::new(
                line,
                level,
                overline.unwrap_or(line).start..body.end().min(below.end() + 1),
            ));
        }
    }
    headings
}

/// Reads what follows `.. `, and says whether it opens code or a comment.
fn explicit_markup(outline: &mut Outline, markup: Piece) -> bool {
    if let Some((name, target)) = markup.after("_").and_then(|rest| rest.split_once(":")) {
        match target.text.trim() {
            "" => outline.anchors.push(name.text.trim_matches('`').to_owned()),
            alias if alias.ends_with('_') => {}
            target => outline.link(target, name.text, markup.span()),
        }
        return false;
    }
    match markup.text.split_once("::") {
        Some((directive, _)) => VERBATIM_DIRECTIVES.contains(&directive.trim()),
        None => !markup.text.starts_with('['),
    }
}

fn inline(outline: &mut Outline, paragraph: Piece) {
    let mut rest = paragraph;
    while let Some((before, from)) = rest.split_once("`") {
        let (from, close) = from.after("`").map_or((from, "`"), |from| (from, "``"));
        let Some((inside, after)) = from.split_once(close) else { return };
        rest = after;
        let span = before.end()..after.start;
        let explicit = inside.text.strip_suffix('>').and_then(|rest| rest.rsplit_once('<'));
        let (label, target) = explicit.unwrap_or((inside.text, inside.text));
        let target: String = target.split_whitespace().collect();
        if close == "`" && before.text.ends_with(":doc:") {
            // Sphinx names a document without its extension.
            outline.link(&format!("{target}.rst"), label, span.start - ":doc:".len()..span.end);
        } else if close == "`" && after.text.starts_with('_') {
            if explicit.is_some() && !target.ends_with('_') {
                outline.link(&target, label, span.start..after.skip_while(|c| c == '_').start);
            }
        } else if close == "``" || !before.text.ends_with(':') || before.text.ends_with(":file:") {
            outline.code_spans.push(crate::adr::document::Field { value: inside.text.to_owned(), span });
        }
    }
}
