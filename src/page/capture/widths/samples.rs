//! The widths at which the sweep looks first.

use std::collections::BTreeSet;

pub const NARROWEST: i32 = 320;
pub const WIDEST: i32 = 1920;

/// How many times as wide as this sample the next may be. From a laptop's width on, little is short of room.
fn max_step(width: i32) -> f64 {
    if width < 1024 { 1.125 } else { 1.25 }
}

/// Both sides of each breakpoint, and even steps between them. A breakpoint is the first width of a new layout.
pub fn plan(breakpoints: &[i32], usual: &[i32]) -> Vec<i32> {
    let sides = breakpoints.iter().flat_map(|&it| [it.saturating_sub(1), it]);
    let fixed: BTreeSet<i32> = sides
        .chain(usual.iter().copied())
        .chain([NARROWEST, WIDEST])
        .filter(|it| (NARROWEST..=WIDEST).contains(it))
        .collect();
    let mut widths = fixed.clone();
    for (&low, &high) in fixed.iter().zip(fixed.iter().skip(1)) {
        let ratio = f64::from(high) / f64::from(low);
        let steps = ratio.log(max_step(low)).ceil();
        let between = |step: i32| (f64::from(low) * ratio.powf(f64::from(step) / steps)).round() as i32;
        widths.extend((1..steps as i32).map(between));
    }
    widths.into_iter().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_sides_of_a_breakpoint_are_sampled_and_no_step_is_long() {
        let widths = plan(&[i32::MIN, 100, 320, 768, 769, 4000], &[390]);
        assert_eq!((widths[0], widths[widths.len() - 1]), (NARROWEST, WIDEST));
        assert!([390, 767, 768, 769].iter().all(|it| widths.contains(it)), "{widths:?}");
        assert!(
            widths.windows(2).all(|it| f64::from(it[1] - 1) <= max_step(it[0]) * f64::from(it[0])),
            "{widths:?}"
        );
        assert!(widths.len() < 24, "{widths:?}");
    }
}
