//! Writes the start and the end of a call to the record.

use std::time::Duration;

use rusqlite::types::Value;
use serde::Serialize;
use wicket_base::mask::{Masked, MaskedStr};
use wicket_base::{Result, json};

use super::CallLog;
use super::types::Call;
use crate::db::direct::DirectStatement;

/// The ends of quick calls are gathered for this long. Their apps have the results already.
const BATCH_TIME: Duration = Duration::from_millis(10);
/// A larger result is written alone and at once. New calls then wait behind it, so that results do not pile up in memory.
const MAX_BATCHED_BYTES: usize = 16 << 10;

impl CallLog {
    /// Returns the call's id.
    pub async fn insert_call(
        &self,
        call: &Masked<Call>,
        definition_hash: &str,
        arguments: &MaskedStr<'_>,
    ) -> Result<i64> {
        let statement = insert(self.process()?, call, definition_hash, arguments);
        self.db.write_directly(statement).await.inspect(|_| self.db.notify_peers())
    }

    /// Inserts a call together with the others that are ready now, and returns its id. Other processes are not told
    /// until the next `Db::notify_peers`. The future must not be dropped halfway.
    pub async fn insert_call_in_batch(
        &self,
        call: &Masked<Call>,
        definition_hash: &str,
        arguments: &MaskedStr<'_>,
    ) -> Result<i64> {
        let statement = insert(self.process()?, call, definition_hash, arguments);
        let lead = async {
            tokio::task::yield_now().await;
            self.db.flush(&self.starts).await;
        };
        self.db.write_in_batch(&self.starts, statement, lead).await
    }

    pub async fn update_call(&self, call: &Masked<Call>, result: Option<&MaskedStr<'_>>) -> Result<()> {
        let result = result.map(|result| result.as_ref());
        let written = self.write_state(call, result).await;
        self.keep_if_unwritten(call, result, written).await
    }

    /// Updates a call together with the others that end about now. The future must not be dropped halfway.
    pub async fn update_call_in_batch(&self, call: &Masked<Call>, result: Option<&MaskedStr<'_>>) -> Result<()> {
        if result.is_some_and(|result| result.len() > MAX_BATCHED_BYTES) {
            return self.update_call(call, result).await;
        }
        let result = result.map(|result| result.as_ref());
        let lead = async {
            tokio::time::sleep(BATCH_TIME).await;
            self.db.flush(&self.ends).await;
            self.db.notify_peers();
        };
        let written = self.db.write_in_batch(&self.ends, update(call, result), lead).await;
        self.keep_if_unwritten(call, result, written.map(drop)).await
    }

    pub(super) async fn write_state(&self, call: &Call, result: Option<&str>) -> Result<()> {
        self.db.write_directly(update(call, result)).await.map(|_| self.db.notify_peers())
    }

    async fn keep_if_unwritten(&self, call: &Call, result: Option<&str>, written: Result<()>) -> Result<()> {
        if let Err(why) = &written
            && call.outcome.is_final()
        {
            self.keep_pending(call, result, why).await;
        }
        written
    }
}

/// The word by which the store knows an enum's variant, which is also its name in JSON.
fn word(variant: impl Serialize) -> Value {
    json::text(&variant).trim_matches('"').to_owned().into()
}

fn insert(process: &str, call: &Call, definition_hash: &str, arguments: &str) -> DirectStatement {
    DirectStatement {
        sql:
            "INSERT INTO calls (process, kind, server, tool, definition_hash, origin, chat, risk, verdict, reason, rule,
                                 outcome, started_at, error, arguments, app, view, session)
              VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        values: vec![
            process.to_owned().into(),
            word(call.kind),
            call.server.clone().into(),
            call.tool.clone().into(),
            definition_hash.to_owned().into(),
            word(call.origin),
            call.chat.into(),
            word(call.risk),
            word(call.verdict),
            call.reason.clone().into(),
            call.rule.into(),
            word(call.outcome),
            call.started_at.into(),
            call.error.as_ref().map(json::text).into(),
            arguments.to_owned().into(),
            call.app.clone().into(),
            call.view.clone().into(),
            call.session.into(),
        ],
    }
}

fn update(call: &Call, result: Option<&str>) -> DirectStatement {
    DirectStatement {
        sql: "UPDATE calls SET verdict = ?, reason = ?, rule = ?, outcome = ?, duration_ms = ?, error = ?,
                               output_problems = ?, result = ? WHERE id = ?",
        values: vec![
            word(call.verdict),
            call.reason.clone().into(),
            call.rule.into(),
            word(call.outcome),
            call.duration_ms.into(),
            call.error.as_ref().map(json::text).into(),
            json::text(&call.output_problems).into(),
            result.map(str::to_owned).into(),
            call.id.into(),
        ],
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use futures::future::join_all;
    use sqlx::ConnectOptions;
    use wicket_base::events::Publisher;
    use wicket_base::mask::Mask;
    use wicket_base::{Error, Home};
    use wicket_policy::rules::Origin;

    use super::*;
    use crate::activity::types::{CallKind, Outcome};
    use crate::db::Db;

    async fn open(folder: &tempfile::TempDir) -> CallLog {
        let home = Home::at(folder.path()).unwrap();
        home.create().unwrap();
        CallLog::new(Arc::new(Db::open(&home, Publisher::new(drop)).await.unwrap()), Publisher::new(drop))
    }

    async fn start(calls: &CallLog, tool: &str) -> Result<Call> {
        let masks = Mask::default();
        let asked = Call::asked(CallKind::Call, "shed", tool, Origin::App);
        let id = calls.insert_call_in_batch(&masks.apply(asked.clone()), "", &masks.json("{}")).await?;
        Ok(Call { id, ..asked })
    }

    #[tokio::test]
    async fn starts_and_ends_in_a_batch_each_reach_their_own_row() {
        let folder = tempfile::tempdir().unwrap();
        let calls = open(&folder).await;
        let masks = Mask::default();
        let record = async |(tool, outcome, result): (&str, Outcome, Option<&str>)| {
            let started = start(&calls, tool).await.unwrap();
            let error = result.is_none().then(|| Error::other("It broke."));
            let call = Call { outcome, error, reason: format!("For {tool}"), duration_ms: Some(7), ..started };
            let masked = result.map(|result| masks.json(result));
            calls.update_call_in_batch(&masks.apply(call.clone()), masked.as_ref()).await.unwrap();
            (call, result.map(str::to_owned))
        };

        let ends = [("saw", Outcome::ToolError, Some("{}")), ("drill", Outcome::NotRun, None)];
        for (call, result) in join_all(ends.map(record)).await {
            let stored = calls.call(call.id).await.unwrap();
            assert_eq!((stored.call, stored.result), (call, result));
        }
    }

    #[tokio::test]
    async fn a_row_that_cannot_be_written_fails_alone() {
        let folder = tempfile::tempdir().unwrap();
        let calls = open(&folder).await;
        let trigger =
            "CREATE TRIGGER no_axe BEFORE INSERT ON calls WHEN new.tool = 'axe' BEGIN SELECT raise(ABORT, 'No'); END";
        calls.db.write(sqlx::query(trigger)).await.unwrap();

        let started = join_all(["saw", "axe", "drill"].map(|tool| start(&calls, tool))).await;

        let ids: Vec<_> = started.into_iter().map(|call| call.ok().map(|call| call.id)).collect();
        assert_eq!(ids, [Some(1), None, Some(2)]);
    }

    #[tokio::test]
    async fn only_an_outsiders_write_moves_the_outside_version_whichever_connection_wrote_last() {
        let folder = tempfile::tempdir().unwrap();
        let calls = open(&folder).await;
        let mut outsider = calls.db.options.connect().await.unwrap();
        let write = async |is_direct| match is_direct {
            true => drop(start(&calls, "saw").await.unwrap()),
            false => calls.db.check_writable().await.unwrap(),
        };

        for (first, second) in [(true, true), (true, false), (false, true), (false, false)] {
            for has_outsider in [false, true] {
                let before = calls.db.outside_version().await.unwrap();
                write(first).await;
                if has_outsider {
                    sqlx::query("PRAGMA user_version = 0").execute(&mut outsider).await.unwrap();
                }
                write(second).await;
                let has_moved = calls.db.outside_version().await.unwrap() != before;
                assert_eq!(has_moved, has_outsider, "direct first: {first}, direct second: {second}");
            }
        }
    }
}
