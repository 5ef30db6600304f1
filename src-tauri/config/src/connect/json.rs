//! Edits JSON that may have comments.

use std::fmt;

use jsonc_parser::cst::{CstInputValue, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use super::edits::Document;
use crate::{JSONC, file};

pub(super) struct JsonDocument(CstRootNode);

impl JsonDocument {
    fn property(&self, path: &[String]) -> Option<CstObjectProp> {
        let (key, parents) = path.split_last()?;
        parents.iter().try_fold(self.0.object_value()?, |object, key| object.object_value(key))?.get(key)
    }

    fn object(&self, path: &[String]) -> CstObject {
        path.iter().fold(self.0.object_value_or_set(), |object, key| object.object_value_or_set(key))
    }
}

impl fmt::Display for JsonDocument {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl Document for JsonDocument {
    fn parse(text: &str) -> Result<(Self, Value), String> {
        let root = CstRootNode::parse(text, &JSONC).map_err(|cause| cause.to_string())?;
        if root.value().is_some() && root.object_value().is_none() {
            return Err("it must hold an object, from line 1".into());
        }
        let value = root.to_serde_value().unwrap_or_default();
        Ok((Self(root), value))
    }

    fn put(&mut self, path: &[String], value: &Value) {
        let Some((key, parents)) = path.split_last() else { return };
        let object = self.object(parents);
        // An item is removed by itself, so that the comments of the items after it stay beside them.
        if let (Some(list), Value::Array(kept)) = (object.array_value(key), value) {
            let elements = list.elements().into_iter();
            let gone = elements.filter(|item| item.to_serde_value().is_some_and(|item| !kept.contains(&item)));
            gone.for_each(|item| item.remove());
        }
        file::set(&object, key, Some(value));
    }

    fn remove(&mut self, path: &[String]) {
        self.property(path).into_iter().for_each(CstObjectProp::remove);
    }

    fn copy(&mut self, path: &[String], original: &Self) {
        let (Some((key, parents)), Some(source)) = (path.split_last(), original.property(path)) else { return };
        let object = self.object(parents);
        let stand_in = CstInputValue::String(String::new());
        let property = match object.get(key) {
            Some(property) => {
                property.set_value(stand_in);
                property
            }
            None => object.insert(source.property_index().min(object.properties().len()), key, stand_in),
        };
        // The library cannot graft a node, but it writes a string's raw text as it is given.
        if let Some((text, value)) = property.value().and_then(|value| value.as_string_lit()).zip(source.value()) {
            text.set_raw_value(value.to_string());
        }
    }
}
