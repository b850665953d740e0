//! Assize gets work reviewed by independent reviewers, and refuses to call it
//! reviewed without the evidence. `ARCHITECTURE.md` maps the modules.

mod adr;
mod cli;
mod config;
mod debate;
mod delegation;
mod eval;
mod evidence;
mod files;
mod gate;
mod hosts;
mod http;
mod interrupt;
mod local;
mod page;
mod repo;
mod report;
mod research;
mod review;
mod reviewers;
mod secrets;
mod templates;
mod trust;

fn main() -> std::process::ExitCode {
    cli::run()
}
