use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Prose, Words};
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::base::file_name;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "file-name",
    seat: Seat::Architect,
    priority: Priority::P1,
    history: History::Blocks,
    summary: "A record's file name agrees with its title.",
    details: "A different number is P1, because references then lead to the wrong record. A name that \
        shares no word with the title is P2.",
    fix: "Rename the file, or correct the title.",
    bad: "# 6. Retry quotes\n",
    good: "# 9. Retry quotes\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let doc = adr.doc;
    let mut hits = Vec::new();
    if let (Some(in_name), Some(in_title)) = (doc.file_number, &doc.title_number)
        && in_name != in_title.value
    {
        let message = format!("the title has number {}, but the file's name has {in_name}", in_title.value);
        hits.push(Hit::at(&in_title.span, message));
    }
    let name = file_name(&doc.path);
    let slug = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    let slug = slug.split_once(|c: char| c.is_ascii_digit()).map_or(slug, |(_, rest)| rest);
    let words = Words::of(slug.trim_start_matches(|c: char| !c.is_alphabetic()));
    // A name in Latin letters for a title in another script cannot be compared.
    if let Some(title) = doc.title.as_ref().filter(|title| title.value.is_ascii() == slug.is_ascii())
        && words.len() > 1
        && words.shared_with(&Words::of(&title.value)) == 0
    {
        hits.push(Hit::at(&title.span, "the file's name shares no word with the title").advice());
    }
    hits
}
