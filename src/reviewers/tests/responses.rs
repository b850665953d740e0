//! Bodies that the scripted server does not send, read by the wire formats directly.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;
use crate::reviewers::fault::{Fault, Feature, Kind};
use crate::reviewers::prompt::{Access, Prompt, Room};
use crate::reviewers::wire::{Call, Response, Stop, Wire};

const CHAT: &str = "providers.chat = { api = 'openai-chat', base_url = 'https://chat.example' }";
const PROVIDERS: [&str; 5] = ["anthropic", "openai", "chat", "gemini", "ollama"];

/// Gives `use_call` a first turn to the provider at its usual address, with 100 tokens for the answer.
fn with_call<T>(provider: &str, use_call: impl FnOnce(&dyn Wire, &Call<'_>) -> T) -> T {
    let (panel, brief, tools) =
        (panel(CHAT, &[&format!("{provider}/m")]), assignment("a").brief, Echo.specs());
    let provider = panel.models_of("a")[0].server().unwrap();
    let prompt = &Prompt::fit(&brief, provider, &tools, Access::Tools, Room::new(None, &panel.limits));
    let call = Call {
        model: "m",
        prompt,
        history: &[],
        may_call_tools: true,
        max_output_tokens: 100,
        window: 0,
        unsupported: &[],
    };
    use_call(provider.api.wire(), &call)
}

fn read(provider: &str, body: &(impl ToString + ?Sized)) -> Result<Response, Fault> {
    with_call(provider, |wire, call| wire.read(&body.to_string(), call))
}

#[test]
fn the_schema_is_sent_once_to_a_vendor_that_shows_it_to_the_model() {
    for provider in PROVIDERS {
        let body = with_call(provider, |wire, call| wire.body(call).to_string());
        let is_a_field = matches!(provider, "anthropic" | "openai");
        assert_eq!(body.contains(r#""required":["vote""#), is_a_field, "{provider}");
        assert_eq!(body.contains(r#"\"required\":[\"vote\""#), !is_a_field, "{provider}");
    }
}

#[test]
fn a_refused_schema_moves_into_the_prompt() {
    for provider in ["anthropic", "openai", "chat", "gemini"] {
        let body = with_call(provider, |wire, call| {
            wire.body(&Call { may_call_tools: false, unsupported: &[Feature::Schema], ..*call }).to_string()
        });
        assert!(!body.contains(r#""required":["vote""#), "{provider}");
        assert_eq!(body.matches(r#"\"required\":[\"vote\""#).count(), 1, "{provider}");
    }
}

#[test]
fn a_completed_response_that_used_every_token_was_cut_off() {
    let stop = |tokens| {
        read("openai", &json!({"status": "completed", "usage": {"output_tokens": tokens}})).unwrap().stop
    };
    assert_eq!([stop(99), stop(100)], [Stop::Finished, Stop::CutOff]);
}

#[test]
fn a_blocked_prompt_is_a_refusal() {
    let response = read("gemini", &json!({"promptFeedback": {"blockReason": "OTHER"}})).unwrap();
    assert_eq!(response.stop, Stop::Refused("OTHER".to_owned()));
}

#[test]
fn a_malformed_tool_call_is_an_empty_turn() {
    let candidate =
        json!({"finishReason": "MALFORMED_FUNCTION_CALL", "content": {"parts": [{"text": "{}"}]}});
    let response = read("gemini", &json!({"candidates": [candidate]})).unwrap();
    assert_eq!((response.stop, &*response.text, response.messages.len()), (Stop::Finished, "", 0));
}

#[test]
fn an_error_after_status_200_is_retried() {
    let start = "event: message_start\r\ndata: {\"type\":\"message_start\",\"message\":{}}\r\n\r\n";
    let stop = r#"data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}"#;
    for (provider, body, reason) in [
        (
            "anthropic",
            format!(r#"{start}data:{{"type":"error","error":{{"message":"Overloaded"}}}}"#),
            "Overloaded",
        ),
        ("anthropic", format!("{start}{stop}"), "ended before"),
        ("anthropic", format!("{start}data: {{\"ty"), "garbled"),
        ("chat", json!({"error": {"message": "upstream is down"}}).to_string(), "upstream is down"),
    ] {
        let fault = read(provider, &body).unwrap_err();
        assert_eq!(fault.kind, Kind::Passing(None));
        assert_says(&fault.reason, reason);
    }
}

#[test]
fn a_gateway_may_answer_a_stream_in_one_piece() {
    let usage = json!({"input_tokens": 1, "cache_creation_input_tokens": 20, "cache_read_input_tokens": 300});
    let body =
        json!({"stop_reason": "end_turn", "content": [{"type": "text", "text": "{}"}], "usage": usage});
    let Response { stop, text, usage, model, .. } = read("anthropic", &body).unwrap();
    assert_eq!((stop, &*text, model), (Stop::Finished, "{}", None));
    assert_eq!((usage.input_tokens, usage.cached_tokens), (321, 300));
}

#[test]
fn a_web_page_is_not_a_response() {
    for provider in PROVIDERS {
        assert_says(&read(provider, "<html>Sign in</html>").unwrap_err().reason, "check the provider's api");
    }
}

/// JSON made of the formats' own field names, in which no stop reason means success.
fn scrambled() -> impl Strategy<Value = Value> {
    let names = "content message choices candidates parts output usage usageMetadata type text index delta \
                 stop_reason status finish_reason finishReason done_reason tool_calls function functionCall \
                 arguments input_tokens cache_read_input_tokens content_block partial_json";
    let words = vec!["", "é", "text", "tool_use", "message", "content_block_start", "content_block_delta"];
    let leaf = prop_oneof![
        Just(Value::Null),
        Just(json!(u64::MAX)),
        prop::sample::select(words).prop_map(Value::from)
    ];
    leaf.prop_recursive(4, 60, 8, move |inner| {
        let name = prop::sample::select(names.split_whitespace().collect::<Vec<_>>());
        prop_oneof![
            1 => prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            3 => prop::collection::vec((name, inner), 0..8).prop_map(Value::from_iter),
        ]
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_body_is_finished_without_saying_so(first in scrambled(), second in scrambled()) {
        let stream = format!("data: {first}\n\ndata: {second}\n\ndata: {}\n", json!({"type": "message_stop"}));
        for response in PROVIDERS.map(|provider| read(provider, &first)).into_iter().chain([read("anthropic", &stream)]) {
            prop_assert!(!response.is_ok_and(|response| response.stop == Stop::Finished));
        }
    }
}
