//! The report on a server, and the outcome of a replayed request.

use serde::Serialize;
use ts_rs::TS;
use wicket_mcp::items::ItemId;

use crate::gate::types::RunStart;
use crate::servers::startup_timings::TimedStep;
use crate::servers::types::Failure;

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Replayed {
    /// A tool call, which went to the gate as the person's own run.
    Call { start: RunStart },
    /// Any other request, once it has its reply or has failed. `row` is for `traffic_detail`.
    Sent { row: u64 },
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct TestReport {
    /// The steps that began, in order.
    pub steps: Vec<TimedStep>,
    /// Why the last step failed, if it did.
    pub failure: Option<Failure>,
    /// The findings, with errors first.
    pub findings: Vec<Finding>,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Finding {
    pub severity: Severity,
    pub topic: Topic,
    /// The item that the finding is about, which is absent when it concerns the whole server.
    pub item: Option<ItemId>,
    /// What is wrong and what to do, in sentences.
    pub message: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Severity {
    /// The server breaks the specification.
    Error,
    Warning,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    /// Text on stdout that is no message.
    Noise,
    /// An item that was left out, or a list that failed.
    List,
    Schema,
    Hints,
    /// A name that model providers refuse.
    Name,
}
