//! Which sessions share an instance, and when one starts and ends.

use futures::future::join_all;

use super::*;

/// An open desktop with two projects. Its fixture was added by a command, so it has never been started.
struct Desk {
    app: App,
    fixture: Fixture,
    shop: String,
    blog: String,
}

impl Desk {
    async fn new(adjust: impl FnOnce(&mut ServerEntry)) -> Self {
        let sandbox = Sandbox::new();
        let fixture = Fixture::plain(&sandbox);
        let (shop, blog) = (project(&sandbox, "shop").await, project(&sandbox, "blog").await);
        let mut entry = ServerEntry::from(fixture.launch.clone());
        adjust(&mut entry);
        let command = App::open(&sandbox).await;
        command.add(SERVER, entry).await;
        command.add_rule(RuleEffect::Allow, SERVER.into(), None).await.unwrap();
        command.shutdown().await;
        let app = App::start(&sandbox).await;
        app.open_gateway().await.unwrap();
        Self { app, fixture, shop, blog }
    }

    /// Attaches an app, which then calls the fixture.
    async fn working(&self, name: &str, project: &str) -> Client {
        let mut client = agent(&self.app, name, project).await;
        said(&client.call("fix__echo", json!({})).await);
        client
    }

    fn starts(&self) -> Vec<u32> {
        self.fixture.journal.starts()
    }

    async fn wait_ended(&self, start: usize) {
        until("the process to end", async || !is_alive(self.starts()[start])).await;
    }
}

#[tokio::test]
async fn each_session_has_its_own_process_log_and_traffic_until_it_ends() {
    let desk = Desk::new(|_| {}).await;
    assert_eq!((desk.app.server(SERVER).state, desk.starts()), (ServerState::Asleep, vec![]));
    let mut first = desk.working("first", &desk.shop).await;
    let mut second = desk.working("second", &desk.shop).await;
    said(&first.call("fix__stderr", base64_argument("from the first\n")).await);
    said(&first.call("fix__set_tool", json!({"tool": read_only_tool("mine")})).await);
    until("its new tool", async || first.tools().await.contains(&"fix__mine".into())).await;

    let ids: Vec<u32> = desk.app.server(SERVER).instances.iter().map(|instance| instance.id).collect();
    assert_eq!((ids.len(), desk.starts().len()), (2, 2));
    let has_logged = async |id| {
        let lines = desk.app.servers.server_log(SERVER.into(), Some(id), 0).await.unwrap();
        lines.iter().any(|line| line.text.contains("from the first"))
    };
    let calls = async |id| {
        let filter = TrafficFilter { instance: Some(id), text: "tools/call".into(), ..TrafficFilter::default() };
        desk.app.servers.traffic(filter, 10).await.unwrap().matching
    };
    until("the line", async || has_logged(ids[0]).await).await;
    assert_eq!((has_logged(ids[1]).await, calls(ids[0]).await, calls(ids[1]).await), (false, 3, 1));
    assert!(!second.tools().await.contains(&"fix__mine".into()));
    assert_eq!(desk.app.tool_names(SERVER).await, TOOL_NAMES, "what one session did is not stored");

    desk.app.gateway.save_app("first".into(), None, true).await.unwrap();
    assert_holds(&first.call("search_tools", json!({"query": "mine"})).await.to_string(), "fix__mine");

    drop(first);
    desk.wait_ended(0).await;
    said(&second.call("fix__echo", json!({})).await);
    let ended: Vec<bool> = desk.app.server(SERVER).instances.iter().map(|instance| instance.has_ended).collect();
    assert_eq!((ended, desk.starts().len(), has_logged(ids[0]).await), (vec![true, false], 2, true));
}

#[tokio::test]
async fn sessions_share_by_project_or_altogether_and_a_removed_project_takes_its_instance() {
    let desk = Desk::new(|entry| entry.instances = Instances::Project).await;
    drop(desk.working("first", &desk.shop).await);
    let _clients = (desk.working("second", &desk.shop).await, desk.working("third", &desk.blog).await);
    assert_eq!(desk.starts().len(), 2);
    let command = App::open(&desk.app.sandbox).await;
    command.projects.remove_project(command.projects.at(Path::new(&desk.shop)).unwrap().id).await.unwrap();
    desk.wait_ended(0).await;
    assert!(is_alive(desk.starts()[1]));

    let desk = Desk::new(|entry| entry.instances = Instances::Shared).await;
    let _clients = (desk.working("first", &desk.shop).await, desk.working("second", &desk.blog).await);
    assert_echoes(&desk.app, SERVER).await;
    assert_eq!(desk.starts().len(), 1);
}

#[tokio::test]
async fn removing_a_project_ends_the_processes_of_its_sessions_even_during_a_call() {
    let desk = Desk::new(|_| {}).await;
    let (mut first, _second) = (desk.working("first", &desk.shop).await, desk.working("second", &desk.blog).await);
    let mut headless = Client::legacy(&desk.app.sandbox, &["--headless", "--project", &desk.shop], json!({})).await;
    said(&headless.call("fix__echo", json!({})).await);
    let hanging = first.begin_call("fix__wait", json!({"until": desk.app.sandbox.path("never")})).await;
    desk.fixture.journal.wait_call("wait").await;

    let command = App::open(&desk.app.sandbox).await;
    command.projects.remove_project(command.projects.at(Path::new(&desk.shop)).unwrap().id).await.unwrap();
    desk.wait_ended(0).await;
    desk.wait_ended(2).await;
    assert_eq!(first.reply(hanging).await["isError"], true);
    assert!(is_alive(desk.starts()[1]));
}

#[tokio::test]
async fn the_window_runs_a_server_in_the_project_that_is_chosen_for_it() {
    let sandbox = Sandbox::new();
    let (shop, blog) = (project(&sandbox, "shop").await, project(&sandbox, "blog").await);
    let app = App::start(&sandbox).await;
    let mut program = real::everything();
    program.env.insert("FOLDER".into(), "${project}".into());
    app.add(SERVER, Launch::Stdio(program)).await;
    let ask = async |command: &str, mut arguments: Value| {
        arguments["server"] = json!(SERVER);
        app.dispatch(command, &arguments.to_string()).await
    };
    let prompt = json!({"prompt": "simple-prompt", "values": {}});
    let run = async || {
        let request = json!({"server": SERVER, "tool": "get-env", "arguments": "{}", "sendAnyway": false});
        let start = app.dispatch("run_tool", &json!({"request": request}).to_string()).await?;
        app.gate.finished(serde_json::from_str::<Value>(&start).unwrap()["call"].as_i64().unwrap()).await
    };
    assert_holds(&run().await.unwrap_err().message, "works in a project");

    let id = |folder: &str| app.projects.at(Path::new(folder)).unwrap().id;
    for folder in [&blog, &shop] {
        ask("choose_project", json!({"project": id(folder)})).await.unwrap();
        let detail = run().await.unwrap();
        assert_eq!(said(&serde_json::from_str(&detail.result.unwrap()).unwrap())["FOLDER"], **folder);
        let session = app.sessions.get_session(detail.call.session.unwrap()).await.unwrap();
        assert_eq!(session.project_id, Some(id(folder)));
    }
    assert_holds(&ask("get_prompt", prompt.clone()).await.unwrap(), "messages");
    assert_holds(&ask("list_resources", json!({})).await.unwrap(), "demo://resource/static");
    let uri = "demo://resource/dynamic/text/7";
    assert_holds(&ask("read_resource", json!({"uri": uri})).await.unwrap(), "contents");
    for watched in [true, false] {
        ask("watch_resource", json!({"uri": uri, "watched": watched})).await.unwrap();
        assert_eq!(app.server(SERVER).watched.len(), usize::from(watched));
    }
    let line = app.checks.call_as_command(SERVER.into(), "get-env".into(), "{}".into()).await.unwrap();
    assert_holds(&line, " --project ");
    assert_eq!(app.server(SERVER).instances.len(), 2, "calls and reads in a project share an instance");

    app.projects.limit_project(id(&blog), Some(vec![])).await.unwrap();
    assert_holds(&ask("choose_project", json!({"project": id(&blog)})).await.unwrap_err().message, "not among");
    app.projects.remove_project(id(&shop)).await.unwrap();
    until("the choice to go", async || app.server(SERVER).window_project.is_none()).await;
    assert_holds(&ask("get_prompt", prompt).await.unwrap_err().message, "works in a project");
}

#[tokio::test]
async fn a_server_is_listed_once_in_the_first_sessions_project_and_then_from_the_store() {
    let desk = Desk::new(|_| {}).await;
    let mut clients = Vec::new();
    for number in 0..10 {
        clients.push(agent(&desk.app, &format!("app-{number}"), &desk.shop).await);
    }
    let list = async |client: &mut Client| {
        // On a slow machine, the first list may be answered before the server has started.
        until("the tools", async || client.tools().await.len() == TOOL_NAMES.len()).await;
        client.list("prompts", "name").await;
        client.list("resources", "uri").await;
    };
    join_all(clients.iter_mut().map(list)).await;
    assert_eq!(desk.starts().len(), 1);
    assert_eq!(desk.app.server(SERVER).instances[0].working_folder.as_deref(), Some(Path::new(&desk.shop)));

    drop(clients);
    desk.app.shutdown().await;
    let mut headless = Client::legacy(&desk.app.sandbox, &["--headless", "--project", &desk.blog], json!({})).await;
    list(&mut headless).await;
    assert_eq!(desk.starts().len(), 1);
}

#[tokio::test]
async fn an_attached_app_hears_of_a_server_that_a_command_adds() {
    let desk = Desk::new(|_| {}).await;
    let mut client = desk.working("first", &desk.shop).await;
    client.tools().await;
    App::open(&desk.app.sandbox).await.add("later", Launch::Stdio(real::modern())).await;
    client.hear("notifications/tools/list_changed").await;
    until("its tools", async || client.tools().await.contains(&"later__echo".into())).await;
}

#[tokio::test]
async fn an_idle_instance_stops_but_never_during_a_call_and_starts_again_when_used() {
    let desk = Desk::new(|entry| entry.idle_timeout = Some(0.05)).await;
    let mut client = agent(&desk.app, "first", &desk.shop).await;
    let release = desk.app.sandbox.path("release");
    let waiting = client.begin_call("fix__wait", json!({"until": release})).await;
    desk.fixture.journal.wait_call("wait").await;
    // The window's instance has the same limit, so its end shows that the limit has passed.
    assert_echoes(&desk.app, SERVER).await;
    desk.wait_ended(1).await;

    std::fs::write(release, "").unwrap();
    said(&client.reply(waiting).await);
    desk.wait_ended(0).await;
    assert_eq!(desk.app.server(SERVER).state, ServerState::Asleep);
    said(&client.call("fix__echo", json!({})).await);
    assert_eq!(desk.starts().len(), 3);
}

#[tokio::test]
async fn only_the_instances_that_may_hold_a_file_are_stopped_for_it_and_they_start_again() {
    let desk = Desk::new(|_| {}).await;
    let _clients = (desk.working("first", &desk.shop).await, desk.working("second", &desk.blog).await);

    let stopped = desk.app.servers.stop_holders(SERVER, &[Path::new(&desk.shop).join("app.db")]).await;
    assert_eq!(desk.starts().into_iter().map(is_alive).collect::<Vec<_>>(), [false, true]);
    drop(stopped);

    until("the new process", async || desk.starts().len() == 3).await;
}

#[tokio::test]
async fn a_chats_prompts_and_resources_come_from_the_instance_in_its_project() {
    let sandbox = Sandbox::new();
    let shop = project(&sandbox, "shop").await;
    let app = App::start(&sandbox).await;
    let mut program = real::everything();
    program.env.insert("FOLDER".into(), "${project}".into());
    app.add(SERVER, Launch::Stdio(program)).await;
    let ask = async |command: &str, project: Option<i64>, mut arguments: Value| {
        arguments["owner"] = json!({"chat": null, "project": project});
        arguments["server"] = json!(SERVER);
        app.dispatch(command, &arguments.to_string()).await
    };
    let project = Some(app.projects.at(Path::new(&shop)).unwrap().id);

    let prompt = json!({"prompt": "simple-prompt", "values": {}});
    assert_holds(&ask("chat_prompt", None, prompt.clone()).await.unwrap_err().message, "works in a project");
    assert_holds(&ask("chat_prompt", project, prompt).await.unwrap(), "messages");
    let resource = json!({"uri": "demo://resource/dynamic/text/7"});
    assert_holds(&ask("chat_resource", project, resource).await.unwrap(), "contents");
    let item = json!({"kind": "prompt", "key": "completable-prompt"});
    let typed = json!({"item": item, "argument": "department", "values": {"department": "Eng"}});
    assert_holds(&ask("chat_complete", project, typed).await.unwrap(), "Engineering");
    let view = app.server(SERVER);
    assert_eq!((view.instances.len(), view.resource_count), (1, None), "a project's resources are not stored");
}

#[tokio::test]
async fn a_servers_question_belongs_to_the_session_whose_instance_asks() {
    let desk = Desk::new(|_| {}).await;
    let mut other = agent(&desk.app, "other", &desk.shop).await;
    other.begin_call("fix__wait", json!({})).await;
    desk.fixture.journal.wait_call("wait").await;
    let mut asked = agent(&desk.app, "asked", &desk.shop).await;
    let form = json!({"message": "Sure?", "requestedSchema": {"type": "object", "properties": {}}});
    let call = asked.begin_call("fix__elicit", json!({"questions": [form]})).await;
    desk.app.reply(Answer::Decline).await;
    asked.reply(call).await;

    let rows = desk.app.activity.activity(None, 10, None).await.unwrap();
    let session_of = |wanted: fn(&Call) -> bool| rows.iter().find(|row| wanted(row)).unwrap().session.unwrap();
    assert_eq!(
        session_of(|row| row.kind == CallKind::Elicitation),
        session_of(|row| row.app.as_deref() == Some("asked"))
    );
}
