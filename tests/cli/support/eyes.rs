//! A scripted tile reviewer. Like a real one, it can get a viewing code only from the pixels.

#[path = "../../../src/page/review/glyphs.rs"]
mod glyphs;

use std::io::Cursor;

use serde_json::{Value, json};

use super::{Project, Run, outside};

pub const HAIKU: &str = "claude-haiku-4-5";

pub fn size(png: &[u8]) -> (u32, u32) {
    png::Decoder::new(Cursor::new(png)).read_info().unwrap().info().size()
}

pub fn read_code(png: &[u8]) -> String {
    let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
    let mut rgb = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut rgb).unwrap();
    let (width, top) = (frame.width as usize, frame.height as usize - glyphs::HEIGHT - 2);
    let letter = |place: usize| {
        let misses = |strokes| {
            let spots = (0..glyphs::WIDTH * glyphs::HEIGHT)
                .step_by(7)
                .map(|at| (at % glyphs::WIDTH, at / glyphs::WIDTH));
            let is_dark = |x, y| rgb[((top + y) * width + 12 + place * glyphs::WIDTH + x) * 3] < 128;
            spots.filter(|&(x, y)| is_dark(x, y) != (glyphs::ink(strokes, x, y) > 0.5)).count()
        };
        glyphs::LETTERS.iter().min_by_key(|(_, strokes)| misses(strokes)).unwrap().0
    };
    (0..6).map(letter).collect()
}

/// No findings, the right codes, and the same ruling on every point.
pub fn answer(brief: &str, images: &[Vec<u8>], ruling: &str) -> Value {
    let mut images = images.iter();
    let tile = |sheet: &str| {
        let before = sheet.lines().find_map(|line| line.strip_prefix("Images of it before the change: "));
        let lead = format!("- {} is in ", sheet.lines().next().unwrap());
        let parts = brief.lines().find_map(|line| line.strip_prefix(&lead)?.split(' ').next()?.parse().ok());
        let count =
            parts.unwrap_or(1) + before.map_or(0, |count| count.trim_end_matches('.').parse().unwrap());
        let codes: Vec<_> = images.by_ref().take(count).map(|png| read_code(png)).collect();
        json!({ "tile": sheet.lines().next(), "viewing_code": codes.join(" "), "findings": [] })
    };
    let points = brief.lines().filter_map(|line| line.strip_prefix("- Point ")?.split(',').next());
    json!({
        "tiles": brief.split("\n## ").skip(1).map(tile).collect::<Value>(),
        "points": points.map(|it| json!({ "point": it, "reason": "I looked.", "ruling": ruling })).collect::<Value>(),
    })
}

/// A ticket that has been taken, and an answer for it that finds nothing.
pub struct Viewing {
    pub ticket: String,
    pub brief: String,
    pub images: Vec<Vec<u8>>,
    pub answer: Value,
}

impl Viewing {
    pub fn take(project: &Project, ticket: &str, name: &str) -> Self {
        let mut page =
            project.assize(&["seat", "take", ticket, "--name", name, "--model", HAIKU, "--json"]).json();
        let mut brief = page["text"].as_str().unwrap().to_owned();
        while let Some(key) = page["next_page"].as_str() {
            page = project.assize(&["seat", "take", ticket, "--page", key, "--json"]).json();
            brief += page["text"].as_str().unwrap();
        }
        let open = |image: &Value| std::fs::read(image["path"].as_str().unwrap()).unwrap();
        let images: Vec<_> = page["images"].as_array().unwrap().iter().map(open).collect();
        let mut answer = answer(&brief, &images, "not-a-defect");
        answer["code"] = json!(brief.trim_end().rsplit(' ').next());
        Self { ticket: ticket.to_owned(), brief, images, answer }
    }

    /// Of the first open ticket.
    pub fn next(project: &Project, name: &str) -> Self {
        Self::take(project, &outside::tickets(project)[0].0, name)
    }

    pub fn submit(&self, project: &Project) -> Run {
        let file = format!("../home/{}.json", self.ticket);
        project.write(&file, self.answer.to_string());
        project.assize(&["seat", "submit", &self.ticket, &file])
    }
}

/// Answers every open ticket, and says how many tiles that took.
pub fn view_all(project: &Project) -> usize {
    let view = |(ticket, _): &(String, String)| {
        let viewing = Viewing::take(project, ticket, ticket);
        assert_eq!(viewing.submit(project).code, 0);
        viewing.images.len()
    };
    outside::tickets(project).iter().map(view).sum()
}
