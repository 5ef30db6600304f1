//! Says how to allow a call that needs approval where nobody can be asked.

use wicket_policy::routine::Objection;
use wicket_policy::rules::Origin;

use super::ResolvedCall;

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
            Some(Objection::NewDestination(value)) if is_plain(value) => {
                let words = shell_words::join(["destination", "add", self.server.as_str(), value.as_str()]);
                format!("If you know that destination, `wicket {words}` remembers it.")
            }
            // A rule for the whole tool would also allow every other file, command or address.
            _ if objection.is_some_and(Objection::is_about_arguments) || !is_plain(&self.tool.summary.name) => {
                format!("To allow this one call, {be_asked}, and answer its question.")
            }
            _ => format!("`wicket {}` would allow it.", shell_words::join(rule)),
        }
    }
}

/// Whether a word that a model or a server chose may stand in a command that the person will paste. Systems' shells do
/// not agree on quotes, so it may hold only characters that need none.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-') && word.chars().all(|it| it.is_ascii_alphanumeric() || "._-/:@+".contains(it))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_word_that_needs_no_quotes_is_plain() {
        for word in ["ana+shop@mail.test", "acme/shop", "+15550100100", "write_file"] {
            assert!(super::is_plain(word), "{word}");
        }
        for word in ["a&calc&b", "a`b", "--help", "*", "%PATH%", "a b", "$(id)"] {
            assert!(!super::is_plain(word), "{word}");
        }
    }
}
