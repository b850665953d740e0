//! An ADR's record: the whole journal of its debates, signed.

use std::fs;
use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context as _, Result};
use serde::{Deserialize, Serialize};

use crate::debate::{Debate, Event};
use crate::evidence::{Entry, Predicate, Signed, Signer, Subject, seal, unseal};

#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub journal: Vec<Entry<Event>>,
}

impl Predicate for Record {
    const TYPE: &'static str = "urn:assize:adr-review:v1";
}

pub fn sealed(debate: &Debate, journal: &[Entry<Event>], signer: &Signer) -> Result<String> {
    let texts = std::iter::once(&debate.digest).chain(&debate.accepted);
    let subjects = texts.map(|digest| Subject::new(&debate.path, digest)).collect();
    seal(subjects, &Record { journal: journal.to_vec() }, signer)
}

/// `None` if there is no such file.
pub fn read(file: &Path) -> Result<Option<Signed<Record>>> {
    match fs::read(file) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        read => unseal(&read.context("it cannot be read")?).map(Some),
    }
}

/// The path of the ADR that a sound record is about.
pub fn owner(file: &Path) -> Option<String> {
    read(file).ok()??.subjects.into_iter().next().map(|subject| subject.name)
}
