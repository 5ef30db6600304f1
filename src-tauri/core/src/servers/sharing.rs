//! Decides which instance of a server a session uses, and ends an instance when its session or project goes.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::{sleep, timeout};
use wicket_base::{Error, ErrorCode, Result};
use wicket_config::settings::Instances;

use super::instance::Instance;
use super::server::Server;
use super::supervise::Connection;
use super::types::{InstanceOwner, ServerState};
use crate::projects::Project;
use crate::sessions::Session;
use crate::sessions::types::SessionKind;

/// How many ended instances a server keeps, for their logs and traffic.
const ENDED_KEPT: usize = 3;
/// How long an ending instance waits for its cancelled requests to tell the server so.
const GRACE: Duration = Duration::from_secs(2);
const USE_POLL: Duration = Duration::from_millis(50);

/// Whom an instance serves.
pub(super) enum Owner {
    /// The window and the chats with no project, or every session if the server is shared.
    Window,
    /// The person's own runs in this project, and every session there if the server is shared by project.
    Project(Project),
    /// One session, for as long as it has this project.
    Session(Arc<Session>, Option<Project>),
    /// Nobody: it is started once in a folder, to see whether it works.
    Trial(Project),
}

/// The kind of instance that a session needs, with the id of its project.
#[derive(Clone, Copy)]
enum Need {
    Window,
    Project(i64),
    Own(Option<i64>),
}

impl Owner {
    pub fn project(&self) -> Option<&Project> {
        match self {
            Self::Window => None,
            Self::Project(project) | Self::Trial(project) => Some(project),
            Self::Session(_, project) => project.as_ref(),
        }
    }

    /// Returns the id of the session that has the instance to itself.
    pub fn session(&self) -> Option<i64> {
        if let Self::Session(session, _) = self { Some(session.id) } else { None }
    }

    pub fn view(&self) -> InstanceOwner {
        match self {
            Self::Window => InstanceOwner::Window,
            Self::Project(_) => InstanceOwner::Project,
            Self::Trial(_) => InstanceOwner::Trial,
            Self::Session(session, _) => {
                InstanceOwner::Session { id: session.id, of: session.kind, name: session.name.clone() }
            }
        }
    }

    fn meets(&self, need: Need, session: &Session) -> bool {
        match (self, need) {
            (Self::Window, Need::Window) => true,
            (Self::Project(project), Need::Project(id)) => project.id == id,
            (Self::Session(own, project), Need::Own(id)) => {
                own.id == session.id && !own.ended.is_cancelled() && project.as_ref().map(|it| it.id) == id
            }
            _ => false,
        }
    }
}

impl Server {
    fn need_of(&self, session: &Session, project: Option<i64>) -> Need {
        let status = self.status();
        let instances = status.entry.as_ref().map_or(Instances::Session, |entry| entry.instances);
        match (instances, project) {
            // One process cannot follow two projects, so such a server is shared only within each.
            (Instances::Shared, _) if !status.follows_project => Need::Window,
            (Instances::Shared | Instances::Project, Some(project)) => Need::Project(project),
            // The person's session changes each day, and a window that stays open must not gain a process with it.
            (_, Some(project)) if session.kind == SessionKind::Person => Need::Project(project),
            (_, None) if session.shares_with_window() => Need::Window,
            // Apps with no project may be in different folders, so they share nothing.
            _ => Need::Own(project),
        }
    }

    fn find(&self, need: Need, session: &Session) -> Option<Arc<Instance>> {
        self.instances.lock().iter().find(|it| it.owner.meets(need, session) && !it.ended.is_cancelled()).cloned()
    }

    /// Returns the session's instance, if it has one yet.
    pub fn existing(&self, session: &Session) -> Option<Arc<Instance>> {
        self.find(self.need_of(session, session.project_id()), session)
    }

    /// The server's state as one session finds it.
    pub fn state_for(&self, session: &Session) -> ServerState {
        let own = self.existing(session).map(|instance| instance.state()).filter(|state| *state != ServerState::Asleep);
        own.unwrap_or_else(|| self.status().resting.clone())
    }

    /// Whether the server names `${project}` and this session has none.
    pub fn lacks_project(&self, session: &Session) -> bool {
        self.status().follows_project && session.project_id().is_none()
    }

    /// Returns the session's instance, which is asleep if it is new.
    pub fn instance(self: &Arc<Self>, session: &Arc<Session>) -> Result<Arc<Instance>> {
        if self.lacks_project(session) {
            return Err(no_project_for(&self.name, session));
        } else if let Some(instance) = self.existing(session) {
            return Ok(instance);
        }
        let _alone = self.control.lock();
        let project = session.project();
        let need = self.need_of(session, project.as_ref().map(|project| project.id));
        match (self.find(need, session), need, project) {
            (Some(instance), ..) => Ok(instance),
            (_, Need::Project(_), Some(project)) => Ok(self.add_instance(Owner::Project(project))),
            (_, Need::Own(_), project) if !session.ended.is_cancelled() => {
                Ok(self.add_instance(Owner::Session(session.clone(), project)))
            }
            _ => Err(Error::new(ErrorCode::Cancelled, "The session has ended.")),
        }
    }

    /// Starts the session's instance if need be, and waits until it is ready or has failed.
    pub async fn connect_for(self: &Arc<Self>, session: &Arc<Session>) -> Result<Arc<Connection>> {
        self.check_enabled()?;
        self.instance(session)?.connect().await
    }

    pub(super) fn add_instance(self: &Arc<Self>, owner: Owner) -> Arc<Instance> {
        let instance = Instance::new(Arc::downgrade(self), &self.name, &self.deps, owner);
        *instance.subscriptions.log_level.lock() = *self.window.subscriptions.log_level.lock();
        self.instances.lock().push(instance.clone());
        let server = self.clone();
        let own = instance.clone();
        self.deps.tasks.spawn(async move {
            own.ended.run_until_cancelled(server.until_ownerless(&own)).await;
            server.end(&own);
        });
        instance
    }

    async fn until_ownerless(&self, instance: &Instance) {
        let project = instance.project.as_ref().map(|project| project.id);
        let unused = async || {
            while instance.is_in_use() {
                sleep(USE_POLL).await;
            }
        };
        let removed = async || match project {
            Some(id) => self.deps.projects.removed(id).await,
            None => std::future::pending().await,
        };
        match &instance.owner {
            Owner::Window | Owner::Trial(_) => std::future::pending().await,
            Owner::Project(_) => removed().await,
            Owner::Session(session, _) => {
                // A session that has moved to another project lets its calls here finish.
                let moved = async {
                    while session.project_id() == project && !session.ended.is_cancelled() {
                        session.left(project).await;
                        unused().await;
                    }
                    unused().await
                };
                tokio::select! {
                    () = removed() => {}
                    () = moved => {}
                    () = session.ended.cancelled() => drop(timeout(GRACE, unused()).await),
                }
            }
        }
    }

    /// Ends an instance for good. The latest few stay on the server's page.
    pub(super) fn end(&self, instance: &Instance) {
        let _alone = self.control.lock();
        instance.ended.cancel();
        instance.stop();
        let kept: Vec<u32> = {
            let mut instances = self.instances.lock();
            // It moves to the end of the list, so that the one that ended longest ago is dropped first.
            let moved: Vec<_> = instances.extract_if(.., |other| other.id == instance.id).collect();
            instances.extend(moved);
            let ended = instances.iter().filter(|other| other.ended.is_cancelled()).map(|other| other.id);
            let dropped: Vec<u32> = ended.rev().skip(ENDED_KEPT).collect();
            instances.retain(|other| !dropped.contains(&other.id));
            instances.iter().map(|other| other.id).collect()
        };
        self.update(|status| {
            status.instances.retain(|view| kept.contains(&view.id));
            if status.is_chosen(instance.id) {
                status.choose(None);
            }
        });
    }
}

pub(super) fn no_project(server: &str) -> Error {
    Error::invalid(format!("{server} works in a project, and this session has none."))
        .hint(crate::projects::Project::NEEDED_HINT)
}

/// An app's model reads only the message, so that names the folder which the person has yet to accept.
fn no_project_for(server: &str, session: &Session) -> Error {
    let Some(folder) = session.unaccepted_folder() else { return no_project(server) };
    Error::invalid(format!(
        "{server} works in a project, and {} has not been accepted as one in Wicket.",
        folder.display()
    ))
}
