//! Parses and rewrites `${VAR}`, `${VAR:-default}`, `${secret:NAME}` and `${project}` references in launch settings.

use std::sync::LazyLock;

use regex::Regex;

pub(super) const HOME: &str = if cfg!(windows) { "${USERPROFILE}" } else { "${HOME}" };

pub const PROJECT: &str = "${project}";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part<'a> {
    Text(&'a str),
    Variable {
        name: &'a str,
        default: Option<&'a str>,
    },
    Secret(&'a str),
    /// The folder of the session's project.
    Project,
}

/// Splits a value at its references. `$${` is a literal `${`, and anything that is no reference is text.
pub fn parts(value: &str) -> Vec<Part<'_>> {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r"\$\$\{|\$\{(?:secret:(?<secret>[A-Za-z0-9_.-]+)|(?:env:)?(?<name>[A-Za-z_][A-Za-z0-9_]*)(?::-(?<default>[^}]*))?)\}";
        Regex::new(pattern).expect("a valid pattern")
    });
    if !value.contains("${") {
        return vec![Part::Text(value)];
    }
    let mut parts = Vec::new();
    let mut end = 0;
    for found in REFERENCE.captures_iter(value) {
        let group = |name| found.name(name).map(|group| group.as_str());
        parts.push(Part::Text(&value[end..found.get_match().start()]));
        parts.push(match (group("secret"), group("name")) {
            (Some(secret), _) => Part::Secret(secret),
            _ if &found[0] == PROJECT => Part::Project,
            (_, Some(name)) => Part::Variable { name, default: group("default") },
            _ => Part::Text("${"),
        });
        end = found.get_match().end();
    }
    parts.push(Part::Text(&value[end..]));
    parts.retain(|part| *part != Part::Text(""));
    parts
}

pub fn names_project(value: &str) -> bool {
    parts(value).contains(&Part::Project)
}

/// Escapes text so that no part of it reads as a reference.
pub fn escaped(text: &str) -> String {
    text.replace("${", "$${")
}

/// Replaces each part of a value for which `change` returns a new text, and keeps the others.
pub fn rewritten(value: &str, mut change: impl FnMut(Part) -> Option<String>) -> String {
    let written = |part| {
        change(part).unwrap_or_else(|| match part {
            Part::Text(text) => escaped(text),
            Part::Project => PROJECT.to_owned(),
            Part::Variable { name: "project", default: None } => "${env:project}".to_owned(),
            Part::Variable { name, default: None } => format!("${{{name}}}"),
            Part::Variable { name: "secret", default: Some(default) } => format!("${{env:secret:-{default}}}"),
            Part::Variable { name, default: Some(default) } => format!("${{{name}:-{default}}}"),
            Part::Secret(name) => format!("${{secret:{name}}}"),
        })
    };
    parts(value).into_iter().map(written).collect()
}

/// Replaces a leading `~`, which only a shell would expand, with a reference to the home folder.
pub(super) fn with_home(word: String) -> String {
    match word.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => format!("{HOME}{rest}"),
        _ => word,
    }
}

#[cfg(test)]
mod tests {
    use super::Part::*;
    use super::*;

    #[test]
    fn references_are_found_among_text() {
        assert_eq!(
            parts("a${B}${env:C:-d e}/${secret:f.g}"),
            [
                Text("a"),
                Variable { name: "B", default: None },
                Variable { name: "C", default: Some("d e") },
                Text("/"),
                Secret("f.g")
            ]
        );
    }

    #[test]
    fn what_is_no_reference_stays_text() {
        assert_eq!(parts("$A ${1} ${a b} ${"), [Text("$A ${1} ${a b} ${")]);
        assert_eq!(parts("$${A}"), [Text("${"), Text("A}")]);
    }
}
