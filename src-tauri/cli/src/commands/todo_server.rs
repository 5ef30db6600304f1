//! `wicket todo-server`: gives the sample server its file and its token.

use clap::Args;
use wicket_base::Home;
use wicket_todo::{HttpServer, ServeError};

use crate::exit::{Result, Status, Stop};
use crate::signals::Signals;
use crate::terminal::note;

#[derive(Args)]
pub struct TodoServer {
    /// Serve HTTP on this port of 127.0.0.1, to clients that send the token in MCP_TOKEN; 0 picks a port
    #[arg(long, value_name = "PORT")]
    http: Option<u16>,
}

impl TodoServer {
    pub async fn run(self) -> Result {
        let http = self.http.map(|port| token().map(|token| (port, token))).transpose()?;
        let home = Home::from_env()?;
        home.create()?;
        let database = home.data_dir().join("todo.sqlite");
        let Some((port, token)) = http else {
            return wicket_todo::serve_stdio(&database).await.map_err(failed);
        };
        let mut signals = Signals::take_over()?;
        let server = HttpServer::bind(&database, port, token).await.map_err(failed)?;
        note(format_args!("Serving the to-do list at {}", server.url()));
        server.serve_until(async move { signals.next().await }).await.map_err(failed)
    }
}

fn token() -> Result<String> {
    let token = std::env::var("MCP_TOKEN").unwrap_or_default();
    if token.is_empty() || !token.bytes().all(|byte| byte.is_ascii_graphic()) {
        return Err(Stop::usage("--http needs a token in MCP_TOKEN, made of printable ASCII without spaces.")
            .hint("Set it to a long random string. Clients send it as `Authorization: Bearer TOKEN`."));
    }
    Ok(token)
}

fn failed(error: ServeError) -> Stop {
    let stop = Stop::new(Status::Failed, error.to_string());
    match error {
        ServeError::Open { .. } => stop.hint("Check the file's permissions, or move it away to start a new list."),
        ServeError::Listen { .. } => stop.hint("Choose another port, or 0 for any free one."),
        ServeError::Connection(_) => stop,
    }
}
