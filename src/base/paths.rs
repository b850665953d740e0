//! Paths inside the repository, with `/`.

pub fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `path` as seen from `folder`, relative to the root; `None` if it climbs out of the repository.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut parts = Vec::new();
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." => parts.truncate(parts.len().checked_sub(1)?),
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// The path in a link's destination, unless it leads to another site or stays on the page.
pub fn of_link(target: &str) -> Option<String> {
    let path = target.split(['#', '?']).next()?;
    let is_external = path.contains("://") || path.starts_with("//") || path.starts_with("mailto:");
    (!path.is_empty() && !is_external)
        .then(|| percent_encoding::percent_decode_str(path).decode_utf8_lossy().into_owned())
}

/// The folder with `/` alone between its parts, unless it leads out of the repository.
pub fn inside_root(folder: &str) -> Option<String> {
    let folder = folder.trim();
    join("", folder).filter(|_| !folder.starts_with(['/', '\\']) && !folder.contains(':'))
}
