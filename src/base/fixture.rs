//! What the unit tests share.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use super::repo::Repo;

/// A temporary git repository.
pub struct Fixture(tempfile::TempDir);

/// Joined at run time, so that no scanner takes it for a leak.
pub fn password() -> String {
    ["fake", "Lantern", "9082"].join("-")
}

/// A committed file equals what the code makes of it. Under `UPDATE_DOCS` it is written first.
#[track_caller]
pub fn assert_current(file: &str, generated: &str) {
    let path = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join(file);
    if std::env::var_os("UPDATE_DOCS").is_some() {
        fs::write(&path, generated).unwrap();
    }
    let written = fs::read_to_string(path).unwrap_or_default().replace('\r', "");
    assert!(written == generated, "{file} is out of date; run `UPDATE_DOCS=1 cargo test is_current`");
}

impl Fixture {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fixture.git(&["init", "--quiet"]);
        for (path, content) in files {
            fixture.write(path, content);
        }
        fixture
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub fn git(&self, args: &[&str]) {
        let output = Command::new("git")
            .env_clear()
            .envs(std::env::var_os("PATH").map(|path| ("PATH", path)))
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(args)
            .current_dir(self.0.path())
            .output()
            .unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }

    pub fn commit(&self, subject: &str) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--date", "2026-03-04T10:00:00Z", "-m", subject]);
    }

    pub fn repo(&self) -> Repo {
        Repo::around(self.0.path()).unwrap()
    }
}
