//! The signature beside a journal. It covers the file's whole length, so entries can be neither changed nor cut off.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, ensure};
use serde::{Deserialize, Serialize};

use super::statement::{Signed, Subject, seal, unseal};
use super::{Policy, Signer};
use crate::base::{Digest, write_atomically};

const FORMAT: &str = "urn:assize:journal-seal:v1";

#[derive(Serialize, Deserialize)]
struct Extent {
    bytes: usize,
}

pub struct Seal {
    journal: PathBuf,
    found: Option<Signed<Extent>>,
}

impl Seal {
    pub fn beside(journal: &Path, policy: &Policy) -> Result<Self> {
        let mut this = Self { journal: journal.to_owned(), found: None };
        let file = match fs::read(this.file()) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(this),
            read => read.with_context(|| format!("cannot read {}", this.file().display()))?,
        };
        let signed: Signed<Extent> = unseal(&[FORMAT], &file).with_context(|| this.broken())?;
        ensure!(
            policy.trusts_here(&signed.key),
            "{} is signed by a key that policy does not trust, {}; start the review afresh",
            journal.display(),
            signed.key
        );
        this.found = Some(signed);
        Ok(this)
    }

    pub fn was_there(&self) -> bool {
        self.found.is_some()
    }

    /// Drops what follows the signed part, which a crash or another process has not finished writing.
    pub fn verify(&self, bytes: &mut Vec<u8>) -> Result<()> {
        let Some(signed) = &self.found else { return Ok(()) };
        bytes.truncate(signed.predicate.bytes);
        ensure!(signed.subjects == subjects(bytes), self.broken());
        Ok(())
    }

    pub fn sign(&self, bytes: &[u8]) -> Result<()> {
        let signed = seal(FORMAT, subjects(bytes), &Extent { bytes: bytes.len() }, &Signer::load()?)?;
        write_atomically(&self.file(), signed.as_bytes())
    }

    fn file(&self) -> PathBuf {
        self.journal.with_extension("sig")
    }

    fn broken(&self) -> String {
        format!(
            "{} was changed after it was signed; restore it, or start the review afresh",
            self.journal.display()
        )
    }
}

fn subjects(bytes: &[u8]) -> Vec<Subject> {
    vec![Subject::of_file("journal", &Digest::of(bytes))]
}
