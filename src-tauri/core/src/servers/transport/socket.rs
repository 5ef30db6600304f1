//! A server on a WebSocket: one message a frame. The upgrade goes the way of any HTTP request, sign-in included.

use std::sync::Arc;
use std::time::Duration;

use aws_lc_rs::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use futures::{SinkExt, StreamExt};
use reqwest::header::{self, HeaderMap, HeaderValue};
use reqwest::{Method, StatusCode, Upgraded};
use tokio::sync::mpsc;
use tokio::time::sleep;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::{Role, WebSocketConfig};
use tokio_tungstenite::tungstenite::{Error as SocketError, Message};
use tokio_util::sync::CancellationToken;

use super::http::{Http, PARTING_TIME};
use super::queue::Queue;
use crate::api::{Error, ErrorCode};
use crate::config::MAX_BYTES;
use crate::servers::client::{Exchange, Fault, frame};
use crate::web;

/// Proxies close a socket that stays silent for a minute.
const PING_INTERVAL: Duration = Duration::from_secs(30);

pub(crate) struct Socket {
    pub http: Http,
    pub queue: Queue,
}

impl Socket {
    pub async fn open(mut http: Http) -> Result<Self, Fault> {
        http.client = web::client_for_upgrade(&http.url)?;
        let key = BASE64_STANDARD.encode(uuid::Uuid::new_v4().as_bytes());
        let headers = HeaderMap::from_iter([
            (header::CONNECTION, HeaderValue::from_static("Upgrade")),
            (header::UPGRADE, HeaderValue::from_static("websocket")),
            (header::SEC_WEBSOCKET_VERSION, HeaderValue::from_static("13")),
            (header::SEC_WEBSOCKET_PROTOCOL, HeaderValue::from_static("mcp")),
            (header::SEC_WEBSOCKET_KEY, HeaderValue::try_from(&key).expect("Base64 fits a header")),
        ]);
        let response = http.fetch(Method::GET, headers, None).await?;
        let is_accepted = response.headers().get(header::SEC_WEBSOCKET_ACCEPT).is_some_and(|got| *got == proof(&key));
        if response.status() != StatusCode::SWITCHING_PROTOCOLS || !is_accepted {
            let error = Error::new(ErrorCode::Unreachable, "The server did not open a WebSocket.");
            return Err(error.hint("Check the URL and the transport.").into());
        }
        let upgraded = response.upgrade().await.map_err(|cause| web::failure(&http.url, &cause))?;
        let limits = WebSocketConfig::default().max_message_size(Some(MAX_BYTES)).max_frame_size(Some(MAX_BYTES));
        let socket = WebSocketStream::from_raw_socket(upgraded, Role::Client, Some(limits)).await;
        let queue = Queue::spawn(|outgoing, stop| carry(socket, outgoing, http.exchange.clone(), stop));
        Ok(Self { http, queue })
    }
}

/// RFC 6455, section 4.1.
fn proof(key: &str) -> String {
    let salted = format!("{key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11");
    BASE64_STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, salted.as_bytes()))
}

async fn carry(
    socket: WebSocketStream<Upgraded>,
    mut outgoing: mpsc::Receiver<String>,
    exchange: Arc<Exchange>,
    stop: CancellationToken,
) {
    let (mut sink, mut incoming) = socket.split();
    let write = async {
        loop {
            let message = tokio::select! {
                biased;
                Some(text) = outgoing.recv() => Message::text(text),
                () = stop.cancelled() => return sink.close().await,
                () = sleep(PING_INTERVAL) => Message::Ping(Default::default()),
            };
            sink.send(message).await?;
        }
    };
    let read = async {
        while let Some(message) = incoming.next().await {
            if let message @ (Message::Text(_) | Message::Binary(_)) = message? {
                exchange.receive(&String::from_utf8_lossy(&message.into_data())).await;
            }
            tokio::task::consume_budget().await;
        }
        Ok(())
    };
    // A server that reads nothing would hold up the close for ever.
    let out_of_time = async {
        stop.cancelled().await;
        sleep(PARTING_TIME).await;
    };
    let ended: Result<(), SocketError> = tokio::select! {
        ended = write => ended,
        ended = read => ended,
        () = out_of_time => Ok(()),
    };
    exchange.lose(match ended {
        Ok(()) => Error::new(ErrorCode::Unreachable, "The server closed its WebSocket."),
        Err(SocketError::Capacity(_)) => frame::too_large(),
        Err(cause) => Error::new(ErrorCode::Unreachable, format!("The WebSocket broke: {cause}.")),
    });
}
