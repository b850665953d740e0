//! Which providers need the user's approval.

use std::collections::BTreeSet;

use super::ReviewerConfig;
use super::headers::is_header;
use super::provider::{is_variable, needs_approval, parse_url};
use super::settings::ProviderSettings;
use crate::base::http::without_secrets;
use crate::base::secrets::MASK;
use crate::base::trust::Setting;
use crate::base::{Repo, shell_word};

const CURSOR: &str = "cursor";
/// Cursor runs the programs that these name, and has no flag that turns them off.
const CURSOR_RUNS: [&str; 4] =
    [".cursor/hooks.json", ".cursor/mcp.json", ".claude/settings.json", ".claude/settings.local.json"];

pub fn needing_trust(config: &ReviewerConfig) -> Vec<Setting> {
    let names: BTreeSet<_> = config.providers.keys().map(String::as_str).chain([CURSOR]).collect();
    names.into_iter().flat_map(|name| of_provider(config, name)).flatten().collect()
}

pub fn of_provider(config: &ReviewerConfig, name: &str) -> [Option<Setting>; 2] {
    let table = config.providers.get(name).and_then(|table| of_table(name, table));
    [table, (name == CURSOR).then(|| of_cursor(config)).flatten()]
}

fn of_table(name: &str, table: &ProviderSettings) -> Option<Setting> {
    let setting = format!("providers.{name}");
    if let Some(command) = &table.command {
        let quoted = |word: &String| match word.strip_prefix('-') {
            // An option is no file's name, and gets no `./`.
            Some(_) if word.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') => word.clone(),
            Some(_) => format!("{word:?}"),
            None => shell_word(word),
        };
        let effect = format!("runs {}", command.iter().map(quoted).collect::<Vec<_>>().join(" "));
        return Some(Setting::new(setting + ".command", command, effect));
    }
    let url = table.base_url.as_deref().map(parse_url).transpose().ok()?;
    let variable = table.key_env.as_deref();
    (needs_approval(name, url.as_ref(), variable) || !table.header_env.is_empty()).then(|| {
        let place = url.as_ref().map_or("its usual address".to_owned(), without_secrets);
        // Anything but a name may be the secret itself.
        let shown = |variable: &str| format!(" and ${}", if is_variable(variable) { variable } else { MASK });
        let headers = table.header_env.iter().map(|(header, variable)| {
            format!("{} as {}", shown(variable), if is_header(header) { header.as_str() } else { MASK })
        });
        let sent: String = variable.map(shown).into_iter().chain(headers).collect();
        // Together, so that no approved variable can be paired with another approved address.
        let mut values = vec![url.as_ref().map_or("", |url| url.as_str()), variable.unwrap_or_default()];
        values.extend(table.header_env.iter().flat_map(|(header, variable)| [&**header, &**variable]));
        Setting::new(setting, &values, format!("sends prompts{sent} to {place}"))
    })
}

/// Assize answers Cursor's own question about trusting the folder, so a file that picks Cursor picks those programs.
fn of_cursor(config: &ReviewerConfig) -> Option<Setting> {
    let lists =
        config.models.default.iter().chain(config.models.seats.values()).chain(&config.further_models);
    lists.flat_map(|list| list.names()).find(|name| name.split('/').next().map(str::trim) == Some(CURSOR))?;
    let repo = Repo::around(".".as_ref()).ok()?;
    let read = |name: &'static str| {
        Some((name, String::from_utf8_lossy(&std::fs::read(repo.root().join(name)).ok()?).replace('\r', "")))
    };
    let (names, texts): (Vec<_>, Vec<_>) = CURSOR_RUNS.into_iter().filter_map(read).unzip();
    let effect = format!("names Cursor, and so runs the hooks and servers in {}", names.join(", "));
    (!names.is_empty()).then(|| Setting::new("models", &texts, effect))
}
