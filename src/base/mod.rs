//! Files, git, text and the network. Nothing here knows of reviews.

pub mod appendix;
pub mod diff;
mod digest;
pub mod encoding;
pub mod escape;
pub mod files;
#[cfg(test)]
pub mod fixture;
pub mod git_log;
pub mod http;
pub mod interrupt;
pub mod paths;
pub mod patterns;
pub mod process;
pub mod quote;
pub mod repo;
pub mod secrets;
pub mod settings;
pub mod source;
pub mod templates;
pub mod text;
pub mod tree;
pub mod trust;

pub use digest::Digest;
pub use escape::{one_line, shell_word};
pub use files::{fill_atomically, write_atomically};
pub use paths::{file_name, folder_of, inside_root};
pub use repo::{CONFIG_FILE, Repo};
pub use secrets::Masker;
pub use source::{Edit, Source, Unreadable, content_digest};
pub use text::{counted, word};
pub use tree::Tree;
pub use trust::Trust;
