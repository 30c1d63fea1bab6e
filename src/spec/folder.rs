//! All about one runtime: a folder under `contracts/`, or one that the user names.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use toml::de::{DeTable, DeValue};

use super::embedded;
use crate::files::{self, bad_file};
use crate::problem::{Place, Problem, Result};
use crate::process::Shell;
use crate::text::replaced;
use crate::{spelling, template};

pub const CONTRACT: &str = "contract.toml";
pub const USER_HOOKS: &str = "user-hooks.toml";
pub const PROMISES: &str = "promises.toml";
const FAMILIES: &str = "families";
const FILE_PATTERNS: [&str; 6] = ["*.toml", "*.json", "*.mjs", "*.cjs", "*.sh", "scenarios/*.toml"];
const SEE_THE_FORMAT: &str = "`agent-hook-probe schema runtime` and `schema user-hooks` print the formats.";

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Folder {
    pub id: String,
    /// None for one that is built in.
    pub origin: Option<PathBuf>,
    files: BTreeMap<String, Cow<'static, str>>,
    #[serde(skip)]
    own_contract: OnceLock<Result<Value>>,
    /// The built-in runtime that it extends, with its `renames` made.
    #[serde(skip)]
    parent: OnceLock<Option<Box<Folder>>>,
}

/// An id is a directory's name in the cache too.
pub fn check_id(id: &str) -> std::result::Result<String, String> {
    let is_allowed = |letter: char| letter.is_ascii_lowercase() || letter.is_ascii_digit() || letter == '-';
    if id.starts_with(|first: char| first.is_ascii_lowercase()) && id.chars().all(is_allowed) {
        return Ok(id.to_owned());
    }
    Err(format!("`{id}` cannot be a runtime's id, which is a small letter and then small letters, digits or hyphens"))
}

impl Folder {
    /// `place` starts in `contracts/`.
    pub fn built_in(id: &str, place: &str) -> Self {
        let files = embedded::files_in(place).into_iter().map(|(name, text)| (name, text.into())).collect();
        Self { id: id.to_owned(), files, ..Self::default() }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let remedy = "`agent-hook-probe runtime new ID` makes one.";
        let real = dunce::canonicalize(path).ok().filter(|real| real.join(CONTRACT).is_file());
        let real = real.ok_or_else(|| bad_file(path, format!("is not a folder with a {CONTRACT}."), remedy))?;
        let id = check_id(&real.file_name().unwrap_or_default().to_string_lossy())
            .map_err(|why| bad_file(path, format!("{why}."), "Rename the folder."))?;
        let mut files = BTreeMap::new();
        for file in FILE_PATTERNS.iter().flat_map(|pattern| files::matching(&real, pattern)) {
            let name = file.strip_prefix(&real).unwrap_or(&file).to_string_lossy().replace('\\', "/");
            let text = files::read_text(&path.join(&name))?.replace("\r\n", "\n");
            files.insert(name, text.into());
        }
        Ok(Self { id, origin: Some(path.to_owned()), files, ..Self::default() })
    }

    /// Its own, or else that of the runtime which it extends.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.own_text(name).or_else(|| self.parent()?.text(name))
    }

    fn own_text(&self, name: &str) -> Option<&str> {
        self.files.get(name).map(AsRef::as_ref)
    }

    /// Each with its name.
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        let inherited = self.parent().into_iter().flat_map(|parent| &parent.files);
        let inherited = inherited.filter(|(name, _)| !self.files.contains_key(*name));
        self.files.iter().chain(inherited).map(|(name, text)| (name.as_str(), text.as_ref()))
    }

    fn own_contract(&self) -> Result<&Value> {
        let contract = self.own_contract.get_or_init(|| Ok(self.own(CONTRACT)?.unwrap_or_default()));
        contract.as_ref().map_err(Problem::clone)
    }

    fn parent(&self) -> Option<&Folder> {
        let find = || {
            let contract = self.own_contract().ok()?;
            let id = contract["extends"].as_str().filter(|id| embedded::folders_with("", CONTRACT).contains(id))?;
            let renames = contract["renames"].as_object().into_iter().flatten();
            let renames: Vec<_> =
                renames.filter_map(|(old, new)| Some((old.clone(), new.as_str()?.to_owned()))).collect();
            let mut parent = Self::built_in(id, id);
            // Another vendor's promises are none of this one's.
            parent.files.remove(PROMISES);
            parent.files.values_mut().for_each(|text| *text = replaced(text, &renames).into());
            Some(Box::new(parent))
        };
        self.parent.get_or_init(find).as_deref()
    }

    /// None for a file that neither the folder nor its family has.
    pub fn parse<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        self.document(name)?.map(|document| self.typed(document, name, &[])).transpose()
    }

    /// The contract and `user-hooks.toml` are laid over what they inherit. Any other file is inherited whole, or not at all.
    pub fn document(&self, name: &str) -> Result<Option<Value>> {
        let Some(mut document) = self.with_what_it_inherits(name)? else { return Ok(None) };
        let shell = Shell::deserialize(&self.own_contract()?["windows_shell"]).map(Shell::here);
        if let (Ok(Shell::PowerShell), Some(differences)) = (shell, document.get("with_powershell").cloned()) {
            lay_over(&mut document, differences);
        }
        Ok(Some(document))
    }

    fn with_what_it_inherits(&self, name: &str) -> Result<Option<Value>> {
        let contract = self.own_contract()?;
        let own = if name == CONTRACT { Some(contract.clone()) } else { self.own(name)? };
        let is_merged = [CONTRACT, USER_HOOKS].contains(&name);
        let inherited = match (self.parent(), contract["extends"].as_str()) {
            (Some(parent), _) if is_merged || own.is_none() => parent.document(name)?,
            (None, Some(family)) if is_merged => self.of_family(family, name)?,
            _ => None,
        };
        let Some(mut inherited) = inherited else { return Ok(own) };
        if let Some(own) = own {
            lay_over(&mut inherited, own);
        }
        Ok(Some(inherited))
    }

    fn of_family(&self, family: &str, name: &str) -> Result<Option<Value>> {
        let families = embedded::folders_with(FAMILIES, CONTRACT);
        if !families.contains(&family) {
            let fault =
                format!("there is no family `{family}`; choose from {}, or a built-in runtime.", families.join(", "));
            return Err(self.fault(CONTRACT, &["extends"], &fault));
        }
        embedded::parse(&format!("{FAMILIES}/{family}/{name}"))
    }

    pub(super) fn own(&self, name: &str) -> Result<Option<Value>> {
        let Some(text) = self.own_text(name) else { return Ok(None) };
        toml::from_str(text).map_err(|error: toml::de::Error| {
            let line = files::line_at(text, error.span().map_or(0, |span| span.start));
            self.fault_at(name, line, &format!("it is not valid TOML: {}.", error.message()), "Mend the file.")
        })
    }

    /// A fault is looked for in the file `name`, under the keys `within`.
    pub fn typed<T: DeserializeOwned>(&self, document: Value, name: &str, within: &[&str]) -> Result<T> {
        serde_path_to_error::deserialize(document).map_err(|error| {
            let keys: Vec<_> = error.path().iter().map(|key| key.to_string().replace(['[', ']'], "")).collect();
            let keys: Vec<_> = within.iter().copied().chain(keys.iter().map(String::as_str)).collect();
            let message = error.inner().to_string();
            let (fault, remedy) = spelling::with_valid_names(&message).unwrap_or((&message, SEE_THE_FORMAT.to_owned()));
            let place = if keys.is_empty() { String::new() } else { format!(", at `{}`", keys.join(".")) };
            self.fault_at(name, self.line_of(name, &keys), &format!("{fault}{place}."), &remedy)
        })
    }

    pub fn fault(&self, name: &str, keys: &[&str], fault: &str) -> Problem {
        self.fault_at(name, self.line_of(name, keys), fault, SEE_THE_FORMAT)
    }

    pub fn fault_at(&self, name: &str, line: usize, fault: &str, remedy: &str) -> Problem {
        let Some(origin) = &self.origin else {
            return Problem::internal(format!("contracts/{}/{name}: line {line}: {fault}", self.id));
        };
        let path = origin.join(name);
        let problem = bad_file(&path, format!("line {line}: {fault}"), remedy);
        Problem { place: Some(Box::new(Place { path, line })), ..problem }
    }

    /// Of the deepest of these keys that the folder's own file has.
    fn line_of(&self, name: &str, keys: &[&str]) -> usize {
        let text = self.text(name).unwrap_or_default();
        let Ok(table) = DeTable::parse(text) else { return 1 };
        let root = DeValue::Table(table.into_inner());
        let (mut value, mut offset) = (&root, 0);
        for key in keys {
            let item = key.parse::<usize>().ok().and_then(|index| value.get(index));
            let Some(inner) = item.or_else(|| value.get(*key)) else { break };
            (value, offset) = (inner.get_ref(), inner.span().start);
        }
        files::line_at(text, offset)
    }
}

/// Tables are merged, and any other value replaces. `${absent}` removes what is inherited, and elsewhere stays, since it
/// may be meant for a later merge.
fn lay_over(inherited: &mut Value, own: Value) {
    match (inherited, own) {
        (Value::Object(inherited), Value::Object(own)) => {
            for (key, value) in own {
                if value != template::ABSENT || inherited.shift_remove(&key).is_none() {
                    lay_over(inherited.entry(key).or_insert(Value::Null), value);
                }
            }
        }
        (inherited, own) => *inherited = own,
    }
}
