//! A client that writes, and retries under one idempotency key until it has an answer.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::{Duration, Instant},
};

use rand::{RngExt, SeedableRng, rngs::StdRng};
use serde_json::Value;
use tokio::time::sleep;

use super::{
    Kind, Traffic, Url,
    author::{Author, Request},
    reader,
};

#[derive(Debug)]
pub struct Write {
    pub key: String,
    pub kind: Kind,
    pub body: String,
    /// An attempt went without a clear answer, so it may apply at any time.
    pub in_doubt: bool,
    /// `None` if it was refused, or its client went away for good.
    pub ack: Option<Ack>,
}

#[derive(Debug)]
pub struct Ack {
    pub url: Url,
    pub at: Instant,
    pub body: Value,
}

struct Writer {
    traffic: Arc<Traffic>,
    rng: StdRng,
    instance: usize,
}

pub async fn run(traffic: Arc<Traffic>, number: usize, mut rng: StdRng) {
    let mut author = Author::new(number, StdRng::from_rng(&mut rng));
    let mut writer = Writer { traffic, rng, instance: number };
    while !writer.traffic.stopped.load(Relaxed) {
        let (key, request) = author.next();
        let write = writer.send(key, request).await;
        author.learn(&write);
        writer.follow_up(&write).await;
        writer.traffic.seen.lock().writes.push(write);
    }
}

impl Writer {
    async fn send(&mut self, key: String, (kind, method, path, body): Request) -> Write {
        let mut write = Write { key, kind, body: body.clone(), in_doubt: false, ack: None };
        // Now and then the client hangs up in mid-request, and may never come back.
        let hangs_up = self.rng.random_bool(0.03);
        let leaves = hangs_up && matches!(write.kind, Kind::Change(_)) && self.rng.random();
        let mut patience = Duration::from_micros(if hangs_up {
            self.rng.random_range(0..20_000)
        } else {
            400_000
        });
        let started = Instant::now();
        loop {
            while self.traffic.held.load(Relaxed) {
                sleep(Duration::from_millis(10)).await;
            }
            if write.in_doubt || self.rng.random_bool(0.1) {
                self.instance = self.rng.random_range(0..6);
            }
            let url = self.traffic.url(self.instance);
            let request = self.traffic.client.request(method.clone(), format!("{url}{path}"));
            let request = request.bearer_auth(&self.traffic.admin_token);
            let request = request.header("idempotency-key", &write.key).body(body.clone());
            let reply = self.traffic.exchange(&url, request.timeout(patience)).await;
            match reply.filter(|reply| reply.status < 500 && reply.status != 429) {
                Some(reply) if reply.status == 200 => {
                    write.ack = Some(Ack { url, at: Instant::now(), body: reply.json() });
                    return write;
                }
                Some(reply) => {
                    let code = reply.json()["code"].clone();
                    let is_fair =
                        [404, 409, 422].contains(&reply.status) && code != "idempotency_key_reused";
                    assert!(is_fair, "{path} {body}: {reply:?}");
                    return write;
                }
                None => write.in_doubt = true,
            }
            // A rebuild is rightly refused for as long as Redis is down.
            if leaves || write.kind == Kind::Maintenance {
                return write;
            }
            assert!(started.elapsed().as_secs() < 120, "{path} {body} was never answered");
            patience = (patience * 2).clamp(Duration::from_millis(400), Duration::from_secs(20));
            sleep(Duration::from_millis(30)).await;
        }
    }

    /// Reads a change back at once: where it was made, or elsewhere by its version.
    async fn follow_up(&mut self, write: &Write) {
        let (Kind::Change(category), Some(ack)) = (&write.kind, &write.ack) else { return };
        let (url, min_version) = match self.rng.random_range(0..20) {
            0..3 => (ack.url.clone(), None),
            3 => (self.traffic.url(self.instance + 1), ack.body["version"].as_i64()),
            _ => return,
        };
        reader::read(&self.traffic, url, category, min_version, &mut self.rng).await;
    }
}
