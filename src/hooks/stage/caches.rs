//! Lends a package cache where there is no overlay: what is only read is linked, and what is rewritten is copied.

use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;
use sha2::{Digest, Sha256};

use crate::spec::PackageCache;
use crate::{files, process};

const NPM_REGISTRY: &str = "https://registry.npmjs.org";

pub fn lend(cache: &PackageCache, original: &Path, own: &Path, registries: &[&str]) -> io::Result<()> {
    let matching = |patterns: &[String]| -> Vec<_> {
        patterns.iter().flat_map(|pattern| files::entries_matching(original, pattern)).collect()
    };
    let mut copies = matching(&cache.copies);
    if cache.has_npm_index {
        copies.extend(index_entries_for_npx(original, registries).into_iter().filter(|entry| entry.exists()));
    }
    let place_for = |part: &Path| {
        let place = own.join(part.strip_prefix(original).unwrap_or(part));
        fs::create_dir_all(place.parent().unwrap_or(own)).map(|()| place)
    };
    // A cache is in use meanwhile, so a part that has gone is passed over. Its launcher then says what it lacks.
    for part in matching(&cache.links) {
        let _ = process::link_original(&part, &place_for(&part)?);
    }
    for part in copies {
        let _ = fs::copy(&part, place_for(&part)?);
    }
    // bunx distrusts a folder that others can read.
    for folder in files::entries_matching(own, "*").into_iter().filter(|folder| !folder.is_symlink()) {
        process::make_private(&folder)?;
    }
    Ok(())
}

/// The index can hold a hundred thousand files. Each is named by the hash of the request that it answers.
fn index_entries_for_npx(cache: &Path, registries: &[&str]) -> Vec<PathBuf> {
    let mut entries = Vec::new();
    for manifest in files::matching(cache, "_npx/*/package.json") {
        let manifest: Value = serde_json::from_slice(&fs::read(manifest).unwrap_or_default()).unwrap_or_default();
        for package in manifest["dependencies"].as_object().into_iter().flat_map(|packages| packages.keys()) {
            for registry in registries.iter().chain(&[NPM_REGISTRY]) {
                let address = format!("{}/{}", registry.trim_end_matches('/'), package.replace('/', "%2f"));
                let hash = format!("{:x}", Sha256::digest(format!("make-fetch-happen:request-cache:{address}")));
                entries.push(cache.join("_cacache/index-v5").join(&hash[..2]).join(&hash[2..4]).join(&hash[4..]));
            }
        }
    }
    entries
}
