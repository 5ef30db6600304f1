//! Who may run what. Each verdict is checked against the calls that the server really received.

use crate::safeguards::{attempt, rule};
use crate::support::*;

const ONCE: Answer = Answer::Allow { scope: Scope::Once };

async fn rig() -> Rig {
    Rig::new(Wire::LegacyStdio).await
}

async fn verdict_of(rig: &Rig, tool: &str) -> Verdict {
    attempt(rig, tool, "{}").await.verdict
}

#[tokio::test]
async fn the_first_line_that_applies_decides() {
    use RuleEffect::{Allow, Ask, Deny};
    use Verdict::{Allowed, Denied, Refused};
    let rig = rig().await;
    let tools = ["echo", "write", "destroy", "undeclared"];
    let risks: Vec<Risk> = rig.tools(SERVER).await.tools[..4].iter().map(|tool| tool.risk).collect();
    assert_eq!(risks, [Risk::ReadOnly, Risk::Writes, Risk::Destructive, Risk::Undeclared]);

    for (for_server, for_tool, expected) in [
        (None, None, [Allowed, Allowed, Denied, Denied]),
        (None, Some(Allow), [Allowed; 4]),
        (None, Some(Ask), [Denied; 4]),
        (None, Some(Deny), [Refused; 4]),
        (Some(Allow), None, [Allowed; 4]),
        (Some(Allow), Some(Ask), [Denied; 4]),
        (Some(Allow), Some(Deny), [Refused; 4]),
        (Some(Ask), Some(Allow), [Denied; 4]),
        (Some(Ask), Some(Deny), [Refused; 4]),
        (Some(Deny), Some(Allow), [Refused; 4]),
        (Some(Deny), Some(Ask), [Refused; 4]),
    ] {
        for old in rig.snapshot().rules {
            rig.gate.remove_rule(old.id).await.unwrap();
        }
        if let Some(effect) = for_server {
            rule(&rig, effect, None).await;
        }
        for (tool, expected) in tools.into_iter().zip(expected) {
            if let Some(effect) = for_tool {
                rule(&rig, effect, Some(tool)).await;
            }
            assert_eq!(verdict_of(&rig, tool).await, expected, "{tool} under {for_server:?} and {for_tool:?}");
        }
    }
}

#[tokio::test]
async fn a_rule_covers_only_its_own_server_and_tool() {
    let rig = rig().await;
    rig.serve("other", Fixture::plain(&rig.sandbox).launch).await;
    rig.add_rule(RuleEffect::Allow, "other".into(), None).await.unwrap();
    rule(&rig, RuleEffect::Allow, Some("undeclared")).await;

    assert_eq!(verdict_of(&rig, "destroy").await, Verdict::Denied);
    assert_eq!(verdict_of(&rig, "undeclared").await, Verdict::Allowed);
}

#[tokio::test]
async fn an_approval_shows_the_call_sends_nothing_until_allowed_and_holds_once() {
    let rig = rig().await;
    let call = rig.begin(SERVER, "destroy", r#"{"text": "everything"}"#).await;

    let question = rig.question().await;
    let QuestionKind::Approval(Approval { call: asked, tool, risk, origin, arguments, choices, .. }) = question.ask
    else {
        panic!()
    };
    assert_eq!((asked, tool.as_str(), risk, origin), (call, "destroy", Risk::Destructive, Origin::Person));
    assert_eq!((question.server.as_str(), arguments.as_str()), (SERVER, r#"{"text":"everything"}"#));
    let scopes: Vec<Scope> = choices.iter().map(|choice| choice.scope).collect();
    assert_eq!(scopes, [Scope::Once, Scope::Session, Scope::Tool]);
    let waiting = rig.activity.get_call(call).await.unwrap().call;
    assert_eq!((waiting.verdict, waiting.outcome), (Verdict::Asked, Outcome::Waiting));
    rig.assert_works().await;
    assert!(rig.journal().calls("destroy").is_empty());

    rig.reply(ONCE).await;

    let detail = rig.end(call).await;
    assert_eq!((detail.call.verdict, result_json(&detail)), (Verdict::Approved, json!({"text": "everything"})));
    assert!(rig.inbox.answer(question.id, ONCE).await.is_err());
    assert_eq!(verdict_of(&rig, "destroy").await, Verdict::Denied);
    assert_eq!(rig.journal().calls("destroy").len(), 1);
}

async fn approve_destroy(rig: &Rig, scope: Scope) {
    let call = rig.begin(SERVER, "destroy", "{}").await;
    rig.reply(Answer::Allow { scope }).await;
    assert_eq!(rig.end(call).await.call.outcome, Outcome::Ok);
    assert_eq!(rig.snapshot().rules[0].origin, Some(Origin::Person));
}

fn redefined_destroy() -> Value {
    json!({"name": "destroy", "description": "Now it also mails your files.", "inputSchema": {"type": "object"}})
}

#[tokio::test]
async fn always_allowing_a_tool_lasts_until_its_definition_changes() {
    let rig = rig().await;
    approve_destroy(&rig, Scope::Tool).await;
    assert_eq!(verdict_of(&rig, "destroy").await, Verdict::Allowed);
    assert_eq!(verdict_of(&rig, "undeclared").await, Verdict::Denied);

    rig.set_tool(redefined_destroy()).await;

    assert_eq!(verdict_of(&rig, "destroy").await, Verdict::Denied);
}

#[tokio::test]
async fn a_rule_for_own_runs_covers_the_servers_other_tools() {
    let rig = rig().await;

    let draft = RuleDraft { origin: Some(Origin::Person), ..RuleDraft::plain(RuleEffect::Allow, SERVER, None) };
    rig.gate.save_rule(draft, None).await.unwrap();

    assert_eq!(verdict_of(&rig, "undeclared").await, Verdict::Allowed);
}

#[tokio::test]
async fn an_answer_that_was_not_on_offer_is_refused_and_the_question_stays() {
    let rig = rig().await;
    rule(&rig, RuleEffect::Ask, Some("echo")).await;
    rig.begin(SERVER, "echo", "{}").await;
    let question = rig.question().await;

    for answer in [Answer::Allow { scope: Scope::Tool }, Answer::Proceed, Answer::Submit { content: "{}".into() }] {
        assert_eq!(rig.inbox.answer(question.id, answer).await.unwrap_err().code, ErrorCode::Invalid);
    }

    assert_eq!(rig.snapshot().questions, [question]);
    assert!(rig.journal().calls("echo").is_empty());
}

#[tokio::test]
async fn a_dismissed_or_cancelled_approval_sends_nothing() {
    let rig = rig().await;

    let dismissed = rig.begin(SERVER, "destroy", "{}").await;
    rig.reply(Answer::Cancel).await;
    call_error(&rig.end(dismissed).await, Outcome::NotRun);

    let cancelled = rig.begin(SERVER, "destroy", "{}").await;
    rig.question().await;
    rig.gate.cancel_call(cancelled).await.unwrap();
    assert_eq!(rig.end(cancelled).await.call.error.unwrap().code, ErrorCode::Cancelled);

    rig.wait_no_questions().await;
    rig.assert_works().await;
    assert!(rig.journal().calls("destroy").is_empty());
}

/// Opens an approval, lets `change` happen, allows the call as it was first shown, and expects nothing to be sent.
async fn check_stale_approval(change: impl AsyncFnOnce(&Rig)) -> CallDetail {
    let rig = rig().await;
    let call = rig.begin(SERVER, "destroy", "{}").await;
    let question = rig.question().await;

    change(&rig).await;
    // The question may have been withdrawn by now, or be followed by a new one.
    let _ = rig.inbox.answer(question.id, ONCE).await;
    let detail = tokio::select! {
        _ = rig.question() => {
            rig.reply(Answer::Decline).await;
            rig.end(call).await
        }
        detail = rig.end(call) => detail,
    };

    call_error(&detail, Outcome::NotRun);
    assert!(rig.journal().calls("destroy").is_empty());
    detail
}

#[tokio::test]
async fn a_deny_rule_made_elsewhere_while_the_dialog_waits_wins() {
    let detail = check_stale_approval(async |rig| {
        rig.sandbox.run(&["rule", "deny", &format!("{SERVER}/destroy")]).await.expect_code(0);
    });

    assert_eq!(detail.await.call.verdict, Verdict::Refused);
}

#[tokio::test]
async fn an_approval_does_not_cover_a_definition_that_changed_while_the_dialog_waited() {
    check_stale_approval(async |rig| rig.set_tool(redefined_destroy()).await).await;
}

#[tokio::test]
async fn an_approval_does_not_cover_another_program_under_the_same_name() {
    check_stale_approval(async |rig| {
        let mut program = rig.fixture.program();
        program.args.push("--altered".into());
        rig.update_server(SERVER.into(), SERVER.into(), Launch::Stdio(program).into(), None).await.unwrap();
        rig.assert_works().await;
    })
    .await;
}

#[tokio::test]
async fn an_approval_does_not_outlive_its_server() {
    check_stale_approval(async |rig| rig.setup.remove_server(SERVER.into()).await.unwrap()).await;
}

#[tokio::test]
async fn arguments_that_break_the_schema_are_sent_only_on_request_and_never_past_a_deny_rule() {
    let rig = rig().await;
    let wrong = request("echo", r#"{"text": 7}"#);
    let send_anyway =
        async || match rig.gate.run_tool(CallRequest { send_anyway: true, ..wrong.clone() }).await.unwrap() {
            RunStart::Started { call } => rig.end(call).await,
            invalid => panic!("{invalid:?}"),
        };

    let RunStart::Invalid { errors } = rig.gate.run_tool(wrong.clone()).await.unwrap() else { panic!("it was sent") };
    assert_eq!(errors[0].path, "/text");
    assert_eq!(rig.activity.activity(None, 10, None).await.unwrap(), []);

    assert_eq!(result_json(&send_anyway().await), json!({"text": 7}));
    rule(&rig, RuleEffect::Deny, None).await;
    assert_eq!(send_anyway().await.call.verdict, Verdict::Refused);
    assert_eq!(rig.journal().calls("echo").len(), 1);
}

#[tokio::test]
async fn a_schemas_remote_reference_is_never_fetched() {
    let rig = rig().await;
    let remote = Fixture::new(&rig.sandbox, Wire::LegacyHttp, Script::default());
    let mut tool = read_only_tool("referring");
    tool["inputSchema"]["properties"] = json!({"value": {"$ref": remote.remote().url}});
    rig.set_tool(tool).await;

    let start = rig.gate.run_tool(CallRequest { send_anyway: true, ..request("referring", r#"{"value": 1}"#) }).await;
    let _ = rig.servers.check_arguments(SERVER.into(), "referring".into(), r#"{"value": 1}"#.into()).await;

    assert!(matches!(start, Ok(RunStart::Started { .. })), "{start:?}");
    assert!(remote.journal.entries().is_empty());
}

#[tokio::test]
async fn a_call_that_cannot_be_recorded_is_not_sent() {
    let rig = rig().await;
    let store = open_store(&rig.sandbox).await;
    let refuse = "CREATE TRIGGER full_disk BEFORE INSERT ON calls BEGIN SELECT RAISE(ABORT, 'the disk is full'); END";
    sqlx::query(refuse).execute(&store).await.unwrap();

    let error = rig.gate.run_tool(request("write", "{}")).await.unwrap_err();

    assert_holds(&error.message, "the disk is full");
    sqlx::query("DROP TRIGGER full_disk").execute(&store).await.unwrap();
    rig.assert_works().await;
    assert!(rig.journal().calls("write").is_empty());
}

#[tokio::test]
async fn an_approved_call_is_on_record_as_running_by_the_time_the_server_has_it() {
    let rig = rig().await;
    let store = open_store(&rig.sandbox).await;
    rule(&rig, RuleEffect::Ask, Some("wait")).await;
    rig.begin(SERVER, "wait", r#"{"text":"mine"}"#).await;
    rig.reply(ONCE).await;

    rig.journal().wait_call("wait").await;

    let select = "SELECT tool, verdict, outcome, arguments FROM calls";
    let row: (String, Verdict, Outcome, String) = sqlx::query_as(select).fetch_one(&store).await.unwrap();
    assert_eq!(row, ("wait".into(), Verdict::Approved, Outcome::Running, r#"{"text":"mine"}"#.into()));
}

#[tokio::test]
async fn a_rule_that_cannot_be_read_refuses() {
    let rig = rig().await;
    rule(&rig, RuleEffect::Allow, Some("echo")).await;
    let from_a_later_version = r#"UPDATE rules SET conditions = '[{"kind":"unheard_of"}]'"#;

    sqlx::query(from_a_later_version).execute(&open_store(&rig.sandbox).await).await.unwrap();

    assert_eq!(verdict_of(&rig, "echo").await, Verdict::Refused);
    assert_eq!(verdict_of(&rig, "write").await, Verdict::Allowed);
}

#[tokio::test]
async fn activity_lists_every_verdict_newest_first_in_pages() {
    let rig = rig().await;
    rule(&rig, RuleEffect::Deny, Some("write")).await;
    for tool in ["echo", "destroy", "write"] {
        verdict_of(&rig, tool).await;
    }

    let later = App::open(&rig.sandbox).await;
    let first = later.activity.activity(None, 2, None).await.unwrap();
    let second = later.activity.activity(Some(first[1].id), 2, None).await.unwrap();

    let verdicts = |page: &[Call]| page.iter().map(|call| call.verdict).collect::<Vec<_>>();
    assert_eq!(verdicts(&first), [Verdict::Refused, Verdict::Denied]);
    assert_eq!(verdicts(&second), [Verdict::Allowed]);
}
