//! Edits TOML, and keeps its comments.

use std::fmt;

use serde_json::Value;
use toml_edit::{DocumentMut, InlineTable, Item, RawString, Table, TableLike};

use super::edits::Document;
use crate::import::{items, members};
use crate::line_at;

pub(super) struct TomlDocument {
    document: DocumentMut,
    /// The library writes every line end as a line feed.
    has_crlf: bool,
}

impl TomlDocument {
    fn get(&self, path: &[String]) -> Option<&Item> {
        path.iter().try_fold(self.document.as_item(), |item, key| item.as_table_like()?.get(key))
    }

    /// Returns the table at `path`. Those that are missing are made, with no header of their own.
    fn table(&mut self, path: &[String]) -> Option<&mut dyn TableLike> {
        let mut table: &mut dyn TableLike = self.document.as_table_mut();
        for key in path {
            if !table.contains_key(key) {
                let mut made = Table::new();
                made.set_implicit(true);
                table.insert(key, Item::Table(made));
            }
            table = table.get_mut(key)?.as_table_like_mut()?;
        }
        Some(table)
    }

    /// Puts comments before the first header that comes after `position`, or else at the end of the file.
    fn keep_comments(&mut self, comments: &str, position: Option<isize>) {
        let mut next = None;
        each_header(self.document.as_item_mut(), &mut |table| {
            if table.position() > position && next.is_none_or(|next| table.position() < Some(next)) {
                next = table.position();
            }
        });
        match next {
            Some(_) => each_header(self.document.as_item_mut(), &mut |table| {
                if table.position() == next {
                    let prefix = format!("{comments}{}", text_of(table.decor().prefix()));
                    table.decor_mut().set_prefix(prefix);
                }
            }),
            None => self.document.set_trailing(format!("{comments}{}", text_of(Some(self.document.trailing())))),
        }
    }
}

fn text_of(raw: Option<&RawString>) -> &str {
    raw.and_then(RawString::as_str).unwrap_or_default()
}

/// Visits each table that has a header, in `item` or below it.
fn each_header(item: &mut Item, visit: &mut dyn FnMut(&mut Table)) {
    let tables: Vec<&mut Table> = match item {
        Item::Table(table) => vec![table],
        Item::ArrayOfTables(tables) => tables.iter_mut().collect(),
        _ => Vec::new(),
    };
    for table in tables {
        if !table.is_implicit() && !table.is_dotted() {
            visit(table);
        }
        table.iter_mut().for_each(|(_, inner)| each_header(inner, visit));
    }
}

/// Takes the comments from above an entry's first header. They may be about the lines before it, so they are not its own.
fn take_comments(entry: &mut Item) -> Option<(String, Option<isize>)> {
    let table = entry.as_table_mut()?;
    let prefix = text_of(table.decor().prefix()).to_owned();
    prefix.contains('#').then(|| {
        table.decor_mut().set_prefix("\n");
        (prefix, table.position())
    })
}

fn inline(value: &Value) -> toml_edit::Value {
    match value {
        Value::Bool(value) => (*value).into(),
        Value::Number(number) => number.as_i64().map_or_else(|| number.as_f64().unwrap_or_default().into(), Into::into),
        Value::Array(_) => items(value).map(inline).collect::<toml_edit::Array>().into(),
        Value::Object(_) => members(value).map(|(key, value)| (key, inline(value))).collect::<InlineTable>().into(),
        other => other.as_str().unwrap_or_default().into(),
    }
}

/// Makes `table` hold exactly `fields`, and leaves alone those that it holds already. `before` is its present value.
fn merge(table: &mut dyn TableLike, before: &Value, fields: &Value) {
    members(before).filter(|(key, _)| fields[key].is_null()).for_each(|(key, _)| drop(table.remove(key)));
    for (key, value) in members(fields).filter(|(key, value)| before[key] != **value) {
        match table.get_mut(key) {
            Some(item) => match item.as_table_like_mut().filter(|_| value.is_object()) {
                Some(inner) => merge(inner, &before[key], value),
                None => {
                    let mut new = inline(value);
                    // The comment at the end of the line belongs to the old value.
                    *new.decor_mut() = item.as_value().map(|old| old.decor().clone()).unwrap_or_default();
                    *item = Item::Value(new);
                }
            },
            None => drop(table.insert(key, Item::Value(inline(value)))),
        }
    }
}

impl fmt::Display for TomlDocument {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = self.document.to_string();
        formatter.write_str(&if self.has_crlf { text.replace('\n', "\r\n") } else { text })
    }
}

impl Document for TomlDocument {
    fn parse(text: &str) -> Result<(Self, Value), String> {
        let has_crlf = text.contains("\r\n");
        let text = text.replace("\r\n", "\n");
        let described = |message: &str, span: Option<std::ops::Range<usize>>| {
            format!("{} on line {}", message.trim_end(), line_at(&text, span.map_or(0, |span| span.start)))
        };
        let value = toml::from_str(&text).map_err(|cause: toml::de::Error| described(cause.message(), cause.span()))?;
        let document = text.parse().map_err(|cause: toml_edit::TomlError| described(cause.message(), cause.span()))?;
        Ok((Self { document, has_crlf }, value))
    }

    fn put(&mut self, path: &[String], value: &Value) {
        let Some((key, parents)) = path.split_last() else { return };
        let root: Value = toml::from_str(&self.document.to_string()).unwrap_or_default();
        let before = path.iter().fold(&root, |value, key| &value[key]);
        let Some(parent) = self.table(parents) else { return };
        if !value.is_object() {
            parent.insert(key, Item::Value(inline(value)));
            return;
        } else if !before.is_object() {
            parent.insert(key, Item::Table(Table::new()));
        }
        if let Some(table) = parent.get_mut(key).and_then(Item::as_table_like_mut) {
            merge(table, before, value);
        }
    }

    fn remove(&mut self, path: &[String]) {
        let Some((key, parents)) = path.split_last().filter(|_| self.get(path).is_some()) else { return };
        let removed = self.table(parents).and_then(|parent| parent.remove(key));
        if let Some((comments, position)) = removed.and_then(|mut entry| take_comments(&mut entry)) {
            self.keep_comments(&comments, position);
        }
    }

    fn copy(&mut self, path: &[String], original: &Self) {
        let (Some((key, parents)), Some(mut entry)) = (path.split_last(), original.get(path).cloned()) else { return };
        self.remove(path);
        take_comments(&mut entry);
        // The positions are those of another document. Without one, a table follows the one before it in its parent.
        each_header(&mut entry, &mut |table| table.set_position(None));
        if let Some(parent) = self.table(parents) {
            parent.insert(key, entry);
        }
    }
}
