//! A person's signed word that some exact bytes may pass.

use anyhow::{Result, bail, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::statement::{Signed, Subject, seal, unseal};
use super::{Policy, Signer};
use crate::base::Masker;

/// Limit: A waiver's name, and its reason. A longer one is refused.
const MAX_NOTE_BYTES: usize = 4096;

/// A signed decision to let something pass.
// This is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Waiver {
    pub by: String,
    pub why: String,
    #[cfg_attr(test, schemars(with = "String"))]
    pub at: Timestamp,
    /// For a file: whether it lets the subject be deleted, and so does not let it be committed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub deletion: Option<bool>,
    /// For a finding on a site: its words, so that reviewers need not raise it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub finding: Option<String>,
}

impl Waiver {
    pub fn new(by: &str, why: &str, masker: &Masker) -> Result<Self> {
        ensure!(
            [by, why].iter().all(|note| !note.trim().is_empty() && note.len() <= MAX_NOTE_BYTES),
            "--by and --why must each say something, in at most {MAX_NOTE_BYTES} bytes"
        );
        let at = Timestamp::from_second(Timestamp::now().as_second())?;
        Ok(Self {
            by: masker.mask(by.trim()),
            why: masker.mask(why.trim()),
            at,
            deletion: None,
            finding: None,
        })
    }
}

/// The waivers of one kind of subject.
pub struct Waivers {
    /// Names the format and its version.
    pub format: &'static str,
    /// The versions before, which are read in the same way.
    pub earlier_formats: &'static [&'static str],
    /// What to do where policy allows none.
    pub alternative: &'static str,
}

impl Waivers {
    /// `policy` is the committed one, so that nobody grants themselves the right.
    pub fn sign(&self, waiver: &Waiver, subjects: Vec<Subject>, policy: &Policy) -> Result<String> {
        let signer = Signer::load()?;
        if let Some(objection) = policy.objection_to_waiver(&signer.public_key()?) {
            bail!("{objection}; {}", self.alternative);
        }
        seal(self.format, subjects, waiver, &signer)
    }

    /// Checks the signature. Whether its key may waive is for policy to say.
    pub fn open(&self, file: &[u8]) -> Result<Signed<Waiver>> {
        unseal(&[&[self.format], self.earlier_formats].concat(), file)
    }
}
