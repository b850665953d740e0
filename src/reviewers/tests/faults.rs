//! Errors from servers: which are retried, and what the user is told.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use reqwest::header::HeaderMap;

use super::*;
use crate::reviewers::fault::{Fault, Feature, Kind};

fn with_key(server: &ModelServer, api: &str, key: &str) -> Finished {
    let config = server.config(api) + "key_env = 'KEY'";
    run(&try_panel(&config, &[], &[("KEY", key)]).unwrap().unwrap(), Poll::of(1))
}

fn kind(status: u16, headers: &[(&'static str, &str)], body: &str) -> Kind {
    let headers: HeaderMap = headers.iter().map(|(n, v)| (n.parse().unwrap(), v.parse().unwrap())).collect();
    Fault::from_status(status, &headers, body, panel("", &["ollama/m"]).models_of("a")[0].server().unwrap())
        .kind
}

#[test]
fn rate_limits_and_overloads_are_retried() {
    for api in APIS {
        let tries = AtomicUsize::new(0);
        let server = ModelServer::start(move |_| {
            [429, 529, 503]
                .get(tries.fetch_add(1, Ordering::SeqCst))
                .map_or(vote("yes"), |&s| Reply::Status(s))
        });
        let run = ask(&server, api, "");
        assert_eq!((run.answer().usage.calls, server.requests().len()), (1, 4), "{api}");
        assert_says(&run.notices, "HTTP 529: scripted error 529; retrying");
    }
}

#[test]
fn retries_end() {
    let server = ModelServer::start(|_| Reply::Status(529));
    assert_says(ask(&server, "anthropic", "[limits]\nretries = 2").reason(), "HTTP 529");
    assert_eq!(server.requests().len(), 3);
}

#[test]
fn what_no_retry_can_mend_is_tried_once() {
    for api in APIS {
        for (reply, reason) in [
            (Reply::SpendCap, "spending limit"),
            (Reply::Status(400), "HTTP 400: scripted error"),
            (Reply::Status(404), "Check the model's name"),
            (Reply::Status(307), "redirects are not followed"),
        ] {
            let server = ModelServer::start(move |_| reply.clone());
            assert_says(ask(&server, api, "").reason(), reason);
            assert_eq!(server.requests().len(), 1, "{api}: {reason}");
        }
    }
}

#[test]
fn silence_and_a_stream_that_stalls_both_time_out() {
    let stall = Reply::After(Duration::from_secs(60), Box::new(vote("yes")));
    let server =
        ModelServer::start(move |request| if is_seat(request, "a") { Reply::Hang } else { stall.clone() });
    let run = run(&panel(&(server.config("anthropic") + "[limits]\ntimeout_seconds = 1"), &[]), Poll::of(2));
    assert_eq!((run.poll.failed.len(), server.requests().len()), (2, 2));
    run.poll.failed.iter().for_each(|(reason, _)| assert_says(reason, "timed out after 1 s"));
}

#[test]
fn a_response_without_end_is_dropped() {
    let server = ModelServer::start(|_| Reply::Text("x".repeat(33 << 20)));
    assert_says(ask(&server, "ollama", "").reason(), "larger than 32 MiB");
}

#[test]
fn each_format_carries_the_key_in_its_own_header() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes")).requiring_key("right-secret");
        with_key(&server, api, "right-secret").answer();
        assert_eq!(
            with_key(&server, api, "wrong-secret").reason(),
            "test/scripted: HTTP 401: the key in KEY was refused"
        );
        assert_says(ask(&server, api, "").reason(), "key_env in [providers.test]");
    }
}

#[test]
fn a_key_that_the_server_repeats_is_taken_out() {
    let server = ModelServer::start(|_| Reply::Status(403));
    assert_says(with_key(&server, "gemini", "error").reason(), "HTTP 403: scripted [key] 403");
}

#[test]
fn a_model_without_its_key_is_passed_over_and_every_reason_is_kept() {
    let server = ModelServer::start(|_| Reply::CutOff);
    let config = format!(
        "{}[providers.locked]\napi = 'gemini'\nbase_url = '{}'\nkey_env = 'UNSET'",
        server.config("gemini"),
        server.url()
    );
    let run = run(&panel(&config, &["locked/m", "test/m"]), Poll::of(1));
    assert_says(run.reason(), "locked/m: there is no key; set UNSET; then test/m: its answer was cut off");
    assert_eq!(server.requests().len(), 1);
}

#[test]
fn the_wait_is_read_wherever_a_provider_puts_it() {
    let wait = |millis| Kind::Passing(Some(Duration::from_millis(millis)));
    assert_eq!(kind(429, &[("retry-after", "7")], ""), wait(7000));
    assert_eq!(kind(429, &[("retry-after", "7"), ("retry-after-ms", "250")], ""), wait(250));
    assert_eq!(kind(429, &[], r#"{"error": {"details": [{}, {"retryDelay": "1.5s"}]}}"#), wait(1500));
    let date = kind(503, &[("retry-after", "Fri, 01 Jan 2100 00:00:00 GMT")], "");
    assert!(matches!(date, Kind::Passing(Some(wait)) if wait.as_secs() > 86_400), "{date:?}");
    for odd in ["-1", "NaN", "1e99", "soon", "Mon, 01 Jan 2001 00:00:00 GMT"] {
        assert_eq!(kind(429, &[("retry-after", odd)], ""), Kind::Passing(None), "{odd}");
    }
    assert_eq!(kind(500, &[("x-should-retry", "false")], ""), Kind::Final);
}

#[test]
fn servers_are_understood_in_their_own_words() {
    let [tools, schema] = [Feature::Tools, Feature::Schema].map(Kind::Unsupported);
    for (status, message, expected) in [
        (400, "prompt is too long: 210000 tokens > 200000 maximum", Kind::TooLong),
        (400, "This model's maximum context length is 8192 tokens.", Kind::TooLong),
        (400, "the request exceeds the available context size", Kind::TooLong),
        (400, "The input token count (9) exceeds the maximum number of tokens allowed (8).", Kind::TooLong),
        (413, "", Kind::TooLong),
        (400, "\"auto\" tool choice requires --enable-auto-tool-choice", tools),
        (500, "tools param requires --jinja flag", tools),
        (404, "No endpoints found that support tool use.", tools),
        (400, "Function calling is not enabled for models/gemma", tools),
        (400, "This response_format type is unavailable now", Kind::Unsupported(Feature::Schema)),
        (400, "The compiled grammar is too large. Reduce strict tools.", Kind::Unsupported(Feature::Schema)),
        (400, "These features are not available for Azure AI Foundry workspaces: structured_outputs", schema),
        (400, "json mode cannot be combined with tool/function calling", schema),
        (400, "Function calling with a response mime type: 'application/json' is unsupported", schema),
        (400, "image dimensions exceed the maximum image size; set oversized_image to downsize", Kind::Final),
        (400, "tools.0.name: String should match pattern", Kind::Final),
        (503, "The tools service is unavailable", Kind::Passing(None)),
        (429, "You exceeded your current quota: GenerateRequestsPerMinute", Kind::Passing(None)),
        (402, "Insufficient credits", Kind::Final),
    ] {
        assert_eq!(
            kind(status, &[], &json!({"error": {"message": message}}).to_string()),
            expected,
            "{message}"
        );
    }
}

#[test]
fn the_cause_that_openrouter_passes_on_is_shown_wherever_it_puts_the_error() {
    let upstream = json!({"error": {"message": "The region is closed"}});
    for raw in [json!(upstream.to_string()), upstream, json!("The region is closed")] {
        let metadata = json!({"provider_name": "Azure", "raw": raw});
        let body =
            json!({"error": {"code": 403, "message": "Provider returned error", "metadata": metadata}});
        for (status, body) in [(403, body.clone()), (200, body.clone()), (200, json!({"choices": [body]}))] {
            let server = ModelServer::start(move |_| Reply::Raw(status, body.clone()));
            assert_eq!(
                ask(&server, "openai-chat", "").reason(),
                "test/scripted: HTTP 403: Provider returned error (Azure): The region is closed"
            );
            assert_eq!(server.requests().len(), 1);
        }
    }
}
