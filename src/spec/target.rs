//! Which build of a runtime is under test, and how it is driven.

use schemars::JsonSchema;
use semver::Version;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Surface {
    #[default]
    #[value(alias = "exec")]
    Headless,
    Tui,
    AppServer,
}

impl Surface {
    pub fn name(self) -> &'static str {
        match self {
            Self::Headless => "headless",
            Self::Tui => "tui",
            Self::AppServer => "app-server",
        }
    }
}

/// The build and surface under test. An unknown version is held to the newest contract.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    pub version: Option<Version>,
    pub surface: Surface,
}

/// The versions for which a fact holds.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct VersionRange {
    /// The first version for which it holds.
    pub since: Option<Version>,
    /// The first version for which it no longer does.
    pub before: Option<Version>,
}

impl Target {
    pub fn is_in(&self, range: &VersionRange) -> bool {
        range.since.as_ref().is_none_or(|since| self.reaches(since))
            && range.before.as_ref().is_none_or(|before| !self.reaches(before))
    }

    /// A prerelease counts as its release.
    pub fn reaches(&self, since: &Version) -> bool {
        self.version.as_ref().is_none_or(|own| Version::new(own.major, own.minor, own.patch) >= *since)
    }

    /// The error is the reason to skip what needs `what`.
    pub fn offers(
        &self,
        what: &str,
        since: &Option<Version>,
        surfaces: &Option<Vec<Surface>>,
    ) -> std::result::Result<(), String> {
        match (since, surfaces) {
            (Some(since), _) if !self.reaches(since) => {
                Err(format!("this version predates {what}, which came in {since}"))
            }
            (_, Some(surfaces)) if !surfaces.contains(&self.surface) => {
                Err(format!("this surface does not offer {what}"))
            }
            _ => Ok(()),
        }
    }
}
