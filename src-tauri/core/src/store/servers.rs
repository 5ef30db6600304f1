//! What is stored for each server: consent, its catalog and its library.

use super::{Statement, Store};
use crate::api::{Result, ServerFacts};
use crate::json;

/// Both are JSON arrays.
pub(crate) struct StoredCatalog {
    pub tools: String,
    pub notices: String,
}

pub(crate) struct StoredLibrary {
    /// Of resources with templates, and of prompts.
    pub counts: (usize, usize),
    pub contents: String,
}

/// What must not pass to another server that takes the name. Deny and ask rules may, as they only tighten.
fn forgetting(server: &str) -> Vec<Statement<'static>> {
    [
        "DELETE FROM consents WHERE server = ?",
        "DELETE FROM catalogs WHERE server = ?",
        "DELETE FROM libraries WHERE server = ?",
        "DELETE FROM pins WHERE server = ?",
        "DELETE FROM view_sites WHERE server = ?",
        "DELETE FROM app_servers WHERE server = ?",
        "DELETE FROM rules WHERE server = ? AND effect = 'allow'",
    ]
    .map(|sql| sqlx::query(sql).bind(server))
    .into()
}

impl Store {
    /// The hash of the launch settings that the person last agreed to.
    pub async fn consent(&self, server: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT launch_hash FROM consents WHERE server = ?").bind(server);
        Ok(query.fetch_optional(&mut *self.connection().await?).await?)
    }

    pub async fn give_consent(&self, server: &str, launch_hash: &str) -> Result<()> {
        let statement = sqlx::query("INSERT OR REPLACE INTO consents VALUES (?, ?, ?)");
        self.write_durably(vec![statement.bind(server).bind(launch_hash).bind(crate::now())]).await.map(drop)
    }

    pub async fn forget_server(&self, server: &str) -> Result<()> {
        self.write_durably(forgetting(server)).await.map(drop)
    }

    /// Gives `new_name` the rules and catalog of `server`, which keeps its own until it is forgotten. A crash in the
    /// middle of a renaming therefore drops no deny rule.
    pub async fn copy_server(&self, server: &str, new_name: &str) -> Result<()> {
        let copies = [
            "INSERT INTO pins SELECT ?2, tool, accepted, pending, first_seen, first FROM pins WHERE server = ?1",
            "INSERT INTO view_sites SELECT ?2, target_hash, address, purpose FROM view_sites WHERE server = ?1",
            "INSERT INTO app_servers SELECT app, ?2 FROM app_servers WHERE server = ?1",
            "INSERT INTO hooks (server, tool, command, timeout) SELECT ?2, tool, command, timeout FROM hooks WHERE server = ?1",
            "INSERT INTO libraries SELECT ?2, launch_hash, resource_count, prompt_count, contents FROM libraries WHERE server = ?1",
            "INSERT INTO catalogs SELECT ?2, launch_hash, facts, tool_count, notices, tools FROM catalogs WHERE server = ?1",
            "INSERT INTO rules (effect, server, tool, origin, app, view, chat, conditions, expires_at, definition_hash, target_hash, created_at)
             SELECT effect, ?2, tool, origin, app, view, chat, conditions, expires_at, definition_hash, target_hash, created_at
             FROM rules WHERE server = ?1 ORDER BY id",
        ];
        let mut statements = forgetting(new_name);
        statements.extend(copies.map(|sql| sqlx::query(sql).bind(server).bind(new_name)));
        self.write_durably(statements).await.map(drop)
    }

    /// Forgets the old name of a renamed server, with every kind of rule.
    pub async fn forget_name(&self, server: &str) -> Result<()> {
        let mut statements = forgetting(server);
        statements.push(sqlx::query("DELETE FROM rules WHERE server = ?").bind(server));
        statements.push(sqlx::query("DELETE FROM hooks WHERE server = ?").bind(server));
        self.write_durably(statements).await.map(drop)
    }

    /// The facts and the number of tools, without the cost of reading the tools.
    pub async fn catalog_summary(&self, server: &str, launch_hash: &str) -> Result<Option<(ServerFacts, usize)>> {
        let query = sqlx::query_as("SELECT facts, tool_count FROM catalogs WHERE server = ? AND launch_hash = ?");
        let query = query.bind(server).bind(launch_hash);
        let row: Option<(String, u32)> = query.fetch_optional(&mut *self.connection().await?).await?;
        Ok(row.and_then(|(facts, count)| Some((serde_json::from_str(&facts).ok()?, count as usize))))
    }

    pub async fn catalog(&self, server: &str, launch_hash: &str) -> Result<Option<StoredCatalog>> {
        let query = sqlx::query_as("SELECT tools, notices FROM catalogs WHERE server = ? AND launch_hash = ?");
        let row = query.bind(server).bind(launch_hash).fetch_optional(&mut *self.connection().await?).await?;
        Ok(row.map(|(tools, notices)| StoredCatalog { tools, notices }))
    }

    pub async fn library_counts(&self, server: &str, launch_hash: &str) -> Result<Option<(usize, usize)>> {
        let query =
            sqlx::query_as("SELECT resource_count, prompt_count FROM libraries WHERE server = ? AND launch_hash = ?");
        let query = query.bind(server).bind(launch_hash);
        let row: Option<(u32, u32)> = query.fetch_optional(&mut *self.connection().await?).await?;
        Ok(row.map(|(resources, prompts)| (resources as usize, prompts as usize)))
    }

    pub async fn library(&self, server: &str, launch_hash: &str) -> Result<Option<String>> {
        let query = sqlx::query_scalar("SELECT contents FROM libraries WHERE server = ? AND launch_hash = ?");
        Ok(query.bind(server).bind(launch_hash).fetch_optional(&mut *self.connection().await?).await?)
    }

    pub async fn save_library(&self, server: &str, launch_hash: &str, library: StoredLibrary) -> Result<()> {
        let statement = sqlx::query(
            "INSERT INTO libraries VALUES (?1, ?2, ?3, ?4, ?5)
             ON CONFLICT DO UPDATE SET (launch_hash, resource_count, prompt_count, contents) = (?2, ?3, ?4, ?5)
             WHERE (launch_hash, contents) != (?2, ?5)",
        );
        let (resources, prompts) = library.counts;
        let statement = statement.bind(server).bind(launch_hash).bind(resources as i64).bind(prompts as i64);
        self.write(statement.bind(library.contents)).await.map(drop)
    }

    /// Keeps a server's lists when its settings change without a restart.
    pub async fn rebind_lists(&self, server: &str, old_hash: &str, new_hash: &str) -> Result<()> {
        let updates = [
            "UPDATE catalogs SET launch_hash = ? WHERE server = ? AND launch_hash = ?",
            "UPDATE libraries SET launch_hash = ? WHERE server = ? AND launch_hash = ?",
        ];
        self.write_durably(updates.map(|sql| sqlx::query(sql).bind(new_hash).bind(server).bind(old_hash)).into())
            .await
            .map(drop)
    }

    pub async fn save_catalog(
        &self,
        server: &str,
        launch_hash: &str,
        facts: &ServerFacts,
        tool_count: usize,
        catalog: StoredCatalog,
    ) -> Result<()> {
        let statement = sqlx::query(
            "INSERT INTO catalogs VALUES (?1, ?2, ?3, ?4, ?5, ?6)
             ON CONFLICT DO UPDATE SET (launch_hash, facts, tool_count, notices, tools) = (?2, ?3, ?4, ?5, ?6)
             WHERE (launch_hash, facts, notices, tools) != (?2, ?3, ?5, ?6)",
        )
        .bind(server)
        .bind(launch_hash)
        .bind(json::text(facts))
        .bind(tool_count as i64)
        .bind(catalog.notices)
        .bind(catalog.tools);
        self.write(statement).await.map(drop)
    }
}
