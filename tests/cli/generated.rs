//! Committed files that the product generates. `scripts/regenerate.sh` brings them up to date.

use std::fs;

use crate::support::*;

#[test]
fn the_schemas_are_current() {
    for entry in fs::read_dir(repository().join("schemas")).unwrap().map(Result::unwrap) {
        let format = entry.file_name().to_str().unwrap().replace(".schema.json", "");
        assert_eq!(
            Sandbox::new().run(&["schema", &format]).exits(0).json(),
            read_json(entry.path()),
            "{format} is stale"
        );
    }
}

#[test]
fn every_snapshot_fits_the_schema() {
    let validator = jsonschema::validator_for(&read_json(repository().join("schemas/snapshot.schema.json"))).unwrap();
    for directory in ["snapshots", "tests/data/original"] {
        for entry in fs::read_dir(repository().join(directory)).unwrap() {
            validator.validate(&read_json(entry.unwrap().path())).unwrap();
        }
    }
    assert!(!validator.is_valid(&serde_json::json!({"report": {"provider": "codex"}})));
}

#[cfg(unix)]
#[test]
fn the_pinned_codex_matches_its_snapshots() {
    for surface in ["exec", "tui"] {
        let baseline = repository().join(format!("snapshots/codex-{surface}.json"));
        let output = Sandbox::new()
            .probe("codex", &pinned("codex"), &["--surface", surface, "--baseline", baseline.to_str().unwrap()])
            .exits(0)
            .json();
        assert_eq!(output["comparison"]["status"], "UNCHANGED");
        assert_eq!(output["comparison"]["notes"], serde_json::json!([]));
    }
}
