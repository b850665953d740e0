//! Which repository to search, on which server, and with which token.

use std::time::Duration;

use reqwest::Url;

use super::GithubSettings;
use super::environment::{ENTERPRISE_TOKENS, Environment, PUBLIC_TOKENS};
use crate::http::{self, without_secrets};
use crate::research::Destination;
use crate::trust::Setting;

const PUBLIC_HOST: &str = "github.com";

pub struct Target {
    /// Without a closing `/`.
    pub api: String,
    /// `owner/name`.
    pub repository: String,
    pub token: Option<String>,
    /// For each request.
    pub timeout: Duration,
}

pub struct Server {
    api: Url,
    remote: Option<Remote>,
    /// The variables that may supply its token.
    variables: Vec<&'static str>,
    /// Set if the repository chose it, and not the user.
    pub needing_trust: Option<Setting>,
}

struct Remote {
    host: String,
    repository: String,
}

impl Target {
    pub fn destination(&self) -> Destination {
        let api = Url::parse(&self.api).as_ref().map(without_secrets).unwrap_or_default();
        Destination { api, repository: self.repository.clone(), with_token: self.token.is_some() }
    }
}

impl Server {
    /// `remotes` is what `git remote --verbose` printed.
    pub fn choose(
        remotes: &str,
        settings: &GithubSettings,
        environment: &Environment,
    ) -> Result<Self, String> {
        let parse = |url: Option<&str>, name| url.map(|url| api_url(url, name)).transpose();
        let configured = parse(settings.api_url.as_deref(), "github.api_url")?;
        let ambient = parse(environment.get("GITHUB_API_URL"), "GITHUB_API_URL")?;
        let is_named_by_user = |host: &str| {
            environment.get("GH_HOST").is_some_and(|named| named.eq_ignore_ascii_case(host))
                || ambient.iter().any(|url| web_host(url) == host)
        };
        let remote = by_preference(remotes).find(|Remote { host, .. }| {
            host.starts_with("github.")
                || host.ends_with(".ghe.com")
                || is_named_by_user(host)
                || configured.iter().any(|url| web_host(url) == host)
        });
        let home = remote.as_ref().map_or(PUBLIC_HOST, |remote| &remote.host);
        // A private server's record is not searched for on the public one.
        let fitting = ambient.clone().filter(|url| web_host(url) != PUBLIC_HOST || home == PUBLIC_HOST);
        let api = match configured.or(fitting) {
            Some(url) => url,
            None if home == PUBLIC_HOST || home.ends_with(".ghe.com") => {
                api_url(&format!("https://api.{home}"), "the remote")?
            }
            None => api_url(&format!("https://{home}/api/v3"), "the remote")?,
        };

        let host = web_host(&api);
        let is_local = http::is_loopback(api.as_str());
        let is_ambient = ambient.iter().any(|url| url.origin() == api.origin());
        let is_cloud = host == PUBLIC_HOST || host.ends_with(".ghe.com");
        // The repository's own file must not be able to direct a token to a host of its choice.
        let is_expected = host == PUBLIC_HOST || host == home || is_named_by_user(host);
        // Any program here may be listening on a port that only the repository names.
        let takes_token = if is_local { is_ambient } else { api.scheme() == "https" };
        let mut variables = Vec::new();
        if takes_token && is_expected && !is_cloud {
            variables.extend(ENTERPRISE_TOKENS);
        }
        if takes_token && (is_ambient || (is_expected && is_cloud)) {
            variables.extend(PUBLIC_TOKENS);
        }
        let is_users = is_ambient || (takes_token && (host == PUBLIC_HOST || is_named_by_user(host)));
        let needing_trust = (!is_local && !is_users).then(|| {
            let name = if settings.api_url.is_some() { "github.api_url" } else { "the git remote" };
            let tokens = variables.iter().map(|name| format!("${name}"));
            let tokens: Vec<_> =
                tokens.chain(takes_token.then(|| "your gh login there".to_owned())).collect();
            let with = if tokens.is_empty() { "no token".to_owned() } else { tokens.join(" or ") };
            let effect = format!("sends an ADR's keywords to {} with {with}", without_secrets(&api));
            Setting::new(name, &[&[api.as_str()], variables.as_slice()].concat(), effect)
        });
        Ok(Self { api, remote, variables, needing_trust })
    }

    pub fn target(self, settings: &GithubSettings, environment: &Environment) -> Result<Target, String> {
        let repository = match (&settings.repository, self.remote) {
            (Some(named), _) if is_repository(named) => named.clone(),
            (Some(_), _) => return Err("github.repository is not of the form owner/name".to_owned()),
            (None, Some(remote)) => remote.repository,
            (None, None) => {
                return Err("no git remote is on GitHub; set github.repository to name one".to_owned());
            }
        };
        let api = self.api.as_str().trim_end_matches('/').to_owned();
        let mut token = self.variables.into_iter().find_map(|name| environment.get(name)).map(str::to_owned);
        if token.is_none() && self.api.scheme() == "https" && !http::is_loopback(&api) {
            token = environment.login(web_host(&self.api));
        }
        Ok(Target { api, repository, token, timeout: environment.timeout })
    }
}

fn api_url(written: &str, name: &str) -> Result<Url, String> {
    let url = Url::parse(written).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| format!("{name} is not a URL such as https://HOST/api/v3"))
}

/// The host that people and remotes use for the server whose API is at `url`.
fn web_host(url: &Url) -> &str {
    let host = url.host_str().unwrap_or_default();
    host.strip_prefix("api.").filter(|web| *web == PUBLIC_HOST || web.ends_with(".ghe.com")).unwrap_or(host)
}

fn is_repository(name: &str) -> bool {
    let is_part = |part: &str| {
        !part.trim_matches('.').is_empty()
            && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    name.split_once('/').is_some_and(|(owner, name)| is_part(owner) && is_part(name))
}

/// A fork's issues live upstream, so that remote comes first.
fn by_preference(remotes: &str) -> impl Iterator<Item = Remote> {
    let mut named: Vec<_> = remotes.lines().filter_map(|line| line.split_once('\t')).collect();
    named.sort_by_key(|&(name, _)| (name != "upstream", name != "origin"));
    named.into_iter().filter_map(|(_, rest)| remote(rest.split(' ').next()?))
}

/// Reads `scheme://user@host:port/owner/name.git` and `user@host:owner/name.git`.
fn remote(url: &str) -> Option<Remote> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority.rsplit('@').next()?.split(':').next()?.to_ascii_lowercase();
    // People with two accounts give github.com an SSH alias, such as `github.com-work`.
    let is_alias = host
        .strip_prefix(PUBLIC_HOST)
        .or_else(|| host.strip_prefix("github"))
        .is_some_and(|rest| !rest.contains('.'));
    let is_public = is_alias || host == "ssh.github.com" || host == "www.github.com";
    let path = path.trim_matches('/');
    let repository = path.strip_suffix(".git").unwrap_or(path).to_owned();
    is_repository(&repository)
        .then(|| Remote { host: if is_public { PUBLIC_HOST.to_owned() } else { host }, repository })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn environment(variables: &[(&'static str, &str)]) -> Environment {
        let variables = variables.iter().map(|&(name, value)| (name, value.to_owned())).collect();
        Environment { variables, gh: None, timeout: Duration::from_secs(30) }
    }

    /// The API, the repository and the token. Nothing is sent.
    fn chosen(url: &str, api_url: Option<&str>, environment: &Environment) -> String {
        let settings = GithubSettings { api_url: api_url.map(str::to_owned), ..GithubSettings::default() };
        let server = Server::choose(&format!("origin\t{url} (fetch)\n"), &settings, environment);
        match server.and_then(|server| server.target(&settings, environment)) {
            Ok(Target { api, repository, token, .. }) => {
                format!("{api} {repository} {}", token.as_deref().unwrap_or("-"))
            }
            Err(reason) => reason,
        }
    }

    #[test]
    fn a_remote_is_read_in_every_form() {
        let public = [
            "https://github.com/a/b",
            "https://me:pw@GitHub.com/a/b.git/",
            "git@github.com:a/b.git",
            "ssh://git@ssh.github.com:443/a/b.git",
            "github.com-work:a/b",
        ];
        for url in public {
            assert_eq!(chosen(url, None, &environment(&[])), "https://api.github.com a/b -");
        }
        for url in [
            "git@gitlab.com:a/b.git",
            "/srv/git/b.git",
            "https://github.com/a",
            "https://github.com/a/..",
            "",
        ] {
            assert!(chosen(url, None, &environment(&[])).starts_with("no git remote"), "{url}");
        }
        let fork = "origin\tgit@github.com:me/b (fetch)\nupstream\tgit@github.com:a/b (fetch)\n";
        assert_eq!(by_preference(fork).next().unwrap().repository, "a/b");
    }

    #[test]
    fn a_token_goes_only_to_a_host_that_the_user_named() {
        let tokens = [("GH_TOKEN", " "), ("GITHUB_TOKEN", "public\n"), ("GH_ENTERPRISE_TOKEN", "private")];
        for (host, api_url, expected) in [
            ("github.com", None, "https://api.github.com a/b public"),
            ("acme.ghe.com", None, "https://api.acme.ghe.com a/b public"),
            ("github.corp.example", None, "https://github.corp.example/api/v3 a/b private"),
            ("git.example", Some("https://git.example/api/v3/"), "https://git.example/api/v3 a/b private"),
            ("github.com", Some("http://127.0.0.1:9"), "http://127.0.0.1:9 a/b -"),
            ("github.com", Some("https://other.example"), "https://other.example a/b -"),
            ("github.com", Some("https://api.other.ghe.com"), "https://api.other.ghe.com a/b -"),
            (
                "github.com",
                Some("https://api.github.com@other.example"),
                "https://api.github.com@other.example a/b -",
            ),
            ("github.com", Some("http://api.github.com"), "http://api.github.com a/b -"),
        ] {
            assert_eq!(chosen(&format!("git@{host}:a/b"), api_url, &environment(&tokens)), expected);
        }
    }

    #[test]
    fn the_variable_of_a_ci_job_names_the_server() {
        let job = |api| environment(&[("GITHUB_API_URL", api), ("GITHUB_TOKEN", "job")]);
        assert_eq!(
            chosen("https://git.example/a/b", None, &job("https://git.example/api/v3")),
            "https://git.example/api/v3 a/b job"
        );
        assert_eq!(
            chosen("https://github.corp.example/a/b", None, &job("https://api.github.com")),
            "https://github.corp.example/api/v3 a/b -"
        );
    }

    #[cfg(unix)]
    #[test]
    fn gh_is_asked_for_the_login_to_that_host() {
        let folder = tempfile::tempdir().unwrap();
        let script = "#!/bin/sh\n[ \"$*\" = 'auth token --hostname=github.com' ] && echo stored\n";
        // Written by another process: a file that this one has open for writing cannot be run.
        let mut write = std::process::Command::new("sh");
        write.args(["-c", "printf %s \"$0\" > gh && chmod +x gh", script]).current_dir(folder.path());
        assert!(write.status().unwrap().success());
        let environment = Environment { gh: Some(folder.path().join("gh")), ..environment(&[]) };
        assert_eq!(chosen("git@github.com:a/b", None, &environment), "https://api.github.com a/b stored");
        assert_eq!(
            chosen("git@github.com:a/b", Some("https://other.example"), &environment),
            "https://other.example a/b -"
        );
    }
}
