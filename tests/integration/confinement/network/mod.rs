//! Servers with a list of hosts. Each test runs in a network of its own, where every name leads to its own listeners.

mod asking;
mod clients;
mod launchers;
mod list;
mod timeouts;

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use tokio::net::TcpListener;

use super::*;

/// An address that counts as public. In the tests' network it is routed to loopback, and belongs to no interface.
const PUBLIC: &str = "203.0.113.7";
const HOSTS: &str = "127.0.0.1 localhost rebound.test\n203.0.113.7 allowed.test other.test\n";
const INSIDE: &str = "WICKET_TEST_IS_ISOLATED";
const ISOLATE: &str = r#"
set -e
PATH=$PATH:/usr/sbin
ip link set lo up
ip route add local 203.0.113.0/24 dev lo
mount --bind "$0/hosts" /etc/hosts
mount --bind "$0/nsswitch.conf" /etc/nsswitch.conf
exec unshare --map-user=65534 --map-group=65534 "$@"
"#;

/// Runs the test again in a network with nothing but loopback, as a user with no privileges. It returns the scene there,
/// and `None` here once that run has passed.
async fn isolated() -> Option<Scene> {
    if std::env::var_os(INSIDE).is_some() {
        return Some(Scene::new());
    }
    let files = Sandbox::new();
    files.write("hosts", HOSTS);
    // The second source is for the servers, whose own /etc/hosts has only localhost.
    files.write("nsswitch.conf", "passwd: files\ngroup: files\nhosts: files dns\n");
    let mut command = Command::new("unshare");
    command.args(["--map-root-user", "--net", "--ipc", "--mount", "sh", "-c", ISOLATE]).arg(files.root());
    command.args(std::env::args_os()).env(INSIDE, "1").kill_on_drop(true);
    for name in ["HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"] {
        command.env_remove(name).env_remove(name.to_lowercase());
    }
    assert!(command.status().await.unwrap().success());
    None
}

/// A web server that answers "hello", and counts its connections.
struct Site {
    port: u16,
    connections: Arc<AtomicUsize>,
}

impl Site {
    async fn on(address: &str) -> Self {
        use axum::serve::ListenerExt;
        let listener = TcpListener::bind((address, 0)).await.unwrap();
        let site = Self { port: listener.local_addr().unwrap().port(), connections: Arc::default() };
        let connections = site.connections.clone();
        let listener = listener.tap_io(move |_| {
            connections.fetch_add(1, SeqCst);
        });
        tokio::spawn(axum::serve(listener, axum::Router::new().fallback(async || "hello")).into_future());
        site
    }

    fn at(&self, host: &str) -> String {
        format!("{host}:{}", self.port)
    }

    fn url(&self, host: &str) -> String {
        format!("http://{}/page", self.at(host))
    }

    fn connections(&self) -> usize {
        self.connections.load(SeqCst)
    }
}

fn limited(program: Program, hosts: &[&str]) -> Program {
    Program { network: Some(hosts.iter().map(|&host| host.into()).collect()), ..program }
}

/// The real fetch server. Its request for robots.txt is left out, since that gives a person only 5 s to answer.
fn patient_fetch() -> Program {
    let mut fetch = real::fetch();
    fetch.args.push("--ignore-robots-txt".into());
    fetch
}

/// Starts a long-running core with the server ready.
async fn serving(scene: &Scene, program: Program) -> App {
    let app = App::start(scene).await;
    app.serve(SERVER, Launch::Stdio(program)).await;
    app
}

async fn host_question(app: &App) -> HostQuestion {
    match app.question().await.ask {
        QuestionKind::Host(ask) => ask,
        other => panic!("{other:?} is not about a host"),
    }
}

async fn row(app: &App, host: &str) -> HostRow {
    let hosts = app.setup.server_hosts(SERVER.into()).await.unwrap().hosts;
    hosts.iter().find(|row| row.host == host).unwrap_or_else(|| panic!("{host} is not in {hosts:?}")).clone()
}

fn saved_list(scene: &Scene) -> Value {
    serde_json::from_str::<Value>(&scene.read_config()).unwrap()["mcpServers"][SERVER]["network"].clone()
}
