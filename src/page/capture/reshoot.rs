//! One tile again from the live page, at a higher pixel density.

use anyhow::{Result, anyhow, ensure};

use super::surface::{Described, EVERYTHING, Surface};
use super::warm_up::warm_up;
use super::{Job, Source, open, rest_frames, widths};
use crate::page::browser::Browser;
use crate::page::context::Context;
use crate::page::geometry::{Place, Rect};
use crate::page::pixels::Pixels;

pub fn reshoot(
    browser: &Browser,
    job: &Job,
    context: &Context,
    (source, place): (&Source, &Place),
    scale: u8,
) -> Result<Pixels> {
    ensure!(
        !matches!(source, Source::Scrolled | Source::Wheeled(_) | Source::Late),
        "it joins views from several moments; open the tile itself, which is at native size"
    );
    if let Source::Width { width, around } = source {
        let context = Context::at_width(*width);
        let tab = open::tab(browser, job, &context, scale)?;
        let part = widths::show(&widths::open_whole(&tab, job, &context)?, &context, around)?;
        return Ok(tab.screenshot()?.into_part(scaled(part, scale.into())));
    }
    let tab = open::tab(browser, job, context, scale)?;
    let document = open::page(&tab, job, context)?;
    Reshot { source, place, scale: scale.into() }.within(&Surface::page(&document))
}

fn scaled(rect: Rect, scale: i32) -> Rect {
    Rect::new(rect.x * scale, rect.y * scale, rect.width * scale, rect.height * scale)
}

struct Reshot<'a> {
    source: &'a Source,
    place: &'a Place,
    scale: i32,
}

impl Reshot<'_> {
    /// Goes down through frames to the tile's surface, treating each as capture did.
    fn within(&self, root: &Surface) -> Result<Pixels> {
        let is_here = self.place.surface == root.name;
        if *self.source != Source::State {
            rest_frames(root, 0)?;
            root.document.call::<()>("unlockPage", ())?;
            warm_up(root, if is_here { self.place.rect.bottom() } else { i32::MAX })?;
            root.scroll_to(Rect::new(0, 0, EVERYTHING, EVERYTHING))?;
            root.document.try_wheel()?;
            root.document.call::<()>("loosenSticky", [true])?;
            root.look()?;
        }
        if let Source::Scope { element, .. } = self.source {
            let found: Described = root.document.call("surfaceNamed", (element, false))?;
            return self.shoot(
                &root.sibling(&found),
                self.place.rect.moved(-found.place.rect.x, -found.place.rect.y),
            );
        }
        if is_here {
            return self.shoot(root, self.place.rect);
        }
        let found: Described = root.document.call("surfaceNamed", (&self.place.surface, true))?;
        let surface = root.sibling(&found);
        if !found.frame {
            warm_up(&surface, self.place.rect.bottom())?;
            return self.shoot(&surface, self.place.rect);
        }
        let document =
            surface.enter()?.ok_or_else(|| anyhow!("{} no longer shows a document", found.selector))?;
        self.within(&surface.inside(&document))
    }

    fn shoot(&self, surface: &Surface, rect: Rect) -> Result<Pixels> {
        let scaled = |it: Rect| scaled(it, self.scale);
        let mut image = Pixels::filled(scaled(rect).width as usize, scaled(rect).height as usize, u8::MAX);
        let is_screen = matches!(self.source, Source::State | Source::Overlay);
        let (mut x, mut y, mut bottom, mut trim) = (rect.x, rect.y, rect.bottom(), 0);
        while y < rect.bottom() {
            let want = Rect::new(x, y, rect.right() - x, bottom - y);
            surface.start_pass()?;
            surface.scroll_to(want)?;
            let sight = if is_screen { surface.measure()? } else { surface.look()? };
            let part = sight.part_of(want)?;
            let inner = Rect { y: part.y + trim, height: part.height - trim, ..part };
            let at = scaled(inner.moved(-rect.x, -rect.y));
            let pixels = surface.document.tab.screenshot()?.crop(scaled(sight.on_screen(inner)));
            image.paste(&pixels, at.x as usize, at.y as usize);
            if part.right() < rect.right() {
                (x, bottom) = (part.right(), part.bottom());
            } else {
                // At this density a box may end within a CSS pixel, so views overlap and their edge rows go.
                trim = i32::from(part.bottom() < rect.bottom() && part.height > 2);
                (x, y, bottom) = (rect.x, part.bottom() - 2 * trim, rect.bottom());
            }
        }
        Ok(image)
    }
}
