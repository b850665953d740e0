//! What the runner says while it works.

use super::Assignment;

/// A step of one assignment. The text may come from a model or a server.
#[derive(Debug, Clone, Copy)]
pub enum Event<'a> {
    /// The assignment is open, and waits for its turn.
    Queued,
    /// A request is on its way to this model.
    Asking(&'a str),
    /// The model called this tool.
    Tool(&'a str),
    /// Something worth a line of its own: a retry, a fallback, excerpts left out.
    Notice(&'a str),
    /// The answer is stored; this is the review's summary of it.
    Answered(&'a str),
    /// The assignment ended without an answer, for this reason.
    Failed(&'a str),
}

pub trait Progress {
    fn report(&self, assignment: &Assignment, event: Event<'_>);
}

/// For a caller that shows none.
impl Progress for () {
    fn report(&self, _: &Assignment, _: Event<'_>) {}
}
