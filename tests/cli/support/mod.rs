//! What the tests share.

pub mod model_server;
pub mod outside;
pub mod panel;
mod project;

pub use model_server::{ModelServer, Reply, Request};
pub use project::{Project, Run};
