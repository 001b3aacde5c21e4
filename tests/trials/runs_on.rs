//! The fault run's traffic and checker, on what shops run in production.

use nix::sys::signal::Signal;
use reqwest::Method;

use crate::{
    app::{Api, Instance, RedisServer, Stores, bare_command, eventually, letters},
    fleet::{Env, Fleet, GIVE_UP},
    pair::Pair,
    servers::{PASSWORD, PASSWORD_IN_URL, Server, Site, program, succeed, tool},
    traffic::Seen,
};

const WRITES: usize = 300;

fn env(site: &Site, database_url: String, redis: &Server) -> Env {
    vec![
        ("DATABASE_URL", database_url),
        ("REDIS_URL", redis_url(redis)),
        ("SSL_CERT_FILE", site.file("authority.pem")),
    ]
}

fn redis_url(server: &Server) -> String {
    format!("rediss://:{PASSWORD_IN_URL}@127.0.0.1:{}", server.port)
}

fn database_url(host: &str, server: &Server, query: &str) -> String {
    format!("postgresql://shop:{PASSWORD_IN_URL}@{host}:{}/postgres?{query}", server.port)
}

fn assert_none_failed(seen: &Seen) {
    // Only a rebuild may fail for want of Redis, which is given up whenever it is slow.
    let failed = seen.failures.iter().find(|failure| !failure.what.contains("was not rebuilt"));
    assert!(failed.is_none(), "{failed:?}");
}

/// Waits until Redis is in step, and sees to it that pages then come from there.
async fn assert_served_from_redis(fleet: &mut Fleet) {
    assert!(fleet.time_to_agree(async |_| true).await.counted < GIVE_UP, "Redis is not in step");
    let api = fleet.api(0);
    let fills = async || api.metric(r#"endcap_top_fills_total{source="redis"}"#).await;
    let before = fills().await;
    fleet.work(WRITES).await;
    eventually("a page comes from Redis", async || fills().await > before).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn valkey_and_postgres_with_tls_and_passwords() {
    let site = Site::new();
    let (postgres, direct) = site.postgres().await;
    let valkey = site.redis(tool("valkey-server"), false).await;
    assert!(site.redis_cli(&valkey, "INFO server").contains("valkey_version"));
    let trusting = |file| format!("sslrootcert={}", site.file(file));
    let (authority, stranger) = (trusting("authority.pem"), trusting("stranger.pem"));
    let url = database_url("127.0.0.1", &postgres, &format!("sslmode=verify-full&{authority}"));

    let mut fleet = Fleet::start(vec![env(&site, url.clone(), &valkey); 3]).await;
    assert_served_from_redis(&mut fleet).await;
    assert_none_failed(&fleet.judge(&direct).await);

    let complaint = async |env: Env| {
        let output = bare_command().envs(env).arg("rebuild").output().await.unwrap();
        (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
    };
    for (host, query, cause) in [
        ("127.0.0.1", "sslmode=prefer".into(), None),
        ("127.0.0.1", "sslmode=require".into(), None),
        ("127.0.0.1", "sslrootcert=system".into(), None),
        ("localhost", format!("hostaddr=127.0.0.1&sslmode=verify-ca&{authority}"), None),
        (
            "localhost",
            format!("hostaddr=127.0.0.1&sslmode=verify-full&{authority}"),
            Some("not valid for name"),
        ),
        ("127.0.0.1", format!("sslmode=verify-ca&{stranger}"), Some("UnknownIssuer")),
        ("127.0.0.1", "sslmode=verify-ca".into(), Some("needs sslrootcert")),
        ("127.0.0.1", "target_session_attrs=primary".into(), None),
        ("127.0.0.1", "dbname=template1".into(), Some("client certificate")),
        (
            "127.0.0.1",
            format!(
                "dbname=template1&sslcert={}&sslkey={}",
                site.file("shop.pem"),
                site.file("shop.key")
            ),
            None,
        ),
        ("127.0.0.1", "sslmode=disable".into(), Some("no encryption")),
        ("127.0.0.1", "password=wrong".into(), Some("password authentication failed")),
    ] {
        let said = complaint(env(&site, database_url(host, &postgres, &query), &valkey)).await;
        let as_expected =
            said.as_ref().zip(cause).is_some_and(|(said, cause)| said.contains(cause));
        assert!(as_expected || (said.is_none() && cause.is_none()), "{query}: {said:?}");
    }
    let mut by_variables =
        env(&site, format!("postgresql://shop@127.0.0.1:{}/postgres", postgres.port), &valkey);
    by_variables.extend([("PGPASSWORD", PASSWORD.into()), ("PGSSLMODE", "verify-full".into())]);
    assert_eq!(complaint(by_variables.clone()).await, None);
    by_variables.push(("PGSSLROOTCERT", site.file("stranger.pem")));
    assert!(complaint(by_variables).await.unwrap().contains("UnknownIssuer"));

    for (options, cause) in [
        (
            "-CA authority.pem -CAkey authority.key -addext basicConstraints=CA:FALSE",
            "subjectAltName",
        ),
        ("-addext subjectAltName=IP:127.0.0.1", "self-signed root"),
    ] {
        let line =
            format!("req -x509 -key server.key -subj /CN=127.0.0.1 -out server.pem {options}");
        succeed(site.unprivileged("openssl").args(line.split(' ')));
        postgres.signal(Signal::SIGHUP);
        eventually(cause, async || {
            complaint(env(&site, url.clone(), &valkey))
                .await
                .is_some_and(|said| said.contains(cause))
        })
        .await;
    }

    // Asked for no extension, OpenSSL before 3.2 makes a certificate of version 1.
    for line in [
        "req -new -key server.key -subj /CN=old -out old.csr",
        "x509 -req -in old.csr -key server.key -out server.pem",
    ] {
        succeed(site.unprivileged("openssl").args(line.split(' ')));
    }
    postgres.signal(Signal::SIGHUP);
    eventually("Postgres has it", async || {
        complaint(env(&site, url.clone(), &valkey))
            .await
            .is_some_and(|said| said.contains("subjectAltName"))
    })
    .await;
    assert_eq!(
        complaint(env(&site, database_url("127.0.0.1", &postgres, ""), &valkey)).await,
        None
    );

    let mut distrustful = env(&site, database_url("127.0.0.1", &postgres, ""), &valkey);
    distrustful.push(("SSL_CERT_FILE", site.file("stranger.pem")));
    assert!(complaint(distrustful).await.unwrap().contains("UnknownIssuer"));
}

#[tokio::test(flavor = "multi_thread")]
async fn the_primary_is_found_behind_a_hung_host_and_a_standby() {
    let (pair, redis) = (Pair::start().await, RedisServer::start().await);
    let hung = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let [primary, standby] = pair.ports;
    let url = format!(
        "postgresql://shop@{},127.0.0.1:{standby},127.0.0.1:{primary}/postgres",
        hung.local_addr().unwrap()
    );
    let command = |line: &str| {
        let mut command = bare_command();
        command.env("DATABASE_URL", &url).env("REDIS_URL", redis.url()).args(line.split(' '));
        command
    };
    let token = command("token create --name me --role admin").output().await.unwrap().stdout;
    let instance = Instance::start(&mut command("serve")).await;
    let api = Api::new(&instance.url, str::from_utf8(&token).unwrap().trim());
    api.shelve("c", &letters("ab")).await;
    assert_eq!(api.served("c").await.concat(), "ab");
}

#[tokio::test(flavor = "multi_thread")]
async fn pgbouncer_in_transaction_mode() {
    let site = Site::new();
    let (postgres, direct) = site.postgres().await;
    let pgbouncer = site.pgbouncer(&postgres).await;
    let redis = site.redis(program("redis-server"), false).await;

    let url = database_url("127.0.0.1", &pgbouncer, "");
    let mut fleet = Fleet::start(vec![env(&site, url, &redis); 3]).await;
    assert_served_from_redis(&mut fleet).await;
    assert_none_failed(&fleet.judge(&direct).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_redis_cluster_through_two_failovers() {
    let (site, stores, mut nodes) = (Site::new(), Stores::start().await, vec![]);
    for _ in 0..6 {
        nodes.push(site.redis(program("redis-server"), true).await);
    }
    let addresses: Vec<_> = nodes.iter().map(|node| format!("127.0.0.1:{}", node.port)).collect();
    let create =
        format!("--cluster create {} --cluster-replicas 1 --cluster-yes", addresses.join(" "));
    site.redis_cli(&nodes[0], &create);
    let says = |node, text| site.redis_cli(node, "INFO replication").contains(text);
    let replicas = || nodes.iter().filter(|node| says(node, "master_link_status:up")).count();
    eventually("each primary has its replica", async || replicas() == 3).await;

    // The first instance's settings also run `verify`, by when only its last node is left.
    let mut envs = vec![env(&site, stores.database_url.clone(), &nodes[0]); 3];
    envs[0].push(("REDIS_URL", nodes[..3].iter().map(redis_url).collect::<Vec<_>>().join(" ")));
    let mut fleet = Fleet::start(envs).await;
    assert_served_from_redis(&mut fleet).await;
    // The one node that the others were told of dies. Then another primary hangs, which closes no connection.
    for (lost, signal) in [(0, Signal::SIGKILL), (1, Signal::SIGSTOP)] {
        nodes[lost].signal(signal);
        fleet.work(WRITES / 3).await;
        let primaries =
            || nodes[lost + 1..].iter().filter(|node| says(node, "role:master")).count();
        eventually("a replica has taken over", async || primaries() == 3).await;
        assert_served_from_redis(&mut fleet).await;
    }
    assert_none_failed(&fleet.judge(&stores.database_url).await);
}

#[tokio::test(flavor = "multi_thread")]
async fn each_instance_is_replaced_under_load_with_no_failed_request() {
    let stores = Stores::start().await;
    let env =
        vec![("DATABASE_URL", stores.database_url.clone()), ("REDIS_URL", stores.redis.url())];
    let (mut fleet, mut warnings) = (Fleet::start(vec![env; 3]).await, 0);

    for instance in 0..3 {
        let (successor, old) = (fleet.successor(instance).await, fleet.api(instance));
        fleet.work(WRITES / 3).await;
        fleet.instances[instance].signal(Signal::SIGTERM);
        // As a load balancer would, this sends it traffic until it is seen not to be ready.
        eventually("it is not ready", async || {
            let status = old.bare(Method::GET, "/readyz").send().await.ok().map(|r| r.status());
            warnings += usize::from(status.is_some_and(|status| status == 503));
            status.is_none_or(|status| status != 200)
        })
        .await;
        assert!(fleet.replace(instance, successor).stop(Signal::SIGTERM).await.success());
    }
    assert!(warnings > 0, "no instance said that it was shutting down");
    assert_none_failed(&fleet.judge(&stores.database_url).await);
}
