//! The page that a web tool fetches, served over TLS for a tool that will not speak plain HTTP.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{Ipv4Addr, SocketAddr, TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

pub const PAGE_PATH: &str = "/page";
pub(super) const PAGE: &str = "<!doctype html><title>Hello</title><p>A page for the agent to fetch.";

/// Serves until dropped.
pub struct SecurePage {
    /// As PEM. It is made for this launch, and is valid for the loopback alone.
    pub certificate: String,
    address: SocketAddr,
    is_over: Arc<AtomicBool>,
}

impl SecurePage {
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum algorithms, which a fixed page on the loopback does not need"
    )]
    pub fn start() -> io::Result<Self> {
        let own = rcgen::generate_simple_self_signed([Ipv4Addr::LOCALHOST.to_string()]).map_err(io::Error::other)?;
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .map_err(io::Error::other)?
            .with_no_client_auth()
            .with_single_cert(vec![own.cert.der().clone()], own.signing_key.into())
            .map_err(io::Error::other)?;
        let (config, listener) = (Arc::new(config), TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?);
        let page = Self { certificate: own.cert.pem(), address: listener.local_addr()?, is_over: Arc::default() };
        let is_over = page.is_over.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten().take_while(|_| !is_over.load(Ordering::SeqCst)) {
                let config = config.clone();
                std::thread::spawn(move || answer(stream, config));
            }
        });
        Ok(page)
    }

    pub fn url(&self) -> String {
        format!("https://{}{PAGE_PATH}", self.address)
    }
}

impl Drop for SecurePage {
    fn drop(&mut self) {
        self.is_over.store(true, Ordering::SeqCst);
        // Wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.address);
    }
}

fn answer(stream: TcpStream, config: Arc<ServerConfig>) -> io::Result<()> {
    let mut stream = StreamOwned::new(ServerConnection::new(config).map_err(io::Error::other)?, stream);
    for header in BufReader::new(&mut stream).lines() {
        if header?.is_empty() {
            break;
        }
    }
    let headers = format!("content-type: text/html\r\ncontent-length: {}\r\nconnection: close", PAGE.len());
    write!(stream, "HTTP/1.1 200 OK\r\n{headers}\r\n\r\n{PAGE}")?;
    stream.conn.send_close_notify();
    stream.flush()
}
