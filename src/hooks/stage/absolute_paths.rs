//! Makes the workspace take the project's place for whatever names the project from the outside.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex};
use walkdir::WalkDir;

use super::mirror::Mirror;
use crate::hooks::evidence::DeclaredHook;
use crate::{files, process};

/// A larger file is data, or a program that we could not rewrite.
const LARGEST_SCRIPT: u64 = 256 << 10;
const MOST_FILES_BESIDE_A_SCRIPT: usize = 200;

/// A command may reach the project from `~`.
pub fn link_from_home(mirror: &Mirror, real_home: &Path, home: &Path) -> io::Result<()> {
    for root in mirror.original.roots() {
        let Ok(from_home) = root.strip_prefix(real_home) else { continue };
        // The runtimes' own folders start with a dot, and must stay the launch's.
        let is_visible = from_home.to_string_lossy().starts_with(|first| first != '.');
        let link = home.join(from_home);
        if process::LINKS_ARE_SYMBOLIC && is_visible && !link.exists() {
            std::fs::create_dir_all(link.parent().unwrap_or(home))?;
            process::link_original(&mirror.place_of(&root), &link)?;
        }
    }
    Ok(())
}

/// The hooks' configs, the scripts in the workspace that their commands name, and the files beside those scripts.
pub fn files_of(hooks: &[DeclaredHook], workspace: &Path) -> BTreeSet<PathBuf> {
    let mut found: BTreeSet<_> = hooks.iter().map(|hook| PathBuf::from(&hook.path)).collect();
    for word in words_of(hooks) {
        // Whatever a path starts with, be it a variable or the project's real path, its end is in the workspace.
        let starts = [0].into_iter().chain(word.match_indices('/').map(|(slash, _)| slash + 1));
        let mut candidates = starts.map(|start| files::without_dots(&workspace.join(&word[start..])));
        let Some(script) = candidates.find(|path| path.starts_with(workspace) && path.is_file()) else { continue };
        if let Some(folder) = script.parent().filter(|folder| *folder != workspace) {
            let beside = WalkDir::new(folder).sort_by_file_name().into_iter().flatten();
            found.extend(beside.take(MOST_FILES_BESIDE_A_SCRIPT).map(walkdir::DirEntry::into_path));
        }
        found.insert(script);
    }
    found.retain(|path| path.metadata().is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SCRIPT));
    found
}

fn words_of(hooks: &[DeclaredHook]) -> impl Iterator<Item = &str> {
    hooks.iter().flat_map(|hook| hook.command.split([' ', '"', '\'', '=', ';']))
}

/// The ways in which hooks may spell the path of the project's checkout, each with the path of its copy.
pub fn spellings(hooks: &[DeclaredHook], mirror: &Mirror) -> BTreeSet<(PathBuf, PathBuf)> {
    let roots = mirror.original.roots();
    let mut spellings: BTreeSet<_> = roots.iter().map(|root| (root.clone(), mirror.place_of(root))).collect();
    for above in words_of(hooks).map(Path::new).filter(|word| word.is_absolute()).flat_map(Path::ancestors) {
        if let Ok(real) = dunce::canonicalize(above)
            && (real == mirror.original.project || roots.contains(&real))
        {
            spellings.insert((above.to_owned(), mirror.place_of(&real)));
        }
    }
    spellings
}

/// The file's text with the copy's paths in it, if it names the original.
pub fn redirected(file: &Path, spellings: &BTreeSet<(PathBuf, PathBuf)>) -> Option<Vec<u8>> {
    let original = std::fs::read(file).ok().filter(|bytes| !bytes.contains(&0))?;
    let mut text = original.clone();
    for (from, to) in spellings {
        text = replaced(&text, &from.to_string_lossy(), &to.to_string_lossy());
    }
    (text != original).then_some(text)
}

/// Only where `from` is a whole path or the start of one: as JSON writes it, with its spaces escaped or not, or as a
/// script does.
fn replaced(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let forms: [fn(&str) -> String; 3] =
        [|path| path.replace('\\', r"\\"), |path| path.replace(' ', r"\\ "), |path| path.replace(' ', r"\ ")];
    let mut text = text.to_owned();
    for form in forms {
        let around = r#"[^\w./-]"#;
        let Ok(pattern) = Regex::new(&format!("({around}){}(/|{around})", regex::escape(&form(from)))) else {
            continue;
        };
        let replacement = |found: &Captures| [&found[1], form(to).as_bytes(), &found[2]].concat();
        text = pattern.replace_all(&text, replacement).into_owned();
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_projects_own_path_is_redirected() {
        let redirect = |text: &str, from| String::from_utf8(replaced(text.as_bytes(), from, "/w/a b")).unwrap();
        assert_eq!(
            redirect(r#""cd /app; /app/x /app-2/x /srv/app/x /apps""#, "/app"),
            r#""cd /w/a b; /w/a b/x /app-2/x /srv/app/x /apps""#
        );
        assert_eq!(redirect(r#""/my\\ app/x '/my app/y'""#, "/my app"), r#""/w/a\\ b/x '/w/a b/y'""#);
    }
}
