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
        message and snippet. A value such as `alice123` or `shop_password` is taken for an example, \
        and is P2, in a code block or under a heading on tests or examples. So are `hunter2` and `passw0rd`, \
        in inline code too.",
    fix: "Revoke the credential, since the history keeps it, and name the place where it is stored \
        instead.",
    bad: "# 9. Retry quotes\n\nWe call `https://shop:Harbour-7319-Lantern@quotes.example/v2`.\n",
    good: "# 9. Retry quotes\n\nWe call the address in `QUOTES_URL`, which the vault fills.\n",
    check,
};

static MADE_UP: Cue = Cue::new(r"^[a-z_-]+(123(4(56?)?)?|[_-](password|secret|token))$");
/// The passwords of every tutorial.
static STOCK: Cue = Cue::new(r"(?i)^(hunter2|p[a@]ssw[o0]rd)$");
static FOR_SHOW: Cue = Cue::new(r"\b(test(s|ing)?|demo|examples?|samples?)\b");

fn check(adr: &Prose, _: &Context) -> Vec<Hit> {
    let hit = |Secret { span, kind }: &Secret| {
        let is_for_show = || {
            adr.doc.verbatim.iter().any(|block| block.contains(&span.start))
                || adr
                    .sections_around(span.start)
                    .next()
                    .is_some_and(|it| FOR_SHOW.is_in(adr.said(&it.heading.span)))
        };
        let is_stock = STOCK.is_in(adr.text(span));
        let is_example = ((is_stock || MADE_UP.is_in(adr.text(span))) && is_for_show())
            || (is_stock && adr.is_code(span.start));
        Hit::at(span, format!("a credential is pasted here: {kind}")).advice_if(is_example)
    };
    // The lines of one key are one finding.
    let continues = |a: &Secret, b: &Secret| adr.text(&(a.span.end..b.span.start)).trim().is_empty();
    adr.secrets.chunk_by(continues).filter_map(|lines| lines.first()).map(hit).collect()
}
