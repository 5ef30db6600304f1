//! The question about a new host, and what each answer does.

use super::*;
use crate::cli::pty::Pty;
use crate::gateway::Client;

#[tokio::test]
async fn a_node_server_reaches_an_allowed_host_and_gets_nothing_from_one_that_is_blocked() {
    let Some(scene) = isolated().await else { return };
    let (allowed, other) = (Site::on(PUBLIC).await, Site::on(PUBLIC).await);
    let app = serving(&scene, limited(scene.roaming(), &["allowed.test"])).await;
    assert_eq!(attempt_in(&app, "fetch", allowed.url("allowed.test")).await, "hello");

    let call = app.begin(SERVER, "try", attempt("fetch", other.url("other.test"))).await;
    let ask = host_question(&app).await;
    assert_eq!((ask.host.as_str(), ask.port, ask.tool.as_deref()), ("other.test", other.port, Some("try")));
    assert_eq!(ask.cautions, [""; 0]);
    app.reply(Answer::Decline).await;
    assert_eq!(result_json(&app.end(call).await), "fetch failed");
    // This call would wait if the block were not remembered.
    assert_eq!(attempt_in(&app, "fetch", other.url("other.test")).await, "fetch failed");
    assert_eq!(other.connections(), 0);

    let reached = row(&app, &allowed.at("allowed.test")).await;
    assert_eq!((reached.access, reached.entry.as_deref()), (HostAccess::Always, Some("allowed.test")));
    assert!(reached.counts.connections == 1 && reached.counts.sent > 0 && reached.counts.received > 0, "{reached:?}");
    let refused = row(&app, &other.at("other.test")).await;
    assert_eq!((refused.access, refused.counts.refused, refused.counts.sent), (HostAccess::NotAllowed, 2, 0));
    app.shutdown().await;
    let sessions = scene.run(&["session", "list", "--json"]).await.json();
    assert_eq!(sessions[0]["hosts"], json!([allowed.at("allowed.test")]));
}

#[tokio::test]
async fn the_fetch_server_reaches_an_allowed_host_and_its_error_names_the_one_that_is_blocked() {
    let Some(scene) = isolated().await else { return };
    let (allowed, other) = (Site::on(PUBLIC).await, Site::on(PUBLIC).await);
    let app = serving(&scene, limited(patient_fetch(), &[&allowed.at("allowed.test")])).await;
    app.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    let fetched = app.call(SERVER, "fetch", json!({"url": allowed.url("allowed.test"), "raw": true})).await;
    assert_holds(&result_text(&fetched), "hello");

    let call = app.begin(SERVER, "fetch", json!({"url": other.url("other.test"), "raw": true})).await;
    assert_eq!(host_question(&app).await.host, "other.test");
    app.reply(Answer::Decline).await;
    let refused = app.end(call).await;
    let advice = format!("wicket network allow {SERVER} {}", other.at("other.test"));
    assert_holds(&format!("{:?} {:?}", refused.result, refused.call.error), &advice);
    assert_eq!((other.connections(), app.snapshot().questions.len()), (0, 0));
    app.shutdown().await;
}

#[tokio::test]
async fn until_it_stops_ends_with_the_run_and_always_needs_no_restart_or_consent() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    let (host, fetch) = (site.at("other.test"), attempt("fetch", site.url("other.test")));
    let app = serving(&scene, limited(scene.roaming(), &[])).await;
    let call = app.begin(SERVER, "try", &fetch).await;
    assert_holds(&host_question(&app).await.cautions.concat(), "can be undone");
    app.reply(Answer::Proceed).await;
    assert_eq!(result_json(&app.end(call).await), "hello");
    assert_eq!((row(&app, &host).await.access, saved_list(&scene)), (HostAccess::UntilStop, json!([])));

    app.setup.restart_server(SERVER.into()).await.unwrap();
    app.ready(SERVER).await;
    assert_eq!(attempt_in(&app, "write", "/tmp/of-this-run").await, "done");
    let call = app.begin(SERVER, "try", &fetch).await;
    host_question(&app).await;
    app.setup.allow_host(SERVER.into(), host.clone()).await.unwrap();
    assert_eq!(result_json(&app.end(call).await), "hello");
    assert_eq!(attempt_in(&app, "read", "/tmp/of-this-run").await, "written");
    assert_eq!((saved_list(&scene), app.snapshot().questions.len()), (json!([host]), 0));
    app.shutdown().await;
    assert_eq!(scene.attempt("fetch", site.url("other.test")).await, "hello");
}

#[tokio::test]
async fn an_allowed_name_that_leads_to_this_machine_asks_again() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on("127.0.0.1").await;
    let app = serving(&scene, limited(scene.roaming(), &["rebound.test"])).await;
    let call = app.begin(SERVER, "try", attempt("fetch", site.url("rebound.test"))).await;
    let ask = host_question(&app).await;
    assert_eq!((ask.host.as_str(), site.connections()), ("localhost", 0));
    assert_holds(&ask.cautions.concat(), "You allowed rebound.test");
    app.reply(Answer::Proceed).await;
    assert_eq!(result_json(&app.end(call).await), "hello");
    app.shutdown().await;
}

#[tokio::test]
async fn with_nobody_to_ask_the_answer_is_no_even_with_yes_and_a_terminal_asks() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    scene.set(limited(patient_fetch(), &[])).await;
    let fetch = || scene.call_command("fetch", json!({"url": site.url("other.test"), "raw": true}));
    let unattended = Ran::of(&mut fetch()).await;
    assert_ne!(unattended.code, Some(0));
    assert_holds(&unattended.stderr, &format!("wicket network allow {SERVER} {}", site.at("other.test")));
    assert_eq!(site.connections(), 0);

    let mut terminal = Pty::of(&fetch());
    terminal.expect(&format!("Let {SERVER} reach other.test?")).await;
    terminal.reply("[B/u/a]", "always").await;
    assert_holds(&terminal.expect_code(0).await, "hello");
    assert_eq!(saved_list(&scene), json!([site.at("other.test")]));
}

#[tokio::test]
async fn an_app_is_told_once_of_a_refused_host_even_if_the_result_claims_success() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    scene.set(limited(scene.roaming(), &[])).await;
    scene.run(&["rule", "allow", &format!("{SERVER}/try")]).await.expect_code(0);
    let flags = ["--headless", "--app", "script"];
    let forms = || json!({"elicitation": {}});
    let (tool, fetch) = (format!("{SERVER}__try"), attempt("fetch", site.url("other.test")));
    let advice = format!("wicket network allow {SERVER} {}", site.at("other.test"));
    let own_content = json!([{"type": "text", "text": r#""fetch failed""#}]);

    for mut client in [Client::legacy(&scene, &flags, forms()).await, Client::modern(&scene, &flags, forms())] {
        let first = client.call(&tool, fetch.clone()).await;
        assert_eq!(first["content"][0], own_content[0]);
        assert_holds(&first["content"][1].to_string(), &advice);
        assert_eq!(client.call(&tool, fetch.clone()).await["content"], own_content);
    }
    assert_eq!(site.connections(), 0);
}

#[tokio::test]
async fn a_script_is_warned_once_of_a_refused_host_and_gets_the_result_unchanged() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    scene.set(limited(scene.roaming(), &[])).await;
    let advice = format!("wicket network allow {SERVER} {}", site.at("other.test"));
    let retries = format!("for _ in 1 2 3; do exec 3<>/dev/tcp/other.test/{}; echo >&3; read <&3; done", site.port);
    let retrying = Ran::of(&mut scene.call_command("try", attempt("run", ["bash", "-c", &retries]))).await;
    assert_eq!(retrying.stderr.matches(&advice).count(), 1, "{retrying:?}");

    let mut fetch = scene.call_command("try", attempt("fetch", site.url("other.test")));
    let in_session = Ran::of(fetch.args(["--session", "job"])).await;
    scene.run(&["session", "end", "job"]).await.expect_code(0);
    assert_holds(&in_session.stderr, &advice);
    assert_eq!(in_session.json()["content"], json!([{"type": "text", "text": r#""fetch failed""#}]));
    assert_eq!(site.connections(), 0);
}
