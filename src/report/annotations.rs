//! Findings as GitHub Actions workflow commands, which appear on the lines of a pull request.

use std::fmt::Write as _;

use super::check::{Region, Report};
use super::escape;

pub fn render(report: &Report) -> String {
    // GitHub shows only the first few of each level, so the worst come first.
    let mut findings: Vec<_> = report.findings.iter().collect();
    findings.sort_by_key(|finding| finding.priority);
    let mut text = String::new();
    for finding in findings {
        let level = if finding.priority.is_serious() { "error" } else { "notice" };
        let extent = match report.region(finding) {
            Some(Region { column, end_line, end_column }) if end_line == finding.line => {
                format!(",col={column},endColumn={end_column}")
            }
            // Columns are allowed within one line only.
            Some(Region { end_line, .. }) => format!(",endLine={end_line}"),
            None => String::new(),
        };
        let _ = writeln!(
            text,
            "::{level} file={},line={}{extent},title={} {}::{}",
            property(&finding.path),
            finding.line,
            finding.priority,
            finding.rule,
            data(&format!("{}\nFix: {}", finding.message, finding.fix)),
        );
    }
    text + &report.summary()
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
