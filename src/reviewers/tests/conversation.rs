//! Answers, repairs and tool calls, in every wire format.

use super::*;
use crate::engine::Assurance;

fn echo(text: &str) -> Reply {
    Reply::ToolCall("echo", json!({"text": text}))
}

#[test]
fn an_answer_is_stored_with_the_reported_model_and_its_cost() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes"));
        let run = ask(&server, api, "");
        let Submission { answer, reviewer, usage } = run.answer();
        assert_eq!(*answer, json!({"vote": "yes", "notes": ["naïve"]}));
        let reported = if api == "ollama" { "scripted" } else { "scripted-20260101" };
        assert_eq!((&*reviewer.name, reviewer.model.as_deref()), ("test/scripted", Some(reported)));
        assert_eq!(reviewer.assurance, Assurance::Direct);

        let request = &server.requests()[0];
        let input_tokens = request.prompt.len().div_ceil(4) as u64;
        let cached_tokens = if api == "ollama" { 0 } else { input_tokens / 2 };
        assert_eq!(*usage, Usage { calls: 1, tool_turns: 0, input_tokens, cached_tokens, output_tokens: 10 });
        assert_eq!(request.schema["required"], json!(["vote", "notes"]), "{api}");
        assert!(request.may_call_tools && !request.prompt.contains("EXCERPTS"), "{api}");
        assert_eq!(server.refusals(), [""; 0]);
    }
}

#[test]
fn a_cut_off_answer_is_a_failure_though_it_parses() {
    for api in APIS {
        let run = ask(&ModelServer::start(|_| Reply::CutOff), api, "");
        assert_says(run.reason(), "cut off");
        assert_eq!((run.poll.failed[0].1.calls, run.poll.failed[0].1.output_tokens), (1, 10), "{api}");
    }
}

#[test]
fn a_refusal_is_a_failure() {
    for api in APIS {
        let run = ask(&ModelServer::start(|_| Reply::Refusal), api, "");
        assert_says(run.reason(), if api == "ollama" { "not valid JSON" } else { "refused" });
    }
}

#[test]
fn a_rejected_answer_is_asked_for_again_with_its_problems_and_both_are_charged() {
    for api in APIS {
        let server =
            ModelServer::start(|r| vote(if r.prompt.contains("vote must be yes") { "yes" } else { "maybe" }));
        let run = ask(&server, api, "");
        assert_eq!((run.answer().usage.calls, run.answer().usage.output_tokens), (2, 20), "{api}");
    }
}

#[test]
fn a_second_unusable_answer_goes_to_the_fallback() {
    for api in APIS {
        for bad in [vote("maybe"), Reply::Text("{\"vote\":".to_owned()), Reply::Text(String::new())] {
            let server =
                ModelServer::start(move |r| if r.model == "good" { vote("yes") } else { bad.clone() });
            let config = server.config(api) + "tools = false";
            let run = run(&panel(&config, &["test/bad", "test/good"]), Poll::of(1));
            assert_eq!((&*run.answer().reviewer.name, run.answer().usage.calls), ("test/good", 3), "{api}");
            assert_says(&run.notices, "unusable twice");
        }
    }
}

#[test]
fn tool_results_reach_the_model() {
    for api in APIS {
        let server = ModelServer::start(|request| match request.tool_results.len() {
            0 => echo("één"),
            1 => echo("two"),
            _ => vote("yes"),
        });
        let run = ask(&server, api, "");
        assert_eq!((run.answer().usage.calls, run.answer().usage.tool_turns), (1, 2), "{api}");
        assert_eq!(server.requests()[2].tool_results, ["echo: één", "echo: two"], "{api}");
    }
}

#[test]
fn the_last_tool_turn_is_followed_by_a_forced_answer() {
    for api in APIS {
        let server =
            ModelServer::start(|request| if request.may_call_tools { echo("more") } else { vote("yes") });
        let run = ask(&server, api, "[limits]\ntool_turns = 3");
        assert_eq!(run.answer().usage.tool_turns, 3, "{api}");
        let last = server.requests().pop().unwrap();
        assert_says(&last.tool_results[2], "Give your answer now");
        assert_says(&last.body.to_string(), r#""required":["vote","notes"]"#);
    }
}

#[test]
fn a_model_that_never_stops_calling_tools_fails() {
    for api in APIS {
        let server = ModelServer::start(|_| echo("more"));
        assert_says(ask(&server, api, "[limits]\ntool_turns = 2").reason(), "had to answer");
        assert_eq!(server.requests().len(), 4, "{api}");
    }
}

#[test]
fn a_call_that_a_gateway_could_not_forbid_is_not_run() {
    let server = ModelServer::start(|r| if r.tool_results.len() < 2 { echo("more") } else { vote("yes") });
    ask(&server, "openai-chat", "[limits]\ntool_turns = 1").answer();
    let last = server.requests().pop().unwrap();
    assert!(last.tool_results[1].starts_with("Not run."), "{:?}", last.tool_results);
    assert_eq!(
        (&last.body["tools"][0]["function"]["name"], &last.body["tool_choice"]),
        (&json!("echo"), &json!("none"))
    );
}

#[test]
fn a_response_that_missed_the_schema_is_discarded_and_asked_for_once_more() {
    use std::sync::atomic::{AtomicUsize, Ordering};
    let content = json!([
        {"type": "text", "text": r#"{"vote": "no", "notes": []}"#},
        {"type": "tool_use", "id": "call_0", "name": "echo", "input": {}},
    ]);
    let missed = json!({"stop_reason": "schema_enforcement_failed", "content": content});
    for misses in [1, 2] {
        let (missed, tries) = (missed.clone(), AtomicUsize::new(0));
        let server = ModelServer::start(move |_| match tries.fetch_add(1, Ordering::SeqCst) < misses {
            true => Reply::Raw(200, missed.clone()),
            false => vote("yes"),
        });
        let run = ask(&server, "anthropic", "");
        match misses {
            1 => assert_eq!((&run.answer().answer["vote"], run.answer().usage.calls), (&json!("yes"), 2)),
            _ => assert_says(run.reason(), "missed the schema twice"),
        }
        let requests = server.requests();
        assert!(requests.len() == 2 && requests[0].body == requests[1].body);
    }
}

#[test]
fn prose_does_not_use_up_the_repair_once_the_schema_was_refused() {
    let server = ModelServer::start(|request| match request.prompt.contains("vote must be yes") {
        _ if request.body["output_config"].is_object() => Reply::Raw(
            400,
            json!({"error": {"message": "structured_outputs not supported in your workspace"}}),
        ),
        _ if request.may_call_tools => Reply::Text("I have seen enough.".to_owned()),
        false => vote("maybe"),
        true => vote("yes"),
    });
    assert_eq!(ask(&server, "anthropic", "").answer().usage.calls, 3);
}

#[test]
fn prose_after_the_tools_does_not_use_up_the_repair() {
    for api in ["openai-responses", "openai-chat", "gemini", "ollama"] {
        let server = ModelServer::start(|request| match request.prompt.contains("vote must be yes") {
            _ if request.may_call_tools => Reply::Text("I have seen enough.".to_owned()),
            false => vote("maybe"),
            true => vote("yes"),
        });
        assert_eq!(ask(&server, api, "").answer().usage.calls, 3, "{api}");
    }
}

#[test]
fn a_model_without_tools_gets_the_excerpts() {
    for api in APIS {
        let cases =
            [("test/no-tools", ""), ("test/m", "tools = false"), ("test/m", "[limits]\ntool_turns = 0")];
        for (model, settings) in cases {
            let server = ModelServer::start(|_| vote("yes"));
            run(&panel(&(server.config(api) + settings), &[model]), Poll::of(1)).answer();
            let request = &server.requests()[0];
            assert!(request.body["tools"].is_null(), "{api}");
            assert_says(&request.prompt, "SUBJECT\n\nEXCERPTS\n");
            // Ollama says in advance which models take tools.
            assert_eq!(server.refusals().len(), usize::from(settings.is_empty() && api != "ollama"), "{api}");
        }
    }
}

#[test]
fn bounds_are_kept_only_for_servers_that_make_a_grammar_of_them() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes"));
        ask(&server, api, "tools = false").answer();
        let kept = server.requests()[0].schema["properties"]["notes"]["maxItems"] == 2;
        assert_eq!(kept, matches!(api, "ollama" | "openai-chat"), "{api}");
    }
}

#[test]
fn an_optional_feature_that_the_server_refuses_is_left_out_from_then_on() {
    for api in ["openai-responses", "openai-chat"] {
        let server =
            ModelServer::start(|request| if request.may_call_tools { echo("x") } else { vote("yes") });
        let config = server.config(api) + "[limits]\nconcurrency = 1\ntool_turns = 1";
        let run = run(&panel(&config, &["test/picky"]), Poll::of(3));
        assert_eq!(
            (run.poll.stored.len(), server.refusals().len()),
            (3, 2),
            "{api}: {:?}",
            server.refusals()
        );
    }
}
