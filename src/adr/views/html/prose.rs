//! An ADR as blocks of elements and text, with quoted passages marked.
//!
//! Elements come from a fixed list. The ADR's own HTML is shown as written, and links and images lead nowhere.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag};
use serde::Serialize;

use crate::adr::{Document, Format};

/// A finding's passage.
#[derive(Debug)]
pub struct Mark {
    pub id: String,
    pub tone: String,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub struct Block {
    /// Where it ends in the text.
    pub end: usize,
    pub tokens: Vec<Token>,
}

#[derive(Debug, Serialize)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Token {
    Open {
        tag: &'static str,
    },
    Close {
        tag: &'static str,
    },
    Numbered {
        start: u64,
    },
    Link {
        target: String,
    },
    Text {
        text: String,
        tone: Option<String>,
    },
    /// Stands where a finding's passage begins.
    Label {
        id: String,
    },
}

impl Block {
    pub fn marks(&self, finding: &str) -> bool {
        self.tokens.iter().any(|token| matches!(token, Token::Label { id } if id == finding))
    }
}

/// Where marks overlap, the first gives the tone.
pub fn blocks(path: &str, text: &str, marks: &[Mark]) -> Vec<Block> {
    let doc = Document::parse(path, text);
    let mut writer = Writer { text, marks, unlabelled: marks.iter().collect(), ..Writer::default() };
    if doc.format == Format::Markdown {
        let body = doc.front_matter.map(|it| it.end).filter(|end| text.is_char_boundary(*end)).unwrap_or(0);
        writer.verbatim(0..body);
        writer.markdown(body);
    } else {
        let mut start = 0;
        for paragraph in text.split_inclusive("\n\n") {
            writer.verbatim(start..start + paragraph.len());
            start += paragraph.len();
        }
    }
    writer.blocks
}

#[derive(Default)]
struct Writer<'a> {
    text: &'a str,
    marks: &'a [Mark],
    unlabelled: Vec<&'a Mark>,
    blocks: Vec<Block>,
    tokens: Vec<Token>,
    /// The elements that are open, outermost first.
    open: Vec<&'static str>,
    is_in_table_head: bool,
}

impl Writer<'_> {
    fn verbatim(&mut self, span: Range<usize>) {
        let lines = self.text[span.clone()].trim_end();
        if !lines.is_empty() {
            self.wrapped("pre", lines, span.start..span.start + lines.len());
            self.end_block(span.end);
        }
    }

    fn markdown(&mut self, start: usize) {
        let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH | Options::ENABLE_FOOTNOTES;
        for (event, span) in Parser::new_ext(&self.text[start..], options).into_offset_iter() {
            let span = start + span.start..start + span.end;
            match event {
                Event::Start(tag) => self.start(tag),
                Event::End(_) => self.tokens.extend(self.open.pop().map(|tag| Token::Close { tag })),
                Event::Text(text) | Event::Html(text) => self.words(&text, span.clone()),
                Event::Code(text) | Event::InlineHtml(text) => self.wrapped("code", &text, span.clone()),
                Event::FootnoteReference(name) => self.wrapped("sup", &name, span.clone()),
                Event::SoftBreak => self.words(" ", span.clone()),
                Event::HardBreak => self.tokens.push(Token::Open { tag: "br" }),
                Event::Rule => self.tokens.push(Token::Open { tag: "hr" }),
                _ => {}
            }
            if self.open.is_empty() {
                self.end_block(span.end);
            }
        }
    }

    fn start(&mut self, tag: Tag) {
        if let Tag::TableHead | Tag::TableRow = tag {
            self.is_in_table_head = tag == Tag::TableHead;
        }
        let element = match tag {
            Tag::Paragraph => "p",
            // The report's own headings come above the ADR's.
            Tag::Heading { level, .. } => ["h3", "h4", "h5", "h6"][(level as usize - 1).min(3)],
            Tag::BlockQuote(_) | Tag::FootnoteDefinition(_) => "blockquote",
            Tag::CodeBlock(_) | Tag::HtmlBlock => "pre",
            Tag::List(Some(_)) => "ol",
            Tag::List(None) => "ul",
            Tag::Item => "li",
            Tag::Table(_) => "table",
            Tag::TableHead | Tag::TableRow => "tr",
            Tag::TableCell if self.is_in_table_head => "th",
            Tag::TableCell => "td",
            Tag::Emphasis => "em",
            Tag::Strong => "strong",
            Tag::Strikethrough => "s",
            _ => "span",
        };
        self.open.push(element);
        let plain = |text| Token::Text { text, tone: None };
        match tag {
            Tag::List(Some(start)) => self.tokens.push(Token::Numbered { start }),
            Tag::Link { dest_url, .. } => self.tokens.push(Token::Link { target: dest_url.to_string() }),
            Tag::Image { dest_url, .. } => {
                self.tokens.extend([Token::Link { target: dest_url.to_string() }, plain("Image: ".into())]);
            }
            Tag::FootnoteDefinition(name) => {
                self.tokens.extend([Token::Open { tag: element }, plain(format!("Note {name}"))]);
            }
            _ => self.tokens.push(Token::Open { tag: element }),
        }
    }

    fn wrapped(&mut self, tag: &'static str, words: &str, span: Range<usize>) {
        self.tokens.push(Token::Open { tag });
        self.words(words, span);
        self.tokens.push(Token::Close { tag });
    }

    /// Words that differ from their source, such as an entity, are marked whole or not at all.
    fn words(&mut self, words: &str, span: Range<usize>) {
        if self.text.get(span.clone()) != Some(words) {
            return self.piece(words, span);
        }
        let edges = self.marks.iter().flat_map(|mark| [mark.span.start, mark.span.end]);
        let inside = edges.filter(|at| span.contains(at) && self.text.is_char_boundary(*at));
        let mut cuts: Vec<_> = inside.chain([span.start, span.end]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        for pair in cuts.windows(2) {
            self.piece(&self.text[pair[0]..pair[1]], pair[0]..pair[1]);
        }
    }

    fn piece(&mut self, words: &str, span: Range<usize>) {
        let covers = |mark: &Mark| mark.span.start < span.end && span.start < mark.span.end;
        let begun = self.unlabelled.extract_if(.., |mark| covers(mark));
        self.tokens.extend(begun.map(|mark| Token::Label { id: mark.id.clone() }));
        let tone = self.marks.iter().find(|mark| covers(mark)).map(|mark| mark.tone.clone());
        self.tokens.push(Token::Text { text: words.to_owned(), tone });
    }

    fn end_block(&mut self, end: usize) {
        self.blocks.push(Block { end, tokens: std::mem::take(&mut self.tokens) });
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn sketch(path: &str, text: &str, span: Range<usize>) -> String {
        let blocks = blocks(path, text, &[Mark { id: "F1".into(), tone: "P0".into(), span }]);
        let sketched = blocks.iter().flat_map(|block| &block.tokens).map(|token| match token {
            Token::Open { tag } => format!("<{tag}>"),
            Token::Close { tag } => format!("</{tag}>"),
            Token::Numbered { .. } => "<ol>".into(),
            Token::Link { .. } => "<span>".into(),
            Token::Text { text, tone: Some(_) } => format!("«{text}»"),
            Token::Text { text, .. } => text.clone(),
            Token::Label { id } => format!("{id}:"),
        });
        sketched.collect()
    }

    #[test]
    fn a_mark_crosses_markup_and_lines() {
        let text = "---\nstatus: proposed\n---\n# T\n\nWe *will* use\n`x` here.\n";
        let span = text.find("ill").unwrap()..text.find(" here").unwrap();
        assert_eq!(
            sketch("a.md", text, span),
            "<pre>---\nstatus: proposed\n---</pre><h3>T</h3>\
             <p>We <em>wF1:«ill»</em>« use»« »<code>«x»</code> here.</p>"
        );
    }

    #[test]
    fn other_formats_are_shown_as_written() {
        assert_eq!(sketch("a.adoc", "= T\n\n*Use* x.\n", 11..12), "<pre>= T</pre><pre>*Use* F1:«x».</pre>");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 2000, ..Default::default() })]

        #[test]
        fn every_block_closes_what_it_opens(
            text in r"([aé \n`*>|#!^:&;<-]|\[a\]|\(b\)|1\. |---\n){0,30}", start in 0..40_usize, length in 0..20_usize,
        ) {
            let mark = Mark { id: "F1".into(), tone: "P0".into(), span: start..start + length };
            for block in blocks("a.md", &text, &[mark]) {
                let mut open = Vec::new();
                for token in block.tokens {
                    match token {
                        Token::Open { tag } if tag != "br" && tag != "hr" => open.push(tag),
                        Token::Numbered { .. } => open.push("ol"),
                        Token::Link { .. } => open.push("span"),
                        Token::Close { tag } => prop_assert_eq!(open.pop(), Some(tag)),
                        _ => {}
                    }
                }
                prop_assert!(open.is_empty());
            }
        }
    }
}
