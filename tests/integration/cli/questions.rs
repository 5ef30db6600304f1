//! Approvals, forms and links with no terminal: only flags answer them.

use super::*;

fn form() -> Value {
    let properties = json!({"mail": {"type": "string", "format": "email"}, "seats": {"type": "integer", "default": 2}});
    json!({"message": "Who?", "requestedSchema": {"type": "object", "properties": properties, "required": ["mail"]}})
}

#[tokio::test]
async fn an_approval_is_refused_without_yes_whatever_is_piped_in() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    let ran = piping(&sandbox, "y\n", &["call", "fix", "destroy"]).await.expect_code(3);
    assert_mentions(&ran.stderr, &["--yes"]);
    assert_eq!(last_call(&sandbox).await, "refused not_run");
    assert!(fixture.journal.calls("destroy").is_empty());

    sandbox.run(&["call", "fix", "destroy", "--yes"]).await.expect_code(0);
    sandbox.run(&["call", "fix", "destroy"]).await.expect_code(3);
    assert_eq!(fixture.journal.calls("destroy").len(), 1);
}

#[tokio::test]
async fn each_answer_fills_one_form_in_both_eras_and_the_rest_are_cancelled() {
    for wire in [Wire::LegacyStdio, Wire::ModernStdio] {
        let sandbox = Sandbox::new();
        sandbox.add("fix", &Fixture::new(&sandbox, wire, Script::default()).program()).await;
        let (one, two) = (questions(&[form()]), questions(&[form(), form()]));
        let answer = r#"{"mail": "a@example.com"}"#;
        let accepted = json!({"action": "accept", "content": {"mail": "a@example.com", "seats": 2}});

        let ran =
            sandbox.run(&["call", "fix", "elicit", &two, "--answer", answer, "--yes", "--json"]).await.expect_code(0);
        let answers = said(&ran).as_array().unwrap().clone();
        assert!(answers.contains(&accepted) && answers.contains(&json!({"action": "cancel"})), "{answers:?}");
        assert_mentions(&ran.stderr, &["Who?", "mail (email address, required)", "--answer"]);

        let ran = sandbox.run(&["call", "fix", "elicit", &one, "--answer", "decline", "--json"]).await.expect_code(0);
        assert_eq!(said(&ran), json!([{"action": "decline"}]));
    }
}

#[tokio::test]
async fn an_invalid_answer_cancels_the_form_and_exits_2() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let call =
        ["call", "fix", "elicit", &questions(&[form()]), "--answer", r#"{"mail": "ops", "seats": "x"}"#, "--json"];
    let ran = sandbox.run(&call).await.expect_code(2);
    assert_mentions(&ran.stderr, &["mail: ", "seats: "]);
    assert_eq!(said(&ran), json!([{"action": "cancel"}]));
}

#[tokio::test]
async fn no_flag_opens_a_link() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    let asked = questions(&[link("https://site.example/in")]);
    let ran = sandbox.run(&["call", "fix", "elicit", &asked, "--yes", "--answer", "{}", "--json"]).await.expect_code(0);
    assert_eq!(said(&ran), json!([{"action": "cancel"}]));
    assert_mentions(&ran.stderr, &["https://site.example/in", "terminal"]);
}
