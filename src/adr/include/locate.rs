//! Which files an include can mean. A site's settings are not read, so each likely file counts.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use super::syntax::Directive;
use super::{Files, unread};
use crate::base::inside_root;

/// What [`name_of`] gives where the name is not written out.
pub const ANY_NAME: &str = "*";
/// Where Jekyll and Hugo look, below a site's root.
const SITE_FOLDERS: [&str; 3] = ["", "_includes/", "content/"];
const MAX_SPELLINGS: usize = 16;

/// Every value that each AsciiDoc attribute is given, since a condition may choose any of them.
#[derive(Default)]
pub struct Attributes(BTreeMap<String, BTreeSet<String>>);

impl Attributes {
    pub fn learn(&mut self, text: &str) {
        for line in text.lines().map(str::trim_end) {
            let conditional = line.strip_prefix("if").and_then(|it| it.split_once('[')?.1.strip_suffix(']'));
            let entry = conditional.unwrap_or(line).strip_prefix(':').and_then(|it| it.split_once(':'));
            if let Some((name, value)) = entry {
                self.0.entry(name.to_lowercase()).or_default().insert(value.trim().into());
            }
        }
    }

    /// An attribute that nothing here sets stays as it is written.
    fn spellings(&self, target: &str) -> Vec<String> {
        let (mut open, mut done) = (vec![target.to_owned()], Vec::new());
        for _ in 0..MAX_SPELLINGS * MAX_SPELLINGS {
            let Some(target) = open.pop().filter(|_| done.len() < MAX_SPELLINGS) else { break };
            let mut names = target.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
            match names.find_map(|name| Some((format!("{{{name}}}"), self.0.get(&name.to_lowercase())?))) {
                Some((name, values)) => open.extend(values.iter().map(|it| target.replacen(&name, it, 1))),
                None => done.push(target),
            }
        }
        done
    }
}

/// What a file's path and an include of it have in common: the file's name, up to its first dot.
pub fn name_of(path: &str) -> &str {
    let name = path.rsplit(['/', '\\', '$', ':']).next().and_then(|name| name.split('.').next());
    name.filter(|name| !name.contains(['{', '}'])).unwrap_or(ANY_NAME)
}

/// The path that `target` is from the folder of the file `from`.
pub fn beside(from: &str, target: &str) -> Option<String> {
    inside_root(&format!("{from}/../{target}")).filter(|_| !target.starts_with(['/', '\\']))
}

/// Each file that the include in `from` can mean, with its content, or why there is none.
pub fn find(
    directive: &Directive,
    from: &str,
    adr: &str,
    attributes: &Attributes,
    files: &dyn Files,
) -> Result<BTreeMap<String, Vec<u8>>, &'static str> {
    let read = |paths: Vec<String>| -> BTreeMap<_, _> {
        paths.into_iter().filter_map(|path| Some((path.clone(), files.content(&path)?))).collect()
    };
    let (mut found, mut why) = (BTreeMap::new(), unread::MISSING);
    let spellings = attributes.spellings(&directive.target);
    // The build may set an attribute to something else than the text does.
    let as_written = spellings
        .iter()
        .all(|it| *it != directive.target && !it.contains("://"))
        .then_some(&directive.target);
    for target in spellings.iter().chain(as_written) {
        if Some(target) == as_written && !found.is_empty() {
            break;
        } else if target.contains("://") {
            why = unread::URL;
        } else if let Some(tail) = below_a_root(target, directive.is_rooted) {
            let near = read([from, adr].iter().flat_map(|file| under_each_ancestor(file, &tail)).collect());
            found.extend(if near.is_empty() { read(nearest_ending_in(&tail, adr, files)) } else { near });
        } else if let Some(path) = beside(from, target) {
            // Sphinx starts from the ADR, however deep the include.
            let from_adr = beside(adr, target).filter(|_| directive.may_start_at_adr);
            found.extend(read([path].into_iter().chain(from_adr).collect()));
        } else {
            why = unread::OUTSIDE;
        }
    }
    if found.len() > 1 {
        found.remove(from);
    }
    if found.is_empty() { Err(why) } else { Ok(found) }
}

/// The path from a folder that only the site's settings name. `None` if it starts at the including file.
fn below_a_root(target: &str, is_rooted: bool) -> Option<String> {
    if let Some((coordinates, path)) = target.split_once('$') {
        // Antora's `component:module:partial$file`.
        let mut coordinates = coordinates.rsplit(':');
        let family = coordinates.next()?;
        let module = coordinates.next().filter(|it| !it.is_empty()).map(|it| format!("{it}/"));
        return Some(format!("{}{family}s/{path}", module.unwrap_or_default()));
    }
    let after_variable = target.rsplit_once('}').map(|(_, tail)| tail);
    let tail =
        after_variable.or_else(|| ["@site/", "@/"].iter().find_map(|alias| target.strip_prefix(alias)));
    Some(tail.or(is_rooted.then_some(target))?.trim_start_matches('/').to_owned())
}

fn under_each_ancestor(file: &str, tail: &str) -> Vec<String> {
    let folders = file.match_indices('/').map(|(at, _)| &file[..=at]).chain([""]);
    let paths = folders.flat_map(|folder| SITE_FOLDERS.map(|site| format!("{folder}{site}{tail}")));
    paths.filter_map(|path| inside_root(&path)).collect()
}

fn nearest_ending_in(tail: &str, adr: &str, files: &dyn Files) -> Vec<String> {
    let ending = format!("/{}", tail.trim_start_matches("./"));
    let nearness = |path: &str| path.split('/').zip(adr.split('/')).take_while(|(a, b)| a == b).count();
    let alike: Vec<_> = files.paths().filter(|path| path.ends_with(&ending)).collect();
    let nearest = alike.iter().map(|path| nearness(path)).max();
    alike.into_iter().filter(|path| Some(nearness(path)) == nearest).map(str::to_owned).collect()
}
