//! Turns a tool's result into text and images that are small enough for a model's context.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use imagesize::ImageType;
use indexmap::IndexMap;
use serde_json::Value;
use serde_json::value::RawValue;
use wicket_base::text::excerpt;

use crate::transcript::{Media, ToolResult};

/// How many bytes of a result's text a model gets at a time, unless its context is small.
pub const PAGE: usize = 16_000;
const MAX_IMAGES: usize = 8;
/// The largest image that every provider accepts, in bytes of Base64 and in pixels.
const MAX_IMAGE_BASE64: usize = 5_000_000;
const MAX_IMAGE_SIDE: usize = 8_000;

/// What `read_result` can read.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Call(i64),
    Attachment(&'a str),
}

/// Returns `size` bytes of text from `offset`, with instructions for reading on if there is more.
pub fn page(text: &str, source: Source, offset: usize, size: usize) -> String {
    let start = text.floor_char_boundary(offset);
    let end = text.floor_char_boundary(start.saturating_add(size));
    let shown = &text[start..end];
    if end == text.len() {
        return shown.to_owned();
    }
    format!("{shown}\n\n[Shortened: this is bytes {start} to {end} of {}. {}]", text.len(), how_to_read_on(source, end))
}

pub fn how_to_read_on(source: Source, offset: usize) -> String {
    let source = match source {
        Source::Call(id) => format!(r#""call": {id}"#),
        Source::Attachment(id) => format!(r#""attachment": "{id}""#),
    };
    format!(r#"For more, call read_result with {{{source}, "offset": {offset}}}."#)
}

/// Reads an MCP result object, or sampling's `tool_result`, which has the same fields.
pub fn read(text: &str) -> ToolResult {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(text).unwrap_or_default();
    let field = |name: &str| fields.get(name).map(|value| value.get()).filter(|value| *value != "null");
    let blocks: Vec<Value> = field("content").and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
    let mut result = ToolResult { is_error: field("isError") == Some("true"), ..ToolResult::default() };
    let mut lines: Vec<String> = blocks.iter().map(|block| read_block(block, &mut result)).collect();
    // Many servers put only a summary in the text, and many repeat the structure there.
    if let Some(structured) = field("structuredContent")
        && !repeats(blocks.iter().filter_map(|block| block["text"].as_str()), structured)
    {
        lines.push(structured.to_owned());
    }
    result.text = lines.join("\n");
    if result.text.trim().is_empty() {
        result.text = if blocks.is_empty() && fields.keys().any(|name| !is_usual_field(name)) {
            text.to_owned()
        } else {
            "[The tool returned nothing.]".into()
        };
    }
    result
}

fn is_usual_field(name: &str) -> bool {
    matches!(name, "content" | "structuredContent" | "isError" | "resultType" | "_meta" | "type" | "toolUseId")
}

/// Whether one of the texts is the structure written out, or all that the structure wraps.
fn repeats<'a>(mut texts: impl Iterator<Item = &'a str>, structured: &str) -> bool {
    let Some(structured) = wicket_base::json::decode::<Value>(structured) else { return false };
    texts.any(|text| {
        let parsed = wicket_base::json::decode::<Value>(text);
        let is_text = |value: &Value| value == text || Some(value) == parsed.as_ref();
        is_text(&structured)
            || structured.as_object().is_some_and(|fields| fields.len() == 1 && fields.values().any(is_text))
    })
}

/// Returns the text for one content block, and adds its image to `result`. Base64 never becomes text.
pub fn read_block(block: &Value, result: &mut ToolResult) -> String {
    let string = |value: &Value| excerpt(value.as_str().unwrap_or_default(), 2_000).into_owned();
    let resource = &block["resource"];
    let mut attach = |base64: &Value| {
        let found = match result.images.len() {
            ..MAX_IMAGES => image(base64.as_str().unwrap_or_default()),
            _ => Err("the result has more than 8"),
        };
        result.shortened |= found.is_err();
        found.map(|image| result.images.push(image)).map_or_else(
            |why| format!("[An image was left out, as {why}. The person can see it.]"),
            |()| "[An image is attached.]".to_owned(),
        )
    };
    match (block["type"].as_str().unwrap_or_default(), resource["text"].as_str()) {
        ("text", _) => block["text"].as_str().unwrap_or_default().to_owned(),
        ("image", _) => attach(&block["data"]),
        ("resource", Some(text)) => format!("[Resource {}]\n{text}", string(&resource["uri"])),
        ("resource", None) if string(&resource["mimeType"]).starts_with("image/") => attach(&resource["blob"]),
        ("resource", None) => format!("[Resource {} is binary. The person can save it.]", string(&resource["uri"])),
        ("resource_link", _) => {
            format!("[Link to {}: {}] {}", string(&block["name"]), string(&block["uri"]), string(&block["description"]))
        }
        _ => format!("[Content of type {} was left out. The person has it.]", string(&block["type"])),
    }
}

/// Checks an image, and detects its type from its bytes, since providers refuse an image whose label is wrong.
pub fn image(base64: &str) -> Result<Media, &'static str> {
    if base64.len() > MAX_IMAGE_BASE64 {
        return Err("it is larger than 3.75 MB");
    }
    let bytes = BASE64_STANDARD.decode(base64).map_err(|_| "it is not valid base64")?;
    let mime_type = match imagesize::image_type(&bytes) {
        Ok(ImageType::Png) => "image/png",
        Ok(ImageType::Jpeg) => "image/jpeg",
        Ok(ImageType::Gif) => "image/gif",
        Ok(ImageType::Webp) => "image/webp",
        _ => return Err("it is not a PNG, JPEG, GIF or WebP"),
    };
    let size = imagesize::blob_size(&bytes).map_err(|_| "it is damaged")?;
    if size.width.max(size.height) > MAX_IMAGE_SIDE {
        return Err("it is more than 8,000 pixels long");
    }
    Ok(Media { mime_type: mime_type.into(), base64: base64.into(), pdf_name: None })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn structure_is_given_with_its_digits_unless_the_text_repeats_it() {
        let with_text = |text: &str| {
            let block = serde_json::json!({"type": "text", "text": text});
            read(&format!(r#"{{"content":[{block}],"structuredContent":{{"n":99999999999999999999}}}}"#)).text
        };
        assert_eq!(with_text("One row."), "One row.\n{\"n\":99999999999999999999}");
        assert_eq!(with_text("{ \"n\": 99999999999999999999 }"), "{ \"n\": 99999999999999999999 }");
        assert_eq!(with_text("99999999999999999999"), "99999999999999999999");
    }

    #[test]
    fn binary_content_never_becomes_text() {
        let result = read(
            r#"{"content":[{"type":"audio","data":"QUJD"},{"type":"image","data":"QUJD"},
                {"type":"resource","resource":{"uri":"file:///a","blob":"QUJD"}}]}"#,
        );
        assert_eq!(result.text.lines().count(), 3);
        assert!(!result.text.contains("QUJD") && result.images.is_empty(), "{result:?}");
    }

    #[test]
    fn pages_end_between_characters_and_add_up_to_the_whole() {
        let text = "世".repeat(PAGE / 2);
        let first = page(&text, Source::Call(7), 0, PAGE);
        assert!(first.ends_with(r#"{"call": 7, "offset": 15999}.]"#));
        assert_eq!(first[..15_999].to_owned() + &page(&text, Source::Call(7), 15_999, PAGE), text);
        assert_eq!(page(&text, Source::Call(7), usize::MAX, PAGE), "");
    }
}
