//! MCP Apps in the core: what a view may reach, and what it must ask for. The window tests cover its frame.

use url::Url;

use crate::safeguards::rule;
use crate::support::*;

const URI: &str = "ui://fix/page";

fn page(csp: Value) -> Value {
    let part =
        json!({"uri": URI, "mimeType": "text/html;profile=mcp-app", "text": "<p>", "_meta": {"ui": {"csp": csp}}});
    json!({"contents": [part]})
}

/// A fixture whose tool `show` has a view that declares `csp`, and whose tool `other` has another.
pub fn with_view(csp: Value) -> Script {
    let tools = [
        ("show", json!({"ui": {"resourceUri": URI}})),
        ("other", json!({"ui/resourceUri": "ui://fix/other"})),
        ("for_views", json!({"ui": {"visibility": ["app"]}})),
        ("for_models", json!({"ui": {"visibility": ["model"]}})),
    ];
    let define = |(name, meta)| {
        let mut tool = read_only_tool(name);
        tool["_meta"] = meta;
        tool.to_string()
    };
    Script { extra_tools: tools.map(define).into(), ..Script::default() }.replying("resources/read", page(csp))
}

pub struct Viewing<'a> {
    app: &'a App,
    opened: OpenedView,
}

impl<'a> Viewing<'a> {
    pub async fn open(app: &'a App) -> Self {
        Self::of(app, SERVER, "show").await
    }

    async fn of(app: &'a App, server: &str, tool: &str) -> Self {
        let call = app.call(server, tool, "{}").await.call;
        Self { app, opened: app.views.open_view(call.id).await.unwrap() }
    }

    fn id(&self) -> String {
        self.opened.id.clone()
    }

    fn url(&self) -> Url {
        self.opened.url.parse().unwrap()
    }

    fn policy(&self) -> String {
        self.app.views.view_page(&self.url()).unwrap().policy
    }

    async fn begin(&self, tool: &str) -> i64 {
        self.app.views.view_call(self.id(), tool.into(), "{}".into()).await.unwrap()
    }

    pub async fn call(&self, tool: &str) -> Call {
        self.app.end(self.begin(tool).await).await.call
    }

    async fn call_answering(&self, tool: &str, answer: Answer) -> Call {
        tokio::join!(self.call(tool), self.app.reply(answer)).0
    }
}

async fn plain_rig() -> Rig {
    Rig::scripted(Wire::LegacyHttp, with_view(json!({}))).await
}

test_on!(all: a_view_is_negotiated_and_read_without_running_its_tool_again);
async fn a_view_is_negotiated_and_read_without_running_its_tool_again(wire: Wire) {
    let rig = Rig::scripted(wire, with_view(json!({}))).await;
    let call = rig.call(SERVER, "show", "{}").await.call;
    assert_eq!(rig.activity.get_call(call.id).await.unwrap().call.view.as_deref(), Some(URI));
    let opened = rig.views.open_view(call.id).await.unwrap();
    assert!(rig.views.view_page(&opened.url.parse().unwrap()).unwrap().html.ends_with("</script><p>"));
    assert_eq!(rig.journal().calls("show").len(), 1);
    let offer = r#""io.modelcontextprotocol/ui":{"mimeTypes":["text/html;profile=mcp-app"]}"#;
    assert!(rig.journal().received().iter().any(|message| message.text.contains(offer)));
}

#[tokio::test]
async fn one_answer_covers_the_polls_that_wait_and_those_to_come_until_the_view_closes() {
    let rig = plain_rig().await;
    let (view, twin) = (Viewing::open(&rig).await, Viewing::open(&rig).await);
    let polls = [view.begin("echo").await, view.begin("echo").await, view.begin("echo").await];
    let asked = rig.reply(Answer::Allow { scope: Scope::View }).await.ask;
    assert!(matches!(asked, QuestionKind::Approval(Approval { origin: Origin::View, .. })), "{asked:?}");
    for poll in polls {
        assert_eq!(rig.end(poll).await.call.outcome, Outcome::Ok);
    }
    assert_eq!(view.call("echo").await.verdict, Verdict::Allowed);
    assert_eq!(rig.snapshot().rules, []);

    assert_eq!(view.call_answering("write", Answer::Decline).await.verdict, Verdict::Denied);
    assert_eq!(twin.call_answering("echo", Answer::Decline).await.verdict, Verdict::Denied);
    rule(&rig, RuleEffect::Deny, Some("echo")).await;
    assert_eq!(view.call("echo").await.verdict, Verdict::Refused);

    let waiting = view.begin("write").await;
    rig.question().await;
    rig.views.close_view(view.id()).await.unwrap();
    assert_eq!(rig.end(waiting).await.call.outcome, Outcome::NotRun);
    assert_eq!(rig.snapshot().questions, []);
    assert!(rig.views.view_call(view.id(), "write".into(), "{}".into()).await.is_err());
    assert!(rig.views.view_page(&view.url()).is_none());
    assert_eq!((rig.journal().calls("echo").len(), rig.journal().calls("write").len()), (4, 0));
}

#[tokio::test]
async fn a_denial_covers_the_identical_calls_that_wait_and_no_other() {
    let rig = plain_rig().await;
    let view = Viewing::open(&rig).await;
    let first = view.begin("echo").await;
    rig.question().await;
    let behind = [view.begin("echo").await, view.begin("echo").await];
    rig.reply(Answer::Decline).await;
    for call in [first].into_iter().chain(behind) {
        assert_eq!(rig.end(call).await.call.verdict, Verdict::Denied);
    }
    assert_eq!(view.call_answering("echo", Answer::Allow { scope: Scope::Once }).await.outcome, Outcome::Ok);
    assert_eq!(rig.journal().calls("echo").len(), 1);
}

#[cfg(unix)]
#[tokio::test]
async fn a_hook_that_says_to_ask_outweighs_what_a_view_was_allowed() {
    let rig = plain_rig().await;
    let view = Viewing::open(&rig).await;
    view.call_answering("echo", Answer::Allow { scope: Scope::View }).await;
    let command = r#"echo '{"hookSpecificOutput": {"permissionDecision": "ask"}}'"#.into();
    rig.gate.save_hook(HookDraft { server: SERVER.into(), tool: None, command, timeout: 60.0 }, None).await.unwrap();
    assert_eq!(view.call_answering("echo", Answer::Decline).await.verdict, Verdict::Denied);
}

#[tokio::test]
async fn a_rule_from_a_views_dialog_covers_that_view_alone() {
    let rig = plain_rig().await;
    Viewing::open(&rig).await.call_answering("destroy", Answer::Allow { scope: Scope::Tool }).await;
    assert_eq!(Viewing::open(&rig).await.call("destroy").await.verdict, Verdict::Allowed);
    let other = Viewing::of(&rig, SERVER, "other").await;
    assert_eq!(other.call_answering("destroy", Answer::Decline).await.verdict, Verdict::Denied);
}

#[tokio::test]
async fn a_view_that_is_told_no_three_times_may_not_ask_again() {
    let rig = plain_rig().await;
    let view = Viewing::open(&rig).await;
    for _ in 0..3 {
        view.call_answering("write", Answer::Decline).await;
    }
    assert_holds(&view.call("write").await.error.unwrap().message, "may not ask again");
    assert_holds(&rig.views.view_may_post(view.id(), "Hi".into()).await.unwrap_err().message, "may not ask again");
}

#[tokio::test]
async fn a_link_opens_only_after_a_yes_and_only_on_the_web() {
    let rig = plain_rig().await;
    let view = Viewing::open(&rig).await;
    let open = |url: &str| rig.views.view_open_link(view.id(), url.into());
    assert_eq!(open("file:///etc/passwd").await.unwrap_err().code, ErrorCode::Invalid);
    assert!(tokio::join!(open("https://example.com/no"), rig.reply(Answer::Decline)).0.is_err());
    let (opened, asked) = tokio::join!(open("https://bücher.example/yes"), rig.reply(Answer::Proceed));
    opened.unwrap();
    assert!(matches!(asked.ask, QuestionKind::View { wish: ViewRequest::Link { punycode: true, .. } }), "{asked:?}");
    assert_eq!(rig.desktop.opened(), ["https://xn--bcher-kva.example/yes"]);
}

#[tokio::test]
async fn a_views_reads_are_on_record_and_obey_a_rule_that_denies_the_server() {
    let rig = plain_rig().await;
    let view = Viewing::open(&rig).await;
    assert_holds(&rig.views.view_read(view.id(), "fix://a".into()).await.unwrap(), "<p>");
    let newest = &rig.activity.activity(None, 1, None).await.unwrap()[0];
    assert_eq!((newest.kind, newest.origin, newest.tool.as_str()), (CallKind::Read, Origin::View, "fix://a"));
    rule(&rig, RuleEffect::Deny, None).await;
    assert_eq!(rig.views.view_read(view.id(), "fix://a".into()).await.unwrap_err().code, ErrorCode::Refused);
}

#[tokio::test]
async fn declared_sites_open_after_one_yes_which_covers_no_further_site_or_server() {
    let declaring = |sites: &[&str]| json!({"connectDomains": sites, "frameDomains": ["https://*.maps.example"]});
    let first = declaring(&["https://a.example"]);
    let script = with_view(first.clone())
        .replying("resources/read", page(first.clone()))
        .replying("resources/read", page(declaring(&["https://a.example", "https://b.example"])))
        .replying("resources/read", page(first.clone()));
    let rig = Rig::scripted(Wire::LegacyHttp, script).await;
    let embedded = "https://www.maps.example/".parse().unwrap();

    let view = Viewing::open(&rig).await;
    assert!(!view.opened.is_accepted && !view.policy().contains("example") && !rig.views.may_view_load(&embedded));
    rig.views.accept_view_sites(view.id()).await.unwrap();
    assert!(view.policy().contains("https://a.example") && rig.views.may_view_load(&embedded));
    assert!(Viewing::open(&rig).await.opened.is_accepted);
    assert!(!Viewing::open(&rig).await.opened.is_accepted);

    rig.serve("twin", Fixture::new(&rig.sandbox, Wire::LegacyHttp, with_view(first)).launch).await;
    let twin = Viewing::of(&rig, "twin", "show").await;
    assert!(!twin.opened.is_accepted);
    let mut borrowed = twin.url();
    borrowed.set_path(view.url().path());
    assert!(rig.views.view_page(&borrowed).is_none() && !rig.views.may_view_load(&borrowed));

    rig.views.withdraw_view_sites(SERVER.into()).await.unwrap();
    assert!(rig.views.view_page(&view.url()).is_none() && !Viewing::open(&rig).await.opened.is_accepted);
}

#[tokio::test]
async fn a_view_that_declares_every_site_is_not_shown() {
    let rig = Rig::scripted(Wire::LegacyHttp, with_view(json!({"connectDomains": ["*"]}))).await;
    let call = rig.call(SERVER, "show", "{}").await.call;
    assert_holds(&rig.views.open_view(call.id).await.unwrap_err().message, r#"declares "*" in connectDomains"#);
}
