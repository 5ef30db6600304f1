//! Client credentials: a login with no person. The conformance suite checks the signed kind.

use super::*;

async fn machine(secret: &str) -> Portal {
    let (app, service) = (App::new().await, Service::start().await);
    let known = pre_register(&service, "client-password");
    let oauth = OAuth { client_credentials: true, client_secret: Some(secret.into()), redirect_uri: None, ..known };
    app.add(SERVER, service.launch(oauth)).await;
    Portal { app, service }
}

#[tokio::test]
async fn tokens_are_fetched_renewed_and_widened_with_no_browser() {
    let portal = machine("client-password").await;
    assert_eq!(portal.whoami().await, "account 0");
    assert_eq!(portal.whoami().await, "account 0");
    portal.service.expire_tokens();
    assert_eq!(portal.whoami().await, "account 1");
    result_text(&portal.call(SERVER, "write", "{}").await);
    assert_eq!(portal.service.sent("/token", "grant_type"), ["client_credentials"; 3]);
    assert_eq!(portal.service.sent("/token", "scope"), ["read", "read", "read write"]);
    assert_eq!(portal.desktop.opened(), [""; 0]);
}

#[tokio::test]
async fn a_wrong_secret_is_a_failure_that_says_so() {
    assert_holds(&machine("mistyped").await.failure(SERVER).await.error.message, "invalid_client");
}

#[tokio::test]
async fn a_command_needs_no_keychain_when_the_secret_is_a_variable() {
    let (sandbox, service) = (Sandbox::new(), Service::start().await);
    pre_register(&service, "client-password");
    let oauth = json!({"clientId": "known", "clientSecret": "${CLIENT_SECRET}", "clientCredentials": true});
    sandbox.write_config(json!({"mcpServers": {SERVER: {"url": service.url(), "oauth": oauth}}}).to_string());
    sandbox.run(&["trust", SERVER, "--yes"]).await.expect_code(0);
    let ran = Ran::of(sandbox.wicket(&["call", SERVER, "whoami"]).env("CLIENT_SECRET", "client-password")).await;
    assert_holds(&ran.expect_code(0).stdout, "account 0");
}
