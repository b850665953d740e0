//! The gate's verdict as the comment on a pull or merge request.
//!
//! All outside text is in code spans, each on a line that starts with our own marks. So it cannot mention, refer, link
//! or be HTML, and no line is one of GitLab's quick actions.

use std::fmt::Write as _;

use super::view::subject;
use crate::base::escape::code_span;
use crate::base::text::clip;
use crate::base::{Masker, Repo, counted, word};
use crate::engine::Outcome;
use crate::engine::gate::{Judgement, Verdict};
use crate::forge::comment::{self, Done, LONGEST};

/// Limit: Findings of one subject in that comment. The rest are counted.
const MOST_BLOCKERS: usize = 10;
const TEXT_BYTES: usize = 600;
/// For the line that says what was left out.
const RESERVE: usize = 200;

/// Says what became of it. The verdict stands without the comment, so this never fails.
pub fn post(repo: &Repo, verdict: Option<&Verdict>, number: Option<u64>) -> String {
    let commit = repo.git(["rev-parse", "--short", "HEAD"]).unwrap_or_default();
    let (text, is_news) = match verdict {
        Some(it) => (text(it, &commit), !it.records.is_empty() || it.outcome != Outcome::Pass),
        // An earlier pass must not stay.
        None => (
            format!(
                "### Assize: error\n\nThe gate could not judge commit {}. The job's log says why.\n",
                quoted(&commit)
            ),
            true,
        ),
    };
    match comment::keep(&text, number, is_news) {
        Ok(Done::Posted) => "Posted the comment.".to_owned(),
        Ok(Done::Updated) => "Updated the comment.".to_owned(),
        Ok(Done::Unchanged) => "The comment is up to date.".to_owned(),
        Ok(Done::Nothing) => "Nothing needs a review, so no comment was posted.".to_owned(),
        Err(why) => format!("warning: no comment was written: {why}"),
    }
}

fn text(verdict: &Verdict, commit: &str) -> String {
    let (all, stopped) = (verdict.records.len(), verdict.records.iter().filter(|it| !it.passes()).count());
    let summary = match stopped {
        _ if !verdict.searched.is_empty() => {
            "No ADRs were found: name their folder as `adr.folders` in `assize.toml`".into()
        }
        0 if all == 0 => "Nothing needs a review".into(),
        0 => format!("{all} of {all} cleared"),
        _ => format!("{stopped} of {all} stopped"),
    };
    let mut text =
        format!("### Assize: {}\n\n{summary}. This is for commit {}.\n\n", verdict.outcome, quoted(commit));
    let mut records: Vec<_> = verdict.records.iter().collect();
    records.sort_by_key(|it| (it.passes(), it.state.outcome() != Outcome::Fail));
    for (shown, record) in records.into_iter().enumerate() {
        let entry = entry(record);
        if text.len() + entry.len() + RESERVE > LONGEST {
            return text + &format!("\nAnd {} more, which the job's log lists.\n", all - shown);
        }
        text += &entry;
    }
    text
}

fn entry(record: &Judgement) -> String {
    let path = if record.subject == "adr" { format!(" {}", quoted(&record.path)) } else { String::new() };
    let mut text = format!("- {}{path}: **{}**\n", subject(record), word(&record.state));
    if record.blockers.is_empty() {
        let _ = writeln!(text, "  - {}", quoted(&record.reason));
    }
    for it in record.blockers.iter().take(MOST_BLOCKERS) {
        let place = match &it.place {
            Some((path, line)) if *path == record.path => format!(", line {line}"),
            Some((path, line)) => format!(" at {}", quoted(&format!("{path}:{line}"))),
            None => String::new(),
        };
        let _ =
            writeln!(text, "  - **{}** {}{place}: {}", it.priority, quoted(&it.name), quoted(&it.message));
    }
    if record.blockers.len() > MOST_BLOCKERS {
        let _ = writeln!(text, "  - And {}", counted(record.blockers.len() - MOST_BLOCKERS, "more finding"));
    }
    if let Some(next) = &record.next {
        let _ = writeln!(text, "  - Next: {}", quoted(&next.to_string()));
    }
    text
}

fn quoted(text: &str) -> String {
    // GitHub's parser closes no code span that opens with more than 80 backticks.
    let text = Masker::for_text(text).mask(text).replace("```", "'''");
    code_span(&clip(&text, TEXT_BYTES))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use pulldown_cmark::{Event, Options, Parser};

    use super::*;
    use crate::base::fixture::password;
    use crate::engine::gate::{Blocker, State};
    use crate::engine::{Command, Priority};

    fn blocked(words: &str, blockers: usize) -> Judgement {
        let (name, message, place) = (words.to_owned(), words.to_owned(), Some((format!("{words}."), 3)));
        Judgement {
            blockers: vec![Blocker { priority: Priority::P0, name, message, place }; blockers],
            ..Judgement::new(words, State::Blocked, words).cleared_by(Command::Shell(words.to_owned()))
        }
    }

    fn comment(records: Vec<Judgement>) -> String {
        text(&Verdict { records, outcome: Outcome::Fail, ..Verdict::new() }, "abc")
    }

    /// All that is not in a code span.
    fn markup(words: &str) -> Vec<String> {
        let comment = comment(vec![blocked(words, 0), blocked(words, 1)]);
        assert!(comment.split(['\n', '\r']).all(|line| !line.trim_start().starts_with('/')), "{comment}");
        let events = Parser::new_ext(&comment, Options::all()).filter(|it| !matches!(it, Event::Code(_)));
        events.map(|it| format!("{it:?}")).collect()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 300, ..Default::default() })]

        #[test]
        fn outside_text_never_leaves_its_code_span(
            words in r"(@all|#1|!2|/merge|<b>|<!--|https://a\.example|[`\n\r \\|$*\[\]()a]){0,12}"
        ) {
            prop_assert_eq!(markup(&words), markup("plain"));
        }
    }

    #[test]
    fn a_long_verdict_is_cut_between_subjects_and_keeps_the_failures() {
        let mut records = vec![Judgement::new("fine.md", State::Reviewed, "é ".repeat(900)); 500];
        records.push(blocked(&"é` ".repeat(900), 50));
        let comment = comment(records);
        let shown = comment.matches("\n- ADR ").count();
        assert!((LONGEST / 2..LONGEST).contains(&comment.len()), "{}", comment.len());
        assert!(comment.contains("**blocked**") && comment.contains("And 40 more findings"));
        assert!(comment.ends_with(&format!("And {} more, which the job's log lists.\n", 501 - shown)));
    }

    #[test]
    fn a_credential_is_masked() {
        let comment =
            comment(vec![Judgement::new("a.md", State::Waived, format!("password: {}", password()))]);
        assert!(comment.contains("`password: [masked]`"), "{comment}");
    }
}
