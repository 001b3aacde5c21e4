//! Slow clients and floods are turned away, while storefronts are served.

use std::time::Duration;

use futures_util::future::join_all;
use nix::sys::{
    resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit},
    signal::Signal,
};
use serde_json::json;
use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    net::TcpStream,
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::app::{Api, Instance, TestApp, ids, letters, numbered};

/// More than the writes that an instance takes at once.
const CROWD: usize = 600;
const CHANGES: &str = "POST /v1/categories/c/changes";

async fn shop() -> TestApp {
    let (_, most) = getrlimit(RLIMIT_NOFILE).unwrap();
    setrlimit(RLIMIT_NOFILE, most.min(8_192), most).unwrap();
    let app = TestApp::start().await;
    app.shelve("c", &letters("abc")).await;
    app
}

/// All that comes until the server ends the connection.
async fn last_words(mut stream: TcpStream) -> String {
    let mut bytes = Vec::new();
    let end = timeout(Duration::from_secs(90), stream.read_to_end(&mut bytes)).await;
    assert!(end.is_ok(), "the connection was kept open");
    String::from_utf8_lossy(&bytes).into_owned()
}

#[tokio::test(flavor = "multi_thread")]
async fn slow_and_idle_clients_are_dropped_and_keep_nobody_out() {
    let app = shop().await;
    app.shelve("long", &numbered(1_000)).await;
    let mut stalled = Vec::new();
    for request in [CHANGES, "POST /v1/session"].iter().cycle().take(2 * CROWD) {
        stalled.push(app.begin_request(request, 100).await);
    }
    let silent = TcpStream::connect(app.address()).await.unwrap();
    let mut proxy = app.begin_request("GET /healthz", 0).await;
    let mut dripping = TcpStream::connect(app.address()).await.unwrap();
    // This one asks for page after page, and reads none.
    let mut deaf = TcpStream::connect(app.address()).await.unwrap();
    let request = format!(
        "GET /v1/categories/long/top?limit=1000 HTTP/1.1\r\nAuthorization: Bearer {}\r\n\r\n",
        app.token
    );
    deaf.write_all(request.repeat(300).as_bytes()).await.unwrap();

    app.send_to("c", "c", json!("top")).await;
    assert_eq!(ids(&app.storefront.get("/v1/categories/c/top").await.ok()).concat(), "cab");

    let drip = async |stream: &mut TcpStream| {
        while stream.write_all(b"G").await.is_ok() {
            sleep(Duration::from_millis(200)).await;
        }
    };
    let both = async { tokio::join!(drip(&mut dripping), drip(&mut deaf)) };
    timeout(Duration::from_secs(90), both).await.expect("a connection was kept open");
    assert_eq!(last_words(silent).await, "");
    // A connection that has been used outlasts those, as a proxy would expect.
    proxy.write_all(b"GET /healthz HTTP/1.1\r\nConnection: close\r\n\r\n").await.unwrap();
    assert_eq!(last_words(proxy).await.matches("200 OK").count(), 2);
    for words in join_all(stalled.into_iter().map(last_words)).await {
        assert!(words.starts_with("HTTP/1.1 408"), "{words}");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_flood_of_writes_is_refused_past_the_budget_while_reads_go_on() {
    let app = shop().await;
    let (version, sql) = (app.version("c").await, app.stores.sql().await);
    // The writes that are let in queue behind this lock.
    sql.batch_execute("BEGIN; SELECT FROM categories FOR UPDATE").await.unwrap();
    let mut flood = JoinSet::new();
    for _ in 0..CROWD {
        let (api, swap) = (app.merchandiser.clone(), json!({"op": "swap", "a": "a", "b": "b"}));
        flood.spawn(async move { api.change("c", json!({"ops": [swap]})).await });
    }

    let first = flood.join_next().await.unwrap().unwrap();
    first.refused(429, "too_many_requests", "try again");
    assert_eq!(first.header("retry-after"), Some("1"));
    assert_eq!(ids(&app.storefront.get("/v1/categories/c/top").await.ok()).concat(), "abc");

    sql.batch_execute("ROLLBACK").await.unwrap();
    let statuses: Vec<_> = flood.join_all().await.iter().map(|reply| reply.status).collect();
    assert!(statuses.iter().all(|status| [200, 429, 503].contains(status)), "{statuses:?}");
    let applied = statuses.iter().filter(|status| **status == 200).count();
    assert_eq!(app.version("c").await, version + applied as i64);
    app.send_to("c", "c", json!("top")).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn a_burst_of_connections_waits_for_a_busy_instance() {
    let app = shop().await;
    app.instance.signal(Signal::SIGSTOP);
    let burst = join_all((0..CROWD).map(|_| TcpStream::connect(app.address())));
    let connected = timeout(Duration::from_secs(10), burst).await;
    app.instance.signal(Signal::SIGCONT);
    assert!(connected.expect("the kernel dropped some").iter().all(Result::is_ok));
}

#[tokio::test(flavor = "multi_thread")]
async fn clients_cannot_take_the_files_that_the_stores_need() {
    let app = shop().await;
    let mut command = tokio::process::Command::new("sh");
    command
        .args(["-c", r#"ulimit -n 200 && exec "$0" serve"#, crate::app::BINARY])
        .kill_on_drop(true);
    let settings = app.stores.command();
    command.envs(settings.as_std().get_envs().filter_map(|(name, value)| Some((name, value?))));
    let instance = Instance::start(&mut command).await;
    let api = Api::new(&instance.url, &app.token);
    let body = json!({"ops": [{"op": "move", "products": ["c"], "to": "top"}]}).to_string();
    let mut early = api.begin_request(CHANGES, body.len()).await;

    let mut crowd = Vec::new();
    for _ in 0..200 {
        crowd.push(TcpStream::connect(api.address()).await.unwrap());
    }
    assert_eq!(last_words(crowd.pop().unwrap()).await, "");

    early.write_all(body.as_bytes()).await.unwrap();
    let mut status = [0; 12];
    early.read_exact(&mut status).await.unwrap();
    assert_eq!(&status, b"HTTP/1.1 200");
}
