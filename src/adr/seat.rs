//! The seats of a debate, under which the rules also file what they find.

use std::collections::BTreeSet;
use std::fmt;
use std::str::FromStr;
use std::sync::{Mutex, PoisonError};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// The one who edits the ADR. It holds no seat.
pub const REVISER: &str = "reviser";
const MAX_NAME_BYTES: usize = 32;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(test, derive(schemars::JsonSchema), schemars(with = "String"))]
pub enum Seat {
    Architect,
    Critic,
    IndependentThinker,
    Security,
    Analyst,
    HighLevelAdvisor,
    /// One that the team has added.
    Own(&'static str),
    /// The one reviewer of a quick review or of an editorial amendment. It has no vote.
    Generalist,
}

impl Seat {
    pub const SIX: [Self; 6] = [
        Self::Architect,
        Self::Critic,
        Self::IndependentThinker,
        Self::Security,
        Self::Analyst,
        Self::HighLevelAdvisor,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Architect => "architect",
            Self::Critic => "critic",
            Self::IndependentThinker => "independent-thinker",
            Self::Security => "security",
            Self::Analyst => "analyst",
            Self::HighLevelAdvisor => "high-level-advisor",
            Self::Own(name) => name,
            Self::Generalist => "generalist",
        }
    }

    /// The six, and then those of `more` that are not among them.
    pub fn six_and(more: impl IntoIterator<Item = Self>) -> Vec<Self> {
        Vec::from_iter(BTreeSet::from_iter(Self::SIX.into_iter().chain(more)))
    }
}

/// Reads the name of a seat that votes.
impl FromStr for Seat {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        // Each name is kept once and for good, so that a seat can be copied.
        static OWN: Mutex<BTreeSet<&'static str>> = Mutex::new(BTreeSet::new());
        if let Some(seat) = Self::SIX.into_iter().find(|seat| seat.name() == name) {
            return Ok(seat);
        }
        let is_word = |word: &str| !word.is_empty() && word.bytes().all(|it| it.is_ascii_lowercase());
        if !name.split('-').all(is_word) || name.len() > MAX_NAME_BYTES {
            return Err(format!(
                "name a seat in lower case with hyphens, in at most {MAX_NAME_BYTES} letters"
            ));
        }
        if [REVISER, Self::Generalist.name()].contains(&name) {
            return Err(format!("the {name} has no vote; name another seat"));
        }
        let mut own = OWN.lock().unwrap_or_else(PoisonError::into_inner);
        let name = own.get(name).copied().unwrap_or_else(|| String::leak(name.to_owned()));
        own.insert(name);
        Ok(Self::Own(name))
    }
}

impl fmt::Display for Seat {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl Serialize for Seat {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

impl<'de> Deserialize<'de> for Seat {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}
