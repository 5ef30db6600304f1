//! Keeps the core's modules in one-way layers. Cargo does the same for the crates.

use std::collections::{BTreeSet, HashMap};
use std::path::{Path, PathBuf};

use regex::bytes::RegexBuilder;

/// A module may use only the modules on earlier lines. docs/architecture.md describes them.
const LAYERS: &[&[&str]] = &[
    &["commands", "db", "desktop", "file_watch", "reload"],
    &["settings"],
    &["activity", "secrets"],
    &["projects"],
    &["sessions"],
    &["inbox"],
    &["auth"],
    &["servers"],
    &["undo"],
    &["gate", "toolset"],
    &["setup"],
    &["chat", "checks", "gateway", "import", "views", "window"],
    &["connect"],
    &["feed"],
    &["diagnostics"],
    &["host"],
    &["api"],
];

struct Source {
    /// From the crate's `src` folder.
    path: PathBuf,
    code: String,
}

impl Source {
    fn new(path: impl Into<PathBuf>, text: &str) -> Self {
        let code = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect::<Vec<_>>().join("\n");
        Self { path: path.into(), code }
    }

    fn module(&self) -> String {
        self.path.with_extension("").iter().next().unwrap().to_string_lossy().into_owned()
    }

    fn captures(&self, pattern: &str) -> Vec<String> {
        // Without Unicode classes, a debug build compiles the pattern many times faster.
        let pattern = RegexBuilder::new(pattern).unicode(false).build().unwrap();
        let found = pattern.captures_iter(self.code.as_bytes());
        found.map(|found| String::from_utf8_lossy(&found[1]).into_owned()).collect()
    }

    /// The first name of each path that starts at the crate's root.
    fn roots_used(&self) -> BTreeSet<String> {
        let depth = self.path.iter().count() - usize::from(self.path.ends_with("mod.rs"));
        // An indented `use` is in an inline module, where the first `super` is only the file itself.
        let upwards = format!(r"(?m)^(?:pub\S* )?use (?:super::){{{depth}}}(\w+)");
        let groups = self.captures(r"\bcrate::\{([^;]*)\};");
        let grouped = groups.iter().flat_map(|group| group.split(',')).map(|path| path.trim().split(':').next());
        let mut roots: BTreeSet<String> = grouped.flatten().filter(|root| !root.is_empty()).map(Into::into).collect();
        roots.extend(self.captures(r"\bcrate::(\w+)").into_iter().chain(self.captures(&upwards)));
        roots
    }
}

fn layer_of(module: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| layer.contains(&module))
}

fn violations(sources: &[Source]) -> Vec<String> {
    let mut defined = HashMap::<String, BTreeSet<String>>::new();
    for source in sources {
        defined.entry(source.module()).or_default().extend(source.captures(r"\b(?:struct|enum) (\w+)"));
    }
    let mut found = Vec::new();
    for source in sources {
        let module = source.module();
        let path = source.path.to_string_lossy().replace('\\', "/");
        let Some(own_layer) = layer_of(&module) else {
            found.push(format!("{path}: {module} has no place in LAYERS"));
            continue;
        };
        // A name that the crate's root exports has no layer, and would hide which module it comes from.
        let is_allowed = |root: &String| *root == module || layer_of(root).is_some_and(|layer| layer < own_layer);
        let used = source.roots_used().into_iter().filter(|root| !is_allowed(root));
        found.extend(used.map(|root| format!("{path}: {module} may not use {root}")));
        // A lower module could call such a method without naming this one.
        let extended = source.captures(r"(?m)^impl(?:<[^>]*>)? (\w+)(?:<[^>]*>)? \{");
        let foreign = extended.into_iter().filter(|name| !defined[&module].contains(name));
        found.extend(foreign.map(|name| format!("{path}: {module} may not add methods to {name}")));
    }
    found
}

fn read_sources(root: &Path, folder: &Path, sources: &mut Vec<Source>) {
    for path in folder.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            read_sources(root, &path, sources);
        } else if path.extension().is_some_and(|extension| extension == "rs") && path != root.join("lib.rs") {
            sources.push(Source::new(path.strip_prefix(root).unwrap(), &std::fs::read_to_string(&path).unwrap()));
        }
    }
}

#[test]
fn each_module_of_the_core_uses_only_the_layers_below_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../src-tauri/core/src");
    let mut sources = Vec::new();
    read_sources(&root, &root, &mut sources);

    let modules: BTreeSet<String> = sources.iter().map(Source::module).collect();
    assert_eq!(modules, LAYERS.concat().into_iter().map(String::from).collect());
    assert_eq!(violations(&sources), [""; 0]);
}

#[test]
fn an_arrow_that_runs_up_or_sideways_is_reported() {
    for (path, code, expected) in [
        ("servers/mod.rs", "use crate::gate::Gate;", "servers/mod.rs: servers may not use gate"),
        ("gateway/tools.rs", "use crate::{chat, gate};", "gateway/tools.rs: gateway may not use chat"),
        ("chat/turn/mod.rs", "use super::super::views::Views;", "chat/turn/mod.rs: chat may not use views"),
        ("inbox/mod.rs", "let host: crate::Host;", "inbox/mod.rs: inbox may not use Host"),
        ("chat/store.rs", "impl Db {\n}", "chat/store.rs: chat may not add methods to Db"),
        ("mail/mod.rs", "", "mail/mod.rs: mail has no place in LAYERS"),
    ] {
        assert_eq!(violations(&[Source::new(path, code)]), [expected]);
    }
    assert_eq!(violations(&[Source::new("gate/mod.rs", "use crate::{db, servers::Servers};")]), [""; 0]);
}
