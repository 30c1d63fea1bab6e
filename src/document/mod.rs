//! A config file, read leniently and with the place of every value. Whether it is valid is for its runtime to say.

pub mod front_matter;
mod yaml_lines;

use std::collections::HashMap;
use std::ops::Range;
use std::path::Path;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};
use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use serde_json::Value;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use self::yaml_lines::YamlLines;
use crate::files;
use crate::problem::Problem;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    Json,
    Toml,
    /// Front matter. Its hooks are held as JSON, which is YAML too, so that they can be edited like any others.
    Markdown,
    /// The whole file is held as JSON, likewise.
    Yaml,
}

pub struct Document {
    pub syntax: Syntax,
    pub value: Value,
    /// The file's own bytes without the byte order mark, or their UTF-8 form if it is UTF-16.
    pub bytes: Vec<u8>,
    /// What the byte order mark stands for, if there is one.
    marked_as: Option<&'static Encoding>,
    /// By JSON Pointer.
    spans: HashMap<String, Range<usize>>,
    /// Likewise each member of a JSON object, with its key and one comma.
    whole_members: HashMap<String, Range<usize>>,
    /// For YAML, where `bytes` no longer has the lines that were saved.
    yaml_lines: YamlLines,
    /// Members that a later one of the same name replaces, each with its offset.
    pub replaced: Vec<(String, usize)>,
}

#[derive(Debug)]
pub struct Unreadable {
    pub line: usize,
    pub why: String,
}

/// A JSON Pointer to a member of what `parent` points to.
pub fn member(parent: &str, key: impl ToString) -> String {
    format!("{parent}/{}", key.to_string().replace('~', "~0").replace('/', "~1"))
}

impl Document {
    pub fn read(path: &Path) -> Result<Self, Unreadable> {
        let bytes = files::read_bytes(path).map_err(|problem| Unreadable { line: 1, why: problem.message })?;
        let syntax = match path.extension().and_then(|ending| ending.to_str()) {
            Some("toml") => Syntax::Toml,
            Some("md") => Syntax::Markdown,
            Some("yaml" | "yml") => Syntax::Yaml,
            _ => Syntax::Json,
        };
        Self::parse(&bytes, syntax)
    }

    pub fn parse(raw: &[u8], syntax: Syntax) -> Result<Self, Unreadable> {
        let mark = Encoding::for_bom(raw);
        let bytes = match mark {
            Some((encoding, _)) if encoding != UTF_8 => encoding.decode(raw).0.into_owned().into_bytes(),
            _ => raw[mark.map_or(0, |(_, length)| length)..].to_vec(),
        };
        // A stand-in of the same length for each stray byte keeps the offsets true.
        let text: String =
            bytes.utf8_chunks().map(|chunk| chunk.valid().to_owned() + &"?".repeat(chunk.invalid().len())).collect();
        let marked_as = mark.map(|(encoding, _)| encoding);
        let mut document = Self {
            syntax,
            value: Value::Null,
            bytes,
            marked_as,
            spans: HashMap::new(),
            whole_members: HashMap::new(),
            yaml_lines: YamlLines::default(),
            replaced: Vec::new(),
        };
        match syntax {
            Syntax::Json => document.parse_json(&text)?,
            Syntax::Toml => document.parse_toml(&text)?,
            Syntax::Markdown => document.parse_front_matter(&text)?,
            Syntax::Yaml => document.parse_yaml(&text)?,
        }
        Ok(document)
    }

    fn parse_json(&mut self, text: &str) -> Result<(), Unreadable> {
        let parsed = jsonc_parser::parse_to_ast(text, &Default::default(), &Default::default()).map_err(|error| {
            Unreadable { line: error.line_display(), why: format!("It is not valid JSON: {error}.") }
        })?;
        if let Some(root) = parsed.value {
            self.note_json("", &root);
            self.value = root.into();
        }
        Ok(())
    }

    fn read_yaml(&mut self, text: &str, complaint: &str) -> Result<Value, Unreadable> {
        let unreadable = |error: serde_saphyr::Error| Unreadable {
            line: error.location().and_then(|place| place.line().try_into().ok()).unwrap_or(1),
            why: format!("{complaint}: {}", error.to_string().lines().next().unwrap_or_default()),
        };
        let value = serde_saphyr::from_str(text).map_err(unreadable)?;
        self.yaml_lines = serde_saphyr::from_str(text).map_err(unreadable)?;
        Ok(value)
    }

    fn parse_yaml(&mut self, text: &str) -> Result<(), Unreadable> {
        let json = self.read_yaml(text, "It is not valid YAML")?.to_string();
        self.parse_json(&json)?;
        self.bytes = json.into_bytes();
        Ok(())
    }

    fn parse_front_matter(&mut self, text: &str) -> Result<(), Unreadable> {
        let Some(lines) = front_matter::member_of(text, "hooks") else { return Ok(()) };
        let on_its_line = "\n".repeat(files::line_at(text, lines.start) - 1) + &text[lines.clone()];
        let value = self.read_yaml(&on_its_line, "Its `hooks` are not valid YAML")?;
        let (key, json) = ("hooks: ", value["hooks"].to_string());
        let at_its_offset = " ".repeat(lines.start + key.len()) + &json;
        if let Ok(Some(root)) = jsonc_parser::parse_to_ast(&at_its_offset, &Default::default(), &Default::default())
            .map(|parsed| parsed.value)
        {
            self.note_json("/hooks", &root);
        }
        self.bytes.splice(lines, format!("{key}{json}\n").into_bytes());
        self.value = value;
        Ok(())
    }

    fn note_json(&mut self, pointer: &str, value: &ast::Value) {
        self.spans.insert(pointer.to_owned(), value.start()..value.end());
        match value {
            ast::Value::Object(object) => {
                let mut starts = HashMap::new();
                for (index, property) in object.properties.iter().enumerate() {
                    let pointer = member(pointer, property.name.as_str());
                    let whole = match (object.properties[..index].last(), object.properties.get(index + 1)) {
                        (_, Some(next)) => property.start()..next.start(),
                        (Some(previous), None) => previous.end()..property.end(),
                        (None, None) => property.start()..object.end() - 1,
                    };
                    self.whole_members.insert(pointer.clone(), whole);
                    if let Some(earlier) = starts.insert(property.name.as_str(), property.start()) {
                        self.replaced.push((pointer.clone(), earlier));
                    }
                    self.note_json(&pointer, &property.value);
                }
            }
            ast::Value::Array(array) => {
                for (index, item) in array.elements.iter().enumerate() {
                    self.note_json(&member(pointer, index), item);
                }
            }
            _ => {}
        }
    }

    fn parse_toml(&mut self, text: &str) -> Result<(), Unreadable> {
        let unreadable = |error: toml::de::Error| Unreadable {
            line: files::line_at(text, error.span().map_or(0, |span| span.start)),
            why: format!("It is not valid TOML: {}.", error.message()),
        };
        self.value = toml::from_str(text).map_err(unreadable)?;
        for (key, value) in DeTable::parse(text).map_err(unreadable)?.get_ref() {
            self.note_toml(&member("", key.get_ref()), value);
        }
        Ok(())
    }

    fn note_toml(&mut self, pointer: &str, value: &Spanned<DeValue>) {
        self.spans.insert(pointer.to_owned(), value.span());
        match value.get_ref() {
            DeValue::Table(table) => {
                for (key, item) in table {
                    self.note_toml(&member(pointer, key.get_ref()), item);
                }
            }
            DeValue::Array(items) => {
                for (index, item) in items.iter().enumerate() {
                    self.note_toml(&member(pointer, index), item);
                }
            }
            _ => {}
        }
    }

    pub fn span(&self, pointer: &str) -> Option<Range<usize>> {
        self.spans.get(pointer).cloned()
    }

    /// What to cut to take a member out. None in TOML.
    pub fn whole_member(&self, pointer: &str) -> Option<Range<usize>> {
        self.whole_members.get(pointer).cloned()
    }

    pub fn line_of(&self, pointer: &str) -> usize {
        let in_yaml = self.yaml_lines.line_of(pointer);
        in_yaml.unwrap_or_else(|| self.line_at(self.span(pointer).map_or(0, |span| span.start)))
    }

    pub fn line_at(&self, offset: usize) -> usize {
        self.bytes.iter().take(offset).filter(|byte| **byte == b'\n').count() + 1
    }

    /// What a strict parser would object to.
    pub fn loose_syntax(&self) -> Option<String> {
        if matches!(self.syntax, Syntax::Markdown | Syntax::Yaml) {
            return None;
        }
        if let Some(encoding) = self.marked_as {
            return Some(format!("it starts with a {} byte order mark", encoding.name()));
        }
        if let Err(error) = std::str::from_utf8(&self.bytes) {
            return Some(format!("line {} has a byte that is not UTF-8", self.line_at(error.valid_up_to())));
        }
        if self.syntax == Syntax::Toml {
            return None;
        }
        serde_json::from_slice::<Value>(&self.bytes).err().map(|error| format!("it is not strict JSON ({error})"))
    }

    /// Writes `value` over a launch's copy, with none of the file's own layout.
    pub fn save_value(&self, path: &Path) -> crate::problem::Result<()> {
        let text = match self.syntax {
            Syntax::Toml => toml::to_string(&self.value).map_err(Problem::internal)?,
            Syntax::Json | Syntax::Markdown | Syntax::Yaml => self.value.to_string(),
        };
        Ok(files::replace_copy(path, text.as_bytes())?)
    }

    /// The file with some ranges of `bytes` replaced. All else stays, its faults and its encoding included.
    pub fn edited(&self, mut edits: Vec<(Range<usize>, Vec<u8>)>) -> Vec<u8> {
        edits.sort_by_key(|(range, _)| std::cmp::Reverse(range.start));
        let mut bytes = self.bytes.clone();
        for (range, new) in edits {
            bytes.splice(range, new);
        }
        let Some(encoding) = self.marked_as else { return bytes };
        bytes.splice(0..0, "\u{feff}".bytes());
        if encoding == UTF_8 {
            return bytes;
        }
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        String::from_utf8_lossy(&bytes).encode_utf16().flat_map(to_bytes).collect()
    }
}
