//! The only way to `tools/call`. It resolves, validates, decides, asks, records, and then runs.

mod access;
mod allowing;
mod app_connection;
mod call_run;
mod caller;
pub(crate) mod changes;
pub(crate) mod commands;
mod hooks;
mod in_flight;
pub(crate) mod paths;
pub(crate) mod pins;
mod policy_inputs;
mod preview;
mod reads;
mod resolved_call;
mod retry_grants;
mod rules;
mod start;
pub(crate) mod store;
pub(crate) mod types;
mod undoability;
mod unmask;
mod view_connection;
mod work;

use std::sync::Arc;

use wicket_base::Home;
use wicket_base::events::{Publisher, Throttle};
use wicket_base::tasks::Tasks;
use wicket_mcp::approval::Approver;
use wicket_sandbox::environment::Environment;

pub(crate) use self::access::Apps;
pub(crate) use self::app_connection::AppConnection;
pub(crate) use self::caller::Caller;
use self::changes::GateChange;
use self::pins::Pins;
use self::resolved_call::ResolvedCall;
pub(crate) use self::start::explain_invalid_arguments;
pub(crate) use self::view_connection::ViewConnection;
use crate::activity::CallLog;
use crate::db::Db;
use crate::inbox::Inbox;
use crate::projects::Projects;
use crate::secrets::Secrets;
use crate::servers::Servers;
use crate::sessions::Sessions;
use crate::undo::Copies;

pub struct Gate {
    deps: Dependencies,
    in_flight: in_flight::CallsInFlight,
    policy_inputs: policy_inputs::PolicyInputCache,
    access: access::Access,
    retry_grants: retry_grants::RetryGrants,
    copies: unmask::Copies,
    knowledge: work::Knowledge,
    /// Signals that an answer in a dialog has made a rule, a label or a known destination.
    lasting_answers: tokio::sync::watch::Sender<()>,
    quiet_calls: Throttle,
}

impl Gate {
    pub(crate) fn new(deps: Dependencies) -> Self {
        Self {
            deps,
            in_flight: Default::default(),
            policy_inputs: Default::default(),
            access: Default::default(),
            retry_grants: Default::default(),
            copies: Default::default(),
            knowledge: Default::default(),
            lasting_answers: Default::default(),
            quiet_calls: Throttle::default(),
        }
    }
}

/// What the gate needs from the parts below it.
pub(crate) struct Dependencies {
    pub home: Home,
    pub db: Arc<Db>,
    pub calls: Arc<CallLog>,
    pub secrets: Arc<Secrets>,
    pub inbox: Arc<Inbox>,
    pub servers: Arc<Servers>,
    pub copies: Arc<Copies>,
    pub sessions: Arc<Sessions>,
    pub projects: Arc<Projects>,
    pub pins: Arc<Pins>,
    /// Hooks are started in it.
    pub environment: Arc<Environment>,
    pub tasks: Tasks,
    pub changes: Publisher<GateChange>,
    /// The only means of making a call that the servers' clients will send.
    pub approver: Approver,
}
