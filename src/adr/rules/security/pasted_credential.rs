use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::Prose;
use crate::adr::rules::rule::{History, Hit, Rule};
use crate::base::secrets::Secret;
use crate::engine::Priority;

pub const RULE: Rule = Rule {
    name: "pasted-credential",
    seat: Seat::Security,
    priority: Priority::P0,
    history: History::Blocks,
    summary: "A record holds no password, token or private key.",
    details: "The whole file is searched, code and comments included. The value is masked in every \
        message and snippet.",
    fix: "Revoke the credential, since the history keeps it, and name the place where it is stored \
        instead.",
    bad: "# 9. Retry quotes\n\nWe call `https://shop:Harbour-7319-Lantern@quotes.example/v2`.\n",
    good: "# 9. Retry quotes\n\nWe call the address in `QUOTES_URL`, which the vault fills.\n",
    check,
};

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let hit =
        |secret: &Secret| Hit::at(&secret.span, format!("a credential is pasted here: {}", secret.kind));
    // The lines of one key are one finding.
    let continues = |a: &Secret, b: &Secret| adr.text(&(a.span.end..b.span.start)).trim().is_empty();
    adr.secrets.chunk_by(continues).filter_map(|lines| lines.first()).map(hit).collect()
}
