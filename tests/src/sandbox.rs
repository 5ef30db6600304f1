//! A temporary folder with a Wicket home in it, and the built `wicket` binary pointed there.

use std::path::{Path, PathBuf};
use std::process::{Output, Stdio};
use std::sync::{Arc, Once};

use serde_json::Value;
use tempfile::TempDir;
use tokio::process::Command;
use wicket_base::Home;
use wicket_base::files::when_free;
use wicket_base::paths::canonical;
use wicket_core::api::Program;

use crate::within;

const SESSION_BUS: &str = "DBUS_SESSION_BUS_ADDRESS";

/// A binary of this workspace. Test executables live one folder below the binaries.
pub fn binary(name: &str) -> PathBuf {
    let test = std::env::current_exe().unwrap();
    let path = test.ancestors().nth(2).unwrap().join(name).with_extension(std::env::consts::EXE_EXTENSION);
    assert!(path.exists(), "{} is missing: run `cargo build --workspace --bins`", path.display());
    path
}

/// Clones share the folder, which goes with the last of them.
#[derive(Clone)]
pub struct Sandbox {
    root: PathBuf,
    _folder: Arc<TempDir>,
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Sandbox {
    pub fn new() -> Self {
        let folder = tempfile::Builder::new().prefix("wicket-test").tempdir().unwrap();
        // Servers report their folder with links resolved, and on macOS the temporary folder is behind one.
        let root = canonical(folder.path()).unwrap();
        let sandbox = Self { root, _folder: Arc::new(folder) };
        sandbox.folder("user");
        static LEAVE_SESSION_BUS: Once = Once::new();
        // SAFETY: nextest gives each test its own process, and a test makes a sandbox before it starts other work.
        #[expect(unsafe_code)]
        LEAVE_SESSION_BUS.call_once(|| unsafe { std::env::set_var(SESSION_BUS, sandbox.absent_bus()) });
        sandbox
    }

    /// Keeps hosts, in this process and in commands, away from the keychain of whoever runs the tests.
    fn absent_bus(&self) -> String {
        format!("unix:path={}", self.path("no-bus").display())
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root.join(name.replace('/', std::path::MAIN_SEPARATOR_STR))
    }

    /// Makes a folder.
    pub fn folder(&self, name: &str) -> PathBuf {
        std::fs::create_dir_all(self.path(name)).unwrap();
        self.path(name)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Writes an executable shell script.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        use std::os::unix::fs::PermissionsExt;
        let path = self.write(name, format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(&path, std::fs::Permissions::from_mode(0o755)).unwrap();
        path
    }

    /// The value of `WICKET_HOME`.
    pub fn home_dir(&self) -> PathBuf {
        self.path("home")
    }

    pub fn home(&self) -> Home {
        Home::at(self.home_dir()).unwrap()
    }

    /// Replaces `mcp.json` in one step, as an editor would.
    pub fn write_config(&self, contents: impl AsRef<[u8]>) {
        self.home().create().unwrap();
        let next = self.write("next-mcp.json", contents);
        when_free(|| std::fs::rename(&next, self.home().config_file())).unwrap();
    }

    pub fn read_config(&self) -> String {
        std::fs::read_to_string(self.home().config_file()).unwrap()
    }

    /// `wicket ARGS` with no terminal, in the sandbox's root, with only the variables that it needs.
    /// The home folder is `user`.
    pub fn wicket(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary("wicket"));
        command.args(args).current_dir(&self.root).env_clear();
        for name in ["PATH", "SystemRoot", "PATHEXT"] {
            command.envs(std::env::var_os(name).map(|value| (name, value)));
        }
        command.env("WICKET_HOME", self.home_dir()).env("HOME", self.path("user")).env("SHELL", "/bin/sh");
        command.envs(cfg!(windows).then(|| ("USERPROFILE", self.path("user"))));
        command.env(SESSION_BUS, self.absent_bus());
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped()).kill_on_drop(true);
        command
    }

    /// Runs `wicket ARGS` to its end.
    pub async fn run(&self, args: &[&str]) -> Ran {
        Ran::of(&mut self.wicket(args)).await
    }

    /// The `wicket add` that saves and consents to `program`.
    pub fn add_command(&self, name: &str, program: &Program) -> Command {
        let mut command = self.wicket(&["add", name]);
        for (key, value) in &program.env {
            command.arg("-e").arg(format!("{key}={value}"));
        }
        if let Some(cwd) = &program.cwd {
            command.args(["--cwd", cwd]);
        }
        command.arg("--").arg(&program.command).args(&program.args);
        command
    }

    pub async fn add(&self, name: &str, program: &Program) {
        Ran::of(&mut self.add_command(name, program)).await.expect_code(0);
    }
}

/// A command that has ended.
#[derive(Debug)]
pub struct Ran {
    /// Absent after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }
}

impl Ran {
    pub async fn of(command: &mut Command) -> Self {
        within(&format!("{:?} to end", command.as_std()), command.output()).await.unwrap().into()
    }

    #[track_caller]
    pub fn expect_code(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self:#?}");
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|cause| panic!("stdout is not JSON: {cause}: {self:#?}"))
    }
}
