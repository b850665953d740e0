//! Lets one seat write a provider's prompt cache before the others ask to read it.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use tokio::sync::Semaphore;

use crate::base::Digest;

/// Limit: The wait for Anthropic's first response, which fills its cache. The other reviewers then start anyway.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

#[derive(Default)]
pub struct CacheGate {
    /// Each has no permits, and is closed when its prefix is cached.
    prefixes: RefCell<HashMap<Digest, Rc<Semaphore>>>,
}

/// Holds back the other seats with the same prefix until it is dropped.
pub struct Lead(Rc<Semaphore>);

impl CacheGate {
    /// Gives the lead to the first caller with a prefix, and makes the others wait for it.
    pub async fn enter(&self, prefix: Digest) -> Option<Lead> {
        let known = self.prefixes.borrow().get(&prefix).cloned();
        if let Some(gate) = known {
            let _ = tokio::time::timeout(LONGEST_WAIT, gate.acquire()).await;
            return None;
        }
        let gate = Rc::new(Semaphore::new(0));
        self.prefixes.borrow_mut().insert(prefix, Rc::clone(&gate));
        Some(Lead(gate))
    }
}

impl Drop for Lead {
    fn drop(&mut self) {
        self.0.close();
    }
}
