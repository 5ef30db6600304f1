//! The SQL for agreed hosts, their counts, and the hosts that sessions reached.

use std::collections::{HashMap, HashSet};

use wicket_base::{Result, json};
use wicket_sandbox::confinement::network::{Destination, HostPattern};

use super::types::HostCounts;
use crate::db::Db;

/// The most hosts that are kept for one server or one session, so that a flood of names cannot fill the store.
pub(super) const MAX_HOSTS: usize = 500;

/// Returns each entry that the person has agreed to, with the time at which it was taken away, if it was.
pub(super) async fn agreements(db: &Db, server: &str) -> Result<Vec<(String, Option<i64>)>> {
    let query = sqlx::query_as("SELECT entry, removed_at FROM agreed_hosts WHERE server = ?").bind(server);
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

/// Agrees to exactly these entries.
pub(crate) async fn agree_to_list(db: &Db, server: &str, entries: &[HostPattern]) -> Result<()> {
    let entries = json::text(&Vec::from_iter(entries.iter().map(HostPattern::to_string)));
    let clear = sqlx::query("DELETE FROM agreed_hosts WHERE server = ? AND removed_at IS NULL").bind(server);
    let fill = sqlx::query("INSERT OR REPLACE INTO agreed_hosts SELECT ?, value, NULL FROM json_each(?)");
    db.write_durably(vec![clear, fill.bind(server).bind(entries)]).await.map(drop)
}

/// Agrees to entries, or with `removed_at` takes them away.
pub(crate) async fn set_agreement(
    db: &Db,
    server: &str,
    entries: &[HostPattern],
    removed_at: Option<i64>,
) -> Result<()> {
    let put = |entry: &HostPattern| {
        let statement = sqlx::query("INSERT OR REPLACE INTO agreed_hosts VALUES (?, ?, ?)");
        statement.bind(server).bind(entry.to_string()).bind(removed_at)
    };
    db.write_durably(entries.iter().map(put).collect()).await.map(drop)
}

/// Returns the hosts in the order of their first use. A server must not be able to move a row under the pointer.
pub(super) async fn counts(db: &Db, server: &str) -> Result<Vec<(Destination, HostCounts)>> {
    type Row = (String, u16, i64, i64, i64, i64, Option<i64>);
    let query = sqlx::query_as(
        "SELECT host, port, connections, refused, sent, received, last_at FROM host_counts WHERE server = ?
         ORDER BY rowid",
    );
    let rows: Vec<Row> = query.bind(server).fetch_all(&mut *db.connection().await?).await?;
    let rows = rows.into_iter().map(|(host, port, connections, refused, sent, received, last_at)| {
        (Destination { host, port }, HostCounts { connections, refused, sent, received, last_at })
    });
    Ok(rows.collect())
}

/// Adds to a server's counts. The server is found by its id, since it may have been renamed or removed meanwhile.
pub(super) async fn add_counts(db: &Db, server_id: &str, counts: &HashMap<Destination, HostCounts>) -> Result<()> {
    let rows = Vec::from_iter(counts.iter().map(|(Destination { host, port }, it)| {
        (host, port, it.connections, it.refused, it.sent, it.received, it.last_at)
    }));
    let add = sqlx::query(
        "INSERT INTO host_counts
         SELECT name, value ->> 0, value ->> 1, value ->> 2, value ->> 3, value ->> 4, value ->> 5, value ->> 6
         FROM servers, json_each(?2) WHERE servers.id = ?1
         ON CONFLICT DO UPDATE SET connections = connections + excluded.connections, refused = refused + excluded.refused,
             sent = sent + excluded.sent, received = received + excluded.received, last_at = excluded.last_at",
    );
    db.write_quietly(add.bind(server_id).bind(json::text(&rows))).await?;
    // Hosts that were only refused go first, so that a flood cannot push out the record of where data went.
    let trim = sqlx::query(
        "DELETE FROM host_counts WHERE rowid IN (
             SELECT rowid FROM host_counts WHERE server = (SELECT name FROM servers WHERE id = ?)
             ORDER BY connections > 0 DESC, last_at DESC LIMIT -1 OFFSET ?)",
    );
    db.write_record(trim.bind(server_id).bind(MAX_HOSTS as i64)).await.map(drop)
}

pub(super) async fn add_session_hosts(db: &Db, reached: &HashSet<(i64, String)>) -> Result<()> {
    let add = sqlx::query(
        "INSERT OR IGNORE INTO session_hosts
         SELECT sessions.id, value ->> 1 FROM json_each(?) JOIN sessions ON sessions.id = value ->> 0
         WHERE (SELECT count(*) FROM session_hosts WHERE session = sessions.id) < ?",
    );
    db.write_quietly(add.bind(json::text(reached)).bind(MAX_HOSTS as i64)).await.map(drop)
}
