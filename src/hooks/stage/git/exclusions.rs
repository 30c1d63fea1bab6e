//! Keeps our own files out of `git status`.

use std::io::{self, Write};
use std::path::Path;

use crate::hooks::stage::original::Repository;

/// Has git pass over new files that match these patterns, in the checkout that starts at `top`.
pub fn exclude(top: &Path, patterns: &[String]) -> io::Result<()> {
    let Some(repository) = Repository::with_top(top).filter(|_| !patterns.is_empty()) else { return Ok(()) };
    let info = repository.common_directory.join("info");
    fs_err::create_dir_all(&info)?;
    let lines: String = patterns.iter().map(|pattern| format!("\n{pattern}\n")).collect();
    fs_err::File::options().create(true).append(true).open(info.join("exclude"))?.write_all(lines.as_bytes())
}

/// For a path from a checkout's top.
pub fn exact_pattern(path: &Path) -> String {
    let text = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
    let escaped = text.chars().flat_map(|letter| "\\*?[ ".contains(letter).then_some('\\').into_iter().chain([letter]));
    format!("/{}", String::from_iter(escaped))
}
