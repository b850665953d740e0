//! A browser that is reached by address.

use std::io::ErrorKind;
use std::net::TcpStream;
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use reqwest::Url;
use serde_json::Value;
use tungstenite::protocol::WebSocketConfig;
use tungstenite::stream::MaybeTlsStream;
use tungstenite::{Error, Message, WebSocket};

use super::connection::{Connection, Inbox};

/// One thread both reads and writes, since a TLS stream cannot be split. It turns from one to the other this often.
const TURN: Duration = Duration::from_millis(2);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);

/// No error quotes more of the address than its host, since the rest may be a token.
pub fn connect(address: &str, connection: &Connection) -> Result<()> {
    let url = Url::parse(address).context("page.browser is not a valid address")?;
    let host = url.host_str().unwrap_or_default().to_owned();
    let socket = open(url).with_context(|| {
        format!("cannot reach the browser at {host}; check page.browser and that the browser is running")
    })?;
    let (inbox, outgoing) = connection.ends();
    std::thread::spawn(move || relay(socket, &inbox, &outgoing));
    Ok(())
}

fn open(mut url: Url) -> Result<WebSocket<MaybeTlsStream<TcpStream>>> {
    if url.scheme().starts_with("http") {
        url = discover(url)?;
    }
    crate::base::http::install_tls();
    let stream = url
        .socket_addrs(|| None)?
        .iter()
        .find_map(|address| TcpStream::connect_timeout(address, CONNECT_TIMEOUT).ok())
        .context("nothing accepts the connection")?;
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(CONNECT_TIMEOUT))?;
    let control = stream.try_clone()?;
    let config = WebSocketConfig::default().max_frame_size(Some(64 << 20));
    let (socket, _) = tungstenite::client_tls_with_config(url.as_str(), stream, Some(config), None)
        .map_err(|error| anyhow!("{error}"))?;
    control.set_read_timeout(Some(TURN))?;
    Ok(socket)
}

/// Asks the browser for its socket's path. The host stays, since a browser in a container knows only its own.
fn discover(mut url: Url) -> Result<Url> {
    url.set_path(&format!("{}/json/version", url.path().trim_end_matches('/')));
    let client = crate::base::http::client(url.as_str())?;
    let fetch = async {
        client.get(url.clone()).timeout(CONNECT_TIMEOUT).send().await?.error_for_status()?.json().await
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let about: Value = runtime.block_on(fetch).map_err(reqwest::Error::without_url)?;
    let named = about["webSocketDebuggerUrl"].as_str().context("it is not a DevTools endpoint")?;
    url.set_path(Url::parse(named)?.path());
    let _ = url.set_scheme(if url.scheme() == "https" { "wss" } else { "ws" });
    Ok(url)
}

fn relay(mut socket: WebSocket<MaybeTlsStream<TcpStream>>, inbox: &Inbox, outgoing: &Receiver<String>) {
    loop {
        let step = match outgoing.try_recv() {
            Ok(command) => socket.send(Message::text(command)),
            Err(TryRecvError::Empty) => socket.read().map(|message| inbox.deliver(&message.into_data())),
            Err(TryRecvError::Disconnected) => return,
        };
        match step {
            Err(Error::Io(error))
                if matches!(
                    error.kind(),
                    ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted
                ) => {}
            Err(_) => return,
            Ok(()) => {}
        }
    }
}
