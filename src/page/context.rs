//! A way of looking at a page: a window size, a colour scheme and a named state.

use std::str::FromStr;

use anyhow::Result;
use schemars::JsonSchema;
use serde::Deserialize;

const PRESETS: [(&str, i32, i32); 4] =
    [("mobile", 390, 844), ("tablet", 820, 1180), ("desktop", 1280, 800), ("hd", 1920, 1080)];
const SIDES: std::ops::RangeInclusive<i32> = 200..=4096;
pub const DEFAULT_STATE: &str = "default";

#[derive(Debug, Clone, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Context {
    pub viewport: String,
    pub width: i32,
    pub height: i32,
    pub theme: String,
    pub state: String,
}

impl Context {
    pub fn defaults() -> Vec<Self> {
        ["desktop:light", "mobile:light", "desktop:dark", "mobile:dark"]
            .iter()
            .flat_map(|it| it.parse())
            .collect()
    }

    /// A light window of this width, as the sweep of widths has it.
    pub fn at_width(width: i32) -> Self {
        let height = 800;
        Self {
            viewport: format!("{width}x{height}"),
            width,
            height,
            theme: "light".into(),
            state: DEFAULT_STATE.into(),
        }
    }

    /// Whether this is that light context in dark.
    pub fn is_dark_of(&self, light: &Self) -> bool {
        self.theme == "dark" && *light == Self { theme: "light".into(), ..self.clone() }
    }

    /// Also the name of its folder.
    pub fn id(&self) -> String {
        format!("{}-{}-{}", self.viewport, self.theme, self.state)
    }

    /// Whether the window is a phone's or a tablet's, where a finger is the pointer.
    pub fn is_touch(&self) -> bool {
        self.width <= 820
    }
}

impl FromStr for Context {
    type Err = String;

    fn from_str(spec: &str) -> Result<Self, String> {
        let mut parts = spec.trim().splitn(3, ':');
        let mut part = |default| parts.next().filter(|it| !it.is_empty()).unwrap_or(default);
        let (viewport, theme, state) =
            (part("").to_lowercase(), part("light").to_lowercase(), part(DEFAULT_STATE));
        let preset = PRESETS.iter().find(|it| it.0 == viewport);
        let custom = || viewport.split_once('x').and_then(|(w, h)| Some((w.parse().ok()?, h.parse().ok()?)));
        let Some((width, height)) = preset.map(|it| (it.1, it.2)).or_else(custom) else {
            return Err(format!("\"{viewport}\" is not a viewport; use mobile, tablet, desktop, hd or WxH"));
        };
        if !SIDES.contains(&width) || !SIDES.contains(&height) {
            return Err(format!("each side of a viewport must be from {} to {}", SIDES.start(), SIDES.end()));
        }
        if theme != "light" && theme != "dark" {
            return Err(format!("\"{theme}\" is not a theme; use light or dark"));
        }
        if !state.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c)) {
            return Err(format!("\"{state}\" cannot name a state; use letters, digits, _, . and -"));
        }
        let viewport = if preset.is_some() { viewport } else { format!("{width}x{height}") };
        Ok(Self { viewport, width, height, theme, state: state.to_owned() })
    }
}

impl TryFrom<String> for Context {
    type Error = String;

    fn try_from(spec: String) -> Result<Self, String> {
        spec.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_spec_gives_an_id() {
        for (spec, id) in [
            ("hd", "hd-light-default"),
            ("Mobile:DARK", "mobile-dark-default"),
            ("0600X+400::menu.open", "600x400-light-menu.open"),
        ] {
            assert_eq!(spec.parse::<Context>().unwrap().id(), id);
        }
        assert_eq!(Context::defaults().len(), 4);
    }

    #[test]
    fn a_wrong_spec_names_its_fault() {
        for (spec, fault) in [
            ("", "viewport"),
            ("phone", "viewport"),
            ("10x900", "each side"),
            ("hd:sepia", "theme"),
            ("hd:dark:../up", "state"),
            ("hd:dark:a:b", "state"),
        ] {
            assert!(spec.parse::<Context>().unwrap_err().contains(fault), "{spec}");
        }
    }
}
