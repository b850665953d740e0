//! The program and its providers: what comes from the environment, and what may leave the machine.

use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::support::model_server::APIS;
use crate::support::panel::{ADR, Court, LOG, RECORD, Task, Turn, drafted};
use crate::support::{ModelServer, Project, Reply, Run, eyes};

/// A built-in provider, its variable for the address, what follows the host there, and its variable for the key.
const BUILT_IN: [(&str, &str, &str, &str); 4] = [
    ("anthropic", "ANTHROPIC_BASE_URL", "", "ANTHROPIC_API_KEY"),
    ("openai", "OPENAI_BASE_URL", "/v1", "OPENAI_API_KEY"),
    ("gemini", "GOOGLE_GEMINI_BASE_URL", "", "GEMINI_API_KEY"),
    ("ollama", "OLLAMA_HOST", "", "OLLAMA_API_KEY"),
];
const KEY: &str = "key-for-this-test";

fn agreeable_server() -> ModelServer {
    ModelServer::start(|request| Reply::Answer(Turn::of(request).agreeable()))
}

/// A review in which every built-in provider's variables point at `server`.
fn review_command(project: &Project, server: &ModelServer, flags: &[&str]) -> Command {
    let mut command = project.assize_command(&[&["review", ADR, "--json"], flags].concat());
    for (_, address, path, key) in BUILT_IN {
        command.env(address, server.url() + path).env(key, KEY);
    }
    command
}

fn journal(project: &Project) -> String {
    let mut files = project.path(".assize").read_dir().unwrap().map(|entry| entry.unwrap().path());
    std::fs::read_to_string(files.find(|file| file.extension() == Some("jsonl".as_ref())).unwrap()).unwrap()
}

fn run(command: &mut Command) -> Run {
    command.output().unwrap().into()
}

#[test]
fn each_built_in_provider_takes_its_address_and_key_from_its_usual_variables() {
    for (provider, ..) in BUILT_IN {
        let (project, server) = (drafted(), agreeable_server().requiring_key(KEY));
        let run = run(&mut review_command(&project, &server, &["--model", &format!("{provider}/m")]));
        assert_eq!((run.code, server.refusals()), (0, vec![]), "{run:#?}");
        assert!(server.requests().iter().all(|request| request.key.as_deref() == Some(KEY)));
        let journal = journal(&project);
        assert!(journal.contains(&format!("{provider}/m")) && !journal.contains(KEY));
        assert_eq!(journal.contains("m-20260101"), provider != "ollama");
    }
}

#[test]
fn keys_in_the_environment_do_not_choose_a_model() {
    let (project, server) = (drafted(), agreeable_server());
    assert_eq!(run(&mut review_command(&project, &server, &[])).code, 4);
    assert!(server.requests().is_empty());
}

#[test]
fn a_refused_key_is_named_and_never_shown() {
    let (project, server) = (drafted(), agreeable_server().requiring_key("another"));
    let run = run(&mut review_command(&project, &server, &["--model", "openai/m"]));
    assert!(run.code == 4 && run.stderr.contains("the key in OPENAI_API_KEY was refused"), "{run:#?}");
    assert!(![run.stdout, run.stderr, journal(&project)].concat().contains(KEY));
}

#[test]
fn loopback_is_reached_without_the_proxy() {
    let (project, server, proxy) =
        (drafted(), agreeable_server(), ModelServer::start(|_| Reply::Status(403)));
    let mut command = review_command(&project, &server, &["--model", "ollama/m"]);
    assert_eq!(run(command.env("HTTP_PROXY", proxy.url()).env("ALL_PROXY", proxy.url())).code, 0);
}

#[test]
fn a_dry_run_needs_no_key_and_sends_nothing() {
    let court = Court::new(|_| None);
    court.configure("key_env = \"UNSET\"\n");
    let plan = court.review(&["--dry-run"], 0);
    let first = &plan["requests"][0];
    assert_eq!((&plan["calls"], &first["endpoint"]), (&json!(6), &json!(court.server.url() + "/v1")));
    assert_eq!(first["unavailable"], "there is no key; set UNSET");
    assert!(court.server.requests().is_empty());
}

#[test]
fn a_seat_has_its_own_models_and_falls_back_in_order() {
    let server = ModelServer::start(|request| match request.model.as_str() {
        "busy" => Reply::After(Duration::from_millis(10), Box::new(Reply::Status(529))),
        _ => Reply::Answer(Turn::of(request).agreeable()),
    });
    let court = Court { project: drafted(), server };
    let seats = "[models.seats]\ncritic = [\"test/busy\", \"test/spare\"]\n[limits]\nretries = 1\n";
    court.project.write("assize.toml", court.server.config("anthropic") + seats);
    let run = court.run(&[]);
    assert!(run.code == 0 && run.stderr.contains("falling back to test/spare"), "{run:#?}");
    let critics = court.server.requests().into_iter().filter(|request| Turn::of(request).seat == "critic");
    assert_eq!(critics.map(|request| request.model).collect::<Vec<_>>(), ["busy", "busy", "spare"]);
}

#[test]
fn a_seat_reads_the_repository_in_every_format() {
    for api in APIS {
        let court = Court::on(api, |turn| {
            let reads = turn.is(Task::Review, "critic") && turn.tool_results.is_empty();
            reads.then(|| Reply::ToolCall("read_file", json!({"path": "src/reminders.py"})))
        });
        let usage = &court.review(&[], 0)["usage"];
        assert_eq!((&usage["calls"], &usage["tool_turns"]), (&json!(6), &json!(1)), "{api}");
        let results = court.turns().into_iter().flat_map(|turn| turn.tool_results).collect::<String>();
        assert!(results.contains("def send_reminder"), "{api}: {results}");
    }
}

#[test]
fn an_unknown_provider_is_a_usage_error() {
    let run = drafted().assize(&["review", ADR, "--model", "claude/haiku"]);
    assert!(run.code == 1 && run.stderr.contains("use one of anthropic, openai"), "{run:#?}");
}

/// The settings that the manual gives, with each address on `server`.
fn documented(server: &ModelServer, first_line: &str) -> String {
    let manual = include_str!("../../docs/models.md");
    let block = manual.split("```toml\n").find(|block| block.starts_with(first_line)).unwrap();
    block.split("```").next().unwrap().replace("https://", &(server.url() + "/"))
}

#[test]
fn an_anthropic_key_with_no_workspace_works_with_the_documented_header_once_that_is_trusted() {
    const WORKSPACE: &str = "wrkspc_011Test";
    let (project, server) = (drafted(), agreeable_server());
    let review = || {
        let mut command = review_command(&project, &server, &["--model", "anthropic/m"]);
        command.env("ANTHROPIC_API_KEY", "with-no-workspace").env("ANTHROPIC_WORKSPACE_ID", WORKSPACE);
        run(command.env_remove("ASSIZE_TRUST"))
    };
    assert!(review().stderr.contains("the key needs a workspace"));
    let config = documented(&server, "[providers.anthropic]");
    project.write("assize.toml", &config);
    let asked = "$ANTHROPIC_WORKSPACE_ID as anthropic-workspace-id to its usual address";
    assert!(review().stderr.contains(asked) && server.requests().is_empty());
    assert_eq!(run(project.assize_command(&["trust"]).env_remove("ASSIZE_TRUST")).code, 0);
    let done = review();
    assert_eq!(done.code, 0, "{done:#?}");
    assert!(server.requests().iter().all(|request| request.headers["anthropic-workspace-id"] == WORKSPACE));
    for (old, new) in [("ANTHROPIC_WORKSPACE_ID", "HOME"), ("anthropic-workspace-id", "host")] {
        project.write("assize.toml", config.replace(old, new));
        assert!(review().stderr.contains("you have not approved"), "{new}");
    }
}

#[test]
fn a_header_that_the_server_repeats_is_neither_shown_nor_stored() {
    let court = Court {
        project: drafted(),
        server: ModelServer::start(|request| {
            Reply::Raw(403, json!({"error": format!("{} is barred", request.headers["x-team"])}))
        }),
    };
    court.project.write("assize.toml", court.server.config("anthropic") + "header_env.x-team = 'TEAM'");
    let run = run(court.project.assize_command(&["review", ADR]).env("TEAM", "night owls"));
    let record = crate::gate::payload(&court.project.read(RECORD)).to_string();
    assert!(run.stderr.contains("[masked] is barred") && record.contains("[masked] is barred"), "{run:#?}");
    assert!(
        ![run.stdout, run.stderr, journal(&court.project), court.project.read(LOG), record]
            .concat()
            .contains("owls")
    );
}

/// Takes the manual's table for this provider through a debate with tool calls, and then through a judge's pass and a
/// review of large tiles. Gives what the cloud refused on the way.
fn try_cloud(provider: &str) -> Vec<String> {
    let server = ModelServer::start(|request| match request.images.len() {
        0 if request.may_call_tools => Reply::ToolCall("read_file", json!({"path": "src/reminders.py"})),
        0 => Reply::Answer(Turn::of(request).agreeable()),
        _ if request.schema["properties"]["tiles"].is_null() => Reply::Answer(json!({"findings": []})),
        _ => Reply::Answer(eyes::answer(&request.prompt, &request.images, "not-a-defect")),
    })
    .requiring_key(KEY);
    let config = documented(&server, "[providers.azure]");
    let table = config.split_once(&format!("[providers.{provider}]")).unwrap().1;
    let after = |label: &str| table.split_once(label).unwrap().1.split(['"', '\n']).next().unwrap();
    let (model, variable) = (after("# --model "), after("key_env = \""));
    let assize = |project: &Project, args: &[&str]| {
        project.write("assize.toml", format!("{config}[limits]\ntool_turns = 1\n"));
        run(project.assize_command(args).args(["--model", model, "--json"]).env(variable, KEY))
    };
    let debate = assize(&drafted(), &["review", ADR]);
    assert_eq!((debate.code, &debate.json()["usage"]["tool_turns"]), (0, &json!(6)), "{debate:#?}");
    let pack = crate::tiles::harnery::pack("v2", 1400);
    let judged = assize(&pack, &["review-pack", "judge", "pack"]);
    assert!(
        judged.json()["usage"]["calls"] == 4 && judged.json()["contexts"][0]["error"].is_null(),
        "{judged:#?}"
    );
    // By default no Gemini model reviews tiles.
    if !model.contains("gemini") {
        let tiles = assize(&pack, &["review", "pack"]);
        assert_eq!(tiles.code, 0, "{tiles:#?}");
    }
    let mut refusals = server.refusals();
    refusals.dedup();
    refusals
}

#[test]
fn azure_openai_works_as_documented() {
    assert_eq!(try_cloud("azure"), [""; 0]);
}

#[test]
fn foundry_works_as_documented() {
    assert_eq!(try_cloud("foundry"), ["structured_outputs not supported in your workspace."]);
}

#[test]
fn bedrock_works_as_documented() {
    assert_eq!(try_cloud("bedrock"), ["output_config.format: Extra inputs are not permitted"]);
}

#[test]
fn vertex_works_as_documented() {
    assert!(
        matches!(&try_cloud("vertex")[..], [only] if only.ends_with("disallowed feature structured_outputs"))
    );
    assert_eq!(try_cloud("vertex-gemini"), [""; 0]);
}

#[test]
fn openrouter_works_as_documented() {
    assert_eq!(try_cloud("openrouter"), ["structured_outputs not supported in your workspace."]);
}

#[test]
fn a_header_is_masked_in_an_answer_and_in_a_programs_error() {
    let value = "night-owls-of-the-east";
    let court = Court::new(move |turn| {
        let mut answer = turn.agreeable();
        answer["reason"] = json!(format!("It holds, {value}."));
        Some(answer)
    });
    court.configure("header_env = { x-team = 'TEAM', x-route = 'ROUTE' }\n[providers.own]\n");
    court.configure("command = ['sh', '-c', 'echo $TEAM $OPENAI_CUSTOM_HEADERS >&2; exit 1']\n");
    let variables = [("TEAM", value), ("ROUTE", "holds"), ("OPENAI_CUSTOM_HEADERS", "x-a: more owls here")];
    for (model, code) in [("own/any", 4), ("test/scripted", 0)] {
        let run = run(court.project.assize_command(&["review", ADR, "--model", model]).envs(variables));
        assert_eq!(run.code, code, "{run:#?}");
        assert!(![run.stdout, run.stderr, journal(&court.project)].concat().contains("owls"));
    }
    assert!(journal(&court.project).contains("It holds, [masked]."));
}
