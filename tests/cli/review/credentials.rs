//! What reviewers see of the files that hold credentials.

use serde_json::json;

use crate::support::Reply;
use crate::support::panel::*;

/// Each `%` is a credential that no pattern would know by itself.
const WORD: &str = "marmalade";
const STORES: [(&str, &str); 18] = [
    ("ops/.pgpass", "db.example:5432:shop:app:%\n"),
    ("ops/logins", "# Production\r\n*:*:*:app:%\r\n"),
    ("ops/.netrc", "machine api.example\n  login app\n  password %\n"),
    ("ops/.npmrc", "save-exact=true\n//registry.example/:_authToken=%\n"),
    ("ops/.pypirc", "[pypi]\nusername = app\npassword = orange % toast\n"),
    ("ops/.git-credentials", "https://%@git.example\n"),
    ("ops/.env.production", "PORT=80\nRELAY_PASS=%\n"),
    ("ops/secrets.toml", "relay = '%'\n"),
    ("ops/secrets/db", "%\n"),
    ("ops/users", "app:$apr1$%$abc\n"),
    ("ops/prod.tfstate.backup", "%"),
    ("ops/state.json", r#"{"terraform_version": "1.9.0", "lineage": "a", "resources": [{"result": "%"}]}"#),
    ("ops/registry.json", r#"{"auths": {"registry.example": {"auth": "%"}}}"#),
    ("ops/admin.conf", "clusters: []\nusers:\n- name: admin\n  user:\n    client-key-data: %\n"),
    ("ops/robot.json", r#"{"type": "authorized_user", "refresh_token": "%"}"#),
    ("ops/profiles", "[default]\naws_secret_access_key = %\n"),
    ("ops/signing.json", r#"{"keys": [{"kty": "oct", "k": "%"}]}"#),
    ("ops/state/user.json", r#"{"cookies": [{"name": "id", "value": "%"}], "origins": []}"#),
];
/// Each `visible` must reach the reviewer.
const OTHERS: [(&str, &str); 14] = [
    (
        "ops/app.yaml",
        "kind: ConfigMap\ndata:\n  a: visible\n---\ndata:\n  visible: %\n  # %\n  file: |\n    %: %\nkind: \"Secret\"\n\
         stringData: {b: %}\n---\nkind: ConfigMap\ndata:\n  a: visible\n",
    ),
    (
        "ops/list.yaml",
        "items:\n- data:\n    a: visible\n  kind: ConfigMap\n- kind: Secret\n  data:\n    a: %\n- data:\n    a: visible\n",
    ),
    (
        "ops/chart.yaml",
        "kind: Secret\ndata:\n{{- if .on }}\n  a: {{ .visible }}\n  b: {{ \"%\" | b64enc }}\n{{- end }}\n  c: %\n",
    ),
    ("ops/one.json", "{\n  \"data\": {\n    \"visible\": \"%\"\n  },\n  \"kind\": \"Secret\"\n}\n"),
    ("ops/two.json", r#"{"kind":"Secret","metadata":{"name":"visible"},"data":{"a":"}%"}}"#),
    (
        "ops/kustomization.yaml",
        "secretGenerator:\n- name: visible\n  literals:\n  - a=%\nconfigMapGenerator:\n- literals:\n  - a=visible\n",
    ),
    (
        "ops/guide.md",
        "Apply:\n\n```yaml\nkind: Secret\nstringData:\n  a: %\n```\n\ndata: visible\n\n    echo machine a login b password %\n",
    ),
    ("ops/old.yaml", "# kind: Secret\n# data:\n#   visible: %\n"),
    ("ops/locales/secrets.json", r#"{"accessToken": "visible"}"#),
    ("ops/app_test.go", "\tin := `\nkind: Secret\ndata:\n  a: %`\n\trun(visible)\n"),
    ("ops/web/.npmrc", "tag=visible\n//registry.example/:_authToken=${NPM_TOKEN}\n"),
    ("ops/.env.example", "visible_PASS=changeme\n"),
    ("ops/credentials.py", "def netrc(users):\n    return {'auths': visible, 'kind': 'Secret'}\n"),
    ("ops/secrets.yaml", "kind: ExternalSecret\nspec:\n  data:\n  - secretKey: visible\n"),
];

fn furnish(court: &Court) {
    for (path, text) in STORES.iter().chain(&OTHERS) {
        court.project.write(path, text.replace('%', WORD));
    }
}

#[test]
fn no_tool_shows_a_stored_credential_and_ordinary_files_stay_readable() {
    let court = Court::on("openai-chat", |turn| {
        let reads = STORES.iter().chain(&OTHERS).map(|(path, _)| ("read_file", json!({ "path": path })));
        let mut calls = reads.chain([("search", json!({ "query": WORD }))]);
        let (tool, arguments) = calls.nth(turn.tool_results.len()).filter(|_| turn.seat == "analyst")?;
        Some(Reply::ToolCall(tool, arguments))
    });
    court.configure("[limits]\ntool_turns = 40\n");
    furnish(&court);
    court.review(&[], 0);
    let results = court.turns().into_iter().rfind(|turn| turn.seat == "analyst").unwrap().tool_results;
    assert_eq!(results.len(), STORES.len() + OTHERS.len() + 1);
    for ((path, _), result) in STORES.iter().zip(&results) {
        assert!(result.contains(&format!("{path} is withheld: it is a store of credentials")), "{result}");
    }
    for ((_, text), result) in OTHERS.iter().zip(&results[STORES.len()..]) {
        assert_eq!(result.matches("visible").count(), text.matches("visible").count(), "{result}");
    }
    assert!(results.last().unwrap().contains("No match"));
    assert_eq!(results.iter().find(|result| result.contains(WORD)), None);
}

#[test]
fn nor_does_an_excerpt() {
    let court = Court::new(|_| None);
    court.configure("tools = false\n");
    furnish(&court);
    court.edit(PASSAGE, &format!("{PASSAGE} (see `ops/admin.conf`, `ops/registry.json` and `ops/app.yaml`)"));
    court.review(&[], 0);
    let prompt = court.asked(Task::Review).pop().unwrap().prompt;
    assert!(
        prompt.contains("ops/admin.conf is withheld") && prompt.contains("visible: [masked]"),
        "{prompt}"
    );
    assert!(!prompt.contains(WORD), "{prompt}");
}

#[test]
#[cfg(unix)]
fn an_agent_program_is_kept_from_them() {
    let court = Court::new(|_| None);
    court.configure("[providers.own]\ncommand = ['sh', '-c', 'cat > \"$HOME/brief\"']\n");
    furnish(&court);
    court.review(&["--model", "own/m"], 4);
    let brief = court.project.read("../home/brief");
    let withheld = brief.split_once("do not open these:").unwrap().1.lines().next().unwrap();
    assert!(STORES.iter().all(|(path, _)| withheld.contains(path)), "{withheld}");
    assert!(withheld.contains("ops/app.yaml") && !withheld.contains("ops/credentials.py"), "{withheld}");
}
