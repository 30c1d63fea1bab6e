//! The shape of the source that docs/design/architecture.md describes.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use regex::Regex;

use crate::support::*;

/// A module imports only from those before it.
const LAYERS: [&str; 24] = [
    "problem",
    "verdict",
    "spelling",
    "text",
    "secrets",
    "workflow",
    "stderr",
    "template",
    "files",
    "document",
    "evidence",
    "process",
    "confine",
    "spec",
    "bisect",
    "helpers",
    "launch_plan",
    "model",
    "install",
    "engine",
    "catalogue",
    "hooks",
    "output",
    "cli",
];

type Module = Vec<String>;

/// The source of each module, tests left out.
fn sources() -> BTreeMap<Module, String> {
    let root = repository().join("src");
    let mut sources = BTreeMap::new();
    for (path, _) in tree(&root).into_iter().filter(|(path, _)| path.extension().is_some_and(|ending| ending == "rs")) {
        let inner = path.strip_prefix(&root).unwrap().with_extension("");
        let module: Module =
            inner.iter().map(|part| part.to_str().unwrap().to_owned()).filter(|part| part != "mod").collect();
        if module != ["main"] && !module.contains(&"tests".to_owned()) {
            let source = fs::read_to_string(&path).unwrap();
            sources.insert(module, source.split("#[cfg(test)]\nmod tests {").next().unwrap().to_owned());
        }
    }
    sources
}

/// The modules that each one names or declares. A re-exported item counts as the module's that re-exports it.
fn imports() -> BTreeMap<Module, BTreeSet<Module>> {
    let sources = sources();
    let path = Regex::new(r"\b(crate|super)((?:::\w+)*)(?:::\{([^}]*)\})?").unwrap();
    let mut imports = BTreeMap::new();
    for (module, source) in &sources {
        let mut named: BTreeSet<_> =
            sources.keys().filter(|child| child[..child.len() - 1] == module[..]).cloned().collect();
        for found in path.captures_iter(source).filter(|found| found[0].contains("::")) {
            let start = if &found[1] == "crate" { &[] } else { &module[..module.len() - 1] };
            for last in
                found.get(3).map_or("self", |list| list.as_str()).split(',').filter(|last| !last.trim().is_empty())
            {
                let rest = found[2].split("::").chain(last.trim().split("::")).filter(|part| !part.is_empty());
                let whole: Module = start.iter().cloned().chain(rest.map(str::to_owned)).collect();
                named.extend(
                    (1..=whole.len())
                        .rev()
                        .map(|length| whole[..length].to_vec())
                        .find(|start| sources.contains_key(start)),
                );
            }
        }
        named.remove(module);
        imports.insert(module.clone(), named);
    }
    imports
}

#[test]
fn no_files_import_each_other_in_a_cycle() {
    let mut left = imports();
    assert!(left[&vec!["files".to_owned()]].contains(&vec!["problem".to_owned()]));
    loop {
        let before = left.clone();
        left.retain(|module, named| {
            named.iter().any(|other| before.contains_key(other)) && before.values().any(|named| named.contains(module))
        });
        if left.len() == before.len() {
            break;
        }
    }
    assert!(left.is_empty(), "{:?}", left.keys().map(|module| module.join("::")).collect::<Vec<_>>());
}

#[test]
fn imports_run_one_way() {
    let layer = |module: &Module| LAYERS.iter().position(|name| *name == module[0]).unwrap();
    for (module, named) in imports() {
        for other in named {
            assert!(layer(&other) <= layer(&module), "{module:?} imports {other:?}");
            assert!(module[0] != "hooks" || other[0] != "catalogue", "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn the_judge_and_the_planner_touch_no_file_process_or_clock() {
    let impure = Regex::new(r"\b(fs|fs_err|files|process|env)::|Instant|SystemTime").unwrap();
    let is_pure = |module: &Module| module.iter().any(|part| ["judge", "plan", "launch_plan"].contains(&part.as_str()));
    let pure: Vec<_> = sources().into_iter().filter(|(module, _)| is_pure(module)).collect();
    assert!(pure.len() > 20);
    for (module, source) in pure {
        assert!(!impure.is_match(&source), "{module:?}");
    }
}
