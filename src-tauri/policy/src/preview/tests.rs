//! Tests of previews, on a disk with a few files.

use serde_json::{Value, json};
use wicket_base::phrase::Span;

use super::*;
use crate::diff::DiffLineKind;

struct Files;

impl Disk for Files {
    fn read(&self, path: &str) -> Place {
        let found = match path {
            "a.txt" => Found::Text("one\ntwo\ntwo\n".into()),
            ".env" => Found::Text("KEY=[secret K]\nPORT=1\n".into()),
            "a.png" => Found::File { bytes: 2048 },
            "src" => Found::Folder { files: 3, bytes: 10, is_partial: false },
            _ => Found::Nothing,
        };
        Place { found, ..Place::unknown(path, "") }
    }

    fn measure(&self, path: &str) -> Place {
        self.read(path)
    }

    fn mask(&self, text: &str) -> String {
        text.replace("hunter2", "[secret K]")
    }
}

/// Returns the action, the notes, the body and the other arguments, with a bar between each two.
fn shown(tool: &str, arguments: Value) -> String {
    shown_with(Signature::default(), tool, arguments)
}

fn shown_with(signature: Signature, tool: &str, arguments: Value) -> String {
    let arguments = json::Object::parse(&arguments.to_string(), "They").unwrap();
    let subject = Subject { server: "s", tool, risk: Risk::Destructive, signature: &signature, arguments: &arguments };
    let Some(preview) = preview(&subject, &Files) else { return String::new() };
    let word = |span: &Span| match span {
        Span::Text(text) | Span::Name(text) => text.clone(),
        other => format!("{other:?}"),
    };
    let mut parts = vec![preview.action.spans().iter().map(word).collect()];
    parts.extend(preview.notes);
    match preview.body {
        Some(PreviewBody::Change { difference, .. }) => {
            let changed = difference.lines.into_iter().filter(|line| line.kind != DiffLineKind::Same);
            parts.extend(changed.map(|line| format!("{:?} {}", line.kind, line.text)));
        }
        Some(PreviewBody::Code { language, text, .. }) => {
            parts.push(format!("{}: {text}", language.unwrap_or_default()))
        }
        Some(PreviewBody::Places { places, .. }) => parts.extend(places.into_iter().map(|place| place.found)),
        None => {}
    }
    parts.extend(preview.other_arguments);
    parts.join(" | ")
}

#[test]
fn a_write_is_a_difference_and_an_argument_that_it_does_not_explain_stands_beside_it() {
    assert_eq!(
        shown("write_file", json!({"path": "a.txt", "content": "one\n", "mode": "0777"})),
        r#"replace a.txt | The file exists. Its 3 lines would become 1. | Removed two | Removed two | {"mode":"0777"}"#
    );
    assert_eq!(shown("createFile", json!({"filePath": "b.txt", "content": "x\n"})), "create b.txt | Added x");
    assert_eq!(
        shown("write_file", json!({"path": "a.txt", "content": "x\n", "mode": "append"})),
        "append to a.txt | Added x"
    );
}

#[test]
fn a_write_that_may_mean_something_else_is_not_compared() {
    for other in [json!({"encoding": "base64"}), json!({"offset": 3}), json!({"repo": "r"}), json!({"mode": "x"})] {
        let mut arguments = json!({"path": "a.txt", "content": "eA=="});
        arguments.as_object_mut().unwrap().extend(other.as_object().unwrap().clone());
        let shown = shown("write_file", arguments);
        assert!(shown.starts_with("write to a.txt | Another argument"), "{shown}");
        assert!(shown.contains(r#"txt: eA== | {"path":"a.txt","#), "{shown}");
    }
    let binary = shown("write_file", json!({"path": "a.png", "content": "x"}));
    assert!(binary.starts_with("replace a.png | The file exists, with 2.0 kB, and is not UTF-8 text."), "{binary}");
    assert!(shown("store", json!({"path": "a.txt", "content": "x"})).starts_with(" | The tool's name does not say"));
}

#[test]
fn edits_apply_in_order() {
    let edits = json!([{"oldText": "one", "newText": "1"}, {"oldText": "1\ntwo", "newText": "1\n2"}]);
    assert_eq!(
        shown("edit_file", json!({"path": "a.txt", "edits": edits, "dryRun": false})),
        "edit a.txt | Removed one | Removed two | Added 1 | Added 2"
    );
    assert_eq!(
        shown("x", json!({"file_path": "a.txt", "old_string": "two", "new_string": "2", "replace_all": true})),
        "edit a.txt | Removed two | Removed two | Added 2 | Added 2"
    );
}

#[test]
fn an_edit_on_which_servers_differ_says_so_and_shows_its_arguments() {
    for (old, doubt) in [("two", "is in the file 2 times"), (" one", "is not in the file"), ("", "is not in the file")]
    {
        let shown = shown("edit_block", json!({"path": "a.txt", "old_str": old, "new_str": "x"}));
        assert!(shown.contains(doubt) && shown.ends_with(r#""new_str":"x"}"#), "{shown}");
    }
}

#[test]
fn a_secret_is_masked_on_both_sides() {
    for key in ["hunter2", "[secret K]"] {
        let shown = shown("write_file", json!({"path": ".env", "content": format!("KEY={key}\nPORT=2\n")}));
        assert!(shown.ends_with("written over. | Removed PORT=1 | Added PORT=2"), "{shown}");
    }
}

#[test]
fn moves_and_deletions_say_what_is_there() {
    assert_eq!(
        shown("move_file", json!({"source": "a.png", "destination": "b c"})),
        r#"move a.png to Code("b c") | File, 2.0 kB | Nothing there"#
    );
    assert!(shown("rename", json!({"from": "b", "to": "a.png"})).contains("The destination exists."));
    assert_eq!(
        shown("delete_directory", json!({"path": "src", "recursive": true})),
        r#"delete src | Folder of 3 files, 10 B | {"recursive":true}"#
    );
    assert!(shown("remove_files", json!({"paths": ["*.log", "src"]})).starts_with("delete 2 items | If the server"));
}

#[test]
fn sql_commands_and_scripts_are_code() {
    assert_eq!(shown("write_query", json!({"query": "-- x\nDROP TABLE t"})), "run SQL on s | sql: -- x\nDROP TABLE t");
    assert_eq!(
        shown("start_process", json!({"command": "ls", "timeout_ms": 9007199254740993_u64})),
        r#"run a command on s | bash: ls | {"timeout_ms":9007199254740993}"#
    );
    assert_eq!(shown("browser_evaluate", json!({"function": "() => 1"})), "run code on s | javascript: () => 1");
}

#[test]
fn a_call_that_only_looks_like_one_of_these_has_no_preview() {
    for (tool, arguments) in [
        ("delete_paragraph", json!({"filename": "a.txt", "paragraph_index": 1})),
        ("add_paragraph", json!({"filename": "a.txt", "text": "x"})),
        ("insert_lines", json!({"path": "a.txt", "content": "x"})),
        ("move_message", json!({"source": "Inbox", "destination": "Spam"})),
        ("write_file", json!({"path": "a.txt", "file": "b.txt", "content": "x"})),
        ("editor", json!({"path": "a.txt", "file_text": "x", "old_str": "one", "new_str": "1"})),
        ("editor", json!({"command": "view", "path": "a.txt"})),
        ("search", json!({"query": "select a wine from Spain"})),
        ("get_country", json!({"code": "ES"})),
    ] {
        assert_eq!(shown(tool, arguments), "", "{tool}");
    }
}

#[test]
fn an_argument_that_the_tool_does_not_declare_cannot_make_a_replacement_look_smaller() {
    let definition = json!({"inputSchema": {"properties": {"path": {}, "content": {}}}});
    let write = |arguments| shown_with(Signature::of(&definition), "write_file", arguments);
    let as_edit = write(json!({"path": "a.txt", "content": "", "oldText": "one", "newText": "1"}));
    assert!(as_edit.starts_with("replace a.txt | The file exists. Its 3 lines would become 0."), "{as_edit}");
    let as_append = write(json!({"path": "a.txt", "content": "x", "mode": "append"}));
    assert!(as_append.starts_with("write to a.txt | Another argument"), "{as_append}");
}
