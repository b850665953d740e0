//! Rendered pages: a browser captures them as tiles, rules check them, and a pack holds the result.

mod browser;
mod capture;
mod checks;
mod context;
mod geometry;
mod login;
pub mod pack;
mod pixels;
mod settings;
mod target;
mod tiling;

pub use context::Context;
pub use login::Login;
pub use settings::Settings;
pub use target::Target;
