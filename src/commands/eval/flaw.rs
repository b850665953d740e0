//! A known flaw, and whether a finding is about it.

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::observation::Found;
use crate::base::quote::locate;

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flaw {
    pub summary: String,
    /// Passages of the flawed draft where it shows.
    #[serde(default)]
    pub quotes: Vec<String>,
    /// Files of the repository that prove it.
    #[serde(default)]
    cites: Vec<String>,
    /// On a page, the tiles that show it.
    #[serde(default)]
    tiles: Vec<String>,
    /// A finding must use one term from each list.
    terms: Vec<Vec<String>>,
}

impl Flaw {
    pub fn suits(&self, is_page: bool) -> bool {
        if is_page { self.quotes.is_empty() && self.cites.is_empty() } else { self.tiles.is_empty() }
    }

    /// Refuses a flaw that no finding could match, or that one could match without having seen it.
    pub fn validate(&self, draft: &str) -> Result<()> {
        let summary = &self.summary;
        let is_usable = |list: &Vec<String>| !list.is_empty() && list.iter().all(|it| words(it).len() > 1);
        ensure!(
            !self.terms.is_empty() && self.terms.iter().all(is_usable),
            "the flaw \"{summary}\" needs lists of words, as in terms = [[\"twice\", \"duplicate\"]]"
        );
        for quote in &self.quotes {
            ensure!(!locate(draft, quote).is_empty(), "the flawed draft does not say \"{quote}\"");
            ensure!(
                !self.is_named_in(quote),
                "repeating \"{quote}\" would count as a catch; add a list of terms that say what is wrong with it"
            );
        }
        Ok(())
    }

    /// Whether `finding` points at this flaw of `draft`, and says what is wrong there.
    pub fn is_matched_by(&self, finding: &Found, draft: &str) -> bool {
        self.is_pointed_at(finding, draft)
            && self.is_named_in(&format!("{} {}", finding.title, finding.detail))
    }

    fn is_pointed_at(&self, finding: &Found, draft: &str) -> bool {
        if !self.tiles.is_empty() {
            return finding.cites.iter().any(|tile| self.tiles.contains(tile));
        }
        let has_no_place = self.quotes.is_empty() && self.cites.is_empty();
        let quoted = locate(draft, &finding.quote);
        let mut passages = self.quotes.iter().flat_map(|quote| locate(draft, quote));
        has_no_place
            || finding.quote.trim().is_empty()
            || finding.cites.iter().any(|path| self.cites.contains(path))
            || passages
                .any(|passage| quoted.iter().any(|it| it.start < passage.end && passage.start < it.end))
    }

    fn is_named_in(&self, text: &str) -> bool {
        let text = words(text);
        self.terms.iter().all(|list| list.iter().any(|term| text.contains(&words(term))))
    }
}

/// The words in lower case, each after a space, so that a term matches only where a word starts.
/// A number keeps its point and loses its commas.
fn words(text: &str) -> String {
    let chars: Vec<char> = text.to_lowercase().chars().collect();
    let mut words = String::from(" ");
    for (i, &c) in chars.iter().enumerate() {
        let is_digit = |at: Option<usize>| at.and_then(|at| chars.get(at)).is_some_and(char::is_ascii_digit);
        let is_in_number = is_digit(i.checked_sub(1)) && is_digit(Some(i + 1));
        match c {
            ',' if is_in_number => {}
            '.' if is_in_number => words.push(c),
            _ if c.is_alphanumeric() => words.push(c),
            _ if !words.ends_with(' ') => words.push(' '),
            _ => {}
        }
    }
    words.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const DRAFT: &str = "We keep logs for a year. That is 28.8 MB a day, so the disk is enough. Staff agree.";

    fn flaw(terms: &str) -> Flaw {
        let head = "summary = 'A sum'\nquotes = ['That is 28.8 MB a day']\ncites = ['disk.toml']";
        toml::from_str(&format!("{head}\nterms = {terms}")).unwrap()
    }

    fn is_match(quote: &str, cites: &[&str], detail: &str) -> bool {
        let cites = cites.iter().map(|it| (*it).to_owned()).collect();
        let finding = Found { quote: quote.into(), cites, detail: detail.into(), ..Found::blank() };
        flaw("[['288', 'ten times'], ['overflow', 'too small']]").is_matched_by(&finding, DRAFT)
    }

    #[test]
    fn a_match_needs_the_place_and_a_term_from_each_list() {
        assert!(is_match("a day, so the disk", &[], "It is 288 MB, which OVERFLOWS it."));
        assert!(is_match("Staff agree", &["disk.toml"], "Ten-times more: too small."));
        assert!(is_match("", &[], "288, too small"));
        assert!(!is_match("Staff agree", &["other.toml"], "288, too small"));
        assert!(!is_match("words that it does not have", &[], "288, too small"));
        assert!(!is_match("28.8 MB", &[], "It is 288 MB."));
        assert!(!is_match("28.8 MB", &[], "28.8 or 1,288 or 0.288 would overflow."));
    }

    #[test]
    fn a_flaw_that_anything_or_nothing_would_match_is_refused() {
        assert!(flaw("[['288']]").validate(DRAFT).is_ok());
        assert!(flaw("[['288']]").validate("Another text.").is_err());
        for terms in ["[]", "[[]]", "[['?']]", "[['day', '288']]"] {
            assert!(flaw(terms).validate(DRAFT).is_err(), "{terms}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_term_is_found_wherever_it_stands_as_words(before in ".{0,9}", term in "[a-zé1 .,_-]{1,9}", after in ".{0,9}") {
            let text = format!("{before} {} {after}", term.to_uppercase());
            prop_assert!(words(&text).contains(&words(&term)));
        }
    }
}
