//! Ed25519 keys in OpenSSH's formats, and DSSE envelopes signed with them.

use std::io::Write as _;
use std::path::{Path, PathBuf};
use std::{env, fmt, fs};

use anyhow::{Context as _, Result, anyhow, bail};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use ring::rand::{SecureRandom as _, SystemRandom};
use ring::signature::{ED25519, Ed25519KeyPair, KeyPair as _, UnparsedPublicKey};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use ssh_key::private::{Ed25519Keypair, Ed25519PrivateKey};
use ssh_key::public::Ed25519PublicKey;
use ssh_key::{LineEnding, PrivateKey};

const PAYLOAD_TYPE: &str = "application/vnd.in-toto+json";
pub const KEY_VARIABLE: &str = "ASSIZE_SIGNING_KEY";

/// Written as OpenSSH writes it: `ssh-ed25519 AAAA…`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct PublicKey(Ed25519PublicKey);

impl TryFrom<String> for PublicKey {
    type Error = &'static str;

    fn try_from(line: String) -> Result<Self, Self::Error> {
        let key = ssh_key::PublicKey::from_openssh(line.trim()).ok();
        let key = key.and_then(|key| key.key_data().ed25519().copied());
        key.map(Self).ok_or("expected an Ed25519 public key, written as \"ssh-ed25519 AAAA…\"")
    }
}

impl From<PublicKey> for String {
    fn from(key: PublicKey) -> Self {
        key.to_string()
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&ssh_key::PublicKey::from(self.0).to_openssh().unwrap_or_default())
    }
}

#[derive(Debug)]
pub struct Signer(Ed25519KeyPair);

impl Signer {
    /// The key that the environment supplies, or else the user's own, which is made on first use.
    pub fn load() -> Result<Self> {
        if let Some(key) = env::var(KEY_VARIABLE).ok().filter(|key| !key.trim().is_empty()) {
            return Self::parse(&key).with_context(|| format!("cannot use {KEY_VARIABLE}"));
        }
        let path = key_path().with_context(|| format!("there is no home folder; set {KEY_VARIABLE}"))?;
        if !path.exists() {
            create_key(&path).with_context(|| {
                format!("cannot create the signing key {}; fix that or set {KEY_VARIABLE}", path.display())
            })?;
        }
        let key = fs::read_to_string(&path).map_err(anyhow::Error::from).and_then(|key| Self::parse(&key));
        key.with_context(|| format!("cannot use the signing key {}", path.display()))
    }

    fn parse(key: &str) -> Result<Self> {
        let key = PrivateKey::from_openssh(key.trim().replace('\r', "") + "\n").ok();
        let Some(pair) = key.as_ref().and_then(|key| key.key_data().ed25519()) else {
            bail!("it must be an Ed25519 private key with no passphrase, as `ssh-keygen -t ed25519` makes");
        };
        Self::from_seed(&pair.private.to_bytes())
    }

    pub fn from_seed(seed: &[u8; 32]) -> Result<Self> {
        Ed25519KeyPair::from_seed_unchecked(seed).map(Self).map_err(|error| anyhow!("bad key: {error}"))
    }

    pub fn public_key(&self) -> Result<PublicKey> {
        Ok(PublicKey(self.0.public_key().as_ref().try_into()?))
    }

    /// A number that only this key's holder can work out, and that is the same each time.
    pub fn secret_for(&self, purpose: &str) -> u64 {
        // No envelope starts so, and the signature itself is never shown.
        let signature = self.0.sign(format!("assize secret {purpose}").as_bytes());
        u64::from_str_radix(crate::base::Digest::of(signature).short(), 16).unwrap_or_default()
    }

    pub(super) fn sign(&self, payload: &[u8]) -> Result<Envelope> {
        let sig = BASE64.encode(self.0.sign(&pre_authentication_encoding(payload)));
        Ok(Envelope {
            payload_type: PAYLOAD_TYPE.into(),
            payload: BASE64.encode(payload),
            signatures: vec![Signature { keyid: self.public_key()?, sig }],
        })
    }
}

pub fn key_path() -> Option<PathBuf> {
    Some(crate::base::files::user_folder()?.join("signing-key"))
}

fn create_key(path: &Path) -> Result<()> {
    let mut seed = [0; 32];
    SystemRandom::new().fill(&mut seed).map_err(|_| anyhow!("the system gives no random numbers"))?;
    let public = Signer::from_seed(&seed)?.public_key()?.0;
    let key = PrivateKey::from(Ed25519Keypair { public, private: Ed25519PrivateKey::from_bytes(&seed) });
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    // A temporary file is readable by its owner alone.
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(key.to_openssh(LineEnding::LF)?.as_bytes())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(path) {
        // Another process got there first, and its key is as good.
        Err(refused) if !path.exists() => Err(refused.error.into()),
        _ => Ok(()),
    }
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Envelope {
    payload_type: String,
    payload: String,
    signatures: Vec<Signature>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Signature {
    /// The public key itself, so that a record can be checked where no key is listed.
    keyid: PublicKey,
    sig: String,
}

impl Envelope {
    pub(super) fn unverified_payload(&self) -> Vec<u8> {
        BASE64.decode(&self.payload).unwrap_or_default()
    }

    /// The payload, and the key that signed it.
    pub(super) fn verify(&self) -> Result<(Vec<u8>, PublicKey)> {
        let [signature] = self.signatures.as_slice() else { bail!("it must have exactly one signature") };
        let payload = self.unverified_payload();
        let sig = BASE64.decode(&signature.sig).unwrap_or_default();
        let key = UnparsedPublicKey::new(&ED25519, signature.keyid.0.as_ref());
        if self.payload_type != PAYLOAD_TYPE
            || key.verify(&pre_authentication_encoding(&payload), &sig).is_err()
        {
            bail!("it was changed after it was signed");
        }
        Ok((payload, signature.keyid.clone()))
    }
}

fn pre_authentication_encoding(payload: &[u8]) -> Vec<u8> {
    [format!("DSSEv1 {} {PAYLOAD_TYPE} {} ", PAYLOAD_TYPE.len(), payload.len()).as_bytes(), payload].concat()
}
