//! Works out where an instance runs: its working folder, its roots, and the folders that it was given.

use std::path::{Path, PathBuf};

use wicket_base::Result;
use wicket_base::paths::{canonical, expand_home};
use wicket_config::settings::Launch;
use wicket_config::variables::names_project;
use wicket_mcp::client::Roots;
use wicket_sandbox::confinement::{private_home, project_home};
use wicket_sandbox::lookup::{Located, locate_outside, user_home};
use wicket_sandbox::program::Program;
use wicket_sandbox::project::start_in;

use super::supervise::Supervisor;
use crate::projects::Project;

/// Where an instance runs. Its paths have their references filled in, and may still pass through links.
#[derive(Debug, Clone)]
pub struct Place {
    pub project: Option<Project>,
    /// Whether it is a program that sees this computer's files under their own paths.
    pub is_local: bool,
    pub is_confined: bool,
    /// The folder that it reads relative paths against. A remote server has none.
    pub working_folder: Option<PathBuf>,
    /// The roots that it is told of, in order.
    pub roots: Vec<PathBuf>,
    /// The roots of its entry. A confined program can write to these and to its private folder, and nowhere else.
    pub folders: Vec<PathBuf>,
}

impl Place {
    /// Describes an instance of `agreed`. `folders` are its roots, filled in.
    pub(super) fn new(agreed: &Launch, folders: &[String], project: Option<&Project>) -> Self {
        let folders: Vec<PathBuf> = folders.iter().map(PathBuf::from).collect();
        let is_first = |project: &&Path| holds(&folders, project) || (folders.is_empty() && agreed.follows_project());
        let first = project.map(|project| project.path.as_path()).filter(is_first);
        let others = folders.iter().filter(|folder| first.is_none_or(|first| real(folder) != first));
        Self {
            project: project.cloned(),
            is_local: agreed.shares_our_disk(),
            is_confined: agreed.is_confined(),
            working_folder: None,
            roots: first.map(Path::to_owned).into_iter().chain(others.cloned()).collect(),
            folders,
        }
    }

    pub(super) fn protocol_roots(&self) -> Result<Roots> {
        Roots::new(&self.roots.iter().map(|root| root.to_string_lossy().into_owned()).collect::<Vec<_>>())
    }

    /// Whether the instance may have this file open. `file` has no links.
    pub(super) fn may_hold(&self, file: &Path) -> bool {
        let is_in_project = self.project.as_ref().is_none_or(|project| file.starts_with(&project.path));
        self.is_local && (holds(&self.folders, file) || (!self.is_confined && is_in_project))
    }
}

fn real(folder: &Path) -> PathBuf {
    canonical(folder).unwrap_or_else(|_| folder.to_owned())
}

fn holds(folders: &[PathBuf], path: &Path) -> bool {
    folders.iter().any(|folder| path.starts_with(real(folder)))
}

impl Supervisor {
    /// Returns the folder that this instance sees as its home, if it is confined.
    pub fn private_home(&self) -> PathBuf {
        let home = &self.server.deps.home;
        match self.instance.project.as_ref().filter(|_| self.server.status().follows_project) {
            Some(project) => project_home(home, &self.server.id, &project.path),
            None => private_home(home, &self.server.id),
        }
    }

    /// Finds the program and chooses its working folder, which it notes in `place`. `program` has its references filled
    /// in, and `agreed` does not.
    pub(super) async fn locate(&self, agreed: &Launch, program: &Program, place: &mut Place) -> Result<Located> {
        let deps = &self.server.deps;
        let home = real(&user_home(&deps.home));
        let cwd = program.cwd.as_deref().map_or_else(|| home.clone(), |cwd| real(&home.join(expand_home(cwd))));
        let project = self.instance.project.as_ref().map(|project| project.path.as_path());
        let is_projects_program = matches!(agreed, Launch::Stdio(agreed) if names_project(&agreed.command));
        let kept_out = project.filter(|project| !is_projects_program && !cwd.starts_with(project));
        let mut located = locate_outside(kept_out, program, &deps.environment, &deps.home).await?;
        // A confined program that cannot see the project would find an empty, read-only folder in its place.
        let entered = project.filter(|project| cwd == home && (!place.is_confined || holds(&place.folders, project)));
        place.working_folder = Some(match entered {
            Some(project) if is_projects_program => {
                located.cwd = project.to_owned();
                project.to_owned()
            }
            Some(project) => start_in(&mut located, project, &deps.home)?,
            None => located.cwd.clone(),
        });
        Ok(located)
    }
}
