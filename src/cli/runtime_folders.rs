//! `--runtime-dir`, and `agent-hook-probe runtime`.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgAction};
use serde_json::{Map, Value, json};

use super::conclusion::Conclusion;
use crate::problem::{Problem, Result};
use crate::spec::folder::{CONTRACT, Folder, USER_HOOKS, check_id};
use crate::spec::registry::{self, Registry};
use crate::spec::{embedded, validation};
use crate::text::visible;
use crate::verdict::SCHEMA_VERSION;
use crate::{files, template};

const OPTION: &str = "runtime-dir";
const STARTER: &str = "families/starter";
const STARTER_ENDING: &str = ".in";

#[derive(clap::Args, Debug)]
pub struct RuntimeArguments {
    #[command(subcommand)]
    action: RuntimeAction,
    /// Print one JSON document
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand, Debug)]
enum RuntimeAction {
    /// Make a folder to fill in, in the current directory
    New {
        #[arg(value_parser = check_id)]
        id: String,
    },
    /// Print a folder with all that it inherits
    Show { id: String },
    /// Find the faults in a folder, and run nothing
    Validate { directory: PathBuf },
}

pub fn option() -> Arg {
    let option = Arg::new(OPTION).long(OPTION).value_name("DIR").global(true).action(ArgAction::Append);
    let help = "A folder that describes a further runtime, or a directory of such folders; repeatable";
    option.value_parser(clap::value_parser!(PathBuf)).display_order(usize::MAX).help(help)
}

/// The option is looked for by hand, because the other arguments can name the runtimes that it adds.
pub fn register(arguments: &[OsString]) -> Result<()> {
    let (name, mut folders) = (format!("--{OPTION}"), Vec::new());
    let mut options = arguments.iter().take_while(|argument| *argument != "--");
    while let Some(argument) = options.next() {
        let attached = argument.to_str().and_then(|argument| argument.strip_prefix(&format!("{name}=")));
        let given = if *argument == *name { options.next().map(Path::new) } else { attached.map(Path::new) };
        for path in given.into_iter().flat_map(folders_at) {
            let folder = Folder::read(&path)?;
            validation::faults(&folder).into_iter().next().map_or(Ok(()), Err)?;
            folders.push(folder);
        }
    }
    Registry::new(folders).put_in_use()
}

fn folders_at(path: &Path) -> Vec<PathBuf> {
    let contracts = files::matching(path, &format!("*/{CONTRACT}"));
    if contracts.is_empty() || path.join(CONTRACT).exists() {
        return vec![path.to_owned()];
    }
    contracts.iter().filter_map(|contract| contract.parent()).map(Path::to_owned).collect()
}

pub fn run(arguments: &RuntimeArguments) -> Result<Conclusion> {
    match &arguments.action {
        RuntimeAction::New { id } => start(id),
        RuntimeAction::Show { id } => show(registry::folder(id)?),
        RuntimeAction::Validate { directory } => validate(directory),
    }
}

fn start(id: &str) -> Result<Conclusion> {
    let directory = Path::new(id);
    std::fs::create_dir(directory).map_err(|error| {
        files::bad_file(directory, format!("cannot be made: {}.", error.kind()), "Choose another id or directory.")
    })?;
    for (name, text) in embedded::files_in(STARTER) {
        let text = template::fill(text, &template::pairs(&[("id", id)]));
        files::write(&directory.join(name.trim_end_matches(STARTER_ENDING)), &text, false)?;
    }
    let text = format!("Wrote {id}/. Fill it in, and then run: agent-hook-probe probe {id} --runtime-dir {id}");
    Ok(Conclusion { json: json!({"schema_version": SCHEMA_VERSION, "directory": id}), ..Conclusion::of_text(text) })
}

/// What is printed stands alone, and so has no `extends`, which would bring back what the folder has taken away.
fn show(folder: &Folder) -> Result<Conclusion> {
    let (mut text, mut files) = (String::new(), Map::new());
    let mut add = |name: &str, content: &str, value: Value| {
        text += &format!("# ==> {}/{name} <==\n{}\n\n", folder.id, content.trim_end());
        files.insert(name.to_owned(), value);
    };
    for name in [CONTRACT, USER_HOOKS] {
        let Some(Value::Object(mut document)) = folder.document(name)? else { continue };
        document.retain(|key, _| !["extends", "renames"].contains(&key.as_str()));
        add(name, &toml::to_string(&document).map_err(Problem::internal)?, document.into());
    }
    for (name, content) in folder.files().filter(|(name, _)| ![CONTRACT, USER_HOOKS].contains(name)) {
        let document = if name.ends_with(".toml") { folder.document(name)? } else { None };
        add(name, content, document.unwrap_or_else(|| content.into()));
    }
    let lines: Vec<_> = text.trim_end().lines().map(visible).collect();
    let json = json!({"schema_version": SCHEMA_VERSION, "runtime": folder.id, "files": files});
    Ok(Conclusion { json, ..Conclusion::of_text(lines.join("\n")) })
}

fn validate(directory: &Path) -> Result<Conclusion> {
    let (mut ids, mut faults) = (Vec::new(), Vec::<Problem>::new());
    for path in folders_at(directory) {
        let folder = Folder::read(&path)?;
        faults.extend(validation::all_faults(&folder)?);
        ids.push(folder.id);
    }
    let mut conclusion = Conclusion::default();
    if faults.is_empty() {
        conclusion.text = visible(&format!("No fault was found in {}.", directory.display()));
    }
    conclusion.json = json!({"schema_version": SCHEMA_VERSION, "runtimes": ids, "result": "PASS", "errors": []});
    faults.into_iter().for_each(|fault| conclusion.add_problem(fault));
    Ok(conclusion)
}
