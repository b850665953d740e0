//! Telling a credential from a placeholder, a reference, a name or a word.

use std::collections::HashSet;
use std::sync::LazyLock;

use super::MASK;
use super::scan::run;

/// How firmly the surroundings say that a credential stands here.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// Nothing else fits, as in `user:VALUE@host`: even a plain word counts.
    Certain,
    /// Given to a password's name: anything but words counts.
    Password,
    /// Near a word with other senses, such as "token": it must look made up.
    Opaque,
}

/// Words that describe a credential. A value made of these alone is not one.
const DESCRIPTIVE: &str = "a access account actual admin aes an and api app argon ask auth bar base baz bcrypt \
    bearer bit bits blank byte bytes change changeit changeme char character characters chars client credential \
    credentials database day days db default demo dev digit digits disabled dummy ecdsa ed empty enabled \
    encoded encrypted enter env example expired fake false file foo foobar from gcm generated goes guest hash \
    hashed here hidden hmac hs id in insert invalid jwt key local long masked md me mock my mysql name new nil no \
    none not null oauth of old omitted optional pass passphrase passwd password pat pbkdf pkcs placeholder \
    please postgres prompt protected pw pwd random real redacted redis removed replace required root rs rsa \
    sample scram scrypt secret secure set sha some str string strong super tbd test testing the this to todo \
    token true undefined unset user username utf v valid value vault with word wrong yes your";

static DESCRIPTIVE_WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| DESCRIPTIVE.split(' ').collect());

/// Starts of variables, templates, paths, pointers into secret stores, and hashes.
const NOT_A_VALUE: &str = "< [ { ( / ./ ../ ~/ -- op: arn: env: file: vault: ssm: kms: ref+ secret: secrets: keyring: \
    secret/ secrets/ kv/ projects/ enc[ enc( sha1: sha256: sha512: sha256- sha384- sha512- md5: pbkdf2 scram-sha- \
    $2a$ $2b$ $2y$ $argon2 $scrypt $pbkdf2 $apr1$ $1$ $5$ $6$ $y$ $env: @microsoft. !vault !secret pk_live_ pk_test_";

/// Numbers in the names of algorithms and their types, such as `Ed25519PrivateKey`.
const KEY_SIZES: [&str; 3] = ["2048", "4096", "25519"];

const FILE_ENDINGS: &str =
    ".md .txt .json .yml .yaml .toml .env .pem .key .crt .p12 .pub .gpg .py .js .ts .ps1 .sh .sql .exe";

pub fn is_secret(value: &str, evidence: Evidence) -> bool {
    !value.contains(char::is_whitespace)
        && has_secret_shape(value, evidence)
        && !is_reference(value)
        && !is_placeholder(value)
}

fn has_secret_shape(value: &str, evidence: Evidence) -> bool {
    let has_digit = value.contains(|c: char| c.is_ascii_digit());
    let has_letter = value.contains(char::is_alphabetic);
    let has_symbol = value.trim_end_matches(['!', '*']).contains(['!', '@', '#', '$', '%', '^', '&', '*']);
    let is_typed = value.chars().all(|c| c < '\u{250}');
    match evidence {
        Evidence::Certain => value.len() >= 4 && is_typed,
        Evidence::Password => {
            value.len() >= 6 && is_typed && has_letter && (has_digit || has_symbol || looks_random(value))
        }
        Evidence::Opaque => {
            value.len() >= 10
                && value.is_ascii()
                && has_letter
                && !is_name(value)
                && (has_digit || looks_random(value))
        }
    }
}

/// Whether an unquoted value is an expression: a call, an index, a generic type or a member.
pub fn is_code(value: &str) -> bool {
    let head = run(value, |c| c.is_ascii_alphanumeric() || "_.:-$!?".contains(c));
    let is_member_or_variable =
        value.contains('.') || (value.contains('_') && !value.starts_with(char::is_uppercase));
    value[head..].starts_with(['(', '[', '<', '{', '>'])
        || value.contains("::")
        || (is_member_or_variable && !value.contains('-') && is_name(value))
        || (value.starts_with(['&', '*', '@', '!', '#', '$']) && is_name(&value[1..]))
}

/// Whether the value stands for a credential that the reader is to supply, or that was taken out.
pub fn is_placeholder(value: &str) -> bool {
    // In an address, a stand-in is encoded as a credential would be.
    let value = &*percent_encoding::percent_decode_str(value).decode_utf8().unwrap_or(value.into());
    let lower = value.to_ascii_lowercase();
    let is_blanked = ["xxxx", "***", "...", "…", "•", "0000000", "abcdefgh", "12345678", MASK]
        .iter()
        .any(|mark| lower.contains(mark));
    let is_descriptive = |word: &str| {
        let word = word.to_ascii_lowercase();
        // `mypassword` is two words.
        let is_listed = |word: &str| DESCRIPTIVE_WORDS.contains(word);
        let is_joined =
            ["my", "your", "some", "test"].iter().any(|it| word.strip_prefix(it).is_some_and(is_listed));
        "xxx".starts_with(&word) || "abcdef".starts_with(&word) || is_listed(&word) || is_joined
    };
    let is_plain_number =
        |digits: &str| digits.len() <= 3 || "1234567".starts_with(digits) || KEY_SIZES.contains(&digits);
    is_blanked
        || value.contains("EXAMPLE")
        || words(value).next().is_some_and(|first| first.eq_ignore_ascii_case("your"))
        || value.chars().all(|c| value.starts_with(c))
        || (words(value).all(is_descriptive)
            && value.split(|c: char| !c.is_ascii_digit()).all(is_plain_number))
}

fn is_reference(value: &str) -> bool {
    let lower = value.to_ascii_lowercase();
    let is_variable = |name: &str| {
        name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
            && (is_name(name) || !name.contains(char::is_lowercase))
    };
    NOT_A_VALUE.split(' ').any(|start| lower.starts_with(start))
        || FILE_ENDINGS.split(' ').any(|ending| lower.ends_with(ending))
        || [
            "${", "$(", "{{", "#{", "%(", "%{", "://", ":\\", "](", "\\s", "\\w", "\\d", "[^", "a-z", "0-9]",
            ".*", "var(--",
        ]
        .iter()
        .any(|mark| value.contains(mark))
        || (value.contains('<') && value.ends_with('>'))
        || (value.contains('{') && value.ends_with('}'))
        || value.strip_prefix(['$', '%']).is_some_and(|name| is_variable(name.trim_end_matches('%')))
        || (value.contains('_') && !value.contains(char::is_lowercase) && is_variable(value))
        || (value.contains('/') && !value.contains('@') && is_name(value))
        || is_place(value)
        // `ADR-0047/0049` cites two.
        || (value.split('/').next().is_some_and(is_citation)
            && value.split('/').all(|part| is_citation(part) || part.parse::<u16>().is_ok()))
}

/// A name with a line, a port or a version: `auth.ts:66-67,86`, `jwt.rs#L12`, `token-bridge:3300`, `db-login:latest`.
fn is_place(value: &str) -> bool {
    value.rsplit_once(':').or_else(|| value.split_once("#L")).is_some_and(|(name, at)| {
        let is_number = |part: &str| part.trim_start_matches('L').parse::<u16>().is_ok();
        name.contains(['.', '-']) && is_name(name) && (at == "latest" || at.split(['-', ',']).all(is_number))
    })
}

/// `ADR-0008`, `RFC7519`, `#1234`, or something that starts with a date.
fn is_citation(value: &str) -> bool {
    let number = value.trim_start_matches(|c: char| c.is_ascii_uppercase()).trim_start_matches(['-', '#']);
    let label = &value[..value.len() - number.len()];
    let is_numbered = label.len() <= 6 && number.chars().all(|c| c.is_ascii_digit() || c == '-' || c == '.');
    let shape = value.chars().take(10).map(|c| if c.is_ascii_digit() { '0' } else { c });
    (is_numbered && !label.is_empty()) || shape.eq("0000-00-00".chars())
}

/// Whether the value is words joined as in an identifier or a path, with small numbers at most.
fn is_name(value: &str) -> bool {
    value.split(['-', '_', '.', '/', ':', '+', '=', '@']).all(|part| {
        let numbers = || part.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
        let is_small = |digits: &str| digits.len() <= 3 || KEY_SIZES.contains(&digits);
        part.chars().all(|c| c.is_ascii_alphanumeric())
            && numbers().count() <= 1
            && numbers().all(is_small)
            && !looks_random(part)
    })
}

/// Whether the case changes too often for the letters to be words.
fn looks_random(value: &str) -> bool {
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let humps = value
        .as_bytes()
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    let unpronounceable = words(value).filter(|word| !word.contains(|c| "aeiouyAEIOUY".contains(c))).count();
    letters >= 12 && humps.count() * 7 >= letters && unpronounceable >= 2
}

/// The runs of letters in an identifier, split also where `camelCase` joins them.
pub fn words(identifier: &str) -> impl Iterator<Item = &str> {
    let mut rest = identifier;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| !c.is_alphabetic());
        let capitals = run(rest, char::is_uppercase);
        let length = capitals + run(&rest[capitals..], |c| c.is_alphabetic() && !c.is_uppercase());
        let (word, tail) = rest.split_at(length);
        rest = tail;
        (!word.is_empty()).then_some(word)
    })
}
