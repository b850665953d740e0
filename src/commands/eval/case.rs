//! A case: a draft with known flaws, perhaps its sound twin, and the files around them.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail, ensure};
use include_dir::{Dir, include_dir};
use serde::{Deserialize, Serialize};

use super::flaw::Flaw;
use super::observation::Arm;
use crate::base::repo::with_slashes;
use crate::base::{Digest, Masker, Source};
use crate::commands::subject::Kind;
use crate::engine::local::LOCAL_FOLDER;
use crate::page::Context;

static BUILT_IN: Dir = include_dir!("$CARGO_MANIFEST_DIR/exam");
const ANSWERS: &str = "case.toml";
const REPOSITORY: &str = "repo/";

#[derive(Debug)]
pub struct Case {
    pub name: String,
    pub subject: Kind,
    /// Where a draft goes in the repository. A diff is applied instead.
    pub path: String,
    /// In which a page is captured.
    pub contexts: Vec<Context>,
    pub flaws: Vec<Flaw>,
    pub drafts: Vec<Draft>,
    /// The rest of the repository.
    pub files: Files,
}

impl Kind {
    /// The arms that seat reviewers.
    pub fn arms(self) -> &'static [Arm] {
        match self {
            Self::Adr => &[Arm::One, Arm::Panel],
            Self::Page | Self::Change => &[Arm::Panel],
        }
    }

    pub fn plural(self) -> &'static str {
        match self {
            Self::Adr => "ADRs",
            Self::Page => "Pages",
            Self::Change => "Changes",
        }
    }
}

#[derive(Debug)]
pub struct Draft {
    pub twin: Twin,
    pub source: Source,
    /// As reviewers see it, with credentials masked.
    pub text: String,
    /// Of all that a reviewer can see, and of none of the answers.
    pub digest: Digest,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub enum Twin {
    Flawed,
    Sound,
}

/// By path, with `/`.
pub type Files = BTreeMap<String, Content>;

#[derive(Debug, Clone)]
pub enum Content {
    Embedded(&'static [u8]),
    File(PathBuf),
}

impl Content {
    pub fn read(&self) -> Result<Cow<'static, [u8]>> {
        Ok(match self {
            Self::Embedded(bytes) => (*bytes).into(),
            Self::File(path) => {
                fs::read(path).with_context(|| format!("cannot read {}", path.display()))?.into()
            }
        })
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Answers {
    version: u32,
    path: String,
    contexts: Option<Vec<Context>>,
    #[serde(default)]
    flaws: Vec<Flaw>,
}

/// The cases in `folder`, or the built-in ones. If `only` names any, just those.
pub fn load(folder: Option<&Path>, only: &[String]) -> Result<Vec<Case>> {
    let exam = folder.map_or_else(|| Ok(embedded(&BUILT_IN)), files_in)?;
    let names = exam.keys().filter_map(|path| path.split_once('/').filter(|(_, file)| *file == ANSWERS));
    let names: Vec<_> = names.map(|(name, _)| name).collect();
    ensure!(
        !names.is_empty(),
        "there is no case there; name a folder whose subfolders each hold a {ANSWERS}"
    );
    if let Some(unknown) = only.iter().find(|name| !names.contains(&name.as_str())) {
        bail!("there is no case {unknown}; the cases are {}", names.join(", "));
    }
    let wanted = names.into_iter().filter(|name| only.is_empty() || only.iter().any(|it| it == name));
    wanted.map(|name| read(&exam, name).with_context(|| format!("cannot use the case {name}"))).collect()
}

fn embedded(folder: &'static Dir) -> Files {
    let own = folder.files().map(|it| (with_slashes(it.path()), Content::Embedded(it.contents())));
    own.chain(folder.dirs().flat_map(embedded)).collect()
}

/// Links are left out, since one could lead to the answers.
fn files_in(folder: &Path) -> Result<Files> {
    ensure!(folder.is_dir(), "{} is not a folder; name a folder of cases", folder.display());
    let mut files = Files::new();
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false)
        .filter_entry(|it| it.file_name() != ".git" && it.file_name() != LOCAL_FOLDER);
    for entry in walk.build() {
        let entry = entry.context("cannot read the cases")?;
        if entry.file_type().is_some_and(|kind| kind.is_file()) {
            let path = with_slashes(entry.path().strip_prefix(folder)?);
            files.insert(path, Content::File(entry.into_path()));
        }
    }
    Ok(files)
}

fn read(exam: &Files, name: &str) -> Result<Case> {
    let source = |file: &str| {
        let decode = |content: &Content| Ok(Source::decode(content.read()?.into_owned())?);
        let decoded: Option<Result<_>> = exam.get(&format!("{name}/{file}")).map(decode);
        decoded.transpose().with_context(|| format!("cannot read {file}"))
    };
    let answers = source(ANSWERS)?.with_context(|| format!("it has no {ANSWERS}"))?;
    let Answers { version, path, contexts, mut flaws } =
        toml::from_str(answers.text()).with_context(|| format!("{ANSWERS} is not valid"))?;
    ensure!(version == 1, "{ANSWERS} has version {version}, and this Assize reads version 1");
    let is_plain = |part: &str| {
        !["", ".", "..", ".git", LOCAL_FOLDER].contains(&&*part.to_lowercase()) && !part.contains(['\\', ':'])
    };
    let extension = Path::new(&path).extension().filter(|_| path.split('/').all(is_plain));
    let extension = extension
        .context("path must name a file inside the repository, such as \"docs/adr/0009-cache.md\"")?
        .to_string_lossy();
    let is_page = ["html", "htm"].contains(&&*extension.to_lowercase());
    ensure!(
        flaws.iter().all(|flaw| flaw.suits(is_page)) && (is_page || contexts.is_none()),
        "quotes and cites are for an ADR, and contexts and tiles for a page; take the others out"
    );
    let (subject, contexts) = match is_page {
        true => (Kind::Page, contexts.unwrap_or_else(Context::defaults)),
        false if extension == "diff" => (Kind::Change, Vec::new()),
        false => (Kind::Adr, Vec::new()),
    };

    let (flawed, sound) = (source(&format!("flawed.{extension}"))?, source(&format!("sound.{extension}"))?);
    match &flawed {
        Some(_) if flaws.is_empty() => bail!("it has a flawed.{extension}, so {ANSWERS} needs [[flaws]]"),
        Some(flawed) => {
            let masker = Masker::for_text(flawed.text());
            flaws.iter_mut().flat_map(|flaw| &mut flaw.quotes).for_each(|quote| *quote = masker.mask(quote));
            flaws.iter().try_for_each(|flaw| flaw.validate(&masker.mask(flawed.text())))?;
        }
        None => ensure!(flaws.is_empty() && sound.is_some(), "it needs a flawed.{extension}"),
    }

    let under = |prefix: &str| -> Files {
        let inside = exam.iter().filter_map(|(file, it)| Some((file.strip_prefix(prefix)?, it)));
        inside.filter(|(file, _)| *file != path).map(|(file, it)| (file.to_owned(), it.clone())).collect()
    };
    let mut files = under(REPOSITORY);
    files.extend(under(&format!("{name}/{REPOSITORY}")));
    let listing = listing(&files)? + &contexts.iter().map(Context::id).collect::<String>();
    let draft = |(twin, source): (Twin, Option<Source>)| {
        let source = source?;
        let text = Masker::for_text(source.text()).mask(source.text());
        Some(Draft { twin, text, digest: Digest::of(format!("{listing}{path}\0{}", source.text())), source })
    };
    let drafts = [(Twin::Flawed, flawed), (Twin::Sound, sound)].into_iter().filter_map(draft).collect();
    Ok(Case { name: name.to_owned(), subject, path, contexts, flaws, drafts, files })
}

/// A checksum is enough to notice an edit, and quick on a large repository.
fn listing(files: &Files) -> Result<String> {
    let line = |(path, content): (&String, &Content)| {
        let mut checksum = flate2::Crc::new();
        checksum.update(&content.read()?);
        Ok(format!("{path}\0{} {}\n", checksum.amount(), checksum.sum()))
    };
    files.iter().map(line).collect()
}
