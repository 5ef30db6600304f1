//! Exports a chat as one self-contained Markdown file.

use wicket_base::json;
use wicket_models::transcript::{Content, Entry, Media, MessageState, Role};

use super::summary::Summary;
use super::types::chats::{Chat, Ending};

/// Renders a chat. Attachments are included whole, and results as the model got them.
pub(super) fn markdown(chat: &Chat, entries: &[Entry], summaries: &[Summary]) -> String {
    let mut paragraphs = vec![format!("# {}", chat.title)];
    if !chat.instructions.is_empty() {
        paragraphs.push(format!("Instructions:\n\n{}", fenced(&chat.instructions)));
    }
    let mut speaker = None;
    for entry in entries {
        let name = entry.model.as_deref().filter(|_| entry.role == Role::Assistant).unwrap_or("You");
        let is_set_aside = chat.set_aside.contains(&entry.id);
        let heading = Some((name, is_set_aside));
        if speaker != heading || is_set_aside {
            paragraphs.push(format!("## {name}"));
        }
        speaker = heading;
        if is_set_aside {
            paragraphs.push("*Set aside after a retry or an edit: the model does not see this message.*".into());
        }
        for part in &entry.parts {
            write_part(&part.content, &mut paragraphs);
        }
        if entry.state != MessageState::Complete {
            paragraphs.push("*This answer is unfinished.*".into());
        }
        if let Some(summary) = summaries.iter().find(|summary| summary.through == entry.id) {
            paragraphs.push(format!("## The model's summary of the messages above\n\n{}", fenced(&summary.text)));
            speaker = None;
        }
    }
    // A turn can also end between two messages, each of which is whole.
    if chat.ending != Some(Ending::Answered) && entries.last().is_some_and(|last| last.state == MessageState::Complete)
    {
        paragraphs.push("*The last turn is unfinished.*".into());
    }
    paragraphs.join("\n\n") + "\n"
}

fn write_part(content: &Content, paragraphs: &mut Vec<String>) {
    match content {
        Content::Text(text) | Content::Reasoning(text) if text.trim().is_empty() => {}
        Content::Text(text) => paragraphs.push(with_fence_closed(text)),
        Content::Reasoning(text) => paragraphs.push(format!("Reasoning:\n\n{}", fenced(text))),
        Content::Media(image) => paragraphs.push(embedded(image)),
        Content::Attached(attached) => {
            let texts: Vec<&str> = attached.messages.iter().map(|(_, text)| text.as_str()).collect();
            let server = attached.server.as_ref().map(|server| format!("{server} · ")).unwrap_or_default();
            let text = format!("{server}{}\n{}", attached.name, texts.join("\n\n"));
            paragraphs.push(format!("Attachment:\n\n{}", fenced(&text)));
            paragraphs.extend(attached.media.iter().map(embedded));
        }
        Content::Call(call) => {
            let (name, arguments) = match &call.target {
                Some(target) => (format!("{} · {}", target.name.server, target.name.tool), &target.arguments),
                None => (call.name.clone(), &call.arguments),
            };
            paragraphs.push(format!("Tool call:\n\n{}", fenced(&format!("{name}\n{}", json::pretty(arguments)))));
            if let Some(result) = &call.result {
                let label = if result.is_error { "Error" } else { "Result" };
                paragraphs.push(format!("{label}:\n\n{}", fenced(&result.text)));
                paragraphs.extend(result.images.iter().map(embedded));
            }
        }
    }
}

/// Embeds an image or a PDF as a data URL. Its type and Base64 were checked when it was stored, so neither can end the link.
fn embedded(media: &Media) -> String {
    format!("{}({})", if media.is_pdf() { "[PDF]" } else { "![Image]" }, media.data_url())
}

/// Wraps text in a code fence that is longer than any inside it, so that a server's words cannot escape.
fn fenced(text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}text\n{text}\n{fence}")
}

/// Closes a code block that the text leaves open, which would swallow the rest of the file.
fn with_fence_closed(text: &str) -> String {
    let mut open: Option<(&str, &str)> = None;
    for line in text.lines() {
        let (indent, line) = line.split_at(line.len() - line.trim_start().len());
        let Some(mark) = line.chars().next().filter(|mark| matches!(mark, '`' | '~')) else { continue };
        let (fence, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
        match open {
            None if fence.len() >= 3 && !rest.contains('`') => open = Some((indent, fence)),
            Some((_, opening)) if fence.starts_with(opening) && rest.trim().is_empty() => open = None,
            _ => {}
        }
    }
    open.map_or_else(|| text.to_owned(), |(indent, fence)| format!("{text}\n{indent}{fence}"))
}
