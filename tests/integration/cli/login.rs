//! `wicket login` and `logout`, and a sign-in in the middle of a call.

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::Command;
use wicket_tests::{until, within};

use super::pty::{CTRL_C, Pty};
use super::*;
use crate::auth::service::Service;
use crate::auth::visit;
use crate::secrets::keyring::Keyring;

/// A home with a protected server as `web`.
async fn with_service() -> (Sandbox, Service, Keyring) {
    let sandbox = Sandbox::new();
    let (keyring, service) = (Keyring::start(&sandbox).await, Service::start().await);
    sandbox.run(&["add", "web", &service.url()]).await.expect_code(0);
    sandbox.script("bin/xdg-open", &format!("echo \"$1\" > {}", sandbox.write("opened", "").display()));
    (sandbox, service, keyring)
}

/// With a browser that only notes the address.
fn wicket(sandbox: &Sandbox, args: &[&str]) -> Command {
    let mut command = sandbox.wicket(args);
    command.env("PATH", format!("{}:{}", sandbox.path("bin").display(), std::env::var("PATH").unwrap()));
    command
}

async fn opened(sandbox: &Sandbox) -> String {
    let read = || std::fs::read_to_string(sandbox.path("opened")).unwrap();
    until("the browser", async || read().ends_with('\n')).await;
    let url = read().trim_end().to_owned();
    sandbox.write("opened", "");
    url
}

async fn log_in(sandbox: &Sandbox) -> Ran {
    let mut login = wicket(sandbox, &["login", "web"]).spawn().unwrap();
    let mut lines = BufReader::new(login.stderr.as_mut().unwrap()).lines();
    let url = opened(sandbox).await;
    while within("the address", lines.next_line()).await.unwrap().expect("it printed no address") != url {}
    assert_eq!(visit(&url).await.0, 200);
    Ran::from(within("the login", login.wait_with_output()).await.unwrap()).expect_code(0)
}

#[tokio::test]
async fn login_waits_for_the_browser_with_no_terminal_and_logout_revokes() {
    let (sandbox, service, _keyring) = with_service().await;
    let call = ["call", "web", "whoami"];
    assert_mentions(&sandbox.run(&call).await.expect_code(3).stderr, &["wicket login web"]);

    assert_eq!(log_in(&sandbox).await.stdout, "Signed in to web.\n");
    assert_eq!(sandbox.run(&call).await.expect_code(0).stdout, "account 0\n");

    assert_mentions(&sandbox.run(&["logout", "web"]).await.expect_code(0).stdout, &["has revoked"]);
    assert_eq!(service.live_logins(), 0);
    sandbox.run(&call).await.expect_code(3);
    assert_mentions(&sandbox.run(&["logout", "web"]).await.expect_code(0).stdout, &["not signed in"]);
}

#[tokio::test]
async fn ctrl_c_cancels_a_login() {
    let (sandbox, service, _keyring) = with_service().await;
    let mut pty = Pty::of(&wicket(&sandbox, &["login", "web"]));
    pty.expect("Ctrl+C cancels").await;
    pty.press(CTRL_C).await;
    pty.expect_code(130).await;
    assert_eq!(service.live_logins(), 0);
}

#[tokio::test]
async fn a_call_that_needs_more_access_opens_the_browser_only_on_a_typed_yes() {
    let (sandbox, service, _keyring) = with_service().await;
    log_in(&sandbox).await;
    let call = ["call", "web", "write", "--yes"];
    let refused = Ran::of(&mut wicket(&sandbox, &call)).await.expect_code(3);
    assert_mentions(&refused.stderr, &["Scopes: write", "No browser was opened"]);
    assert_eq!(std::fs::read_to_string(sandbox.path("opened")).unwrap(), "");

    let mut pty = Pty::of(&wicket(&sandbox, &call));
    pty.reply("browser? [y/N]", "y").await;
    visit(&opened(&sandbox).await).await;
    pty.expect_code(0).await;
    assert_eq!(service.state().tools_run, ["write"]);
}
