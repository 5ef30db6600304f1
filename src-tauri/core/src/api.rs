//! The types that front ends exchange with the core. Each is defined in the feature or the crate that owns it.
//!
//! JSON that belongs to a person or a server is a `String` here, so that no front end rounds its numbers.

pub use wicket_base::error::{Error, ErrorCode, FieldError, Result, RpcError};
pub use wicket_config::checks::{Check, FILE_NAME as CHECK_FILE_NAME};
pub use wicket_config::credentials::Slot;
pub use wicket_config::import::types::{ImportField, ImportFieldKind, Provenance, Unusable};
pub use wicket_config::project::needs_folder;
pub use wicket_config::registry::listing::{InstallOptionSummary, RegistryPage, RegistryServer};
pub use wicket_config::settings::{Instances, Launch, LaunchReview, OAuth, Remote, ServerEntry, Tls};
pub use wicket_mcp::changes::ClientChange;
pub use wicket_mcp::facts::{Era, Features, ServerFacts, Via};
pub use wicket_mcp::items::{
    Argument, ArgumentValues, Item, ItemId, ItemKind, PromptList, PromptSummary, ResourceList, ResourceSummary,
    TemplateSummary,
};
pub use wicket_mcp::log::{LogLevel, LogLine, LogSource};
pub use wicket_mcp::tools::{Progress, ToolDetail, ToolHit, ToolList, ToolSummary};
pub use wicket_mcp::traffic::types::{
    Direction, HttpDetail, TrafficDetail, TrafficFilter, TrafficFrame, TrafficKind, TrafficList, TrafficRow,
    TrafficState,
};
pub use wicket_models::attachment::{Attachment, AttachmentKind, AttachmentView};
pub use wicket_models::names::ToolName;
pub use wicket_models::problem::{Problem, ProblemKind};
pub use wicket_models::provider::settings::{KeySource, Provider, ProviderKind};
pub use wicket_models::transcript::{MessageState, Role, Usage};
pub use wicket_policy::destinations::{Destination, DestinationKind, Standing};
pub use wicket_policy::diff::{DiffLine, DiffLineKind, Difference};
pub use wicket_policy::labels::{Hints, Label};
pub use wicket_policy::offers::Choice;
pub use wicket_policy::patterns::is_pattern;
pub use wicket_policy::pins::ToolChange;
pub use wicket_policy::preview::{Preview, PreviewBody};
pub use wicket_policy::results::{Reading, Records, ResultReading, Table, read_result};
pub use wicket_policy::rules::{Condition, HookDraft, Origin, Rule, RuleDraft, RuleEffect, ToolVerdict, VerdictReach};
pub use wicket_policy::tools::Risk;
pub use wicket_policy::words::{Describe, clauses};
pub use wicket_sandbox::confinement::{Confinement, Exemption};
pub use wicket_sandbox::program::Program;

pub use crate::activity::changes::ActivityChange;
pub use crate::activity::file_changes::{ChangeCount, Undoability};
pub use crate::activity::summary::summarize_arguments;
pub use crate::activity::types::{ActivityFilter, Call, CallDetail, CallKind, Outcome, Verdict};
pub use crate::chat::changes::{ChatChange, ChatState, Phase, Turn};
pub use crate::chat::types::chats::{Chat, ChatHit, ChatTools, Ending, ServerSwitch, Switches, ToolSwitch};
pub use crate::chat::types::messages::{Block, CardState, Draft, Message, ToolCard};
pub use crate::chat::types::providers::{KeyDraft, ProviderDraft};
pub use crate::checks::saved::types::{CheckProblem, CheckResult, CheckStatus};
pub use crate::checks::types::{Finding, Replayed, Severity, TestReport, Topic};
pub use crate::connect::types::{
    ConnectChoices, ConnectReview, Connected, FileDifference, FoundApp, LeftServer, MovableServer,
};
pub use crate::diagnostics::types::{About, Folder};
pub use crate::feed::state::{Change, Event, Snapshot};
pub use crate::gate::changes::GateChange;
pub use crate::gate::types::{
    CallRequest, ConnectedApp, Hook, RememberedDestination, RunStart, Safeguards, ToolLabel, Unaccepted, check_app_name,
};
pub use crate::gateway::script_messages::{CallEnd, ScriptCall, ScriptReply, ScriptRun};
pub use crate::gateway::types::{AppToken, GatewayState, Snippet};
pub use crate::host::typescript;
pub use crate::import::types::{Candidate, ImportChoice, ImportReview, ImportSource, Imported, Novelty, Suggestion};
pub use crate::inbox::approval::Approval;
pub use crate::inbox::changes::InboxChange;
pub use crate::inbox::host::HostQuestion;
pub use crate::inbox::types::{Answer, Question, QuestionKind, Scope, ViewRequest};
pub use crate::projects::Project;
pub use crate::projects::folders::real_folder;
pub use crate::secrets::types::{Kept, SecretView, SecretsState};
pub use crate::servers::changes::ServersChange;
pub use crate::servers::network::types::{HostAccess, HostCounts, HostList, HostRow};
pub use crate::servers::startup_timings::TimedStep;
pub use crate::servers::types::{
    Completions, Failure, InstanceOwner, InstanceView, ResourceContents, ServerState, ServerView, Step,
};
pub use crate::sessions::types::{AppLink, OpenCall, SessionFilter, SessionKind, SessionSummary};
pub use crate::sessions::{Session, check_script_name};
pub use crate::settings::Settings;
pub use crate::setup::ServerDraft;
pub use crate::toolset::commands::ItemHit;
pub use crate::undo::types::{ChangesOf, CopyProgress, FileChange, FileChangeKind, FileKind, UndoReport};
pub use crate::views::types::{OpenedView, Purpose, Site};
