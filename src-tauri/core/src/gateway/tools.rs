//! Finds the tool that an app calls, and follows the call through the gate.

use std::convert::Infallible;
use std::time::Duration;

use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;
use wicket_base::text::excerpt;
use wicket_base::{ErrorCode, Result};
use wicket_mcp::tools::Progress;

use super::session::{Request, Session};
use super::wire::{Failure, INVALID_PARAMS, Outgoing, Reply, tool_text};
use crate::activity::types::CallDetail;
use crate::gate::types::{CallRequest, RunStart};
use crate::gate::{Caller, explain_invalid_arguments};
use crate::inbox::types::QuestionKind;
use crate::toolset::builtin::{CALL_TOOL, SEARCH_TOOLS};
use crate::toolset::{OfferedTool, Toolset, alias, builtin};

const HEARTBEAT: Duration = Duration::from_secs(1);
/// Progress must rise with every notification. Heartbeats raise it by this tiny step, to stay below real values.
const HEARTBEAT_STEP: f64 = 1e-6;

fn unknown_tool(alias: &str) -> Failure {
    Failure::new(INVALID_PARAMS, format!("There is no tool named {}.", excerpt(alias, 200)))
}

impl Session {
    pub async fn call_tool(&self, request: &Request) -> Reply {
        let Some(app) = self.app() else {
            return Ok(tool_text("The person must accept this app in Wicket first.", true));
        };
        let arguments = request.params.arguments.as_deref().map_or("{}", RawValue::get);
        match request.params.name.as_str() {
            SEARCH_TOOLS if app.search => self.search(arguments).await,
            CALL_TOOL if app.search => {
                let (alias, arguments) = match builtin::unwrap_call(arguments) {
                    Ok(unwrapped) => unwrapped,
                    Err(why) => return Ok(tool_text(&why, true)),
                };
                let Some((server, tool)) = self.resolve(&alias).await? else {
                    return Ok(tool_text("There is no such tool. Use a name that search_tools gives.", true));
                };
                let catalog = self.gateway.deps.servers.get(&server)?.catalog_for(&self.connection.session).await?;
                // Search results may rename properties that providers refuse, so the real names are put back here.
                let offered = catalog.tools.get(&tool).map(|tool| OfferedTool::new(&server, tool));
                let restored = offered.map(|offered| offered.portable().restore(arguments.get()));
                self.run(request, server, tool, restored.unwrap_or_else(|| arguments.get().to_owned()), false).await
            }
            name => {
                if let Some((server, tool)) = self.resolve(name).await? {
                    return self.run(request, server, tool, arguments.to_owned(), false).await;
                }
                let server = if self.shows_views(request) { self.server_of_view_tool(name).await? } else { None };
                let server = server.ok_or_else(|| unknown_tool(name))?;
                self.run(request, server, name.to_owned(), arguments.to_owned(), true).await
            }
        }
    }

    async fn search(&self, arguments: &str) -> Reply {
        let arguments: Value = serde_json::from_str(arguments).unwrap_or_default();
        let Some(query) = arguments["query"].as_str() else { return Ok(tool_text("Give a query, as text.", true)) };
        self.wait_for_first_lists(false).await;
        let index = self.gateway.deps.search.index_for(&self.connection.session).await?;
        let tools = self.tools().await?.iter().map(|(server, tool)| OfferedTool::new(server, tool)).collect();
        Ok(tool_text(&Toolset::new(tools, true).search(&index, query), false))
    }

    /// Resolves an alias to a server and a tool, if the app sees that server.
    async fn resolve(&self, alias: &str) -> Result<Option<(String, String)>> {
        let plain = alias.split_once("__").map(|(server, tool)| (server.to_owned(), tool.to_owned()));
        let mut found = plain.or_else(|| self.names.aliases.lock().get(alias).cloned());
        if found.is_none() {
            found = self.find_or_wait(false, || self.tool_named(alias)).await?;
            self.names.aliases.lock().extend(found.clone().map(|name| (alias.to_owned(), name)));
        }
        Ok(found.filter(|(server, _)| self.gateway.deps.servers.get(server).is_ok_and(|server| self.sees(&server))))
    }

    async fn tool_named(&self, wanted: &str) -> Result<Option<(String, String)>> {
        for server in self.servers() {
            let catalog = server.catalog_for(&self.connection.session).await?;
            if let Some(tool) = catalog.tools.keys().find(|tool| alias(&server.name, tool) == wanted) {
                return Ok(Some((server.name.clone(), tool.clone())));
            }
        }
        Ok(None)
    }

    async fn run(&self, request: &Request, server: String, tool: String, arguments: String, is_view: bool) -> Reply {
        request.server.get_or_init(|| server.clone());
        request.client_cancel.run_until_cancelled(self.wait_for_project(&server)).await;
        let gate = &self.gateway.deps.gate;
        let (progress, reports) = watch::channel(None);
        let caller = Caller::App {
            connection: self.connection.clone(),
            progress,
            client_cancel: request.client_cancel.clone(),
            is_view,
            // A view writes its own `_meta`, and could send in it what the dialog does not show.
            meta: request.params.with_meta(Value::Null).get_mut("_meta").filter(|_| !is_view).map(Value::take),
        };
        let call = CallRequest::checked(server.clone(), tool, arguments);
        // The gate watches the same token, so it ends a recorded call even if this future is dropped.
        let begun = request.client_cancel.run_until_cancelled(Box::pin(gate.begin(caller, call))).await;
        let id = match begun {
            Some(Ok(RunStart::Started { call })) => call,
            Some(Ok(RunStart::Invalid { errors })) => return Ok(tool_text(&explain_invalid_arguments(&errors), true)),
            Some(Err(error)) => {
                return if error.code == ErrorCode::Invalid {
                    Err(error.into())
                } else {
                    Ok(tool_text(&error.message, true))
                };
            }
            None => return Ok(tool_text("The call was cancelled.", true)),
        };
        let CallDetail { call, result, .. } = tokio::select! {
            biased;
            never = self.report_progress(request, &server, id, reports) => match never {},
            ended = gate.finished(id) => ended?,
        };
        let Some(result) = result else {
            if let Some(failure) = call.error.as_ref().and_then(Failure::of_server) {
                return Err(failure);
            }
            return Ok(tool_text(&call.error.map_or(call.reason, |error| error.message), true));
        };
        self.note_links(&server, &result);
        Ok(result)
    }

    async fn report_progress(
        &self,
        request: &Request,
        server: &str,
        id: i64,
        mut reports: watch::Receiver<Option<Progress>>,
    ) -> Infallible {
        if request.progress_token.lock().is_none() {
            return std::future::pending().await;
        }
        let mut last = None::<f64>;
        loop {
            let has_report = tokio::select! {
                Ok(()) = reports.changed() => true,
                () = tokio::time::sleep(HEARTBEAT) => false,
            };
            let report = if has_report {
                reports.borrow_and_update().clone()
            } else {
                let message = Some("Waiting for the person in Wicket".into());
                self.waits_for_person(server, id).then_some(Progress { progress: 0.0, total: None, message })
            };
            let token = request.progress_token.lock().clone();
            let (Some(report), Some(token)) = (report, token) else { continue };
            let progress = last.map_or(report.progress, |last| report.progress.max(last + HEARTBEAT_STEP));
            last = Some(progress);
            let mut params =
                json!({"progressToken": token, "progress": progress, "total": report.total, "message": report.message});
            if let Some(params) = params.as_object_mut() {
                params.retain(|_, value| !value.is_null());
            }
            // Progress is dropped for an app that is behind with its reading.
            if let Ok(notice) = self.backlog.keep_in_memory(Outgoing::notification("notifications/progress", params)) {
                let _ = request.outbox.try_send(notice);
            }
        }
    }

    /// Whether a call waits for the person. A server's question need not name its call, so any from that server counts.
    fn waits_for_person(&self, server: &str, id: i64) -> bool {
        self.connection.session.is_paused()
            || self.gateway.deps.inbox.has_question(|question| match question.ask {
                QuestionKind::Approval(ref approval) => approval.call == id,
                QuestionKind::Missed { .. } => false,
                _ => question.server == server,
            })
    }
}
