//! `docs/page-checks.md`, from the comment at the top of each check's script.

use super::CHECKS;
use crate::base::fixture::assert_current;

const INTRODUCTION: &str = "\
<!-- Generated from src/page/checks/ by `UPDATE_DOCS=1 cargo test is_current`. -->

# Page checks

These run on every page that is [captured](pages.md#the-checks). What a check **reports** is a hit, and fails the page.
What is **minor** is only listed. Where it **asks**, the tile's reviewer decides. What it **leaves** is no finding.
";

#[test]
fn the_page_of_checks_is_current() {
    let mut page = INTRODUCTION.to_owned();
    for (name, script) in CHECKS {
        page += &format!("\n## `{name}`\n\n");
        for line in script.lines().map_while(|line| line.strip_prefix("//")) {
            page += &format!("{}\n", line.strip_prefix(' ').unwrap_or(line));
        }
    }
    assert_current("docs/page-checks.md", &page);
}
