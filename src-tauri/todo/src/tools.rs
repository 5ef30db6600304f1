//! The tools, with the titles, descriptions and hints that a person sees.

use rmcp::handler::server::tool::{InputResponses, schema_for_output};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::model::{CallToolResponse, CallToolResult};
use rmcp::schemars::{self, JsonSchema};
use rmcp::service::RequestContext;
use rmcp::{Json, RoleServer, tool, tool_router};
use serde::{Deserialize, Serialize};

use crate::asking::Round;
use crate::details::{self, Details};
use crate::problem::Problem;
use crate::server::TodoServer;
use crate::todo::{NewTodo, Todo};
use crate::{steps, view};

#[derive(Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Status {
    #[default]
    All,
    Open,
    Done,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Filter {
    /// Which to-dos to list.
    #[serde(default)]
    status: Status,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Target {
    /// The to-do's id, as list_todos shows it.
    id: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Mark {
    /// The to-do's id, as list_todos shows it.
    id: i64,
    /// True ticks it off; false opens it again.
    #[serde(default = "ticked")]
    done: bool,
}

fn ticked() -> bool {
    true
}

#[derive(Serialize, JsonSchema)]
struct Listing {
    todos: Vec<Todo>,
}

#[derive(Serialize, JsonSchema)]
struct Count {
    /// How many to-dos are not done.
    open: i64,
}

#[derive(Serialize, JsonSchema)]
struct Deleted {
    deleted: Todo,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[schemars(inline)]
enum Ending {
    Added,
    Declined,
    Cancelled,
}

#[derive(Serialize, JsonSchema)]
struct Asked {
    /// Nothing is added when the person declines or cancels.
    outcome: Ending,
    #[serde(skip_serializing_if = "Option::is_none")]
    todo: Option<Todo>,
}

#[derive(Serialize, JsonSchema)]
struct Breakdown {
    todo: Todo,
    /// In order. They are not added to the list.
    steps: Vec<String>,
}

#[tool_router(vis = "pub(crate)")]
impl TodoServer {
    #[tool(
        title = "List to-dos",
        description = "Lists your to-dos, oldest first, each with its id, priority and due date.",
        meta = view::link(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn list_todos(&self, Parameters(filter): Parameters<Filter>) -> Result<Json<Listing>, Problem> {
        let done = match filter.status {
            Status::All => None,
            Status::Open => Some(false),
            Status::Done => Some(true),
        };
        Ok(Json(Listing { todos: self.store.list(done).await? }))
    }

    #[tool(
        title = "Count open to-dos",
        description = "Counts the to-dos that are not done yet.",
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn count_open(&self) -> Result<Json<Count>, Problem> {
        Ok(Json(Count { open: self.store.count_open().await? }))
    }

    #[tool(
        title = "Add a to-do",
        description = "Adds a to-do and returns it with its new id. Only the title is needed.",
        annotations(
            read_only_hint = false,
            destructive_hint = false,
            idempotent_hint = false,
            open_world_hint = false
        )
    )]
    async fn add_todo(&self, Parameters(todo): Parameters<NewTodo>) -> Result<Json<Todo>, Problem> {
        self.store.add(todo).await.map(Json)
    }

    #[tool(
        title = "Add a to-do by form",
        description = "Asks you for the details in a form, then adds the to-do. Use add_todo when they are already known.",
        output_schema = schema_for_output::<Asked>(),
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = false, open_world_hint = false)
    )]
    async fn add_todo_with_details(
        &self,
        InputResponses(responses): InputResponses,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, Problem> {
        let (outcome, todo) = match details::ask(&context, responses).await? {
            Details::Wanted(request) => return Ok(request.into()),
            Details::Given(todo) => (Ending::Added, Some(self.store.add(todo).await?)),
            Details::Declined => (Ending::Declined, None),
            Details::Cancelled => (Ending::Cancelled, None),
        };
        Ok(CallToolResult::structured(serde_json::json!(Asked { outcome, todo })).into())
    }

    #[tool(
        title = "Break a to-do into steps",
        description = "Asks your model to suggest small steps for a to-do. It changes nothing in the list.",
        output_schema = schema_for_output::<Breakdown>(),
        annotations(read_only_hint = true, open_world_hint = false)
    )]
    async fn break_down_todo(
        &self,
        Parameters(target): Parameters<Target>,
        InputResponses(responses): InputResponses,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, Problem> {
        let todo = self.store.get(target.id).await?;
        match steps::ask(&context, responses, &todo).await? {
            Round::Wanted(request) => Ok(request.into()),
            Round::Answered(steps) => {
                Ok(CallToolResult::structured(serde_json::json!(Breakdown { todo, steps })).into())
            }
            Round::Cancelled => Err(Problem::Invalid("The call was cancelled.".into())),
        }
    }

    #[tool(
        title = "Tick off a to-do",
        description = "Marks a to-do as done, or as open again.",
        annotations(read_only_hint = false, destructive_hint = false, idempotent_hint = true, open_world_hint = false)
    )]
    async fn set_todo_done(&self, Parameters(mark): Parameters<Mark>) -> Result<Json<Todo>, Problem> {
        self.store.set_done(mark.id, mark.done).await.map(Json)
    }

    #[tool(
        title = "Delete a to-do",
        description = "Deletes a to-do for good. To keep it but tick it off, use set_todo_done.",
        annotations(read_only_hint = false, destructive_hint = true, idempotent_hint = true, open_world_hint = false)
    )]
    async fn delete_todo(&self, Parameters(target): Parameters<Target>) -> Result<Json<Deleted>, Problem> {
        Ok(Json(Deleted { deleted: self.store.delete(target.id).await? }))
    }
}
