//! Paths inside the repository, with `/`.

pub fn folder_of(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or("", |at| &path[..at])
}

pub fn file_name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |at| &path[at + 1..])
}

/// `path` as seen from `folder`, relative to the root; `None` if it climbs out of the repository.
pub fn join(folder: &str, path: &str) -> Option<String> {
    let folder = if path.starts_with('/') { "" } else { folder };
    let mut joined = String::with_capacity(folder.len() + 1 + path.len());
    for part in folder.split('/').chain(path.split(['/', '\\'])) {
        match part {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(folder_of(&joined).len()),
            _ if joined.is_empty() => joined.push_str(part),
            _ => {
                joined.push('/');
                joined.push_str(part);
            }
        }
    }
    Some(joined)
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
