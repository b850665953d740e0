//! The files that an ADR cites, with the line and the symbol that it places in them.

use std::collections::HashSet;
use std::ops::Range;

use super::{Claim, Cue, Prose};
use crate::adr::rules::context::Target;
use crate::base::file_name;

/// Without a folder, only these endings tell a file's name from a host, a product or a member access.
const ENDINGS: &str = "adoc bash c cc cfg conf cpp cs csproj css csv dart ex exs go gradle graphql \
    groovy h hcl hpp hs html ini java js json jsx kt kts lua md mdx mjs php proto properties ps1 psm1 py \
    rb rs rst scala scss sh sql svelte swift tf toml ts tsx txt vue xml yaml yml";

static PATH: Cue = Cue::new(
    r"^(?<path>(\./)?[\w.@][\w.@+/-]*?)(::?(?<symbol>[A-Za-z_][\w.:]*)(\(\))?|(:|#L)(?<line>\d+)(:\d+|\
    [-–,]L?(?<last>\d+))*)?$",
);
static BARE_PATH: Cue = Cue::new(r"(?:^|[\s(*])([\w.][\w.-]*(?:/[\w.-]+)+\.\w+(?::\d+(?:-\d+)?)?)");
static STAND_IN: Cue = Cue::new(r"(?i)\b(path/to|foo|bar|baz|xxx+|nnn+|yyyy|your|my|example|some)\b|\.\.\.");
static LINE: Cue = Cue::new(r"lines? \d");
static LINE_AFTER: Cue = Cue::new(r"^[\s,(\]]*(at |on )?lines? (\d+ ?(-|–|to) ?)?(?<line>\d+)\b");
static LINE_BEFORE: Cue = Cue::new(r"\blines? (\d+ ?(-|–|to) ?)?(?<line>\d+) (of|in) \[?$");
/// What stands between a symbol and the file that it is said to be in.
static SYMBOL_IN: Cue = Cue::new(
    r"^( (function|method|class|helper|constant|struct|type|trait|interface|decorator|macro|variable|\
    routine))?,? \(?((which|that) )?(is )?(already )?((exists|lives|defined|declared|implemented|found|\
    provided) )?(in|from|of|by) \[?$",
);
static DEFINES: Cue = Cue::new(
    r"^[\]\s]*('s|((already|currently|today) )?(defines|declares|exports|provides|exposes|offers|implements))\
    ( (the|a|an))?( (function|method|class|helper))? $",
);
/// The two halves of "the `fetch` function that `quotes.py` provides".
static THAT: Cue = Cue::new(r"^( \w+)?,? (that|which) \[?$");
static PROVIDES: Cue = Cue::new(
    r"^[\]\s]*((already|currently|now) )?(defines|declares|exports|provides|exposes|offers|implements|contains|\
    holds|has (today|already|now))\b",
);
/// Outside inline code, a call's brackets or the word after it show that a name is a symbol.
static BARE_SYMBOL: Cue = Cue::new(
    r"\b([A-Za-z_]\w*(?:(?:\.|::)\w+)*\(\))|\b(\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z])\w*) (?:function|method|class)\b",
);
static IDENTIFIER: Cue = Cue::new(r"^[A-Za-z_]\w*((\.|::|#)[A-Za-z_]\w*)*(\([^()]*\))?$");

#[derive(Debug)]
pub struct Citation {
    pub span: Range<usize>,
    sentence: Range<usize>,
    /// As written in the text, or a link's destination from the repository's root.
    pub path: String,
    pub is_link: bool,
    /// The last line cited.
    pub line: Option<usize>,
    pub symbol: Option<(String, Range<usize>)>,
    pub claim: Claim,
}

impl Citation {
    /// Alone, a name such as `config.toml` is as likely a file that the program reads or writes where it runs.
    pub fn may_be_data(&self) -> bool {
        static DATA: Cue = Cue::new(r"^[^/]*\.(cfg|conf|csv|ini|json|properties|toml|txt|xml|ya?ml)$");
        DATA.is_in(&self.path)
    }
}

/// In the order of the text.
pub fn of(adr: &Prose) -> Vec<Citation> {
    let doc = adr.doc;
    let bare = bare_paths(&adr.prose).map(|span| (adr.text(&span), span));
    let written = doc.code_spans.iter().map(|code| (code.value.as_str(), code.span.clone())).chain(bare);
    let mut citations: Vec<_> = written
        .filter(|(_, span)| adr.link_at(span).is_none())
        .filter_map(|(text, span)| in_text(adr, text.trim(), span))
        .collect();
    // Most links lead to other documents, and place nothing in them.
    let may_place = !citations.is_empty() || LINE.is_in(&adr.prose);
    for link in doc.links.iter().filter(|link| may_place || !link.target.ends_with(".md")) {
        if let Some(Target { path: Some(path), fragment, .. }) = Target::of(doc, &link.target) {
            let line = fragment.and_then(|fragment| fragment.rsplit_once('L')?.1.parse().ok());
            let (span, sentence) = (link.span.clone(), adr.sentence_around(&link.span));
            citations.push(Citation {
                span,
                sentence,
                path,
                is_link: true,
                line,
                symbol: None,
                claim: Claim::Unclear,
            });
        }
    }
    citations.sort_by_key(|citation| citation.span.start);
    citations.iter_mut().for_each(|citation| read_line_and_symbol(adr, citation));

    // A plain link is left to the rule on links, unless what is said of it bears on another citation.
    let name = |citation: &Citation| file_name(&citation.path).to_owned();
    let is_plain_link = |c: &&Citation| c.is_link && c.line.is_none() && c.symbol.is_none();
    let cited: HashSet<_> = citations.iter().filter(|c| !is_plain_link(c)).map(name).collect();
    citations.retain(|citation| cited.contains(file_name(&citation.path)));
    for citation in &mut citations {
        citation.claim = Claim::about(adr, &citation.span, &citation.sentence);
    }

    // A file that the ADR proposes in one place may be spoken of as a fact in the others.
    let proposed: HashSet<_> = citations.iter().filter(|c| c.claim == Claim::Proposed).map(name).collect();
    for citation in citations.iter_mut().filter(|citation| citation.claim != Claim::Stated) {
        if !proposed.is_empty() && proposed.contains(&name(citation)) {
            citation.claim = Claim::Proposed;
        }
    }
    citations
}

/// The paths outside inline code. Only the words with a slash in them are searched.
fn bare_paths(prose: &str) -> impl Iterator<Item = Range<usize>> {
    const SPACES: [char; 3] = [' ', '\t', '\n'];
    let mut from = 0;
    let words = std::iter::from_fn(move || {
        let slash = from + memchr::memchr(b'/', prose.as_bytes().get(from..)?)?;
        let start = prose.get(..slash)?.trim_end_matches(|c| !SPACES.contains(&c)).len();
        from = prose.get(slash..)?.find(SPACES).map_or(prose.len(), |at| slash + at);
        Some((start, prose.get(start..from)?))
    });
    words.filter(|(_, word)| word.contains('.')).flat_map(|(start, word)| {
        let paths = BARE_PATH.regex().captures_iter(word).filter_map(|found| found.get(1));
        paths.map(move |path| start + path.start()..start + path.end())
    })
}

fn in_text(adr: &Prose, text: &str, span: Range<usize>) -> Option<Citation> {
    let found = PATH.regex().captures(Some(text).filter(|text| text.contains(['.', '/']))?)?;
    let path = found.name("path")?.as_str().trim_start_matches("./");
    let is_folder = path.ends_with('/');
    if !(is_folder || has_known_ending(path)) || STAND_IN.is_in(path) || path.starts_with('@') {
        return None;
    }
    Some(Citation {
        path: path.trim_end_matches('/').to_owned(),
        is_link: false,
        line: found.name("last").or(found.name("line")).and_then(|line| line.as_str().parse().ok()),
        symbol: found.name("symbol").and_then(|symbol| Some((is_identifier(symbol.as_str())?, span.clone()))),
        claim: Claim::Unclear,
        sentence: adr.sentence_around(&span),
        span,
    })
}

fn has_known_ending(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(stem, ending)| {
        !stem.is_empty() && !stem.ends_with('/') && ENDINGS.split(' ').any(|known| known == ending)
    })
}

/// The last name in something like `Client.fetch()`, if that is what the code is.
pub fn is_identifier(code: &str) -> Option<String> {
    let name = code.split('(').next()?.rsplit(['.', ':', '#']).next()?;
    (IDENTIFIER.is_in(code) && !has_known_ending(code) && name.len() > 2).then(|| name.to_owned())
}

/// The inline code and the bare symbols within a span, in the order of the text.
pub fn names_in<'a>(adr: &Prose<'a>, within: &Range<usize>) -> Vec<(&'a str, Range<usize>)> {
    let code = &adr.doc.code_spans;
    let code = code.iter().skip(code.partition_point(|code| code.span.start < within.start));
    let code = code.take_while(|code| code.span.end <= within.end);
    let mut names: Vec<_> = code.map(|code| (code.value.as_str(), code.span.clone())).collect();
    if ["()", "function", "method", "class"].iter().any(|sign| adr.said(within).contains(sign)) {
        let bare =
            BARE_SYMBOL.regex().captures_iter(adr.text(within)).filter_map(|it| it.get(1).or(it.get(2)));
        let bare = bare.map(|it| (it.as_str(), within.start + it.start()..within.start + it.end()));
        names.extend(bare.filter(|(name, span)| adr.said(span).eq_ignore_ascii_case(name)));
        names.sort_by_key(|(_, span)| span.start);
    }
    names
}

fn read_line_and_symbol(adr: &Prose, citation: &mut Citation) {
    let (span, sentence) = (citation.span.clone(), citation.sentence.clone());
    let line_in = |cue: &Cue, part: Range<usize>| {
        let said = Some(adr.said(&part)).filter(|said| said.contains("line"))?;
        cue.regex().captures(said)
    };
    let line = line_in(&LINE_AFTER, span.end..sentence.end);
    let line = line.or_else(|| line_in(&LINE_BEFORE, sentence.start..span.start));
    citation.line = citation.line.or_else(|| line?.name("line")?.as_str().parse().ok());

    let names = names_in(adr, &sentence);
    let before = names.iter().rfind(|(_, name)| name.end <= span.start).filter(|(_, name)| {
        let between = adr.said(&(name.end..span.start));
        SYMBOL_IN.is_in(between)
            || (THAT.is_in(between) && PROVIDES.is_in(adr.said(&(span.end..sentence.end))))
    });
    let after = names.iter().find(|(_, name)| name.start >= span.end);
    let after = after.filter(|(_, name)| DEFINES.is_in(adr.said(&(span.end..name.start))));
    let beside = before.or(after).and_then(|(name, span)| Some((is_identifier(name)?, span.clone())));
    citation.symbol = citation.symbol.take().or(beside);
}
