//! Where a launch has the project: at its own path behind an overlay, or else as a copy.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::copy::Copier;
use super::inventory::Size;
use super::original::Original;
use crate::confine::Overlay;
use crate::problem::Result;
use crate::process;

/// The user's files, as they have been put in place before a launch starts.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Provisions {
    pub mirror: Option<Mirror>,
    pub copier: Copier,
    /// The places at which a cache is mounted.
    pub overlaid: Vec<PathBuf>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mirror {
    pub original: Original,
    /// In here, each copy lies at its original's whole path. So relative paths between them hold, and a hook finds the
    /// same names and spaces in its path.
    copies: Option<PathBuf>,
}

impl Mirror {
    /// None where an overlay could not stand in for the project.
    pub fn as_overlays(original: &Original, launch: &Path) -> Option<(Self, Vec<Overlay>)> {
        let roots = original.roots();
        // In a user namespace, an overlay can change only files that are ours.
        let are_ours = roots.iter().chain([&original.project]).all(|folder| process::is_ours(folder));
        let would_hide_launch =
            roots.iter().any(|root| launch.starts_with(root) || Path::new("/tmp").starts_with(root));
        if !are_ours || would_hide_launch || original.is_read_only() {
            return None;
        }
        let overlays = roots.into_iter().map(|root| Overlay { original: root.clone(), place: root }).collect();
        Some((Self { original: original.clone(), copies: None }, overlays))
    }

    pub fn as_copy(original: &Original, launch: &Path, copier: &mut Copier, announce: &dyn Fn(Size)) -> Result<Self> {
        let mirror = Self { original: original.clone(), copies: Some(launch.join("mirror")) };
        let roots: Vec<_> = original.roots().into_iter().map(|root| (mirror.place_of(&root), root)).collect();
        copier.copy_project(original, &roots, announce)?;
        Ok(mirror)
    }

    pub fn is_copy(&self) -> bool {
        self.copies.is_some()
    }

    pub fn workspace(&self) -> PathBuf {
        self.place_of(&self.original.project)
    }

    /// That of its repository, if it is in one.
    pub fn top(&self) -> Option<PathBuf> {
        Some(self.place_of(&self.original.repository.as_ref()?.top))
    }

    pub fn place_of(&self, original: &Path) -> PathBuf {
        let Some(copies) = &self.copies else { return original.to_owned() };
        let mut place = copies.clone();
        for part in original.components() {
            match part {
                Component::Prefix(drive) => {
                    place.push(drive.as_os_str().to_string_lossy().replace(['\\', ':', '?'], ""));
                }
                Component::Normal(name) => place.push(name),
                Component::RootDir | Component::CurDir | Component::ParentDir => {}
            }
        }
        place
    }

    /// The mirrors of the original's roots.
    pub fn roots(&self) -> Vec<PathBuf> {
        self.original.roots().iter().map(|root| self.place_of(root)).collect()
    }
}
