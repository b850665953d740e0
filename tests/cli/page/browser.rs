//! Finding the browser, reaching one by address, and leaving nothing behind.
#![cfg(target_os = "linux")]

use std::os::unix::fs::PermissionsExt as _;
use std::os::unix::process::CommandExt as _;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use tempfile::TempDir;

use super::site::Site;
use super::support::{DESKTOP, create, markers, tiles, whole};
use super::tls::Front;
use crate::support::{Project, Run};

fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let held = (0..1200).any(|_| holds() || (std::thread::sleep(Duration::from_millis(50)), false).1);
    assert!(held, "never came true: {what}");
}

/// Each with its command line.
fn processes_naming(folder: &Path) -> Vec<(Pid, String)> {
    let described = |entry: std::fs::DirEntry| {
        let command =
            String::from_utf8_lossy(&std::fs::read(entry.path().join("cmdline")).ok()?).into_owned();
        Some((Pid::from_raw(entry.file_name().to_str()?.parse().ok()?)?, command))
    };
    let all = Path::new("/proc").read_dir().unwrap().flatten().filter_map(described);
    all.filter(|(_, command)| command.contains(folder.to_str().unwrap())).collect()
}

fn is_named_by_a_process(folder: &Path) -> bool {
    !processes_naming(folder).is_empty()
}

#[test]
fn a_crashed_tab_ends_its_context_and_is_named_as_the_cause() {
    // The tab dies while its markup is awaited, and while it comes to rest.
    for body in ["<script src=/hang></script>", "Hello<script>fetch('/hang')</script>"] {
        let (project, site, temporary) = (Project::without_git(), Site::start(), TempDir::new().unwrap());
        project.write("assize.toml", "page.patience_ms = 60000");
        let target = site.page("page", body);
        let mut command = project.assize_command(&["review-pack", "create", &target, "--context", "mobile"]);
        let child = command.env("TMPDIR", temporary.path()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = child.args(["--timeout", "3600000"]).spawn().unwrap();
        eventually("the page is loading", || !site.requests("/hang").is_empty());
        for (process, command) in processes_naming(temporary.path()) {
            if command.contains("--type=renderer") {
                let _ = kill_process(process, Signal::KILL);
            }
        }
        eventually("the run ends", || child.try_wait().unwrap().is_some());
        let run = Run::from(child.wait_with_output().unwrap());
        assert!(run.code == 1 && run.stderr.contains("tab crashed"), "{run:#?}");
    }
}

#[test]
fn nothing_is_left_behind_however_the_run_ends() {
    for signal in [None, Some(Signal::INT), Some(Signal::TERM), Some(Signal::KILL)] {
        let (project, site, temporary) = (Project::without_git(), Site::start(), TempDir::new().unwrap());
        let target = if signal.is_some() { site.url("hang") } else { site.page("page", "Hello") };
        let mut command = project.assize_command(&[
            "review-pack",
            "create",
            &target,
            "--out",
            "pack",
            "--context",
            "mobile",
        ]);
        let child = command
            .env("TMPDIR", temporary.path())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        if let Some(signal) = signal {
            eventually("the page is asked for", || !site.requests("/hang").is_empty());
            assert!(is_named_by_a_process(temporary.path()));
            kill_process(Pid::from_child(&child), signal).unwrap();
        }
        let run = Run::from(child.wait_with_output().unwrap());
        let is_empty = || temporary.path().read_dir().unwrap().count() == 0;
        match signal {
            None => assert!(run.code == 0 && is_empty(), "{run:#?}"),
            Some(Signal::KILL) => eventually("the profile is gone", is_empty),
            Some(_) => {
                assert!(run.code == 1 && run.stderr.contains("interrupted") && is_empty(), "{run:#?}");
                assert!(!project.path("pack").exists());
            }
        }
        eventually("the browser is gone", || !is_named_by_a_process(temporary.path()));
    }
}

#[test]
fn a_missing_or_broken_browser_is_explained() {
    let project = Project::without_git();
    project.write("page.html", "<p>Hello");
    let run = Run::from(
        project.assize_command(&["review-pack", "create", "page.html"]).env("PATH", "").output().unwrap(),
    );
    assert!(run.code == 1 && run.stderr.contains("apt-get install chromium"), "{run:#?}");

    project.write("broken", "#!/bin/sh\necho \"$@\" > flags\necho 'libnss3.so is missing' >&2\n");
    std::fs::set_permissions(project.path("broken"), std::fs::Permissions::from_mode(0o755)).unwrap();
    project.write("assize.toml", "page.browser = './broken'");
    let run = create(&project, "page.html", &DESKTOP);
    assert!(run.code == 1 && run.stderr.contains("libnss3.so is missing"), "{run:#?}");
    assert_eq!(project.read("flags").contains("--no-sandbox"), rustix::process::geteuid().is_root());
    assert!(!project.read("flags").contains("certificate"));

    project.write(
        "broken",
        "#!/bin/sh\necho 'ERROR: No usable sandbox! Try --no-sandbox' >&2\necho Exiting >&2\n",
    );
    let run = create(&project, "page.html", &DESKTOP);
    assert!(run.code == 1 && run.stderr.contains("install chromium-sandbox"), "{run:#?}");
}

#[test]
fn a_certificate_that_nobody_signed_is_refused() {
    let (project, site) = (Project::without_git(), Site::start());
    let plain = reqwest::Url::parse(&site.page("page", "Hello")).unwrap();
    let front = Front::before(plain.port().unwrap());
    let run = create(&project, &format!("https://127.0.0.1:{}/page", front.port), &DESKTOP);
    assert!(run.code == 1 && run.stderr.contains("does not trust the site's certificate"), "{run:#?}");
    assert!(site.requests("/").is_empty() && !project.path("pack").exists());
}

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = kill_process_group(Pid::from_child(&self.0), Signal::KILL);
        let _ = self.0.wait();
    }
}

#[test]
fn a_running_browser_is_reached_by_address_and_left_running() {
    let (project, site, profile) = (Project::without_git(), Site::start(), TempDir::new().unwrap());
    let start = |program: &str| {
        Command::new(program)
            .args([
                "--headless",
                "--no-sandbox",
                "--disable-background-networking",
                "--remote-debugging-port=0",
            ])
            .args([format!("--user-data-dir={}", profile.path().display()).as_str(), "about:blank"])
            .envs([("HOME", profile.path()), ("TMPDIR", profile.path())])
            .stderr(Stdio::null())
            .process_group(0)
            .spawn()
            .ok()
    };
    let _browser =
        Running(["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(start).unwrap());
    let active = || std::fs::read_to_string(profile.path().join("DevToolsActivePort")).unwrap_or_default();
    eventually("the browser listens", || active().contains('\n'));
    let active = active();
    let (port, path) = active.split_once('\n').unwrap();
    let page = site.page("page", "<script>put(rows(0, 3, 700))</script>");
    for address in [format!("http://127.0.0.1:{port}"), format!("ws://127.0.0.1:{port}{path}")] {
        project.write("assize.toml", format!("page.browser = '{address}'"));
        assert_eq!(markers(&project, tiles(&whole(&project, &page, &DESKTOP)["contexts"][0])), [0, 1, 2]);
    }

    let front = Front::before(port.parse().unwrap());
    project.write("assize.toml", format!("page.browser = 'wss://127.0.0.1:{}{path}'", front.port));
    let run = create(&project, &page, &DESKTOP);
    assert!(run.code == 1 && run.stderr.contains("certificate") && !run.stderr.contains(path), "{run:#?}");
    let mut command = project.assize_command(&["review-pack", "create", &page, "--context", "desktop"]);
    let run = Run::from(command.env("SSL_CERT_FILE", front.certificate()).output().unwrap());
    assert_eq!(run.code, 0, "{run:#?}");
}
