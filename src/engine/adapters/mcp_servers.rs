//! Some TUIs take a prompt before their MCP servers have answered, and then offer the model none of their tools.

use std::collections::BTreeSet;
use std::path::Path;
use std::time::{Duration, Instant};

use super::context::Context;
use crate::helpers::mcp;

/// A user's settings can keep a server from starting at all, which the turn will then show.
const LONGEST_WAIT: Duration = Duration::from_secs(20);

pub struct StartingServers {
    since: Instant,
    /// A resumed session starts its servers again, so earlier listings are counted in.
    listings_due: usize,
}

impl StartingServers {
    /// Call this before the runtime is started.
    pub fn of(context: &Context) -> Self {
        let calls = context.plan.calls().into_iter().filter(|call| call.action.tool == "mcp");
        let servers: BTreeSet<_> = calls.map(|call| call.action.values.get("server")).collect();
        Self { since: Instant::now(), listings_due: listings(context) + servers.len() }
    }

    pub fn are_ready(&self, context: &Context) -> bool {
        self.since.elapsed() > LONGEST_WAIT || listings(context) >= self.listings_due
    }
}

fn listings(context: &Context) -> usize {
    context.places.read(Path::new(&context.places.launch).join(mcp::LISTINGS_FILE)).lines().count()
}
