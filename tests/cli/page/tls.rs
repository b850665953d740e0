//! TLS in front of a loopback port, with a certificate that nobody has signed. Needs `openssl`.

use std::io::{ErrorKind, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use rustls::pki_types::pem::PemObject as _;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use tempfile::TempDir;

pub struct Front {
    pub port: u16,
    folder: TempDir,
}

impl Front {
    pub fn before(inner: u16) -> Self {
        let (listener, folder) = (TcpListener::bind("127.0.0.1:0").unwrap(), TempDir::new().unwrap());
        let request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out certificate.pem -subj /CN=test \
            -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";
        let made = Command::new("openssl").args(request.split_whitespace()).current_dir(&folder).output();
        assert!(made.unwrap().status.success());
        let front = Self { port: listener.local_addr().unwrap().port(), folder };
        #[expect(deprecated, reason = "the program uses the same provider")]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(
                vec![CertificateDer::from_pem_file(front.certificate()).unwrap()],
                PrivateKeyDer::from_pem_file(front.folder.path().join("key.pem")).unwrap(),
            );
        let config = Arc::new(config.unwrap());
        std::thread::spawn(move || {
            for outer in listener.incoming().flatten() {
                let config = config.clone();
                std::thread::spawn(move || relay(outer, config, inner));
            }
        });
        front
    }

    pub fn certificate(&self) -> PathBuf {
        self.folder.path().join("certificate.pem")
    }
}

fn relay(outer: TcpStream, config: Arc<ServerConfig>, port: u16) -> std::io::Result<()> {
    let mut inner = TcpStream::connect(("127.0.0.1", port))?;
    for stream in [&outer, &inner] {
        stream.set_read_timeout(Some(Duration::from_millis(2)))?;
    }
    let mut outer = StreamOwned::new(ServerConnection::new(config).unwrap(), outer);
    while pass(&mut outer, &mut inner)? && pass(&mut inner, &mut outer)? {}
    Ok(())
}

/// Says whether `from` is still open.
fn pass(from: &mut impl Read, to: &mut impl Write) -> std::io::Result<bool> {
    let mut bytes = [0; 1 << 16];
    match from.read(&mut bytes) {
        Err(error) if error.kind() == ErrorKind::WouldBlock => Ok(true),
        read => read.and_then(|count| to.write_all(&bytes[..count]).map(|()| count > 0)),
    }
}
