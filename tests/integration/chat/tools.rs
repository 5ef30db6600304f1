//! Which tools a model is offered, and under what names and schemas.

use super::*;

fn tool(name: &str, schema: Value) -> Value {
    json!({"name": name, "description": format!("<{name}>"), "inputSchema": schema})
}

fn alias(seen: &Seen, tool: &str) -> String {
    seen.tools.iter().find(|(_, description, _)| description.ends_with(&format!("<{tool}>"))).unwrap().0.clone()
}

fn with_property(schema: Value) -> Value {
    json!({"type": "object", "properties": {"a": schema}})
}

test_in!(each_adapter: awkward_names_stay_distinct_and_reach_their_tools);
async fn awkward_names_stay_distinct_and_reach_their_tools(format: Format) {
    let long = |end: &str| format!("{}{end}", "long_".repeat(20));
    let names = [
        "a.b".into(),
        "a_b".into(),
        "a b".into(),
        "查询".into(),
        "搜索".into(),
        "read_result".into(),
        long("1"),
        long("2"),
    ];
    let talk = Talk::with_tools(format, names.iter().map(|name| tool(name, json!({})))).await;
    let wanted = names.clone();
    let call_each = then(move |seen| say(wanted.map(|name| call(&alias(seen, &name), json!({"for": name})))));
    talk.chat("Call them.", [call_each, done()]).await;
    for name in &names {
        assert_eq!(talk.journal().calls(name)[0].json()["params"]["arguments"], json!({"for": name}));
    }
}

test_in!(each_adapter: no_schema_makes_a_provider_refuse_the_request);
async fn no_schema_makes_a_provider_refuse_the_request(format: Format) {
    let node =
        json!({"type": "object", "properties": {"children": {"type": "array", "items": {"$ref": "#/$defs/node"}}}});
    let schemas = [
        json!({"type": "object"}),
        json!({"type": "string", "enum": ["a"], "not": {}}),
        json!(true),
        json!({"anyOf": [{"required": ["a"]}, {"oneOf": [{"properties": {"b": true}}, {"type": "null"}]}]}),
        json!({"allOf": [{"$ref": "#/$defs/node"}, {"required": ["x", "x", 3]}], "$defs": {"node": node}}),
        json!({"$schema": "draft-07", "properties": {"x": {"$ref": "#"}, "y": {"$ref": "#/properties/y"}, "z": {"$ref": "z.json"}}}),
        json!({"properties": {"$schema": {}, "filter[a b]": false, "名": {}, "": {}}, "required": ["名", "absent one"]}),
        with_property(json!({"type": ["array", "null", "null"]})),
        with_property(json!({"type": "array", "items": [{"type": "string"}, {"type": "object"}]})),
        with_property(json!({"type": "array", "prefixItems": [true], "items": false, "minItems": -1})),
        with_property(
            json!({"type": "int", "required": true, "exclusiveMinimum": true, "description": 5, "anyOf": []}),
        ),
        (0..40).fold(json!({}), |inner, _| with_property(inner)),
    ];
    let talk =
        Talk::with_tools(format, schemas.iter().enumerate().map(|(n, schema)| tool(&format!("t{n}"), schema.clone())))
            .await;
    talk.chat("Hello.", [done()]).await;
    assert_eq!(talk.model.last().tools.len(), schemas.len() + TOOL_NAMES.len());
}

#[tokio::test]
async fn a_bad_call_returns_as_an_error_that_says_what_to_mend() {
    let schema =
        json!({"properties": {"$id": {"type": "integer"}}, "oneOf": [{"required": ["$id"]}, {"required": ["url"]}]});
    let talk = Talk::with_tools(Format::Openai, [tool("page", schema)]).await;
    let bad = [
        call("fix__page", json!({"$id": 1, "url": "both"})),
        call("fix__echo", json!({"text": 5})),
        call("fix__echo", r#"{"text": "a"#),
        call("fix__echo", r#"{"text": "a", "text": "b"}"#),
        call("fix.nothing here", "{}"),
    ];
    let good = then(|seen| {
        let stand_in = seen.tools[0].2["properties"].as_object().unwrap().keys().next().unwrap();
        say([call("fix__page", json!({stand_in: 1}))])
    });
    talk.chat("Try.", [say(bad), good, done()]).await;
    let results = talk.model.last().results;
    for (result, part) in results.iter().zip(["do not fit", "/text: ", "valid JSON", "key twice", "no tool named"]) {
        assert!(result.is_error);
        assert_holds(&result.text, part);
    }
    assert_eq!((results[5].text.as_str(), talk.calls_received()), (r#"{"$id":1}"#, 1));
}

#[tokio::test]
async fn a_tool_that_is_still_refused_is_set_aside_with_a_notice() {
    let talk = Talk::allowing(Format::Anthropic).await;
    let refusals = [
        refuse(400, "tools.1.custom.input_schema: JSON schema is invalid"),
        refuse(400, "Invalid schema for function 'fix__big': no."),
        refuse(400, "* GenerateContentRequest.tools[0].function_declarations[1].name: no"),
    ];
    let chat = talk.chat("Hello.", refusals.into_iter().chain([done()])).await;
    let seen = talk.go_on(chat, [done()]).await;
    let missing = TOOL_NAMES.iter().filter(|name| !seen.tool_names().contains(&format!("fix__{name}").as_str()));
    assert_eq!(missing.copied().collect::<Vec<_>>(), ["write", "destroy", "big"]);
    assert_holds(&talk.chats.get_chat(chat).await.unwrap().notices[0], "write of fix is set aside");

    let seen = talk.go_on(chat, [refuse(500, "JSON schema conversion failed"), done()]).await;
    assert_eq!(seen.tool_names(), ["search_tools", "call_tool", "read_result"]);
}

test_in!(each_adapter: with_many_tools_the_model_searches_and_the_gate_sees_the_real_one);
async fn with_many_tools_the_model_searches_and_the_gate_sees_the_real_one(format: Format) {
    let forecast = json!({"name": "get.forecast", "description": "Weather for a city.", "inputSchema": with_property(json!({"type": "string"}))});
    let script = Script { filler_tools: 200, extra_tools: vec![forecast.to_string()], ..Script::default() };
    let talk = Talk::with_script(format, script).await;
    let use_found = then(|seen| {
        let found: Value = serde_json::from_str(seen.last_result().text.lines().next().unwrap()).unwrap();
        say([call("call_tool", json!({"name": found["name"], "arguments": {"a": "Oslo"}}))])
    });
    let search = say([call("search_tools", json!({"query": "what is the weather"}))]);
    let chat = talk.open_chat("Rain?", [search, use_found, done()]).await;
    let QuestionKind::Approval(Approval { tool, arguments, .. }) =
        talk.reply(Answer::Allow { scope: Scope::Once }).await.ask
    else {
        panic!()
    };
    talk.answered(chat).await;
    assert_eq!((tool.as_str(), arguments.as_str()), ("get.forecast", r#"{"a":"Oslo"}"#));
    assert_eq!(talk.cards(chat).await[1].tool, "get.forecast");
    assert!(talk.model.seen().iter().all(|seen| seen.tool_names() == ["search_tools", "call_tool", "read_result"]));
}

#[tokio::test]
async fn the_search_begins_past_40_tools() {
    let talk =
        Talk::with_script(Format::Openai, Script { filler_tools: 41 - TOOL_NAMES.len(), ..Script::default() }).await;
    let all = talk.chats.chat_tools(Switches::default(), None).await.unwrap();
    let tools_off = vec![ToolName { server: SERVER.into(), tool: "echo".into() }];
    let fewer = talk.chats.chat_tools(Switches { tools_off, ..Switches::default() }, None).await.unwrap();
    assert_eq!((all.count, all.searching, fewer.count, fewer.searching), (41, true, 40, false));
    assert_eq!(all.servers[0].tokens - fewer.servers[0].tokens, all.servers[0].tools[0].tokens);
    assert!(all.tokens < fewer.tokens && fewer.tokens == fewer.servers[0].tokens);
}

#[tokio::test]
async fn tools_that_are_off_or_denied_can_be_neither_found_nor_called() {
    let talk = Talk::allowing(Format::Openai).await;
    talk.serve("other", Fixture::new(&talk.sandbox, Wire::LegacyHttp, Script::default()).launch).await;
    talk.add_rule(RuleEffect::Deny, SERVER.into(), Some("destroy".into())).await.unwrap();
    let tools_off = vec![ToolName { server: SERVER.into(), tool: "write".into() }];
    let hidden = ["fix__write", "fix__destroy", "other__echo"];
    let mut tries = hidden.map(|name| call("call_tool", json!({"name": name, "arguments": {}}))).to_vec();
    tries.push(call("search_tools", json!({"query": "write destroy echo"})));
    talk.model.script([say(tries), done()]);
    let switches = Switches { servers_off: vec!["other".into()], tools_off };
    talk.answered(talk.chats.start_chat(Some(MODEL.into()), switches, draft("Try.")).await.unwrap().id).await;

    let seen = talk.model.last();
    assert_holds(&seen.last_result().text, "fix__echo");
    assert!(hidden.iter().all(|name| !seen.tool_names().contains(name) && !seen.last_result().text.contains(name)));
    assert!(seen.results[..3].iter().all(|result| result.text.contains("no tool named")));
    assert_eq!(talk.calls_received(), 0);
}

#[tokio::test]
async fn a_server_that_cannot_start_is_named_and_the_others_serve() {
    let talk = Talk::allowing(Format::Openai).await;
    talk.add("broken", Launch::Stdio(Program { command: "no-such-program".into(), ..Program::default() })).await;
    talk.failure("broken").await;
    let chat = talk.chat("Echo.", [say([call("fix__echo", "{}")]), done()]).await;
    assert_holds(&talk.chats.get_chat(chat).await.unwrap().notices[0], "the tools of broken");
    assert_eq!(talk.calls_received(), 1);
}

#[tokio::test]
async fn a_chat_is_one_session_and_has_only_the_servers_of_its_project() {
    let talk = Talk::allowing(Format::Anthropic).await;
    let shop = talk.projects.add_project(talk.sandbox.folder("shop"), Some(Vec::new())).await.unwrap();
    talk.model.script([done()]);
    let first = Draft { project: Some(shop.id), ..draft("Hello.") };
    let chat = talk.chats.start_chat(Some(MODEL.into()), Switches::default(), first).await.unwrap().id;
    talk.answered(chat).await;
    assert!(!talk.model.last().tool_names().contains(&"fix__echo"));
    assert_eq!(talk.chats.chat_tools(Switches::default(), Some(shop.id)).await.unwrap().count, 0);

    talk.projects.limit_project(shop.id, None).await.unwrap();
    talk.go_on(chat, [say([call("fix__echo", "{}")]), done()]).await;
    talk.model.script([say([call("fix__echo", "{}")]), done()]);
    let blog = talk.projects.add_project(talk.sandbox.folder("blog"), None).await.unwrap();
    talk.sandbox.run(&["chat", "--continue", "--project", "blog", "Again."]).await.expect_code(0);

    let sessions = talk.sessions.list_sessions(SessionFilter::default(), 10).await.unwrap();
    let [session] = &sessions[..] else { panic!("{sessions:#?}") };
    assert_eq!((session.chat, session.calls, session.project_id, session.now), (Some(chat), 2, Some(blog.id), false));
    talk.projects.remove_project(blog.id).await.unwrap();
    assert_eq!(talk.sessions.chat_project(chat).await.unwrap(), None);
}
