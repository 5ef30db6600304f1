//! A server that has been read but not saved, with blanks for what the person must say.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use serde_json::{Map, Value};
use wicket_base::credential_names::names_credential;
use wicket_base::{Error, Result};
use wicket_policy::rules::{HookDraft, RuleDraft};

use super::types::{ImportField, ImportFieldKind, Provenance};
use super::{items, members, names};
use crate::bundle::Archive;
use crate::entry;
use crate::settings::ServerEntry;
use crate::variables::{Part, parts, with_home};

/// The character on both sides of a blank's key in a template. No command, variable or URL can hold it.
pub(super) const MARK: char = '\0';
const NATIVE: &str = "native";

pub type Answers = IndexMap<String, Vec<String>>;

/// A callback that returns the text to write for a secret, given its field's key and its value, if any.
type Keep<'a> = &'a mut dyn FnMut(&str, Option<&str>) -> String;

#[derive(Clone, Default)]
pub struct Blank {
    pub field: ImportField,
    /// The text that stays in the entry while there is no answer.
    pub fallback: Option<String>,
    /// The flag that goes before each value, where the blank is a whole argument.
    pub flag: Option<String>,
    /// A switch's texts for off and for on. `None` leaves out the argument or variable that holds the blank.
    pub either: Option<[Option<String>; 2]>,
    /// Whether the blank asks nothing, and only carries a credential to the keychain.
    pub is_silent: bool,
    /// The variable, header or flag whose value a placeholder stands for. Equal placeholders of two owners are two blanks.
    pub owner: String,
}

impl Blank {
    pub fn required(key: &str, kind: ImportFieldKind) -> Self {
        let field = ImportField { key: key.into(), label: key.into(), kind, required: true, ..ImportField::default() };
        Self { field, ..Self::default() }
    }

    /// Makes a required blank, which is a secret if its name suggests one.
    pub fn named(key: &str) -> Self {
        Self::required(key, if names_credential(key) { ImportFieldKind::Secret } else { ImportFieldKind::Text })
    }

    pub fn switch(key: &str, label: String, is_on: bool) -> Self {
        let field = Self::required(key, ImportFieldKind::Switch).field;
        let field = ImportField { label, required: false, default: vec![is_on.to_string()], ..field };
        Self { field, ..Self::default() }
    }

    /// Returns the checked answer, or else the default. Errors do not repeat it, as it may be a credential.
    fn values(&self, answers: &Answers) -> Result<Vec<String>> {
        let field = &self.field;
        let Some(given) = answers.get(&field.key) else {
            return Ok(field.default.iter().filter(|value| !value.is_empty()).cloned().collect());
        };
        let given: Vec<String> =
            given.iter().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty()).collect();
        let refuse = |wanted: String| Err(Error::invalid(format!("{} takes {wanted}.", field.label)));
        for value in &given {
            match &field.kind {
                _ if given.len() > 1 && !field.multiple => return refuse("one value".into()),
                _ if value.contains(MARK) => return refuse("no NUL character".into()),
                ImportFieldKind::Switch if value.parse::<bool>().is_err() => return refuse("true or false".into()),
                ImportFieldKind::Choice { options } if !options.contains(value) => {
                    return refuse(format!("one of {}", options.join(", ")));
                }
                ImportFieldKind::Number { min, max } => match value.parse::<f64>().ok().filter(|n| n.is_finite()) {
                    None => return refuse("a number".into()),
                    Some(number) => {
                        if let Some(min) = min.filter(|min| number < *min) {
                            return refuse(format!("at least {min}"));
                        } else if let Some(max) = max.filter(|max| number > *max) {
                            return refuse(format!("at most {max}"));
                        }
                    }
                },
                _ => {}
            }
        }
        Ok(given)
    }

    /// Returns the texts that take the blank's place in the entry.
    fn texts(&self, values: Vec<String>, server: &str, keep: Keep) -> Vec<String> {
        let (key, kind) = (&self.field.key, &self.field.kind);
        if let Some(either) = &self.either {
            return either[usize::from(values == ["true"])].iter().cloned().collect();
        } else if values.is_empty() {
            return match &self.fallback {
                Some(fallback) => vec![fallback.clone()],
                None if !self.field.required => Vec::new(),
                None if *kind == ImportFieldKind::Secret => vec![keep(key, None)],
                None => vec![format!("${{{}}}", names::variable(&format!("{server}_{key}")))],
            };
        }
        let text = |value: String| match kind {
            ImportFieldKind::Secret if !matches!(parts(&value)[..], [Part::Variable { .. } | Part::Secret(_)]) => {
                keep(key, Some(&value))
            }
            ImportFieldKind::Folder | ImportFieldKind::File => with_home(value),
            _ => value,
        };
        values.into_iter().map(text).collect()
    }
}

#[derive(Default)]
pub struct Draft {
    pub name: String,
    pub from: Provenance,
    pub description: Option<String>,
    /// The entry in the shape of `mcp.json`, with marks where the blanks are.
    pub entry: Value,
    /// The same server without its mcp-remote wrapper, and whether to prefer that.
    pub native: Option<(Value, bool)>,
    pub blanks: IndexMap<String, Blank>,
    /// The imported rules. Like the hooks, they name no server yet.
    pub rules: Vec<RuleDraft>,
    pub hooks: Vec<HookDraft>,
    pub notes: IndexSet<String>,
    /// The notes about what the source host does for the server and Wicket would not, such as applying a rule.
    pub losses: Vec<String>,
    pub bundle: Option<Arc<Archive>>,
}

impl Draft {
    pub fn new(name: &str, entry: Value) -> Self {
        // In a rule, such a name would be a pattern for other servers.
        Self { name: name.trim().replace(['*', '?'], "-"), entry, ..Self::default() }
    }

    pub(super) fn note_loss(&mut self, note: String) {
        self.notes.insert(note.clone());
        self.losses.push(note);
    }

    /// Adds a blank, unless the draft has one with that key, and returns its mark.
    pub fn blank(&mut self, mut blank: Blank) -> String {
        let key = blank.field.key.replace(MARK, "").replace("${", "{");
        blank.field.key = if key == NATIVE { format!("{key}-value") } else { key };
        let mark = format!("{MARK}{}{MARK}", blank.field.key);
        self.blanks.entry(blank.field.key.clone()).or_insert(blank);
        mark
    }

    pub fn check(&self) -> Result<()> {
        entry::check_name(&self.name)?;
        self.fill(&Answers::new(), &mut |_, _| "${secret:any}".into()).map(drop)
    }

    /// Fills in the answers, and returns the entry with the fields that it uses.
    pub fn fill(&self, answers: &Answers, keep: Keep) -> Result<(ServerEntry, Vec<ImportField>)> {
        let mut template = &self.entry;
        let mut fields = Vec::new();
        if let Some((native, is_preferred)) = &self.native {
            let switch = Blank::switch(NATIVE, "Connect directly, without mcp-remote".into(), *is_preferred);
            if switch.values(answers)? == ["true"] {
                template = native;
            }
            fields.push(switch.field);
        }
        let mut used = IndexSet::new();
        strings(template, &mut |text| used.extend(text.split(MARK).skip(1).step_by(2)));
        if used.iter().any(|key| !self.blanks.contains_key(*key)) {
            return Err(Error::invalid("The entry holds a NUL character.").hint("Remove it."));
        }
        let mut texts = Texts::new();
        for (key, blank) in self.blanks.iter().filter(|(key, _)| used.contains(key.as_str())) {
            let values = blank.values(answers)?;
            let mut field =
                ImportField { unanswered: blank.field.required && values.is_empty(), ..blank.field.clone() };
            if field.kind == ImportFieldKind::Secret {
                field.default.clear();
            }
            fields.extend((!blank.is_silent).then_some(field));
            texts.insert(key, (blank, blank.texts(values, &self.name, keep)));
        }
        Ok((entry::read(&filled(template, &texts).unwrap_or_default())?, fields))
    }

    pub(super) fn templates(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.entry).chain(self.native.as_ref().map(|(native, _)| native))
    }

    /// Lists the variables that the entry reads and has no default for.
    pub fn variables(&self) -> IndexSet<String> {
        let mut names = IndexSet::new();
        let mut note = |text| {
            names.extend(parts(text).into_iter().filter_map(|part| match part {
                Part::Variable { name, default: None | Some("") } => Some(name.to_owned()),
                _ => None,
            }));
        };
        self.templates().for_each(|template| strings(template, &mut note));
        names
    }

    /// Asks for the value of a variable that is not set. With no answer, the reference stays.
    pub fn ask_for(&mut self, variable: &str) {
        for (reference, required) in [(format!("${{{variable}}}"), true), (format!("${{{variable}:-}}"), false)] {
            let mut is_used = false;
            self.templates().for_each(|template| strings(template, &mut |text| is_used |= text.contains(&reference)));
            if !is_used {
                continue;
            }
            let mut blank = Blank { fallback: Some(reference.clone()), ..Blank::named(variable) };
            blank.field.required = required;
            blank.field.description = Some(format!("The variable {variable} is not set on this computer."));
            let mark = self.blank(blank);
            let swap = |text: &str| {
                text.split("$${").map(|part| part.replace(&reference, &mark)).collect::<Vec<_>>().join("$${")
            };
            rewrite(&mut self.entry, &swap);
            self.native.iter_mut().for_each(|(native, _)| rewrite(native, &swap));
        }
    }
}

type Texts<'a> = IndexMap<&'a str, (&'a Blank, Vec<String>)>;

fn strings<'a>(value: &'a Value, visit: &mut impl FnMut(&'a str)) {
    value.as_str().into_iter().for_each(&mut *visit);
    items(value).chain(members(value).map(|(_, member)| member)).for_each(|inner| strings(inner, visit));
}

fn rewrite(value: &mut Value, change: &impl Fn(&str) -> String) {
    match value {
        Value::String(text) => *text = change(text),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, change)),
        Value::Object(fields) => fields.values_mut().for_each(|field| rewrite(field, change)),
        _ => {}
    }
}

/// Fills in a template. An argument, variable or header is left out when a blank in it has no value.
fn filled(value: &Value, texts: &Texts) -> Option<Value> {
    Some(match value {
        Value::String(text) => {
            let piece = |(index, piece): (usize, &str)| match index % 2 {
                0 => Some(piece.to_owned()),
                _ => texts.get(piece).filter(|(_, values)| !values.is_empty()).map(|(_, values)| values.join(",")),
            };
            text.split(MARK).enumerate().map(piece).collect::<Option<String>>()?.into()
        }
        Value::Array(items) => items.iter().flat_map(|item| arguments(item, texts)).collect(),
        Value::Object(fields) => {
            let kept = fields.iter().filter_map(|(key, field)| Some((key.clone(), filled(field, texts)?)));
            kept.collect::<Map<_, _>>().into()
        }
        other => other.clone(),
    })
}

fn arguments(item: &Value, texts: &Texts) -> Vec<Value> {
    let whole = item.as_str().and_then(|text| texts.get(text.strip_prefix(MARK)?.strip_suffix(MARK)?));
    match whole {
        Some((blank, values)) => {
            values.iter().flat_map(|value| blank.flag.iter().chain([value])).map(|word| word.as_str().into()).collect()
        }
        // A nested list is a flag and its value, which are kept or left out together.
        None if item.is_array() => {
            items(item).map(|word| filled(word, texts)).collect::<Option<_>>().unwrap_or_default()
        }
        None => filled(item, texts).into_iter().collect(),
    }
}
