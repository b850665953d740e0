//! `review-pack`, against a real browser. `scripts/install-browser.sh` installs one.

mod browser;
mod capture;
mod checks;
mod dead;
mod login;
mod pack;
mod redirects;
mod site;
mod states;
mod support;
#[cfg(target_os = "linux")]
mod tls;
mod widths;
