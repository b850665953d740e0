//! Chromium, driven over the DevTools protocol. Calls block; each context has a thread and a tab of its own.

mod connection;
mod faults;
mod launch;
mod network;
mod socket;
mod tab;
mod world;

use std::time::Duration;

pub use crate::base::interrupt::Interrupt;
use anyhow::{Context as _, Result};
use connection::{Connection, Line};
pub use faults::Fault;
use launch::Process;
pub use network::Styled;
use serde_json::json;
pub use tab::Tab;
pub use world::World;

/// Dropping it ends a browser that was started for it, and removes its profile.
pub struct Browser {
    // Dropped first: a browser that lost its connection would start a slow shutdown of its own.
    _process: Option<Process>,
    connection: Connection,
    /// Such as `Chrome/140.0.7339.80`.
    pub version: String,
    user_agent: String,
}

impl Browser {
    /// Starts the configured program or one that is installed, or connects to the configured address.
    /// No single request to it may take longer than `timeout`.
    pub fn open(
        configured: Option<&str>,
        scale: u8,
        timeout: Duration,
        interrupt: &Interrupt,
    ) -> Result<Self> {
        let connection = Connection::new(timeout, interrupt.flag());
        let mut process = match configured {
            Some(address) if is_address(address) => {
                socket::connect(address, &connection)?;
                None
            }
            program => Some(Process::start(&launch::find(program)?, scale, &connection)?),
        };
        let about = Line::new(&connection).call(None, "Browser.getVersion", json!({}), |_| {}).with_context(
            || {
                process
                    .as_mut()
                    .map_or("the browser at page.browser does not answer".to_owned(), Process::why_silent)
            },
        )?;
        let text = |key: &str| about[key].as_str().unwrap_or_default().to_owned();
        Ok(Self { connection, _process: process, version: text("product"), user_agent: text("userAgent") })
    }
}

/// What there is to capture pages with. A program or an address that the repository names is not tried.
pub fn try_browser(configured: Option<&str>, must_start: bool) -> Result<String> {
    match configured {
        Some(address) if is_address(address) => {
            Ok("page.browser names a running one, which was not contacted".into())
        }
        None if must_start => Ok(format!(
            "{} starts",
            Browser::open(None, 1, Duration::from_secs(60), &Interrupt::guard())?.version
        )),
        program => launch::find(program).map(|_| "one is installed".into()),
    }
}

pub fn is_address(browser: &str) -> bool {
    browser.contains("://")
}
