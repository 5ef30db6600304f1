//! Says how to allow a call that needs approval where nobody can be asked.

use serde_json::Value;
use wicket_policy::routine::Objection;
use wicket_policy::rules::Origin;

use super::ResolvedCall;

/// A person would not read longer arguments before they paste a command.
const MAX_SPELLED_BYTES: usize = 300;

impl ResolvedCall {
    /// Returns the advice as sentences. `objection` is what kept an allow rule from covering the call.
    pub fn how_to_allow(&self, may_remember: bool, objection: Option<&Objection>) -> String {
        let be_asked = match self.caller.app() {
            Some(_) => "let the app attach to the window",
            None => "run the command on a terminal",
        };
        if !may_remember {
            return format!("No allow rule would help. Lift what says to ask, or {be_asked}.");
        }
        let target = format!("{}/{}", self.server, self.tool.summary.name);
        let mut rule: Vec<String> = vec!["rule".into(), "allow".into(), target];
        if let Some(app) = self.caller.app() {
            rule.extend(["--app".to_owned(), app.to_owned()]);
        } else if self.caller.origin() == Origin::Chat {
            rule.extend(["--origin".to_owned(), "chat".to_owned()]);
        }
        match objection {
            Some(Objection::NewDestination(value)) => {
                let words = shell_words::join(["destination", "add", self.server.as_str(), value.as_str()]);
                format!("If you know that destination, `wicket {words}` remembers it.")
            }
            // A rule for the whole tool would also allow every other file, command or address.
            Some(objection) if objection.is_about_arguments() => {
                let Some(pairs) = spelled(&self.arguments.value) else {
                    return format!("To allow this one call, {be_asked}, and answer its question.");
                };
                if let Some(project) = self.caller.session().project() {
                    rule.extend(["--project".to_owned(), project.path.to_string_lossy().into_owned()]);
                }
                rule.extend(pairs.into_iter().flat_map(|pair| ["--equals".to_owned(), pair]));
                format!("`wicket {}` would allow it with these arguments.", shell_words::join(rule))
            }
            _ => format!("`wicket {}` would allow it.", shell_words::join(rule)),
        }
    }
}

/// Returns every argument as `KEY=VALUE`, or `None` if one cannot be written so. A model chose them, so they may hold
/// only characters that start nothing in any system's shell.
fn spelled(arguments: &Value) -> Option<Vec<String>> {
    let spell = |(key, value): (&String, &Value)| {
        let text = match value {
            Value::String(text) => text.clone(),
            Value::Bool(_) | Value::Number(_) => value.to_string(),
            _ => return None,
        };
        let is_name = !key.is_empty() && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
        let is_plain = text.chars().all(|it| it.is_ascii_alphanumeric() || r" ._-/\:,@+=?".contains(it));
        (is_name && is_plain).then(|| format!("{key}={text}"))
    };
    let pairs: Vec<String> = arguments.as_object()?.iter().map(spell).collect::<Option<_>>()?;
    (1..=MAX_SPELLED_BYTES).contains(&pairs.iter().map(String::len).sum::<usize>()).then_some(pairs)
}
