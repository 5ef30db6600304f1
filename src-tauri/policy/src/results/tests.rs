//! Tests of how results are read.

use serde_json::{Value, json};

use super::*;

/// Returns a reading as text, with a line for each row.
fn show(reading: Reading) -> String {
    let mut lines = Vec::new();
    match reading {
        Reading::Records(Records { tables, facts }) => {
            lines.extend(facts);
            for table in tables {
                let heading = |column: &TableColumn| column.name.clone() + if column.is_numeric { "#" } else { "" };
                let headings: Vec<String> = table.columns.iter().map(heading).collect();
                lines.push(format!("{}[{}]", table.name, headings.join("|")));
                let cells = |row: Vec<Option<String>>| row.into_iter().map(|cell| cell.unwrap_or("∅".into())).collect();
                lines.extend(table.rows.into_iter().map(cells).map(|cells: Vec<String>| cells.join("|")));
            }
        }
        Reading::Patch { difference, .. } => {
            let show =
                |line: crate::diff::DiffLine| format!("{:?} {} {}", line.kind, line.number.unwrap_or(0), line.text);
            lines.extend(difference.lines.into_iter().map(show));
        }
        Reading::Markdown { .. } => lines.push("Markdown".into()),
    }
    lines.join("\n")
}

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(read_text(text).map(show).unwrap_or_default(), expected, "{text}");
}

#[test]
fn records_keep_every_digit_and_tell_null_from_missing() {
    check(
        r#"[{"id":123456789012345678901234567890,"n":1.10,"tags":["a","b"]},{"n":null,"id":2,"more":{"x": [1]}}]"#,
        "[id#|n#|tags|more]\n123456789012345678901234567890|1.10|a; b|\n2|∅||{\"x\":[1]}",
    );
}

#[test]
fn what_stands_around_a_list_is_kept() {
    check(
        r#"{"total":2,"data":{"items":[{"name":"first"},{"name":"second"}]}}"#,
        "total: 2\ndata.items[name]\nfirst\nsecond",
    );
    check("Found 1 row:\n```json\n[{\"a\":1}]\n```\n", "Found 1 row:\n[a#]\n1");
    check("{\"a\":1}\n{\"a\":\"x\"}\n", "[a]\n1\nx");
}

#[test]
fn what_python_prints_is_read() {
    check(
        r#"[{'id': 9007199254740993, 'name': "O'Hara", 'note': 'a\'"\n\xa0é', 'ok': True, 'x': None, 'raw': b'\x00)', 'at': datetime.date(2020, 1, 2), 'r': -1e-07, 't': (1,)}]"#,
        "[id#|name|note|ok|x#|raw|at|r#|t]\n9007199254740993|O'Hara|a'\"\n\u{a0}é|true|∅|b'\\x00)'|datetime.date(2020, 1, 2)|-1e-07|[1]",
    );
}

#[test]
fn other_data_is_no_table() {
    for text in [
        "[]",
        "[{}]",
        "[1, 2]",
        r#"{"a":1}"#,
        r#"[{"a":1},2]"#,
        r#"[{"a":1,"a":2}]"#,
        r#"[{"a":1}] and more"#,
        r#"{"title":"A long title of one single thing","body":"and more words about it","labels":[{"n":1}]}"#,
        "[FILE] a.txt\n[DIR] b",
        "[{'a': 'cut",
        "[{'a': 'cut\\",
        "[{'a': f(é",
        &"[".repeat(100_000),
    ] {
        check(text, "");
    }
}

#[test]
fn a_patch_has_its_files_and_line_numbers() {
    check(
        "Unstaged changes:\ndiff --git a/x.js b/x.js\nindex 1..2 100644\n--- a/x.js\n+++ b/x.js\n@@ -4,2 +4,2 @@ f()\n a\n--- b\n+c",
        "Note 0 Unstaged changes:\nNote 0 x.js\nSkipped 0 f()\nSame 4 a\nRemoved 5 -- b\nAdded 5 c",
    );
    check(
        "```diff\nIndex: /x\n=====\n--- /x\toriginal\n+++ /x\tmodified\n@@ -1,1 +1,1 @@\n-a\n+b\n```\n\n",
        "Note 0 /x\nRemoved 1 a\nAdded 1 b",
    );
    check("@@ -1,9 +1,2 @@\n-a\nnot a line of it", "");
}

#[test]
fn markdown_is_told_from_code() {
    for text in ["# Plan\n\n- one\n- two", "## Result\nIt works.", "a | b\n--- | ---\n1 | 2", "Run:\n```sh\nx=1;\n```"]
    {
        check(text, "Markdown");
    }
    for text in
        ["Done.", "- one\n- two", "# Settings\nitems:\n- a\nname: x", "# Setup\n## Paths\nimport os\nx = a **b** c"]
    {
        check(text, "");
    }
}

#[test]
fn a_reading_says_whether_it_stands_for_the_whole_result() {
    let text = |text: &str| json!({"type": "text", "text": text});
    let is_whole = |result: Value| read_result(&result.to_string()).map(|read| read.is_whole);
    let list = r#"[{"a":1}]"#;
    assert_eq!(is_whole(json!({"content": [text(r#"{"a":1}"#), text(r#"{"a":2}"#)]})), Some(true));
    assert_eq!(is_whole(json!({"content": [text(list)], "structuredContent": {"content": list}})), Some(true));
    assert_eq!(is_whole(json!({"content": [text(list), {"type": "image", "data": ""}]})), Some(false));
    assert_eq!(is_whole(json!({"content": [text(list), text("The rest was cut.")]})), Some(false));
    assert_eq!(is_whole(json!({"content": [text(list)], "isError": true})), None);
}
