//! Several clients on one app, and one client across the app's restarts.

use futures::future::join_all;

use super::*;

#[tokio::test]
async fn two_clients_share_one_process_and_get_only_their_own_replies_and_progress() {
    let rig = Rig::unsaved(Wire::LegacyStdio, Script::default()).await;
    rig.serve(SERVER, ServerEntry { instances: Instances::Shared, ..rig.entry() }).await;
    rig.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    let mut clients = [(attached(&rig, "first").await, 5), (attached(&rig, "second").await, 7)];
    for (client, steps) in &mut clients {
        let call = json!({"name": "fix__progress", "arguments": {"steps": *steps}, "_meta": {"progressToken": 1}});
        assert_eq!(client.begin("tools/call", call).await, 2);
    }
    for (client, steps) in &mut clients {
        assert_eq!(said(&client.reply(2).await), json!({"steps": *steps}));
        assert!(!client.unread.is_empty());
        assert!(
            client.unread.iter().all(|notice| notice["params"]["total"] == f64::from(*steps)),
            "{:?}",
            client.unread
        );
    }
    assert_eq!(rig.journal().starts().len(), 1);
}

#[tokio::test]
async fn a_shared_server_stays_subscribed_only_while_an_app_wants_it() {
    let app = App::new().await;
    app.serve("a", ServerEntry { instances: Instances::Shared, ..Launch::Stdio(real::everything()).into() }).await;
    let mut client = attached(&app, "agent").await;
    let uri = client.list("resources", "uri").await.remove(0);
    assert_eq!(client.ask("resources/subscribe", json!({"uri": uri})).await, json!({}));
    assert_eq!(app.server("a").watched, [uri]);
    drop(client);
    app.wait_for("the subscription's end", |state| state.servers[0].watched.is_empty().then_some(())).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn ten_thousand_calls_from_eight_clients_are_all_answered_and_recorded() {
    let rig = allowing(Wire::LegacyStdio).await;
    listening(&rig).await;
    let run = async |number: usize| {
        let mut client = attached(&rig, &format!("app-{number}")).await;
        for batch in 0..50 {
            let mut sent = Vec::new();
            for index in 0..25 {
                let arguments = json!({"text": format!("{number} {batch} {index}")});
                sent.push((client.begin_call("fix__echo", arguments.clone()).await, arguments));
            }
            for (id, arguments) in sent {
                assert_eq!(said(&client.reply(id).await), arguments);
            }
        }
    };
    join_all((0..8).map(run)).await;
    let calls = record(&rig).await;
    assert_eq!(calls.iter().filter(|call| call.outcome == Outcome::Ok).count(), 10_000);
    assert_eq!(calls.iter().filter(|call| call.app.as_deref() == Some("app-3")).count(), 1_250);
}

#[tokio::test]
async fn a_client_reattaches_after_a_restart_and_a_lost_call_is_not_sent_again() {
    let rig = allowing(Wire::LegacyStdio).await;
    let mut client = attached(&rig, "agent").await;
    let id = client.begin_call("fix__wait", json!({})).await;
    rig.journal().wait_call("wait").await;
    rig.shutdown().await;
    let lost = client.reply(id).await;
    assert!(lost["isError"] == true || lost["code"].is_i64(), "{lost}");

    assert_eq!(client.ask("ping", json!({})).await, json!({}));
    assert_eq!(client.ask("tools/list", json!({})).await["code"], -32603);

    let again = App::start(&rig.sandbox).await;
    listening(&again).await;
    client.hear("notifications/tools/list_changed").await;
    said(&client.call("fix__echo", json!({})).await);
    assert_eq!(rig.journal().calls("wait").len(), 1);
    assert!(client.process.try_wait().unwrap().is_none());
}

#[cfg(unix)]
#[tokio::test]
async fn only_this_user_can_open_the_socket_even_in_a_home_with_a_long_path() {
    use std::os::unix::fs::PermissionsExt;

    let sandbox = Sandbox::new();
    let home = wicket_base::Home::at(sandbox.path(&"long".repeat(40))).unwrap();
    let host = wicket_core::Host::open(home.clone(), std::sync::Arc::new(RecordingDesktop::default())).await.unwrap();
    host.open_gateway().await.unwrap();
    wicket_core::socket::connect(&home).await.unwrap();
    for path in ["gateway", "gateway/socket"] {
        assert_eq!(home.data_dir().join(path).metadata().unwrap().permissions().mode() & 0o077, 0, "{path}");
    }
}
