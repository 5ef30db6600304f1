//! Tests of line differences.

use super::*;

fn numbers(count: usize, prefix: &str) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}

fn shown(before: &[String], after: &[String]) -> Vec<String> {
    diff_lines(before, after).iter().map(|line| format!("{:?} {}", line.kind, line.text)).collect()
}

/// Returns each line with its kind and number, and with bars around the marked words.
fn marked(before: &str, after: &str) -> Vec<String> {
    let show = |line: DiffLine| {
        let text = if line.words.is_empty() { line.text } else { line.words.join("|") };
        format!("{:?} {} {text}", line.kind, line.number.unwrap_or_default())
    };
    Difference::between(before, after).lines.into_iter().map(show).collect()
}

#[test]
fn a_change_keeps_three_lines_around_it_and_says_how_many_are_left_out() {
    let mut after = numbers(20, "");
    after[10] = "new".into();
    assert_eq!(
        shown(&numbers(20, ""), &after).join(", "),
        "Skipped 7 unchanged lines, Same 7, Same 8, Same 9, Removed 10, Added new, Same 11, Same 12, Same 13, \
         Skipped 6 unchanged lines"
    );
}

#[test]
fn sides_with_nothing_in_common_are_shown_whole() {
    let lines = shown(&numbers(5000, "a"), &numbers(5000, "b"));
    assert_eq!((lines.len(), &*lines[4999], &*lines[5000]), (10_000, "Removed a4999", "Added b0"));
}

#[test]
fn changed_words_are_marked_in_lines_that_are_alike() {
    assert_eq!(
        marked("a\nconst rate = 0.2;\nend\n", "a\n// Tax\nconst rate = 0.21;\nsomething else\n"),
        [
            "Same 1 a",
            "Removed 2 const rate = |0.2|;",
            "Removed 3 end",
            "Added 2 // Tax",
            "Added 3 const rate = |0.21|;",
            "Added 4 something else"
        ]
    );
}

#[test]
fn folded_lines_and_shown_lines_together_give_the_later_text() {
    let before = numbers(40, "line ").join("\n");
    let after = before.replace("line 20", "twenty\nand more");
    let difference = Difference::between(&before, &after);
    assert_eq!((difference.added, difference.removed), (2, 1));
    let kept = difference.lines.into_iter().filter(|line| line.kind != DiffLineKind::Removed);
    let texts = kept.flat_map(|line| if line.folded.is_empty() { vec![line.text] } else { line.folded });
    assert_eq!(texts.collect::<Vec<_>>().join("\n"), after);
}

#[test]
fn a_change_of_line_ends_is_shown() {
    assert_eq!(marked("a\r\nb\r\n", "a\r\nc\r\n"), ["Same 1 a", "Removed 2 b", "Added 2 c"]);
    assert_eq!(marked("one\r\n", "one\n"), ["Removed 1 one|\r", "Added 1 one"]);
    assert_eq!(marked("one\n", "one"), ["Removed 1 one", "Added 1 one", "Note 0 The final line break is removed"]);
}
