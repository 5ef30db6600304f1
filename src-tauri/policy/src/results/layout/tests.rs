//! Tests how results are split into tabs and rows, searched and copied.

use proptest::prelude::*;
use serde_json::{Value, json};
use wicket_properties::{config, value};

use super::ResultTab::{Raw, Structured, Text};
use super::pieces::{MAX_BYTES, pieces};
use super::*;

fn open(result: impl ToString) -> LaidOut {
    LaidOut::of_result(result.to_string(), None)
}

fn of_json(text: &str) -> LaidOut {
    LaidOut::of_json(text.to_owned())
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn all_rows(result: &LaidOut, tab: ResultTab, phrase: &str) -> Vec<ResultRow> {
    (0..)
        .map(|page| result.rows(tab, page, phrase).unwrap().rows)
        .take_while(|rows| !rows.is_empty())
        .flatten()
        .collect()
}

fn line(row: &ResultRow) -> String {
    row.parts.iter().map(|part| part.text.as_str()).collect()
}

fn lines(result: &LaidOut, tab: ResultTab) -> Vec<String> {
    all_rows(result, tab, "").iter().map(line).collect()
}

fn tabs(result: &LaidOut) -> Vec<ResultTab> {
    result.overview(true).tabs.iter().map(|tab| tab.name).collect()
}

#[test]
fn numbers_order_and_repeated_keys_stay_as_written() {
    let tree = of_json(r#"{"2":9007199254740993,"1":[1.0,{ }],"a":[],"2":null}"#);
    let expected =
        ["{", r#""2": 9007199254740993,"#, r#""1": ["#, "1.0,", "{}", "],", r#""a": [],"#, r#""2": null"#, "}"];
    assert_eq!(lines(&tree, Raw), expected);
    let rows = all_rows(&tree, Raw, "");
    assert_eq!(rows[2].fold, Some(rows::RowFold { last: 5, closing: "],".into(), children: 2 }));
    let styles: Vec<_> = rows[1].parts.iter().map(|part| format!("{:?}", part.style)).collect();
    assert_eq!(styles, ["Key", "Plain", "Number", "Plain"]);
}

#[test]
fn escaped_letters_become_letters_and_hidden_characters_are_spelled_out() {
    assert_eq!(lines(&of_json("\"\\u4e2d\\n\u{202e}\""), Raw), [r#""中\n\u{202e}""#]);
    assert_eq!(lines(&of_json(r#""\ud800""#), Raw), [r#""\ud800""#]);
}

#[test]
fn text_that_is_not_json_is_shown_as_it_is() {
    assert_eq!(lines(&of_json(r#"{"a": <b>]]"#), Raw), [r#"{"a": <b>]]"#]);
    assert!(lines(&of_json(""), Raw).is_empty());
}

#[test]
fn any_depth_is_laid_out() {
    let deep = "[".repeat(50_000) + &"]".repeat(50_000);
    assert_eq!(of_json(&deep).rows(Raw, 0, "").unwrap().count, 99_999);
    assert!(open(&deep).source(Text).len() < 5_000_000);
}

#[test]
fn a_long_value_takes_several_rows_and_counts_once() {
    let rows = all_rows(&of_json(&json!([1, "x".repeat(9000)]).to_string()), Raw, "");
    assert_eq!(rows.iter().map(|row| line(row).len()).collect::<Vec<_>>(), [1, 2, 4000, 4000, 1002, 1]);
    assert_eq!(rows[0].fold.as_ref().map(|fold| (fold.last, fold.children)), Some((5, 2)));
}

#[test]
fn structured_content_leads_and_is_copied_exactly() {
    let structured = r#"{"id":9007199254740993, "name":"é"}"#;
    let result = open(format!(r#"{{"content":[{}],"structuredContent": {structured} }}"#, text("x")));
    assert_eq!(result.overview(true).leading, Structured);
    assert_eq!(result.source(Structured), structured);
}

#[test]
fn the_text_leads_in_an_error_and_when_the_structured_content_only_wraps_it() {
    let wrapped = open(json!({"content": [text("a\nb")], "structuredContent": {"content": "a\nb"}})).overview(true);
    assert_eq!((wrapped.leading, wrapped.is_error), (Text, false));
    let failed =
        open(json!({"isError": true, "content": [text("No")], "structuredContent": {"code": 2}})).overview(true);
    assert_eq!((failed.leading, failed.is_error), (Text, true));
}

#[test]
fn texts_that_are_json_make_a_tree() {
    let result = open(json!({"content": [text(r#"{"id":9007199254740993}"#), text("[oops"), text(" [1]")]}));
    assert_eq!(tabs(&result), [Text, ResultTab::Tree, Raw]);
    assert_eq!(result.source(ResultTab::Tree), r#"[{"id":9007199254740993}, [1]]"#);
}

#[test]
fn a_phrase_is_found_literally_in_either_case_across_blocks() {
    let result = open(json!({"content": [text("İ A.( axb"), text("a.(")]}));
    assert_eq!(result.find(Text, "a.(", 1).unwrap(), ResultMatch { count: 2, has_more: false, row: Some(1) });
    let parts = all_rows(&result, Text, "a.(").into_iter().flat_map(|row| row.parts);
    let parts: Vec<_> = parts.map(|part| format!("{}{:?}", part.text, part.found)).collect();
    assert_eq!(parts, ["İ None", "A.(Some(0)", " axbNone", "a.(Some(1)"]);
}

#[test]
fn a_match_may_span_a_key_and_its_value() {
    let rows = all_rows(&of_json(r#"{"ab":12}"#), Raw, r#"b": 1"#);
    let marked = rows[1].parts.iter().filter(|part| part.found == Some(0));
    assert_eq!(marked.map(|part| part.text.as_str()).collect::<Vec<_>>(), ["b\"", ": ", "1"]);
}

#[test]
fn only_a_web_link_opens_and_at_the_address_shown() {
    let link = |uri| json!({"type": "resource_link", "name": "n", "uri": uri});
    let uris = ["javascript:void 0", "file:///a", "https://bücher.example/a?b"];
    let rows = all_rows(&open(json!({"content": uris.map(link)})), Text, "");
    let web = "https://xn--bcher-kva.example/a?b";
    assert_eq!(rows.iter().map(line).collect::<Vec<_>>(), [uris[0], uris[1], web]);
    let urls: Vec<_> = rows.iter().map(|row| row.head.as_ref().unwrap().url.as_deref()).collect();
    assert_eq!(urls, [None, None, Some(web)]);
}

#[test]
fn resources_and_media_give_their_own_bytes() {
    let note =
        json!({"type": "resource", "resource": {"uri": "file:///a.md", "mimeType": "text/markdown", "text": "hi"}});
    let blob = json!({"type": "resource", "resource": {"uri": "demo://7", "blob": "AAE"}});
    let image = json!({"type": "image", "mimeType": "image/png", "data": "AA\nAA"});
    let result = open(json!({"content": [note, blob, image]}));
    assert_eq!([0, 1, 2].map(|number| result.block(number).unwrap()), [&b"hi"[..], &[0, 1], &[0, 0, 0]]);

    let alone = open(json!({"content": [note]}));
    assert_eq!(alone.source(Text), "hi");
    assert_eq!(alone.overview(false).reading.unwrap().reading, Reading::Markdown { text: "hi".into() });
    assert!(!open(json!({"content": [blob]})).overview(true).tabs[0].has_source);
}

#[test]
fn a_malformed_block_is_shown_as_json_and_costs_only_itself() {
    let result = open(
        r#"{"content":[null,{"type":"video","n":9007199254740993},{"type":"image","data":"*"},{"type":"text","text":"fine"}]}"#,
    );
    let heads = all_rows(&result, Text, "").into_iter().filter_map(|row| row.head);
    assert_eq!(heads.map(|head| head.kind).collect::<Vec<_>>(), [BlockKind::Unreadable; 3]);
    assert!(result.source(Text).contains("\n  \"n\": 9007199254740993\n") && result.source(Text).ends_with("fine"));
    for (malformed, shown) in [("{}", ""), (r#"{"content":"oops"}"#, r#""oops""#), ("[1]", "[\n  1\n]"), ("no", "no")] {
        assert_eq!(open(malformed).source(Text), shown);
    }
}

#[test]
fn a_large_result_opens_with_one_page_and_the_rest_can_be_reached() {
    let records: Vec<_> = (0..150_000).map(|id| json!({"title": id})).collect();
    let result = open(json!({"content": [], "structuredContent": records}));
    let overview = result.overview(true);
    assert!(json::text(&overview).len() < 30_000 && overview.may_hold_records && overview.reading.is_none());
    assert!(result.trees.iter().all(|tree| tree.get().is_none()));
    let first = overview.tabs[0].first.as_ref().unwrap();
    assert!(!first.is_counted);

    let whole = result.rows(Structured, 0, "").unwrap();
    assert_eq!(first.rows.iter().map(line).collect::<Vec<_>>(), whole.rows.iter().map(line).collect::<Vec<_>>());
    assert_eq!(whole.count, 450_002);
    assert_eq!(result.find(Structured, "149999", 0).unwrap().row, Some(449_999));
    assert!(result.find(Structured, "title", 0).unwrap().has_more);
}

#[test]
fn of_a_long_line_or_many_blocks_only_a_page_is_sent() {
    for content in [vec![text(&"x".repeat(3_000_000))], vec![text("block"); 20_000]] {
        let overview = open(json!({"content": content})).overview(true);
        assert!(json::text(&overview).len() < 30_000 && !overview.may_hold_records);
    }
}

#[test]
fn millions_of_values_are_laid_out_as_text_and_still_copied_whole() {
    let structured = format!(r#"{{"rows":[{}{{}}]}}"#, "{},".repeat(1_100_000));
    let result = open(format!(r#"{{"content":[{}],"structuredContent":{structured}}}"#, text(&structured)));
    assert_eq!(tabs(&result), [Structured, Text, Raw]);
    assert!(!result.overview(true).is_decodable);
    assert!(line(&result.rows(Structured, 0, "").unwrap().rows[0]).starts_with(r#"{"rows":[{},{},"#));
    assert!(result.source(Structured) == structured);
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn a_tree_has_the_rows_of_indented_json(value in value()) {
        let rows = all_rows(&of_json(&value.to_string()), Raw, "");
        let indented: Vec<_> = rows.iter().map(|row| "  ".repeat(row.depth) + &line(row)).collect();
        prop_assert_eq!(indented.join("\n"), wicket_base::text::visible(&format!("{value:#}")).into_owned());
        for (number, row) in rows.iter().enumerate() {
            prop_assert!(row.fold.as_ref().is_none_or(|fold| rows[fold.last].parent == Some(number)));
        }
    }

    #[test]
    fn pieces_cover_a_text_and_stay_short(
        runs in prop::collection::vec((prop::sample::select(vec!["a", " ", "\n", "😀", "word "]), 0..3000_usize), 0..6),
    ) {
        let text: String = runs.iter().map(|(unit, times)| unit.repeat(*times)).collect();
        let cut: Vec<_> = pieces(&text).map(|(span, _)| &text[span]).collect();
        prop_assert!(cut.iter().all(|piece| (1..=MAX_BYTES).contains(&piece.len())));
        prop_assert_eq!(&cut.concat(), &text);
    }
}
