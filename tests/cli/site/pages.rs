//! Starting a site, and finding its pages.

use super::*;

const CHECKS: [&str; 2] = ["--min-assurance", "checks"];

fn with_site(table: &str, files: &[(&str, &str)]) -> Project {
    let project = Project::new();
    project.write("assize.toml", format!("[page]\ncontexts = [\"900x500\"]\n[site]\n{table}"));
    files.iter().for_each(|(path, text)| project.write(path, text));
    project
}

#[test]
fn a_folder_is_served_without_its_secrets_and_its_packs_are_named_after_its_pages() {
    let project = Project::new();
    let probe = "<script>for (const it of ['/.env', '/%2e%2e/key', '/link']) fetch(it).then(r => r.ok && document.body.append('NaN'))</script>";
    project
        .write("www/index.html", page(&format!("<link rel='stylesheet' href='/a.css'><p>Home</p>{probe}")));
    project.write("www/guide/first steps.html", page("<p>Steps</p>"));
    ["www/a.css", "www/.env", "key", "../home/key"]
        .iter()
        .for_each(|file| project.write(file, "p { margin: 2em }"));
    #[cfg(unix)]
    std::os::unix::fs::symlink(project.path("../home/key"), project.path("www/link")).unwrap();
    let run = project.assize(&[&["review", "www", "--context", "900x500", "--json"], &CHECKS[..]].concat());
    assert_eq!(run.code, 0, "{run:#?}");
    assert_eq!(column(&run.json(), "pack"), [".assize/site-www/index", ".assize/site-www/guide-first-steps"]);
}

#[test]
fn pages_come_from_a_crawl_a_sitemap_or_storybook_and_may_have_their_own_contexts() {
    let links = ["/a?x=1", "a/", "/b", "/dead", "/logout", "/a.pdf", "/old/c"]
        .map(|it| format!("<p><a href='{it}'>Link</a>"));
    let map = "<urlset><url><loc>https://shop.example/b?x=1&amp;y=2</loc></url></urlset>";
    let files = [
        ("w/index.html", &*page(&links.concat())),
        ("w/a/index.html", &page("A")),
        ("w/b.html", &page("B")),
        ("w/logout.html", &page("Bye")),
        ("w/old/c.html", &page("C")),
        ("w/iframe.html", &page("A story")),
        (
            "w/sitemap.xml",
            "<sitemapindex><sitemap><loc>https://shop.example/map-0.xml</loc></sitemap></sitemapindex>",
        ),
        ("w/map-0.xml", map),
        (
            "w/index.json",
            r#"{"entries": {"button--big": {"type": "story"}, "button--docs": {"type": "docs"}}}"#,
        ),
    ];
    for (find, pages) in [
        ("crawl", &["/", "/a", "/b"][..]),
        ("sitemap", &["/b?x=1&y=2"]),
        ("storybook", &["/iframe.html?id=button--big&viewMode=story"]),
    ] {
        let table = format!(
            "folder = 'w'\nfind = '{find}'\nexclude = ['/old/']\ncontexts = {{ '/a' = ['300x300:dark'] }}"
        );
        let project = with_site(&table, &files);
        let run = review(&project, &CHECKS);
        assert!(run.code == 0 && column(&run.json(), "page") == pages, "{run:#?}");
        assert_eq!(project.path(".assize/site/a/contexts/300x300-dark-default").is_dir(), find == "crawl");
    }
}

#[cfg(unix)]
#[test]
fn a_command_needs_trust_is_awaited_gets_no_key_and_is_stopped() {
    let script = "env > ../home/env; sleep 1; python3 -m http.server $1 --bind 127.0.0.1 & echo $! > ../home/pid; wait";
    let table = "command = ['sh', 'serve', '{port}']\npages = ['/']";
    let project = with_site(table, &[("serve", script), ("index.html", &page("Home"))]);
    let run = |trust: &str| {
        let mut command = project.assize_command(&[&["review", "--pages"], &CHECKS[..]].concat());
        Run::from(command.env("ASSIZE_TRUST", trust).env("OPENAI_API_KEY", "opensesame").output().unwrap())
    };
    assert!(run("").stderr.contains("site.command runs sh serve") && !project.path("../home/env").exists());
    project.assize(&["trust"]);
    assert_eq!(run("").code, 0);
    assert!(!project.read("../home/env").contains("opensesame"));
    let state = std::process::Command::new("ps")
        .args(["-o", "stat=", "-p", project.read("../home/pid").trim()])
        .output();
    assert!(matches!(state.unwrap().stdout.first(), None | Some(b'Z')));

    project.write("serve", "echo No such script; exit 3");
    assert!(run("all").stderr.contains("No such script"));
    let other = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}/", other.local_addr().unwrap());
    project.write("assize.toml", format!("[site]\ncommand = ['true']\nurl = '{address}'"));
    assert!(run("all").stderr.contains("something answers"));
}

#[test]
fn init_asks_where_the_gate_runs_only_until_it_does() {
    let project = Project::new();
    project.write("index.html", "<!doctype html><p>Tides");
    let asks = || project.assize(&["init", "--site"]).stdout.contains("Choose where the gate runs");
    assert!(asks());
    project.assize(&["init", "--git-hook"]);
    assert!(!asks());
}

#[test]
fn init_proposes_the_site_and_writes_it_when_asked() {
    let project = Project::new();
    project
        .write("web/package.json", r#"{"scripts": {"build": "vite build", "start": "tsc && vite --host"}}"#);
    project.write("web/pnpm-lock.yaml", "");
    assert!(project.assize(&["init"]).stdout.contains("Vite site reviewed too, run `assize init --site`"));
    project.assize(&["init", "--undo"]);
    assert_eq!(project.assize(&["init", "--site"]).code, 0);
    let site = project.read("assize.toml").parse::<toml::Table>().unwrap()["site"].clone();
    assert_eq!(
        json!(site["command"]),
        json!(["pnpm", "--dir", "web", "run", "start", "--port", "{port}", "--strictPort"])
    );
    assert!(json!(site["sources"]) == json!(["/web/"]) && !project.path("docs").exists());
    let checks = project.assize(&["doctor", "--json"]).json()["checks"].take();
    assert!(
        checks.as_array().unwrap().iter().any(|it| it["name"] == "browser" && it["state"] == "ok"),
        "{checks:#}"
    );
    project.commit_all("Start");
    gate(&project, &[], 0);
    assert_eq!(project.assize(&["init", "--undo"]).code, 0);
    assert!(!project.path("assize.toml").exists());
}

#[test]
fn each_file_is_a_page_but_what_no_record_could_cover_is_not_served() {
    let files = [
        ("w/a.html", &*page("<link rel='stylesheet' href='built.css'>A")),
        ("w/a/index.html", &page("Another")),
        ("w/built.css", "p {}"),
        ("w/draft.html", &page("Draft")),
        (".gitignore", "built.css\ndraft.html"),
        ("theme/b.css", "p {}"),
    ];
    let project = with_site("folder = 'w'", &files);
    let result = review(&project, &CHECKS).json();
    assert_eq!(column(&result, "page"), ["/a.html", "/a/"]);
    assert!(result["findings"].to_string().contains("built.css"), "{result:#}");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../theme", project.path("w/theme")).unwrap();
        let run = review(&project, &CHECKS);
        assert!(run.stderr.contains("w/theme is a link to theme"), "{run:#?}");
    }
}
