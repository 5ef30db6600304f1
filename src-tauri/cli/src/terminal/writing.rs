//! Reads and edits text of several lines, without switching the terminal to raw mode.

use std::time::Duration;

use wicket_core::api::Draft;

use super::{Keyboard, note, one_line};

/// Lines that follow each other faster than this were pasted together.
const PASTE_GAP: Duration = Duration::from_millis(50);

impl Keyboard {
    /// Reads a message: one line, and any that were pasted with it or that follow a trailing backslash.
    pub async fn message(&mut self, prompt: &str) -> Option<Draft> {
        let mut text = self.line(prompt).await?;
        let mut is_pasted = false;
        loop {
            let more = match tokio::time::timeout(PASTE_GAP, self.next_line()).await {
                Ok(Some(pasted)) => {
                    is_pasted = true;
                    pasted
                }
                _ if text.ends_with('\\') => {
                    text.pop();
                    self.line("…").await?
                }
                _ => return Some(if is_pasted { Draft::pasted(text) } else { Draft::typed(text) }),
            };
            text.push('\n');
            text += &more;
        }
    }

    /// Reads lines until one holds only a dot.
    pub async fn paragraphs(&mut self) -> Option<String> {
        let mut lines = Vec::new();
        loop {
            match self.line("  >").await? {
                end if end == "." => return Some(lines.join("\n")),
                line => lines.push(line),
            }
        }
    }

    pub async fn edit(&mut self, title: &str, text: &mut String) -> Option<()> {
        loop {
            let mut lines: Vec<_> = text.lines().map(str::to_owned).collect();
            note(format_args!("{title}:"));
            for (index, line) in lines.iter().enumerate() {
                note(format_args!("{:>3} │ {}", index + 1, one_line(line)));
            }
            let next = lines.len() + 1;
            let chosen = self.line(&format!("Line to change ({next} adds one; Enter when done) >")).await?;
            if chosen.trim().is_empty() {
                return Some(());
            }
            let Some(number) = chosen.trim().parse().ok().filter(|number| (1..=next).contains(number)) else {
                continue;
            };
            let new = self.line("New text (Enter removes the line) >").await?;
            lines.splice(number - 1..number.min(next - 1), Some(new).filter(|new| !new.is_empty()));
            *text = lines.join("\n");
        }
    }
}
