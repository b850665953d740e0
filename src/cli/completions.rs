//! `assize completions`: shell completions and the man page, from the definition that gives `--help`.

use anyhow::Result;
use clap::Command;
use clap_complete::Shell;
use clap_mangen::Man;

use super::{definition, output};
use crate::engine::Outcome;

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    Bash,
    Zsh,
    Fish,
    Powershell,
    Elvish,
    Man,
}

pub fn run(kind: Kind) -> Result<Outcome> {
    // Gathered first, because the generators panic on a closed pipe.
    let mut text = Vec::new();
    let mut complete = |shell: Shell| clap_complete::generate(shell, &mut definition(), "assize", &mut text);
    match kind {
        Kind::Bash => complete(Shell::Bash),
        Kind::Zsh => complete(Shell::Zsh),
        Kind::Fish => complete(Shell::Fish),
        Kind::Powershell => complete(Shell::PowerShell),
        Kind::Elvish => complete(Shell::Elvish),
        Kind::Man => text = man_page()?.into_bytes(),
    }
    output::print(&String::from_utf8(text)?)?;
    Ok(Outcome::Pass)
}

/// One page for all commands, so that there is one file to install.
fn man_page() -> Result<String> {
    let mut root = definition().disable_help_subcommand(true);
    root.build();
    let (man, mut head) = (Man::new(root.clone()), Vec::new());
    man.render_title(&mut head)?;
    man.render_name_section(&mut head)?;
    man.render_synopsis_section(&mut head)?;
    man.render_options_section(&mut head)?;
    let commands: String = root.get_subcommands().map(described).collect::<Result<_>>()?;
    let exit_codes = root.get_after_help().map(ToString::to_string).unwrap_or_default();
    Ok(format!("{}.SH COMMANDS\n{commands}.SH \"EXIT STATUS\"\n{exit_codes}\n", String::from_utf8(head)?))
}

fn described(command: &Command) -> Result<String> {
    if command.has_subcommands() {
        return command.get_subcommands().map(described).collect();
    }
    // The options that every command takes stand once, at the top.
    let own = command.clone().mut_args(|arg| {
        let is_common = arg.is_global_set() || arg.get_id() == "help";
        if is_common { arg.hide(true) } else { arg }
    });
    let (man, mut sections) = (Man::new(own), Vec::new());
    man.render_synopsis_section(&mut sections)?;
    man.render_description_section(&mut sections)?;
    man.render_options_section(&mut sections)?;
    man.render_extra_section(&mut sections)?;
    let sections = String::from_utf8(sections)?;
    let lines = sections.lines().filter(|line| !line.contains(".ds Aq"));
    let body: Vec<_> = lines.map(|line| if line.starts_with(".SH") { ".PP" } else { line }).collect();
    let name = command.get_bin_name().unwrap_or(command.get_name()).replace('-', r"\-");
    Ok(format!(".SS \"{name}\"\n{}\n", body.join("\n")))
}
