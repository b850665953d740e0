//! The encodings that records are saved in. Each turns back into exactly the bytes that it came from.

use std::borrow::Cow;

use encoding_rs::WINDOWS_1252;

use super::source::Unreadable;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Utf8,
    Utf16Le,
    Utf16Be,
    Windows1252,
}

impl Encoding {
    /// The text keeps its byte-order mark and line ends.
    pub fn decode(bytes: &[u8]) -> Result<(Self, Cow<'_, str>), Unreadable> {
        let (encoding, text) = match bytes {
            [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => return Err(Unreadable::UnknownEncoding),
            // Without a mark, UTF-16 shows in the zero bytes of the markup that a record opens with.
            [0xff, 0xfe, ..] | [1..0x80, 0, 1..0x80, 0, ..] => {
                (Self::Utf16Le, utf16(bytes, u16::from_le_bytes)?)
            }
            [0xfe, 0xff, ..] | [0, 1..0x80, 0, 1..0x80, ..] => {
                (Self::Utf16Be, utf16(bytes, u16::from_be_bytes)?)
            }
            _ if memchr::memchr(0, bytes).is_some() => return Err(Unreadable::Binary),
            _ => match std::str::from_utf8(bytes) {
                Ok(text) => return Ok((Self::Utf8, text.into())),
                Err(_) => (Self::Windows1252, windows_1252(bytes)?),
            },
        };
        if text.contains('\0') { Err(Unreadable::Binary) } else { Ok((encoding, text.into())) }
    }

    /// Fails with the first character that the encoding cannot hold.
    pub fn encode(self, text: &str) -> Result<Vec<u8>, char> {
        match self {
            Self::Utf8 => Ok(text.as_bytes().to_vec()),
            Self::Utf16Le => Ok(text.encode_utf16().flat_map(u16::to_le_bytes).collect()),
            Self::Utf16Be => Ok(text.encode_utf16().flat_map(u16::to_be_bytes).collect()),
            Self::Windows1252 => {
                let is_foreign =
                    |c: &char| !c.is_ascii() && WINDOWS_1252.encode(c.encode_utf8(&mut [0; 4])).2;
                text.chars()
                    .find(is_foreign)
                    .map_or_else(|| Ok(WINDOWS_1252.encode(text).0.into_owned()), Err)
            }
        }
    }
}

fn utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Unreadable> {
    let (pairs, []) = bytes.as_chunks() else { return Err(Unreadable::Damaged("UTF-16")) };
    char::decode_utf16(pairs.iter().copied().map(unit))
        .collect::<Result<_, _>>()
        .map_err(|_| Unreadable::Damaged("UTF-16"))
}

/// Any bytes at all decode as Windows-1252, so those that look like something else are refused.
fn windows_1252(bytes: &[u8]) -> Result<String, Unreadable> {
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += usize::from(!chunk.invalid().is_empty());
    }
    if sound >= stray || bytes.starts_with("\u{feff}".as_bytes()) {
        return Err(Unreadable::Damaged("UTF-8"));
    }
    let has_unassigned_byte = bytes.iter().any(|byte| matches!(byte, 0x81 | 0x8d | 0x8f | 0x90 | 0x9d));
    // Western words mix accented letters with plain ones; Cyrillic, Greek and East Asian words do not.
    let in_long_runs: usize =
        bytes.split(u8::is_ascii).filter(|run| run.len() >= 4 && run[0] != run[1]).map(<[u8]>::len).sum();
    if has_unassigned_byte || in_long_runs * 4 > bytes.iter().filter(|byte| !byte.is_ascii()).count() {
        return Err(Unreadable::UnknownEncoding);
    }
    Ok(WINDOWS_1252.decode_without_bom_handling(bytes).0.into_owned())
}
