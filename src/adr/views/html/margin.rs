//! Puts each finding beside its passage, or beside what a revision made of that passage.

use serde::Serialize;
use serde_json::{Value, json};

use super::prose::{self, Mark, Token};
use crate::adr::debate::{Debate, State};
use crate::adr::views::review::FindingReport;
use crate::base::diff::{hunks, line_starts};
use crate::base::quote::locate;

#[derive(Debug, Serialize)]
pub struct Margin<'a> {
    /// Omissions, and findings whose quote is in no version of the text.
    unplaced: Vec<Note<'a>>,
    rows: Vec<Row<'a>>,
}

/// A block with its notes, and the blocks up to the next that has any. Long notes run down beside those.
#[derive(Debug, Default, Serialize)]
struct Row<'a> {
    passage: Vec<Token>,
    notes: Vec<Note<'a>>,
    rest: Vec<Token>,
}

#[derive(Debug, Serialize)]
struct Note<'a> {
    finding: &'a FindingReport,
    is_marked: bool,
    is_rewritten: bool,
    /// What the other seats behind it said.
    others: Vec<Value>,
}

pub fn of<'a>(debate: &Debate, findings: &'a [FindingReport]) -> Margin<'a> {
    let marks: Vec<_> = (findings.iter())
        .filter_map(|it| Some(Mark { id: it.id.clone(), tone: tone(it), span: it.span.clone()? }))
        .collect();
    let blocks = prose::blocks(&debate.path, &debate.text, &marks);
    let mut beside: Vec<Vec<Note>> = blocks.iter().map(|_| Vec::new()).collect();
    let mut unplaced = Vec::new();
    for finding in findings {
        let now = finding.span.as_ref().map(|span| span.start);
        let at = now.or_else(|| successor(debate, &finding.quote));
        let index =
            at.map(|at| blocks.partition_point(|it| it.end <= at).min(blocks.len().saturating_sub(1)));
        let note = Note {
            finding,
            is_marked: index.and_then(|index| blocks.get(index)).is_some_and(|it| it.marks(&finding.id)),
            is_rewritten: now.is_none() && at.is_some(),
            others: others(debate, &finding.id),
        };
        index.and_then(|index| beside.get_mut(index)).unwrap_or(&mut unplaced).push(note);
    }
    let mut rows: Vec<Row> = Vec::new();
    for (block, notes) in blocks.into_iter().zip(beside) {
        match rows.last_mut().filter(|_| notes.is_empty()) {
            Some(row) => row.rest.extend(block.tokens),
            None => rows.push(Row { passage: block.tokens, notes, rest: Vec::new() }),
        }
    }
    Margin { unplaced, rows }
}

fn tone(finding: &FindingReport) -> String {
    if finding.state == State::Open { finding.priority.to_string() } else { "closed".into() }
}

/// Where the present text has the lines that replaced a quoted passage.
fn successor(debate: &Debate, quote: &str) -> Option<usize> {
    let (old, span) =
        debate.earlier_texts.iter().rev().find_map(|old| Some((old, locate(old, quote).pop()?)))?;
    let line = old.get(..span.start)?.matches('\n').count();
    let mut moved = line;
    for hunk in hunks(old, &debate.text).iter().take_while(|hunk| hunk.at <= line) {
        let (inserted, passed) = (hunk.insert.lines().count(), line - hunk.at);
        moved = if passed < hunk.remove {
            moved - passed + passed.min(inserted.saturating_sub(1))
        } else {
            moved + inserted - hunk.remove
        };
    }
    line_starts(&debate.text).get(moved).copied()
}

fn others(debate: &Debate, id: &str) -> Vec<Value> {
    let Some((finding, lead)) = debate.finding(id).and_then(|it| Some((it, it.lead()?))) else {
        return Vec::new();
    };
    let rest = finding.claims.iter().filter(|claim| !std::ptr::eq(*claim, lead));
    rest.map(|it| {
        json!({ "seat": it.seat, "priority": it.priority, "state": it.state, "title": it.title, "detail": it.detail })
    })
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rewritten_passage_is_followed_through_the_changes_above_it() {
        let mut debate = Debate::default();
        debate.earlier_texts = vec!["gone\nalso gone\n\nkept\n\nthe old claim\n\nend\n".into()];
        debate.text = "one\n\nkept\n\nthe new claim\n\nend\n".into();
        assert_eq!(successor(&debate, "old claim"), debate.text.find("the new"));
        assert_eq!(successor(&debate, "also gone"), Some(0));
        assert_eq!(successor(&debate, "never said"), None);
    }
}
