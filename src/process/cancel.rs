//! The user's request to stop.

use std::sync::atomic::Ordering;

use super::platform;

/// From here on, a request to stop asks every wait to end, so that clean-up runs.
pub fn take_charge() {
    platform::adopt_orphans();
    platform::catch_requests_to_stop();
}

pub fn cancelled() -> bool {
    platform::STOP_REQUESTED.load(Ordering::SeqCst)
}
