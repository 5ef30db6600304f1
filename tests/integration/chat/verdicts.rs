//! Every origin against every line of the verdict table, judged by the calls that the server received.

use Expected::*;

use super::*;
use crate::gateway::attached;
use crate::safeguards::rule;
use crate::views::{Viewing, with_view};

#[derive(Debug, Clone, Copy, PartialEq)]
enum Expected {
    Runs,
    Asks,
    Stopped,
}

/// Has `origin` try a tool, and says no if asked.
async fn try_as(talk: &Talk, origin: Origin, tool: &str) -> Expected {
    let before = talk.journal().calls(tool).len();
    let attempt = async {
        match origin {
            Origin::Person => drop(talk.call(SERVER, tool, "{}").await),
            Origin::Chat => drop(talk.chat("Do it.", [say([call(&format!("{SERVER}__{tool}"), "{}")]), done()]).await),
            Origin::App => drop(attached(talk, "tester").await.call(&format!("{SERVER}__{tool}"), json!({})).await),
            Origin::View => drop(Viewing::open(talk).await.call(tool).await),
            Origin::Server => unreachable!("servers make no calls"),
        }
    };
    let mut was_asked = false;
    let decline = async {
        talk.reply(Answer::Decline).await;
        was_asked = true;
        std::future::pending().await
    };
    tokio::select! {
        () = attempt => {}
        () = decline => {}
    }
    match (was_asked, talk.journal().calls(tool).len() - before) {
        (false, 1) => Runs,
        (true, 0) => Asks,
        (false, 0) => Stopped,
        other => panic!("{origin:?} on {tool}: {other:?}"),
    }
}

async fn check(talk: &Talk, line: &str, tool: &str, for_person: Expected, for_others: Expected) {
    for (origin, expected) in [
        (Origin::Person, for_person),
        (Origin::Chat, for_others),
        (Origin::App, for_others),
        (Origin::View, for_others),
    ] {
        assert_eq!(try_as(talk, origin, tool).await, expected, "{line}: {origin:?} on {tool}");
    }
}

#[tokio::test]
async fn every_origin_gets_the_verdict_of_the_first_line_that_applies() {
    let talk = Talk::with_script(Format::Openai, with_view(json!({}))).await;
    for (tool, for_person) in [("echo", Runs), ("write", Runs), ("destroy", Asks), ("undeclared", Asks)] {
        check(&talk, "no rule", tool, for_person, Asks).await;
    }
    rule(&talk, RuleEffect::Allow, None).await;
    check(&talk, "an allow rule", "destroy", Runs, Runs).await;
    rule(&talk, RuleEffect::Ask, Some("destroy")).await;
    check(&talk, "an ask rule", "destroy", Asks, Asks).await;
    talk.set_tool(read_only_tool("write")).await;
    check(&talk, "a changed tool", "write", Asks, Stopped).await;
    rule(&talk, RuleEffect::Deny, Some("write")).await;
    check(&talk, "a deny rule", "write", Stopped, Stopped).await;
    let hook = HookDraft { server: SERVER.into(), tool: None, command: "exit 2".into(), timeout: 60.0 };
    talk.gate.save_hook(hook, None).await.unwrap();
    check(&talk, "a hook", "echo", Stopped, Stopped).await;
}

#[tokio::test]
async fn a_rule_from_a_dialog_covers_only_the_origin_that_asked() {
    let talk = Talk::with_script(Format::Openai, with_view(json!({}))).await;
    let own = talk.begin(SERVER, "destroy", "{}").await;
    talk.reply(Answer::Allow { scope: Scope::Tool }).await;
    talk.end(own).await;
    check(&talk, "the person's rule", "destroy", Runs, Asks).await;
}

#[tokio::test]
async fn a_tool_is_refused_to_those_whom_its_server_does_not_offer_it() {
    let talk = Talk::with_script(Format::Openai, with_view(json!({}))).await;
    rule(&talk, RuleEffect::Allow, None).await;
    for (origin, for_views, for_models) in [
        (Origin::Person, Runs, Runs),
        (Origin::Chat, Stopped, Runs),
        (Origin::App, Stopped, Runs),
        (Origin::View, Runs, Stopped),
    ] {
        assert_eq!(try_as(&talk, origin, "for_views").await, for_views, "{origin:?}");
        assert_eq!(try_as(&talk, origin, "for_models").await, for_models, "{origin:?}");
    }
    let (seen, listed) = (talk.model.last(), attached(&talk, "tester").await.tools().await);
    for names in [seen.tool_names(), listed.iter().map(String::as_str).collect()] {
        assert!(names.contains(&"fix__for_models") && !names.contains(&"fix__for_views"), "{names:?}");
    }
}

#[tokio::test]
async fn with_another_servers_data_in_the_chat_only_a_rule_that_names_the_tool_covers_it() {
    let mut closed = read_only_tool("closed");
    closed["annotations"]["openWorldHint"] = json!(false);
    let talk = Talk::with_tools(Format::Openai, [closed]).await;
    talk.serve("notes", Fixture::plain(&talk.sandbox).launch).await;
    talk.add_rule(RuleEffect::Allow, "notes".into(), Some("echo".into())).await.unwrap();
    rule(&talk, RuleEffect::Allow, Some("write")).await;

    let steps =
        ["fix__echo", "notes__echo", "fix__closed", "fix__write", "fix__echo"].map(|name| say([call(name, "{}")]));
    let chat = talk.open_chat("Read my notes.", steps.into_iter().chain([done()])).await;
    let QuestionKind::Approval(Approval { tool, data_sources, reason, .. }) = talk.reply(Answer::Decline).await.ask
    else {
        panic!()
    };
    assert_eq!((tool.as_str(), data_sources), ("echo", vec!["notes".to_owned()]));
    assert_holds(&reason, "notes");
    talk.answered(chat).await;
    assert_eq!(["echo", "closed", "write"].map(|tool| talk.journal().calls(tool).len()), [1, 1, 1]);
}
