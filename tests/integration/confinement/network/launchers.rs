//! npx and uvx download a server's package without a question, and leave the server no way to the registry.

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
