//! Tests what is routine, on a disk that is given as data, and what a dialog offers for the rest.

use std::collections::HashSet;
use std::path::PathBuf;

use base64::prelude::*;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;
use wicket_base::places::System;
use wicket_properties::{config, spelled};

use super::*;
use crate::decision::tests::{call, rule};
use crate::decision::{Facts, PolicyAction, decide};
use crate::destinations::{Typed, find};
use crate::labels::Label;
#[cfg(unix)]
use crate::offers::{Scope, choices};
use crate::paths::Readings;
use crate::rules::{Condition, Origin, Rule, RuleEffect};
use crate::signature::Signature;

#[derive(Clone)]
struct Case {
    tool: &'static str,
    risk: Risk,
    is_closed: bool,
    is_undoable: bool,
    parameters: &'static [&'static str],
    system: Option<System>,
    project: Option<&'static str>,
    roots: &'static [&'static str],
    sources: &'static [&'static str],
}

const READ: Case = Case {
    tool: "tool",
    risk: Risk::ReadOnly,
    is_closed: true,
    is_undoable: false,
    parameters: &[],
    system: Some(System::Unix),
    project: Some("/home/shop"),
    roots: &["/home/shop"],
    sources: &[],
};
const EDIT: Case = Case { risk: Risk::Destructive, is_undoable: true, ..READ };
const SEND: Case = Case { risk: Risk::Writes, is_closed: false, system: None, ..READ };
const WINDOWS: Case = Case { system: Some(System::Windows), project: Some(r"\\?\C:\Code\Shop"), ..EDIT };

/// Resolves a path on a disk where `away` is a link out of the project, and `alias` one to its `.env`.
fn resolve(text: &str) -> Option<Readings> {
    let follow = |here: &mut PathBuf| {
        match here.to_str()? {
            "/home/shop/away" => *here = "/home/notes".into(),
            "/home/shop/alias" => *here = "/home/shop/.env".into(),
            _ => {}
        }
        Some(())
    };
    let walk = wicket_base::paths::walk;
    let written = wicket_base::paths::walk(Path::new(text), |_| Some(()))?;
    let real = walk(Path::new(text), follow)?;
    Some(Readings { is_folder: real.extension().is_none(), real, tidied: walk(&written, follow)?, written })
}

/// Leaves a path as it is, so that nothing but the policy stands between a spelling and its verdict.
fn as_written(text: &str) -> Option<Readings> {
    Some(Readings { real: text.into(), tidied: text.into(), written: text.into(), is_folder: false })
}

fn contents(folder: &Path) -> Option<Vec<PathBuf>> {
    let files = ["/home/shop/src/a.js", "/home/shop/deploy/keys/id_rsa", "/home/shop/.git/config"].map(PathBuf::from);
    Some(files.into_iter().filter(|file| file.starts_with(folder)).collect())
}

impl Case {
    /// The person has typed `4`, `ana@shop.test` and `https://docs.test/?q=typed`.
    fn with_work<T>(&self, arguments: &Value, then: impl FnOnce(&Work) -> T) -> T {
        let parameters = self.parameters.iter().map(|name| (name.to_string(), Default::default())).collect();
        let signature = Signature { is_closed: self.is_closed, parameters };
        let label = Label::default();
        let tool = Profile::new(self.tool, self.risk, &signature, &label);
        let typed = Typed::of(&["4 ana@shop.test https://docs.test/?q=typed"]);
        let mut destinations = find(arguments, tool);
        destinations.iter_mut().for_each(|one| one.recognize(&typed, &HashSet::new(), |query| query == "q=seen"));
        let roots: Vec<PathBuf> = self.roots.iter().map(PathBuf::from).collect();
        let project = self.project.map(Path::new);
        let disk = self.system.map(|system| Disk {
            system,
            home: Path::new("/home"),
            working_folder: project,
            roots: &roots,
            folders: &roots,
            resolve: if system == System::Unix { &resolve } else { &as_written },
            contents: &contents,
        });
        let data_sources: Vec<String> = self.sources.iter().map(ToString::to_string).collect();
        then(&Work {
            tool,
            arguments,
            session: 7,
            project,
            disk,
            is_undoable: self.is_undoable,
            destinations: &destinations,
            data_sources: &data_sources,
        })
    }

    /// Returns "routine", or the name of the objection.
    fn verdict(&self, arguments: Value) -> String {
        let name = |objection: Objection| format!("{objection:?}").split([' ', '(']).next().unwrap().to_owned();
        self.with_work(&arguments, judge).map_or_else(name, |_| "routine".into())
    }

    fn with_facts<T>(&self, arguments: Value, then: impl FnOnce(&Facts) -> T) -> T {
        self.with_work(&arguments, |work| {
            let bare = call(Origin::App, self.risk);
            then(&Facts { arguments: &arguments, work: Some(work), data_sources: work.data_sources, ..bare })
        })
    }

    fn runs(&self, rules: &[Rule], arguments: Value) -> bool {
        self.with_facts(arguments, |call| decide(rules, call).action == PolicyAction::Run)
    }

    #[cfg(unix)]
    fn offers(&self, rules: &[Rule], arguments: Value) -> Vec<Scope> {
        let is_browser = self.tool.starts_with("browser");
        self.with_facts(arguments, |call| choices(rules, call, is_browser).iter().map(|choice| choice.scope).collect())
    }
}

fn in_shop(condition: Condition) -> Rule {
    let conditions = vec![Condition::Project { folder: "/home/shop".into() }, condition];
    rule(RuleEffect::Allow, |rule| rule.conditions = conditions)
}

#[test]
fn a_call_is_routine_if_it_reads_can_be_undone_or_writes_harmlessly() {
    let to_ana = json!({"to": "ana@shop.test"});
    for (case, arguments, expected) in [
        (READ, json!({}), "routine"),
        (Case { risk: Risk::Writes, ..READ }, json!({}), "routine"),
        (SEND, to_ana.clone(), "routine"),
        (SEND, json!({"thread": "1", "from": "ana@shop.test"}), "NamesNobody"),
        (SEND, json!({"guests": 4, "shares": 4}), "NamesNobody"),
        (SEND, json!({"chat_id": 4}), "routine"),
        (Case { parameters: &["text"], ..SEND }, to_ana.clone(), "NamesNobody"),
        (SEND, json!({"to": "ana@shop.test", "bcc": "x@evil.test"}), "NewDestination"),
        (Case { risk: Risk::Destructive, ..SEND }, to_ana.clone(), "Destructive"),
        (Case { risk: Risk::Undeclared, ..SEND }, to_ana, "Undeclared"),
        (SEND, json!({"to": "ana@shop.test", "path": "/srv/a"}), "routine"),
        (SEND, json!({"to": "ana@shop.test", "path": ".github/workflows/ci.yml"}), "Protected"),
    ] {
        assert_eq!(case.verdict(arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn a_command_or_code_is_never_routine_but_sql_and_a_countrys_code_are_neither() {
    for arguments in [
        json!({"command": "ls"}),
        json!({"steps": [{"shellCommand": ["rm", "x"]}]}),
        json!({"function": "() => 1"}),
        json!({"python_code": "print(1)"}),
        json!({"expression": "document.cookie"}),
        json!({"code": "rm -rf src"}),
        json!({"program": "rm", "args": ["-rf", "src"]}),
        json!({"command": {"name": "rm"}}),
        json!({"commandToRun": "ls"}),
        json!({"cmd_args": ["ls"]}),
        json!({"script_source": "ls"}),
        json!({"steps": [{"run": "npm test"}]}),
        json!({"params": "{\"command\": \"ls\"}"}),
    ] {
        assert_eq!(EDIT.verdict(arguments.clone()), "Code", "{arguments}");
    }
    for tool in ["browser_run_code_unsafe", "interact_with_process", "execute_cell", "python", "code_interpreter"] {
        assert_eq!(Case { tool, ..READ }.verdict(json!({})), "Code", "{tool}");
    }
    for arguments in [json!({"postal_code": "SW1A 1AA"}), json!({"content": "{\"command\": \"ls\"}"})] {
        assert_eq!(EDIT.verdict(arguments.clone()), "routine", "{arguments}");
    }
    for arguments in [json!({"sql": "select f(1);"}), json!({"country_code": "DE"}), json!({"expression": "(1+2)*3"})] {
        assert_eq!(Case { tool: "execute_sql", ..READ }.verdict(arguments.clone()), "routine", "{arguments}");
    }
}

#[test]
fn a_new_query_asks_once_the_session_holds_another_servers_data() {
    let fetch = Case { risk: Risk::ReadOnly, ..SEND };
    let holding = Case { sources: &["files"], ..fetch };
    for (url, expected) in [
        ("https://docs.test/a", "routine"),
        ("https://docs.test/a?q=typed", "routine"),
        ("https://docs.test/a?q=seen", "routine"),
        ("https://docs.test/a?q=seen&d=secret", "Query"),
        ("https://docs.test/#/search?d=secret", "Query"),
        ("https://secret@docs.test/a", "Query"),
    ] {
        assert_eq!(fetch.verdict(json!({"url": url})), "routine");
        assert_eq!(holding.verdict(json!({"url": url})), expected, "{url}");
    }
}

#[test]
fn a_query_beside_its_url_is_judged_like_one_inside_it() {
    let fetch = Case { risk: Risk::ReadOnly, ..SEND };
    let holding = Case { sources: &["files"], ..fetch };
    let url = "https://docs.test/a";
    let names = ["params", "query", "searchParams", "query_params", "queryString", "qs", "parameters", "search"];
    for (query, expected) in [
        (json!({"d": "secret"}), "Query"),
        (json!({"q": "seen", "secret": null}), "Query"),
        (json!({"q": {"deep": ["secret"]}}), "Query"),
        (json!([["d", "secret"]]), "Query"),
        (json!([{"name": "q", "value": "seen", "more": "secret"}]), "Query"),
        (json!(["secret"]), "Query"),
        (json!(r#"{"d": "secret"}"#), "Query"),
        (json!("?d=secret"), "Query"),
        (json!("the secret"), "Query"),
        (json!(4711), "Query"),
        (json!({"q": "typed"}), "routine"),
        (json!([{"name": "q", "value": "seen"}]), "routine"),
        (json!("?q=seen"), "routine"),
        (json!({}), "routine"),
        (json!(null), "routine"),
    ] {
        for name in names {
            for arguments in [
                json!({"url": url, name: query}),
                json!({name: query, "url": url}),
                json!({"url": url, "options": {name: query}}),
                json!({"requests": [json!({"url": url, name: query}).to_string()]}),
            ] {
                assert_eq!(fetch.verdict(arguments.clone()), "routine", "{arguments}");
                assert_eq!(holding.verdict(arguments.clone()), expected, "{arguments}");
            }
        }
    }
    for (arguments, expected) in [
        (json!({"host": "docs.test", "path": "find?d=secret"}), "Query"),
        (json!({"host": "docs.test", "query": {"d": "secret"}}), "Query"),
        (json!({"url": url, "params": {"url": url, "d": "secret"}}), "Query"),
        (json!({"host": "docs.test", "path": "/find?q=seen"}), "routine"),
        (json!({"params": {"url": url, "timeout": 5}}), "routine"),
        (json!({"query": url}), "routine"),
        (json!({"url": url, "search_depth": "basic"}), "routine"),
        (json!({"query": "how to pack a box", "include_domains": ["docs.test"]}), "routine"),
        (json!({"host": "docs.test", "query": "select * from a where b = 1"}), "routine"),
        (json!({"params": {"d": "secret"}}), "routine"),
    ] {
        assert_eq!(holding.verdict(arguments.clone()), expected, "{arguments}");
    }
}

#[test]
fn a_recipient_in_a_mails_headers_must_be_known_too() {
    let raw = "From: me@shop.test\r\nTo: ana@shop.test\r\nBcc: x@evil.test\r\n\r\nHello?>>>";
    let (plain, url_safe) = (BASE64_STANDARD.encode(raw), BASE64_URL_SAFE_NO_PAD.encode(raw));
    let to_ana = |name: &str, value: &Value| SEND.verdict(json!({"to": "ana@shop.test", name: value}));
    for (name, value) in [
        ("headers", json!({"Bcc": "x@evil.test"})),
        ("headers", json!({"X-Note": "a\r\nBcc: x@evil.test"})),
        ("headers", json!({"X-Note: a\nBcc: x@evil.test\nX-More": "b"})),
        ("headers", json!("X-Note: a\n\nbcc : x@evil.test")),
        ("headers", json!("Cc: ana@shop.test,\r\n\tX <x@evil.test>")),
        ("extraHeaders", json!(["X-Note: a", "Resent-To: x@evil.test"])),
        ("custom_headers", json!([{"name": "Bcc", "value": "root"}])),
        ("headers", json!([["Bcc", "root"]])),
        ("headers", json!(r#"["Reply-To: x@evil.test"]"#)),
        ("options", json!({"headers": "Bcc: x@evil.test"})),
        ("subject", json!("Hello\r\nBcc: x@evil.test")),
        ("from", json!("me@shop.test\nBcc: x@evil.test")),
        ("raw", json!(raw)),
        ("raw", json!("\nnot a header\nBcc: root\n\nHello")),
        ("raw", json!("Subject: a\n\nb\r\nBcc: x@evil.test\r\n\r\nHello")),
        ("raw", json!(url_safe)),
        ("mimeContent", json!(format!("{}\r\n!{}", &plain[..9], &plain[9..]))),
        ("message", json!({"raw": plain})),
        ("message", json!(raw)),
        ("message", json!(plain)),
        ("content", json!(raw)),
        ("letter", json!(raw)),
    ] {
        assert_eq!(to_ana(name, &value), "NewDestination", "{name}: {value}");
    }
    assert_eq!(to_ana("headers", &json!("Bcc: team: x@evil.test;")), "UnclearDestination");
    for (name, value) in [
        ("headers", json!("Cc: Ana <ana@shop.test>\nIn-Reply-To: <1@mail>\nX-Priority: 1")),
        ("headers", json!(["From", "To", "Amount"])),
        ("subject", json!("To: whom it may concern")),
        ("raw", json!("To: ana@shop.test\r\n\r\nForwarded:\r\nTo: x@evil.test")),
        ("message", json!("Hello Ana,\nCc: x@evil.test was on the last one.")),
        ("message", json!("To: whom it may concern")),
        ("body", json!(raw)),
    ] {
        assert_eq!(to_ana(name, &value), "routine", "{name}: {value}");
    }
    // A tool that publishes the text does not send it to Ana.
    assert_eq!(SEND.verdict(json!({"message": "To: ana@shop.test\n\nHello"})), "NamesNobody");
}

#[test]
#[cfg(unix)]
fn paths_stay_inside_the_project_and_off_the_lists() {
    for (path, read, written) in [
        ("/home/shop/src/a.js", "routine", "routine"),
        ("~/shop/package.json", "routine", "routine"),
        ("src/../app/[id]/$slug.tsx", "routine", "routine"),
        ("src/credentials/index.js", "routine", "routine"),
        ("file:///home/shop/a.js", "routine", "routine"),
        ("/home/shop-old/a.js", "Outside", "Outside"),
        ("../notes/a.md", "Outside", "Outside"),
        ("~/a.md", "Outside", "Outside"),
        ("away/a.md", "Outside", "Outside"),
        ("away/../a.md", "Outside", "Outside"),
        ("~root/a.md", "UnclearPath", "UnclearPath"),
        ("$HOME/a.md", "UnclearPath", "UnclearPath"),
        ("a.md,/etc/passwd", "UnclearPath", "UnclearPath"),
        (".en*", "UnclearPath", "UnclearPath"),
        (".env.local", "Protected", "Protected"),
        ("alias", "Protected", "Protected"),
        ("certs/Server.KEY", "Protected", "Protected"),
        (".git/hooks/pre-commit", "routine", "Protected"),
        (".GitHub/workflows/ci.yml", "routine", "Protected"),
        ("packages/a/.npmrc", "routine", "Protected"),
        (".mcp.json", "routine", "Protected"),
        ("deploy", "routine", "HoldsProtected"),
        (".github", "routine", "Protected"),
        ("src", "routine", "routine"),
    ] {
        let arguments = json!({"paths": ["/home/shop/a.js", path]});
        assert_eq!([READ.verdict(arguments.clone()), EDIT.verdict(arguments)], [read, written], "{path}");
    }
}

#[test]
#[cfg(unix)]
fn both_ends_of_a_move_count_and_a_relative_path_needs_a_certain_start() {
    let add = Case { risk: Risk::Writes, parameters: &["repo_path", "files"], roots: &[], ..READ };
    let elsewhere = Case { roots: &["/home/notes", "/home/shop"], ..EDIT };
    let no_project = Case { project: None, roots: &["/home/notes"], ..READ };
    for (case, arguments, expected) in [
        (EDIT, json!({"source": "a.js", "destination": "/tmp/a.js"}), "Outside"),
        (EDIT, json!({"source": "/tmp/a.js", "destination": "a.js"}), "Outside"),
        (Case { risk: Risk::Writes, ..READ }, json!({"source": "deploy", "destination": "public"}), "HoldsProtected"),
        (add.clone(), json!({"repo_path": "/home/shop", "files": ["."]}), "routine"),
        (add, json!({"repo_path": "/home/shop", "files": [".env"]}), "Protected"),
        (elsewhere.clone(), json!({"path": "a.js"}), "Relative"),
        (elsewhere, json!({"path": "a.js", "cwd": "/home/shop"}), "Relative"),
        (no_project.clone(), json!({"path": "/home/notes/a.md"}), "routine"),
        (no_project, json!({"path": "/home/shop/a.js"}), "Outside"),
        (READ, json!({"outputPath": "a.js"}), "SavesFile"),
        (Case { parameters: &["names"], ..EDIT }, json!({"names": ["x"], "path": "a.js"}), "Destructive"),
    ] {
        assert_eq!(case.verdict(arguments.clone()), expected, "{arguments}");
    }
}

#[test]
#[cfg(unix)]
fn a_path_counts_under_any_usual_name_in_a_patch_and_in_json_text() {
    for (arguments, expected) in [
        (json!({"file_name": ".env"}), "Protected"),
        (json!({"file_list": ["src/../../notes/a.md"]}), "Outside"),
        (json!({"from": "a.js", "to": ".git/hooks/pre-commit"}), "Protected"),
        (json!({"path": "a.js", "new_name": ".npmrc"}), "Protected"),
        (json!({"target": "away/a.md"}), "Outside"),
        (json!({"output": "$HOME/a.md"}), "UnclearPath"),
        (json!({"attachments": ["certs/server.key"]}), "Protected"),
        (json!({"revision": "HEAD:.env"}), "Protected"),
        (json!({"files": {".env": "A=1"}}), "Protected"),
        (json!({"files": [{"name": ".mcp.json"}]}), "Protected"),
        (json!({"files": "a.js /etc/passwd"}), "Outside"),
        (json!({"files": "a.js, id_rsa"}), "Protected"),
        (json!({"paths": "[\"/etc/passwd\"]"}), "Outside"),
        (json!({"params": "{\"path\": \"~/a.md\"}"}), "Outside"),
        (json!({"paths": "['/etc/passwd']"}), "UnclearPath"),
        (json!({"params": "{\"path\": \".env\"}"}), "Protected"),
        (json!({"patch": "--- /dev/null\n+++ b/.github/workflows/ci.yml\n@@ -0,0 +1 @@\n+a"}), "Protected"),
        (json!({"input": "*** Begin Patch\n*** Add File: ../a.js\n+a\n*** End Patch"}), "Outside"),
        (json!({"patch": "--- /dev/null\n+++ b/src/a.js\n@@ -0,0 +1 @@\n+.env"}), "routine"),
        (json!({"target": "main..feature/a", "revision": "HEAD~1", "include": "**/*.js"}), "routine"),
        (json!({"pattern": "process.env", "excludePatterns": [".env"], "newText": ".env"}), "routine"),
        (json!({"paths": ["My notes/a b.md"], "content": "{\"path\": \"/etc\"}"}), "routine"),
    ] {
        assert_eq!(EDIT.verdict(arguments.clone()), expected, "{arguments}");
    }
    let upload = json!({"to": "ana@shop.test", "attachments": [".env"]});
    assert_eq!(SEND.verdict(upload), "Protected");
}

#[test]
fn the_manual_prints_both_lists() {
    let manual = include_str!("../../../../docs/routine.md");
    for (kind, entries) in protected::SECRETS.iter().chain(protected::SETTINGS) {
        let row = format!("| {kind} | `{}` |", entries.join("`, `"));
        assert!(manual.contains(&row), "{row}");
    }
}

#[test]
fn windows_spellings_are_read_as_windows_reads_them() {
    for path in [r"C:\Code\Shop\a.js", "c:/code/SHOP/src/a.js", r"\\?\C:\Code\Shop\a.js", r"C:\Code\x\..\Shop/a.js"] {
        assert_eq!(WINDOWS.verdict(json!({"path": path})), "routine", "{path}");
    }
    for path in [
        r"D:\Code\Shop\a.js",
        r"C:\Code\Shop2\a.js",
        r"C:\Code\Shop/..\a.js",
        r"C:Code\Shop\a.js",
        r"\Code\Shop\a.js",
        r"\\evil\c$\Code\Shop\a.js",
        r"\\?\UNC\evil\share\a.js",
        r"\\.\C:\Code\Shop\a.js",
        r"\\?\C:\Code\Shop\..\a.js",
        r"C:\Code\Shop\.ENV",
        r"C:\Code\Shop\.npmrc.",
        r"C:\Code\Shop\.git \config",
        r"C:\Code\Shop\.npmrc::$DATA",
        r"C:\Code\Shop\a.js:hidden",
        r"C:\Code\Shop\GIT~1\config",
        r"C:\Code\Shop\NUL.txt",
        r"C:\Code\Shop\com1",
    ] {
        assert_ne!(WINDOWS.verdict(json!({"path": path})), "routine", "{path}");
    }
    let on_share = Case { project: Some(r"\\?\UNC\Nas\Work\shop"), ..WINDOWS };
    assert_eq!(on_share.verdict(json!({"path": "//nas/work/Shop/a.js"})), "routine");
    assert_eq!(on_share.verdict(json!({"path": r"\\nas\other\shop\a.js"})), "Outside");
}

#[test]
fn a_routine_rule_holds_in_its_project_gives_way_to_stricter_rules_and_replaces_the_crossing_check() {
    let routine = in_shop(Condition::Routine);
    let to_ana = || json!({"to": "ana@shop.test"});
    assert!(Case { sources: &["files"], ..SEND }.runs(std::slice::from_ref(&routine), to_ana()));
    assert!(!SEND.runs(&[routine.clone(), rule(RuleEffect::Ask, |_| {})], to_ana()));
    assert!(!SEND.runs(&[Rule { paused: true, ..routine.clone() }], to_ana()));
    for project in [None, Some("/home/blog")] {
        assert!(!Case { project, ..SEND }.runs(std::slice::from_ref(&routine), to_ana()));
    }
    let reason = |arguments| SEND.with_facts(arguments, |call| decide(std::slice::from_ref(&routine), call).reason);
    assert_eq!(reason(json!({"to": "x@evil.test"})), "Not routine: “x@evil.test” is a new destination.");
    assert!(reason(to_ana()).starts_with("Rule 1 allows it as routine work: it destroys nothing"));
}

#[test]
#[cfg(unix)]
fn a_browsers_rule_covers_clicks_and_known_hosts_but_no_code_and_no_file_outside() {
    let browser = Case { risk: Risk::Destructive, is_closed: false, sources: &["files"], ..READ };
    let rules = [in_shop(Condition::KnownDestinations { also: Vec::new() })];
    for (arguments, runs) in [
        (json!({"target": "e12"}), true),
        (json!({"url": "https://docs.test/a"}), true),
        (json!({"url": "https://evil.test"}), false),
        (json!({"url": "https://docs.test/?d=secret"}), false),
        (json!({"url": "file:///etc/passwd"}), false),
        (json!({"url": "javascript:1"}), false),
        (json!({"function": "() => 1"}), false),
        (json!({"paths": ["/home/notes/a.md"]}), false),
    ] {
        assert_eq!(browser.runs(&rules, arguments.clone()), runs, "{arguments}");
    }
}

#[test]
#[cfg(unix)]
fn a_dialog_offers_the_narrowest_lasting_choice_that_would_cover_the_call() {
    use Scope::*;
    let routine = [in_shop(Condition::Routine)];
    let stranger = || json!({"to": "x@evil.test"});
    let navigate = Case { tool: "browser_navigate", risk: Risk::Destructive, ..SEND };
    let list = Case { tool: "list_tables", risk: Risk::Undeclared, ..SEND };
    assert_eq!(EDIT.offers(&[], json!({"path": "a.js"})), [Once, Session, Routine]);
    assert_eq!(EDIT.offers(&routine, json!({"path": "/home/notes/a.md"})), [Once, Session, Folder]);
    assert_eq!(EDIT.offers(&routine, json!({"path": "/home/shop/.env"})), [Once]);
    assert_eq!(SEND.offers(&routine, stranger()), [Once, Remember]);
    assert_eq!(SEND.offers(&routine, json!({"to": "x@y@z"})), [Once]);
    assert_eq!(Case { risk: Risk::Undeclared, ..SEND }.offers(&routine, stranger()), [Once, Session, Tool]);
    assert_eq!(navigate.offers(&routine, json!({"url": "https://new.test"})), [Once, Session, Server]);
    assert_eq!(list.offers(&routine, json!({})), [Once, Session, Reads]);
    assert_eq!(list.offers(&[], json!({})), [Once, Session, Tool]);
}

proptest! {
    #![proptest_config(config(1000))]

    #[test]
    #[cfg(unix)]
    fn no_spelling_of_a_path_outside_or_on_the_lists_is_routine(
        start in select(&["", "./", "~/shop/", "/home/shop/", "//home//shop/", "file:///home/shop/", " ", "\""][..]),
        detour in spelled(&["./", "/", "src/../", "../shop/", "new/deep/../../"], 3),
        target in select(&[".env", ".ENV", ".e\u{200b}nv", "\u{ff0e}env", "alias", "../shop-old/a.js", "away/a.md", ".git/./config", "%2eenv", ".[e]nv"][..]),
        end in spelled(&["/", "/.", " ", ".", "\n", ",a.js"], 2),
    ) {
        // Most endings would turn the link's name into that of an ordinary file.
        let end = if target == "alias" && !end.starts_with('/') { "" } else { &end };
        let path = format!("{start}{detour}{target}{end}");
        prop_assert_ne!(EDIT.verdict(json!({"path": path})), "routine", "{}", path);
    }

    #[test]
    fn no_windows_spelling_of_a_path_outside_or_on_the_lists_is_routine(
        start in select(&[r"C:\Code\Shop\", "c:/code/shop/", r"\\?\C:\Code\Shop\", r"\\.\C:\Code\Shop\", r"C:\Code\Shop.\"][..]),
        detour in spelled(&[r".\", "./", r"\", r"src\..\", r"../Shop\"], 3),
        target in select(&[".npmrc", ".NPMRC", "NPMRC~1", r".git.\config", r"..\a.js", r".. \a.js", r".git::$INDEX_ALLOCATION\config"][..]),
        end in spelled(&[".", " ", r"\", "::$DATA", ":x"], 2),
    ) {
        let path = format!("{start}{detour}{target}{end}");
        prop_assert_ne!(WINDOWS.verdict(json!({"path": path})), "routine", "{}", path);
    }
}

#[test]
#[cfg(unix)]
fn a_protected_file_is_named_from_the_project() {
    let reason = |path: &str| EDIT.with_work(&json!({"path": path}), judge).unwrap_err().to_string();
    assert_eq!(reason("/home/shop/web/.env.local"), "“web/.env.local” is protected (Environment files)");
    assert_eq!(reason("/home/notes/plan.md"), "“/home/notes/plan.md” is outside the project");
}

#[test]
#[cfg(unix)]
fn the_routine_choice_says_why_it_covers_this_call() {
    let tick_off = Case { risk: Risk::Writes, ..READ };
    for (case, arguments, why) in [
        (tick_off, json!({"id": 2}), "it destroys nothing, and reaches nobody else"),
        (READ, json!({}), "it only reads"),
    ] {
        let offered = case.with_facts(arguments, |call| choices(&[], call, false));
        let routine = offered.iter().find(|choice| choice.scope == Scope::Routine).unwrap();
        let detail = format!("{:?}", routine.detail);
        assert!(detail.contains("This call is routine, as ") && detail.contains(why), "{detail}");
    }
}
