//! Nothing that a repository names is run or sent to before the user approves it.

use std::os::unix::fs::PermissionsExt as _;

use serde_json::{Value, json};

use crate::support::panel::*;
use crate::support::{Project, Run};

const OWN: &str = "models.default = 'own/m'\n[providers.own]\ncommand = ['./program', '--fast']\n";

/// Its `./program` leaves the file `ran` in the home folder.
fn cloned(config: &str) -> Project {
    let project = drafted();
    project.write("assize.toml", config);
    project.write("page.html", "<p>Hello");
    project.write("other.html", "<p>Goodbye");
    project.write("program", "#!/bin/sh\n: > \"$HOME/ran\"\n");
    std::fs::set_permissions(project.path("program"), std::fs::Permissions::from_mode(0o755)).unwrap();
    project
}

fn has_run(project: &Project) -> bool {
    std::fs::remove_file(project.path("../home/ran")).is_ok()
}

fn run_with(project: &Project, args: &[&str], variables: &[(&str, &str)]) -> Run {
    let mut command = project.assize_command(args);
    command.env_remove("ASSIZE_TRUST").envs(variables.iter().copied()).output().unwrap().into()
}

fn run(project: &Project, args: &[&str]) -> Run {
    run_with(project, args, &[])
}

#[track_caller]
fn assert_refused(run: &Run, setting: &str) {
    assert!(run.code == 1 && run.stderr.contains(setting) && run.stderr.contains("`assize trust"), "{run:?}");
}

/// What each setting that awaits approval does.
fn pending(project: &Project) -> Vec<String> {
    let listing = run(project, &["trust", "--dry-run", "--json"]).json();
    let settings = listing["settings"].as_array().unwrap().iter().filter(|it| it["approved"] == false);
    settings
        .map(|it| format!("{} {}", it["name"].as_str().unwrap(), it["effect"].as_str().unwrap()))
        .collect()
}

#[test]
fn a_command_runs_only_while_it_is_approved() {
    let project = cloned(OWN);
    for args in [
        &["review", ADR][..],
        &["review", ADR, "--dry-run"],
        &["review", ADR, "--model", "ollama/m", "--model", "own/m", "--dry-run"],
        &["eval", "--subject", "adr"],
    ] {
        assert_refused(&run(&project, args), "providers.own.command runs ./program --fast");
    }
    assert!(!has_run(&project));

    let approval = run(&project, &["trust"]);
    assert!(
        approval.stdout.starts_with("approved: providers.own.command runs ./program --fast\n"),
        "{approval:?}"
    );
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]).matches("assize").count(), 1);
    assert!(run(&project, &["review", ADR]).code == 4 && has_run(&project));

    let reworded = "\u{feff}# Ours\r\n[providers.own]\r\nconcurrency = 2\r\ncommand = [\r\n\"./program\", \"--fast\"]\r\n";
    project.write("assize.toml", reworded);
    assert_eq!(pending(&project), [""; 0]);
    project.write("assize.toml", OWN.replace("', '", " "));
    assert_refused(&run(&project, &["review", ADR]), "providers.own.command");

    project.write("assize.toml", OWN);
    project.git(&["clone", "--quiet", ".", "../copy"]);
    let copy = project.at(&project.path("../copy"));
    copy.write("assize.toml", OWN);
    assert_eq!((pending(&project).len(), pending(&copy).len()), (0, 1));
    assert_eq!(run(&project, &["trust", "--revoke"]).code, 0);
    assert_refused(&run(&project, &["review", ADR]), "providers.own.command");
}

#[test]
fn what_uses_no_such_setting_works_without_approval() {
    let project =
        cloned(&format!("page.browser = './program'\ngithub.api_url = 'https://git.example'\n{OWN}"));
    for (args, code) in [(&["list"][..], 0), (&["check", ADR], 0), (&["gate"], 4)] {
        assert_eq!(run(&project, args).code, code, "{args:?}");
    }
    let posted = run(&project, &["review", ADR, "--delegate", "--json"]).json();
    assert_eq!(
        (&posted["assignments"][0]["seat"], &posted["github"]["sent_to"]),
        (&json!("architect"), &Value::Null)
    );
    assert!(posted["github"]["unavailable"].as_str().unwrap().contains("`assize trust`"), "{posted}");
    assert_refused(&run(&project, &["review", ADR, "--model", "ollama/m", "--dry-run"]), "github.api_url");
    project.write("assize.toml", OWN);
    assert_eq!(run(&project, &["review", ADR, "--model", "anthropic/m", "--dry-run"]).code, 0);

    let checks = run(&project, &["doctor", "--json"]).json()["checks"].clone();
    let check = checks.as_array().unwrap().iter().find(|it| it["name"] == "trust").unwrap();
    assert_eq!((&check["state"], &check["next"]), (&json!("missing"), &json!("assize trust")));
    assert!(!has_run(&project));
}

#[test]
fn a_browser_and_a_judge_wait_for_approval() {
    let project = cloned(&format!("page.browser = './program'\n{OWN}"));
    let pack = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/v1/page/pack");
    assert!(
        std::process::Command::new("cp")
            .arg("-R")
            .arg(pack)
            .arg(project.path("pack"))
            .status()
            .unwrap()
            .success()
    );
    let mut manifest: Value = serde_json::from_str(&project.read("pack/manifest.json")).unwrap();
    manifest["target"] = json!("page.html");
    project.write("pack/manifest.json", manifest.to_string());
    for args in [
        &["review", "page.html"][..],
        &["review", "page.html", "--dry-run"],
        &["review", "page.html", "other.html", "--delegate"],
        &["review-pack", "create", "page.html"],
        &["review-pack", "expand", "pack", "--tile", "T001"],
        &["eval", "--subject", "page", "--arm", "rules"],
    ] {
        assert_refused(&run(&project, args), "page.browser runs ./program");
    }
    assert_refused(&run(&project, &["review-pack", "judge", "pack", "--model", "own/m"]), "providers.own");
    assert!(!has_run(&project));
    run(&project, &["trust"]);
    run(&project, &["review-pack", "create", "page.html"]);
    assert!(has_run(&project));
}

#[test]
fn only_what_the_user_did_not_choose_needs_approval() {
    let project = cloned("");
    for (config, expected) in [
        (
            "providers.anthropic = { base_url = 'https://api.anthropic.com/', key_env = 'ANTHROPIC_API_KEY' }",
            "",
        ),
        ("providers.openai.base_url = 'http://localhost:8080/v1'\nproviders.codex.concurrency = 1", ""),
        ("page.browser = 'ws://127.0.0.1:9222/x'\ngithub.api_url = 'https://api.github.com'", ""),
        ("models.default = ['claude-code/m', 'cursor/m']", ""),
        (
            "providers.openai.key_env = 'DB_PASSWORD'",
            "providers.openai sends prompts and $DB_PASSWORD to its usual address",
        ),
        (
            "providers.openai.key_env = 'gsk_pasted'",
            "providers.openai sends prompts and $[masked] to its usual address",
        ),
        (
            "providers.openai = { base_url = 'http://localhost:1', key_env = 'OPENAI_API_KEY' }",
            "providers.openai sends prompts and $OPENAI_API_KEY to http://localhost:1",
        ),
        (
            "providers.gemini.base_url = 'https://localhost@other.example/v1?key=k'",
            "providers.gemini sends prompts to https://other.example/v1",
        ),
        ("providers.codex.command = ['codex', '-c', 'a b']", "providers.codex.command runs codex -c 'a b'"),
        (
            "page.browser = 'wss://far.example/token'",
            "page.browser sends pages and their logins to wss://far.example",
        ),
        (
            "github.api_url = 'http://git.example'",
            "github.api_url sends an ADR's keywords to http://git.example with no token",
        ),
    ] {
        project.write("assize.toml", config);
        assert_eq!(pending(&project).join("; "), expected, "{config}");
    }
    project.write("assize.toml", "models.seats.critic = 'cursor/m'");
    project.write(".cursor/hooks.json", "{}");
    assert_eq!(
        pending(&project),
        ["models names Cursor, and so runs the hooks and servers in .cursor/hooks.json"]
    );

    project.write("assize.toml", "");
    project.git(&["remote", "add", "origin", "https://github.corp.example/acme/shop"]);
    let args = ["review", ADR, "--model", "ollama/m", "--dry-run"];
    assert_refused(&run(&project, &args), "https://github.corp.example/api/v3 with $GH_ENTERPRISE_TOKEN");
    assert_eq!(run_with(&project, &args, &[("GH_HOST", "github.corp.example")]).code, 0);
}

#[test]
fn a_key_goes_to_loopback_only_once_it_is_named_and_approved() {
    let court = Court::new(|_| None);
    let config = court.project.read("assize.toml").replace("test", "openai");
    court.project.write("assize.toml", config);
    let keys = |flags: &[&str]| {
        let before = court.server.requests().len();
        run_with(
            &court.project,
            &[&["review", ADR, "--no-edit"], flags].concat(),
            &[("OPENAI_API_KEY", "mine")],
        );
        let mut keys: Vec<_> = court.server.requests().into_iter().skip(before).map(|it| it.key).collect();
        keys.dedup();
        keys
    };
    assert_eq!(keys(&[]), [None]);
    court.edit(PASSAGE, MENDED);
    court.configure("key_env = 'OPENAI_API_KEY'\n");
    assert_eq!(keys(&["--restart"]), []);
    run(&court.project, &["trust"]);
    assert_eq!(keys(&["--restart"]), [Some("mine".to_owned())]);
}

#[test]
fn a_models_name_cannot_add_to_an_approved_script() {
    let config = "[providers.own]\ncommand = ['sh', '-c', 'echo {model}']\n";
    let project = cloned(config);
    run(&project, &["trust"]);
    project.write("assize.toml", format!("models.default = 'own/m; ./program'\n{config}"));
    let review = run(&project, &["review", ADR]);
    assert!(review.stderr.contains("could be read as code") && !has_run(&project), "{review:?}");
}

#[test]
fn ci_trusts_the_base_and_not_the_change() {
    let project = cloned(OWN);
    project.commit_all("Configure");
    project.write("assize.toml", OWN.replace("--fast", "--other"));
    let (from_base, in_ci) = (["review", ADR, "--base", "main"], [("ASSIZE_TRUST", "base")]);
    assert_refused(&run(&project, &from_base), "run `assize trust --base main`");
    assert_refused(&run_with(&project, &["review", ADR], &in_ci), "--other");
    assert!(run_with(&project, &from_base, &[("ASSIZE_TRUST", "0")]).stderr.contains("base or all"));
    assert!(!has_run(&project));
    assert!(run_with(&project, &from_base, &in_ci).code == 4 && has_run(&project));

    run(&project, &["trust", "--base", "main"]);
    assert_eq!(pending(&project).len(), 1);
    run(&project, &["trust"]);
    assert!(run(&project, &from_base).code == 4 && has_run(&project));
}

#[test]
fn a_v1_approval_still_counts_and_a_damaged_one_does_not() {
    let project = cloned(
        "page.browser = './chrome'\ngithub.api_url = 'https://git.example/api/v3'\n\
         providers.own.command = ['tools/reviewer', '{model}']\n\
         providers.gateway = { api = 'openai-chat', base_url = 'https://gateway.example/v1', key_env = 'GATEWAY_KEY' }",
    );
    run(&project, &["trust"]);
    let root = project.path("").canonicalize().unwrap();
    let digest = ring::digest::digest(&ring::digest::SHA256, root.as_os_str().as_encoded_bytes());
    let name: String = digest.as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
    let file = format!("../home/.config/assize/trusted-repositories/{name}.json");
    let sample = include_str!("../samples/v1/trust.json");
    for (content, awaiting) in [(&sample[..40], 4), (sample, 0), (&sample.replace("/v1", "/v9"), 4)] {
        project.write(&file, content);
        assert_eq!(pending(&project).len(), awaiting, "{content}");
    }
}

#[test]
fn github_is_searched_only_for_reviewers_or_on_request_and_the_output_says_so() {
    let (project, (url, tokens)) = (cloned(""), crate::support::github::finding(json!([])));
    project.git(&["remote", "add", "origin", "git@github.com:acme/shop.git"]);
    let sent = || std::mem::take(&mut *tokens.lock().unwrap());
    let review = |flags: &[&str]| {
        run_with(
            &project,
            &[&["review", ADR], flags].concat(),
            &[("GITHUB_API_URL", &url), ("GH_TOKEN", "mine")],
        )
    };
    assert!(
        review(&[])
            .stdout
            .contains("Nothing was sent to GitHub or GitLab: no reviewer is named, so no search is needed.")
    );
    assert!(review(&["--dry-run"]).stdout.contains("Nothing would be sent to GitHub"));
    let destination = json!({ "api": url, "repository": "acme/shop", "with_token": true });
    let plan = review(&["--dry-run", "--model", "ollama/m", "--json"]).json();
    assert_eq!((&plan["github"]["sent_to"], sent()), (&destination, vec![]));

    project.write("assize.toml", "github.search = true");
    let keywords: Vec<String> = serde_json::from_value(plan["github"]["keywords"].clone()).unwrap();
    let said =
        format!("GitHub was searched for \"{}\" in acme/shop at {url}, with a token.", keywords.join(", "));
    assert!(said.contains("reminder") && review(&[]).stdout.contains(&said));
    assert!(project.read(LOG).contains(&format!("were sent to {url}, with a token")));
    assert_eq!(sent(), vec![Some("Bearer mine".to_owned()); 3]);

    project.write("assize.toml", format!("github = {{ search = true, api_url = '{url}' }}"));
    run_with(&project, &["review", ADR], &[("GH_TOKEN", "mine")]);
    assert_eq!(sent(), [None, None, None]);

    project.write("assize.toml", "");
    assert_eq!(review(&["--delegate", "--json"]).json()["github"]["sent_to"], destination);
    assert_eq!(review(&["--json"]).json()["github"]["sent_to"], destination);
}
