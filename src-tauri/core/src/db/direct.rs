//! Writes the record of calls on the caller's own thread, through a second connection.
//!
//! sqlx runs each statement on another thread, and waking that thread costs more than writing a row. A write that may
//! have to wait, for the disk or for another process, still leaves the caller's thread.

use std::path::Path;
use std::sync::{Arc, LazyLock, Weak, mpsc};
use std::time::Duration;

use rusqlite::types::Value;
use rusqlite::{Connection, ErrorCode, OpenFlags, params_from_iter};
use tokio::sync::{Mutex, oneshot};
use wicket_base::{Error, Result, sqlite_errors};

use super::connections::{Connections, Writer};
use super::{BUSY_TIMEOUT, Db, PRAGMAS, closing};

/// A transaction with more text than this is written on another thread.
const MAX_QUICK_BYTES: usize = 256 << 10;
/// A process's first transaction, and then one in this many, is written on another thread. There it may also move the
/// log into the database.
const CHECKPOINT_INTERVAL: u32 = 100;
/// The log is moved once it has this many pages, which is SQLite's default.
const CHECKPOINT_PAGES: u32 = 1000;
/// The log is moved this long after a large write, when the window has read the result that it waited for.
const CHECKPOINT_DELAY: Duration = Duration::from_millis(500);

pub(crate) struct DirectStatement {
    pub sql: &'static str,
    pub values: Vec<Value>,
}

impl DirectStatement {
    fn bytes(&self) -> usize {
        self.values.iter().map(|value| if let Value::Text(text) = value { text.len() } else { 0 }).sum()
    }
}

/// A statement, and the caller that waits for the id of the row that it inserts.
type Waiting = (DirectStatement, oneshot::Sender<Result<i64>>);

/// Statements that share one transaction, and so one write of each page that they touch.
#[derive(Default)]
pub(crate) struct Batch(parking_lot::Mutex<Vec<Waiting>>);

impl Db {
    /// Runs a statement on which no decision rests, and returns the id of the row that it inserts.
    pub async fn write_directly(&self, statement: DirectStatement) -> Result<i64> {
        let batch = Batch::default();
        self.write_in_batch(&batch, statement, self.flush(&batch)).await
    }

    /// Adds a statement to a batch, and returns once it is written. The caller that is first in the batch runs `lead`,
    /// which waits for others and then calls [`flush`](Self::flush). The future must not be dropped before that.
    pub async fn write_in_batch(
        &self,
        batch: &Batch,
        statement: DirectStatement,
        lead: impl Future<Output = ()>,
    ) -> Result<i64> {
        let (done, written) = oneshot::channel();
        let is_first = {
            let mut waiting = batch.0.lock();
            waiting.push((statement, done));
            waiting.len() == 1
        };
        if is_first {
            lead.await;
        }
        written.await.map_err(|_| closing())?
    }

    /// Writes all that a batch holds, and gives each statement's caller its outcome.
    pub async fn flush(&self, batch: &Batch) {
        let mut connections = self.connections.clone().lock_owned().await;
        if batch.0.lock().is_empty() {
            return;
        }
        let switched = connections.switch_to(Writer::Direct).await;
        let waiting = std::mem::take(&mut *batch.0.lock());
        let direct = match switched.and_then(|()| connections.direct()) {
            Ok(direct) => direct,
            Err(error) => return waiting.into_iter().for_each(|(_, done)| drop(done.send(Err(error.clone())))),
        };
        let bytes: usize = waiting.iter().map(|(statement, _)| statement.bytes()).sum();
        let is_large = bytes > MAX_QUICK_BYTES;
        let may_checkpoint = direct.transactions.is_multiple_of(CHECKPOINT_INTERVAL);
        direct.transactions = direct.transactions.wrapping_add(1);
        if !is_large
            && !may_checkpoint
            && let Ok(ids) = direct.run(&waiting)
        {
            return report(waiting, ids);
        }
        // A failure drops the senders, which tells their callers.
        let write = move || drop(connections.direct().map(|it| it.run_patiently(waiting, may_checkpoint)));
        self.ahead_of_cleanup(on_writing_thread(write)).await;
        if is_large {
            tokio::spawn(checkpoint_later(Arc::downgrade(&self.connections)));
        }
    }
}

/// Runs a write on the one thread that is kept for them. In Tokio's pool, each thread would hold on to the memory that
/// SQLite had used for a large result.
async fn on_writing_thread(write: impl FnOnce() + Send + 'static) {
    type Job = (Box<dyn FnOnce() + Send>, oneshot::Sender<()>);
    static JOBS: LazyLock<mpsc::Sender<Job>> = LazyLock::new(|| {
        let (jobs, queue) = mpsc::channel::<Job>();
        std::thread::spawn(move || queue.into_iter().for_each(|(write, _ends_when_dropped)| write()));
        jobs
    });
    let (running, ended) = oneshot::channel();
    drop(JOBS.send((Box::new(write), running)));
    let _ = ended.await;
}

async fn checkpoint_later(connections: Weak<Mutex<Connections>>) {
    tokio::time::sleep(CHECKPOINT_DELAY).await;
    if let Some(connections) = connections.upgrade()
        && let Ok(main) = connections.lock().await.main()
        && let Err(cause) = sqlx::query("PRAGMA wal_checkpoint(PASSIVE)").execute(main).await
    {
        tracing::warn!("the store's log could not be moved: {cause}");
    }
}

fn report(waiting: Vec<Waiting>, ids: Vec<i64>) {
    waiting.into_iter().zip(ids).for_each(|((_, done), id)| drop(done.send(Ok(id))));
}

pub(super) struct DirectConnection {
    connection: Connection,
    transactions: u32,
}

impl DirectConnection {
    pub fn open(path: &Path) -> Result<Self> {
        // The store may have been moved aside, and an empty one must not appear in its place.
        let connection =
            Connection::open_with_flags(path, OpenFlags::default() - OpenFlags::SQLITE_OPEN_CREATE).map_err(explain)?;
        for (name, value) in PRAGMAS {
            connection.pragma_update(None, name, value).map_err(explain)?;
        }
        let direct = Self { connection, transactions: 0 };
        direct.allow_waiting(false, false).map_err(explain)?;
        Ok(direct)
    }

    /// Returns a number that changes whenever another connection writes, or nothing if that would mean waiting.
    pub fn data_version(&self) -> Option<i64> {
        self.connection.prepare_cached("PRAGMA data_version").ok()?.query_row([], |row| row.get(0)).ok()
    }

    /// Sets whether a transaction may wait for the write lock, and whether for the disk in a checkpoint.
    fn allow_waiting(&self, for_lock: bool, for_disk: bool) -> rusqlite::Result<()> {
        self.connection.busy_timeout(if for_lock { BUSY_TIMEOUT } else { Duration::ZERO })?;
        self.connection.pragma_update(None, "wal_autocheckpoint", if for_disk { CHECKPOINT_PAGES } else { 0 })
    }

    /// Runs statements in one transaction, and returns the last inserted id after each.
    fn run(&self, waiting: &[Waiting]) -> rusqlite::Result<Vec<i64>> {
        let execute = |sql: &str, values: &[Value]| {
            self.connection.prepare_cached(sql)?.execute(params_from_iter(values))?;
            rusqlite::Result::Ok(self.connection.last_insert_rowid())
        };
        execute("BEGIN IMMEDIATE", &[])?;
        let ids = waiting.iter().map(|(statement, _)| execute(statement.sql, &statement.values));
        let committed = ids.collect::<rusqlite::Result<Vec<i64>>>().and_then(|ids| execute("COMMIT", &[]).map(|_| ids));
        if !self.connection.is_autocommit() {
            execute("ROLLBACK", &[])?;
        }
        committed
    }

    fn run_patiently(&self, waiting: Vec<Waiting>, may_checkpoint: bool) {
        match self.allow_waiting(true, may_checkpoint).and_then(|()| self.run(&waiting)) {
            Ok(ids) => report(waiting, ids),
            // One statement that does not fit on the disk must not take the others with it.
            Err(cause) if waiting.len() > 1 && cause.sqlite_error_code() != Some(ErrorCode::DatabaseBusy) => {
                waiting.into_iter().for_each(|one| self.run_patiently(vec![one], may_checkpoint));
            }
            Err(cause) => {
                let error = explain(cause);
                waiting.into_iter().for_each(|(_, done)| drop(done.send(Err(error.clone()))));
            }
        }
        if let Err(cause) = self.allow_waiting(false, false) {
            tracing::warn!("the record's connection could not be reset: {cause}");
        }
    }
}

fn explain(cause: rusqlite::Error) -> Error {
    sqlite_errors::of_code(cause.sqlite_error().map_or(0, |error| error.extended_code as u32), &cause.to_string())
}
