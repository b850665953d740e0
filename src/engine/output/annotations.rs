//! Findings as GitHub Actions workflow commands, which appear on the lines of a pull request.

use crate::base::escape;
use crate::engine::{Finding, Location, Region};

pub fn render(mut findings: Vec<Finding>) -> String {
    // GitHub shows only the first few of each level, so the worst come first.
    findings.sort_by_key(|finding| finding.priority);
    findings.iter().map(annotation).collect()
}

fn annotation(Finding { rule, priority, severity, message, fix, location, .. }: &Finding) -> String {
    let level = if priority.is_serious() { "error" } else { "notice" };
    let (place, lead) = match location {
        Location::File { path, line, .. } => {
            let extent = match location.region() {
                Some(Region { column, end_line, end_column }) if end_line == *line => {
                    format!(",col={column},endColumn={end_column}")
                }
                // Columns are allowed within one line only.
                Some(Region { end_line, .. }) => format!(",endLine={end_line}"),
                None => String::new(),
            };
            (format!("file={},line={line}{extent},", property(path)), String::new())
        }
        Location::Image { address, image, .. } => (String::new(), format!("{address}, {image}: ")),
    };
    let fix = fix.map(|fix| format!("\nFix: {fix}")).unwrap_or_default();
    format!(
        "::{level} {place}title={severity} {}::{}\n",
        property(rule),
        data(&format!("{lead}{message}{fix}"))
    )
}

pub fn data(text: &str) -> String {
    escape::terminal(&text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A"))
}

pub fn property(text: &str) -> String {
    data(text).replace(':', "%3A").replace(',', "%2C")
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_start_a_command_or_a_property() {
        assert_eq!(super::data("100%\r\n::error::x"), "100%25%0D%0A::error::x");
        assert_eq!(super::property("a,line=1::b.md"), "a%2Cline=1%3A%3Ab.md");
    }
}
