//! Puts rules and hooks into words, for both the terminal and the window.

use serde::{Serialize, Serializer};
use ts_rs::TS;
use wicket_base::phrase::Phrase;

use crate::patterns::is_pattern;
use crate::rules::{Condition, HookDraft, Origin, Rule, RuleDraft};

/// A rule or a hook in words.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct RuleWords {
    /// The calls that it covers, such as "Every tool on files, when path is inside /notes".
    pub covers: Phrase,
    /// A sentence on whom a saved rule covers and for how long, or on why it does not apply. It is empty otherwise.
    pub reach: Phrase,
}

pub trait Describe {
    fn words(&self) -> RuleWords;
}

impl Describe for Rule {
    fn words(&self) -> RuleWords {
        let is_pinned = self.definition_hash.is_some();
        let reach = self.fault().unwrap_or_else(|| {
            let callers = Phrase::new("For ").then(self.callers());
            self.limits().into_iter().fold(callers, |phrase, limit| phrase.text(", ").then(limit)).text(".")
        });
        RuleWords { covers: covers(&self.server, self.tool.as_deref(), is_pinned, &self.conditions), reach }
    }
}

impl Describe for RuleDraft {
    fn words(&self) -> RuleWords {
        let covers = covers(&self.server, self.tool.as_deref(), false, &self.conditions);
        RuleWords { covers, reach: Phrase::default() }
    }
}

impl Describe for HookDraft {
    fn words(&self) -> RuleWords {
        RuleWords { covers: covers(&self.server, self.tool.as_deref(), false, &[]), reach: Phrase::default() }
    }
}

impl Rule {
    /// Returns a sentence that says why the rule does not apply as it is written, if it is broken or paused.
    pub fn fault(&self) -> Option<Phrase> {
        if self.broken {
            Some(Phrase::new("This rule cannot be read, so it refuses every call that it might cover. Revoke it."))
        } else if self.paused {
            Some(Phrase::new("The server's command or URL has changed since this rule was made, so it allows nothing."))
        } else {
            None
        }
    }

    /// Names the callers that the rule covers, as words that follow "for".
    pub fn callers(&self) -> Phrase {
        match (self.origin, &self.app, &self.view) {
            (None, ..) => Phrase::new("every caller"),
            (Some(Origin::Person), ..) => Phrase::new("your own runs"),
            (Some(Origin::Chat), ..) => Phrase::new(if self.chat.is_some() { "one chat" } else { "every chat" }),
            (Some(Origin::App), Some(app), _) => Phrase::new("the app “").value(app).text("”"),
            (Some(Origin::App), None, _) => Phrase::new("every connected app"),
            (Some(Origin::View), _, Some(view)) => Phrase::new("the view “").value(view).text("”"),
            (Some(Origin::View), _, None) => Phrase::new("every view"),
            (Some(Origin::Server), ..) => Phrase::new("the server"),
        }
    }

    /// Lists what ends the rule: a change to its tool, or a time.
    pub fn limits(&self) -> Vec<Phrase> {
        let pinned = self.definition_hash.as_ref().map(|_| Phrase::new("while the tool stays unchanged"));
        pinned.into_iter().chain(self.expires_at.map(|time| Phrase::new("until ").time(time))).collect()
    }
}

/// A rule that is pinned to a definition names exactly one tool, even if that name looks like a pattern.
fn covers(server: &str, tool: Option<&str>, is_pinned: bool, conditions: &[Condition]) -> Phrase {
    covers_tools(server, &Vec::from_iter(tool.map(|tool| (tool, is_pinned))), conditions)
}

/// Names the calls of several tools, each with whether it is pinned. With no tool, it names those of the whole server.
pub(crate) fn covers_tools(server: &str, tools: &[(&str, bool)], conditions: &[Condition]) -> Phrase {
    let mut conditions = conditions.to_vec();
    let one = |(tool, is_pinned): &(&str, bool)| match is_pattern(tool) && !is_pinned {
        true => Phrase::new("Tools like ").code(*tool),
        false => Phrase::default().code(*tool),
    };
    let tools = match tools {
        [] if conditions.contains(&Condition::Routine) => {
            conditions.retain(|condition| *condition != Condition::Routine);
            Phrase::new("Routine work")
        }
        [] if conditions.contains(&Condition::ReadOnly) => {
            conditions.retain(|condition| *condition != Condition::ReadOnly);
            Phrase::new("Every read-only tool")
        }
        [] => Phrase::new("Every tool"),
        _ => Phrase::default().list(tools.iter().map(one)),
    };
    let subject = match server {
        "*" => tools.text(" on every server"),
        _ if is_pattern(server) => tools.text(" on servers like ").name(server),
        _ => tools.text(" on ").name(server),
    };
    let subject = match conditions.iter().position(|condition| condition.project().is_some()) {
        Some(at) => subject.text(" in ").code(conditions.remove(at).project().unwrap_or_default()),
        None => subject,
    };
    if conditions.is_empty() { subject } else { subject.text(", when ").list(clauses(&conditions)) }
}

/// Returns a clause that follows "when" for each condition. Paths that must be inside one folder share a clause.
pub fn clauses(conditions: &[Condition]) -> Vec<Phrase> {
    let code = |text: &String| Phrase::default().code(text);
    let mut folders_done = Vec::new();
    let mut clauses = Vec::new();
    for condition in conditions {
        clauses.push(match condition {
            Condition::ReadOnly => Phrase::new("the tool is read-only"),
            Condition::Project { folder } => Phrase::new("the project is ").code(folder),
            Condition::Session { id } => Phrase::new("the session is number ").code(id.to_string()),
            Condition::Routine => Phrase::new("the call is routine work"),
            Condition::KnownDestinations { also } if also.is_empty() => Phrase::new("its destinations are known"),
            Condition::KnownDestinations { also } => {
                Phrase::new("its destinations are known or among ").list(also.iter().map(code))
            }
            Condition::UnprotectedFiles => Phrase::new("no protected file is touched"),
            Condition::NoOtherPaths => Phrase::new("no other path is given"),
            Condition::ToolNotIn { tools } if tools.is_empty() => Phrase::new("it is any tool"),
            Condition::ToolNotIn { tools } => Phrase::new("the tool is none of ").list(tools.iter().map(code)),
            Condition::Equals { key, value } => code(key).text(" is ").code(value),
            Condition::Inside { folder, .. } if folders_done.contains(&folder) => continue,
            Condition::Inside { folder, .. } => {
                folders_done.push(folder);
                let keys = conditions.iter().filter_map(|other| match other {
                    Condition::Inside { key, folder: other } if other == folder => Some(code(key)),
                    _ => None,
                });
                let keys: Vec<Phrase> = keys.collect();
                let verb = if keys.len() > 1 { " are inside " } else { " is inside " };
                Phrase::default().list(keys).text(verb).code(folder)
            }
        });
    }
    clauses
}

/// A rule or a hook as the window receives it, with its words beside its own fields.
#[derive(Serialize, TS)]
pub struct Described<T> {
    #[serde(flatten)]
    item: T,
    words: RuleWords,
}

/// Serializes an item as [`Described`]. The words are made only when it is sent, so deciding a call never makes them.
pub fn serialize_one<T: Describe + Serialize, S: Serializer>(item: &T, serializer: S) -> Result<S::Ok, S::Error> {
    Described { item, words: item.words() }.serialize(serializer)
}

/// Serializes each item of a list as [`Described`].
pub fn serialize_all<T: Describe + Serialize, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(items.iter().map(|item| Described { item, words: item.words() }))
}

#[cfg(test)]
pub(crate) mod tests {
    use wicket_base::phrase::Span;

    use super::*;

    /// Puts everything but Wicket's own words in brackets.
    pub fn shown(phrase: Phrase) -> String {
        let span = |span: &Span| match span {
            Span::Text(words) => words.clone(),
            Span::Name(text) | Span::Code(text) | Span::Value(text) => format!("[{text}]"),
            Span::Time(time) => format!("[{time}]"),
        };
        phrase.spans().iter().map(span).collect()
    }

    #[test]
    fn patterns_and_read_only_tools_are_named_as_such() {
        assert_eq!(shown(covers("*", None, false, &[Condition::ReadOnly])), "Every read-only tool on every server");
        assert_eq!(shown(covers("f*", Some("a*"), false, &[])), "Tools like [a*] on servers like [f*]");
        assert_eq!(shown(covers("f", Some("a*"), true, &[])), "[a*] on [f]");
    }

    #[test]
    fn paths_in_one_folder_share_a_clause_and_names_stay_apart_from_the_words() {
        let inside = |key: &str| Condition::Inside { key: key.into(), folder: "/a".into() };
        let equals = Condition::Equals { key: "id is 1 and x".into(), value: "2".into() };
        assert_eq!(
            shown(covers("f", Some("move"), false, &[inside("from"), equals, inside("to"), Condition::NoOtherPaths])),
            "[move] on [f], when [from] and [to] are inside [/a], [id is 1 and x] is [2] and no other path is given"
        );
    }
}
