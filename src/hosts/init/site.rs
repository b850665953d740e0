//! Proposes a `[site]` table for the usual frameworks.

use serde_json::{Value, json};

use crate::base::{Repo, Source, file_name, folder_of};

/// The command that a script runs, the framework's name, and what makes it take a port. Storybook is last, since it
/// mostly stands beside an app.
const SCRIPTS: [(&str, &str, &str); 18] = [
    ("next dev", "Next.js", "--port {port}"),
    ("nuxt dev", "Nuxt", "--port {port}"),
    ("nuxi dev", "Nuxt", "--port {port}"),
    ("astro dev", "Astro", "--port {port}"),
    ("ng serve", "Angular", "--port {port}"),
    ("react-router dev", "React Router", "--port {port}"),
    ("remix vite:dev", "Remix", "--port {port}"),
    ("gatsby develop", "Gatsby", "--port {port}"),
    ("vite dev", "Vite", "--port {port} --strictPort"),
    ("vite serve", "Vite", "--port {port} --strictPort"),
    ("vite", "Vite", "--port {port} --strictPort"),
    ("react-scripts start", "Create React App", ""),
    ("vue-cli-service serve", "Vue CLI", "--port {port}"),
    ("webpack serve", "webpack", "--port {port} --no-open"),
    ("vitepress dev", "VitePress", "--port {port} --strictPort"),
    ("docusaurus start", "Docusaurus", "--port {port} --no-open"),
    ("eleventy --serve", "Eleventy", "--port {port}"),
    ("storybook dev", STORYBOOK, "--port {port} --ci"),
];
const STORYBOOK: &str = "Storybook";
/// A lock file, its program, that program's flag for a folder, and how it installs exactly what is locked.
const MANAGERS: [(&str, &str, &str, &str); 5] = [
    ("pnpm-lock.yaml", "pnpm", "--dir", "install --frozen-lockfile"),
    ("yarn.lock", "yarn", "--cwd", "install --frozen-lockfile"),
    ("bun.lock", "bun", "--cwd", "install --frozen-lockfile"),
    ("bun.lockb", "bun", "--cwd", "install --frozen-lockfile"),
    ("package-lock.json", "npm", "--prefix", "ci"),
];
/// A generator's file of settings, its name, and its command.
const GENERATORS: [(&str, &str, &str); 4] = [
    ("mkdocs.yml", "MkDocs", "mkdocs serve --no-livereload --dev-addr localhost:{port}"),
    ("hugo.toml", "Hugo", "hugo server --disableLiveReload --port {port}"),
    ("hugo.yaml", "Hugo", "hugo server --disableLiveReload --port {port}"),
    ("_config.yml", "Jekyll", "bundle exec jekyll serve --no-watch --port {port}"),
];
const HTML_FOLDERS: [&str; 6] = ["", "public", "site", "www", "docs", "dist"];
/// At the root, these seldom shape a page.
const NOT_SOURCES: [&str; 21] = [
    ".agents",
    ".claude",
    ".codex",
    ".cursor",
    ".gemini",
    ".github",
    ".gitignore",
    ".mcp.json",
    ".vscode",
    "AGENTS.md",
    "CHANGELOG.md",
    "CLAUDE.md",
    "CONTRIBUTING.md",
    "LICENSE",
    "LICENSE.md",
    "README.md",
    "cypress",
    "docs",
    "e2e",
    "test",
    "tests",
];
/// `init` may be about to write these.
const ALWAYS_LEFT_OUT: usize = 8;
const NOT_APPS: [&str; 6] = ["example", "test", "fixture", "template", "playground", "node_modules"];

pub struct Proposal {
    pub name: &'static str,
    pub table: String,
    pub has_command: bool,
}

pub fn propose(repo: &Repo) -> Option<Proposal> {
    let has = |path: &str| repo.files().iter().any(|it| it == path);
    let is_app = |path: &&String| {
        file_name(path) == "package.json"
            && path.matches('/').count() <= 2
            && !NOT_APPS.iter().any(|it| path.contains(it))
    };
    let mut packages: Vec<_> = repo.files().iter().filter(is_app).collect();
    packages.sort_by_key(|path| path.matches('/').count());
    let app = packages.into_iter().find_map(|path| from_package(repo, path));
    let generated = || {
        let (_, name, command) =
            GENERATORS.into_iter().find(|it| has(it.0) && (it.1 != "Jekyll" || has("Gemfile")))?;
        Some((name, vec![("command", words(command)), ("sources", sources(repo, "", true))]))
    };
    let plain = || {
        let folder =
            HTML_FOLDERS.into_iter().find(|it| has(format!("{it}/index.html").trim_start_matches('/')))?;
        let root = || vec![("folder", json!(".")), ("sources", sources(repo, "", true))];
        Some(("HTML", if folder.is_empty() { root() } else { vec![("folder", json!(folder))] }))
    };
    let (name, keys) = app.or_else(generated).or_else(plain)?;
    let lines = keys
        .iter()
        .filter_map(|(key, value)| Some(format!("{key} = {}\n", toml::Value::try_from(value).ok()?)));
    Some(Proposal {
        name,
        table: format!("[site]\n{}", String::from_iter(lines)),
        has_command: keys[0].0 == "command",
    })
}

fn from_package(repo: &Repo, path: &str) -> Option<(&'static str, Vec<(&'static str, Value)>)> {
    let package: Value = serde_json::from_str(Source::read(&repo.root().join(path)).ok()?.text()).ok()?;
    let (script, name, port) = SCRIPTS.into_iter().find_map(|(tool, name, port)| {
        let mut scripts = package["scripts"].as_object()?.iter();
        Some((scripts.find(|(_, line)| runs(line.as_str().unwrap_or_default(), tool))?.0, name, port))
    })?;
    let folder = folder_of(path);
    let locked = [folder, ""]
        .into_iter()
        .find_map(|at| Some((at, MANAGERS.into_iter().find(|it| repo.root().join(at).join(it.0).exists())?)));
    let (locked_in, (_, program, flag, install)) =
        locked.unwrap_or((folder, ("", "npm", "--prefix", "install")));
    let in_folder = |folder: &str, rest: Vec<&str>| {
        let place = if folder.is_empty() { vec![] } else { vec![flag, folder] };
        json!([vec![program], place, rest].concat())
    };
    let mut run = vec!["run", script.as_str()];
    run.extend(
        (program == "npm" && !port.is_empty()).then_some("--").into_iter().chain(port.split_whitespace()),
    );
    let mut keys = vec![
        ("command", in_folder(folder, run)),
        ("install", in_folder(locked_in, install.split(' ').collect())),
    ];
    keys.extend((name == STORYBOOK).then(|| ("find", json!("storybook"))));
    let is_prose = ["VitePress", "Docusaurus", "Eleventy", "Astro"].contains(&name);
    // In a workspace, the app may draw on any other package.
    keys.push(("sources", sources(repo, locked_in, is_prose)));
    Some((name, keys))
}

/// Whether the last command of a script, which gets any further arguments, is this one.
fn runs(script: &str, tool: &str) -> bool {
    let last = script.rsplit("&&").next().unwrap_or_default().split_whitespace();
    let words: Vec<_> = last.skip_while(|it| it.contains('=') || ["cross-env", "npx"].contains(it)).collect();
    let tool: Vec<_> = tool.split(' ').collect();
    words.starts_with(&tool) && (tool.len() > 1 || words.get(1).is_none_or(|next| next.starts_with('-')))
}

fn words(command: &str) -> Value {
    command.split(' ').collect()
}

/// Everything but what is known to be no source, since a file that is forgotten would pass unreviewed.
fn sources(repo: &Repo, folder: &str, is_prose: bool) -> Value {
    if !folder.is_empty() {
        return json!([format!("/{folder}/")]);
    }
    let is_left_out = |&(index, name): &(usize, &str)| {
        (index < ALWAYS_LEFT_OUT || repo.root().join(name).exists())
            && !(is_prose && ["docs", "README.md"].contains(&name))
    };
    let left_out =
        NOT_SOURCES.into_iter().enumerate().filter(is_left_out).map(|(_, name)| format!("!/{name}"));
    ["/*".to_owned()].into_iter().chain(left_out).collect()
}
