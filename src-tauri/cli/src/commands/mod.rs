//! The commands, and which module runs each.

mod accept;
mod activity;
mod add;
mod call;
mod chat;
mod check;
mod connect;
mod export;
mod gateway;
mod harmless;
mod import;
mod login;
mod network;
mod projects;
mod prompts;
mod providers;
mod registry;
mod resources;
mod rules;
mod search;
mod secrets;
mod servers;
mod sessions;
mod setting;
mod test;
mod todo_server;
mod tools;
mod undo;

use clap::{Args, CommandFactory, FromArgMatches, Parser, Subcommand};
use clap_complete::Shell;
use tokio::runtime::Builder;

use crate::exit::Result;
use crate::session::{with_host, with_signals};
use crate::terminal::print;

const AFTER_HELP: &str = "\
Try the sample:
  wicket add todo -- wicket todo-server
  wicket call todo add_todo title='Try Wicket'

Exit status: 0 done; 1 other failure; 2 wrong usage or arguments; 3 refused, or consent or sign-in missing;
4 the server or provider could not be reached, died or timed out; 5 the tool answered with an error.";

/// Run the tools of Model Context Protocol servers, with your rules in between
#[derive(Parser)]
#[command(name = "wicket", version, after_help = AFTER_HELP)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add a server and consent to its settings
    Add(Box<add::Add>),
    /// Add servers from other hosts' files, a snippet or a bundle
    Import(import::Import),
    /// Find and add servers from an MCP registry
    #[command(subcommand)]
    Registry(registry::RegistryCommand),
    /// Print servers as an mcpServers snippet, with variables for their secrets
    Export(export::Export),
    /// List your servers
    List(servers::List),
    /// Remove a server and its allow rules
    Remove(servers::Remove),
    /// Review a server's settings and let it start
    Trust(servers::Trust),
    /// List, allow and take away the hosts that a confined server reaches
    #[command(subcommand)]
    Network(network::NetworkCommand),
    /// Start a server, added or not, time each step and report what would break
    Test(Box<test::Test>),
    /// Run the saved checks in a file
    Check(check::CheckCommand),
    /// Sign in to a server in your browser
    Login(login::Login),
    /// Sign out of a server
    Logout(login::Logout),
    /// Keep values in the keychain for servers to use
    #[command(subcommand)]
    Secret(secrets::SecretCommand),
    /// List tools, or describe one
    Tools(tools::Tools),
    /// Find tools on any server by name or purpose
    Search(search::Search),
    /// Call a tool
    Call(call::Call),
    /// List a server's resources and templates
    Resources(resources::Resources),
    /// Read a resource
    Read(resources::Read),
    /// List a server's prompts
    Prompts(prompts::Prompts),
    /// Get a prompt's messages
    Prompt(prompts::Prompt),
    /// Ask a model, which may use your tools
    Chat(chat::ChatCommand),
    /// Set up where models come from
    #[command(subcommand)]
    Provider(providers::ProviderCommand),
    /// Allow, ask about or deny calls
    #[command(subcommand)]
    Rule(rules::RuleCommand),
    /// Remember who and what a server may send to
    #[command(subcommand)]
    Destination(rules::DestinationCommand),
    /// Correct what a tool says of itself
    Label(rules::LabelCommand),
    /// Have a command of yours check calls
    #[command(subcommand)]
    Hook(rules::HookCommand),
    /// Review a server's changed and new tools, and accept them
    Accept(accept::Accept),
    /// Accept the folders that servers may work in
    #[command(subcommand)]
    Project(projects::ProjectCommand),
    /// See who is working, and pause or end them
    #[command(subcommand)]
    Session(sessions::SessionCommand),
    /// Show the record of calls, newest first
    Activity(activity::Activity),
    /// List the files that a call or a session changed
    Changes(undo::Changes),
    /// Take back what a call or a session did to files
    Undo(undo::Undo),
    /// Show or change Wicket's settings
    Setting(setting::Setting),
    /// Move an app's servers to Wicket, and put the gateway in their place
    Connect(connect::Connect),
    /// Give a connected app its own servers back
    Disconnect(connect::Disconnect),
    /// Serve your servers to another app, over stdio
    Gateway(gateway::Gateway),
    /// Run the sample to-do server
    TodoServer(todo_server::TodoServer),
    /// Print a shell's completion script
    Completions { shell: Shell },
}

#[derive(Args)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Cli {
    /// Parses the command line, and returns the command with whether it may run unconfirmed. Wrong usage exits.
    pub fn read() -> (Command, bool) {
        let matches = Self::command().get_matches();
        let cli = Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit());
        (cli.command, harmless::is_harmless(&Self::command(), &matches))
    }
}

impl Command {
    pub fn runtime(&self) -> Builder {
        if matches!(self, Self::Gateway(_) | Self::TodoServer(_) | Self::Completions { .. }) {
            return Builder::new_current_thread();
        }
        // The core has threads of its own, so that a stalled terminal does not stall the servers.
        let mut builder = Builder::new_multi_thread();
        builder.worker_threads(2);
        builder
    }

    pub async fn run(self, is_harmless: bool) -> Result {
        if !is_harmless {
            let words = std::env::args_os().skip(1).map(|word| word.to_string_lossy().into_owned());
            with_host(async |host| crate::window::confirm(host, words).await).await?;
        }
        match self {
            Self::Gateway(command) => command.run().await,
            Self::Add(command) => with_host(async |host| command.run(host).await).await,
            Self::Connect(command) => with_host(async |host| command.run(host).await).await,
            Self::Disconnect(command) => with_host(async |host| command.run(host).await).await,
            Self::Import(command) => with_host(async |host| command.run(host).await).await,
            Self::Registry(command) => with_host(async |host| command.run(host).await).await,
            Self::Export(command) => with_host(async |host| command.run(host).await).await,
            Self::List(command) => with_host(async |host| command.run(host).await).await,
            Self::Remove(command) => with_host(async |host| command.run(host).await).await,
            Self::Trust(command) => with_host(async |host| command.run(host).await).await,
            Self::Test(command) => command.run().await,
            Self::Check(command) => with_host(async |host| command.run(host).await).await,
            Self::Network(command) => with_host(async |host| command.run(host).await).await,
            Self::Login(command) => with_host(async |host| command.run(host).await).await,
            Self::Logout(command) => with_host(async |host| command.run(host).await).await,
            Self::Secret(command) => with_host(async |host| command.run(host).await).await,
            Self::Tools(command) => with_host(async |host| command.run(host).await).await,
            Self::Call(command) => with_host(async |host| command.run(host).await).await,
            Self::Search(command) => with_host(async |host| command.run(host).await).await,
            Self::Chat(command) => with_signals(async |host, signals| command.run(host, signals).await).await,
            Self::Provider(command) => with_host(async |host| command.run(host).await).await,
            Self::Resources(command) => with_host(async |host| command.run(host).await).await,
            Self::Read(command) => with_host(async |host| command.run(host).await).await,
            Self::Prompts(command) => with_host(async |host| command.run(host).await).await,
            Self::Prompt(command) => with_host(async |host| command.run(host).await).await,
            Self::Rule(command) => with_host(async |host| command.run(host).await).await,
            Self::Destination(command) => with_host(async |host| command.run(host).await).await,
            Self::Label(command) => with_host(async |host| command.run(host).await).await,
            Self::Hook(command) => with_host(async |host| command.run(host).await).await,
            Self::Accept(command) => with_host(async |host| command.run(host).await).await,
            Self::Project(command) => with_host(async |host| command.run(host).await).await,
            Self::Session(command) => with_host(async |host| command.run(host).await).await,
            Self::Activity(command) => with_host(async |host| command.run(host).await).await,
            Self::Changes(command) => with_host(async |host| command.run(host).await).await,
            Self::Undo(command) => with_host(async |host| command.run(host).await).await,
            Self::Setting(command) => with_host(async |host| command.run(host).await).await,
            Self::TodoServer(command) => command.run().await,
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "wicket", &mut script);
                print(script).await
            }
        }
    }
}
