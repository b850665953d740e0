//! Brings a site up, and takes it down again however the run ends.

use std::fs::File;
use std::io::{Read as _, Seek as _};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use reqwest::Url;

use super::Settings;
use super::files::{Folder, Served};
use super::settings::PORT;
use crate::base::interrupt::Interrupt;
use crate::base::process::{Family, locate};
use crate::base::secrets::mask;
use crate::base::{http, trust};
use crate::engine::signing::KEY_VARIABLE;
use crate::page::Target;

const DEFAULT_URL: &str = "http://localhost:{port}/";
const POLL: Duration = Duration::from_millis(100);
/// Limit: A site's build or installation. It is then stopped.
const LONGEST_COMMAND: Duration = Duration::from_mins(30);
const LINES_QUOTED: usize = 12;
/// Twice what the protocol allows a sitemap.
const MAX_BODY_BYTES: usize = 100_000_000;

/// How a site's commands are run.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The repository, or a copy of it.
    pub root: &'a Path,
    /// What a served folder leaves out, since no record could cover it.
    pub hidden: &'a [PathBuf],
    /// The variables that hold models' keys, which the site's own code has no business with.
    pub withheld: &'a [String],
    /// For a server to answer.
    pub timeout: Duration,
}

pub struct Server {
    /// It ends in a slash.
    pub url: Url,
    timeout: Duration,
    files: Option<Served>,
    process: Option<Process>,
}

struct Process {
    family: Family,
    setting: &'static str,
    log: File,
    // Dropped last, so that Ctrl-C cannot end Assize before the process.
    interrupt: Interrupt,
}

impl Launch<'_> {
    fn start(&self, setting: &'static str, words: &[String], port: &str) -> Result<Process> {
        let (name, arguments) = words.split_first().with_context(|| format!("{setting} is empty"))?;
        let program =
            locate(name, self.root, &std::env::var_os("PATH").unwrap_or_default()).with_context(|| {
                format!(
                    "there is no program {name:?}; install it, or correct {setting}, which is a list of words"
                )
            })?;
        let (log, interrupt) = (tempfile::tempfile()?, Interrupt::guard());
        let mut command = Command::new(program);
        command.args(arguments.iter().map(|word| word.replace(PORT, port))).current_dir(self.root);
        command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log.try_clone()?);
        command.envs(
            [("PORT", port), ("BROWSER", "none"), ("NO_COLOR", "1")]
                .into_iter()
                .filter(|it| !it.1.is_empty()),
        );
        for variable in self.withheld.iter().map(String::as_str).chain([KEY_VARIABLE, trust::VARIABLE]) {
            command.env_remove(variable);
        }
        let family = Family::start(&mut command).with_context(|| format!("cannot run {setting}"))?;
        Ok(Process { family, setting, log, interrupt })
    }

    /// Runs a command to its end.
    pub(super) fn run(&self, setting: &'static str, words: &[String]) -> Result<()> {
        let (mut process, deadline) = (self.start(setting, words, "")?, Instant::now() + LONGEST_COMMAND);
        while Instant::now() < deadline {
            match process.family.0.try_wait()? {
                Some(status) if status.success() => return Ok(()),
                Some(status) => return Err(process.failure(&format!("failed ({status})"))),
                None => process.pause()?,
            }
        }
        Err(process.failure("has not ended in half an hour; with site.folder it must build the site and end"))
    }
}

impl Process {
    fn pause(&self) -> Result<()> {
        std::thread::sleep(POLL);
        self.interrupt.check()
    }

    fn failure(&mut self, what: &str) -> anyhow::Error {
        let mut printed = Vec::new();
        let _ = self.log.rewind().and_then(|()| self.log.read_to_end(&mut printed));
        let printed = String::from_utf8_lossy(&printed[printed.len().saturating_sub(4000)..]);
        let lines: Vec<_> = printed.lines().filter(|line| !line.trim().is_empty()).collect();
        let last = mask(&lines[lines.len().saturating_sub(LINES_QUOTED)..].join("\n"));
        let said =
            if last.is_empty() { "It printed nothing".into() } else { format!("It printed last:\n{last}") };
        anyhow::anyhow!("{} {what}. {said}", self.setting)
    }
}

impl Server {
    /// One that is running already.
    pub fn at(address: &str, timeout: Duration) -> Result<Self> {
        ensure!(address.starts_with("http"), "a site's address starts with http:// or https://");
        let mut url = Target::parse(address)?.url().clone();
        url.set_path(&format!("{}/", url.path().trim_end_matches('/')));
        Ok(Self { url, timeout, files: None, process: None })
    }

    /// `is_confined` keeps links in a served folder from leading out of the root.
    pub fn start(site: &Settings, launch: Launch, is_confined: bool) -> Result<Self> {
        if let Some(folder) = &site.folder {
            if !site.command.is_empty() {
                launch.run("site.command", &site.command)?;
            }
            let files =
                Folder::open(&launch.root.join(folder), is_confined.then_some(launch.root), launch.hidden)?;
            ensure!(
                !files.pages.is_empty(),
                "{folder} holds no HTML file; name the folder that a site is built into, or one ADR"
            );
            let files = files.serve()?;
            let server = Self::at(&format!("http://127.0.0.1:{}/", files.port), launch.timeout)?;
            return Ok(Self { files: Some(files), ..server });
        }
        if site.command.is_empty() {
            let url = site
                .url
                .as_ref()
                .context("[site] needs a command, a folder or a url; add one to assize.toml")?;
            return Self::at(url, launch.timeout);
        }
        let free = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?.local_addr()?.port().to_string();
        let server =
            Self::at(&site.url.as_deref().unwrap_or(DEFAULT_URL).replace(PORT, &free), launch.timeout)?;
        // Its pages would be taken for this checkout's.
        ensure!(
            server
                .url
                .socket_addrs(|| None)
                .unwrap_or_default()
                .iter()
                .all(|it| TcpStream::connect_timeout(it, POLL).is_err()),
            "something answers at {} before site.command has run; stop it, or use {PORT} in the command and the url",
            http::without_secrets(&server.url)
        );
        let port = server.url.port_or_known_default().unwrap_or_default().to_string();
        let (mut process, started) = (launch.start("site.command", &site.command, &port)?, Instant::now());
        while server.get("/").map_or(true, |(status, _)| (502..=504).contains(&status)) {
            if let Some(status) = process.family.0.try_wait()? {
                return Err(process.failure(&format!("ended before the site answered ({status})")));
            }
            if started.elapsed() > launch.timeout {
                let url = http::without_secrets(&server.url);
                let what =
                    format!("brought nothing up at {url}; give it {PORT}, set site.url, or raise --timeout");
                return Err(process.failure(&what));
            }
            process.pause()?;
        }
        Ok(Self { process: Some(process), ..server })
    }

    pub fn target(&self, path: &str) -> Result<Target> {
        Target::parse(self.url.join(&format!(".{path}"))?.as_str())
    }

    /// The HTML files of a served folder.
    pub(super) fn files(&self) -> &[String] {
        self.files.as_ref().map_or(&[], |served| &served.folder.pages)
    }

    /// Whether a program makes its pages, and so may need a first visit to get ready.
    pub fn is_program(&self) -> bool {
        self.process.is_some()
    }

    pub(super) fn lacks(&self, path: &str) -> bool {
        self.get(path).is_ok_and(|(status, _)| matches!(status, 404 | 410))
    }

    /// The status and the body.
    pub(super) fn get(&self, path: &str) -> Result<(u16, String)> {
        let url = self.target(path)?.url().clone();
        let request =
            http::client(url.as_str())?.get(url).header("accept", "text/html, */*").timeout(self.timeout);
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
            let (mut response, mut body) =
                (request.send().await.map_err(reqwest::Error::without_url)?, Vec::new());
            while let Some(chunk) = response.chunk().await? {
                body.extend(chunk);
                if body.len() > MAX_BODY_BYTES {
                    bail!("{path} is over 100 MB; list the pages in site.pages");
                }
            }
            Ok((response.status().as_u16(), String::from_utf8_lossy(&body).into_owned()))
        })
    }
}
