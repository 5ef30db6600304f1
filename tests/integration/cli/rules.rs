//! `wicket rule`, and what rules do to `wicket call`.

use super::*;

#[tokio::test]
async fn rules_decide_calls_until_they_are_removed() {
    let (sandbox, fixture) = with_fixture(Script::default()).await;
    sandbox.run(&["rule", "allow", "fix/destroy"]).await.expect_code(0);
    sandbox.run(&["call", "fix", "destroy"]).await.expect_code(0);
    sandbox.run(&["call", "fix", "undeclared"]).await.expect_code(3);

    sandbox.run(&["rule", "ask", "fix/echo"]).await.expect_code(0);
    sandbox.run(&["call", "fix", "echo"]).await.expect_code(3);
    sandbox.run(&["call", "fix", "echo", "--yes"]).await.expect_code(0);

    let deny = sandbox.run(&["rule", "deny", "fix", "--json"]).await.expect_code(0).json();
    sandbox.run(&["call", "fix", "destroy", "--yes"]).await.expect_code(3);
    assert_eq!(last_call(&sandbox).await, "refused not_run");
    assert_eq!(fixture.journal.calls("destroy").len(), 1);
    assert_mentions(&sandbox.run(&["rule", "list"]).await.stdout, &["fix/destroy", "fix/echo", "deny"]);

    let remove = ["rule", "remove", &deny["id"].to_string()];
    sandbox.run(&remove).await.expect_code(0);
    sandbox.run(&remove).await.expect_code(2);
    sandbox.run(&["call", "fix", "destroy"]).await.expect_code(0);
    assert_eq!(sandbox.run(&["rule", "list", "--json"]).await.json().as_array().unwrap().len(), 2);
}

#[tokio::test]
async fn a_misspelt_target_is_refused_or_pointed_out() {
    let (sandbox, _fixture) = with_fixture(Script::default()).await;
    sandbox.run(&["rule", "deny", "fox/destroy"]).await.expect_code(2);
    sandbox.run(&["rule", "allow", "fix/"]).await.expect_code(2);
    assert_eq!(sandbox.run(&["rule", "list", "--json"]).await.json(), json!([]));

    sandbox.run(&["tools", "fix"]).await.expect_code(0);
    let ran = sandbox.run(&["rule", "deny", "fix/de/stroy"]).await.expect_code(0);
    assert_mentions(&ran.stderr, &["no tool named de/stroy"]);
}
