//! Writes results to stdout, and everything else to stderr.

use std::fmt::Display;
use std::io::{ErrorKind, IsTerminal, Write};

use console::{Style, StyledObject};
use serde::Serialize;
use tokio::io::AsyncWriteExt;
use wicket_base::text::{visible, visible_prose};

use crate::exit::{Result, Status, Stop};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Tone {
    Plain,
    Strong,
    Dim,
    Good,
    Attention,
    Danger,
}

impl Tone {
    fn style(self) -> Style {
        let style = Style::new();
        match self {
            Self::Plain => style,
            Self::Strong => style.bold(),
            Self::Dim => style.dim(),
            Self::Good => style.green(),
            Self::Attention => style.yellow(),
            Self::Danger => style.red(),
        }
    }

    pub fn on_stdout<T>(self, text: T) -> StyledObject<T> {
        self.style().apply_to(text)
    }

    pub fn on_stderr<T>(self, text: T) -> StyledObject<T> {
        self.style().for_stderr().apply_to(text)
    }
}

/// Escapes text so that it can neither control the terminal nor start a new line.
pub fn one_line(text: &str) -> String {
    visible(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Escapes a model's words for the terminal. It keeps the joiners that emoji and some scripts need.
pub fn prose(text: &str) -> String {
    const JOINERS: [char; 3] = ['\u{200c}', '\u{200d}', '\u{fe0f}'];
    let text = text.replace('\r', "");
    let joiners = text.matches(JOINERS).chain([""]);
    text.split(JOINERS).zip(joiners).map(|(part, joiner)| visible_prose(part).into_owned() + joiner).collect()
}

/// Indents somebody else's text behind a bar, so that it cannot pass for Wicket's own.
pub fn quoted(text: &str) -> String {
    text.lines().map(|line| format!("  │ {}", visible(line))).collect::<Vec<_>>().join("\n")
}

/// Writes a line to stderr as it is. With stderr closed there is nowhere left to report a failure.
pub fn note(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn warn(text: &str) {
    note(format_args!("{} {}", Tone::Attention.on_stderr("warning:"), one_line(text)));
}

/// Writes to stdout as it is. It is async so that Ctrl+C still works while a pager is not reading.
pub async fn print(text: impl AsRef<[u8]>) -> Result {
    let mut stdout = tokio::io::stdout();
    let written = async {
        stdout.write_all(text.as_ref()).await?;
        stdout.flush().await
    };
    match written.await {
        Err(cause) if cause.kind() != ErrorKind::BrokenPipe => {
            Err(Stop::new(Status::Failed, format!("Could not write the output: {cause}.")))
        }
        // A reader such as `head` has had all that it wants.
        _ => Ok(()),
    }
}

pub async fn print_line(text: &str) -> Result {
    print(one_line(text) + "\n").await
}

pub async fn print_json(value: &impl Serialize) -> Result {
    let text = serde_json::to_string(value)
        .map_err(|cause| Stop::new(Status::Failed, format!("Could not write JSON: {cause}.")))?;
    print_json_text(&text).await
}

pub async fn print_json_text(text: &str) -> Result {
    print(json_line(text)).await
}

/// Returns JSON text as it is printed: unchanged to a pipe, and indented on a terminal.
pub fn json_line(text: &str) -> String {
    if std::io::stdout().is_terminal() {
        escape_high_controls(&wicket_base::json::pretty(text)) + "\n"
    } else {
        format!("{text}\n")
    }
}

/// JSON may hold DEL and the C1 controls unescaped, and some terminals obey them.
fn escape_high_controls(json: &str) -> String {
    let mut escaped = String::with_capacity(json.len());
    for character in json.chars() {
        match character {
            '\u{7f}'..='\u{9f}' => escaped += &format!("\\u{:04x}", u32::from(character)),
            _ => escaped.push(character),
        }
    }
    escaped
}
