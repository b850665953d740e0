//! The images of a ticket, as files that its holder can open for as long as it holds the ticket.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use crate::evidence::{Desk, Picture};
use crate::files::write_atomically;

/// Inside the repository, where a host lets its subagents read without asking.
pub const VIEWS_FOLDER: &str = ".assize/views";

#[derive(Debug, Serialize)]
pub struct View {
    pub name: String,
    pub path: PathBuf,
    #[serde(skip)]
    pub picture: Picture,
}

pub fn write(root: &Path, ticket: &str, pictures: Vec<Picture>) -> Result<Vec<View>> {
    let folder = root.join(VIEWS_FOLDER).join(ticket);
    let write = |picture: Picture| {
        let path = folder.join(picture.file_name());
        if !path.exists() {
            write_atomically(&path, &picture.png)?;
        }
        Ok(View { name: picture.name.clone(), path, picture })
    };
    pictures.into_iter().map(write).collect()
}

/// Removes the images of this desk's spent tickets.
pub fn sweep(root: &Path, desk: &Desk) {
    for folder in fs::read_dir(root.join(VIEWS_FOLDER)).into_iter().flatten().flatten() {
        let ticket = folder.file_name().to_string_lossy().into_owned();
        if desk.knows(&ticket) && desk.ticket(&ticket).is_err() {
            let _ = fs::remove_dir_all(folder.path());
        }
    }
}
