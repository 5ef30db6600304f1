//! What an app loses when it is removed, limited to other servers or given a new token.

use super::*;

const HEADLESS: [&str; 3] = ["--headless", "--app", "agent"];

#[derive(Debug, Clone, Copy)]
enum Loss {
    Removed,
    Narrowed,
    TokenReplaced,
    TokenRevoked,
}

impl Loss {
    async fn apply(self, app: &App) {
        match self {
            Self::Removed => app.gateway.remove_app("agent".into()).await.unwrap(),
            Self::Narrowed => app.gateway.save_app("agent".into(), Some(Vec::new()), false).await.unwrap(),
            Self::TokenReplaced => drop(new_token(app, "agent").await),
            Self::TokenRevoked => app.gateway.revoke_app_token("agent".into()).await.unwrap(),
        }
    }
}

async fn missed_call(app: &App) -> Question {
    let is_missed = |question: &Question| matches!(question.ask, QuestionKind::Missed { .. });
    app.wait_for("a missed call", |state| state.questions.into_iter().find(is_missed)).await
}

#[tokio::test]
async fn a_removed_app_sees_nothing_headless_until_it_is_accepted_again() {
    let rig = allowing(Wire::LegacyStdio).await;
    let hidden = Fixture::plain(&rig.sandbox);
    rig.serve("hidden", hidden.launch.clone()).await;
    rig.add_rule(RuleEffect::Allow, "hidden".into(), None).await.unwrap();
    rig.gateway.save_app("agent".into(), Some(vec![SERVER.into()]), false).await.unwrap();
    let mut running = Client::legacy(&rig.sandbox, &HEADLESS, json!({})).await;
    said(&running.call("fix__echo", json!({})).await);

    rig.gateway.remove_app("agent".into()).await.unwrap();
    assert_eq!(running.call("fix__echo", json!({})).await["isError"], true);
    let mut later = Client::legacy(&rig.sandbox, &HEADLESS, json!({})).await;
    for client in [&mut running, &mut later] {
        assert_eq!(client.tools().await, [""; 0]);
        assert_eq!(client.call("hidden__echo", json!({})).await["isError"], true);
    }
    assert_eq!((rig.journal().calls("echo").len(), hidden.journal.calls("echo").len()), (1, 0));

    rig.gateway.save_app("agent".into(), Some(vec![SERVER.into()]), false).await.unwrap();
    assert_eq!(later.tools().await, TOOL_NAMES.map(|name| format!("fix__{name}")));
}

#[tokio::test]
async fn a_waiting_call_ends_when_its_app_loses_the_server_and_makes_no_rule() {
    for loss in [Loss::Removed, Loss::Narrowed] {
        let rig = Rig::new(Wire::LegacyStdio).await;
        let mut client = attached(&rig, "agent").await;
        let id = client.begin_call("fix__destroy", json!({})).await;
        let question = rig.question().await;

        loss.apply(&rig).await;
        // The dialog may have gone already.
        let _ = rig.inbox.answer(question.id, Answer::Allow { scope: Scope::Tool }).await;

        assert_eq!(client.reply(id).await["isError"], true, "{loss:?}");
        assert_eq!(record(&rig).await[0].verdict, Verdict::Refused);
        assert_eq!((rig.journal().calls("destroy").len(), rig.snapshot().rules.len()), (0, 0), "{loss:?}");
    }
}

#[tokio::test]
async fn the_dialog_of_a_call_over_http_goes_with_the_apps_access_and_offers_no_retry() {
    for loss in [Loss::TokenReplaced, Loss::TokenRevoked, Loss::Removed, Loss::Narrowed] {
        let rig = Rig::new(Wire::LegacyStdio).await;
        let _call = post_call(&rig, &new_token(&rig, "agent").await, "fix__destroy", json!({}));
        rig.question().await;

        loss.apply(&rig).await;

        let call = record(&rig).await.remove(0);
        assert_eq!((call.verdict, call.outcome), (Verdict::Refused, Outcome::NotRun), "{loss:?}");
        assert_eq!(rig.snapshot().questions, [], "{loss:?}");
    }
}

#[tokio::test]
async fn a_retry_that_was_allowed_does_not_outlast_the_apps_access() {
    for loss in [Loss::TokenReplaced, Loss::Narrowed, Loss::Removed] {
        let rig = Rig::new(Wire::LegacyStdio).await;
        let mut token = new_token(&rig, "agent").await;
        let first = post_call(&rig, &token, "fix__destroy", json!({}));
        rig.question().await;
        first.abort();
        rig.inbox.answer(missed_call(&rig).await.id, Answer::Proceed).await.unwrap();
        rig.wait_no_questions().await;

        loss.apply(&rig).await;
        rig.gateway.save_app("agent".into(), None, false).await.unwrap();
        if !matches!(loss, Loss::Narrowed) {
            token = new_token(&rig, "agent").await;
        }

        tokio::select! {
            _ = post_call(&rig, &token, "fix__destroy", json!({})) => panic!("nobody was asked after {loss:?}"),
            question = rig.question() => assert!(matches!(question.ask, QuestionKind::Approval(_))),
        }
    }
}

#[cfg(unix)]
#[tokio::test]
async fn a_headless_call_that_waits_for_a_hook_does_not_run_once_its_app_is_removed() {
    let rig = allowing(Wire::LegacyStdio).await;
    rig.gateway.save_app("agent".into(), None, false).await.unwrap();
    let (began, go) = (rig.sandbox.path("began"), rig.sandbox.path("go"));
    let command = format!("touch {}; until [ -e {} ]; do sleep 0.05; done", began.display(), go.display());
    rig.gate.save_hook(HookDraft { server: SERVER.into(), tool: None, command, timeout: 60.0 }, None).await.unwrap();
    let mut client = Client::legacy(&rig.sandbox, &HEADLESS, json!({})).await;
    let id = client.begin_call("fix__echo", json!({})).await;
    until("the hook", async || began.exists()).await;

    rig.gateway.remove_app("agent".into()).await.unwrap();
    rig.sandbox.write("go", "");

    assert_eq!(client.reply(id).await["isError"], true);
    assert_eq!(rig.journal().calls("echo").len(), 0);
}
