//! Whom a process means to reach. Without a network, a host's name shows only in what it asks a resolver or a proxy.

use std::net::SocketAddr;

use crate::confine::{Destination, destination, has_listener};
use crate::helpers::trace_log::Address;

pub const PROXY: &str = "HTTPS_PROXY";
pub const DNS_PORT: u16 = 53;
const DNS_HEADER: usize = 12;

pub fn address(bytes: &[u8]) -> Option<Address> {
    match destination(bytes)? {
        Destination::Internet(address) => {
            let address = SocketAddr::new(address.ip().to_canonical(), address.port());
            let is_proxy = std::env::var(PROXY).is_ok_and(|proxy| proxy.ends_with(&format!("//{address}")));
            Some(if is_proxy { Address::Proxy } else { Address::Internet(address) })
        }
        Destination::SocketFile(path) => Some(Address::SocketFile(path.to_string_lossy().into_owned())),
        Destination::Abstract | Destination::Other => None,
    }
}

/// A socket that does not wait learns of this only later.
pub fn will_be_refused(address: &Address) -> bool {
    matches!(address, Address::Internet(address) if address.ip().is_loopback() && !has_listener(address.port()))
}

/// From the first bytes that were sent there.
pub fn asked_of(address: &Address, bytes: &[u8]) -> Option<String> {
    match address {
        Address::Proxy => in_request(&String::from_utf8_lossy(bytes)),
        Address::Internet(resolver) if resolver.port() == DNS_PORT => in_query(bytes),
        Address::Internet(_) | Address::SocketFile(_) | Address::Datagrams => None,
    }
}

/// Without its port or login, so that it reads as it would from a resolver.
fn in_request(request: &str) -> Option<String> {
    let target = request.split(' ').nth(1)?;
    let authority = target.split_once("://").map_or(target, |(_, rest)| rest).split('/').next()?.rsplit('@').next()?;
    let has_port = |(_, port): &(&str, &str)| port.parse::<u16>().is_ok();
    Some(authority.rsplit_once(':').filter(has_port).map_or(authority, |(host, _)| host).to_owned())
}

fn in_query(query: &[u8]) -> Option<String> {
    let (mut rest, mut labels) = (query.get(DNS_HEADER..)?, Vec::new());
    while let (length @ 1.., after) = rest.split_first().map(|(length, after)| (usize::from(*length), after))? {
        let (label, after) = after.split_at_checked(length)?;
        labels.push(String::from_utf8_lossy(label));
        rest = after;
    }
    Some(labels.join("."))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_proxy_is_asked_for_a_host_with_no_port_or_login() {
        for request in ["CONNECT a.example:443 HTTP/1.1", "POST http://me:word@a.example/b:c HTTP/1.1"] {
            assert_eq!(in_request(request).as_deref(), Some("a.example"));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]
        #[test]
        fn a_query_gives_its_name_and_one_that_is_cut_short_gives_none(labels in prop::collection::vec("[a-z]{1,9}", 1..4), cut in 1..12usize) {
            let mut query = vec![0; DNS_HEADER];
            for label in &labels {
                query.push(label.len() as u8);
                query.extend(label.bytes());
            }
            query.push(0);
            prop_assert_eq!(in_query(&query), Some(labels.join(".")));
            prop_assert_eq!(in_query(&query[..query.len() - cut]), None);
        }
    }
}
