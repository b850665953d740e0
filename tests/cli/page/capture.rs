//! All of a page is in its tiles, or the pack says what is not.

use serde_json::{Value, json};

use super::site::{self, Site};
use super::support::{DESKTOP, create, image, json, markers, tiles, whole};
use crate::support::Project;

/// Every marker is whole in some tile, and every tile reaches Haiku 4.5 unscaled with its code strip.
fn assert_whole(page: &str, contexts: &[&str]) -> Value {
    let (project, site) = (Project::without_git(), Site::start());
    let source = site::stored(page).unwrap();
    let count: u8 = source.split("<title>").nth(1).unwrap().split('<').next().unwrap().parse().unwrap();
    let flags: Vec<&str> = contexts.iter().flat_map(|context| ["--context", context]).collect();
    let manifest = whole(&project, &site.url(page), &flags);
    assert_eq!(manifest["contexts"].as_array().unwrap().len(), contexts.len());
    for context in manifest["contexts"].as_array().unwrap() {
        assert_eq!(markers(&project, tiles(context)), Vec::from_iter(0..count), "{}", context["id"]);
        for tile in tiles(context) {
            let (width, height) = (tile["width"].as_u64().unwrap(), tile["height"].as_u64().unwrap() + 56);
            assert!(width.max(height) <= 1568 && width.div_ceil(28) * height.div_ceil(28) <= 1568, "{tile}");
        }
    }
    manifest
}

macro_rules! whole_pages {
    ($($test:ident: $page:literal in $contexts:expr;)*) => {$(
        #[test]
        fn $test() {
            assert_whole($page, &$contexts);
        }
    )*};
}

whole_pages! {
    fixed_and_sticky_bars_hide_nothing: "fixed-bars.html" in ["mobile", "hd"];
    a_header_that_leaves_the_flow_loses_no_row: "shifting-header.html" in ["mobile"];
    the_page_behind_a_dialog_is_captured: "modal-lock.html" in ["mobile"];
    what_scrolling_reveals_stays_revealed: "reveals.html" in ["mobile"];
    lazy_images_are_waited_for: "lazy.html" in ["mobile"];
    window_high_sections_keep_their_size: "viewport-units.html" in ["mobile"];
    inner_scrollers_are_unrolled: "app-shell.html" in ["desktop", "mobile"];
    virtual_lists_give_every_row: "virtual-lists.html" in ["mobile"];
    late_rendering_is_waited_for: "late.html" in ["mobile"];
    frames_are_captured_to_their_ends: "frames.html" in ["mobile"];
    a_wide_page_is_split_sideways: "wide.html" in ["desktop", "mobile"];
    a_feed_is_followed_to_its_end: "feed.html" in ["mobile"];
    a_page_that_a_script_scrolls_is_captured: "smooth-scroller.html" in ["mobile"];
    a_page_that_the_wheel_moves_is_captured: "wheel-page.html" in ["mobile"];
    a_loop_that_polls_for_scrolling_is_waited_for: "polling.html" in ["390x1500"];
    what_needs_the_middle_of_the_window_is_revealed: "narrow-reveals.html" in ["mobile"];
    every_scene_of_a_stage_is_captured: "stages.html" in ["mobile"];
    bars_and_fades_of_other_kinds_hide_nothing: "followers.html" in ["mobile"];
    lists_on_a_sticky_pane_and_chats_give_every_row: "pinned-lists.html" in ["mobile", "desktop"];
    what_appears_with_no_change_to_itself_is_found: "unannounced.html" in ["mobile"];
    scriptless_and_tall_frames_are_captured: "quiet-frames.html" in ["mobile"];
    long_views_of_a_still_page_lose_nothing: "still.html" in ["mobile", "desktop"];
    scrollers_under_css_zoom_are_unrolled: "zoomed.html" in ["mobile"];
    later_states_of_small_sticky_elements_are_captured: "sticky-states.html" in ["mobile"];
    what_slow_timers_draw_is_captured: "slow-timers.html" in ["mobile"];
    a_page_of_100_000_pixels_is_under_every_limit: "tall.html" in ["200x4000"];
}

fn failed_checks(manifest: &Value) -> Vec<&Value> {
    let gates = manifest["gates"].as_array().unwrap().iter();
    gates.filter(|gate| gate["outcome"] != "passed").map(|gate| &gate["failures"]).collect()
}

#[test]
fn what_a_script_scrolls_on_the_wheel_is_captured_and_is_not_cut_off() {
    for page in ["wheel-lists.html", "wheel-widgets.html"] {
        assert_eq!(failed_checks(&assert_whole(page, &["desktop"])), [&Value::Null; 0], "{page}");
    }
}

#[test]
fn text_that_is_cut_off_stays_so_whatever_listens_to_the_wheel() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<div id=box style='height: 60px; overflow: hidden'><script>put(rows(0, 9, 50));
        box.onwheel = () => {}; addEventListener('wheel', event => scrollBy(0, event.deltaY))</script></div>
        <p style='height: 1000px'>";
    let manifest = whole(&project, &site.page("page", page), &DESKTOP);
    assert_eq!(markers(&project, tiles(&manifest["contexts"][0])), [0]);
    assert!(json!(failed_checks(&manifest)).to_string().contains("is cut off at the bottom"));
}

#[test]
fn a_map_a_shrinking_header_and_a_moving_highlight_cost_two_tiles() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<style>.small { height: 30px !important } .here { color: #a00 }</style>
        <header id=bar style='position: sticky; top: 0; height: 80px; background: #eee'>Ferries</header>
        <nav id=toc style='position: fixed; right: 0; top: 99px'></nav><canvas id=map></canvas><p style='height: 6000px'>
        <script>toc.innerHTML = each(0, 12, n => `<p>Stop ${n}</p>`);
        onscroll = () => {
          bar.className = scrollY > 200 ? 'small' : '';
          [...toc.children].forEach((it, n) => it.className = n == Math.floor(scrollY / 450) ? 'here' : '');
        };
        let scale = 40; const pen = map.getContext('2d');
        (map.onwheel = event => { pen.reset(); pen.arc(150, 75, scale *= 1 - event.deltaY / 999, 0, 7); pen.fill() })({ deltaY: 0 });
        </script>";
    let manifest = whole(&project, &site.page("page", page), &DESKTOP);
    let labels =
        tiles(&manifest["contexts"][0]).iter().filter(|it| it["kind"] != "band").map(|it| &it["label"]);
    assert_eq!(
        Vec::from_iter(labels),
        [
            "later states of sticky and fixed elements, side by side",
            "views of #map as the wheel turns, side by side"
        ]
    );
    assert_eq!(failed_checks(&manifest), [&Value::Null; 0]);
}

#[test]
fn a_defect_in_a_later_state_is_a_hit_in_the_tile_that_shows_it() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<header id=bar style='position: sticky; top: 0; background: #eee'>Ferries</header><p style='height: 3000px'>
        <script>onscroll = () => bar.textContent = scrollY > 1000 ? '[object Object]' : 'Ferries'</script>";
    let manifest = whole(&project, &site.page("page", page), &DESKTOP);
    let gate =
        manifest["gates"].as_array().unwrap().iter().find(|it| it["check_id"] == "placeholder").unwrap();
    let last = tiles(&manifest["contexts"][0]).last().unwrap();
    assert_eq!(last["label"], "later states of sticky and fixed elements, side by side");
    assert_eq!(gate["hits"][0]["tiles"], json!([last["id"]]));
}

#[test]
fn a_widget_whose_text_has_no_end_is_incomplete() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<div id=days style='width: 99px'></div><script>let day = 0;
        (days.onwheel = event => days.innerHTML = each(day += Math.sign(event.deltaY), day + 3, n => `Day ${n}<br>`))({ deltaY: 0 })</script>";
    let gaps = not_captured(&project, &site.page("page", page), &["--context", "200x200"]);
    assert!(gaps.contains("#days") && gaps.contains("--mask"), "{gaps}");
}

#[test]
fn an_animated_page_gives_the_same_pixels_twice() {
    let digests = || {
        let manifest = assert_whole("animations.html", &["mobile"]);
        Vec::from_iter(tiles(&manifest["contexts"][0]).iter().map(|tile| tile["sha256"].clone()))
    };
    assert_eq!(digests(), digests());
}

#[test]
fn long_views_give_the_tiles_and_hits_that_single_windows_give() {
    let (project, site) = (Project::without_git(), Site::start());
    let body = "<script>put(rows(0, 20, 200))</script><p style='margin-left: 400px; position: relative; width: 200px'>
        <button>Covered</button><b style='position: absolute; inset: 0; background: #eee'></b></p>
        <script>put(rows(20, 40, 200))</script>";
    let backdrop = "<style>html { background: linear-gradient(#fff, #ddf) fixed }</style>";
    for page in [body.to_owned(), format!("{backdrop}{body}")] {
        let [still, reactive] = ["", "<script>onscroll = () => {}</script>"].map(|script| {
            let manifest =
                whole(&project, &site.page("page", &format!("{page}{script}")), &["--context", "mobile"]);
            json!([manifest["contexts"][0]["tiles"], manifest["gates"]])
        });
        assert!(still.to_string().contains("wholly covered"), "{still}");
        assert_eq!(still, reactive);
    }
}

#[test]
fn a_page_that_is_still_bare_gets_longer_to_render() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write("assize.toml", "page.patience_ms = 20000");
    let page = "Loading<script>setTimeout(() => { document.body.innerHTML = rows(0, 2, 50) }, 7000)</script>";
    assert_eq!(
        markers(&project, tiles(&whole(&project, &site.page("page", page), &DESKTOP)["contexts"][0])),
        [0, 1]
    );
}

#[test]
fn a_slow_web_font_is_waited_for() {
    let (project, site) = (Project::without_git(), Site::start());
    let digests = |source: &str| {
        // The second face is first asked for when scrolling adds its text.
        let page = format!(
            "<style>@font-face {{ font-family: One; src: url({source}&1); font-display: swap }}
            @font-face {{ font-family: Two; src: url({source}&2) }}</style>
            <p style='font-family: One; height: 2000px'>Early<p id=late style='font-family: Two; height: 50px'></p>
            <script>onscroll = () => {{ late.textContent ||= 'Late' }}</script>"
        );
        let manifest = whole(&project, &site.page("page", &page), &["--context", "mobile"]);
        Vec::from_iter(tiles(&manifest["contexts"][0]).iter().map(|tile| tile["sha256"].clone()))
    };
    let (quick, absent) = (digests("font.ttf?0"), digests("absent.ttf?"));
    assert!(quick.len() == 2 && quick[0] != absent[0] && quick[1] != absent[1]);
    assert_eq!(digests("font.ttf?3500"), quick);
}

#[test]
fn each_context_has_its_size_and_scheme() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<script>const is = query => Number(matchMedia(query).matches);
        put(mark(innerWidth / 10) + mark(is('(prefers-color-scheme: dark)')) + mark(2 + is('(pointer: coarse)')))</script>";
    let manifest = whole(&project, &site.page("page", page), &[]);
    let seen = manifest["contexts"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["id"], markers(&project, tiles(it))]));
    let expected = json!([
        ["desktop-light-default", [0, 2, 128]],
        ["mobile-light-default", [0, 3, 39]],
        ["desktop-dark-default", [1, 2, 128]],
        ["mobile-dark-default", [1, 3, 39]],
    ]);
    assert_eq!(Value::from_iter(seen), expected);
}

fn not_captured(project: &Project, target: &str, flags: &[&str]) -> String {
    let run = create(project, target, flags);
    assert_eq!(run.code, 4, "{run:#?}");
    assert_eq!(json(project, "pack/manifest.json")["contexts"][0]["capture_incomplete"], true);
    assert!(project.read("pack/review.md").contains("## Not captured"));
    run.json()["not_captured"].to_string()
}

#[test]
fn an_endless_feed_is_incomplete() {
    let (project, site) = (Project::without_git(), Site::start());
    assert!(
        not_captured(&project, &site.url("feed.html?endless"), &["--context", "mobile"])
            .contains("keeps growing")
    );
}

#[test]
fn running_out_of_tiles_is_incomplete() {
    let (project, site) = (Project::without_git(), Site::start());
    let gaps = not_captured(&project, &site.url("tall.html"), &["--context", "desktop", "--max-tiles", "2"]);
    assert!(gaps.contains("--max-tiles"));
    let context = &json(&project, "pack/manifest.json")["contexts"][0];
    assert_eq!((tiles(context).len(), &context["coverage"]["capped"]), (2, &json!(true)));
    assert!(context["coverage"]["reviewed_height_px"].as_u64() < Some(2000));
    assert_eq!(context["coverage"]["page_height_px"], 100_024);
}

#[test]
fn what_cannot_be_reached_is_named() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write("assize.toml", "page.patience_ms = 1500");
    let page = "<iframe id=stalled src=/hang></iframe><iframe id=refused src='/redirect?http://127.0.0.1:1/'></iframe>
        <div id=scaled style='scale: .5; height: 99px; overflow: auto'><p style='height: 900px'></div>
        <div id=passing style='height: 99px; overflow: auto'><p style='height: 900px'>Row</div><p style='height: 3000px'>
        <script>const row = passing, before = row.previousSibling; onscroll = () => scrollY > 900 && scrollY < 2000 ? before.after(row) : row.remove()</script>";
    let gaps =
        not_captured(&project, &site.page("page", page), &["--context", "mobile", "--scope", ".absent"]);
    for name in ["#stalled", "#refused", "#scaled", "#passing", ".absent"] {
        assert!(gaps.contains(name), "{name}: {gaps}");
    }
}

#[test]
fn a_request_or_a_change_that_never_ends_is_a_warning() {
    let (project, site) = (Project::without_git(), Site::start());
    project.write("assize.toml", "page.patience_ms = 1500");
    let page =
        "<img src=/hang><p id=clock></p><script>put(rows(0, 3, 900)); fetch('/hang?poll'); alert('Hello');
        setInterval(() => clock.textContent = Date.now(), 20)</script>";
    let manifest = whole(&project, &site.page("page", page), &DESKTOP);
    assert_eq!(markers(&project, tiles(&manifest["contexts"][0])), [0, 1, 2]);
    let warnings = manifest["warnings"].to_string();
    assert!(warnings.contains("/hang") && warnings.contains("#clock never stops"), "{warnings}");
}

#[test]
fn what_is_not_a_page_is_an_error_and_leaves_no_pack() {
    let (project, site) = (Project::without_git(), Site::start());
    for (target, cause) in [
        (site.url("absent"), "HTTP 404"),
        (site.page("moved", "<script>setTimeout(() => location = '/absent', 200)</script>"), "HTTP 404"),
        (site.url("data.json"), "application/json"),
        ("absent.html".to_owned(), "cannot open absent.html"),
        ("ftp://127.0.0.1/".to_owned(), "ftp://"),
    ] {
        let run = create(&project, &target, &DESKTOP);
        assert!(run.code == 1 && run.stderr.contains(cause), "{run:#?}");
        assert!(!project.path("pack").exists());
    }
    let run = create(&project, &site.url("hang"), &["--context", "desktop", "--timeout", "6000"]);
    assert!(run.code == 1 && run.stderr.contains("--timeout"), "{run:#?}");
}

#[test]
fn hidden_and_masked_elements_are_gone_and_a_scope_gets_its_own_tiles() {
    let (project, site) = (Project::without_git(), Site::start());
    let page = "<script>put(`<p id=clock>${mark(0)}</p><p id=cookies>${mark(1)}</p>${rows(2, 3, 900)}
        <div id=card style='width: 300px'>${rows(3, 5, 1000)}</div>`)</script>";
    let flags = ["--context", "desktop", "--mask", "#clock", "--hide", "#cookies", "--scope", "#card"];
    let manifest = whole(&project, &site.page("page", page), &flags);
    let context = &manifest["contexts"][0];
    assert_eq!(markers(&project, tiles(context)), [2, 3, 4]);
    let first = image(&project, &context["tiles"][0]["file"]);
    assert!(first.rgb[20 * 1280 * 3..21 * 1280 * 3].iter().all(|&it| it.abs_diff(128) <= 1));
    let scoped = || tiles(context).iter().filter(|tile| tile["scope"] == "#card");
    assert_eq!(markers(&project, scoped()), [3, 4]);
    assert!(scoped().all(|tile| tile["width"] == 300));
    assert_eq!(context["scopes"], json!([{ "selector": "#card", "tiles": 2 }]));

    let run = create(&project, &site.url("page"), &["--context", "desktop", "--hide", "p {"]);
    assert!(run.code == 1 && run.stderr.contains("not a valid CSS selector"), "{run:#?}");
    assert_eq!(json(&project, "pack/manifest.json"), manifest, "a failed run leaves the old pack");
}
