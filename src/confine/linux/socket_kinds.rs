//! Refuses the kinds of socket that can reach the host without passing the gate.

use std::error::Error;

use nix::libc;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq};
use seccompiler::{BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCondition, SeccompFilter, SeccompRule};

pub fn refuse_unwatched(has_gate: bool, may_send_datagrams: bool) -> Result<(), Box<dyn Error>> {
    let condition = |argument, test, value: i32| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, test, value.unsigned_abs().into())
    };
    // A datagram needs no `connect`, since each one can name its own address.
    let is_datagram = condition(1, MaskedEq(0xf), libc::SOCK_DGRAM)?;
    let all_of = |family| SeccompRule::new(vec![condition(0, Eq, family)?]);
    let datagrams_of = |family| SeccompRule::new(vec![condition(0, Eq, family)?, is_datagram.clone()]);

    let mut sockets = vec![all_of(libc::AF_VSOCK)?];
    sockets.push(if has_gate { datagrams_of(libc::AF_UNIX)? } else { all_of(libc::AF_UNIX)? });
    if !may_send_datagrams {
        sockets.extend([datagrams_of(libc::AF_INET)?, datagrams_of(libc::AF_INET6)?]);
    }
    let refused = [
        (libc::SYS_socket, sockets),
        (libc::SYS_socketpair, vec![datagrams_of(libc::AF_UNIX)?]),
        // It makes and connects sockets without those system calls.
        (libc::SYS_io_uring_setup, Vec::new()),
    ];
    let refusal = SeccompAction::Errno(libc::EACCES.unsigned_abs());
    let filter = SeccompFilter::new(refused.into(), SeccompAction::Allow, refusal, std::env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
