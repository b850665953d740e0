//! A shared header of attributes, substitutions or links counts only for what an ADR uses of it.

use std::sync::LazyLock;

use regex::Regex;

/// An AsciiDoc attribute, a reST substitution or link, or a Markdown abbreviation or link. The group is its name.
const DEFINITION: &str = r"^(?:(?:ifn?def::[^\[]*\[)?:!?([[:word:]][[:word:]-]*)!?:(?: |\]|$)|\.\. \|([^|]+)\| |\.\. _`?([^:`]+)`?: |\*?\[([^\]^]+)\]: )";

/// The definitions in `header` that one of `texts` uses. `None` if it holds anything besides definitions.
pub fn in_use(header: &str, texts: &[&str]) -> Option<String> {
    static DEFINITIONS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(DEFINITION).ok());
    let mut lines = Vec::new();
    for line in header.lines().map(str::trim_end) {
        let is_condition = ["ifdef::", "ifndef::", "endif::"].iter().any(|it| line.starts_with(it));
        if (is_condition && line.ends_with("[]")) || line.starts_with("ifeval::") {
            lines.push((line, None));
        } else if !line.is_empty() && !line.starts_with("//") && !line.starts_with("include::") {
            let found = DEFINITIONS.as_ref()?.captures(line)?;
            lines.push((line, Some(found.iter().skip(1).flatten().next()?.as_str().to_lowercase())));
        }
    }
    let others: Vec<_> =
        texts.iter().flat_map(|text| text.lines()).map(|it| it.trim_end().to_lowercase()).collect();
    lines.retain(|(line, name)| {
        let own = line.to_lowercase();
        name.as_ref().is_none_or(|name| others.iter().any(|other| *other != own && uses(other, line, name)))
    });
    let is_used = lines.iter().any(|(_, name)| name.is_some());
    Some(lines.iter().filter(|_| is_used).flat_map(|(line, _)| [line, "\n"]).collect())
}

fn uses(line: &str, definition: &str, name: &str) -> bool {
    if !definition.starts_with([':', 'i']) {
        return line.contains(name);
    }
    line.contains(name)
        && (line.contains(&format!("{{{name}}}"))
            || line.starts_with("ifdef::")
            || line.starts_with("ifndef::"))
}
