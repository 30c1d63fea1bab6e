//! Which process started which.

use std::collections::BTreeSet;

struct ProcessRow {
    id: u32,
    parent: u32,
}

/// Only those that are still attached: an orphan belongs to whoever adopted it. None where no process can be listed.
pub fn descendants(ancestor: u32) -> Option<BTreeSet<u32>> {
    let (all, mut found, mut parents) = (list(), BTreeSet::new(), vec![ancestor]);
    if all.is_empty() {
        return None;
    }
    while let Some(parent) = parents.pop() {
        for child in all.iter().filter(|process| process.parent == parent) {
            // The list is not read in one instant, so a reused id could close a circle.
            if found.insert(child.id) {
                parents.push(child.id);
            }
        }
    }
    Some(found)
}

#[cfg(target_os = "linux")]
pub fn children(parent: u32) -> impl Iterator<Item = u32> {
    list().into_iter().filter(move |process| process.parent == parent).map(|process| process.id)
}

/// Those that were started with `HOME` or `TMPDIR` inside the directory.
#[cfg(target_os = "linux")]
pub fn at_home_in(directory: &std::path::Path) -> BTreeSet<u32> {
    let starts = ["HOME", "TMPDIR"].map(|name| format!("{name}={}/", directory.display()));
    let is_at_home = |id: &u32| {
        let Ok(environment) = std::fs::read(format!("/proc/{id}/environ")) else { return false };
        environment.split(|byte| *byte == 0).any(|entry| starts.iter().any(|start| entry.starts_with(start.as_bytes())))
    };
    list().into_iter().map(|process| process.id).filter(is_at_home).collect()
}

#[cfg(target_os = "linux")]
fn list() -> Vec<ProcessRow> {
    let read = |id: u32| {
        let stat = std::fs::read(format!("/proc/{id}/stat")).ok()?;
        let parent = String::from_utf8_lossy(&stat).rsplit_once(')')?.1.split_whitespace().nth(1)?.parse().ok()?;
        Some(ProcessRow { id, parent })
    };
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect()
}

#[cfg(not(target_os = "linux"))]
fn list() -> Vec<ProcessRow> {
    let Ok(listing) = std::process::Command::new("/bin/ps").args(["-axo", "pid=,ppid="]).output() else {
        return Vec::new();
    };
    let ids: Vec<u32> =
        String::from_utf8_lossy(&listing.stdout).split_whitespace().filter_map(|id| id.parse().ok()).collect();
    ids.chunks_exact(2).map(|row| ProcessRow { id: row[0], parent: row[1] }).collect()
}
