//! What a record proves, and the forgeries that prove nothing.

use ring::signature::{ED25519, Ed25519KeyPair, KeyPair as _, UnparsedPublicKey};
use serde_json::json;

use super::*;
use crate::support::Reply;

/// The bytes that DSSE signs.
fn signed_bytes(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 28 application/vnd.in-toto+json {} ", payload.len()).as_bytes(), payload].concat()
}

/// Rewrites the record and signs it soundly with another key, as anyone can while keys are unpinned.
fn forge(project: &Project, change: impl FnOnce(&mut Vec<Value>)) {
    let mut statement = payload(&project.read(RECORD));
    change(statement["predicate"]["journal"].as_array_mut().unwrap());
    let bytes = statement.to_string().into_bytes();
    let key = Ed25519KeyPair::from_seed_unchecked(&[7; 32]).unwrap();
    let public = [b"\0\0\0\x0bssh-ed25519\0\0\0\x20", key.public_key().as_ref()].concat();
    let signature = json!({ "keyid": format!("ssh-ed25519 {}", BASE64.encode(public)), "sig": BASE64.encode(key.sign(&signed_bytes(&bytes))) });
    let envelope = json!({ "payloadType": "application/vnd.in-toto+json", "payload": BASE64.encode(bytes), "signatures": [signature] });
    project.write(RECORD, envelope.to_string());
}

fn last_ballot(journal: &[Value]) -> usize {
    journal.iter().rposition(|entry| entry["event"]["answered"]["answer"]["ballot"].is_object()).unwrap()
}

#[test]
fn a_real_consensus_passes_in_every_scope_and_says_that_its_key_is_unpinned() {
    let project = reviewed().project;
    assert!(project.assize(&["gate"]).stdout.contains("Anyone's signature counts"));
    assert_eq!(staged(&project, 0)[0]["state"], "reviewed");
    project.git(&["checkout", "-b", "topic"]);
    project.commit_all("Add the ADR");
    assert_eq!(gate(&project, &["--base", "main"], 0)[0]["state"], "reviewed");
    let all = gate(&project, &["--all"], 4);
    assert_eq!((&all[0]["state"], &all[1]["state"]), (&json!("unreviewed"), &json!("reviewed")));
}

#[test]
fn a_record_is_an_in_toto_statement_in_dsse_with_no_machine_path() {
    let project = reviewed().project;
    let envelope: Value = serde_json::from_str(&project.read(RECORD)).unwrap();
    let decode = |text: &Value| BASE64.decode(text.as_str().unwrap().rsplit(' ').next().unwrap()).unwrap();
    let signature = &envelope["signatures"][0];
    let key = UnparsedPublicKey::new(&ED25519, decode(&signature["keyid"]).split_off(19));
    key.verify(&signed_bytes(&decode(&envelope["payload"])), &decode(&signature["sig"])).unwrap();
    let statement = payload(&project.read(RECORD));
    assert_eq!(
        (&statement["_type"], &statement["subject"][0]["name"]),
        (&json!("https://in-toto.io/Statement/v1"), &json!(ADR))
    );
    assert!(!statement.to_string().contains(project.path("").parent().unwrap().to_str().unwrap()));
}

#[test]
fn a_record_with_one_vote_edited_is_invalid() {
    let court = Court::new(critic_blocks);
    court.review(&["--max-rounds", "1"], 2);
    assert_eq!(staged(&court.project, 2)[0]["state"], "blocked");
    let mut envelope: Value = serde_json::from_str(&court.project.read(RECORD)).unwrap();
    let edited = payload(&envelope.to_string()).to_string().replace("\"block\"", "\"accept\"");
    envelope["payload"] = json!(BASE64.encode(edited));
    court.project.write(RECORD, envelope.to_string());
    let record = &staged(&court.project, 2)[0];
    assert!(
        record["state"] == "invalid"
            && record["reason"].as_str().unwrap().contains("changed after it was signed")
    );
}

#[test]
fn a_truncated_record_is_invalid_and_the_next_command_clears_it() {
    let court = reviewed();
    let whole = court.project.read(RECORD);
    for length in [0, whole.len() / 2, whole.len() - 3] {
        court.project.write(RECORD, &whole[..length]);
        assert_eq!(gate(&court.project, &[], 2)[0]["next"], format!("assize review {ADR}"));
    }
    court.review(&[], 0);
    gate(&court.project, &[], 0);
}

#[test]
fn a_record_copied_from_another_adr_is_invalid_even_for_the_same_text() {
    let project = reviewed().project;
    project.write("docs/adr/0104-copy.md", project.read(ADR));
    project.write(".agents/critique/ADR-0104-copy-85f096ef-record.json", project.read(RECORD));
    let records = staged(&project, 2);
    assert_eq!((&records[0]["state"], &records[1]["state"]), (&json!("reviewed"), &json!("invalid")));
}

#[test]
fn the_verdict_is_replayed_so_a_sound_signature_does_not_make_up_for_a_vote() {
    type Forgery = fn(&mut Vec<Value>);
    let forgeries: [(Forgery, i32); 4] = [
        (|_| {}, 0),
        (|journal| drop(journal.remove(last_ballot(journal))), 2),
        (
            |journal| {
                let last = last_ballot(journal);
                journal[last] = journal[last - 1].clone();
            },
            2,
        ),
        (
            |journal| {
                let last = last_ballot(journal);
                journal[last]["event"]["answered"]["subject"] = json!("0".repeat(64));
            },
            2,
        ),
    ];
    let project = reviewed().project;
    let genuine = project.read(RECORD);
    for (forgery, code) in forgeries {
        project.write(RECORD, &genuine);
        forge(&project, forgery);
        gate(&project, &[], code);
    }
}

#[test]
fn five_votes_are_in_progress() {
    let court = Court::on("ollama", |turn| (turn.seat == "security").then_some(Reply::CutOff));
    court.review(&[], 4);
    assert_eq!(staged(&court.project, 4)[0]["state"], "in-progress");
}

#[test]
fn votes_on_an_earlier_text_are_stale_and_the_change_is_shown() {
    let court = reviewed();
    court.edit("six hours", "a day");
    let record = &staged(&court.project, 4)[0];
    let diff = record["diff"].as_str().unwrap();
    assert!(
        record["state"] == "stale"
            && diff.contains("+row has been unsent for a day")
            && !diff.contains("status"),
        "{diff}"
    );
    assert!(court.project.assize(&["gate"]).stdout.contains("| -row has been unsent for six hours"));
}

#[test]
fn consensus_on_edits_that_are_not_in_the_file_does_not_pass() {
    let court = Court::new(critic_blocks);
    court.review(&["--no-edit"], 4);
    assert_eq!(staged(&court.project, 4)[0]["state"], "in-progress");
}

#[test]
fn two_adrs_changed_and_one_reviewed_is_incomplete() {
    let project = reviewed().project;
    project.write(SETTLED_ADR, SETTLED.replace("Saturday", "Sunday"));
    let records = staged(&project, 4);
    assert_eq!((&records[0]["state"], &records[1]["state"]), (&json!("unreviewed"), &json!("reviewed")));
}

#[test]
fn a_fresh_record_cannot_replace_one_that_blocked_the_same_text() {
    let (blocking, passing) = (Court::new(critic_blocks), reviewed().project);
    blocking.review(&["--max-rounds", "1"], 2);
    blocking.project.commit_all("Add a blocked draft");
    blocking.project.write(RECORD, passing.read(RECORD));
    blocking.project.write(ADR, passing.read(ADR));
    assert_eq!(staged(&blocking.project, 2)[0]["next"], format!("assize review {ADR}"));
    assert_eq!(
        blocking.review(&["--max-rounds", "1"], 2)["findings"][0]["message"],
        "Nobody watches the job"
    );
}

#[test]
fn an_amendment_does_not_launder_a_text_that_was_never_reviewed() {
    let court = Court::new(|_| None);
    court.project.git(&["add", "assize.toml"]);
    court.project.git(&["commit", "-m", "Configure"]);
    court.project.git(&["checkout", "-b", "topic"]);
    court.edit("status: proposed", "status: accepted");
    court.project.commit_all("Slip it in");
    court.edit("six hours", "a day");
    assert_eq!(court.review(&[], 0)["amendment"], true);
    court.project.commit_all("Amend it");
    let next = &gate(&court.project, &["--base", "main"], 4)[0]["next"];
    assert_eq!(*next, format!("assize review {ADR} --restart --base main"));
    assert_eq!(court.review(&["--restart", "--base", "main"], 0)["amendment"], false);
    court.project.commit_all("Review it whole");
    gate(&court.project, &["--base", "main"], 0);
}
