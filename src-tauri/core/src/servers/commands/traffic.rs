//! The commands that show and export the recorded traffic.

use std::sync::Arc;

use wicket_base::tasks::blocking;
use wicket_base::{Error, Result};
use wicket_mcp::traffic::types::{TrafficDetail, TrafficFilter, TrafficList};
use wicket_mcp::traffic::{Selection, Traffic};

use crate::commands::commands;
use crate::servers::Servers;

commands! {
    Servers:
    traffic(filter: TrafficFilter, limit: usize) -> TrafficList;
    traffic_detail(row: u64) -> TrafficDetail;
    export_traffic(filter: TrafficFilter) -> String;
    clear_traffic(server: Option<String>) -> ();
}

impl Servers {
    /// The latest rows that pass the filter. One `traffic_changed` event follows the next change to each server.
    pub async fn traffic(&self, filter: TrafficFilter, limit: usize) -> Result<TrafficList> {
        let sources = self.traffic_of(filter.server.as_deref(), filter.instance)?;
        sources.iter().for_each(|traffic| traffic.watch());
        blocking(move || Ok(Selection::new(&sources, &filter)?.latest(limit))).await
    }

    pub async fn traffic_detail(&self, row: u64) -> Result<TrafficDetail> {
        let detail = self.traffic_of(None, None)?.iter().find_map(|traffic| traffic.detail(row));
        detail.ok_or_else(|| Error::invalid("That message is no longer kept."))
    }

    /// Returns each row that passes the filter as a line of JSON, with its `message`, `reply` and `http`.
    pub async fn export_traffic(&self, filter: TrafficFilter) -> Result<String> {
        let sources = self.traffic_of(filter.server.as_deref(), filter.instance)?;
        blocking(move || Ok(Selection::new(&sources, &filter)?.json_lines())).await
    }

    /// Clears the traffic of one server, or of all.
    pub async fn clear_traffic(&self, server: Option<String>) -> Result<()> {
        self.traffic_of(server.as_deref(), None)?.iter().for_each(|traffic| traffic.clear());
        Ok(())
    }

    fn traffic_of(&self, server: Option<&str>, instance: Option<u32>) -> Result<Vec<Arc<Traffic>>> {
        let servers = match server {
            Some(name) => vec![self.get(name)?],
            None => self.all(),
        };
        let instances = servers.iter().flat_map(|server| server.instances.lock().clone());
        Ok(instances.filter(|it| instance.is_none_or(|id| id == it.id)).map(|it| it.traffic.clone()).collect())
    }
}
