//! The images of a ticket, as files that its holder can open for as long as it holds the ticket.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::base::write_atomically;
use crate::engine::Picture;
use crate::engine::tickets::Tickets;

/// Inside the repository, where a host lets its subagents read without asking.
pub const IMAGES_FOLDER: &str = ".assize/views";

#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
pub struct Image {
    pub name: String,
    pub path: PathBuf,
    #[serde(skip)]
    pub picture: Picture,
}

pub fn write(root: &Path, ticket: &str, pictures: Vec<Picture>) -> Result<Vec<Image>> {
    let folder = root.join(IMAGES_FOLDER).join(ticket);
    let write = |picture: Picture| {
        let path = folder.join(picture.file_name());
        if !path.exists() {
            write_atomically(&path, &picture.png)?;
        }
        Ok(Image { name: picture.name.clone(), path, picture })
    };
    pictures.into_iter().map(write).collect()
}

/// Removes the images of one review's spent tickets.
pub fn sweep(root: &Path, tickets: &Tickets) {
    for folder in fs::read_dir(root.join(IMAGES_FOLDER)).into_iter().flatten().flatten() {
        let ticket = folder.file_name().to_string_lossy().into_owned();
        if tickets.knows(&ticket) && tickets.ticket(&ticket).is_err() {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
