//! The chat's SQL.

mod chats;
mod files;
mod instructions;
mod providers;

pub(super) use self::chats::*;
pub(super) use self::files::*;
pub(super) use self::instructions::*;
pub(super) use self::providers::*;
