//! Stored rules.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;

use super::Store;
use crate::api::{Condition, Effect, Error, Origin, Result, Rule};
use crate::json;

pub(crate) struct NewRule<'a> {
    pub effect: Effect,
    pub server: &'a str,
    pub tool: Option<&'a str>,
    pub origin: Option<Origin>,
    pub chat: Option<i64>,
    pub conditions: &'a [Condition],
    pub definition_hash: Option<&'a str>,
    pub target_hash: &'a str,
}

impl Store {
    /// Replaces any rule with the same server, tool, origin and conditions. Returns the new rule's id.
    pub async fn put_rule(&self, rule: NewRule<'_>) -> Result<i64> {
        let conditions = json::text(rule.conditions);
        let with_subject = |sql| {
            sqlx::query(sql).bind(rule.server).bind(rule.tool).bind(rule.origin).bind(rule.chat).bind(&conditions)
        };
        let replace = with_subject(
            "DELETE FROM rules WHERE server = ? AND tool IS ? AND origin IS ? AND chat IS ? AND conditions = ?",
        );
        let insert = with_subject(
            "INSERT INTO rules (server, tool, origin, chat, conditions, effect, definition_hash, target_hash, created_at)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )
        .bind(rule.effect)
        .bind(rule.definition_hash)
        .bind(rule.target_hash)
        .bind(crate::now());
        Ok(self.write_durably(vec![replace, insert]).await?.last_insert_rowid())
    }

    pub async fn remove_rule(&self, id: i64) -> Result<()> {
        let done = self.write_durably(vec![sqlx::query("DELETE FROM rules WHERE id = ?").bind(id)]).await?;
        if done.rows_affected() == 0 {
            return Err(Error::invalid(format!("There is no rule {id}.")).hint("`wicket rule list` shows the rules."));
        }
        Ok(())
    }

    pub async fn remove_rules_of_chat(&self, chat: i64) -> Result<()> {
        self.write_durably(vec![sqlx::query("DELETE FROM rules WHERE chat = ?").bind(chat)]).await.map(drop)
    }

    /// The rules of one server, or of all. `target_of` gives a server's present target hash.
    pub async fn rules(&self, server: Option<&str>, target_of: impl Fn(&str) -> Option<String>) -> Result<Vec<Rule>> {
        let query = sqlx::query("SELECT * FROM rules WHERE ?1 IS NULL OR server = ?1 ORDER BY id").bind(server);
        let rows = query.fetch_all(&mut *self.connection().await?).await?;
        rows.iter().map(|row| read_rule(row, &target_of)).collect()
    }
}

fn read_rule(row: &SqliteRow, target_of: &impl Fn(&str) -> Option<String>) -> Result<Rule> {
    let effect = row.try_get::<Effect, _>("effect").ok();
    let origin = row.try_get::<Option<Origin>, _>("origin").ok();
    let conditions = serde_json::from_str::<Vec<Condition>>(row.try_get("conditions")?).ok();
    let server: String = row.try_get("server")?;
    Ok(Rule {
        id: row.try_get("id")?,
        broken: effect.is_none() || origin.is_none() || conditions.is_none(),
        paused: effect == Some(Effect::Allow) && target_of(&server) != row.try_get("target_hash")?,
        effect: effect.unwrap_or(Effect::Deny),
        server,
        tool: row.try_get("tool")?,
        origin: origin.flatten(),
        chat: row.try_get("chat")?,
        conditions: conditions.unwrap_or_default(),
        expires_at: row.try_get("expires_at")?,
        definition_hash: row.try_get("definition_hash")?,
        created_at: row.try_get("created_at")?,
    })
}
