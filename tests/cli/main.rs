//! Tests of the real binary on the real runtimes, in one executable so that it is linked once.

#[cfg(unix)]
mod clean_up;
mod codex;
#[cfg(unix)]
mod install;
#[cfg(unix)]
mod live;
#[cfg(unix)]
mod setup_errors;
mod support;
