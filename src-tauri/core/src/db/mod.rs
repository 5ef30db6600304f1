//! The SQLite connections and its migrations. Every Wicket process on one home shares the file.
//!
//! Each feature keeps its own queries, most of them in a module named `store`.

mod connections;
pub(crate) mod direct;
pub(crate) mod text_search;
pub(crate) mod write_priority;

use std::io::{ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::Duration;

use sqlx::migrate::Migrator;
use sqlx::sqlite::{SqliteAutoVacuum, SqliteConnectOptions, SqliteJournalMode};
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tokio::sync::{MappedMutexGuard, Mutex, MutexGuard};
use wicket_base::events::Publisher;
use wicket_base::files::private_file;
use wicket_base::{Error, Home, Result, sqlite_errors};

use self::connections::{Connections, Writer};

pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
/// The settings of every connection. The write-ahead log shrinks to 8 MiB after a large result.
const PRAGMAS: [(&str, &str); 4] =
    [("foreign_keys", "ON"), ("synchronous", "NORMAL"), ("secure_delete", "ON"), ("journal_size_limit", "8388608")];

static MIGRATOR: Migrator = sqlx::migrate!();

/// A version of the store, for caches. Any write by any process changes it, except this process's records of calls.
pub(crate) type Stamp = (i64, u64);

pub(crate) struct Db {
    connections: Arc<Mutex<Connections>>,
    /// Searches and cleanups take long, so each opens a connection of its own with these.
    pub options: SqliteConnectOptions,
    /// The number of this process's writes. It changes only while the connections are locked.
    own_writes: AtomicU64,
    /// The outside version at which the schema was last seen to be one that this build knows.
    checked_at: AtomicI64,

    pub home: Home,
    /// Tells front ends that stored rows which they may be showing have changed.
    pub changes: Publisher<()>,
}

impl Db {
    pub async fn open(home: &Home, changes: Publisher<()>) -> Result<Self> {
        let path = home.data_dir().join("wicket.sqlite");
        let _migrating = home.lock("migrations").await?;
        // SQLite gives its side files the mode of this one.
        match private_file().create_new(true).open(&path) {
            Err(cause) if cause.kind() != ErrorKind::AlreadyExists => return Err(Error::file("create", &path, cause)),
            _ => {}
        }
        // A read-only file must be refused here. SQLite would open it anyway, and leave read-only side files behind.
        // The check uses `access`, because closing any handle to the file would release this process's POSIX locks.
        #[cfg(unix)]
        nix::unistd::access(&path, nix::unistd::AccessFlags::W_OK)
            .map_err(|cause| Error::file("write", &path, cause.into()))?;
        sqlite_errors::name_file(&path);
        let options = SqliteConnectOptions::new()
            .filename(&path)
            .journal_mode(SqliteJournalMode::Wal)
            .busy_timeout(BUSY_TIMEOUT)
            .disable_statement_logging();
        let options = PRAGMAS.into_iter().fold(options, |options, (name, value)| options.pragma(name, value));
        // The mode can be chosen only for an empty file. On any other, setting it would wait for the write lock.
        let is_new = std::fs::metadata(&path).is_ok_and(|file| file.len() == 0);
        let first = if is_new { options.clone().auto_vacuum(SqliteAutoVacuum::Full) } else { options.clone() };
        let mut connection = first.connect().await?;
        if let Err(cause) = MIGRATOR.run_direct(None, &mut connection, false).await {
            // Closing lets SQLite remove its side files before the process exits.
            let _ = connection.close().await;
            return Err(sqlite_errors::of_migration(cause));
        }
        Ok(Self {
            connections: Arc::new(Mutex::new(Connections::new(connection, path))),
            options,
            own_writes: AtomicU64::new(0),
            checked_at: AtomicI64::new(-1),

            home: home.clone(),
            changes,
        })
    }

    pub async fn close(&self) {
        self.connections.lock().await.close().await;
    }

    /// Returns the main connection, for reading.
    pub async fn connection(&self) -> Result<MappedMutexGuard<'_, SqliteConnection>> {
        main_of(self.connections.lock().await)
    }

    /// Returns the main connection, for writing.
    pub async fn writer(&self) -> Result<MappedMutexGuard<'_, SqliteConnection>> {
        let mut connections = self.connections.lock().await;
        connections.switch_to(Writer::Main).await?;
        main_of(connections)
    }

    /// Runs one statement that a power cut may undo.
    pub async fn write(&self, statement: Statement<'_>) -> Result<sqlx::sqlite::SqliteQueryResult> {
        let mut connection = self.writer().await?;
        self.own_writes.fetch_add(1, Relaxed);
        let done = self.ahead_of_cleanup(statement.execute(&mut *connection)).await?;
        self.notify_peers();
        Ok(done)
    }

    /// Runs one statement on the activity log. No decision rests on that log, so the [`Stamp`] stays the same.
    pub async fn write_record(&self, statement: Statement<'_>) -> Result<sqlx::sqlite::SqliteQueryResult> {
        self.write_quietly(statement).await.inspect(|_| self.notify_peers())
    }

    /// Runs one statement on which no decision rests, and does not tell other processes of it.
    pub async fn write_quietly(&self, statement: Statement<'_>) -> Result<sqlx::sqlite::SqliteQueryResult> {
        Ok(self.ahead_of_cleanup(statement.execute(&mut *self.writer().await?)).await?)
    }

    /// Runs statements in one transaction, and returns the last one's result once they are on the disk.
    pub async fn write_durably(&self, statements: Vec<Statement<'_>>) -> Result<sqlx::sqlite::SqliteQueryResult> {
        let mut connection = self.writer().await?;
        self.own_writes.fetch_add(1, Relaxed);
        sqlx::query("PRAGMA synchronous = FULL").execute(&mut *connection).await?;
        let done = async {
            let mut transaction = self.ahead_of_cleanup(connection.begin_with("BEGIN IMMEDIATE")).await?;
            let mut last = Default::default();
            for statement in statements {
                last = statement.execute(&mut *transaction).await?;
            }
            transaction.commit().await.map(|()| last)
        }
        .await;
        sqlx::query("PRAGMA synchronous = NORMAL").execute(&mut *connection).await?;
        self.notify_peers();
        Ok(done?)
    }

    /// Fails if a write would. Call it before a change that begins in another file and ends in the database.
    pub async fn check_writable(&self) -> Result<()> {
        // Nothing reads `user_version`, and SQLite writes it even when its value stays the same.
        self.write_record(sqlx::query("PRAGMA user_version = 0")).await.map(drop)
    }

    /// A file that is touched after each commit. SQLite's own files change before a commit can be seen.
    pub fn peer_signal_path(&self) -> PathBuf {
        self.home.data_dir().join("changed")
    }

    pub fn notify_peers(&self) {
        if let Err(cause) =
            private_file().create(true).open(self.peer_signal_path()).and_then(|mut file| file.write_all(b"\n"))
        {
            tracing::warn!("could not tell other processes of a change: {cause}");
        }
    }

    /// Returns a number that changes whenever another process writes.
    pub async fn outside_version(&self) -> Result<i64> {
        self.connections.lock().await.outside_version().await
    }

    /// Returns the current [`Stamp`]. It fails once a newer Wicket has migrated the tables, as they may hold rules that
    /// this one does not know of.
    pub async fn stamp(&self) -> Result<Stamp> {
        let mut connections = self.connections.lock().await;
        let outside = connections.outside_version().await?;
        if self.checked_at.load(Relaxed) != outside {
            let latest = sqlx::query_scalar("SELECT max(version) FROM _sqlx_migrations");
            if !MIGRATOR.version_exists(latest.fetch_one(connections.main()?).await?) {
                return Err(sqlite_errors::newer());
            }
            self.checked_at.store(outside, Relaxed);
        }
        Ok((outside, self.own_writes.load(Relaxed)))
    }
}

fn main_of(connections: MutexGuard<'_, Connections>) -> Result<MappedMutexGuard<'_, SqliteConnection>> {
    MutexGuard::try_map(connections, |connections| connections.main.as_mut()).map_err(|_| closing())
}

fn closing() -> Error {
    Error::other("Wicket is closing.")
}

pub(crate) type Statement<'a> = sqlx::query::Query<'a, sqlx::Sqlite, sqlx::sqlite::SqliteArguments>;
