//! Which connections a confined process may make: those to what was started inside, and those that the user allowed.

use std::collections::HashSet;
use std::ffi::OsStr;
use std::fs;
use std::net::{IpAddr, SocketAddr};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use nix::libc;

use super::gate::HeldCall;
use crate::confine::policy::Enclosure;

#[derive(Debug, PartialEq)]
pub enum Destination {
    Internet(SocketAddr),
    SocketFile(PathBuf),
    /// A Unix socket with no file, which belongs to a network namespace.
    Abstract,
    Other,
}

pub struct Gatekeeper {
    enclosure: Enclosure,
    open_ports: HashSet<u16>,
}

impl Gatekeeper {
    pub fn new(enclosure: &Enclosure) -> Self {
        Self { enclosure: enclosure.clone(), open_ports: enclosure.network.ports.iter().copied().collect() }
    }

    pub fn admits(&mut self, connect: &HeldCall) -> bool {
        let length = (connect.arguments[2] as u32 as usize).min(size_of::<libc::sockaddr_storage>());
        let Some(bytes) = connect.bytes(1, length) else {
            // It may be the runtime itself, on its way to the model.
            return [size_of::<libc::sockaddr_in>(), size_of::<libc::sockaddr_in6>()].contains(&length);
        };
        match destination(&bytes) {
            Some(Destination::Internet(_)) if self.enclosure.has_own_network() || self.enclosure.network.anywhere => {
                true
            }
            Some(Destination::Internet(address)) => self.is_open(address),
            Some(Destination::SocketFile(path)) => is_own_socket(&connect.seen_from_here(libc::AT_FDCWD, &path)),
            Some(Destination::Abstract) => self.enclosure.has_own_network(),
            // The kernel refuses what is malformed.
            Some(Destination::Other) | None => true,
        }
    }

    fn is_open(&mut self, address: SocketAddr) -> bool {
        let (host, port) = (address.ip().to_canonical(), address.port());
        if !host.is_loopback() && !host.is_unspecified() {
            return false;
        }
        if !self.open_ports.contains(&port) && is_own_port(port) {
            self.open_ports.insert(port);
        }
        self.open_ports.contains(&port)
    }
}

pub fn destination(bytes: &[u8]) -> Option<Destination> {
    let (family, rest) = bytes.split_first_chunk()?;
    let at_port = |host: IpAddr| Some(Destination::Internet((host, u16::from_be_bytes(*rest.first_chunk()?)).into()));
    match i32::from(u16::from_ne_bytes(*family)) {
        libc::AF_INET => at_port(IpAddr::from(*rest.get(2..)?.first_chunk::<4>()?)),
        libc::AF_INET6 => at_port(IpAddr::from(*rest.get(6..)?.first_chunk::<16>()?)),
        libc::AF_UNIX => match rest.split(|byte| *byte == 0).next()? {
            [] => Some(Destination::Abstract),
            path => Some(Destination::SocketFile(OsStr::from_bytes(path).into())),
        },
        _ => Some(Destination::Other),
    }
}

/// A socket can have been made inside only in a directory that can be written there.
fn is_own_socket(path: &Path) -> bool {
    match fs::canonicalize(path) {
        Ok(real) => real.parent().is_some_and(|directory| tempfile::tempfile_in(directory).is_ok()),
        // There is no such socket here, so it is in a sandbox further in, or nowhere.
        Err(_) => true,
    }
}

/// Landlock hides the descriptors of every process outside, so a listener that we can find among them is inside.
fn is_own_port(port: u16) -> bool {
    let listeners = listeners_on(port);
    let entries =
        |directory: PathBuf| fs::read_dir(directory).into_iter().flatten().flatten().map(|entry| entry.path());
    let mut descriptors = entries("/proc".into()).flat_map(|process| entries(process.join("fd")));
    descriptors.any(|descriptor| fs::read_link(descriptor).is_ok_and(|target| listeners.contains(&target)))
}

pub fn has_listener(port: u16) -> bool {
    !listeners_on(port).is_empty()
}

fn listeners_on(port: u16) -> Vec<PathBuf> {
    let tables = ["tcp", "tcp6"].map(|table| fs::read_to_string(format!("/proc/net/{table}")).unwrap_or_default());
    tables.iter().flat_map(|table| table.lines()).filter_map(|row| listener(row, port)).collect()
}

/// What a descriptor links to, if this row of the kernel's table is a socket that listens on the port.
fn listener(row: &str, port: u16) -> Option<PathBuf> {
    const LISTENING: &str = "0A";
    let fields: Vec<_> = row.split_whitespace().collect();
    let [_, local, _, LISTENING, _, _, _, _, _, inode, ..] = fields[..] else { return None };
    local.ends_with(&format!(":{port:04X}")).then(|| format!("socket:[{inode}]").into())
}

#[cfg(test)]
mod tests {
    use nix::sys::socket::{SockaddrLike, SockaddrStorage, UnixAddr};

    use super::*;

    fn read_back(address: &impl SockaddrLike) -> Option<Destination> {
        // SAFETY: these are the bytes that `connect` would be given.
        destination(unsafe { std::slice::from_raw_parts(address.as_ptr().cast(), address.len() as usize) })
    }

    #[test]
    fn an_address_is_read_as_the_system_lays_it_out() {
        for text in ["127.0.0.1:9099", "192.0.2.7:443", "[::1]:258", "[2001:db8::5]:80"] {
            let address: SocketAddr = text.parse().unwrap();
            assert_eq!(read_back(&SockaddrStorage::from(address)), Some(Destination::Internet(address)));
        }
        assert_eq!(read_back(&UnixAddr::new("a/b").unwrap()), Some(Destination::SocketFile("a/b".into())));
        assert_eq!(read_back(&UnixAddr::new_abstract(b"a/b").unwrap()), Some(Destination::Abstract));
        assert_eq!(destination(&(libc::AF_INET as u16).to_ne_bytes()), None);
    }
}
