//! Which lines of a file an include takes. In doubt it takes more, so that nothing shown goes unreviewed.

use std::ops::RangeInclusive;

use regex::Regex;

#[derive(Debug, Default)]
pub enum Part {
    #[default]
    Whole,
    /// Counted from 1.
    Lines(Vec<RangeInclusive<usize>>),
    /// From each line that matches a region's first pattern to the next that matches its second.
    Regions(Vec<(Option<Regex>, Option<Regex>)>),
}

impl Part {
    /// Reads ranges such as `3`, `3-7`, `3-` and `-7`, with `to` in the place of the dash.
    pub fn lines<'a>(ranges: impl IntoIterator<Item = &'a str>, to: &str) -> Self {
        let number =
            |text: &str, open| if text.trim().is_empty() { Some(open) } else { text.trim().parse().ok() };
        let range = |range: &str| {
            let (first, last) = range.split_once(to).unwrap_or((range, range));
            Some(number(first, 1)?..=number(last, usize::MAX)?)
        };
        ranges.into_iter().map(range).collect::<Option<_>>().map_or(Self::Whole, Self::Lines)
    }

    /// `NAME` in each pattern stands for the region's name.
    pub fn named<'a>(names: impl IntoIterator<Item = &'a str>, start: &str, end: &str) -> Self {
        let region = |name: &str| {
            let mark = |pattern: &str| Regex::new(&pattern.replace("NAME", &regex::escape(name.trim()))).ok();
            (mark(start), mark(end))
        };
        Self::Regions(names.into_iter().map(region).collect())
    }

    pub fn between(start: Option<&str>, end: Option<&str>) -> Self {
        let mark = |text: &str| Regex::new(&regex::escape(text)).ok();
        Self::Regions(vec![(start.and_then(mark), end.and_then(mark))])
    }

    /// A part that is not in the text, or that this does not understand, gives all of it.
    pub fn of(&self, text: &str) -> String {
        let lines: Vec<_> = text.split_inclusive('\n').collect();
        let mut taken = vec![false; lines.len()];
        match self {
            Self::Whole => {}
            Self::Lines(ranges) => {
                taken = (1..=lines.len()).map(|line| ranges.iter().any(|it| it.contains(&line))).collect();
            }
            Self::Regions(regions) => {
                for (start, end) in regions {
                    if start.as_ref().is_some_and(|start| !lines.iter().any(|line| start.is_match(line))) {
                        return text.to_owned();
                    }
                    let is_at =
                        |mark: &Option<Regex>, line| mark.as_ref().is_some_and(|it| it.is_match(line));
                    let mut is_inside = start.is_none();
                    for (line, taken) in lines.iter().zip(&mut taken) {
                        *taken |= is_inside || is_at(start, line);
                        is_inside = is_at(start, line) || (is_inside && !is_at(end, line));
                    }
                }
            }
        }
        let part: String =
            lines.iter().zip(taken).filter(|(_, taken)| *taken).map(|(line, _)| *line).collect();
        if part.is_empty() { text.to_owned() } else { part }
    }
}
