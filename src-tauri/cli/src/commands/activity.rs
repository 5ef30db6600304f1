//! `wicket activity`.

use clap::Args;
use jiff::tz::TimeZone;
use wicket_core::Host;
use wicket_core::api::Call;

use super::Format;
use crate::exit::Result;
use crate::terminal::{Cell, cell, local_time, note, outcome_tone, print, print_json, table, word};

#[derive(Args)]
pub struct Activity {
    /// Show at most this many calls
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u32).range(1..))]
    limit: u32,
    /// Show only calls older than the one with this id
    #[arg(long, value_name = "ID")]
    before: Option<i64>,
    #[command(flatten)]
    format: Format,
}

impl Activity {
    pub async fn run(self, host: &Host) -> Result {
        let limit = self.limit as usize;
        let mut calls: Vec<Call> = Vec::new();
        // One more than the limit tells whether any were left out. The core may answer in smaller pages.
        while calls.len() <= limit {
            let wanted = (self.limit - calls.len() as u32).saturating_add(1);
            let page = host.activity(calls.last().map(|call| call.id).or(self.before), wanted, None).await?;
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
            note("No calls on record.");
        } else {
            let zone = TimeZone::system();
            let headings = ["ID", "WHEN", "SERVER", "TOOL", "ORIGIN", "VERDICT", "OUTCOME", "TOOK"];
            print(table(headings, calls.iter().map(|call| row(call, &zone)))).await?;
        }
        if let Some(last) = calls.last().filter(|_| has_more) {
            note(format_args!("There are older calls: pass --before {} or a larger --limit.", last.id));
        }
        Ok(())
    }
}

fn row(call: &Call, zone: &TimeZone) -> [Cell; 8] {
    [
        cell(call.id.to_string()),
        cell(local_time(call.started_at, zone)),
        cell(&call.server),
        cell(&call.tool),
        cell(word(call.origin)),
        cell(word(call.verdict)),
        outcome_tone(call.outcome).cell(word(call.outcome)),
        cell(call.duration_ms.map_or("-".to_owned(), |ms| format!("{ms} ms"))),
    ]
}
