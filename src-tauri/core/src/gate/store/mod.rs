//! The gate's SQL.

mod apps;
mod chats;
mod labels;
mod masks;
mod pins;
mod rules;

pub(crate) use self::apps::*;
pub(crate) use self::chats::*;
pub(crate) use self::labels::*;
pub(crate) use self::masks::*;
pub(crate) use self::pins::*;
pub(crate) use self::rules::*;
