//! The shell steps of the action, the review workflow and GitLab's job, run as a runner runs them. They need bash, curl and jq.

use serde_json::json;

use super::*;
use crate::support::Run;
use crate::support::forge::{Forge, Kind, WRITER};

const ACTION: &str = include_str!("../../../action.yml");
const REVIEW: &str = ".github/workflows/assize-review.yml";

fn steps(yaml: &str) -> Vec<Value> {
    let document: Value = serde_saphyr::from_str(yaml).unwrap();
    let jobs = document["jobs"].as_object().into_iter().flat_map(|jobs| jobs.values());
    jobs.chain([&document["runs"]]).filter_map(|job| job["steps"].as_array()).flatten().cloned().collect()
}

fn run_step(project: &Project, yaml: &str, name: &str, variables: &[(&str, &str)]) -> Run {
    let step = steps(yaml).into_iter().find(|step| step["name"] == name).unwrap();
    let document: Value = serde_saphyr::from_str(yaml).unwrap();
    let shared =
        document["env"].as_object().into_iter().flatten().map(|(key, it)| (key, it.as_str().unwrap()));
    project.write("../output", "");
    let mut bash = command(project, "bash");
    bash.args(["-e", "-o", "pipefail", "-c", step["run"].as_str().unwrap()])
        .envs(shared)
        .envs([("GITHUB_RUN_ATTEMPT", "1"), ("GITHUB_SERVER_URL", "https://github.example")])
        .env("RUNNER_TEMP", project.path(".."))
        .env("GITHUB_OUTPUT", project.path("../output"))
        .env("GITHUB_STEP_SUMMARY", project.path("../summary"))
        .envs(variables.iter().copied());
    bash.output().unwrap().into()
}

fn head(project: &Project) -> String {
    project.git(&["rev-parse", "HEAD"]).trim().to_owned()
}

#[test]
fn no_script_holds_an_expression_and_the_action_must_be_a_repository() {
    let project = drafted();
    init(&project, &["--workflow", "review", "--action", "org/tool@v1"], 0);
    init(&project, &["--workflow", "review"], 0);
    let workflow = project.read(REVIEW);
    assert_eq!(workflow.matches(" uses: org/tool@v1\n").count(), 1);
    for step in steps(ACTION).iter().chain(&steps(&workflow)) {
        assert!(!step["run"].to_string().contains("${{"), "{step}");
    }
    for action in ["./tool@v1", "org/tool", "org/tool@v1\nrun: x"] {
        assert_eq!(project.assize(&["init", "--workflow", "--action", action]).code, 1);
    }
}

#[test]
fn the_action_annotates_and_never_passes_on_the_wrong_checkout() {
    let project = drafted();
    let base = head(&project);
    project.commit_all("Propose");
    let proposed = head(&project);
    let gate = |base| run_step(&project, ACTION, "Gate", &[("BASE", base), ("PROPOSED", &proposed)]);
    let run = gate(&base);
    assert!(run.code == 4 && run.stdout.starts_with(&format!("::error file={ADR},")), "{run:?}");
    assert!(project.read("../summary").starts_with("## ADR gate: incomplete"));
    assert_eq!((gate("").code, gate("0000000000").code), (1, 1));
    project.git(&["checkout", &base]);
    assert!(gate(&base).stdout.contains("is not checked out"));
}

#[test]
fn the_action_trusts_the_base_alone() {
    let project = drafted();
    let file = project.path("../variables");
    let variables = [("ASSIZE_TRUST", ""), ("GITHUB_ENV", file.to_str().unwrap())];
    assert_eq!(run_step(&project, ACTION, "Trust the base's configuration", &variables).code, 0);
    assert_eq!(project.read("../variables"), "ASSIZE_TRUST=base\n");
}

#[test]
fn the_action_comments_and_its_verdict_does_not_depend_on_that() {
    let (project, forge) = (drafted(), Forge::start(Kind::GitHub));
    let base = head(&project);
    project.commit_all("Propose");
    for (token, comments) in [("reader", 0), (WRITER, 1)] {
        let variables = [forge.job(token), vec![("BASE", &base), ("COMMENT", "7")]].concat();
        let run = run_step(&project, ACTION, "Gate", &variables);
        assert_eq!((run.code, forge.comments().len()), (4, comments), "{run:?}");
    }
}

/// A copy of the action with a small source, and a `cargo` that counts its builds.
fn action_source(project: &Project) {
    for (path, text) in
        [("Cargo.toml", "version = \"1.2.3\"\n"), ("Cargo.lock", ""), ("src/a", ""), ("exam/a", "")]
    {
        project.write(&format!("../action/{path}"), text);
    }
    project.write("../action/scripts/ci-install.sh", include_str!("../../../scripts/ci-install.sh"));
    let cargo =
        "#!/bin/sh\necho \"$PWD\" >> ../builds\nmkdir -p \"$6/bin\" && echo built > \"$6/bin/assize\"\n";
    write_script(project, "../tools/cargo", cargo);
    project.write("../builds", "");
}

/// Serves a release of that source as GitHub does, and gives the server's address.
fn release(project: &Project) -> String {
    let system = if cfg!(target_os = "macos") { "apple-darwin" } else { "unknown-linux-gnu" };
    let name = format!("assize-1.2.3-{}-{system}", env::consts::ARCH);
    write_script(project, &format!("../release/{name}/assize"), "#!/bin/sh\necho released\n");
    let pack = "cd ../release && tar -czf $0.tar.gz $0 && sha256sum $0.tar.gz > SHA256SUMS && \
                bash ../action/scripts/ci-install.sh digest > SOURCE";
    assert!(command(project, "bash").args(["-c", pack, &name]).status().unwrap().success());
    let (server, folder) = (tiny_http::Server::http("127.0.0.1:0").unwrap(), project.path("../release"));
    let url = format!("http://{}", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let file = request.url().strip_prefix("/org/tool/releases/download/v1.2.3/");
            let file = file.and_then(|name| fs::read(folder.join(name)).ok());
            let status = if file.is_some() { 200 } else { 404 };
            request
                .respond(tiny_http::Response::from_data(file.unwrap_or_default()).with_status_code(status))
                .unwrap();
        }
    });
    url
}

#[test]
fn the_action_takes_the_release_of_its_own_source_or_builds_once() {
    let project = drafted();
    action_source(&project);
    let url = release(&project);
    let text = |path: &str| project.path(path).to_str().unwrap().to_owned();
    let (action, path_file) = (text("../action"), text("../path"));
    let path = format!("{}:{}", text("../tools"), path_without_assize().to_str().unwrap());
    // The program that a job ends up with, and whether the cache would be used.
    let install = |job: &str, more: &[(&str, &str)]| {
        let temporary = text(&format!("../{job}"));
        let shared = [
            ("GITHUB_ACTION_PATH", &*action),
            ("GITHUB_SERVER_URL", &url),
            ("GITHUB_PATH", &path_file),
            ("RUNNER_TEMP", &temporary),
            ("PATH", &path),
            ("REPOSITORY", "org/tool"),
            ("CACHE", "true"),
        ];
        let run = run_step(&project, ACTION, "Download the release", &[&shared, more].concat());
        if run.code != 0 {
            return Err(run.stderr);
        }
        let output = project.read("../output");
        let folder = output.lines().next().unwrap().strip_prefix("folder=").unwrap();
        let run = run_step(
            &project,
            ACTION,
            "Build, unless it is there",
            &[&shared[..], &[("FOLDER", folder)]].concat(),
        );
        assert_eq!(run.code, 0, "{run:?}");
        let program = project.read(&format!("{}/assize", project.read("../path").lines().last().unwrap()));
        Ok((program.split_whitespace().last().unwrap().to_owned(), output.contains("key=")))
    };
    assert_eq!(install("a", &[]), Ok(("released".into(), false)));
    assert_eq!(install("unpinned", &[("CACHE", "false")]), Ok(("built".into(), false)));
    project.write("../builds", "");
    assert!(install("b", &[("ASSIZE_SHA256", "0123")]).unwrap_err().contains("should have 0123"));
    let sums = project.read("../release/SHA256SUMS");
    project.write("../release/SHA256SUMS", format!("{}{}", "0".repeat(64), &sums[64..]));
    assert!(install("c", &[]).unwrap_err().contains("checksum"));
    assert_eq!(project.read("../builds"), "");

    project.write("../action/src/a", "a commit after the release");
    assert_eq!(install("d", &[]), Ok(("built".into(), true)));
    assert_eq!(install("d", &[]), Ok(("built".into(), false)));
    assert!(project.read("../builds").lines().map(|it| it.ends_with("/action")).eq([true]));
    assert_eq!(
        install("e", &[("REPOSITORY", "org/unreleased"), ("CACHE", "false")]),
        Ok(("built".into(), false))
    );
    assert_eq!(install("f", &[("HEAD_REPOSITORY", "stranger/fork")]), Ok(("built".into(), false)));
}

#[test]
fn the_review_workflow_takes_only_a_ready_pull_request_of_its_own_into_the_default_branch() {
    let (project, forge) = (drafted(), Forge::start(Kind::GitHub));
    init(&project, &["--workflow", "review"], 0);
    let workflow = project.read(REVIEW);
    assert!(!workflow.contains("pull_request_target"));
    let find = |(pointer, value): (&str, Value), attempt| {
        let mut pull = json!({
            "number": 7, "draft": false,
            "head": { "ref": "a;b&c", "sha": "abc", "repo": { "id": 1 } },
            "base": { "ref": "main", "repo": { "id": 1, "default_branch": "main" } },
            "last": { "committer": { "email": "41898282+github-actions[bot]@users.noreply.github.com" }, "message": "Mend" },
        });
        *pull.pointer_mut(pointer).unwrap() = value;
        forge.state().items = vec![pull];
        let own = vec![
            ("REPOSITORY", "acme/shop"),
            ("BRANCH", "a;b&c"),
            ("TOKEN", WRITER),
            ("GITHUB_RUN_ATTEMPT", attempt),
        ];
        let run = run_step(&project, &workflow, "Find the pull request", &[forge.job(WRITER), own].concat());
        assert_eq!(run.code, 0, "{run:?}");
        project.read("../output")
    };
    let (found, own_push) = (
        "number=7\nhead=abc\nbase=refs/remotes/origin/main\n",
        ("/last/message", json!("Record the ADR review")),
    );
    assert_eq!([find(("/draft", json!(false)), "1"), find(own_push.clone(), "2")], [found; 2]);
    for change in [
        ("/draft", json!(true)),
        ("/head/repo/id", json!(2)),
        ("/base/ref", json!("other")),
        ("/head/ref", json!("d")),
        own_push,
    ] {
        assert_eq!(find(change.clone(), "1"), "", "{change:?}");
    }
}

/// Pins a new key on `main` with the workflow, and gives its secret half.
fn set_up_reviews(project: &Project) -> String {
    let public = init(project, &["--workflow", "review"], 0)["key"].clone();
    let key = project.read("../home/.config/assize/signing-key");
    fs::remove_dir_all(project.path("../home/.config")).unwrap();
    let config = project.read("assize.toml");
    let config = if config.contains("[policy]\n") { config } else { config + "[policy]\n" };
    project.write(
        "assize.toml",
        config.replacen("[policy]\n", &format!("[policy]\ntrusted_keys = [{public}]\n"), 1),
    );
    project.git(&["add", "assize.toml", ".github"]);
    project.git(&["commit", "-m", "Set up"]);
    project.git(&["checkout", "--detach"]);
    key
}

/// Runs the workflow on what is uncommitted, as a pull request with a configuration of its own.
/// Gives the files pushed, the gate's exit code and the comment.
fn review_in_ci(project: &Project, key: &str) -> (String, i32, String) {
    project.write("assize.toml", "[models]\ndefault = 'no-such-provider/model'\n");
    project.commit_all("Propose");
    project.git(&["init", "--bare", "../origin"]);
    project.git(&["remote", "add", "origin", "../origin"]);
    let (workflow, proposed, forge) = (project.read(REVIEW), head(project), Forge::start(Kind::GitHub));
    let step = |name, key: &str| {
        let variables = vec![
            ("BASE", "main"),
            ("ASSIZE_TRUST", "base"),
            ("ASSIZE_SIGNING_KEY", key),
            ("BRANCH", "a;b"),
            ("REVIEWED", &proposed),
            ("PUSH_TOKEN", "t"),
            ("REPOSITORY", "acme/shop"),
            ("NUMBER", "7"),
            ("PUSHED", "true"),
        ];
        run_step(project, &workflow, name, &[forge.job(WRITER), variables].concat())
    };
    assert_eq!((step("Review", "").code, step("Push the records", "").code), (1, 0));
    assert_eq!((project.read("../output"), step("Gate", "").code), (String::new(), 4));
    for (name, key) in [("Review", key), ("Push the records", "")] {
        let run = step(name, key);
        assert_eq!(run.code, 0, "{name}: {run:?}");
    }
    assert_eq!(project.read("../output"), "pushed=true\n");
    let code = step("Gate", "").code;
    let [comment] = &forge.comments()[..] else { panic!("{:?}", forge.comments()) };
    (project.git(&["-C", "../origin", "diff", "--name-only", &proposed, "a;b"]), code, comment.clone())
}

#[test]
fn the_review_workflow_signs_under_the_bases_configuration_and_pushes() {
    let court = Court::new(|_| None);
    let key = set_up_reviews(&court.project);
    court
        .project
        .write("docs/adr/0104-it's $(here) *.md", SOUND.replace("0103", "0104").replace("103", "104"));
    let (pushed, code, comment) = review_in_ci(&court.project, &key);
    assert!(pushed.contains(ADR) && pushed.contains(LOG), "{pushed}");
    assert_eq!((pushed.matches("-record.json").count(), code), (2, 0), "{pushed}");
    assert!(comment.contains("### Assize: pass\n\n2 of 2 cleared"), "{comment}");
}

#[test]
fn the_review_workflow_holds_the_code_to_the_adrs() {
    use crate::change::{BREACH, CLEAN, CODE, Team};
    for (line, expected, words) in [
        (CLEAN, 0, "- Change: **reviewed**"),
        (BREACH, 2, "**P1** `ADR-1` at `src/orders.js:31`: `It reads the system's time.`"),
    ] {
        let team = Team::new();
        let key = set_up_reviews(&team.project);
        team.add(CODE, line);
        let (pushed, code, comment) = review_in_ci(&team.project, &key);
        assert!(pushed.contains(".agents/critique/changes/record-"), "{pushed}");
        assert!(code == expected && comment.contains(words), "{code}: {comment}");
    }
}

#[test]
fn gitlabs_job_installs_gates_reports_and_comments() {
    let (project, forge) = (drafted(), Forge::start(Kind::GitLab));
    init(&project, &["--workflow", "gitlab", "--action", "org/tool@v1"], 0);
    init(&project, &["--workflow", "gitlab"], 0);
    assert!(project.assize(&["doctor"]).stdout.contains("is in no pipeline"));
    project.git(&["clone", "--bare", ".", "../origin.git"]);
    project.git(&["remote", "add", "origin", "../origin.git"]);
    project.commit_all("Propose");
    // The source's own installer is tested with the action. This one hands over the built program.
    let installer = format!("mkdir -p \"$2/bin\" && ln -sf '{}' \"$2/bin/\"", env!("CARGO_BIN_EXE_assize"));
    project.write("../org/tool/scripts/ci-install.sh", installer);
    let source = project.at(&project.path("../org/tool"));
    source.git(&["init", "-b", "v1"]);
    source.commit_all("Start");

    let job =
        serde_saphyr::from_str::<Value>(&project.read(".gitlab/assize.yml")).unwrap()["assize-gate"].take();
    let lines = ["before_script", "script"].into_iter().flat_map(|key| job[key].as_array().unwrap());
    let script = Vec::from_iter(lines.map(|line| line.as_str().unwrap())).join("\n");
    // In the project itself, and in a fork.
    for own_project in ["42", "43"] {
        let mut bash = command(&project, "bash");
        bash.args(["-e", "-o", "pipefail", "-c", &script])
            .envs(job["variables"].as_object().unwrap().iter().map(|(name, it)| (name, it.as_str().unwrap())))
            .envs(forge.job(WRITER))
            .envs([("CI_PROJECT_ID", own_project), ("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main")])
            .env("CI_MERGE_REQUEST_PROJECT_URL", project.path("../origin"))
            .envs([("ASSIZE_SERVER", project.path("..")), ("TMPDIR", project.path(".."))])
            .env("PATH", path_without_assize());
        let run = Run::from(bash.output().unwrap());
        assert_eq!((run.code, forge.comments().len()), (4, 1), "{run:?}");
        let report = project.read(job["artifacts"]["reports"]["codequality"].as_str().unwrap());
        assert_eq!(serde_json::from_str::<Value>(&report).unwrap()[0]["location"]["path"], ADR);
        project.git(&["config", "remote.origin.url", "../the-fork"]);
    }
}
