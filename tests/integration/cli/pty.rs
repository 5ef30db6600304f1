//! `wicket` on a real pseudo-terminal, which util-linux's `script` provides.

use std::path::PathBuf;
use std::process::Stdio;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use wicket_tests::{DEADLINE, Ran, Sandbox, until};

pub const CTRL_C: &str = "\u{3}";
pub const CTRL_D: &str = "\u{4}";

pub struct Pty {
    process: Child,
    /// The file that names the terminal's device.
    name_file: PathBuf,
    screen: Vec<u8>,
    /// How much of the screen earlier expectations have used.
    seen: usize,
}

impl Pty {
    pub fn run(sandbox: &Sandbox, args: &[&str]) -> Self {
        Self::of(sandbox.wicket(args).env("NO_COLOR", "1"))
    }

    pub fn of(wicket: &Command) -> Self {
        let wicket = wicket.as_std();
        let words = [wicket.get_program()].into_iter().chain(wicket.get_args());
        let words: Vec<_> = words.map(|word| format!("'{}'", word.to_str().unwrap().replace('\'', r"'\''"))).collect();
        let line = format!("tty > tty-name; stty cols 120 rows 40; exec {}", words.join(" "));
        let mut command = Command::new("script");
        command.args(["--quiet", "--return", "--flush", "--command", &line, "/dev/null"]);
        command
            .env_clear()
            .env("TERM", "xterm")
            .envs(wicket.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(wicket.get_current_dir().unwrap());
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        Self { process, name_file: wicket.get_current_dir().unwrap().join("tty-name"), screen: Vec::new(), seen: 0 }
    }

    fn text(&self) -> String {
        String::from_utf8_lossy(&self.screen).into_owned()
    }

    /// False at the end of the output.
    async fn read(&mut self, wanted: &str) -> bool {
        let read = self.process.stdout.as_mut().unwrap().read_buf(&mut self.screen);
        match tokio::time::timeout(DEADLINE, read).await {
            Ok(count) => count.unwrap() > 0,
            Err(_) => panic!("gave up waiting for {wanted:?} after:\n{}", self.text()),
        }
    }

    pub async fn expect(&mut self, wanted: &str) {
        loop {
            if let Some(at) = self.screen[self.seen..].windows(wanted.len()).position(|part| part == wanted.as_bytes())
            {
                self.seen += at + wanted.len();
                return;
            }
            assert!(self.read(wanted).await, "it ended before {wanted:?}:\n{}", self.text());
        }
    }

    /// Echo goes off a moment after such a prompt appears.
    pub async fn expect_hidden_prompt(&mut self, prompt: &str) {
        self.expect(prompt).await;
        let device = std::fs::read_to_string(&self.name_file).unwrap();
        let modes = async || Ran::of(Command::new("stty").args(["-F", device.trim()])).await.stdout;
        until("echo to go off", async || modes().await.split_whitespace().any(|mode| mode == "-echo")).await;
    }

    pub async fn press(&mut self, keys: &str) {
        self.process.stdin.as_mut().unwrap().write_all(keys.as_bytes()).await.unwrap();
    }

    /// Waits for `prompt`, then types a line.
    pub async fn reply(&mut self, prompt: &str, line: &str) {
        self.expect(prompt).await;
        self.press(&format!("{line}\r")).await;
    }

    /// Everything that was shown.
    pub async fn expect_code(mut self, code: i32) -> String {
        while self.read("the end").await {}
        assert_eq!(self.process.wait().await.unwrap().code(), Some(code), "{}", self.text());
        self.text()
    }
}
