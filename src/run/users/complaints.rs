//! What a runtime said about config files, from wherever its contract says that it does so.

use std::path::Path;

use regex::Regex;

use crate::evidence::Complaint;
use crate::files;
use crate::problem::{Problem, Result};
use crate::runtime::Places;
use crate::spec::Profile;

pub fn gather(profile: &Profile, places: &Places) -> Result<Vec<Complaint>> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for shape in &profile.users.complaints {
        let log: String =
            files::matching(Path::new(&places.launch), &shape.log).iter().map(|log| places.read(log)).collect();
        if log.is_empty() {
            continue;
        }
        let pattern = Regex::new(&shape.pattern).map_err(Problem::internal)?;
        for found in pattern.captures_iter(&log).filter_map(|captures| captures.get(1)) {
            let texts = match serde_json::from_str(found.as_str()) {
                Ok(text) => vec![text],
                Err(_) => found.as_str().lines().map(|line| line.trim().to_owned()).collect(),
            };
            for text in texts {
                if complaints.iter().all(|known| known.text != text) {
                    complaints.push(Complaint { text, voids_file: shape.voids_file });
                }
            }
        }
    }
    Ok(complaints)
}
