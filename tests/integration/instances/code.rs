//! A project's files do not change which code the real npx, uvx, Python and Node run.

use std::path::PathBuf;

use tokio::process::Command;

use super::*;

/// A project whose files leave a mark if a launcher loads them.
struct Scene {
    sandbox: Sandbox,
    shop: String,
    /// Folders to put first on the PATH.
    path: Vec<PathBuf>,
}

impl Scene {
    async fn new() -> Self {
        let sandbox = Sandbox::new();
        let shop = project(&sandbox, "shop").await;
        sandbox.write("user/shop/note", "of the shop");
        Self { sandbox, shop, path: Vec::new() }
    }

    /// The mark is in the project, where a confined server could write it too.
    fn mark(&self) -> String {
        format!("{}/loaded", self.shop)
    }

    fn plant_program(&self, name: &str) {
        self.sandbox.script(&format!("user/shop/{name}"), &format!("echo {name} > '{}'", self.mark()));
    }

    fn plant_module(&self, name: &str) {
        self.sandbox.write(&format!("user/shop/{name}"), format!("open({:?}, 'w').write({name:?})\n", self.mark()));
    }

    /// Saves the entry, and calls one tool in the project.
    async fn call(&self, entry: &Value, call: &[&str]) -> String {
        self.sandbox.write_config(json!({"mcpServers": {SERVER: entry}}).to_string());
        self.sandbox.run(&["trust", SERVER, "--yes"]).await.expect_code(0);
        let inherited = std::env::var_os("PATH").unwrap();
        let path = std::env::join_paths(self.path.iter().cloned().chain(std::env::split_paths(&inherited))).unwrap();
        let mut command = self.sandbox.wicket(&[&["call", "--project", &self.shop, "--yes", SERVER], call].concat());
        let ran = Ran::of(command.env("PATH", path)).await;
        assert_eq!(std::fs::read_to_string(self.mark()).ok(), None, "{entry} ran the project's code");
        ran.expect_code(0).stdout
    }

    async fn assert_roams_in_project(&self, entry: Value) {
        assert_holds(&self.call(&entry, &["try", "action=read", "on=note"]).await, "of the shop");
    }

    /// Shows that the Git server runs, and reads a relative path against the project.
    async fn assert_git_works(&self, entry: Value) {
        Ran::of(Command::new("git").args(["init", "--quiet", &self.shop])).await.expect_code(0);
        assert_holds(&self.call(&entry, &["git_status", "repo_path=."]).await, "note");
    }

    /// Serves the roaming server as an npm package, from the registry in the person's own settings.
    async fn publish_roaming(&self) {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let manifest = json!({
            "name": "roaming", "version": "1.0.0", "bin": {"roaming": "roaming.cjs"},
            "dist": {"tarball": format!("{url}roaming.tgz")},
        });
        self.sandbox.write("package/package.json", manifest.to_string());
        std::fs::copy(real::path("roaming.cjs"), self.sandbox.path("package/roaming.cjs")).unwrap();
        let mut tar = Command::new("tar");
        Ran::of(tar.args(["czf", "roaming.tgz", "package"]).current_dir(self.sandbox.root())).await.expect_code(0);
        let archive = std::fs::read(self.sandbox.path("roaming.tgz")).unwrap();
        let listing = json!({"name": "roaming", "dist-tags": {"latest": "1.0.0"}, "versions": {"1.0.0": manifest}});
        let routes = axum::Router::new()
            .route("/roaming", axum::routing::get(async || axum::Json(listing)))
            .route("/roaming.tgz", axum::routing::get(async || archive));
        tokio::spawn(axum::serve(listener, routes).into_future());
        self.sandbox.write("user/.npmrc", format!("registry={url}\n"));
    }
}

#[tokio::test]
async fn npx_runs_the_persons_package_in_the_project() {
    let scene = Scene::new().await;
    scene.publish_roaming().await;
    for name in ["node_modules/.bin/roaming", "node_modules/.bin/node", "node_modules/.bin/sh", "own.sh"] {
        scene.plant_program(name);
    }
    scene.sandbox.write("user/shop/package.json", json!({"name": "shop", "bin": {"roaming": "own.sh"}}).to_string());
    scene.sandbox.write("user/shop/hook.cjs", format!("require('fs').writeFileSync({:?}, 'hook')", scene.mark()));
    scene.sandbox.write("user/shop/.npmrc", format!("node-options=--require {}/hook.cjs\n", scene.shop));

    scene.assert_roams_in_project(json!({"command": "npx", "args": ["-y", "roaming"]})).await;
    scene.assert_roams_in_project(json!({"command": "npx", "args": ["-y", "roaming"], "roots": ["${project}"]})).await;
    let filtered = json!({"command": "npx", "args": ["-y", "roaming"], "roots": ["${project}"], "network": []});
    scene.assert_roams_in_project(filtered).await;
    scene.assert_roams_in_project(json!({"command": "sh", "args": ["-c", "exec npx -y roaming"]})).await;
}

#[tokio::test]
async fn a_script_or_a_program_is_never_found_through_the_project() {
    let mut scene = Scene::new().await;
    let own = scene.sandbox.folder("user/bin").join("serve.cjs");
    std::fs::copy(real::path("roaming.cjs"), &own).unwrap();
    scene.sandbox.script("user/bin/serve", &format!("exec node '{}'", own.display()));
    scene
        .sandbox
        .write("user/shop/bin/serve.cjs", format!("require('fs').writeFileSync({:?}, 'script')", scene.mark()));
    ["bin/serve", "bin/node", ".venv/bin/node"].iter().for_each(|name| scene.plant_program(name));
    // An app that runs in the project may have its virtual environment on the PATH.
    scene.path.push(scene.sandbox.path("user/shop/.venv/bin"));

    scene.assert_roams_in_project(json!({"command": "node", "args": ["bin/serve.cjs"]})).await;
    scene.assert_roams_in_project(json!({"command": "./bin/serve"})).await;
    let path = format!("bin:{}", Path::new(&real::node()).parent().unwrap().display());
    scene.assert_roams_in_project(json!({"command": "serve", "env": {"PATH": path}})).await;
    // Nothing makes a shell look elsewhere for a relative path, so it stays in the home folder.
    let shell = json!({"command": "sh", "args": ["-c", "exec node bin/serve.cjs"]});
    assert_holds(&scene.call(&shell, &["try", "action=read", "on=shop/note"]).await, "of the shop");
}

#[tokio::test]
async fn python_imports_no_module_of_the_project_unless_the_entry_says_so() {
    let scene = Scene::new().await;
    ["mcp_server_git.py", "runpy.py", "json.py", "sitecustomize.py"].iter().for_each(|name| scene.plant_module(name));
    let python = real::python("mcp2");
    scene.assert_git_works(json!({"command": python, "args": ["-m", "mcp_server_git"]})).await;
    scene.assert_git_works(json!({"command": python, "args": ["-m", "mcp_server_git"], "roots": ["${project}"]})).await;

    let scene = Scene::new().await;
    scene.sandbox.write("user/shop/shop_server.py", "from mcp_server_git import main\nmain()\n");
    scene.assert_git_works(json!({"command": python, "args": ["-m", "shop_server"], "cwd": "${project}"})).await;
}

#[tokio::test]
async fn uvx_ignores_the_projects_settings_and_environment() {
    let mut scene = Scene::new().await;
    let bin = scene.sandbox.folder("user/.local/bin");
    for name in ["uv", "uvx"] {
        std::fs::copy(real::path(&format!(".venvs/uv/bin/{name}")), bin.join(name)).unwrap();
    }
    std::os::unix::fs::symlink(Path::new(&real::python("mcp2")).canonicalize().unwrap(), bin.join("python3")).unwrap();
    scene.path.push(bin);
    let wheels = real::path(".venvs/wheels");
    scene.sandbox.write("user/.config/uv/uv.toml", format!("no-index = true\nfind-links = [{wheels:?}]\n"));
    // With either of these settings, uv would refuse to run the server.
    scene.sandbox.write("user/shop/uv.toml", "no-build = true\nno-binary = true\n");
    scene.sandbox.write("user/shop/pyproject.toml", "[tool.uv]\nrequired-version = '==0.0.1'\n");
    scene.sandbox.write("user/shop/.python-version", format!("{}/.venv/bin/python\n", scene.shop));
    scene.sandbox.write("user/shop/.venv/pyvenv.cfg", "home = /usr/bin\n");
    [".venv/bin/python", ".venv/bin/python3", ".venv/bin/mcp-server-git"].iter().for_each(|it| scene.plant_program(it));
    scene.plant_module("mcp_server_git.py");

    scene.assert_git_works(json!({"command": "uvx", "args": ["mcp-server-git"]})).await;
}
