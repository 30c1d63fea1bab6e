//! Progress, for whoever shows it.

/// Hears how a probe is getting on.
pub trait Observer: Sync {
    fn warn(&self, text: &str);
    fn launches_added(&self, count: usize);
    fn launch_finished(&self);
}
