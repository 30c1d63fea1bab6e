//! Puts the files of an earlier commit in the place of today's, for `replay --base`.

use std::io;
use std::path::Path;

use crate::process;

/// `place` is in the launch. `earlier` is not there if the commit has no such file.
pub fn restore(earlier: &Path, place: &Path) -> io::Result<()> {
    match place.symlink_metadata() {
        Ok(metadata) if metadata.is_dir() => fs_err::remove_dir_all(place)?,
        Ok(_) => fs_err::remove_file(place)?,
        Err(_) => {}
    }
    let Ok(metadata) = earlier.symlink_metadata() else { return Ok(()) };
    if metadata.is_dir() {
        return Ok(());
    }
    place.parent().map_or(Ok(()), fs_err::create_dir_all)?;
    if metadata.is_symlink() {
        process::copy_link(earlier, &fs_err::read_link(earlier)?, place)
    } else {
        fs_err::copy(earlier, place).map(drop)
    }
}
