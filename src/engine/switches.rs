//! Explains a launch in which no hook ran, where a setting of the user's or the machine's is why.

use std::path::PathBuf;

use crate::document::Document;
use crate::problem::{Code, Problem, Result};
use crate::spec::{Contract, OffSwitch};
use crate::{files, template};

pub fn check_none_is_set(contract: &Contract, is_live: bool) -> Result<()> {
    contract.off_switches.iter().find_map(|switch| objection(contract, switch, is_live)).map_or(Ok(()), Err)
}

/// In the contract's own words, since a report holds no path of the user's.
fn objection(contract: &Contract, switch: &OffSwitch, is_live: bool) -> Option<Problem> {
    let (setting, remedy) = match switch {
        OffSwitch::Variable { variable } => {
            if !is_live || !OffSwitch::is_set(variable) {
                return None;
            }
            (format!("Your variable {variable}"), "Unset it, or leave out --live.")
        }
        OffSwitch::Setting { files, settings } => {
            let set_in = |path: &PathBuf| {
                let document = Document::read(path).ok()?;
                settings.iter().find(|(at, is)| document.value.pointer(at) == Some(is))
            };
            let is_machines = |pattern: &str| !pattern.starts_with(['~', '$']);
            let mut applying = files.iter().filter(|pattern| is_live || is_machines(pattern));
            let (file, (at, is)) = applying.find_map(|file| Some((file, matching(file).iter().find_map(set_in)?)))?;
            let remedy = if is_machines(file) {
                "Run on a machine without that policy, such as a container."
            } else {
                "Remove that setting, or leave out --live."
            };
            (format!("`{} = {is}` in {file}", at[1..].replace('/', ".")), remedy)
        }
    };
    Some(Problem::new(
        Code::Unsupported,
        format!("{setting} keeps {} from running these hooks.", contract.name),
        remedy,
    ))
}

fn matching(pattern: &str) -> Vec<PathBuf> {
    let Some((start, rest)) = pattern.split_once('/') else { return Vec::new() };
    let root = match start {
        "~" => std::env::home_dir(),
        _ => Some(template::fill(start, &|name| std::env::var(name).ok()).into()),
    };
    root.map_or_else(Vec::new, |root| files::matching(&root, rest))
}
