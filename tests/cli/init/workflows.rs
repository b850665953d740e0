//! The shell steps of the action and of the review workflow, run as GitHub's runner runs them. They need bash and jq.

use super::*;
use crate::support::Run;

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
    assert_eq!(workflow.matches("- uses: org/tool@v1\n").count(), 2);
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
fn the_action_and_the_workflow_trust_the_base_alone() {
    let project = drafted();
    let file = project.path("../variables");
    let variables = [("ASSIZE_TRUST", ""), ("GITHUB_ENV", file.to_str().unwrap())];
    assert_eq!(run_step(&project, ACTION, "Trust the base's configuration", &variables).code, 0);
    assert_eq!(project.read("../variables"), "ASSIZE_TRUST=base\n");
    init(&project, &["--workflow", "review"], 0);
    let workflow: Value = serde_saphyr::from_str(&project.read(REVIEW)).unwrap();
    assert_eq!(workflow["env"]["ASSIZE_TRUST"], "base");
}

#[test]
fn the_review_workflow_signs_under_the_bases_configuration_and_pushes() {
    let court = Court::new(|_| None);
    let project = &court.project;
    let public = init(project, &["--workflow", "review"], 0)["key"].clone();
    let key = project.read("../home/.config/assize/signing-key");
    fs::remove_dir_all(project.path("../home/.config")).unwrap();
    court.configure(&format!("[policy]\ntrusted_keys = [{public}]\n"));
    project.git(&["add", "assize.toml", ".github"]);
    project.git(&["commit", "-m", "Set up"]);
    let base = head(project);
    project.write("assize.toml", "[models]\ndefault = 'no-such-provider/model'\n");
    project.write("docs/adr/0104-it's $(here) *.md", SOUND.replace("0103", "0104").replace("103", "104"));
    project.commit_all("Propose");
    project.git(&["init", "--bare", "../origin"]);
    project.git(&["remote", "add", "origin", "../origin"]);
    project.git(&["checkout", "--detach"]);

    let workflow = project.read(REVIEW);
    let step = |name, key: &str| {
        let variables =
            [("BASE", &*base), ("ASSIZE_SIGNING_KEY", key), ("BRANCH", "a;b"), ("PUSH_TOKEN", "t")];
        run_step(project, &workflow, name, &variables)
    };
    let find = || (step("Look for ADRs that the gate stops", "").code, project.read("../output"));
    assert_eq!(find(), (0, "needed=true\n".into()));
    assert_eq!((step("Review", "").code, step("Gate", "").code), (1, 4));
    for (name, key) in [("Review", &*key), ("Push the records", ""), ("Gate", ""), ("Push the records", "")] {
        let run = step(name, key);
        assert_eq!(run.code, 0, "{name}: {run:?}");
    }
    let pushed = project.git(&["-C", "../origin", "show", "--name-only", "--format=", "a;b"]);
    assert!(pushed.contains(ADR) && pushed.contains(LOG), "{pushed}");
    assert_eq!(pushed.matches("-record.json").count(), 2, "{pushed}");
    assert_eq!(find(), (0, String::new()));
}
