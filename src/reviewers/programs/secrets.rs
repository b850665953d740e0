//! What a program inherits from the environment and must not put on the record.

use crate::reviewers::fault::abridge;
use crate::reviewers::headers::secrets_in;
use crate::reviewers::provider::{Env, key_variables};
use crate::reviewers::settings::Providers;

const TELLING_WORDS: [&str; 4] = ["KEY", "TOKEN", "SECRET", "PASSWORD"];
const SHORTEST: usize = 8;

pub struct Secrets(Vec<String>);

impl Secrets {
    pub fn of(providers: &Providers, env: Env<'_>) -> Self {
        let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
        let names = names.filter(|name| TELLING_WORDS.iter().any(|word| name.contains(word)));
        let values = names.chain(key_variables(providers)).filter_map(|name| env(&name));
        Self(
            values
                .flat_map(|value| Vec::from_iter(secrets_in(&value)))
                .filter(|it| it.len() >= SHORTEST)
                .collect(),
        )
    }

    pub fn all(&self) -> Vec<&str> {
        self.0.iter().map(String::as_str).collect()
    }

    /// A program's words as one short line.
    pub fn quote(&self, text: &str) -> String {
        abridge(&self.0.iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[key]")))
    }
}

/// Shows none of them.
impl std::fmt::Debug for Secrets {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Secrets")
    }
}
