//! Prompts against the size of a model's context.

use super::*;

const SMALL: &str = "context_tokens = 8000\n";

/// Text of about this many tokens by the estimate, and fewer by the server's count.
fn text(tokens: usize) -> String {
    "word, more of ".repeat(tokens / 4)
}

fn windows(server: &ModelServer) -> Vec<u64> {
    server.requests().iter().map(|request| request.body["options"]["num_ctx"].as_u64().unwrap()).collect()
}

#[test]
fn a_subject_that_is_too_long_is_never_sent() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes"));
        let panel = panel(&(server.config(api) + SMALL), &[]);
        let poll = Poll::of(1).with(|brief| brief.shared = text(7500));
        assert_says(panel.preview(&poll.open)[0].refused.as_ref().unwrap(), "raise context_tokens");
        assert_says(run(&panel, poll).reason(), "the prompt is too long");
        assert_eq!(server.requests().len(), 0, "{api}");
    }
}

#[test]
fn excerpts_that_do_not_fit_are_left_out_and_both_model_and_user_are_told() {
    let server = ModelServer::start(|_| vote("yes"));
    let poll = Poll::of(1).with(|brief| brief.excerpts = text(7000));
    let run = run(&panel(&(server.config("ollama") + SMALL + "tools = false"), &[]), poll);
    run.answer();
    assert_says(&server.requests()[0].prompt, "SUBJECT\n\nThe files that the subject cites do not fit");
    assert_says(&run.notices, "left out");
}

#[test]
fn excerpts_that_only_the_server_finds_too_long_are_left_out() {
    let server =
        ModelServer::start(|r| if r.prompt.contains("EXCERPTS") { Reply::Status(413) } else { vote("yes") });
    let run = ask(&server, "gemini", "tools = false");
    run.answer();
    assert_says(&run.notices, "left out");
}

#[test]
fn an_answer_to_a_prompt_that_the_server_cut_is_not_stored() {
    for api in ["anthropic", "openai-responses", "openai-chat"] {
        let server = ModelServer::start(|_| vote("yes"));
        let poll = Poll::of(1).with(|brief| brief.shared = text(7000));
        let run = run(&panel(&server.config(api), &["test/reads-4096"]), poll);
        assert_says(run.reason(), "the server cut the prompt: it read 4096 tokens");
    }
}

#[test]
fn a_server_that_reports_no_tokens_is_charged_the_estimate() {
    let server = ModelServer::start(|_| vote("yes"));
    let panel = panel(&(server.config("openai-chat") + "tools = false"), &["test/reads-0"]);
    let estimate = panel.preview(&Poll::of(1).open)[0].input_tokens;
    assert_eq!(run(&panel, Poll::of(1)).answer().usage.input_tokens, estimate);
}

#[test]
fn a_tool_result_never_crowds_out_the_answer() {
    let server = ModelServer::start(|request| match request.may_call_tools {
        true => Reply::ToolCall("echo", json!({"text": "word ", "times": 2500})),
        false => vote("yes"),
    });
    ask(&server, "openai-chat", SMALL).answer();
    let last = server.requests().pop().unwrap();
    assert_eq!(last.tool_results.len(), 2);
    assert_says(&last.tool_results[1], "too long for the room");
    assert!(last.body["max_tokens"].as_u64().is_some_and(|tokens| (2000..4400).contains(&tokens)));
}

#[test]
fn ollama_gets_one_window_for_all_seats_sized_to_the_longest() {
    let server = ModelServer::start(|_| vote("yes"));
    let panel = panel(&(server.config("ollama") + "tools = false"), &[]);
    run(&panel, Poll::of(1));
    let mut poll = Poll::of(3);
    poll.open[2].brief.own = text(20_000);
    run(&panel, poll);
    assert_eq!(windows(&server), [16_384, 32_768, 32_768, 32_768]);
}

#[test]
fn ollamas_window_grows_if_the_estimate_was_low_but_not_past_the_model() {
    let server = ModelServer::start(|_| vote("yes"));
    let panel = panel(&(server.config("ollama") + "tools = false\n[limits]\nmax_output_tokens = 100"), &[]);
    let dense = |tokens| Poll::of(1).with(|brief| brief.shared = "x ".repeat(tokens));
    run(&panel, dense(9000)).answer();
    assert_eq!((windows(&server), server.refusals().len()), (vec![16_384], 1));
    assert_says(run(&panel, dense(140_000)).reason(), "exceeds the context length");
}

#[test]
fn a_preview_shows_the_model_that_would_be_asked() {
    let config = "[providers.ollama]\ncontext_tokens = 8000";
    let poll = Poll::of(1).with(|brief| brief.shared = text(3000));
    let plan = &panel(config, &["anthropic/m", "ollama/m"]).preview(&poll.open)[0];
    assert_eq!((&*plan.model, &*plan.endpoint, &plan.refused), ("ollama/m", "http://127.0.0.1:11434", &None));
    assert!((3000..3300).contains(&plan.input_tokens) && plan.input_tokens + plan.max_output_tokens == 8000);

    let plan = &panel("", &["anthropic/m", "openai/m"]).preview(&poll.open)[0];
    assert_eq!((&*plan.endpoint, &plan.refused), ("https://api.anthropic.com", &None));
    assert_says(plan.unavailable.as_ref().unwrap(), "ANTHROPIC_API_KEY");
}
