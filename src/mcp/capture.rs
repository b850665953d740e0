//! Starts a page's review without keeping the client waiting for its capture.

use std::collections::BTreeMap;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result};
use serde_json::Value;

/// Limit: The time for which `review_page` waits for a capture. It then asks to be called again.
const WAIT: Duration = Duration::from_secs(20);

/// A result that nobody fetched for this long may be about a page that has changed since.
const KEPT_FOR: Duration = Duration::from_secs(30);

/// Gives the result, and when it came.
type Ending = mpsc::Receiver<(Result<Value>, Instant)>;

/// By their arguments.
static RUNNING: Mutex<BTreeMap<String, Ending>> = Mutex::new(BTreeMap::new());

/// The result of `work`, or `None` if it is still going on; a call with the same `arguments` then picks it up again.
/// If the server ends meanwhile, the browser sees its pipe close and clears itself away.
pub fn poll(
    arguments: String,
    work: impl FnOnce() -> Result<Value> + Send + 'static,
) -> Result<Option<Value>> {
    let running = || RUNNING.lock().unwrap_or_else(PoisonError::into_inner);
    let earlier = running().remove(&arguments);
    match earlier.as_ref().map(|receiver| receiver.recv_timeout(WAIT)) {
        Some(Ok((result, ended))) if ended.elapsed() <= KEPT_FOR => return result.map(Some),
        Some(Err(RecvTimeoutError::Timeout)) => {
            running().extend(earlier.map(|receiver| (arguments, receiver)));
            return Ok(None);
        }
        _ => {}
    }
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let _ = sender.send((work(), Instant::now()));
        // A capture holds back the signal that was to end the server until it has cleared up.
        if crate::base::interrupt::has_come() {
            std::process::exit(1);
        }
    });
    match receiver.recv_timeout(WAIT) {
        Err(RecvTimeoutError::Timeout) => {
            running().insert(arguments, receiver);
            Ok(None)
        }
        ended => ended.context("the capture stopped unexpectedly")?.0.map(Some),
    }
}
