//! Reads the blocks of a result. A malformed block is marked as unreadable, and does not affect the others.

use std::collections::HashMap;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::value::RawValue;
use ts_rs::TS;
use url::Url;
use wicket_base::json;

use super::tree::Tree;

/// Servers leave out the padding, as browsers allow.
const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

#[derive(Debug, Clone, Copy, PartialEq, Serialize, TS)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    Text,
    TextResource,
    Blob,
    Image,
    Audio,
    Link,
    Unreadable,
}

#[derive(Debug, Clone, PartialEq, Serialize, TS)]
#[serde(rename_all = "camelCase")]
pub struct BlockHead {
    /// The block's place among the result's blocks.
    pub number: usize,
    pub kind: BlockKind,
    pub name: Option<String>,
    pub uri: Option<String>,
    /// The address that a link opens in a browser, if it is a web link.
    pub url: Option<String>,
    pub mime_type: Option<String>,
    /// The size of its contents, if they can be saved.
    pub bytes: Option<usize>,
}

pub(super) struct Block {
    pub head: BlockHead,
    /// The block's text, or a link's description.
    pub body: String,
    pub data: Option<Vec<u8>>,
}

/// An object's members as text. Of a repeated key the last counts.
pub(super) type Members<'a> = HashMap<String, &'a RawValue>;

pub(super) fn members(text: &str) -> Option<Members<'_>> {
    serde_json::from_str(text).ok()
}

pub(super) fn is_json(text: &str) -> bool {
    serde_json::from_str::<IgnoredAny>(text).is_ok()
}

/// Reads a result's `content`, which should be a list of blocks.
pub(super) fn read(content: &str) -> Vec<Block> {
    // The record may hold content from before the client limited its values.
    if json::too_many_to_decode(content) {
        return vec![Block::new(BlockKind::Text, content.to_owned())];
    }
    let read_one = |text: &str| Block::read(text).unwrap_or_else(|| Block::unreadable(text));
    match serde_json::from_str::<Vec<&RawValue>>(content) {
        Ok(items) => items.into_iter().map(|item| read_one(item.get())).collect(),
        Err(_) => vec![read_one(content)],
    }
}

impl Block {
    pub fn unreadable(text: &str) -> Self {
        let body = if is_json(text) { Tree::of_json(text, usize::MAX).indented() } else { text.to_owned() };
        Self::new(BlockKind::Unreadable, body)
    }

    fn new(kind: BlockKind, body: String) -> Self {
        let head = BlockHead { number: 0, kind, name: None, uri: None, url: None, mime_type: None, bytes: None };
        Self { head, body, data: None }
    }

    fn binary(kind: BlockKind, mut base64: String) -> Option<Self> {
        base64.retain(|letter| !letter.is_ascii_whitespace());
        let data = LENIENT_BASE64.decode(base64).ok()?;
        let mut block = Self::new(kind, String::new());
        block.head.bytes = Some(data.len());
        block.data = Some(data);
        Some(block)
    }

    fn read(text: &str) -> Option<Self> {
        let mut fields = members(text)?;
        let kind = string(&fields, "type")?;
        if kind == "resource" {
            fields = members(fields.get("resource").copied()?.get())?;
        }
        let field = |name: &str| string(&fields, name);
        let mime_type = field("mimeType");
        let mut block = match kind.as_str() {
            "text" => return Some(Self::new(BlockKind::Text, field("text")?)),
            "image" => Self::binary(BlockKind::Image, field("data")?)?,
            "audio" => Self::binary(BlockKind::Audio, field("data")?)?,
            "resource_link" => {
                let uri = field("uri")?;
                let mut link = Self::new(BlockKind::Link, field("description").unwrap_or_default());
                link.head.name = field("title").or_else(|| field("name"));
                link.head.url =
                    Url::parse(&uri).ok().filter(|url| matches!(url.scheme(), "http" | "https")).map(String::from);
                link.head.uri = Some(uri);
                link
            }
            "resource" => {
                let mut resource = match field("text") {
                    Some(text) => Self::text_resource(text),
                    None => Self::binary(kind_of_blob(mime_type.as_deref()), field("blob")?)?,
                };
                resource.head.uri = Some(field("uri")?);
                resource
            }
            _ => return None,
        };
        block.head.mime_type = mime_type;
        Some(block)
    }

    fn text_resource(text: String) -> Self {
        let mut block = Self::new(BlockKind::TextResource, text);
        block.head.bytes = Some(block.body.len());
        block
    }
}

fn string(fields: &Members, name: &str) -> Option<String> {
    serde_json::from_str(fields.get(name)?.get()).ok()
}

fn kind_of_blob(mime_type: Option<&str>) -> BlockKind {
    match mime_type.and_then(|mime_type| mime_type.split_once('/')) {
        Some(("image", _)) => BlockKind::Image,
        Some(("audio", _)) => BlockKind::Audio,
        _ => BlockKind::Blob,
    }
}
