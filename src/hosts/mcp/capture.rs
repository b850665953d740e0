//! Starts a page's review without keeping the client waiting for its capture.

use std::collections::BTreeMap;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use serde_json::Value;

/// Well inside the time that any host gives a tool.
const WAIT: Duration = Duration::from_secs(20);

/// A result that nobody fetched for this long may be about a page that has changed since.
const SHELF_LIFE: Duration = Duration::from_secs(30);

/// Gives what the process printed, and when it ended.
type Ending = mpsc::Receiver<(std::io::Result<std::process::Output>, Instant)>;

/// By their arguments.
static RUNNING: Mutex<BTreeMap<Vec<String>, Ending>> = Mutex::new(BTreeMap::new());

/// What `assize` prints for these arguments, or `None` if it is still at work; the same call then picks it up again.
/// In a process of its own it clears its browser away even if the client ends the server.
pub fn poll(arguments: Vec<String>) -> Result<Option<Value>> {
    let running = || RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = running().remove(&arguments);
    let receiver = earlier.map_or_else(|| start(&arguments), Ok)?;
    let Ok((output, ended)) = receiver.recv_timeout(WAIT) else {
        running().insert(arguments, receiver);
        return Ok(None);
    };
    if ended.elapsed() > SHELF_LIFE {
        return poll(arguments);
    }
    let output = output.context("cannot start the capture")?;
    let Ok(document) = serde_json::from_slice(&output.stdout) else {
        let said = String::from_utf8_lossy(&output.stderr);
        bail!("{}", said.split_once("error: ").map_or(&*said, |(_, error)| error).trim());
    };
    Ok(Some(document))
}

fn start(arguments: &[String]) -> Result<Ending> {
    let mut command = Command::new(std::env::current_exe().context("cannot find the program itself")?);
    command.args(arguments).stdin(Stdio::null());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send((command.output(), Instant::now())));
    Ok(receiver)
}
