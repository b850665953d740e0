use crate::adr::rules::reading::Record;
use crate::adr::rules::rule::{Hit, Rule};
use crate::adr::rules::surroundings::Surroundings;
use crate::adr::{Priority, Seat};
use crate::secrets::Secret;

pub const RULE: Rule = Rule {
    name: "pasted-credential",
    seat: Seat::Security,
    priority: Priority::P0,
    blocks_history: true,
    summary: "A record holds no password, token or private key.",
    details: "The whole file is searched, code and comments included. The value is masked in every \
        message and snippet.",
    fix: "Revoke the credential, since the history keeps it, and name the place where it is stored \
        instead.",
    bad: "# 9. Retry quotes\n\nWe call `https://shop:Harbour-7319-Lantern@quotes.example/v2`.\n",
    good: "# 9. Retry quotes\n\nWe call the address in `QUOTES_URL`, which the vault fills.\n",
    check,
};

fn check(record: &Record, _: &Surroundings) -> Vec<Hit> {
    let hit =
        |secret: &Secret| Hit::at(&secret.span, format!("a credential is pasted here: {}", secret.kind));
    // The lines of one key are one finding.
    let continues = |a: &Secret, b: &Secret| record.text(&(a.span.end..b.span.start)).trim().is_empty();
    record.secrets.chunk_by(continues).filter_map(|lines| lines.first()).map(hit).collect()
}
