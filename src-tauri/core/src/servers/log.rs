//! The last lines that a server wrote outside the protocol, with Wicket's own remarks.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use parking_lot::Mutex;
use regex::Regex;

use crate::api::{Change, LogLine, LogSource};
use crate::board::Board;
use crate::secrets::Mask;
use crate::text::excerpt;

const LINES_KEPT: usize = 2000;
const LINE_BYTES: usize = 4096;
const TAIL_LINES: usize = 20;
const ANNOUNCE_DELAY: Duration = Duration::from_millis(100);

pub(crate) struct Log {
    server: String,
    board: Arc<Board>,
    pub masks: Arc<Mask>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    lines: VecDeque<LogLine>,
    count: u64,
    announcing: bool,
}

impl Log {
    pub fn new(server: &str, board: Arc<Board>, masks: Arc<Mask>) -> Arc<Self> {
        Arc::new(Self { server: server.to_owned(), board, masks, state: Mutex::default() })
    }

    pub fn push(self: &Arc<Self>, source: LogSource, text: &str) {
        static COLOUR: LazyLock<Regex> =
            LazyLock::new(|| Regex::new(r"\x1b\[[0-9;?]*[A-Za-z]").expect("a valid pattern"));
        let text = if text.contains('\x1b') { COLOUR.replace_all(text, "") } else { text.into() };
        if text.trim().is_empty() {
            return;
        }
        let text = self.masks.text(&text);
        let mut state = self.state.lock();
        state.count += 1;
        let line = LogLine { number: state.count, at: crate::now(), source, text: excerpt(&text, LINE_BYTES).into() };
        if state.lines.len() == LINES_KEPT {
            state.lines.pop_front();
        }
        state.lines.push_back(line);
        // However fast a server writes, front ends hear of it ten times a second at most.
        if !std::mem::replace(&mut state.announcing, true) {
            let log = self.clone();
            tokio::spawn(async move {
                tokio::time::sleep(ANNOUNCE_DELAY).await;
                log.state.lock().announcing = false;
                log.board.publish(Change::LogGrew { server: log.server.clone() });
            });
        }
    }

    pub fn remark(self: &Arc<Self>, text: impl AsRef<str>) {
        self.push(LogSource::Wicket, text.as_ref());
    }

    /// The number of the last line.
    pub fn position(&self) -> u64 {
        self.state.lock().count
    }

    pub fn lines_after(&self, number: u64) -> Vec<LogLine> {
        self.state.lock().lines.iter().filter(|line| line.number > number).cloned().collect()
    }

    pub fn stderr_tail(&self, after: u64) -> Vec<String> {
        let mut lines = self.lines_after(after);
        lines.retain(|line| line.source == LogSource::Stderr);
        lines.split_off(lines.len().saturating_sub(TAIL_LINES)).into_iter().map(|line| line.text).collect()
    }
}
