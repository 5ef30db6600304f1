//! Whether a rule's conditions hold for a call's arguments: yes, no, or there is no telling.

use serde_json::Value;

use super::paths::{Readings, path_arguments};
use super::policy::{Facts, matches};
use crate::api::{Condition, Risk};

/// An allow rule needs `Yes`. Only `No` escapes an ask or deny rule.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Truth {
    No,
    Unknown,
    Yes,
}

pub(crate) type Resolve<'a> = &'a (dyn Fn(&str) -> Option<Readings> + Sync);

impl From<bool> for Truth {
    fn from(holds: bool) -> Self {
        if holds { Self::Yes } else { Self::No }
    }
}

pub(super) fn hold(conditions: &[Condition], call: &Facts) -> Truth {
    let truth = |condition: &Condition| match condition {
        Condition::ReadOnly => (call.risk == Risk::ReadOnly).into(),
        Condition::Equals { key, value } => {
            let wanted = serde_json::from_str(value).unwrap_or_default();
            for_each_value(call.arguments, key, &|given| equals(given, &wanted))
        }
        Condition::Inside { key, folder } => for_each_value(call.arguments, key, &|given| {
            given.as_str().map_or(Truth::Unknown, |path| path_inside(path, folder, call.resolve))
        }),
        Condition::ToolNotIn { tools } => (!tools.iter().any(|tool| matches(tool, call.tool))).into(),
        Condition::NoOtherPaths => {
            let is_covered = |name: &String| {
                conditions.iter().any(|other| matches!(other, Condition::Inside { key, .. } if key == name))
            };
            if path_arguments(call.arguments).keys().all(is_covered) { Truth::Yes } else { Truth::Unknown }
        }
    };
    conditions.iter().map(truth).min().unwrap_or(Truth::Yes)
}

/// What all of them say, if they agree.
fn unanimous(mut truths: impl Iterator<Item = Truth>) -> Truth {
    let first = truths.next().unwrap_or(Truth::Unknown);
    if truths.all(|truth| truth == first) { first } else { Truth::Unknown }
}

fn for_each_value(value: &Value, key: &str, judge: &dyn Fn(&Value) -> Truth) -> Truth {
    match value {
        Value::Array(items) => unanimous(items.iter().map(|item| for_each_value(item, key, judge))),
        _ if key.is_empty() => judge(value),
        // A name may have a dot in it, and a decoy spelled that way must not hide the nested argument.
        Value::Object(fields) => unanimous(fields.iter().filter_map(|(name, field)| {
            let rest = key.strip_prefix(name.as_str())?;
            Some(for_each_value(field, if rest.is_empty() { rest } else { rest.strip_prefix('.')? }, judge))
        })),
        _ => Truth::Unknown,
    }
}

fn equals(given: &Value, wanted: &Value) -> Truth {
    match (given, wanted) {
        (Value::String(_), Value::String(_)) | (Value::Bool(_), Value::Bool(_)) => (given == wanted).into(),
        (Value::Number(given), Value::Number(wanted)) if !given.is_f64() && !wanted.is_f64() => {
            (given == wanted).into()
        }
        (Value::Number(given), Value::Number(wanted)) => match given.as_f64() == wanted.as_f64() {
            // Up there, several numbers share one float.
            true if given.as_f64().is_some_and(|number| number.abs() >= 2_f64.powi(53)) => Truth::Unknown,
            same => same.into(),
        },
        _ => Truth::Unknown,
    }
}

/// `folder` was resolved when the rule was made. If a link has taken its place since, neither place is certain.
pub(crate) fn path_inside(path: &str, folder: &str, resolve: Resolve) -> Truth {
    let (Some(path), Some(now)) = (resolve(path), resolve(folder)) else { return Truth::Unknown };
    let places = [&path.real, &path.tidied].into_iter();
    match unanimous(places.flat_map(|place| [place.starts_with(folder).into(), place.starts_with(&now.real).into()])) {
        // A link in the folder can itself be read, moved or deleted.
        Truth::No if path.written.starts_with(folder) => Truth::Unknown,
        truth => truth,
    }
}
