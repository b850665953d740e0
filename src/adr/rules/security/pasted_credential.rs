use crate::adr::Seat;
use crate::adr::rules::context::Context;
use crate::adr::rules::prose::{Cue, Prose};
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
        message and snippet. In a code block, a word that ends in `1234` is taken for an example, and is P2.",
    fix: "Revoke the credential, since the history keeps it, and name the place where it is stored \
        instead.",
    bad: "# 9. Retry quotes\n\nWe call `https://shop:Harbour-7319-Lantern@quotes.example/v2`.\n",
    good: "# 9. Retry quotes\n\nWe call the address in `QUOTES_URL`, which the vault fills.\n",
    check,
};

static COUNTS_UP: Cue = Cue::new(r"^[a-z_-]+1234(56?)?$");

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let hit = |Secret { span, kind }: &Secret| {
        let is_in_code = adr.doc.verbatim.iter().any(|block| block.contains(&span.start));
        Hit::at(span, format!("a credential is pasted here: {kind}"))
            .advice_if(is_in_code && COUNTS_UP.is_in(adr.text(span)))
    };
    // The lines of one key are one finding.
    let continues = |a: &Secret, b: &Secret| adr.text(&(a.span.end..b.span.start)).trim().is_empty();
    adr.secrets.chunk_by(continues).filter_map(|lines| lines.first()).map(hit).collect()
}
