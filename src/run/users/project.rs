//! Makes the workspace take the project's place for whatever names the project by its real path.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use regex::bytes::{Captures, Regex};

use crate::evidence::DeclaredHook;
use crate::runtime::Places;
use crate::{files, process};

/// From the launch's directory. It has the project's name, and a space wherever the project's path has one.
pub fn workspace_path(project: Option<&Path>, test_directory: &Path) -> PathBuf {
    let has_space = |path: &Path| path.to_string_lossy().contains(' ');
    match project.and_then(|project| Some((project.parent()?, project.file_name()?.to_str()?))) {
        Some((above, name)) => Path::new(if has_space(above) { "work space" } else { "workspace" }).join(name),
        None if has_space(test_directory) => "work space".into(),
        None => "workspace".into(),
    }
}

/// A project reaches a monorepo's packages by going up, and a command may reach the project from the home.
pub fn link_surroundings(project: &Path, real_home: Option<&Path>, places: &Places) -> io::Result<()> {
    let workspace = Path::new(&places.workspace);
    let hoisted =
        project.ancestors().skip(1).map(|above| above.join("node_modules")).find(|packages| packages.is_dir());
    if let Some(packages) = hoisted
        && workspace.parent() != Some(Path::new(&places.launch))
    {
        process::link_original(&packages, &workspace.with_file_name("node_modules"))?;
    }
    let from_home = real_home.and_then(|home| project.strip_prefix(dunce::canonicalize(home).ok()?).ok());
    let Some(from_home) = from_home.filter(|path| path.to_string_lossy().starts_with(|first| first != '.')) else {
        return Ok(());
    };
    let link = Path::new(&places.home).join(from_home);
    if process::LINKS_ARE_SYMBOLIC && !link.exists() {
        std::fs::create_dir_all(link.parent().unwrap_or(&link))?;
        process::link_original(workspace, &link)?;
    }
    Ok(())
}

/// Rewrites the launch's config files, so that a hook which is named by its absolute path runs from the copy.
pub fn redirect(hooks: &[DeclaredHook], project: &Path, workspace: &str) -> io::Result<()> {
    let mut spellings = BTreeSet::from([project.to_owned()]);
    for word in hooks.iter().flat_map(|hook| hook.command.split([' ', '"', '\'', '='])).map(Path::new) {
        let leads_there =
            |above: &&Path| above.is_absolute() && dunce::canonicalize(above).is_ok_and(|real| real == project);
        spellings.extend(word.ancestors().find(leads_there).map(Path::to_owned));
    }
    let configs: BTreeSet<_> = hooks.iter().map(|hook| Path::new(&hook.path)).collect();
    for config in configs {
        let Ok(original) = std::fs::read(config) else { continue };
        let redirected =
            spellings.iter().fold(original.clone(), |text, from| replaced(&text, &from.to_string_lossy(), workspace));
        if redirected != original {
            files::replace_copy(config, &redirected)?;
        }
    }
    Ok(())
}

/// Only where `from` is a whole path or the start of one, as JSON writes it, with its spaces escaped for a shell or not.
fn replaced(text: &[u8], from: &str, to: &str) -> Vec<u8> {
    let forms: [fn(&str) -> String; 2] = [|path| path.replace('\\', r"\\"), |path| path.replace(' ', r"\\ ")];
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

    #[test]
    fn the_workspace_has_a_space_exactly_where_the_project_has_one() {
        let path = |project: Option<&str>, tests| workspace_path(project.map(Path::new), Path::new(tests));
        assert_eq!(path(Some("/code/shop"), "/code/shop/my tests"), Path::new("workspace/shop"));
        assert_eq!(path(Some("/my code/shop"), "/"), Path::new("work space/shop"));
        assert_eq!(path(Some("/code/my shop"), "/"), Path::new("workspace/my shop"));
        assert_eq!(path(None, "/my code"), Path::new("work space"));
    }
}
