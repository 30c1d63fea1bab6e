//! Packages from the user's npm.

use std::fs;
use std::path::{Path, PathBuf};

use semver::Version;
use serde_json::json;

use super::cache;
use super::environment::isolated_env;
use super::installer::{self, Installer, failed};
use crate::problem::{Code, Problem, Result};
use crate::process::Command;
use crate::spec::Contract;
use crate::text::excerpt;

pub struct Npm<'a> {
    pub contract: &'a Contract,
    pub package: &'a str,
}

impl Installer for Npm<'_> {
    fn describe(&self, version: &str) -> String {
        format!("{}@{version} with npm", self.package)
    }

    /// Asked for by its tag, since a plain install takes the newest version that fits this Node.js, however old.
    fn version_tagged(&self, tag: &str, scratch: &Path) -> Result<String> {
        Ok(run(&command(&["view", &format!("{}@{tag}", self.package), "version"], scratch)?)?.trim().to_owned())
    }

    fn versions(&self, scratch: &Path) -> Result<Vec<Version>> {
        let answer = run(&command(&["view", self.package, "versions", "--json"], scratch)?)?;
        serde_json::from_str(&answer).map_err(|_| failed("npm did not list the package's versions."))
    }

    fn install(&self, version: &str, project: &Path, scratch: &Path) -> Result<()> {
        fs::create_dir(project).map_err(cache::problem)?;
        let manifest =
            json!({"private": true, "dependencies": {self.package: version}, "allowScripts": {self.package: true}});
        fs::write(project.join("package.json"), manifest.to_string()).map_err(cache::problem)?;
        let prefix = project.to_string_lossy();
        let options = ["--no-audit", "--no-fund", "--include=optional", "--global=false", "--ignore-scripts"];
        run(&command(&[&["install", "--prefix", &prefix], &options[..]].concat(), scratch)?)?;
        if ignores_scripts(scratch) {
            return Ok(());
        }
        // Some packages' scripts write into the home, so they are run apart, in a throwaway one.
        let home = scratch.join("home");
        fs::create_dir(&home).map_err(cache::problem)?;
        let rebuild = command(&["rebuild", "--prefix", &prefix, self.package], scratch)?;
        run(&Command { env: isolated_env(self.contract, &home, scratch)?, ..rebuild }).map(drop)
    }

    fn programs(&self) -> PathBuf {
        Path::new("node_modules").join(".bin")
    }

    fn why_it_may_not_start(&self, scratch: &Path) -> Option<String> {
        let remedy = "Your npm has `ignore-scripts` set, and this package may need its install script. \
                      Run this once with npm_config_ignore_scripts=false.";
        ignores_scripts(scratch).then(|| remedy.to_owned())
    }
}

fn ignores_scripts(scratch: &Path) -> bool {
    let answer = command(&["config", "get", "ignore-scripts"], scratch).and_then(|asking| run(&asking));
    answer.is_ok_and(|answer| answer.trim() == "true")
}

fn command(args: &[&str], scratch: &Path) -> Result<Command> {
    let remedy = "Install Node.js, or name an installed CLI with --executable.";
    let mut command = installer::command("npm", remedy, args, scratch)?;
    command.args.extend([format!("--cache={}", scratch.join("npm").display()), "--update-notifier=false".to_owned()]);
    Ok(command)
}

fn run(command: &Command) -> Result<String> {
    installer::run(&format!("npm {}", command.args[0]), command, |stderr| {
        let has_code = |codes: [&str; 2]| codes.iter().any(|code| stderr.contains(code));
        if has_code(["ETARGET", "E404"]) {
            return Some(failed("The npm registry has no such version."));
        }
        let from_the_code = &stderr[stderr.find("E401").or(stderr.find("E403"))?..];
        let message =
            format!("The npm registry refused the request: {}", excerpt(&from_the_code.replace("npm error ", "")));
        Some(Problem::new(Code::InstallFailed, message, "Sign in with `npm login`, or ask whoever runs that registry."))
    })
}
