//! Finding and starting a browser, and leaving nothing of it behind.

use std::fs::{self, File};
use std::io::{Read as _, Seek as _};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use anyhow::{Context as _, Result};
use tempfile::TempDir;

use super::connection::Connection;

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "chromium-headless-shell",
    "chrome-headless-shell",
];
const INSTALLED: [&str; 3] = [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    r"C:\Program Files\Google\Chrome\Application\chrome.exe",
];

/// The configured program, or the first that is installed.
pub fn find(configured: Option<&str>) -> Result<PathBuf> {
    let folders: Vec<PathBuf> =
        std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let on_path = |name: &str| {
        let file = format!("{name}{}", std::env::consts::EXE_SUFFIX);
        folders.iter().filter(|it| it.is_absolute()).map(|it| it.join(&file)).find(|it| it.is_file())
    };
    if let Some(program) = configured {
        return on_path(program)
            .or_else(|| dunce::canonicalize(program).ok().filter(|it| it.is_file()))
            .with_context(|| {
                format!("there is no program at {program}; correct page.browser in assize.toml")
            });
    }
    NAMES
        .into_iter()
        .find_map(on_path)
        .or_else(|| INSTALLED.iter().map(PathBuf::from).find(|it| it.is_file()))
        .context(
            "found no Chromium or Chrome; install one (`apt-get install chromium`, `dnf install chromium`, \
         `brew install --cask google-chrome`), or set page.browser in assize.toml to its path or address",
        )
}

pub struct Process {
    child: Child,
    program: PathBuf,
    profile: TempDir,
    log: File,
}

impl Process {
    pub fn start(program: &Path, scale: u8, connection: &Connection) -> Result<Self> {
        let profile =
            tempfile::Builder::new().prefix("assize-").tempdir().context("cannot make a browser profile")?;
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let flags = include_str!("flags.txt").lines().filter(|line| line.starts_with("--"));
        let child = platform::command(program, profile.path())
            .args(flags)
            // A tab's own scale does not reach a frame from another site.
            .arg(format!("--force-device-scale-factor={scale}"))
            .arg(format!("--user-data-dir={}", profile.path().join("data").display()))
            // Left alone, these go to the user's own folders.
            .env("CHROME_CONFIG_HOME", profile.path())
            .env("BREAKPAD_DUMP_LOCATION", profile.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(log.try_clone()?)
            .spawn()
            .with_context(|| format!("cannot start {}", program.display()))?;
        let mut process = Self { child, program: program.to_owned(), profile, log };
        platform::connect(&mut process, connection)?;
        Ok(process)
    }

    /// What to tell the user about a browser that never answered.
    pub fn why_silent(&mut self) -> String {
        let mut log = Vec::new();
        let _ = self.log.rewind().and_then(|()| self.log.read_to_end(&mut log));
        let log = String::from_utf8_lossy(&log);
        if ["No usable sandbox", "SUID sandbox helper"].iter().any(|it| log.contains(it)) {
            return format!(
                "{} cannot start its sandbox for this user; install it (`apt-get install chromium-sandbox`), \
                 allow unprivileged user namespaces, or set page.browser to the address of a running browser",
                self.program.display()
            );
        }
        let fatal = log.lines().find(|line| line.contains("FATAL"));
        let said = fatal.or_else(|| log.lines().rfind(|line| !line.trim().is_empty())).unwrap_or("nothing");
        format!("{} did not start as a browser (it said: {said})", self.program.display())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        platform::kill(self);
        let _ = self.child.wait();
        // A helper process may write one more file as it dies.
        for _ in 0..40 {
            if fs::remove_dir_all(self.profile.path()).is_ok() || !self.profile.path().exists() {
                break;
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}

/// A pipe, which no other user can connect to, and whose closing ends the browser.
#[cfg(unix)]
mod platform {
    use std::io::{BufRead as _, BufReader, Write as _};
    use std::os::unix::process::CommandExt as _;

    use rustix::process::{Pid, Signal, geteuid, kill_process_group};

    use super::*;

    /// Chromium talks on descriptors 3 and 4. The shell outlives Assize, to tidy up even after SIGKILL.
    const WRAPPER: &str = r#"exec 3<&0 4>&1 </dev/null >&2; "$@"; rm -rf -- "$0""#;
    /// Chromium makes a socket in its temporary folder, and a socket's path has about 100 bytes.
    const LONGEST_TMPDIR: usize = 55;

    pub fn command(program: &Path, profile: &Path) -> Command {
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", WRAPPER])
            .arg(profile)
            .arg(program)
            .arg("--remote-debugging-pipe")
            .process_group(0);
        if profile.as_os_str().len() <= LONGEST_TMPDIR {
            command.env("TMPDIR", profile);
        }
        // Without this folder, the desktop's settings library makes one in the user's cache.
        if std::env::var_os("XDG_RUNTIME_DIR").is_none() {
            command.env("XDG_RUNTIME_DIR", profile);
        }
        // Chromium's sandbox cannot start as root.
        if geteuid().is_root() {
            command.arg("--no-sandbox");
        }
        command
    }

    pub fn connect(process: &mut Process, connection: &Connection) -> Result<()> {
        let pipes = process.child.stdin.take().zip(process.child.stdout.take());
        let (mut input, output) = pipes.context("the browser has no pipes")?;
        let (inbox, outgoing) = connection.ends();
        std::thread::spawn(move || {
            outgoing.iter().try_for_each(|command| input.write_all((command + "\0").as_bytes()))
        });
        std::thread::spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, output).split(0);
            messages.map_while(Result::ok).for_each(|message| inbox.deliver(&message));
        });
        Ok(())
    }

    pub fn kill(process: &mut Process) {
        let _ = kill_process_group(Pid::from_child(&process.child), Signal::KILL);
        // The profile links to a socket in a temporary folder of its own.
        if let Ok(socket) = fs::read_link(process.profile.path().join("data/SingletonSocket")) {
            let _ = (fs::remove_file(&socket), fs::remove_file(socket.with_file_name("SingletonCookie")));
            let _ = socket.parent().map(fs::remove_dir);
        }
    }
}

/// A loopback port, since handing a child more descriptors takes unsafe code here.
#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn command(program: &Path, _profile: &Path) -> Command {
        let mut command = Command::new(program);
        command.arg("--remote-debugging-port=0");
        command
    }

    pub fn connect(process: &mut Process, connection: &Connection) -> Result<()> {
        let deadline = std::time::Instant::now() + connection.timeout;
        while std::time::Instant::now() < deadline && process.child.try_wait()?.is_none() {
            let active = fs::read_to_string(process.profile.path().join("data/DevToolsActivePort"));
            if let Some((port, path)) = active.unwrap_or_default().split_once('\n') {
                return super::super::socket::connect(&format!("ws://127.0.0.1:{port}{path}"), connection);
            }
            std::thread::sleep(Duration::from_millis(50));
        }
        anyhow::bail!(process.why_silent())
    }

    pub fn kill(process: &mut Process) {
        let _ = process.child.kill();
    }
}
