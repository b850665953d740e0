//! Pieces of a text that know where they stand in it.

use std::ops::Range;

use crate::adr::document::Field;

/// The longest tag or emoji code that counts as markup.
const LONGEST_TAG: usize = 160;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Piece<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl<'a> Piece<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { text, start: 0 }
    }

    pub fn of(text: &'a str, span: Range<usize>) -> Self {
        Self { text: text.get(span.clone()).unwrap_or_default(), start: span.start }
    }

    pub fn end(self) -> usize {
        self.start + self.text.len()
    }

    pub fn span(self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn field<T>(self, value: T) -> Field<T> {
        Field { value, span: self.span() }
    }

    pub fn is_empty(self) -> bool {
        self.text.is_empty()
    }

    pub fn is_blank(self) -> bool {
        self.text.trim_start().is_empty()
    }

    pub fn has_words(self) -> bool {
        self.text.contains(char::is_alphanumeric)
    }

    pub fn indent(self) -> usize {
        self.text.len() - self.text.trim_start().len()
    }

    /// All but the first `len` bytes.
    pub fn skip(self, len: usize) -> Self {
        let len = self.text.ceil_char_boundary(len);
        Self { text: &self.text[len..], start: self.start + len }
    }

    /// At most the first `len` bytes.
    pub fn take(self, len: usize) -> Self {
        Self { text: &self.text[..self.text.floor_char_boundary(len)], start: self.start }
    }

    /// The part that lies in this span of the whole text.
    pub fn within(self, span: Range<usize>) -> Self {
        self.take(span.end.saturating_sub(self.start)).skip(span.start.saturating_sub(self.start))
    }

    pub fn skip_while(self, skips: impl Fn(char) -> bool) -> Self {
        self.skip(self.text.len() - self.text.trim_start_matches(skips).len())
    }

    pub fn take_while(self, takes: impl Fn(char) -> bool) -> Self {
        self.take(self.text.len() - self.text.trim_start_matches(takes).len())
    }

    pub fn trim_by(self, trims: impl Fn(char) -> bool) -> Self {
        let rest = self.skip_while(&trims);
        rest.take(rest.text.trim_end_matches(trims).len())
    }

    pub fn trim(self) -> Self {
        self.trim_by(char::is_whitespace)
    }

    /// What follows `prefix`, in whichever case that is written.
    pub fn after(self, prefix: &str) -> Option<Self> {
        self.text
            .get(..prefix.len())
            .filter(|start| start.eq_ignore_ascii_case(prefix))
            .map(|_| self.skip(prefix.len()))
    }

    pub fn split_once(self, separator: &str) -> Option<(Self, Self)> {
        self.text.find(separator).map(|at| (self.take(at), self.skip(at + separator.len())))
    }

    pub fn split(self, separator: char) -> impl Iterator<Item = Self> + Clone {
        self.text.split(separator).scan(self.start, move |next, text| {
            let start = std::mem::replace(next, *next + text.len() + separator.len_utf8());
            Some(Self { text, start })
        })
    }

    pub fn lines(self) -> impl Iterator<Item = Self> + Clone {
        let ends = memchr::memchr_iter(b'\n', self.text.as_bytes()).chain([self.text.len()]);
        ends.scan(0, move |next, end| {
            let start = std::mem::replace(next, end + 1);
            Some(Self { text: &self.text[start..end], start: self.start + start })
        })
    }

    /// Without the colour codes that a line pasted from a terminal has around it.
    pub fn uncoloured(self) -> Self {
        let Some(code) = self.after("\u{1b}[") else { return self };
        code.skip_while(|c| c.is_ascii_digit() || c == ';').skip(1).take_while(|c| c != '\u{1b}')
    }

    /// From the first letter or digit that is not part of a tag, an emoji code or a reST role.
    pub fn skip_markup(self) -> Self {
        let mut rest = self.uncoloured();
        loop {
            rest = rest.skip_while(|c| !matches!(c, '<' | ':' | '&') && (!c.is_alphanumeric() || c == 'ℹ'));
            if !rest.text.starts_with(['<', ':', '&']) {
                return rest;
            }
            rest = rest.skip(markup_len(rest.take(LONGEST_TAG).text).unwrap_or(1));
        }
    }
}

fn markup_len(text: &str) -> Option<usize> {
    let inner = &text[1..];
    let name_len = inner.bytes().take_while(|byte| byte.is_ascii_lowercase() || *byte == b'_').count();
    let (name, rest) = inner.split_at(name_len);
    match text.as_bytes()[0] {
        b'<' if inner.starts_with(|c: char| c.is_ascii_alphabetic() || c == '/')
            && !rest.starts_with([':', '@']) =>
        {
            inner.find('>').map(|at| at + 2)
        }
        b'&' if rest.starts_with(';') => Some(name_len + 2),
        // `:status:` is a field's name, and `:tada:` a picture.
        b':' if name_len > 0 && rest.starts_with(':') && super::words::key(name).is_none() => {
            Some(name_len + 2)
        }
        _ => None,
    }
}

/// The text with these spans turned to spaces, so that offsets and lines stay as they are.
pub fn blanked<'a>(text: &str, spans: impl IntoIterator<Item = &'a Range<usize>>) -> String {
    let mut bytes = text.as_bytes().to_vec();
    for span in spans.into_iter().filter(|span| text.get((*span).clone()).is_some()) {
        bytes[span.clone()].iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
    }
    String::from_utf8(bytes).unwrap_or_default()
}

pub fn single_spaced(text: &str) -> String {
    let mut spaced = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        spaced.extend([if spaced.is_empty() { "" } else { " " }, word]);
    }
    spaced
}

/// Whether a field's value says that there is nothing to say.
pub fn is_nothing(value: &str) -> bool {
    value.len() < 16
        && matches!(super::words::fold(value).as_str(), "" | "n a" | "na" | "none" | "null" | "nil")
}
