//! Server-sent events from a response, decoded leniently and within the size limit.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use futures::{Stream, StreamExt, TryStreamExt};
use sse_stream::{Sse, SseByteStream};

use crate::config::MAX_BYTES;

pub(crate) enum Break {
    TooLarge,
    Disconnected,
}

pub(crate) fn events(response: reqwest::Response) -> impl Stream<Item = Result<Sse, Break>> + Unpin + Send {
    events_within(response.bytes_stream().map_err(io::Error::other), MAX_BYTES)
}

pub(crate) fn events_within(
    chunks: impl Stream<Item = io::Result<impl AsRef<[u8]>>> + Send + 'static,
    limit: usize,
) -> impl Stream<Item = Result<Sse, Break>> + Unpin + Send {
    let unfinished = Arc::new(AtomicUsize::new(0));
    let counted = unfinished.clone();
    // The parser would end the stream at the first byte that is not UTF-8.
    let mut decoder = encoding_rs::UTF_8.new_decoder_with_bom_removal();
    let chunks = chunks.map(move |chunk| {
        let chunk = chunk?;
        let chunk = chunk.as_ref();
        // Keep-alives yield no event, and must not add up to the limit over days.
        let is_free = counted.load(Relaxed) == 0 && is_keep_alive(chunk);
        if !is_free && counted.fetch_add(chunk.len(), Relaxed) > limit {
            return Err(io::Error::other("too large"));
        }
        let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
        let _ = decoder.decode_to_string(chunk, &mut text, false);
        Ok(io::Cursor::new(text))
    });
    SseByteStream::new(chunks.boxed()).map(move |event| match (event, unfinished.swap(0, Relaxed)) {
        (Ok(event), _) if event.data.as_ref().is_none_or(|data| data.len() <= limit) => Ok(event),
        (Err(_), bytes) if bytes <= limit => Err(Break::Disconnected),
        _ => Err(Break::TooLarge),
    })
}

/// Whole lines, each blank or a comment.
fn is_keep_alive(chunk: &[u8]) -> bool {
    let is_end = |byte: &u8| matches!(byte, b'\n' | b'\r');
    matches!(chunk.first(), Some(b':' | b'\n' | b'\r'))
        && chunk.last().is_some_and(is_end)
        && chunk.split(is_end).all(|line| line.is_empty() || line.starts_with(b":"))
}
