//! Has the gate resume a remote server's interrupted tasks when Wicket starts, and whenever that server becomes ready.

use wicket_config::settings::{Launch, ServerEntry};

use super::Host;
use crate::feed::state::{Change, Event};
use crate::servers::changes::ServersChange;
use crate::servers::types::{ServerState, ServerView};

impl Host {
    pub(super) async fn resume_tasks(self) {
        let (snapshot, mut events) = self.subscribe();
        let asleep = snapshot.servers.iter().filter(|server| server.state == ServerState::Asleep);
        futures::future::join_all(asleep.map(|server| self.resume_tasks_of(server))).await;
        loop {
            // If events were missed, the server's next change resumes its tasks.
            if let Ok(Event { change: Change::Servers(ServersChange::Server { server }), .. }) = events.recv().await
                && server.state == ServerState::Ready
            {
                self.resume_tasks_of(&server).await;
            }
        }
    }

    async fn resume_tasks_of(&self, server: &ServerView) {
        if matches!(server.entry, Some(ServerEntry { launch: Launch::Http(_), .. }))
            && let Err(error) = self.gate.resume_tasks(&server.name).await
        {
            tracing::warn!("could not pick up tasks: {error}");
        }
    }
}
