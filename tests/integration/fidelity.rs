//! What a server or a person wrote comes through whole: unknown fields, odd blocks and every digit.

use crate::support::*;

const NUMBERS: &str = r#"{"id":9007199254740993,"huge":123456789012345678901234567890,"price":1.10}"#;

test_on!(all: a_definition_keeps_unknown_fields_and_big_integers_live_and_stored);
async fn a_definition_keeps_unknown_fields_and_big_integers_live_and_stored(wire: Wire) {
    let schema = r#"{"type":"object","properties":{"id":{"type":"integer","maximum":123456789012345678901234567890}}}"#;
    let definition = format!(
        r#"{{"name":"rich","inputSchema":{schema},"execution":{{"taskSupport":"optional"}},"x-vendor":{NUMBERS}}}"#
    );
    let rig = Rig::scripted(wire, Script { extra_tools: vec![definition.clone()], ..Script::default() }).await;

    for app in [&rig.app, &App::open(&rig.sandbox).await] {
        let tool = app.servers.get_tool(SERVER.into(), "rich".into()).await.unwrap();
        assert_eq!((tool.definition.as_str(), tool.input_schema.as_str()), (definition.as_str(), schema));
        assert_eq!(app.servers.tool_definitions(SERVER).await.unwrap()[0].get(), definition);
    }
}

test_on!(all: arguments_keep_every_digit_in_the_dialog_on_the_wire_and_in_history);
async fn arguments_keep_every_digit_in_the_dialog_on_the_wire_and_in_history(wire: Wire) {
    let rig = Rig::new(wire).await;
    let call = rig.begin(SERVER, "destroy", NUMBERS).await;

    let question = rig.reply(Answer::Allow { scope: Scope::Once }).await;
    rig.end(call).await;

    let QuestionKind::Approval(Approval { arguments, .. }) = question.ask else { panic!("{question:?}") };
    assert_eq!(arguments, NUMBERS);
    assert_holds(&rig.journal().calls("destroy")[0].text, NUMBERS);
    assert_eq!(App::open(&rig.sandbox).await.activity.get_call(call).await.unwrap().arguments, NUMBERS);
}

test_on!(all: a_result_keeps_unknown_blocks_odd_annotations_and_every_digit);
async fn a_result_keeps_unknown_blocks_odd_annotations_and_every_digit(wire: Wire) {
    let rig = Rig::new(wire).await;
    let annotated = r#"{"type":"text","text":"good","annotations":{"audience":["robot"],"priority":0.6}}"#;
    let result = format!(
        r#"{{"content":[{annotated},{{"type":"hologram","depth":3}}],"structuredContent":{NUMBERS},"x-cost":2}}"#
    );

    let detail = rig.raw_result(&result).await;

    assert_eq!(result_text(&detail), "good");
    assert_eq!(detail.result.as_ref(), Some(&result));
    let reply = App::open(&rig.sandbox).await.dispatch("get_call", &json!({"id": detail.call.id}).to_string()).await;
    assert_eq!(serde_json::from_str::<Value>(&reply.unwrap()).unwrap()["result"], result);
}

#[tokio::test]
async fn unset_null_and_empty_stay_apart() {
    let rig = Rig::new(Wire::LegacyStdio).await;
    let arguments = json!({"text": "", "null": null, "list": [], "no": false, "zero": 0});

    assert_eq!(result_json(&rig.call(SERVER, "echo", &arguments).await), arguments);
    assert_eq!(result_json(&rig.call(SERVER, "echo", "{}").await), json!({}));
}
