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
     | \.gnupg/.* | secring\.gpg | logins\.json | key[34]\.db | \.\w*_history | \.(msmtp|esmtp|fetchmail)rc
     | (filezilla|sitemanager|recentservers)\.xml | robo(mongo|3t)\.json | \.?dbeaver-data-sources\.xml
     )$
  | \.( tfstate(\.\d+)? | htpasswd | jks | jceks | bks | keystore | p12 | pfx | p8 | ppk | kdbx? | keytab | keychain(-db)?
      | publishsettings
      )$";

/// Often mere settings, so they count only if they give a credential a value.
const SETTINGS: &str = r"(?x)
    /( \.env([._-][\w.-]*)? | [\w.-]+\.env | \.envrc | \.flaskenv | \.dev\.vars | \.?npmrc | \.yarnrc(\.yml)? | \.pypirc | pip\.(conf|ini)
     | \.boto | \.?my\.cnf | \.?pg_service\.conf | \.?rclone\.conf | \.databrickscfg | \.terraformrc | \.sentryclirc
     | \.tugboat | \.ftpconfig | \.remote-sync\.json | (deployment|sftp)-config\.json | \.vscode/s?ftp\.json
     | (gh|hub)/hosts\.yml | \.config/hub | \.aws/config | \.m2/settings(-security)?\.xml | nuget\.config
     | wp-config\.php | \.idea/webservers\.xml | wpa_supplicant[\w-]*\.conf | auth\.(json|toml)
     | (key|keystore|signing|local)\.properties | [\w.-]+\.tfvars(\.json)?
     | ([\w.-]*[._-])?(secrets?|credentials?|creds|passwords?)(\.[\w-]+)?\.(json|ya?ml|toml|ini|cfg|conf|properties|xml|txt)
     | \.?(secrets?|credentials?|creds)
     )$";

/// One word in such a file is the credential itself.
const LONE_VALUES: &str = r"(?x) ( (secret|passw(or)?d|passphrase|token|api[_-]?key)[\w-]* | /\.?secrets?/[\w-]+ )(\.txt)?$ | \.(key|secret|token|pass)$";

/// Every value in one of these is a secret, whatever its name.
const ALL_SECRET: &str =
    r"/\.?(secrets?|credentials|passwords)(\.[\w-]+)?\.(json|ya?ml|toml|ini|properties)$";

/// Where the name of a store means something else: a form to fill in, source code or a CI job.
const NOT_SETTINGS: &str =
    r"[./_-](example|sample|template|tmpl|dist)(\.\w+)?$|\.([cm]?[jt]s|py|md)$|/\.github/";
const TRANSLATIONS: &str = r"/(_?locales?|i18n|l10n|lang|languages|translations)/";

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
    &[
        r"\A\s*\{",
        r#""(installed|web|source_credentials)"\s*:\s*\{"#,
        r#""(client_secret|private_key)"\s*:\s*V"#,
    ],
    &[r"\A\s*\{[^{]*\}\s*\z", r#""appId"\s*:"#, r#""password"\s*:\s*V"#],
    &[r#"\A\s*\{\s*"(Credentials|AccessKey|Version|Code)""#, r#""SecretAccessKey"\s*:\s*V"#],
    &[r"\A(\s*[#;].*\n)*\s*\[[^\]\n]+\]\s*\n", r"(?mi)^(aws|gs)_secret_access_key *= *[\w+/]"],
    // A table of logins, as a console or a password manager exports it.
    &[
        r#"(?i)\A([\w "]+,)+"?(secret access key|login_password)"?[,\r\n]|\A("?name"?,)?"?url"?,"?username"?,"?password\b"#,
    ],
    // netrc, pgpass, and tables of password hashes.
    &[r"\A(\s*#.*\n)*\s*(machine\s+\S+|default)\s+(login|password|account)\s"],
    &[r"\A(\s*#.*\n)*\s*([\w/-]*[g-z.*][\w.*/-]*|db\d*):(\d{4,5}|\*):[\w.*-]+:[\w.*@-]+:\S"],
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

/// A name, and what it is set to. The name may be an XML tag, the `key` beside a `value`, or what PHP defines.
const ASSIGNMENT: &str = r#"([\w.-]+)(?:["']?[ \t]*[=:]|>|" +value=|',)[ \t]*["']?([^"'<\r\n]*)"#;
const CREDENTIAL_NAME: &str =
    r"(?i)passw(or)?d|passphrase|secret|token|(pass|pwd?|key|auth(ident)?|psk|salt|credentials?)(_?\d+)?$";
/// A name that says where a credential is or how it behaves.
const ABOUT_A_CREDENTIAL: &str =
    r"(?i)(file|path|dir|name|url|uri|type|header|ttl|length|expir\w*|timeout|lifetime)$";
/// Nothing, a switch, a variable, a path, or a pointer into a secret manager.
const NO_VALUE: &str = r"\A(|true|false|null|[\[{\]}|>~]+|\$[A-Z_]\w*|%\w+%|(\.{0,2}|~)/[a-z0-9_./-]+|(op://|ENC\[|!vault|!secret|# ).*)\z|\$[{(]|\{\{";
/// A manifest, a schema or a template is worth reading. Its credentials are masked one by one.
const OTHER_KIND: &str = r#"(?m)^(kind|openapi|paths):|"(\$schema|\$ref|swagger|openapi)"|^\{\{"#;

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
    static NAMES: LazyLock<[Regex; 6]> = LazyLock::new(|| {
        [STORES, SETTINGS, LONE_VALUES, ALL_SECRET, NOT_SETTINGS, TRANSLATIONS].map(pattern)
    });
    let [stores, settings, lone_values, all_secret, not_settings, translations] = &*NAMES;
    let path = format!("/{}", path.to_lowercase());
    let copies = [".bak", ".backup", ".old", ".orig", ".save", "~"];
    let path = copies.iter().find_map(|end| path.strip_suffix(end)).unwrap_or(&path);
    let is_script = text.starts_with("#!") && path.rsplit('/').next().is_some_and(|name| !name.contains('.'));
    if is_script || (translations.is_match(path) && !stores.is_match(path)) {
        return false;
    }
    let holds_a_value = || {
        (settings.is_match(path) && gives_a_credential(text, all_secret.is_match(path)))
            || (lone_values.is_match(path)
                && text.split_whitespace().take(2).count() == 1
                && is_value(text.trim()))
    };
    stores.is_match(path) || (!not_settings.is_match(path) && holds_a_value()) || has_shape_of_store(text)
}

pub(super) fn has_shape_of_store(text: &str) -> bool {
    static PATTERNS: LazyLock<Vec<Vec<Regex>>> = LazyLock::new(|| {
        let compile = |source: &&str| pattern(&source.replace(r"\s*V", r#"\s*"(-----|[^"$<{\s][^"\s]*")"#));
        SHAPES.iter().map(|row| row.iter().map(compile).collect()).collect()
    });
    PATTERNS.iter().any(|row| row.iter().all(|pattern| pattern.is_match(text)))
}

fn is_value(text: &str) -> bool {
    static PATTERN: LazyLock<Regex> = LazyLock::new(|| pattern(NO_VALUE));
    !PATTERN.is_match(text)
}

/// Here even a weak password counts. So does a made-up value under any name, and a login in an address.
fn gives_a_credential(text: &str, is_all_secret: bool) -> bool {
    static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
        [ASSIGNMENT, CREDENTIAL_NAME, ABOUT_A_CREDENTIAL, r"://[^/\s]*:[^/\s]+@|://[^/\s]{16,}@", OTHER_KIND]
            .map(pattern)
    });
    let [assignment, credential_name, about, login, other_kind] = &*PATTERNS;
    // A list is of tasks or of rules.
    let is_all_secret = is_all_secret && !text.lines().any(|line| line.starts_with("- "));
    !other_kind.is_match(text)
        && assignment.captures_iter(text).any(|found| {
            let (_, [name, value]) = found.extract();
            let value = value.trim().trim_end_matches(',');
            let is_named = credential_name.is_match(name) && !about.is_match(name);
            let is_made_up = value.len() >= 20 && value::is_secret(value, Evidence::Opaque);
            is_value(value) && (is_all_secret || is_named || is_made_up || login.is_match(value))
        })
}
