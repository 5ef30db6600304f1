//! The notes and examples that end each command's help.
//!
//! docs/commands.md is generated from the help, so run `scripts/test commands` after a change to any of it.

pub const WICKET: &str = "\
Run `wicket COMMAND --help` to see a command's options and examples.

Exit status: 0 done; 1 other failure; 2 wrong usage or arguments; 3 refused, or consent or sign-in
missing; 4 the server or provider could not be reached, died or timed out; 5 the tool answered with
an error.

Examples:
  wicket add todo -- wicket todo-server   # add the sample server
  wicket tools todo
  wicket call todo add_todo title='Try Wicket'";

pub const ADD: &str = "\
Put ${VAR} in single quotes, so that Wicket stores the reference and fills it in at each start.
Naming a folder in the program's arguments does not confine the program to it, so pass --root too.
With no OAuth options, Wicket finds the issuer and registers itself when you run `wicket login`.

Values that look like credentials go to the keychain. To correct that guess, give --secret or
--plain a KEY: the name of a variable or a header, `door` for the program's option --door,
`argument3` for its third argument, or `url`. The last stands for the credentials in the URL, or
else for all of it after the host.

Examples:
  wicket add files --root ~/notes -- npx -y @modelcontextprotocol/server-filesystem ~/notes
  wicket add git --follow-project -- uvx mcp-server-git --repository .
  wicket add tracker https://mcp.example.com/mcp --header 'Authorization: Bearer ${TOKEN}'";

pub const IMPORT: &str = "\
An imported server does not start until you consent with `wicket trust`. On a terminal, Wicket asks
for any value that is missing.

Examples:
  wicket import --dry-run   # show what the other hosts on this computer have
  wicket import ~/.codex/config.toml --only notes
  echo 'npx -y notes-mcp' | wicket import -";

pub const REGISTRY: &str = "\
Examples:
  wicket registry search weather
  wicket registry install com.example/weather --dry-run";

pub const TEST: &str = "\
No tool is called. The exit status is 1 if there is an error, and 4 if the server does not start.

Examples:
  wicket test todo
  wicket test --strict -- node server.mjs";

pub const CHECK: &str = "\
Examples:
  wicket check --yes --junit report.xml";

pub const LOGIN: &str = "\
The address is also printed on stderr, and Ctrl+C cancels the wait. Signing in needs a keychain, and
a browser that can reach this computer's loopback port. It does not need a terminal.";

pub const SECRET: &str = "\
Examples:
  wicket secret set tracker
  wicket add issues https://mcp.example.com/mcp --header 'Authorization: Bearer ${secret:tracker}'
  wicket secret share tracker backlog   # let the server backlog use it too";

pub const SECRET_SET: &str = "\
A secret's value is never an argument, and no command prints one. Type it at the hidden prompt or
pipe it in, which also works for several lines. One final line ending is dropped.";

pub const TOOLS: &str = "\
With no SERVER, Wicket uses its stored lists, and starts only the trusted servers that it has never
listed. If one of those fails, the rest are still printed and the exit status is 4. The list marks
tools that are changed or new, or that contain hidden characters.

Examples:
  wicket tools todo
  wicket tools todo add_todo   # describe its arguments";

pub const SEARCH: &str = "\
It uses the same stored lists as `wicket tools`, and has the same exit statuses.

Examples:
  wicket search remove a to-do";

pub const CALL: &str = "\
Examples:
  wicket call todo add_todo title='Renew the domain' priority=high
  wicket call todo list_todos --args '{\"status\": \"open\"}' --json
  wicket call todo delete_todo id=1 --yes   # a destructive tool asks unless you pass --yes";

pub const READ: &str = "\
Examples:
  wicket read todo todo://open
  wicket read todo 'todo://item/{id}' id=1";

pub const PROMPT: &str = "\
Examples:
  wicket prompt todo plan_day focus=billing";

pub const CHAT: &str = "\
A model's call asks first unless a rule allows it. With no terminal the call is refused, so allow it
beforehand with `wicket rule allow`. In a conversation, /help lists what else you can do.

Examples:
  wicket chat --model local/qwen3 'What is still open on my list?'
  git diff | wicket chat
  wicket chat --continue";

pub const PROVIDER_ADD: &str = "\
With neither --key nor --key-env, a terminal asks for a key only if the address is Anthropic's,
OpenAI's or Gemini's own.

Examples:
  wicket provider add claude --kind anthropic   # asks for the key
  wicket provider add local --kind openai-compatible --base-url http://127.0.0.1:8080/v1";

pub const RULE: &str = "\
A rule applies when all of its conditions hold. A deny rule wins over an ask rule, which wins over
an allow rule.";

pub const RULE_ALLOW: &str = "\
The value of --equals takes its type from the tool's schema if the tool has been listed, and
otherwise from how it looks.

Examples:
  wicket rule allow '*' --routine --project ~/code/shop
  wicket rule allow files/write_file --inside path=notes --for 1h";

pub const RULE_ASK: &str = "\
Examples:
  wicket rule ask todo/add_todo --equals priority=high";

pub const RULE_DENY: &str = "\
Examples:
  wicket rule deny '*/delete_*' --origin chat";

pub const DESTINATION: &str = "\
Examples:
  wicket destination add mail ana@example.com";

pub const LABEL: &str = "\
Examples:
  wicket label db/run_report read-only --closed
  wicket label mail/send --destination envelope.to";

pub const HOOK_ADD: &str = "\
Examples:
  wicket hook add 'files/*' '~/bin/check-call'";

pub const NETWORK: &str = "\
Examples:
  wicket network allow weather api.example.com";

pub const PROJECT: &str = "\
Examples:
  wicket project add ~/code/shop --server files --server git";

pub const SESSION: &str = "\
A session is one chat, one connection of an app, one named script, or your own calls of a day.

Examples:
  wicket session list --now
  wicket session pause 13";

pub const ACTIVITY: &str = "\
--delete returns when the entries are gone. Ctrl+C stops it early, and what it deleted stays deleted.

Examples:
  wicket activity --server files --verdict denied
  wicket activity --export > record.jsonl
  wicket activity --delete --older-than 30d";

pub const CHANGES: &str = "\
Examples:
  wicket changes 31 --diff
  wicket changes --session 4";

pub const UNDO: &str = "\
If a file has changed again since the call, Wicket names it and writes nothing. An undo is recorded
like a call, so you can undo it too.

Examples:
  wicket undo 31
  wicket undo --session 4 src/cart.js";

pub const SETTING: &str = "\
Examples:
  wicket setting undo-days 30
  wicket setting retention-days --unset";

pub const CONNECT: &str = "\
Wicket shows the change to each file and asks before it makes it. Restart the app afterwards.

Examples:
  wicket connect   # list the apps found on this computer
  wicket connect claude-code --follow-project";

pub const GATEWAY: &str = "\
The app runs this command as one of its MCP servers. `wicket connect` sets that up for you.

Examples:
  claude mcp add wicket --scope user -- wicket gateway --app claude-code";

pub const COMPLETIONS: &str = "\
Examples:
  wicket completions fish > ~/.config/fish/completions/wicket.fish";
