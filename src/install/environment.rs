//! The variables that a runtime is started with.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use super::cache;
use crate::problem::Result;
use crate::process;
use crate::spec::Contract;

/// The environment of a runtime in a throwaway home: an allow-list, so none of the user's keys.
pub fn isolated_env(contract: &Contract, home: &Path, temp: &Path) -> Result<BTreeMap<OsString, OsString>> {
    // Version managers' shims look under the real home unless told where they live.
    const TOOL_HOMES: [(&str, &str); 3] =
        [("VOLTA_HOME", ".volta"), ("ASDF_DATA_DIR", ".asdf"), ("MISE_DATA_DIR", ".local/share/mise")];
    let mut env = BTreeMap::<OsString, OsString>::new();
    env.extend(process::INHERITED_VARIABLES.iter().filter_map(|name| Some((name.into(), std::env::var_os(name)?))));
    for (name, usual) in TOOL_HOMES {
        let usual = || Some(std::env::home_dir()?.join(usual)).filter(|path| path.is_dir()).map(OsString::from);
        env.extend(std::env::var_os(name).or_else(usual).map(|path| (name.into(), path)));
    }
    env.extend(["HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"].map(|name| (name.into(), home.into())));
    env.extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), temp.into())));
    env.extend([("TERM", "xterm-256color"), ("LANG", "C.UTF-8")].map(|(name, value)| (name.into(), value.into())));
    env.extend(which::which("bash").ok().map(|bash| ("SHELL".into(), bash.into())));
    for (name, value) in &contract.package.env {
        let value = if value == "${cache}" { cache::unpacked(&contract.id)?.into() } else { value.into() };
        env.insert(name.into(), value);
    }
    Ok(env)
}
