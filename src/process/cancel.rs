//! The user's wish to stop.

use std::sync::atomic::{AtomicBool, Ordering};

use super::platform;

static CANCELLED: AtomicBool = AtomicBool::new(false);

/// From here on, SIGINT, SIGTERM and SIGHUP ask every wait to end, so that clean-up runs.
pub fn take_charge() {
    platform::adopt_orphans();
    // This fails only when called twice, and then the first handler serves.
    let _ = ctrlc::set_handler(|| CANCELLED.store(true, Ordering::SeqCst));
}

pub fn cancelled() -> bool {
    CANCELLED.load(Ordering::SeqCst)
}
