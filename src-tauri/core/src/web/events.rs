//! Server-sent events from a response, decoded leniently and within the size limit.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::{Stream, StreamExt};
use sse_stream::{Sse, SseByteStream};

use crate::config::MAX_BYTES;

pub(crate) enum Break {
    TooLarge,
    Disconnected,
}

pub(crate) fn events(response: reqwest::Response) -> impl Stream<Item = Result<Sse, Break>> + Unpin + Send {
    let unfinished = Arc::new(AtomicUsize::new(0));
    let counted = unfinished.clone();
    // The parser would end the stream at the first byte that is not UTF-8.
    let mut decoder = encoding_rs::UTF_8.new_decoder_with_bom_removal();
    let chunks = response.bytes_stream().map(move |chunk| {
        let chunk = chunk.map_err(io::Error::other)?;
        // Keep-alive comments yield no event, and must not add up to the limit over days.
        let is_comment = chunk.starts_with(b":") && chunk.ends_with(b"\n") && counted.load(Relaxed) == 0;
        if !is_comment && counted.fetch_add(chunk.len(), Relaxed) > MAX_BYTES {
            return Err(io::Error::other("too large"));
        }
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(&chunk, &mut text, false);
        Ok(io::Cursor::new(text))
    });
    SseByteStream::new(chunks.boxed()).map(move |event| match (event, unfinished.swap(0, Relaxed)) {
        (Ok(event), _) if event.data.as_ref().is_none_or(|data| data.len() <= MAX_BYTES) => Ok(event),
        (_, bytes) if bytes > MAX_BYTES => Err(Break::TooLarge),
        _ => Err(Break::Disconnected),
    })
}
