use std::path::Path;

use super::*;

const FILE: &str = r#"{
  // The shop's checks.
  "server": "shop",
  "checks": [
    { "name": "lists", "tool": "list" },
    {
      "name": "totals",
      "tool": "total",
      "arguments": { "id": 123456789012345678901234567890 /* exact */ },
      "expect": { "contains": ["a", "b"], "matches": "^a", "data": { "sum": 1.10 } },
    },
  ]
}"#;

fn read_text(text: &str) -> Result<CheckFile> {
    parse(Path::new("checks.json"), text.as_bytes())
}

#[test]
fn a_check_keeps_its_digits_and_knows_its_line() {
    let CheckFile { server, checks } = read_text(FILE).unwrap();
    assert_eq!((&*server, checks[0].line, checks[1].line), ("shop", 5, 6));
    assert_eq!((&*checks[0].arguments, &checks[0].expect), ("{}", &Expectation::default()));
    assert_eq!(checks[1].arguments, r#"{"id":123456789012345678901234567890}"#);
    assert_eq!(checks[1].expect.data.as_deref(), Some(r#"{"sum":1.10}"#));
}

#[test]
fn a_file_saved_on_windows_reads_like_a_clean_one() {
    let saved = format!("\u{feff}{}", FILE.replace('\n', "\r\n"));
    assert_eq!(read_text(&saved), read_text(FILE));
    let wide: Vec<u8> = saved.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(parse(Path::new("checks.json"), &wide), read_text(FILE));
}

#[test]
fn a_mistake_is_refused_with_its_line() {
    for (from, to, expected) in [
        (r#""contains""#, r#""contain""#, r#"line 10: "expect" cannot have "contain"."#),
        (r#"["a", "b"]"#, r#""""#, r#"line 10: "contains" must not be empty"#),
        (r#"["a", "b"]"#, "[]", r#"line 10: "contains" must be a string."#),
        ("^a", "(", r#"line 10: "matches" is not a regular expression."#),
        (r#""totals""#, r#""lists""#, r#"line 6: Another check is named "lists" already."#),
        (r#", "tool": "list""#, "", r#"line 5: "tool" is missing."#),
        (r#""tool": "total","#, r#""tool": "total", "tool": "x","#, r#"line 8: A check names "tool" twice."#),
        (r#""tool": "total","#, r#""tool": total,"#, "line 8: "),
        (r#"{ "id":"#, r#"{ "id": 1, "id":"#, "line 9: The arguments must not name a key twice."),
    ] {
        let message = read_text(&FILE.replace(from, to)).unwrap_err().message;
        assert!(message.starts_with(&format!("checks.json, {expected}")), "{message}");
    }
}

#[test]
fn an_added_check_reads_back_and_the_comments_stay() {
    let path = Path::new("checks.json");
    let saved = read_text(FILE).unwrap().checks.remove(1);
    let expect = Expectation { is_error: true, text: Some("a \"b\"\n\\c\u{1}".into()), ..saved.expect.clone() };
    let check = Check { name: "again".into(), expect, line: 0, ..saved };
    for before in [FILE, ""] {
        let text = append(path, before.as_bytes(), "shop", &check).unwrap();
        assert_eq!(text.contains("// The shop's checks."), !before.is_empty());
        assert_eq!(Check { line: 0, ..read_text(&text).unwrap().checks.pop().unwrap() }, check);
        assert!(append(path, text.as_bytes(), "shop", &check).is_err());
    }
}

#[test]
fn only_a_whole_string_with_the_prefix_is_a_variable() {
    let arguments = r#"{"a":"${WICKET_CHECK_A}","b":"${HOME}","c":"x${WICKET_CHECK_C}","d":["${WICKET_CHECK_A}"]}"#;
    assert_eq!(variables::names_in(arguments), ["WICKET_CHECK_A"]);
    assert_eq!(variables::reference_for("api-key"), "${WICKET_CHECK_API_KEY}");
}
