//! Stores the person's labels of tools, and the destinations that they have chosen to remember.

use wicket_base::{Result, json};
use wicket_policy::labels::Label;
use wicket_policy::pins::{definition_hash, parse};

use crate::db::Db;
use crate::gate::types::{RememberedDestination, ToolLabel};

fn read_label(text: &str, is_current: bool) -> Label {
    let label: Label = serde_json::from_str(text).unwrap_or_default();
    if is_current { label } else { label.after_change() }
}

/// Returns the label as it holds for the definition with this hash. A tool with none has an empty one.
pub(crate) async fn label(db: &Db, server: &str, tool: &str, hash: &str) -> Result<Label> {
    let query = sqlx::query_as("SELECT label, definition_hash = ? FROM labels WHERE server = ? AND tool = ?");
    let row: Option<(String, bool)> =
        query.bind(hash).bind(server).bind(tool).fetch_optional(&mut *db.connection().await?).await?;
    Ok(row.map(|(text, is_current)| read_label(&text, is_current)).unwrap_or_default())
}

/// Returns every label as it holds for its tool's definition when that was last listed.
pub(crate) async fn labels(db: &Db) -> Result<Vec<ToolLabel>> {
    let query = sqlx::query_as(
        "SELECT server, tool, label, definition_hash, coalesce(pending, accepted)
         FROM labels LEFT JOIN pins USING (server, tool) ORDER BY server, tool",
    );
    let rows: Vec<(String, String, String, String, Option<String>)> =
        query.fetch_all(&mut *db.connection().await?).await?;
    let labels = rows.into_iter().map(|(server, tool, text, hash, listed)| {
        let is_current = listed.is_none_or(|listed| definition_hash(parse(&listed)) == hash);
        ToolLabel { server, tool, label: read_label(&text, is_current) }
    });
    Ok(labels.filter(|labelled| !labelled.label.is_empty()).collect())
}

/// An empty label removes the tool's row.
pub(crate) async fn put_label(db: &Db, server: &str, tool: &str, hash: &str, label: &Label) -> Result<()> {
    let statement = if label.is_empty() {
        sqlx::query("DELETE FROM labels WHERE server = ? AND tool = ?").bind(server).bind(tool)
    } else {
        let insert = sqlx::query("INSERT OR REPLACE INTO labels VALUES (?, ?, ?, ?)");
        insert.bind(server).bind(tool).bind(hash).bind(json::text(label))
    };
    db.write_durably(vec![statement]).await.map(drop)
}

/// Returns one server's remembered destinations, or those of all.
pub(crate) async fn destinations(db: &Db, server: Option<&str>) -> Result<Vec<RememberedDestination>> {
    let query = match server {
        Some(server) => sqlx::query_as("SELECT * FROM destinations WHERE server = ?").bind(server),
        None => sqlx::query_as("SELECT * FROM destinations ORDER BY server, value"),
    };
    Ok(query.fetch_all(&mut *db.connection().await?).await?)
}

pub(crate) async fn put_destinations(db: &Db, server: &str, values: &[String]) -> Result<()> {
    let insert = sqlx::query("INSERT OR IGNORE INTO destinations SELECT ?, value FROM json_each(?)");
    db.write_durably(vec![insert.bind(server).bind(json::text(values))]).await.map(drop)
}

/// Returns whether there was such a destination.
pub(crate) async fn remove_destination(db: &Db, server: &str, value: &str) -> Result<bool> {
    let delete = sqlx::query("DELETE FROM destinations WHERE server = ? AND value = ?").bind(server).bind(value);
    Ok(db.write_durably(vec![delete]).await?.rows_affected() > 0)
}
