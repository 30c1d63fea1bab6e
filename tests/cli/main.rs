//! Tests of the real binary on the real runtimes, in one executable so that it is linked once.
#![cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "some helpers serve only the Linux tests"))]

#[cfg(unix)]
mod action;
#[cfg(unix)]
mod antigravity;
mod baselines;
mod bisect;
mod cache;
#[cfg(unix)]
mod clean_up;
mod codex;
mod diff;
#[cfg(unix)]
mod folders;
mod generated;
#[cfg(unix)]
mod hooks;
#[cfg(unix)]
mod install;
mod layout;
#[cfg(unix)]
mod live;
mod manual;
mod matrix;
#[cfg(unix)]
mod outputs;
#[cfg(unix)]
mod registry;
mod runtimes;
#[cfg(unix)]
mod setup_errors;
mod support;
#[cfg(unix)]
mod terminals;
