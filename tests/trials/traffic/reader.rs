//! A storefront, and an analyst who watches the best sellers.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use rand::{RngExt, rngs::StdRng, seq::IndexedRandom};
use serde::Deserialize;

use super::{CATEGORIES, PRODUCTS, Traffic, Url, number};

/// Offsets and limits: the first page, a later one, and everything.
const WINDOWS: [(usize, usize); 4] = [(0, 10), (0, 10), (15, 10), (0, PRODUCTS)];

/// What a page is asked for with, beside its window.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Lens {
    Plain,
    Brand,
    Market,
}

#[derive(Debug)]
pub struct Read {
    pub url: Url,
    pub category: &'static str,
    pub lens: Lens,
    pub offset: usize,
    pub limit: usize,
    pub min_version: Option<i64>,
    pub sent: Instant,
    pub answered: Instant,
    /// Else the status.
    pub page: Result<Page, u16>,
}

#[derive(Debug)]
pub struct Page {
    pub version: i64,
    pub total: usize,
    pub stale: bool,
    /// Each product's number and price.
    pub items: Vec<(usize, u64)>,
}

/// The whole ranking by sales of all time.
#[derive(Debug)]
pub struct Board {
    pub url: Url,
    pub sent: Instant,
    /// Each product's number, total and price.
    pub items: Vec<(usize, u64, u64)>,
}

#[derive(Deserialize)]
struct Leaders {
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Body {
    version: i64,
    total: usize,
    items: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    id: String,
    price: Option<String>,
    total: Option<String>,
}

fn amount(text: Option<String>) -> u64 {
    text.map_or(0, |text| text.parse().unwrap())
}

pub async fn run(traffic: Arc<Traffic>, instance: usize, mut rng: StdRng) {
    while !traffic.stopped.load(Relaxed) {
        match CATEGORIES.get(rng.random_range(0..=CATEGORIES.len())) {
            Some(category) => read(&traffic, traffic.url(instance), category, None, &mut rng).await,
            None => read_board(&traffic, traffic.url(instance)).await,
        }
        tokio::time::sleep(Duration::from_millis(rng.random_range(5..40))).await;
    }
}

/// Figures are never served stale: without Postgres, this gets a 503.
async fn read_board(traffic: &Traffic, url: Url) {
    let request = traffic.client.get(format!("{url}/v1/leaders?period=all&limit={PRODUCTS}"));
    let sent = Instant::now();
    let reply = traffic.exchange(&url, request.bearer_auth(&traffic.admin_token)).await;
    let Some(reply) = reply.filter(|reply| reply.status < 500) else { return };
    let Leaders { items } = serde_json::from_str(&reply.text).expect(&reply.text);
    let item = |Item { id, price, total }| (number(&id), amount(total), amount(price));
    let items = items.into_iter().map(item).collect();
    traffic.seen.lock().boards.push(Board { url, sent, items });
}

pub async fn read(
    traffic: &Traffic,
    url: Url,
    category: &'static str,
    min_version: Option<i64>,
    rng: &mut StdRng,
) {
    let (&(offset, limit), sent) = (WINDOWS.choose(rng).unwrap(), Instant::now());
    let lenses = [
        (Lens::Plain, ""),
        (Lens::Plain, ""),
        (Lens::Brand, "?brand=B"),
        (Lens::Market, "?market=m"),
    ];
    let &(lens, query) = lenses.choose(rng).unwrap();
    let request = traffic.client.get(format!("{url}/v1/categories/{category}/top{query}"));
    let request = request.query(&[("offset", offset), ("limit", limit)]);
    let request = request.query(&[("min_version", min_version)]);
    let request = request.bearer_auth(&traffic.storefront_token);
    let Some(reply) = traffic.exchange(&url, request).await else { return };
    let page = (reply.status == 200).then(|| {
        let Body { version, total, items } = serde_json::from_str(&reply.text).unwrap();
        let item = |Item { id, price, .. }| (number(&id), amount(price));
        let stale = reply.header("endcap-stale").is_some();
        Page { version, total, stale, items: items.into_iter().map(item).collect() }
    });
    let (answered, page) = (Instant::now(), page.ok_or(reply.status));
    let read = Read { url, category, lens, offset, limit, min_version, sent, answered, page };
    traffic.seen.lock().reads.push(read);
}
