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
mod help;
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

/// Run the tools of Model Context Protocol servers, with your rules in between
#[derive(Parser)]
#[command(name = "wicket", version, after_help = help::WICKET)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Add a local or remote server, and consent to its settings
    #[command(after_help = help::ADD)]
    Add(Box<add::Add>),
    /// Add servers from another MCP host's configuration, a snippet or a bundle
    #[command(after_help = help::IMPORT)]
    Import(import::Import),
    /// Find and add servers from an MCP registry
    #[command(subcommand, after_help = help::REGISTRY)]
    Registry(registry::RegistryCommand),
    /// Print servers as an mcpServers snippet, with variables for their secrets
    Export(export::Export),
    /// List your servers and their status, without starting any
    List(servers::List),
    /// Remove a server with its login, secrets and allow rules
    Remove(servers::Remove),
    /// Review a server's settings and let it start, also if it was disabled
    Trust(servers::Trust),
    /// Manage the hosts that a confined server may reach
    #[command(subcommand, after_help = help::NETWORK)]
    Network(network::NetworkCommand),
    /// Start a server, and report what would break in MCP hosts and model providers
    #[command(after_help = help::TEST)]
    Test(Box<test::Test>),
    /// Run the tool calls saved in a file, and check their results
    #[command(after_help = help::CHECK)]
    Check(check::CheckCommand),
    /// Sign in to a remote server in your browser
    #[command(after_help = help::LOGIN)]
    Login(login::Login),
    /// Sign out of a server, and revoke its tokens if the issuer supports that
    Logout(login::Logout),
    /// Keep values in the keychain for servers to use
    #[command(subcommand, after_help = help::SECRET)]
    Secret(secrets::SecretCommand),
    /// List tools, or describe one
    #[command(after_help = help::TOOLS)]
    Tools(tools::Tools),
    /// Find tools on any server by name or purpose
    #[command(after_help = help::SEARCH)]
    Search(search::Search),
    /// Call a tool
    #[command(after_help = help::CALL)]
    Call(call::Call),
    /// List a server's resources and templates
    Resources(resources::Resources),
    /// Read a resource
    #[command(after_help = help::READ)]
    Read(resources::Read),
    /// List a server's prompts, with optional arguments in brackets
    Prompts(prompts::Prompts),
    /// Print a prompt's messages
    #[command(after_help = help::PROMPT)]
    Prompt(prompts::Prompt),
    /// Ask a model, which may use your tools
    #[command(after_help = help::CHAT)]
    Chat(chat::ChatCommand),
    /// Set up the providers of models for the chat
    #[command(subcommand)]
    Provider(providers::ProviderCommand),
    /// Manage the rules that allow, ask about or deny calls
    #[command(subcommand, after_help = help::RULE)]
    Rule(rules::RuleCommand),
    /// Manage the recipients and hosts that routine work may send to
    #[command(subcommand, after_help = help::DESTINATION)]
    Destination(rules::DestinationCommand),
    /// Say whether a tool reads, writes or destroys, in place of its own hints
    #[command(after_help = help::LABEL)]
    Label(rules::LabelCommand),
    /// Manage your own commands that check each call before it runs
    #[command(subcommand)]
    Hook(rules::HookCommand),
    /// Show how a server's tools have changed, and accept the changes
    Accept(accept::Accept),
    /// Manage projects, the folders that servers may work in
    #[command(subcommand, after_help = help::PROJECT)]
    Project(projects::ProjectCommand),
    /// List, pause and end the sessions of apps, chats and scripts
    #[command(subcommand, after_help = help::SESSION)]
    Session(sessions::SessionCommand),
    /// Show the record of calls, newest first
    #[command(after_help = help::ACTIVITY)]
    Activity(activity::Activity),
    /// List the files that a call or a session changed
    #[command(after_help = help::CHANGES)]
    Changes(undo::Changes),
    /// Take back what a call or a session did to files
    #[command(after_help = help::UNDO)]
    Undo(undo::Undo),
    /// Show or change Wicket's settings
    #[command(after_help = help::SETTING)]
    Setting(setting::Setting),
    /// Put an app such as Claude Code behind Wicket, and move its servers here
    #[command(after_help = help::CONNECT)]
    Connect(connect::Connect),
    /// Give a connected app its own servers back
    Disconnect(connect::Disconnect),
    /// Serve your servers to another app, over stdio
    #[command(after_help = help::GATEWAY)]
    Gateway(gateway::Gateway),
    /// Run the sample to-do server
    TodoServer(todo_server::TodoServer),
    /// Print a shell's completion script
    #[command(after_help = help::COMPLETIONS)]
    Completions {
        /// The shell to print it for
        shell: Shell,
    },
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
            with_host(async |host| crate::window::confirm(host, Vec::new()).await).await?;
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
