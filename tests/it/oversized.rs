//! Requests that are too large or too deep. Slow ones and floods are in `tests/trials`.

use reqwest::{Body, Method};
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::app::{Reply, TestApp, letters};

const CHANGES: &str = "/v1/categories/c/changes";

#[tokio::test]
async fn a_body_declared_too_large_is_refused_before_it_is_sent() {
    let app = TestApp::start().await;
    let mut stream = app.begin_request(&format!("POST {CHANGES}"), 1 << 40).await;
    let mut status = [0; 12];
    stream.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 413");
}

#[tokio::test]
async fn a_body_of_undeclared_size_is_refused_at_the_limit() {
    let app = TestApp::start().await;
    let chunks = (0..17).map(|_| Ok::<_, std::io::Error>([b' '; 1024].to_vec()));
    let body = Body::wrap_stream(futures_util::stream::iter(chunks));
    let reply = Reply::to(app.bare(Method::POST, "/v1/session").body(body)).await;
    reply.refused(413, "too_large", "16 kB");
}

#[tokio::test]
async fn headers_past_the_limit_are_refused() {
    let app = TestApp::start().await;
    let mut stream = tokio::net::TcpStream::connect(app.address()).await.unwrap();
    let request = format!("GET /healthz HTTP/1.1\r\nX-Padding: {}\r\n\r\n", "x".repeat(200_000));
    stream.write_all(request.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    stream.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 431");
}

#[tokio::test]
async fn deep_nesting_is_refused_wherever_a_body_takes_any_json() {
    let app = TestApp::start().await;
    app.shelve("c", &letters("ab")).await;
    let deep = "[".repeat(100_000) + &"]".repeat(100_000);
    let op = r#"{"op": "move", "products": ["a"], "to": DEEP}"#;
    for (method, path, body) in [
        (Method::POST, CHANGES, format!(r#"{{"ops": [{op}]}}"#)),
        (Method::POST, "/v1/categories/c/plans", format!(r#"{{"name": "x", "ops": [{op}]}}"#)),
        (Method::PUT, "/v1/products/a", r#"{"attributes": {"x": DEEP}}"#.into()),
        (Method::PUT, "/v1/products/a", r#"{"name": "\u0000", "attributes": DEEP}"#.into()),
    ] {
        let reply = Reply::to(app.request(method, path).body(body.replace("DEEP", &deep))).await;
        assert!([400, 422].contains(&reply.status), "{body}: {reply:?}");
    }
    app.send_to("c", "b", json!("top")).await;
}
