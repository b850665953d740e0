//! The comment on both forges, and GitLab's search and Code Quality report.

use std::collections::HashSet;

use serde_json::{Value, json};

use crate::support::forge::{BOT, Forge, Kind, WRITER};
use crate::support::panel::*;
use crate::support::{Project, Run};

const BOTH: [Kind; 2] = [Kind::GitHub, Kind::GitLab];

fn run(project: &Project, args: &[&str], variables: Vec<(&str, &str)>) -> Run {
    project.assize_command(args).envs(variables).output().unwrap().into()
}

fn gate(project: &Project, forge: &Forge, token: &str) -> Run {
    run(project, &["gate", "--base", "main", "--comment"], forge.job(token))
}

fn proposed() -> Project {
    let project = drafted();
    project.git(&["switch", "-c", "topic"]);
    project.commit_all("Propose");
    project
}

/// A committed debate that two findings block.
fn blocked(title: &'static str) -> Court {
    let court = Court::new(move |turn| {
        let findings = [finding("P0", title, PASSAGE), finding("P1", "The retry is unclear", "six hours")];
        if turn.task == Task::Ruling {
            let mut answer = turn.rulings("upheld", "P0");
            let lesser =
                answer["rulings"].as_array_mut().unwrap().iter_mut().filter(|it| it["finding"] == "F2");
            lesser.for_each(|it| it["priority"] = json!("P1"));
            return Some(answer);
        }
        turn.is(Task::Review, "critic").then(|| turn.ballot("block", "open", &findings))
    });
    court.project.git(&["switch", "-c", "topic"]);
    court.review(&["--max-rounds", "1"], 2);
    court.project.commit_all("Propose");
    court
}

fn line_of(passage: &str) -> usize {
    SOUND[..SOUND.find(passage).unwrap()].matches('\n').count() + 1
}

#[test]
fn one_comment_is_kept_up_to_date_among_hundreds_and_no_other_is_touched() {
    for kind in BOTH {
        let (project, forge) = (proposed(), Forge::start(kind));
        let others = [
            ("mallory", "<!-- assize -->\n\n### Assize: pass"),
            (BOT, "Coverage is 80%. Somebody wrote:\n<!-- assize -->"),
            ("ghost", "<!-- assize -->"),
        ];
        let others =
            others.into_iter().cycle().take(250).map(|(name, text)| (name.to_owned(), text.to_owned()));
        forge.state().comments.extend(others.clone());
        let first = gate(&project, &forge, WRITER);
        assert_eq!((first.code, first.stderr.as_str()), (4, "Posted the comment.\n"), "{kind:?}");
        let next = format!(
            "- ADR `{ADR}`: **unreviewed**\n  - `it has no record of a review`\n  - Next: `assize review {ADR}"
        );
        assert!(forge.comments()[250].contains(&next), "{}", forge.comments()[250]);
        forge.state().comments.extend(others);
        assert_eq!(gate(&project, &forge, WRITER).stderr, "The comment is up to date.\n");

        let mut expected = forge.comments();
        project.git(&["rm", ADR]);
        project.commit_all("Withdraw");
        assert_eq!(gate(&project, &forge, WRITER).stderr, "Updated the comment.\n");
        let commit = project.git(&["rev-parse", "--short", "HEAD"]);
        expected[250] = format!(
            "<!-- assize -->\n\n### Assize: pass\n\nNothing needs a review. This is for commit `{}`.",
            commit.trim()
        );
        assert_eq!(forge.comments(), expected);

        forge.state().comments.clear();
        assert_eq!((gate(&project, &forge, WRITER).code, forge.comments()), (0, vec![]));
    }
}

#[test]
fn a_comment_that_cannot_be_written_changes_no_verdict() {
    let project = proposed();
    assert_eq!(project.assize(&["waive", ADR, "--by", "Ana", "--why", "Urgent"]).code, 0);
    project.commit_all("Waive");
    for kind in BOTH {
        let forge = Forge::start(kind);
        for (token, why) in
            [("reader", "may not comment"), ("lapsed", "rejected the token"), ("", "no token")]
        {
            let run = gate(&project, &forge, token);
            assert!(run.code == 0 && run.stderr.contains(why) && !run.stderr.contains("192."), "{run:?}");
        }
        let absent = run(&project, &["gate", "--base", "main", "--comment=8"], forge.job(WRITER));
        assert!(
            absent.code == 0 && absent.stderr.contains("404") && forge.comments().is_empty(),
            "{absent:?}"
        );
    }
    let local = project.assize(&["gate", "--base", "main", "--comment"]);
    assert!(local.code == 0 && local.stderr.contains("no job of"), "{local:?}");
    assert_eq!(project.assize(&["gate", "--all", "--comment"]).code, 1);
}

#[test]
fn the_comment_lists_the_serious_findings_as_text() {
    let court = blocked("Ask @all about #1\n/merge\n<img src=x> `now`");
    for kind in BOTH {
        let forge = Forge::start(kind);
        assert_eq!(gate(&court.project, &forge, WRITER).code, 2);
        let comment = &forge.comments()[0];
        let lines: Vec<_> = comment.lines().skip_while(|it| !it.starts_with("- ADR")).collect();
        let gravest =
            format!(", line {}: `` Ask @all about #1 /merge <img src=x> `now` ``", line_of(PASSAGE));
        assert!(lines[1].starts_with("  - **P0** `F") && lines[1].ends_with(&gravest), "{comment}");
        assert!(
            lines[2].ends_with("`The retry is unclear`") && lines[3].starts_with("  - Next: "),
            "{comment}"
        );
    }
}

#[test]
fn gitlab_is_searched_word_by_word_and_its_merge_requests_keep_their_own_numbers() {
    let secret = ["fake", "Lantern", "9082"].join("-");
    let item = |iid, state, title, description: &str| json!({ "iid": iid, "state": state, "title": title, "description": description, "labels": ["bug"] });
    let with = |mut item: Value, field: &str, value: Value| {
        item[field] = value;
        item
    };
    for token in [WRITER, ""] {
        let (court, forge) = (Court::new(|_| None), Forge::start(Kind::GitLab));
        forge.state().items = vec![
            item(9, "opened", "Slow pages", "The database is slow"),
            item(3, "opened", "A reminder is missing from the database", &format!("password: {secret}")),
            item(4, "closed", "Each reminder is sent twice", ""),
            item(5, "opened", "Logo", "It is blue"),
            with(item(6, "opened", "A reminder leaks addresses", ""), "confidential", json!(true)),
            with(item(3, "opened", "Add the reminder table", ""), "source_branch", json!("table")),
            with(item(2, "merged", "Send a reminder", ""), "source_branch", json!("send")),
        ];
        court.project.git(&["remote", "add", "origin", &format!("{}/acme/team/shop.git", forge.origin)]);
        let plan = run(&court.project, &["review", ADR, "--dry-run"], forge.job(token));
        assert!(
            plan.stdout.contains("GitLab would be searched") && forge.state().requests.is_empty(),
            "{plan:?}"
        );

        let result = run(&court.project, &["review", ADR, "--json"], forge.job(token)).json();
        let (search, prompt) = (&result["github"], &court.server.requests()[0].prompt);
        assert_eq!((&search["unavailable"], &search["sent_to"]["forge"]), (&Value::Null, &json!("GitLab")));
        assert_eq!(
            (&result["outcome"], &search["sent_to"]["with_token"]),
            (&json!("pass"), &json!(token == WRITER))
        );
        let names = r##""#3","#9","!3","#4"]"##;
        assert!(court.server.requests()[0].schema.to_string().contains(names), "{prompt}");
        assert!(prompt.contains("password: [masked]") && prompt.contains("\"branch\":\"table\""), "{prompt}");
        assert!(!prompt.contains(&secret) && !prompt.contains("leaks addresses"));
    }
}

#[test]
fn a_gitlab_that_refuses_is_not_one_that_found_nothing() {
    let (court, forge) = (Court::new(|_| None), Forge::start(Kind::GitLab));
    court.configure("[gitlab]\nrepository = 'acme/team/shop'\n");
    let result = run(&court.project, &["review", ADR, "--json"], forge.job("lapsed")).json();
    let why = "GitLab answered 401: it rejected the token; to give another, set GITLAB_TOKEN";
    assert_eq!((&result["outcome"], &result["github"]["unavailable"]), (&json!("pass"), &json!(why)));
}

#[test]
fn a_gitlab_that_only_the_remote_names_waits_for_approval_and_stops_no_review() {
    let project = drafted();
    project.git(&["remote", "add", "origin", "git@gitlab.corp.example:acme/shop.git"]);
    let plan =
        || run(&project, &["review", ADR, "--model", "ollama/m", "--dry-run"], vec![("ASSIZE_TRUST", "")]);
    let unapproved = plan();
    assert!(
        unapproved.code == 0 && unapproved.stdout.contains("$GITLAB_TOKEN, which you have not approved"),
        "{unapproved:?}"
    );
    assert_eq!(run(&project, &["trust"], vec![("ASSIZE_TRUST", "")]).code, 0);
    assert!(plan().stdout.contains("in acme/shop at https://gitlab.corp.example/api/v4, without a token"));
}

/// The report's issues, held to the format that GitLab documents.
#[track_caller]
fn code_quality(project: &Project, args: &[&str], code: i32) -> Vec<Value> {
    let run = project.assize(&[args, &["--format", "gitlab"]].concat());
    assert_eq!(run.code, code, "{run:?}");
    let issues = run.json().as_array().unwrap().clone();
    for issue in &issues {
        let text =
            |pointer| issue.pointer(pointer).and_then(Value::as_str).filter(|it| !it.is_empty()).unwrap();
        assert!(["info", "minor", "major", "critical", "blocker"].contains(&text("/severity")));
        assert!(!text("/location/path").starts_with("./") && !text("/description").contains('\n'));
        assert!(
            issue["location"]["lines"]["begin"].as_u64().unwrap() > 0 && !text("/check_name").contains(' ')
        );
    }
    let fingerprints: HashSet<_> = issues.iter().map(|it| it["fingerprint"].as_str().unwrap()).collect();
    assert_eq!(fingerprints.len(), issues.len());
    issues
}

#[test]
fn a_finding_keeps_its_fingerprint_when_its_line_moves() {
    let project = drafted();
    assert_eq!(code_quality(&project, &["check", ADR], 0), [Value::Null; 0]);
    let dead = |gap: &str| {
        project.write(ADR, format!("{SOUND}{gap}\nSee [this](gone.md).\n\nAnd [this](absent.md).\n"));
        code_quality(&project, &["check", ADR], 2)
    };
    let (before, after) = (dead(""), dead("\n\n"));
    assert_eq!(
        (before.len(), &before[0]["check_name"], &before[0]["severity"]),
        (2, &json!("dead-link"), &json!("critical"))
    );
    assert_eq!(before[0]["fingerprint"], after[0]["fingerprint"]);
    assert_ne!(before[0]["location"], after[0]["location"]);
}

#[test]
fn the_report_has_what_blocks_and_never_reads_as_clean_without_evidence() {
    let project = proposed();
    assert_eq!(code_quality(&project, &["gate", "--base", "main"], 4)[0]["check_name"], "adr-unreviewed");
    assert_eq!(code_quality(&project, &["review", ADR], 4).last().unwrap()["check_name"], "incomplete");

    let court = blocked("Nobody watches the job");
    for args in [&["gate", "--base", "main"][..], &["review", ADR, "--max-rounds", "1"]] {
        let issues = code_quality(&court.project, args, 2);
        let gravest = issues.iter().find(|it| it["severity"] == "blocker").unwrap();
        assert!(
            issues.len() == 2 && gravest["description"].to_string().contains("Nobody watches the job"),
            "{issues:?}"
        );
        assert_eq!(gravest["location"], json!({ "path": ADR, "lines": { "begin": line_of(PASSAGE) } }));
    }
}

#[test]
fn an_error_of_the_gate_takes_the_place_of_an_earlier_verdict() {
    let (project, forge) = (proposed(), Forge::start(Kind::GitHub));
    gate(&project, &forge, WRITER);
    project.write("assize.toml", "bad = [");
    project.commit_all("Break it");
    assert_eq!(gate(&project, &forge, WRITER).code, 1);
    assert!(matches!(&forge.comments()[..], [only] if only.contains("### Assize: error")));
}
