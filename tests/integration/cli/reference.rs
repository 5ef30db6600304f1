//! Generates docs/commands.md from the program's help, and checks that the page and the help's examples are current.

use regex::Regex;
use wicket_tests::Sandbox;

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/commands.md");

const INTRODUCTION: &str = "\
<!-- Generated from the program's help by `scripts/test commands`. Edit the help in src-tauri/cli, and not this page. -->

# Command reference

This page lists every command and option, as `wicket COMMAND --help` prints them. [The command line](command-line.md)
explains what holds for all of them: arguments, questions, JSON output and exit statuses.
";

/// What `--help` prints for one command.
#[derive(Default)]
struct Help {
    /// The words after `wicket`.
    path: Vec<String>,
    summary: String,
    usage: Vec<String>,
    examples: Vec<String>,
    notes: Vec<String>,
    lists: Vec<List>,
}

/// A heading such as "Options", and the name and description of each entry under it.
struct List {
    heading: String,
    entries: Vec<(String, String)>,
}

impl Help {
    fn parse(path: Vec<String>, text: &str) -> Self {
        // A block starts at a line that follows an empty one and is not indented.
        let mut blocks: Vec<Vec<&str>> = Vec::new();
        let mut follows_gap = true;
        for line in text.lines() {
            let is_empty = line.trim().is_empty();
            if !is_empty {
                if follows_gap && !line.starts_with(' ') {
                    blocks.push(Vec::new());
                }
                blocks.last_mut().unwrap().push(line);
            }
            follows_gap = is_empty;
        }
        let mut help = Self { path, summary: blocks.remove(0).join(" "), ..Self::default() };
        for block in blocks {
            let trimmed = block.iter().map(|line| line.trim_start_matches("Usage:").trim().to_owned());
            match block[0].strip_suffix(':') {
                Some("Examples") => help.examples = trimmed.skip(1).collect(),
                Some(heading) => help.lists.push(List { heading: heading.to_owned(), entries: entries(&block[1..]) }),
                None if block[0].starts_with("Usage:") => help.usage = trimmed.collect(),
                None => help.notes.push(block.join("\n")),
            }
        }
        help
    }

    fn subcommands(&self) -> impl Iterator<Item = &(String, String)> {
        self.lists.iter().filter(|list| list.heading == "Commands").flat_map(|list| &list.entries)
    }

    /// Returns a row for each argument and option. Subcommands are left out, since each has a section of its own.
    fn table(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for list in self.lists.iter().filter(|list| list.heading != "Commands") {
            if list.heading != "Arguments" && list.heading != "Options" {
                rows.push(format!("| **{}** | |", list.heading));
            }
            for (name, description) in &list.entries {
                rows.push(format!("| `{}` | {} |", name.replace('|', "\\|"), escaped(description).replace('|', "\\|")));
            }
        }
        rows
    }

    fn markdown(&self, previous: Option<&Self>) -> String {
        let title = self.path.iter().fold("wicket".to_owned(), |title, word| format!("{title} {word}"));
        let level = if self.path.len() > 1 { "###" } else { "##" };
        let mut blocks = vec![format!("{level} {title}"), format!("{}.", escaped(&self.summary))];
        if !self.examples.is_empty() {
            blocks.push(format!("```sh\n{}\n```", self.examples.join("\n")));
        }
        blocks.push(format!("Usage: `{}`", self.usage.join("` or `")));
        if self.path.is_empty() {
            let link = |(name, _): &(String, String)| format!("[{name}](#wicket-{name})");
            let links: Vec<String> = self.subcommands().map(link).collect();
            blocks.push(format!("The commands are:\n{}.", links.join(",\n")));
        }
        let table = self.table();
        if table.len() > 3 && previous.is_some_and(|previous| previous.table() == table) {
            blocks.push("It takes the same arguments as the command above.".to_owned());
        } else if !table.is_empty() {
            blocks.push(format!("| Argument | Meaning |\n|---|---|\n{}", table.join("\n")));
        }
        blocks.extend(self.notes.iter().map(|note| escaped(note)));
        blocks.join("\n\n") + "\n"
    }
}

/// Reads the lines under a heading. Clap puts a description beside its name, or on lines that are indented further.
fn entries(lines: &[&str]) -> Vec<(String, String)> {
    let mut entries: Vec<(String, Vec<&str>)> = Vec::new();
    for line in lines {
        if line.starts_with("        ") {
            entries.last_mut().unwrap().1.push(line);
        } else {
            let (name, description) = line.trim().split_once("  ").unwrap_or((line.trim(), ""));
            entries.push((name.to_owned(), vec![description]));
        }
    }
    let tidy = |line: &&str| line.split_whitespace().collect::<Vec<_>>().join(" ");
    entries
        .into_iter()
        .filter(|(name, _)| name != "help" && name != "-h, --help")
        .map(|(name, lines)| (name, lines.iter().map(tidy).filter(|line| !line.is_empty()).collect::<Vec<_>>()))
        .map(|(name, lines)| (name, lines.join("<br>")))
        .collect()
}

/// Sets options, variables and wildcards as code, where Markdown leaves them as they are.
fn escaped(text: &str) -> String {
    let code = Regex::new(r"`[^`]*`|'[$*][^']*'|\$\{[^}]*\}|\B--[a-z][a-z-]*|[*?]").unwrap();
    code.replace_all(text, |found: &regex::Captures| format!("`{}`", found[0].trim_matches('`'))).into_owned()
}

/// Returns the help of every command, each followed by that of its subcommands.
async fn all_help(sandbox: &Sandbox) -> Vec<Help> {
    let mut found = Vec::new();
    let mut unvisited = vec![Vec::<String>::new()];
    while let Some(path) = unvisited.pop() {
        let words: Vec<&str> = path.iter().map(String::as_str).chain(["--help"]).collect();
        let text = sandbox.run(&words).await.expect_code(0).stdout.replace("wicket.exe", "wicket");
        let help = Help::parse(path, &text);
        let inner: Vec<Vec<String>> =
            help.subcommands().map(|(name, _)| help.path.iter().chain([name]).cloned().collect()).collect();
        unvisited.extend(inner.into_iter().rev());
        found.push(help);
    }
    found
}

#[tokio::test]
async fn the_command_reference_is_current() {
    let all = all_help(&Sandbox::new()).await;
    let previous = std::iter::once(None).chain(all.iter().map(Some));
    let sections: Vec<String> = all.iter().zip(previous).map(|(help, previous)| help.markdown(previous)).collect();
    let page = format!("{INTRODUCTION}\n{}", sections.join("\n"));
    if std::env::var_os("WICKET_WRITE_COMMANDS").is_some() {
        std::fs::write(PAGE, &page).unwrap();
    }
    let saved = std::fs::read_to_string(PAGE).unwrap_or_default();
    assert!(saved.lines().eq(page.lines()), "docs/commands.md is out of date: run `scripts/test commands`");
}

#[tokio::test]
async fn every_argument_is_described_and_every_example_is_understood() {
    let sandbox = Sandbox::new();
    let mut examples = 0;
    for help in all_help(&sandbox).await {
        for (name, description) in help.lists.iter().flat_map(|list| &list.entries) {
            assert!(description.starts_with(char::is_alphabetic), "{name} of {:?} has no description", help.path);
        }
        for example in &help.examples {
            let words = shell_words::split(example).unwrap();
            let start = words.iter().rposition(|word| word == "|").map_or(0, |pipe| pipe + 1);
            let mut words = words[start..].iter().map(String::as_str);
            if words.next() != Some("wicket") {
                continue;
            }
            // Clap refuses an unknown command or option before it reaches `--help`, and then runs nothing.
            let words: Vec<&str> = words.take_while(|word| !["--", ">"].contains(word)).chain(["--help"]).collect();
            sandbox.run(&words).await.expect_code(0);
            examples += 1;
        }
    }
    assert!(examples > 40, "only {examples} examples were found");
}
