//! What a file that is not UTF-8 could say. This tells a conversion from an edit, and an ADR from another
//! file. No such text is ever listed, checked, reviewed or edited.

use encoding_rs::{Encoding, WINDOWS_1252};

use super::document::Document;
use crate::base::{Source, Unreadable};

/// Stored waivers of a deletion name the first of these that fits, so the first three keep their places.
const ENCODINGS: &str = "utf-16le utf-16be windows-1252 windows-1250 windows-1251 windows-1253 windows-1254 \
    windows-1255 windows-1256 windows-1257 windows-1258 windows-874 iso-8859-2 iso-8859-3 iso-8859-4 iso-8859-5 \
    iso-8859-6 iso-8859-7 iso-8859-8 iso-8859-10 iso-8859-13 iso-8859-14 iso-8859-15 iso-8859-16 koi8-r koi8-u \
    ibm866 macintosh x-mac-cyrillic shift_jis euc-jp euc-kr gb18030 big5";

/// Each text that converting these bytes to UTF-8 could give.
pub fn conversions(bytes: &[u8]) -> impl Iterator<Item = Source> {
    let encodings = ENCODINGS.split(' ').filter_map(|label| Encoding::for_label(label.as_bytes()));
    encodings
        .filter_map(|encoding| encoding.decode_without_bom_handling_and_without_replacement(bytes))
        .filter_map(|text| Source::decode(text.into_owned().into()).ok())
        // Almost any bytes are UTF-16 of some kind, but then they have no lines.
        .filter(|source| source.text().contains('\n'))
}

/// The bytes that a UTF-8 file had, if it was converted from an encoding that stored undo lists may name.
pub fn before_conversion(bytes: &[u8]) -> [Vec<u8>; 3] {
    let text = String::from_utf8_lossy(bytes);
    let text = text.trim_start_matches('\u{feff}');
    let utf16 = |unit: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(unit).collect();
    [WINDOWS_1252.encode(text).0.into(), utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]
}

/// A committed file, whether or not it is UTF-8.
pub fn committed(bytes: &[u8]) -> Option<Source> {
    match Source::decode(bytes.into()) {
        Err(Unreadable::NotUtf8) => conversions(bytes)
            .next()
            .or_else(|| Source::decode(String::from_utf8_lossy(bytes).replace('\0', "").into()).ok()),
        decoded => decoded.ok(),
    }
}

/// Enough of a file that is not UTF-8 to tell whether it is an ADR.
pub fn outline(path: &str, bytes: &[u8]) -> Document {
    Document::parse(path, committed(bytes).as_ref().map_or("", Source::text))
}
