//! `wicket test`: a server's start, step by step.

use std::time::Instant;

use clap::Args;
use serde::Serialize;
use serde_json::json;
use wicket_core::Host;
use wicket_core::api::{Change, ServerState, Step};

use super::Format;
use crate::exit::Result;
use crate::inbox::Inbox;
use crate::terminal::{Tone, cell, counted, print, print_json, print_line, table, warn};
use crate::{session, starting};

#[derive(Args)]
pub struct Test {
    /// The server
    name: String,
    #[command(flatten)]
    format: Format,
}

#[derive(Serialize)]
struct Timing {
    step: Step,
    ok: bool,
    ms: f64,
}

impl Test {
    pub async fn run(self, host: &Host) -> Result {
        let name = &self.name;
        let mut begun = Vec::new();
        let connected = Inbox::new(host).attend(connect_noting_steps(host, name, &mut begun)).await;
        let ended = Instant::now();
        let failure = starting::failure(host, name).filter(|_| connected.is_err());
        if connected.is_err() && failure.is_none() {
            return connected;
        }
        // A step can fail before it is announced.
        if let Some(failure) = failure.as_ref().filter(|failure| begun.iter().all(|(step, _)| *step != failure.step)) {
            begun.push((failure.step, ended));
        }
        let ends = begun.iter().skip(1).map(|(_, at)| *at).chain([ended]);
        let timing = |(&(step, start), end): (&(Step, Instant), Instant)| Timing {
            step,
            ok: failure.as_ref().is_none_or(|failure| failure.step != step),
            ms: (end - start).as_micros() as f64 / 1000.0,
        };
        let steps: Vec<_> = begun.iter().zip(ends).map(timing).collect();

        let server = session::server(host, name)?;
        let facts = server.facts.filter(|_| connected.is_ok());
        let list = if connected.is_ok() { Some(host.list_tools(name.clone()).await?) } else { None };
        if self.format.json {
            print_json(&json!({
                "server": name,
                "ok": connected.is_ok(),
                "steps": steps,
                "facts": facts,
                "toolCount": list.as_ref().map(|list| list.tools.len()),
                "notices": list.map(|list| list.notices).unwrap_or_default(),
                "failure": failure,
            }))
            .await?;
            return connected;
        }
        let rows = steps.iter().map(|timing| {
            let result = if timing.ok { Tone::Good.cell("ok") } else { Tone::Danger.cell("failed") };
            [cell(starting::step_name(timing.step)), result, cell(format!("{:.1} ms", timing.ms))]
        });
        print(table(["STEP", "RESULT", "TIME"], rows)).await?;
        if let (Some(facts), Some(list)) = (facts, list) {
            list.notices.iter().for_each(|notice| warn(notice));
            let product = [facts.name, facts.version].into_iter().flatten().collect::<Vec<_>>().join(" ");
            let product = if product.is_empty() { product } else { format!(" ({product})") };
            let tools = counted(list.tools.len(), "tool");
            print_line(&format!("{name}{product} works: protocol {}, {tools}.", facts.protocol_version)).await?;
        }
        connected
    }
}

async fn connect_noting_steps(host: &Host, name: &str, begun: &mut Vec<(Step, Instant)>) -> Result {
    let (_, mut events) = host.subscribe();
    let connecting = starting::connect(host, name);
    tokio::pin!(connecting);
    loop {
        let event = tokio::select! {
            // Events first, so that no step that came before the end is missed.
            biased;
            event = events.recv() => event,
            connected = &mut connecting => return connected,
        };
        // A server that is started again for the older handshake repeats steps; that time is the handshake's.
        if let Ok(Change::Server { server }) = event.map(|event| event.change)
            && server.name == name
            && let ServerState::Starting { step } = server.state
            && begun.iter().all(|(earlier, _)| *earlier != step)
        {
            begun.push((step, Instant::now()));
        }
    }
}
