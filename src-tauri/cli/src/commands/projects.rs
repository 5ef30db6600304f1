//! `wicket project`: accepts, lists and removes the folders that servers may work in.

use std::path::PathBuf;

use clap::Subcommand;
use serde::Serialize;
use wicket_core::Host;
use wicket_core::api::{Error, Project};

use super::Format;
use crate::exit::Result;
use crate::session;
use crate::terminal::{Cell, Tone, cell, counted, note, one_line, print, print_json, print_line, table, warn};

#[derive(Subcommand)]
pub enum ProjectCommand {
    /// Accept a folder as a project, or change which servers it may use
    Add {
        /// The project's folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        /// Limit the project to this server; repeat it for more
        #[arg(long = "server", value_name = "NAME")]
        servers: Vec<String>,
        /// Let the project use every server again
        #[arg(long, conflicts_with = "servers")]
        all_servers: bool,
        #[command(flatten)]
        format: Format,
    },
    /// List your projects
    List {
        #[command(flatten)]
        format: Format,
    },
    /// Remove a project with its rules, and stop its instances; its files stay
    Remove {
        /// The project's folder
        #[arg(value_name = "DIR")]
        folder: PathBuf,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Serialize)]
struct Listed {
    #[serde(flatten)]
    project: Project,
    /// Why its folder cannot be used.
    problem: Option<Error>,
}

impl ProjectCommand {
    pub async fn run(self, host: &Host) -> Result {
        match self {
            Self::Add { folder, servers, all_servers, format } => {
                for server in &servers {
                    session::server(host, server)?;
                }
                let limit = Some(servers).filter(|servers| !servers.is_empty());
                let id = host.projects.add_project(folder, limit).await?.id;
                if all_servers {
                    host.projects.limit_project(id, None).await?;
                }
                let project = host.projects.with_id(id)?;
                if format.json {
                    return print_json(&project).await;
                }
                let path = project.path.display();
                print_line(&one_line(&format!("{path} is a project. Its servers: {}.", servers_of(&project)))).await
            }
            Self::List { format } => list(host, format).await,
            Self::Remove { folder, format } => {
                let project = host.projects.at(&folder)?;
                let rules_before = host.snapshot().rules.len();
                host.projects.remove_project(project.id).await?;
                if format.json {
                    return print_json(&project).await;
                }
                let rules = match rules_before.saturating_sub(host.snapshot().rules.len()) {
                    0 => String::new(),
                    count => format!(" and {}", counted(count, "rule")),
                };
                let path = project.path.display();
                print_line(&one_line(&format!("Removed the project {path}{rules}. Its files stay."))).await
            }
        }
    }
}

async fn list(host: &Host, format: Format) -> Result {
    let check = |project: Project| Listed { problem: project.check().err(), project };
    let listed: Vec<Listed> = host.projects.all().into_iter().map(check).collect();
    if format.json {
        return print_json(&listed).await;
    }
    if listed.is_empty() {
        note("No projects yet. `wicket project add DIR` accepts a folder.");
        return Ok(());
    }
    print(table(["NAME", "STATE", "SERVERS", "FOLDER"], listed.iter().map(row))).await?;
    for problem in listed.iter().filter_map(|listed| listed.problem.as_ref()) {
        warn(&format!("{problem} {}", problem.hint.as_deref().unwrap_or_default()));
    }
    Ok(())
}

fn row(Listed { project, problem }: &Listed) -> [Cell; 4] {
    let state = if problem.is_some() { Tone::Danger.cell("unusable") } else { Tone::Good.cell("ok") };
    [cell(&project.name), state, cell(servers_of(project)), cell(project.path.to_string_lossy())]
}

fn servers_of(project: &Project) -> String {
    match project.servers.as_deref() {
        None => "all".to_owned(),
        Some([]) => "none".to_owned(),
        Some(servers) => servers.join(", "),
    }
}
