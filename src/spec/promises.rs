//! What a vendor promises for the catalogue's cases. What nobody promises is only a behaviour.

use indexmap::IndexMap;
use serde::Deserialize;

use super::folder::PROMISES;
use super::registry;
use super::target::Surface;
use crate::problem::Result;

/// Said of the lifecycle checks, which no vendor words as strictly.
pub const OUR_RULE: &str = "This is the probe's own lifecycle rule.";
/// In a failed check's detail, the promise follows this.
pub const BROKEN_PROMISE: &str = "A hook cannot rely on this promise:";

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Promises {
    #[serde(rename = "promise")]
    pub all: Vec<Promise>,
    /// They come ahead of the others.
    #[serde(default, rename = "exception")]
    exceptions: Vec<Promise>,
    /// Keys of this file that are laid over it where the runtime's shell is PowerShell.
    #[serde(rename = "with_powershell")]
    _with_powershell: Option<serde_json::Value>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Promise {
    pub says: String,
    /// The section of the vendor's text that makes it.
    pub source: String,
    /// The rest, where it sums up several.
    #[serde(default)]
    pub further_sources: Vec<String>,
    pub surfaces: Option<Vec<Surface>>,
    /// Variant names, with `default` for none; all of them when absent.
    pub variants: Option<Vec<String>>,
    /// The promised word, by name without variant.
    pub expects: IndexMap<String, String>,
}

impl Promises {
    pub fn load(runtime: &str) -> Result<Self> {
        Ok(registry::folder(runtime)?.parse(PROMISES)?.unwrap_or_default())
    }

    /// The promise about a name, and its word.
    pub fn find(&self, name: &str, variant: Option<&str>, surface: Surface) -> Option<(&Promise, &String)> {
        let variant = variant.unwrap_or("default");
        let applies = |promise: &&Promise| {
            promise.surfaces.as_ref().is_none_or(|surfaces| surfaces.contains(&surface))
                && promise.variants.as_ref().is_none_or(|variants| variants.iter().any(|name| name == variant))
        };
        self.exceptions
            .iter()
            .chain(&self.all)
            .filter(applies)
            .find_map(|promise| Some((promise, promise.expects.get(name)?)))
    }
}
