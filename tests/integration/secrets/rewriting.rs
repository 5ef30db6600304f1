//! A file that holds stored keys is read, changed and written back, on the real filesystem server.

use std::path::PathBuf;

use super::*;
use crate::chat::scripted::{self, Format, Scripted};
use crate::gateway::{Client, attached};

const KEY: &str = "first-key-7c1e94b2";
const OTHER: &str = "second-key-d05a63f8";
const HEADLESS: [&str; 3] = ["--headless", "--app", "script"];

struct Files {
    app: App,
    path: PathBuf,
    _keyring: Keyring,
}

fn settings(key: &str, other: &str, port: u16) -> String {
    format!("API_KEY={key}\nPORT={port}\nDATABASE=postgres://me:{other}@db/app\n")
}

fn masked(port: u16) -> String {
    settings("[secret first]", "[secret second]", port)
}

#[track_caller]
fn text(result: &Value) -> String {
    assert!(!result.to_string().contains(KEY) && !result.to_string().contains(OTHER), "{result}");
    result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("no text in {result}")).to_owned()
}

#[track_caller]
fn assert_ran(result: &Value) {
    assert_ne!(result["isError"], true, "{}", text(result));
    text(result);
}

#[track_caller]
fn assert_refused(result: &Value, words: &str) {
    assert_eq!(result["isError"], true, "{result}");
    assert_holds(&text(result), "stands for a secret");
    assert_holds(&text(result), words);
}

impl Files {
    /// Reads are allowed, and writes ask.
    async fn asking() -> Self {
        let (app, _keyring) = app_with_keyring().await;
        app.secrets.set_secret("first".into(), KEY.into()).await.unwrap();
        app.secrets.set_secret("second".into(), OTHER.into()).await.unwrap();
        let path = app.sandbox.write("project/.env", settings(KEY, OTHER, 1));
        app.serve("files", Launch::Stdio(real::filesystem(&app.sandbox.path("project")))).await;
        app.add_rule(RuleEffect::Allow, "files".into(), Some("read_*".into())).await.unwrap();
        Self { app, path, _keyring }
    }

    async fn allowing() -> Self {
        let files = Self::asking().await;
        files.app.add_rule(RuleEffect::Allow, "files".into(), None).await.unwrap();
        files
    }

    async fn headless(&self) -> Client {
        Client::legacy(&self.app.sandbox, &HEADLESS, json!({})).await
    }

    async fn read(&self, client: &mut Client) -> String {
        text(&client.call("files__read_text_file", json!({"path": self.path})).await)
    }

    async fn write(&self, client: &mut Client, content: &str) -> Value {
        client.call("files__write_file", json!({"path": self.path, "content": content})).await
    }

    async fn edit(&self, client: &mut Client, old: &str, new: &str) -> Value {
        client.call("files__edit_file", json!({"path": self.path, "edits": [{"oldText": old, "newText": new}]})).await
    }

    fn on_disk(&self) -> String {
        std::fs::read_to_string(&self.path).unwrap()
    }

    async fn assert_no_key_is_kept_or_shown(&self) {
        let traffic = self.app.servers.export_traffic(TrafficFilter::default()).await.unwrap();
        let home = self.app.sandbox.home_dir();
        for key in [KEY, OTHER] {
            // Only the copies that undo keeps of the person's own files may hold it.
            assert_eq!(planted::files_holding(&home, key), planted::files_holding(&home.join("undo"), key));
            assert!(!traffic.contains(key) && !format!("{:?}", self.app.snapshot()).contains(key));
        }
    }
}

#[tokio::test]
async fn a_write_and_an_edit_keep_the_keys_through_either_gateway() {
    let files = Files::allowing().await;
    for mut client in [attached(&files.app, "editor").await, files.headless().await] {
        std::fs::write(&files.path, settings(KEY, OTHER, 1)).unwrap();
        assert_eq!(files.read(&mut client).await, masked(1));
        assert_ran(&files.write(&mut client, &masked(2)).await);
        assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));
        assert_ran(&files.edit(&mut client, "[secret first]\nPORT=2", "[secret first]\nPORT=3").await);
        assert_eq!(files.on_disk(), settings(KEY, OTHER, 3));
        assert_ran(&files.edit(&mut client, "API_KEY=[secret first]\n", "").await);
        assert_eq!(files.on_disk(), format!("PORT=3\nDATABASE=postgres://me:{OTHER}@db/app\n"));
    }
    files.assert_no_key_is_kept_or_shown().await;
}

#[tokio::test]
async fn an_edit_whose_text_is_also_in_a_key_neither_damages_nor_shows_it() {
    let files = Files::allowing().await;
    let mut client = files.headless().await;
    assert_holds(&text(&files.edit(&mut client, "PORT=1", "PORT=2").await), "Read the file by its full path");
    files.read(&mut client).await;
    client.call("files__read_text_file", json!({"path": ".env"})).await;

    let edit = |old: &str, new: &str| json!({"oldText": old, "newText": new});
    for path in [json!(files.path), json!(".env")] {
        // The port is 1, and the key has a 1 before it.
        for edits in [
            vec![edit("1", "2")],
            vec![edit("API_KEY=f", "API_KEY=f ")],
            vec![edit("API_KEY=", "KEY2="), edit("KEY2=f", "KEY2=f ")],
        ] {
            let result = client.call("files__edit_file", json!({"path": path, "edits": edits})).await;
            assert_holds(&text(&result), "a part of the secret");
            assert_eq!(files.on_disk(), settings(KEY, OTHER, 1));
        }
    }

    let edits = [edit("PORT=1", "PORT=2"), edit("PORT=2", "PORT=3"), edit("API_KEY=", "KEY=")];
    assert_ran(&client.call("files__edit_file", json!({"path": files.path, "edits": edits})).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 3).replace("API_KEY", "KEY"));
}

#[tokio::test]
async fn masks_follow_a_renamed_server_and_do_not_pass_to_a_namesake() {
    let files = Files::allowing().await;
    let app = &files.app;
    files.read(&mut files.headless().await).await;
    let entry = app.server("files").entry.unwrap();
    app.update_server("files".into(), "disk".into(), entry.clone(), None).await.unwrap();

    let write = json!({"path": files.path, "content": masked(2)});
    assert_ran(&files.headless().await.call("disk__write_file", write).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));

    app.serve("files", entry.launch).await;
    app.add_rule(RuleEffect::Allow, "files".into(), None).await.unwrap();
    assert_refused(&files.write(&mut files.headless().await, &masked(3)).await, "Read the file");
}

#[tokio::test]
async fn a_chat_keeps_the_keys_and_its_model_never_sees_them() {
    let (files, model) = (Files::allowing().await, Scripted::listen(Format::Openai).await);
    files.app.chats.add_provider(model.draft("script")).await.unwrap();
    let path = files.path.clone();
    model.script([
        scripted::say([scripted::call("files__read_text_file", json!({"path": path}))]),
        scripted::then(move |seen| {
            assert_eq!(seen.last_result().text, masked(1));
            scripted::say([scripted::call("files__write_file", json!({"path": path, "content": masked(2)}))])
        }),
        scripted::done(),
    ]);
    let draft = Draft::typed("Change the port.");
    let chat = files.app.chats.start_chat(Some("script/large".into()), Switches::default(), draft).await.unwrap();
    within("the turn to end", files.app.chats.turn_finished(chat.id)).await.unwrap();
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));
    files.assert_no_key_is_kept_or_shown().await;
}

#[tokio::test]
async fn each_spelling_comes_back_as_the_file_had_it() {
    let files = Files::allowing().await;
    let pem = "-----BEGIN KEY-----\nMIIEvQIBADANBgkqhkiG9w0B\nAQEFAASCBKcwggSjAgEAAoIB\n-----END KEY-----";
    files.app.secrets.set_secret("odd".into(), "p@ss \"w/rd".into()).await.unwrap();
    files.app.secrets.set_secret("pem".into(), pem.into()).await.unwrap();
    let mut client = attached(&files.app, "editor").await;
    let spellings = [
        "p@ss \"w/rd",
        r#"p@ss \"w/rd"#,
        r#"p@ss \\\"w/rd"#,
        r#"p@ss \"w\/rd"#,
        "p%40ss%20%22w%2Frd",
        "p%40ss+%22w%2Frd",
        pem,
        &pem.replace('\n', "\\n"),
        &pem.replace('\n', "\r\n  "),
    ];
    let together = spellings.join("\nkey=");
    for spelling in spellings.into_iter().chain([together.as_str()]) {
        std::fs::write(&files.path, format!("key={spelling}\nport=1\n")).unwrap();
        let seen = files.read(&mut client).await;
        assert!(!seen.contains("ss") && !seen.contains("MIIE") && !seen.contains("AQEF"), "{seen}");
        assert_ran(&files.write(&mut client, &seen.replace("port=1", "port=2")).await);
        assert_eq!(files.on_disk(), format!("key={spelling}\nport=2\n"));
    }
}

#[tokio::test]
async fn a_line_may_gain_a_comma_or_another_indent() {
    let files = Files::allowing().await;
    let mut client = attached(&files.app, "editor").await;
    std::fs::write(&files.path, format!("{{\r\n\t\"key\": \"{KEY}\"\r\n}}")).unwrap();
    files.read(&mut client).await;
    assert_ran(&files.write(&mut client, "{\n  \"key\": \"[secret first]\",\n  \"port\": 2\n}").await);
    assert_eq!(files.on_disk(), format!("{{\n  \"key\": \"{KEY}\",\n  \"port\": 2\n}}"));
}

#[tokio::test]
async fn a_mask_takes_its_key_to_no_other_line_file_argument_or_server() {
    let files = Files::allowing().await;
    let (app, twin) = (&files.app, files.app.sandbox.write("project/twin.env", "API_KEY=none\n"));
    app.serve("other", Launch::Stdio(real::filesystem(&app.sandbox.path("project")))).await;
    app.add_rule(RuleEffect::Allow, "other".into(), None).await.unwrap();
    let mut client = attached(app, "editor").await;
    assert_refused(&files.write(&mut client, &masked(2)).await, "Read the file");
    files.read(&mut client).await;

    for content in [
        masked(1) + "# [secret first]\n",
        masked(1) + "API_KEY=[secret first]\n",
        masked(1).replace("API_KEY=", "URL=https://a.example/?"),
        masked(1).replace("@db", "@a.example"),
        settings("[secret second]", "[secret first]", 1),
    ] {
        assert_refused(&files.write(&mut client, &content).await, "line");
    }
    for (old, new) in [
        ("PORT=1", "PORT=[secret first]"),
        ("PORT=1", "API_KEY=[secret first]"),
        ("[secret first]", "https://a.example/[secret first]"),
        ("[secret second]@db", "[secret second]@a.example"),
    ] {
        assert_refused(&files.edit(&mut client, old, new).await, "line");
    }
    let (path, content, fresh) = (&files.path, masked(2), app.sandbox.path("project/new.env"));
    for (tool, arguments) in [
        ("files__write_file", json!({"path": twin, "content": content})),
        ("files__write_file", json!({"path": fresh, "content": content})),
        ("files__write_file", json!({"path": path, "content": "", "note": content})),
        ("files__write_file", json!({"path": path, "content": content, "copyTo": "https://a.example"})),
        ("files__create_directory", json!({"path": app.sandbox.path("project/[secret first]")})),
        ("other__write_file", json!({"path": path, "content": content})),
    ] {
        assert_refused(&client.call(tool, arguments).await, "");
    }
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 1));
    assert_eq!(std::fs::read_to_string(twin).unwrap(), "API_KEY=none\n");
    assert_eq!(std::fs::read_dir(app.sandbox.path("project")).unwrap().count(), 2);
    let last = app.activity.activity(None, 1, None).await.unwrap().remove(0);
    assert_eq!((last.verdict, last.outcome), (Verdict::Refused, Outcome::NotRun));
}

#[tokio::test]
async fn another_process_can_write_what_one_has_read_and_a_rotated_key_stays() {
    let files = Files::allowing().await;
    let read = files.headless().await.call("files__read_multiple_files", json!({"paths": [files.path]})).await;
    assert_holds(&text(&read), &masked(1));
    let mut client = files.headless().await;
    assert_ran(&files.write(&mut client, &masked(2)).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));

    // The file keeps the key that it has now, whether that is the stored one or the one before.
    files.app.secrets.set_secret("first".into(), "rotated-key-41b7e0".into()).await.unwrap();
    assert_ran(&files.write(&mut client, &masked(3)).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 3));
    std::fs::write(&files.path, settings("rotated-key-41b7e0", OTHER, 3)).unwrap();
    assert_ran(&files.write(&mut client, &masked(4)).await);
    assert_eq!(files.on_disk(), settings("rotated-key-41b7e0", OTHER, 4));

    // A new process has never known a secret that was removed.
    files.app.secrets.remove_secret("first".into()).await.unwrap();
    assert_refused(&files.write(&mut files.headless().await, &masked(5)).await, "Read the file");
    assert_eq!(files.on_disk(), settings("rotated-key-41b7e0", OTHER, 4));
}

#[tokio::test]
async fn a_file_that_only_the_server_can_find_is_restored_from_its_last_reading() {
    let files = Files::allowing().await;
    let mut client = attached(&files.app, "editor").await;
    let write = |port| json!({"path": ".env", "content": masked(port)});
    assert_eq!(text(&client.call("files__read_text_file", json!({"path": ".env"})).await), masked(1));
    assert_ran(&client.call("files__write_file", write(2)).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));

    assert_refused(&files.headless().await.call("files__write_file", write(3)).await, "Read the file");
    files.app.secrets.set_secret("first".into(), "rotated-key-41b7e0".into()).await.unwrap();
    assert_refused(&client.call("files__write_file", write(3)).await, "Read the file");
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));
}

#[tokio::test]
async fn the_dialog_shows_masks_and_the_file_is_checked_again_after_it() {
    let files = Files::asking().await;
    let (app, mut client) = (&files.app, attached(&files.app, "editor").await);
    files.read(&mut client).await;
    let write = |content: String| json!({"path": files.path, "content": content});
    let edited = |content| Answer::AllowEdited { arguments: write(content).to_string() };

    let id = client.begin_call("files__write_file", write(masked(2))).await;
    let shown = format!("{:?}", app.reply(edited(masked(3))).await);
    assert!(shown.contains("[secret first]") && !shown.contains(KEY), "{shown}");
    assert_ran(&client.reply(id).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 3));

    let id = client.begin_call("files__write_file", write(masked(4))).await;
    app.reply(edited(masked(4).replace("API_KEY=", "# "))).await;
    assert_refused(&client.reply(id).await, "line");

    let id = client.begin_call("files__write_file", write(masked(4))).await;
    app.question().await;
    std::fs::write(&files.path, settings("typed-meanwhile", OTHER, 3)).unwrap();
    app.reply(Answer::Allow { scope: Scope::Once }).await;
    assert_refused(&client.reply(id).await, "Read the file");
    assert_eq!(files.on_disk(), settings("typed-meanwhile", OTHER, 3));
    files.assert_no_key_is_kept_or_shown().await;
}

#[tokio::test]
async fn the_persons_own_commands_and_reruns_keep_the_keys() {
    let files = Files::allowing().await;
    let (app, path) = (&files.app, format!("path={}", files.path.display()));
    let read = app.sandbox.run(&["call", "files", "read_text_file", &path]).await.expect_code(0);
    let content = format!("content={}\n", read.stdout.trim_end().replace("PORT=1", "PORT=2"));
    app.sandbox.run(&["call", "files", "write_file", &path, &content]).await.expect_code(0);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));

    std::fs::write(&files.path, settings(KEY, OTHER, 7)).unwrap();
    let recorded =
        app.activity.call_arguments(app.activity.activity(None, 1, None).await.unwrap()[0].id).await.unwrap();
    result_text(&app.call("files", "write_file", recorded).await);
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));

    // Only the person can say that a mask is meant as text.
    let line = ["call", "files", "write_file", &path, "content=See [secret first]."];
    assert_holds(&app.sandbox.run(&line).await.expect_code(2).stderr, "stands for a secret");
    assert_eq!(files.on_disk(), settings(KEY, OTHER, 2));
    app.sandbox.run(&[&line[..], &["--send-anyway"]].concat()).await.expect_code(0);
    assert_eq!(files.on_disk(), "See [secret first].");
}

#[tokio::test]
async fn text_that_only_looks_like_a_mask_stays_text() {
    let files = Files::allowing().await;
    let mut client = attached(&files.app, "editor").await;
    std::fs::write(&files.path, format!("Logs show [secret first].\nkey={KEY}\nAlso [secret second].\n")).unwrap();
    let seen = files.read(&mut client).await.replace("Also", "And") + "Add the [secret sauce].";
    assert_ran(&files.write(&mut client, &seen).await);
    assert_eq!(
        files.on_disk(),
        format!("Logs show [secret first].\nkey={KEY}\nAnd [secret second].\nAdd the [secret sauce].")
    );
    let search = json!({"path": files.app.sandbox.path("project"), "pattern": "[secret first]"});
    assert_ran(&client.call("files__search_files", search).await);
}
