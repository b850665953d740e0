//! Where a link leads.

use crate::adr::rules::prose::Cue;
use crate::adr::{Document, Format};
use crate::base::{folder_of, paths};

/// A scheme, another host, a variable of a site generator, or a page of the code host.
static NOT_A_FILE: Cue = Cue::new(
    r"^[A-Za-z][\w+.-]*:|^//|^www\.|^[@~]|[{}$<>*]|\.\./(issues|pulls?|wiki|commits?|blob|tree|releases|\
    actions|discussions|compare|-)(/|$)",
);

/// A link's destination inside the repository.
#[derive(Debug, PartialEq, Eq)]
pub struct Target {
    /// From the repository's root. `None` for a place in the same document.
    pub path: Option<String>,
    pub fragment: Option<String>,
    /// Written from the root, which on a site may be another folder than the repository's.
    pub is_rooted: bool,
}

impl Target {
    pub fn of(doc: &Document, written: &str) -> Option<Self> {
        if written.is_empty() || NOT_A_FILE.is_in(written) {
            return None;
        }
        let (place, fragment) =
            written.split_once('#').map_or((written, None), |(place, at)| (place, Some(at)));
        let place = decode(place.split('?').next().unwrap_or_default());
        // A name alone is a cross-reference in these formats, and no file.
        if matches!(doc.format, Format::AsciiDoc | Format::Rst)
            && !place.is_empty()
            && !place.contains(['.', '/'])
        {
            return None;
        }
        let is_rooted = place.starts_with('/');
        let from = if is_rooted { "" } else { folder_of(&doc.path) };
        let path = if place.is_empty() { None } else { Some(join(from, &place)?) };
        Some(Self { path, fragment: fragment.map(decode), is_rooted })
    }
}

/// `relative` from `folder`, or `None` if that leaves the repository.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    paths::join(folder, relative.trim_start_matches('/'))
        .filter(|it| it.split('/').next().is_none_or(|top| !top.contains(':')))
}

fn decode(text: &str) -> String {
    percent_encoding::percent_decode_str(text).decode_utf8_lossy().into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_destination_stays_inside_the_repository() {
        let doc = Document { path: "docs/adr/0001-a.md".into(), ..Document::default() };
        let path = |written| Target::of(&doc, written).and_then(|target| target.path);
        assert_eq!(path("../a%20b.md?plain=1#c").as_deref(), Some("docs/a b.md"));
        assert_eq!(path("/src/a.rs").as_deref(), Some("src/a.rs"));
        for outside in
            ["../../../secret", "https://x.example/a.md", "../../issues/4", "/C:/a", "{{ base }}/a.md"]
        {
            assert_eq!(path(outside), None, "{outside}");
        }
    }
}
