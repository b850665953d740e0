//! Extra request headers: where their values come from, and where they never go.

use super::*;

const GATE: &str = "header_env = { X-Gate = 'GATE' }";

fn with_env(config: &str, model: &str, env: &[(&str, &str)]) -> Finished {
    run(&try_panel(config, &[model], env).unwrap().unwrap(), Poll::of(1))
}

#[test]
fn every_format_sends_them_and_they_replace_its_own() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes"));
        let config =
            server.config(api) + "key_env = 'KEY'\nheader_env = { X-Gate = 'GATE', Authorization = 'LOGIN' }";
        with_env(&config, "test/m", &[("KEY", "key-1"), ("GATE", " open\n"), ("LOGIN", "Basic YTpi")])
            .answer();
        let headers = &server.requests()[0].headers;
        assert_eq!([&headers["x-gate"], &headers["authorization"]], ["open", "Basic YTpi"], "{api}");
    }
}

#[test]
fn nothing_is_sent_without_a_usable_value() {
    let server = ModelServer::start(|_| vote("yes"));
    let config = server.config("anthropic") + GATE;
    assert_eq!(with_env(&config, "test/m", &[]).reason(), "test/m: the header X-Gate has no value; set GATE");
    for value in ["two\nlines", "naïve"] {
        assert_says(with_env(&config, "test/m", &[("GATE", value)]).reason(), "GATE holds characters");
    }
    assert!(server.requests().is_empty());
}

#[test]
fn a_value_in_the_file_is_refused_and_not_repeated() {
    for table in ["{ X-Gate = 'pasted' }", "{ 'X-Gate: pasted' = 'GATE' }"] {
        let error = try_panel(&format!("providers.openai.header_env = {table}"), &["openai/m"], &[]);
        let error = format!("{:#}", error.unwrap_err());
        assert!(error.contains("environment variable") && !error.contains("pasted"), "{error}");
    }
    let program = try_panel(&format!("providers.codex.{GATE}"), &["codex/m"], &[]);
    assert_says(&format!("{:#}", program.unwrap_err()), "header_env does not apply");
}

#[test]
fn a_value_that_the_server_repeats_is_masked_unless_it_names_the_model() {
    let server = ModelServer::start(|request| match &*request.model {
        "tulip" => vote("yes"),
        _ => Reply::Raw(403, json!({"error": "no entry with tulip"})),
    });
    let (config, env) = (server.config("openai-chat") + GATE, [("GATE", "Bearer tulip")]);
    assert_eq!(with_env(&config, "test/m", &env).reason(), "test/m: HTTP 403: no entry with [masked]");
    assert_eq!(
        with_env(&config, "test/tulip", &env).answer().reviewer.model.as_deref(),
        Some("tulip-20260101")
    );
    assert!(!format!("{:?}", try_panel(&config, &[], &env)).contains("tulip"));
}

#[test]
fn the_vendors_own_variable_goes_only_where_the_usual_key_does() {
    let server = ModelServer::start(|_| vote("yes"));
    let (url, list) = (server.url(), ("ANTHROPIC_CUSTOM_HEADERS", "X-One: a:b\r\n\nX-Two:2"));
    with_env("", "anthropic/m", &[list, ("ANTHROPIC_BASE_URL", &url)]).answer();
    with_env(&format!("providers.anthropic.base_url = '{url}'"), "anthropic/m", &[list]).answer();
    with_env(&server.config("anthropic"), "test/m", &[list]).answer();
    let sent = |request: &Request| ["x-one", "x-two"].map(|name| request.headers.get(name).cloned());
    assert_eq!(
        server.requests().iter().map(sent).collect::<Vec<_>>(),
        [[Some("a:b".into()), Some("2".into())], [None, None], [None, None]]
    );
}

#[test]
fn their_variables_are_withheld_like_keys() {
    let config: ReviewerConfig = toml::from_str(&format!("providers.openai.{GATE}")).unwrap();
    let withheld = crate::reviewers::key_variables(&config.providers);
    assert!(["GATE", "ANTHROPIC_CUSTOM_HEADERS"].iter().all(|name| withheld.iter().any(|it| it == name)));
}
