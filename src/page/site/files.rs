//! Serves a folder on loopback, as a static host would.

use std::io;
use std::net::Ipv4Addr;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result};
use hyper::body::Incoming;
use hyper::header::{HeaderValue, LOCATION};
use hyper::service::service_fn;
use hyper::{Request, Response, StatusCode};
use hyper_util::rt::TokioIo;
use percent_encoding::percent_decode_str;
use tokio::sync::oneshot;
use tower_http::services::ServeFile;
use tower_http::services::fs::ServeFileSystemResponseBody;

use crate::base::repo::with_slashes;

const INDEX: &str = "index.html";

pub struct Folder {
    root: PathBuf,
    /// No link leads out of this, since what is served is shown to a model.
    limit: Option<PathBuf>,
    hidden: Vec<PathBuf>,
    /// Whether its one page is made to be loaded from any path.
    is_app: bool,
    /// The HTML files, from the root.
    pub pages: Vec<String>,
}

/// Dropping it stops the server.
pub struct Served {
    pub port: u16,
    pub folder: Arc<Folder>,
    _stop: oneshot::Sender<()>,
}

impl Folder {
    pub fn open(root: &Path, limit: Option<&Path>, hidden: &[PathBuf]) -> Result<Self> {
        let (mut walk, skipped) = (ignore::WalkBuilder::new(root), hidden.to_vec());
        walk.standard_filters(false).hidden(true);
        walk.filter_entry(move |it| {
            it.file_name() != "node_modules" && skipped.iter().all(|path| path != it.path())
        });
        let paths =
            walk.build().flatten().filter_map(|it| it.path().strip_prefix(root).ok().map(with_slashes));
        let mut pages: Vec<_> = paths.filter(|it| it.ends_with(".html") || it.ends_with(".htm")).collect();
        pages.sort();
        let index = String::from_utf8_lossy(&std::fs::read(root.join(INDEX)).unwrap_or_default())
            .replace(['"', '\''], "");
        let is_rooted = index.replace("src=//", "").contains("src=/") || index.contains("<base ");
        let (limit, is_app) = (limit.map(dunce::canonicalize).transpose()?, pages == [INDEX] && is_rooted);
        Ok(Self { root: root.to_owned(), limit, hidden: hidden.to_vec(), is_app, pages })
    }

    /// The file for a path, which may leave out `.html`. An app of one page answers every route.
    fn file(&self, path: &str) -> Option<PathBuf> {
        let path = percent_decode_str(path).decode_utf8().ok()?;
        let is_hidden =
            |part: &str| (part.starts_with('.') && part != ".well-known") || part.contains(['\\', ':']);
        let path = Some(path.trim_start_matches('/')).filter(|it| !it.split('/').any(is_hidden))?;
        let is_route = self.is_app && !path.contains('.');
        let files =
            [self.root.join(path), self.root.join(path).join(INDEX), self.root.join(format!("{path}.html"))];
        let file =
            files.into_iter().chain(is_route.then(|| self.root.join(INDEX))).find(|it| it.is_file())?;
        let is_inside = |limit: &PathBuf| dunce::canonicalize(&file).is_ok_and(|it| it.starts_with(limit));
        let is_shown = self.hidden.iter().all(|it| !file.starts_with(it));
        (is_shown && self.limit.as_ref().is_none_or(is_inside)).then_some(file)
    }

    async fn answer(&self, request: Request<Incoming>) -> io::Result<Response<ServeFileSystemResponseBody>> {
        let (path, mut bare) = (request.uri().path(), Response::default());
        let is_whole = ["/", "/index", "/index.html"].iter().any(|end| path.ends_with(end));
        match self.file(path) {
            None => *bare.status_mut() = StatusCode::NOT_FOUND,
            // Its relative links need the slash.
            Some(file) if file.ends_with(INDEX) && file != self.root.join(INDEX) && !is_whole => {
                *bare.status_mut() = StatusCode::FOUND;
                let location = HeaderValue::try_from(format!("/{}/", path.trim_start_matches('/')));
                bare.headers_mut().insert(LOCATION, location.map_err(io::Error::other)?);
            }
            Some(file) => return ServeFile::new(file).try_call(request).await,
        }
        Ok(bare)
    }

    pub fn serve(self) -> Result<Served> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(tokio::net::TcpListener::bind((Ipv4Addr::LOCALHOST, 0)));
        let listener = listener.context("cannot listen on loopback to serve the folder")?;
        let (stop, mut stopped) = oneshot::channel();
        let served = Served { port: listener.local_addr()?.port(), folder: Arc::new(self), _stop: stop };
        let folder = served.folder.clone();
        let accept = async move {
            loop {
                let stream = tokio::select! {
                    Ok((stream, _)) = listener.accept() => stream,
                    _ = &mut stopped => return,
                };
                let folder = folder.clone();
                tokio::spawn(async move {
                    let service = service_fn(|request| folder.answer(request));
                    let http = hyper::server::conn::http1::Builder::new();
                    let _ = stream.set_nodelay(true);
                    let _ = http.serve_connection(TokioIo::new(stream), service).await;
                });
            }
        };
        std::thread::spawn(move || runtime.block_on(accept));
        Ok(served)
    }
}
