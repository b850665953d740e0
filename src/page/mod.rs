//! Rendered pages: a browser captures them as tiles, rules check them, and a pack holds the result.

pub mod address;
mod browser;
mod capture;
mod checks;
pub mod compare;
mod context;
pub mod geometry;
pub mod harnery;
mod login;
pub mod pack;
pub mod pixels;
pub mod review;
mod settings;
pub mod site;
mod target;
mod tiling;
pub mod views;

pub use browser::try_browser;
pub use context::Context;
pub use login::Login;
pub use settings::{PageConfig, Settings};
pub use target::Target;
