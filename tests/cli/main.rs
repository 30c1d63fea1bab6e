//! Tests of the real binary on the real runtimes, in one executable so that it is linked once.

#[cfg(unix)]
mod action;
mod baselines;
#[cfg(unix)]
mod clean_up;
mod codex;
mod diff;
mod generated;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod live;
#[cfg(unix)]
mod setup_errors;
mod support;
