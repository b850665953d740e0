//! Assize gets work reviewed by independent reviewers, and refuses to call it
//! reviewed without the evidence. `ARCHITECTURE.md` maps the modules.

mod adr;
mod base;
mod change;
mod cli;
mod commands;
mod engine;
mod forge;
mod hosts;
mod mcp;
mod page;
mod reviewers;

/// glibc's allocator keeps each thread's freed screenshots, so a run's memory would grow with its pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    cli::run()
}
