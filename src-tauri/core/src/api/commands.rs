//! The command table. It yields both the router and the window's TypeScript types.

use std::collections::BTreeMap;

use serde::Deserialize;
use ts_rs::{Config, TS, TypeVisitor};

use super::*;
use crate::Host;

/// Each line names a method of [`Host`], where its documentation is.
macro_rules! commands {
    ($($name:ident($($argument:ident: $kind:ty),*) -> $reply:ty;)*) => {
        mod arguments {
            use super::*;
            $(
                #[derive(Deserialize, TS)]
                #[serde(rename_all = "camelCase", deny_unknown_fields)]
                #[expect(non_camel_case_types)]
                pub struct $name { $(pub $argument: $kind),* }
            )*
        }

        pub(crate) async fn dispatch(host: &Host, command: &str, arguments: &str) -> Result<String> {
            let bad = |cause: serde_json::Error| Error::invalid(format!("Bad arguments for {command}: {cause}."));
            match command {
                $(stringify!($name) => {
                    let arguments::$name { $($argument),* } = serde_json::from_str(arguments).map_err(bad)?;
                    let reply: $reply = Box::pin(host.$name($($argument),*)).await?;
                    Ok(crate::json::text(&reply))
                })*
                _ => Err(Error::invalid(format!("There is no command {command}."))),
            }
        }

        fn command_types(types: &mut Declarations) -> String {
            let mut lines = String::new();
            $(
                arguments::$name::visit_dependencies(types);
                types.visit::<$reply>();
                lines += &format!(
                    "  {}: {{ args: {}; reply: {} }};\n",
                    stringify!($name),
                    arguments::$name::inline(&types.config),
                    <$reply>::name(&types.config),
                );
            )*
            lines
        }
    };
}

commands! {
    read_pasted(text: String) -> Pasted;
    sample_server() -> ServerDraft;
    review_launch(launch: Launch) -> LaunchReview;
    add_server(name: String, entry: ServerEntry, allow_read_only: bool) -> ();
    update_server(name: String, new_name: String, entry: ServerEntry) -> ();
    remove_server(name: String) -> ();
    start_server(name: String) -> ();
    stop_server(name: String) -> ();
    restart_server(name: String) -> ();
    server_log(server: String, after: u64) -> Vec<LogLine>;

    list_tools(server: String) -> ToolList;
    get_tool(server: String, tool: String) -> ToolDetail;
    search_tools(query: String, limit: usize) -> Vec<ToolHit>;
    check_arguments(server: String, tool: String, arguments: String) -> Vec<FieldError>;
    run_tool(request: CallRequest) -> RunStart;
    cancel_call(id: i64) -> ();
    get_call(id: i64) -> CallDetail;
    activity(before: Option<i64>, limit: u32) -> Vec<Call>;

    answer(id: u64, answer: Answer) -> Vec<FieldError>;
    add_rule(effect: Effect, server: String, tool: Option<String>) -> Rule;
    remove_rule(id: i64) -> ();

    remember(key: String, value: Option<String>) -> ();
    recall(key: String) -> Option<String>;
    open_link(url: String) -> ();
    save_file(suggested_name: String, base64: String) -> bool;
}

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have a path; the others are primitives and containers.
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.by_name.insert(T::ident(&self.config), declaration).is_some() {
                return;
            }
        }
        T::visit_generics(self);
        T::visit_dependencies(self);
    }
}

/// The contents of `ui/src/api/generated.ts`.
pub fn typescript() -> String {
    let mut types = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    types.visit::<Snapshot>();
    types.visit::<Event>();
    let commands = command_types(&mut types);
    let declarations: Vec<String> = types.by_name.into_values().collect();
    format!(
        "// Generated from the core's api module by `scripts/test types`. Do not edit.\n\n{}\nexport type Commands = {{\n{commands}}};\n",
        declarations.join("\n")
    )
}

#[cfg(test)]
mod tests {
    #[test]
    fn generated_types_are_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/api/generated.ts");
        if std::env::var_os("WICKET_WRITE_TYPES").is_some() {
            std::fs::write(path, super::typescript()).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == super::typescript(), "run `scripts/test types`");
    }
}
