//! Signing in to remote servers, and staying signed in.

mod clients;
mod confinement;
mod discovery;
mod flow;
mod machine;
mod oidc;
mod parameters;
mod renewal;
pub mod service;
mod step_up;
mod token_answers;

use std::ops::Deref;

use self::service::{Client, Service};
use crate::secrets::keyring::Keyring;
use crate::support::*;

/// An app that knows one protected server, as [`SERVER`].
pub struct Portal {
    pub app: App,
    pub service: Service,
}

impl Deref for Portal {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Portal {
    /// With no keychain, and the server waiting for a sign-in.
    pub async fn new() -> Self {
        Self::with(App::new().await, Service::start().await, OAuth::default()).await
    }

    pub async fn with(app: App, service: Service, oauth: OAuth) -> Self {
        app.add(SERVER, service.launch(oauth)).await;
        wait_for_sign_in(&app, SERVER).await;
        Self { app, service }
    }

    pub async fn signed_in() -> Self {
        let portal = Self::new().await;
        portal.log_in().await.unwrap();
        portal
    }

    /// Signed in, with a real keychain.
    pub async fn lasting() -> (Self, Keyring) {
        let sandbox = Sandbox::new();
        let keyring = Keyring::start(&sandbox).await;
        let portal = Self::with(App::start(&sandbox).await, Service::start().await, OAuth::default()).await;
        portal.log_in().await.unwrap();
        (portal, keyring)
    }

    pub async fn log_in(&self) -> Result<()> {
        log_in(self, SERVER).await
    }

    pub async fn whoami(&self) -> String {
        result_text(&self.call(SERVER, "whoami", "{}").await)
    }

    /// Quits the app and starts it again.
    pub async fn relaunch(&mut self) {
        self.app.shutdown().await;
        self.app = App::start(&self.app.sandbox).await;
    }

    /// The issuer ends the login, and the person turns down the offer of a new one in the middle of a call.
    pub async fn lose_login(&self) {
        self.service.end_logins();
        let call = self.begin(SERVER, "whoami", "{}").await;
        assert_eq!(
            self.reply(Answer::Decline).await.ask,
            QuestionKind::SignIn { tool: Some("whoami".into()), scopes: vec![] }
        );
        assert_eq!(call_error(&self.end(call).await, Outcome::NotRun).code, ErrorCode::SignInNeeded);
        wait_for_sign_in(self, SERVER).await;
    }

    /// The error of a sign-in that must fail before any browser opens.
    pub async fn refusal(&self) -> Error {
        let error = self.log_in().await.unwrap_err();
        assert_eq!(self.desktop.opened(), [""; 0], "{error:?}");
        error
    }
}

pub async fn wait_for_sign_in(app: &App, server: &str) {
    app.reach_state(server, |state| *state == ServerState::SignIn).await;
}

/// Waits until Wicket waits for the browser, and gives that question's id and address.
pub async fn waiting_page(app: &App) -> (u64, String) {
    let waiting = |question: Question| match question.ask {
        QuestionKind::SigningIn { url, .. } => Some((question.id, url)),
        _ => None,
    };
    app.wait_for("the wait for the browser", |snapshot| snapshot.questions.into_iter().find_map(waiting)).await
}

/// Follows an address as a browser would, and gives the last page's status and text.
pub async fn visit(url: &str) -> (u16, String) {
    let browser = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
    let page = within("the browser", browser.get(url).send()).await.unwrap();
    (page.status().as_u16(), page.text().await.unwrap())
}

/// Presses Sign in, plays the browser and, if that goes well, waits for the server.
/// The person cancels when the browser is left on an error page.
pub async fn log_in(app: &App, server: &str) -> Result<()> {
    let browse = async {
        let (question, url) = waiting_page(app).await;
        if visit(&url).await.0 != 200 {
            drop(app.inbox.answer(question, Answer::Cancel).await);
        }
        std::future::pending().await
    };
    tokio::select! {
        signed_in = within("the sign-in", app.servers.sign_in(server.into())) => signed_in?,
        () = browse => {}
    }
    within("the server", app.servers.connect(server)).await
}

/// `wicket login`, with a browser that only notes its address for the test to visit.
pub async fn log_in_by_command(sandbox: &Sandbox, server: &str) -> Ran {
    let opened = sandbox.write("opened", "");
    sandbox.script("browser/xdg-open", &format!("echo \"$1\" > '{}'", opened.display()));
    let said = sandbox.write("said", "");
    let stderr = || std::fs::read_to_string(&said).unwrap();
    let browse = async {
        let address = || std::fs::read_to_string(&opened).unwrap();
        // A sign-in that is over before the command has shown its link would never show it.
        until("the browser and the link", async || address().ends_with('\n') && stderr().contains("://")).await;
        assert_eq!(visit(address().trim()).await.0, 200);
    };
    let mut command = sandbox.wicket(&["login", server]);
    command.env("PATH", sandbox.path("browser")).stderr(std::fs::File::create(&said).unwrap());
    let ran = Ran::from(tokio::join!(command.spawn().unwrap().wait_with_output(), browse).0.unwrap());
    Ran { stderr: stderr(), ..ran }.expect_code(0)
}

/// Registers a client with the issuer, as its owner would, and gives the settings for it.
pub fn pre_register(service: &Service, secret: &str) -> OAuth {
    let port = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
    let redirect = format!("http://localhost:{port}/oauth/done");
    service.state().clients.insert("known".into(), Client { redirect: redirect.clone(), secret: Some(secret.into()) });
    OAuth {
        client_id: Some("known".into()),
        client_secret: Some(secret.into()),
        redirect_uri: Some(redirect),
        ..OAuth::default()
    }
}
