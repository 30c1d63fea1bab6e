//! Some runtimes let a hook write a file of variables, which their shell reads ahead of every command. So does this.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::set_up::Stage;
use crate::evidence::Record;
use crate::problem::Result;
use crate::process;
use crate::spec::Profile;

/// By the label of the hook that was given the file.
pub fn errors(
    profile: &Profile,
    stage: &Stage,
    records: &[Record],
    limit: Duration,
) -> Result<BTreeMap<String, String>> {
    let mut errors = BTreeMap::new();
    let Some(variable) = profile.users.env_file_variable.as_ref().filter(|_| process::bash().is_some()) else {
        return Ok(errors);
    };
    for record in records.iter().filter(|record| record.tapped.is_some()) {
        let Some(file) = record.env.get(variable).filter(|file| Path::new(file).is_file()) else { continue };
        let said = process::run(&stage.shell_command(&format!(". {}", shell_words::quote(file)))?, limit)?.stderr;
        // The shell starts its own complaints with the file's name. The rest is from programs that the file runs.
        if let Some(error) = said.lines().find_map(|line| line.strip_prefix(file)) {
            errors.insert(record.label.clone(), error.trim_start_matches([':', ' ']).to_owned());
        }
    }
    Ok(errors)
}
