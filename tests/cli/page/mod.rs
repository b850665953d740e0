//! `review-pack`, against a real browser. `scripts/install-browser.sh` installs one.

mod browser;
mod capture;
mod checks;
mod login;
mod pack;
mod site;
mod states;
mod support;
#[cfg(target_os = "linux")]
mod tls;
