//! `wicket connect` and `wicket disconnect`: put the gateway in the place of an app's servers, and take it out again.

use clap::Args;
use wicket_core::Host;
use wicket_core::api::{ConnectChoices, ConnectReview, Connected, ErrorCode, FileDifference, FoundApp, LeftServer};

use super::Format;
use super::import::described;
use crate::exit::{Result, Stop, command_line};
use crate::inbox::Inbox;
use crate::terminal::{
    Keyboard, Tone, cell, counted, difference_lines, note, one_line, print, print_json, print_line, require_yes, table,
};
use crate::{session, window};

#[derive(Args)]
pub struct Connect {
    /// One of claude-code, claude-desktop, codex, cursor, gemini-cli, vscode or windsurf [default: list those found]
    app: Option<String>,
    /// Have this server work in each session's project, in place of its folder [default: all that name a folder]
    #[arg(long, value_name = "SERVER", num_args = 0..=1, require_equals = true, default_missing_value = "", requires = "app")]
    follow_project: Vec<String>,
    /// Leave this server in the app; repeat it for more
    #[arg(long, value_name = "SERVER", requires = "app")]
    keep: Vec<String>,
    /// Also import the app's allow rules, which then hold for all apps and chats
    #[arg(long, requires = "app")]
    accept_offers: bool,
    /// Use no keychain: leave credentials in mcp.json, and the backup of the app's file unencrypted
    #[arg(long, requires = "app")]
    plain: bool,
    /// Show the change without making it
    #[arg(long, requires = "app")]
    dry_run: bool,
    /// Connect without being asked
    #[arg(short, long, requires = "app")]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

impl Connect {
    pub async fn run(self, host: &Host) -> Result {
        let Some(app) = &self.app else { return list(host, self.format.json).await };
        session::servers(host)?;
        let choices = self.choices(host, app).await?;
        let review = host.app_setup.review_connect(app.clone(), choices.clone()).await?;
        if self.dry_run && self.format.json {
            return print_json(&review).await;
        }
        self.show(&review);
        if self.dry_run {
            return print_line("Nothing was changed.").await;
        }
        let title = &review.title;
        require_yes(self.yes, &format!("Connect {title} as shown?"), &format!("{title} was not connected.")).await?;
        let connecting = async {
            host.app_setup.connect_app(app.clone(), choices, review.stamp.clone()).await.map_err(|error| {
                let advice =
                    (error.code == ErrorCode::Keychain).then(|| "--plain does without the keychain.".to_owned());
                Stop::from(error).details(advice)
            })
        };
        let connected = Inbox::new(host).answer_during(connecting).await?;
        if self.format.json { print_json(&connected).await } else { print(outcome(app, &review, &connected)).await }
    }

    async fn choices(&self, host: &Host, app: &str) -> Result<ConnectChoices> {
        let mut choices = ConnectChoices {
            keep: self.keep.clone(),
            follow_project: self.follow_project.iter().filter(|name| !name.is_empty()).cloned().collect(),
            allow_rules: self.accept_offers,
            plain: self.plain,
            is_headless: !window::desktop::has_display(&window::desktop::missing_variables()),
            here: std::env::current_dir().ok(),
        };
        if self.follow_project.iter().any(String::is_empty) {
            let servers = host.app_setup.review_connect(app.to_owned(), choices.clone()).await?.servers;
            choices
                .follow_project
                .extend(servers.into_iter().filter(|server| server.can_follow).map(|server| server.name));
        }
        Ok(choices)
    }

    fn show(&self, review: &ConnectReview) {
        let moving = || review.servers.iter().filter(|server| !self.keep.contains(&server.name));
        for server in moving() {
            note(described(&server.candidate, |offer| self.accept_offers || offer.is_hook(), self.plain).trim_end());
            note("");
        }
        show_files(&review.files);
        review.left.iter().for_each(|server| note(stays(&review.title, server)));
        let could_follow: Vec<&str> = moving().filter(|server| server.can_follow).map(|server| &*server.name).collect();
        if self.follow_project.is_empty() && !could_follow.is_empty() {
            note(one_line(&format!(
                "With --follow-project, these work in each session's project: {}.",
                could_follow.join(", ")
            )));
        }
        note(one_line(&review.who_asks));
    }
}

fn show_files(files: &[FileDifference]) {
    for file in files {
        note(Tone::Strong.on_stderr(one_line(&file.path)));
        note(difference_lines(&file.difference.lines, true, Tone::on_stderr));
        note("");
    }
}

fn stays(title: &str, server: &LeftServer) -> String {
    one_line(&format!("{} stays in {title}. {}", server.name, server.reason))
}

fn outcome(app: &str, review: &ConnectReview, connected: &Connected) -> String {
    let title = &review.title;
    let mut lines = vec![match connected.moved.len() {
        0 if connected.files.is_empty() => format!("{title} was connected already."),
        0 => format!("Connected {title}."),
        count => format!("Connected {title}, and moved {}: {}.", counted(count, "server"), connected.moved.join(", ")),
    }];
    lines.extend(connected.left.iter().map(|server| stays(title, server)));
    if !connected.files.is_empty() {
        // The review has said who asks, so only a different answer is news.
        lines.extend((connected.who_asks != review.who_asks).then(|| connected.who_asks.clone()));
        lines.push(format!("Restart {title} to use Wicket. {} undoes this.", command_line(&["disconnect", app])));
    }
    lines.iter().map(|line| one_line(line) + "\n").collect()
}

async fn list(host: &Host, as_json: bool) -> Result {
    let apps = host.app_setup.found_apps().await?;
    if as_json {
        return print_json(&apps).await;
    } else if apps.is_empty() {
        return print_line("No app that Wicket knows was found on this computer.").await;
    }
    let row = |app: &FoundApp| {
        let (state, detail) = match &app.problem {
            Some(problem) => (Tone::Danger.cell("unreadable"), problem.message.clone()),
            None if app.connected => (Tone::Good.cell("connected"), app.own_servers.join(", ")),
            None => (cell("not connected"), app.own_servers.join(", ")),
        };
        [cell(&app.name), state, cell(detail)]
    };
    print(table(["APP", "STATE", "ITS OWN SERVERS"], apps.iter().map(row))).await
}

#[derive(Args)]
pub struct Disconnect {
    /// The app, as `wicket connect` lists it
    app: String,
    /// Show the change without making it
    #[arg(long)]
    dry_run: bool,
    /// Disconnect without being asked at a terminal
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    format: Format,
}

impl Disconnect {
    pub async fn run(self, host: &Host) -> Result {
        let mut change = host.app_setup.review_disconnect(self.app.clone()).await?;
        if !self.format.json {
            show_files(&change.files);
            if let Some(warning) = &change.warning {
                note(format_args!("{} {warning}", Tone::Attention.on_stderr("warning:")));
            }
        }
        if !self.dry_run {
            // This only gives back what the app had, so a script needs no --yes.
            let is_trivial = change.files.is_empty() && change.warning.is_none();
            let is_agreed = self.yes || is_trivial || Keyboard::attach().is_none();
            require_yes(is_agreed, "Disconnect it as shown?", "Nothing was changed.").await?;
            change = host.app_setup.disconnect_app(self.app.clone()).await?;
        }
        if self.format.json {
            return print_json(&change).await;
        }
        match self.dry_run {
            true => print_line("Nothing was changed.").await,
            false => {
                print_line(&format!("Disconnected {}. Restart it. Its servers are in Wicket too.", self.app)).await
            }
        }
    }
}
