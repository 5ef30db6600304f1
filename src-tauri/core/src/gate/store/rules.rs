//! Stores rules and hooks.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use wicket_base::{Error, Result, json};
use wicket_policy::patterns::matches;
use wicket_policy::rules::{Condition, HookDraft, Origin, Rule, RuleDraft, RuleEffect};

use crate::db::Db;
use crate::gate::types::Hook;

pub(crate) struct NewRule<'a> {
    pub draft: &'a RuleDraft,
    pub chat: Option<i64>,
    pub view: Option<&'a str>,
    pub definition_hash: Option<&'a str>,
    /// The target hashes of the servers that it is made for.
    pub targets: Vec<String>,
    /// The id of the rule that it is an edit of.
    pub replaces: Option<i64>,
}

/// A lasting rule replaces any other lasting one with the same server, tool, origin and conditions, unless that
/// one is stricter. A rule that expires replaces none, so that the others hold again after it. Returns the rule's id.
pub(crate) async fn put_rule(db: &Db, rule: NewRule<'_>) -> Result<i64> {
    let draft = rule.draft;
    let conditions = json::text(&rule.draft.conditions);
    let with_scope = |sql| {
        sqlx::query(sql)
            .bind(&draft.server)
            .bind(&draft.tool)
            .bind(draft.origin)
            .bind(rule.chat)
            .bind(&conditions)
            .bind(draft.expires_at)
    };
    let replace = with_scope(
        "DELETE FROM rules WHERE expires_at < ?7 OR (server = ?1 AND tool IS ?2 AND origin IS ?3 AND chat IS ?4
             AND conditions = ?5 AND expires_at IS NULL AND ?6 IS NULL AND id IS NOT ?8 AND app IS ?9
             AND view IS ?10 AND (effect IN ('allow', ?11) OR ?11 = 'deny'))",
    );
    let insert = with_scope(
        "INSERT OR REPLACE INTO rules (server, tool, origin, chat, conditions, expires_at, created_at, id, app, view,
                                       effect, definition_hash, target_hash, last_used_at)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13,
                 (SELECT last_used_at FROM rules WHERE id = ?8))",
    );
    let [replace, insert] = [replace, insert].map(|statement| {
        statement.bind(wicket_base::now()).bind(rule.replaces).bind(&draft.app).bind(rule.view).bind(draft.effect)
    });
    let insert = insert.bind(rule.definition_hash).bind(rule.targets.join(" "));
    Ok(db.write_durably(vec![replace, insert]).await?.last_insert_rowid())
}

/// Does nothing if another process has bound the rule to another definition meanwhile.
pub(crate) async fn replace_rule_hash(db: &Db, id: i64, old: &str, new: &str) -> Result<()> {
    let update = sqlx::query("UPDATE rules SET definition_hash = ? WHERE id = ? AND definition_hash = ?");
    db.write_durably(vec![update.bind(new).bind(id).bind(old)]).await.map(drop)
}

pub(crate) async fn remove_rule(db: &Db, id: i64) -> Result<()> {
    remove_by_id(db, "DELETE FROM rules WHERE id = ?", "rule", id).await
}

pub(crate) async fn remove_hook(db: &Db, id: i64) -> Result<()> {
    remove_by_id(db, "DELETE FROM hooks WHERE id = ?", "hook", id).await
}

async fn remove_by_id(db: &Db, sql: &'static str, noun: &str, id: i64) -> Result<()> {
    if db.write_durably(vec![sqlx::query(sql).bind(id)]).await?.rows_affected() == 0 {
        return Err(Error::invalid(format!("There is no {noun} {id}."))
            .hint(format!("`wicket {noun} list` shows the {noun}s.")));
    }
    Ok(())
}

/// The rules that have not expired. An allow rule is paused unless it was made for one of `targets`, which are
/// servers' names with their present target hashes.
pub(crate) async fn rules(db: &Db, targets: &[(String, String)]) -> Result<Vec<Rule>> {
    let query = sqlx::query("SELECT * FROM rules WHERE expires_at IS NULL OR expires_at > ? ORDER BY id")
        .bind(wicket_base::now());
    query.fetch_all(&mut *db.connection().await?).await?.iter().map(|row| read_rule(row, targets)).collect()
}

/// Returns those of the [`rules`] that name this server or a pattern. A list of tools asks for each server in turn, so
/// reading the other servers' rules too would cost the number of servers times the number of rules.
pub(crate) async fn rules_for(db: &Db, server: &str, target: Option<String>) -> Result<Vec<Rule>> {
    let query = sqlx::query(
        "SELECT * FROM rules WHERE (server = ? OR instr(server, '*') OR instr(server, '?'))
         AND (expires_at IS NULL OR expires_at > ?) ORDER BY id",
    );
    let rows = query.bind(server).bind(wicket_base::now()).fetch_all(&mut *db.connection().await?).await?;
    let targets = Vec::from_iter(target.map(|target| (server.to_owned(), target)));
    rows.iter().map(|row| read_rule(row, &targets)).collect()
}

pub(crate) async fn hooks(db: &Db) -> Result<Vec<Hook>> {
    Ok(sqlx::query_as("SELECT * FROM hooks ORDER BY id").fetch_all(&mut *db.connection().await?).await?)
}

/// An edited hook gets a new id, so that a waiting call consults it again.
pub(crate) async fn put_hook(db: &Db, hook: &HookDraft, replaces: Option<i64>) -> Result<i64> {
    let insert = sqlx::query("INSERT INTO hooks (server, tool, command, timeout) VALUES (?, ?, ?, ?)");
    let insert = insert.bind(&hook.server).bind(&hook.tool).bind(&hook.command).bind(hook.timeout);
    Ok(db
        .write_durably(vec![sqlx::query("DELETE FROM hooks WHERE id = ?").bind(replaces), insert])
        .await?
        .last_insert_rowid())
}

fn read_rule(row: &SqliteRow, targets: &[(String, String)]) -> Result<Rule> {
    let effect = row.try_get::<RuleEffect, _>("effect").ok();
    let origin = row.try_get::<Option<Origin>, _>("origin").ok();
    let conditions = serde_json::from_str::<Vec<Condition>>(row.try_get("conditions")?).ok();
    let (server, made_for): (String, &str) = (row.try_get("server")?, row.try_get("target_hash")?);
    let is_current =
        targets.iter().any(|(name, target)| matches(&server, name) && made_for.split(' ').any(|hash| hash == target));
    Ok(Rule {
        id: row.try_get("id")?,
        broken: effect.is_none() || origin.is_none() || conditions.is_none(),
        paused: effect == Some(RuleEffect::Allow) && !is_current,
        effect: effect.unwrap_or(RuleEffect::Deny),
        server,
        tool: row.try_get("tool")?,
        origin: origin.flatten(),
        chat: row.try_get("chat")?,
        app: row.try_get("app")?,
        view: row.try_get("view")?,
        conditions: conditions.unwrap_or_default(),
        expires_at: row.try_get("expires_at")?,
        definition_hash: row.try_get("definition_hash")?,
        created_at: row.try_get("created_at")?,
        last_used_at: row.try_get("last_used_at")?,
    })
}
