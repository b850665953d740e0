//! One process, bounded in time and output. However it ends, what it started ends with it.

use std::io::{Read, Write as _};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::base::process::Family;
use crate::reviewers::fault::Fault;

/// Limit: What a reviewer's program prints on each stream. It is killed, with all that it started.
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
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut family = Family::start(&mut command).map_err(broken)?;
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
