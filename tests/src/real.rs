//! The real servers that `tests/servers/install` installs, and how to start them.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};
use wicket_core::api::{Launch, Program, Remote};

use crate::within;

/// A file under `tests/servers`.
pub fn path(name: &str) -> String {
    // Under Wine, the folder in which the tests were compiled lacks its drive.
    let path = std::path::absolute(Path::new(env!("CARGO_MANIFEST_DIR")).join("servers").join(name)).unwrap();
    assert!(path.exists(), "{} is missing: run tests/servers/install", path.display());
    path.display().to_string()
}

/// Node's full path, so that it starts under any `PATH`.
pub fn node() -> String {
    let name = PathBuf::from("node").with_extension(std::env::consts::EXE_EXTENSION);
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let found = std::env::split_paths(&folders).map(|folder| folder.join(&name)).find(|path| path.is_file());
    found.expect("node is not on PATH").display().to_string()
}

/// The interpreter of the virtual environment `mcp1` or `mcp2`.
pub fn python(venv: &str) -> String {
    path(&format!(".venvs/{venv}/{}", if cfg!(windows) { "Scripts/python.exe" } else { "bin/python" }))
}

fn program(command: String, args: &[&str]) -> Program {
    Program { command, args: args.iter().map(|&arg| arg.to_owned()).collect(), ..Program::default() }
}

fn package(name: &str) -> String {
    path(&format!("node_modules/@modelcontextprotocol/{name}/dist/index.js"))
}

pub fn everything() -> Program {
    program(node(), &[&package("server-everything"), "stdio"])
}

pub fn filesystem(folder: &Path) -> Program {
    program(node(), &[&package("server-filesystem"), folder.to_str().unwrap()])
}

pub fn memory(file: &Path) -> Program {
    let mut program = program(node(), &[&package("server-memory")]);
    program.env.insert("MEMORY_FILE_PATH".into(), file.display().to_string());
    program
}

pub fn git(repository: &Path) -> Program {
    program(python("mcp2"), &["-m", "mcp_server_git", "--repository", repository.to_str().unwrap()])
}

pub fn fetch() -> Program {
    program(python("fetch"), &["-m", "mcp_server_fetch"])
}

/// Ours, on the TypeScript SDK: echo, book_table (a form), sign_in (a link), count (progress) and add_tool.
pub fn modern() -> Program {
    program(node(), &[&path("modern.mjs")])
}

/// Ours, on Python's `mcp` 1.x: add, and greet (a form).
pub fn python_v1() -> Program {
    program(python("mcp1"), &[&path("python_v1.py")])
}

/// The same tools on Python's `mcp` 2.x.
pub fn python_v2() -> Program {
    program(python("mcp2"), &[&path("python_v2.py")])
}

/// A server on a loopback port, with an empty environment. It ends when this is dropped.
pub struct Listening {
    pub url: String,
    _process: Child,
}

impl Listening {
    pub async fn everything() -> Self {
        Self::start(&["--require", &path("loopback.cjs"), &package("server-everything"), "streamableHttp"]).await
    }

    pub async fn modern() -> Self {
        Self::start(&[&path("modern.mjs"), "--http"]).await
    }

    /// At its /sse URL.
    pub async fn everything_on_sse() -> Self {
        let started = Self::start(&["--require", &path("loopback.cjs"), &package("server-everything"), "sse"]).await;
        Self { url: started.url.replace("/mcp", "/sse"), ..started }
    }

    /// With resources, prompts, roots, logs and tasks.
    pub async fn whole_modern() -> Self {
        Self::start(&[&path("modern.mjs"), "--http", "--whole"]).await
    }

    /// On Python's `mcp` 1.x, at its WebSocket URL: add, greet (a form) and the template `square://{number}`.
    pub async fn python(flags: &[&str]) -> Self {
        Self::run(python("mcp1"), &[&[&*path("python_remote.py")], flags].concat()).await
    }

    /// Ours, which bends the protocol as the quirks say. The URL has no path: add /mcp, /sse or /ws.
    pub async fn quirky(quirks: &str) -> Self {
        Self::start(&[&path("quirks.mjs"), quirks, "--http"]).await
    }

    async fn start(args: &[&str]) -> Self {
        Self::run(node(), args).await
    }

    async fn run(program: String, args: &[&str]) -> Self {
        let mut command = Command::new(program);
        command.args(args).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true);
        // On Windows, a program without this variable cannot open a socket.
        command.envs(std::env::var_os("SystemRoot").map(|folder| ("SystemRoot", folder)));
        let mut process = command.spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines();
        let url = within("the server's URL", async {
            loop {
                let line = lines.next_line().await.unwrap().expect("the server ended before it listened");
                if line.starts_with("http://127.0.0.1:") || line.starts_with("ws://127.0.0.1:") {
                    return line;
                }
            }
        })
        .await;
        // It logs each request there, and would die on a closed pipe.
        tokio::spawn(async move { while let Ok(Some(_)) = lines.next_line().await {} });
        Self { url, _process: process }
    }

    pub fn launch(&self) -> Launch {
        Launch::Http(Remote { url: self.url.clone(), ..Remote::default() })
    }
}
