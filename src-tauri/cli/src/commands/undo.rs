//! `wicket changes` and `wicket undo`: list what a call or a session did to files, and take it back.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use clap::Args;
use wicket_base::paths::{canonical, is_same};
use wicket_core::Host;
use wicket_core::api::{ChangesOf, FileChange, FileChangeKind, FileKind, UndoReport};

use super::Format;
use crate::exit::{Result, Status, Stop, command_line};
use crate::terminal::{
    Cell, Tone, cell, counted, difference_lines, note, one_line, print, print_json, print_line, table, warn, word,
};

#[derive(Args)]
struct Subject {
    /// The id of a call or of an undo, as `wicket activity` shows it
    #[arg(required_unless_present = "session")]
    id: Option<PathBuf>,
    /// Only these files and folders
    #[arg(value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Take a whole session in place of one call, by its id or a script's name
    #[arg(long, value_name = "ID")]
    session: Option<String>,
}

impl Subject {
    /// With `--session` there is no call's id, so the first word is a file too.
    async fn read(self, host: &Host) -> Result<(ChangesOf, Vec<PathBuf>)> {
        if let Some(session) = self.session {
            let session = super::sessions::find(host, &session).await?;
            return Ok((ChangesOf::Session(session.id), self.id.into_iter().chain(self.files).collect()));
        }
        let word = self.id.unwrap_or_default();
        let id = word.to_str().and_then(|word| word.parse().ok()).ok_or_else(|| {
            Stop::usage(format!("{} is not the id of a call.", word.display())).hint("`wicket activity` shows the ids.")
        })?;
        Ok((ChangesOf::Call(id), self.files))
    }
}

/// Returns the paths that the person means, as the core spells them. A word is a path from the current folder, or else
/// the name under which a change is listed.
fn select(words: &[PathBuf], changes: &[FileChange]) -> Result<Vec<String>> {
    let around: HashSet<&Path> = changes.iter().flat_map(|change| Path::new(&change.path).ancestors()).collect();
    let find = |word: &PathBuf| {
        let absolute = std::path::absolute(word).unwrap_or_else(|_| word.clone());
        // The file may be gone, or be a link itself, so only the folders that exist above it are resolved.
        let real = absolute
            .ancestors()
            .skip(1)
            .find_map(|above| Some(canonical(above).ok()?.join(absolute.strip_prefix(above).ok()?)));
        // On Windows, the name of a file that has gone may be given in another case than the record has.
        let recorded = |path: PathBuf| {
            let in_other_case = || around.iter().find(|known| cfg!(windows) && is_same(known, &path));
            around.get(path.as_path()).or_else(in_other_case).map(|known| known.to_string_lossy().into_owned())
        };
        let by_name = || {
            let named: Vec<_> = changes.iter().filter(|change| Path::new(&change.name) == word).collect();
            (named.len() == 1).then(|| named[0].path.clone())
        };
        [real, canonical(&absolute).ok()].into_iter().flatten().find_map(recorded).or_else(by_name).ok_or_else(|| {
            Stop::usage(format!("{} is not among the changes.", word.display()))
                .hint("Give a path as `wicket changes` lists it.")
        })
    };
    words.iter().map(find).collect()
}

/// Keeps the changes at or below these paths. With no paths, it keeps all.
fn keep_selected(changes: &mut Vec<FileChange>, paths: &[String]) {
    let paths: HashSet<&Path> = paths.iter().map(Path::new).collect();
    changes.retain(|change| paths.is_empty() || Path::new(&change.path).ancestors().any(|it| paths.contains(it)));
}

/// Returns a sentence with the commands that redo those of the changes that are undone. The latest undo comes first.
fn how_to_redo(changes: &[FileChange]) -> Option<String> {
    let undos: BTreeSet<i64> = changes.iter().filter_map(|change| change.undone_by).collect();
    let commands: Vec<String> = undos.iter().rev().map(|id| command_line(&["undo", &id.to_string()])).collect();
    (!commands.is_empty()).then(|| format!("To redo what was undone, run {}.", commands.join(", then ")))
}

#[derive(Args)]
pub struct Changes {
    #[command(flatten)]
    subject: Subject,
    /// Show how each file differs
    #[arg(long)]
    diff: bool,
    #[command(flatten)]
    format: Format,
}

impl Changes {
    pub async fn run(self, host: &Host) -> Result {
        let (of, words) = self.subject.read(host).await?;
        let mut changes = host.undo.changed_files(of).await?;
        let paths = select(&words, &changes)?;
        keep_selected(&mut changes, &paths);
        let compared = changes.iter().filter(|change| self.diff && change.copied);
        let paths = compared.clone().map(|change| change.path.clone()).collect();
        let differences: Vec<_> = compared.zip(host.undo.file_differences(of, paths, false).await?).collect();
        if self.format.json {
            let mut differences = differences.iter().peekable();
            let entry = |change: &FileChange| {
                let mut entry = serde_json::json!(change);
                if let Some((_, difference)) = differences.next_if(|(known, _)| *known == change) {
                    entry["lines"] = serde_json::json!(difference.lines);
                }
                entry
            };
            return print_json(&changes.iter().map(entry).collect::<Vec<_>>()).await;
        } else if changes.is_empty() {
            note("No changes to files are on record. An app's own edit and shell tools do not pass through Wicket.");
            return Ok(());
        }
        // An empty column only loses its heading, since a table would cut the paths short if they came last.
        let state = if changes.iter().all(|change| states(change).is_empty()) { "" } else { "STATE" };
        let mut text = table(["CHANGE", "LINES", "PATH", state], changes.iter().map(row));
        for (change, difference) in &differences {
            let lines = difference_lines(&difference.lines, true, Tone::on_stdout);
            text += &format!("\n{}\n{}\n", Tone::Strong.on_stdout(one_line(&title(change))), lines.trim_end());
        }
        print(text).await?;
        changes.iter().filter(|change| !change.undone).for_each(explain);
        if let Some(sentence) = how_to_redo(&changes) {
            note(sentence);
        }
        Ok(())
    }
}

fn title(change: &FileChange) -> String {
    match change.kind {
        FileKind::Repository => format!("{} ({})", change.path, change.name),
        FileKind::Folder => format!("{}{}", change.path, std::path::MAIN_SEPARATOR),
        _ => change.path.clone(),
    }
}

fn states(change: &FileChange) -> Vec<&'static str> {
    let states = [
        (change.undone, "undone"),
        (change.edited_since, "edited since"),
        (change.uncertain, "uncertain"),
        (!change.copied, "no copy"),
    ];
    states.into_iter().filter_map(|(holds, state)| holds.then_some(state)).collect()
}

fn row(change: &FileChange) -> [Cell; 4] {
    let tone = match change.change {
        FileChangeKind::Added => Tone::Good,
        FileChangeKind::Modified => Tone::Plain,
        FileChangeKind::Removed => Tone::Danger,
    };
    let counts = [('+', change.added), ('-', change.removed)];
    let counts = counts.iter().filter_map(|(sign, count)| Some(format!("{sign}{}", count.filter(|count| *count > 0)?)));
    [
        tone.cell(word(change.change)),
        cell(counts.collect::<Vec<_>>().join(" ")),
        cell(title(change)),
        Tone::Attention.cell(states(change).join(", ")),
    ]
}

fn explain(change: &FileChange) {
    if let Some(why) = &change.note {
        note(one_line(&format!("{}: {why}", change.path)));
    }
}

#[derive(Args)]
pub struct Undo {
    #[command(flatten)]
    subject: Subject,
    /// Also undo the changes that something other than the call may have made
    #[arg(long)]
    all: bool,
    /// Overwrite files that have changed since the call; this too can be undone
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    format: Format,
}

impl Undo {
    pub async fn run(self, host: &Host) -> Result {
        let (of, words) = self.subject.read(host).await?;
        let paths = if words.is_empty() { Vec::new() } else { select(&words, &host.undo.changed_files(of).await?)? };
        let report = host.undo.undo_changes(of, paths.clone(), self.all, self.force).await?;
        if self.format.json {
            print_json(&report).await?;
        }
        if !report.conflicts.is_empty() {
            let message =
                format!("Nothing was written, because {} changed since:", counted(report.conflicts.len(), "file"));
            let hint = "Name the other files to undo only those, or pass --force to overwrite these too.";
            return Err(Stop::new(Status::Failed, message).details(report.conflicts).hint(hint));
        }
        if !self.format.json {
            show(&report).await?;
            if report.id.is_none() {
                let mut changes = host.undo.changed_files(of).await?;
                keep_selected(&mut changes, &paths);
                if let Some(sentence) = how_to_redo(&changes) {
                    print_line(&sentence).await?;
                }
            }
        }
        for change in report.undone.iter().filter(|change| change.pushed == Some(true)) {
            warn(&format!(
                "{} has been pushed, and the remote still has it.",
                change.name.trim_end_matches(", pushed")
            ));
        }
        report
            .kept
            .iter()
            .for_each(|folder| note(one_line(&format!("{folder} stays, because other files are in it."))));
        for change in &report.skipped {
            warn(&format!("{} was not undone. {}", change.path, change.note.as_deref().unwrap_or_default()));
        }
        if report.skipped.iter().any(|change| change.copied) {
            note("To undo an uncertain change, name its file or pass --all.");
        }
        Ok(())
    }
}

async fn show(report: &UndoReport) -> Result {
    for change in &report.undone {
        let verb = if change.change == FileChangeKind::Added { "Removed" } else { "Restored" };
        print_line(&format!("{verb} {}", title(change))).await?;
    }
    match report.id {
        Some(id) => print_line(&format!("{} takes this undo back.", command_line(&["undo", &id.to_string()]))).await,
        None if report.skipped.is_empty() => print_line("There is nothing left to undo.").await,
        None => print_line("Nothing was undone.").await,
    }
}
