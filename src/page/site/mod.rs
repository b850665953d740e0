//! A site: starting it, finding its pages, and the record that lets a change to its sources through the gate.

mod checkout;
mod files;
pub mod gate;
mod pages;
pub mod record;
mod server;
mod settings;
mod sources;

pub use checkout::{Checkouts, ignored, is_packages};
pub use pages::{Explorer, path_of};
pub use server::{Launch, Server};
pub use settings::Settings;
pub use sources::{At, Sources, folder_stamp};

/// The packs of the configured site's last run, under the repository's root.
pub const RUN_FOLDER: &str = ".assize/site";

/// The folder of the site's record and waivers.
pub fn records_in(log_folder: &str) -> String {
    format!("{log_folder}/site")
}
