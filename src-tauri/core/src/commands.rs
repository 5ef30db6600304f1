//! The `commands!` macro, which turns a feature's table of commands into its dispatcher and its TypeScript types.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};
use wicket_config::connect::App;

/// Takes the type that has the commands, and one line for each. A line names a method, where its documentation is.
macro_rules! commands {
    ($part:ty: $($name:ident($($argument:ident: $kind:ty),*) -> $reply:ty;)*) => {
        $(
            #[derive(serde::Deserialize, ts_rs::TS)]
            #[serde(rename_all = "camelCase", deny_unknown_fields)]
            #[expect(non_camel_case_types)]
            struct $name { $($argument: $kind),* }
        )*

        /// Returns `None` for a command that is not in this table.
        pub(crate) async fn dispatch(
            part: &std::sync::Arc<$part>,
            command: &str,
            text: &str,
        ) -> wicket_base::Result<Option<String>> {
            let bad = |cause| wicket_base::Error::invalid(format!("Bad arguments for {command}: {cause}."));
            match command {
                $(stringify!($name) => {
                    let $name { $($argument),* } = serde_json::from_str(text).map_err(bad)?;
                    let reply: $reply = Box::pin(part.$name($($argument),*)).await?;
                    Ok(Some(wicket_base::json::text(&reply)))
                })*
                _ => Ok(None),
            }
        }

        pub(crate) fn declare(types: &mut $crate::commands::Declarations) {
            $(types.command::<$name, $reply>(stringify!($name));)*
        }
    };
}
pub(crate) use commands;

/// Collects the TypeScript declarations of commands, and of every type that they carry.
pub(crate) struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
    commands: String,
}

impl Declarations {
    pub fn new() -> Self {
        Self { config: Config::new().with_large_int("number"), by_name: BTreeMap::new(), commands: String::new() }
    }

    /// The contents of `ui/src/api/generated.ts`.
    pub fn into_typescript(self) -> String {
        let declarations: Vec<String> = self.by_name.into_values().collect();
        format!(
            "// Generated from the core's commands by `scripts/test types`. Do not edit.\n\n{}\nexport type Commands = {{\n{}}};\n\n\
             /** The characters that a reader would miss or mistake for a space, as the ranges of a character class. */\n\
             export const HIDDEN_RANGES = {};\n\n\
             /** The titles of the apps that Wicket can connect, by the names that it gives them. */\n\
             export const APP_TITLES = new Map({});\n",
            declarations.join("\n"),
            self.commands,
            wicket_base::json::text(&wicket_base::text::hidden_ranges()),
            wicket_base::json::text(&App::ALL.map(|app| [app.name(), app.title()]))
        )
    }

    pub fn command<Arguments: TS + 'static, Reply: TS + 'static>(&mut self, name: &str) {
        Arguments::visit_dependencies(self);
        self.visit::<Reply>();
        let (arguments, reply) = (Arguments::inline(&self.config), Reply::name(&self.config));
        self.commands += &format!("  {name}: {{ args: {arguments}; reply: {reply} }};\n");
    }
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
