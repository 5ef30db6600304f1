//! Each way in which a provider fails has a plain message and a way on.

use std::time::Duration;

use super::*;

fn busy(status: u16, seconds: u32) -> Step {
    Step::Raw(status, vec![("retry-after", seconds.to_string())], String::new())
}

#[tokio::test]
async fn each_failure_is_named_and_the_message_survives_it() {
    let talk = Talk::asking(Format::Openai).await;
    let gemini_wait = json!([{"error": {"code": 429, "message": "Quota", "details": [{"retryDelay": "600s"}]}}]);
    let no_credit = json!({"error": {"message": "You exceeded your current quota", "type": "insufficient_quota"}});
    let cases = [
        (refuse(401, "invalid x-api-key"), ProblemKind::Key, "invalid x-api-key"),
        (refuse(400, "API key not valid. Please pass a valid API key."), ProblemKind::Key, "did not accept the key"),
        (Step::Raw(429, vec![], no_credit.to_string()), ProblemKind::Key, "no credit"),
        (refuse(404, "model 'large' not found"), ProblemKind::Model, "no such model"),
        (refuse(400, "large does not support tools"), ProblemKind::Model, "cannot use tools"),
        (busy(429, 3_600), ProblemKind::RateLimit, "Retry in 3600 seconds"),
        (Step::Raw(429, vec![], gemini_wait.to_string()), ProblemKind::RateLimit, "Retry in 600 seconds"),
        (refuse(400, "prompt is too long: 210000 tokens > 200000 maximum"), ProblemKind::ContextFull, "Shorten"),
        (refuse(400, "This model's maximum context length is 8192 tokens."), ProblemKind::ContextFull, "Shorten"),
        (refuse(400, "request (9000 tokens) exceeds the available context size"), ProblemKind::ContextFull, "Shorten"),
        (Step::Raw(200, vec![("content-type", "text/html".into())], "<html>".into()), ProblemKind::Other, "base URL"),
        (refuse(400, "input length and `max_tokens` exceed context limit"), ProblemKind::ContextFull, "Shorten"),
        (refuse(400, "This model's maximum prompt length is 131072"), ProblemKind::ContextFull, "Shorten"),
        (refuse(429, "Request too large for large on tokens per min"), ProblemKind::ContextFull, "Shorten"),
        (Step::Say(vec![], End::Cut), ProblemKind::Cut, "broke off"),
        (refuse(400, "Unknown tool get_rate_limit"), ProblemKind::Other, "refused the request"),
        (say([]), ProblemKind::Other, "answered with nothing"),
    ];
    for (step, kind, words) in cases {
        let chat = talk.open_chat("Precious words.", [step]).await;
        let problem = talk.problem(chat).await;
        assert_eq!(problem.kind, kind, "{problem:?}");
        assert_holds(&format!("{} {}", problem.message, problem.hint), words);
        talk.model.script([done()]);
        talk.chats.retry_turn(chat).await.unwrap();
        talk.answered(chat).await;
        assert_eq!(talk.texts(chat).await, ["Precious words.", "Done."]);
    }
}

#[tokio::test]
async fn a_rate_limit_is_waited_out_for_as_long_as_it_says() {
    let talk = Talk::asking(Format::Anthropic).await;
    talk.chat("Hello.", [busy(429, 2), done()]).await;
    let seen = talk.model.seen();
    assert!(seen[1].at.unwrap() - seen[0].at.unwrap() >= Duration::from_secs(2));
}

#[tokio::test]
async fn an_overload_is_tried_four_times_even_inside_a_stream() {
    let talk = Talk::asking(Format::Anthropic).await;
    let event = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    let in_stream =
        Step::Raw(200, vec![("content-type", "text/event-stream".into())], format!("event: error\ndata: {event}\n\n"));
    let chat = talk.open_chat("Hello.", [in_stream, busy(529, 0), busy(503, 0), busy(529, 0), done()]).await;
    assert_eq!((talk.problem(chat).await.kind, talk.model.seen().len()), (ProblemKind::Overloaded, 4));
}

#[tokio::test]
async fn a_provider_that_hangs_up_is_unreachable() {
    let talk = Talk::asking(Format::Openai).await;
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base_url = Some(format!("http://{}", listener.local_addr().unwrap()));
    talk.chats.update_provider(ProviderDraft { base_url, ..talk.model.draft("script") }).await.unwrap();
    let chat = talk.open_chat("Hello.", []).await;
    drop(within("the request", listener.accept()).await);
    assert_eq!(talk.problem(chat).await.kind, ProblemKind::Unreachable);
}

#[tokio::test]
async fn a_retry_that_fails_keeps_the_answer_that_it_would_replace() {
    let talk = Talk::asking(Format::Anthropic).await;
    let chat = talk.chat("Hello.", [say([think("Hm."), text("Precious.")])]).await;
    // Other tools, for which the answer's thinking was not signed.
    talk.set_tool(read_only_tool("fresh")).await;
    talk.model.script([refuse(401, "invalid x-api-key")]);
    talk.chats.retry_turn(chat).await.unwrap();
    assert_eq!(talk.problem(chat).await.kind, ProblemKind::Key);
    assert_eq!(talk.model.last().said, ["Hello."]);
    assert_eq!(talk.go_on(chat, [done()]).await.said, ["Hello.", "Precious.", "Go on."]);
}

#[tokio::test]
async fn a_model_with_a_lower_output_limit_is_asked_for_less() {
    let talk = Talk::asking(Format::Anthropic).await;
    talk.chat("Hello.", [refuse(400, "max_tokens: 16384 > 8192, which is the maximum allowed"), done()]).await;
    assert_eq!(talk.model.last().body["max_tokens"], 4_096);
}
