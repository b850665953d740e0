use serde_json::json;

use crate::support::{Project, Run};

const RECORD: &str = "# 1. Use queues\n\nDate: 2024-03-14\n\n## Status\n\nAccepted\n";

fn paths(run: &Run, list: &str) -> Vec<String> {
    let json = run.json();
    json[list].as_array().unwrap().iter().map(|item| item["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn lists_the_records_in_the_usual_folders() {
    let project = Project::without_git();
    project.write("docs/adr/0001-queues.md", RECORD);
    project.write("docs/adr/README.md", RECORD);
    project.write("docs/adr/old/20200101-x.md", "# Evil \u{1b}[2J title\n");
    let run = project.assize(&["list", "--json"]);
    assert_eq!((run.code, &run.json()["schema"]), (0, &json!("assize-list/v1")));
    assert_eq!(
        run.json()["records"][0],
        json!({"path": "docs/adr/0001-queues.md", "number": 1, "label": null, "title": "Use queues", "status": "accepted", "date": "2024-03-14"})
    );
    assert_eq!(
        project.assize(&["list"]).stdout,
        "1  accepted    2024-03-14  Use queues  (docs/adr/0001-queues.md)\n\
         -  -           2020-01-01  Evil \u{fffd}[2J title  (docs/adr/old/20200101-x.md)\n"
    );
}

#[test]
fn finding_none_is_incomplete_and_says_where_it_looked() {
    let run = Project::new().assize(&["list"]);
    assert_eq!((run.code, run.stdout.as_str()), (4, ""));
    assert!(run.stderr.contains("docs/adr") && run.stderr.contains(".agents/architecture"), "{run:?}");
}

#[test]
fn an_unreadable_file_is_reported_and_does_not_stop_the_rest() {
    let project = Project::new();
    project.write("adr/0001-a.md", b"\0\0\0");
    project.write("adr/0002-b.md", RECORD);
    project.write("adr/0003-c.md", "\n");
    let run = project.assize(&["list", "--json"]);
    assert_eq!(
        (run.code, paths(&run, "records"), paths(&run, "unreadable")),
        (4, vec!["adr/0002-b.md".into()], vec!["adr/0001-a.md".into(), "adr/0003-c.md".into()])
    );
    assert!(run.stderr.contains("adr/0001-a.md: the file is not UTF-8"), "{run:?}");
}

#[test]
fn paths_are_taken_from_the_current_folder_and_shown_from_the_root() {
    let project = Project::new();
    project.write("team/log/0001-a.md", RECORD);
    project.write("team/log/lunch.md", "# Lunch\n");
    project.write("team/idea.md", "# Idea\n");
    let mut command = project.assize_command(&["list", "--json", "log", "idea.md", "./log/0001-a.md"]);
    let run = Run::from(command.current_dir(project.path("team")).output().unwrap());
    assert_eq!(paths(&run, "records"), ["team/idea.md", "team/log/0001-a.md"]);

    let run = project.assize(&["list", "absent"]);
    assert!(run.code == 1 && run.stderr.contains("absent"), "{run:?}");
}

#[test]
fn configuration_and_pointer_files_add_folders() {
    let project = Project::new();
    project.write("assize.toml", "[adr]\nfolders = ['a/b']\n");
    project.write(".adr-dir", "\u{feff}c\r\n");
    for path in ["a/b/1-x.md", "c/1-x.md", "d/1-x.md"] {
        project.write(path, RECORD);
    }
    assert_eq!(paths(&project.assize(&["list", "--json"]), "records"), ["a/b/1-x.md", "c/1-x.md"]);

    for folder in ["../x", "typo"] {
        project.write("assize.toml", format!("[adr]\nfolders = ['{folder}']\n"));
        let run = project.assize(&["list"]);
        assert!(run.code != 0 && run.stderr.contains(folder), "{run:?}");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_once_and_never_out_of_the_repository() {
    use std::os::unix::fs::symlink;
    let project = Project::new();
    project.write("store/0001-a.md", RECORD);
    project.write("../outside.md", RECORD);
    symlink("store", project.path("adr")).unwrap();
    symlink("0001-a.md", project.path("store/0002-again.md")).unwrap();
    symlink("../../outside.md", project.path("store/0003-out.md")).unwrap();
    symlink("..", project.path("store/up")).unwrap();
    let run = project.assize(&["list", "--json"]);
    assert_eq!(paths(&run, "records"), ["store/0001-a.md"]);
    assert_eq!(paths(&run, "unreadable"), ["store/0003-out.md"]);
}

#[test]
fn a_data_file_in_a_folder_named_adr_is_no_record() {
    let project = Project::new();
    project.write("src/adr/words/months.txt", include_str!("../../src/adr/read/words/months.txt"));
    project.write("src/adr/words/headings.txt", include_str!("../../src/adr/read/words/headings.txt"));
    assert_eq!(project.assize(&["list"]).code, 4);
}

#[test]
fn source_code_is_no_record_even_when_it_is_named() {
    let project = Project::new();
    for path in ["src/check.ts", "Makefile"] {
        project.write(path, "# Checks things\nexport const check = 1;\n");
        let run = project.assize(&["list", "--json", path]);
        assert_eq!((run.code, paths(&run, "records")), (4, vec![]), "{path}");
    }
    assert_eq!(project.assize(&["review", "src/check.ts"]).code, 1);
}

#[test]
fn badges_amendments_and_dated_names_are_read() {
    let cases = [
        ("![status-accepted](https://b.example/badge/status-accepted-green.svg)", json!("accepted")),
        ("[![Status](https://b.example/badge/Status-Rejected-red)](README.md)", json!("rejected")),
        ("<img src=\"https://b.example/v1?label=status&message=proposed\">", json!("proposed")),
        ("## Status\n\n![Status](https://b.example/badge/ADR-deprecated-grey)", json!("deprecated")),
        ("![Open in an editor](https://b.example/badge/build-passing-green)", json!(null)),
        ("Status: Amended by ADR-9 (2025-01-01)", json!("accepted")),
        ("Status: partially-superseded", json!("accepted")),
        ("## Status\n\nSuperseded in part by ADR-9", json!("accepted")),
        ("## Status\n\nProposed\n\nAmended after the meeting", json!("proposed")),
        ("Status: Superseded by ADR-9", json!("superseded")),
    ];
    let project = Project::new();
    for (index, (top, _)) in cases.iter().enumerate() {
        project.write(&format!("adr/{index}-x.md"), format!("# Queues\n\n{top}\n\n## Context\n\nWords.\n"));
    }
    let listed = project.assize(&["list", "--json"]).json();
    for (index, (top, status)) in cases.iter().enumerate() {
        assert_eq!(&listed["records"][index]["status"], status, "{top}");
    }
    for (path, text, date) in [
        ("adr/20240203-x.md", "# Queues\n", "2024-02-03"),
        ("adr/2024_02_04_x/README.md", "# Queues\n", "2024-02-04"),
        ("adr/2024-02-05-x.md", RECORD, "2024-03-14"),
    ] {
        project.write(path, text);
        assert_eq!(project.assize(&["list", "--json", path]).json()["records"][0]["date"], date);
    }
}
