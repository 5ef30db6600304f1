//! Which arguments are paths, and where a path really leads.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use indexmap::IndexMap;
use serde_json::Value;

/// The three places that a program may take a path to mean.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Readings {
    /// As the system resolves it.
    pub real: PathBuf,
    /// With `..` taken out first, as Node and Go do, and then resolved.
    pub tidied: PathBuf,
    /// With `..` taken out and no link followed.
    pub written: PathBuf,
}

/// `None` when there is no telling: the path is relative, oddly written, or passes a link that leads nowhere.
pub(crate) fn resolve(text: &str) -> Option<Readings> {
    // Servers strip spaces and quotes from the ends, which can uncover a `..`.
    let is_odd =
        text.trim().trim_matches(['"', '\'']) != text || text.contains('\0') || (cfg!(unix) && text.contains('\\'));
    let path = Path::new(text);
    if is_odd || !path.is_absolute() {
        return None;
    }
    let written = walk(path, |_| Some(()))?;
    Some(Readings { real: walk(path, follow_link)?, tidied: walk(&written, follow_link)?, written })
}

fn walk(path: &Path, arrive: impl Fn(&mut PathBuf) -> Option<()>) -> Option<PathBuf> {
    let mut here = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(here.pop()),
            Component::CurDir => {}
            Component::Prefix(_) | Component::RootDir => here.push(component),
            Component::Normal(name) => {
                here.push(name);
                arrive(&mut here)?;
            }
        }
    }
    Some(here)
}

/// What does not exist yet stands where its nearest existing parent does.
fn follow_link(here: &mut PathBuf) -> Option<()> {
    // These lead somewhere else for the server than for us.
    if here.starts_with("/proc") || here.starts_with("/dev") {
        return None;
    }
    match here.symlink_metadata() {
        Ok(found) if found.is_symlink() => *here = walk(&here.canonicalize().ok()?, |_| Some(()))?,
        // Where case is ignored, this gives a name its one true spelling.
        Ok(_) if !cfg!(target_os = "linux") => *here = here.canonicalize().ok()?,
        Ok(_) => {}
        Err(cause) if cause.kind() == ErrorKind::NotFound => {}
        Err(_) => return None,
    }
    (!here.starts_with("/proc")).then_some(())
}

fn names_path(key: &str) -> bool {
    const ENDINGS: [&str; 7] = ["path", "filename", "dir", "directory", "directorie", "folder", "destination"];
    const WORDS: [&str; 7] = ["file", "source", "src", "dst", "dest", "cwd", "root"];
    let has_word = |word: &&str| {
        key.strip_suffix('s').unwrap_or(key).ends_with(&format!("{}{}", word[..1].to_uppercase(), &word[1..]))
    };
    let lower = key.to_lowercase();
    let last = lower.rsplit(['_', '-']).next().unwrap_or_default();
    let last = last.strip_suffix('s').unwrap_or(last);
    ENDINGS.iter().any(|ending| last.ends_with(ending)) || WORDS.contains(&last) || WORDS.iter().any(has_word)
}

fn looks_like_path(text: &str) -> bool {
    let is_prose = text.contains('\n') || ["/*", "// "].iter().any(|start| text.starts_with(start));
    let starts = ["/", "~/", "./", "../", "\\\\", "file:"].iter().any(|start| text.starts_with(start));
    !is_prose && (starts || matches!(text, "~" | "..") || matches!(text.get(1..3), Some(":\\" | ":/")))
}

/// By dotted key, every string under a key that is named like a path or holds one.
pub(crate) fn path_arguments(arguments: &Value) -> IndexMap<String, Vec<&str>> {
    let mut strings = IndexMap::new();
    collect_strings(arguments, "", &mut strings);
    strings.retain(|key, values| {
        names_path(key.rsplit('.').next().unwrap_or_default()) || values.iter().any(|text| looks_like_path(text))
    });
    strings
}

fn collect_strings<'a>(value: &'a Value, key: &str, found: &mut IndexMap<String, Vec<&'a str>>) {
    match value {
        Value::String(text) => found.entry(key.to_owned()).or_default().push(text),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, key, found)),
        Value::Object(fields) => {
            for (name, field) in fields {
                let inner = if key.is_empty() { name.clone() } else { format!("{key}.{name}") };
                // A map from path to content names its files in its keys.
                if looks_like_path(name) {
                    found.entry(inner.clone()).or_default().push(name);
                }
                collect_strings(field, &inner, found);
            }
        }
        _ => {}
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::fs::symlink;

    use proptest::prelude::*;
    use serde_json::json;

    use super::*;
    use crate::gate::conditions::{Truth, path_inside};

    #[test]
    fn path_arguments_are_found_by_name_and_by_shape() {
        let arguments = json!({
            "source": "a", "outputFile": "b", "edits": [{"file_path": "c"}], "to": "/d", "profile": "e", "content": "/* f */"
        });
        assert_eq!(
            path_arguments(&arguments).keys().collect::<Vec<_>>(),
            ["source", "outputFile", "edits.file_path", "to"]
        );
    }

    /// `in` holds a folder, a link to the outside, a link within, and a link to an outside file that does not exist.
    fn maze() -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        let top = dir.path().canonicalize().unwrap().join("a/b/c/d/e/f/g");
        for folder in ["in/sub/deep", "in-too", "out/sub"] {
            std::fs::create_dir_all(top.join(folder)).unwrap();
        }
        for (link, target) in
            [("in/away", "out/sub"), ("in/near", "in/sub/deep"), ("in/dangling", "out/new"), ("out/back", "in/sub")]
        {
            symlink(top.join(target), top.join(link)).unwrap();
        }
        (dir, top)
    }

    #[test]
    fn inside_means_inside() {
        let (_dir, top) = maze();
        let truth =
            |path: &str| path_inside(&format!("{}/{path}", top.display()), &top.join("in").to_string_lossy(), &resolve);
        for path in ["in", "in/new/deeper.txt", "in/sub/../x", "in/near/x", "out/back/x"] {
            assert_eq!(truth(path), Truth::Yes, "{path}");
        }
        for path in ["in-too/x", "in/../out/x", "in/new/../../out"] {
            assert_eq!(truth(path), Truth::No, "{path}");
        }
        for path in ["in/away/x", "in/away/../x", "in/near/../../x", "in/dangling", "in/.. "] {
            assert_eq!(truth(path), Truth::Unknown, "{path}");
        }
        assert_eq!(resolve("in/x").or(resolve("~/x")).or(resolve("/proc/self/cwd/x")), None);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(6), cases: 500, ..ProptestConfig::default() })]

        /// The system is the judge: the file is really written, and then looked for.
        #[test]
        fn a_file_lands_where_the_rule_said(
            steps in prop::collection::vec(prop::sample::select(&["..", ".", "in", "in-too", "out", "sub", "away", "near", "back"][..]), 0..6),
            last in prop::sample::select(&["file", "dangling"][..]),
        ) {
            let (_dir, top) = maze();
            let path = top.join("in").join(steps.join("/")).join(last);
            let truth = path_inside(&path.to_string_lossy(), &top.join("in").to_string_lossy(), &resolve);
            if std::fs::write(&path, "").is_ok() {
                let is_inside = path.canonicalize().unwrap().starts_with(top.join("in"));
                prop_assert_ne!(truth, if is_inside { Truth::No } else { Truth::Yes });
            }
        }
    }
}
