//! npx and uvx download a server's package without a question, and leave the server no way to the registry.

use std::time::{Duration, SystemTime};

use axum::extract::Path as UrlPath;
use axum::response::Html;
use axum::routing::get;

use super::*;
use crate::confinement::programs::run;

#[tokio::test]
async fn npx_downloads_once_without_a_question_and_the_server_cannot_reach_the_registry() {
    let Some(scene) = isolated().await else { return };
    let (url, requests) = scene.registry().await;
    scene.set(limited(scene.confined(program("npx", &["-y", "roaming@latest"])), &[])).await;
    let first = Ran::of(&mut scene.call_command("try", attempt("list", "/"))).await.expect_code(0);
    assert!(!first.stderr.contains("reach"), "{first:?}");
    let downloads = requests.lock().len();

    assert_eq!(scene.attempt("fetch", format!("{url}roaming")).await, "fetch failed");
    assert_eq!(requests.lock().len(), downloads);
    let listed = scene.run(&["network", "list", SERVER, "--json"]).await.json();
    assert_eq!([&listed[0]["connections"], &listed[0]["refused"], &listed[1]], [&json!(0), &json!(1), &Value::Null]);
}

/// Makes the server's download older by this many days, and returns the folder that it is in.
fn age_download(scene: &Scene, days: u64) -> PathBuf {
    let mut servers = std::fs::read_dir(scene.home().data_dir().join("confined")).unwrap();
    let folder = servers.next().unwrap().unwrap().path().join("packages");
    let mark = std::fs::File::open(folder.join("downloaded")).unwrap();
    let modified: SystemTime = mark.metadata().unwrap().modified().unwrap();
    mark.set_modified(modified - Duration::from_secs(days * 24 * 3600)).unwrap();
    folder
}

#[tokio::test]
async fn a_package_is_downloaded_again_after_a_week_and_the_old_one_serves_while_that_fails() {
    const LEFTOVER: &str = "/run/confined/packages/leftover";
    let Some(scene) = isolated().await else { return };
    let (_, requests) = scene.registry().await;
    scene.set(limited(program("npx", &["-y", "roaming@latest"]), &[])).await;
    assert_eq!(scene.attempt("write", LEFTOVER).await, "done");
    let downloads = requests.lock().len();
    let folder = age_download(&scene, 8);

    // A file in the place of the new download's folder makes the update fail.
    let obstacle = folder.with_extension("unfinished");
    std::fs::write(&obstacle, "").unwrap();
    assert_eq!(scene.attempt("read", LEFTOVER).await, "written");
    std::fs::remove_file(obstacle).unwrap();
    assert_eq!(scene.attempt("read", LEFTOVER).await, "written");
    assert_eq!(requests.lock().len(), downloads);

    age_download(&scene, 1);
    assert_eq!(scene.attempt("read", LEFTOVER).await, "ENOENT");
    assert!(requests.lock().len() > downloads);
}

#[tokio::test]
async fn a_package_is_downloaded_again_when_the_registry_changes() {
    let Some(scene) = isolated().await else { return };
    scene.set(limited(program("npx", &["-y", "roaming@latest"]), &[])).await;
    for _ in 0..2 {
        let (_, requests) = scene.registry().await;
        assert_eq!(scene.attempt("read", &scene.planted).await, "ENOENT");
        assert!(!requests.lock().is_empty());
    }
}

#[tokio::test]
async fn a_package_that_is_not_in_the_registry_stops_the_start_with_the_launchers_words() {
    let Some(scene) = isolated().await else { return };
    scene.registry().await;
    scene.set(limited(program("npx", &["-y", "absent"]), &[])).await;
    assert_holds(&scene.failure().await.expect_code(4).stderr, "could not be downloaded: npm error code E404");
}

#[tokio::test]
async fn uvx_downloads_from_the_persons_index_without_a_question() {
    let Some(mut scene) = isolated().await else { return };
    let repository = scene.repository().await;
    let bin = scene.folder("user/.local/bin");
    run(&bin, "cp", &[&real::path(".venvs/uv/bin/uv"), &real::path(".venvs/uv/bin/uvx"), "."]).await;
    scene.link("user/.local/bin/python3", Path::new(&real::python("mcp2")).canonicalize().unwrap());
    scene.put_on_path(&bin);
    let wheels = PathBuf::from(real::path(".venvs/wheels"));
    let names = std::fs::read_dir(&wheels).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let page: String = names.map(|name| format!(r#"<a href="/files/{name}">{name}</a>"#)).collect();
    let file = async move |UrlPath(name): UrlPath<String>| std::fs::read(wheels.join(name)).unwrap();
    let routes = axum::Router::new().route("/files/{name}", get(file)).fallback(async move || Html(page));
    let listener = TcpListener::bind((PUBLIC, 0)).await.unwrap();
    let index = format!("http://other.test:{}/simple", listener.local_addr().unwrap().port());
    tokio::spawn(axum::serve(listener, routes).into_future());
    scene.write("user/.config/uv/uv.toml", format!("index-url = {index:?}\n"));

    let uvx = program("uvx", &["mcp-server-git@latest", "--repository", &repository]);
    scene.set(limited(scene.confined(uvx), &[])).await;
    assert_holds(&scene.call("git_status", json!({"repo_path": repository})).await, "new.txt");
    assert_eq!(scene.run(&["network", "list", SERVER, "--json"]).await.json(), json!([]));
}
