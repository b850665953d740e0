//! What each command does, as functions with typed results. The command line and the MCP server both call these.

pub mod adr;
pub mod capture;
pub mod change;
pub mod config;
pub mod eval;
pub mod gate;
pub mod pack;
pub mod page;
pub mod report;
pub mod review;
mod site;
pub mod status;
pub mod subject;
pub mod trust;
