//! What a confined process does to itself on Linux.

mod connections;
mod gate;
mod socket_kinds;
mod writes;

use std::error::Error;

use connections::Gatekeeper;

use super::policy::{Enclosure, Method};

/// Returns whether connections are judged one by one. Where the kernel will not have that, Unix sockets are refused whole.
pub fn restrict(enclosure: &Enclosure) -> Result<bool, Box<dyn Error>> {
    nix::sys::prctl::set_no_new_privs()?;
    if enclosure.method == Method::Landlock {
        writes::restrict_to(&enclosure.writable)?;
    }
    let mut gatekeeper = Gatekeeper::new(enclosure);
    let has_gate = gate::install(move |caller, address| gatekeeper.admits(caller, address)).is_ok();
    let may_send_datagrams = enclosure.has_own_network() || enclosure.network.anywhere;
    socket_kinds::refuse_unwatched(has_gate, may_send_datagrams)?;
    Ok(has_gate)
}
