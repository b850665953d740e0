//! The pass without pictures, after which whatever scrolling loads or reveals is there.

use anyhow::Result;

use super::document::After;
use super::surface::{EVERYTHING, Sight, Surface};
use crate::page::geometry::Rect;

/// Limit: Times that a feed extends itself. The rest is not captured, and the review is incomplete.
const MAX_EXTENSIONS: u32 = 30;
const TOP: Rect = Rect { x: 0, y: 0, width: EVERYTHING, height: EVERYTHING };

/// Watches a surface grow.
#[derive(Default)]
pub struct Feed {
    last: Option<Sight>,
    extensions: u32,
    /// Where capture stops, once the surface has shown that it does not.
    pub end: Option<i32>,
}

impl Feed {
    /// The height to capture.
    pub fn height(&mut self, now: &Sight) -> i32 {
        if let Some(last) = self.last.replace(*now) {
            let near_end = last.extent.height - last.shown.bottom() < 4 * last.shown.height;
            let grew = now.extent.height > last.extent.height && now.elements > last.elements;
            self.extensions += u32::from(near_end && grew);
            if self.extensions >= MAX_EXTENSIONS {
                self.end.get_or_insert(last.extent.height);
            }
        }
        self.end.map_or(now.extent.height, |end| end.min(now.extent.height))
    }
}

/// Scrolls down to `depth` and goes back up. Half a window at a time: some things appear only well inside it.
pub fn warm_up(surface: &Surface, depth: i32) -> Result<Feed> {
    let mut feed = Feed::default();
    if !surface.start_pass()? {
        return Ok(feed);
    }
    let mut sight = rise(surface, &mut feed)?;
    let mut y = 0;
    while y < feed.height(&sight).min(depth) {
        sight = visit(surface, y)?;
        if sight.shown.bottom() >= sight.extent.height {
            sight = linger(surface, sight)?;
        }
        let at_end = sight.shown.bottom() >= sight.extent.height;
        y = if at_end { EVERYTHING } else { y + (sight.shown.height / 2).max(20) };
    }
    let stops: Vec<i32> = surface.ask("unmetStops")?;
    for y in stops.into_iter().filter(|&y| y < depth.min(feed.end.unwrap_or(depth))) {
        visit(surface, y)?;
    }
    surface.document.call::<()>("keepRevealed", ())?;
    surface.scroll_to(TOP)?;
    feed.last = None;
    Ok(feed)
}

/// Goes to the top until it stays the top: a chat loads its older messages there.
fn rise(surface: &Surface, feed: &mut Feed) -> Result<Sight> {
    let mut sight = surface.measure()?;
    for _ in 0..MAX_EXTENSIONS {
        if sight.shown.y == 0 {
            return Ok(sight);
        }
        surface.scroll_to(TOP)?;
        sight = linger(surface, surface.measure()?)?;
    }
    feed.end = Some(sight.extent.height);
    Ok(sight)
}

/// Waits at an end for more to come. A box that scrolls only sideways is no feed.
fn linger(surface: &Surface, sight: Sight) -> Result<Sight> {
    if sight.extent.height <= sight.shown.height {
        return Ok(sight);
    }
    surface.document.rest(After::End)?;
    surface.measure()
}

fn visit(surface: &Surface, y: i32) -> Result<Sight> {
    surface.scroll_to(Rect::new(0, y, 1, EVERYTHING))?;
    surface.ask::<()>("noteReveals")?;
    surface.measure()
}
