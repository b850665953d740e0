//! `assize new`: the next ADR of a series, named as its neighbours are.

mod shape;

use std::collections::BTreeMap;
use std::fs;
use std::io::Write as _;

use anyhow::{Context as _, Result, ensure};
use jiff::civil::Date;

use super::name::{self, Serial as Name};
use super::rules::Serial;
use super::{Collection, Document, Settings};
use crate::base::{Repo, file_name, folder_of};

const MAX_TITLE_CHARS: usize = 200;
const MAX_SLUG_BYTES: usize = 80;
/// Stands in for the neighbours of a repository's first ADR.
const FIRST: &str = "# 0. Title\n\nDate: 2000-01-01\n\n## Status\n\nProposed\n\n## Context\n";

/// Gives its path. `like` and `supersedes` are paths of ADRs.
pub fn write(
    repo: &Repo,
    settings: &Settings,
    title: &str,
    like: Option<&str>,
    supersedes: Option<&str>,
) -> Result<String> {
    let title = title.trim();
    ensure!(
        title.contains(char::is_alphanumeric)
            && !title.contains(char::is_control)
            && title.chars().count() <= MAX_TITLE_CHARS,
        "give a title of one line, in at most {MAX_TITLE_CHARS} characters"
    );
    let mut all = Collection::load(repo, settings, &[])?;
    let unlisted = like.iter().chain(&supersedes).filter(|path| all.adrs.iter().all(|it| it.path != **path));
    let folders: Vec<_> = unlisted.map(|path| repo.root().join(folder_of(path))).collect();
    if !folders.is_empty() {
        all.adrs.extend(Collection::load(repo, settings, &folders)?.adrs);
    }
    let find = |path: &str| {
        all.adrs
            .iter()
            .find(|it| it.path == path)
            .with_context(|| format!("{path} is no ADR; see `assize list`"))
    };
    let (like, predecessor) = (like.map(find).transpose()?, supersedes.map(find).transpose()?);

    let folder = settings.folders.first().map_or("docs/adr", |it| it.trim_end_matches('/'));
    let first = Document::parse(&format!("{folder}/0000-title.md"), FIRST);
    let here = repo.relative(".".as_ref()).unwrap_or_default();
    let series = series_of(&all.adrs, like.or(predecessor), &here).unwrap_or_else(|| vec![&first]);
    let model = *series.last().unwrap_or(&&first);
    // An ADR that cannot be read has taken its number all the same.
    let unread = Vec::from_iter(all.unreadable.iter().map(|(path, _)| Document::parse(path, "")));
    let taken = series.iter().copied().chain(unread.iter().filter(|it| key(it) == key(model)));
    let number = taken.filter_map(|it| it.number).max().map(|last| last.saturating_add(1));

    let today = jiff::ZonedDateTime::now().date();
    let path = path_like(model, number, title, today);
    let text = shape::text(&shape::Draft { path: &path, number, title, today, predecessor }, &series);
    let file = repo.root().join(&path);
    let create = || {
        fs::create_dir_all(file.parent().unwrap_or(repo.root()))?;
        fs::File::create_new(&file)?.write_all(text.as_bytes())
    };
    create().with_context(|| format!("cannot create {path}; choose another title, or check the folder"))?;
    Ok(path)
}

/// What the ADRs of one series share: the folder and the prefix.
fn key(doc: &Document) -> (&str, String) {
    let own = if name::stem(&doc.path) == name::stem(file_name(&doc.path)) {
        &doc.path
    } else {
        folder_of(&doc.path)
    };
    Serial::of(doc).map_or((folder_of(own), "-".into()), |serial| (serial.folder, serial.prefix))
}

/// The series of `member`, or else the largest in or below the folder `here`, or else the largest. Oldest first.
fn series_of<'a>(all: &'a [Document], member: Option<&Document>, here: &str) -> Option<Vec<&'a Document>> {
    let mut series: BTreeMap<_, Vec<_>> = BTreeMap::new();
    all.iter().for_each(|doc| series.entry(key(doc)).or_default().push(doc));
    let rank = |(key, docs): &((&str, String), Vec<&Document>)| {
        let is_named = member.is_some_and(|member| self::key(member) == *key);
        (
            is_named,
            std::path::Path::new(key.0).starts_with(here),
            docs.iter().filter(|it| !it.is_retired()).count(),
        )
    };
    let (_, mut docs) = series.into_iter().max_by_key(rank)?;
    docs.sort_by_key(|doc| (doc.number, doc.date.as_ref().map(|it| it.value), &doc.path));
    Some(docs)
}

fn path_like(model: &Document, number: Option<u64>, title: &str, today: Date) -> String {
    let stem = name::stem(&model.path);
    let (prefix, digits, rest) = name::around_digits(stem);
    let (lead, rest) = match (name::serial(stem), number) {
        (Name::Number(_), Some(number)) => (format!("{prefix}{number:0width$}", width = digits.len()), rest),
        (Name::Date, _) if digits.len() == 4 => {
            let parts =
                [today.year().to_string(), format!("{:02}", today.month()), format!("{:02}", today.day())];
            (
                format!("{prefix}{}", parts.join(&rest[..1])),
                rest[1..].trim_start_matches(|c: char| c.is_ascii_digit() || rest.starts_with(c)),
            )
        }
        (Name::Date, _) => (format!("{prefix}{}", today.strftime("%Y%m%d")), rest),
        _ => (String::new(), stem),
    };
    let words = rest.trim_start_matches(|c: char| !c.is_alphanumeric());
    let joint =
        ["-", "_", " "].into_iter().rev().max_by_key(|joint| words.matches(joint).count()).unwrap_or("-");
    let gap = match &rest[..rest.len() - words.len()] {
        "" if !lead.is_empty() && !rest.is_empty() => joint,
        gap => gap,
    };
    let title = if words.starts_with(char::is_uppercase) { title.to_owned() } else { title.to_lowercase() };
    let slug =
        Vec::from_iter(title.split(|c: char| !c.is_alphanumeric()).filter(|it| !it.is_empty())).join(joint);
    // Where the names are bare numbers, so is this one.
    let slug = if words.is_empty() && !lead.is_empty() {
        ""
    } else {
        &slug[..slug.floor_char_boundary(MAX_SLUG_BYTES)]
    };
    let at = model.path.rfind(stem).unwrap_or_default();
    format!(
        "{}{lead}{gap}{}{}",
        &model.path[..at],
        slug.trim_end_matches(joint),
        &model.path[at + stem.len()..]
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_name_follows_that_of_the_last_adr() {
        for (model, expected) in [
            ("doc/adr/0009-use-x.md", "doc/adr/0010-keep-a-b-log.md"),
            ("a/ARCH-009-use-x.md", "a/ARCH-010-keep-a-b-log.md"),
            ("a/adr009_Use_the_x.rst", "a/adr010_Keep_a_b_log.rst"),
            ("a/9. Use the x.md", "a/10. Keep a b log.md"),
            ("a/0009-use-x/README.md", "a/0010-keep-a-b-log/README.md"),
            ("a/ADR-9.adoc", "a/ADR-10.adoc"),
            ("a/20200131-use-x.md", "a/20260305-keep-a-b-log.md"),
            ("a/2020-01-31-use-x.md", "a/2026-03-05-keep-a-b-log.md"),
            ("a/use-x.md", "a/keep-a-b-log.md"),
        ] {
            let path = path_like(
                &Document::parse(model, ""),
                Some(10),
                "Keep a/../b log!",
                jiff::civil::date(2026, 3, 5),
            );
            assert_eq!(path, expected);
        }
    }
}
