//! Serves the real page on the real core to a browser, in place of Tauri, so that tests can run it in Chromium.
//!
//! Usage: `wicket-web DIST`. It lets apps attach, listens on loopback, prints its port, and ends when its input closes.
//! The browser must send `*.localhost` to that port. The page, its commands and its views then have the origins that
//! they have on Windows, so the window's content security policy applies unchanged.

use std::convert::Infallible;
use std::path::PathBuf;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::http::{HeaderMap, StatusCode, Uri, header};
use axum::response::sse::{Event, Sse};
use axum::response::{IntoResponse, Response};
use futures::{StreamExt, stream};
use serde_json::{Map, Value};
use tokio::sync::broadcast::error::RecvError;
use wicket_base::Home;
use wicket_core::{Desktop, Host, VIEW_SCHEME, ViewPage, api, async_trait};

const TAURI_CONFIG: &str = include_str!("../../../src-tauri/tauri.conf.json");
const TAURI_STAND_IN: &str = include_str!("../../window/harness/tauri-stand-in.js");
const PAGE_ORIGIN: &str = "http://tauri.localhost";

/// Opens links through the test's own `xdg-open`. A browser test has no file dialogs.
struct TestDesktop;

#[async_trait]
impl Desktop for TestDesktop {
    fn open_url(&self, url: &str) -> api::Result<()> {
        let opened = std::process::Command::new("xdg-open").arg(url).status();
        opened.map(drop).map_err(|cause| api::Error::other(format!("Could not open the browser: {cause}.")))
    }

    async fn pick_save_path(&self, _: &str) -> Option<PathBuf> {
        None
    }

    async fn pick_folder(&self) -> Option<PathBuf> {
        None
    }

    async fn pick_file(&self) -> Option<PathBuf> {
        None
    }
}

#[derive(Clone)]
struct App {
    host: Host,
    dist: PathBuf,
}

#[tokio::main]
async fn main() {
    let dist = std::env::args_os().nth(1).expect("the folder of the built page").into();
    let host = Host::open(Home::from_env().unwrap(), Arc::new(TestDesktop)).await.unwrap();
    host.window.expect_paint();
    host.start_all();
    host.open_gateway().await.unwrap();
    let app = App { host: host.clone(), dist };
    let router = axum::Router::new().fallback(serve).layer(DefaultBodyLimit::disable()).with_state(app);
    let listener = tokio::net::TcpListener::bind(("127.0.0.1", 0)).await.unwrap();
    println!("{}", listener.local_addr().unwrap().port());
    tokio::spawn(axum::serve(listener, router).into_future());
    tokio::io::copy(&mut tokio::io::stdin(), &mut tokio::io::sink()).await.unwrap();
    host.shutdown().await;
}

async fn serve(State(app): State<App>, headers: HeaderMap, uri: Uri, body: String) -> Response {
    let text = |name: header::HeaderName| headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default();
    match text(header::HOST) {
        "tauri.localhost" => page(&app, uri.path()),
        "ipc.localhost" if text(header::ORIGIN) == PAGE_ORIGIN => {
            let response = match uri.path().strip_prefix("/rpc/") {
                Some(command) => rpc(app.host, command.to_owned(), body).await,
                None => events(&app.host),
            };
            ([(header::ACCESS_CONTROL_ALLOW_ORIGIN, PAGE_ORIGIN)], response).into_response()
        }
        name => match name.strip_prefix(&format!("{VIEW_SCHEME}.")) {
            Some(name) => view(&app.host, &format!("{VIEW_SCHEME}://{name}{}", uri.path())),
            None => StatusCode::FORBIDDEN.into_response(),
        },
    }
}

fn page(app: &App, path: &str) -> Response {
    if path == "/" {
        app.host.views.close_all_views();
        let html = std::fs::read_to_string(app.dist.join("index.html")).unwrap();
        let html = html.replacen("<title>", r#"<script src="/tauri-stand-in.js"></script><title>"#, 1);
        return ([(header::CONTENT_SECURITY_POLICY, page_policy())], axum::response::Html(html)).into_response();
    }
    let content = match path.strip_prefix("/assets/") {
        Some(name) if !name.contains(['/', '\\', ':']) => std::fs::read(app.dist.join("assets").join(name)).ok(),
        _ => (path == "/tauri-stand-in.js").then(|| TAURI_STAND_IN.into()),
    };
    let kind = match path.rsplit('.').next() {
        Some("js") => "text/javascript",
        Some("css") => "text/css",
        Some("svg") => "image/svg+xml",
        _ => "application/octet-stream",
    };
    match content {
        Some(content) => ([(header::CONTENT_TYPE, kind)], content).into_response(),
        None => StatusCode::NOT_FOUND.into_response(),
    }
}

fn page_policy() -> String {
    let config: Value = serde_json::from_str(TAURI_CONFIG).unwrap();
    let directives: &Map<String, Value> = config["app"]["security"]["csp"].as_object().unwrap();
    let spelt: Vec<_> =
        directives.iter().map(|(name, sources)| format!("{name} {}", sources.as_str().unwrap())).collect();
    spelt.join("; ")
}

fn view(host: &Host, url: &str) -> Response {
    let page = url.parse().ok().and_then(|url| host.views.view_page(&url));
    let status = if page.is_some() { StatusCode::OK } else { StatusCode::NOT_FOUND };
    let page = page.unwrap_or_else(ViewPage::missing);
    (status, page.headers(), page.html.clone()).into_response()
}

async fn rpc(host: Host, command: String, arguments: String) -> Response {
    let opens_view = command == "open_view";
    // As in the window, a command runs to its end even if the page goes away.
    match tokio::spawn(async move { host.dispatch(&command, &arguments).await }).await.unwrap() {
        // The core gives a view's address in this form only on Windows.
        Ok(reply) if opens_view => {
            reply.replacen(&format!("{VIEW_SCHEME}://"), &format!("http://{VIEW_SCHEME}."), 1).into_response()
        }
        Ok(reply) => reply.into_response(),
        Err(error) => (StatusCode::BAD_REQUEST, axum::Json(error)).into_response(),
    }
}

/// The snapshot, and then each event.
fn events(host: &Host) -> Response {
    let (snapshot, changes) = host.subscribe();
    let later = stream::unfold(changes, |mut changes| async move {
        loop {
            match changes.recv().await {
                Ok(event) => return Some((serde_json::to_string(&event).unwrap(), changes)),
                Err(RecvError::Lagged(_)) => {}
                Err(RecvError::Closed) => return None,
            }
        }
    });
    let all = stream::iter([serde_json::to_string(&snapshot).unwrap()]).chain(later);
    Sse::new(all.map(|json| Ok::<_, Infallible>(Event::default().data(json)))).into_response()
}
