//! `init --host`.

use serde_json::json;

use super::*;

const ALL: [&str; 4] = ["--host", "claude,codex,copilot,cursor,gemini", "--workflow", "gate,review"];
const SETTINGS: &str = ".claude/settings.json";
const SKILL: &str = ".claude/skills/adr-review/SKILL.md";

fn parsed(project: &Project, path: &str) -> Value {
    serde_json::from_str(&project.read(path)).unwrap()
}

fn with_own_settings() -> Project {
    let project = drafted();
    project.write(
        SETTINGS,
        "\u{feff}{\r\n\t// Ours\r\n\t\"model\": \"x\", \"n\": 1.0,\r\n\t\"hooks\": {\r\n\t\t\"Stop\": [\r\n\t\t\t{\"hooks\": \
         [{\"type\": \"command\", \"command\": \"assize hook --host claude && bell\"}]},\r\n\t\t], // last\r\n\t},\r\n}",
    );
    project.write(".mcp.json", "{\n  \"mcpServers\": {\n    \"db\": {\"command\":\"db\"}\n  }\n}");
    project.write(".codex/config.toml", "model = 'x' # ours\n[mcp_servers.db]\ncommand = 'db'\n");
    project.write(
        ".cursor/hooks.json",
        "{\n    \"version\": 1,\n    \"hooks\": {\n        \"stop\": [\n            {\"command\": \"bell\"}\n        ]\n    }\n}\n",
    );
    project.write(".gemini/settings.json", "{\n  // Ours\n  \"ui\": {}\n}\n");
    project
}

#[test]
fn each_host_gets_its_own_formats() {
    let project = drafted();
    let plan = init(&project, &ALL, 0);
    for (file, host) in [(SETTINGS, "claude"), (".codex/hooks.json", "codex")] {
        let handler =
            json!({ "type": "command", "command": format!("assize hook --host {host}"), "timeout": 30 });
        assert_eq!(parsed(&project, file)["hooks"]["Stop"], json!([{ "hooks": [handler] }]));
    }
    let cursor = parsed(&project, ".cursor/hooks.json");
    assert_eq!(cursor["version"], 1);
    assert_eq!(cursor["hooks"]["stop"], json!([{ "command": "assize hook --host cursor", "timeout": 30 }]));
    assert_eq!(parsed(&project, ".mcp.json")["mcpServers"]["assize"]["args"], json!(["mcp"]));
    let gemini = parsed(&project, ".gemini/settings.json");
    assert_eq!(gemini["hooks"]["AfterAgent"][0]["hooks"][0]["timeout"], 30_000);
    assert_eq!(gemini["mcpServers"]["assize"]["args"], json!(["mcp"]));
    let paths = Vec::from_iter(plan["files"].as_array().unwrap().iter().map(|it| it["path"].to_string()));
    assert_eq!(std::collections::BTreeSet::from_iter(&paths).len(), paths.len());
    let toml = |path| json!(project.read(path).parse::<toml::Table>().unwrap());
    assert_eq!(toml(".codex/config.toml")["mcp_servers"]["assize"]["command"], "assize");
    assert!(toml(".codex/agents/adr-reviewer.toml")["developer_instructions"].is_string());
    for (file, name) in [
        (SKILL, "adr-review"),
        (".agents/skills/adr-review/SKILL.md", "adr-review"),
        (".claude/agents/adr-reviewer.md", "adr-reviewer"),
        (".cursor/agents/adr-reviewer.md", "adr-reviewer"),
        (".github/agents/adr-reviewer.agent.md", "adr-reviewer"),
        (".gemini/agents/adr-reviewer.md", "adr-reviewer"),
    ] {
        let front: Value = serde_saphyr::from_str(project.read(file).split("---\n").nth(1).unwrap()).unwrap();
        assert_eq!(front["name"], name);
    }
    // The skill's folder and name must not make an ADR of it.
    assert_eq!(project.assize(&["list", "--json"]).json()["records"].as_array().unwrap().len(), 2);
    assert!(plan["key"].as_str().unwrap().starts_with("ssh-ed25519 "));
    assert!(project.path("../home/.config/assize/signing-key").exists());
}

#[test]
fn a_dry_run_and_a_second_run_change_nothing_and_an_undo_restores_every_byte() {
    for project in [drafted(), with_own_settings()] {
        let before = contents(&project);
        let rehearsed = init(&project, &[&ALL[..], &["--dry-run"]].concat(), 0);
        assert!(contents(&project) == before);
        assert!(!project.path("../home/.config").exists());

        let done = init(&project, &ALL, 0);
        let actions = |plan: &Value| -> Vec<_> {
            plan["files"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| (it["path"].clone(), it["action"].clone()))
                .collect()
        };
        assert_eq!(actions(&rehearsed), actions(&done));
        let installed = contents(&project);
        assert!(actions(&init(&project, &ALL, 0)).iter().all(|(_, action)| action == "keep"));
        init(&project, &["--undo", "--dry-run"], 0);
        assert_eq!(contents(&project), installed);

        init(&project, &["--undo"], 0);
        assert!(contents(&project) == before);
    }
}

#[test]
fn an_undo_keeps_later_settings_and_other_hosts() {
    let project = drafted();
    init(&project, &ALL, 0);
    let mut settings = parsed(&project, SETTINGS);
    settings["hooks"]["Stop"][0]["hooks"].as_array_mut().unwrap().push(json!({ "command": "bell" }));
    project.write(SETTINGS, settings.to_string());
    project.write(SKILL, project.read(SKILL).replace("You coordinate.", "You lead."));
    init(&project, &["--undo", "--host", "claude"], 0);
    assert_eq!(project.read(SETTINGS), r#"{"hooks":{"Stop":[{"hooks":[{"command":"bell"}]}]}}"#);
    assert!(project.read(SKILL).contains("You lead."));
    assert!(project.read(".mcp.json").contains("assize"), "Copilot CLI still reads it");
    init(&project, &["--undo", "--host", "copilot"], 0);
    assert!(!project.path(".mcp.json").exists());
    assert!(project.path(".codex/hooks.json").exists() && project.path("assize.toml").exists());
}

#[test]
fn an_outdated_hook_is_replaced_and_one_with_its_own_path_is_kept() {
    let project = drafted();
    let own = json!([{ "hooks": [{ "command": "/opt/bin/assize", "args": ["hook", "--host", "claude"] }] }]);
    let old = json!([{ "matcher": "Edit", "hooks": [{ "command": "assize hook --host claude" }] }]);
    project.write(SETTINGS, json!({ "hooks": { "Stop": own, "PreToolUse": old, "Setup": old } }).to_string());
    init(&project, &["--host", "claude"], 0);
    let hooks = &parsed(&project, SETTINGS)["hooks"];
    assert_eq!(
        (&hooks["Stop"], &hooks["Setup"], &hooks["PreToolUse"][1]),
        (&own, &Value::Null, &Value::Null)
    );
    assert!(hooks["PreToolUse"][0]["matcher"].as_str().unwrap().contains("Bash"));
}

#[test]
fn claude_codes_matchers_reach_the_tools_of_the_hosts_that_borrow_them() {
    let project = drafted();
    init(&project, &["--host", "claude"], 0);
    for event in ["PreToolUse", "PostToolUse"] {
        let written = parsed(&project, SETTINGS)["hooks"][event][0]["matcher"].as_str().unwrap().to_owned();
        let renamed = Vec::from_iter(written.split('|').map(|name| match name {
            "Bash" => "Shell",
            "Edit" => "Write",
            other => other,
        }));
        for (matcher, tools) in [
            (renamed.join("|"), ["Shell", "Write", "Delete", "MCP:seat_take"]),
            (written, ["Bash", "Edit", "mcp__assize__seat_take", "assize-seat_take"]),
        ] {
            let matcher = regex::Regex::new(&matcher).unwrap();
            assert!(tools.iter().all(|tool| matcher.is_match(tool)), "{matcher}");
            assert!(!matcher.is_match("TodoWrite"));
        }
    }
}

#[cfg(unix)]
#[test]
fn copilots_hook_does_not_fail_where_assize_is_not_installed() {
    let project = drafted();
    init(&project, &["--host", "copilot"], 0);
    let hooks = parsed(&project, ".github/hooks/assize.json");
    let line = hooks["hooks"]["PreToolUse"][0]["command"].as_str().unwrap();
    let run =
        command(&project, "/bin/sh").env("PATH", path_without_assize()).args(["-c", line]).output().unwrap();
    assert!(run.status.success() && run.stdout.is_empty() && !run.stderr.is_empty());
}

#[test]
fn a_skill_of_the_same_name_is_not_overwritten() {
    let project = drafted();
    project.write(SKILL, "Our own way.\n");
    init(&project, &["--host", "claude"], 4);
    init(&project, &["--undo"], 0);
    assert_eq!(project.read(SKILL), "Our own way.\n");
}

#[test]
fn settings_that_cannot_be_merged_stop_it_before_any_change() {
    let deep = format!("{{\"a\": {}", "[".repeat(100_000));
    for (file, text) in [
        (SETTINGS, "{\"hooks\": "),
        (SETTINGS, "{\"hooks\": []}"),
        (SETTINGS, "{\"hooks\": {\"Stop\": {}}}"),
        (".cursor/mcp.json", "[]"),
        (".mcp.json", &deep),
        (".codex/config.toml", "mcp_servers = 3"),
        (".codex/config.toml", "model = "),
    ] {
        let project = drafted();
        project.write(file, text);
        let before = contents(&project);
        let run = project.assize(&[&["init"], &ALL[..]].concat());
        assert!(run.code == 1 && run.stderr.contains(&format!("mend {file}")), "{run:?}");
        assert!(contents(&project) == before);
    }
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_within_the_repository_only() {
    use std::os::unix::fs::symlink;
    let project = drafted();
    project.write("shared.json", "{\"a\": 1}");
    symlink("shared.json", project.path(".mcp.json")).unwrap();
    init(&project, &["--host", "claude"], 0);
    assert!(project.path(".mcp.json").is_symlink() && project.read("shared.json").contains("assize"));

    symlink("../home", project.path(".cursor")).unwrap();
    let run = project.assize(&["init", "--host", "cursor"]);
    assert!(run.code == 1 && run.stderr.contains("leads out of the repository"), "{run:?}");
}
