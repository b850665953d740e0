use super::*;
use crate::base::fixture::{Fixture, password};

const MAIL: &str = "import smtplib\n\ndef send(message):\n    # Gives up after\n    # ten seconds.\n    return SMTP(timeout=10)\n";

fn project() -> Fixture {
    Fixture::with(&[
        ("app/mail.py", MAIL),
        (".gitignore", ".env\n"),
        (".env", "hidden marker"),
        ("docs/adr/0009-mail.md", "hidden marker"),
        ("critique/ADR-009-debate-log.md", "hidden marker"),
    ])
}

fn tools(fixture: &Fixture) -> RepoTools {
    let withheld = ["docs/adr/0009-mail.md", "critique/ADR-009-"].map(str::to_owned);
    RepoTools::new(Arc::new(fixture.repo()), withheld.into(), Masker::default())
}

fn read(tools: &RepoTools, path: &str) -> String {
    tools.call("read_file", &json!({"path": path}))
}

fn citing<'a>(path: &'a str, text: &'a str) -> Citing<'a> {
    let marked = |pattern: &str| {
        let pattern = regex::Regex::new(pattern).unwrap();
        pattern.captures_iter(text).filter_map(|it| it.get(1)).map(|it| (it.start(), it.as_str())).collect()
    };
    Citing { path, text, links: marked(r"\]\((.*?)\)"), code: marked("`(.*?)`") }
}

fn numbered_lines(count: usize) -> String {
    (1..=count).map(|number| format!("row number {number} of the table\n")).collect()
}

#[test]
fn files_are_read_by_range_and_folders_listed() {
    let fixture = project();
    let tools = tools(&fixture);
    let range = json!({"path": "./app\\mail.py", "start_line": "3", "end_line": 3.0});
    assert_eq!(tools.call("read_file", &range), "app/mail.py, lines 3-3 of 6\n3| def send(message):\n");
    assert_eq!(read(&tools, "."), "./, entries 1-2 of 2\n1| .gitignore\n2| app/\n");
    assert!(read(&tools, "src/Mail.py").contains("the same name is at app/mail.py"));
}

#[test]
fn files_are_read_as_editors_save_them() {
    let fixture = project();
    let utf16: Vec<u8> = "\u{feff}café\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [&utf16[..], "\u{feff}café\n".as_bytes()] {
        fixture.write("a.txt", bytes);
        assert_eq!(read(&tools(&fixture), "a.txt"), "a.txt, lines 1-1 of 1\n1| café\n");
    }
}

fn assert_unreachable(tools: &RepoTools, path: &str, reason: &str) {
    let answer = read(tools, path);
    assert!(answer.starts_with("Error: ") && answer.contains(reason), "{path}: {answer}");
    assert!(tools.verify(path, 1, "hidden marker").unwrap_err().contains(reason));
    for scope in [path, ""] {
        assert!(!tools.call("search", &json!({"query": "hidden", "path": scope})).contains("marker"));
    }
    assert!(!tools.excerpts(&citing("a.md", &format!("# A\n\nSee `{path}`.\n"))).contains("marker"));
}

#[test]
fn ignored_withheld_binary_and_huge_files_are_refused() {
    let fixture = project();
    fixture.write("image.bin", "hidden marker\0");
    fixture.write("huge.txt", "hidden marker\n".repeat(200_000));
    let tools = tools(&fixture);
    for (path, reason) in [
        (".env", "not among the files"),
        (".git/config", "not among the files"),
        ("app/../../outside", "leaves the repository"),
        ("app/../docs/adr//0009-mail.md", "withheld"),
        ("critique/ADR-009-debate-log.md", "withheld"),
        ("critique", "withheld"),
        ("image.bin", "not UTF-8"),
        ("huge.txt", "larger than 2 MiB"),
    ] {
        assert_unreachable(&tools, path, reason);
    }
    assert!(tools.call("git_log", &json!({"path": "docs/adr/0009-mail.md"})).contains("withheld"));
}

#[cfg(unix)]
#[test]
fn links_and_special_files_open_no_way_round() {
    let (fixture, outside) = (project(), Fixture::with(&[("file.txt", "hidden marker")]));
    fixture.write("moved/file.txt", "");
    fixture.write("pipe", "");
    fixture.commit("Start");
    std::fs::remove_dir_all(fixture.path("moved")).unwrap();
    std::fs::remove_file(fixture.path("pipe")).unwrap();
    assert!(std::process::Command::new("mkfifo").arg(fixture.path("pipe")).status().unwrap().success());
    let link =
        |name, target: std::path::PathBuf| std::os::unix::fs::symlink(target, fixture.path(name)).unwrap();
    link("moved", outside.path(""));
    link("out", outside.path("file.txt"));
    link("env", ".env".into());
    link("config", ".git/config".into());
    link("own", "docs/adr/0009-mail.md".into());
    link("fine", "app/mail.py".into());
    let tools = tools(&fixture);
    for path in ["moved/file.txt", "out", "env", "config"] {
        assert_unreachable(&tools, path, "is a link");
    }
    assert_unreachable(&tools, "own", "withheld");
    assert_unreachable(&tools, "pipe", "special file");
    assert!(read(&tools, "fine").contains("import smtplib"));
}

#[test]
fn credentials_are_masked_before_slicing_and_searching() {
    let (fixture, secret) = (project(), password());
    fixture.write("deploy.yml", format!("password: {secret}\nnote: {secret}\n"));
    let tools = tools(&fixture);
    assert!(
        tools
            .call("read_file", &json!({"path": "deploy.yml", "start_line": 2}))
            .ends_with("2| note: [masked]\n")
    );
    let probe = |guess: &str| {
        tools.call("search", &json!({"query": format!("note: ({guess}|.masked)"), "regex": true}))
    };
    assert_eq!([probe(&secret[..7]), probe("wrong")], ["deploy.yml:2: note: [masked]"; 2]);
    assert!(!tools.verify("deploy.yml", 2, &secret).unwrap_err().contains(&secret));
    assert_eq!(tools.verify("deploy.yml", 2, "note: [masked]"), Ok(2));
}

#[test]
fn what_the_record_leaked_is_masked_in_files_and_commits() {
    let (fixture, secret) = (project(), password());
    fixture.write("notes.txt", &secret);
    fixture.commit(&format!("Try {secret}"));
    let tools =
        RepoTools::new(Arc::new(fixture.repo()), vec![], Masker::for_text(&format!("password: {secret}")));
    assert!(read(&tools, "notes.txt").ends_with("1| [masked]\n"));
    assert!(tools.call("git_log", &Value::Null).ends_with("2026-03-04 Try [masked]"));
}

#[test]
fn search_finds_text_patterns_and_paths() {
    let fixture = project();
    let tools = tools(&fixture);
    let search = |arguments| tools.call("search", &arguments);
    assert_eq!(search(json!({"query": "smtp(", "path": "app/"})), "app/mail.py:6: return SMTP(timeout=10)");
    assert_eq!(search(json!({"query": "^def \\w+", "regex": "true"})), "app/mail.py:3: def send(message):");
    assert_eq!(search(json!({"query": "mail.py", "path": null})), "app/mail.py (the path matches)");
    assert_eq!(search(json!({"query": "kafka"})), "No match in 2 files.");
}

#[test]
fn long_answers_are_cut_and_say_so() {
    let fixture = project();
    for file in 0..20 {
        fixture.write(&format!("data/{file}.txt"), numbered_lines(1000));
    }
    fixture.write("wide.txt", format!("{} needle\n", "é".repeat(9000)).repeat(30));
    let tools = tools(&fixture);
    let search = |query| tools.call("search", &json!({"query": query}));
    assert!(read(&tools, "data/0.txt").ends_with("[cut: call again with start_line 401 for more]\n"));
    assert!(search("needle").contains("é needle\n"));
    for answer in [read(&tools, "wide.txt"), search("row"), search("needle")] {
        assert!(answer.len() < ANSWER_BYTES + 200 && answer.contains("[cut"), "{answer}");
    }
}

#[test]
fn a_mistake_is_answered_with_its_remedy() {
    let fixture = project();
    let tools = tools(&fixture);
    for (name, arguments, remedy) in [
        ("write_file", json!({}), "use read_file, search or git_log"),
        ("read_file", json!("app/mail.py"), "JSON object"),
        ("read_file", json!({"file": "app/mail.py"}), "path, start_line, end_line"),
        ("read_file", json!({}), "give `path`"),
        ("read_file", json!({"path": 7}), "must be a string"),
        ("read_file", json!({"path": "app/mail.py", "start_line": -1}), "line number"),
        ("read_file", json!({"path": "app/mail.py", "start_line": 1e30}), "only 6 lines"),
        ("read_file", json!({"path": "app/mail.py", "start_line": 3, "end_line": 2}), "less than"),
        ("search", json!({"query": " "}), "give `query`"),
        ("search", json!({"query": "(", "regex": true}), "unclosed group"),
        ("search", json!({"query": "a", "path": "lib"}), "not among the files"),
    ] {
        let answer = tools.call(name, &arguments);
        assert!(answer.starts_with("Error: ") && answer.contains(remedy), "{arguments}: {answer}");
    }
}

#[test]
fn a_path_never_becomes_a_git_option() {
    let fixture = project();
    fixture.commit("Start");
    fixture.write("--output=written", "text");
    fixture.commit("Add an odd name");
    let log = tools(&fixture).call("git_log", &json!({"path": "--output=written"}));
    assert!(log.ends_with("Add an odd name") && !log.contains("Start"), "{log}");
    assert!(!fixture.path("written").exists());
}

#[test]
fn a_citation_is_verified_or_told_how_to_mend() {
    let fixture = project();
    fixture.write("rows.txt", numbered_lines(100));
    let tools = tools(&fixture);
    assert_eq!(tools.verify("app/mail.py", 2, "SMTP( timeout = 10 )"), Ok(6));
    assert_eq!(tools.verify("app/mail.py", 5, "Gives up after ten seconds"), Ok(4));
    assert_eq!(tools.verify("app/mail.py", 3, "3| def send(message):\n4|     # Gives up"), Ok(3));
    assert_eq!(tools.verify("rows.txt", 50, "of the table"), Ok(50));
    for (path, line, quote, remedy) in [
        ("rows.txt", 10, "row number 70", "cite line 70"),
        ("rows.txt", usize::MAX, "row number 700", "it has 100 lines"),
        ("app/mail.py", 6, "timeout=1", "line 6 reads \"return SMTP(timeout=10)\""),
        ("app/mail.py", 2, " ", "has no words"),
        ("app", 1, "mail", "is a folder"),
    ] {
        let message = tools.verify(path, line, quote).unwrap_err();
        assert!(message.contains(remedy), "{message}");
    }
}

#[test]
fn excerpts_centre_on_what_is_cited_and_name_what_is_absent() {
    let fixture = project();
    for name in ["a", "b", "c"] {
        fixture.write(&format!("data/{name}.txt"), numbered_lines(3000));
    }
    let text = "# Mail\n\nSee [it](../../app/mail.py#L90), data/a.txt:1500, `b.txt:2000-2010`, and `number 2500` in \
        `data/c.txt`. Also `app/queue.py`, [the plan](plan.md), `os.path`, `app/`, and/or <https://example.com/a.py>.\n";
    let excerpts = tools(&fixture).excerpts(&citing("docs/adr/0009-mail.md", text));
    for expected in [
        "the cited line 90 does not exist",
        "6|     return SMTP",
        "\n1490| ",
        "\n2010| ",
        "\n2500| ",
        "[cut]",
    ] {
        assert!(excerpts.contains(expected), "{expected}");
    }
    assert!(
        excerpts.ends_with("propose them): app/queue.py, plan.md\n"),
        "{}",
        excerpts.lines().last().unwrap()
    );
    assert!((ANSWER_BYTES - 500..ANSWER_BYTES + 500).contains(&excerpts.len()));
    assert_eq!(tools(&fixture).excerpts(&citing("a.md", "# Nothing cited\n")), "");
}
