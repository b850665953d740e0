//! The append-only list of what happened in a review, one JSON entry a line.

use std::fs::{self, File, TryLockError};
use std::io::{Read as _, Seek as _, SeekFrom, Write as _};
use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Policy;
use super::seal::Seal;
use crate::base::write_atomically;

const HEADER: &str = r#"{"schema":"assize-journal/v1"}"#;
/// Six reviewers may submit at once, and each holds the review for a moment.
pub const PATIENCE: Lock = Lock::Wait(Duration::from_secs(60));
const LOCK_POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry<E> {
    pub at: Timestamp,
    pub event: E,
}

/// An event that the protocol does not allow where it stands.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Breach(pub String);

/// All that follows from a journal's events. It is computed without I/O.
pub trait Replay: Default + Clone {
    type Event: Clone + PartialEq + Serialize + DeserializeOwned;

    fn apply(&mut self, event: &Self::Event) -> Result<(), Breach>;

    fn replay(entries: &[Entry<Self::Event>]) -> Result<Self, Breach> {
        let mut state = Self::default();
        for (entry, number) in entries.iter().zip(1..) {
            state.apply(&entry.event).map_err(|breach| Breach(format!("entry {number}: {breach}")))?;
        }
        Ok(state)
    }
}

/// Only the process that holds a journal's lock writes it. Without the lock, changes stay in memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Lock {
    Wait(Duration),
    IfFree,
    None,
}

/// A journal, which dereferences to the state that it replays to.
pub struct Journal<S: Replay> {
    path: PathBuf,
    entries: Vec<Entry<S::Event>>,
    state: S,
    has_grown: bool,
    /// The file up to the end of its last whole line. What follows was torn by a crash.
    bytes: Vec<u8>,
    /// Signs the file after each entry.
    seal: Option<Seal>,
    /// The system releases it however the process ends.
    lock: Option<File>,
}

impl<S: Replay> Deref for Journal<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.state
    }
}

impl<S: Replay> Journal<S> {
    /// Opens or starts the journal.
    pub fn open(path: &Path, wanted: Lock) -> Result<Self> {
        Self::open_under(None, path, wanted)
    }

    /// The same for one that is signed as it grows, because no record is made of it.
    pub fn open_signed(path: &Path, wanted: Lock, policy: &Policy) -> Result<Self> {
        Self::open_under(Some(policy), path, wanted)
    }

    fn open_under(policy: Option<&Policy>, path: &Path, wanted: Lock) -> Result<Self> {
        let lock_file = path.with_extension("lock");
        let lock = match wanted {
            Lock::Wait(patience) => Some(lock(&lock_file, patience)?.context(
                "another assize process is working on this review; run the command again when it ends",
            )?),
            Lock::IfFree => lock(&lock_file, Duration::ZERO)?,
            Lock::None => None,
        };
        // Read first, since it is written last.
        let seal = policy.map(|policy| Seal::beside(path, policy)).transpose()?;
        let mut bytes = Vec::new();
        match File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("cannot read {}", path.display()));
            }
            _ => {}
        }
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
        seal.iter().try_for_each(|seal| seal.verify(&mut bytes))?;
        let replayed = parse(&bytes).and_then(|entries| Ok((S::replay(&entries)?, entries)));
        let (state, entries) = replayed.with_context(|| {
            format!("{} is damaged; move it away to go on from the committed record", path.display())
        })?;
        Ok(Self { path: path.to_owned(), entries, state, has_grown: false, bytes, seal, lock })
    }

    pub fn has_grown(&self) -> bool {
        self.has_grown
    }

    /// Whether it had a signature when it was opened.
    pub fn was_signed(&self) -> bool {
        self.seal.as_ref().is_some_and(Seal::was_there)
    }

    pub fn is_locked(&self) -> bool {
        self.lock.is_some()
    }

    pub fn entries(&self) -> &[Entry<S::Event>] {
        &self.entries
    }

    /// Adds an event. It is on disk when this returns, unless the protocol refuses it.
    pub fn append(&mut self, event: S::Event) -> Result<()> {
        let mut state = self.state.clone();
        state.apply(&event)?;
        let entry = Entry { at: Timestamp::from_second(Timestamp::now().as_second())?, event };
        if self.lock.is_some() {
            let header = if self.bytes.is_empty() { format!("{HEADER}\n") } else { String::new() };
            let line = format!("{header}{}\n", serde_json::to_string(&entry)?);
            if !self.has_grown && !self.was_signed() {
                // A crash must not leave a new entry in a journal without a signature.
                self.seal.iter().try_for_each(|seal| seal.sign(&self.bytes))?;
            }
            self.write_at_end(line.as_bytes())
                .with_context(|| format!("cannot write {}; check the free space", self.path.display()))?;
            self.bytes.extend(line.bytes());
            self.seal.iter().try_for_each(|seal| seal.sign(&self.bytes))?;
        }
        self.entries.push(entry);
        (self.state, self.has_grown) = (state, true);
        Ok(())
    }

    fn write_at_end(&self, line: &[u8]) -> std::io::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        file.set_len(self.bytes.len() as u64)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(line)?;
        file.sync_data()
    }

    /// Takes over the entries of a record. If they do not go on from the present ones, those are set aside.
    pub fn replace(&mut self, recorded: Vec<Entry<S::Event>>) -> Result<()> {
        let state = S::replay(&recorded)?;
        if self.lock.is_some() {
            if !recorded.starts_with(&self.entries) {
                let aside = self.path.with_extension(format!("{}.jsonl", Timestamp::now().as_nanosecond()));
                fs::copy(&self.path, &aside).with_context(|| format!("cannot write {}", aside.display()))?;
            }
            let mut lines = format!("{HEADER}\n");
            for entry in &recorded {
                lines += &(serde_json::to_string(entry)? + "\n");
            }
            write_atomically(&self.path, lines.as_bytes())?;
            self.bytes = lines.into_bytes();
        }
        (self.entries, self.state) = (recorded, state);
        Ok(())
    }
}

fn parse<E: DeserializeOwned>(bytes: &[u8]) -> Result<Vec<Entry<E>>> {
    let mut lines = std::str::from_utf8(bytes)?.lines();
    if lines.next().is_some_and(|header| header != HEADER) {
        bail!("it is not a journal that this version reads");
    }
    lines
        .zip(2..)
        .map(|(line, number)| serde_json::from_str(line).with_context(|| format!("line {number}")))
        .collect()
}

/// `None` if another process keeps it for longer than `patience`.
fn lock(path: &Path, patience: Duration) -> Result<Option<File>> {
    let cannot = || format!("cannot lock {}; check the folder's permissions", path.display());
    fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).with_context(cannot)?;
    let file = File::options().write(true).create(true).truncate(false).open(path).with_context(cannot)?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(Some(file)),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
            Err(TryLockError::WouldBlock) if started.elapsed() < patience => std::thread::sleep(LOCK_POLL),
            Err(TryLockError::WouldBlock) => return Ok(None),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    impl Replay for Vec<String> {
        type Event = String;

        fn apply(&mut self, word: &String) -> Result<(), Breach> {
            self.push(word.clone());
            if word.is_empty() { Err(Breach("it says nothing".into())) } else { Ok(()) }
        }
    }

    fn events(path: &Path) -> Vec<String> {
        Journal::<Vec<String>>::open(path, Lock::None).unwrap().to_vec()
    }

    fn journal_of(path: &Path, words: &[&str]) -> Journal<Vec<String>> {
        let mut journal: Journal<Vec<String>> = Journal::open(path, PATIENCE).unwrap();
        words.iter().for_each(|word| journal.append((*word).to_owned()).unwrap());
        journal
    }

    #[test]
    fn a_journal_cut_at_any_byte_keeps_its_whole_entries_and_takes_more() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        drop(journal_of(&path, &["één", "twee"]));
        let whole = fs::read(&path).unwrap();
        for cut in 0..=whole.len() {
            fs::write(&path, &whole[..cut]).unwrap();
            drop(journal_of(&path, &["drie"]));
            let kept = whole[..cut].iter().filter(|&&byte| byte == b'\n').count().saturating_sub(1);
            let expected = [&["één", "twee"][..kept], &["drie"]].concat();
            assert_eq!(events(&path), expected);
        }
    }

    #[test]
    fn a_second_writer_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let _first = journal_of(&path, &[]);
        let open = |lock| Journal::<Vec<String>>::open(&path, lock);
        assert!(
            open(Lock::Wait(Duration::ZERO)).err().unwrap().to_string().contains("another assize process")
        );
        open(Lock::IfFree).unwrap().append("unwritten".into()).unwrap();
        assert!(events(&path).is_empty());
    }

    #[test]
    fn an_event_that_the_protocol_refuses_changes_nothing() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let mut journal = journal_of(&path, &["one"]);
        assert!(journal.append(String::new()).is_err());
        assert_eq!([journal.to_vec(), events(&path)], [["one"], ["one"]]);
    }

    #[test]
    fn entries_that_a_record_replaces_are_kept_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let mut journal = journal_of(&path, &["one", "two"]);
        let other = journal_of(&folder.path().join("b.jsonl"), &["uno"]);
        journal.replace(other.entries().to_vec()).unwrap();
        journal.append("dos".into()).unwrap();
        assert_eq!(events(&path), ["uno", "dos"]);
        let kept_aside = fs::read_dir(folder.path())
            .unwrap()
            .flatten()
            .any(|file| fs::read_to_string(file.path()).unwrap().contains("two"));
        assert!(kept_aside);
    }
}
