//! Searches the results that one session has been given.

use futures::TryStreamExt;
use wicket_base::Result;

use super::CallLog;
use super::server_names::SERVER_NAME;

/// A search covers this many of the session's latest calls, and this many characters of each result.
const MAX_CALLS: u32 = 500;
const MAX_CHARACTERS: u32 = 2_000_000;

/// A call's result as it is on record, with secrets masked.
#[derive(sqlx::FromRow)]
pub(crate) struct RecordedResult {
    pub call: i64,
    pub server: String,
    pub tool: String,
    pub started_at: i64,
    pub text: String,
}

impl CallLog {
    /// Returns the servers that have answered the session, or may have.
    pub(crate) async fn servers_reached(&self, session: i64) -> Result<Vec<String>> {
        let mut query = sqlx::QueryBuilder::new(format!(
            "SELECT DISTINCT {SERVER_NAME} FROM calls
             WHERE kind IN ('call', 'read', 'prompt') AND outcome NOT IN ('waiting', 'not_run') AND session = "
        ));
        Ok(query.push_bind(session).build_query_scalar().fetch_all(&mut *self.db.connection().await?).await?)
    }

    /// Visits the session's results that hold `wanted`, which is in lower case, oldest first. It returns the first
    /// answer that `visit` gives.
    pub(crate) async fn find_in_results<T>(
        &self,
        session: i64,
        wanted: &str,
        mut visit: impl FnMut(RecordedResult) -> Option<T> + Send,
    ) -> Result<Option<T>> {
        // An app gets a result before it is on record, so its next call may arrive first.
        self.db.flush(&self.ends).await;
        let mut query = sqlx::QueryBuilder::new(format!(
            "SELECT id AS call, {SERVER_NAME} AS server, tool, started_at, substr(result, 1, {MAX_CHARACTERS}) AS text
             FROM calls WHERE id IN (SELECT id FROM calls WHERE session = "
        ));
        query.push_bind(session).push(format!(" ORDER BY id DESC LIMIT {MAX_CALLS}) AND instr(lower(text), "));
        query.push_bind(wanted).push(") > 0 ORDER BY id");
        let mut connection = self.db.connection().await?;
        let mut rows = query.build_query_as::<RecordedResult>().fetch(&mut *connection);
        while let Some(result) = rows.try_next().await? {
            if let Some(found) = visit(result) {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }
}
