//! Bytes as text, and back.

use std::borrow::Cow;

use anyhow::Result;
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

use super::source::Unreadable;

/// UTF-8, or UTF-16 with its byte-order mark. The text keeps its mark and its line ends.
pub fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Unreadable> {
    let text = marked(bytes).decode_without_bom_handling_and_without_replacement(bytes);
    // Zero bytes are valid UTF-8, but no text has them.
    text.filter(|text| !text.contains('\0')).ok_or(Unreadable::NotUtf8)
}

/// The text in the encoding of `original`.
pub fn encode_like(original: &[u8], text: &str) -> Vec<u8> {
    match marked(original) {
        encoding if encoding == UTF_16LE => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        encoding if encoding == UTF_16BE => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        _ => text.into(),
    }
}

fn marked(bytes: &[u8]) -> &'static Encoding {
    Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding)
}
