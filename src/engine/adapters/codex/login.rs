//! Lends the user's login to a throwaway home, because the TUI edits the config.toml of whatever home it runs in.

use std::path::PathBuf;

use crate::engine::adapters::context::Places;
use crate::files;
use crate::problem::{Code, Problem, Result};
use crate::process;

pub const THROWAWAY_HOME: &str = "${home}/.codex";

pub fn lend(places: &Places) -> Result<()> {
    let own = std::env::var_os("CODEX_HOME").map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".codex")));
    let homeless = || Problem::new(Code::NotSignedIn, "There is no home with a Codex login.", "Set CODEX_HOME.");
    let own = std::path::absolute(own.ok_or_else(homeless)?)?;
    let config = files::read_if_there(&own.join("config.toml")).map_err(|error| {
        let message = format!("Your Codex config.toml cannot be read: {}.", error.kind());
        Problem::new(Code::BadFile, message, "Check its permissions.")
    })?;
    let mut config: toml::Table = String::from_utf8_lossy(&config.unwrap_or_default()).parse().map_err(|_| {
        Problem::new(
            Code::BadFile,
            "Your Codex config.toml is not valid TOML.",
            "Start Codex to see where, and mend it.",
        )
    })?;
    let store = config.get("cli_auth_credentials_store").and_then(toml::Value::as_str);
    if matches!(store, Some("keyring" | "auto")) && !own.join("auth.json").exists() {
        let message = "Your Codex login is in the system keyring, which only serves your own home, and there the TUI would edit config.toml.";
        return Err(Problem::new(Code::Unsupported, message, "Use --surface exec."));
    }
    // Their trust is tied to the file's path, so a copy would only bring up the review dialog.
    config.retain(|key, _| !["hooks", "plugins"].contains(&key));
    places.write(&format!("{THROWAWAY_HOME}/config.toml"), config.to_string())?;
    for name in ["auth.json", ".env"].into_iter().filter(|name| own.join(name).exists()) {
        // Linked, not copied: Codex refreshes a token in place, and the old one then stops working.
        process::link_file(&own.join(name), &places.path(THROWAWAY_HOME).join(name))?;
    }
    Ok(())
}
