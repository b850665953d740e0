//! What a page shows only later: after scrolling has changed a sticky element, or a slow timer has fired.

use anyhow::Result;

use super::document::After;
use super::montage::Montage;
use super::stitch::Stitcher;
use super::surface::{Described, EVERYTHING, Surface};
use super::tiles::Source;
use crate::page::geometry::Rect;

/// How many timers of different lengths are run ahead of their time.
const MAX_TIMERS: usize = 12;

impl Stitcher<'_> {
    /// Captures the states of a surface's sticky and fixed elements that its tiles lack. See `scripts/states.js`.
    pub(super) fn later_states(&mut self, surface: &Surface) -> Result<()> {
        let mut montage = Montage::new(Source::Scrolled, format!("{}::states", surface.name));
        let mut last = -1;
        while let Some(y) = surface.next_state_stop(last)? {
            last = y;
            if self.is_capped() {
                continue;
            }
            surface.scroll_to(Rect::new(0, y, 1, EVERYTHING))?;
            let sight = surface.measure()?;
            let states: Vec<Rect> = surface.ask("newStates")?;
            let screen = surface.shoot(&sight)?;
            for client in states.into_iter().filter_map(|it| it.intersection(sight.client)) {
                let pixels = screen.crop(client.moved(-sight.client.x, -sight.client.y));
                self.mount(&mut montage, surface.document, client, &pixels)?;
            }
        }
        montage.flush(&mut self.tiles)
    }

    /// Captures what the slow timers of a document draw. See `scripts/late.js`.
    pub(super) fn late_pieces(&mut self, root: &Surface) -> Result<()> {
        let mut montage = Montage::new(Source::Late, format!("{}::late", root.name));
        for _ in 0..MAX_TIMERS {
            if self.is_capped() || !root.document.call::<bool>("hastenTimers", ())? {
                break;
            }
            root.document.resurvey(After::Step)?;
            for piece in root.document.call::<Vec<Described>>("latePieces", ())? {
                if let Err(error) = self.piece(&mut montage, &root.sibling(&piece)) {
                    root.document.call::<()>("resurvey", ())?;
                    self.gaps.push(format!("{}, which a slow timer draws: {error:#}", piece.selector));
                }
            }
        }
        montage.flush(&mut self.tiles)
    }

    fn piece(&mut self, montage: &mut Montage, piece: &Surface) -> Result<()> {
        piece.start_pass()?;
        let extent = piece.measure()?.extent;
        let (mut x, mut y) = (0, 0);
        while y < extent.height && !self.is_capped() {
            let want = Rect::new(x, y, extent.width - x, extent.height - y);
            let sight = piece.look_at(want)?;
            let part = sight.part_of(want)?;
            self.mount(montage, piece.document, sight.client, &piece.shoot(&sight)?)?;
            let overlap = if part.bottom() < extent.height { part.height / 16 } else { 0 };
            (x, y) =
                if part.right() < extent.width { (part.right(), y) } else { (0, part.bottom() - overlap) };
        }
        Ok(())
    }
}
