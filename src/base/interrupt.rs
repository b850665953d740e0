//! Turns Ctrl-C into an error, so that child processes and half-written files are cleared away.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use anyhow::{Result, ensure};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

struct Signals {
    /// While set, a signal ends the process as if there were no handler.
    unguarded: Arc<AtomicBool>,
    received: Arc<AtomicBool>,
}

static SIGNALS: LazyLock<Signals> = LazyLock::new(|| {
    let signals = Signals { unguarded: Arc::new(true.into()), received: Arc::default() };
    for signal in [SIGINT, SIGTERM] {
        // These fail only for signals that cannot be handled.
        let _ = flag::register_conditional_default(signal, signals.unguarded.clone());
        let _ = flag::register(signal, signals.received.clone());
    }
    signals
});

/// While it lives, SIGINT and SIGTERM are only noted, and make [`check`](Self::check) fail.
pub struct Interrupt(());

/// How many there are. The MCP server may capture several pages at once.
static GUARDS: Mutex<usize> = Mutex::new(0);

fn count_guards(change: fn(usize) -> usize) {
    let mut guards = GUARDS.lock().unwrap_or_else(PoisonError::into_inner);
    *guards = change(*guards);
    SIGNALS.unguarded.store(*guards == 0, Ordering::SeqCst);
}

impl Interrupt {
    pub fn guard() -> Self {
        count_guards(|count| count + 1);
        Self(())
    }

    pub fn check(&self) -> Result<()> {
        check(&SIGNALS.received)
    }

    /// Ends when a signal has come, and with an error.
    pub async fn wait<T>(&self) -> Result<T> {
        loop {
            self.check()?;
            tokio::time::sleep(std::time::Duration::from_millis(50)).await;
        }
    }

    pub fn flag(&self) -> Arc<AtomicBool> {
        SIGNALS.received.clone()
    }
}

pub fn has_come() -> bool {
    SIGNALS.received.load(Ordering::SeqCst)
}

pub fn check(received: &AtomicBool) -> Result<()> {
    ensure!(!received.load(Ordering::SeqCst), "interrupted");
    Ok(())
}

impl Drop for Interrupt {
    fn drop(&mut self) {
        count_guards(|count| count - 1);
    }
}
