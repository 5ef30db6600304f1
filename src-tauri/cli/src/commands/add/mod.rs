//! `wicket add`: saves a new server from a command or a URL.

mod launch;
mod marks;
mod oauth;
mod tls;

use std::path::Path;

use clap::Args;
use wicket_base::paths::expand_home;
use wicket_core::Host;
use wicket_core::api::{
    Confinement, Error, ErrorCode, Exemption, Instances, Launch, LaunchReview, Program, Remote, ServerEntry, Slot,
    needs_folder,
};

pub use self::launch::LaunchFlags;
use self::marks::Marks;
use self::oauth::OAuthFlags;
use crate::exit::{Result, Stop, command_line};
use crate::flags::{by_name, seconds};
use crate::session;
use crate::terminal::{note, one_line, print_line};

#[derive(Args)]
#[command(override_usage = "wicket add [OPTIONS] <NAME> -- <COMMAND>...\n       wicket add [OPTIONS] <NAME> <URL>")]
pub struct Add {
    /// What to call the server
    name: String,
    /// The address of a remote server
    #[arg(value_parser = url, required_unless_present = "command", conflicts_with_all = ["command", "env", "cwd", "unconfined", "offline", "network"])]
    url: Option<String>,
    /// Give the server this folder, and on Linux confine it to its folders; repeat it for more
    #[arg(long, value_name = "DIR")]
    root: Vec<String>,
    /// Have the server work in each session's project, in place of the folder that it names
    #[arg(long)]
    follow_project: bool,
    /// Run one instance for each `session`, for each `project`, or one `shared` by all [default: session]
    #[arg(long, value_name = "WHO", value_parser = by_name::<Instances>)]
    instances: Option<Instances>,
    /// Stop an instance that is unused for this long; 0 is never [default: 0 for a session's, else 1800]
    #[arg(long, value_name = "SECONDS")]
    idle_timeout: Option<f64>,
    /// Tell the program its folders, but do not confine it to them
    #[arg(long, conflicts_with = "offline")]
    unconfined: bool,
    /// Give the program no network; npx and uvx can then use only what they have downloaded before
    #[arg(long)]
    offline: bool,
    /// Allow this host and ask about others; repeat it for more, or give `ask` to allow none yet
    #[arg(long, value_name = "HOST", conflicts_with_all = ["offline", "unconfined"])]
    network: Vec<String>,
    /// Restart the program when its files change
    #[arg(long, conflicts_with = "url")]
    watch: bool,
    /// How long a call may go without a reply or progress [default: 300]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<f64>,
    /// How long a start may take [default: 120]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    start_timeout: Option<f64>,
    #[command(flatten)]
    launch: LaunchFlags,
    #[command(flatten)]
    marks: Marks,
    #[command(flatten)]
    oauth: OAuthFlags,
}

impl Add {
    pub async fn run(self, host: &Host) -> Result {
        session::servers(host)?;
        let roots = self.root.iter().map(|given| root(given)).collect::<Result<_>>()?;
        let here = std::env::current_dir().ok();
        let launch = match self.launch.launch(self.url.as_deref())? {
            Launch::Http(remote) => {
                Launch::Http(Remote { oauth: Box::new(self.oauth.settings().await?), roots, ..remote })
            }
            Launch::Stdio(program) => Launch::Stdio(Program {
                roots,
                unconfined: self.unconfined,
                offline: self.offline,
                network: (!self.network.is_empty())
                    .then(|| self.network.into_iter().filter(|host| host != "ask").collect()),
                ..program
            }),
        };
        let mut launch = host.setup.review_launch(launch).await?.launch;
        if self.follow_project {
            launch = launch.following_project(here.as_deref());
        }
        if let (Launch::Stdio(program), Some(here)) = (&mut launch, &here)
            && program.cwd.is_none()
            && needs_folder(program, here)
        {
            program.cwd = Some(folder(".", "--cwd")?);
        }
        let review = launch.review();
        let chosen = self.marks.choose(&review)?;
        let entry = ServerEntry {
            timeout: self.timeout,
            start_timeout: self.start_timeout,
            instances: self.instances.unwrap_or_default(),
            idle_timeout: self.idle_timeout,
            watch: self.watch.then(Vec::new),
            ..review.launch.clone().into()
        };
        let added = host.setup.add_server(self.name.clone(), entry, false, Some(chosen.clone())).await;
        added.map_err(|error| explain(error, &review, &chosen))?;
        let saved = session::server(host, &self.name)?.review.map(|saved| saved.secrets).unwrap_or_default();
        for name in saved.iter().filter(|name| !review.secrets.contains(name)) {
            note(one_line(&format!("Kept {name} in the keychain. mcp.json holds only ${{secret:{name}}}.")));
        }
        note_confinement(&review);
        let project: &[&str] = if review.follows_project { &["--project", "DIR"] } else { &[] };
        let tools = command_line(&[&["tools", self.name.as_str()], project].concat());
        print_line(&format!("Added {}. {tools} lists its tools.", self.name)).await
    }
}

/// Says how the program is confined. It says nothing for a program that has no folders and names none in its arguments.
fn note_confinement(review: &LaunchReview) {
    match &review.confinement {
        None => {}
        Some(Confinement::Unconfined { reason: Exemption::NoFolders }) if review.offered_folders.is_empty() => {}
        Some(Confinement::Unconfined { reason: Exemption::NoFolders }) => {
            let flags = shell_words::join(review.offered_folders.iter().flat_map(|folder| ["--root", folder]));
            note(one_line(&format!(
                "It is not limited to the folders in its arguments. To give it those, pass {flags}."
            )));
        }
        Some(_) => review.access.iter().for_each(|access| note(&access.meaning)),
    }
}

/// Says how to get past a missing keychain when a value only looks like a credential.
fn explain(error: Error, review: &LaunchReview, chosen: &[Slot]) -> Stop {
    let guessed: Vec<_> = review.credentials.iter().filter(|slot| chosen.contains(slot)).cloned().collect();
    let keys = marks::keys(&review.launch, &guessed).into_iter().filter(|_| error.code == ErrorCode::Keychain);
    let advice: Vec<_> = keys.map(|key| format!("If {key} is no credential, pass --plain {key}.")).collect();
    Stop::from(error).details(advice)
}

/// Resolves a `--root`. An absolute path may be on another machine or in a container, so the core decides whether it
/// must exist here.
fn root(given: &str) -> Result<String> {
    if Path::new(given).is_absolute() { Ok(given.to_owned()) } else { folder(given, "--root") }
}

pub fn folder(given: &str, flag: &str) -> Result<String> {
    full_path(given, flag, "folder", Path::is_dir)
}

/// Makes a path absolute, so that it names the same place wherever Wicket runs later. `noun` is for errors.
fn full_path(given: &str, flag: &str, noun: &str, exists: fn(&Path) -> bool) -> Result<String> {
    if given.starts_with("${") {
        return Ok(given.to_owned());
    }
    let unusable =
        |cause: &str| Stop::usage(format!("The {noun} {given} {cause}.")).hint(format!("Name another with {flag}."));
    let path =
        std::path::absolute(expand_home(given)).map_err(|cause| unusable(&format!("cannot be used: {cause}")))?;
    if !given.contains("${") && !exists(&path) {
        return Err(unusable("does not exist"));
    }
    let path = path.into_os_string().into_string().map_err(|_| unusable("has a name that is not UTF-8"))?;
    // A `${` is a reference only if the person typed it. One in the current folder's name is escaped.
    Ok(if given.contains("${") { path } else { path.replace("${", "$${") })
}

fn url(text: &str) -> Result<String, &'static str> {
    if text.contains("://") || text.starts_with("${") {
        Ok(text.to_owned())
    } else {
        Err("a URL starts with http://, https://, ws:// or wss://, and a command goes after --")
    }
}
