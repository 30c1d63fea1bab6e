//! Landlock: it needs no privilege, namespace or program.

use std::error::Error;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, AccessFs, CompatLevel, Compatible, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope,
    path_beneath_rules,
};

const DEVICES: [&str; 6] = ["/dev/null", "/dev/zero", "/dev/full", "/dev/tty", "/dev/ptmx", "/dev/pts"];
/// Where semaphores live, without which Python has no pool of processes.
const SHARED_MEMORY: &str = "/dev/shm";

/// All that may be changed.
pub fn open_places(writable: &Path) -> Vec<PathBuf> {
    let mut places = Vec::from(DEVICES.map(PathBuf::from));
    places.push(writable.to_owned());
    // Other launches would lie there too.
    if !writable.starts_with(SHARED_MEMORY) {
        places.push(SHARED_MEMORY.into());
    }
    places
}

/// Applies to this thread, and to all that it starts.
pub fn restrict_to(open: &[PathBuf]) -> Result<(), Box<dyn Error>> {
    // Before its second version, Landlock refuses every move of a file to another directory.
    let (required, wanted) = (AccessFs::from_write(ABI::V2), AccessFs::from_write(ABI::V3));
    let status = Ruleset::default()
        .set_compatibility(CompatLevel::HardRequirement)
        .handle_access(required)
        .map_err(|_| "this kernel lacks it, or has it switched off")?
        .set_compatibility(CompatLevel::BestEffort)
        .handle_access(wanted)?
        .scope(Scope::Signal)?
        .create()?
        .add_rules(path_beneath_rules(open, wanted))?
        .restrict_self()?;
    if status.ruleset == RulesetStatus::NotEnforced {
        return Err("the kernel did not enforce it".into());
    }
    Ok(())
}
