//! A secret that is quoted in a reason or an error is masked before it is stored or shown.

use super::*;

const KEY: &str = "quoted-key-9b27d4e1";

async fn app_with_secret() -> (App, Keyring) {
    let (app, keyring) = app_with_keyring().await;
    app.secrets.set_secret("key".into(), KEY.into()).await.unwrap();
    app.serve(SERVER, Fixture::plain(&app.sandbox).launch).await;
    (app, keyring)
}

#[tokio::test]
async fn the_reason_for_a_denial_is_masked() {
    let (app, _keyring) = app_with_secret().await;
    let id = app.begin(SERVER, "destroy", json!({})).await;

    app.reply(Answer::Deny { reason: format!("It would delete {KEY}.") }).await;

    assert_eq!(app.end(id).await.call.reason, "You denied it: It would delete [secret key].");
    assert!(!format!("{:?}", app.snapshot()).contains(KEY));
    assert_eq!(planted::files_holding(&app.sandbox.home_dir(), KEY), [""; 0]);
}

#[tokio::test]
async fn the_error_of_a_call_that_cannot_begin_is_masked() {
    let (app, _keyring) = app_with_secret().await;

    let request = CallRequest { server: SERVER.into(), tool: KEY.into(), arguments: "{}".into(), send_anyway: false };

    assert_holds(&app.gate.run_tool(request).await.unwrap_err().message, "[secret key]");
}

#[tokio::test]
async fn a_large_result_is_masked_and_on_record_by_the_time_that_the_window_shows_it() {
    let (app, _keyring) = app_with_secret().await;
    let padding = "x".repeat(2 << 20);
    let result = json!({"content": [{"type": "text", "text": format!("{KEY}\n{padding}")}]}).to_string();
    let id = app.begin(SERVER, "raw", base64_argument(&result)).await;

    let ended = |snapshot: Snapshot| snapshot.calls.into_iter().find(|call| call.id == id && call.outcome.is_final());
    app.wait_for("the call's end", ended).await;
    let stored = App::open(&app.sandbox).await.activity.get_call(id).await.unwrap();
    let opened = app.dispatch("open_result", &json!({"source": {"kind": "call", "id": id}}).to_string()).await.unwrap();

    assert!(opened.contains("[secret key]") && !opened.contains(KEY) && opened.len() < 50_000);
    assert!(stored.result == Some(result.replace(KEY, "[secret key]")));
}
