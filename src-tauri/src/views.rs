//! Serves the pages of open views, each on its own origin and under its own content security policy.

use tauri::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_DNS_PREFETCH_CONTROL};
use tauri::http::{Request, Response, StatusCode};
use tauri::{Manager, UriSchemeContext, Wry};

use crate::bridge::Bridge;

pub fn serve(context: UriSchemeContext<'_, Wry>, request: Request<Vec<u8>>) -> Response<Vec<u8>> {
    let bridge = context.app_handle().state::<Bridge>();
    let page = request.uri().to_string().parse().ok().and_then(|url| bridge.opened()?.view_page(&url));
    let (status, policy, html) = match page {
        Some(page) => (StatusCode::OK, page.policy, page.html),
        None => (StatusCode::NOT_FOUND, "default-src 'none'; sandbox".into(), String::new()),
    };
    Response::builder()
        .status(status)
        .header(CONTENT_TYPE, "text/html; charset=utf-8")
        .header(CONTENT_SECURITY_POLICY, policy)
        .header(CACHE_CONTROL, "no-store")
        .header(X_DNS_PREFETCH_CONTROL, "off")
        .body(html.into_bytes())
        .expect("a policy holds only checked addresses")
}
