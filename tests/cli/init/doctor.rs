//! `assize doctor`.

use serde_json::json;
use sha2::{Digest as _, Sha256};

use super::*;
use crate::support::Run;

/// What Codex 0.177 stores when the user trusts each hook that `init` writes.
const CODEX_HASHES: [(&str, &str); 3] = [
    ("pre_tool_use", "90875c9ac638eb55030a44de729b3efeff17e1b9262aea5b552ade1751b6af4e"),
    ("post_tool_use", "938e19efcab33a136a871f8b20a0a556c7f1a10508b3cb4056f3ba632e4dd34b"),
    ("stop", "dad4dff04fcd34c2fbad90508ba0e67acb1bf584cdbee8443338a87206f2d4d1"),
];
const CODEX_CONFIG: &str = "../home/.codex/config.toml";
const GEMINI_TRUST: &str = "../home/.gemini/trustedFolders.json";

fn doctor_with(project: &Project, path: OsString) -> Run {
    project.assize_command(&["doctor", "--json"]).env("PATH", path).output().unwrap().into()
}

/// Each check that does not pass, as "state name".
fn faults(run: &Run) -> Vec<String> {
    let report = run.json();
    let checks = report["checks"].as_array().unwrap().iter();
    let faults = checks.filter(|check| check["state"] == "missing" || check["state"] == "broken");
    faults.map(|it| format!("{} {}", it["state"].as_str().unwrap(), it["name"].as_str().unwrap())).collect()
}

#[track_caller]
fn assert_faults(project: &Project, code: i32, expected: &[&str]) {
    let run = doctor_with(project, path_with_assize());
    assert_eq!(faults(&run), expected, "{}", run.stdout);
    assert_eq!(run.code, code);
}

fn trust(project: &Project) {
    let root = dunce::canonicalize(project.path("")).unwrap().display().to_string();
    let state = json!({ "projects": { &root: { "hasTrustDialogAccepted": true } } });
    project.write("../home/.claude.json", state.to_string());
    let hooks = CODEX_HASHES.map(|(event, hash)| {
        format!("[hooks.state.'{root}/.codex/hooks.json:{event}:0:0']\ntrusted_hash = 'sha256:{hash}'\n")
    });
    project.write(CODEX_CONFIG, format!("[projects.'{root}']\ntrust_level = 'trusted'\n{}", hooks.concat()));
    project.write(
        "../home/.copilot/config.json",
        format!("// Managed\n{}", json!({ "trustedFolders": [&root] })),
    );
    project.write(GEMINI_TRUST, json!({ format!("{root}/src"): "TRUST_PARENT" }).to_string());
    let digest = |name: &str| {
        let text = fs::read(project.path(&format!(".gemini/agents/{name}.md"))).unwrap_or_default();
        String::from_iter(
            Sha256::digest(text)
                .iter()
                .flat_map(|byte| [byte >> 4, byte & 15])
                .filter_map(|it| char::from_digit(it.into(), 16)),
        )
    };
    let agents = json!({ "adr-reviewer": digest("adr-reviewer"), "tile-reviewer": digest("tile-reviewer") });
    project.write("../home/.gemini/acknowledgments/agents.json", json!({ root: agents }).to_string());
}

fn set_up(host: &str) -> Project {
    let project = drafted();
    init(&project, &["--host", host, "--git-hook"], 0);
    trust(&project);
    project
}

fn replace(project: &Project, file: &str, old: &str, new: &str) {
    let text = if project.path(file).exists() { project.read(file) } else { String::new() };
    assert!(text.contains(old), "{old} is not in {file}");
    project.write(file, text.replacen(old, new, 1));
}

#[test]
fn it_passes_once_everything_is_set_up_and_trusted_and_changes_nothing() {
    let project = drafted();
    assert_faults(&project, 4, &["missing signing key", "missing gate"]);
    assert!(!project.path("../home/.config").exists());
    let key =
        init(&project, &["--host", "claude,codex,copilot,cursor,gemini", "--git-hook"], 0)["key"].clone();
    let untrusted = ["claude trust", "codex trust", "copilot trust", "gemini trust", "gemini agents"];
    assert_faults(&project, 4, &untrusted.map(|it| format!("missing {it}")).each_ref().map(String::as_str));
    trust(&project);
    let before = contents(&project);
    assert_faults(&project, 0, &[]);
    assert_eq!(contents(&project), before);
    assert!(project.assize(&["doctor"]).stdout.contains(&format!("list {key} in policy.trusted_keys")));
}

#[test]
fn it_names_each_thing_that_would_keep_a_review_from_being_enforced() {
    let no_hooks = r#"{"disableAllHooks": true}"#;
    for (host, file, old, new, fault) in [
        ("claude", ".claude/settings.local.json", "", no_hooks, "broken claude switches"),
        ("claude", "../home/.claude/settings.json", "", no_hooks, "broken claude switches"),
        ("claude", ".claude/settings.json", "\"Stop\"", "\"Setup\"", "missing claude hooks"),
        ("claude", ".claude/settings.json", "\"timeout\": 30", "\"async\": true", "broken claude hooks"),
        ("claude", ".claude/settings.json", "{", "", "broken claude hooks"),
        ("claude", ".claude/settings.json", "{", "{ // Ours", "broken claude hooks"),
        ("claude", ".mcp.json", "\"assize\": ", "\"other\": ", "missing claude MCP server"),
        ("codex", CODEX_CONFIG, "", "features.hooks = false\n", "broken codex switches"),
        ("codex", CODEX_CONFIG, "trusted_hash", "enabled = false\ntrusted_hash", "missing codex trust"),
        ("codex", ".codex/hooks.json", "30", "31", "missing codex trust"),
        ("codex", ".codex/hooks.json", "{", "{ // Ours", "broken codex hooks"),
        ("copilot", ".claude/settings.json", "", no_hooks, "broken copilot switches"),
        ("copilot", "../home/.copilot/settings.json", "", no_hooks, "broken copilot switches"),
        (
            "copilot",
            ".github/hooks/assize.json",
            "{",
            "{\"disableAllHooks\": true,",
            "broken copilot switches",
        ),
        ("copilot", ".github/hooks/assize.json", "{", "{ // Ours", "broken copilot hooks"),
        (
            "gemini",
            ".gemini/settings.json",
            "{",
            r#"{"hooksConfig": {"enabled": false},"#,
            "broken gemini switches",
        ),
        (
            "gemini",
            "../home/.gemini/settings.json",
            "",
            r#"{"hooksConfig": {"disabled": ["assize"]}}"#,
            "broken gemini switches",
        ),
        ("gemini", GEMINI_TRUST, r#"/src":"TRUST_PARENT"#, r#"":"DO_NOT_TRUST"#, "missing gemini trust"),
        ("gemini", ".gemini/agents/adr-reviewer.md", "100", "99", "missing gemini agents"),
        ("cursor", ".cursor/hooks.json", "\"version\": 1,", "", "broken cursor hooks"),
        ("cursor", "assize.toml", "", "modle = 1\n", "broken assize.toml"),
        ("cursor", "assize.toml", "", "policy.trusted_keys = []\n", "missing signing key"),
        ("cursor", "assize.toml", "", "models.default = 'anthropic/no-key'\n", "missing model"),
        ("cursor", ".gitignore", "", ".agents/\n", "broken records"),
    ] {
        let project = set_up(host);
        replace(&project, file, old, new);
        assert_faults(&project, if fault.starts_with("broken") { 2 } else { 4 }, &[fault]);
    }
}

#[test]
fn a_matcher_that_cursor_cannot_translate_is_missing_until_init_runs_again() {
    let (project, file) = (set_up("claude"), ".claude/settings.json");
    let parsed = || serde_json::from_str::<Value>(&project.read(file)).unwrap();
    let (current, mut old) = (parsed(), parsed());
    let edits = "Bash|PowerShell|Monitor|Edit|MultiEdit|Write|NotebookEdit";
    for (event, more) in
        [("PreToolUse", "|Read|Grep|Agent|Task|Skill"), ("PostToolUse", ""), ("PostToolUseFailure", "")]
    {
        old["hooks"][event][0]["matcher"] = format!("^({edits}{more}|mcp__.*)$").into();
    }
    project.write(file, format!("{old:#}"));
    assert_faults(&project, 4, &["missing claude hooks"]);
    init(&project, &["--host", "claude"], 0);
    assert_eq!(parsed(), current);
}

#[test]
fn a_project_can_turn_back_on_what_the_user_turned_off() {
    let project = set_up("claude");
    project.write("../home/.claude/settings.json", r#"{"disableAllHooks": true}"#);
    project.write(".claude/settings.local.json", r#"{"disableAllHooks": false}"#);
    assert_faults(&project, 0, &[]);
}

#[test]
fn the_trial_calls_the_assize_that_is_on_path() {
    let project = set_up("claude");
    assert_eq!(faults(&doctor_with(&project, path_without_assize())), ["broken PATH"]);
    write_script(&project, "../bin/assize", "#!/bin/sh\nexit 0\n");
    let folders =
        [project.path("../bin")].into_iter().chain(env::split_paths(&path_with_assize()).collect::<Vec<_>>());
    let run = doctor_with(&project, env::join_paths(folders).unwrap());
    assert_eq!(faults(&run), ["broken claude trial", "broken claude MCP server"]);
}

#[test]
fn a_git_hook_that_is_not_executable_is_broken_until_init_runs_again() {
    let project = set_up("cursor");
    assert!(command(&project, "chmod").args(["-x", ".git/hooks/pre-commit"]).status().unwrap().success());
    assert_faults(&project, 2, &["broken git hook"]);
    init(&project, &["--git-hook", "--workflow"], 0);
    assert_faults(&project, 4, &["missing workflow"]);
}

#[test]
fn a_model_is_reachable_only_while_its_server_answers() {
    let project = set_up("cursor");
    let server = tiny_http::Server::http("127.0.0.1:0").unwrap();
    let address = server.server_addr();
    let provider = format!("[providers.own]\napi = 'openai-chat'\nbase_url = 'http://{address}/v1'\n");
    project.write("assize.toml", format!("models.default = 'own/m'\n{provider}"));
    std::thread::scope(|scope| {
        scope.spawn(|| server.recv_timeout(std::time::Duration::from_secs(60)).unwrap().map(drop));
        assert_faults(&project, 0, &[]);
    });
    assert_faults(&project, 4, &["missing model"]);
}
