//! The coding agents that Assize works inside.

pub mod doctor;
pub mod hook;
pub mod init;
pub mod mcp;

use clap::ValueEnum;

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Host {
    /// Claude Code
    Claude,
    /// Codex
    Codex,
    /// Cursor
    Cursor,
}
