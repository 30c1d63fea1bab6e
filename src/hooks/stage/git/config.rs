//! Takes out of a mirrored repository's settings what could do harm: addresses, logins and keys.

use std::error::Error;
use std::path::{Path, PathBuf};

use crate::files;
use crate::hooks::stage::mirror::Mirror;

/// What an `include` brings is written into the file itself.
const DROPPED_SECTIONS: [&str; 7] = ["credential", "http", "url", "include", "includeif", "sendemail", "imap"];
const DROPPED_KEYS: [&str; 10] =
    ["pushurl", "proxy", "sshcommand", "askpass", "gpgsign", "signingkey", "fsmonitor", "token", "password", "lfsurl"];

pub struct Setting {
    /// In the form `section.key` or `section.subsection.key`.
    pub name: String,
    /// None for a key that stands alone, which means true.
    pub value: Option<String>,
}

/// A remote's name, and the throwaway repository that it now leads to.
pub type Remote = (String, PathBuf);

pub fn read(config: &git2::Config) -> Result<Vec<Setting>, git2::Error> {
    let mut settings = Vec::new();
    config.entries(None)?.for_each(|entry| {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        let value = entry.has_value().then(|| text(entry.value_bytes()));
        settings.push(Setting { name: text(entry.name_bytes()), value });
    })?;
    Ok(settings)
}

pub fn text_of(settings: &[Setting]) -> String {
    let quoted = |text: &str| format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n"));
    let mut text = String::new();
    for setting in settings {
        text += &match parts(&setting.name) {
            (section, Some(subsection), key) => format!("[{section} {}]\n\t{key}", quoted(subsection)),
            (section, None, key) => format!("[{section}]\n\t{key}"),
        };
        text += &setting.value.as_ref().map_or("\n".to_owned(), |value| format!(" = {}\n", quoted(value)));
    }
    text
}

fn parts(name: &str) -> (&str, Option<&str>, &str) {
    let (section, rest) = name.split_once('.').unwrap_or((name, ""));
    match rest.rsplit_once('.') {
        Some((subsection, key)) => (section, Some(subsection), key),
        None => (section, None, rest),
    }
}

/// Each address gives way to a place in `remotes`.
pub fn make_harmless(file: &Path, mirror: &Mirror, remotes: &Path) -> Result<Vec<Remote>, Box<dyn Error>> {
    let (mut kept, mut made_up, mut has_changed) = (Vec::new(), Vec::new(), false);
    for (number, Setting { name, value }) in read(&git2::Config::open(file)?)?.into_iter().enumerate() {
        let (section, subsection, key) = parts(&name);
        if DROPPED_SECTIONS.contains(&section) || DROPPED_KEYS.contains(&key) {
            has_changed = true;
            continue;
        }
        let harmless = value.as_deref().map(|value| {
            // These hold a remote's name, or an address in its place.
            let may_be_address = ["remote", "pushremote", "pushdefault"].contains(&key);
            if key != "url" && !(may_be_address && value.contains([':', '/'])) {
                return in_mirror(value, mirror);
            }
            let place = remotes.join(number.to_string()).join(owner_and_name(value));
            if let ("remote", Some(remote)) = (section, subsection) {
                made_up.push((remote.to_owned(), place.clone()));
            }
            place.to_string_lossy().into_owned()
        });
        has_changed |= harmless != value;
        kept.push(Setting { name, value: harmless });
    }
    if has_changed {
        files::replace_copy(file, text_of(&kept).as_bytes())?;
    }
    Ok(made_up)
}

/// Such as `core.worktree` or `core.hooksPath`.
fn in_mirror(value: &str, mirror: &Mirror) -> String {
    let real = Path::new(value).is_absolute().then(|| dunce::canonicalize(value).ok()).flatten();
    match real.filter(|real| mirror.is_copy() && mirror.original.roots().iter().any(|root| real.starts_with(root))) {
        Some(real) => mirror.place_of(&real).to_string_lossy().into_owned(),
        None => value.to_owned(),
    }
}

/// The end of an address's path, from which hooks take the repository's name. It holds no host and no login.
fn owner_and_name(address: &str) -> PathBuf {
    let without_query = address.split(['?', '#']).next().unwrap_or(address);
    let path = match without_query.split_once("://") {
        Some((_, rest)) => rest.rsplit('@').next().and_then(|rest| rest.split_once('/')).map_or("", |(_, path)| path),
        None => without_query.rsplit(':').next().unwrap_or(without_query),
    };
    let is_plain = |part: &&str| part.starts_with(char::is_alphanumeric);
    let parts: Vec<_> = path.split(['/', '\\']).filter(is_plain).collect();
    parts[parts.len().saturating_sub(2)..].iter().collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_address_keeps_only_its_owner_and_name() {
        for (address, kept) in [
            ("https://me:se/cret@host.invalid/team/shop.git?token=x", "team/shop.git"),
            ("git@host.invalid:team/shop.git", "team/shop.git"),
            ("https://secret@host.invalid", ""),
            ("../../shop", "shop"),
        ] {
            assert_eq!(owner_and_name(address), Path::new(kept));
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 64, rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn git_reads_back_what_was_written(subsection in "[ -~]{1,12}", value in prop::option::of("[ -~\n\té]{0,20}")) {
            let file = tempfile::NamedTempFile::new().unwrap();
            let name = format!("branch.{subsection}.merge");
            std::fs::write(&file, text_of(&[Setting { name: name.clone(), value: value.clone() }])).unwrap();
            let read = read(&git2::Config::open(file.path()).unwrap()).unwrap();
            prop_assert_eq!((&read[0].name, &read[0].value), (&name, &value));
        }
    }
}
