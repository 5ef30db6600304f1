//! Builds a new rule from its flags.

use clap::Args;
use jiff::Span;
use serde_json::Value;
use wicket_base::paths::expand_home;
use wicket_core::Host;
use wicket_core::api::{Condition, Origin, RuleDraft, RuleEffect};

use super::target::Target;
use crate::arguments::{key_value, raw, typed};
use crate::commands::Format;
use crate::exit::{Result, Stop};
use crate::flags::{by_name, from_now, span};
use crate::schema::{Shape, type_of};

#[derive(Args)]
pub struct NewRule {
    /// One tool, or every tool of a server; * and ? match several
    #[arg(value_name = "SERVER[/TOOL]")]
    target: String,
    /// For `allow`: only reads, changes that can be undone, and harmless writes to known destinations
    #[arg(long)]
    routine: bool,
    /// For `allow`: only calls that go to destinations that you typed or remembered, and carry no code
    #[arg(long, conflicts_with = "routine")]
    known_destinations: bool,
    /// Only in this project; an allow rule makes the folder a project if need be
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    /// Only when this argument has this value; write a.b for a nested one
    #[arg(long, value_name = "KEY=VALUE", value_parser = key_value)]
    equals: Vec<(String, String)>,
    /// Only when this argument is a path inside this folder
    #[arg(long, value_name = "KEY=DIR", value_parser = key_value)]
    inside: Vec<(String, String)>,
    /// Only for tools that claim to be read-only
    #[arg(long)]
    read_only: bool,
    /// End the rule after this long, such as 30m, 1h or 7d
    #[arg(long = "for", value_name = "TIME", value_parser = span)]
    life: Option<Span>,
    /// Only for calls from person (you), chat, app or view [default: all]
    #[arg(long, value_parser = by_name::<Origin>)]
    origin: Option<Origin>,
    /// Only for calls from this connected app
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    #[command(flatten)]
    pub format: Format,
}

impl NewRule {
    pub async fn draft(&self, host: &Host, effect: RuleEffect) -> Result<RuleDraft> {
        let Target { server, tool, detail } = Target::read(host, &self.target).await?;
        let schema: Value =
            detail.as_ref().and_then(|tool| serde_json::from_str(&tool.input_schema).ok()).unwrap_or_default();
        let mut conditions = Vec::new();
        if let Some(folder) = &self.project {
            conditions.push(Condition::Project { folder: absolute(folder)? });
        }
        conditions.extend(self.routine.then_some(Condition::Routine));
        conditions.extend(self.known_destinations.then_some(Condition::KnownDestinations { also: Vec::new() }));
        conditions.extend(self.read_only.then_some(Condition::ReadOnly));
        for (key, text) in &self.equals {
            conditions.push(Condition::Equals { key: key.clone(), value: scalar(&schema, key, text) });
        }
        for (key, folder) in &self.inside {
            conditions.push(Condition::Inside { key: key.clone(), folder: absolute(folder)? });
        }
        // Without this condition, a rule for the source of a move would let its destination be anywhere.
        if effect == RuleEffect::Allow && !self.inside.is_empty() {
            conditions.push(Condition::NoOtherPaths);
        }
        let expires_at = self.life.map(from_now).transpose()?;
        Ok(RuleDraft { effect, server, tool, origin: self.origin, app: self.app.clone(), conditions, expires_at })
    }
}

/// Converts a condition's value to JSON text. Its type comes from the schema, or else is guessed from the text.
fn scalar(schema: &Value, key: &str, text: &str) -> String {
    let root = Shape::of(schema);
    let steps = if root.field_names().contains_key(key) { vec![key] } else { key.split('.').collect() };
    let field = steps.into_iter().fold(root, |shape, name| {
        let field = shape.field(name);
        if field.types().contains("array") { field.items() } else { field }
    });
    let value = typed(&field, text);
    if matches!(type_of(value.get()), "object" | "array" | "null") { raw(&text) } else { value }.get().to_owned()
}

fn absolute(folder: &str) -> Result<String> {
    let unusable = |cause| Stop::usage(format!("The folder {folder:?} cannot be used: {cause}."));
    Ok(std::path::absolute(expand_home(folder)).map_err(unusable)?.to_string_lossy().into_owned())
}
