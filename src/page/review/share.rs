//! How much of a page the reviewed tiles show.

use super::subject::{Subject, Tile};
use crate::page::geometry::Rect;

/// From 0 to 1, by area, over all contexts. What is inside scrollers and scopes adds to the page's own area.
pub fn of(subject: &Subject, reviewed: &[&Tile]) -> f64 {
    let (mut seen, mut whole) = (0.0, 0.0);
    for (context, page) in &subject.pages {
        let bands = reviewed.iter().filter(|tile| tile.is_band && tile.context == *context);
        seen += union_area(bands.filter_map(|tile| tile.rect.intersection(*page)).collect());
        whole += area(*page);
    }
    seen += reviewed.iter().filter(|tile| !tile.is_band).map(|tile| area(tile.rect)).sum::<f64>();
    whole += subject.tiles.iter().filter(|tile| !tile.is_band).map(|tile| area(tile.rect)).sum::<f64>();
    // Rounded down, so that only the whole page is 1.
    if whole > 0.0 { (seen / whole * 1000.0).floor() / 1000.0 } else { 0.0 }
}

fn area(rect: Rect) -> f64 {
    f64::from(rect.width.max(0)) * f64::from(rect.height.max(0))
}

fn union_area(mut rects: Vec<Rect>) -> f64 {
    rects.sort_by_key(|rect| rect.y);
    let mut edges: Vec<i32> = rects.iter().flat_map(|rect| [rect.x, rect.right()]).collect();
    edges.sort_unstable();
    edges.dedup();
    let column = |(&left, &right): (&i32, &i32)| {
        let (mut height, mut reached) = (0, 0);
        for rect in rects.iter().filter(|rect| rect.x <= left && right <= rect.right()) {
            height += (rect.bottom() - rect.y.max(reached)).max(0);
            reached = reached.max(rect.bottom());
        }
        area(Rect::new(left, 0, right - left, height))
    };
    edges.iter().zip(edges.iter().skip(1)).map(column).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_overlap_counts_once() {
        let rects = vec![Rect::new(0, 8, 10, 10), Rect::new(0, 0, 10, 10), Rect::new(5, 0, 10, 10)];
        assert_eq!(union_area(rects), 10.0 * 18.0 + 5.0 * 10.0);
    }
}
