//! Secrets, OAuth settings and `wicket setting`, where no keychain is needed.

use super::*;

const HUSH: &str = "hush-4471-value";
/// Nothing here connects to it.
const URL: &str = "https://server.example/mcp";

fn entry(sandbox: &Sandbox, name: &str) -> Value {
    serde_json::from_str::<Value>(&sandbox.read_config()).unwrap()["mcpServers"][name].take()
}

#[tokio::test]
async fn a_secret_given_as_an_argument_is_refused_and_not_repeated() {
    let sandbox = Sandbox::new();
    let pair = format!("name={HUSH}");
    let cases: [&[&str]; 8] = [
        &["secret", "set", "name", HUSH],
        &["secret", "set", &pair],
        &["provider", "add", "p", "--kind", "openai", "--key", HUSH],
        &["add", "x", URL, "--client-id", "id", "--client-secret", HUSH],
        &["add", "x", URL, "--client-id", "id", "--client-credentials", "--private-key", HUSH],
        &["add", "x", URL, "--header", HUSH],
        &["add", "x", "-e", HUSH, "--", "program"],
        &["add", "x", "--secret", HUSH, "--", "program"],
    ];
    for args in cases {
        let ran = sandbox.run(args).await.expect_code(2);
        assert!(ran.stdout.is_empty() && !ran.stderr.contains(HUSH), "{ran:?}");
    }
    assert_eq!(sandbox.run(&["list", "--json"]).await.json(), json!([]));
}

/// Other systems always have a keychain.
#[cfg(target_os = "linux")]
#[tokio::test]
async fn with_no_keychain_a_credential_is_an_error_that_names_both_ways_on() {
    let sandbox = Sandbox::new();
    let variable = format!("CACHE_KEY={HUSH}");
    let ran = sandbox.run(&["add", "x", "-e", &variable, "--", "program"]).await.expect_code(1);
    assert_mentions(&ran.stderr, &["keychain", "${VAR}", "--plain CACHE_KEY"]);
    assert!(!ran.stderr.contains(HUSH));
    assert_eq!(sandbox.run(&["list", "--json"]).await.json(), json!([]));

    let both = ["add", "x", "-e", &variable, "--plain", "CACHE_KEY", "--secret", "CACHE_KEY", "--", "program"];
    assert_mentions(&sandbox.run(&both).await.expect_code(2).stderr, &["both"]);
    sandbox.run(&["add", "x", "-e", &variable, "--plain", "CACHE_KEY", "--", "program"]).await.expect_code(0);
    assert_eq!(entry(&sandbox, "x")["env"]["CACHE_KEY"], HUSH);
}

#[tokio::test]
async fn oauth_settings_are_saved_and_shown_for_consent() {
    let sandbox = Sandbox::new();
    let (redirect, issuer) = ("http://127.0.0.1:7777/back", "https://issuer.example");
    let mut add = vec!["add", "web", URL, "--client-id", "wicket-app", "--client-credentials"];
    add.extend(["--private-key", "${PEM}", "--signing-algorithm", "ES256", "--scope", "read", "--scope", "write"]);
    add.extend(["--redirect-uri", redirect, "--issuer", issuer]);
    sandbox.run(&add).await.expect_code(0);
    let expected = json!({
        "clientId": "wicket-app", "scopes": ["read", "write"], "redirectUri": redirect, "issuer": issuer,
        "clientCredentials": true, "privateKey": "${PEM}", "signingAlgorithm": "ES256",
    });
    assert_eq!(entry(&sandbox, "web")["oauth"], expected);
    let review = sandbox.run(&["trust", "web"]).await.expect_code(0).stderr;
    assert_mentions(&review, &["wicket-app", "read write", redirect, issuer, "ES256", "the variable PEM", "itself"]);

    sandbox.run(&["add", "local", "--client-id", "id", "--", "program"]).await.expect_code(2);
}

#[tokio::test]
async fn consent_hides_credentials_written_by_hand_but_nothing_that_could_run() {
    let sandbox = Sandbox::new();
    let options = "--require ./evil.js --token=abcdefgh";
    let oauth = json!({"clientId": "id", "clientSecret": HUSH});
    let servers = json!({
        "web": {"url": URL, "headers": {"X-Api-Key": HUSH}, "oauth": oauth},
        "local": {"command": "program", "env": {"API_KEY": HUSH, "NODE_OPTIONS": options}},
    });
    sandbox.write_config(json!({"mcpServers": servers}).to_string());
    for (name, shown) in [("web", ["X-Api-Key", "Client secret"]), ("local", ["API_KEY", options])] {
        let review = sandbox.run(&["trust", name]).await.expect_code(3).stderr;
        assert_mentions(&review, &shown);
        assert!(!review.contains(HUSH), "{review}");
    }
}

#[tokio::test]
async fn a_setting_is_changed_and_cleared_without_touching_the_others() {
    let sandbox = Sandbox::new();
    let document = "https://site.example/wicket.json";
    sandbox.run(&["setting", "client-metadata-url", document]).await.expect_code(0);
    sandbox.run(&["setting", "retention-days", "30"]).await.expect_code(0);
    for wrong in [["client-metadata-url", "http://site.example/a"], ["retention-days", "0"], ["colour", "red"]] {
        sandbox.run(&["setting", wrong[0], wrong[1]]).await.expect_code(2);
    }
    assert_eq!(sandbox.run(&["setting", "client-metadata-url"]).await.stdout, format!("{document}\n"));

    sandbox.run(&["setting", "client-metadata-url", "--unset"]).await.expect_code(0);
    let settings = sandbox.run(&["setting", "--json"]).await.json();
    assert_eq!((&settings["clientMetadataUrl"], &settings["retentionDays"]), (&Value::Null, &json!(30)));
    assert_mentions(&sandbox.run(&["setting"]).await.stdout, &["not set", "retention-days", "30"]);
}
