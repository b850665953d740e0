//! A provider's extra request headers. Their values come from the environment, and are treated as secrets.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use reqwest::header::{HeaderMap, HeaderName, HeaderValue};

use super::provider::{Env, is_variable};
use crate::base::CONFIG_FILE;

#[derive(Clone, Default)]
pub struct Headers {
    pub map: HeaderMap,
    /// Where the values came from.
    pub variables: Vec<String>,
    /// Why they cannot all be sent.
    pub fault: Option<String>,
    secrets: Vec<String>,
}

impl Headers {
    /// `list` is a variable with a `Name: value` on each line. Those `named` in the provider's table override it.
    pub fn resolve(
        provider: &str,
        model: &str,
        list: Option<&str>,
        named: &BTreeMap<String, String>,
        env: Env<'_>,
    ) -> Result<Self> {
        let mut headers = Self::default();
        if let Some((variable, lines)) = list.and_then(|variable| Some((variable, env(variable)?))) {
            for (name, value) in lines.lines().filter_map(|line| line.split_once(':')) {
                headers.add(name.trim(), value.trim(), variable);
            }
        }
        for (name, variable) in named {
            // Neither is repeated, since it may be the value itself.
            if !is_header(name) || !is_variable(variable) {
                bail!(
                    "header_env in [providers.{provider}] must give each header's name the upper-case name of an \
                     environment variable; put the value itself in that variable, never in {CONFIG_FILE}"
                );
            }
            match env(variable) {
                Some(value) => headers.add(name, &value, variable),
                None => headers.fault = Some(format!("the header {name} has no value; set {variable}")),
            }
        }
        let values = headers.map.values().filter_map(|value| value.to_str().ok());
        // A gateway's header may name the model, which policy must still be able to read.
        headers.secrets = values.flat_map(secrets_in).filter(|secret| !model.contains(secret)).collect();
        Ok(headers)
    }

    fn add(&mut self, name: &str, value: &str, variable: &str) {
        match (name.parse::<HeaderName>(), HeaderValue::from_str(value)) {
            (Ok(name), Ok(mut parsed)) if value.is_ascii() => {
                parsed.set_sensitive(true);
                self.map.insert(name, parsed);
            }
            _ => self.fault = Some(format!("{variable} holds characters that no header has; copy it again")),
        }
        if self.variables.iter().all(|known| known != variable) {
            self.variables.push(variable.to_owned());
        }
    }

    pub fn secrets(&self) -> impl Iterator<Item = &str> {
        self.secrets.iter().map(String::as_str)
    }
}

/// Shows no value.
impl std::fmt::Debug for Headers {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Headers").field(&self.variables).finish()
    }
}

/// The forms in which a header's value, or a list of headers, may be repeated: also without a name or a "Bearer".
pub fn secrets_in(value: &str) -> impl Iterator<Item = String> {
    let forms = value
        .lines()
        .flat_map(|line| [Some(line), line.split_once(": ").map(|it| it.1), line.rsplit(' ').next()]);
    forms.flatten().map(|form| form.trim().to_owned())
}

pub fn is_header(name: &str) -> bool {
    name.parse::<HeaderName>().is_ok()
}
