//! Packages from PyPI, each in an environment of its own, through the user's uv.

use std::path::{Path, PathBuf};

use semver::Version;

use super::cache;
use super::installer::{self, Installer, failed};
use crate::problem::{Code, Problem, Result};
use crate::spec::Contract;
use crate::text::excerpt;

pub struct Uv<'a> {
    pub contract: &'a Contract,
    pub package: &'a str,
}

impl Installer for Uv<'_> {
    fn describe(&self, version: &str) -> String {
        format!("{}=={version} with uv", self.package)
    }

    fn version_tagged(&self, tag: &str, scratch: &Path) -> Result<String> {
        if tag != "latest" {
            return Err(Problem::usage(format!("PyPI has no tag `{tag}`, only `latest`.")));
        }
        std::fs::write(scratch.join("wanted.in"), self.package).map_err(cache::problem)?;
        let python = self.python(scratch)?;
        let pinned = uv(
            &["pip", "compile", "--no-deps", "--no-header", "--no-annotate", "--python", &python, "wanted.in"],
            scratch,
        )?;
        Ok(pinned.rsplit("==").next().unwrap_or_default().trim().to_owned())
    }

    fn versions(&self, _scratch: &Path) -> Result<Vec<Version>> {
        let message = format!("{} comes from PyPI, whose releases uv cannot list.", self.contract.name);
        Err(Problem::new(Code::Unsupported, message, "Try single versions with --runtime-version or --against."))
    }

    fn install(&self, version: &str, project: &Path, scratch: &Path) -> Result<()> {
        let (project, wanted) = (project.to_string_lossy(), format!("{}=={version}", self.package));
        uv(&["venv", "--relocatable", "--no-project", "--python", &self.python(scratch)?, &project], scratch)?;
        // Compiled now, since a confined launch cannot save what it compiles.
        uv(&["pip", "install", "--compile-bytecode", "--python", &project, &wanted], scratch).map(drop)
    }

    fn programs(&self) -> PathBuf {
        if cfg!(windows) { "Scripts" } else { "bin" }.into()
    }
}

impl Uv<'_> {
    /// The path of an installed Python that the package runs on.
    fn python(&self, scratch: &Path) -> Result<String> {
        let wanted = self.contract.package.python.as_deref().unwrap_or(">=3");
        let command = command(&["python", "find", "--no-project", "--system", wanted], scratch)?;
        let none_fits = |_: &str| {
            let message = format!("{} needs Python {wanted}, and uv finds none.", self.contract.name);
            Some(Problem::new(Code::InstallFailed, message, format!("Run `uv python install '{wanted}'`.")))
        };
        Ok(installer::run("uv", &command, none_fits)?.trim().to_owned())
    }
}

fn command(args: &[&str], scratch: &Path) -> Result<crate::process::Command> {
    let remedy = "Install uv, or name an installed CLI with --executable.";
    let mut command = installer::command("uv", remedy, args, scratch)?;
    command.args.extend(["--no-python-downloads", "--color=never"].map(str::to_owned));
    command.env.insert("UV_CACHE_DIR".into(), scratch.join("uv").into());
    Ok(command)
}

fn uv(args: &[&str], scratch: &Path) -> Result<String> {
    // This is not for `python find`, whose answer it would silence too.
    let args = [args, &["--quiet"]].concat();
    installer::run("uv", &command(&args, scratch)?, |stderr| Some(failed(format!("uv failed: {}", excerpt(stderr)))))
}
