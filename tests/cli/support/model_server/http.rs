//! Just enough HTTP for one request a connection, with control over when each byte is sent.

use std::collections::HashMap;
use std::io::{self, BufRead as _, BufReader, Read as _, Write as _};
use std::net::TcpStream;

use serde_json::Value;

/// By the name in lower case.
pub type Headers = HashMap<String, String>;

pub struct Exchange {
    pub path: String,
    pub headers: Headers,
    pub body: Vec<u8>,
    stream: TcpStream,
    begun: bool,
}

impl Exchange {
    pub fn read(stream: TcpStream) -> Option<Self> {
        stream.set_nodelay(true).ok()?;
        let mut reader = BufReader::new(&stream);
        let mut lines = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
        let path = lines.next()?.strip_prefix("POST ")?.split(' ').next()?.to_owned();
        let field = |line: String| {
            line.split_once(':').map(|(name, value)| (name.to_lowercase(), value.trim().into()))
        };
        let headers: Headers = lines.filter_map(field).collect();
        let mut body = vec![0; headers.get("content-length")?.parse().ok()?];
        reader.read_exact(&mut body).ok()?;
        Some(Self { path, headers, body, stream, begun: false })
    }

    pub fn send(mut self, status: u16, body: &Value) {
        self.write(status, "application/json", &body.to_string());
    }

    /// Adds to the response's body, which ends when this is dropped. The first call sends the head.
    pub fn write(&mut self, status: u16, content_type: &str, text: &str) {
        let mut head = String::new();
        if !std::mem::replace(&mut self.begun, true) {
            let extra = match status {
                300..400 => format!("location: {}\r\n", self.path),
                400.. => "retry-after: 0.005\r\n".to_owned(),
                _ => String::new(),
            };
            head = format!(
                "HTTP/1.1 {status} -\r\ncontent-type: {content_type}\r\nconnection: close\r\n{extra}\r\n"
            );
        }
        let _ = self.stream.write_all((head + text).as_bytes());
    }

    pub fn wait_for_close(mut self) {
        let _ = io::copy(&mut self.stream, &mut io::sink());
    }
}
