//! One process, bounded in time and output. However it ends, what it started ends with it.

use std::io::{Read, Write as _};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::reviewers::fault::Fault;
pub use platform::is_executable;

/// For each stream. The events of a session repeat every file that it reads.
const MAX_OUTPUT_MIB: usize = 32;
const POLL: Duration = Duration::from_millis(20);
/// How long a pipe may stay open after the program has gone, held by a process that got away.
const LINGER: Duration = Duration::from_secs(2);

pub struct Finished {
    pub status: ExitStatus,
    pub stdout: String,
    pub stderr: String,
}

/// Dropping the future ends the process.
pub async fn run(mut command: Command, input: String, timeout: Duration) -> Result<Finished, Fault> {
    let broken = |error| Fault::fatal(format!("cannot run the program: {error}"));
    platform::set_apart(&mut command);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut family = Family(command.spawn().map_err(broken)?);
    let (stdin, started) = (family.0.stdin.take(), Instant::now());
    std::thread::spawn(move || stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
    let streams = [Capture::of(family.0.stdout.take()), Capture::of(family.0.stderr.take())];
    let within_bounds = || match streams.iter().any(Capture::is_full) {
        true => Err(Fault::fatal(format!("it printed more than {MAX_OUTPUT_MIB} MiB"))),
        false => Ok(()),
    };

    let status = loop {
        within_bounds()?;
        if let Some(status) = family.0.try_wait().map_err(broken)? {
            break status;
        }
        if started.elapsed() >= timeout {
            return Err(Fault::timed_out(timeout));
        }
        tokio::time::sleep(POLL).await;
    };
    drop(family);
    let ended = Instant::now();
    while streams.iter().any(|stream| !stream.reader.is_finished()) && ended.elapsed() < LINGER {
        tokio::time::sleep(POLL).await;
    }
    within_bounds()?;
    let [stdout, stderr] = streams.map(|stream| stream.text());
    Ok(Finished { status, stdout, stderr })
}

struct Capture {
    bytes: Arc<Mutex<Vec<u8>>>,
    reader: JoinHandle<()>,
}

impl Capture {
    fn of(pipe: Option<impl Read + Send + 'static>) -> Self {
        let bytes = Arc::<Mutex<Vec<u8>>>::default();
        let shared = Arc::clone(&bytes);
        let reader = std::thread::spawn(move || {
            let Some(pipe) = pipe else { return };
            let (mut pipe, mut chunk) = (pipe.take((MAX_OUTPUT_MIB << 20) as u64 + 1), [0; 1 << 14]);
            while let (Ok(length @ 1..), Ok(mut bytes)) = (pipe.read(&mut chunk), shared.lock()) {
                bytes.extend_from_slice(&chunk[..length]);
            }
        });
        Self { bytes, reader }
    }

    fn is_full(&self) -> bool {
        self.bytes.lock().is_ok_and(|bytes| bytes.len() > MAX_OUTPUT_MIB << 20)
    }

    fn text(&self) -> String {
        self.bytes.lock().map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).unwrap_or_default()
    }
}

/// A process and everything that it has started.
struct Family(Child);

impl Drop for Family {
    fn drop(&mut self) {
        let is_running = matches!(self.0.try_wait(), Ok(None));
        platform::end_all(&self.0, is_running);
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::PermissionsExt as _;
    use std::os::unix::process::CommandExt as _;

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    }

    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    pub fn end_all(child: &Child, is_running: bool) {
        let leader = Pid::from_child(child);
        // Agents run their shell commands in groups of their own, which only descent leads to.
        let descendants = if is_running { descendants(leader) } else { Vec::new() };
        let _ = kill_process_group(leader, Signal::KILL);
        for process in descendants {
            let _ = kill_process(process, Signal::KILL);
        }
    }

    fn descendants(ancestor: Pid) -> Vec<Pid> {
        let listed = Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
        let listed =
            listed.map(|listed| String::from_utf8_lossy(&listed.stdout).into_owned()).unwrap_or_default();
        let with_parent = |line: &str| {
            let mut ids = line.split_whitespace().map(|id| Pid::from_raw(id.parse().ok()?));
            ids.next()?.zip(ids.next()?)
        };
        let mut others: Vec<_> = listed.lines().filter_map(with_parent).collect();
        let (mut found, mut parents) = (Vec::new(), vec![ancestor]);
        while let Some(parent) = parents.pop() {
            for (child, _) in others.extract_if(.., |(_, its_parent)| *its_parent == parent) {
                found.push(child);
                parents.push(child);
            }
        }
        found
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        path.is_file()
    }

    pub fn set_apart(_: &mut Command) {}

    pub fn end_all(child: &Child, is_running: bool) {
        if is_running {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        }
    }
}
