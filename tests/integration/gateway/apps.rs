//! Accepting apps, choosing what they see, and confirming the commands that they could run.

use super::*;

#[tokio::test]
async fn a_new_app_sees_nothing_until_it_is_accepted() {
    let rig = allowing(Wire::LegacyStdio).await;
    listening(&rig).await;
    let mut client = Client::legacy(&rig.sandbox, &["--app", "newcomer"], json!({})).await;
    assert_eq!(client.tools().await, [""; 0]);
    assert_eq!(client.call("fix__echo", json!({})).await["isError"], true);
    let waiting = ConnectedApp { name: "newcomer".into(), connections: 1, ..ConnectedApp::default() };
    assert_eq!(rig.snapshot().gateway.apps, [waiting]);

    assert_eq!(rig.reply(Answer::Proceed).await.ask, QuestionKind::NewApp { app: "newcomer".into() });
    client.hear("notifications/tools/list_changed").await;
    said(&client.call("fix__echo", json!({})).await);
    rig.gateway.remove_app("newcomer".into()).await.unwrap();
    assert_eq!(client.call("fix__echo", json!({})).await["isError"], true);
    assert_eq!(rig.journal().calls("echo").len(), 1);
}

#[tokio::test]
async fn an_app_finds_and_calls_only_the_servers_chosen_for_it() {
    let rig = allowing(Wire::LegacyStdio).await;
    rig.serve("hidden", Fixture::plain(&rig.sandbox).launch).await;
    let mut client = attached(&rig, "agent").await;
    rig.gateway.save_app("agent".into(), Some(vec![SERVER.into()]), false).await.unwrap();
    assert_eq!(client.tools().await, TOOL_NAMES.map(|name| format!("fix__{name}")));
    assert_eq!(client.call("hidden__echo", json!({})).await["code"], -32602);

    rig.gateway.save_app("agent".into(), Some(vec![SERVER.into()]), true).await.unwrap();
    assert_eq!(client.tools().await, ["search_tools", "call_tool"]);
    let found = client.call("search_tools", json!({"query": "echo"})).await;
    assert!(text(&found).contains("fix__echo") && !text(&found).contains("hidden"), "{found}");
    let result = client.call("call_tool", json!({"name": "fix__echo", "arguments": {"text": "hi"}})).await;
    assert_eq!(said(&result), json!({"text": "hi"}));
    assert_eq!(client.call("call_tool", json!({"name": "hidden__echo", "arguments": {}})).await["isError"], true);
}

#[tokio::test]
async fn once_an_app_is_accepted_commands_that_widen_access_are_confirmed_in_the_window() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    drop(attached(&rig, "agent").await);
    let widening: [&[&str]; 5] = [
        &["rule", "allow", "fix"],
        &["hook", "remove", "1"],
        &["add", "other", "--", "true"],
        &["trust", "fix", "--yes"],
        &["call", "fix", "destroy", "--args", "{}", "--yes"],
    ];
    for words in widening {
        let (ran, question) = tokio::join!(rig.sandbox.run(words), rig.reply(Answer::Decline));
        ran.expect_code(3);
        assert!(
            matches!(&question.ask, QuestionKind::Command { line, .. } if line.starts_with(&format!("wicket {}", words[0])))
        );
    }
    assert_eq!(rig.sandbox.run(&["rule", "list", "--json"]).await.json(), json!([]));
    assert_eq!(rig.journal().calls("destroy").len(), 0);

    tokio::join!(rig.sandbox.run(&["rule", "allow", "fix/echo"]), rig.reply(Answer::Proceed)).0.expect_code(0);
    rig.sandbox.run(&["call", "fix", "echo"]).await.expect_code(0);
    rig.gateway.set_confirm_commands(false).await.unwrap();
    rig.sandbox.run(&["call", "fix", "destroy", "--yes"]).await.expect_code(0);
}

#[tokio::test]
async fn the_gateway_is_neither_imported_nor_run_as_a_server() {
    let app = App::new().await;
    listening(&app).await;
    let snippets = app.gateway.gateway_snippets().await.unwrap();
    let file =
        app.sandbox.write("cursor.json", &snippets.iter().find(|snippet| snippet.host == "Cursor").unwrap().text);
    let ran = app.sandbox.run(&["import", file.to_str().unwrap()]).await;
    assert!((ran.stdout.clone() + &ran.stderr).contains("own gateway"), "{ran:?}");

    let command = binary("wicket").display().to_string();
    let args = vec!["gateway".into(), "--headless".into()];
    app.add("own", Launch::Stdio(Program { command, args, ..Program::default() })).await;
    assert!(app.failure("own").await.stderr.concat().contains("own servers"));
    assert_eq!(app.server_names(), ["own"]);
}
