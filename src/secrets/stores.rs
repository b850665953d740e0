//! Files whose job is to hold credentials. No pattern can be sure of every value in one, so none of it is shown.

use std::sync::LazyLock;

use regex::Regex;

use super::value::{self, Evidence};

/// Whatever they hold. Matched against the path in lower case, with a `/` before it.
const STORES: &str = r"(?x)
    /( [._]netrc | \.authinfo | \.?pgpass(\.conf)? | \.git-credentials | \.?ht(passwd|digest) | \.s3cfg | \.passwd-s3fs
     | \.dockercfg | \.dockerconfigjson | \.vault[-_](token|pass\w*)(\.txt)? | \.erlang\.cookie | \.mylogin\.cnf
     | \.?smbcredentials | (chap|pap)-secrets | ipsec\.secrets | id_(rsa|dsa|ecdsa|ed25519)(_sk)? | ssh_host_\w+_key
     | \.aws/(credentials|(sso|cli)/cache/.*) | \.(gem|bundle)/credentials | \.?git/credentials | etc/g?shadow-?
     | \.cargo/credentials(\.toml)? | credentials\.tfrc\.json | \.azure/(accesstokens|msal_token_cache)\.json
     | \.gnupg/.* | secring\.gpg | logins\.json | key[34]\.db | \.\w*_history
     )$
  | \.( tfstate(\.\d+)? | htpasswd | jks | jceks | bks | keystore | p12 | pfx | p8 | ppk | kdbx? | keytab | keychain(-db)?
      | publishsettings
      )$";

/// Often mere settings, so they count only if they give a credential a value.
const SETTINGS: &str = r"(?x)
    /( \.env([._-][\w.-]*)? | [\w.-]+\.env | \.envrc | \.flaskenv | \.dev\.vars | \.?npmrc | \.yarnrc(\.yml)? | \.pypirc | pip\.(conf|ini)
     | \.boto | \.?my\.cnf | \.?pg_service\.conf | \.?rclone\.conf | \.databrickscfg | \.terraformrc | \.sentryclirc
     | \.?(msmtp|esmtp|fetchmail)rc | \.ftpconfig | \.remote-sync\.json | (deployment|sftp)-config\.json | \.vscode/s?ftp\.json
     | (gh|hub)/hosts\.yml | \.config/hub | \.aws/config | \.m2/settings(-security)?\.xml | nuget\.config
     | (filezilla|sitemanager|recentservers)\.xml | wpa_supplicant[\w-]*\.conf | auth\.(json|toml)
     | (key|keystore|signing|local)\.properties | [\w.-]+\.tfvars(\.json)?
     | ([\w.-]*[._-])?(secrets?|credentials?|creds|passwords?)(\.[\w-]+)?\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt)
     | \.?(secrets?|credentials?|creds)
     )$";

/// One word in such a file is the credential itself.
const LONE_VALUES: &str = r"(?x) ( (secret|passw(or)?d|passphrase|token|api[_-]?key)[\w-]* | /\.?secrets?/[\w-]+ )(\.txt)?$ | \.(key|secret|token|pass)$";

/// Where the name of a store means something else: a form to fill in, a translation or a CI job.
const NOT_SETTINGS: &str =
    r"[./_-](example|sample|template|tmpl|dist)(\.\w+)?$|/(locales?|i18n|lang|translations|\.github)/";

/// A store of any name: a text that matches every pattern of a row. `V` stands for a quoted, literal value.
const SHAPES: [&[&str]; 19] = [
    // Docker's and Podman's logins.
    &[r"\A\s*\{", r#""auths"\s*:\s*\{"#, r#""(auth|password|identitytoken|registrytoken)"\s*:\s*V"#],
    // A kubeconfig.
    &[
        r#"(?m)^users:|\A\s*\{\s*"(apiVersion|kind|clusters|users)""#,
        r#"(?m)^(clusters|contexts):|"current-context""#,
        r#"\b(client-key-data|token|password|client-secret)"?: *["']?[\w+/|>]"#,
    ],
    // Terraform's state or plan, and Pulumi's export.
    &[r"\A\s*\{", r#""terraform_version"\s*:\s*V"#, r#""(lineage|planned_values|root_module)"\s*:"#],
    &[r"\A\s*\{", r#""secrets_providers"\s*:"#, r#""plaintext"\s*:"#],
    // Google's, Azure's and AWS's keys, and saved OAuth tokens.
    &[r"\A\s*\{[^{]*\}\s*\z", r#"(?i)"(private_?key|(refresh|access)_?token|client_?secret)"\s*:\s*V"#],
    &[r#"\A\s*\{\s*"(installed|web|source_credentials)"\s*:"#, r#""client_secret"\s*:\s*V"#],
    &[r"\A\s*\{[^{]*\}\s*\z", r#""appId"\s*:"#, r#""password"\s*:\s*V"#],
    &[r#"\A\s*\{\s*"(Credentials|AccessKey|Version|Code)""#, r#""SecretAccessKey"\s*:\s*V"#],
    &[r"\A(\s*[#;].*\n)*\s*\[[^\]\n]+\]\s*\n", r"(?mi)^(aws|gs)_secret_access_key *= *[\w+/]"],
    // A table of logins, as a console or a password manager exports it.
    &[
        r#"(?i)\A([\w "]+,)+"?(secret access key|login_password)"?[,\r\n]|\A("?name"?,)?"?url"?,"?username"?,"?password\b"#,
    ],
    // netrc, pgpass, and tables of password hashes.
    &[r"\A(\s*#.*\n)*\s*(machine\s+\S+|default)\s+(login|password|account)\s"],
    &[r"\A(\s*#.*\n)*\s*[\w.*/-]+:(\d+|\*):[\w.*-]+:[\w.*@-]+:\S"],
    &[
        r"\A(\s*#.*\n|[\w.@-]+:[*!x].*\n)*\s*[\w.@-]+:(\$(apr1|2[abxy]|[156y]|argon2\w*)\$|\{S?SHA\}|[^:\n]+:[0-9a-f]{32}\s)",
    ],
    // Keys in other forms than PEM.
    &[r"\APuTTY-User-Key-File-|\A---- BEGIN SSH2 ENCRYPTED PRIVATE KEY|\APrivate-key-format:"],
    &[r#"\A\s*\{\s*("keys"\s*:|[^{]*\}\s*\z)"#, r#""kty"\s*:"#, r#""[dk]"\s*:\s*V"#],
    &[r"\A\s*\{", r#"(?i)"crypto"\s*:"#, r#""ciphertext"\s*:\s*V"#, r#""kdf"\s*:"#],
    // Saved sessions: a cookie jar, Playwright's storage state, and a HAR file.
    &[r"\A# (Netscape )?HTTP Cookie File"],
    &[r#"\A\s*\{\s*"cookies"\s*:\s*\["#, r#""origins"\s*:"#, r#""value"\s*:\s*V"#],
    &[r#"\A\s*\{\s*"log"\s*:\s*\{"#, r#"(?i)"name"\s*:\s*"(cookie|set-cookie|authorization)""#],
];

/// A name, and what it is set to. The name may be an XML tag, or the `key` beside a `value`.
const ASSIGNMENT: &str = r#"(?m)([\w.-]+)(?:["']?[ \t]*[=:]|>|" +value=)[ \t]*["']?([^"'<\r\n]*)"#;
const CREDENTIAL_NAME: &str =
    r"(?i)(pass(word|wd|phrase)?|pwd?|secret|token|key|key_base|auth(ident)?|psk|salt|credentials?)(_?\d+)?$";

#[expect(clippy::expect_used, reason = "the patterns are constants, and tests use each")]
pub(super) fn pattern(source: &str) -> Regex {
    Regex::new(&ascii(source)).expect("a valid pattern")
}

/// Unicode's classes would make these slow to build and to run.
fn ascii(source: &str) -> String {
    source.replace(r"\w", "[0-9A-Za-z_]").replace(r"\d", "[0-9]").replace(r"\b", r"(?-u:\b)")
}

/// Whether the file at `path` is a store of credentials, by its name or by its shape.
pub fn is_store(path: &str, text: &str) -> bool {
    static NAMES: LazyLock<[Regex; 4]> =
        LazyLock::new(|| [STORES, SETTINGS, LONE_VALUES, NOT_SETTINGS].map(pattern));
    let [stores, settings, lone_values, not_settings] = &*NAMES;
    let path = format!("/{}", path.to_lowercase());
    let copies = [".bak", ".backup", ".old", ".orig", ".save", "~"];
    let path = copies.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(&path);
    let is_by_name = || {
        (settings.is_match(path) && gives_a_credential(text))
            || (lone_values.is_match(path) && is_lone_value(text))
    };
    (stores.is_match(path) && !text.starts_with("#!"))
        || (!not_settings.is_match(path) && is_by_name())
        || has_shape_of_store(text)
}

pub(super) fn has_shape_of_store(text: &str) -> bool {
    static PATTERNS: LazyLock<Vec<Vec<Regex>>> = LazyLock::new(|| {
        let compile = |source: &&str| pattern(&source.replace(r"\s*V", r#"\s*"[^"$<{]"#));
        SHAPES.iter().map(|row| row.iter().map(compile).collect()).collect()
    });
    PATTERNS.iter().any(|row| row.iter().all(|pattern| pattern.is_match(text)))
}

fn is_lone_value(text: &str) -> bool {
    text.split_whitespace().take(2).count() == 1 && !value::is_reference(text.trim())
}

/// Here even a weak password counts, and so does a made-up value under any name.
fn gives_a_credential(text: &str) -> bool {
    static PATTERNS: LazyLock<[Regex; 3]> =
        LazyLock::new(|| [ASSIGNMENT, CREDENTIAL_NAME, r#"(?m)^kind:|"\$schema"|\A#!"#].map(pattern));
    let [assignment, credential_name, other_kind] = &*PATTERNS;
    // A manifest, a schema or a script is worth reading, and its credentials are masked one by one.
    !other_kind.is_match(text)
        && assignment.captures_iter(text).any(|found| {
            let (_, [name, value]) = found.extract();
            let value = value.trim().trim_end_matches(',');
            let is_literal = !["", "true", "false", "null"].contains(&value) && !value::is_reference(value);
            let is_made_up = value.len() >= 20 && value::is_secret(value, Evidence::Opaque);
            is_literal && (credential_name.is_match(name) || is_made_up)
        })
}
