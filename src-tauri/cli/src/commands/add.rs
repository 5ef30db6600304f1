//! `wicket add`.

use std::path::Path;

use clap::Args;
use wicket_core::Host;
use wicket_core::api::{Launch, Program, Remote, ServerEntry};

use crate::arguments::key_value;
use crate::exit::{Result, Stop, command_line};
use crate::session;
use crate::terminal::print_line;

#[derive(Args)]
#[command(override_usage = "wicket add [OPTIONS] <NAME> -- <COMMAND>...\n       wicket add [OPTIONS] <NAME> <URL>")]
pub struct Add {
    /// What to call the server
    name: String,
    /// The address of a Streamable HTTP server
    #[arg(value_parser = url, required_unless_present = "command", conflicts_with_all = ["command", "env", "cwd"])]
    url: Option<String>,
    /// The program to run, and its arguments
    #[arg(last = true)]
    command: Vec<String>,
    /// Set a variable for the program; '${NAME}' in the value is filled in at each start
    #[arg(short, long, value_name = "KEY=VALUE", value_parser = key_value)]
    env: Vec<(String, String)>,
    /// The program's folder [default: the current one]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Send a header with every request; '${NAME}' in the value is filled in at each start
    #[arg(long, value_name = "K: V", value_parser = header, conflicts_with = "command")]
    header: Vec<(String, String)>,
    /// How long a call may go without a reply or progress [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
    /// How long a start may take [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start_timeout: Option<f64>,
}

impl Add {
    pub async fn run(self, host: &Host) -> Result {
        session::servers(host)?;
        let launch = match self.url {
            Some(url) => Launch::Http(Remote { url, headers: self.header.into_iter().collect(), ..Remote::default() }),
            None => {
                let mut words = self.command.into_iter();
                Launch::Stdio(Program {
                    command: words.next().unwrap_or_default(),
                    args: words.collect(),
                    env: self.env.into_iter().collect(),
                    cwd: Some(folder(self.cwd.as_deref().unwrap_or("."))?),
                })
            }
        };
        let entry = ServerEntry { timeout: self.timeout, start_timeout: self.start_timeout, ..launch.into() };
        host.add_server(self.name.clone(), entry, false, None).await?;
        print_line(&format!("Added {}. {} lists its tools.", self.name, command_line(&["tools", &self.name]))).await
    }
}

/// Absolute, so that the server starts in the same place wherever Wicket runs later.
fn folder(given: &str) -> Result<String> {
    if given.starts_with("${") || given.starts_with('~') {
        return Ok(given.to_owned());
    }
    let unusable = |cause: &str| Stop::usage(format!("The folder {given} {cause}.")).hint("Name another with --cwd.");
    let path = std::path::absolute(Path::new(given)).map_err(|cause| unusable(&format!("cannot be used: {cause}")))?;
    if !given.contains("${") && !path.is_dir() {
        return Err(unusable("does not exist"));
    }
    path.into_os_string().into_string().map_err(|_| unusable("has a name that is not UTF-8"))
}

fn url(text: &str) -> Result<String, &'static str> {
    if text.contains("://") || text.starts_with("${") {
        Ok(text.to_owned())
    } else {
        Err("a URL starts with http:// or https://, and a command goes after --")
    }
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once(':') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.trim().to_owned())),
        _ => Err("write it as 'Name: value'"),
    }
}

fn seconds(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|seconds: &f64| seconds.is_finite() && *seconds > 0.0).ok_or("give a number above 0")
}
