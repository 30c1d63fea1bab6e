//! Finds the project that a directory is in.

use std::path::{Path, PathBuf};

use super::config::{self, Roots};
use crate::spec::Profile;

/// The nearest directory that is a repository or has an agent's config, short of the home.
pub fn root_of(directory: &Path) -> PathBuf {
    let has_config = |above: &Path| {
        let roots = Roots::of(above);
        Profile::all().unwrap_or_default().iter().any(|profile| !config::config_files(profile, &roots).is_empty())
    };
    upwards(directory).find(|above| above.join(".git").exists() || has_config(above)).unwrap_or(directory).to_owned()
}

pub fn upwards(directory: &Path) -> impl Iterator<Item = &Path> {
    let home = std::env::home_dir().and_then(|home| dunce::canonicalize(home).ok());
    directory.ancestors().take_while(move |above| Some(*above) != home.as_deref())
}
