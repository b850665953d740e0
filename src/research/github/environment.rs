//! What the machine says about GitHub: its variables, and the logins that `gh` keeps.

use std::collections::BTreeMap;
use std::io::Read as _;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

pub const PUBLIC_TOKENS: [&str; 2] = ["GH_TOKEN", "GITHUB_TOKEN"];
pub const ENTERPRISE_TOKENS: [&str; 2] = ["GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN"];

pub struct Environment {
    pub variables: BTreeMap<&'static str, String>,
    pub gh: Option<PathBuf>,
    /// The longest wait for `gh`, and for each request.
    pub timeout: Duration,
}

impl Environment {
    pub fn of_process() -> Self {
        let names = ["GITHUB_API_URL", "GH_HOST"].into_iter().chain(PUBLIC_TOKENS).chain(ENTERPRISE_TOKENS);
        Self {
            variables: names.filter_map(|name| Some((name, std::env::var(name).ok()?))).collect(),
            gh: Some("gh".into()),
            timeout: Duration::from_secs(8),
        }
    }

    pub fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    /// The token of the user's own `gh` login to `host`.
    pub fn login(&self, host: &str) -> Option<String> {
        let mut command = Command::new(self.gh.as_ref()?);
        // With one of these set, gh would print it for any host at all.
        for name in PUBLIC_TOKENS.iter().chain(&ENTERPRISE_TOKENS) {
            command.env_remove(name);
        }
        command.args(["auth", "token", &format!("--hostname={host}")]);
        let mut child =
            command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()?;
        let mut output = child.stdout.take()?.take(4096);
        let (sender, receiver) = mpsc::channel();
        std::thread::spawn(move || {
            let mut printed = String::new();
            sender.send(output.read_to_string(&mut printed).map(|_| printed))
        });
        // A locked keyring can keep gh waiting for ever.
        let printed = receiver.recv_timeout(self.timeout);
        let _ = child.kill();
        let _ = child.wait();
        let token = printed.ok()?.ok()?.trim().to_owned();
        (!token.is_empty() && !token.contains(char::is_whitespace)).then_some(token)
    }
}
