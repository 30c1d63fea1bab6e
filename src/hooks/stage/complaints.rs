//! What a runtime said about config files, from wherever its contract says that it does so.

use std::path::Path;

use crate::engine::adapters::Places;
use crate::files;
use crate::hooks::evidence::Complaint;
use crate::spec::Profile;

pub fn gather(profile: &Profile, places: &Places) -> Vec<Complaint> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for shape in &profile.users.complaints {
        let log: String =
            files::matching(Path::new(&places.launch), &shape.log).iter().map(|log| places.read(log)).collect();
        if log.is_empty() {
            continue;
        }
        let Some(pattern) = shape.pattern.regex() else { continue };
        for found in pattern.captures_iter(&log).filter_map(|captures| captures.get(1)) {
            let texts = match serde_json::from_str(found.as_str()) {
                Ok(text) => vec![text],
                Err(_) => found.as_str().lines().map(|line| line.trim().to_owned()).collect(),
            };
            for text in texts {
                if complaints.iter().all(|known| known.text != text) {
                    complaints.push(Complaint { text, voids_file: shape.voids_file, is_outdated: shape.is_outdated });
                }
            }
        }
    }
    complaints
}
