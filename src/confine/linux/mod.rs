//! What a confined process does to itself on Linux.

mod attributes;
pub mod connections;
mod file_systems;
mod gate;
pub mod namespaces;
mod renames;
mod socket_kinds;
mod writes;

use std::error::Error;

use connections::Gatekeeper;
use gate::HeldCall;
use nix::errno::Errno;
use nix::libc;

use super::policy::Enclosure;

/// Returns whether the gate is in place. Where the kernel will not have one, Unix sockets are refused whole.
pub fn restrict(enclosure: &Enclosure) -> Result<bool, Box<dyn Error>> {
    nix::sys::prctl::set_no_new_privs()?;
    let open = writes::open_places(&enclosure.writable);
    let mut held = vec![libc::SYS_connect];
    if enclosure.method.has_namespaces() {
        held.extend(renames::CALLS);
    } else {
        writes::restrict_to(&open)?;
        held.extend(attributes::numbers());
    }

    let mut gatekeeper = Gatekeeper::new(enclosure);
    let decide = move |call: &HeldCall| {
        if call.number == libc::SYS_connect {
            // What a caller gets in a network of its own, where nobody listens at that address.
            return if gatekeeper.admits(call) { Ok(()) } else { Err(Errno::ECONNREFUSED) };
        }
        if renames::CALLS.contains(&call.number) {
            renames::make_way(call);
            return Ok(());
        }
        if attributes::would_change_outside(call, &open) { Err(Errno::EACCES) } else { Ok(()) }
    };
    let has_gate = gate::install(&held, decide).is_ok();
    let may_send_datagrams = enclosure.has_own_network() || enclosure.network.anywhere;
    socket_kinds::refuse_unwatched(has_gate, may_send_datagrams)?;
    Ok(has_gate)
}
