//! Whether a page can look different in dark than in light. See `scripts/queries.js`.

use anyhow::Result;

use super::document::Document;
use crate::page::browser::Styled;

/// True in any doubt. It speaks for all that the page has loaded and asked so far.
pub fn may_differ(document: &Document) -> bool {
    follows_scheme(document).unwrap_or(true)
}

fn follows_scheme(document: &Document) -> Result<bool> {
    let tab = document.tab;
    // An earlier page may have asked for the scheme and stored the answer.
    if tab.network().navigations > 1 || tab.network().hints_at_scheme {
        return Ok(true);
    }
    document.read_foreign_sheets()?;
    // A drawing may hold another, encoded.
    let asks = |svg: &String| ["color-scheme", "image/svg", "@import"].iter().any(|it| svg.contains(it));
    Ok(document.call("mayFollowScheme", ())?
        || tab.texts_of(Styled::Drawing)?.iter().map(|svg| svg.to_lowercase()).any(|svg| asks(&svg)))
}
