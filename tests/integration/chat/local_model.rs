//! A real model uses a real server. Start `tests/local-model/serve` or `serve-ollama` first.

use super::*;

/// Names the model server's origin.
const URL: &str = "WICKET_LOCAL_MODEL";
const OLLAMA_URL: &str = "WICKET_LOCAL_OLLAMA";

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_MODEL"]
async fn through_the_responses_adapter() {
    answers_from_a_tools_result(ProviderKind::Openai).await;
}

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_OLLAMA"]
async fn through_the_ollama_adapter() {
    answers_from_a_tools_result(ProviderKind::Ollama).await;
}

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_MODEL"]
async fn through_the_openai_compatible_adapter() {
    answers_from_a_tools_result(ProviderKind::OpenaiCompatible).await;
}

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_MODEL"]
async fn through_the_anthropic_adapter() {
    answers_from_a_tools_result(ProviderKind::Anthropic).await;
}

async fn answers_from_a_tools_result(kind: ProviderKind) {
    let app = App::new().await;
    app.serve("memory", Launch::Stdio(real::memory(&app.sandbox.path("memory.jsonl")))).await;
    let rex = json!({"name": "Rex", "entityType": "dog", "observations": ["His tag number is 48213."]});
    result_text(&app.call("memory", "create_entities", json!({"entities": [rex]})).await);
    app.add_rule(RuleEffect::Allow, "memory".into(), Some("search_nodes".into())).await.unwrap();
    let variable = if kind == ProviderKind::Ollama { OLLAMA_URL } else { URL };
    let base_url = Some(std::env::var(variable).expect(variable));
    app.chats.add_provider(ProviderDraft { name: "local".into(), kind, base_url, key: KeyDraft::None }).await.unwrap();
    // A model this small cannot choose among several tools.
    let others = app.tool_names("memory").await.into_iter().filter(|tool| tool != "search_nodes");
    let tools_off = others.map(|tool| ToolName { server: "memory".into(), tool }).collect();
    let question = draft("Search the knowledge graph for Rex.");
    let id = app.chats.start_chat(None, Switches { tools_off, ..Switches::default() }, question).await.unwrap().id;
    let chat = app.chats.turn_finished(id).await.unwrap();
    println!("{}{:?}", app.chats.export_chat(id).await.unwrap(), chat.usage);

    assert_eq!(chat.ending, Some(Ending::Answered));
    let call = app.activity.activity(None, 1, None).await.unwrap().pop().expect("the model made a call");
    assert_eq!((call.tool.as_str(), call.origin, call.outcome), ("search_nodes", Origin::Chat, Outcome::Ok));
    let answer = app.chats.chat_messages(id, None, 1).await.unwrap().remove(0);
    // Only the server knows either fact. Under Ollama's template the model sums the result up without the number.
    let fact = if kind == ProviderKind::Ollama { "dog" } else { "48213" };
    assert_holds(&format!("{:?}", answer.blocks).replace(',', ""), fact);
    app.shutdown().await;
}

/// Runs the turn that has begun to its end, and returns the answer.
async fn answer(app: &App, chat: i64) -> String {
    assert_eq!(app.chats.turn_finished(chat).await.unwrap().ending, Some(Ending::Answered));
    format!("{:?}", app.chats.chat_messages(chat, None, 1).await.unwrap().remove(0).blocks)
}

/// Makes the local model the default, and starts a chat with `first`.
async fn start(app: &App, first: Draft) -> i64 {
    let base_url = Some(std::env::var(URL).expect(URL));
    let kind = ProviderKind::OpenaiCompatible;
    app.chats.add_provider(ProviderDraft { name: "local".into(), kind, base_url, key: KeyDraft::None }).await.unwrap();
    app.chats.start_chat(None, Switches::default(), first).await.unwrap().id
}

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_MODEL"]
async fn it_answers_from_an_attached_file() {
    let app = App::new().await;
    let file = app.sandbox.write("office.txt", "The office opens at nine.\r\nThe door code is 73915.\r\n");
    let chat = start(&app, Draft { paths: vec![file], ..draft("What is the door code?") }).await;
    assert_holds(&answer(&app, chat).await, "73915");
    app.shutdown().await;
}

#[tokio::test]
#[ignore = "needs WICKET_LOCAL_MODEL"]
async fn it_carries_on_in_a_chat_three_times_its_context() {
    let listing = reqwest::get(format!("{}/v1/models", std::env::var(URL).expect(URL))).await.unwrap();
    let context = listing.json::<Value>().await.unwrap()["data"][0]["meta"]["n_ctx"].as_u64().unwrap();
    let app = App::new().await;
    let first =
        Draft { instructions: Some("Answer in one short sentence.".into()), ..draft("I will send you a weather log.") };
    let chat = start(&app, first).await;
    answer(&app, chat).await;
    // A line has more than 12 tokens, so each message fills a fifth of the context.
    let lines = context.div_ceil(5 * 12);
    for number in 0..15 {
        let line = |day: u64| format!("On day {} the weather in the valley stayed mild.\n", 100 + number * lines + day);
        let log: String = (0..lines).map(line).collect();
        app.chats.send_message(chat, draft(&format!("{log}Was the weather mild?"))).await.unwrap();
        answer(&app, chat).await;
    }
    app.chats.send_message(chat, draft("My bicycle is green. What colour is my bicycle?")).await.unwrap();
    assert_holds(&answer(&app, chat).await, "green");

    let stored = app.chats.get_chat(chat).await.unwrap();
    assert!(stored.summaries.len() >= 2, "{stored:?}");
    for through in stored.summaries {
        println!("Summary: {}", app.chats.chat_summary(chat, through).await.unwrap());
    }
    app.shutdown().await;
}
