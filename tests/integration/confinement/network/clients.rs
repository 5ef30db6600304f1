//! Real clients of other protocols, and the proxy on the way out.

use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::*;
use crate::confinement::programs::run;

/// Prints what a port of allowed.test says first, and whether a proxy is set.
const LISTEN: &str = "import os, socket; \
    print(socket.create_connection(('allowed.test', 3306)).recv(9).decode(), 'HTTPS_PROXY' in os.environ, end='')";

#[tokio::test]
async fn psql_works_through_an_allowed_port_and_no_other() {
    let Some(scene) = isolated().await else { return };
    let versions = std::fs::read_dir("/usr/lib/postgresql").expect("PostgreSQL is not installed");
    let mut bins = versions.map(|version| version.unwrap().path().join("bin"));
    let bin = bins.find(|bin| bin.join("initdb").exists()).expect("only PostgreSQL's client is installed");
    run(
        scene.root(),
        &text(&bin.join("initdb")),
        &["--no-sync", "--no-locale", "--auth=trust", "--username=app", "data"],
    )
    .await;
    let mut postgres = Command::new(bin.join("postgres"));
    postgres.args(["-D", "data", "-h", "127.0.0.1", "-p", "5432", "-k", ""]).current_dir(scene.root());
    // Its usual shared memory would stay in /dev/shm after it is killed.
    postgres.args(["-c", "dynamic_shared_memory_type=mmap"]);
    let _postgres = postgres.kill_on_drop(true).spawn().unwrap();
    let is_ready = async || Ran::of(Command::new(bin.join("pg_isready")).arg("-h127.0.0.1")).await.code == Some(0);
    until("PostgreSQL to listen", is_ready).await;

    let query = [&text(&bin.join("psql")), "postgresql://app@localhost:5432/postgres", "-Atc", "SELECT 6 * 7"];
    scene.set(limited(scene.roaming(), &["localhost:5432"])).await;
    assert_eq!(scene.attempt("run", query).await, "42\n");
    scene.set(limited(scene.roaming(), &["localhost:5433"])).await;
    assert_holds(scene.attempt("run", query).await.as_str().unwrap(), "psql: error");
}

#[tokio::test]
async fn git_clones_from_an_allowed_host() {
    let Some(scene) = isolated().await else { return };
    let origin = scene.folder("origin");
    run(&origin, "git", &["init", "--quiet"]).await;
    scene.write("origin/note", "cloned");
    run(&origin, "git", &["add", "note"]).await;
    run(&origin, "git", &["-c", "user.name=A", "-c", "user.email=a@example.com", "commit", "-m", "Begin"]).await;
    let daemon = Path::new(run(&origin, "git", &["--exec-path"]).await.trim()).join("git-daemon");
    let options = ["--export-all".into(), format!("--listen={PUBLIC}"), format!("--base-path={}", text(scene.root()))];
    let _daemon = Command::new(daemon).args(options).kill_on_drop(true).spawn().unwrap();
    until("Git to listen", async || tokio::net::TcpStream::connect((PUBLIC, 9418)).await.is_ok()).await;

    scene.set(limited(scene.roaming(), &["allowed.test:9418"])).await;
    scene.attempt("run", ["git", "clone", "git://allowed.test/origin", &text(&scene.work.join("copy"))]).await;
    assert_eq!(contents(&scene.work.join("copy/note")), "cloned");
}

#[tokio::test]
async fn wickets_http_proxy_carries_a_connection_and_the_server_does_not_see_its_login() {
    let Some(mut scene) = isolated().await else { return };
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    scene.variables.push(("HTTPS_PROXY", format!("http://me:key@{}", proxy.local_addr().unwrap())));
    let request = tokio::spawn(async move {
        let mut stream = BufReader::new(proxy.accept().await.unwrap().0);
        let mut request = String::new();
        while !request.ends_with("\r\n\r\n") {
            stream.read_line(&mut request).await.unwrap();
        }
        // A host that speaks first may be heard in the same packet as the proxy.
        stream.write_all(b"HTTP/1.1 200 OK\r\n\r\ngreeting").await.unwrap();
        request
    });
    scene.set(limited(scene.roaming(), &["allowed.test"])).await;
    assert_eq!(scene.attempt("run", ["/usr/bin/python3", "-c", LISTEN]).await, "greeting False");
    let request = request.await.unwrap();
    assert_holds(&request, "CONNECT allowed.test:3306 HTTP/1.1\r\n");
    assert_holds(&request, "Proxy-Authorization: Basic bWU6a2V5\r\n");
}

#[tokio::test]
async fn wickets_socks_proxy_is_given_the_name() {
    let Some(mut scene) = isolated().await else { return };
    let proxy = TcpListener::bind("127.0.0.1:0").await.unwrap();
    scene.variables.push(("ALL_PROXY", format!("socks5h://{}", proxy.local_addr().unwrap())));
    let request = tokio::spawn(async move {
        let (mut stream, _) = proxy.accept().await.unwrap();
        stream.read_exact(&mut [0; 3]).await.unwrap();
        stream.write_all(&[5, 0]).await.unwrap();
        let mut request = [0; 19];
        stream.read_exact(&mut request).await.unwrap();
        stream.write_all(b"\x05\0\0\x01\0\0\0\0\0\0greeting").await.unwrap();
        request
    });
    scene.set(limited(scene.roaming(), &["allowed.test"])).await;
    assert_eq!(scene.attempt("run", ["/usr/bin/python3", "-c", LISTEN]).await, "greeting False");
    assert_eq!(&request.await.unwrap()[5..17], b"allowed.test");
}
