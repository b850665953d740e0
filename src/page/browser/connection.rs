//! One connection to the browser, shared by all tabs. Each answer and event goes to the thread that wants it.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::sync::atomic::AtomicBool;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::base::interrupt;

/// How soon a wait notices Ctrl-C or a closed connection.
const POLL: Duration = Duration::from_millis(50);
const CRASHED: &str = "the browser's tab crashed, as it does when a page runs out of memory; mend the page, or lower --concurrency";

/// An answer, which has an `id`, or an event, which has a `method`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Message {
    id: Option<u64>,
    result: Value,
    error: Value,
    pub session_id: Option<String>,
    pub method: String,
    pub params: Value,
}

#[derive(Default)]
struct Routes {
    last_id: u64,
    answers: HashMap<u64, Sender<Message>>,
    sessions: HashMap<String, Sender<Message>>,
    /// None once the connection has closed.
    outgoing: Option<Sender<String>>,
}

/// The transport's end of a connection. Dropping it closes the connection.
pub struct Inbox(Arc<Mutex<Routes>>);

impl Inbox {
    pub fn deliver(&self, bytes: &[u8]) {
        // A page can put half a surrogate pair in an event, which is not JSON to serde.
        let Ok(message) = serde_json::from_slice::<Message>(bytes) else { return };
        let mut routes = lock(&self.0);
        let waiter = match (message.id, &message.session_id) {
            (Some(id), _) => routes.answers.remove(&id),
            (None, Some(session)) => routes.sessions.get(session).cloned(),
            (None, None) => None,
        };
        if let Some(waiter) = waiter {
            let _ = waiter.send(message);
        }
    }
}

impl Drop for Inbox {
    fn drop(&mut self) {
        lock(&self.0).outgoing = None;
    }
}

fn lock(routes: &Mutex<Routes>) -> MutexGuard<'_, Routes> {
    routes.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Connection {
    routes: Arc<Mutex<Routes>>,
    pub timeout: Duration,
    interrupted: Arc<AtomicBool>,
}

impl Connection {
    pub fn new(timeout: Duration, interrupted: Arc<AtomicBool>) -> Self {
        Self { routes: Arc::default(), timeout, interrupted }
    }

    /// For a transport: where to put what arrives, and what to send.
    pub fn ends(&self) -> (Inbox, Receiver<String>) {
        let (sender, outgoing) = mpsc::channel();
        lock(&self.routes).outgoing = Some(sender);
        (Inbox(self.routes.clone()), outgoing)
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        lock(&self.routes).outgoing = None;
    }
}

/// One thread's use of the connection.
pub struct Line<'a> {
    connection: &'a Connection,
    sender: Sender<Message>,
    messages: Receiver<Message>,
    /// The session without which nothing on this line is worth waiting for.
    pub page: Option<String>,
    /// The browser says so once, and then leaves every command to such a session unanswered.
    crashed: RefCell<HashSet<String>>,
}

impl<'a> Line<'a> {
    pub fn new(connection: &'a Connection) -> Self {
        let (sender, messages) = mpsc::channel();
        Self { connection, sender, messages, page: None, crashed: RefCell::default() }
    }

    pub fn subscribe(&self, session: &str) {
        lock(&self.connection.routes).sessions.insert(session.to_owned(), self.sender.clone());
    }

    /// Sends a command without waiting for its answer.
    pub fn send(&self, session: Option<&str>, method: &str, params: Value) -> u64 {
        let mut routes = lock(&self.connection.routes);
        routes.last_id += 1;
        let id = routes.last_id;
        let mut command = json!({ "id": id, "method": method, "params": params });
        if let Some(session) = session {
            command["sessionId"] = session.into();
        }
        routes.answers.insert(id, self.sender.clone());
        if let Some(outgoing) = &routes.outgoing {
            let _ = outgoing.send(command.to_string());
        }
        id
    }

    /// Sends a command and waits for its answer. Events that come meanwhile go to `on_event`.
    pub fn call(
        &self,
        session: Option<&str>,
        method: &str,
        params: Value,
        mut on_event: impl FnMut(&Message),
    ) -> Result<Value> {
        let id = self.send(session, method, params);
        let timeout = self.connection.timeout;
        let deadline = Instant::now() + timeout;
        loop {
            ensure!(!self.has_crashed(session), CRASHED);
            let Some(message) = self.receive(deadline)? else { break };
            match (message.id, message.error["message"].as_str()) {
                (None, _) => on_event(&message),
                (Some(other), _) if other != id => {}
                (_, Some(refusal)) => bail!("the browser refused {method}: {refusal}"),
                (_, None) => return Ok(message.result),
            }
        }
        bail!(
            "{method} got no answer in {} ms; if the page is only slow, raise --timeout",
            timeout.as_millis()
        )
    }

    fn has_crashed(&self, session: Option<&str>) -> bool {
        session.is_some_and(|it| self.crashed.borrow().contains(it))
    }

    /// The next message, or None at the deadline.
    pub fn receive(&self, deadline: Instant) -> Result<Option<Message>> {
        loop {
            interrupt::check(&self.connection.interrupted)?;
            ensure!(!self.has_crashed(self.page.as_deref()), CRASHED);
            let Some(left) = deadline.checked_duration_since(Instant::now()) else { return Ok(None) };
            if let Ok(message) = self.messages.recv_timeout(left.min(POLL)) {
                if message.method == "Inspector.targetCrashed" {
                    self.crashed.borrow_mut().extend(message.session_id.clone());
                }
                return Ok(Some(message));
            }
            ensure!(lock(&self.connection.routes).outgoing.is_some(), "the browser has closed");
        }
    }
}
