//! Plans the mounts that make up a confined server's file system.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use wicket_base::paths::canonical;
use wicket_base::{Error, ErrorCode, Result};

use super::CACHE;
use super::private_folder::PrivateFolder;
use super::symlink_chain::SymlinkChain;

#[rustfmt::skip]
const SYSTEM: &[&str] = &[
    "/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/opt",
    "/nix/store", "/gnu/store", "/run/current-system", "/home/linuxbrew/.linuxbrew",
    "/sys/devices/system/cpu", "/sys/fs/cgroup", "/var/lib/ca-certificates",
    // These are often symlinks that lead out of /etc.
    "/etc/resolv.conf", "/etc/hosts", "/etc/localtime",
];
/// Folders of the home that hold the files of many programs, or the person's own.
const SHARED: [&str; 9] =
    [".cache", ".config", ".local", ".local/share", ".local/state", ".ssh", "Desktop", "Documents", "Downloads"];

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Mount {
    /// One of the server's folders.
    Root,
    ReadOnly,
    /// A writable part of the server's private folder, mounted from this path.
    Private(PathBuf),
    /// A read-only file that is mounted from this path in place of the real one.
    Substitute(PathBuf),
    Link(PathBuf),
    /// A tmpfs, which lasts for one run.
    Scratch,
    /// An empty, read-only folder over a real one.
    Hidden,
    Empty,
    Proc,
    Dev,
}

pub(super) struct MountPlan {
    /// The mounts are sorted by path, so that a folder is mounted before its contents.
    mounts: BTreeMap<PathBuf, Mount>,
    roots: Vec<PathBuf>,
    home: PathBuf,
    wicket_files: Vec<PathBuf>,
}

impl MountPlan {
    pub fn new(home: &Path, roots: &[PathBuf], wicket_files: Vec<PathBuf>, private: &PrivateFolder) -> Result<Self> {
        let chain = |folder: &Path| {
            SymlinkChain::of(folder).filter(|chain| chain.real.is_dir()).ok_or_else(|| {
                Error::new(ErrorCode::Unreachable, format!("The server's folder {} does not exist.", folder.display()))
                    .hint("Create it, or change the server's folders (\"roots\").")
            })
        };
        let chains: Vec<SymlinkChain> = roots.iter().map(|root| chain(root)).collect::<Result<_>>()?;
        let home = chain(home)?;
        let mut plan = Self {
            mounts: BTreeMap::new(),
            roots: chains.iter().map(|chain| chain.real.clone()).collect(),
            home: home.real.clone(),
            wicket_files: wicket_files.iter().filter_map(|path| canonical(path).ok()).collect(),
        };
        plan.mounts.extend(["/tmp", "/var/tmp", "/run"].map(|path| (path.into(), Mount::Scratch)));
        plan.mounts.extend([("/proc".into(), Mount::Proc), ("/dev".into(), Mount::Dev)]);
        plan.mounts.insert(CACHE.into(), Mount::Private(private.cache()));
        for (root, chain) in roots.iter().zip(&chains) {
            plan.check_root(root, chain)?;
            plan.mounts.insert(chain.real.clone(), Mount::Root);
            plan.add_links(chain);
        }
        if !plan.is_writable(&home.real) {
            plan.mounts.insert(home.real.clone(), Mount::Private(private.home()));
        }
        plan.add_links(&home);
        SYSTEM.iter().filter_map(|path| SymlinkChain::of(Path::new(path))).for_each(|chain| plan.add(&chain));
        Ok(plan)
    }

    fn check_root(&self, root: &Path, chain: &SymlinkChain) -> Result<()> {
        let refuse = |why: &str, hint: String| {
            Err(Error::new(ErrorCode::Config, format!("A server cannot be given {}: {why}.", root.display()))
                .hint(hint))
        };
        let real = &chain.real;
        let is_drive = real.starts_with("/run/media") || real.starts_with("/dev/shm");
        let is_in_other_root = self.roots.iter().filter(|root| real.starts_with(root)).count() > 1;
        if self.wicket_files.iter().any(|own| real.starts_with(own)) {
            refuse("it holds Wicket's own files", "Choose another folder.".into())
        } else if ["/proc", "/sys", "/dev", "/run"].iter().any(|system| real.starts_with(system)) && !is_drive {
            refuse("it holds the system's sockets, devices or processes", "Choose another folder.".into())
        } else if chain.links.iter().any(|(link, _)| self.is_in_root(link)) && !is_in_other_root {
            let hint = format!("If you mean {}, give it by that path.", real.display());
            refuse("it is reached through a link that the server can change", hint)
        } else {
            Ok(())
        }
    }

    pub fn home(&self) -> &Path {
        &self.home
    }

    pub fn roots(&self) -> &[PathBuf] {
        &self.roots
    }

    pub fn mounts(&self) -> impl Iterator<Item = (&PathBuf, &Mount)> {
        self.mounts.iter()
    }

    /// Returns the innermost mount that contains `path`.
    fn cover(&self, path: &Path) -> Option<&Mount> {
        path.ancestors().filter_map(|folder| self.mounts.get(folder)).find(|mount| **mount != Mount::Empty)
    }

    pub fn is_in_private_home(&self, path: &Path) -> bool {
        path.parent().is_some_and(|up| up.starts_with(&self.home) && matches!(self.cover(up), Some(Mount::Private(_))))
    }

    fn is_real(&self, path: &Path) -> bool {
        matches!(self.cover(path), Some(Mount::Root | Mount::ReadOnly))
    }

    /// Whether the server can write to the real `path`. A read-only mount inside one of its folders stays writable.
    pub fn is_writable(&self, path: &Path) -> bool {
        let mut mounts = path.ancestors().filter_map(|folder| self.mounts.get(folder));
        mounts.find(|mount| !matches!(mount, Mount::ReadOnly | Mount::Link(_) | Mount::Empty)) == Some(&Mount::Root)
    }

    fn is_in_root(&self, path: &Path) -> bool {
        self.roots.iter().any(|root| path.starts_with(root))
    }

    /// Whether the server could have changed a link in the chain, in order to see more files at its next start.
    pub fn has_writable_link(&self, chain: &SymlinkChain) -> bool {
        chain.links.iter().any(|(link, _)| self.is_writable(link))
    }

    /// Whether a folder holds much more than one program.
    pub fn is_too_broad(&self, folder: &Path) -> bool {
        self.home.starts_with(folder)
            || SHARED.iter().any(|shared| folder == self.home.join(shared))
            || ["/tmp", "/var", "/var/tmp", "/run", "/mnt", "/media", "/srv"].iter().any(|top| folder == Path::new(top))
    }

    /// Mounts a file or folder read-only, unless it is missing, too broad, or behind a link that the server can change.
    pub fn show(&mut self, path: &Path) {
        if let Some(chain) =
            SymlinkChain::of(path).filter(|chain| !self.has_writable_link(chain) && !self.is_too_broad(&chain.real))
        {
            self.add(&chain);
        }
    }

    /// Mounts the target of a chain read-only, with the links that lead there.
    pub fn add(&mut self, chain: &SymlinkChain) {
        self.add_links(chain);
        self.mounts.entry(chain.real.clone()).or_insert(Mount::ReadOnly);
    }

    fn add_links(&mut self, chain: &SymlinkChain) {
        for (link, target) in &chain.links {
            self.mounts.entry(link.clone()).or_insert_with(|| Mount::Link(target.clone()));
        }
    }

    /// Mounts `substitute` in place of `file`.
    pub fn replace(&mut self, file: &Path, substitute: PathBuf) {
        if let (Some(folder), Some(name)) = (file.parent().and_then(SymlinkChain::of), file.file_name()) {
            self.add_links(&folder);
            self.mounts.insert(folder.real.join(name), Mount::Substitute(substitute));
        }
    }

    /// Mounts a folder of Wicket's own, writable, at `path`.
    pub fn mount_private(&mut self, path: &str, source: PathBuf) {
        self.mounts.insert(path.into(), Mount::Private(source));
    }

    /// Takes away all that the server can write to, and leaves an empty home and cache.
    pub fn leave_out_data(&mut self) {
        self.mounts.retain(|_, mount| !matches!(mount, Mount::Root | Mount::Private(_)));
        self.mounts.extend([self.home.clone(), CACHE.into()].map(|path| (path, Mount::Scratch)));
        self.roots.clear();
    }

    /// Hides Wicket's files and `sockets` wherever they would be visible, and makes sure that `cwd` exists.
    pub fn finish(&mut self, sockets: &[PathBuf], cwd: &Path) {
        let mut hidden: Vec<PathBuf> = sockets.iter().filter_map(|socket| canonical(socket).ok()).collect();
        hidden.extend(self.wicket_files.clone());
        hidden.sort();
        hidden.retain(|path| {
            let shows = self.is_real(path);
            if shows {
                let cover = if path.is_dir() { Mount::Hidden } else { Mount::Substitute("/dev/null".into()) };
                self.mounts.insert(path.clone(), cover);
            }
            shows
        });
        if let Some(cwd) = SymlinkChain::of(cwd) {
            self.add_links(&cwd);
            if cwd.real.parent().is_some() {
                self.mounts.entry(cwd.real).or_insert(Mount::Empty);
            }
        }
        for (path, mount) in self.mounts.clone() {
            let Some(parent) = path.parent() else { continue };
            let is_there_already = match mount {
                Mount::ReadOnly | Mount::Link(_) | Mount::Empty => self.is_real(parent),
                Mount::Root => self.is_writable(parent),
                _ => false,
            };
            if is_there_already {
                self.mounts.remove(&path);
            }
        }
        // A mount point cannot be renamed. Otherwise a server could move Wicket's files aside and put its own there.
        for folder in hidden.iter().flat_map(|path| path.ancestors().skip(1)) {
            if self.is_writable(folder) {
                self.mounts.insert(folder.into(), Mount::Root);
            }
        }
    }

    pub fn arguments(&self) -> Vec<OsString> {
        let mut arguments = Vec::new();
        for (path, mount) in &self.mounts {
            let (option, source) = match mount {
                Mount::Root => ("--bind", Some(path)),
                Mount::ReadOnly => ("--ro-bind", Some(path)),
                Mount::Private(source) => ("--bind", Some(source)),
                Mount::Substitute(source) => ("--ro-bind", Some(source)),
                // Wicket makes these links itself, because they persist and older versions of bubblewrap refuse a link
                // that already exists.
                Mount::Link(_) if self.is_in_private_home(path) => continue,
                Mount::Link(target) => ("--symlink", Some(target)),
                Mount::Scratch | Mount::Hidden => ("--tmpfs", None),
                Mount::Empty => ("--dir", None),
                Mount::Proc => ("--proc", None),
                Mount::Dev => ("--dev", None),
            };
            arguments.push(option.into());
            arguments.extend(source.into_iter().chain([path]).map(OsString::from));
        }
        // These are remounted read-only, so that a write fails instead of vanishing at the next start.
        let hidden = self.mounts.iter().filter(|(_, mount)| **mount == Mount::Hidden).map(|(path, _)| path.as_path());
        let top = Some(Path::new("/")).filter(|top| !self.mounts.contains_key(*top));
        arguments.extend(hidden.chain(top).flat_map(|path| ["--remount-ro".into(), path.into()]));
        arguments
    }
}
