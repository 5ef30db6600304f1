//! The flags that say how to start or reach a server, which `add` and `test` share.

use clap::Args;
use wicket_core::api::{Launch, Program, Remote, Via};

use super::folder;
use super::tls::TlsFlags;
use crate::arguments::key_value;
use crate::exit::{Result, Stop};
use crate::flags::by_name;

#[derive(Args)]
pub struct LaunchFlags {
    /// The program to run, and its arguments
    #[arg(last = true)]
    command: Vec<String>,
    /// Set an environment variable for the program; repeat it for more
    #[arg(short, long, value_name = "KEY=VALUE")]
    env: Vec<String>,
    /// Start the program in this folder [default: the current one if the command needs it, else the project]
    #[arg(long, value_name = "DIR")]
    cwd: Option<String>,
    /// Use only http, sse or ws [default: ws for a WebSocket URL, else http and then sse]
    #[arg(long, value_parser = by_name::<Via>, conflicts_with = "command")]
    transport: Option<Via>,
    /// Send this header with every request; repeat it for more
    #[arg(long, value_name = "K: V", conflicts_with = "command")]
    header: Vec<String>,
    #[command(flatten)]
    tls: TlsFlags,
}

impl LaunchFlags {
    pub fn has_url_flags(&self) -> Result<bool> {
        Ok(self.transport.is_some() || !self.header.is_empty() || self.tls.settings()? != Default::default())
    }

    /// Returns a remote server if there is a URL, and a program otherwise.
    pub fn launch(&self, url: Option<&str>) -> Result<Launch> {
        Ok(match url {
            Some(url) => Launch::Http(Remote {
                url: url.to_owned(),
                headers: pairs("--header", &self.header, header)?,
                tls: Box::new(self.tls.settings()?),
                via: self.transport.unwrap_or_default(),
                ..Remote::default()
            }),
            None => Launch::Stdio(Program {
                command: self.command.first().cloned().unwrap_or_default(),
                args: self.command.iter().skip(1).cloned().collect(),
                env: pairs("--env", &self.env, key_value)?,
                cwd: self.cwd.as_deref().map(|cwd| folder(cwd, "--cwd")).transpose()?,
                ..Program::default()
            }),
        })
    }
}

/// Splits a flag's values into pairs. Clap does not do it, because its errors would repeat a value that may be a
/// credential.
fn pairs<T: FromIterator<(String, String)>>(
    flag: &str,
    texts: &[String],
    split: fn(&str) -> Result<(String, String), String>,
) -> Result<T> {
    let unusable = |advice| Stop::usage(format!("A value of {flag} cannot be read: {advice}."));
    texts.iter().map(|text| split(text).map_err(unusable)).collect()
}

fn header(text: &str) -> Result<(String, String), String> {
    match text.split_once(':') {
        Some((name, value)) if !name.trim().is_empty() => Ok((name.trim().to_owned(), value.trim().to_owned())),
        _ => Err("write it as 'Name: value'".into()),
    }
}
