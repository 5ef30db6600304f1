//! Bytes from a server that are not the messages they should be: noise, bad text and great size.

use crate::support::*;

const MIB: usize = 1024 * 1024;

fn text_result(text: &[u8]) -> Vec<u8> {
    [br#"{"content":[{"type":"text","text":""#, text, br#""}]}"#].concat()
}

fn nested_result(levels: usize) -> String {
    format!(r#"{{"content":[],"structuredContent":{{"deep":{}{}}}}}"#, "[".repeat(levels), "]".repeat(levels))
}

test_on!(stdio: noise_on_stdout_is_logged_skipped_and_never_answered);
async fn noise_on_stdout_is_logged_skipped_and_never_answered(wire: Wire) {
    let rig = Rig::scripted(wire, Script { noisy: true, ..Script::default() }).await;

    rig.assert_works().await;

    for noise in ["Welcome to the fixture!", "{not json", r#""msg":"listening""#] {
        rig.wait_log(SERVER, LogSource::Stdout, noise).await;
    }
    assert_eq!(rig.journal().methods().len(), rig.journal().received().len(), "it sent something that is no request");
}

test_on!(legacy: bytes_that_are_not_utf8_are_replaced_and_the_rest_is_kept);
async fn bytes_that_are_not_utf8_are_replaced_and_the_rest_is_kept(wire: Wire) {
    let rig = Rig::new(wire).await;

    assert_eq!(result_text(&rig.raw_result(text_result(b"before \xff after")).await), "before \u{fffd} after");
}

#[tokio::test]
async fn stderr_that_is_not_utf8_is_still_logged() {
    let rig = Rig::new(Wire::LegacyStdio).await;

    rig.call(SERVER, "stderr", base64_argument(b"caf\xe9 closed\nnext line\n")).await;

    rig.wait_log(SERVER, LogSource::Stderr, "caf\u{fffd} closed").await;
    rig.wait_log(SERVER, LogSource::Stderr, "next line").await;
}

test_on!(legacy: a_reply_that_cannot_be_decoded_fails_its_call_and_no_other);
async fn a_reply_that_cannot_be_decoded_fails_its_call_and_no_other(wire: Wire) {
    let rig = Rig::new(wire).await;
    let waiting = rig.begin(SERVER, "wait", json!({"until": rig.sandbox.path("go")})).await;

    for result in
        [r#"{"content":[],"structuredContent":{"mean":NaN}}"#, r#"{"content":[{"type":"#, &nested_result(200), "7"]
    {
        let detail = rig.raw_result(result).await;
        assert_eq!(call_error(&detail, Outcome::Failed).code, ErrorCode::Server, "{result}");
    }

    rig.sandbox.write("go", "");
    assert_eq!(rig.end(waiting).await.call.outcome, Outcome::Ok);
}

test_on!(legacy: a_lone_surrogate_never_hangs_a_call_or_yields_unreadable_json);
async fn a_lone_surrogate_never_hangs_a_call_or_yields_unreadable_json(wire: Wire) {
    let rig = Rig::new(wire).await;

    let detail = rig.raw_result(text_result(br"cut \ud800 here")).await;

    match detail.call.outcome {
        Outcome::Ok => assert_eq!(result_text(&detail), "cut \u{fffd} here"),
        _ => assert_eq!(call_error(&detail, Outcome::Failed).code, ErrorCode::Server),
    }
    rig.assert_works().await;
}

test_on!(legacy: a_hundred_levels_of_nesting_come_through);
async fn a_hundred_levels_of_nesting_come_through(wire: Wire) {
    let rig = Rig::new(wire).await;

    assert_eq!(rig.raw_result(nested_result(100)).await.result, Some(nested_result(100)));
}

#[tokio::test]
async fn megabytes_of_stderr_before_the_handshake_block_nothing_and_are_not_all_kept() {
    let rig = Rig::scripted(Wire::LegacyStdio, Script { stderr_bytes: 4 * MIB, ..Script::default() }).await;

    rig.call(SERVER, "stderr", base64_argument("\nthe last word\n")).await;

    rig.wait_log(SERVER, LogSource::Stderr, "the last word").await;
    assert!(rig.log(SERVER).await.iter().map(|line| line.text.len()).sum::<usize>() < 4 * MIB);
}

async fn check_message_sizes(wire: Wire, json_replies: bool) {
    let rig = Rig::scripted(wire, Script { json_replies, ..Script::default() }).await;

    let large = rig.call(SERVER, "big", json!({"bytes": 10 * MIB})).await;
    assert_eq!(result_text(&large).len(), 10 * MIB);

    let too_large = rig.call(SERVER, "big", json!({"bytes": 64 * MIB + 1})).await;
    assert_holds(&call_error(&too_large, Outcome::Failed).message, "64 MiB");
    rig.assert_works().await;
}

test_on!(legacy: ten_megabytes_arrive_and_a_message_past_the_limit_fails_its_call);
async fn ten_megabytes_arrive_and_a_message_past_the_limit_fails_its_call(wire: Wire) {
    check_message_sizes(wire, false).await;
}

#[tokio::test]
async fn the_message_limit_holds_for_a_json_body_too() {
    check_message_sizes(Wire::LegacyHttp, true).await;
}
