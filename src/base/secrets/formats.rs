//! Credentials known by their own shape.

use std::ops::Range;

use super::Secret;
use super::scan::{Candidate, REACH, after, before, run, starts_word};
use super::value::{self, Evidence};

/// Prefixes, the least number of characters after them, and the kind.
const TOKENS: [(&str, usize, &str); 23] = [
    ("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", 30, "GitHub token"),
    ("glpat- glrt- gldt- glptt-", 20, "GitLab token"),
    ("AKIA ASIA", 16, "AWS access key"),
    ("AIza", 35, "Google API key"),
    ("GOCSPX- ya29.", 24, "Google OAuth credential"),
    ("xoxb- xoxp- xoxa- xoxr- xoxs- xapp-", 20, "Slack token"),
    ("hooks.slack.com/services/ discord.com/api/webhooks/", 30, "webhook secret"),
    ("sk_live_ rk_live_ sk_test_ rk_test_ whsec_", 20, "Stripe key"),
    ("sk-ant-", 24, "Anthropic API key"),
    ("sk- gsk_ xai-", 32, "API key"),
    ("npm_", 36, "npm token"),
    ("pypi-", 50, "PyPI token"),
    ("hf_", 30, "Hugging Face token"),
    ("SG.", 50, "SendGrid key"),
    ("hvs. hvb.", 24, "Vault token"),
    ("dop_v1_ doo_v1_", 40, "DigitalOcean token"),
    ("dckr_pat_", 24, "Docker token"),
    ("shpat_ shpss_ shpca_", 32, "Shopify token"),
    ("glsa_", 32, "Grafana token"),
    ("lin_api_", 32, "Linear key"),
    ("sntrys_ sntryu_", 40, "Sentry token"),
    ("ATATT", 50, "Atlassian token"),
    ("AGE-SECRET-KEY-", 50, "private key"),
];

pub fn prefixes() -> impl Iterator<Item = &'static str> {
    TOKENS.iter().flat_map(|(prefixes, ..)| prefixes.split(' '))
}

fn is_base64_url(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '-' || c == '_'
}

fn is_base64(c: char) -> bool {
    c.is_ascii_alphanumeric() || "+/=".contains(c)
}

pub fn prefixed_token(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let prefix = &text[anchor.clone()];
    let is_webhook = prefix.ends_with('/');
    if !starts_word(text, anchor.start) {
        return;
    }
    let Some(&(_, least, kind)) =
        TOKENS.iter().find(|(prefixes, ..)| prefixes.split(' ').any(|p| p == prefix))
    else {
        return;
    };
    let belongs = |c| is_base64_url(c) || (c == '/' && is_webhook) || (c == '.' && prefix.ends_with('.'));
    let rest = after(text, anchor.end, REACH);
    let body = &rest[..run(rest, belongs)];
    let is_made_up = if kind == "AWS access key" {
        body.len() == least && body.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit())
    } else {
        value::is_secret(&body.replace('/', "-"), Evidence::Opaque)
    };
    if body.len() >= least && is_made_up && !value::is_placeholder(body) {
        let body = text[anchor.end..][..run(&text[anchor.end..], belongs)].trim_end_matches('.');
        let start = if is_webhook { anchor.end } else { anchor.start };
        found.push(Secret { span: start..anchor.end + body.len(), kind });
    }
}

pub fn json_web_token(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    if &text[anchor.clone()] != "eyJ" || text[..anchor.start].ends_with(|c| is_base64_url(c) || c == '.') {
        return;
    }
    let rest = &text[anchor.start..];
    let token = rest[..run(rest, |c| is_base64_url(c) || c == '.')].trim_end_matches('.');
    if let [_, claims, signature] = token.splitn(3, '.').collect::<Vec<_>>()[..]
        && claims.starts_with("ey")
        && signature.len() >= 20
        && !value::is_placeholder(after(signature, 0, REACH))
    {
        found.push(Secret { span: anchor.start..anchor.start + token.len(), kind: "JSON Web Token" });
    }
}

/// The base64 lines of a PEM block, also when they are indented, quoted or joined by `\n`.
pub fn private_key(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let Some((label, _)) = after(text, anchor.end, 48).split_once("-----") else { return };
    if !label.contains("PRIVATE KEY") {
        return;
    }
    let mut at = anchor.end + label.len() + "-----".len();
    let mut lines: Vec<Range<usize>> = Vec::new();
    loop {
        at += run(&text[at..], |c| c.is_whitespace() || ">\"'`,#".contains(c));
        let rest = &text[at..];
        let length = run(rest, is_base64);
        if ["\\n", "\\r", "+ ", "+\n"].iter().any(|joint| rest.starts_with(joint)) {
            at += 2;
        } else if ["Proc-Type:", "DEK-Info:", "Version:", "Comment:"]
            .iter()
            .any(|name| rest.starts_with(name))
        {
            at += run(after(rest, 0, REACH), |c| c != '\n' && c != '\\' && c != '-').max(1);
            at += run(after(text, at, REACH), |c| c != '\n' && c != '\\');
        } else if length >= 32 || (length > 0 && !lines.is_empty() && ends_key(&rest[length..])) {
            lines.push(at..at + length);
            at += length;
        } else {
            break;
        }
    }
    if lines.first().is_some_and(|first| {
        first.len() > REACH || !value::is_placeholder(&text[first.clone()].replace('A', ""))
    }) {
        found.extend(lines.into_iter().map(|span| Secret { span, kind: "private key" }));
    }
}

/// Whether the END line, or the checksum that PGP puts before it, comes next.
fn ends_key(rest: &str) -> bool {
    let gap =
        after(rest, 0, 64).split_once("-----END").map(|(gap, _)| gap.replace("\\n", "").replace("\\r", ""));
    gap.is_some_and(|gap| gap.chars().filter(char::is_ascii_alphanumeric).count() <= 4)
}

/// `scheme://user:PASSWORD@host`. People leave `@`, `#` and `/` in the password unescaped.
pub fn url_password(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let rest = after(text, anchor.end, 2 * REACH);
    let Some(colon) = rest.find([':', '/', ' ', '\n']).filter(|&at| rest[at..].starts_with(':')) else {
        return;
    };
    let (user, tail) = (&rest[..colon], &rest[colon + 1..]);
    let tail = &tail[..run(tail, |c| !c.is_whitespace() && !"`\"'<>".contains(c))];
    let Some(first) = tail.find('@') else { return };
    let host = first + run(&tail[first..], |c| !"/?,;)".contains(c));
    let password = &tail[..tail[..host].rfind('@').unwrap_or(first)];
    let is_port =
        password.trim_start_matches(|c: char| c.is_ascii_digit()).starts_with(['/', '?', ',', ')', ']']);
    let is_address = is_port || user.contains(['[', ']', '?']);
    if !is_address && password != user && value::is_secret(password, Evidence::Certain) {
        let start = anchor.end + colon + 1;
        found.push(Secret { span: start..start + password.len(), kind: "password" });
    }
}

/// `user:PASSWORD@host` without a scheme, or `@tcp(host)` as Go's MySQL driver takes it.
pub fn address_password(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let login = before(text, anchor.start, REACH / 2)
        .rsplit(|c: char| c.is_whitespace() || "`\"'/".contains(c))
        .next();
    let Some((user, password)) = login.and_then(|login| login.split_once(':')) else { return };
    let host = after(text, anchor.end, 64);
    let host = &host[..run(host, |c| is_base64_url(c) || c == '.' || c == '(')];
    // `mailto:name@host` and `image:tag@digest` have the same shape, but not in mixed case with a domain.
    let is_login = host.starts_with(char::is_alphabetic)
        && host.trim_end_matches('.').contains('.')
        && user != "mailto"
        && password.contains(char::is_uppercase)
        && password.contains(char::is_lowercase);
    let is_dsn = host.starts_with("tcp(");
    let evidence = if is_dsn { Evidence::Certain } else { Evidence::Opaque };
    if (is_dsn || is_login) && password != user && value::is_secret(password, evidence) {
        found.push(Secret { span: anchor.start - password.len()..anchor.start, kind: "password" });
    }
}

pub fn bearer_token(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let span = Candidate::at(text, anchor.end).and_then(|candidate| candidate.judge(text, Evidence::Opaque));
    found.extend(span.map(|span| Secret { span, kind: "bearer token" }));
}

pub fn basic_credentials(text: &str, anchor: Range<usize>, found: &mut Vec<Secret>) {
    let rest = after(text, anchor.end, 2 * REACH);
    let encoded = &rest[..run(rest, is_base64)];
    if let Some(login) = decode_base64(encoded)
        && let Some((user, password)) = login.split_once(':')
        && login.chars().all(|c| c.is_ascii_graphic())
        && password != user
        && (value::is_secret(password, Evidence::Certain) || value::is_secret(user, Evidence::Opaque))
    {
        found.push(Secret { span: anchor.end..anchor.end + encoded.len(), kind: "password" });
    }
}

pub fn decode_base64(encoded: &str) -> Option<String> {
    use base64::Engine as _;
    let bytes =
        base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('=')).ok()?;
    String::from_utf8(bytes).ok()
}
