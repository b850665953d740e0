//! Tokens are built at run time, so that no scanner takes this file for a leak.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const FORMS: &str = r#"The login is `smtps://mailer:VALUE@relay.example:465`, set in `RELAY_URL`.
redis://:VALUE@cache:6379/0
app:VALUE@tcp(db:3306)/shop
jdbc:postgresql://db/shop?user=app&password=VALUE&ssl=true
Server=db;User Id=app;Password=VALUE;Encrypt=true
DefaultEndpointsProtocol=https;AccountKey=VALUE;EndpointSuffix=core
https://files.example/a?sv=1&sig=VALUE
export RELAY_PASSWORD=VALUE
PGPASSWORD='VALUE' psql
SMTP_PASS=VALUE
MAILGUN_KEY=VALUE
DB_PASSWORD_PROD=VALUE
  password: VALUE # rotate
password: |⏎  VALUE⏎
{"clientSecret": "VALUE", "id": 3}
{\"api_key\": \"VALUE\"}
apiKey = "VALUE"
:password => 'VALUE'
- name: DB_PASSWORD⏎  value: "VALUE"
<add key="SmtpPassword" value="VALUE" />
<password>VALUE</password>
builder.setPassword("VALUE")
CREATE USER app WITH PASSWORD 'VALUE';
CREATE USER app IDENTIFIED BY 'VALUE';
machine relay login mailer password VALUE
deploy --token VALUE --fast
deploy --password=VALUE
curl -s -u mailer:VALUE https://relay.example
mysql -u app -pVALUE shop
redis-cli -h cache -a VALUE ping
Authorization: Bearer VALUE
Authorization: token VALUE
X-Api-Key: VALUE
| Password | `VALUE` |
| Relay API key | VALUE | rotated yearly |
| Host | Password | Owner |⏎|---|---|---|⏎| a | none | b |⏎| relay | VALUE | ops |
- **Password:** VALUE
- **Password**: `VALUE`
The password is `VALUE`.
The password is VALUE.
The password is⏎“VALUE”, for now.
The password is:⏎⏎```text⏎VALUE⏎```
The password for the production relay is VALUE and never expires.
Sign in as `mailer` with password `VALUE`.
The shared password (`VALUE`) is known to all.
We set the password to **VALUE**.
The API key is currently `VALUE`.
`RELAY_PASSWORD` is set to `VALUE`.
Use `VALUE` as the relay password.
The credentials are `mailer` / `VALUE`.
Login: mailer:VALUE
SMTP_AUTH=mailer:VALUE
smtp.login("mailer", "VALUE")
Connect to `mailer:VALUE@relay.example`.
Authorization: VALUE
Password (production): VALUE
Password — VALUE
The relay password, `VALUE`, is shared.
Le mot de passe est `VALUE`.
パスワードは`VALUE`です。
密码：VALUE。"#;

const HARMLESS: &str = r#"postgres://user:password@localhost/db
postgres://postgres:postgres@localhost/db
postgres://app:${DB_PASSWORD}@db/shop
postgres://app:$DB_PASSWORD@db/shop
postgres://app:<password>@db/shop
postgres://app:****@db/shop
https://x-access-token:{token}@host/repo
https://host:8443/users/@me
https://[::1]:8443/a@b1234
ssh://git@host:22/a@v1234
password: ${{ secrets.DB_PASSWORD_2 }}
password: "{{ vault_db_password2 }}"
password = os.environ["DB_PASSWORD"]
password = settings.db2_password
password: Option<Utf8String>
PASSWORD=changeme
PASSWORD=%DB_PASSWORD%
PASSWORD_FILE=/run/secrets/db2024
API_KEY=your-api-key-12
password: op://prod/db2024/password
password: secret/data/prod/db2024
secret: prod/boxoffice/relay-v2
secret: relay-credentials-v2
secret: arn:aws:secretsmanager:eu-west-1:111122223333:secret:db-a1B2c3
password: $2b$12$R9h5cIPz0gi1URNNX3kh2OPST9PgBkqquzi2Ss7KIUgO2t0jWMUW
password_hash: 5f4dcc3b5aa765d61d8327deb882cf99
cache key: 5f4dcc3b5aa765d61d8327deb882cf99
nextPageToken: 5f4dcc3b5aa765d61d8327deb882cf99
max_tokens: 4096
The password is hashed with Argon2id.
The password is `bcrypt`-hashed.
The password is AES-256-GCM encrypted.
The password is `RELAY_PASSWORD_V2`.
The password is in 1Password, as ADR-0008 says.
Password: required
Mail mailto:Team2024Ops@example.com or pull app:Build20240101@sha256:5f4dcc3b
Store `password`, `address_line2` and token, 5f4dcc3b5aa765d6
auth: oauth2/authorization-code
password=*** retries=3
https://ci.example/badge.svg?token=Z92NHFQ70G
On the second pass: 2026-review-b7
The token: ADR-100/ADR-101
Uses tiktoken (cl100k_base encoding)
Password: ADR-0008
The token is base64url-encoded.
Bearer tokens and basic authentication are out of scope.
| Password | 12-character |
| Token | 2024-01-15T10:00:00Z |
See [it](../crates/acme-oauth/src/keys.rs#L318) and x/auth/key_check_cost_p256r1.
url: http://repo-auth.shop.svc.cluster.local:3000/v1/resolve
Migration auth: `src/Shop/Scripts/V202401150002__add_quotes.cql`
It uses `LOCK_TOKEN` (`quote-cache.service.ts:41-44,90`).
POST /token (login-relay:8443)
--set-secrets=TEST_PASSWORD=e2e-login:latest
| Token | `var(--space-5)` |
https://myuser:mypassword@example.com/units.yaml
redis://:new%2Bpass%2Fword%3D12@cache:6379/0
mysql -u app -p shop
docker run mysql -p 3306:3306
risk-assessment-for-the-2024-migration-of-all-services
-----BEGIN PUBLIC KEY-----⏎MFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEq7Lw92mXk3⏎-----END PUBLIC KEY-----"#;

fn noise(length: usize, seed: u64) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    "q7Z3".chars().chain(std::iter::repeat_with(|| random.alphanumeric())).take(length).collect()
}

fn values(text: &str) -> Vec<&str> {
    find(text).into_iter().map(|secret| &text[secret.span]).collect()
}

#[test]
fn a_value_is_found_in_every_form() {
    let made_up =
        [["fake", "Lantern", "9082", "fake"].join("-"), noise(24, 1), noise(9, 2) + "!#" + &noise(4, 3)];
    let mut missed = Vec::new();
    for (form, value) in FORMS.lines().flat_map(|form| made_up.iter().map(move |value| (form, value))) {
        for line_end in ["\n", "\r\n"] {
            let text = form.replace("VALUE", value).replace('⏎', line_end);
            if values(&text) != [value] {
                missed.push(format!("{text:?} gave {:?}", values(&text)));
            }
        }
    }
    assert!(missed.is_empty(), "{}", missed.join("\n"));
}

#[test]
fn placeholders_references_and_talk_are_left_alone() {
    let flagged: Vec<_> =
        HARMLESS.lines().filter(|line| !find(&line.replace('⏎', "\n")).is_empty()).collect();
    assert_eq!(flagged, [""; 0]);
    for stand_in in ["<secret>", "${SECRET}", "$SECRET", "xxxxxxxxxxxx", "REDACTED", "YOUR_KEY_HERE", MASK] {
        assert_eq!(values(&FORMS.replace("VALUE", stand_in).replace('⏎', "\n")), [""; 0]);
    }
}

#[test]
fn a_plain_word_counts_where_only_a_password_fits() {
    for form in ["mysql://app:VALUE@db", "DB_PASSWORD=VALUE", "Uid=app;Pwd=VALUE;"] {
        assert_eq!(values(&form.replace("VALUE", "marmalade")), ["marmalade"]);
    }
    assert_eq!(values(&format!("amqp://app:{}@queue/a@b", "m4/r9@ma")), ["m4/r9@ma"]);
}

#[test]
fn words_with_a_number_make_a_password() {
    for (form, joint) in [("password: VALUE", "_"), ("The password for the relay is `VALUE`.", "-")] {
        let value = ["Blue", "Horse", "42"].join(joint);
        assert_eq!(values(&form.replace("VALUE", &value)), [&value]);
    }
}

#[test]
fn known_formats_need_no_name() {
    let web_token = format!("eyJ{}.eyJ{}.{}", noise(20, 1), noise(400, 2), noise(43, 3));
    let aws = format!("AKIA{}", noise(16, 4).to_uppercase());
    let prefixed = formats::prefixes().filter(|prefix| !prefix.ends_with(['/', 'A']));
    for token in prefixed.map(|prefix| format!("{prefix}{}", noise(60, 5))).chain([web_token, aws]) {
        assert_eq!(values(&format!("We use {token}.")), [&token]);
    }
    for prefix in formats::prefixes() {
        assert_eq!(values(&format!("{prefix}{} {prefix}...", "x".repeat(60))), [""; 0]);
    }
    assert_eq!(values(&format!("AKIA{}EXAMPLE", noise(9, 6).to_uppercase())), [""; 0]);
}

#[test]
fn a_basic_header_is_decoded_before_it_is_judged() {
    use base64::Engine as _;
    let header =
        |login: &str| format!("Authorization: Basic {}", base64::prelude::BASE64_STANDARD.encode(login));
    assert_eq!(mask(&header("mailer:marmalade")), "Authorization: Basic [masked]");
    assert_eq!(find(&header("user:password")), []);
}

#[test]
fn a_private_key_is_masked_line_by_line() {
    let fence = |end: &str| format!("-----{end} RSA {} KEY-----", "PRIVATE");
    for joint in ["\n", "\r\n", "\n>   ", "\\n", " "] {
        let lines = [fence("BEGIN"), noise(64, 1), noise(64, 2), noise(6, 3) + "==", fence("END")];
        let masked = [fence("BEGIN"), MASK.into(), MASK.into(), MASK.into(), fence("END")];
        assert_eq!(mask(&lines.join(joint)), masked.join(joint));
    }
    assert_eq!(find(&format!("A key starts with {} and is long.", fence("BEGIN"))), []);
}

#[test]
fn a_long_value_is_masked_to_its_end() {
    assert_eq!(mask(&format!("token: \"{}\" # old", noise(2000, 1))), "token: \"[masked]\" # old");
}

#[test]
fn a_value_found_once_is_masked_wherever_it_recurs() {
    let value = noise(14, 1);
    let text = format!("Try {value}. The password is `{value}`.");
    assert_eq!(mask(&text), "Try [masked]. The password is `[masked]`.");
    let mut masker = Masker::for_text(&text);
    masker.learn(&format!("db://app:{}@host", "plum"));
    assert_eq!(masker.mask(&format!("x{value}x, plum, plumber")), "x[masked]x, [masked], plumber");
    assert!(!format!("{masker:?}").contains(&value));
}

fn jumble() -> impl Strategy<Value = String> {
    let pieces = FORMS
        .split_inclusive([' ', ':', '=', '`', '|'])
        .map(|piece| piece.replace("VALUE", &noise(12, 1)).replace('⏎', "\n"));
    let piece = prop_oneof![8 => prop::sample::select(pieces.collect::<Vec<_>>()), 1 => "\\PC{0,3}", 1 => "[ -~\n]{0,9}"];
    prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(7), failure_persistence: None, cases: 1000, ..ProptestConfig::default() })]

    #[test]
    fn spans_are_ordered_and_masking_is_stable(text in jumble()) {
        let found = find(&text);
        prop_assert!(found.windows(2).all(|pair| pair[0].span.end <= pair[1].span.start));
        prop_assert!(found.iter().all(|secret| !secret.span.is_empty()));
        let masked = mask(&text);
        prop_assert_eq!(masked.matches('\n').count(), text.matches('\n').count());
        prop_assert_eq!(find(&masked), []);
        prop_assert_eq!(mask(&masked), masked);
    }

    #[test]
    fn a_random_value_never_survives(seed: u64, form in prop::sample::select(FORMS.lines().collect::<Vec<_>>())) {
        let value = noise(32, seed);
        let text = form.replace("VALUE", &value).replace('⏎', "\n");
        prop_assert_eq!(mask(&text), text.replace(&value, MASK));
    }
}
