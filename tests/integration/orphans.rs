//! No process outlives its server, even one that ignores EOF and TERM and has a child that does too.

#[cfg(unix)]
use nix::sys::signal::{Signal, kill};
#[cfg(unix)]
use nix::unistd::Pid;
use tokio::process::Child;

use crate::support::*;

fn stubborn() -> Script {
    Script { stubborn: true, ..Script::default() }
}

/// The first run's server and child, both running.
fn family(journal: &Journal) -> [u32; 2] {
    let family = [journal.starts()[0], journal.children()[0]];
    assert!(family.into_iter().all(is_alive));
    family
}

async fn wait_gone(family: [u32; 2]) {
    until("the server and its child to end", async || !family.into_iter().any(is_alive)).await;
}

#[tokio::test]
async fn stopping_closes_stdin_first_and_then_ends_the_whole_group() {
    let rig = Rig::scripted(Wire::LegacyStdio, stubborn()).await;
    let family = family(rig.journal());

    rig.setup.stop_server(SERVER.into()).await.unwrap();

    wait_gone(family).await;
    assert_eq!(rig.journal().count(|entry| matches!(entry, Entry::StdinClosed)), 1);
}

#[tokio::test]
async fn removing_a_server_ends_its_processes() {
    let rig = Rig::scripted(Wire::LegacyStdio, stubborn()).await;
    let family = family(rig.journal());

    rig.setup.remove_server(SERVER.into()).await.unwrap();

    wait_gone(family).await;
}

#[tokio::test]
async fn quitting_waits_for_the_server_and_ends_calls_in_flight() {
    let rig = Rig::scripted(Wire::LegacyStdio, stubborn()).await;
    let family = family(rig.journal());
    let call = rig.begin(SERVER, "wait", "{}").await;
    rig.journal().wait_call("wait").await;

    within("the shutdown", rig.shutdown()).await;

    assert!(!is_alive(family[0]));
    wait_gone(family).await;
    let recorded = App::open(&rig.sandbox).await.activity.get_call(call).await.unwrap();
    assert_eq!(recorded.call.outcome, Outcome::Cancelled);
}

#[tokio::test]
async fn a_command_that_has_ended_leaves_nothing() {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::LegacyStdio, stubborn());
    sandbox.add(SERVER, &fixture.program()).await;

    end_during_a_call(&sandbox, &fixture, |_| drop(sandbox.write("done", ""))).await;

    assert_eq!(sandbox.run(&["activity", "--json"]).await.json()[0]["outcome"], "ok");
}

async fn end_wicket_during_a_call(end: impl FnOnce(&mut Child)) {
    let sandbox = Sandbox::new();
    let fixture = Fixture::new(&sandbox, Wire::LegacyStdio, stubborn());
    sandbox.add(SERVER, &fixture.program()).await;
    end_during_a_call(&sandbox, &fixture, end).await;
}

#[cfg(unix)]
fn sending(signal: Signal) -> impl FnOnce(&mut Child) {
    move |wicket| kill(Pid::from_raw(wicket.id().unwrap() as i32), signal).unwrap()
}

/// The call lasts until the file `done` appears.
pub async fn end_during_a_call(sandbox: &Sandbox, fixture: &Fixture, end: impl FnOnce(&mut Child)) {
    let until = format!("until={}", sandbox.path("done").display());
    let mut wicket = sandbox.wicket(&["call", SERVER, "wait", &until]).spawn().unwrap();
    fixture.journal.wait_call("wait").await;
    let family = family(&fixture.journal);

    end(&mut wicket);

    within("wicket to end", wicket.wait()).await.unwrap();
    wait_gone(family).await;
}

#[tokio::test]
async fn killing_wicket_leaves_nothing() {
    end_wicket_during_a_call(|wicket| wicket.start_kill().unwrap()).await;
}

#[cfg(unix)]
#[tokio::test]
async fn terminating_wicket_leaves_nothing() {
    end_wicket_during_a_call(sending(Signal::SIGTERM)).await;
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn a_server_in_a_session_of_its_own_ends_with_its_child_however_wicket_ends() {
    let run = async |signal| {
        let sandbox = Sandbox::new();
        let fixture = Fixture::new(&sandbox, Wire::LegacyStdio, stubborn());
        let Program { command, args, .. } = fixture.program();
        let args = [vec![command], args].concat();
        sandbox.add(SERVER, &Program { command: "setsid".into(), args, ..Program::default() }).await;
        end_during_a_call(&sandbox, &fixture, sending(signal)).await;
    };
    tokio::join!(run(Signal::SIGKILL), run(Signal::SIGTERM));
}

#[tokio::test]
async fn a_death_is_noticed_while_a_child_still_holds_stdout() {
    let rig = Rig::scripted(Wire::LegacyStdio, stubborn()).await;
    let family = family(rig.journal());

    let detail = rig.call(SERVER, "crash", "{}").await;

    assert_eq!(call_error(&detail, Outcome::Unknown).code, ErrorCode::Unreachable);
    wait_gone(family).await;
}
