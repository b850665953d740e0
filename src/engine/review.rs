//! A review from its opening to its conclusion, whatever its subject and whoever fills its seats.

use std::path::Path;
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::delegation::OpenSeat;
use super::{Assignments, Assurance, Lock, PATIENCE, Progress, Step};

/// What a coordinator that gives no name is called.
pub const COORDINATOR: &str = "coordinator";
/// Long enough for another short command to finish, and far shorter than a review by models.
const SHORT_WAIT: Lock = Lock::Wait(Duration::from_secs(2));

/// The user's choices, which also govern a delegated review's later steps. This is a stored format.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Options {
    pub no_edit: bool,
    /// Only the one reviewer of a quick review is asked.
    pub quick: bool,
    pub min_assurance: Option<Assurance>,
    /// The revision that all configuration comes from.
    pub base: Option<String>,
    /// The subject is what is staged, and not the working tree.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub staged: bool,
}

/// All that is needed to open a delegated review again. This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Posting {
    /// Which kind of review it is. A debate's may have none.
    #[serde(default)]
    pub kind: Option<String>,
    /// The subject's path.
    pub subject: String,
    pub coordinator: String,
    pub options: Option<Options>,
}

impl Posting {
    pub fn new(kind: &str, subject: &str, coordinator: &str, options: &Options) -> Self {
        let (kind, options) = (Some(kind.to_owned()), Some(options.clone()));
        Self { kind, subject: subject.to_owned(), coordinator: coordinator.to_owned(), options }
    }
}

/// An open review, which holds its journal's lock. That lock is always taken before the tickets'.
pub trait Review: Assignments {
    fn root(&self) -> &Path;

    fn posting(&self, coordinator: &str) -> Posting;

    /// The name of its file of tickets, in the local folder.
    fn tickets_name(&self) -> String;

    /// Whether its journal has grown since it was opened.
    fn has_changed(&self) -> bool;

    /// Makes the assignments for these reviewers, if they do not follow from the journal.
    fn assign(&mut self, _seating: Seating) -> Result<()> {
        Ok(())
    }

    /// Writes out all that follows from the journal.
    fn conclude(&mut self) -> Result<()>;

    /// What an outside reviewer may and may not open.
    fn access(&self) -> String;

    /// What an outside reviewer must do about an answer that came back for repair.
    fn how_to_repair(&self, ticket: &str) -> Step;

    /// What to say once an answer is stored, given its summary.
    fn farewell(&self, _summary: &str) -> String {
        "You are done.".into()
    }

    /// The models that may take a seat, in order of preference. None, if there is no such order.
    fn models(&self) -> &[String] {
        &[]
    }
}

/// Reviewers that Assize calls itself.
pub trait Driver {
    /// Answers assignments until every one that is still open has failed.
    fn run(&self, assignments: &mut dyn Assignments, progress: &dyn Progress) -> Result<()>;

    /// Each as `PROVIDER/NAME`.
    fn models(&self) -> Vec<&str>;

    /// Whether the user named them for this run. If not, they leave a delegated review alone.
    fn is_explicit(&self) -> bool;
}

/// Who fills the seats.
#[derive(Clone, Copy)]
pub enum Seating<'a> {
    Nobody,
    Models(&'a dyn Driver, &'a dyn Progress),
    Delegated { coordinator: &'a str },
}

impl Seating<'_> {
    /// How long to wait for the subject's journal.
    pub fn lock(self, root: &Path, subject: &str) -> Lock {
        let is_shared = matches!(self, Self::Delegated { .. }) || super::delegation::is_posted(root, subject);
        if is_shared { PATIENCE } else { SHORT_WAIT }
    }
}

/// Takes the review as far as these reviewers can, and concludes it. Gives the assignments that it posted.
pub fn hold(review: &mut dyn Review, seating: Seating) -> Result<Vec<OpenSeat>> {
    let is_posted = super::delegation::is_posted(review.root(), &review.posting("").subject);
    let mut posted = Vec::new();
    match seating {
        Seating::Delegated { coordinator } => {
            review.assign(seating)?;
            posted = super::delegation::post(review, coordinator)?;
        }
        Seating::Models(driver, progress) if driver.is_explicit() || !is_posted => {
            review.assign(seating)?;
            driver.run(review, progress)?;
        }
        Seating::Models(..) | Seating::Nobody => {}
    }
    review.conclude()?;
    Ok(posted)
}
