//! Reviewers that do not answer, and runs that are killed or collide.

use std::process::Stdio;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::json;

use crate::support::Reply;
use crate::support::panel::*;

#[test]
fn a_seat_that_times_out_refuses_or_is_cut_off_leaves_it_incomplete_and_is_alone_asked_again() {
    for reply in
        [Reply::Hang, Reply::Refusal, Reply::CutOff, Reply::Text("Looks fine to me.".into()), Reply::SpendCap]
    {
        let is_hang = matches!(reply, Reply::Hang);
        let is_broken = Arc::new(AtomicBool::new(true));
        let broken = is_broken.clone();
        let court = Court::on("anthropic", move |turn| {
            (turn.seat == "security" && broken.load(SeqCst)).then(|| reply.clone())
        });
        court.configure(if is_hang { "[limits]\ntimeout_seconds = 5\n" } else { "" });
        let result = court.review(&[], 4);
        assert_eq!(
            (&result["failures"][0]["seat"], &result["positions"]["security"]),
            (&json!("security"), &json!(null))
        );
        assert_eq!(court.project.read(ADR), SOUND);

        let calls = court.turns().len();
        is_broken.store(false, SeqCst);
        court.review(&[], 0);
        assert_eq!(court.turns().len(), calls + 1);
    }
}

#[test]
fn a_block_outranks_a_missing_answer() {
    let court = Court::on("gemini", |turn| match turn.seat.as_str() {
        "security" => Some(Reply::Refusal),
        _ => critic_blocks(turn).map(Reply::Answer),
    });
    court.review(&[], 2);
}

#[test]
fn rate_limits_and_overloads_are_waited_out() {
    let calls = AtomicUsize::new(0);
    let court = Court::on("anthropic", move |_| {
        [429, 529].get(calls.fetch_add(1, SeqCst)).map(|it| Reply::Status(*it))
    });
    assert_eq!(court.review(&[], 0)["usage"]["calls"], 6);
}

#[test]
fn an_adr_too_long_for_the_model_is_refused_and_never_cut() {
    let court = Court::new(|_| None);
    court.configure("context_tokens = 2048\n");
    assert_eq!(court.review(&[], 4)["failures"][0]["seat"], "architect");
    assert!(court.turns().is_empty());
}

#[test]
fn killed_at_any_call_a_run_resumes_without_asking_for_an_answer_twice() {
    const CALLS: usize = 14;
    for fatal in 0..CALLS {
        let calls = AtomicUsize::new(0);
        let court = Court::on("openai-chat", move |turn| {
            (calls.fetch_add(1, SeqCst) == fatal)
                .then_some(Reply::Hang)
                .or(critic_blocks(turn).map(Reply::Answer))
        });
        court.configure("[limits]\nconcurrency = 1\n");
        let mut run = court.project.assize_command(&["review", ADR]).stderr(Stdio::null()).spawn().unwrap();
        wait_until(|| court.server.requests().len() > fatal);
        run.kill().unwrap();
        run.wait().unwrap();
        assert_eq!(court.project.read(ADR), SOUND);

        assert_eq!(court.review(&[], 0)["usage"]["calls"], CALLS);
        assert_eq!(court.turns().len(), CALLS + 1);
        assert!(court.project.read(ADR).contains(MENDED));
    }
}

#[test]
fn a_second_run_on_the_same_adr_is_turned_away() {
    let court = Court::on("openai-chat", |_| Some(Reply::Hang));
    let mut first = court.project.assize_command(&["review", ADR]).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| court.turns().len() == 6);
    let second = court.run(&[]);
    first.kill().unwrap();
    first.wait().unwrap();
    assert!(second.code == 1 && second.stderr.contains("another assize process"), "{second:?}");
    assert_eq!(court.turns().len(), 6);
}

#[test]
fn direct_evidence_meets_any_minimum_and_a_failed_panel_is_not_passed_on_the_rules_alone() {
    Court::new(|_| None).review(&["--min-assurance", "direct"], 0);
    Court::on("ollama", |_| Some(Reply::CutOff)).review(&["--min-assurance", "checks"], 4);
}
