//! Models as reviewers: which one fills a seat, how it is asked, and what that costs.

mod toolbox;

pub use toolbox::{ToolSpec, Toolbox};
