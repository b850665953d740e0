//! A count, and how far it can be trusted.

use serde::Serialize;

/// The normal quantile for 95%.
const Z: f64 = 1.959_964;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Rate {
    pub count: u32,
    /// How many reviews have all their answers.
    pub of: u32,
    /// How many do not. They are in neither figure above.
    pub incomplete: u32,
    /// Wilson's 95% interval for `count / of`. Null while any is incomplete, as the rest are no fair sample.
    pub interval: Option<[f64; 2]>,
}

impl FromIterator<Option<bool>> for Rate {
    fn from_iter<I: IntoIterator<Item = Option<bool>>>(trials: I) -> Self {
        let (mut count, mut of, mut incomplete) = (0, 0, 0);
        for trial in trials {
            count += u32::from(trial == Some(true));
            of += u32::from(trial.is_some());
            incomplete += u32::from(trial.is_none());
        }
        Self {
            count,
            of,
            incomplete,
            interval: (of > 0 && incomplete == 0).then(|| wilson(count.into(), of.into())),
        }
    }
}

fn wilson(count: f64, of: f64) -> [f64; 2] {
    let reach = Z * (count * (of - count) / of + Z * Z / 4.0).sqrt();
    [-reach, reach].map(|reach| ((count + Z * Z / 2.0 + reach) / (of + Z * Z) * 1e3).round().abs() / 1e3)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_are_the_textbook_ones() {
        assert_eq!(wilson(0.0, 10.0), [0.0, 0.278]);
        assert_eq!(wilson(10.0, 10.0), [0.722, 1.0]);
        assert_eq!(wilson(81.0, 263.0), [0.255, 0.366]);
    }

    #[test]
    fn a_missing_answer_is_neither_a_hit_nor_a_miss() {
        let rate: Rate = [Some(true), None, Some(false)].into_iter().collect();
        assert_eq!((rate.count, rate.of, rate.incomplete), (1, 2, 1));
        assert_eq!(rate.interval, None);
    }
}
