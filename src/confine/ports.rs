//! Carries chosen ports from a launch's own loopback to the host's, through a socket file that both sides can reach.

use std::io::{self, Read, Write};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr, TcpListener, TcpStream};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use nix::sys::socket::{Shutdown, shutdown};

use super::policy::Enclosure;

/// The host's end of one port. It is closed when dropped.
pub struct PortRelay {
    socket: PathBuf,
    is_closed: Arc<AtomicBool>,
}

/// None where the loopback is the host's anyway.
fn carried(enclosure: &Enclosure) -> impl Iterator<Item = (u16, PathBuf)> {
    let ports = enclosure.has_own_network().then_some(&enclosure.network.ports);
    ports.into_iter().flatten().map(|port| (*port, enclosure.writable.join(format!("port-{port}"))))
}

fn loopback(port: u16) -> [SocketAddr; 2] {
    [(Ipv4Addr::LOCALHOST, port).into(), (Ipv6Addr::LOCALHOST, port).into()]
}

/// Called outside.
pub fn lead_out(enclosure: &Enclosure) -> io::Result<Vec<PortRelay>> {
    let mut relays = Vec::new();
    for (port, socket) in carried(enclosure) {
        let listener = UnixListener::bind(&socket)?;
        let is_closed = Arc::new(AtomicBool::new(false));
        relays.push(PortRelay { socket, is_closed: is_closed.clone() });
        thread::spawn(move || {
            for inner in listener.incoming().flatten().take_while(|_| !is_closed.load(Ordering::SeqCst)) {
                thread::spawn(move || TcpStream::connect(&loopback(port)[..]).map(|host| join(&host, &inner)));
            }
        });
    }
    Ok(relays)
}

impl Drop for PortRelay {
    fn drop(&mut self) {
        self.is_closed.store(true, Ordering::SeqCst);
        // This wakes the thread that accepts.
        let _ = UnixStream::connect(&self.socket);
        let _ = std::fs::remove_file(&self.socket);
    }
}

/// Called inside. The threads last as long as the process.
pub fn lead_in(enclosure: &Enclosure) -> io::Result<()> {
    for (port, socket) in carried(enclosure) {
        let [first, second] = loopback(port).map(TcpListener::bind);
        let first = first.map_err(|error| io::Error::other(format!("port {port} cannot be carried: {error}")))?;
        // A machine may have no IPv6.
        for listener in [first].into_iter().chain(second) {
            let socket = socket.clone();
            thread::spawn(move || {
                for caller in listener.incoming().flatten() {
                    let socket = socket.clone();
                    thread::spawn(move || UnixStream::connect(socket).map(|outer| join(&caller, &outer)));
                }
            });
        }
    }
    Ok(())
}

fn join(tcp: &TcpStream, unix: &UnixStream) {
    thread::scope(|scope| {
        scope.spawn(|| pour(tcp, unix));
        pour(unix, tcp);
    });
}

/// A broken connection ends like a finished one, and those who use it see the difference.
fn pour(mut from: impl Read, mut to: impl Write + AsFd) {
    let _ = io::copy(&mut from, &mut to);
    let _ = shutdown(to.as_fd().as_raw_fd(), Shutdown::Write);
}
