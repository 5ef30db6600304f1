//! Tells the undo feature what a call may touch, and learns from it whether the call can be undone.

use std::path::{Path, PathBuf};

use wicket_base::Result;
use wicket_base::paths::{canonical, walk};
use wicket_mcp::catalog::Catalog;
use wicket_policy::paths::{may_write, named_paths};
use wicket_policy::tools::Risk;
use wicket_snapshots::git_folders;

use super::{Gate, ResolvedCall, paths};
use crate::activity::file_changes::Undoability;
use crate::servers::{Connection, Place};
use crate::sessions::Session;
use crate::undo::{Watch, Work};

/// Returns the folders that are copied for an instance. A confined one cannot reach a project outside its own folders.
fn folders(place: &Place) -> impl Iterator<Item = &PathBuf> {
    let project = place.project.as_ref().filter(|_| !place.is_confined).map(|project| &project.path);
    place.folders.iter().chain(project).filter(|_| place.is_local)
}

/// Returns each place that a server may take this path for, and whether that list is sure.
fn readings(live: &Connection, path: &Path) -> (Vec<PathBuf>, bool) {
    if paths::is_off_limits(live, path) {
        return (Vec::new(), false);
    }
    let Some(readings) = path.to_str().and_then(paths::resolve) else {
        return (walk(path, |_| Some(())).into_iter().collect(), false);
    };
    // A call may move or remove a link itself, and not what the link points to.
    let parent = readings.written.parent().and_then(|parent| canonical(parent).ok());
    let link = parent.zip(readings.written.file_name()).map(|(parent, name)| parent.join(name));
    ([readings.real, readings.tidied].into_iter().chain(link).collect(), true)
}

impl Gate {
    /// Starts the first copy in the background if the server can write, so that it is ready by the time that it does.
    pub(super) fn start_copies(&self, live: &Connection, catalog: &Catalog) {
        let can_write = || catalog.tools.values().any(|tool| tool.summary.risk != Risk::ReadOnly);
        if self.deps.servers.is_long_running() && can_write() {
            self.deps.copies.start(folders(&live.place()));
        }
    }

    /// Lets a command's scan of the folders run while its server starts. It goes by the stored tools and by the folders
    /// that are known before the start, and the call itself makes up for any that this misses.
    pub(super) async fn start_copies_early(&self, session: &Session, server: &str, tool: &str) -> Result<()> {
        let server = self.deps.servers.get(server)?;
        let launch = server.entry()?.launch;
        let can_write = server.catalog().await?.tools.get(tool).is_some_and(|it| it.summary.risk != Risk::ReadOnly);
        if can_write && launch.shares_our_disk() {
            let project = session.project().filter(|_| !launch.is_confined() || launch.follows_project());
            let roots = launch.roots().iter().filter(|root| !root.contains("${")).map(PathBuf::from);
            self.deps.copies.start(roots.chain(project.map(|project| project.path)).collect::<Vec<_>>().iter());
        }
        Ok(())
    }
}

impl ResolvedCall {
    fn may_write(&self) -> bool {
        may_write(self.hints().risk, self.tool.signature(), &self.arguments.value)
    }

    fn work(&self) -> Work {
        let place = self.live.place();
        let mut work = Work {
            is_local: place.is_local,
            process: self.live.client.exchange.process.get().copied(),
            folders: folders(&place).cloned().collect(),
            sealed_home: self.live.reach.has_no_host().then(|| self.live.run.private_home()),
            is_closed: self.hints().is_closed,
            ..Work::default()
        };
        let mut first_folder = place.roots.first().cloned();
        // A server with no roots is often given its folders on its command line.
        if place.is_local && !place.is_confined && place.folders.is_empty() {
            let offered = self.live.run.entry.launch.offered_folders();
            first_folder = first_folder.or_else(|| offered.first().map(PathBuf::from));
            work.folders.extend(offered.into_iter().map(PathBuf::from));
        }
        let home = std::env::home_dir().unwrap_or_default();
        let signature = self.tool.signature();
        for named in named_paths(&self.arguments.value).iter().filter(|_| place.is_local) {
            // Some servers read a relative path against their first folder, and others against their working folder.
            let bases = place.working_folder.iter().chain(&first_folder);
            let mut located: Vec<PathBuf> = bases.filter_map(|base| named.locate(Some(base), &home)).collect();
            located.dedup();
            let (found, are_sure): (Vec<Vec<PathBuf>>, Vec<bool>) =
                located.iter().map(|path| readings(&self.live, path)).unzip();
            if !signature.takes(&named.key) {
                let key = &named.key;
                work.unclear =
                    Some(format!("The tool does not declare the argument {key}, so it may ignore that path."));
            } else if located.is_empty() || are_sure.contains(&false) {
                work.unclear = Some(format!("Wicket cannot tell where {} leads.", named.text));
            }
            work.names_file |= named.is_meant_as_path(signature);
            let found = found.concat();
            if named.is_repository() {
                work.named.extend(found.iter().flat_map(|folder| git_folders(folder)));
            } else if !named.is_base() {
                work.targets.extend(found.iter().cloned());
            }
            work.named.extend(found);
        }
        work.named.sort();
        work.named.dedup();
        work
    }

    /// Waits until the copies are current, and says whether the call can be undone. A call that only reads has no
    /// answer. The first answer stands, since it is a promise.
    pub async fn undoability(&self) -> Result<Option<&Undoability>> {
        let assess = || async {
            match self.may_write() {
                true => self.gate.deps.copies.assess(&self.work()).await.map(Some),
                false => Ok(None),
            }
        };
        Ok(self.undoability.get_or_try_init(assess).await?.as_ref())
    }

    /// Brings the copies up to date just before the call is sent. Returns `None` if there is nothing to compare.
    pub(super) async fn watch(&self, call: i64) -> Result<Option<Watch>> {
        let Some(undoability) = self.undoability().await? else { return Ok(None) };
        let session = Some(self.caller.session().id);
        self.gate.deps.copies.watch(call, session, &self.work(), *undoability == Undoability::Yes).await
    }
}
