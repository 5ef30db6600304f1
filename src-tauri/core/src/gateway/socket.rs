//! The socket, or named pipe, by which this user's programs reach the running desktop.
//!
//! A peer sends one [`Hello`] line. After that it speaks MCP, waits for [`CONFIRMED`], or makes a script's call.

#[cfg(unix)]
use std::fs::{self, File, Permissions};
use std::io;
#[cfg(unix)]
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

pub use interprocess::local_socket::tokio::Stream;
use interprocess::local_socket::tokio::prelude::*;
use interprocess::local_socket::{GenericFilePath, ListenerOptions, Name};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use wicket_base::{Error, ErrorCode, Home, Result};

use super::script_messages::ScriptCall;
use crate::projects::Project;

/// A socket's address may be this long on every Unix. The limit on macOS is 104 bytes.
#[cfg(unix)]
const MAX_ADDRESS_BYTES: usize = 100;

/// The line that says yes to [`Hello::Confirm`]. Anything else, or a closed connection, means no.
pub const CONFIRMED: &str = "confirmed";

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "wicket", rename_all = "snake_case")]
pub enum Hello {
    /// `again` says that the app holds lists from an earlier connection, and `since` when its first connection began,
    /// in milliseconds since 1970.
    Attach {
        app: String,
        again: bool,
        since: Option<i64>,
        /// A gateway gives the same key each time that it attaches, and so keeps its session.
        #[serde(default)]
        key: Option<String>,
        #[serde(default)]
        folders: AppFolders,
    },
    /// Makes one call in a script's session.
    Script(ScriptCall),
    /// Asks the person about a command line. It grants nothing: the command acts on the answer itself.
    ///
    /// A desktop that would not show `effects` does not know this name, and so confirms nothing.
    #[serde(rename = "confirm_with_effects")]
    Confirm { line: String, effects: Vec<String> },
}

/// The folders from which an app's project is chosen, besides its roots.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct AppFolders {
    /// The folder given with `--project`.
    pub project: Option<PathBuf>,
    /// The gateway's working folder.
    pub working: Option<PathBuf>,
}

/// Who listens on a socket.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Owner {
    Desktop,
    /// The process that holds scripts' sessions where there is no display.
    Background,
}

impl Owner {
    /// What sets the names of its files apart.
    fn suffix(self) -> &'static str {
        if self == Self::Desktop { "" } else { "-scripts" }
    }
}

impl Hello {
    pub fn line(&self) -> String {
        wicket_base::json::text(self) + "\n"
    }
}

/// The socket's folder depends only on `WICKET_HOME` or `HOME`, because clients strip the XDG variables.
fn folder(home: &Home) -> PathBuf {
    let usual = std::env::home_dir().filter(|_| cfg!(target_os = "linux") && home.tag().is_none());
    usual.map_or_else(|| home.data_dir().to_owned(), |user| user.join(".local/share/wicket")).join("gateway")
}

/// Where the socket is. Gateways of earlier versions keep running through an upgrade, so it must not change.
fn path(home: &Home, owner: Owner) -> PathBuf {
    let suffix = owner.suffix();
    if cfg!(windows) {
        let own = home.tag().map_or_else(|| wicket_base::json::hash(&folder(home).to_string_lossy()), str::to_owned);
        format!(r"\\.\pipe\wicket-{own}{suffix}").into()
    } else {
        folder(home).join(format!("socket{suffix}"))
    }
}

/// Returns the name to bind or connect to. A path that is too long for a socket address goes through a link in a
/// temporary folder, which the caller must keep until it has used the name.
fn address(home: &Home, owner: Owner) -> io::Result<(Name<'static>, Option<TempDir>)> {
    let path = path(home, owner);
    #[cfg(unix)]
    if path.as_os_str().len() > MAX_ADDRESS_BYTES {
        let short =
            tempfile::Builder::new().prefix("wicket").permissions(Permissions::from_mode(0o700)).tempdir_in("/tmp")?;
        symlink(folder(home), short.path().join("link"))?;
        return Ok((
            short.path().join(format!("link/socket{}", owner.suffix())).to_fs_name::<GenericFilePath>()?,
            Some(short),
        ));
    }
    Ok((path.to_fs_name::<GenericFilePath>()?, None))
}

pub async fn connect(home: &Home) -> io::Result<Stream> {
    let (name, _link) = address(home, Owner::Desktop)?;
    Stream::connect(name).await
}

pub async fn connect_to_background(home: &Home) -> io::Result<Stream> {
    let (name, _link) = address(home, Owner::Background)?;
    Stream::connect(name).await
}

/// Formats the words after `wicket` as the line that the person is asked to confirm.
pub fn command_line(words: impl IntoIterator<Item = String>) -> String {
    // People type `KEY=VALUE` without quotes, so an equals sign alone earns none.
    let as_typed = |word: String| match word.split('=').any(|part| !part.is_empty() && shell_words::quote(part) != part)
    {
        false if !word.is_empty() => word,
        _ => shell_words::quote(&word).into_owned(),
    };
    format!("wicket {}", words.into_iter().map(as_typed).collect::<Vec<_>>().join(" "))
}

/// Describes a call that a command will make.
pub fn call_effect(server: &str, tool: &str, arguments: impl std::fmt::Display) -> String {
    format!("Call {} with {arguments}", shell_words::quote(&format!("{server}/{tool}")))
}

pub fn project_effect(project: &Project) -> String {
    format!("Work in the project {}", project.path.display())
}

/// Asks the desktop to have a command line confirmed with what it will do, and returns whether it was.
pub async fn confirm(mut stream: Stream, line: String, effects: Vec<String>) -> bool {
    let mut reply = String::new();
    stream.write_all(Hello::Confirm { line, effects }.line().as_bytes()).await.is_ok()
        && BufReader::new(stream).read_line(&mut reply).await.is_ok()
        && reply.trim_end() == CONFIRMED
}

pub fn not_confirmed() -> Error {
    Error::new(ErrorCode::Refused, "The command was not confirmed in Wicket's window, so it did nothing.")
}

/// The one listener of a home and an owner. On Windows, the system refuses a second one, and a pipe's default access lets only its
/// owner and administrators write. Others could read, but nothing is sent before a [`Hello`].
pub(super) struct Listener {
    socket: LocalSocketListener,
    path: PathBuf,
    #[cfg(unix)]
    _lock: SocketLock,
}

impl Listener {
    pub fn bind(home: &Home, owner: Owner) -> Result<Self> {
        #[cfg(unix)]
        wicket_base::files::create_private_dir(&folder(home))?;
        let bind = || -> io::Result<Self> {
            #[cfg(unix)]
            let _lock = SocketLock::acquire(home, owner)?;
            let (name, _link) = address(home, owner)?;
            // `SocketLock` removes the socket by its real path, since the link to a long path is gone by then.
            let socket = ListenerOptions::new().name(name).try_overwrite(true).reclaim_name(false).create_tokio()?;
            #[cfg(unix)]
            fs::set_permissions(path(home, owner), Permissions::from_mode(0o600))?;
            Ok(Self {
                socket,
                path: path(home, owner),
                #[cfg(unix)]
                _lock,
            })
        };
        bind().map_err(|cause| Error::file("listen on", &path(home, owner), cause))
    }

    /// Whether nobody can connect any more, because the home has been deleted or moved.
    pub fn is_lost(&self) -> bool {
        cfg!(unix) && !self.path.exists()
    }

    pub async fn accept(&mut self) -> io::Result<Stream> {
        self.socket.accept().await
    }
}

/// The right to replace the socket file. While it is held, any other socket at that path was left by a crash.
#[cfg(unix)]
struct SocketLock {
    socket: PathBuf,
    _file: File,
}

#[cfg(unix)]
impl SocketLock {
    fn acquire(home: &Home, owner: Owner) -> io::Result<Self> {
        // The folder keeps other users out from the moment that the socket exists.
        fs::set_permissions(folder(home), Permissions::from_mode(0o700))?;
        let file = wicket_base::files::private_file()
            .create(true)
            .open(folder(home).join(format!("lock{}", owner.suffix())))?;
        file.try_lock().map_err(|_| io::Error::other("another Wicket listens there"))?;
        Ok(Self { socket: path(home, owner), _file: file })
    }
}

#[cfg(unix)]
impl Drop for SocketLock {
    fn drop(&mut self) {
        // A socket that cannot be removed is replaced by the next listener.
        let _ = fs::remove_file(&self.socket);
    }
}
