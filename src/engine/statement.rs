//! Signed in-toto Statements, in which records and waivers are stored.

use anyhow::{Context as _, Result};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use super::signing::{Envelope, PublicKey, Signer};
use crate::base::Digest;

const STATEMENT_TYPE: &str = "https://in-toto.io/Statement/v1";

/// What a statement is about.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "Descriptor", into = "Descriptor")]
pub struct Subject {
    pub name: String,
    /// The one that Assize goes by: of a normalised text, a diff, a site's sources or a finding.
    pub digest: Digest,
    /// Of the bytes of a file that holds it, for other verifiers.
    pub file: Option<Digest>,
}

impl Subject {
    pub fn new(name: &str, digest: &Digest) -> Self {
        Self { name: name.to_owned(), digest: digest.clone(), file: None }
    }

    /// One that Assize too knows by its bytes.
    pub fn of_file(name: &str, digest: &Digest) -> Self {
        Self { file: Some(digest.clone()), ..Self::new(name, digest) }
    }

    pub fn held_in(self, bytes: &[u8]) -> Self {
        Self { file: Some(Digest::of(bytes)), ..self }
    }
}

/// A subject as in-toto writes it.
#[derive(Serialize, Deserialize)]
struct Descriptor {
    name: String,
    digest: DigestSet,
}

#[derive(Serialize, Deserialize)]
struct DigestSet {
    #[serde(skip_serializing_if = "Option::is_none")]
    sha256: Option<Digest>,
    /// Absent where `sha256` is the one that Assize goes by, as in all earlier formats.
    #[serde(skip_serializing_if = "Option::is_none")]
    assize: Option<Digest>,
}

impl From<Subject> for Descriptor {
    fn from(Subject { name, digest, file }: Subject) -> Self {
        let assize = Some(digest).filter(|digest| Some(digest) != file.as_ref());
        Self { name, digest: DigestSet { sha256: file, assize } }
    }
}

impl TryFrom<Descriptor> for Subject {
    type Error = &'static str;

    fn try_from(Descriptor { name, digest }: Descriptor) -> Result<Self, Self::Error> {
        let own = digest.assize.or_else(|| digest.sha256.clone()).ok_or("a subject has no digest")?;
        Ok(Self { name, digest: own, file: digest.sha256 })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Statement<P> {
    #[serde(rename = "_type")]
    kind: String,
    subject: Vec<Subject>,
    predicate_type: String,
    predicate: P,
}

/// An in-toto Statement whose signature has been checked. Whether to trust the key is for policy to say.
#[derive(Debug)]
pub struct Signed<P> {
    pub subjects: Vec<Subject>,
    pub predicate: P,
    pub key: PublicKey,
}

/// The file that holds a signed statement.
pub fn seal(
    format: &str,
    subjects: Vec<Subject>,
    predicate: &impl Serialize,
    signer: &Signer,
) -> Result<String> {
    let statement = Statement {
        kind: STATEMENT_TYPE.into(),
        subject: subjects,
        predicate_type: format.into(),
        predicate,
    };
    Ok(serde_json::to_string_pretty(&signer.sign(&serde_json::to_vec(&statement)?)?)? + "\n")
}

/// A statement that is sound, but not of the format asked for: most likely a later version's.
#[derive(Debug, thiserror::Error)]
#[error("it is of the format {0}, which this version does not read; upgrade Assize")]
pub struct OtherFormat(String);

pub fn unseal<P: DeserializeOwned>(formats: &[&str], file: &[u8]) -> Result<Signed<P>> {
    let (payload, key) = envelope(file)?.verify()?;
    let head: Statement<IgnoredAny> =
        serde_json::from_slice(&payload).context("it holds no in-toto Statement")?;
    if head.kind != STATEMENT_TYPE || !formats.contains(&head.predicate_type.as_str()) {
        return Err(OtherFormat(head.predicate_type).into());
    }
    let statement: Statement<P> = serde_json::from_slice(&payload).context("its content is malformed")?;
    Ok(Signed { subjects: statement.subject, predicate: statement.predicate, key })
}

/// What a file claims to be about, unverified. Good for finding evidence, never for believing it.
pub fn subjects_named(file: &[u8]) -> Vec<Subject> {
    let payload = envelope(file).map(|envelope| envelope.unverified_payload()).unwrap_or_default();
    serde_json::from_slice::<Statement<IgnoredAny>>(&payload).map(|it| it.subject).unwrap_or_default()
}

fn envelope(file: &[u8]) -> Result<Envelope> {
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    serde_json::from_slice(file).context("it is not a whole signed statement")
}
