//! The file of settings.

use anyhow::{Context as _, Result, anyhow};
use serde::de::DeserializeOwned;

use super::{CONFIG_FILE, Masker, Source};

/// Takes the file in any encoding that an ADR may have. With no file, all is at its default.
pub fn parse<T: DeserializeOwned>(file: Option<Vec<u8>>) -> Result<T> {
    let source =
        Source::decode(file.unwrap_or_default()).with_context(|| format!("cannot read {CONFIG_FILE}"))?;
    // The error quotes the line, which may be a key that someone pasted in.
    let masked = |error: toml::de::Error| Masker::for_text(source.text()).mask(&error.to_string());
    toml::from_str(source.text()).map_err(|error| anyhow!("{CONFIG_FILE} is not valid: {}", masked(error)))
}
