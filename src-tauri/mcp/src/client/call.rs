//! Runs a tool call, a read or a prompt to its end, through the rounds in which the server asks for more.

use std::collections::HashSet;
use std::time::Duration;

use futures::future::try_join_all;
use indexmap::IndexMap;
use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::sync::watch;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;
use wicket_base::backoff::Backoff;
use wicket_base::limits::{MAX_WAITING, too_many};
use wicket_base::text::excerpt;
use wicket_base::{Error, ErrorCode, Result, json};

use super::exchange::is_tool_error;
use super::requests::Input;
use super::roots::LIST_ROOTS;
use super::{Client, Fault, Request, TOOL_CALL};
use crate::approval::ApprovedCall;
use crate::input::elicitation::{Action, Elicitation};
use crate::tools::Progress;
use crate::transport::param_headers;

/// The error code with which a legacy server asks for links to be opened before a retry.
const LINKS_REQUIRED: i64 = -32042;
const MAX_QUESTION_ROUNDS: usize = 25;
const MAX_SIGN_INS: usize = 2;

pub struct ToolResult {
    pub text: String,
    pub is_error: bool,
}

impl ToolResult {
    pub(super) fn new(result: Box<RawValue>) -> Self {
        Self { is_error: is_tool_error(&result), text: Box::<str>::from(result).into() }
    }
}

/// How the rounds of a request end.
enum Outcome {
    Result(Box<RawValue>),
    Task(Box<RawValue>),
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Round {
    #[serde(default)]
    result_type: Value,
    /// The task that a legacy server has made of the call.
    task: Option<Box<RawValue>>,
    input_requests: Option<IndexMap<String, InputRequest>>,
    request_state: Option<Box<RawValue>>,
}

#[derive(Clone, Deserialize)]
pub(super) struct InputRequest {
    method: String,
    params: Option<Box<RawValue>>,
}

pub(super) fn read_reply<T: DeserializeOwned>(result: &RawValue) -> Result<T> {
    check_depth(result)?;
    serde_json::from_str(result.get()).map_err(|cause| unusable(format!("The server's reply cannot be read: {cause}.")))
}

fn check_depth(result: &RawValue) -> Result<()> {
    if json::too_deep(result.get()) {
        let depth = json::MAX_DEPTH;
        return Err(unusable(format!("The server's reply cannot be read: it nests more than {depth} levels deep.")));
    }
    Ok(())
}

pub(super) fn unusable(message: String) -> Error {
    Error::new(ErrorCode::Server, message).hint("Report it to the server's authors.")
}

impl Client {
    /// Runs an approved call. Dropping the future cancels it, and it is sent again only if the server asks for that.
    pub async fn call_tool(
        &self,
        call: ApprovedCall,
        progress: watch::Sender<Option<Progress>>,
    ) -> Result<ToolResult, Fault> {
        self.verifier.check(&call).map_err(Fault::NotSent)?;
        let tool = call.tool();
        let arguments = call.arguments();
        let name = tool.summary.name.as_str();
        let mut request = Request::new(TOOL_CALL, &json!({"name": name}), self.call_limit);
        let token = self.exchange.next_id();
        let _route = self.exchange.route_progress(token, progress.clone());
        request.progress = Some((token, progress.clone()));
        request.call = Some(call.id());
        // Only a legacy server must be asked for a task. A modern one decides for itself.
        if !self.is_modern() && self.features().tasks && tool.needs_task() {
            request.params.insert("task".into(), json::raw(&json!({})));
        }
        if self.mirrors_arguments() {
            request.headers = param_headers::for_arguments(&tool.input_schema(), &arguments.value);
        }
        request.params.insert("arguments".into(), arguments.raw.clone());
        request.params.extend(call.meta().map(|meta| ("_meta".into(), json::raw(meta))));
        let mut in_flight = self.questions.enter_call(name);
        let result =
            match self.run_rounds(request, Some(&call)).await.inspect_err(|fault| self.end_if_signed_out(fault))? {
                Outcome::Result(result) => ToolResult::new(result),
                Outcome::Task(task) => Box::pin(self.begin_task(&call, read_reply(&task)?, progress)).await?,
            };
        in_flight.answered = true;
        Ok(result)
    }

    /// Reads a resource or gets a prompt, answering the server's questions as a tool call does.
    pub async fn fetch(&self, method: &str, params: &Value) -> Result<Box<RawValue>> {
        let outcome = self.run_rounds(Request::new(method, params, self.call_limit), None).await;
        match outcome.inspect_err(|fault| self.end_if_signed_out(fault))? {
            Outcome::Result(result) => Ok(result),
            Outcome::Task(_) => Err(unusable("The server made a task of a request that cannot be one.".into())),
        }
    }

    async fn run_rounds(&self, mut request: Request<'_>, call: Option<&ApprovedCall>) -> Result<Outcome, Fault> {
        let tool = call.map(|call| call.tool().summary.name.as_str());
        let opened = Mutex::new(HashSet::new());
        let mut polling = Backoff::new(Duration::from_millis(50), Duration::from_secs(2));
        let mut last_asked = Instant::now();
        let mut rounds = 0;
        let mut sign_ins = 0;
        while rounds <= MAX_QUESTION_ROUNDS {
            if let Some(call) = call.filter(|_| rounds + sign_ins > 0) {
                call.check_still_allowed().await?;
            }
            let result = match self.send_in_session(&request).await {
                Err(Fault::Rpc(error))
                    if error.code == LINKS_REQUIRED && error.detail()["elicitations"][0].is_object() =>
                {
                    self.visit_links(&error.detail()["elicitations"], tool, &opened).await?;
                    rounds += 1;
                    continue;
                }
                Err(Fault::SignIn { scopes, error }) if sign_ins < MAX_SIGN_INS => {
                    if !self.sign_in_for(tool, scopes.clone().unwrap_or_default()).await.map_err(Fault::NotSent)? {
                        return Err(Fault::SignIn { scopes, error });
                    }
                    sign_ins += 1;
                    continue;
                }
                // An earlier round reached the server, so the call must not be reported as unsent.
                Err(Fault::NotSent(error) | Fault::Unconnected(error)) if rounds > 0 || polling.attempts > 0 => {
                    return Err(error.into());
                }
                result => result?,
            };
            // A search is many times as fast as a parse, and a result with no type is complete.
            if !request.params.contains_key("task") && !result.get().contains("resultType") {
                check_depth(&result)?;
                return Ok(Outcome::Result(result));
            }
            let round: Round = read_reply(&result)?;
            match round.result_type.as_str() {
                None | Some("complete") => {
                    let task = round.task.filter(|_| request.params.contains_key("task"));
                    return Ok(task.map_or(Outcome::Result(result), Outcome::Task));
                }
                Some("task") => return Ok(Outcome::Task(result)),
                Some("input_required") => {}
                Some(other) => {
                    return Err(unusable(format!(
                        "The server sent a result of the unknown type {}.",
                        excerpt(other, 80)
                    ))
                    .into());
                }
            }
            let questions = round.input_requests.unwrap_or_default();
            request.params.retain(|key, _| !matches!(key.as_str(), "inputResponses" | "requestState"));
            if questions.len() > MAX_WAITING {
                return Err(too_many(&self.server).hint("Report it to the server's authors.").into());
            } else if !questions.is_empty() {
                let answers =
                    try_join_all(questions.values().map(|question| self.answer_input(question, tool, &opened))).await?;
                request.params.insert(
                    "inputResponses".into(),
                    json::raw(&questions.keys().zip(answers).collect::<IndexMap<_, _>>()),
                );
                last_asked = Instant::now();
                rounds += 1;
            } else if round.request_state.is_none() {
                return Err(unusable("The server asked for input without saying what.".into()).into());
            } else if last_asked.elapsed() > self.call_limit {
                let message = format!("The server put the call off for {} s.", self.call_limit.as_secs_f64());
                return Err(Error::new(ErrorCode::TimedOut, message)
                    .hint("If it needs longer, raise the server's timeout.")
                    .into());
            } else {
                tokio::time::sleep(polling.next_wait()).await;
            }
            // The state should be a string. Any other value is compacted, since a line break would end a stdio message.
            let state = round
                .request_state
                .map(|state| RawValue::from_string(json::tokens(state.get()).collect()).unwrap_or(state));
            request.params.extend(state.map(|state| ("requestState".to_owned(), state)));
        }
        Err(unusable(format!("The server went on asking past the limit of {MAX_QUESTION_ROUNDS} rounds.")).into())
    }

    pub(super) async fn answer_input(
        &self,
        question: &InputRequest,
        tool: Option<&str>,
        opened: &Mutex<HashSet<String>>,
    ) -> Result<Box<RawValue>> {
        if question.method == LIST_ROOTS {
            return Ok(self.list_roots());
        }
        match Input::read(&question.method, question.params.as_deref())? {
            Input::Elicitation(elicitation) => Ok(json::raw(&self.ask(&elicitation, tool, opened).await?)),
            input => self.while_connected(input.ask(self, tool)).await,
        }
    }

    async fn while_connected<T>(&self, asking: impl Future<Output = Result<T>>) -> Result<T> {
        tokio::select! {
            answer = asking => answer,
            ending = self.exchange.ending() => Err(ending.error),
        }
    }

    /// Offers a sign-in in the middle of a call, and returns whether the person took it.
    async fn sign_in_for(&self, tool: Option<&str>, scopes: Vec<String>) -> Result<bool> {
        let Some(Ok(account)) = self.transport.remote().map(|remote| &remote.account) else { return Ok(false) };
        self.while_connected(async {
            if !self.user_input.offer_sign_in(scopes, tool).await? {
                return Ok(false);
            }
            account.sign_in().await.map(|()| true)
        })
        .await
    }

    /// Puts an elicitation to the person. For a link that this call has opened already, it only asks whether they have
    /// finished there.
    async fn ask(
        &self,
        elicitation: &Elicitation,
        tool: Option<&str>,
        opened: &Mutex<HashSet<String>>,
    ) -> Result<Action> {
        let is_repeat = elicitation.link().is_some_and(|url| !opened.lock().insert(url.to_string()));
        let asked = async {
            match elicitation.link().filter(|_| is_repeat) {
                Some(url) => self.user_input.await_return(url, tool).await,
                None => self.user_input.elicit(elicitation, tool).await,
            }
        };
        let action = self.while_connected(asked).await?;
        if let (Some(url), Action::Decline | Action::Cancel) = (elicitation.link(), &action) {
            opened.lock().remove(url.as_str());
        }
        Ok(action)
    }

    async fn visit_links(&self, links: &Value, tool: Option<&str>, opened: &Mutex<HashSet<String>>) -> Result<()> {
        for params in links.as_array().into_iter().flatten() {
            let elicitation = Elicitation::read(Some(&json::raw(params)))?;
            let url = elicitation
                .link()
                .ok_or_else(|| unusable("The server asked for a form where only links may be.".into()))?;
            let completed = CancellationToken::new();
            let id = params["elicitationId"].as_str().unwrap_or_default();
            // This removes the links that finished or cancelled calls have left behind.
            self.questions.links.lock().retain(|_, link| !link.is_cancelled());
            self.questions.links.lock().insert(id.to_owned(), completed.clone());
            let _done = completed.drop_guard_ref();
            let visit = async {
                let is_open = opened.lock().contains(url.as_str());
                match self.ask(&elicitation, tool, opened).await? {
                    Action::Accept { .. } if !is_open => self.ask(&elicitation, tool, opened).await,
                    action => Ok(action),
                }
            };
            if let Some(Action::Decline | Action::Cancel) = completed.run_until_cancelled(visit).await.transpose()? {
                let message = format!("The server needs a visit to {} first.", url.host_str().unwrap_or_default());
                return Err(Error::new(ErrorCode::Refused, message).hint("Run it again and open the link."));
            }
        }
        Ok(())
    }
}
