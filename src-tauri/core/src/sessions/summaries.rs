//! Reads the list of sessions, with what each has done and is doing.

use std::collections::HashSet;
use std::path::PathBuf;

use sqlx::sqlite::SqliteRow;
use sqlx::{ConnectOptions, Connection, Row};
use wicket_base::{Result, json};

use super::Sessions;
use super::types::{OpenCall, SessionFilter, SessionKind, SessionSummary};
use crate::activity::file_changes::ChangeCount;
use crate::activity::summary::subject_in;
use crate::activity::types::ActivityFilter;
use crate::projects::folders;

const SEARCH_PAGE: u32 = 2000;

/// The page of sessions is chosen first, so that only its calls are counted. Each count reads only an index.
const SUMMARIES: &str = "
    WITH unfinished AS MATERIALIZED (
        SELECT session, ifnull(min(iif(outcome = 'waiting', id, NULL)), max(id)) AS open_call
        FROM calls INDEXED BY calls_unfinished WHERE outcome IN ('waiting', 'running') GROUP BY session
    ), page AS MATERIALIZED (
        SELECT sessions.*, open_call, process IS NOT NULL OR open_call IS NOT NULL AS is_now,
               (SELECT started_at FROM calls WHERE calls.session = sessions.id ORDER BY calls.id DESC LIMIT 1) AS last_at
        FROM sessions LEFT JOIN unfinished ON unfinished.session = sessions.id
        WHERE (?1 IS NULL OR id = ?1) AND (?2 IS NULL OR project = ?2) AND (is_now OR NOT ?3)
            AND (?4 IS NULL OR id IN (SELECT value FROM json_each(?4)))
            AND (is_now OR ?1 IS NOT NULL OR last_at IS NOT NULL OR paused AND ended_at IS NULL)
        ORDER BY is_now DESC, iif(is_now, started_at, ifnull(last_at, started_at)) DESC, id DESC LIMIT ?5
    )
    SELECT page.*, {changed} AS changed, (SELECT title FROM chats WHERE chats.id = page.chat) AS title,
           NOT EXISTS (SELECT 1 FROM past_sessions WHERE past_sessions.id = page.id) AS is_current,
           (SELECT json_group_array(host ORDER BY host) FROM session_hosts WHERE session = page.id) AS hosts,
           (SELECT count(*) FROM calls WHERE session = page.id) AS calls,
           (SELECT count(*) FROM calls WHERE session = page.id AND verdict != 'allowed') AS not_allowed,
           (SELECT count(*) FROM calls WHERE session = page.id AND verdict != 'allowed' AND verdict = 'approved')
               AS approved,
           (SELECT count(*) FROM calls WHERE session = page.id AND verdict != 'allowed' AND verdict = 'denied')
               AS denied,
           (SELECT count(*) FROM calls WHERE session = page.id AND verdict != 'allowed' AND verdict = 'refused')
               AS refused
    FROM page ORDER BY is_now DESC, iif(is_now, started_at, ifnull(last_at, started_at)) DESC, id DESC";

impl Sessions {
    pub(super) async fn summaries(&self, filter: &SessionFilter, limit: u32) -> Result<Vec<SessionSummary>> {
        let found = match filter.query.trim() {
            "" => None,
            words => Some(json::text(&self.sessions_with_words(words, limit).await?)),
        };
        // Counting a long session's calls takes a while, so it has a connection of its own and no call waits for it.
        let mut connection = self.db.options.connect().await?;
        let text = sqlx::AssertSqlSafe(SUMMARIES.replace("{changed}", &ChangeCount::of_session("page.id")));
        let query = sqlx::query(text).bind(filter.id).bind(filter.project).bind(filter.now).bind(found);
        let rows = query.bind(limit).fetch_all(&mut connection).await?;
        connection.close().await?;
        let mut summaries = Vec::new();
        for row in &rows {
            let open_call = match row.try_get("open_call")? {
                // The call may have ended and been deleted since the list was read.
                Some(id) => self.calls.call(id).await.ok(),
                None => None,
            };
            let project = row.try_get::<Option<String>, _>("folder")?.map(PathBuf::from);
            let open_call = open_call.map(|detail| OpenCall {
                summary: subject_in(project.as_deref(), &detail.arguments),
                call: detail.call,
            });
            summaries.push(SessionSummary { open_call, ..read_summary(row)? });
        }
        Ok(summaries)
    }

    /// Says in a few words what a call is about, with paths given from its session's project.
    pub async fn call_subject(&self, id: i64) -> Result<String> {
        let arguments = self.calls.call_arguments(id).await?;
        let query =
            sqlx::query_scalar("SELECT folder FROM sessions WHERE id = (SELECT session FROM calls WHERE id = ?)");
        let folder: Option<Option<String>> = query.bind(id).fetch_optional(&mut *self.db.connection().await?).await?;
        Ok(subject_in(folder.flatten().map(PathBuf::from).as_deref(), &arguments))
    }

    /// Returns the latest sessions that have a call with all of these words.
    async fn sessions_with_words(&self, words: &str, limit: u32) -> Result<HashSet<i64>> {
        let filter = ActivityFilter { query: words.to_owned(), ..ActivityFilter::default() };
        let mut sessions = HashSet::new();
        let mut before = None;
        loop {
            let page = self.calls.calls(&filter, before, SEARCH_PAGE).await?;
            sessions.extend(page.iter().filter_map(|call| call.session));
            if page.len() < SEARCH_PAGE as usize || sessions.len() >= limit as usize {
                return Ok(sessions);
            }
            before = page.last().map(|call| call.id);
        }
    }
}

fn read_summary(row: &SqliteRow) -> Result<SessionSummary> {
    let kind = row.try_get("kind")?;
    let project = row.try_get::<Option<String>, _>("folder")?.map(PathBuf::from);
    let started_at = row.try_get("started_at")?;
    let calls: u32 = row.try_get("calls")?;
    let is_today = jiff::Timestamp::from_millisecond(started_at)
        .is_ok_and(|start| start.to_zoned(jiff::tz::TimeZone::system()).date() == jiff::Zoned::now().date());
    Ok(SessionSummary {
        id: row.try_get("id")?,
        kind,
        name: row.try_get(if kind == SessionKind::Chat { "title" } else { "name" })?,
        chat: row.try_get("chat")?,
        link: row.try_get("link")?,
        project_id: row.try_get("project")?,
        project_name: project.as_deref().map(folders::name_of),
        project,
        now: row.try_get("is_now")?,
        paused: row.try_get("paused")?,
        can_go_on: if kind == SessionKind::Person { is_today } else { row.try_get("is_current")? },
        started_at,
        last_call_at: row.try_get("last_at")?,
        ended_at: row.try_get("ended_at")?,
        calls,
        allowed: calls - row.try_get::<u32, _>("not_allowed")?,
        approved: row.try_get("approved")?,
        denied: row.try_get("denied")?,
        refused: row.try_get("refused")?,
        hosts: serde_json::from_str(&row.try_get::<String, _>("hosts")?).unwrap_or_default(),
        changes: ChangeCount::read(row.try_get("changed")?),
        open_call: None,
    })
}
