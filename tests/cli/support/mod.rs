//! What the tests share.

pub mod eyes;
pub mod forge;
pub mod github;
pub mod model_server;
pub mod outside;
pub mod panel;
mod project;
pub mod search_path;

pub use model_server::{ModelServer, Reply, Request};
pub use project::{Project, Run};
