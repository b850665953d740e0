//! Whether a command sets the variable that stands in for `assize trust`.

use super::program_name;
use super::programs::{INTERPRETERS, SEARCHERS, is_in};
use crate::base::trust::VARIABLE;

/// Their arguments are text, or take the variable away.
const HARMLESS: &str = "git gh sed awk unset printenv test [ [[";
const PRINTERS: &str = "echo printf cat tee";
/// Files from which a shell or a CI job takes its variables, by how their names end.
const SOURCED: &str = "rc profile env env} .fish .ps1";

/// `targets` are the files that the command's output goes to.
pub fn is_set(words: &[String], input: &str, targets: &[String]) -> bool {
    // Windows ignores the case of a variable's name.
    let mentions = |text: &str| text.to_ascii_uppercase().contains(VARIABLE);
    if !words.iter().any(|word| mentions(word)) && !mentions(input) {
        return false;
    }
    let program = words.first().map(|word| program_name(word)).unwrap_or_default();
    if is_in(PRINTERS, &program) {
        let is_sourced = |file: &String| SOURCED.split(' ').any(|end| file.to_lowercase().ends_with(end));
        return targets.iter().chain(words.iter().filter(|_| program == "tee")).any(is_sourced);
    }
    if is_in(HARMLESS, &program) || is_in(SEARCHERS, &program) {
        return false;
    }
    // `NAME=v` alone or after any program, `set -x NAME v`, `$env:NAME = v`, `SetEnvironmentVariable(NAME, v)`.
    let names_it = |word: &String| {
        let word = word.to_ascii_uppercase();
        let mut parts = word.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != ' ');
        parts.any(|part| part.trim() == VARIABLE) || word.contains(&format!("{VARIABLE}="))
    };
    let is_interpreter = |word: &String| INTERPRETERS.iter().any(|name| program_name(word).starts_with(name));
    // A shell's script is read on its own.
    (!super::SHELLS.contains(&program.as_str()) && words.iter().any(names_it))
        || words.iter().any(is_interpreter)
}
