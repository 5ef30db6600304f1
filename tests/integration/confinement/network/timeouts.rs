//! The timeouts of a start and of a call, where they meet a question about a host.

use std::time::Duration;

use super::*;

/// The timeout of a server that must not reach it by its own work, even on a busy machine.
const LIMIT: Duration = Duration::from_secs(15);

/// A server that needs a reply from one port of other.test to start, and from another to answer a call. It is a shell
/// script, which starts quickly under load.
fn waiting_for(scene: &Scene, ports: [u16; 2]) -> Program {
    let script = r#"
        get() { exec 3<>/dev/tcp/other.test/$1 && printf 'GET / HTTP/1.0\r\n\r\n' >&3 && read -r <&3; }
        get START_PORT || exec sleep infinity
        while read -r line; do
            [[ $line =~ \"id\":([0-9]+) ]] || continue
            case $line in
                *'"initialize"'*) reply='"result":{"protocolVersion":"2025-06-18","capabilities":{"tools":{}}}' ;;
                *tools/list*) reply='"result":{"tools":[{"name":"get","inputSchema":{"type":"object"}}]}' ;;
                *tools/call*) get CALL_PORT && reply='"result":{"content":[{"type":"text","text":"got"}]}' ;;
                *) reply='"error":{"code":-32601,"message":"Method not found"}' ;;
            esac
            echo "{\"jsonrpc\":\"2.0\",\"id\":${BASH_REMATCH[1]},$reply}"
        done
    "#;
    let [start, call] = ports.map(|port| port.to_string());
    let script =
        text(&scene.write("programs/waiting.sh", script.replace("START_PORT", &start).replace("CALL_PORT", &call)));
    limited(program("/bin/bash", &[&script]), &[])
}

#[tokio::test]
async fn a_start_and_a_call_do_not_time_out_while_the_person_is_asked() {
    let Some(scene) = isolated().await else { return };
    let sites = [Site::on(PUBLIC).await, Site::on(PUBLIC).await];
    let seconds = Some(LIMIT.as_secs_f64());
    let entry = ServerEntry::from(Launch::Stdio(waiting_for(&scene, [sites[0].port, sites[1].port])));
    let app = App::start(&scene).await;
    app.add(SERVER, ServerEntry { timeout: seconds, start_timeout: seconds, ..entry }).await;
    let allow_late = async |site: &Site| {
        assert_eq!(host_question(&app).await.port, site.port);
        tokio::time::sleep(LIMIT + Duration::from_secs(1)).await;
        app.reply(Answer::Proceed).await;
    };

    allow_late(&sites[0]).await;
    app.ready(SERVER).await;
    app.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
    let call = app.begin(SERVER, "get", "{}").await;
    allow_late(&sites[1]).await;
    assert_eq!(result_text(&app.end(call).await), "got");
    app.shutdown().await;
}

#[tokio::test]
async fn a_start_that_times_out_names_the_host_that_was_refused() {
    let Some(scene) = isolated().await else { return };
    let site = Site::on(PUBLIC).await;
    let entry = ServerEntry::from(Launch::Stdio(waiting_for(&scene, [site.port; 2])));
    let app = App::start(&scene).await;
    app.add(SERVER, ServerEntry { start_timeout: Some(LIMIT.as_secs_f64()), ..entry }).await;
    app.reply(Answer::Decline).await;

    let error = app.failure(SERVER).await.error;
    assert_eq!(error.code, ErrorCode::TimedOut);
    assert_holds(&error.message, &format!("wicket network allow {SERVER} {}", site.at("other.test")));
    app.shutdown().await;
}
