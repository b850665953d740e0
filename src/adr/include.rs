//! The text that an ADR includes from other files, which is part of what is reviewed.

mod definitions;
mod files;
mod locate;
mod part;
mod syntax;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

pub use self::files::{Files, Revision, regular_file};
use self::locate::Attributes;
pub use self::locate::{ANY_NAME, name_of};
use self::syntax::Directive;
pub use self::syntax::syntax_version;
use super::{Document, name};
use crate::base::source::MAX_BYTES;
use crate::base::{Digest, Source, Unreadable, appendix, secrets};

/// Limit: Includes in one ADR. The rest is not read, with a finding, as is included text beyond the size of an ADR's
/// file.
const MAX_INCLUDES: usize = 200;

/// Why an include gives no text. These words are part of an ADR's digest, so they never change.
pub mod unread {
    pub const URL: &str = "it is a URL";
    pub const OUTSIDE: &str = "it is outside the repository";
    pub const MISSING: &str = "it is missing, ignored by git or a link";
    pub const CYCLE: &str = "it includes itself";
    pub const CREDENTIALS: &str = "it is a store of credentials";
    pub const TOO_LARGE: &str = "it is too large";
    pub const NOT_TEXT: &str = "it is not UTF-8 text";
    pub const CONFLICT: &str = "it holds a merge conflict";
}

impl Source {
    pub fn document(&self, path: &str) -> Document {
        Document { included: self.included_paths().into(), ..Document::parse(path, self.text()) }
    }

    /// The subject of a review: the ADR at `path`, followed by what it includes from `files`.
    pub fn with_includes(self, path: &str, files: &dyn Files) -> Self {
        let mut walk = Walk { adr: path, files, found: Found::default() };
        walk.follow(path, self.own_text());
        let Found { entries, paths, .. } = walk.found;
        let uses: Vec<_> = entries.iter().map(|it| it.text.as_str()).chain([self.own_text()]).collect();
        let entries = entries.iter().map(|it| {
            let used = it.is_prose.then(|| definitions::in_use(&it.text, &uses)).flatten();
            appendix::entry(&it.directive, it.unread, used.as_ref().unwrap_or(&it.text))
        });
        let entries = String::from_iter(entries);
        self.followed_by(entries, paths.into_iter().collect())
    }
}

/// The [name](name_of) of every file that `text` could include, in any syntax.
pub fn names_in(text: &str) -> BTreeSet<String> {
    syntax::written(text).map(|directive| name_of(&directive.target).to_owned()).collect()
}

struct Walk<'a> {
    adr: &'a str,
    files: &'a dyn Files,
    found: Found,
}

#[derive(Default)]
struct Found {
    entries: Vec<Included>,
    paths: BTreeSet<String>,
    attributes: Attributes,
    /// The files being read, each with the text taken from it.
    open: Vec<(String, String)>,
    bytes: usize,
}

struct Included {
    directive: String,
    unread: Option<&'static str>,
    text: String,
    is_prose: bool,
}

impl Walk<'_> {
    fn follow(&mut self, path: &str, text: &str) {
        let directives = syntax::expanded(self.adr, text, self.files);
        if directives.is_empty() && self.found.open.is_empty() {
            return;
        }
        self.found.attributes.learn(text);
        self.found.open.push((path.to_owned(), text.to_owned()));
        for mut directive in directives {
            if self.found.entries.len() >= MAX_INCLUDES {
                // Whatever is left stays unread, and one entry says so.
                if self.found.entries.len() == MAX_INCLUDES {
                    self.add(&directive, Some(unread::TOO_LARGE), "");
                }
                break;
            }
            // In source code, an include that leads nowhere is only something that looks like one.
            directive.is_optional |= name::format(path).is_none() && path != self.adr;
            self.include(path, &directive);
        }
        self.found.open.pop();
    }

    fn include(&mut self, from: &str, directive: &Directive) {
        self.found.paths.extend(locate::beside(from, &directive.target));
        match locate::find(directive, from, self.adr, &self.found.attributes, self.files) {
            Err(_) if directive.is_optional => {}
            Err(why) => self.add(directive, Some(why), ""),
            Ok(files) => files.into_iter().for_each(|(path, bytes)| self.take(directive, &path, bytes)),
        }
    }

    fn take(&mut self, directive: &Directive, path: &str, bytes: Vec<u8>) {
        self.found.paths.insert(path.to_owned());
        // Nobody can be shown such a file, but a waiver must still lapse when it changes.
        let digest = format!("SHA-256 {}", Digest::of(&bytes));
        let source = match Source::decode(bytes) {
            Ok(source) if path != self.adr && secrets::is_store(path, source.text()) => {
                return self.add(directive, Some(unread::CREDENTIALS), "");
            }
            Ok(source) => source,
            Err(Unreadable::TooLarge) => return self.add(directive, Some(unread::TOO_LARGE), &digest),
            Err(Unreadable::Conflict) => return self.add(directive, Some(unread::CONFLICT), &digest),
            Err(_) => return self.add(directive, Some(unread::NOT_TEXT), &digest),
        };
        let text = directive.part.of(source.text());
        if self.found.open.iter().any(|(open, taken)| open == path && *taken == text) {
            self.add(directive, Some(unread::CYCLE), "");
        } else if path == self.adr {
            // A part of the ADR itself is in the subject already.
        } else if (self.found.bytes + text.len()) as u64 > MAX_BYTES {
            self.add(directive, Some(unread::TOO_LARGE), &digest);
        } else {
            self.add(directive, None, &text);
            if !directive.is_literal {
                self.follow(path, &text);
            }
        }
    }

    fn add(&mut self, directive: &Directive, unread: Option<&'static str>, text: &str) {
        self.found.bytes += text.len();
        let is_prose = !directive.is_literal && !directive.is_in_code;
        self.found.entries.push(Included {
            directive: directive.line.clone(),
            unread,
            text: text.into(),
            is_prose,
        });
    }
}
