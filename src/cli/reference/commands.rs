//! `docs/commands.md`, from the definition that gives `--help`.

use std::fmt::Write as _;

use clap::{Arg, Command};

use super::{GENERATED, code_list, table};
use crate::base::fixture::assert_current;

#[test]
fn the_page_of_commands_is_current() {
    let mut root = crate::cli::definition().disable_help_subcommand(true);
    root.build();
    let commands = leaves(&root);
    let index = commands.iter().map(|command| {
        let name = command.get_bin_name().unwrap();
        [format!("[`{name}`](#{})", name.replace(' ', "-")), command.get_about().unwrap().to_string()]
    });
    let mut page = format!(
        "{GENERATED}\n\n# Commands\n\n{}. `--exit-zero` turns 2 and 4 into 0.\n\
        `--json` is short for `--format json`, which prints [one document](json.md).\n\
        Output has colour only on a terminal, and none under `NO_COLOR`. A closed pipe is no error.\n\
        The `review-pack` commands are the single steps of a page's review, which `review` takes for you.\n{}",
        root.get_after_help().unwrap(),
        table(["Command", "Does"], index),
    );
    page.extend(commands.into_iter().map(section));
    assert_current("docs/commands.md", &page);
}

pub fn leaves(command: &Command) -> Vec<&Command> {
    if command.has_subcommands() {
        command.get_subcommands().filter(|it| !it.is_hide_set()).flat_map(leaves).collect()
    } else {
        vec![command]
    }
}

fn section(command: &Command) -> String {
    let (name, about) = (command.get_bin_name().unwrap(), command.get_about().unwrap());
    let usage = command.clone().render_usage().to_string().replace("Usage: ", "");
    let mut text = format!("\n## {name}\n\n{about}.\n\n    {usage}\n");
    let is_own =
        |arg: &&Arg| !arg.is_hide_set() && !["help", "exit_zero", "json"].contains(&arg.get_id().as_str());
    let args: Vec<_> = command.get_arguments().filter(is_own).collect();
    let mut headings = vec![None];
    headings.extend(args.iter().map(|arg| arg.get_help_heading()).filter(Option::is_some));
    headings.dedup();
    for heading in headings {
        let rows = args.iter().filter(|arg| arg.get_help_heading() == heading);
        let rows = rows.map(|arg| [format!("`{arg}`"), meaning(name, arg)]);
        text += &table([heading.unwrap_or("Argument"), "Meaning"], rows);
    }
    text.extend(command.get_after_long_help().map(|details| format!("\n{details}")));
    if command.get_name() == "mcp" {
        text += &table(["Tool", "Arguments", "Does"], crate::mcp::tools::all().iter().map(tool));
    }
    text
}

fn tool(tool: &crate::mcp::tools::Tool) -> [String; 3] {
    let arguments = tool.listing.input_schema["properties"].as_object().unwrap().keys();
    let description = tool.listing.description.as_deref().unwrap();
    [
        code_list([&tool.listing.name]),
        code_list(arguments),
        description.split_inclusive(". ").next().unwrap().trim().into(),
    ]
}

fn meaning(command: &str, arg: &Arg) -> String {
    let help = arg.get_help().unwrap_or_else(|| panic!("`{command} {arg}` has no help")).to_string();
    let mut text = match help.split_once(" [default: ") {
        Some((help, default)) => format!("{help}. Default: {}.", default.strip_suffix(']').unwrap()),
        None => help + ".",
    };
    if arg.get_action().takes_values() {
        let mut values = arg.get_possible_values();
        values.retain(|value| !value.is_hide_set());
        if !values.is_empty() {
            write!(text, " One of {}.", code_list(values.iter().map(|value| value.get_name()))).unwrap();
        }
        if let ([default], false) = (arg.get_default_values(), arg.is_hide_default_value_set()) {
            write!(text, " Default: `{}`.", default.display()).unwrap();
        }
    }
    text
}
