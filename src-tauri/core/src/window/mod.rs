//! What the page cannot do by itself: keeping drafts, holding results, opening links, and picking and saving files.

pub(crate) mod commands;
pub(crate) mod results;
mod store;

use std::sync::Arc;

use wicket_base::mask::Mask;

use crate::activity::CallLog;
use crate::db::Db;
use crate::desktop::Desktop;
use crate::servers::Servers;
use crate::servers::first_paint::FirstPaint;

/// The commands that only the window's page sends.
pub struct Window {
    pub(crate) db: Arc<Db>,
    pub(crate) masks: Arc<Mask>,
    pub(crate) servers: Arc<Servers>,
    pub(crate) first_paint: Arc<FirstPaint>,
    pub(crate) desktop: Arc<dyn Desktop>,
    pub(crate) calls: Arc<CallLog>,
    pub(crate) results: results::OpenResults,
}
