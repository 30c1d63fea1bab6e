//! Reading and writing the files that a user names.

use std::fmt::Display;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use same_file::Handle;

use crate::problem::{Code, Problem, Result};

const LIMIT_MB: u64 = 16;

pub fn bad_file(path: &Path, cause: impl Display, remedy: &str) -> Problem {
    Problem::new(Code::BadFile, format!("{}: {cause}", path.display()), remedy)
}

pub fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_up_to(LIMIT_MB, path, File::open(path))
}

/// None only if there is no such file.
pub fn read_if_there(path: &Path) -> io::Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    }
}

fn read_up_to(limit_mb: u64, path: &Path, source: io::Result<impl Read>) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = source.and_then(|source| source.take(limit_mb * 1_000_000 + 1).read_to_end(&mut bytes));
    let length = read.map_err(|error| bad_file(path, format!("cannot be read: {error}."), "Check the path."))?;
    if length as u64 > limit_mb * 1_000_000 {
        let cause = format!("is over the limit of {limit_mb} MB.");
        return Err(bad_file(path, cause, "Check that this is the right file."));
    }
    Ok(bytes)
}

pub fn read_text(path: &Path) -> Result<String> {
    read_long_text(path, LIMIT_MB)
}

pub fn read_long_text(path: &Path, limit_mb: u64) -> Result<String> {
    decode(path, &read_up_to(limit_mb, path, File::open(path))?)
}

pub fn read_stdin() -> Result<String> {
    let name = Path::new("-");
    decode(name, &read_up_to(LIMIT_MB, name, Ok(io::stdin()))?)
}

pub fn real_directory(path: &Path) -> Result<PathBuf> {
    let real = dunce::canonicalize(path).ok().filter(|real| real.is_dir());
    real.ok_or_else(|| bad_file(path, "is not a directory.", "Name the project's directory."))
}

/// UTF-8, or UTF-16 with a byte order mark, as PowerShell's `>` writes.
fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, _, malformed) = encoding_rs::UTF_8.decode(bytes);
    match text.find(['\0', if malformed { char::REPLACEMENT_CHARACTER } else { '\0' }]) {
        Some(offset) => Err(bad_file(
            path,
            format!("line {} is not UTF-8 text.", line_at(&text, offset)),
            "Save the file as UTF-8.",
        )),
        None => Ok(text.into_owned()),
    }
}

/// The files below `root` that match a glob pattern, in order.
pub fn matching(root: &Path, pattern: &str) -> Vec<PathBuf> {
    entries_matching(root, pattern).into_iter().filter(|path| path.is_file()).collect()
}

/// The same with folders.
pub fn entries_matching(root: &Path, pattern: &str) -> Vec<PathBuf> {
    if let Some((before, after)) = pattern.split_once("**/") {
        // glob would go round and round a link that leads back up.
        let directories = entries_matching(root, before).into_iter().flat_map(directories_from);
        let mut found: Vec<_> = directories.flat_map(|directory| entries_matching(&directory, after)).collect();
        found.sort();
        return found;
    }
    let paths = glob::glob(&format!("{}/{pattern}", glob::Pattern::escape(&root.to_string_lossy())));
    paths.into_iter().flatten().flatten().collect()
}

fn directories_from(top: PathBuf) -> impl Iterator<Item = PathBuf> {
    let entries = ignore::WalkBuilder::new(top).standard_filters(false).follow_links(true).build().flatten();
    entries.map(ignore::DirEntry::into_path).filter(|path| path.is_dir())
}

/// Resolves `.` and `..` without a look at the disk.
pub fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        if part == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(part);
        }
    }
    plain
}

/// A relative path as reports and git spell it on every system.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

pub fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// Finds out before any work is done whether `write` would be refused.
pub fn check_writable(path: &Path, replace: bool) -> Result<()> {
    if path.is_dir() {
        return Err(cannot_write(path, &io::ErrorKind::IsADirectory.into()));
    }
    if !replace && path.symlink_metadata().is_ok() {
        return Err(cannot_write(path, &io::ErrorKind::AlreadyExists.into()));
    }
    if is_stream(path) {
        return Ok(());
    }
    let absolute = std::path::absolute(path).map_err(|error| cannot_write(path, &error))?;
    let nearest = absolute.ancestors().skip(1).find(|ancestor| ancestor.exists()).unwrap_or(&absolute);
    tempfile::tempfile_in(nearest).map(drop).map_err(|error| cannot_write(path, &error))
}

/// A reader sees the old content or the new, never a part.
pub fn write(path: &Path, content: &str, replace: bool) -> Result<()> {
    let attempt = || -> io::Result<()> {
        if is_file_of(Handle::stdout(), path) {
            return io::stdout().write_all(content.as_bytes()).and_then(|()| io::stdout().flush());
        }
        if is_file_of(Handle::stderr(), path) {
            return io::stderr().write_all(content.as_bytes());
        }
        if is_stream(path) {
            return File::options().append(true).open(path)?.write_all(content.as_bytes());
        }
        let path = dunce::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        let directory = path.parent().unwrap_or(&path);
        fs::create_dir_all(directory)?;
        // Made by hand for the usual permissions: a temporary file is private.
        let mut file = tempfile::Builder::new().make_in(directory, |path| File::create_new(path))?;
        file.write_all(content.as_bytes())?;
        file.as_file().sync_all()?;
        if replace { file.persist(&path) } else { file.persist_noclobber(&path) }?;
        Ok(())
    };
    attempt().map_err(|error| cannot_write(path, &error))
}

/// Rewrites a file in a fixture. It is removed first, in case it is read-only or a link to the user's own.
pub fn replace_copy(path: &Path, content: &[u8]) -> io::Result<()> {
    let permissions = fs::metadata(path)?.permissions();
    fs::remove_file(path)?;
    fs::write(path, content)?;
    fs::set_permissions(path, permissions)
}

/// A device, a pipe, or a file that the shell has opened for us. It is written to, and never replaced.
pub fn is_stream(path: &Path) -> bool {
    let is_device = path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir());
    let is_descriptor = path.starts_with("/dev/fd") || path.starts_with("/proc/self/fd");
    is_device || is_descriptor || is_where_we_print(path)
}

pub fn is_where_we_print(path: &Path) -> bool {
    is_file_of(Handle::stdout(), path) || is_file_of(Handle::stderr(), path)
}

fn is_file_of(stream: io::Result<Handle>, path: &Path) -> bool {
    path.is_file() && stream.is_ok_and(|stream| Handle::from_path(path).is_ok_and(|file| file == stream))
}

fn cannot_write(path: &Path, error: &io::Error) -> Problem {
    match error.kind() {
        io::ErrorKind::AlreadyExists => bad_file(path, "already exists.", "Pass --overwrite-snapshot to replace it."),
        kind => bad_file(path, format!("cannot be written: {kind}."), "Choose another path."),
    }
}
