//! Runs launches side by side.

use std::ops::ControlFlow;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Condvar, Mutex, PoisonError, mpsc};

use crate::process::lock;

/// Applies `work` on at most `jobs` threads, and keeps the items' order.
pub fn map<T: Sync, R: Send>(items: &[T], jobs: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let mut done = Vec::new();
    each(items, jobs, work, |place, result| {
        done.push((place, result));
        ControlFlow::Continue(())
    });
    done.sort_by_key(|(place, _)| *place);
    done.into_iter().map(|(_, result)| result).collect()
}

/// Hands each result to `take` as it comes. Once that breaks, the items in hand are finished and no other is begun.
pub fn each<T: Sync, R: Send>(
    items: &[T],
    jobs: usize,
    work: impl Fn(&T) -> R + Sync,
    mut take: impl FnMut(usize, R) -> ControlFlow<()>,
) {
    let (sender, finished) = mpsc::channel();
    std::thread::scope(|scope| {
        let (work, mut queue) = (&work, items.iter().enumerate());
        let mut begin_next = || {
            let (place, item) = queue.next()?;
            let sender = sender.clone();
            // A panic is passed on, since a result that never came would be waited for for ever.
            scope.spawn(move || sender.send((place, catch_unwind(AssertUnwindSafe(|| work(item))))).ok());
            Some(())
        };
        let mut in_hand = (0..jobs.max(1)).map_while(|_| begin_next()).count();
        let mut goes_on = true;
        while in_hand > 0
            && let Ok((place, result)) = finished.recv()
        {
            goes_on &= take(place, result.unwrap_or_else(|panic| resume_unwind(panic))).is_continue();
            if !goes_on || begin_next().is_none() {
                in_hand -= 1;
            }
        }
    });
}

/// Keeps the launches of tests that run side by side within `--jobs`.
pub struct Slots {
    free: Mutex<usize>,
    freed: Condvar,
}

impl Slots {
    pub fn new(count: usize) -> Self {
        Self { free: Mutex::new(count), freed: Condvar::new() }
    }

    /// Waits for `count` of them, and holds them during `work`.
    pub fn hold<R>(&self, count: usize, work: impl FnOnce() -> R) -> R {
        *self.freed.wait_while(lock(&self.free), |free| *free < count).unwrap_or_else(PoisonError::into_inner) -= count;
        let result = catch_unwind(AssertUnwindSafe(work));
        *lock(&self.free) += count;
        self.freed.notify_all();
        result.unwrap_or_else(|panic| resume_unwind(panic))
    }
}
