//! An ADR's record: the whole journal of its debates, signed.

use serde::{Deserialize, Serialize};

use crate::debate::{Breach, Debate, Event};
use crate::evidence::{Entry, Predicate, Subject};

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub journal: Vec<Entry<Event>>,
}

impl Predicate for Record {
    const TYPE: &'static str = "urn:assize:adr-review:v1";
}

impl Record {
    pub fn replay(&self) -> Result<Debate, Breach> {
        Debate::replay(self.journal.iter().map(|entry| &entry.event))
    }

    /// The texts that a record of this debate is about.
    pub fn subjects(debate: &Debate) -> Vec<Subject> {
        let texts = std::iter::once(&debate.digest).chain(&debate.accepted);
        texts.map(|digest| Subject::new(&debate.path, digest)).collect()
    }
}
