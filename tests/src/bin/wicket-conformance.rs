//! The client that the official conformance suite runs: Wicket's core, with a person who says yes to everything.
//!
//! It takes a server's URL, and treats every server alike. `tests/conformance/run.mjs` starts it.

use std::collections::HashSet;
use std::process::ExitCode;

use serde::Deserialize;
use serde_json::{Map, Value, json};
use wicket_core::Host;
use wicket_core::api::*;
use wicket_tests::App;

const SERVER: &str = "conformance";
const METADATA_DOCUMENT: &str = "https://conformance-test.local/client-metadata.json";

/// What a person would have been told about the server. The scenario's name is in there too, and is not read.
#[derive(Default, Deserialize)]
struct Briefing {
    client_id: Option<String>,
    client_secret: Option<String>,
    issuer: Option<String>,
    private_key_pem: Option<String>,
    signing_algorithm: Option<String>,
    #[serde(rename = "toolCalls")]
    tool_calls: Option<Vec<ToolCall>>,
}

#[derive(Deserialize)]
struct ToolCall {
    name: String,
    arguments: Value,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let url = std::env::args().nth(1).expect("usage: wicket-conformance URL");
    let briefing = std::env::var("MCP_CONFORMANCE_CONTEXT").map(|text| serde_json::from_str(&text).unwrap());
    let app = App::new().await;
    tokio::spawn(answer_questions(Host::clone(&app)));
    let used = use_server(&app, url, briefing.unwrap_or_default()).await;
    app.shutdown().await;
    match used {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("{error:?}");
            ExitCode::FAILURE
        }
    }
}

async fn use_server(host: &Host, url: String, briefing: Briefing) -> Result<()> {
    let oauth = Box::new(OAuth {
        client_id: briefing.client_id,
        client_secret: briefing.client_secret,
        issuer: briefing.issuer,
        private_key: briefing.private_key_pem,
        signing_algorithm: briefing.signing_algorithm,
        ..OAuth::default()
    });
    let mut settings = host.snapshot().settings;
    settings.client_metadata_url = Some(METADATA_DOCUMENT.into());
    host.settings.change_settings(settings).await?;
    let launch = Launch::Http(Remote { url, oauth, ..Remote::default() });
    host.setup.add_server(SERVER.into(), launch.into(), false, None).await?;
    connect(host).await?;

    let calls = match briefing.tool_calls {
        Some(calls) => calls,
        None => every_tool(host).await?,
    };
    for ToolCall { name, arguments } in calls {
        // Some scenarios break their own schema on purpose.
        let request =
            CallRequest { server: SERVER.into(), tool: name, arguments: arguments.to_string(), send_anyway: true };
        if let RunStart::Started { call } = host.gate.run_tool(request).await? {
            let Call { tool, outcome, error, .. } = host.gate.finished(call).await?.call;
            println!("{tool}: {outcome:?} {error:?}");
        }
    }
    read_library(host).await
}

async fn read_library(host: &Host) -> Result<()> {
    for resource in host.servers.list_resources(SERVER.into()).await?.resources {
        host.servers.read_resource(SERVER.into(), resource.uri).await?;
    }
    for prompt in host.servers.list_prompts(SERVER.into()).await?.prompts {
        let values = prompt.arguments.into_iter().map(|argument| (argument.name, "example".to_owned()));
        host.servers.get_prompt(SERVER.into(), prompt.name, ArgumentValues(values.collect())).await?;
    }
    Ok(())
}

/// Presses Sign in when the server asks, twice at most.
async fn connect(host: &Host) -> Result<()> {
    for _ in 0..2 {
        match host.servers.connect(SERVER).await {
            Err(error) if error.code == ErrorCode::SignInNeeded => host.servers.sign_in(SERVER.into()).await?,
            connected => return connected,
        }
    }
    host.servers.connect(SERVER).await
}

async fn every_tool(host: &Host) -> Result<Vec<ToolCall>> {
    let mut calls = Vec::new();
    let mut previous_schema = Value::Null;
    for ToolSummary { name, .. } in host.servers.list_tools(SERVER.into()).await?.tools {
        let schema = host.servers.get_tool(SERVER.into(), name.clone()).await?.input_schema;
        let schema: Value = serde_json::from_str(&schema).unwrap();
        let mut arguments = example(&schema);
        // The suite checks that a schema is kept whole by having the next tool take it back as an argument.
        if let Some(echoed) = arguments.get_mut("schema") {
            *echoed = previous_schema;
        }
        calls.push(ToolCall { name, arguments });
        previous_schema = schema;
    }
    Ok(calls)
}

/// A value of the schema's type, with only the fields that it requires.
fn example(schema: &Value) -> Value {
    match schema["type"].as_str() {
        Some("number" | "integer") => json!(1),
        Some("boolean") => json!(true),
        Some("array") => json!([]),
        Some("object") => {
            let required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
            required.map(|name| (name.to_owned(), example(&schema["properties"][name]))).collect::<Map<_, _>>().into()
        }
        _ => json!("example"),
    }
}

async fn answer_questions(host: Host) {
    let mut seen = HashSet::new();
    loop {
        let (snapshot, mut events) = host.subscribe();
        for question in snapshot.questions.into_iter().filter(|question| seen.insert(question.id)) {
            let answer = match question.ask {
                QuestionKind::Approval(_) => Answer::Allow { scope: Scope::Once },
                QuestionKind::SignIn { .. } => Answer::Proceed,
                QuestionKind::Form { schema, .. } => Answer::Submit { content: fill_in(&schema) },
                QuestionKind::SigningIn { url, .. } => match visit(&url).await {
                    Ok(_) => continue,
                    Err(_) => Answer::Cancel,
                },
                _ => Answer::Decline,
            };
            if let Err(error) = host.inbox.answer(question.id, answer).await {
                eprintln!("{error:?}");
            }
        }
        let _ = events.recv().await;
    }
}

/// Leaves the fields that have a default for the core to fill.
fn fill_in(schema: &str) -> String {
    let schema: Value = serde_json::from_str(schema).unwrap();
    let mut content = example(&schema);
    content.as_object_mut().unwrap().retain(|name, _| schema["properties"][name].get("default").is_none());
    content.to_string()
}

/// Plays the browser. The suite's issuers redirect at once, with no page to fill in.
async fn visit(url: &str) -> reqwest::Result<reqwest::Response> {
    reqwest::Client::builder().no_proxy().tls_certs_only([]).build()?.get(url).send().await
}
