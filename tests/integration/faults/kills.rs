//! kill -9 at random moments, each followed by a look at all that was promised before it.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::{Duration, Instant};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::{ChildStdin, ChildStdout, Command};

use super::soak::{Dice, size};
use crate::chat::scripted::{Format, Scripted, Seen, Step, call, say, text, then};
use crate::support::*;

const COMMENT: &str = "// Written by hand.\n";
const BURST: usize = 20;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Work {
    Call,
    /// Many calls at once, from another app.
    Burst,
    Chat,
    Add,
    Remove,
    Rule,
    /// On a home of its own, which has no tables yet.
    FirstStart,
}

const ALL_WORK: [Work; 7] =
    [Work::Call, Work::Burst, Work::Chat, Work::Add, Work::Remove, Work::Rule, Work::FirstStart];

/// How far a command has come.
#[derive(Debug, Clone, Copy, Default)]
struct Progress {
    time: Duration,
    /// The size of SQLite's log, which each command begins anew.
    written: u64,
}

/// What has been shown as saved. Each round has a mark of its own, which is in all that it writes.
#[derive(Default)]
struct Promises {
    results: Vec<String>,
    messages: Vec<String>,
    rules: Vec<String>,
    servers: BTreeSet<String>,
}

struct Scene {
    sandbox: Sandbox,
    fixture: Fixture,
    model: Scripted,
    promises: Promises,
    rounds: u64,
}

/// The model has the fixture write what the person said, and then says so.
fn obey(seen: &Seen) -> Step {
    let mark = seen.said.iter().rev().find_map(|words| words.rsplit_once("Write ")).unwrap().1;
    match seen.body["messages"].as_array().unwrap().last().unwrap()["role"] == "tool" {
        true => say([text(&format!("Wrote {mark}"))]),
        false => say([text("One moment."), call("fix__write", json!({"text": mark}))]),
    }
}

impl Scene {
    async fn new() -> Self {
        let sandbox = Sandbox::new();
        let (fixture, model) = (Fixture::plain(&sandbox), Scripted::listen(Format::Deepseek).await);
        // The server has a child that ignores TERM, and that stays for as long as the sandbox does.
        let linger = r#"(trap '' TERM; while [ -d "$HOME" ]; do sleep 1; done) >/dev/null 2>&1 &"#;
        let launcher = sandbox.script("launcher", &format!("{linger}\nexec \"$@\""));
        let Program { command, args, .. } = fixture.program();
        let args = [vec![command], args].concat();
        sandbox.write_config(format!("{COMMENT}{{\"mcpServers\": {{}}}}"));
        sandbox.add(SERVER, &Program { command: launcher.display().to_string(), args, ..Program::default() }).await;

        let app = App::open(&sandbox).await;
        app.add_rule(RuleEffect::Allow, SERVER.into(), Some("write".into())).await.unwrap();
        app.chats.add_provider(model.draft("script")).await.unwrap();
        app.chats.choose_model("script/large".into()).await.unwrap();
        app.shutdown().await;
        let promises = Promises { servers: [SERVER.into()].into(), ..Promises::default() };
        Self { sandbox, fixture, model, promises, rounds: 0 }
    }

    /// Returns how far the work came, and whether the kill came before its end.
    async fn round(&mut self, work: Work, is_due: impl Fn(Progress) -> bool) -> (Progress, bool) {
        self.rounds += 1;
        let mark = format!("mark{:05}", self.rounds);
        let fresh = Sandbox::new();
        if work == Work::Remove {
            self.sandbox.add(&mark, &self.fixture.program()).await;
            self.promises.servers.insert(mark.clone());
        }
        let mut command = if work == Work::FirstStart { fresh.wicket(&["list"]) } else { self.command(work, &mark) };
        let (mut wicket, began) = (command.stdin(Stdio::piped()).spawn().unwrap(), Instant::now());
        if work == Work::Burst {
            tokio::spawn(burst(wicket.stdin.take().unwrap(), wicket.stdout.take().unwrap(), mark.clone()));
        }
        let log = if work == Work::FirstStart { &fresh } else { &self.sandbox }.path("home/wicket.sqlite-wal");
        let mut progress = Progress::default();
        while wicket.try_wait().unwrap().is_none() {
            let written = std::fs::metadata(&log).map_or(progress.written, |log| log.len());
            progress = Progress { time: began.elapsed(), written };
            assert!(progress.time < DEADLINE, "{work:?} hangs");
            if is_due(progress) {
                wicket.start_kill().unwrap();
                break;
            }
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        let output = within("wicket to end", wicket.wait_with_output()).await.unwrap();
        let (was_killed, ran) = (output.status.signal() == Some(9), Ran::from(output));
        println!("{mark}: {work:?}, {} at {progress:.0?}", if was_killed { "killed" } else { "done" });
        assert!(was_killed || ran.code == Some(0), "{ran:#?}");

        if work == Work::FirstStart {
            fresh.run(&["list"]).await.expect_code(0);
            assert_whole(&fresh).await;
        } else {
            self.note_promises(work, &mark, &ran);
            self.check(&mark).await;
        }
        (progress, was_killed)
    }

    fn command(&self, work: Work, mark: &str) -> Command {
        let sandbox = &self.sandbox;
        match work {
            Work::Call => sandbox.wicket(&["call", SERVER, "write", &format!("text={mark}")]),
            Work::Burst => sandbox.wicket(&["gateway", "--headless", "--app", "script"]),
            Work::Chat => {
                self.model.script([then(obey), then(obey)]);
                // Going on with a chat that was cut off shows that it can still be sent to a provider.
                let flags: &[&str] = if self.model.seen().is_empty() { &["chat"] } else { &["chat", "--continue"] };
                sandbox.wicket(&[flags, &[&format!("Write {mark}")]].concat())
            }
            Work::Add => sandbox.add_command(mark, &self.fixture.program()),
            Work::Remove => sandbox.wicket(&["remove", mark]),
            Work::Rule => sandbox.wicket(&["rule", "deny", &format!("{SERVER}/{mark}")]),
            Work::FirstStart => unreachable!("it has another home"),
        }
    }

    fn note_promises(&mut self, work: Work, mark: &str, ran: &Ran) {
        let (promises, is_done) = (&mut self.promises, ran.code == Some(0));
        let is_shown = is_done || ran.stdout.contains(mark);
        match work {
            Work::Call if is_shown => promises.results.push(mark.into()),
            Work::Rule if is_shown => promises.rules.push(mark.into()),
            Work::Chat => {
                let was_sent = self.model.seen().last().is_some_and(|seen| seen.text.contains(mark));
                promises.messages.extend(was_sent.then(|| format!("Write {mark}")));
                // Words that are still streaming are not saved yet.
                promises.messages.extend(is_done.then(|| format!("Wrote {mark}")));
                promises.results.extend(ran.stderr.contains("fix/write: ok").then(|| mark.into()));
            }
            // An edit that was not confirmed may have happened or not.
            Work::Add if is_shown || self.sandbox.read_config().contains(mark) => {
                promises.servers.insert(mark.into());
            }
            Work::Remove if is_shown || !self.sandbox.read_config().contains(mark) => {
                promises.servers.remove(mark);
            }
            _ => {}
        }
    }

    async fn check(&self, mark: &str) {
        let (app, promises) = (App::open(&self.sandbox).await, &self.promises);
        assert_whole(&self.sandbox).await;

        let snapshot = app.snapshot();
        assert_eq!(snapshot.config_problem, None, "after {mark}");
        assert!(self.sandbox.read_config().starts_with(COMMENT));
        assert_eq!(BTreeSet::from_iter(app.server_names()), promises.servers);
        assert!(snapshot.servers.iter().all(|server| server.state == ServerState::Asleep), "{:#?}", snapshot.servers);
        for tool in &promises.rules {
            assert!(snapshot.rules.iter().any(|rule| rule.tool.as_ref() == Some(tool)), "the rule of {tool} is gone");
        }

        let mut said = String::new();
        for hit in app.chats.list_chats(String::new(), 0, 10).await.unwrap() {
            // A child between fork and exec can hold the dead process's locks for a moment.
            until("the turn to be closed", async || app.chats.get_chat(hit.chat.id).await.unwrap().ending.is_some())
                .await;
            said += &format!("{:?}", app.chats.chat_messages(hit.chat.id, None, u32::MAX).await.unwrap());
        }
        for message in &promises.messages {
            assert!(said.contains(message), "the message {message:?} is gone");
        }
        assert_eq!(self.model.take_violations(), [""; 0]);

        let calls = async || app.activity.activity(None, u32::MAX, None).await.unwrap();
        until("every call to be closed", async || calls().await.iter().all(|call| call.outcome.is_final())).await;
        app.shutdown().await;
        self.check_record().await;
    }

    async fn check_record(&self) {
        let received = self.fixture.journal.calls("write");
        let store = open_store(&self.sandbox).await;
        let query = sqlx::query_as("SELECT arguments ->> 'text', outcome, ifnull(result, '') FROM calls");
        let rows: Vec<(String, String, String)> = query.fetch_all(&store).await.unwrap();
        store.close().await;
        let mut rows: BTreeMap<_, _> =
            rows.into_iter().map(|(mark, outcome, result)| (mark, (outcome, result))).collect();
        for mark in &self.promises.results {
            assert!(rows.get(mark).is_some_and(|(_, result)| result.contains(mark)), "the result of {mark} is gone");
        }
        for call in received {
            let mark = call.json()["params"]["arguments"]["text"].as_str().unwrap().to_owned();
            let (outcome, _) = rows.remove(&mark).unwrap_or_else(|| panic!("{mark} ran twice, or without a record"));
            assert_ne!(outcome, "not_run", "{mark} ran");
        }
    }

    /// Servers and their children have the sandbox as their folder.
    fn processes(&self) -> Vec<u32> {
        let ids =
            std::fs::read_dir("/proc").unwrap().filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok());
        ids.filter(|id| std::fs::read_link(format!("/proc/{id}/cwd")).is_ok_and(|cwd| cwd == self.sandbox.root()))
            .collect()
    }
}

/// A client that sends its calls at once, and hangs up when it has every reply.
async fn burst(mut input: ChildStdin, output: ChildStdout, mark: String) -> std::io::Result<()> {
    let meta =
        json!({"io.modelcontextprotocol/protocolVersion": MODERN, "io.modelcontextprotocol/clientCapabilities": {}});
    let line = |id: usize| {
        let params = json!({"name": "fix__write", "arguments": {"text": format!("{mark}-{id}")}, "_meta": meta});
        json!({"jsonrpc": "2.0", "id": id, "method": "tools/call", "params": params}).to_string() + "\n"
    };
    input.write_all((0..BURST).map(line).collect::<String>().as_bytes()).await?;
    let mut replies = BufReader::new(output).lines();
    for _ in 0..BURST {
        replies.next_line().await?;
    }
    Ok(())
}

async fn assert_whole(sandbox: &Sandbox) {
    let store = open_store(sandbox).await;
    let findings: Vec<String> = sqlx::query_scalar("PRAGMA integrity_check").fetch_all(&store).await.unwrap();
    assert_eq!(findings, ["ok"]);
    assert!(sqlx::query("PRAGMA foreign_key_check").fetch_all(&store).await.unwrap().is_empty());
    store.close().await;
}

fn names_in(folder: std::path::PathBuf) -> Vec<String> {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

#[tokio::test]
async fn nothing_shown_as_saved_is_lost_and_no_call_or_process_goes_unaccounted() {
    let (mut dice, mut scene) = (Dice::seeded(), Scene::new().await);
    // How far each goes here and now, so that the kills spread over all of it on any machine.
    let mut lengths = BTreeMap::new();
    for work in ALL_WORK {
        lengths.insert(work, scene.round(work, |_| false).await.0);
    }
    assert_eq!(scene.fixture.journal.calls("write").len(), BURST + 2);
    assert_eq!((scene.promises.results.len(), scene.promises.messages.len()), (2, 2));

    for work in ALL_WORK.into_iter().cycle().take(size(7, 200) as usize) {
        loop {
            // By the clock a kill can come anywhere. By the log it comes amid the writes, which take little time.
            let (is_by_clock, share, whole) = (dice.below(3) == 0, 1 + dice.below(1000), lengths[&work]);
            let is_due = |now: Progress| match is_by_clock {
                true => now.time * 1000 >= whole.time * share as u32,
                false => now.written * 1000 >= whole.written * share,
            };
            let (progress, was_killed) = scene.round(work, is_due).await;
            if was_killed {
                break;
            }
            lengths.insert(work, progress);
        }
    }

    until("every server and its child to end", async || scene.processes().is_empty()).await;
    // It also holds for the calls that a server read after Wicket had died.
    scene.check_record().await;
    scene.round(Work::Chat, |_| false).await;
    scene.round(Work::Add, |_| false).await;
    let names = [names_in(scene.sandbox.home_dir()), names_in(scene.sandbox.path("home/locks"))].concat();
    assert!(!names.iter().any(|name| name.starts_with('.') || name.starts_with("process-")), "litter in {names:?}");

    let calls = App::open(&scene.sandbox).await.activity.activity(None, u32::MAX, None).await.unwrap();
    let cut_off = calls.iter().filter(|call| call.outcome == Outcome::Unknown).count();
    println!("{} rounds, {} calls on record, {cut_off} of them cut off", scene.rounds, calls.len());
}

#[tokio::test]
async fn what_a_killed_wicket_left_half_written_is_cleared_away() {
    let (sandbox, litter) = (Sandbox::new(), ["home/.mcp.json.wicket-draft-AbCdEf", "home/locks/process-dead"]);
    let litter = litter.map(|name| sandbox.write(name, ""));
    sandbox.add(SERVER, &Fixture::plain(&sandbox).program()).await;
    let living = App::open(&sandbox).await;
    let waiting = living.begin(SERVER, "wait", "{}").await;

    sandbox.run(&["call", SERVER, "echo"]).await.expect_code(0);

    assert!(!litter.iter().any(|path| path.exists()));
    let calls = sandbox.run(&["activity", "--json"]).await.expect_code(0).json();
    assert_eq!((&calls[1]["id"], &calls[1]["outcome"]), (&json!(waiting), &json!("running")));
    living.shutdown().await;
}
