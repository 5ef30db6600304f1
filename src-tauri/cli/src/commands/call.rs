//! `wicket call`: calls one tool and prints its result.

use clap::Args;
use jiff::Span;
use wicket_core::Host;
use wicket_core::api::{
    Answer, CallEnd, CallRequest, FieldError, Outcome, Project, RunStart, ScriptCall, ScriptReply, ScriptRun,
    check_script_name,
};

use super::Format;
use crate::arguments::{self, Object, json_object, key_value, object_text};
use crate::exit::{Result, Status, Stop, command_line};
use crate::flags::{from_now, span};
use crate::inbox::{Inbox, rejected_answer};
use crate::script::Holder;
use crate::starting;
use crate::terminal::{content, field_error, note, print, print_json_text, warn, word};

#[derive(Args)]
pub struct Call {
    /// The server's name
    server: String,
    /// The tool's name, as `wicket tools` lists it
    tool: String,
    /// An argument, which takes its type from the tool's schema; repeat a key to build a list
    #[arg(value_name = "KEY=VALUE", value_parser = key_value)]
    pairs: Vec<(String, String)>,
    /// Take the arguments from a JSON object, a file or stdin; KEY=VALUE overrides its fields
    #[arg(long, value_name = "JSON|@FILE|-", value_parser = json_object)]
    args: Option<Object>,
    /// Approve this call without being asked; a deny rule still refuses it
    #[arg(short, long)]
    yes: bool,
    /// Answer the server's form with a JSON object, @FILE, decline or cancel; repeat it for further forms
    #[arg(long, value_name = "JSON", value_parser = answer)]
    answer: Vec<String>,
    /// Send the arguments even if they break the tool's schema
    #[arg(long)]
    send_anyway: bool,
    #[command(flatten)]
    project: starting::InProject,
    /// Keep the server running for later calls that give the same name
    #[arg(long, value_name = "NAME")]
    session: Option<String>,
    /// End that session after this long without a call, such as 90s or 2h [default: 30m]
    #[arg(long, value_name = "TIME", value_parser = span, requires = "session")]
    idle: Option<Span>,
    #[command(flatten)]
    format: Format,
}

/// A call that has ended, with the reason why an `--answer` was not sent.
type Ended = (CallEnd, Option<Stop>);

impl Call {
    pub async fn run(mut self, host: &Host) -> Result {
        let project = self.project.find(host)?;
        let (end, rejection) = match self.session.clone() {
            Some(name) => self.call_in_script(host, name, project).await?,
            None => self.call_here(host, project).await?,
        };
        match &end.result {
            Some(result) if self.format.json => print_json_text(result).await?,
            Some(result) => print(content::tool_result(result)).await?,
            None => {}
        }
        for problem in &end.output_problems {
            warn(&format!("The result breaks the tool's outputSchema. {}", field_error(problem)));
        }
        // With a result, an error means that recording it failed. The exit status stays the tool's, or a script might
        // repeat the call.
        if let (Some(_), Some(error)) = (&end.result, &end.error) {
            warn(&format!("{error} {}", error.hint.as_deref().unwrap_or_default()));
        }
        match rejection {
            Some(rejection) => Err(rejection),
            None => self.ending(host, end).await,
        }
    }

    /// Makes the call in this process, as one of the person's own runs of the day.
    async fn call_here(&mut self, host: &Host, project: Option<Project>) -> Result<Ended> {
        let answers = self.answer.iter().cloned().map(Answer::to_form).collect();
        let mut inbox = Inbox::new(host).with_answers(self.yes, answers);
        let call = async {
            let (server, tool) = (self.server.clone(), self.tool.clone());
            let session = host.sessions.of_person(project.as_ref()).await?;
            let schema = starting::watched(host, &server, host.gate.input_schema(&session, &server, &tool)).await?;
            let arguments = self.arguments(&schema)?;
            let request = CallRequest { server, tool, arguments, send_anyway: self.send_anyway };
            if let Some(effects) = host.gateway.effects_to_confirm(&session, &request, &self.answer).await? {
                crate::window::confirm(host, effects).await?;
            }
            let call = match host.gate.run_tool_in(&session, request, false).await? {
                RunStart::Started { call } => call,
                RunStart::Invalid { errors } => return Err(self.invalid(&errors)),
            };
            if session.is_paused() {
                let resume = command_line(&["session", "resume", &session.id.to_string()]);
                note(format_args!("Your session is paused, so the call waits for {resume}. Ctrl+C cancels."));
            }
            Ok(host.gate.finished(call).await?)
        };
        let detail = inbox.answer_during(call).await?;
        Ok((detail.into(), inbox.take_rejection()))
    }

    /// Has the process that holds a script's session make the call.
    async fn call_in_script(&mut self, host: &Host, name: String, project: Option<Project>) -> Result<Ended> {
        check_script_name(&name)?;
        crate::session::server(host, &self.server)?;
        let idle = self.idle.map(from_now).transpose()?.map(|end| (end - wicket_base::now()).unsigned_abs());
        let project = project.map(|project| project.id);
        let call = ScriptCall { name, project, idle, server: self.server.clone(), tool: self.tool.clone() };
        let (mut holder, schema) = Holder::open(host, call).await?;
        let arguments = self.arguments(&schema)?;
        let run = ScriptRun {
            arguments,
            send_anyway: self.send_anyway,
            approve: self.yes,
            answers: self.answer.clone(),
            typed: crate::window::typed_words(),
        };
        match holder.exchange(&run).await? {
            Some(ScriptReply::Ended(end)) => Ok((end, holder.rejected.as_deref().map(rejected_answer))),
            Some(ScriptReply::Invalid(errors)) => Err(self.invalid(&errors)),
            _ => Err(Stop::new(Status::Unreachable, "The process that held the session ended before the call did.")
                .hint("The call may have run. `wicket activity` shows what is known.")),
        }
    }

    /// Builds the arguments as JSON text. `schema` is JSON text too.
    fn arguments(&mut self, schema: &str) -> Result<String> {
        // A schema that is nested too deeply gives no types, so each value's type is guessed from its text.
        let schema = serde_json::from_str(schema).unwrap_or_default();
        let arguments = arguments::build(&schema, self.args.take().unwrap_or_default(), &self.pairs)?;
        Ok(if self.send_anyway { arguments } else { arguments::with_defaults(&schema, arguments) })
    }

    fn invalid(&self, errors: &[FieldError]) -> Stop {
        let describe = command_line(&["tools", &self.server, &self.tool]);
        Stop::usage(format!("The arguments do not fit {}, so nothing was sent.", self.tool))
            .fields(errors)
            .hint(format!("{describe} shows what it takes. --send-anyway sends them as they are."))
    }

    async fn ending(&self, host: &Host, end: CallEnd) -> Result {
        match (end.outcome, end.error) {
            (Outcome::Ok, _) => Ok(()),
            (Outcome::ToolError, _) => {
                Err(Stop::new(Status::ToolError, format!("{} answered with an error.", self.tool)))
            }
            (Outcome::Unknown, Some(error)) => {
                let failure = starting::exit_of_program(host, &self.server).await;
                Err(Stop::from(error).details(failure.iter().flat_map(starting::exit_details)))
            }
            (_, Some(error)) => Err(error.into()),
            (outcome, None) => Err(Stop::new(Status::Failed, format!("The call ended as {}.", word(outcome)))),
        }
    }
}

fn answer(text: &str) -> Result<String, String> {
    match text {
        "decline" | "cancel" => Ok(text.to_owned()),
        _ => Ok(object_text(&json_object(text)?)),
    }
}
