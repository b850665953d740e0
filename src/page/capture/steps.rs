//! A named state's steps, done with real pointer and key events.

use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::json;

use super::document::Document;
use crate::page::settings::Step;

const RETRY: Duration = Duration::from_millis(50);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Reach {
    Point([f64; 2]),
    Obstacle(String),
}

pub fn perform(document: &Document, step: &Step) -> Result<()> {
    match step {
        Step::Hover(selector) => hover(document, selector).map(drop),
        Step::Click(selector) => click(document, selector),
        Step::Type { into, text } => {
            click(document, into)?;
            ensure!(document.call::<bool>("selectField", ())?, "{into} is not a field that takes text");
            text.chars().try_for_each(|key| press(document, key))
        }
        Step::Wait(selector) => {
            let deadline = Instant::now() + document.settings.patience();
            while !document.call::<bool>("isPresent", [selector])? {
                ensure!(
                    Instant::now() < deadline,
                    "nothing visible matched {selector} within page.patience_ms"
                );
                document.tab.pause(RETRY)?;
            }
            Ok(())
        }
        Step::WaitMs(time) => document.tab.pause(Duration::from_millis((*time).into())),
    }
}

/// Keeps what is hovered as it is, and takes the pointer away from what scrolling would bring under it.
pub fn hold_pointer(document: &Document) -> Result<()> {
    document.force_hover("holdPointer()")?;
    mouse(document, "mouseMoved", [-1.0, -1.0])
}

fn hover(document: &Document, selector: &str) -> Result<[f64; 2]> {
    let deadline = Instant::now() + document.settings.patience();
    loop {
        match document.call("pointAt", [selector])? {
            Reach::Point(point) => return mouse(document, "mouseMoved", point).map(|()| point),
            Reach::Obstacle(why) if Instant::now() >= deadline => bail!("cannot reach {selector}: {why}"),
            Reach::Obstacle(_) => document.tab.pause(RETRY)?,
        }
    }
}

fn click(document: &Document, selector: &str) -> Result<()> {
    let point = hover(document, selector)?;
    ["mousePressed", "mouseReleased"].iter().try_for_each(|kind| mouse(document, kind, point))
}

fn mouse(document: &Document, kind: &str, [x, y]: [f64; 2]) -> Result<()> {
    let (button, clicks) = if kind == "mouseMoved" { ("none", 0) } else { ("left", 1) };
    let event = json!({ "type": kind, "x": x, "y": y, "button": button, "clickCount": clicks });
    document.tab.call("Input.dispatchMouseEvent", event).map(drop)
}

/// A line break is the Enter key.
fn press(document: &Document, character: char) -> Result<()> {
    let (key, text, code) = match character {
        '\n' => ("Enter".to_owned(), '\r', 13),
        _ if character.is_ascii_alphanumeric() => {
            (character.into(), character, character.to_ascii_uppercase().into())
        }
        _ => (character.into(), character, 0_u32),
    };
    let down = json!({ "type": "keyDown", "key": key, "text": text, "windowsVirtualKeyCode": code });
    let up = json!({ "type": "keyUp", "key": key, "windowsVirtualKeyCode": code });
    [down, up].into_iter().try_for_each(|event| document.tab.call("Input.dispatchKeyEvent", event).map(drop))
}
