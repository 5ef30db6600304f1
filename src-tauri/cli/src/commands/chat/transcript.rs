//! Prints a turn as it runs: the model's words on stdout, and its calls on stderr.
//!
//! It compares the current state with what it has printed, so no events are buffered while a question or a pager waits.

use std::collections::HashMap;
use std::io::IsTerminal;

use console::truncate_str;
use wicket_core::Host;
use wicket_core::api::{Block, CardState, Message, Outcome, Phase, Role, ToolCard, Turn, Verdict, summarize_arguments};

use crate::exit::Result;
use crate::terminal::{Tone, content, note, one_line, outcome_tone, print, prose, warn, word};

const PAGE: u32 = 4;
const WIDEST_DETAIL: usize = 160;

pub struct Transcript {
    chat: i64,
    /// The last message that is older than the turn or has been shown in full.
    done: i64,
    finished: Vec<Message>,
    /// The message that the turn was last seen at.
    current: Option<i64>,
    /// How much of each block has been printed, keyed by message and block: bytes for text, and lines for a call.
    shown: HashMap<(i64, usize), usize>,
    prints_answers: bool,
    is_mid_line: bool,
    announced_retry: i64,
    is_summarising: bool,
}

impl Transcript {
    pub fn new(chat: i64, earlier: i64, prints_answers: bool) -> Self {
        Self {
            chat,
            done: earlier,
            finished: Vec::new(),
            current: None,
            shown: HashMap::new(),
            prints_answers,
            is_mid_line: false,
            announced_retry: 0,
            is_summarising: false,
        }
    }

    pub fn into_messages(self) -> Vec<Message> {
        self.finished
    }

    /// Prints whatever is new. `turn` is `None` once the turn has ended.
    pub async fn catch_up(&mut self, host: &Host, turn: Option<&Turn>) -> Result {
        let running = turn.and_then(|turn| turn.message.as_ref());
        let id = running.map(|message| message.id);
        if turn.is_none() || (id.is_some() && id != self.current) {
            self.current = id;
            for message in self.stored_before(host, id).await? {
                self.show(host, &message).await?;
                self.done = message.id;
                self.finished.extend((message.role == Role::Assistant).then_some(message));
            }
        }
        if let Some(message) = running.filter(|message| message.id > self.done) {
            self.show(host, message).await?;
        }
        let is_summarising = turn.is_some_and(|turn| turn.phase == Phase::Summarising);
        if !std::mem::replace(&mut self.is_summarising, is_summarising) && is_summarising {
            self.end_line().await?;
            note(Tone::Dim.on_stderr("Summarising earlier messages…"));
        }
        if let Some(Phase::Waiting { problem, retry_at }) = turn.map(|turn| &turn.phase)
            && std::mem::replace(&mut self.announced_retry, *retry_at) != *retry_at
        {
            self.end_line().await?;
            let wait = (retry_at - jiff::Timestamp::now().as_millisecond()).max(0).unsigned_abs();
            warn(&format!("{} Asking again in {} s.", problem.message, wait.div_ceil(1000)));
        }
        Ok(())
    }

    /// Returns the stored messages that have not been shown in full, oldest first.
    async fn stored_before(&self, host: &Host, mut before: Option<i64>) -> Result<Vec<Message>> {
        let mut messages = Vec::new();
        loop {
            let page = host.chats.chat_messages(self.chat, before, PAGE).await?;
            let new: Vec<_> = page.into_iter().filter(|message| message.id > self.done).collect();
            let is_last = new.len() < PAGE as usize;
            before = new.first().map(|message| message.id);
            messages.splice(..0, new);
            if is_last {
                return Ok(messages);
            }
        }
    }

    async fn show(&mut self, host: &Host, message: &Message) -> Result {
        for (index, block) in message.blocks.iter().enumerate().filter(|_| message.role == Role::Assistant) {
            let shown = self.shown.get(&(message.id, index)).copied().unwrap_or_default();
            let total = match block {
                Block::Text { text } => {
                    self.print_rest(text, shown).await?;
                    text.len()
                }
                Block::Reasoning { .. } if std::io::stderr().is_terminal() => {
                    self.note_rest(vec![Tone::Dim.on_stderr("Thinking…").to_string()], shown).await?
                }
                Block::Tool { card } => {
                    let total = self.note_rest(call_lines(card), shown).await?;
                    if total > shown {
                        self.note_tables(host, card).await;
                    }
                    total
                }
                _ => 0,
            };
            self.shown.insert((message.id, index), total.max(shown));
        }
        Ok(())
    }

    /// Shows the start of the records that a call returned, to a person who reads the answer on a terminal.
    async fn note_tables(&self, host: &Host, card: &ToolCard) {
        let CardState::Call { call, .. } = &card.state else { return };
        let is_read = self.prints_answers && std::io::stdout().is_terminal() && std::io::stderr().is_terminal();
        // The answer goes on even if the call's record has been deleted meanwhile.
        if is_read
            && call.outcome == Outcome::Ok
            && let Ok(Some(result)) = host.activity.read_result(call.id).await
            && let Some(tables) = content::glimpse(result)
        {
            note(tables);
        }
    }

    async fn print_rest(&mut self, text: &str, shown: usize) -> Result {
        let Some(rest) = text.get(shown..).filter(|rest| self.prints_answers && !rest.is_empty()) else {
            return Ok(());
        };
        if shown == 0 {
            self.end_line().await?;
        }
        self.is_mid_line = !rest.ends_with('\n');
        print(prose(rest)).await
    }

    /// Prints the lines after the first `shown`, and returns the total number of lines.
    async fn note_rest(&mut self, lines: Vec<String>, shown: usize) -> Result<usize> {
        for line in lines.iter().skip(shown) {
            self.end_line().await?;
            note(line);
        }
        Ok(lines.len())
    }

    pub async fn end_line(&mut self) -> Result {
        if std::mem::take(&mut self.is_mid_line) { print("\n").await } else { Ok(()) }
    }

    /// Ends the line on which Ctrl+C was echoed. It does not write to stdout, which may be blocked.
    pub fn break_off(&self) {
        if std::io::stderr().is_terminal() {
            note("");
        }
    }
}

/// Returns a line for the call's start once it has been decided, and a second line once it has ended.
fn call_lines(card: &ToolCard) -> Vec<String> {
    let name = one_line(&card.server.as_ref().map_or(card.tool.clone(), |server| format!("{server}/{}", card.tool)));
    let brief = |text: &str| truncate_str(&one_line(text), WIDEST_DETAIL, "…").into_owned();
    let start = || {
        format!(
            "→ {} {}",
            Tone::Strong.on_stderr(&name),
            Tone::Dim.on_stderr(brief(&summarize_arguments(&card.arguments)))
        )
    };
    let end = |tone: Tone, outcome: &str, detail: &str| {
        format!("← {name}: {} {}", tone.on_stderr(format!("{outcome}.")), Tone::Dim.on_stderr(brief(detail)))
    };
    match &card.state {
        CardState::Pending => Vec::new(),
        CardState::Answered { is_error: false, .. } => vec![start()],
        CardState::Answered { text, .. } => vec![start(), end(Tone::Attention, "not run", text)],
        CardState::Call { call, .. } => match call.outcome {
            Outcome::Waiting => Vec::new(),
            Outcome::Running => vec![start()],
            outcome => {
                // A refusal's message is its reason after "The call did not run", which the outcome already says.
                let is_refusal = matches!(call.verdict, Verdict::Denied | Verdict::Refused);
                let detail = call.error.as_ref().filter(|_| !is_refusal).map_or(&call.reason, |error| &error.message);
                vec![start(), end(outcome_tone(outcome), &word(outcome), detail)]
            }
        },
    }
}
