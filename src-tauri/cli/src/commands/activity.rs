//! `wicket activity`: lists, exports and deletes the record of calls.

use std::time::Duration;

use clap::Args;
use jiff::Span;
use jiff::tz::TimeZone;
use tokio::io::{AsyncBufReadExt, BufReader};
use wicket_core::api::{ActivityFilter, Call, CallKind, Origin, Outcome, Verdict};
use wicket_core::{Host, api};

use super::Format;
use crate::exit::{Result, Stop};
use crate::flags::{by_name, from_now, span};
use crate::terminal::{
    Cell, ProgressLine, Tone, cell, counted, json_line, local_time, note, one_line, outcome_tone, print, print_json,
    print_line, require_yes, table, word,
};

const REDRAW_INTERVAL: Duration = Duration::from_millis(100);
const EXPORT_BATCH_BYTES: usize = 256 << 10;

#[derive(Args)]
pub struct Activity {
    /// Show at most this many entries
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Show only entries older than the one with this id
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
    /// Print every matching entry as JSON Lines, with its arguments and result
    #[arg(long, conflicts_with_all = ["limit", "before", "json"])]
    export: bool,
    /// Delete every matching entry for good
    #[arg(long, conflicts_with_all = ["limit", "before", "json", "export"])]
    delete: bool,
    /// Delete without being asked
    #[arg(short, long, requires = "delete")]
    yes: bool,
    #[command(flatten)]
    format: Format,
    #[command(flatten)]
    filters: Filters,
}

#[derive(Args)]
#[command(next_help_heading = "Filters")]
struct Filters {
    /// Only entries that have all these words in their server, tool, reason or arguments
    words: Vec<String>,
    /// Only the entry with this id
    #[arg(long)]
    id: Option<i64>,
    /// Only entries of this session, given by its id or a script's name
    #[arg(long, value_name = "ID")]
    session: Option<String>,
    /// Only this server's entries
    #[arg(long)]
    server: Option<String>,
    /// Only this tool's entries
    #[arg(long)]
    tool: Option<String>,
    /// Only this kind of entry: call, sampling, elicitation, read, prompt or undo
    #[arg(long, value_parser = by_name::<CallKind>)]
    kind: Option<CallKind>,
    /// Only requests from person (you), chat, app, view or server
    #[arg(long, value_parser = by_name::<Origin>)]
    origin: Option<Origin>,
    /// Only this connected app's entries
    #[arg(long, value_name = "NAME")]
    app: Option<String>,
    /// Only this verdict: asked, allowed, approved, denied or refused
    #[arg(long, value_parser = by_name::<Verdict>)]
    verdict: Option<Verdict>,
    /// Only this outcome: waiting, running, ok, tool-error, failed, cancelled, timed-out, not-run or unknown
    #[arg(long, value_parser = by_name::<Outcome>)]
    outcome: Option<Outcome>,
    /// Only entries older than this, such as 12h or 30d
    #[arg(long, value_name = "TIME", value_parser = span)]
    older_than: Option<Span>,
}

impl Filters {
    async fn read(&self, host: &Host) -> Result<ActivityFilter> {
        let session = match &self.session {
            Some(text) => Some(match text.parse() {
                Ok(id) => id,
                Err(_) => super::sessions::find(host, text).await?.id,
            }),
            None => None,
        };
        Ok(ActivityFilter {
            query: self.words.join(" "),
            id: self.id,
            session,
            kind: self.kind,
            server: self.server.clone(),
            tool: self.tool.clone(),
            origin: self.origin,
            app: self.app.clone(),
            verdict: self.verdict,
            outcome: self.outcome,
            older_than: self.older_than.map(|age| from_now(-age)).transpose()?,
        })
    }
}

impl Activity {
    pub async fn run(self, host: &Host) -> Result {
        let filter = self.filters.read(host).await?;
        if self.export {
            return export(host, filter).await;
        }
        if self.delete {
            let what = if filter == ActivityFilter::default() { "the whole record" } else { "all that match" };
            require_yes(self.yes, &format!("Delete {what}, for good?"), "Nothing was deleted.").await?;
            let count = follow_deletion(host, host.activity.delete_activity(filter)).await?;
            return print_line(&format!("Deleted {}.", counted(count, "record"))).await;
        }
        let limit = self.limit as usize;
        let mut calls: Vec<Call> = Vec::new();
        // Asking for one more than the limit shows whether any were left out. The core may answer in smaller pages.
        while calls.len() <= limit {
            let wanted = (self.limit - calls.len() as u32).saturating_add(1);
            let page = host
                .activity
                .activity(calls.last().map(|call| call.id).or(self.before), wanted, Some(filter.clone()))
                .await?;
            if page.is_empty() {
                break;
            }
            calls.extend(page);
        }
        let has_more = calls.len() > limit;
        calls.truncate(limit);
        if self.format.json {
            print_json(&calls).await?;
        } else if calls.is_empty() {
            note(if filter == ActivityFilter::default() {
                "No calls on record."
            } else {
                "Nothing on record matches."
            });
        } else {
            let zone = TimeZone::system();
            let headings = ["ID", "WHEN", "SESSION", "SERVER", "TOOL", "ORIGIN", "VERDICT", "OUTCOME", "TOOK", "WHY"];
            print(table(headings, calls.iter().map(|call| row(call, &zone)))).await?;
            // These stand below the table, which would cut a command short to fit the terminal.
            print(calls.iter().filter_map(hint).collect::<String>()).await?;
        }
        if let Some(last) = calls.last().filter(|_| has_more) {
            note(format_args!("There are older calls: pass --before {} or a larger --limit.", last.id));
        }
        Ok(())
    }
}

/// Waits for a deletion of activity, and shows its progress meanwhile.
pub(super) async fn follow_deletion(host: &Host, deletion: impl Future<Output = api::Result<usize>>) -> Result<usize> {
    let mut deletion = std::pin::pin!(deletion);
    let mut line = ProgressLine::default();
    let count = loop {
        if let Ok(ended) = tokio::time::timeout(REDRAW_INTERVAL, &mut deletion).await {
            break ended?;
        }
        if let Some(progress) = host.snapshot().cleanup {
            line.show(&progress);
        }
    };
    line.clear();
    if host.activity.has_space_to_give_back().await? {
        note(
            "The store has not shrunk yet, because calls were running. \
             The app shrinks it at a quiet moment, and so does this command when you run it again.",
        );
    }
    Ok(count)
}

/// Exports the matching calls through `json_line`, which keeps a result from controlling a terminal.
async fn export(host: &Host, filter: ActivityFilter) -> Result {
    let (writer, reader) = tokio::io::duplex(EXPORT_BATCH_BYTES);
    let printing = async {
        let mut lines = BufReader::new(reader).lines();
        // Each print is a trip to another thread, so many lines go together.
        let mut batch = String::new();
        // Reading JSON from an in-memory pipe cannot fail, so an error is treated as the end.
        while let Ok(Some(line)) = lines.next_line().await {
            batch += &json_line(&line);
            if batch.len() >= EXPORT_BATCH_BYTES {
                print(std::mem::take(&mut batch)).await?;
            }
        }
        print(batch).await
    };
    tokio::try_join!(async { host.activity.write_activity(filter, writer).await.map_err(Stop::from) }, printing)
        .map(drop)
}

fn changed_files(call: &Call) -> String {
    let Some(changes) = &call.changes else { return String::new() };
    let state = if changes.undone == changes.files { "undone" } else { "changed" };
    format!(", {} {state}", counted(changes.files as usize, "file"))
}

/// A headless gateway has no window, so this is where the person learns how to allow what it refused.
fn hint(call: &Call) -> Option<String> {
    let hint = call.error.as_ref()?.hint.as_ref().filter(|_| call.app.is_some() && call.verdict == Verdict::Refused)?;
    Some(format!("Call {}: {}\n", call.id, one_line(hint)))
}

fn row(call: &Call, zone: &TimeZone) -> [Cell; 10] {
    [
        cell(call.id.to_string()),
        cell(local_time(call.started_at, zone)),
        cell(call.session.map_or("-".to_owned(), |id| id.to_string())),
        cell(&call.server),
        match call.kind {
            CallKind::Call | CallKind::Undo => cell(&call.tool),
            question => cell(format!("{} ({})", call.tool, word(question)).trim_start()),
        },
        cell(call.app.as_ref().map_or_else(|| word(call.origin), |app| format!("app {app}"))),
        cell(word(call.verdict)),
        match call.output_problems[..] {
            [] => outcome_tone(call.outcome).cell(word(call.outcome) + &changed_files(call)),
            _ => Tone::Attention.cell(word(call.outcome) + ", breaks outputSchema"),
        },
        cell(call.duration_ms.map_or("-".to_owned(), |ms| format!("{ms} ms"))),
        cell(&call.reason),
    ]
}
