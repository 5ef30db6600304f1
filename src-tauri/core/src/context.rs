//! The parts of the core that all the others lean on.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

use crate::board::Board;
use crate::inbox::Inbox;
use crate::secrets::{Keychain, Secrets};
use crate::servers::first_paint::FirstPaint;
use crate::servers::process::environment::Environment;
use crate::store::Store;
use crate::{Desktop, Home};

pub(crate) struct Context {
    pub home: Home,
    pub board: Arc<Board>,
    pub store: Arc<Store>,
    pub secrets: Secrets,
    pub inbox: Arc<Inbox>,
    pub environment: Environment,
    /// Shutdown cancels this, then waits for `tasks`.
    pub closing: CancellationToken,
    pub tasks: TaskTracker,
    pub first_paint: FirstPaint,
    is_app: AtomicBool,
}

impl Context {
    pub fn new(home: Home, store: Store, desktop: Arc<dyn Desktop>) -> Self {
        let (store, tasks) = (Arc::new(store), TaskTracker::new());
        let board = Arc::new(Board::new(home.config_file().display().to_string()));
        let secrets = Secrets::new(store.clone(), board.clone(), Keychain::system(home.tag()));
        let inbox = Arc::new(Inbox::new(board.clone(), store.clone(), secrets.masks.clone(), tasks.clone(), desktop));
        let (environment, closing) = (Environment::of_this_process(), CancellationToken::new());
        Self {
            home,
            board,
            store,
            secrets,
            inbox,
            environment,
            closing,
            tasks,
            first_paint: FirstPaint::default(),
            is_app: AtomicBool::new(false),
        }
    }

    /// The app runs every server that may run. A command starts only those that it needs.
    pub fn is_app(&self) -> bool {
        self.is_app.load(Relaxed)
    }

    /// Returns whether it was one already.
    pub fn become_app(&self) -> bool {
        self.secrets.allow_memory();
        self.is_app.swap(true, Relaxed)
    }
}
