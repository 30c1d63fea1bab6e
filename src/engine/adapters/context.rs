//! What an adapter knows about the launch in hand.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use semver::Version;

use crate::helpers::recorder;
use crate::launch_plan::{Hook, Plan};
use crate::model::HOOK_PATH;
use crate::problem::{Code, Problem, Result};
use crate::spec::{Contract, Target};
use crate::{files, template};

pub const MADE_UP_KEY: &str = "made-up-key-for-the-scripted-model";
/// Where a launch keeps the plugin under test.
pub const PLUGIN_DIRECTORY: &str = "${launch}/plugin";

/// A launch's directories. They are text, because they go into config files.
#[derive(Debug, Clone)]
pub struct Places {
    pub launch: String,
    pub workspace: String,
    /// The throwaway home, which a live run does not use.
    pub home: String,
    /// Those of the repository that the workspace is in. They differ only in a linked worktree.
    pub git_directory: String,
    pub git_common_directory: String,
}

impl Places {
    /// `workspace` is a path from the launch's directory, or an absolute one.
    pub fn under(launch: &Path, workspace: &Path) -> Self {
        let text = |path: &Path| path.to_string_lossy().into_owned();
        let workspace = launch.join(workspace);
        Self {
            launch: text(launch),
            home: text(&launch.join("home")),
            git_directory: text(&workspace.join(".git")),
            git_common_directory: text(&workspace.join(".git")),
            workspace: text(&workspace),
        }
    }

    pub fn lookup(&self, name: &str) -> Option<String> {
        match name {
            "launch" => Some(self.launch.clone()),
            "workspace" => Some(self.workspace.clone()),
            "workspace_with_slashes" => Some(files::with_slashes(self.workspace.as_ref())),
            "posix_workspace" => Some(in_posix_form(&self.workspace)),
            "git_directory" => Some(self.git_directory.clone()),
            "git_common_directory" => Some(self.git_common_directory.clone()),
            "mcp_server" => Some(self.program(crate::helpers::mcp::NAME)),
            "recorder" => Some(self.program(recorder::NAME)),
            "home" => Some(self.home.clone()),
            _ => None,
        }
    }

    /// Fills a path's placeholders; a relative one is in the workspace.
    pub fn path(&self, pattern: &str) -> PathBuf {
        Path::new(&self.workspace).join(template::fill(pattern, &|name| self.lookup(name))).components().collect()
    }

    pub fn text(&self, pattern: &str) -> String {
        self.path(pattern).to_string_lossy().into_owned()
    }

    /// One of the names under which this executable is linked into the launch.
    pub fn program(&self, name: &str) -> String {
        self.text(&format!("${{launch}}/bin/{name}{}", std::env::consts::EXE_SUFFIX))
    }

    pub fn write(&self, pattern: &str, text: impl AsRef<[u8]>) -> Result<()> {
        let path = self.path(pattern);
        if ![&self.launch, &self.workspace].iter().any(|own| files::without_dots(&path).starts_with(own)) {
            let message = format!("The runtime's folder names `{pattern}`, which is outside the fixture.");
            return Err(Problem::new(Code::BadFile, message, "Start the path in the workspace, or at `${home}`."));
        }
        path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
        Ok(std::fs::write(path, text)?)
    }

    /// Empty when the file is not there yet.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        String::from_utf8_lossy(&std::fs::read(path).unwrap_or_default()).into_owned()
    }
}

/// As Git Bash writes a path on Windows: `/c/Users` for `C:\Users`.
fn in_posix_form(path: &str) -> String {
    match path.split_once(":\\") {
        Some((drive, rest)) if cfg!(windows) => {
            format!("/{}/{}", drive.to_lowercase(), files::with_slashes(Path::new(rest)))
        }
        _ => path.to_owned(),
    }
}

pub struct Context<'a> {
    pub contract: &'a Arc<Contract>,
    pub target: &'a Target,
    pub plan: &'a Plan,
    pub places: &'a Places,
    pub timeout: std::time::Duration,
    /// Where the scripted model listens; none in a live run.
    pub model_origin: Option<&'a str>,
}

impl Context<'_> {
    pub fn is_at_least(&self, major: u64, minor: u64, patch: u64) -> bool {
        self.target.reaches(&Version::new(major, minor, patch))
    }

    pub fn hook_program(&self, hook: &Hook) -> String {
        self.places.program(if hook.missing { "no-such-program" } else { recorder::NAME })
    }

    pub fn hook_command(&self, hook: &Hook) -> String {
        let shell = self.contract.windows_shell.here();
        // Git Bash takes a Windows path with forward slashes, and so does PowerShell.
        shell.command(&self.hook_program(hook).replace(std::path::MAIN_SEPARATOR, "/"), &[&hook.label])
    }

    pub fn http_handler(&self, hook: &Hook) -> serde_json::Value {
        serde_json::json!({"type": "http", "url": format!("{}{HOOK_PATH}{}", self.model_origin.unwrap_or_default(), hook.label)})
    }

    /// The adapter's settings, with the case's laid over them.
    pub fn with_case_settings(&self, mut settings: serde_json::Value) -> serde_json::Value {
        self.plan.setup.settings.iter().for_each(|patch| template::merge(&mut settings, patch));
        settings
    }
}
