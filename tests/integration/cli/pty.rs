//! `wicket` on a real pseudo-terminal, which util-linux's `script` provides.

use std::process::Stdio;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::process::{Child, Command};
use wicket_tests::{DEADLINE, Sandbox};

pub const CTRL_C: &str = "\u{3}";
pub const CTRL_D: &str = "\u{4}";

pub struct Pty {
    process: Child,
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
        let line = format!("stty cols 120 rows 40; exec {}", words.join(" "));
        let mut command = Command::new("script");
        command.args(["--quiet", "--return", "--flush", "--command", &line, "/dev/null"]);
        command
            .env_clear()
            .env("TERM", "xterm")
            .envs(wicket.get_envs().filter_map(|(name, value)| Some((name, value?))));
        command.current_dir(wicket.get_current_dir().unwrap());
        let process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).kill_on_drop(true).spawn().unwrap();
        Self { process, screen: Vec::new(), seen: 0 }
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
