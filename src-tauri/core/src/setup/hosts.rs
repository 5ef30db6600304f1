//! Commands that list a server's hosts, allow one and take one away. None needs a restart or new consent.

use wicket_base::{Error, Result};
use wicket_config::file::Document;
use wicket_config::settings::{Launch, ServerEntry};
use wicket_sandbox::confinement::network::HostPattern;

use super::Setup;
use crate::servers;
use crate::servers::network::store::set_agreement;
use crate::servers::network::types::HostList;

/// Changes the list of hosts in a server's entry.
fn change_list(document: &Document, name: &str, change: impl FnOnce(&mut Vec<String>)) -> Result<()> {
    let mut entry: ServerEntry = document.entries().swap_remove(name).ok_or_else(|| servers::unknown(name))??;
    let list = match &mut entry.launch {
        Launch::Stdio(program) if !program.offline => program.network.as_mut(),
        _ => None,
    };
    change(list.ok_or_else(|| {
        Error::invalid(format!("Wicket does not limit {name} to a list of hosts."))
            .hint("Give a program that is not offline a list in its Setup, or with \"network\": [] in mcp.json.")
    })?);
    document.put(name, &entry);
    Ok(())
}

impl Setup {
    /// Lists the hosts that a server is allowed, has reached or was refused.
    pub async fn server_hosts(&self, name: String) -> Result<HostList> {
        self.servers.reload().await?;
        let server = self.servers.get(&name)?;
        server.refresh_hosts().await?;
        server.hosts.list().await
    }

    /// Adds an entry to a server's list, and is the person's agreement to it. Questions about that host then close.
    pub async fn allow_host(&self, name: String, host: String) -> Result<()> {
        let host: HostPattern = host.trim().parse()?;
        let add = |list: &mut Vec<String>| {
            if !list.iter().any(|entry| entry.parse().as_ref() == Ok(&host)) {
                list.push(host.to_string());
            }
        };
        let edit = self.edit(|document| change_list(document, &name, add)).await?;
        self.db.check_writable().await?;
        let lock = edit.save().await?;
        set_agreement(&self.db, &name, &[host], None).await?;
        drop(lock);
        self.reloader.reload().await
    }

    /// Takes a host away, with every entry that allows it, and closes its connections. Returns those entries.
    pub async fn remove_host(&self, name: String, host: String) -> Result<Vec<String>> {
        let host: HostPattern = host.trim().parse()?;
        let mut removed = Vec::new();
        let remove = |list: &mut Vec<String>| {
            let overlaps = |entry: &mut String| entry.parse().is_ok_and(|entry: HostPattern| entry.overlaps(&host));
            removed.extend(list.extract_if(.., overlaps));
        };
        let edit = self.edit(|document| change_list(document, &name, remove)).await?;
        // The agreement goes first, so that the host is closed even if the file cannot be written.
        let entries = Vec::from_iter(removed.iter().filter_map(|entry| entry.parse().ok()).chain([host]));
        set_agreement(&self.db, &name, &entries, Some(wicket_base::now())).await?;
        let saved = edit.save().await.map(drop);
        self.reloader.reload().await?;
        saved.map(|()| removed)
    }
}
