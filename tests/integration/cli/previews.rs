//! Previews and tables on a terminal, with real servers.

use wicket_tests::real;

use super::pty::Pty;
use super::*;

#[tokio::test]
async fn the_question_shows_the_difference_and_shows_it_again_when_the_file_changes() {
    let sandbox = Sandbox::new();
    let file = sandbox.write("notes/plan.txt", format!("first\n{ESCAPES}\n"));
    sandbox.add("files", &real::filesystem(&sandbox.path("notes"))).await;
    let path = format!("path={}", file.display());
    let mut pty = Pty::run(&sandbox, &["call", "files", "write_file", &path, "content=first\nsecond\n"]);
    for shown in ["Replace ", "plan.txt? files · write_file", "Expected change: +1 -1", "2 +│ second"] {
        pty.expect(shown).await;
    }
    pty.reply("[y/N]", "a").await;
    pty.expect(r#""content": "first\nsecond\n""#).await;
    pty.expect("[y/N]").await;

    std::fs::write(&file, "first\nwritten meanwhile\n").unwrap();
    pty.expect("2 -│ written meanwhile").await;
    pty.reply("[y/N]", "n").await;
    assert_escapes_are_spelled_out(&pty.expect_code(3).await);

    let logged = sandbox.run(&["call", "files", "write_file", &path, "content=other"]).await.expect_code(3).stderr;
    assert!(logged.contains(r#""content": "other""#) && !logged.contains("meanwhile"), "{logged}");
    assert_eq!(std::fs::read_to_string(file).unwrap(), "first\nwritten meanwhile\n");
}

#[tokio::test]
async fn records_are_a_table_on_a_terminal_and_the_servers_text_in_a_pipe() {
    let sandbox = Sandbox::new();
    sandbox.add("memory", &real::memory(&sandbox.path("memory.jsonl"))).await;
    let long = format!("{}END", "many words ".repeat(30));
    let entities = json!([
        {"name": "Kettle", "entityType": "thing", "observations": ["red", "old"]},
        {"name": "Lamp", "entityType": ESCAPES, "observations": [long]},
    ]);
    sandbox.run(&["call", "memory", "create_entities", &format!("entities={entities}"), "--yes"]).await.expect_code(0);

    let screen = Pty::run(&sandbox, &["call", "memory", "read_graph"]).expect_code(0).await;
    let lines: Vec<String> = screen.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    for line in ["entities: 2 rows", "name entityType observations", "Kettle thing red; old"] {
        assert!(lines.iter().any(|shown| shown == line), "{line:?} is not in:\n{screen}");
    }
    assert_eq!(screen.matches("many").count(), 30);
    assert!(screen.lines().all(|line| line.chars().count() <= 120), "{screen}");
    assert_escapes_are_spelled_out(&screen);

    let piped = sandbox.run(&["call", "memory", "read_graph"]).await.expect_code(0);
    assert_eq!(piped.json()["entities"], entities);
}
