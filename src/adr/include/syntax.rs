//! How each documentation tool writes an include, and where it leaves one alone.

use std::ops::Range;
use std::sync::{LazyLock, OnceLock};

use aho_corasick::{AhoCorasick, MatchKind};
use regex::{Captures, Regex};

use super::Files;
use super::part::Part;
use crate::adr::{Document, Format};
use crate::base::Digest;

#[derive(Debug, Default)]
pub struct Directive {
    /// Its first line, as written.
    pub line: String,
    pub target: String,
    pub part: Part,
    /// The path may start at any folder that a site's settings name.
    pub is_rooted: bool,
    pub may_start_at_adr: bool,
    /// The file is shown as code, so includes in it stay as they are.
    pub is_literal: bool,
    pub is_in_code: bool,
    /// It is no fault if it leads nowhere.
    pub is_optional: bool,
    start: usize,
}

struct Syntax {
    format: Format,
    /// Every match holds this, which spares most ADRs the pattern.
    cue: &'static str,
    pattern: &'static str,
    read: fn(&Captures) -> Vec<Directive>,
    /// A tool that replaces text before parsing it does so in code samples too. These paths show that it is in use.
    sites: &'static [&'static str],
}

const MKDOCS: &[&str] = &["mkdocs.y", "zensical.toml"];
const VITEPRESS: &[&str] = &[".vitepress/", ".vuepress/"];

const fn markdown(
    cue: &'static str,
    pattern: &'static str,
    read: fn(&Captures) -> Vec<Directive>,
    sites: &'static [&'static str],
) -> Syntax {
    Syntax { format: Format::Markdown, cue, pattern, read, sites }
}

const SYNTAXES: [Syntax; 15] = [
    Syntax {
        format: Format::AsciiDoc,
        cue: "include::",
        pattern: r"(?m)^(?:ifn?def::[^\[\n]*\[)?(include::([^\s\[][^\[\n]*)\[(.*)\])[ \t]*$",
        read: asciidoc,
        sites: &[],
    },
    Syntax {
        format: Format::Rst,
        cue: "::",
        pattern: r"(?m)^[ \t*+-]*(\.\. +(?i:(literal|md)?include) ?::(?: +|[ \t]*\n[ \t]+)([^<\s].*)((?:\n[ \t]+:.*)*))",
        read: sphinx,
        sites: &[],
    },
    Syntax {
        format: Format::Rst,
        cue: ":file:",
        pattern: r"(?m)^[ \t]*(\.\. +(?:csv-table|raw)::.*(?:\n[ \t]+:.*)*?\n[ \t]+:file: +(.+))",
        read: |found| vec![Directive { is_literal: true, ..sphinx_path(group(found, 2)) }],
        sites: &[],
    },
    // MyST.
    markdown(
        "include}",
        r"(?m)^[ \t>*+-]*((?:`{3,}|~{3,}|:{3,}) *\{(literal)?include\} +(.+)((?:\n[ \t>]*(?:---|:?[a-z-]+:.*))*))",
        sphinx,
        &[],
    ),
    markdown(
        "8<-",
        r#"(?m)^[ \t>]*(-+8<-+[ \t]+["'](.+)["'])[ \t]*$"#,
        |it| vec![snippet(group(it, 2))],
        MKDOCS,
    ),
    markdown("8<-", r"(?m)^[ \t>]*(-+8<-+[ \t]*\n((?s).*?))^[ \t>]*-+8<-+[ \t]*$", snippet_block, MKDOCS),
    // The include-markdown plugin of MkDocs, and Jekyll.
    markdown(
        "{%",
        r#"(\{%-?\s*include(_relative|-markdown)?\s+(?:"([^"\n]+)"|'([^'\n]+)'|([^\s%{]+))([^%]*)%\})"#,
        liquid,
        &["mkdocs.y", "_config.y"],
    ),
    // The markdown-include extension.
    markdown(
        "{!",
        r"(\{!\s*([^\s!{}]+\.[[:word:]]+)\s*!(?:lines=[^}]*)?\})",
        |it| vec![rooted(group(it, 2))],
        MKDOCS,
    ),
    markdown(
        "{{",
        r"(?:^|[^\\])(\{\{\s*#(include|rustdoc_include|playground)\s+([^\s:}]+):?([^\s}]*)[^}]*\}\})",
        mdbook,
        &["book.toml"],
    ),
    // Quarto and Hugo.
    markdown(
        "{{",
        r#"(?:^|[^{])(\{\{[<%]\s*(?:include|readfile|readFile)\s+(?:[^}]*?(?:file|path)=)?["']?([^\s"'}]+?)(?:["'\s][^}]*)?[>%]\}\})"#,
        shortcode,
        &["_quarto.y", "hugo.", "layouts/shortcodes/", "layouts/_shortcodes/"],
    ),
    markdown(
        "@include",
        r"(<!--\s*@include:\s*([^#{\n]+?)(?:#([^\s{]+?))?(?:\{(.*?)\})?\s*-->)",
        vitepress,
        VITEPRESS,
    ),
    markdown(
        "<<< ",
        r"(?m)^[ \t]*(<<< +([@.][^\s#{\[]+)(?:#([[:word:]-]+))?)",
        |found| vitepress(found).into_iter().map(|it| Directive { is_literal: true, ..it }).collect(),
        &[],
    ),
    // MDX.
    markdown(
        "import ",
        r#"(?m)^(import [^;'"]*?\sfrom\s+['"](?:!*raw-loader!)?([^'"\n]+\.mdx?)['"])"#,
        |found| vec![Directive { is_rooted: !group(found, 2).starts_with('.'), ..relative(group(found, 2)) }],
        &[],
    ),
    // DocFX.
    markdown(
        "[!",
        r"(\[!(?:INCLUDE|include) *\[[^\]\n]*\]\(([^)\s]+)\)\])",
        |it| vec![relative(group(it, 2))],
        &[],
    ),
    // GitLab.
    markdown(
        "::include{",
        r#"(?m)^(::include\{file="?([^"}\n]+)"?\})"#,
        |it| vec![relative(group(it, 2))],
        &[],
    ),
];

/// Changes when another include would be found.
pub fn syntax_version() -> Digest {
    Digest::of(String::from_iter(SYNTAXES.iter().map(|it| it.pattern).chain([env!("CARGO_PKG_VERSION")])))
}

/// Everything that looks like an include.
pub fn written(text: &str) -> impl Iterator<Item = Directive> {
    matches(text).map(|(_, directive)| directive)
}

/// The includes in `text` that a tool for the format of `record` would replace, in order.
pub fn expanded(adr: &str, text: &str, files: &dyn Files) -> Vec<Directive> {
    let found: Vec<_> = matches(text).collect();
    if found.is_empty() {
        return Vec::new();
    }
    let doc = Document::parse_own(adr, text);
    let mut live: Vec<_> =
        found.into_iter().filter_map(|(syntax, it)| syntax.in_place(it, &doc, files)).collect();
    live.sort_by_key(|directive| directive.start);
    live
}

/// A pattern's first group is the include itself.
fn matches(text: &str) -> impl Iterator<Item = (&'static Syntax, Directive)> {
    static PATTERNS: [OnceLock<Option<Regex>>; SYNTAXES.len()] = [const { OnceLock::new() }; SYNTAXES.len()];
    static CUES: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder()
            .match_kind(MatchKind::LeftmostFirst)
            .build(SYNTAXES.iter().map(|it| it.cue))
            .ok()
    });
    let has_any = CUES.as_ref().is_none_or(|cues| cues.find(text).is_some());
    let cued = SYNTAXES.iter().zip(&PATTERNS).filter(move |(syntax, _)| has_any && text.contains(syntax.cue));
    cued.flat_map(move |(syntax, pattern)| {
        let pattern = pattern.get_or_init(|| Regex::new(syntax.pattern).ok());
        pattern.iter().flat_map(move |pattern| pattern.captures_iter(text)).flat_map(move |found| {
            let start = found.get(1).map_or(0, |it| it.start());
            let first_line = group(&found, 1).lines().next().unwrap_or_default().trim();
            (syntax.read)(&found).into_iter().map(move |it| {
                let line = if it.line.is_empty() { first_line.to_owned() } else { it.line };
                (syntax, Directive { line, start, ..it })
            })
        })
    })
}

impl Syntax {
    /// `None` where the tool would leave the include as it is written.
    fn in_place(&self, directive: Directive, doc: &Document, files: &dyn Files) -> Option<Directive> {
        let at = directive.start;
        let code = doc.verbatim.iter().chain(doc.code_spans.iter().map(|it| &it.span));
        // Some includes are themselves a fence, a comment or a block of code.
        let is_own = |span: &Range<usize>| {
            doc.text[span.start..at].trim_start_matches([' ', '\t']).is_empty()
                && directive.line.starts_with(['`', '~', '<', '.'])
        };
        let around = code.filter(|span| span.contains(&at)).find(|span| !is_own(span));
        let opening = around.and_then(|span| doc.text[span.clone()].lines().next());
        let myst = opening.and_then(|line| line.trim_start_matches(['`', '~', ' ']).strip_prefix('{'));
        let is_embedded_rst = self.format == Format::Rst && myst.is_some_and(|it| it.starts_with("eval-rst"));
        if ![self.format, Format::Plain].contains(&doc.format) && !is_embedded_rst {
            return None;
        }
        let before = &doc.text[..at];
        if directive.line.starts_with("{%") && before.rfind("% raw") > before.rfind("% endraw") {
            return None;
        }
        let is_in_myst_prose = self.cue == "include}" && myst.is_some_and(|it| !it.starts_with("code"));
        match opening {
            Some(opening) if self.format == Format::AsciiDoc => {
                (!opening.starts_with("//")).then_some(Directive { is_in_code: true, ..directive })
            }
            Some(_) if !is_embedded_rst && !is_in_myst_prose => {
                let is_site = |path: &str| self.sites.iter().any(|site| path.contains(site));
                (!self.sites.is_empty() && files.paths().any(is_site)).then_some(Directive {
                    is_in_code: true,
                    is_optional: true,
                    ..directive
                })
            }
            _ => Some(directive),
        }
    }
}

fn group<'a>(found: &Captures<'a>, index: usize) -> &'a str {
    found.get(index).map_or("", |group| group.as_str())
}

fn relative(target: &str) -> Directive {
    let target = target.trim();
    let rooted = target.strip_prefix("~/");
    Directive { target: rooted.unwrap_or(target).into(), is_rooted: rooted.is_some(), ..Directive::default() }
}

fn rooted(target: &str) -> Directive {
    Directive { is_rooted: true, ..relative(target) }
}

/// The value of `name=value` or `name="value"`.
fn argument<'a>(arguments: &'a str, name: &str) -> Option<&'a str> {
    let starts_word = |at: &usize| !arguments[..*at].ends_with(|c: char| c.is_alphanumeric() || c == '-');
    let at = arguments.match_indices(&format!("{name}=")).map(|(at, _)| at).find(starts_word)?;
    let value = &arguments[at + name.len() + 1..];
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        _ => value.split([',', ']']).next(),
    }
}

fn asciidoc(found: &Captures) -> Vec<Directive> {
    let arguments = group(found, 3);
    let tags = argument(arguments, "tag").or_else(|| argument(arguments, "tags"));
    let part = match (argument(arguments, "lines"), tags) {
        (Some(lines), _) => Part::lines(lines.replace("..-1", "..").split([',', ';']), ".."),
        // A wildcard or a negation names no region, and so gives the whole file.
        (None, Some(tags)) => {
            Part::named(tags.split([',', ';']), r"\btag::NAME\[\](\s|$)", r"\bend::NAME\[\](\s|$)")
        }
        (None, None) => Part::Whole,
    };
    vec![Directive { part, is_optional: arguments.contains("optional"), ..relative(group(found, 2)) }]
}

fn sphinx_path(target: &str) -> Directive {
    Directive { is_rooted: target.starts_with('/'), may_start_at_adr: true, ..relative(target) }
}

fn sphinx(found: &Captures) -> Vec<Directive> {
    let options = group(found, 4)
        .lines()
        .filter_map(|line| line.trim_start_matches([' ', '\t', '>', ':']).split_once(':'));
    let options: Vec<_> =
        options.map(|(name, value)| (name, value.trim().trim_matches(['"', '\'']))).collect();
    let option =
        |names: &[&str]| options.iter().find(|(name, _)| names.contains(name)).map(|(_, value)| *value);
    let (start, end) = (option(&["start-after", "start-at"]), option(&["end-before", "end-at"]));
    let (first, last) = (option(&["start-line"]), option(&["end-line"]));
    // Where one option counts from another, the whole file is taken.
    let part = match (option(&["lines"]), start.or(end), first.or(last), option(&["pyobject"])) {
        (Some(lines), None, None, None) => Part::lines(lines.split(','), "-"),
        (None, Some(_), None, None) => Part::between(start, end),
        (None, None, Some(_), None) => {
            Part::lines([format!("{}:{}", first.unwrap_or_default(), last.unwrap_or_default()).as_str()], ":")
        }
        _ => Part::Whole,
    };
    let is_literal = group(found, 2) == "literal" || option(&["literal", "code"]).is_some();
    vec![Directive { part, is_literal, ..sphinx_path(group(found, 3)) }]
}

fn snippet(written: &str) -> Directive {
    let (path, part) = written.split_once(':').filter(|_| !written.contains("://")).unwrap_or((written, ""));
    let part = if part.starts_with(char::is_alphabetic) {
        Part::named(
            [part],
            r"8<-+\s+\[\s*start\s*:\s*NAME\s*\]",
            r"(^|[^;-])-+8<-+\s+\[\s*end\s*:\s*NAME\s*\]",
        )
    } else {
        // A lone number is where to start.
        let ranges: Vec<_> =
            part.split(',').map(|it| if it.contains(':') { it.into() } else { format!("{it}:") }).collect();
        Part::lines(ranges.iter().map(String::as_str), ":")
    };
    Directive { part, is_optional: path.starts_with(';'), ..rooted(path) }
}

fn snippet_block(found: &Captures) -> Vec<Directive> {
    let lines = group(found, 2).lines().map(|line| line.trim_start_matches([' ', '\t', '>']).trim_end());
    // A line of scissors may be only a divider, with prose below it.
    let paths = lines.filter(|line| !line.is_empty()).map(|line| (line, snippet(line)));
    paths
        .map(|(line, it)| Directive {
            line: line.into(),
            is_optional: it.is_optional || line.contains(' '),
            ..it
        })
        .collect()
}

fn liquid(found: &Captures) -> Vec<Directive> {
    let target = [3, 4, 5].map(|index| group(found, index)).concat();
    let directive = match group(found, 2) {
        "_relative" => Directive { may_start_at_adr: true, ..relative(&target) },
        // A piece of the site's layout, or of an application's templates.
        "" if [".html", ".liquid", ".j2", ".jinja", ".njk"].iter().any(|it| target.ends_with(it)) => {
            return Vec::new();
        }
        _ => {
            let part = Part::between(argument(group(found, 6), "start"), argument(group(found, 6), "end"));
            Directive { part, is_rooted: !target.starts_with('.'), ..relative(&target) }
        }
    };
    vec![directive]
}

fn mdbook(found: &Captures) -> Vec<Directive> {
    let part = match group(found, 4) {
        _ if group(found, 2) != "include" => Part::Whole,
        anchor if anchor.starts_with(|c: char| c.is_alphabetic() || c == '_') => {
            Part::named([anchor], r"ANCHOR:\s*NAME([^\w-]|$)", r"ANCHOR_END:\s*NAME([^\w-]|$)")
        }
        range => Part::lines([range], ":"),
    };
    vec![Directive { part, ..relative(group(found, 3)) }]
}

/// Hugo names a page without its extension.
fn shortcode(found: &Captures) -> Vec<Directive> {
    let target = group(found, 2);
    let extension = if target.rsplit('/').next().is_some_and(|name| name.contains('.')) { "" } else { ".md" };
    let is_rooted = !target.starts_with('.');
    vec![Directive { is_rooted, may_start_at_adr: true, ..relative(&[target, extension].concat()) }]
}

fn vitepress(found: &Captures) -> Vec<Directive> {
    let part = match (group(found, 3), group(found, 4)) {
        ("", range) => Part::lines([range], ","),
        (region, _) => Part::named([region], r"#region\s+NAME([^\w-]|$)", r"#endregion\s+NAME([^\w-]|$)"),
    };
    vec![Directive { part, ..relative(group(found, 2)) }]
}
