//! Which model fills a seat, where its provider is, and which key goes there.

use super::*;
use crate::reviewers::provider::Provider;

fn provider(model: &str, config: &str, env: &[(&str, &str)]) -> Provider {
    try_panel(config, &[model], env).unwrap().unwrap().models_of("a")[0].server().unwrap().clone()
}

fn names(panel: &Panel, seat: &str) -> Vec<String> {
    panel.models_of(seat).iter().map(|model| model.name.clone()).collect()
}

#[test]
fn a_key_alone_names_no_model() {
    let config = "[providers.openai]\nconcurrency = 2";
    assert!(try_panel(config, &[], &[("OPENAI_API_KEY", "k"), ("OLLAMA_HOST", "h")]).unwrap().is_none());
}

#[test]
fn a_seat_takes_the_flags_then_its_own_entry_then_the_default() {
    let config = "[models]\ndefault = 'ollama/x'\n[models.seats]\nb = ['gemini/y', 'ollama/hf.co/z:8b']";
    assert_eq!(names(&panel(config, &[]), "a"), ["ollama/x"]);
    assert_eq!(names(&panel(config, &[]), "b"), ["gemini/y", "ollama/hf.co/z:8b"]);
    assert_eq!(names(&panel(config, &["openai/p", "openai/q"]), "b"), ["openai/p", "openai/q"]);
}

#[test]
fn a_mistake_is_named_with_its_fix() {
    let own = "models.default = 'own/m'\n[providers.own]\n";
    let cases = [
        ("models.default = 'gpt'", "not written PROVIDER/NAME"),
        ("models.default = 'openai/'", "not written PROVIDER/NAME"),
        ("models.default = 3", "or a list of them"),
        ("models.default = []", "seat a has no model"),
        (
            "models.default = 'open/m'",
            "ollama, claude-code, codex, cursor, copilot-cli, gemini-cli, or add [providers.open]",
        ),
        ("models.seats.a = 'openai/m'", "seat b has no model"),
        ("models.seats.z = 'openai/m'", "the seats are a, b,"),
        (&format!("{own}base_url = 'http://localhost'"), "api = \"openai-chat\""),
        (&format!("{own}api = 'openai-chat'"), "has no base_url"),
        (&format!("{own}api = 'openai'"), "openai-responses"),
        (&format!("{own}api = 'gemini'\nbase_url = 'localhost:80'"), "starting with https://"),
        ("limits.concurrency = 0", "nonzero"),
        ("limits.timeout = 3", "timeout_seconds"),
    ];
    for (config, advice) in cases {
        assert_says(&format!("{:#}", try_panel(config, &[], &[]).unwrap_err()), advice);
    }
}

#[test]
fn a_key_pasted_as_key_env_is_not_repeated() {
    let error = try_panel("providers.openai.key_env = 'gsk_pasted'", &["openai/m"], &[]).unwrap_err();
    assert!(
        format!("{error:#}").contains("environment variable") && !format!("{error:#}").contains("pasted")
    );
}

#[test]
fn the_usual_key_goes_only_where_the_user_sent_it() {
    let env = [("ANTHROPIC_API_KEY", " secret\r\n"), ("ANTHROPIC_BASE_URL", "https://gateway.example")];
    for (table, is_sent) in [
        ("", true),
        ("base_url = 'https://gateway.example/other'", true),
        ("base_url = 'http://localhost:4000'", false),
        ("base_url = 'http://[::1]:4000'", false),
        ("base_url = 'https://other.example'\nkey_env = 'ANTHROPIC_API_KEY'", true),
        ("base_url = 'https://other.example'", false),
        ("base_url = 'http://gateway.example'", false),
        ("base_url = 'https://gateway.example:8443'", false),
        ("base_url = 'https://gateway.example@other.example'", false),
        ("base_url = 'https://localhost.other.example'", false),
        ("base_url = 'https://127.0.0.1.other.example'", false),
    ] {
        let provider = provider("anthropic/m", &format!("[providers.anthropic]\n{table}"), &env);
        assert_eq!(provider.key().map(|key| &*key.secret), is_sent.then_some("secret"), "{table}");
        assert!(!format!("{provider:?}").contains("secret"));
    }
}

#[test]
fn a_key_is_needed_at_the_vendor_and_where_one_is_named() {
    let reason = |model, config, env| provider(model, config, env).unavailable().map(str::to_owned);
    assert_says(
        &reason("gemini/m", "", &[("GEMINI_API_KEY", " ")]).unwrap(),
        "GEMINI_API_KEY or GOOGLE_API_KEY",
    );
    assert_says(&reason("ollama/m", "providers.ollama.key_env = 'OWN_KEY'", &[]).unwrap(), "set OWN_KEY");
    assert_says(&reason("openai/m", "", &[("OPENAI_API_KEY", "“k”")]).unwrap(), "copy the key again");
    assert_eq!(reason("gemini/m", "", &[("GOOGLE_API_KEY", "k")]), None);
    assert_eq!(reason("ollama/m", "", &[]), None);
    assert_eq!(reason("openai/m", "", &[("OPENAI_BASE_URL", "http://localhost:8000/v1")]), None);
}

#[test]
fn ollama_host_is_read_as_ollama_reads_it() {
    for (host, endpoint) in [
        ("", "http://127.0.0.1:11434"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        (":8080", "http://127.0.0.1:8080"),
        ("\"box.example\"", "http://box.example:11434"),
        ("box.example:80/ollama/", "http://box.example/ollama"),
        ("::1", "http://[::1]:11434"),
        ("[::1]", "http://[::1]:11434"),
        ("[::]:8080", "http://127.0.0.1:8080"),
        ("https://me:secret@box.example?token=secret", "https://box.example"),
    ] {
        assert_eq!(provider("ollama/m", "", &[("OLLAMA_HOST", host)]).endpoint(), endpoint, "{host}");
    }
}

#[test]
fn a_route_is_joined_to_a_base_url_however_that_ends() {
    for (model, base, url) in [
        ("anthropic/m", "https://a.example", "https://a.example/v1/messages"),
        ("anthropic/m", "https://a.example/v1/", "https://a.example/v1/messages"),
        (
            "openai/m",
            "https://a.example/openai/v1?version=2",
            "https://a.example/openai/v1/responses?version=2",
        ),
        ("gemini/models/m", "https://a.example/", "https://a.example/v1beta/models/m:generateContent"),
        ("gemini/../m?", "https://a.example", "https://a.example/v1beta/models/..%2Fm%3F:generateContent"),
    ] {
        let (name, id) = model.split_once('/').unwrap();
        let provider = provider(model, &format!("providers.{name}.base_url = '{base}'"), &[]);
        assert_eq!(provider.url(&provider.api.wire().route(id)).as_str(), url);
    }
}
