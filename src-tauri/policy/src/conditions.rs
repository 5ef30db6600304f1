//! Tells whether a rule's conditions hold for a call's arguments. The answer is yes, no or unknown.

use std::path::Path;

use serde_json::Value;
use wicket_base::places::System;

use crate::decision::Facts;
use crate::paths::{Readings, path_arguments};
use crate::patterns::matches;
use crate::routine::Work;
use crate::rules::Condition;
use crate::spelling::{fold, may_be_same_number, may_be_same_text, may_be_within};
use crate::tools::Risk;

/// Whether a condition holds. An allow rule applies only on `Yes`, and an ask or deny rule on anything but `No`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Truth {
    No,
    Unknown,
    Yes,
}

pub type Resolve<'a> = &'a (dyn Fn(&str) -> Option<Readings> + Sync);

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

pub fn hold(conditions: &[Condition], call: &Facts) -> Truth {
    let truth = |condition: &Condition| match condition {
        Condition::ReadOnly => (call.risk == Risk::ReadOnly).into(),
        Condition::Equals { key, value } => {
            let wanted = serde_json::from_str(value).unwrap_or_default();
            for_each_value(call.arguments, key, &|given| equals(given, &wanted))
        }
        Condition::Inside { key, folder } => for_each_value(call.arguments, key, &|given| {
            let inside = |path| path_inside(path, folder, call.risk, call.resolve, System::THIS);
            given.as_str().map_or(Truth::Unknown, inside)
        }),
        Condition::ToolNotIn { tools } if tools.iter().any(|tool| matches(tool, call.tool)) => Truth::No,
        Condition::ToolNotIn { tools } => {
            let name = fold(call.tool);
            if tools.iter().any(|tool| matches(&fold(tool), &name)) { Truth::Unknown } else { Truth::Yes }
        }
        Condition::NoOtherPaths => {
            let is_covered = |name: &String| {
                conditions.iter().any(|other| matches!(other, Condition::Inside { key, .. } if key == name))
            };
            if path_arguments(call.arguments).keys().all(is_covered) { Truth::Yes } else { Truth::Unknown }
        }
        Condition::Project { folder } => {
            let is_in = |work: &Work| work.project.is_some_and(|project| project.as_os_str() == folder.as_str());
            call.work.map_or(Truth::Unknown, |work| is_in(work).into())
        }
        Condition::Session { id } => call.work.map_or(Truth::Unknown, |work| (work.session == *id).into()),
        // The decision checks these last, since they cost the most and it must say why they fail.
        Condition::Routine | Condition::KnownDestinations { .. } | Condition::UnprotectedFiles => Truth::Yes,
    };
    let mut least = Truth::Yes;
    for condition in conditions {
        least = least.min(truth(condition));
        if least == Truth::No {
            break;
        }
    }
    least
}

/// Returns the answer on which all agree, or `Unknown` if they differ or there are none.
fn unanimous(mut truths: impl Iterator<Item = Truth>) -> Truth {
    let first = truths.next().unwrap_or(Truth::Unknown);
    if truths.all(|truth| truth == first) { first } else { Truth::Unknown }
}

fn for_each_value(value: &Value, key: &str, judge: &dyn Fn(&Value) -> Truth) -> Truth {
    match value {
        Value::Array(items) => unanimous(items.iter().map(|item| for_each_value(item, key, judge))),
        _ if key.is_empty() => judge(value),
        Value::Object(fields) => {
            // A name may have a dot in it, and a decoy spelled that way must not hide the nested argument.
            let splits = || key.match_indices('.').map(|(at, _)| (&key[..at], &key[at + 1..])).chain([(key, "")]);
            let exact =
                unanimous(splits().filter_map(|(name, rest)| Some(for_each_value(fields.get(name)?, rest, judge))));
            // Some servers ignore the case of names, so they may read `ENV` in place of `env`.
            let lookalike_differs = |(name, rest): (&str, &str)| {
                let folded = fold(name);
                let mut lookalikes = fields.iter().filter(|(other, _)| *other != name && fold(other) == folded);
                lookalikes.any(|(_, field)| for_each_value(field, rest, judge) != exact)
            };
            if splits().any(lookalike_differs) { Truth::Unknown } else { exact }
        }
        _ => Truth::Unknown,
    }
}

/// Returns `Yes` for an identical value, and `No` only for a value that no server should mistake for the wanted one.
fn equals(given: &Value, wanted: &Value) -> Truth {
    let (is_same, may_be_same) = match (given, wanted) {
        (Value::Bool(given), Value::Bool(wanted)) => (given == wanted, false),
        (Value::String(given), Value::String(wanted)) => (given == wanted, may_be_same_text(given, wanted)),
        (Value::Number(given), Value::Number(wanted)) => {
            let (Some(given_float), Some(wanted_float)) = (given.as_f64(), wanted.as_f64()) else {
                return Truth::Unknown;
            };
            let is_same = if given.is_f64() || wanted.is_f64() {
                // From 2^53 on, several numbers share one float.
                given_float == wanted_float && given_float.abs() < 2_f64.powi(53)
            } else {
                given == wanted
            };
            (is_same, may_be_same_number(given_float, wanted_float))
        }
        _ => (false, true),
    };
    if !is_same && may_be_same { Truth::Unknown } else { is_same.into() }
}

/// Whether a deny rule for the value `wanted`, which is JSON text, would match this argument.
pub fn may_equal(given: &Value, wanted: &str) -> bool {
    equals(given, &serde_json::from_str(wanted).unwrap_or_default()) != Truth::No
}

/// The argument for which two of these conditions exclude each other, if there is one.
pub fn contradiction(conditions: &[Condition]) -> Option<&str> {
    let mut pairs = conditions.iter().flat_map(|one| conditions.iter().map(move |other| (one, other)));
    pairs.find_map(|pair| match pair {
        (Condition::Equals { key, value }, Condition::Equals { key: other_key, value: other }) if key == other_key => {
            (!may_equal(&serde_json::from_str(value).unwrap_or_default(), other)).then_some(key.as_str())
        }
        (Condition::Inside { key, folder }, Condition::Inside { key: other_key, folder: other })
            if key == other_key =>
        {
            let folder = Path::new(folder);
            let other = Path::new(other);
            let may_meet = may_be_within(folder, other, System::THIS) || may_be_within(other, folder, System::THIS);
            (!may_meet).then_some(key.as_str())
        }
        _ => None,
    })
}

/// Whether `path` is inside `folder`. The folder was resolved when the rule was made, so if a link has taken its place
/// since, the answer is `Unknown` for both places.
pub fn path_inside(path: &str, folder: &str, risk: Risk, resolve: Resolve, system: System) -> Truth {
    // The gate does not look at a network share that the server has no business on, so such a folder is taken as saved.
    let on_share = || system.share_of(folder.as_ref()).map(|_| folder.into());
    let now = resolve(folder).map(|now| now.real).or_else(on_share);
    let (Some(path), Some(now)) = (resolve(path), now) else { return Truth::Unknown };
    let folders = [Path::new(folder), &now];
    let is_within = |place, folder| system.is_within(place, folder).map_or(Truth::Unknown, Truth::from);
    let places = [path.real.as_path(), &path.tidied].into_iter();
    let truth = unanimous(places.flat_map(|place| folders.map(|folder| is_within(place, folder))));
    // A call that moves or deletes a parent does the same to the folder.
    let may_touch = |place: &Path, folder: &Path| {
        may_be_within(place, folder, system) || (risk != Risk::ReadOnly && may_be_within(folder, place, system))
    };
    // The path as written counts too, because a link in the folder can itself be read, moved or deleted.
    let mut readings = [&path.real, &path.tidied, &path.written].into_iter();
    if truth == Truth::No && readings.any(|place| folders.iter().any(|folder| may_touch(place, folder))) {
        Truth::Unknown
    } else {
        truth
    }
}

#[cfg(test)]
mod tests {
    use super::Truth::{No, Unknown, Yes};
    use super::*;

    /// Leaves a path as it is, so that nothing but the policy stands between a spelling and its verdict.
    fn as_written(text: &str) -> Option<Readings> {
        Some(Readings { real: text.into(), tidied: text.into(), written: text.into(), is_folder: false })
    }

    #[test]
    fn a_folder_rule_reads_windows_spellings_as_windows_does() {
        let truth = |path, risk| path_inside(path, r"C:\Code\Café Shop", risk, &as_written, System::Windows);
        for (path, expected) in [
            (r"C:\Code\Café Shop\a.js", Yes),
            ("c:/CODE/café shop/a.js", Yes),
            (r"\\?\C:\Code\Café Shop\a.js", Yes),
            (r"C:\Code\x\..\Café Shop/a.js", Yes),
            (r"D:\Code\Café Shop\a.js", No),
            (r"C:\Code\Café Shop 2\a.js", No),
            (r"C:\Code\Café Shop/..\a.js", No),
            (r"C:\Code\Other\GIT~1", No),
            (r"\\nas\work\Code\Café Shop\a.js", No),
            (r"C:\Code\CAFÉ SHOP\a.js", Unknown),
            (r"C:\Code\CAFSHO~1\a.js", Unknown),
            (r"C:\Code\Café Shop.\a.js", Unknown),
            (r"C:\Code\Café Shop \a.js", Unknown),
            (r"C:\Code\Café Shop::$INDEX_ALLOCATION\a.js", Unknown),
            (r"C:\Code\Café Shop\a.js:hidden", Unknown),
            (r"C:\Code\Café Shop\NUL", Unknown),
            (r"\\.\C:\Code\Café Shop\a.js", Unknown),
            (r"\\?\C:\Code\x\..\Café Shop\a.js", Unknown),
            (r"C:Code\Café Shop\a.js", Unknown),
            (r"\Code\Café Shop\a.js", Unknown),
        ] {
            assert_eq!(truth(path, Risk::ReadOnly), expected, "{path}");
        }
        assert_eq!([Risk::ReadOnly, Risk::Destructive].map(|risk| truth("c:/code", risk)), [No, Unknown]);
    }

    #[test]
    fn a_rule_for_a_share_that_is_not_looked_at_leaves_other_paths_alone() {
        let local = |text: &str| as_written(text).filter(|_| text.starts_with("C:"));
        let truth = |path| path_inside(path, r"\\Nas\Work\Shop", Risk::Destructive, &local, System::Windows);
        assert_eq!([truth(r"C:\Shop\a.js"), truth(r"\\nas.corp\work\shop\a.js")], [No, Unknown]);
    }
}
