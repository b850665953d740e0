//! Each flaw in an ADR's claims about the repository, in many wordings, with its sound twins.

use super::{ADVISES, BLOCKS, PASSES, expect, review};
use crate::engine::Priority;

const CONTEXT: &str = "## Context\n\n@";
const DECISION: &str = "## Decision Outcome\n\n@";
const HOLDS_IN_PART: &str = "-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: superseded by ADR 8\n\n\
    ADR 8 replaces the store. The rules for keys remain in force.";

#[test]
fn a_missing_file_cited_as_existing() {
    let claims = [
        "The waits come from `jittered_delay`, which already exists in `src/backoff.py`.",
        "We will reuse the existing helper in `src/backoff.py`.",
        "We will call the limiter that we already have in `src/limits.py`.",
        "We will add the retry to the existing loop in `src/backoff.py`.",
        "The delay is already implemented in `lib/backoff.py`, so no new code is needed.",
        "`src/backoff.py` already computes the waits.",
        "The existing `backoff.py` stays as it is.",
        "We will build on `src/backoff.py`, which has been in production since May.",
        "The waits come from `jittered_delay` in `src/backoff.py`.",
        "Today src/backoff.py computes the waits.",
        "It uses the formatter that is already\nin `src/format.py`.",
        "The limit stays as currently set in `config/limits.toml`.",
        "If a call fails, we wait as long as the existing helper in `src/backoff.py` says.",
        "Their waits come from a helper that already exists in `src/backoff.py`.",
        "The new loop calls `jittered_delay`, an existing function in `src/backoff.py`.",
        "We will write a loop around `jittered_delay`, which `src/backoff.py` already provides.",
        "We will replace the fixed wait with the existing `src/backoff.py`.",
        "The helper lives in `src/backoff.py` today and was tested last year.",
        "Keys are built by `cache_key`, already defined in `src/keys.py`, so that no new format is needed.",
        "See `src/backoff.py:12`.",
        "The existing `.quotesrc.py` sets the limit.",
        "Today's `src/backoff.py` already computes the waits.",
        "Checkout's `src/backoff.py` already computes the waits.\n-- checkout/main.py --",
    ];
    expect("missing-file", BLOCKS, DECISION, &claims);
    let descriptions = [
        "Checkout asks for a price through `fetch_quote` in `src/carriers.py`.",
        "`src/carriers.py` makes one request.",
        "The `save` function in `src/photos.py` writes each file to disk.",
    ];
    expect("missing-file", BLOCKS, CONTEXT, &descriptions);
}

#[test]
fn a_file_that_is_proposed_gone_or_elsewhere() {
    let sound = [
        "We will create `src/backoff.py`.",
        "The loop goes in a new module, `src/backoff.py`.",
        "The loop will live in `src/backoff.py`.",
        "We will move the existing helper to `src/backoff.py`.",
        "We will extract `jittered_delay` into `src/backoff.py`.",
        "The helper already exists, and the loop goes in `src/backoff.py`.",
        "`src/backoff.py` (new) holds the loop.",
        "We add `src/backoff.py`. Callers import `src/backoff.py` and nothing else.",
        "A new `src/backoff.py` wraps the existing client.",
        "We will test the existing client in a new file, `src/test_quotes.py`.",
        "There is currently no `src/backoff.py`.",
        "`src/backoff.py` does not exist.",
        "`src/backoff.py` was removed in May.",
        "May's release already shrank the package, dropping `src/backoff.py`.",
        "Each carrier has a module, e.g. `src/acme.py`.",
        "The upstream fix is already in `src/pool.py`.",
        "The helper already exists in `timing.py`.",
        "The helper already exists in `./src/timing.py`.",
        "The helper already exists in `../../src/timing.py`.",
        "We already use `Node.js`, `application/json` and `/etc/hosts.conf`.",
        "We already publish `https://quotes.example/src/a.py` and `src/*.py`.",
        "Settings are already in `src/local.py`.\n-- .gitignore --\nlocal.py",
        "The domain cannot import `src/vault/`.",
        "The historical release path used `src/release.py`.",
        "Images are already signed by `image-tools/sign.py`.",
        "`signal/field.py` already fits the model.\n-- libs/acme-signal/src/field.py --",
        "We already removed `src/backoff.py`.",
        "A rule verifies that a `.test.py` file exists in the tree.",
        "The existing `.rules.py` stays safe.\n-- src/a.rules.py --",
        "The existing `_test.py` is the pattern.\n-- src/a_test.py --",
        "The existing `types.py` files stay.",
        "Each `handler.py` already logs.",
        "Home Assistant's `src/discovery.py` already matches the topic.",
        "In Django, `src/query.py` already caches rows.",
        "The check already exists in `src/query.py` of Django.",
        "* xiaomi-ble `src/parser.py:12` has a known answer.",
        "`discovery.py:12` drops it. The source is `homeassistant/mqtt/discovery.py`.",
        "`src/pool.py:12` leaks. [Source](https://code.example/acme/db/blob/main/src/pool.py)",
        "```\nthe existing src/backoff.py\n```",
        "The limit is already in `shop-values` `src/limits.py`.",
    ];
    let data = ["The rate is already in `export.toml`."];
    expect("missing-file", ADVISES, DECISION, &data);
    expect("missing-file", PASSES, DECISION, &sound);
    expect("missing-file", PASSES, CONTEXT, &sound);
}

#[test]
fn a_missing_symbol() {
    let claims = [
        "The waits come from `backoff_delay`, which already exists in `src/timing.py`.",
        "We will reuse the `backoff_delay()` helper in [src/timing.py](../../src/timing.py).",
        "`src/timing.py` already provides `backoff_delay`.",
        "See `src/timing.py::backoff_delay`.",
        "We will call the existing `backoff_delay` function.",
        "We will reuse `fetch_quote` from `src/timing.py`.",
        "Each rate goes through the ParseRate() function that src/timing.py provides today.",
        "Each rate goes through `ParseRate`, which `src/timing.py` already defines.",
        "Each rate goes through the parse_rate function that `src/timing.py` currently exports.",
        "src/timing.py already implements ParseRate().",
        "We will reuse rates.Parse() from src/timing.py.",
        "We will call the existing ParseRate() on each rate.",
    ];
    expect("missing-symbol", BLOCKS, DECISION, &claims);
    expect(
        "missing-symbol",
        BLOCKS,
        CONTEXT,
        &["The `price` function in `src/quotes.py` makes one request."],
    );
    let sound = [
        "We will add `backoff_delay` in `src/timing.py`.",
        "A new `backoff_delay` function in `src/timing.py` computes the wait.",
        "We will call the existing `jittered_delay` function.",
        "We will reuse `timing.jittered_delay(attempt)` from `src/timing.py`.",
        "We will add `backoff_delay` to the existing `src/timing.py`.",
        "Each wait comes from the jittered_delay() function that src/timing.py provides today.",
        "Each rate goes through a ParseRate() function that src/timing.py will provide.",
        "We will add a ParseRate() function, which src/timing.py exports.",
        "```\nthe existing ParseRate() in src/timing.py\n```",
    ];
    expect("missing-symbol", PASSES, DECISION, &sound);
}

#[test]
fn a_line_past_the_end() {
    let past = [
        "See `src/timing.py:1-9`.",
        "See line 9 of `src/timing.py`.",
        "See `timing.py`, lines 2 to 9.",
        "See [it](../../src/timing.py#L1-L9).",
    ];
    expect("missing-line", BLOCKS, DECISION, &past);
    expect("missing-line", PASSES, DECISION, &["See `src/timing.py:1-2`.", "It was at `src/timing.py:90`."]);
}

#[test]
fn links() {
    let dead = [
        "The new loop uses [the helper](../../src/backoff.py).",
        "We will add a call to [the helper](../../src/backoff.py).",
        "![Flow](flow.png)",
        "See [it][a].\n\n[a]: /src/backoff.py",
        "[ADR 3](0003-limits.md) sets the limit.",
    ];
    expect("dead-link", BLOCKS, DECISION, &dead);
    expect("dead-link", ADVISES, DECISION, &["[a](src/timing.py)", "[a](../guide/)"]);
    let sound = [
        "[a](../../src/), [b](/src/timing.py#L1), [c](0008-database-queue.html), [d](../0008-database-queue/)",
        "[a](https://quotes.example/a.md), [b](mailto:a@example.org), [c](../../../../issues/4)",
        "We will create [the runbook](../runbook.md).",
        "[a](../a%20b.txt)\n-- docs/a b.txt --",
    ];
    expect("dead-link", PASSES, DECISION, &sound);
    for (target, scheme) in [("quotes.dev/docs", "`https://`"), ("ops@example.org", "`mailto:`")] {
        let findings = review(&format!("# 9. Retry quotes\n\n[a]({target})\n"));
        assert!(findings.iter().any(|it| it.rule == "dead-link" && it.fix.contains(scheme)), "{findings:?}");
    }
    let anchors = [
        "[a](#decision-outcome), [b](#9-retry-quotes), [c](../a.md#größe-1)\n-- docs/a.md --\n# A\n## Größe",
    ];
    expect("dead-anchor", PASSES, DECISION, &anchors);
    expect("dead-anchor", ADVISES, DECISION, &["[a](#outcome)", "[c](../a.md#b)\n-- docs/a.md --\n# A"]);
}

#[test]
fn an_absent_adr() {
    let cited = ["As ADR 3 requires, we time out.", "The new loop follows ADR-0003.", "Supersedes: ADR-3"];
    expect("missing-record", BLOCKS, DECISION, &cited);
    let index = "ADR-3 sets the limit.\n-- docs/adr/README.md --\n| 3 | Accepted |\n| 4 | Reserved |";
    expect("missing-record", BLOCKS, DECISION, &[index]);
    let sound = [
        "A follow-up, ADR-10, will set the limit.",
        "See [ADR 3](https://platform.example/adr/3).",
        "The platform team's ADR 3 sets the limit.",
        "ADR-3 was withdrawn.",
        "Legacy ID: ADR-0003.",
        "ADR-3 sets the limit.\n-- docs/adr/README.md --\n| ADR-0003 | Limits | Reserved |",
        "ADR-3 sets the limit.\n-- docs/adr/README.md --\n| 0003 | Limits | withdrawn |",
        "Write ADR-00XX on the limit.",
        "### ADR-012 (prospective): Limits",
        "The limit is in v0-appliance ADR-225.",
        "The limit is that of `auth-service` ADR-3.",
        "ADR-3 / auth-service#41 sets the limit.",
        "ADR-3 sets the limit.\n-- docs/notes.md --\nNotes\n\n### ADR-003: Limits",
    ];
    expect("missing-record", PASSES, DECISION, &sound);
}

#[test]
fn reliance_on_a_retired_adr() {
    let relying = [
        "We will use the Redis queue that [ADR 7](0007-redis-queue.md) establishes.",
        "Following ADR-0007, jobs go through Redis.",
        "Jobs go through [the queue](./0007-redis-queue.md#decision), which replaces the cron job.",
        "As decided in [7. Queue work in Redis](0007-redis-queue.md), jobs go through Redis.",
        "ADR 7 chose Redis, so jobs go there.",
        "Jobs use the queue of `docs/adr/0007-redis-queue.md`.",
        "Requests no longer wait, because they use the queue of ADR 7.",
        "A duplicate job is rejected by the queue that ADR 7 requires.",
        "We replace the cron job with the queue of ADR 7.",
        "Per ADR 5 we cache.\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: rejected",
        "Per ADR 5 we cache.\n-- docs/adr/0005-cache.md --\n---\nstatus: deprecated\n---\n# Cache",
    ];
    expect("relies-on-retired", BLOCKS, DECISION, &relying);
    let aware = [
        "We use the queue of [ADR 8](0008-database-queue.md), which superseded [ADR 7](0007-redis-queue.md).",
        "ADR 7 chose Redis. ADR 8 then moved jobs to the database.",
        "The Redis queue of ADR 7 has since been replaced.",
        "ADR 7 (superseded) shows why jobs were lost. We avoid the fault of ADR 7.",
        "ADR 7 no longer applies.",
        "Tokens follow auth-service ADR 7.",
        "Unlike ADR 7, we keep jobs in rows.",
        "We do not use the queue of ADR 7.",
        "ADR 5 was rejected for its cost.\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: rejected",
    ];
    expect("relies-on-retired", PASSES, DECISION, &aware);
    expect("relies-on-retired", ADVISES, "## References\n\n@", &["* [ADR 7](0007-redis-queue.md)"]);
    let lesser =
        ["| Relates to | ADR-7 |", "See also ADR 7.", &format!("Per ADR 5 we cache.\n{HOLDS_IN_PART}")];
    expect("relies-on-retired", ADVISES, DECISION, &lesser);
}

#[test]
fn shared_numbers() {
    let frame = "-- docs/adr/@ --\n# Another\n\nStatus: accepted";
    expect("duplicate-number", BLOCKS, frame, &["009-other.md", "ADR-9-other.md"]);
    let apart = ["0009-retry-quotes.de.md", "0009-amendment-1.md", "0009-A-part.md", "billing/0009-other.md"];
    expect("duplicate-number", PASSES, frame, &apart);
    expect("duplicate-number", PASSES, frame, &["0009-implementation-status.md"]);
    let second = "-- docs/adr/0009-more.md --\n# 9. More\n\nStatus: accepted\n\n@";
    expect("duplicate-number", ADVISES, second, &["Supersedes: ADR-9", "It goes with 0009-retry-quotes.md."]);
    let titled = "-- docs/adr/0009-contexts.md --\n# ADR-009 @\n\nStatus: accepted";
    expect("duplicate-number", PASSES, titled, &["Appendix: Bounded contexts"]);
    expect("duplicate-number", BLOCKS, titled, &["Appendix layout for invoices"]);
}

#[test]
fn governed_code_that_is_absent_where_git_cannot_say_more() {
    let stale = ["Every wait comes from `src/backoff.py`.", "Carriers live under `src/carriers/`."];
    expect("stale-decision", ADVISES, DECISION, &stale);
    expect("stale-decision", PASSES, CONTEXT, &stale);
    expect("stale-decision", PASSES, "Status: deprecated\n\n## Decision\n\n@", &stale);
    expect("stale-decision", PASSES, "Status: amended by ADR 8\n\n## Decision\n\n@", &stale);
    expect("stale-decision", PASSES, "Status: proposed\n\n## Decision\n\n@", &stale);
    let sound = [
        "Every wait comes from `src/backoff.py` or `src/timing.py`.",
        "Every wait comes from `src/old/timing.py`.",
        "Every wait comes from `lib/backoff.py`.",
        "Carriers live under `src/v3/net/carriers/`.\n-- net/carriers/a.py --\n-- docs/carriers/a.py --",
        "We will create `src/backoff.py`.",
        "We retire `src/backoff.py`.",
        "No job calls anything under `src/carriers/`.",
        "A job must not change `src/backoff.py`.",
        "**Banned.**\n- Any change under `src/carriers/`.",
        "State is kept in `src/state/`.\n-- .gitignore --\nsrc/state/*",
        "These are to be deleted:\n\n* `src/backoff.py`",
    ];
    expect("stale-decision", PASSES, DECISION, &sound);
}

#[test]
fn a_scope_that_matches_nothing() {
    let frame = "```json\n@\n```";
    expect("stale-decision", ADVISES, frame, &[r#"{"path_glob": "src/**/*.{c,h}"}"#]);
    let sound = [
        r#"{"path_glob": "src/**/*.{c,py}"}"#,
        r#"[{"path_glob": "src/*.py"}, {"path_glob": "src/*.pyi"}]"#,
        r#"{"path_glob": "backend"}"#,
    ];
    expect("stale-decision", PASSES, frame, &sound);
}

#[test]
fn code_that_cites_an_absent_or_retired_adr() {
    let frame = "-- src/jobs.py --\n@";
    let stale = [
        "# Per ADR 0007.",
        "# Per ADR #42, and see #421.",
        "# See docs/adr/0007-redis-queue.md",
        "\"\"\"Queues a job (adr-7).\"\"\"",
        "run()  # größer: ADR-42",
        "# ADR-5\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: deprecated",
        "# ARCH-002\n-- docs/adr/ARCH-001-cache.md --\n# Cache\n\nStatus: accepted",
    ];
    expect("stale-citation", ADVISES, frame, &stale);
    let sound = [
        "# ADR-8",
        "# ADR-007/008",
        "# Introduced in ADR-7.",
        "# Comes with queuelib 3.0.1 (ADR-42).",
        &format!("# ADR-5\n{HOLDS_IN_PART}"),
        "# ADR-5\n-- docs/adr/0005-cache.md --\n---\nstatus: superseded-in-part by ADR-8\n---\n# 5. Cache",
        "# ADR-5\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: superseded by ADR 8\n\nIts key survives.",
        "# ADR-5\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: superseded",
        "# The same as without #422 (ADR-422).",
        "# auth-service#135 / ADR-7",
        "# ADR-7\n\n\n\n\n# ADR-8",
        "# Jobs used to follow ADR-7.",
        "name = \"see ADR-7\"",
        "# OPS-ADR-7, quadr 7 and ARCH-002",
        "# ADR-42\n# https://platform.example/42\n-- src/more.py --\n# ADR-42",
        "# ADR-42\n-- docs/notes.md --\nNotes\n\n### ADR-42: Limits",
        "# ADR-41, ADR-42, ADR-43 and ADR-44",
        "# ADR-41, ADR-42, ADR-43 and ADR-44 go with ADR-5, ADR-7, ADR-8 and ADR-9.\n\
         -- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: accepted",
        "# Generated. DO NOT EDIT.\n# ADR-7",
        "-- tests/jobs.py --\n# ADR-7\n-- src/migrations/a.py --\n# ADR-7\n-- src/a.json --\nADR-7",
        "# ADR-5\n-- docs/adr/0005-cache.md --\n# 5. Cache\n\nStatus: superseded by ADR 8 (the timeouts only)",
    ];
    expect("stale-citation", PASSES, frame, &sound);
}

#[test]
fn a_status_that_is_dictated_for_another_adr_makes_no_circle() {
    let dictated =
        ["## Supersedes\n\n- ADR-8. Set its status to\n  `Superseded by ADR-009` when this merges."];
    expect("circular-supersession", PASSES, "Status: proposed\n\n@", &dictated);
    let editions = [
        "Status: accepted\n\nSupersedes: 0009-retry-once.md",
        "Status: superseded by ADR-9\n-- docs/adr/current/0009-retry.md --\n# 9. Retry\n\nStatus: accepted",
    ];
    expect("circular-supersession", PASSES, "@", &editions);
    expect("circular-supersession", BLOCKS, "@", &["Status: superseded by ADR-9"]);
}

#[test]
fn the_fate_of_an_amendment_is_not_the_adr_s_own() {
    let frame = "## Status\n\nAccepted\n\nExtended by ADR 5, which\nadds a limit.@Superseded by\nADR 8.";
    expect("one-sided-supersession", PASSES, frame, &[" "]);
    expect("one-sided-supersession", ADVISES, frame, &["\n\n", "\n"]);
}

#[test]
fn a_supersession_of_a_part_is_advice() {
    let frame = "Status: accepted\n\nSupersedes: ADR-8 @";
    expect(
        "one-sided-supersession",
        ADVISES,
        frame,
        &["— **the serving mode only**", "\n\nThat is, the retry parts of ADR 8."],
    );
    expect("one-sided-supersession", BLOCKS, frame, &[""]);
}

#[test]
fn adr_numbers_and_type_names_are_no_credentials() {
    expect("pasted-credential", PASSES, DECISION, &["```\nsigningKey: Ed25519PrivateKey\n```"]);
    expect(
        "pasted-credential",
        PASSES,
        DECISION,
        &["Runners send their **OIDC token** (ADR-0047/0049 — read-only)."],
    );
}

#[test]
fn a_made_up_password_is_an_example_only_in_code_or_among_tests() {
    let call = format!("portal.setPassword(\"shop{}\")", 1234);
    expect("pasted-credential", ADVISES, "```\n@\n```", &[&call]);
    expect("pasted-credential", ADVISES, "## Test users\n\n@", &[&call, "postgres://app:shop_password@db"]);
    expect("pasted-credential", Some(Priority::P0), "## Decision\n\n@", &[&call]);
    expect("pasted-credential", Some(Priority::P0), "```\n@\n```", &[&call.replace("12", "97")]);
    let stock = ["portal.setPassword(\"passw0rd\")", "my password is hunter2"];
    expect("pasted-credential", ADVISES, "```\n@\n```", &stock[..1]);
    expect("pasted-credential", ADVISES, "The log keeps `\"@\"`.", &stock[1..]);
    expect("pasted-credential", Some(Priority::P0), DECISION, &[stock[0], &format!("`{call}`")]);
}

#[test]
fn a_number_of_another_series_names_no_adr() {
    let frame = "Status: accepted\n\nSupersedes: @";
    expect("one-sided-supersession", PASSES, frame, &["REQ-008 (Queued jobs)"]);
    expect("missing-record", PASSES, frame, &["REQ-003"]);
    let own = [
        "ARCH-005\n-- docs/adr/ARCH-005-cache.md --\n# Cache\n\nStatus: accepted",
        "ARCH-005\n-- docs/adr/0005-cache.md --\n# ARCH-005: Cache\n\nStatus: accepted",
    ];
    expect("one-sided-supersession", BLOCKS, frame, &own);
}
