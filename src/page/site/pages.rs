//! Finds a site's pages. Each is a path from the site's own root, such as `/pricing`.

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

use anyhow::{Context as _, Result, bail, ensure};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use rayon::prelude::*;
use reqwest::Url;
use serde_json::Value;

use super::settings::Find;
use super::{Server, Settings};
use crate::base::interrupt::Interrupt;
use crate::base::patterns::Patterns;
use crate::page::address::{self, Elsewhere};
use crate::page::browser::Browser;
use crate::page::capture::{self, Job};
use crate::page::{Context, Login, PageConfig};

/// Limit: Pages that a crawl finds. A larger site must list its pages, or have a sitemap.
const MAX_CRAWLED: usize = 200;
/// Limit: Pages of a site. One with more is refused.
const MAX_PAGES: usize = 5000;
/// Limit: Sitemaps of a site. One with more is refused.
const MAX_SITEMAPS: usize = 50;
const TABS: usize = 4;
const SITEMAPS: [&str; 3] = ["/sitemap.xml", "/sitemap-index.xml", "/sitemap_index.xml"];
const PAGE_ENDINGS: [&str; 6] = ["html", "htm", "xhtml", "php", "aspx", "jsp"];
const NOT_IN_A_PATH: &AsciiSet = &CONTROLS.add(b'#').add(b'?').add(b'%');

/// As a user may write it, with or without the first slash.
pub fn path_of(written: &str) -> String {
    format!("/{}", written.trim().trim_start_matches("./").trim_start_matches(['/', '\\']))
}

pub struct Explorer<'a> {
    pub server: &'a Server,
    pub site: &'a Settings,
    pub config: &'a PageConfig,
    pub login: &'a Login,
    pub timeout: Duration,
}

impl Explorer<'_> {
    /// Those listed, and then those found.
    pub fn pages(&self) -> Result<Vec<String>> {
        let mut pages: Vec<_> = self.site.listed().collect();
        let usual = if self.server.files().len() > 1 { Find::Files } else { Find::Crawl };
        let find = self.site.find.or(pages.is_empty().then_some(usual));
        if self.server.is_program() && find != Some(Find::Crawl) {
            // A development server prepares its packages on the first visit, and then reloads the page.
            self.visit(&[pages.first().cloned().unwrap_or("/".into())])?;
        }
        let mut found = match find {
            None => Vec::new(),
            Some(Find::Files) => self.files(),
            Some(Find::Crawl) => {
                self.crawl(if pages.is_empty() { vec!["/".into()] } else { pages.clone() })?
            }
            Some(Find::Sitemap) => self.sitemap()?,
            Some(Find::Storybook) => self.stories()?,
        };
        let excluded = Patterns::new(&self.site.exclude);
        found.retain(|page| !excluded.matches(page));
        found.sort();
        pages.extend(found);
        let mut seen = HashSet::new();
        pages.retain(|page| seen.insert(page.clone()));
        ensure!(!pages.is_empty(), "the site has no page to review; list some in site.pages");
        ensure!(
            pages.len() <= MAX_PAGES,
            "the site has over {MAX_PAGES} pages; leave some out with site.exclude"
        );
        Ok(pages)
    }

    /// Those that cannot be opened, or that lead to another page.
    pub fn dead(&self, pages: &[String]) -> Result<Vec<String>> {
        Ok(pages.iter().zip(self.visit(pages)?).filter(|it| it.1.is_err()).map(|it| it.0.clone()).collect())
    }

    /// Those of `gone` that are dead and that one of `pages` still links to, each with that page.
    pub fn dead_links(&self, pages: &[String], gone: &[String]) -> Result<BTreeMap<String, String>> {
        let dead = self.dead(gone)?;
        let (pages, mut linked) = (if dead.is_empty() { &[] } else { pages }, BTreeMap::new());
        for (page, links) in pages.iter().zip(self.visit(pages)?) {
            let keys: HashSet<_> =
                links.unwrap_or_default().iter().map(|link| address::page_key(link)).collect();
            let lost = dead.iter().filter(|it| keys.contains(&address::page_key(it)));
            linked.extend(lost.map(|it| (it.clone(), page.clone())));
        }
        Ok(linked)
    }

    fn files(&self) -> Vec<String> {
        let path = |file: &String| {
            let path = format!("/{}", utf8_percent_encode(file, NOT_IN_A_PATH));
            path.strip_suffix("/index.html").map_or(path.clone(), |folder| format!("{folder}/"))
        };
        self.server.files().iter().map(path).collect()
    }

    /// A link that leads nowhere, or to another page, is no page.
    fn crawl(&self, mut next: Vec<String>) -> Result<Vec<String>> {
        let (excluded, mut pages) = (Patterns::new(&self.site.exclude), Vec::new());
        let mut seen: HashSet<_> = next.iter().map(|page| address::page_key(page)).collect();
        let first = next.clone();
        while !next.is_empty() {
            ensure!(
                seen.len() <= MAX_CRAWLED,
                "the crawl found over {MAX_CRAWLED} pages; leave some out with site.exclude, list them in site.pages, \
                 or set site.find = \"sitemap\""
            );
            let visited = self.visit(&next)?;
            for (page, links) in std::mem::take(&mut next).into_iter().zip(visited) {
                let links = match links {
                    Ok(links) => {
                        pages.push(page);
                        links
                    }
                    Err(error) => match error.downcast_ref::<Elsewhere>().and_then(Elsewhere::url) {
                        // A page behind a login is a page that is not reviewed.
                        Some(url) if !address::is_sign_in(&url) => Vec::from_iter(self.own_page(&url)),
                        _ => {
                            let is_dead = !first.contains(&page) && self.server.lacks(&page);
                            pages.extend((!is_dead).then_some(page));
                            continue;
                        }
                    },
                };
                next.extend(
                    links
                        .into_iter()
                        .filter(|it| !excluded.matches(it) && seen.insert(address::page_key(it))),
                );
            }
        }
        Ok(pages)
    }

    /// The pages of this site that each of these links to, on a desktop.
    fn visit(&self, pages: &[String]) -> Result<Vec<Result<Vec<String>>>> {
        if pages.is_empty() {
            return Ok(Vec::new());
        }
        let PageConfig { page: settings, trust, .. } = self.config;
        trust.require(settings.browser_needing_trust())?;
        let (interrupt, context) =
            (Interrupt::guard(), "desktop".parse::<Context>().map_err(anyhow::Error::msg)?);
        let browser = Browser::open(settings.browser.as_deref(), 1, self.timeout, &interrupt)?;
        let links = |page: &String| {
            let job = Job {
                target: &self.server.target(page)?,
                settings,
                login: self.login,
                scopes: &[],
                max_tiles: 0,
            };
            let links = capture::links(&browser, &job, &context)
                .or_else(|_| capture::links(&browser, &job, &context))?;
            Ok(links.iter().filter_map(|link| self.own_page(&link.parse().ok()?)).collect())
        };
        let threads = rayon::ThreadPoolBuilder::new().num_threads(TABS).build()?;
        let visited = threads.install(|| pages.par_iter().with_max_len(1).map(links).collect());
        interrupt.check().map(|()| visited)
    }

    /// Without its query, of which a site may have no end.
    fn own_page(&self, link: &Url) -> Option<String> {
        let root = &self.server.url;
        let path = link.path().strip_prefix(root.path()).filter(|_| link.origin() == root.origin())?;
        let ending = crate::base::file_name(path).rsplit_once('.').map(|it| it.1.to_lowercase());
        let is_file =
            ending.is_some_and(|it| it.starts_with(char::is_alphabetic) && !PAGE_ENDINGS.contains(&&*it));
        let segments: Vec<_> =
            address::page_key(path).split('/').map(|it| it.replace(['-', '_'], "")).collect();
        let logs_out =
            segments.last().is_some_and(|it| ["logout", "signout", "logoff"].contains(&it.as_str()));
        // A relative link on a page that answers every path leads deeper without end.
        let is_loop = segments.iter().any(|one| segments.iter().filter(|other| *other == one).count() > 2);
        let route = address::route(link).map(|route| format!("#{route}")).unwrap_or_default();
        (!is_file && !logs_out && !is_loop).then(|| format!("/{path}{route}"))
    }

    /// A sitemap names the deployed site, so only the paths are taken.
    fn sitemap(&self) -> Result<Vec<String>> {
        let fetch = |path: &str| {
            self.server.get(path).ok().filter(|it| it.0 == 200 && it.1.contains("<loc")).map(|it| it.1)
        };
        let first = SITEMAPS.into_iter().find_map(fetch);
        let mut maps = vec![
            first.context("the site has no /sitemap.xml; set site.find = \"crawl\", or list site.pages")?,
        ];
        let (mut pages, mut count) = (Vec::new(), 1);
        while let Some(text) = maps.pop() {
            let map = roxmltree::Document::parse(text.trim())
                .context("the site's sitemap is not XML; correct it")?;
            for place in map.descendants().filter(|it| it.has_tag_name("loc")) {
                let Ok(url) = self.server.url.join(place.text().unwrap_or_default().trim()) else { continue };
                let path = path_of(url.path().strip_prefix(self.server.url.path()).unwrap_or(url.path()));
                match place.parent().map(|it| it.tag_name().name()) {
                    Some("url") => {
                        pages.push(url.query().map_or(path.clone(), |query| format!("{path}?{query}")))
                    }
                    Some("sitemap") if count == MAX_SITEMAPS => {
                        bail!("the site has over {count} sitemaps; list site.pages")
                    }
                    Some("sitemap") => {
                        count += 1;
                        maps.push(
                            fetch(&path)
                                .with_context(|| format!("the sitemap names {path}, which is not there"))?,
                        );
                    }
                    _ => {}
                }
            }
        }
        Ok(pages)
    }

    fn stories(&self) -> Result<Vec<String>> {
        let index: Value = serde_json::from_str(&self.server.get("/index.json")?.1).unwrap_or_default();
        let entries = index["entries"]
            .as_object()
            .context("the site has no /index.json, as Storybook 7 and later do")?;
        let stories = entries.iter().filter(|(_, entry)| entry["type"] == "story");
        Ok(stories.map(|(id, _)| format!("/iframe.html?id={id}&viewMode=story")).collect())
    }
}
