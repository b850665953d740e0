//! Markdown and MDX.

use std::ops::Range;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd};

use super::outline::{Heading, MAX_DEPTH, Outline};
use super::text::{Piece, single_spaced};
use crate::adr::document::Field;

pub fn outline(body: Piece, is_mdx: bool) -> Outline {
    let mut reader = Reader { body, is_mdx, ..Reader::default() };
    let options = Options::ENABLE_FOOTNOTES | Options::ENABLE_STRIKETHROUGH;
    let mut depth = 0_usize;
    for (event, span) in Parser::new_ext(body.text, options).into_offset_iter() {
        let piece = Piece { start: body.start + span.start, ..Piece::of(body.text, span) };
        match event {
            Event::Start(_) if depth == MAX_DEPTH => {
                reader.outline.too_deep = Some(piece.start);
                break;
            }
            Event::Start(tag) => {
                depth += 1;
                reader.open(&tag, piece);
            }
            Event::End(tag) => {
                depth = depth.saturating_sub(1);
                reader.close(tag, piece);
            }
            Event::Text(text) => reader.words(&text, piece),
            Event::SoftBreak | Event::HardBreak => reader.words(" ", piece),
            Event::Code(code) => reader.code(&code, piece),
            Event::InlineHtml(_) => reader.html(piece),
            _ => {}
        }
    }
    let mut outline = reader.outline;
    if is_mdx {
        // To a Markdown parser, the inside of a JSX comment is ordinary text.
        let verbatim = &outline.verbatim;
        let is_spoken = |at: usize| {
            verbatim[..verbatim.partition_point(|span| span.start <= at)]
                .last()
                .is_none_or(|span| span.end <= at)
        };
        outline.links.retain(|link| is_spoken(link.span.start));
        outline.code_spans.retain(|code| is_spoken(code.span.start));
        outline.headings.retain(|heading| is_spoken(heading.span.start));
    }
    outline
}

#[derive(Default)]
struct Reader<'a> {
    body: Piece<'a>,
    is_mdx: bool,
    outline: Outline,
    /// The words so far of the heading being read.
    heading: Option<Field<String>>,
    /// Indexes of the links being read: an image can lie inside a link.
    open_links: Vec<usize>,
}

impl Reader<'_> {
    fn open(&mut self, tag: &Tag, piece: Piece) {
        match tag {
            Tag::Heading { .. } => self.heading = Some(piece.take(0).field(String::new())),
            // MDX has no indented code, and an indented "Accepted" is a slip.
            Tag::CodeBlock(kind) if kind.is_fenced() || !(self.is_mdx || is_status(piece.text.trim())) => {
                self.outline.verbatim.push(piece.span())
            }
            Tag::HtmlBlock => self.html(piece),
            Tag::Paragraph if self.is_mdx && piece.text.starts_with("{/*") => {
                let rest = self.body.skip(piece.start - self.body.start);
                let is_new = self.outline.verbatim.last().is_none_or(|last| last.end <= piece.start);
                if is_new {
                    let end = rest.split_once("*/}").map_or(rest.end(), |(_, after)| after.start);
                    self.outline.verbatim.push(piece.start..end);
                }
            }
            Tag::Paragraph => self.unspaced_heading(piece),
            Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. } => {
                self.open_links.push(self.outline.links.len());
                let scheme = if *link_type == LinkType::Email { "mailto:" } else { "" };
                self.outline.link(&[scheme, dest_url].concat(), "", piece.span());
            }
            _ => {}
        }
    }

    fn close(&mut self, tag: TagEnd, piece: Piece) {
        match tag {
            TagEnd::Link | TagEnd::Image => drop(self.open_links.pop()),
            TagEnd::Heading(level) => {
                let Some(mut words) = self.heading.take() else { return };

                if let Some((before, id)) =
                    words.value.strip_suffix('}').and_then(|rest| rest.rsplit_once("{#"))
                {
                    self.outline.anchors.push(id.trim().to_owned());
                    words.value.truncate(before.len());
                }
                words.value = single_spaced(&words.value);
                self.outline.headings.push(Heading { words, level: level as usize, span: piece.span() });
            }
            _ => {}
        }
    }

    fn words(&mut self, text: &str, piece: Piece) {
        if let Some(heading) = &mut self.heading {
            let start = if heading.value.is_empty() { piece.start } else { heading.span.start };
            heading.span = start..piece.end().max(start);
            heading.value.push_str(text);
        }
        if let Some(link) = self.open_links.last().and_then(|index| self.outline.links.get_mut(*index)) {
            link.label.push_str(text);
        }
    }

    fn code(&mut self, code: &str, piece: Piece) {
        self.outline.code_spans.push(piece.field(code.to_owned()));
        let tick = if self.heading.is_some() { "`" } else { "" };
        for text in [tick, code, tick] {
            self.words(text, piece);
        }
    }

    /// `##Context`, or a heading with a no-break space: no heading to CommonMark, but plainly meant as one.
    fn unspaced_heading(&mut self, paragraph: Piece) {
        let line = paragraph.take_while(|c| c == '#');
        let level = line.text.len();
        if !(1..=6).contains(&level) {
            return;
        }
        let words = paragraph.skip(level).take_while(|c| c != '\n');
        // Further down, a lone `#` begins an issue's number or a tag.
        if level > 1 || self.outline.headings.is_empty() || words.text.starts_with(char::is_whitespace) {
            let span = line.start..paragraph.end().min(words.end() + 1);
            self.outline.headings.push(Heading::new(words, level, span));
        }
    }

    fn html(&mut self, html: Piece) {
        let mut rest = html;
        while let Some((before, inside)) = rest.split_once("<") {
            let verbatim =
                [("!--", "-->"), ("pre", "</pre>"), ("script", "</script>"), ("style", "</style>")];
            if let Some((_, close)) = verbatim.iter().find(|(open, _)| inside.text.starts_with(open)) {
                rest = inside.split_once(close).map_or(inside.skip(inside.text.len()), |(_, after)| after);
                self.outline.verbatim.push(before.end()..rest.start);
                continue;
            }
            let tag = inside.take_while(|c| c != '>' && c != '<');
            rest = inside.skip(tag.text.len());
            self.tag(tag, rest, before.end()..html.end().min(rest.start + 1));
        }
    }

    fn tag(&mut self, tag: Piece, rest: Piece, span: Range<usize>) {
        let anchors = ["id", "name"].iter().filter_map(|name| attribute(tag.text, name));
        self.outline.anchors.extend(anchors.map(str::to_owned));
        if let Some(target) = attribute(tag.text, "href").or_else(|| attribute(tag.text, "src")) {
            self.outline.link(target, "", span.clone());
        }
        if let [b'h' | b'H', level @ b'1'..=b'6', ..] = tag.text.as_bytes()
            && self.heading.is_none()
            && rest.text.starts_with('>')
        {
            let words = rest.skip(1).take_while(|c| c != '<');
            if let Some(after) = rest.skip(1 + words.text.len()).after("</h") {
                self.outline.headings.push(Heading::new(
                    words,
                    usize::from(level - b'0'),
                    span.start..after.skip(2).start,
                ));
            }
        }
    }
}

fn is_status(text: &str) -> bool {
    super::words::leading_status(text).is_some_and(|(_, len)| len == text.len())
}

fn attribute<'a>(tag: &'a str, name: &str) -> Option<&'a str> {
    let (at, _) = tag.match_indices(name).find(|(at, _)| {
        tag[..*at].ends_with(char::is_whitespace) && tag[at + name.len()..].starts_with('=')
    })?;
    let value = &tag[at + name.len() + 1..];
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        // A JSX expression.
        '{' => None,
        _ => value.split_whitespace().next(),
    }
}
