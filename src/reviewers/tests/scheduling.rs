//! Who is asked when: parallel seats, their limits, the budget and the prompt cache.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use super::*;

fn after(millis: u64, reply: Reply) -> Reply {
    Reply::After(Duration::from_millis(millis), Box::new(reply))
}

/// Counts arrivals, so that a script can wait for others.
#[derive(Default)]
struct Arrivals(Mutex<usize>, Condvar);

impl Arrivals {
    /// Whether `count` requests, this one included, arrive within the time.
    fn reach(&self, count: usize, millis: u64) -> bool {
        let mut arrived = self.0.lock().unwrap();
        *arrived += 1;
        self.1.notify_all();
        !self
            .1
            .wait_timeout_while(arrived, Duration::from_millis(millis), |n| *n < count)
            .unwrap()
            .1
            .timed_out()
    }
}

#[test]
fn six_seats_are_asked_at_once() {
    for api in ["anthropic", "openai-responses", "openai-chat", "gemini"] {
        let arrivals = Arrivals::default();
        let server =
            ModelServer::start(move |_| if arrivals.reach(6, 4000) { vote("yes") } else { Reply::Refusal });
        assert_eq!(run(&panel(&server.config(api), &[]), Poll::of(6)).poll.stored.len(), 6, "{api}");
    }
}

#[test]
fn no_more_seats_work_at_once_than_the_limits_allow() {
    for (api, settings, limit) in
        [("ollama", "", 1), ("gemini", "concurrency = 2", 2), ("gemini", "[limits]\nconcurrency = 3", 3)]
    {
        let working = AtomicUsize::new(0);
        let server = ModelServer::start(move |_| {
            let is_within = working.fetch_add(1, SeqCst) < limit;
            std::thread::sleep(Duration::from_millis(30));
            working.fetch_sub(1, SeqCst);
            if is_within { vote("yes") } else { Reply::CutOff }
        });
        assert_eq!(run(&panel(&(server.config(api) + settings), &[]), Poll::of(6)).poll.stored.len(), 6);
    }
}

#[test]
fn time_in_the_queue_is_not_part_of_the_timeout() {
    let server = ModelServer::start(|_| after(200, vote("yes")));
    let config = server.config("ollama") + "[limits]\ntimeout_seconds = 1";
    assert_eq!(run(&panel(&config, &[]), Poll::of(6)).poll.stored.len(), 6);
}

#[test]
fn an_assignment_that_an_answer_opens_starts_while_others_still_work() {
    let arrivals = Arrivals::default();
    let server = ModelServer::start(move |r| {
        if is_seat(r, "a") || arrivals.reach(2, 4000) { vote("yes") } else { Reply::CutOff }
    });
    let poll = Poll { later: vec![assignment("c")], ..Poll::of(2) };
    assert_eq!(run(&panel(&server.config("gemini"), &[]), poll).poll.stored.len(), 3);
}

#[test]
fn a_failed_seat_is_not_asked_again_and_stops_no_other() {
    let server =
        ModelServer::start(|request| if is_seat(request, "b") { Reply::Refusal } else { vote("yes") });
    let run = run(&panel(&server.config("gemini"), &[]), Poll::of(6));
    assert_eq!((run.poll.stored.len(), server.requests().len(), run.poll.failed.len()), (5, 6, 1));
    assert_eq!(run.poll.open[0].seat, "b");
}

#[test]
fn a_withdrawn_assignment_is_dropped() {
    let server = ModelServer::start(|request| if is_seat(request, "a") { vote("yes") } else { Reply::Hang });
    let config = server.config("gemini") + "[limits]\ntimeout_seconds = 5";
    run(&panel(&config, &[]), Poll { one_is_enough: true, ..Poll::of(2) }).answer();
}

#[test]
fn an_engine_that_cannot_store_ends_the_run() {
    let server = ModelServer::start(|_| vote("break"));
    let panel = panel(&server.config("ollama"), &["test/first", "test/second"]);
    let error = panel.run(&mut Poll::of(3), &Notices::default()).unwrap_err();
    assert_eq!((&*error.to_string(), server.requests().len()), ("the disk is full", 1));
}

#[test]
fn a_spent_budget_stops_new_calls_and_keeps_the_answers_paid_for() {
    let server = ModelServer::start(|_| vote("yes"));
    let one_call = ask(&server, "ollama", "").answer().usage;
    let budget = 2 * (one_call.input_tokens + one_call.output_tokens);
    let run = run(
        &panel(&format!("{}[limits]\ntoken_budget = {budget}", server.config("ollama")), &[]),
        Poll::of(6),
    );
    assert_eq!((run.poll.stored.len(), run.poll.failed.len(), server.requests().len()), (2, 4, 3));
    assert_says(&run.poll.failed[0].0, "raise token_budget");
}

#[test]
fn the_seats_differ_only_after_the_breakpoint() {
    for api in APIS {
        let server = ModelServer::start(|_| vote("yes"));
        run(&panel(&server.config(api), &[]), Poll::of(2));
        let bodies: Vec<Value> = server.requests().into_iter().map(|request| request.body).collect();
        let as_seat_a = |body: &Value| body.to_string().replace("seat b", "seat a");
        assert_eq!(as_seat_a(&bodies[0]), as_seat_a(&bodies[1]), "{api}");
        assert_says(&server.requests()[0].prompt, "RULES\n\nYour answer is one JSON object");
        let marked = match api {
            "anthropic" => r#""text":"SUBJECT","cache_control":{"type":"ephemeral"}"#,
            "openai-responses" => r#""text":"SUBJECT","prompt_cache_breakpoint":{"mode":"explicit"}"#,
            _ => r"SUBJECT\n\nYou are seat",
        };
        assert_says(&bodies[0].to_string(), marked);
    }
}

#[test]
fn seats_wait_until_the_first_response_begins_and_no_longer() {
    let (arrivals, count) = (Arrivals::default(), AtomicUsize::new(0));
    let server = ModelServer::start(move |_| {
        let is_first = count.fetch_add(1, SeqCst) == 0;
        match (is_first, arrivals.reach(2, 300)) {
            (true, true) => Reply::Refusal,
            // It begins and never ends, so the others must not wait for its end.
            (true, false) => after(60_000, vote("yes")),
            (false, _) => vote("yes"),
        }
    });
    let poll = Poll { one_is_enough: true, ..Poll::of(6) }.with(|brief| brief.shared = "words ".repeat(1000));
    let config = server.config("anthropic") + "[limits]\ntimeout_seconds = 3";
    run(&panel(&config, &[]), poll).answer();
}

#[test]
fn nobody_waits_for_a_prefix_that_the_model_would_not_cache() {
    let arrivals = Arrivals::default();
    let server =
        ModelServer::start(move |_| if arrivals.reach(6, 4000) { vote("yes") } else { Reply::Refusal });
    let poll = Poll::of(6).with(|brief| brief.shared = "words ".repeat(1000));
    assert_eq!(
        run(&panel(&server.config("anthropic"), &["test/claude-haiku-4-5"]), poll).poll.stored.len(),
        6
    );
}
