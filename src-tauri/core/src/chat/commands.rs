//! The table of commands for model providers, chats and their turns.

use wicket_mcp::items::{ArgumentValues, ItemId};
use wicket_models::attachment::AttachmentView;
use wicket_models::provider::settings::Provider;

use super::Chats;
use super::server_items::DraftOwner;
use super::types::chats::{Chat, ChatHit, ChatTools, Switches};
use super::types::messages::{Draft, Message};
use super::types::providers::ProviderDraft;
use crate::commands::commands;
use crate::servers::types::{Completions, ResourceContents};

commands! {
    Chats:
    add_provider(draft: ProviderDraft) -> ();
    update_provider(draft: ProviderDraft) -> ();
    find_local_providers() -> Vec<Provider>;
    list_chats(query: String, offset: u32, limit: u32) -> Vec<ChatHit>;
    get_chat(chat: i64) -> Chat;
    chat_messages(chat: i64, before: Option<i64>, limit: u32) -> Vec<Message>;
    rename_chat(chat: i64, title: String) -> ();
    delete_chat(chat: i64) -> ();
    export_chat(chat: i64) -> String;
    chat_resource(owner: DraftOwner, server: String, uri: String) -> ResourceContents;
    chat_prompt(owner: DraftOwner, server: String, prompt: String, values: ArgumentValues) -> String;
    chat_complete(owner: DraftOwner, server: String, item: ItemId, argument: String, values: ArgumentValues) -> Completions;
    chat_tools(switches: Switches, project: Option<i64>) -> ChatTools;
    set_chat_switches(chat: i64, switches: Switches) -> ();
    set_chat_model(chat: i64, model: String) -> ();
    start_chat(model: Option<String>, switches: Switches, draft: Draft) -> Chat;
    send_message(chat: i64, draft: Draft) -> ();
    resend_message(chat: i64, message: i64, draft: Draft) -> ();
    retry_turn(chat: i64) -> ();
    continue_turn(chat: i64) -> ();
    attach_file(chat: Option<i64>, path: String) -> ();
    attach_data(chat: Option<i64>, name: String, base64: String) -> ();
    draft_files(chat: Option<i64>) -> Vec<AttachmentView>;
    remove_draft_file(id: String) -> ();
    attached_image(chat: Option<i64>, id: String) -> Option<String>;
    chat_summary(chat: i64, through: i64) -> String;
    set_chat_instructions(chat: i64, text: String) -> ();
    project_instructions(project: i64) -> String;
    set_project_instructions(project: i64, text: String) -> ();
    stop_turn(chat: i64) -> ();
    remove_provider(name: String) -> ();
    list_models(provider: String) -> Vec<String>;
    choose_model(model: String) -> ();
}
