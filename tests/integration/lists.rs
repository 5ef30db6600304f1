//! Tool lists: pages, limits, bad entries, live changes, and the stored copy.

use crate::support::*;

async fn paged(wire: Wire, paging: Paging, filler_tools: usize) -> Rig {
    Rig::scripted(wire, Script { paging, filler_tools, ..Script::default() }).await
}

fn lists(rig: &Rig) -> usize {
    rig.journal().requests("tools/list").len()
}

test_on!(all: a_hundred_pages_are_read_in_order);
async fn a_hundred_pages_are_read_in_order(wire: Wire) {
    let rig = paged(wire, Paging::PagesOf(2), 200).await;

    let fillers = (0..200).map(|number| format!("filler-{number}"));
    let expected: Vec<String> = TOOL_NAMES.into_iter().map(String::from).chain(fillers).collect();
    assert_eq!(rig.tool_names(SERVER).await, expected);
    assert_eq!(rig.server(SERVER).tool_count, Some(expected.len()));
    assert!(rig.tools(SERVER).await.notices.is_empty());
}

test_on!(all: odd_cursors_yield_each_tool_once);
async fn odd_cursors_yield_each_tool_once(wire: Wire) {
    for paging in [Paging::ConstantCursor, Paging::AlwaysEmptyCursor, Paging::EmptyCursorThenMore] {
        let rig = paged(wire, paging, 0).await;

        assert_eq!(rig.tool_names(SERVER).await, TOOL_NAMES, "{paging:?}");
        // Over HTTP the list may be read once more, when the stream for changes has opened.
        assert!(lists(&rig) <= 4, "{paging:?} was listed {} times", lists(&rig));
    }
}

#[tokio::test]
async fn endless_pages_stop_at_the_limit_and_keep_what_was_read() {
    let list = paged(Wire::LegacyStdio, Paging::Endless, 0).await.tools(SERVER).await;

    assert_eq!(list.tools.len(), 2000);
    assert_holds(&list.notices.concat().replace(',', ""), "2000");
}

#[tokio::test]
async fn entries_past_the_limit_are_left_out_with_a_notice() {
    let list = paged(Wire::LegacyStdio, Paging::OnePage, 20_000).await.tools(SERVER).await;

    assert_eq!((list.tools.len(), list.tools[0].name.as_str()), (20_000, "echo"));
    assert_holds(&list.notices.concat().replace(',', ""), "20000");
}

test_on!(all: a_malformed_tool_costs_no_other);
async fn a_malformed_tool_costs_no_other(wire: Wire) {
    let malformed = [
        r#"{"name":"null-schema","inputSchema":null}"#,
        r#"{"name":"odd-hints","description":7,"inputSchema":{"type":"object"},"annotations":{"readOnlyHint":"yes"}}"#,
        r#"{"description":"It has no name."}"#,
        "42",
    ];
    let rig =
        Rig::scripted(wire, Script { extra_tools: malformed.map(String::from).into(), ..Script::default() }).await;

    let list = rig.tools(SERVER).await;

    assert!(rig.tool_names(SERVER).await.ends_with(&TOOL_NAMES.map(String::from)));
    assert!(!list.notices.is_empty());
    let odd = list.tools.iter().find(|tool| tool.name == "odd-hints");
    assert!(odd.is_none_or(|tool| tool.risk == Risk::Undeclared), "{odd:?}");
    rig.assert_works().await;
}

test_on!(all: a_change_is_taken_up_live);
async fn a_change_is_taken_up_live(wire: Wire) {
    let rig = Rig::new(wire).await;
    let before = rig.server(SERVER);

    rig.set_tool(read_only_tool("newcomer")).await;

    let has_grown = |server: &ServerView| server.tool_count == Some(TOOL_NAMES.len() + 1);
    let after = rig.wait_for("the count", |snapshot| snapshot.servers.into_iter().find(has_grown)).await;
    assert_ne!(after.catalog_revision, before.catalog_revision);
    assert_eq!(result_json(&rig.call(SERVER, "newcomer", "{}").await), json!({}));

    rig.call(SERVER, "remove_tool", json!({"name": "newcomer"})).await;
    until("the tool to go", async || rig.tool_names(SERVER).await == TOOL_NAMES).await;
    assert_eq!(rig.gate.run_tool(request("newcomer", "{}")).await.unwrap_err().code, ErrorCode::Invalid);
}

test_on!(all: a_storm_of_changes_causes_few_lists_and_the_last_change_is_kept);
async fn a_storm_of_changes_causes_few_lists_and_the_last_change_is_kept(wire: Wire) {
    let rig = Rig::new(wire).await;
    rig.journal().wait_listening(1).await;

    rig.call(SERVER, "set_tool", json!({"before": 200, "tool": read_only_tool("last")})).await;

    rig.wait_tool(SERVER, "last").await;
    assert!(lists(&rig) <= 10, "{} lists", lists(&rig));
}

test_on!(stdio: a_server_that_announces_a_change_after_every_list_is_listed_ever_less_often);
async fn a_server_that_announces_a_change_after_every_list_is_listed_ever_less_often(wire: Wire) {
    let rig = Rig::scripted(wire, Script { notifies_after_list: true, ..Script::default() }).await;
    rig.journal().wait_listening(1).await;
    let started = std::time::Instant::now();
    rig.call(SERVER, "notify", json!({"method": "notifications/tools/list_changed", "params": {}})).await;

    until("several lists", async || lists(&rig) >= 5).await;

    // A lower bound, so load cannot break it. A loop without back-off takes a few milliseconds.
    assert!(started.elapsed().as_millis() >= 300, "{:?}", started.elapsed());
    rig.call(SERVER, "set_tool", json!({"quiet": true, "tool": read_only_tool("late")})).await;
    rig.wait_tool(SERVER, "late").await;
}

#[tokio::test]
async fn a_stopped_server_is_listed_and_searched_from_the_store() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rig.set_tool(read_only_tool("newcomer")).await;
    let live = rig.tools(SERVER).await;
    rig.setup.stop_server(SERVER.into()).await.unwrap();
    rig.shutdown().await;

    let later = App::start(&rig.sandbox).await;

    assert_eq!(later.tools(SERVER).await, live);
    let view = later.server(SERVER);
    assert_eq!((view.state, view.tool_count), (ServerState::Off, Some(live.tools.len())));
    let hits = later.search.search_tools("destroy".into(), 5).await.unwrap();
    assert_eq!((hits[0].server.as_str(), hits[0].tool.name.as_str()), (SERVER, "destroy"));
    assert_eq!(later.servers.get_tool(SERVER.into(), "write".into()).await.unwrap().summary.risk, Risk::Writes);
    assert_eq!(rig.journal().starts().len(), 1);
}

#[tokio::test]
async fn a_stored_list_is_not_shown_for_other_launch_settings() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    rig.shutdown().await;
    rig.sandbox.write_config(json!({"mcpServers": {SERVER: {"command": "something-else"}}}).to_string());

    let later = App::open(&rig.sandbox).await;

    assert_eq!(later.server(SERVER).tool_count, None);
    assert_eq!(later.tools(SERVER).await.tools, []);
}

#[tokio::test]
async fn a_call_is_judged_by_the_live_definition_and_not_the_stored_one() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    // Only this run of the fixture makes the claim, and the store keeps it.
    rig.set_tool(read_only_tool("destroy")).await;
    rig.shutdown().await;
    let later = App::open(&rig.sandbox).await;
    assert_eq!(later.servers.get_tool(SERVER.into(), "destroy".into()).await.unwrap().summary.risk, Risk::ReadOnly);

    later.begin(SERVER, "destroy", "{}").await;

    assert!(matches!(later.question().await.ask, QuestionKind::Approval(Approval { risk: Risk::Destructive, .. })));
    assert!(rig.journal().calls("destroy").is_empty());
}
