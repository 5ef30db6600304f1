//! The project in which the window runs a server that follows the project. The person chooses it on the server's page.

use std::sync::Arc;

use wicket_base::{Error, Result};

use super::server::next_revision;
use super::types::ServerState;
use super::{Instance, Server, Status};
use crate::projects::Project;
use crate::sessions::Session;

impl Status {
    /// The id of the project that has been chosen for the window.
    pub(super) fn window_project(&self) -> Option<i64> {
        Some(self.chosen.as_ref()?.project.as_ref()?.id)
    }

    pub(super) fn is_chosen(&self, instance: u32) -> bool {
        self.chosen.as_ref().is_some_and(|chosen| chosen.id == instance)
    }

    /// Has the window read the lists again, since they are now those of another instance.
    pub(super) fn choose(&mut self, instance: Option<Arc<Instance>>) {
        self.chosen = instance;
        (self.catalog_revision, self.resource_revision) = (next_revision(), next_revision());
    }
}

impl Server {
    /// Returns the session in which the window lists and reads this server.
    pub(super) fn window_session(&self) -> Arc<Session> {
        let project = self.status().window_project().and_then(|id| self.deps.projects.get(id));
        project.map_or_else(|| Session::window().clone(), Session::window_in)
    }

    /// Returns the instance that the server's page works with.
    pub(super) fn window_instance(&self) -> Arc<Instance> {
        self.status().chosen.clone().unwrap_or_else(|| self.window.clone())
    }

    /// Starts the window's instance. A server that follows the project stays asleep until one is chosen.
    pub fn start_for_window(&self) {
        self.window_instance().start();
    }

    /// Has the window work in a project, and starts the server there. The choice ends with that instance.
    pub(super) fn choose_project(self: &Arc<Self>, project: Project) -> Result<()> {
        let name = &self.name;
        project.check()?;
        if !project.allows(name) {
            return Err(Error::invalid(format!("{name} is not among the servers chosen for {}.", project.name))
                .hint("Add it on the project's page, or choose another project."));
        }
        let _alone = self.control.lock();
        if !self.status().follows_project {
            return Err(Error::invalid(format!("{name} does not follow the project.")));
        }
        let instance = self.instance(&Session::window_in(project))?;
        self.update(|status| status.choose(Some(instance)));
        if self.status().resting == ServerState::Asleep {
            self.start_for_window();
        }
        Ok(())
    }
}
