use super::*;
use crate::mcp::Client;

fn governed() -> Project {
    let project = Project::new();
    let scoped = |scope: &str, title| format!("---\n{scope}\n---\n\n{}", adr(title, "Accepted", "So be it."));
    for (name, text) in [
        ("0001-listed", scoped("files: [\"src/**/*.ts\"]", "Listed")),
        ("0002-block", scoped("files:\n  - 'lib/*.{c,h}'", "Block")),
        (
            "0003-kit",
            adr("Kit", "Accepted", "```json\n{\"forbid_pattern\": [{\"path_glob\": \"ui/**\"}]}\n```"),
        ),
        ("0004-path", adr("Path", "Accepted", "All goes through billing/rate.go.")),
        ("0005-folder", adr("Folder", "Accepted", "Nothing in `core/domain/` does I/O.")),
        ("0006-symbol", adr("Symbol", "Accepted", "Never call `parseAmount()`.")),
        ("0007-cited", adr("Cited", "Accepted", "So be it.")),
        ("0008-words", adr("Retry webhooks", "Accepted", "Webhooks retry with backoff and jitter.")),
        ("0009-proposed", scoped("files: ['**']", "Draft").replace("Accepted", "Proposed")),
        ("0010-superseded", scoped("files: ['**']", "Old").replace("Accepted", "Superseded")),
        ("0011-rejected", scoped("files: ['**']", "Refused").replace("Accepted", "Rejected")),
    ] {
        project.write(&format!("docs/adr/{name}.md"), text);
    }
    project.write("a.py", "total = parseAmount(text)\n");
    project.write("b.py", "# See ADR-0007.\n");
    project.write("c.py", "def retryWebhook(backoff, jitter): return retry(webhook, backoff, jitter)\n");
    project
}

#[test]
fn each_way_of_naming_a_file_selects_its_adr_and_only_those_in_force() {
    let project = governed();
    for (file, title, why) in [
        ("src/deep/new.ts", "Listed", "its scope has src/**/*.ts"),
        ("lib/x.h", "Block", "its scope has lib/*.{c,h}"),
        ("ui/x.js", "Kit", "its scope has ui/**"),
        ("./billing/rate.go", "Path", "it cites billing/rate.go"),
        ("core/domain/x/y.rs", "Folder", "it cites core/domain/"),
        ("a.py", "Symbol", "it cites parseAmount"),
        ("b.py", "Cited", "b.py cites it"),
        ("c.py", "Retry webhooks", "its words are like the code's"),
    ] {
        let records = &project.assize(&["list", "--for", file, "--json"]).json()["records"];
        assert_eq!((strings(records, "title"), &records[0]["why"][0]), (vec![title.to_owned()], &json!(why)));
    }
    let none = project.assize(&["list", "--for", "README"]);
    assert_eq!(
        (none.code, &*none.stdout),
        (0, "Chosen without a model: 0 of the 8 in force. A review considers them all.\n")
    );
    assert_eq!(project.assize(&["list", "--for", "../elsewhere.ts"]).code, 1);
}

#[test]
fn without_statuses_all_bind_and_the_tool_says_the_same() {
    let project = Project::new();
    project.write(
        ".archgate/adrs/ARCH-001-layers.md",
        "---\nid: ARCH-001\ntitle: Layers\n---\n\n## Context\n\nWhy.\n\n## Decision\n\nLayers point down.\n",
    );
    project.write("a.ts", "// ARCH-001\n");
    let listed = project.assize(&["list", "--for", "a.ts", "--json"]).json();
    assert_eq!(strings(&listed["records"], "decision"), ["Layers point down."]);
    let called = Client::of(&project)
        .request("tools/call", json!({ "name": "decisions_for", "arguments": { "files": ["a.ts"] } }));
    assert!(called.to_string().contains("Layers point down."), "{called}");
}
