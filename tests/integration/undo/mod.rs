//! Changes to files and their undo, with real servers. This file has what the tests share.

#[cfg(unix)]
mod copies;
mod promises;
mod reverting;
#[cfg(target_os = "linux")]
mod starting;
#[cfg(unix)]
mod whole_task;
#[cfg(windows)]
mod windows;

use std::collections::BTreeMap;
use std::fs;
use std::ops::Deref;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use crate::support::*;

/// An app with the servers `files` and `script`, which both work in the folder `shop` and may do anything.
struct Shop {
    app: App,
    root: PathBuf,
}

impl Deref for Shop {
    type Target = App;

    fn deref(&self) -> &App {
        &self.app
    }
}

impl Shop {
    async fn new() -> Self {
        let app = App::new().await;
        app.sandbox.write("shop/a.txt", "one\n");
        app.sandbox.write("shop/src/b.txt", "two\n");
        let shop = Self { root: app.sandbox.path("shop"), app };
        shop.allow("files", real::filesystem(&shop.root)).await;
        shop.allow("script", shop.scripted()).await;
        shop
    }

    fn scripted(&self) -> Program {
        let args = vec![real::path("scripted.mjs"), self.text("")];
        Program { command: real::node(), args, ..Program::default() }
    }

    async fn allow(&self, name: &str, program: Program) {
        self.add(name, Launch::Stdio(Program { roots: vec![self.text("")], unconfined: true, ..program })).await;
        self.add_rule(RuleEffect::Allow, name.into(), None).await.unwrap();
    }

    /// Returns the absolute path of something in the shop.
    fn text(&self, path: &str) -> String {
        self.root.join(path).components().collect::<PathBuf>().display().to_string()
    }

    fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    async fn write(&self, path: &str, content: &str) -> Call {
        let detail = self.call("files", "write_file", json!({"path": self.text(path), "content": content})).await;
        assert_eq!(detail.call.outcome, Outcome::Ok, "{detail:#?}");
        detail.call
    }

    async fn script(&self, code: &str) -> CallDetail {
        self.call("script", "run", json!({"code": code})).await
    }

    /// Returns each change as its name and what happened to it, with a question mark if it is uncertain.
    async fn changes(&self, of: ChangesOf) -> Vec<String> {
        let line = |file: FileChange| {
            format!(
                "{} {:?}{}",
                file.name.replace(MAIN_SEPARATOR, "/"),
                file.change,
                if file.uncertain { "?" } else { "" }
            )
        };
        self.undo.changed_files(of).await.unwrap().into_iter().map(line).collect()
    }

    /// Runs `wicket undo` with a call's id, in a process of its own.
    async fn run_undo(&self, id: i64, more: &[&str]) -> Ran {
        self.sandbox.run(&[&["undo", &id.to_string()], more].concat()).await
    }
}

fn git(folder: &Path, arguments: &str) -> String {
    let output = std::process::Command::new("git").args(arguments.split(' ')).current_dir(folder).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

/// Returns the mode and the bytes of everything in a folder, apart from Git's objects.
fn tree(folder: &Path) -> BTreeMap<PathBuf, (u32, Vec<u8>)> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let metadata = path.symlink_metadata().unwrap();
        let target = || fs::read_link(&path).map(|target| target.into_os_string().into_encoded_bytes());
        let bytes = target().or_else(|_| fs::read(&path)).unwrap_or_default();
        if metadata.is_dir() && !path.ends_with(".git/objects") {
            found.extend(tree(&path));
        }
        #[cfg(unix)]
        let mode = std::os::unix::fs::MetadataExt::mode(&metadata);
        #[cfg(windows)]
        let mode = metadata.permissions().readonly().into();
        found.insert(path, (mode, bytes));
    }
    found
}
