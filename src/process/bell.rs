//! Waiting across threads.

use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

/// Locks a mutex whose data stays usable even if another thread failed while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Rung by whatever a supervisor may be waiting for: output, an exit, a model request.
#[derive(Clone, Default)]
pub struct Bell(Arc<(Mutex<bool>, Condvar)>);

impl Bell {
    /// Files and signals ring no bell, so a wait is never longer than this.
    const LONGEST_WAIT: Duration = Duration::from_millis(25);

    pub fn ring(&self) {
        *lock(&self.0.0) = true;
        self.0.1.notify_all();
    }

    pub fn wait(&self) {
        let waited = self.0.1.wait_timeout_while(lock(&self.0.0), Self::LONGEST_WAIT, |rung| !*rung);
        *waited.unwrap_or_else(PoisonError::into_inner).0 = false;
    }
}
