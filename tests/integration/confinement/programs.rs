//! A confined server finds its own program, however that was installed, and no more than that.

use std::os::unix::fs::symlink;
use std::sync::Arc;

use axum::http::HeaderMap;
use axum::routing::get;
use parking_lot::Mutex;

use super::*;

pub(super) async fn run(folder: &Path, program: &str, args: &[&str]) -> String {
    Ran::of(Command::new(program).args(args).current_dir(folder)).await.expect_code(0).stdout
}

impl Scene {
    pub(super) fn link(&self, name: &str, target: impl AsRef<Path>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        symlink(target, self.path(name)).unwrap();
    }

    pub(super) fn put_on_path(&mut self, folder: &Path) {
        self.variables.push(("PATH", format!("{}:/usr/bin:/bin", text(folder))));
    }

    /// Copies the real Node and npm there, laid out as in Node's archives.
    async fn install_node(&self, prefix: &str) {
        let node = PathBuf::from(run(self.root(), "node", &["-p", "process.execPath"]).await.trim());
        let npx = node.with_file_name("npx").canonicalize().unwrap();
        let copies = [(node.as_path(), "bin"), (npx.ancestors().nth(2).unwrap(), "lib/node_modules")];
        for (source, folder) in copies {
            run(&self.folder(&format!("{prefix}/{folder}")), "cp", &["-RL", &text(source), "."]).await;
        }
        self.link(&format!("{prefix}/bin/npx"), "../lib/node_modules/npm/bin/npx-cli.js");
    }

    /// Serves the roaming server as an npm package, and notes the headers of each request.
    pub(super) async fn registry(&self) -> (String, Arc<Mutex<Vec<HeaderMap>>>) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let tarball = format!("{url}roaming.tgz");
        let manifest = json!({"name": "roaming", "version": "1.0.0", "bin": {"roaming": "roaming.cjs"}, "dist": {"tarball": tarball}});
        self.write("package/package.json", manifest.to_string());
        self.place("package/roaming.cjs");
        run(self.root(), "tar", &["czf", "roaming.tgz", "package"]).await;
        let archive = std::fs::read(self.path("roaming.tgz")).unwrap();
        let listing = json!({"name": "roaming", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest}});
        let requests = Arc::<Mutex<Vec<HeaderMap>>>::default();
        let noted = requests.clone();
        let note = async move |headers: HeaderMap| {
            noted.lock().push(headers);
            axum::Json(listing)
        };
        let routes = axum::Router::new().route("/roaming", get(note)).route("/roaming.tgz", get(async || archive));
        tokio::spawn(axum::serve(listener, routes).into_future());
        self.write("user/.npmrc", format!("registry={url}\n{}:_authToken=a-token\n", &url["http:".len()..]));
        (url, requests)
    }

    /// Shows that npx runs on the Node in `prefix`, and that the rest of the home stays hidden.
    async fn assert_npx_runs_on(mut self, prefix: &str, on_path: &str) {
        self.install_node(prefix).await;
        self.registry().await;
        self.put_on_path(&self.path(on_path));
        self.set(self.confined(program("npx", &["-y", "roaming"]))).await;
        assert_eq!(self.attempt("interpreter", ()).await, text(&self.path(prefix).join("bin/node")));
        assert_eq!(self.attempt("read", &self.planted).await, "ENOENT");
    }

    pub(super) async fn repository(&self) -> String {
        run(&self.work, "git", &["init", "--quiet"]).await;
        self.write("user/work/new.txt", "");
        text(&self.work)
    }
}

#[tokio::test]
async fn a_script_and_a_working_folder_in_the_home_do_not_show_the_home() {
    let scene = Scene::new();
    scene.write("user/package.json", "{}");
    scene.write("user/node_modules/greeting/index.js", "module.exports = 'hello'");
    let other = scene.write("user/other.cjs", "");
    scene.set(Program { cwd: Some(text(&scene.path("user"))), ..scene.roaming_from("user/roaming.cjs") }).await;

    assert_eq!(scene.attempt("require", "greeting").await, "hello");
    assert_eq!(scene.attempt("read", &scene.planted).await, "ENOENT");
    assert_eq!(scene.attempt("read", other).await, "ENOENT");
}

#[tokio::test]
async fn a_working_folder_is_empty_and_a_loose_script_sees_only_the_scripts_beside_it() {
    let scene = Scene::new();
    scene.write("user/loose/greeting.cjs", "module.exports = 'hello'");
    scene.write("user/loose/diary.txt", "");
    let cwd = Some(text(&scene.path("user/loose")));
    scene.set(Program { cwd, ..scene.roaming_from("user/loose/roaming.cjs") }).await;

    assert_eq!(scene.attempt("require", "./greeting.cjs").await, "hello");
    assert_eq!(scene.attempt("list", ".").await, json!(["greeting.cjs", "roaming.cjs"]));
}

#[tokio::test]
async fn a_script_sees_its_project_read_only_and_without_its_npm_token() {
    let scene = Scene::new();
    scene.write("user/code/server/package.json", r#"{"scripts": {"start": "node dist/roaming.cjs"}}"#);
    let (data, npmrc) =
        (scene.write("user/code/server/data", "its own"), scene.write("user/code/server/.npmrc", "_auth=a-token"));
    let other = scene.write("user/code/other/data", "");
    let by_npm = Program { cwd: Some(text(&scene.path("user/code/server"))), ..program("npm", &["start", "--silent"]) };

    for program in [scene.roaming_from("user/code/server/dist/roaming.cjs"), scene.confined(by_npm)] {
        scene.set(program).await;
        assert_eq!(scene.attempt("read", &data).await, "its own");
        assert_eq!(scene.attempt("write", &data).await, "EROFS");
        assert_eq!(scene.attempt("read", &npmrc).await, "");
        assert_eq!(scene.attempt("read", &other).await, "ENOENT");
    }
}

#[tokio::test]
async fn certificates_and_proxies_are_passed_on() {
    let mut scene = Scene::new();
    let bundle = scene.write("user/certificates/company.pem", "a bundle");
    scene.variables = vec![("REQUESTS_CA_BUNDLE", text(&bundle)), ("https_proxy", "http://proxy.example".into())];
    scene.set(scene.roaming()).await;

    assert_eq!(scene.attempt("read", bundle).await, "a bundle");
    assert_eq!(scene.attempt("variable", "https_proxy").await, "http://proxy.example");
}

#[tokio::test]
async fn npx_downloads_once_from_the_persons_registry_without_their_token() {
    let scene = Scene::new();
    let (url, requests) = scene.registry().await;
    let npx = scene.confined(program("npx", &["-y", "roaming"]));
    scene.set(npx.clone()).await;
    assert_eq!(scene.attempt("read", scene.path("user/.npmrc")).await, format!("registry={url}\n"));
    assert_eq!(requests.lock().iter().map(|headers| headers.get("authorization")).max(), Some(None));

    scene.set(Program { offline: true, ..npx }).await;
    assert_eq!(scene.attempt("read", &scene.planted).await, "ENOENT");
}

#[tokio::test]
async fn npx_runs_from_nvm() {
    Scene::new().assert_npx_runs_on("user/.nvm/versions/node/v20", "user/.nvm/versions/node/v20/bin").await;
}

#[tokio::test]
async fn npx_runs_through_the_links_of_fnm() {
    let (mut scene, prefix) = (Scene::new(), "user/.local/share/fnm/node-versions/v20/installation");
    scene.link("user/.local/share/fnm/aliases/default", scene.path(prefix));
    scene.link("runtime/fnm_multishells/1", scene.path("user/.local/share/fnm/aliases/default"));
    scene.variables.push(("XDG_RUNTIME_DIR", text(&scene.path("runtime"))));
    scene.assert_npx_runs_on(prefix, "runtime/fnm_multishells/1/bin").await;
}

#[tokio::test]
async fn npx_runs_through_the_shim_of_volta() {
    let scene = Scene::new();
    scene.write("user/.volta/tools/user/default", "20");
    let shim = r#"cd=~/.volta/tools; exec "$cd/image/node/$(cat $cd/user/default)/bin/${0##*/}" "$@""#;
    scene.script("user/.volta/bin/volta-shim", shim);
    ["node", "npx"].iter().for_each(|name| scene.link(&format!("user/.volta/bin/{name}"), "volta-shim"));
    scene.assert_npx_runs_on("user/.volta/tools/image/node/20", "user/.volta/bin").await;
}

#[tokio::test]
async fn npx_runs_through_the_shims_of_asdf() {
    let scene = Scene::new();
    scene.write("user/.tool-versions", "nodejs 20");
    scene.folder("user/.asdf/plugins");
    let asdf = r#"tool=$2; shift 2; exec ~/.asdf/installs/$(tr ' ' / < ~/.tool-versions)/bin/$tool "$@""#;
    scene.link("user/.asdf/shims/asdf", scene.script("user/go/bin/asdf", asdf));
    for name in ["node", "npx"] {
        scene.script(&format!("user/.asdf/shims/{name}"), &format!(r#"exec asdf exec {name} "$@""#));
    }
    scene.assert_npx_runs_on("user/.asdf/installs/nodejs/20", "user/.asdf/shims").await;
}

#[tokio::test]
async fn npx_runs_through_the_shims_of_mise() {
    let scene = Scene::new();
    scene.write("user/.config/mise/config.toml", "[env]\nTOKEN = \"a-token\"\n[tools]\nnode = \"20\"\n");
    // With the token in the file, this would find no version.
    let version = r#"$(cut -s -d'"' -f2 ~/.config/mise/config.toml)"#;
    let run = format!(r#"exec ~/.local/share/mise/installs/node/"{version}"/bin/${{0##*/}} "$@""#);
    let mise = scene.script("user/.local/bin/mise", &run);
    ["node", "npx"].iter().for_each(|name| scene.link(&format!("user/.local/share/mise/shims/{name}"), &mise));
    scene.assert_npx_runs_on("user/.local/share/mise/installs/node/20", "user/.local/share/mise/shims").await;
}

#[tokio::test]
async fn server_filesystem_works_through_npx() {
    let scene = Scene::new();
    let npx = program("npx", &["-y", "@modelcontextprotocol/server-filesystem", &text(&scene.work)]);
    scene.set(Program { cwd: Some(real::path("")), offline: true, ..scene.confined(npx) }).await;

    scene.call("write_file", json!({"path": scene.work.join("note"), "content": "héllo"})).await;

    assert_eq!(contents(&scene.work.join("note")), "héllo");
}

#[tokio::test]
async fn mcp_server_git_commits_in_the_persons_name() {
    let scene = Scene::new();
    let repository = scene.repository().await;
    scene.write("user/.gitconfig", "[user]\nname = The Author\nemail = author@example.com\n");
    scene.set(scene.confined(real::git(&scene.work))).await;

    scene.call("git_add", json!({"repo_path": repository, "files": ["new.txt"]})).await;
    scene.call("git_commit", json!({"repo_path": repository, "message": "Begin"})).await;

    assert_eq!(run(&scene.work, "git", &["log", "--format=%an: %s"]).await, "The Author: Begin\n");
}

#[tokio::test]
async fn mcp_server_git_works_through_uvx_from_the_persons_index() {
    let mut scene = Scene::new();
    let repository = scene.repository().await;
    let bin = scene.folder("user/.local/bin");
    run(&bin, "cp", &[&real::path(".venvs/uv/bin/uv"), &real::path(".venvs/uv/bin/uvx"), "."]).await;
    scene.link("user/.local/bin/python3", Path::new(&real::python("mcp2")).canonicalize().unwrap());
    scene.put_on_path(&bin);
    let wheels = real::path(".venvs/wheels");
    scene.write("user/.config/uv/uv.toml", format!("no-index = true\nfind-links = [{wheels:?}]\n"));
    let uvx = program("uvx", &["mcp-server-git", "--repository", &repository]);
    scene.set(Program { offline: true, ..scene.confined(uvx) }).await;

    assert_holds(&scene.call("git_status", json!({"repo_path": repository})).await, "new.txt");
}

#[tokio::test]
async fn the_sample_server_keeps_a_list_of_its_own() {
    let scene = Scene::new();
    scene.set(scene.confined(program(text(&binary("wicket")), &["todo-server"]))).await;

    scene.call("add_todo", json!({"title": "Water the plants"})).await;

    assert_holds(&scene.call("list_todos", json!({})).await, "Water the plants");
}
