//! Private authorities, self-signed certificates and client certificates, and what each failure says.

use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use axum::Json;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};

use super::balancer::{forward, header, serve};
use super::certificates::{LOOPBACK, company, openssl, path, self_signed, signed};
use super::relay::{ClientAuth, Relay};
use super::*;

const MUTUAL: [&str; 6] = ["--ca-cert", "ca.pem", "--client-cert", "client.pem", "--client-key", "client.key"];

/// The files of [`MUTUAL`], as settings.
fn mutual(sandbox: &Sandbox) -> Box<Tls> {
    let [ca_cert, client_cert, client_key] =
        ["ca.pem", "client.pem", "client.key"].map(|file| Some(path(sandbox, file)));
    Box::new(Tls { ca_cert, client_cert, client_key })
}

#[tokio::test]
async fn a_private_authority_is_trusted_only_for_the_server_that_names_it() {
    for via in TRANSPORTS {
        let sandbox = Sandbox::new();
        company(&sandbox);
        let backend = Backend::start(&sandbox, via).await;
        let url = backend.behind_tls(Relay::start(&sandbox, "server", ClientAuth::Off, backend.port()).await.port);
        add(&sandbox, "named", &url, &["--ca-cert", "ca.pem"]).await;
        add(&sandbox, "bare", &url, &[]).await;

        backend.call(&sandbox, "named", &[]).await.expect_code(0);
        assert_fails(
            backend.call(&sandbox, "bare", &[]).await,
            &["not trusted", "`wicket remove NAME`", "--ca-cert", "NODE_EXTRA_CA_CERTS"],
        );
        sandbox.run(&["remove", "bare"]).await.expect_code(0);
        add(&sandbox, "bare", &url, &["--ca-cert", "ca.pem"]).await;
        backend.call(&sandbox, "bare", &[]).await.expect_code(0);
    }
}

#[tokio::test]
async fn variables_name_an_authority_or_a_self_signed_certificate() {
    let sandbox = Sandbox::new();
    company(&sandbox);
    self_signed(&sandbox, "own", LOOPBACK);
    openssl(&sandbox, "x509 -in ca.pem -outform der -out ca.cer");
    let backend = Backend::start(&sandbox, Via::Http).await;
    for name in ["server", "own"] {
        let relay = Relay::start(&sandbox, name, ClientAuth::Off, backend.port()).await;
        add(&sandbox, name, &backend.behind_tls(relay.port), &[]).await;
    }

    for variable in ["SSL_CERT_FILE", "NODE_EXTRA_CA_CERTS"] {
        for (name, file) in [("server", "ca.pem"), ("server", "ca.cer"), ("own", "own.pem")] {
            backend.call(&sandbox, name, &[(variable, &path(&sandbox, file))]).await.expect_code(0);
        }
        let mistyped = backend.call(&sandbox, "server", &[(variable, &path(&sandbox, "typo.pem"))]).await;
        assert_fails(mistyped, &[&format!("{variable} is set, but had no effect"), "typo.pem"]);
    }
}

#[tokio::test]
async fn a_self_signed_certificate_works_once_it_is_chosen() {
    for via in TRANSPORTS {
        let sandbox = Sandbox::new();
        self_signed(&sandbox, "own", LOOPBACK);
        let backend = Backend::start(&sandbox, via).await;
        let url = backend.behind_tls(Relay::start(&sandbox, "own", ClientAuth::Off, backend.port()).await.port);
        add(&sandbox, "chosen", &url, &["--ca-cert", "own.pem"]).await;
        add(&sandbox, "bare", &url, &[]).await;

        backend.call(&sandbox, "chosen", &[]).await.expect_code(0);
        assert_fails(backend.call(&sandbox, "bare", &[]).await, &["self-signed", "--ca-cert"]);
    }
}

#[tokio::test]
async fn a_chosen_certificate_must_still_be_the_same_one_in_date_and_for_that_host() {
    let sandbox = Sandbox::new();
    let expiring = format!("{LOOPBACK}\nbasicConstraints=critical,CA:TRUE");
    signed(&sandbox, "expired", &expiring, "-signkey expired.key -days 0");
    let issued = Instant::now();
    self_signed(&sandbox, "elsewhere", "subjectAltName=DNS:other.invalid");
    self_signed(&sandbox, "replaced", LOOPBACK);
    std::fs::rename(sandbox.path("replaced.pem"), sandbox.path("earlier.pem")).unwrap();
    self_signed(&sandbox, "replaced", LOOPBACK);
    let backend = Backend::start(&sandbox, Via::Http).await;
    // A certificate for 0 days is valid until the end of the second in which it was made.
    until("the certificate to expire", async || issued.elapsed() > Duration::from_secs(2)).await;

    for (name, trusted, cause) in [
        ("expired", "expired.pem", "has expired"),
        ("elsewhere", "elsewhere.pem", "not for that host name"),
        ("replaced", "earlier.pem", "not trusted"),
    ] {
        let relay = Relay::start(&sandbox, name, ClientAuth::Off, backend.port()).await;
        add(&sandbox, name, &backend.behind_tls(relay.port), &["--ca-cert", trusted]).await;
        assert_fails(backend.call(&sandbox, name, &[]).await, &[cause]);
    }
}

#[tokio::test]
async fn a_client_certificate_is_presented_and_its_lack_is_explained() {
    for via in TRANSPORTS {
        let sandbox = Sandbox::new();
        company(&sandbox);
        self_signed(&sandbox, "stranger", LOOPBACK);
        let read = |file| std::fs::read(sandbox.path(file)).unwrap();
        sandbox.write("both.pem", [read("client.key"), read("client.pem")].concat());
        let backend = Backend::start(&sandbox, via).await;
        let url = backend.behind_tls(Relay::start(&sandbox, "server", ClientAuth::Required, backend.port()).await.port);
        add(&sandbox, "pair", &url, &MUTUAL).await;
        add(&sandbox, "one-file", &url, &["--ca-cert", "ca.pem", "--client-cert", "both.pem"]).await;
        add(&sandbox, "none", &url, &MUTUAL[..2]).await;
        let stranger = ["--ca-cert", "ca.pem", "--client-cert", "stranger.pem", "--client-key", "stranger.key"];
        add(&sandbox, "stranger", &url, &stranger).await;

        backend.call(&sandbox, "pair", &[]).await.expect_code(0);
        backend.call(&sandbox, "one-file", &[]).await.expect_code(0);
        let none = backend.call(&sandbox, "none", &[]).await;
        assert_fails(none, &["asks for a client certificate", "--client-cert", "--client-key"]);
        assert_fails(backend.call(&sandbox, "stranger", &[]).await, &["did not accept the client certificate"]);
    }
}

#[tokio::test]
async fn a_server_that_asks_for_a_certificate_and_then_answers_400_is_explained() {
    let sandbox = Sandbox::new();
    company(&sandbox);
    let nginx =
        serve(|_| async { (StatusCode::BAD_REQUEST, "<html>No required SSL certificate</html>").into_response() });
    let relay = Relay::start(&sandbox, "server", ClientAuth::Optional, nginx.await).await;
    add(&sandbox, SERVER, &format!("{}/mcp", relay.origin()), &MUTUAL[..2]).await;

    assert_fails(sandbox.run(&["tools", SERVER]).await, &["HTTP 400", "--client-cert"]);
}

#[tokio::test]
async fn unusable_files_say_what_is_wrong_with_them() {
    let sandbox = Sandbox::new();
    company(&sandbox);
    openssl(&sandbox, "pkey -in client.key -aes256 -passout pass:word -out locked.key");
    openssl(&sandbox, "pkcs12 -export -in client.pem -inkey client.key -passout pass: -out client.p12");
    let backend = Backend::start(&sandbox, Via::Http).await;
    let url = backend.behind_tls(backend.port());

    let cases: [(&[&str], &str); 6] = [
        (&["--ca-cert", "ca.key"], "ca.key holds no certificate"),
        (&["--client-cert", "client.p12"], "openssl pkcs12"),
        (&["--client-cert", "client.pem"], "--client-key"),
        (&["--client-cert", "client.pem", "--client-key", "locked.key"], "needs a passphrase"),
        (&["--client-cert", "client.pem", "--client-key", "server.key"], "is not the key of"),
        (&[], "did not answer in TLS"),
    ];
    for (number, (flags, cause)) in cases.into_iter().enumerate() {
        let name = format!("case{number}");
        add(&sandbox, &name, &url, flags).await;
        assert_fails(backend.call(&sandbox, &name, &[]).await, &[cause]);
    }
}

#[tokio::test]
async fn a_redirect_takes_the_client_certificate_nowhere() {
    let sandbox = Sandbox::new();
    company(&sandbox);
    let backend = Backend::start(&sandbox, Via::Http).await;
    let other = Relay::start(&sandbox, "server", ClientAuth::Optional, backend.port()).await;
    let target = backend.behind_tls(other.port);
    let redirecting = serve(move |_| std::future::ready(Redirect::temporary(&target).into_response())).await;
    let relay = Relay::start(&sandbox, "server", ClientAuth::Required, redirecting).await;
    add(&sandbox, SERVER, &backend.behind_tls(relay.port), &MUTUAL).await;

    assert_fails(backend.call(&sandbox, SERVER, &[]).await, &["HTTP 307"]);
    assert_eq!(other.client_certificates(), 0);
}

#[tokio::test]
async fn sign_in_trusts_the_servers_authority_but_gets_neither_its_certificate_nor_its_cookies() {
    let app = App::new().await;
    company(&app.sandbox);
    let backend = Backend::start(&app.sandbox, Via::Http).await.port();
    let origins = Arc::new(OnceLock::<(String, String)>::new());
    let known = origins.clone();
    let service = serve(move |request| {
        let (server, issuer) = known.get().unwrap().clone();
        async move {
            let path = request.uri().path().to_owned();
            assert!(path == "/mcp" || header(&request, "cookie").is_empty(), "{path} got a cookie");
            let document = match path.as_str() {
                "/mcp" if header(&request, "authorization") == "Bearer granted" => {
                    return forward(request, backend).await;
                }
                "/mcp" => {
                    let challenge = format!("Bearer resource_metadata=\"{server}/resource\"");
                    let headers = [("www-authenticate", challenge), ("set-cookie", "NODE=a; Path=/".into())];
                    return (StatusCode::UNAUTHORIZED, headers).into_response();
                }
                "/resource" => json!({"resource": format!("{server}/mcp"), "authorization_servers": [issuer]}),
                "/.well-known/oauth-authorization-server" => json!({
                    "issuer": issuer,
                    "authorization_endpoint": format!("{issuer}/authorize"),
                    "token_endpoint": format!("{issuer}/token"),
                    "response_types_supported": ["code"],
                }),
                "/token" => json!({"access_token": "granted", "token_type": "Bearer", "expires_in": 3600}),
                _ => return StatusCode::NOT_FOUND.into_response(),
            };
            Json(document).into_response()
        }
    });
    let service = service.await;
    let server = Relay::start(&app.sandbox, "server", ClientAuth::Required, service).await;
    let issuer = Relay::start(&app.sandbox, "server", ClientAuth::Optional, service).await;
    origins.set((server.origin(), issuer.origin())).unwrap();
    let oauth = Box::new(OAuth {
        client_id: Some("wicket".into()),
        client_secret: Some("a-client-secret".into()),
        client_credentials: true,
        ..OAuth::default()
    });
    let tls = mutual(&app.sandbox);

    app.serve(SERVER, Launch::Http(Remote { oauth, tls, ..remote(format!("{}/mcp", server.origin())) })).await;

    assert_echoes(&app, SERVER).await;
    assert_eq!(issuer.client_certificates(), 0);
}

#[tokio::test]
async fn an_icon_is_fetched_with_the_servers_authority_and_without_its_certificate() {
    let app = App::new().await;
    company(&app.sandbox);
    let backend = Arc::new(OnceLock::new());
    let known = backend.clone();
    let service = serve(move |request| {
        let backend = *known.get().unwrap();
        async move {
            if request.uri().path() == "/icon" {
                "<svg></svg>".into_response()
            } else {
                forward(request, backend).await
            }
        }
    });
    let relay = Relay::start(&app.sandbox, "server", ClientAuth::Optional, service.await).await;
    let mut tool = read_only_tool("drawn");
    tool["icons"] = json!([{"src": format!("{}/icon", relay.origin())}]);
    let script = Script { extra_tools: vec![tool.to_string()], ..Script::default() };
    let fixture = Fixture::new(&app.sandbox, Wire::LegacyHttp, script);
    backend.set(Url::parse(&fixture.remote().url).unwrap().port().unwrap()).unwrap();
    let tls = mutual(&app.sandbox);
    app.serve(SERVER, Launch::Http(Remote { tls, ..remote(format!("{}/mcp", relay.origin())) })).await;
    assert_eq!(relay.anonymous_connections(), 0);

    let item = ItemId { kind: ItemKind::Tool, key: "drawn".into() };
    let icon = app.servers.get_icon(SERVER.into(), Some(item), false).await.unwrap();

    assert_holds(&icon.unwrap(), "data:image/svg+xml");
    assert_eq!(relay.anonymous_connections(), 1);
}

#[tokio::test]
async fn a_provider_behind_a_private_authority_needs_the_variable() {
    let sandbox = Sandbox::new();
    company(&sandbox);
    let models = serve(|_| async { Json(json!({"data": [{"id": "in-house"}]})).into_response() }).await;
    let url = format!("{}/v1", Relay::start(&sandbox, "server", ClientAuth::Off, models).await.origin());
    sandbox.run(&["provider", "add", "own", "--kind", "openai-compatible", "--base-url", &url]).await.expect_code(0);
    let list = || sandbox.wicket(&["provider", "models", "own"]);

    assert_fails(Ran::of(&mut list()).await, &["not trusted", "NODE_EXTRA_CA_CERTS"]);
    let listed = Ran::of(list().env("NODE_EXTRA_CA_CERTS", sandbox.path("ca.pem"))).await.expect_code(0);
    assert_holds(&listed.stdout, "in-house");
}
