//! A shop in which one kind of caller takes all that it can, while a shopper and an editor carry on.
//! The benchmark uses it too.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use nix::sys::resource::{Resource::RLIMIT_NOFILE, getrlimit, setrlimit};
use reqwest::Method;
use serde_json::json;
use tokio::{
    io::AsyncReadExt,
    sync::watch,
    time::{sleep, timeout},
};

use crate::app::{Api, Reply, TestApp, eventually, numbered};

const CALM: usize = 1_000;
const BRANDS: usize = 500;
const MARKETS: usize = 10;
const FEEDS: usize = 10_000;
const PAUSE: Duration = Duration::from_millis(10);

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Abuse {
    AbandonedReads,
    OldCursors,
    Filters,
    Feeds,
    Reports,
    Import,
}

pub struct Siege {
    pub app: TestApp,
    size: usize,
    session: String,
}

/// Times are in milliseconds.
#[derive(Default)]
pub struct Toll {
    pub pages: Vec<f64>,
    pub moves: Vec<f64>,
    /// The most that Postgres had from the instance at once.
    pub connections: i64,
}

/// Set once the abuse is in full swing.
type Swing = watch::Sender<bool>;

impl Abuse {
    pub const ALL: [Self; 6] = [
        Self::AbandonedReads,
        Self::OldCursors,
        Self::Filters,
        Self::Feeds,
        Self::Reports,
        Self::Import,
    ];
}

/// All that an abuser may be told.
fn is_served_or_turned_away(reply: &Reply) {
    assert!([200, 429, 503].contains(&reply.status), "{reply:?}");
}

impl Siege {
    /// The category `big` has `size` products, each sold once. The shopper and the editor keep to `calm`.
    pub async fn lay(size: usize) -> Self {
        let (_, most) = getrlimit(RLIMIT_NOFILE).unwrap();
        setrlimit(RLIMIT_NOFILE, most.min(2 * FEEDS as u64), most).unwrap();
        let (app, products) = (TestApp::start().await, numbered(size));
        app.shelve("big", &products).await;
        app.shelve("calm", &Vec::from_iter((0..CALM).map(|n| format!("c{n}")))).await;
        app.apply("big", json!({"op": "sort", "by": "name", "order": "desc"})).await;
        for n in 0..MARKETS {
            app.put(&format!("/v1/markets/m{n}"), json!({"currency": "EUR"})).await.ok();
        }
        for batch in products.chunks(10_000) {
            let branded = |id| json!({"id": id, "attributes": {"brand": format!("b{}", rand::random_range(0..BRANDS))}});
            app.patch_products(batch.iter().map(branded).collect()).await.ok();
            let sale = |id| json!({"id": id, "product": id, "metric": "sales", "value": 1, "at": "2020-01-01T12:00:00Z"});
            app.post("/v1/signals", json!({"signals": Vec::from_iter(batch.iter().map(sale))}))
                .await
                .ok();
        }
        app.stores.sql().await.batch_execute("VACUUM ANALYZE").await.unwrap();
        eventually("Redis has the sales", async || app.run(&["verify"]).await.status.success())
            .await;
        Self { session: app.session("ada").await, app, size }
    }

    /// Reads and moves this many times. Any that fails is fatal.
    pub async fn endure(&self, abuse: Option<Abuse>, rounds: usize) -> Toll {
        let (swing, mut in_swing) = watch::channel(abuse.is_none());
        let carry_on = async {
            in_swing.wait_for(|it| *it).await.unwrap();
            self.carry_on(rounds).await
        };
        tokio::select! {
            toll = carry_on => toll,
            () = self.abuse(abuse, &swing) => unreachable!("an abuse goes on until it is stopped"),
        }
    }

    async fn carry_on(&self, rounds: usize) -> Toll {
        let (sql, mut toll) = (self.app.stores.sql().await, Toll::default());
        let connections = "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database()
                           AND application_name = 'endcap' AND backend_type = 'client backend'";
        // Tasks of their own, so that they do not wait for the abusers' turns in this one.
        let timed = async |request: reqwest::RequestBuilder| {
            let exchange = async {
                let started = Instant::now();
                Reply::to(request).await.ok();
                started.elapsed().as_secs_f64() * 1e3
            };
            tokio::spawn(exchange).await.unwrap()
        };
        let shopper = Api::new(&self.app.url, &self.app.storefront.token);
        for _ in 0..rounds {
            let [product, place] = [(); 2].map(|()| rand::random_range(0..CALM));
            let op = json!({"op": "move", "products": [format!("c{product}")], "to": {"position": place + 1}});
            let change = self
                .app
                .bare(Method::POST, "/v1/categories/calm/changes")
                .header("cookie", &self.session);
            let change =
                change.header("idempotency-key", rand::random::<u64>()).json(&json!({"ops": [op]}));
            toll.moves.push(timed(change).await);
            toll.pages.push(timed(shopper.request(Method::GET, "/v1/categories/calm/top")).await);
            toll.connections =
                toll.connections.max(sql.query_one(connections, &[]).await.unwrap().get(0));
            sleep(PAUSE).await;
        }
        toll
    }

    async fn abuse(&self, abuse: Option<Abuse>, swing: &Swing) {
        match abuse {
            Some(Abuse::AbandonedReads) => {
                drop(join_all((0..16).map(|_| self.abandon_reads(swing))).await)
            }
            Some(Abuse::OldCursors) => self.page_on(swing).await,
            Some(Abuse::Filters) => drop(join_all((0..16).map(|_| self.filter(swing))).await),
            Some(Abuse::Feeds) => self.open_feeds(swing).await,
            Some(Abuse::Reports) => {
                drop(join_all((0..8).map(|_| self.ask_for_reports(swing))).await)
            }
            Some(Abuse::Import) => self.import(swing).await,
            None => std::future::pending().await,
        }
    }

    async fn abandon_reads(&self, swing: &Swing) {
        loop {
            let (scope, limit) =
                (["", "/categories/big"][rand::random_range(0..2)], rand::random_range(1..1_000));
            let path = format!("/v1{scope}/leaders?period=week&date=2020-01-01&limit={limit}");
            let reply = timeout(Duration::from_millis(300), self.app.storefront.get(&path)).await;
            reply.iter().for_each(is_served_or_turned_away);
            swing.send_replace(true);
        }
    }

    async fn page_on(&self, swing: &Swing) {
        const TOP: &str = "/v1/categories/big/top";
        let (shop, mut cursors) = (&self.app.storefront, Vec::new());
        for reader in 0..64 {
            cursors.push(
                shop.get(&format!("{TOP}?offset={}", reader * self.size / 64)).await.ok()["next"]
                    .take(),
            );
        }
        self.app.patch_products(json!([{"id": "p0", "in_stock": false}])).await.ok();
        let read_on = async |first: &serde_json::Value| {
            let mut cursor = first.clone();
            loop {
                let page =
                    shop.get(&format!("{TOP}?cursor={}", cursor.as_str().unwrap())).await.ok();
                cursor = Some(page["next"].clone())
                    .filter(|next| next.is_string())
                    .unwrap_or(first.clone());
                swing.send_replace(true);
            }
        };
        join_all(cursors.iter().map(read_on)).await;
    }

    /// Asks for the most that one page may, never twice the same, and in ever other markets.
    async fn filter(&self, swing: &Swing) {
        let facets = String::from_iter((0..7).map(|n| format!(",options.o{n}")));
        loop {
            let brands = String::from_iter(
                (0..98).map(|_| format!("&brand=b{}", rand::random_range(0..BRANDS))),
            );
            let (market, offset) =
                (rand::random_range(0..MARKETS), rand::random_range(0..self.size / 10));
            let query = format!(
                "market=m{market}&offset={offset}&limit=1000&sort=newest&in_stock=true{brands}"
            );
            let path =
                format!("/v1/categories/big/top?{query}&facets=brand,price,in_stock{facets}");
            is_served_or_turned_away(&self.app.storefront.get(&path).await);
            swing.send_replace(true);
        }
    }

    async fn open_feeds(&self, swing: &Swing) {
        let mut open = Vec::new();
        for _ in 0..FEEDS {
            let (mut feed, mut status) =
                (self.app.storefront.begin_request("GET /v1/feed", 0).await, [0; 12]);
            feed.read_exact(&mut status).await.unwrap();
            assert!([b"HTTP/1.1 200", b"HTTP/1.1 429"].contains(&&status));
            open.push(feed);
        }
        self.app.get("/readyz").await.ok();
        swing.send_replace(true);
        std::future::pending().await
    }

    async fn ask_for_reports(&self, swing: &Swing) {
        loop {
            is_served_or_turned_away(&self.app.auditor.get("/v1/exposure?period=month").await);
            swing.send_replace(true);
        }
    }

    async fn import(&self, swing: &Swing) {
        for price in 1.. {
            let rows = (0..self.size).map(|n| format!("p{n},Jumper {n},{price},big\n"));
            let file = format!("id,name,price,category\n{}", rows.collect::<String>());
            swing.send_replace(true);
            Reply::to(self.app.request(Method::POST, "/v1/imports").body(file)).await.ok();
        }
    }
}
