//! Runs the real binary in a throwaway home, with an environment built from nothing.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Found from the test's own place, so that the crate's unit tests can use this file too.
pub fn binary() -> PathBuf {
    let profile = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    profile.join(format!("agent-hook-probe{}", std::env::consts::EXE_SUFFIX))
}

/// Runtimes are fetched once per checkout.
pub fn cache() -> PathBuf {
    binary().ancestors().nth(2).unwrap().join("tmp").join("cache")
}

/// With what `scripts/install-tools.sh` installs in front.
pub fn search_path() -> String {
    let usual = std::env::var_os("PATH").unwrap();
    let directories = [repository().join("target/tools/bin")].into_iter().chain(std::env::split_paths(&usual));
    std::env::join_paths(directories).unwrap().into_string().unwrap()
}

/// A program such as `uv`.
#[cfg(unix)]
pub fn tool(name: &str) -> PathBuf {
    which::which_in(name, Some(search_path()), ".").unwrap_or_else(|_| panic!("{name} is missing: run scripts/test.sh"))
}

pub fn pinned(runtime: &str) -> String {
    package_key(runtime, "pinned")
}

pub fn oldest(runtime: &str) -> String {
    package_key(runtime, "oldest")
}

fn package_key(runtime: &str, key: &str) -> String {
    let text = fs::read_to_string(repository().join("contracts").join(runtime).join("contract.toml")).unwrap();
    text.parse::<toml::Table>().unwrap()["package"][key].as_str().unwrap().to_owned()
}

pub struct Sandbox {
    pub root: PathBuf,
    _directory: tempfile::TempDir,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Sandbox {
    pub fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let root = dunce::canonicalize(directory.path()).unwrap();
        for name in ["home", "tmp", "work"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        Self { root, _directory: directory }
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = self.command_for(binary());
        command.args(args);
        command
    }

    /// PATH is here for node, npm, uv and the shell. Tests always name their runtime, so it is never searched for one.
    pub fn command_for(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command.env_clear().current_dir(self.root.join("work")).stdin(Stdio::null());
        command.env("PATH", search_path());
        let kept = ["PATHEXT", "SystemRoot", "ComSpec", "NODE_EXTRA_CA_CERTS", "SSL_CERT_FILE", "npm_config_registry"];
        command.envs(kept.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.env("npm_config_userconfig", std::env::home_dir().unwrap().join(".npmrc"));
        command.envs(["HOME", "USERPROFILE"].map(|name| (name, self.root.join("home"))));
        command.envs(["TMPDIR", "TEMP", "TMP"].map(|name| (name, self.root.join("tmp"))));
        command.env("AGENT_HOOK_PROBE_CACHE", cache());
        command
    }

    pub fn run(&self, args: &[&str]) -> Run {
        Run::of(&mut self.command(args))
    }

    /// Probes a fetched version, with `--json`.
    pub fn probe(&self, runtime: &str, version: &str, args: &[&str]) -> Run {
        self.run(&[&["probe", runtime, "--runtime-version", version, "--json"], args].concat())
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, code, "stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

#[cfg(unix)]
pub fn script(sandbox: &Sandbox, path: &str, body: &str) -> String {
    // Written by a child: a file that this process holds open cannot be run while another test's thread forks.
    let source = sandbox.write(&format!("{path}.txt"), format!("#!/bin/sh\n{body}\n"));
    let path = sandbox.root.join(path);
    Run::of(std::process::Command::new("install").args(["-m", "755"]).arg(&source).arg(&path)).exits(0);
    fs::remove_file(source).unwrap();
    path.to_str().unwrap().to_owned()
}

pub fn quoted(path: &Path) -> String {
    shell_words::quote(path.to_str().unwrap()).into_owned()
}
