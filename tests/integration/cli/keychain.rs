//! Secrets going into a real keychain.

use super::pty::{CTRL_C, Pty};
use super::*;
use crate::secrets::keyring::Keyring;

/// Adds a server that writes its `VALUE` where only the test looks, since Wicket would mask it in a result.
async fn add_witness(sandbox: &Sandbox, name: &str, reference: &str) {
    let script = sandbox.script("witness", r#"printf %s "$VALUE" > seen; exec "$1" todo-server"#);
    let (command, args) = (script.display().to_string(), vec![binary("wicket").display().to_string()]);
    let env = [("VALUE".to_owned(), reference.to_owned())].into();
    sandbox.add(name, &Program { command, args, env, ..Program::default() }).await;
}

async fn received(sandbox: &Sandbox, name: &str) -> String {
    sandbox.run(&["tools", name]).await.expect_code(0);
    std::fs::read_to_string(sandbox.path("user/seen")).unwrap()
}

#[tokio::test]
async fn a_piped_secret_loses_one_line_ending_and_nothing_else() {
    let sandbox = Sandbox::new();
    let _keyring = Keyring::start(&sandbox).await;
    add_witness(&sandbox, "one", "${secret:piped}").await;
    for (input, value) in
        [(" hush one\ntwo \n\n", " hush one\ntwo \n"), ("hush-crlf\r\n", "hush-crlf"), ("hush", "hush")]
    {
        let ran = piping(&sandbox, input, &["secret", "set", "piped"]).await.expect_code(0);
        assert!(!format!("{ran:?}").contains("hush"));
        assert_eq!(received(&sandbox, "one").await, value);
    }
    assert_mentions(&piping(&sandbox, "\n", &["secret", "set", "piped"]).await.expect_code(2).stderr, &["empty"]);
}

#[tokio::test]
async fn a_typed_secret_is_not_echoed_and_may_be_longer_than_a_terminals_line() {
    let sandbox = Sandbox::new();
    let _keyring = Keyring::start(&sandbox).await;
    add_witness(&sandbox, "one", "${secret:typed}").await;
    let value = "hush".repeat(2000);
    for (keys, code) in [(format!("{value}\r"), 0), (format!("hush{CTRL_C}"), 130)] {
        let mut pty = Pty::run(&sandbox, &["secret", "set", "typed"]);
        pty.expect_hidden_prompt("Value of typed").await;
        pty.press(&keys).await;
        assert!(!pty.expect_code(code).await.contains("hush"));
        assert_eq!(received(&sandbox, "one").await, value);
    }
}

#[tokio::test]
async fn a_secret_is_shared_taken_back_and_removed() {
    let sandbox = Sandbox::new();
    let _keyring = Keyring::start(&sandbox).await;
    piping(&sandbox, "hush-shared", &["secret", "set", "ours"]).await.expect_code(0);
    for name in ["one", "two"] {
        add_witness(&sandbox, name, "${secret:ours}").await;
    }
    received(&sandbox, "one").await;
    assert_mentions(&sandbox.run(&["tools", "two"]).await.expect_code(1).stderr, &["wicket secret share ours two"]);

    sandbox.run(&["secret", "share", "ours", "two"]).await.expect_code(0);
    assert_eq!(received(&sandbox, "two").await, "hush-shared");
    let list = sandbox.run(&["secret", "list"]).await.expect_code(0).stdout;
    assert!(list.contains("one, two") && !list.contains("hush"), "{list}");

    sandbox.run(&["secret", "share", "ours", "tow", "--stop"]).await.expect_code(2);
    sandbox.run(&["secret", "share", "ours", "two", "--stop"]).await.expect_code(0);
    sandbox.run(&["tools", "two"]).await.expect_code(1);
    assert_mentions(&sandbox.run(&["secret", "remove", "ours"]).await.expect_code(0).stderr, &["one uses ours"]);
    assert_eq!(sandbox.run(&["secret", "list", "--json"]).await.json(), json!([]));
}

#[tokio::test]
async fn add_names_each_value_that_it_moves_to_the_keychain() {
    let sandbox = Sandbox::new();
    let _keyring = Keyring::start(&sandbox).await;
    let mut add = vec!["add", "x", "-e", "API_KEY=hush-1", "-e", "ROOM=hush-2", "-e", "CACHE_KEY=title"];
    add.extend(["--secret", "ROOM", "--secret", "door", "--secret", "argument3", "--plain", "CACHE_KEY"]);
    add.extend(["--", "program", "--door", "hush-3", "hush-4", "open"]);
    let ran = sandbox.run(&add).await.expect_code(0);
    assert_mentions(&ran.stderr, &["x.API_KEY", "x.ROOM", "x.door", "x.argument3"]);
    assert_eq!(ran.stderr.lines().count(), 4);

    let add = ["add", "web", "https://server.example/mcp", "--header", "X-Room: hush-5", "--secret", "x-room"];
    let add = [&add[..], &["--client-id", "id", "--client-secret"]].concat();
    let web = piping(&sandbox, "hush-${HOME}-6\n", &add).await.expect_code(0);
    assert_mentions(&web.stderr, &["web.X-Room", "web.clientSecret"]);

    sandbox.write("key.pem", "hush-7\nhush-8\n");
    let add = ["add", "jwt", "https://server.example/mcp", "--client-id", "id", "--client-credentials"];
    let jwt = sandbox.run(&[&add[..], &["--private-key", "key.pem"]].concat()).await.expect_code(0);
    assert_mentions(&jwt.stderr, &["jwt.privateKey"]);

    let config = sandbox.read_config();
    assert_mentions(&config, &["\"title\"", "\"open\""]);
    assert!(!format!("{config}{ran:?}{web:?}{jwt:?}").contains("hush"), "{config}");
}

#[tokio::test]
async fn a_providers_key_comes_from_stdin_and_reaches_only_the_provider() {
    let sandbox = Sandbox::new();
    let (_keyring, model) = (Keyring::start(&sandbox).await, Scripted::listen(Format::Openai).await);
    let add = ["provider", "add", "mine", "--kind", "openai", "--base-url", &model.url, "--key"];
    piping(&sandbox, "hush-model\n", &add).await.expect_code(0);
    model.script([refuse(401, "The key hush-model is wrong")]);
    let chat = sandbox.run(&["chat", "--model", "mine/large", "Hello"]).await.expect_code(1);
    assert_eq!(model.last().key.as_deref(), Some("Bearer hush-model"));
    let list = sandbox.run(&["provider", "list", "--json"]).await.expect_code(0);
    assert!(!format!("{chat:?}{list:?}").contains("hush"), "{chat:?}");
}
