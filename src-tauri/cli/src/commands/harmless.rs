//! The commands that need no confirmation in the window. Every command and argument that is not declared here does.
//!
//! A use is harmless if it loosens nothing, deletes nothing, spends nothing, and shows none of a server's data.

use clap::parser::ValueSource;
use clap::{ArgMatches, Command};

struct Harmless {
    /// The words after `wicket`.
    command: &'static str,
    /// The arguments that it may have, by clap's ids.
    arguments: &'static [&'static str],
    /// The flag without which it is not harmless.
    needs: Option<&'static str>,
}

const fn with(command: &'static str, arguments: &'static [&'static str]) -> Harmless {
    Harmless { command, arguments, needs: None }
}

const fn dry_run(command: &'static str, arguments: &'static [&'static str]) -> Harmless {
    Harmless { command, arguments, needs: Some("dry_run") }
}

const HARMLESS: &[Harmless] = &[
    with("list", &["json"]),
    with("export", &["names"]),
    with("test", &["name", "strict", "project", "json"]),
    with("tools", &["server", "tool", "project", "json"]),
    with("search", &["words", "limit", "json"]),
    with("resources", &["server", "project", "json"]),
    with("prompts", &["server", "project", "json"]),
    with("secret list", &["json"]),
    with("provider list", &["json"]),
    with("provider models", &["name", "json"]),
    with("project list", &["json"]),
    with("session list", &["now", "limit", "json"]),
    with("session pause", &["session", "json"]),
    // `session end` asks for confirmation itself, once it knows whose session it is.
    with("session end", &["session", "json"]),
    // The holder of scripts' sessions has each call confirmed as `call` would.
    with("session hold", &[]),
    with("rule list", &["json"]),
    with("destination list", &["server", "json"]),
    // Forgetting a destination only tightens.
    with("destination remove", &["server", "value", "json"]),
    with("label", &["target", "json"]),
    with("hook list", &["json"]),
    with("network list", &["server", "json"]),
    with("setting", &["name", "json"]),
    with("registry search", &["query", "cursor", "json"]),
    with("completions", &["shell"]),
    with("changes", &["id", "files", "session", "json"]),
    with("todo-server", &["http"]),
    with(
        "activity",
        &[
            "limit",
            "before",
            "json",
            "words",
            "id",
            "session",
            "server",
            "tool",
            "kind",
            "origin",
            "app",
            "verdict",
            "outcome",
            "older_than",
        ],
    ),
    dry_run("import", &["file", "sha256", "only", "set", "name", "accept_offers", "plain", "json"]),
    dry_run("registry install", &["server", "version", "way", "set", "name", "accept_offers", "plain", "json"]),
    with("connect", &["json"]),
    dry_run("connect", &["app", "follow_project", "keep", "accept_offers", "plain", "json"]),
    dry_run("disconnect", &["app", "json"]),
    // A deny rule only tightens.
    with("rule deny", &["target", "equals", "inside", "read_only", "project", "life", "origin", "app", "json"]),
    // Every request to a gateway passes the gate.
    with("gateway", &["app", "headless", "project"]),
    // `call` asks for confirmation itself, once it knows its arguments and whether a rule covers them.
    with(
        "call",
        &["server", "tool", "pairs", "args", "yes", "answer", "send_anyway", "project", "session", "idle", "json"],
    ),
    // `check` confirms its calls in the same way as `call`.
    with("check", &["file", "server", "only", "project", "yes", "junit", "json"]),
];

/// Returns whether a command line is declared harmless. `matches` is the result of parsing it with `tree`.
pub fn is_harmless(mut tree: &Command, mut matches: &ArgMatches) -> bool {
    let mut words = Vec::new();
    let mut given = Vec::new();
    loop {
        let ids = tree.get_arguments().map(|argument| argument.get_id().as_str());
        given.extend(ids.filter(|id| matches.value_source(id).is_some_and(|from| from != ValueSource::DefaultValue)));
        let Some((name, inner)) = matches.subcommand() else { break };
        let Some(branch) = tree.find_subcommand(name) else { return false };
        words.push(name);
        (tree, matches) = (branch, inner);
    }
    // `test` takes a URL in the place of a name, and would send anything in it there.
    if words == ["test"] && matches.get_one::<String>("name").is_some_and(|name| name.contains("://")) {
        return false;
    }
    HARMLESS.iter().any(|harmless| {
        harmless.command == words.join(" ")
            && harmless.needs.is_none_or(|flag| given.contains(&flag))
            && given.iter().all(|id| harmless.arguments.contains(id) || harmless.needs == Some(*id))
    })
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;
    use crate::commands::Cli;

    #[test]
    fn every_declaration_names_a_command_and_arguments_that_exist() {
        let tree = Cli::command();
        for Harmless { command, arguments, needs } in HARMLESS {
            let leaf = command.split(' ').try_fold(&tree, |tree, word| tree.find_subcommand(word)).expect(command);
            for id in arguments.iter().chain(needs) {
                assert!(leaf.get_arguments().any(|argument| argument.get_id() == id), "{command} has no {id}");
            }
        }
    }

    #[test]
    fn a_new_command_or_flag_is_confirmed_until_it_is_declared() {
        let flag = clap::Arg::new("new").long("new").action(clap::ArgAction::SetTrue);
        let tree = Cli::command().subcommand(Command::new("new")).mut_subcommand("list", |list| list.arg(flag));
        let check = |line: &str| is_harmless(&tree, &tree.clone().get_matches_from(line.split(' ')));
        assert_eq!(["wicket list", "wicket list --new", "wicket new"].map(check), [true, false, false]);
    }
}
