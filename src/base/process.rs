//! Finding a program, and running it so that nothing of it is left.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};

pub use platform::is_executable;

/// A path counts from `root`. A bare name is never looked for there, whatever `search_path` says.
pub fn locate(program: &str, root: &Path, search_path: &OsStr) -> Option<PathBuf> {
    let folders = if program.contains(std::path::is_separator) {
        vec![root.to_owned()]
    } else {
        std::env::split_paths(search_path).filter(|folder| folder.is_absolute()).collect()
    };
    let endings: &[&str] = if cfg!(windows) { &[".exe", ".cmd", ".bat", ""] } else { &[""] };
    let within =
        |folder: PathBuf| endings.iter().map(move |ending| folder.join(format!("{program}{ending}")));
    folders.into_iter().flat_map(within).find(|path| is_executable(path))
}

/// A process and everything that it has started. Dropping it ends them.
pub struct Family(pub Child);

impl Family {
    pub fn start(command: &mut Command) -> std::io::Result<Self> {
        platform::set_apart(command);
        command.spawn().map(Self)
    }
}

impl Drop for Family {
    fn drop(&mut self) {
        let is_running = matches!(self.0.try_wait(), Ok(None));
        platform::end_all(&self.0, is_running);
        let _ = (self.0.kill(), self.0.wait());
    }
}

#[cfg(unix)]
mod platform {
    use std::os::unix::fs::PermissionsExt as _;
    use std::os::unix::process::CommandExt as _;

    use rustix::process::{Pid, Signal, kill_process, kill_process_group};

    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
    }

    pub fn set_apart(command: &mut Command) {
        command.process_group(0);
    }

    pub fn end_all(child: &Child, is_running: bool) {
        let leader = Pid::from_child(child);
        // Agents run their shell commands in groups of their own, which only descent leads to.
        let descendants = if is_running { descendants(leader) } else { Vec::new() };
        let _ = kill_process_group(leader, Signal::KILL);
        for process in descendants {
            let _ = kill_process(process, Signal::KILL);
        }
    }

    fn descendants(ancestor: Pid) -> Vec<Pid> {
        let listed = Command::new("/bin/ps").args(["-A", "-o", "pid=", "-o", "ppid="]).output();
        let listed =
            listed.map(|listed| String::from_utf8_lossy(&listed.stdout).into_owned()).unwrap_or_default();
        let with_parent = |line: &str| {
            let mut ids = line.split_whitespace().map(|id| Pid::from_raw(id.parse().ok()?));
            ids.next()?.zip(ids.next()?)
        };
        let mut others: Vec<_> = listed.lines().filter_map(with_parent).collect();
        let (mut found, mut parents) = (Vec::new(), vec![ancestor]);
        while let Some(parent) = parents.pop() {
            for (child, _) in others.extract_if(.., |(_, its_parent)| *its_parent == parent) {
                found.push(child);
                parents.push(child);
            }
        }
        found
    }
}

#[cfg(not(unix))]
mod platform {
    use super::*;

    pub fn is_executable(path: &Path) -> bool {
        path.is_file()
    }

    pub fn set_apart(_: &mut Command) {}

    pub fn end_all(child: &Child, is_running: bool) {
        if is_running {
            let _ = Command::new("taskkill").args(["/T", "/F", "/PID", &child.id().to_string()]).output();
        }
    }
}
