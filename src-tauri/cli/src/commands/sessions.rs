//! `wicket session`: lists, pauses, resumes and ends sessions.

use clap::{Args, Subcommand};
use jiff::tz::TimeZone;
use wicket_core::Host;
use wicket_core::api::{Outcome, SessionFilter, SessionKind, SessionSummary};

use super::Format;
use crate::exit::{Result, Stop};
use crate::terminal::{Cell, Tone, cell, local_time, note, one_line, print, print_json, print_line, table};

#[derive(Subcommand)]
pub enum SessionCommand {
    /// List sessions, with the active ones first
    List {
        /// Show only the active sessions
        #[arg(long)]
        now: bool,
        /// Show at most this many sessions
        #[arg(long, value_name = "N", default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..))]
        limit: u32,
        #[command(flatten)]
        format: Format,
    },
    /// Hold a session's next calls until it is resumed
    Pause(Target),
    /// Let a paused session go on
    Resume(Target),
    /// End a session, and stop its instances
    End(Target),
    /// Hold the sessions of `wicket call --session` until none is left; that command starts this itself
    #[command(hide = true)]
    Hold,
}

#[derive(Args)]
pub struct Target {
    /// The session's id, or the name given to `wicket call --session`
    session: String,
    #[command(flatten)]
    format: Format,
}

impl SessionCommand {
    pub async fn run(self, host: &Host) -> Result {
        let (target, done) = match &self {
            Self::List { now, limit, format } => return list(host, *now, *limit, format).await,
            Self::Hold => return Ok(host.hold_scripts().await?),
            Self::Pause(target) => (target, "is paused. Its next calls wait until you resume it"),
            Self::Resume(target) => (target, "goes on"),
            Self::End(target) => (target, "has ended"),
        };
        let session = find(host, &target.session).await?;
        let id = session.id;
        if let Self::End(_) = self {
            // A script may end its own session. Ending any other takes an app's state away, or lifts a pause.
            if session.kind != SessionKind::Script || session.paused {
                crate::window::confirm(host, Vec::new()).await?;
            }
            host.sessions.end_session(id).await?;
        } else {
            host.sessions.pause_session(id, matches!(self, Self::Pause(_))).await?;
        }
        if target.format.json {
            return print_json(&host.sessions.get_session(id).await?).await;
        }
        print_line(&one_line(&format!("Session {id} ({}) {done}.", who(&session)))).await
    }
}

/// Finds a session by its id, or by a script's name. No such name is a number.
pub async fn find(host: &Host, text: &str) -> Result<SessionSummary> {
    if let Ok(id) = text.parse() {
        return Ok(host.sessions.get_session(id).await?);
    }
    host.sessions.find_script(text).await?.ok_or_else(|| {
        Stop::usage(format!("No open session is named {text}.")).hint("`wicket session list` shows each one's id.")
    })
}

async fn list(host: &Host, now: bool, limit: u32, format: &Format) -> Result {
    let filter = SessionFilter { now, ..SessionFilter::default() };
    let mut sessions = host.sessions.list_sessions(filter, limit.saturating_add(1)).await?;
    let has_more = sessions.len() > limit as usize;
    sessions.truncate(limit as usize);
    if format.json {
        print_json(&sessions).await?;
    } else if sessions.is_empty() {
        note(if now { "No session is at work." } else { "No sessions on record." });
    } else {
        let zone = TimeZone::system();
        let headings = ["ID", "WHO", "PROJECT", "STATE", "SINCE", "CALLS", "DOING"];
        print(table(headings, sessions.iter().map(|session| row(session, &zone)))).await?;
    }
    if has_more {
        note("There are older sessions: pass a larger --limit.");
    }
    Ok(())
}

fn who(session: &SessionSummary) -> String {
    let name = session.name.as_deref().unwrap_or("(deleted)");
    match session.kind {
        SessionKind::Person => "you".to_owned(),
        SessionKind::Chat => format!("chat {name}"),
        SessionKind::App => format!("app {name}"),
        SessionKind::Script => format!("script {name}"),
    }
}

fn row(session: &SessionSummary, zone: &TimeZone) -> [Cell; 7] {
    let open = session.open_call.as_ref();
    let state = if session.paused && session.can_go_on {
        Tone::Attention.cell("paused")
    } else if open.is_some_and(|open| open.call.outcome == Outcome::Waiting) {
        Tone::Attention.cell("waiting")
    } else if session.now {
        Tone::Good.cell("now")
    } else {
        Tone::Dim.cell(if session.can_go_on && session.ended_at.is_none() { "idle" } else { "ended" })
    };
    [
        cell(session.id.to_string()),
        cell(who(session)),
        cell(session.project_name.as_deref().unwrap_or("-")),
        state,
        cell(local_time(session.started_at, zone)),
        cell(session.calls.to_string()),
        cell(open.map_or("-".to_owned(), |open| format!("{}/{} {}", open.call.server, open.call.tool, open.summary))),
    ]
}
