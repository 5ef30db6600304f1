//! Reads lists of records in JSON as tables. Numbers stay as they were written.

use std::borrow::Cow;
use std::fmt;

use indexmap::IndexMap;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::value::RawValue;
use ts_rs::TS;
use wicket_base::json;

use super::python;

const MAX_COLUMNS: usize = 100;
/// With more lists or other members than these, the value is a document that happens to hold lists.
const MAX_TABLES: usize = 6;
const MAX_FACTS: usize = 8;
/// How many objects may stand around a list.
const MAX_WRAPPERS: usize = 3;
/// The longest text that may stand before the records, such as "Found 3 rows:".
const MAX_INTRODUCTION: usize = 200;

#[derive(Debug, Clone, Default, PartialEq, Serialize, TS)]
pub struct Records {
    pub tables: Vec<Table>,
    /// What stands beside the lists, a line each, such as "total: 3".
    pub facts: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Table {
    /// The member that holds the list. It is empty if the list stands alone.
    pub name: String,
    pub columns: Vec<TableColumn>,
    /// A cell is absent for `null`, and empty where the record lacks the member.
    pub rows: Vec<Vec<Option<String>>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct TableColumn {
    pub name: String,
    /// Whether every value in it is a JSON number.
    pub is_numeric: bool,
}

#[derive(Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// An object's members in their order, with any repeated names.
struct Members<'a>(Vec<(Cow<'a, str>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((Key(name), value)) = map.next_entry()? {
            self.0.push((name, value));
        }
        Ok(self)
    }
}

/// Reads JSON, one JSON object after another, or what Python prints. A short line or a code fence may come first.
pub(super) fn from_text(text: &str) -> Option<Records> {
    let start = text.bytes().take(MAX_INTRODUCTION).position(|byte| matches!(byte, b'[' | b'{'))?;
    let (before, mut data) = text.split_at(start);
    let mut introduction = before.trim();
    if let Some((words, _)) = before.split_once("```") {
        introduction = words.trim();
        data = data.trim_end().strip_suffix("```")?;
    }
    let mut records = from_json(data).or_else(|| from_json(&python::to_json(data)?))?;
    if !introduction.is_empty() {
        records.facts.insert(0, introduction.to_owned());
    }
    Some(records)
}

pub(super) fn from_json(text: &str) -> Option<Records> {
    if json::too_many_values(text) {
        return None;
    }
    let values = serde_json::Deserializer::from_str(text).into_iter::<&RawValue>().take(json::MAX_VALUES + 1);
    let values: Vec<&RawValue> = values.collect::<Result<_, _>>().ok()?;
    let mut records = Records::default();
    let listed = match values[..] {
        [only] => records.collect("", only, MAX_WRAPPERS),
        _ if values.len() > json::MAX_VALUES => return None,
        _ => {
            records.tables.push(table("", &values)?);
            text.len()
        }
    };
    let is_mostly_lists = listed * 2 >= text.trim().len();
    let is_small = records.tables.len() <= MAX_TABLES && records.facts.len() <= MAX_FACTS;
    (!records.tables.is_empty() && is_mostly_lists && is_small).then_some(records)
}

impl Records {
    /// Adds the value as tables and facts. Returns how many of its bytes went into tables.
    fn collect(&mut self, name: &str, value: &RawValue, wrappers: usize) -> usize {
        let text = value.get();
        if self.facts.len() > MAX_FACTS || self.tables.len() > MAX_TABLES {
            return 0;
        }
        if let Some(table) = serde_json::from_str::<Vec<&RawValue>>(text).ok().and_then(|items| table(name, &items)) {
            self.tables.push(table);
            return text.len();
        }
        match serde_json::from_str::<Members>(text) {
            Ok(Members(members)) if wrappers > 0 && !members.is_empty() => {
                let inner = |key: &str| if name.is_empty() { key.to_owned() } else { format!("{name}.{key}") };
                members.iter().map(|(key, member)| self.collect(&inner(key), member, wrappers - 1)).sum()
            }
            _ => {
                self.facts.push(format!("{name}: {}", cell(value).as_deref().unwrap_or("null")));
                0
            }
        }
    }
}

fn table(name: &str, items: &[&RawValue]) -> Option<Table> {
    // Each column's name, with whether all of its values so far are numbers.
    let mut columns: IndexMap<Cow<str>, bool> = IndexMap::new();
    let mut rows: Vec<Vec<Option<String>>> = Vec::with_capacity(items.len());
    let mut filled = 0;
    for item in items {
        let Members(members) = serde_json::from_str(item.get()).ok()?;
        let mut row = Vec::with_capacity(columns.len());
        let mut seen = 0_u128;
        filled += members.len();
        for (key, value) in members {
            let entry = columns.entry(key);
            let index = entry.index();
            // A cell cannot show both values of a repeated name.
            if index >= MAX_COLUMNS || seen & (1 << index) != 0 {
                return None;
            }
            seen |= 1 << index;
            *entry.or_insert(true) &= matches!(value.get().as_bytes()[0], b'-' | b'0'..=b'9' | b'n');
            row.resize(row.len().max(index + 1), Some(String::new()));
            row[index] = cell(value);
        }
        rows.push(row);
        // Records that share few members are not one kind of thing, and their empty cells would take much memory.
        if rows.len() * columns.len() > filled * 4 + 1000 {
            return None;
        }
    }
    rows.iter_mut().for_each(|row| row.resize(columns.len(), Some(String::new())));
    let column = |(name, is_numeric): (Cow<str>, bool)| TableColumn { name: name.into_owned(), is_numeric };
    (!columns.is_empty()).then(|| Table { name: name.into(), columns: columns.into_iter().map(column).collect(), rows })
}

fn cell(value: &RawValue) -> Option<String> {
    let text = value.get();
    let as_list = || {
        let items: Vec<String> = serde_json::from_str(text).ok()?;
        let is_clear = !items.is_empty() && items.iter().all(|item| !item.is_empty() && !item.contains(';'));
        is_clear.then(|| items.join("; "))
    };
    Some(match text.as_bytes()[0] {
        b'n' => return None,
        b'"' => serde_json::from_str(text).unwrap_or_else(|_| text.to_owned()),
        b'[' if let Some(list) = as_list() => list,
        b'[' | b'{' => json::tokens(text).collect(),
        _ => text.to_owned(),
    })
}
