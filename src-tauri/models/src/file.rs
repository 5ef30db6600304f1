//! Reads a person's file as an attachment. Its bytes decide whether it is text, an image or a PDF, and never its name.

use std::io::Read;
use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use wicket_base::mask::{Mask, Masked};
use wicket_base::{Error, Result};

use crate::attachment::{Attached, AttachmentKind, MAX_NAME};
use crate::results;
use crate::transcript::{Media, Role};

/// The largest file. In Base64 it still fits the smallest request that a provider allows.
const MAX_FILE: usize = 10 << 20;
/// The most text in one message, with its attachments.
pub const MAX_TEXT: usize = 8 << 20;

fn refusal(name: &str, why: &str, hint: &str) -> Error {
    Error::invalid(format!("{name} cannot be attached, as {why}.")).hint(hint)
}

impl Attached {
    /// Reads the file at `path`. It blocks.
    pub fn open(masks: &Mask, path: &Path) -> Result<Masked<Self>> {
        let shown = path.display().to_string();
        let unreadable = |cause: std::io::Error| {
            let why = match cause.kind() {
                std::io::ErrorKind::NotFound => "there is no such file".to_owned(),
                kind => format!("it cannot be read ({kind})"),
            };
            refusal(&shown, &why, "Check its path and its permissions.")
        };
        // Opening a named pipe would wait for a writer.
        if !std::fs::metadata(path).map_err(unreadable)?.is_file() {
            return Err(refusal(&shown, "it is a folder or a special file", "Attach ordinary files, one by one."));
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(unreadable)?;
        file.take(MAX_FILE as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
        Self::file(masks, &path.file_name().unwrap_or_default().to_string_lossy(), &bytes)
    }

    pub fn file(masks: &Mask, name: &str, bytes: &[u8]) -> Result<Masked<Self>> {
        let name = masks.data(name).excerpt(MAX_NAME).into_inner();
        if bytes.len() > MAX_FILE {
            return Err(refusal(&name, "it is larger than the limit of 10 MiB", "Attach a part of it."));
        }
        let (text, media) = if bytes.starts_with(b"%PDF-") {
            let base64 = BASE64_STANDARD.encode(bytes);
            let pdf = Media { mime_type: "application/pdf".into(), base64, pdf_name: Some(name.clone()) };
            ("[A PDF is attached.]".to_owned(), vec![pdf])
        } else if imagesize::image_type(bytes).is_ok() {
            let image = results::image(&BASE64_STANDARD.encode(bytes));
            let image = image.map_err(|why| refusal(&name, why, "Save a smaller copy as a PNG or a JPEG."))?;
            ("[An image is attached.]".to_owned(), vec![image])
        } else {
            (text(masks, &name, bytes)?, Vec::new())
        };
        Ok(masks.apply(Self::new(AttachmentKind::File, name, vec![(Role::User, text)], media)))
    }
}

/// Decodes UTF-8, or the encoding that a byte-order mark names, and gives every line the same ending.
fn text(masks: &Mask, name: &str, bytes: &[u8]) -> Result<String> {
    let (text, _, has_errors) = encoding_rs::UTF_8.decode(bytes);
    if text.contains('\0') {
        let hint = "Save it as UTF-8 text, as a PDF, or as a PNG, JPEG, GIF or WebP.";
        return Err(refusal(name, "it is not text, a PDF or an image that models read", hint));
    }
    if has_errors {
        let line = text.split('\u{fffd}').next().unwrap_or_default().split('\n').count();
        return Err(refusal(name, &format!("line {line} is not UTF-8 text"), "Save it as UTF-8, or as a PDF."));
    }
    if text.trim().is_empty() {
        return Err(refusal(name, "it is empty", "Check that it has been saved."));
    }
    if text.len() > MAX_TEXT {
        return Err(refusal(name, "it is larger than the limit of 8 MiB for text", "Attach a part of it."));
    }
    // A secret of several lines is masked first, while it has the line endings that it was stored with.
    Ok(masks.data(&text).replace("\r\n", "\n").replace('\r', "\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: &[u8]) -> Result<Attached> {
        Attached::file(&Mask::default(), "a.txt", bytes).map(Masked::into_inner)
    }

    #[test]
    fn text_reads_the_same_however_it_was_saved() {
        let utf16: Vec<u8> = "\u{feff}é\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in ["é\nb".as_bytes(), "\u{feff}é\r\nb".as_bytes(), "é\rb".as_bytes(), &utf16] {
            assert_eq!(read(bytes).unwrap().messages[0].1, "é\nb");
        }
    }

    #[test]
    fn a_file_that_no_model_reads_is_named_with_the_cause() {
        let cases: [(&[u8], &str); 5] = [
            (b"PK\x03\x04\0\0", "not text"),
            (b"a\ncaf\xe9", "line 2 is not UTF-8"),
            (b" \n", "empty"),
            (&vec![b'a'; MAX_TEXT + 1], "8 MiB"),
            (&vec![b'a'; MAX_FILE + 1], "10 MiB"),
        ];
        for (bytes, cause) in cases {
            let message = read(bytes).unwrap_err().message;
            assert!(message.starts_with("a.txt") && message.contains(cause), "{message}");
        }
    }
}
