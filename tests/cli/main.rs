//! The built program, run as a user runs it.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod change;
mod check;
mod eval;
mod forge;
mod gate;
mod hook;
mod init;
mod list;
mod mcp;
mod page;
mod printing;
#[cfg(unix)]
mod programs;
mod providers;
mod report;
mod review;
mod samples;
mod site;
mod snapshots;
mod support;
mod tiles;
#[cfg(unix)]
mod trust;
