//! What our own set-up kept a traced call from: a write, a connection, or a file of the real home.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use super::names::{HOME, Names};
use super::runs::Run;
use crate::confine::{Capabilities, NetworkAccess};
use crate::evidence::Record;
use crate::helpers::trace_log::Address;
use crate::hooks::evidence::{Affected, SetupFault, SetupFaultKind};
use crate::hooks::footprint::{Footprint, LackKind};
use crate::hooks::source::syntax::base_name;
use crate::process;
use crate::spec::Surroundings;
use crate::text::excerpt;

const NOT_PERMITTED: i32 = 1;
const NO_ACCESS: i32 = 13;
const READ_ONLY: i32 = 30;
const REFUSED: i32 = 111;
const DNS_PORT: u16 = 53;

/// How a launch differs from the user's own surroundings.
#[derive(Clone, Copy)]
pub struct Limits<'a> {
    /// None when unconfined.
    pub capabilities: Option<Capabilities>,
    pub network: &'a NetworkAccess,
    /// Those of the test's own services.
    pub own_ports: &'a [u16],
    pub real_home: Option<&'a Path>,
    /// Their names only.
    pub users_variables: &'a BTreeSet<String>,
}

type Obstacle = (SetupFaultKind, String);

impl Limits<'_> {
    pub fn first_obstacle(
        &self,
        runs: &[Run],
        footprint: &Footprint,
        record: &Record,
        names: &Names,
        who: Affected,
    ) -> Option<SetupFault> {
        let in_a_run = |run| {
            self.refused_write(run, names).or_else(|| self.refused_connection(run)).or_else(|| self.kept_offline(run))
        };
        // What goes on in the background has no part in the hook's answer.
        let certain = runs
            .iter()
            .filter(|run| !run.is_left)
            .find_map(in_a_run)
            .or_else(|| self.needed_at_home(runs, footprint, names));
        let spoils_a_decision = certain.is_some();
        let (kind, subject) = certain.or_else(|| self.sought_at_home(footprint, record))?;
        Some(SetupFault { who, kind, subject, spoils_a_decision })
    }

    pub fn cuts_off(&self, port: u16) -> bool {
        let is_open = self.network.ports.contains(&port) || self.own_ports.contains(&port);
        self.capabilities.is_some_and(|capabilities| capabilities.no_network) && !is_open
    }

    fn refused_write(&self, run: &Run, names: &Names) -> Option<Obstacle> {
        self.capabilities?;
        let mut refused = run
            .touches
            .iter()
            .filter(|touch| touch.is_a_change() && matches!(touch.error, Some(NOT_PERMITTED | NO_ACCESS | READ_ONLY)));
        // An interpreter does without its caches.
        let is_a_cache = |path: &str| run.runs_scripts() && !run.is_shell() && names.is_installed(path);
        let touch = refused.find(|touch| !is_a_cache(&touch.path) && is_closed_by_us(Path::new(&touch.path)))?;
        Some((SetupFaultKind::RefusedWrite, touch.path.clone()))
    }

    fn refused_connection(&self, run: &Run) -> Option<Obstacle> {
        if self.network.anywhere {
            return None;
        }
        let is_cut_off = self.capabilities.is_some_and(|capabilities| capabilities.no_network);
        let by_name = || (SetupFaultKind::NoNetwork, run.hosts.first().map_or("a host", String::as_str).to_owned());
        run.connections.iter().find_map(|(address, error)| match address {
            Address::Proxy => Some(by_name()),
            _ if !is_cut_off => None,
            Address::Datagrams => Some(by_name()),
            Address::Internet(resolver) if resolver.port() == DNS_PORT => Some(by_name()),
            _ if error.is_none() => None,
            Address::Internet(address) if address.ip().is_loopback() || address.ip().is_unspecified() => {
                // A client tries both of the loopback's addresses.
                let is_reached = |(other, error): &(Address, Option<i32>)| {
                    error.is_none() && matches!(other, Address::Internet(other) if other.port() == address.port())
                };
                let is_closed =
                    *error == Some(REFUSED) && self.cuts_off(address.port()) && !run.connections.iter().any(is_reached);
                is_closed.then(|| (SetupFaultKind::ClosedPort, address.port().to_string()))
            }
            Address::Internet(address) => Some((SetupFaultKind::NoNetwork, address.to_string())),
            Address::SocketFile(path) => (*error == Some(REFUSED) && !path.contains("/nscd/"))
                .then(|| (SetupFaultKind::ClosedSocket, path.clone())),
        })
    }

    /// A launcher that we told to stay offline tries no connection, so only its own message shows what it lacked.
    fn kept_offline(&self, run: &Run) -> Option<Obstacle> {
        let signs = &Surroundings::load().ok()?.signs;
        let mut names = run.image.arguments.iter().take(2).map(|word| base_name(word).trim_end_matches("-cli.js"));
        if self.network.anywhere
            || !run.has_failed()
            || !names.any(|name| signs.launchers.iter().any(|known| known == name))
        {
            return None;
        }
        Some((SetupFaultKind::NoNetwork, excerpt(run.said.lines().find(|line| signs.network.is_in(line))?)))
    }

    fn needed_at_home(&self, runs: &[Run], footprint: &Footprint, names: &Names) -> Option<Obstacle> {
        let misses = runs
            .iter()
            .flat_map(|run| run.touches.iter().map(move |touch| (run, touch)))
            .filter(|(_, touch)| touch.is_a_miss());
        let is_needed = |run: &Run, path: &str| {
            // Python sees the packages that the user installed for themselves only in their own home.
            (run.has_failed() && path.ends_with("/site-packages") && run.said.contains("ModuleNotFoundError"))
                || footprint.lacks.iter().any(|lack| match lack.kind {
                    LackKind::Program => lack.name == base_name(path),
                    LackKind::Script | LackKind::File => lack.name == names.name(path),
                })
        };
        let mut needed =
            misses.filter(|(run, touch)| is_needed(run, &touch.path)).map(|(_, touch)| names.name(&touch.path));
        Some((SetupFaultKind::ThrowawayHome, needed.find(|name| self.is_in_the_real_home(name))?))
    }

    /// A guard may well look at the very file that it is asked about.
    fn sought_at_home(&self, footprint: &Footprint, record: &Record) -> Option<Obstacle> {
        let payload = record.payload.to_string();
        let is_the_calls = |name: &str| payload.contains(name.trim_start_matches('~'));
        let is_a_profile = |name: &str| {
            Surroundings::load().is_ok_and(|known| known.profiles.iter().any(|profile| profile == base_name(name)))
        };
        let mut sought = footprint.optional_files.iter().filter(|name| !is_the_calls(name) && !is_a_profile(name));
        Some((SetupFaultKind::ThrowawayHome, sought.find(|name| self.is_in_the_real_home(name))?.clone()))
    }

    fn is_in_the_real_home(&self, name: &str) -> bool {
        name.strip_prefix(HOME).zip(self.real_home).is_some_and(|(inner, home)| home.join(inner).exists())
    }
}

/// Its permissions would let the user write there, and yet a write is refused. A program is only named as the one that tried.
pub fn is_closed_by_us(path: &Path) -> bool {
    let Some(nearest) = path.ancestors().find(|above| above.exists()) else { return false };
    let is_refused = if nearest.is_dir() {
        tempfile::tempfile_in(nearest).is_err()
    } else {
        nearest.is_file() && which::which(nearest).is_err() && fs::File::options().append(true).open(nearest).is_err()
    };
    is_refused && process::permits_writing(nearest)
}
