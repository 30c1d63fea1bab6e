//! The hooks and the places whose standing is asked about.

use std::path::Path;

use crate::hooks::evidence::DeclaredHook;
use crate::spec::Profile;

pub struct Standing<'a> {
    pub profile: &'a Profile,
    pub root: &'a Path,
    pub home: &'a Path,
    pub hooks: &'a [DeclaredHook],
    pub plugin_name: Option<&'a str>,
    /// The launch has the user's own files too, and so shows what is wrong in those.
    pub includes_home: bool,
}
