//! The append-only list of what happened in a review, one JSON entry a line.

use std::fs::{self, File, TryLockError};
use std::io::{Read as _, Seek as _, SeekFrom, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::files::write_atomically;

const HEADER: &str = r#"{"schema":"assize-journal/v1"}"#;
const LOCK_POLL: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Entry<E> {
    pub at: Timestamp,
    pub event: E,
}

/// A journal that this process alone may write, for as long as the value lives.
#[derive(Debug)]
pub struct Journal<E> {
    path: PathBuf,
    entries: Vec<Entry<E>>,
    /// Where the last whole line ends. What follows was torn by a crash.
    length: u64,
    /// The system releases it however the process ends. `None` for a copy in memory.
    lock: Option<File>,
}

impl<E: Serialize + DeserializeOwned + PartialEq> Journal<E> {
    /// Opens or starts the journal, waiting up to `patience` for another process to let go of it.
    pub fn open(path: &Path, patience: Duration) -> Result<Self> {
        let lock = lock(&path.with_extension("lock"), patience)?;
        Ok(Self { lock: Some(lock), ..Self::copy_of(path)? })
    }

    /// The journal as it is now. Changes to the copy stay in memory.
    pub fn copy_of(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        match File::open(path).and_then(|mut file| file.read_to_end(&mut bytes)) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                return Err(error).with_context(|| format!("cannot read {}", path.display()));
            }
            _ => {}
        }
        bytes.truncate(bytes.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1));
        let entries = parse(&bytes).with_context(|| {
            format!("{} is damaged; move it away to go on from the committed record", path.display())
        })?;
        Ok(Self { path: path.to_owned(), entries, length: bytes.len() as u64, lock: None })
    }

    pub fn entries(&self) -> &[Entry<E>] {
        &self.entries
    }

    /// Adds an event. It is on disk when this returns.
    pub fn append(&mut self, event: E) -> Result<()> {
        let entry = Entry { at: Timestamp::from_second(Timestamp::now().as_second())?, event };
        if self.lock.is_some() {
            let header = if self.length == 0 { format!("{HEADER}\n") } else { String::new() };
            let line = format!("{header}{}\n", serde_json::to_string(&entry)?);
            self.write_at_end(line.as_bytes())
                .with_context(|| format!("cannot write {}; check the free space", self.path.display()))?;
            self.length += line.len() as u64;
        }
        self.entries.push(entry);
        Ok(())
    }

    fn write_at_end(&self, line: &[u8]) -> std::io::Result<()> {
        let mut file = File::options().write(true).create(true).truncate(false).open(&self.path)?;
        file.set_len(self.length)?;
        file.seek(SeekFrom::End(0))?;
        file.write_all(line)?;
        file.sync_data()
    }

    /// Takes over the entries of a record. If they do not go on from the present ones, those are set aside.
    pub fn replace(&mut self, recorded: Vec<Entry<E>>) -> Result<()> {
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
            self.length = lines.len() as u64;
        }
        self.entries = recorded;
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

fn lock(path: &Path, patience: Duration) -> Result<File> {
    let cannot = || format!("cannot lock {}; check the folder's permissions", path.display());
    fs::create_dir_all(path.parent().unwrap_or(Path::new("."))).with_context(cannot)?;
    let file = File::options().write(true).create(true).truncate(false).open(path).with_context(cannot)?;
    let started = Instant::now();
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(error).with_context(cannot),
            Err(TryLockError::WouldBlock) if started.elapsed() < patience => std::thread::sleep(LOCK_POLL),
            Err(TryLockError::WouldBlock) => {
                bail!("another assize process is working on this review; run the command again when it ends")
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATIENCE: Duration = Duration::from_secs(2);

    fn events(journal: &Journal<String>) -> Vec<&str> {
        journal.entries().iter().map(|entry| entry.event.as_str()).collect()
    }

    fn journal_of(path: &Path, words: &[&str]) -> Journal<String> {
        let mut journal = Journal::open(path, PATIENCE).unwrap();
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
            assert_eq!(events(&Journal::copy_of(&path).unwrap()), expected);
        }
    }

    #[test]
    fn a_second_writer_is_refused() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let _first = journal_of(&path, &[]);
        let error = Journal::<String>::open(&path, Duration::ZERO).unwrap_err();
        assert!(error.to_string().contains("another assize process"));
    }

    #[test]
    fn entries_that_a_record_replaces_are_kept_aside() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.jsonl");
        let mut journal = journal_of(&path, &["one", "two"]);
        let other = journal_of(&folder.path().join("b.jsonl"), &["uno"]);
        journal.replace(other.entries().to_vec()).unwrap();
        journal.append("dos".into()).unwrap();
        assert_eq!(events(&Journal::copy_of(&path).unwrap()), ["uno", "dos"]);
        let kept_aside = fs::read_dir(folder.path())
            .unwrap()
            .flatten()
            .any(|file| fs::read_to_string(file.path()).unwrap().contains("two"));
        assert!(kept_aside);
    }
}
