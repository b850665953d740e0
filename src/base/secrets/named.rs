//! Credentials known by the name that they are given, in configuration, code or prose.

use std::ops::Range;

use super::scan::{Candidate, REACH, after, before, past, run, skip};
use super::value::{self, Evidence};
use super::{Secret, tables};

const STEMS: &str = "pass,pwd,_pw,secret,token,key,credential,login,logon,auth,identified by,sig=";
const TRANSLATED_PASSWORD: &str =
    "kennwort,mot de passe,contraseña,senha,wachtwoord,hasło,пароль,Пароль,パスワード,密码,密碼,비밀번호";

/// Words that make a key a credential rather than an index.
const KEY_KINDS: &str = "access account admin api app auth client encryption hmac license licence master private secret service \
    shared signing subscription";
/// Words that make a token something other than a credential.
const OTHER_TOKENS: &str = "cancellation continuation design idempotency next page pagination resume sync";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Noun {
    Password,
    /// A user's name and password together.
    Login,
    Other(&'static str),
}

impl Noun {
    pub fn evidence(self) -> Evidence {
        if self == Self::Password { Evidence::Password } else { Evidence::Opaque }
    }

    pub fn secret(self, span: Range<usize>) -> Secret {
        Secret { span, kind: if let Self::Other(kind) = self { kind } else { "password" } }
    }
}

pub fn anchors() -> impl Iterator<Item = &'static str> {
    STEMS.split(',').chain(TRANSLATED_PASSWORD.split(','))
}

pub fn read(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let end = anchor.end + run(after(text, anchor.end, 16), |c| c.is_ascii_alphabetic());
    if text[anchor.clone()].ends_with('=') {
        let is_signed_url = text[..anchor.start].ends_with(['?', '&']);
        let signature = Candidate::at(text, anchor.end).filter(|_| is_signed_url);
        found.extend(
            signature
                .and_then(|it| it.judge(text, Evidence::Opaque))
                .map(|it| Noun::Other("URL signature").secret(it)),
        );
        return;
    }
    let Some(noun) = noun(text, anchor.start, end) else { return };
    let head = before(text, anchor.start, 64);
    let start = anchor.start - head.len() + head.trim_end_matches(is_name_character).len();
    let end = past_suffix(text, end);
    if text[end..].starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_' || c == '-') {
        return;
    }
    let name = start..end;
    tables::read(text, &name, noun, found);
    let span = if noun == Noun::Login {
        login(text, end)
    } else {
        assigned(text, &name, noun).or_else(|| stated(text, end, noun)).or_else(|| stated_first(text, start))
    };
    found.extend(span.map(|span| noun.secret(span)));
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_' || c == '-'
}

fn noun(text: &str, start: usize, end: usize) -> Option<Noun> {
    let previous = || value::words(before(text, start, 24)).last().unwrap_or_default().to_ascii_lowercase();
    let is_joined = text[..start].ends_with(['_', '-', '.']);
    match text[start..end].to_ascii_lowercase().as_str() {
        "password" | "passwd" | "passphrase" | "passcode" | "passwort" | "pwd" | "_pw" | "identified by" => {
            Some(Noun::Password)
        }
        "pass" if is_joined || previous() == "require" => Some(Noun::Password),
        "pass"
            if text[end..].starts_with([':', '='])
                && !before(text, start, 8).trim_end_matches(' ').ends_with(char::is_alphabetic) =>
        {
            Some(Noun::Other("password"))
        }
        "secret" => Some(Noun::Other("secret")),
        // A badge's token is made to be published.
        "token" if text[..start].ends_with(".svg?") => None,
        "token" => (!OTHER_TOKENS.split(' ').any(|kind| kind == previous())).then_some(Noun::Other("token")),
        "key" => {
            let previous = previous();
            let is_variable = is_joined && &text[start..end] == "KEY" && !text[..start].ends_with("PUBLIC_");
            let is_credential = KEY_KINDS.split(' ').any(|kind| previous == kind);
            (is_credential || (is_variable && text[end..].starts_with('='))).then_some(Noun::Other("key"))
        }
        "credential" | "credentials" | "login" | "logon" | "auth" => Some(Noun::Login),
        "authorization" if text[end..].starts_with([':', '"']) => Some(Noun::Other("token")),
        word => TRANSLATED_PASSWORD.split(',').any(|known| known == word).then_some(Noun::Password),
    }
}

/// Past an ending that leaves the name a credential's, as `_PROD` does and `_FILE` does not.
fn past_suffix(text: &str, end: usize) -> usize {
    let suffixes = ["_production", "_prod", "_staging", "_live", "_value", "_base", "_1", "_2"];
    suffixes.iter().find_map(|suffix| past(text, end, suffix)).unwrap_or(end)
}

/// `NAME=v`, `"name": "v"`, `**Name:** v`, `<name>v<`, `--name v`, `name 'v'`, `name("v")`.
fn assigned(text: &str, name: &Range<usize>, noun: Noun) -> Option<Range<usize>> {
    let written = &text[name.clone()];
    let closed = skip(text, name.end, "\\\"'`*]");
    let gap = skip(text, closed, " \t");
    let operator = [":=", "=>", "==", "=", ":", "：", "は", "是", "为"]
        .iter()
        .find_map(|operator| past(text, gap, operator));
    let is_tag = text[..name.start].ends_with('<')
        && text[name.end..].starts_with('>')
        && after(text, name.end, REACH).contains(&format!("</{written}>"));
    let is_call = text[name.end..].starts_with("(\"") || text[name.end..].starts_with("('");
    let at = match operator {
        Some(at) => past_opening(text, at),
        None if is_tag || is_call => name.end + 1,
        None => past_value_field(text, closed).or_else(|| past_aside(text, closed))?,
    };
    let candidate = Candidate::at(text, at)?;
    let is_tight = operator == Some(name.end + 1) && at == name.end + 1 && text[name.end..].starts_with('=');
    let is_setting = !written.contains(char::is_lowercase)
        || written.starts_with("--")
        || text[..name.start].ends_with(';');
    let is_literal = operator.is_some() && matches!(candidate.quote, Some('"' | '\''));
    let is_phrase = text[candidate.span.clone()].split(['-', '.']).filter(|word| word.len() > 2).count() >= 4;
    let evidence = match noun {
        Noun::Password if (is_tight && is_setting) || is_tag || (is_literal && is_phrase) => {
            Evidence::Certain
        }
        Noun::Password if operator.is_some() || candidate.quote.is_some() || written.starts_with("--") => {
            Evidence::Password
        }
        _ => Evidence::Opaque,
    };
    candidate.judge(text, evidence)
}

/// Past what sets a value beside its name in prose: a space, a dash, a comma or a bracket.
fn past_aside(text: &str, at: usize) -> Option<usize> {
    let marks = [" - ", " – ", " — ", " → ", " -> ", ", ", " (", " "];
    marks.iter().find_map(|mark| past(text, at, mark)).map(|at| past_fillers(text, at)).filter(|&value| {
        // After a comma or a line break may come the next item of a list, unless it is marked as code.
        !text[at..value].contains([',', '\n'])
            || (text[value..].starts_with('`') && !text[..at].ends_with('`'))
    })
}

/// Past the space after an operator, and on to the next line if the value is there alone.
fn past_opening(text: &str, at: usize) -> usize {
    let at = skip(text, past(text, at, "** ").unwrap_or(at), " \t");
    let line_end = skip(text, at, "|>-\r");
    if !text[line_end..].starts_with('\n') {
        return at;
    }
    let mut next = skip(text, line_end, " \t\r\n");
    if let Some(fence) = past(text, next, "```") {
        next = skip(text, fence + run(after(text, fence, 16), char::is_alphanumeric), " \t\r\n");
    }
    let line = after(text, next, REACH).lines().next().unwrap_or_default().trim_end();
    if line.trim_end_matches('=').contains([' ', '=', ':']) { at } else { next }
}

/// Past the `value:` that follows a name in Kubernetes, .NET and task definitions.
fn past_value_field(text: &str, at: usize) -> Option<usize> {
    let field = past(text, skip(text, at, " \t\r\n,\""), "value")?;
    let operator = skip(text, field, "\" ");
    text[operator..].starts_with([':', '=']).then(|| skip(text, operator + 1, " "))
}

/// The offset past the verb in "… for the relay is ", if one comes soon and in the same clause.
fn past_verb(text: &str, from: usize) -> Option<(usize, bool)> {
    let mut at = skip(text, from, "`*\"'");
    for distance in 0..7 {
        let start = skip(text, at, " \t\r\n>");
        if start == at || text[at..start].matches('\n').count() > 1 {
            return None;
        }
        at = start + run(after(text, start, 48), |c| !c.is_whitespace());
        let word = text[start..at].to_ascii_lowercase();
        if ["is", "are", "was", "be", "remains", "becomes", "ist", "lautet", "est", "es", "set", "changed"]
            .contains(&word.trim_end_matches(':'))
            || word.ends_with("):")
            || (distance > 0 && word.ends_with(':'))
        {
            return Some((past_fillers(text, past_opening(text, at)), distance == 0));
        }
        let opens_phrase = ["for", "of", "on", "to", "we", "in", "at", "will", "used", "value", "has"]
            .contains(&word.as_str());
        if (distance == 0 && !opens_phrase && !word.starts_with('(')) || word.ends_with(['.', ',', ';']) {
            return None;
        }
    }
    None
}

fn past_fillers(text: &str, mut at: usize) -> usize {
    for filler in ["now ", "still ", "currently ", "simply ", "just ", "set ", "changed ", "reset ", "to "] {
        at = skip(text, at, " \t\r\n");
        at = past(text, at, filler).unwrap_or(at);
    }
    skip(text, at, " \t\r\n")
}

/// "The password for the relay is `v`", "set the password to `v`".
fn stated(text: &str, end: usize, noun: Noun) -> Option<Range<usize>> {
    let direct = past(text, skip(text, end, "`*"), " to ").map(|at| (at, true));
    direct.into_iter().chain(past_verb(text, end)).find_map(|(at, is_next)| {
        let candidate = Candidate::at(text, at)?;
        let ends_clause = !text[candidate.span.end..].starts_with(' ');
        let is_quoted = candidate.quote.is_some();
        // Further off, a lower-case value is as likely the name under which the password is stored.
        let is_plain = if is_next {
            is_quoted || ends_clause
        } else {
            is_quoted && text[candidate.span.clone()].contains(char::is_uppercase)
        };
        candidate.judge(text, if is_plain { noun.evidence() } else { Evidence::Opaque })
    })
}

/// "Use `v` as the password", "`v` is the relay's token".
fn stated_first(text: &str, start: usize) -> Option<Range<usize>> {
    let head = before(text, start, REACH / 2);
    let (head, between) = head.rsplit_once('`')?;
    let is_link = [" as ", " is the ", " is our "].iter().any(|link| between.starts_with(link));
    if !is_link || between.split_whitespace().count() > 4 {
        return None;
    }
    let (_, quoted) = head.rsplit_once('`')?;
    let end = start - between.len() - 1;
    value::is_secret(quoted, Evidence::Opaque).then_some(end - quoted.len()..end)
}

/// "Login: `user:v`", "the credentials are `user` / `v`".
fn login(text: &str, end: usize) -> Option<Range<usize>> {
    let gap = skip(text, end, "\"'`* ");
    let at = match text[gap..].starts_with([':', '=']) {
        true => past_opening(text, gap + 1),
        // The word is a part of a path or a host, as in `x/auth/README.md`.
        false if text[end..].starts_with(['/', '.']) => return None,
        false => past_verb(text, end).map_or(skip(text, end, " "), |(at, _)| at),
    };
    // `login("user", "v")` and `auth=("user", "v")`
    let call = past(text, at, "(").and_then(|at| Candidate::at(text, at)).filter(|user| user.quote.is_some());
    match call.and_then(|user| past(text, skip(text, user.span.end, "\"'"), ",")) {
        Some(at) => Candidate::at(text, skip(text, at, " "))?.judge(text, Evidence::Opaque),
        None => login_at(text, at),
    }
}

/// The password of a pair such as `user:password` or `user / password`.
pub fn login_at(text: &str, at: usize) -> Option<Range<usize>> {
    let user = Candidate::at(text, at)?;
    let written = &text[user.span.clone()];
    let name = run(written, |c| c.is_alphanumeric() || "_-.@".contains(c));
    let is_path =
        written[name..].strip_prefix('/').is_some_and(|rest| rest.contains('/') && rest.contains('.'));
    if is_path || written.contains("://") {
        return None;
    }
    let password = if name > 0 && written[name..].starts_with([':', '/']) {
        Candidate { span: user.span.start + name + 1..user.span.end, ..user }
    } else {
        let slash = skip(text, user.span.start + name, "`\"'* ");
        Candidate::at(text, skip(text, past(text, slash, "/").or_else(|| past(text, slash, "and "))?, " "))?
    };
    password.judge(text, Evidence::Opaque)
}
