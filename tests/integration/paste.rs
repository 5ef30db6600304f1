//! Reading servers from what READMEs print.

use crate::support::*;

#[tokio::test]
async fn every_usual_shape_gives_the_same_server_and_saves_nothing() {
    let app = App::new().await;
    let entry = r#"{"command": "npx", "args": ["-y", "notes", "My Files"], "env": {"KEY": "a b"}}"#;
    let mut program = Program { command: "npx".into(), ..Program::default() };
    program.args = ["-y", "notes", "My Files"].map(String::from).into();
    program.env.insert("KEY".into(), "a b".into());

    for text in [
        format!(r#"{{"mcpServers": {{"notes": {entry}}}}}"#),
        format!(r#"{{"servers": {{"notes": {entry}}}}}"#),
        format!(r#""mcpServers": {{"notes": {entry}}}"#),
        format!(r#"{{"notes": {entry}}}"#),
        format!(r#"  "notes": {entry},"#),
        entry.to_owned(),
        format!(
            "Add this:\r\n```json\r\n{{\r\n// a comment\r\n\"mcpServers\": {{\"notes\": {entry},}}}}\r\n```\r\nDone."
        ),
        r#"KEY="a b" npx -y notes "My Files""#.to_owned(),
        "$ KEY='a b' npx -y \\\n  notes 'My Files'\n".to_owned(),
    ] {
        let pasted = app.read_pasted(text.clone()).await.unwrap_or_else(|error| panic!("{text}: {error}"));

        let drafts: Vec<_> = pasted.servers.iter().map(|draft| (draft.name.as_str(), &draft.entry.launch)).collect();
        assert_eq!(drafts, [("notes", &Launch::Stdio(program.clone()))], "{text}");
    }
    assert!(app.server_names().is_empty());
}

#[tokio::test]
async fn a_url_is_a_remote_server_and_is_not_contacted() {
    let rig = Rig::unsaved(Wire::LegacyHttp, Script::default()).await;

    let pasted = rig.read_pasted(format!(" {}\n", rig.fixture.remote().url)).await.unwrap();

    assert_eq!(pasted.servers[0].entry.launch, rig.fixture.launch);
    assert!(rig.journal().entries().is_empty());
}

#[tokio::test]
async fn a_draft_has_a_free_name_and_names_what_the_server_will_receive() {
    let app = App::open(&Sandbox::new()).await;
    let text =
        r#"{"notes": {"command": "notes", "args": ["${FOLDER}"], "env": {"A": "${secret:key}", "B": "${B:-b}"}}}"#;
    app.add("notes", app.read_pasted(text.into()).await.unwrap().servers.remove(0).entry).await;

    let draft = app.read_pasted(text.into()).await.unwrap().servers.remove(0);

    assert_eq!((draft.review.variables, draft.review.secrets), (vec!["FOLDER".into(), "B".into()], vec!["key".into()]));
    app.add(&draft.name, draft.entry).await;
    assert_eq!(app.server_names().len(), 2);
}

#[tokio::test]
async fn a_bad_entry_is_skipped_with_its_reason() {
    let text = r#"{"mcpServers": {"empty": {}, "good": {"command": "good"}}}"#;

    let pasted = App::new().await.read_pasted(text.into()).await.unwrap();

    assert_eq!((pasted.servers.len(), pasted.servers[0].name.as_str()), (1, "good"));
    assert_eq!(pasted.skipped[0].name, "empty");
    assert_holds(&pasted.skipped[0].reason, "command");
}

#[tokio::test]
async fn text_with_no_server_in_it_is_refused_with_a_next_step() {
    let app = App::new().await;

    for text in ["", "{}", "[1, 2]", r#"{"mcpServers": {"#, "npx 'unclosed", "cd notes && npm start"] {
        let error = app.read_pasted(text.into()).await.expect_err(text);
        assert!(error.code == ErrorCode::Invalid && error.hint.is_some(), "{text}: {error:?}");
    }
}
