//! Routes each command from the page to the part that has it, and declares all of them in TypeScript.

use ts_rs::TypeVisitor;
use wicket_base::{Error, Result};

use super::Parts;
use crate::commands::Declarations;
use crate::feed::state::{Event, Snapshot};

/// Each line names a field of [`Parts`], and a module with a `commands!` table for that part.
macro_rules! routes {
    ($($part:ident => $($module:ident)::+,)*) => {
        pub(super) async fn route(parts: &Parts, command: &str, arguments: &str) -> Result<String> {
            $(if let Some(reply) = crate::$($module)::+::dispatch(&parts.$part, command, arguments).await? {
                return Ok(reply);
            })*
            Err(Error::invalid(format!("There is no command {command}.")))
        }

        /// The contents of `ui/src/api/generated.ts`.
        pub fn typescript() -> String {
            let mut types = Declarations::new();
            types.visit::<Snapshot>();
            types.visit::<Event>();
            $(crate::$($module)::+::declare(&mut types);)*
            types.into_typescript()
        }
    };
}

routes! {
    activity => activity::commands,
    app_setup => connect::commands,
    chats => chat::commands,
    chats => chat::sampling::commands,
    checks => checks::commands,
    checks => checks::saved::commands,
    diagnostics => diagnostics::commands,
    gate => gate::commands::calls,
    gate => gate::commands::routine,
    gate => gate::commands::rules,
    gateway => gateway::commands,
    imports => import::commands,
    imports => import::save,
    inbox => inbox::commands,
    projects => projects::commands,
    search => toolset::commands,
    secrets => secrets::commands,
    servers => servers::commands::connection,
    servers => servers::commands::resources,
    servers => servers::commands::sign_in,
    servers => servers::commands::tools,
    servers => servers::commands::traffic,
    sessions => sessions::commands,
    settings => settings::commands,
    setup => setup::consent,
    setup => setup::entries,
    setup => setup::secrets,
    undo => undo::commands,
    views => views::commands,
    window => window::commands,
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
