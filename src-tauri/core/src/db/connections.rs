//! This process's two connections to the store, and how it tells their writes from those of others.
//!
//! SQLite's `data_version` changes when any other connection writes. Only the connection that wrote last can therefore
//! say whether an outsider has written since, so the two hand that duty over whenever they take turns.

use std::path::PathBuf;

use sqlx::{Connection, SqliteConnection};
use wicket_base::Result;

use super::closing;
use super::direct::DirectConnection;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Writer {
    Main,
    Direct,
}

pub(super) struct Connections {
    /// It is `None` once the store has been closed.
    pub main: Option<SqliteConnection>,
    /// It is opened on first use, since most commands record no call.
    direct: Option<DirectConnection>,
    path: PathBuf,
    last_writer: Writer,
    /// The last writer's `data_version` when it was last read.
    seen: Option<i64>,
    outside_version: i64,
}

impl Connections {
    pub fn new(main: SqliteConnection, path: PathBuf) -> Self {
        Self { main: Some(main), direct: None, path, last_writer: Writer::Main, seen: None, outside_version: 0 }
    }

    pub fn main(&mut self) -> Result<&mut SqliteConnection> {
        self.main.as_mut().ok_or_else(closing)
    }

    pub fn direct(&mut self) -> Result<&mut DirectConnection> {
        self.main()?;
        let direct = self.direct.take().map_or_else(|| DirectConnection::open(&self.path), Ok)?;
        Ok(self.direct.insert(direct))
    }

    async fn data_version(&mut self, writer: Writer) -> Result<Option<i64>> {
        Ok(match writer {
            Writer::Main => Some(sqlx::query_scalar("PRAGMA data_version").fetch_one(self.main()?).await?),
            Writer::Direct => self.direct()?.data_version(),
        })
    }

    /// Returns a number that changes whenever a cleanup or another process writes. In doubt, it changes.
    pub async fn outside_version(&mut self) -> Result<i64> {
        let version = self.data_version(self.last_writer).await?;
        if version.is_none() || version != self.seen {
            self.outside_version += 1;
        }
        self.seen = version;
        Ok(self.outside_version)
    }

    /// Call this before a write. A write without it counts as an outsider's.
    pub async fn switch_to(&mut self, writer: Writer) -> Result<()> {
        if writer != self.last_writer {
            // The new writer looks first, so that no outside write can fall between the two looks unseen.
            let seen = self.data_version(writer).await?;
            self.outside_version().await?;
            (self.last_writer, self.seen) = (writer, seen);
        }
        Ok(())
    }

    pub async fn close(&mut self) {
        // The last connection to close moves the log into the database, which is work for the main one's thread.
        self.direct = None;
        if let Some(main) = self.main.take()
            && let Err(cause) = main.close().await
        {
            tracing::warn!("the store did not close cleanly: {cause}");
        }
    }
}
